"""Python, JavaScript and C# each make the same calls on one scene, and must see the same.

The other two are js/calls.js and csharp/Calls.cs, which also check their own language's errors.
"""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from exported import export, run

import hairpin as hp
from hairpin.core.readings import OF_CARS, OF_WHEELS

pytestmark = pytest.mark.slow
HERE = Path(__file__).parent
NOT_IN_A_ROW = "name", "finished", "lap_times", "valid_laps", "sector_times"


def pose_of(thing):
    return {"position": thing.position, "orientation": thing.orientation}


def readings_of(car):
    # A wheel is drawn up to a step behind its hub: under 0.3 m here, and wheels are 1 m apart.
    wheels = [
        {name: getattr(wheel, name) for name in OF_WHEELS}
        | {"pose": {"position": pytest.approx(wheel.hub.tolist(), abs=0.3)}}
        for wheel in car.wheels
    ]
    own = {name: getattr(car, name) for name in OF_CARS}
    return own | {"pose": pose_of(car.pose), "wheels": wheels}


def make_calls(race, truck_spec, x, y):
    world, me, seen = race.world, race.cars[3], {}
    race.set_driver(me, None)
    me.control(throttle=0.8, steer=0.01, gear="auto")
    truck = world.add_car(truck_spec, (x, y), heading=0.5, speed=3)
    truck.control(throttle=0.3, steer_angle=0.1, gear=1)
    pad = world.add_trigger(me.position, size=(30, 4, 5), heading=me.heading, appeal=0.5)
    events = race.step(500)
    me.add_effect(seconds=9, power=1.5, grip=1.1, drag=0.9, push=1, spin=0.01)
    for _ in range(200):
        events += race.advance(1 / 70)
    seen["hash"], seen["time"] = world.state_hash(), world.time
    seen["cars"] = [readings_of(me), readings_of(truck)]
    seen["events"] = [vars(event) for event in events]
    seen["standings"] = [
        {name: value for name, value in asdict(row).items() if name not in NOT_IN_A_ROW}
        for row in race.standings()
    ]
    seen["props"] = [{"shape": prop.kind, "pose": pose_of(prop.pose)} for prop in world.props]
    above = truck.position + np.array([0, 0, 10])
    hits = world.raycast(above, (0, 0, -2)), world.raycast(above, (0, 0, -2), ignore=truck)
    fields = "point", "normal", "distance", "kind"
    seen["hits"] = [{name: getattr(hit, name) for name in fields} for hit in hits]
    axes = hp.Axes("unreal")
    converters = axes.position, axes.vector, axes.direction, axes.spin, axes.inverse.position
    seen["converted"] = [convert((1, 2, 3)) for convert in converters]
    seen["godot"] = dict(zip(pose_of(me), hp.Axes("godot").pose(me.pose), strict=True))

    me.clear_effects()
    race.rescue(me)
    truck.reset((x, y), heading=1)
    pad.position, pad.velocity = (x, y, 0), (1, 0, 0)
    race.step(60)
    world.remove_car(truck)
    world.remove(pad)
    race.step(60)
    seen["last_hash"] = world.state_hash()
    return seen


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    """A scene's file, the place for a truck, and what Python saw."""
    race = hp.Race(hp.World(hp.load_track("circuit")), laps=1)
    for name in "Ann", "Bo", "Cy", "Zoë":
        race.add_car(hp.load_car("roadster"), name=name, driver=hp.Driver())
    race.world.add_cone(race.track.point(20)[:2])
    race.world.add_trigger(race.track.point(10), radius=9, name="ring")
    path, truck = tmp_path_factory.mktemp("scene") / "calls.scene", hp.load_car("truck")
    race.save_scene(path, kinds=[truck])
    x, y, _ = race.track.point(600).tolist()
    return (path, x, y), make_calls(race, truck, x, y)


def assert_has(found, expected, where="seen"):
    """Every expected value is there exactly, under its name as that language spells it."""
    if isinstance(expected, dict):
        by_name = {name.lower().replace("_", ""): value for name, value in found.items()}
        for name, value in expected.items():
            assert_has(by_name[name.replace("_", "")], value, f"{where}.{name}")
    elif isinstance(expected, list | tuple | np.ndarray):
        assert len(found) == len(expected), where
        for number, (one, value) in enumerate(zip(found, expected, strict=True)):
            assert_has(one, value, f"{where}[{number}]")
    else:
        assert found == expected, where


def test_the_calls_cover_several_kinds_of_event(case):
    kinds = {event["kind"] for event in case[1]["events"]}
    assert kinds >= {"countdown", "start", "trigger_enter", "trigger_exit", "contact"}


def test_javascript(tmp_path, case):
    shutil.copy(HERE / "js" / "calls.js", export("js", tmp_path))
    assert_has(json.loads(run("node", "calls.js", *case[0], folder=tmp_path)), case[1])


def test_csharp(tmp_path, case):
    shutil.copy(HERE / "csharp" / "Calls.cs", export("csharp", tmp_path) / "Program.cs")
    assert_has(json.loads(run("dotnet", "run", "--", *case[0], folder=tmp_path)), case[1])


@pytest.mark.parametrize("engine", ["Unity", "Godot"])
def test_the_package_compiles_as_each_engine_would_compile_it(tmp_path, engine):
    """Against stand-ins for the engine, which can't show that the component works in it."""
    export("csharp", tmp_path)
    for name in f"{engine}.csproj", f"{engine}StandIns.cs":
        shutil.copy(HERE / "csharp" / name, tmp_path)
    run("dotnet", "build", f"{engine}.csproj", "-warnaserror", folder=tmp_path)
    (assembly,) = tmp_path.glob(f"bin/**/{engine}.dll")
    assert b"HairpinRace" in assembly.read_bytes()
