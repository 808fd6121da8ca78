"""Computer drivers among other cars."""

import math

import numpy as np
import pytest
from circuits import of_kind, stadium, straight

import hairpin as hp
from hairpin.content.cars.loading import preset_names

ROADSTER = hp.load_car("roadster")


def finish(race):
    race.run()
    results = race.results()
    assert [(row.status, row.rescues) for row in results] == [("finished", 0)] * len(results)
    return results


@pytest.mark.parametrize("name", ["circuit", "oval", "rallycross", "hillclimb", "proving-ground"])
def test_a_field_of_every_preset_finishes_on_each_built_in_track(name):
    race = hp.Race(hp.World(hp.load_track(name)), laps=1)
    for n, preset in enumerate(2 * list(preset_names())):
        race.add_car(hp.load_car(preset), driver=hp.Driver(1 - 0.03 * n, aggression=n % 3 / 2))
    assert sum(row.contacts for row in finish(race)) == 0


def test_a_faster_car_passes_without_touching():
    race = hp.Race(hp.World(stadium()), laps=2)
    for skill in 0.2, 0.2, 0.2, 1.0:
        race.add_car(ROADSTER, driver=hp.Driver(skill))
    winner = finish(race)[0]
    assert (winner.car, winner.contacts, winner.off_track_s) == (3, 0, 0)


@pytest.mark.parametrize("where", ["on the grid", "in a corner"])
def test_the_field_goes_round_a_parked_car(where):
    track = stadium()
    race = hp.Race(hp.World(track), laps=1)
    parked = race.world.add_car(ROADSTER, track.point(200), heading=track.heading(200) + 0.5)
    for _ in range(8):
        race.add_car(ROADSTER, driver=hp.Driver())
    if where == "on the grid":
        parked.reset(track.point(4, 3), heading=0)
    parked.control(brake=1.0)
    start = parked.position
    assert sum(row.contacts for row in finish(race)) == 0
    assert math.dist(parked.position, start) < 1e-3


def test_it_stops_where_the_road_is_blocked():
    track = stadium(width=5)
    race = hp.Race(hp.World(track), laps=1, rescue_after=None)
    block = race.world.add_car(ROADSTER, track.point(140), heading=math.pi / 2)
    cars = [race.add_car(ROADSTER, driver=hp.Driver(1, 1)) for _ in range(4)]
    race.run(25)
    assert all(90 < car.position[0] < block.position[0] - 2.8 for car in cars)
    assert sum(row.contacts for row in race.results()) == 0


@pytest.mark.parametrize("seed", [0, 4, 8])  # in the last two, the leader must be let out
def test_the_field_avoids_a_wreck_on_the_line_behind_a_corner(seed):
    track = stadium()
    race = hp.Race(hp.World(track), laps=2, seed=seed)
    for n in range(12):
        race.add_car(ROADSTER, driver=hp.Driver(1 - 0.01 * n, aggression=1))
    scout = race.snapshot()
    while race.standings()[0].progress < 235:  # the way out of the first corner
        race.step(4)
    on_line = race.cars[race.standings()[0].car].position
    race.restore(scout)
    wreck = race.world.add_car(ROADSTER, on_line, heading=track.heading(235) + 1.2)
    wreck.control(brake=1.0)
    assert sum(row.contacts for row in finish(race)) == 0


def test_the_fastest_car_comes_through_from_last_of_twenty():
    race = hp.Race(hp.World(hp.load_track("circuit")), laps=2)
    for n in range(19):
        race.add_car(ROADSTER, driver=hp.Driver(0.8 - 0.01 * n))
    race.add_car(ROADSTER, driver=hp.Driver(1.0, aggression=0.8))
    results = finish(race)
    assert next(row.rank for row in results if row.car == 19) <= 12
    assert {(row.contacts, row.penalty_s, row.off_track_s) for row in results} == {(0, 0, 0)}


def test_an_aggressive_driver_follows_more_closely():
    gaps = []
    for aggression in 0.0, 1.0:
        race = hp.Race(hp.World(straight(1500, width=4), hz=30), countdown=0)
        leader = race.add_car(ROADSTER, driver=lambda senses: cruise(senses, 25))
        follower = race.add_car(ROADSTER, driver=hp.Driver(1, aggression))
        race.run(35)
        gaps.append((leader.position[0] - follower.position[0] - ROADSTER.body.length - 2) / 25)
    # The headways in the manual. The speed's control settles a little away from them.
    assert gaps == pytest.approx([0.55, 0.15], abs=0.08)


def cruise(senses, speed):
    forward, left = senses.ahead(6 + 0.5 * senses.speed)
    return {"steer": 2.5 * left / forward, "throttle": min(max(speed - senses.speed, 0), 1)}


def test_it_passes_a_car_whose_mind_it_cannot_read():
    race = hp.Race(hp.World(stadium(), hz=30), laps=1)
    race.add_car(ROADSTER, driver=lambda senses: cruise(senses, 12)).reset((60, -30), heading=0)
    for _ in range(3):
        race.add_car(ROADSTER, driver=hp.Driver())
    results = finish(race)
    assert (results[-1].car, sum(row.contacts for row in results)) == (0, 0)


def test_a_car_that_is_being_lapped_makes_way():
    def time_to_get_by(laps_up):
        track = stadium()
        race = hp.Race(hp.World(track), laps=None, countdown=0)
        slow = race.add_car(ROADSTER, driver=hp.Driver(0.85))
        fast = race.add_car(ROADSTER, driver=hp.Driver(0.9, aggression=0.2))
        slow.collide, slow_from = False, track.point(30)
        while race.time < 4 or (laps_up and race.standings()[0].progress < track.length - 20):
            race.step(10)
            slow.reset(slow_from, heading=0)
        slow.reset(slow_from, heading=0, speed=25)
        fast.reset(track.point(5), heading=0, speed=25)
        slow.collide, start = True, race.time
        while race.time < start + 30:
            race.step(10)
            lead = np.diff(track.locate([slow.position, fast.position]).distance)[0]
            if 5 < lead % track.length < 100:
                break
        assert sum(row.contacts for row in race.results()) == 0
        return race.time - start

    assert time_to_get_by(laps_up=True) < 0.6 * time_to_get_by(laps_up=False)


@pytest.mark.parametrize("thing", ["wall", "boxes", "barrier"])
def test_the_field_goes_round_what_stands_on_the_road(thing):
    across = [(60, 23), (60, 32)]  # all of the back straight but 4 m
    track = stadium(barriers=[{"points": across}] if thing == "barrier" else [])
    race = hp.Race(hp.World(track), laps=1)
    for _ in range(5):
        race.add_car(ROADSTER, driver=hp.Driver())
    race.run(5)
    if thing == "wall":
        race.world.add_wall(*across)
    for spot in np.linspace(*across, 6) if thing == "boxes" else ():
        race.world.add_box(spot)
    assert sum(row.contacts for row in finish(race)) == 0


def test_it_pushes_gently_through_cones_that_close_the_road():
    race = hp.Race(hp.World(stadium()), laps=1)
    race.add_car(ROADSTER, driver=hp.Driver())
    for y in range(24, 37):
        race.world.add_cone((0, y))
    blows = [event.closing_speed for event in of_kind(race.run(), "contact")]
    assert 0 < max(blows) < 7
    finish(race)


@pytest.mark.parametrize("preset", preset_names())
@pytest.mark.parametrize("plight", ["facing backwards", "nose to a wall"])
def test_a_driver_in_trouble_is_racing_again_within_ten_seconds(preset, plight):
    track, spec = stadium(), hp.load_car(preset)
    race = hp.Race(hp.World(track), laps=1, countdown=0)
    car = race.add_car(spec, driver=hp.Driver())
    if plight == "facing backwards":
        car.reset(track.point(20), heading=math.pi)
    else:
        race.world.add_wall((0, -36), (60, -36))
        car.reset((20, -35.4 + spec.body.length / 2), heading=-math.pi / 2)
    race.run(10)
    assert car.velocity[0] > 5
    assert track.locate(car.position).on_road
    assert race.results()[0].rescues == 0
