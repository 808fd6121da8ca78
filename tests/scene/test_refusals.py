"""The C library refuses bad bytes and bad arguments, with a message, and changes nothing."""

import math

import numpy as np
import pytest
from scene.library import PROTOTYPES, C, RefusalError, Scene, call, ids, library, sealed, struct

import hairpin as hp
from hairpin.core.scene import records

pytestmark = pytest.mark.slow


def code_of(function, *arguments, **named):
    with pytest.raises(RefusalError) as refusal:
        function(*arguments, **named)
    return refusal.value.code


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    race = hp.Race(hp.World(hp.load_track("oval")), laps=None, countdown=0)
    race.add_car(hp.load_car(), driver=hp.Driver())
    race.add_car(hp.load_car())
    race.world.add_car(hp.load_car(), race.track.point(50.0, 4.0))
    race.world.add_cone(race.track.point(70.0)[:2])
    race.world.add_trigger((0, 0, 0), radius=1)
    race.run(60.0)
    return Scene.of(race, tmp_path_factory.mktemp("scene"), max_cars=4, max_triggers=2).data


def sound_arguments(scene):
    """For each function that takes an open scene, the rest of a call that succeeds."""
    start, out = struct(records.START, position=scene.poses(0)["position"]), np.zeros(9000)
    trigger, snapshot = struct(records.TRIGGER, radius=1), scene.take_snapshot()
    return {
        "read_info": [out],
        "count_names": [0],
        "find_name": [C.READING_NAMES, b"speed"],
        "step": [1],
        "run": [1],
        "advance": [0.01],
        "read_kind": [0, out],
        "read_cars": [out, 3],
        "add_car": [0, start],
        "remove_car": [0],
        "reset_car": [0, start],
        "rescue": [0],
        "set_driver": [0, C.PLAYER],
        "set_controls": [ids(0, 1), 2, np.zeros(2, records.CONTROLS)],
        "add_effect": [0, np.ones(1, np.dtype([("numbers", "6f8")]))],
        "clear_effects": [0],
        "read_poses": [ids(0), 1, out],
        "read_wheels": [ids(0), 1, out, 4],
        "read": [0, ids(0), 1, out, 3],
        "read_props": [out, scene.info().props],
        "read_standings": [out, 2],
        "read_lap_times": [0, out, 9],
        "read_events": [out, 9],
        "add_trigger": [trigger],
        "read_trigger": [0, out],
        "read_triggers": [out, 1],
        "set_trigger": [trigger],
        "remove_trigger": [0],
        "cast_ray": [struct(records.RAY, direction=(1, 0, 0), reach=1), out],
        "snapshot_size": [],
        "snapshot": [out, len(snapshot)],
        "restore": [snapshot, len(snapshot)],
        "state_hash": [out],
        "convert": [0, 0, 0, np.zeros(1, np.dtype([("numbers", "3f8")])), 1],
    }


def spoilt(name, value):
    """Each way in which one argument can be wrong."""
    if isinstance(value, float):
        return [math.nan, math.inf, -math.inf]
    if isinstance(value, int | np.integer):
        return [-1, -(2**31)]
    wrong = [None]
    if isinstance(value, np.ndarray) and value.dtype == np.int32:
        wrong += [np.append(value[:-1], car).astype(np.int32) for car in (-1, 3, 2**31 - 1)]
    for field in getattr(getattr(value, "dtype", None), "names", None) or ():
        is_ignored = (name, field) in (("add_trigger", "id"), ("set_controls", "gear"))
        is_float = value.dtype[field].base.kind == "f"
        for bad in () if is_ignored else (math.nan, math.inf) if is_float else (-2, -(2**31)):
            wrong.append(value.copy())
            wrong[-1][field][(-1,) * wrong[-1][field].ndim] = bad
    return wrong


def test_every_argument_of_every_call_is_checked(data):
    scene = Scene(data)
    calls, before = sound_arguments(scene), scene.take_snapshot()
    others = {"message", "build", "memory_needed", "open", "name"}
    assert calls.keys() | others == {name for _, name, _ in PROTOTYPES}
    for name, arguments in calls.items():
        assert code_of(call, name, None, *arguments) == C.NULL_POINTER
        assert code_of(call, name, scene.memory[:64].copy(), *arguments) == C.NOT_OPEN
        for place, value in enumerate(arguments):
            for wrong in spoilt(name, value):
                code_of(getattr(scene, name), *arguments[:place], wrong, *arguments[place + 1 :])
        assert scene.take_snapshot() == before, name
        call(name, Scene(data).memory, *arguments)


def test_a_buffer_that_is_too_small_is_left_alone(data):
    scene = Scene(data)
    calls = sound_arguments(scene)
    calls["read_lap_times"][-1] = len(scene.listed("read_lap_times", float, 0))
    for name in ["cars", "wheels", "props", "standings", "lap_times", "triggers"]:
        *first, out, capacity = calls[f"read_{name}"]
        assert (
            code_of(call, f"read_{name}", scene.memory, *first, out, capacity - 1)
            == C.BUFFER_TOO_SMALL
        )
    assert code_of(scene.read, 0, ids(0), 1, out, 2) == C.BUFFER_TOO_SMALL
    assert code_of(scene.snapshot, out, scene.snapshot_size() - 1) == C.BUFFER_TOO_SMALL
    assert not out.any()


def test_what_is_just_out_of_range(data):
    scene, out = Scene(data), np.zeros(99)
    here, hash_before = scene.poses(0)["position"][0], scene.hash()
    assert code_of(scene.add, 1, here) == code_of(scene.add, 0, here, speed=2001) == C.BAD_NUMBER
    assert code_of(scene.add, 0, (9e7, 0)) == C.NO_GROUND
    assert code_of(scene.remove_car, 3) == C.NO_SUCH_CAR
    assert code_of(scene.remove_trigger, 1) == C.NO_SUCH_TRIGGER
    assert code_of(scene.set_driver, 1, C.COMPUTER) == C.NO_COMPUTER_DRIVER
    assert code_of(scene.set_driver, 2, C.PLAYER) == C.NOT_IN_RACE
    assert code_of(scene.control, 0, flags=C.HOLD_GEAR, gear=20) == C.BAD_NUMBER
    assert code_of(scene.control, 0, flags=C.HOLD_GEAR | C.AUTOMATIC_GEAR) == C.BAD_NUMBER
    assert (
        code_of(scene.read, scene.count_names(C.READING_NAMES), ids(0), 1, out, 99) == C.BAD_NUMBER
    )
    assert code_of(scene.poses, 0, 0, 0, 0, 0) == C.BAD_NUMBER
    assert code_of(scene.convert, 6, 0, 0, out, 1) == code_of(scene.convert, 0, 6, 0, out, 1)
    assert code_of(scene.add_trigger, struct(records.TRIGGER, radius=1, size=1)) == C.BAD_NUMBER
    assert code_of(scene.cast_ray, struct(records.RAY, reach=1), out) == C.BAD_NUMBER
    assert code_of(scene.find_name, C.READING_NAMES, b"spee") == C.NO_SUCH_NAME
    assert scene.name(C.CAR_NAMES, 2) is scene.name(9, 0) is call("name", None, 0, 0) is None
    assert scene.hash() == hash_before

    scene.add(0, here), scene.add_trigger(trigger := struct(records.TRIGGER, radius=1))
    assert code_of(scene.add, 0, here) == C.TOO_MANY_CARS
    assert code_of(scene.add_trigger, trigger) == C.TOO_MANY_TRIGGERS


def test_each_error_has_its_own_message():
    errors = [code for code in vars(C).values() if isinstance(code, int) and code < 0]
    assert len({library().hairpin_message(code) for code in [*errors, -999, 0]}) == len(errors) + 2


@pytest.mark.parametrize("what", ["scene", "snapshot"])
def test_damaged_bytes(data, what):
    scene = Scene(data)
    good, other = (data, scene.take_snapshot())[:: 1 if what == "scene" else -1]
    before = scene.take_snapshot()

    def load(given):
        if what == "scene":
            return code_of(scene.open, scene.memory.nbytes, bytes(given), len(given))
        return code_of(scene.restore, bytes(given), len(given))

    def flipped(place):
        changed = bytearray(good)
        changed[place] ^= 4
        return changed

    assert {load(good[:size]) for size in (0, 5, 79, 80, 111, 4000, len(good) - 1)} == {C.CUT_SHORT}
    assert {load(flipped(place)) for place in (20, 50, 90, len(good) // 2, -1)} == {C.CORRUPT}
    assert load(good + b"\0") == load(sealed(good + b"\0")) == load(sealed(good[:-8])) == C.CORRUPT
    assert load(other) == load(b"PK\3\4" * 99) == C.WRONG_FORMAT
    assert load(sealed(flipped(50))) == (C.OTHER_BUILD if what == "scene" else C.OTHER_SCENE)
    assert scene.take_snapshot() == before


def test_unfit_memory(data):
    needed = call("memory_needed", data, len(data))
    memory = np.zeros(needed + 8, np.uint8)
    assert code_of(call, "open", memory, needed - 1, data, len(data)) == C.BAD_MEMORY
    assert code_of(call, "open", memory[1:], needed, data, len(data)) == C.BAD_MEMORY
    assert not memory.any()
    memory[8 : 8 + len(data)] = np.frombuffer(data, np.uint8)
    assert code_of(call, "open", memory, needed, memory[8:], len(data)) == C.BAD_MEMORY


def test_events_that_are_dropped_are_counted(tmp_path):
    world = hp.World(hp.Ground.flat())
    world.add_car(hp.load_car())
    scene, added = Scene.of(world, tmp_path, max_cars=1), 17_000
    for _ in range(added):
        trigger = scene.add_trigger(struct(records.TRIGGER, radius=1))
        scene.step(1), scene.remove_trigger(trigger)
    assert scene.info().events == 16_385
    lost, *kept = scene.listed("read_events", records.EVENT)
    assert (lost.kind, lost.values[0]) == (records.EVENTS_LOST, added - 16_384)
    assert [event.values[0] for event in kept] == list(range(added - 16_384, added))
    assert scene.events() == []


def test_a_step_with_too_many_overlaps_is_taken_and_says_so(tmp_path):
    race = hp.Race(hp.World(hp.load_track("oval")), countdown=0)
    for _ in range(2):
        race.add_car(hp.load_car(), driver=hp.Driver())
    scene = Scene.of(race, tmp_path, max_cars=2, max_triggers=40)
    for _ in range(40):
        scene.add_trigger(struct(records.TRIGGER, radius=5000))
    for _ in range(50):
        assert code_of(scene.step, 9) == C.TOO_CROWDED
    for trigger in range(40):
        scene.remove_trigger(trigger)
    scene.step(50), race.step(100)
    assert scene.hash() == race.world.state_hash()
