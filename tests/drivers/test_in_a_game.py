"""Drivers in a game: effects, pace, changed controls, pick-ups, hazards and drifts."""

import math
from functools import cache

import numpy as np
import pytest

import hairpin as hp

track_named = cache(hp.load_track)


def race_of(*skills, car="kart", track="circuit", hz=120, laps=1, **options):
    race = hp.Race(hp.World(track_named(track), hz=hz), laps=laps, countdown=0, **options)
    for skill in skills:
        race.add_car(hp.load_car(car), driver=hp.Driver(skill))
    return race


def lap(race):
    """The first car's time, and the furthest that a wheel of its went past the road's edge."""
    points = []
    while not race.finished:
        race.run(0.25)
        points += [wheel.contact_point for wheel in race.cars[0].wheels]
    where = race.track.locate(np.array(points))
    left, right = race.track.widths(where.distance)
    assert race.results()[0].rescues == 0
    return race.time, np.maximum(where.offset - left, -right - where.offset).max()


@cache
def usual_lap(car):
    return lap(race_of(0.9, car=car))[0]


@pytest.mark.parametrize("car", ["kart", "roadster"])
@pytest.mark.parametrize("effect", [{"power": 3}, {"push": 25}])
def test_a_boosted_driver_uses_the_boost_and_makes_every_corner(car, effect):
    race = race_of(0.9, car=car)
    race.cars[0].add_effect(seconds=999, **effect)
    time, past_edge = lap(race)
    assert time < 0.95 * usual_lap(car)
    assert past_edge < 0


def test_a_driver_with_less_grip_slows_by_no_more_than_its_root():
    race = race_of(0.9, car="roadster")
    race.cars[0].add_effect(seconds=999, grip=0.4)
    time, past_edge = lap(race)
    assert 1.3 < time / usual_lap("roadster") < 1.03 / math.sqrt(0.4)  # it also eases its feet
    assert past_edge < 0


def test_a_driver_races_on_after_a_banana():
    race = race_of(0.9)
    race.run(8)
    race.cars[0].add_effect(seconds=1, spin=9, grip=0.5, power=0)  # it ends facing backwards
    assert lap(race)[0] < usual_lap("kart") + 20


@pytest.mark.parametrize("pace", [0.5, 0.8])
def test_pace_scales_a_lap(pace):
    race = race_of(0.9)
    race.driver(0).pace = pace
    # The start and the pull out of each corner are no slower than they were.
    assert lap(race)[0] == pytest.approx(usual_lap("kart") / pace, rel=0.06)


def test_a_hurried_driver_is_no_faster_than_the_best():
    race = race_of(0.3)
    race.driver(race.cars[0]).pace = 2
    time, past_edge = lap(race)
    assert lap(race_of(1.0))[0] <= time < 1.04 * usual_lap("kart")  # its lapses stay
    assert past_edge < 0


def test_at_pace_zero_a_driver_waits_and_is_not_rescued():
    race = race_of(0.9)
    race.run(5)
    race.driver(0).pace = 0
    events = race.run(90)
    assert race.cars[0].speed < 0.01
    assert not {event.kind for event in events} & {"rescue", "retired"}
    race.driver(0).pace = 1
    race.run(5)
    assert race.cars[0].speed > 10


def test_a_snapshot_holds_orders_and_a_rescue_keeps_them():
    race = race_of(0.9, 0.8, car="arcade")
    driver = race.driver(0)
    driver.pace = 0.7
    race.keep_close(1)
    race.world.add_trigger(race.track.point(300, 3), radius=1, appeal=1)
    race.run(8)
    saved = bytes(race.snapshot())
    race.run(10)
    end = race.world.state_hash()
    driver.pace, driver.drifts = 1.2, False
    race.keep_close(None)
    race.rescue(0)
    race.run(1)
    assert driver.pace == 1.2
    race.restore(saved)
    assert (driver.pace, driver.drifts) == (0.7, True)
    race.run(10)
    assert race.world.state_hash() == end


def test_keeping_close_closes_the_gaps_to_a_slow_car():
    def widest_gap(paced):
        race = race_of(0.3, laps=2)
        race.keep_close(0 if paced else None)  # before the others are there, as a game might
        for skill in 0.1, 0.8, 0.9, 1.0:
            race.add_car(hp.load_car("kart"), driver=hp.Driver(skill))
        race.run(150)
        progress = {row.car: row.progress for row in race.standings()}
        return max(abs(one - progress[0]) for one in progress.values())

    assert widest_gap(True) < 60
    assert widest_gap(False) > 500


def test_a_hook_reads_the_drivers_own_controls_and_changes_them_for_one_step():
    race = race_of(0.9)
    car, driver, seen = race.cars[0], race.driver(0), []
    race.run(2)

    def halve(*_):
        seen.append(driver.controls["throttle"])
        driver.controls.throttle *= 0.5
        assert driver.controls.throttle == seen[-1] / 2

    race.world.on_step(halve)
    for _ in range(6):  # the driver acts in only every other step
        race.step()
        assert car.throttle == seen[-1] / 2 > 0.4
    race.world.remove_hook(halve)
    race.step()
    assert car.throttle > 0.8

    for _ in range(2):  # between steps, a change is for the next
        driver.controls = {"brake": 7, "throttle": 0}
        race.step()
        assert (car.brake, car.throttle) == (1, 0)
        race.step(2)
        assert car.brake == 0
    assert dict(driver.controls)["gear"] == "auto"


def test_bad_orders_are_refused():
    race = race_of(0.9)
    person, driver = race.add_car(hp.load_car(), name="Me"), race.driver(0)
    before = bytes(race.snapshot().arrays["orders"])
    for wrong, cause in (
        (lambda: race.driver(person), "Me"),
        (lambda: setattr(driver, "pace", math.nan), "pace"),
        (lambda: setattr(driver, "drifts", "no"), "drifts"),
        (lambda: driver.controls.update(brake=1, stear=1), "steer"),
        (lambda: driver.controls.update(brake=1, gear=9), "gear"),
        (lambda: race.keep_close(person, slowest=0), "slowest"),
    ):
        with pytest.raises(hp.InputError, match=cause):
            wrong()
    assert bytes(race.snapshot().arrays["orders"]) == before


def shares_met(appeal, skills, car="kart", hz=120, **placing):
    """Of pick-ups and of hazards, which take turns along the road, anywhere across it."""
    race, draw = race_of(*skills, car=car, hz=hz), np.random.default_rng(1)
    places = np.arange(150, race.track.length - 50, 110)
    for n, place in enumerate(places):
        point = race.track.point(place, draw.uniform(-4, 4)) + placing.get("lift", 0)
        trigger = race.world.add_trigger(point, radius=1, appeal=appeal * (-1) ** n)
        trigger.enabled = placing.get("enabled", True)
    events = race.run()
    assert not {event.kind for event in events} & {"contact", "off_track", "rescue"}
    met = np.bincount([e.trigger for e in events if e.kind == "trigger_enter"], None, len(places))
    return met[::2].mean() / len(skills), met[1::2].mean() / len(skills), race.world.fleet.position


@pytest.mark.parametrize(("car", "hz"), [("kart", 120), ("arcade", 30)])
def test_drivers_take_pick_ups_and_miss_hazards(car, hz):
    skills = np.linspace(0.8, 0.95, 6)
    taken, hit, _ = shares_met(1, skills, car, hz)
    by_chance, hit_by_chance, _ = shares_met(0, skills, car, hz)
    assert taken > max(0.7, by_chance + 0.15)
    assert hit < hit_by_chance / 2


def test_drivers_see_a_hazard_that_is_dropped_moved_or_wound_back():
    race = race_of(0.9, track="oval")
    race.run(4)
    start = race.snapshot()
    race.run(5)
    on_its_path = race.cars[0].position

    def hits():
        return sum(event.kind == "trigger_enter" for event in race.run(6))

    race.restore(start)
    banana = race.world.add_trigger(on_its_path, radius=0.5)
    plain = race.snapshot()
    banana.appeal = -1
    shunned = race.snapshot()
    for saved, expected in (shunned, 0), (plain, 1), (shunned, 0):
        race.restore(saved)
        assert hits() == expected
    race.restore(shunned)
    banana.position, banana.velocity = on_its_path + np.array([0, 0, 30]), (0, 0, -30)
    race.run(1)
    banana.velocity = 0, 0, 0
    assert hits() == 0


@pytest.mark.parametrize("placing", [{"enabled": False}, {"lift": np.array([0, 0, 8])}])
def test_drivers_ignore_what_they_could_not_touch(placing):
    assert (shares_met(1, [0.9], **placing)[2] == shares_met(0, [0.9])[2]).all()


@pytest.mark.parametrize(
    ("track", "hz"), [("circuit", 30), ("hillclimb", 120), ("rallycross", 500)]
)
def test_a_driver_drifts_through_long_corners_and_takes_the_boosts(track, hz):
    def run(drifts):
        race, boosts = race_of(0.9, car="arcade", track=track, hz=hz), [0.0]
        race.driver(0).drifts = drifts
        race.on_sample(lambda *_: boosts.append(race.cars[0].boost), lambda: race.time + 0.1)
        return *lap(race), (np.diff(boosts) > 0).sum()

    (time, past_edge, boosts), (gripping, _, none) = run(True), run(False)
    assert boosts >= 4 > none == 0
    assert past_edge < 0
    assert time < 1.005 * gripping
