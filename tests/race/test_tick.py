"""The compiled tick: one call for many steps, with the same outcome however it is divided."""

import tracemalloc

import numpy as np
import pytest
from circuits import of_kind, ring, stadium

import hairpin as hp
from hairpin.api.timing import state
from hairpin.core import events as table

TRACK = stadium(straight=60)
ROADSTER = hp.load_car("roadster")


def eventful_race(hz=30):
    """Within 1,200 steps a car is lost, one crashes, one is retired, and some finish."""
    race = hp.Race(hp.World(TRACK, hz=hz), laps=1, retire_after=3, rescue_penalty=1)
    for skill in 0.6, 0.8, 1.0:
        race.add_car(ROADSTER, driver=hp.Driver(skill))
    race.add_car(ROADSTER).control(throttle=1.0, steer=0.15)
    race.add_car(ROADSTER)
    race.cars[1].place(position=(5000, 0, 0))
    race.penalise(0, 2.0, "jumped the start")
    return race


def count_calls(race):
    """Returns a list that gains the number of steps of each compiled call."""
    calls, binding = [], race._stepper._binding
    run_ticks = binding.call

    def counted(arguments):
        result = run_ticks(arguments)
        calls.append(result[0])
        return result

    binding.call = race._stepper._run_ticks = counted
    return calls


def outcome(race, events):
    return events, race.standings(), race.results(), race.world.state_hash()


def test_with_no_hooks_1200_steps_are_one_compiled_call():
    race = eventful_race()
    calls = count_calls(race)
    kinds = {event.kind for event in race.step(1200)}
    assert calls == [1200]
    assert kinds >= {"countdown", "start", "rescue", "contact", "lap", "finish", "retired"}
    assert all(race.cars[row.car].collide == (row.status == "running") for row in race.standings())


def test_the_tick_allocates_nothing():
    race = eventful_race()
    run_ticks, peaks = race._stepper._run_ticks, []

    def traced(arguments):
        tracemalloc.start()
        try:
            return run_ticks(arguments)
        finally:
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()

    race._stepper._run_ticks = traced
    race.step(1200)
    assert peaks[0] < 200  # bytes: the call's own arguments and its result, as Python's objects


@pytest.mark.parametrize("way", ["single steps", "world hook", "race hook", "tiny buffer"])
def test_a_race_is_the_same_however_its_steps_are_divided(way, monkeypatch):
    whole = eventful_race()
    expected = outcome(whole, whole.step(1200))
    if way == "tiny buffer":
        monkeypatch.setattr(state, "_EVENT_ROWS", 4)
    race = eventful_race()
    if way == "world hook":
        race.world.on_step(lambda world, dt: None)
    if way == "race hook":
        race.on_step(lambda race, events: None)
    counts = [1] * 1200 if way == "single steps" else [1200]
    assert outcome(race, [event for count in counts for event in race.step(count)]) == expected


def test_threads_share_a_races_physics_and_change_no_bit():
    def run(threads):
        race = hp.Race(hp.World(TRACK, hz=30, threads=threads), countdown=0.5)
        race.add_car(ROADSTER, driver=hp.Driver())
        race.world.add_cars(ROADSTER, [TRACK.point(50.0)] * 450, collide=False)
        events = race.step(60)
        assert race.world.stepper.is_shared == (threads > 1)
        return outcome(race, events)

    assert run(2) == run(1)


def test_a_long_run_comes_back_to_python_so_that_ctrl_c_works():
    race = eventful_race(hz=2000)
    calls = count_calls(race)
    race.step(20_000)
    assert len(calls) > 1
    assert sum(calls) == 20_000


def test_a_sampler_gets_many_steps_a_call_and_the_same_samples():
    sampled, stepped = eventful_race(hz=120), eventful_race(hz=120)
    stepped.on_step(lambda race, events: None)
    one, other = (hp.record_telemetry(race, hz=20) for race in (sampled, stepped))
    calls = count_calls(sampled)
    assert sampled.step(600) == stepped.step(600)
    assert len(calls) < 150
    for channel in "time", "position", "progress":
        assert np.array_equal(one[channel], other[channel])


def test_timing_makes_room_for_any_number_of_gates_in_one_update():
    track, count = ring(), 2000
    timing = hp.Timing(track, car_count=count)
    timing.update(0.0, [track.point(0.0)] * count)
    passed = [distance for distance in track.gates if distance < 0.1 * track.length]
    events = timing.update(10.0, [track.point(0.1 * track.length)] * count)
    assert len(of_kind(events, "gate")) == count * len(passed) > 0


def test_every_event_fits_the_table_by_which_networks_and_replays_are_read():
    for event in eventful_race().step(1200):
        assert list(vars(event)) == ["kind", "car", "time", *table.KINDS[event.kind]]
        assert table.parse_event(vars(event), 5) == event
    with pytest.raises(ValueError, match="malformed"):
        table.parse_event({"kind": "lap", "car": 0, "time": 1.0, "lap": "one"}, 4)
