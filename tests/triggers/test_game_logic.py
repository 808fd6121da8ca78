"""Triggers in a race, with `state` and `emit`."""

import math

import numpy as np
import pytest
from circuits import of_kind, stadium

import hairpin as hp
from hairpin.api.timing import state
from hairpin.api.triggers import table

TRACK = stadium(straight=60)
ROADSTER = hp.load_car("roadster")


def coin_race(**rules):
    """Each coin scores, is announced, and lays another further on. One is on the grid."""
    race = hp.Race(hp.World(TRACK, hz=30), laps=1, **rules)
    for skill in 0.6, 0.8, 1.0:
        race.add_car(ROADSTER, driver=hp.Driver(skill))
    race.add_car(ROADSTER).control(throttle=1.0, steer=0.15)
    race.state["coins"] = {}

    def collect(car, coin):
        coins = race.state["coins"]
        coins[car.id] = coins.get(car.id, 0) + 1
        race.emit("coin", car, at=coin.position, leader=race.standings()[0].car)
        lay(TRACK.locate(coin.position).distance + 25)
        race.world.remove(coin)

    def lay(distance):
        heading = TRACK.heading(distance)
        point = TRACK.point(distance)
        race.world.add_trigger(point, size=(1, 14, 3), heading=heading, on_enter=collect)

    lay(TRACK.locate(race.cars[0].position).distance)
    for distance in range(-30, 200, 4):
        race.world.add_trigger(TRACK.point(distance), radius=8)
    return race


def outcome(race, events):
    return events, dict(race.state), race.results(), race.world.state_hash()


@pytest.mark.parametrize("way", ["single steps", "world hook", "race hook", "tiny buffers"])
def test_a_race_is_the_same_however_its_steps_are_divided(way, monkeypatch):
    whole = coin_race()
    expected = outcome(whole, whole.step(600))
    assert of_kind(expected[0], "coin")[0].time < 0 < of_kind(expected[0], "coin")[5].time
    if way == "tiny buffers":
        monkeypatch.setattr(state, "_EVENT_ROWS", 4)
        monkeypatch.setattr(table, "_FIRST_PAIRS", 1)
    race = coin_race()
    if way == "world hook":
        race.world.on_step(lambda world, dt: None)
    if way == "race hook":
        race.on_step(lambda race, events: None)
    counts = [1] * 600 if way == "single steps" else [600]
    assert outcome(race, [event for count in counts for event in race.step(count)]) == expected


@pytest.mark.parametrize("keep", [lambda snapshot: snapshot, bytes])
def test_a_rewind_winds_back_the_state_and_the_triggers(keep):
    race = coin_race()
    race.step(200)
    held, saved = race.state, keep(race.snapshot())
    expected = outcome(race, race.step(200))
    race.restore(saved)
    assert held is race.state != expected[1]
    assert outcome(race, race.step(200)) == expected


def test_events_are_timed_within_the_step():
    """A missile crosses a parked car, whose sides are half its width from its middle."""
    race = hp.Race(hp.World(TRACK, hz=30), countdown=0)
    race.world.add_car(ROADSTER, TRACK.point(100))  # it is not in the race
    race.world.add_trigger(TRACK.point(100), radius=3)
    car = race.add_car(ROADSTER)
    speed, away, reach = 40.0, 10.0, ROADSTER.body.width / 2 + 0.25
    start = np.subtract(car.position, (0, away, 0))
    missile = race.world.add_trigger(start, radius=0.25, velocity=(0, speed))
    enter, leave = of_kind(race.step(20), "trigger_enter", "trigger_exit")
    assert (enter.kind, enter.car, enter.trigger) == ("trigger_enter", 0, missile.id)
    # Times are rounded to 1 ms, and found to 1 cm, which is 0.25 ms.
    assert enter.time == pytest.approx((away - reach) / speed, abs=0.00075)
    assert leave.time == pytest.approx((away + reach) / speed, abs=0.00075)


def test_with_no_callback_due_1200_steps_are_one_compiled_call():
    race = hp.Race(hp.World(TRACK))
    race.add_car(ROADSTER, driver=hp.Driver())
    race.world.add_trigger(TRACK.point(20), radius=8)
    race.world.add_trigger((0, 0, 0), radius=1, on_enter=lambda car, trigger: 1 / 0)
    race.standings()
    stepper, calls = race._stepper, []
    run_ticks = stepper._run_ticks
    stepper._run_ticks = lambda arguments: calls.append(1) or run_ticks(arguments)
    assert len(of_kind(race.step(1200), "trigger_enter", "trigger_exit")) == 2
    assert len(calls) == 1


def test_a_rescue_sweeps_nothing():
    race = hp.Race(hp.World(TRACK), countdown=0)
    car = race.add_car(ROADSTER)
    race.step(2)
    here = car.position
    race.world.add_trigger(np.add(here, (0, -40, 0)), size=(500, 2, 50))
    car.place(np.add(here, (0, -80, 0)))
    events = race.step(2)
    race.rescue(car)
    events += race.step(2)
    assert car.position[1] > here[1] - 10
    assert not of_kind(events, "trigger_enter")


def test_only_the_car_that_gets_a_pick_up_is_said_to_enter_it():
    race = hp.Race(hp.World(TRACK), countdown=0)
    for _ in range(2):
        race.add_car(ROADSTER)
    race.world.add_trigger((0, 0, 0), radius=100, on_enter=lambda _, box: race.world.remove(box))
    assert [event.car for event in of_kind(race.step(5), "trigger_enter", "trigger_exit")] == [0]


def test_state_keeps_its_types_through_bytes():
    race = coin_race()
    values = {"a": [1, 2.5, (None, True)], 3: {(1, 2): {4, 5}}, "best": math.inf, "dict": "é"}
    race.state = values | {"speed": np.float64(2.0)}
    saved = bytes(race.snapshot())
    race.state.clear()
    race.restore(saved)
    assert race.state == values | {"speed": 2.0}


def test_state_refuses_what_is_not_plain_and_says_where():
    race = coin_race()
    for put in (race.state.__setitem__, race.state.setdefault):
        with pytest.raises(hp.InputError, match=r"state\['target'\]\[0\] has <Car 0.* by its id"):
            put("target", [race.cars[0]])
    with pytest.raises(hp.InputError, match="tolist"):
        race.state.update(here=race.cars[0].position)
    with pytest.raises(hp.InputError, match="must be a dict"):
        race.state = 3
    assert race.state == {"coins": {}}
    race.state["coins"]["self"] = race.state["coins"]
    with pytest.raises(hp.InputError, match="hold itself"):
        race.snapshot()


def test_an_emitted_event_is_returned_once_and_a_snapshot_holds_it():
    race = coin_race()
    race.step(100)
    first, second = race.cars[:2]
    race.emit("hit", first, by=second, other="banana", at=np.array([1.0, 2.0]), more={"a": [1]})
    saved, values = bytes(race.snapshot()), {"other": "banana", "at": (1, 2), "more": {"a": (1,)}}
    expected = [hp.Event("hit", 0, race.time, by=1, **values)]
    assert of_kind(race.step(5) + race.step(5), "hit") == expected
    race.restore(saved)
    assert of_kind(race.step(), "hit") == expected


@pytest.mark.parametrize(
    ("kind", "values", "cause"),
    [
        ("lap", {}, "own kinds"),
        ("", {}, "kind"),
        ("hit", {"car": 9}, "car"),
        ("hit", {"time": 1}, "time"),
        ("hit", {"x": math.nan}, "finite"),
        ("hit", {"x": object()}, "x can't hold"),
        ("hit", {"x": "long" * 300}, "1000 bytes"),
    ],
)
def test_emit_refuses_what_could_not_be_stored_or_sent(kind, values, cause):
    with pytest.raises(hp.InputError, match=cause):
        coin_race().emit(kind, **values)
