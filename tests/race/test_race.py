"""A race with real cars: the start, the loop, rescue, retirement and snapshots."""

import math

import numpy as np
import pytest
from circuits import of_kind, stadium, straight

import hairpin as hp

TRACK = stadium(straight=200)
ROADSTER = hp.load_car("roadster")


def race_of(*drivers, track=TRACK, hz=120, **rules):
    race = hp.Race(hp.World(track, hz=hz), **{"laps": 1, **rules})
    for driver in drivers:
        race.add_car(ROADSTER, driver=driver)
    return race


def row_of(race, car):
    return next(row for row in race.standings() if row.car == car)


def test_the_grid_is_staggered_behind_the_line_and_makes_room_for_a_truck():
    race = race_of(None, None, None)
    race.add_car(hp.load_car("truck"))
    rows = race.standings()
    assert [row.car for row in rows] == [0, 1, 2, 3]
    assert rows[0].progress < 0
    assert rows[1].progress - rows[3].progress > race.cars[3].spec.body.length
    sides = np.sign(TRACK.locate(race.world.fleet.position).offset)
    assert (sides[1:] == -sides[:-1]).all()


def test_cars_are_held_until_the_start_and_then_their_controls_act():
    race = race_of(None)
    (car,) = race.cars
    start = car.position
    car.control(throttle=1.0)
    events = race.run(3.0)
    assert np.linalg.norm(car.position - start) < 1e-3
    events += race.run(2.0)
    calls = of_kind(events, "countdown", "start")
    assert [(event.kind, event.time) for event in calls] == [
        ("countdown", -3),
        ("countdown", -2),
        ("countdown", -1),
        ("start", 0),
    ]
    assert car.speed > 5
    assert row_of(race, 0).current_lap_time == 2.0


def test_uneven_frames_give_the_same_race_as_run():
    steady, uneven = (race_of(hp.Driver(), hp.Driver(skill=0.5)) for _ in range(2))
    frames, events = np.random.default_rng(1), []
    while not uneven.finished:
        events += uneven.advance(frames.uniform(0, 0.1))
    assert steady.run() == events
    assert steady.results() == uneven.results()


def test_the_seed_decides_the_race():
    hashes = []
    for seed in 1, 1, 2:
        race = race_of(hp.Driver(), hp.Driver(), seed=seed)
        race.run(10)
        hashes.append(race.world.state_hash())
    assert hashes[0] == hashes[1] != hashes[2]


@pytest.mark.parametrize("seconds", [0, 1.5, 20])
def test_a_restored_race_goes_on_bit_for_bit(seconds):
    drivers = [hp.Driver(skill=skill) for skill in (0.3, 0.6, 1.0)]
    race, twin = race_of(*drivers, laps=2), race_of(*drivers, laps=2)
    race.run(seconds)
    race.penalise(1, 2, "not yet announced")
    snapshot = race.snapshot()

    def finish(race):
        events = race.run(5)
        race.rescue(1)
        race.cars[0].change({"body.mass": 1500})
        return events + race.run(), race.results(), race.world.state_hash()

    first = finish(race)
    race.restore(snapshot)
    twin.restore(bytes(snapshot))
    assert finish(race) == first
    assert finish(twin) == first


def test_a_damaged_or_foreign_snapshot_is_refused_and_changes_nothing():
    race = race_of(hp.Driver())
    race.run(5)
    data = bytes(race.snapshot())
    race.run(1)
    before = race.standings(), race.world.state_hash()
    flipped = data[:300] + bytes([data[300] ^ 1]) + data[301:]
    others = race_of(None, None), race_of(None, laps=2), race_of(None, seed=3)
    for bad in data[:-9], flipped, b"", race.world.snapshot(), *(o.snapshot() for o in others):
        with pytest.raises(hp.InputError, match="snapshot"):
            race.restore(bad)
    assert (race.standings(), race.world.state_hash()) == before


def test_d6_a_rescue_gains_nothing_and_lands_on_no_other_car():
    race = race_of(None, None, countdown=0)
    stuck, parked = race.cars
    stuck.reset(TRACK.point(60, 12), heading=2.0)
    parked.reset(TRACK.point(60))
    bystander = race.world.add_car(ROADSTER, TRACK.point(50))
    race.run(1)
    before = row_of(race, 0).progress

    race.rescue(stuck)

    assert of_kind(race.step(), "rescue")
    assert before - 20 < row_of(race, 0).progress <= before
    found = TRACK.locate(stuck.position)
    assert found.on_road
    assert stuck.heading == pytest.approx(TRACK.heading(found.distance), abs=1e-3)
    assert min(math.dist(stuck.position, car.position) for car in (parked, bystander)) > 5


def test_a_rescue_on_the_grid_keeps_the_place():
    race = race_of(None, None, None)
    race.run(1)
    race.rescue(0)
    assert [row.car for row in race.standings()] == [0, 1, 2]


def test_a_lap_in_which_the_car_was_moved_by_hand_is_no_best_lap():
    race = race_of(hp.Driver(), laps=2, hz=30)
    race.run(5)
    race.cars[0].reset(TRACK.point(60))
    (void,) = of_kind(race.run(), "lap_void")
    assert (void.reason, row_of(race, 0).valid_laps) == ("moved by hand", [False, True])


def test_a_driver_on_its_roof_is_rescued_and_finishes():
    race = race_of(hp.Driver(), countdown=0)
    race.run(4)
    (car,) = race.cars
    car.place(car.position + np.array([0, 0, 1]), (1, 0, 0, 0), velocity=(0, 0, 0))
    (rescue,) = of_kind(race.run(), "rescue")
    (result,) = race.results()
    assert rescue.time < 8
    assert (result.status, result.rescues, result.best_lap_s) == ("finished", 1, None)


def test_d7_a_lapped_car_finishes_and_a_retired_one_does_not():
    race = race_of(hp.Driver(skill=1), hp.Driver(), hp.Driver(), laps=3)
    race.cars[2].change({"aero.drag_area": 50, "gearbox.efficiency": 0.4})
    race.run(20)
    race.retire(race.cars[1], "gearbox")
    race.run()
    table = [(row.car, row.status, row.laps) for row in race.results()]
    assert table == [(0, "finished", 3), (2, "finished", 2), (1, "retired", 0)]
    assert race.cars[1].speed < 0.01


def test_a_person_may_wait_but_run_does_not_wait_for_ever():
    race = race_of(None, retire_after=5)
    race.run(20)
    assert not race.finished
    race.run()
    assert race.results()[0].status == "retired"


def test_a_car_that_is_removed_from_the_world_retires():
    race = race_of(hp.Driver(), hp.Driver())
    race.run(5)
    race.world.remove_car(race.cars[0])
    race.run()
    assert [(row.car, row.status) for row in race.results()] == [(1, "finished"), (0, "retired")]


def follow_the_road(senses):
    forward, left = senses.ahead(6 + 0.5 * senses.speed)
    return {"steer": 2.5 * left / forward, "throttle": float(senses.speed < 13)}


def test_a_function_can_drive_and_one_that_fails_only_retires_its_own_car(caplog):
    race = race_of(follow_the_road, lambda senses: 1 / (senses.time < 2) and {}, hz=30)
    (retired,) = of_kind(race.run(), "retired")
    assert "ZeroDivisionError" in caplog.text
    assert (retired.car, retired.time) == (1, 2.0)
    winner = race.results()[0]
    assert (winner.status, winner.off_track_s, winner.rescues) == ("finished", 0, 0)


def test_off_track_time_counts_any_wheel_beyond_the_edge():
    race = race_of(None, None, countdown=0)
    half_track = ROADSTER.axles[0].track / 2
    race.cars[0].reset(TRACK.point(20, 6 - half_track - 0.05))
    race.cars[1].reset(TRACK.point(10, 6 - half_track + 0.05))
    race.run(2)
    assert [row.off_track_s for row in race.results()] == [0, 2]


def test_a_hook_sees_every_step_and_every_event():
    race, seen = race_of(hp.Driver()), []
    race.on_step(lambda race, events: seen.append(events))
    events = race.run()
    assert len(seen) == round(race.world.time * 120)
    assert [event for step in seen for event in step] == events


def test_many_steps_at_once_are_the_same_as_single_steps_from_any_snapshot():
    """Drivers act in every other step, so the snapshot is taken between two of their moves."""
    race = race_of(hp.Driver(0.5), hp.Driver(1), countdown=0)
    race.step(301)
    saved = race.snapshot()
    at_once = race.step(1500), race.world.state_hash()
    race.restore(saved)
    singly = [event for _ in range(1500) for event in race.step()], race.world.state_hash()
    assert singly == at_once
    assert of_kind(at_once[0], "gate")


def test_everyone_finishes_a_stage_and_stops_on_the_road_beyond():
    track = straight(400)
    race = race_of(*[hp.Driver()] * 12, track=track, laps=3)
    race.run()
    race.step(20 * 120)
    assert {(row.status, row.laps) for row in race.results()} == {("finished", 1)}
    assert track.locate(race.world.fleet.position).on_road.all()
    assert race.world.fleet.speed.max() < 0.1


def test_in_a_time_trial_cars_do_not_hinder_each_other():
    alone = race_of(hp.Driver(skill=1), laps=2, mode="time_trial")
    together = race_of(hp.Driver(skill=1), hp.Driver(skill=0), laps=2, mode="time_trial")
    alone.run(), together.run()
    assert together.results()[0] == alone.results()[0]
    assert together.results()[1].laps == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda race: hp.Race(hp.World(hp.Ground.flat())), "made from a Track"),
        (lambda race: hp.Race(race.world, laps=-1), "laps must be"),
        (lambda race: hp.Race(race.world, countdwn=1), "did you mean 'countdown'"),
        (lambda race: hp.Race(race.world).run(), "no cars yet"),
        (lambda race: race.add_car("roadster"), "hp.load_car"),
        (lambda race: race.add_car(ROADSTER, driver=hp.Driver), "driver must be"),
        (lambda race: race.add_car(ROADSTER, name=7), "name must be text"),
        (lambda race: race.advance(math.nan), "finite number"),
        (lambda race: race.advance(math.inf), "finite number"),
        (lambda race: race.run(math.inf), "finite number"),
        (lambda race: race.step(math.inf), "whole number"),
        (lambda race: race.pit(0, math.inf), "finite number"),
        (lambda race: race.penalise(0, math.inf), "finite number"),
        (lambda race: hp.Race(race.world, retire_after=math.inf), "retire_after"),
        (lambda race: race.rescue(1), "from 0 to 0"),
        (lambda race: hp.Driver(skill=1.5), "skill must be a finite number from 0 to 1"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, message):
    race = race_of(None)
    before = race.world.state_hash()
    with pytest.raises(hp.InputError, match=message):
        call(race)
    assert (race.world.state_hash(), len(race.cars)) == (before, 1)


def test_no_car_joins_once_the_race_has_begun_or_the_grid_is_full():
    race = race_of(None)
    race.step()
    with pytest.raises(hp.InputError, match="has begun"):
        race.add_car(ROADSTER)
    with pytest.raises(hp.InputError, match=r"holds \d+ cars"):
        race_of(*[None] * 30, track=straight(100, width=4))


def test_a_penalty_on_the_grid_outlasts_the_adding_of_more_cars():
    race = race_of(None, None)
    race.penalise(0, 5)
    race.retire(1)
    race.add_car(ROADSTER)
    assert [event.kind for event in of_kind(race.run(4), "penalty", "retired")] == [
        "penalty",
        "retired",
    ]
    assert (row_of(race, 0).penalty, row_of(race, 1).status) == (5, "retired")


def test_a_crash_is_one_contact_for_each_car():
    race = race_of(None, None, countdown=0)
    target, missile = race.cars
    target.reset(TRACK.point(30))
    missile.reset(TRACK.point(20), speed=10)
    first, second = of_kind(race.run(1.2), "contact")
    assert (first.car, first.other, second.car, second.other, first.hit) == (0, 1, 1, 0, "car")
    assert 8 < first.closing_speed < 10  # it coasts for 6 m first
    assert [row.contacts for row in race.results()] == [1, 1]


def test_a_retired_car_blocks_no_one_until_a_restore_brings_it_back():
    race = race_of(None, hp.Driver(), track=stadium(straight=200, width=3))
    snapshot = race.snapshot()
    race.retire(0)
    race.run()
    assert (race.results()[0].status, race.results()[0].contacts) == ("finished", 0)
    race.restore(snapshot)
    race.run(8)
    assert row_of(race, 1).rank == 2


def test_d5_a_real_car_laps_through_the_pit_lane():
    track = stadium(pit_lane={"start": 660, "end": 130})
    lane, lap = track.pit_lane, track.length
    middle = -(6 + lane.gap + lane.width / 2)
    marks = lane.entry, lane.limit_start, lap + lane.limit_end, lap + lane.exit

    def by_the_pits(senses):
        distance = senses.lap_distance + 8 + lap * (senses.time > 40 and senses.lap_distance < 300)
        aim = track.point(distance, np.interp(distance, marks, [0, middle, middle, 0]))
        x, y, _ = aim - senses.position
        turn = math.remainder(math.atan2(y, x) - senses.heading, math.tau)
        return {"steer": 1.5 * turn, "throttle": float(senses.speed < 13)}

    totals = []
    for paused in False, True:
        race = race_of(by_the_pits, track=track, hz=30, pause_clock_in_pits=paused)
        entered, finished = of_kind(race.run(), "pit_entry", "finish")
        (result,) = race.results()
        assert (result.best_lap_s, result.contacts) == (result.total_s, 0)
        totals.append(result.total_s)
    assert totals[0] - totals[1] == pytest.approx(finished.time - entered.time, abs=2e-3)
