"""Each call of the C library does what Python's does, bit for bit."""

import math
from dataclasses import asdict

import numpy as np
import pytest
from scene.library import C, Scene, ids, struct

import hairpin as hp
from hairpin.core.readings import OF_CARS, OF_WHEELS
from hairpin.core.scene import records

pytestmark = pytest.mark.slow

ROADSTER, TRUCK = hp.load_car("roadster"), hp.load_car("truck")
STATUSES = "running", "finished", "retired"


def new_race(cars=4, track="oval", **rules):
    race = hp.Race(hp.World(hp.load_track(track)), **{"laps": 2, "countdown": 1} | rules)
    for _ in range(cars):
        race.add_car(ROADSTER, driver=hp.Driver())
    return race


def yard():
    """A bare world with one of everything."""
    world = hp.World(hp.Ground.flat())
    world.add_wall((40, -30), (40, 30))
    world.add_platform((0, 30), velocity=(1, 0, 0), yaw_rate=0.1)
    for y in range(-2, 3):
        world.add_cone((12, y))
    world.add_box((20, 0.5))
    world.add_car(ROADSTER).control(throttle=1.0)
    return world


def assert_same_race(scene, race):
    assert scene.hash() == race.world.state_hash()
    info = scene.info()
    assert (info.time, info.race_time, info.finished) == (race.world.time, race.time, race.finished)
    rows = scene.listed("read_standings", records.STANDING)
    for row, standing, result in zip(rows, race.standings(), race.results(), strict=True):
        expected = asdict(standing) | {"car": race.cars[standing.car].id}
        expected |= {"status": STATUSES.index(standing.status), "distance": result.distance_m}
        expected |= {"contacts": result.contacts, "rescues": result.rescues}
        expected["off_track_time"] = result.off_track_s
        found = {name: row[name] for name in records.STANDING.names if name != "reason"}
        assert {name: None if np.isnan(value) else value for name, value in found.items()} == {
            name: expected[name] for name in found
        }
        assert scene.listed("read_lap_times", float, int(row.car)).tolist() == standing.lap_times
        assert scene.text(C.CAR_NAMES, row.car) == standing.name


def step_both(scene, race, count):
    assert scene.step(count) == count
    events = race.step(count)
    assert scene.events() == events
    assert_same_race(scene, race)
    return events


@pytest.mark.parametrize(
    ("track", "rules"), [("rallycross", {}), ("circuit", {"mode": "time_trial", "laps": 1})]
)
def test_a_whole_race_has_the_same_events_and_standings(tmp_path, track, rules):
    race = new_race(8, track, **rules)
    assert_same_race(Scene.of(race, tmp_path), race)
    race.run(1.5)
    race.penalise(3, 2.5, "a false start")  # its event has yet to be returned
    scene = Scene.of(race, tmp_path)
    while not race.finished:
        events = race.run(10.0)
        assert scene.run(1200) > 0
        assert scene.events() == events
        assert_same_race(scene, race)
    assert scene.run(1) == 0


def test_a_race_can_be_saved_part_way_and_room_changes_nothing(tmp_path):
    race = new_race(laps=None)
    race.world.add_cone(race.track.point(60.0)[:2])
    race.world.add_trigger(race.track.point(150.0), radius=3, appeal=1, name="pad")
    race.keep_close(2)
    race.run(45.0)
    tight, roomy = (Scene.of(race, tmp_path, max_cars=most) for most in (4, 700))
    assert tight.text(C.TRIGGER_NAMES, 0) == "pad"
    assert {"lap", "trigger_enter"} <= {event.kind for event in step_both(tight, race, 6000)}
    roomy.step(6000)
    assert_same_race(roomy, race)


def test_a_player_takes_over_is_rescued_and_hands_back(tmp_path):
    race = new_race()
    scene, me = Scene.of(race, tmp_path), race.cars[1]
    step_both(scene, race, 30)
    scene.rescue(1), race.rescue(1)  # on its mark
    step_both(scene, race, 400)
    scene.set_driver(1, C.PLAYER), race.set_driver(1, None)
    scene.control(1, throttle=1.5, steer=-0.3), me.control(throttle=1.5, brake=0, steer=-0.3)
    assert "contact" in {event.kind for event in step_both(scene, race, 700)}
    assert scene.listed("read_cars", records.CAR)["driver"].tolist() == [1, 0, 1, 1]
    scene.rescue(1), race.rescue(1)
    scene.set_driver(1, C.COMPUTER), race.set_driver(1, hp.Driver())
    assert "rescue" in {event.kind for event in step_both(scene, race, 1500)}
    assert me.speed > 10


def test_cars_join_and_leave_the_world_of_a_race(tmp_path):
    race = new_race()
    scene, world = Scene.of(race, tmp_path, kinds=[TRUCK]), race.world
    step_both(scene, race, 200)
    spot, heading = race.track.point(90.0)[:2], race.track.heading(90.0)
    assert scene.add(1, spot, heading=heading) == world.add_car(TRUCK, spot, heading=heading).id
    scene.remove_car(1), world.remove_car(race.cars[1])
    retired = next(one for one in step_both(scene, race, 1200) if one.kind == "retired")
    last = scene.listed("read_standings", records.STANDING)[-1]
    assert scene.text(C.TEXTS, last.reason) == retired.reason == "removed from the world"
    scene.rescue(0), race.rescue(0)
    scene.remove_car(4), world.remove_car(world.cars[-1])
    step_both(scene, race, 600)


def test_a_car_that_is_walled_in_retires_for_the_same_reason(tmp_path):
    race = new_race(1, retire_after=7.5, rescue_after=None)
    race.add_car(ROADSTER)
    race.cars[1].control(brake=1.0)
    scene = Scene.of(race, tmp_path)
    events = race.run(300.0)
    scene.run(300 * 120)
    assert scene.events() == events
    assert [one.reason for one in events if one.kind == "retired"] == ["no progress in 7.5 s"]


def test_a_bare_world_with_cars_coming_and_going(tmp_path):
    world, random = yard(), np.random.default_rng(1)
    kinds = [ROADSTER, TRUCK, hp.load_car("kart")]
    scene = Scene.of(world, tmp_path, kinds=kinds, max_cars=130)
    assert [scene.text(C.KIND_NAMES, n) for n in range(3)] == [kind.name for kind in kinds]
    for turn in range(160):
        kind, where = int(random.integers(3)), random.uniform(-35, 35, 2)
        heading, group, ghost = random.uniform(-9, 9), turn % 2, turn % 7 == 0
        car = world.add_car(
            kinds[kind], where, heading=heading, speed=9, group=group, collide=not ghost
        )
        assert scene.add(kind, where, heading=heading, speed=9, group=group, ghost=ghost) == car.id
        if turn % 4 == 3:
            gone = world.cars[random.integers(len(world.cars))]
            scene.remove_car(gone.id), world.remove_car(gone)
        if turn % 8 == 0:
            scene.step(5), world.step(5)
            assert scene.hash() == world.state_hash()
    first, second = world.cars[:2]
    scene.reset_car(first.id, struct(records.START, position=(1, 30, 1e8), speed=2, group=5))
    first.reset((1, 30), 0.0, 2.0)
    first.group, first.collide = 5, True
    assert scene.hash() == world.state_hash()
    scene.rescue(second.id), second.reset()
    scene.step(120), world.step(120)
    assert scene.hash() == world.state_hash()
    rows = scene.listed("read_cars", records.CAR)[["id", "kind", "ghost", "group"]].tolist()
    assert rows == [(c.id, kinds.index(c.spec), not c.collide, c.group) for c in world.cars]


def test_thousands_of_cars_are_controlled_and_read_in_bulk(tmp_path):
    world, count = hp.World(hp.Ground.flat()), 3000
    scene = Scene.of(world, tmp_path, kinds=[ROADSTER], max_cars=count)
    places = [(12.0 * (n % 60), 12.0 * (n // 60)) for n in range(count)]
    cars, fleet = ids(*(scene.add(0, place) for place in places)), world.add_cars(ROADSTER, places)
    controls = np.zeros(count, records.CONTROLS)
    controls["throttle"], controls["steer"] = (
        np.linspace(-0.2, 1.2, count),
        np.linspace(-4, 4, count),
    )
    controls["flags"], controls["gear"] = C.STEER_BY_ANGLE | C.HOLD_GEAR, 2
    scene.set_controls(cars, count, controls)
    fleet.control(throttle=controls["throttle"], steer_angle=controls["steer"], gear=2)
    scene.step(40), world.step(40)
    assert scene.hash() == world.state_hash()
    assert (scene.poses(*cars)["position"] == fleet.position).all()
    scene.control(7, brake=0.5, clutch=0.2, handbrake=1, flags=C.AUTOMATIC_GEAR)
    fleet[7].control(throttle=0, steer=0, brake=0.5, clutch=0.2, handbrake=1, gear="auto")
    assert scene.hash() == world.state_hash()


def test_frames_give_the_same_steps_poses_and_readings(tmp_path):
    world = yard()
    world.add_car(TRUCK, (0, -12)).control(throttle=1.0, steer=0.4)
    scene = Scene.of(world, tmp_path)
    for seconds in [0.0, -1.0, 9.0, *np.random.default_rng(0).uniform(0, 0.03, 220)]:
        assert scene.advance(seconds) == world.advance(seconds)
    assert 0 < scene.info().pose_lag < 1

    bodies = [*world.props, *world.platforms]
    props = scene.listed("read_props", records.PROP)
    for row, body in zip([*scene.poses(0, 1), *props], [*world.cars, *bodies], strict=True):
        assert [*row.position, *row.orientation] == [*body.pose.position, *body.pose.orientation]
    assert props["shape"].tolist() == [C.CONE] * 5 + [C.BOX, C.SLAB]
    assert props["size"].tolist() == [body.size.tolist() for body in bodies]
    assert any(not prop.asleep for prop in world.props)

    cars, wheels = world.cars[::-1], [wheel for car in world.cars[::-1] for wheel in car.wheels]
    for name in OF_CARS:
        assert (scene.reading(name, 1, 0) == np.ravel([getattr(c, name) for c in cars])).all()
    for name in OF_WHEELS:
        found = scene.reading(f"wheels.{name}", 1, 0).tolist()
        found = [scene.text(C.SURFACE_NAMES, n) for n in found] if name == "surface" else found
        assert found == np.ravel([getattr(wheel, name) for wheel in wheels]).tolist()


def test_a_drawn_wheel_is_at_its_hub_and_rolls_as_far_as_the_car_goes(tmp_path):
    world = hp.World(hp.Ground.flat())
    car = world.add_car(ROADSTER, speed=1.0)
    car.control(clutch=1.0)
    scene = Scene.of(world, tmp_path)
    scene.read_kind(0, kind := np.zeros(1, records.KIND))
    assert (kind["wheels"], kind["mass"]) == (4, ROADSTER.body.mass)
    for _ in range(30):
        scene.step(2), world.step(2)
        wheels = scene.listed("read_wheels", records.POSE, ids(0), 1)
    assert wheels["position"] == pytest.approx(np.array([w.hub for w in car.wheels]), abs=1e-12)
    # A rolling wheel turns by distance / radius about +Y. It slips by far less than 2% here.
    _, y, _, w = wheels["orientation"][0]
    assert 2 * math.atan2(y, w) == pytest.approx(
        car.distance / kind["wheel_radius"][0, 0], rel=0.02
    )

    scene.control(0, brake=1, steer=0.3, flags=C.STEER_BY_ANGLE)
    scene.step(120)
    x, y, z, w = scene.listed("read_wheels", records.POSE, ids(0), 1)["orientation"][0]
    axle = math.atan2(2 * (w * z - x * y), 1 - 2 * (x * x + z * z)) - scene.reading("heading", 0)[0]
    assert axle == pytest.approx(scene.reading("wheels.steer_angle", 0)[0], abs=1e-3)  # it pitches


def test_triggers_and_effects(tmp_path):
    world, log = yard(), []
    scene, car = Scene.of(world, tmp_path), world.cars[0]
    callbacks = {
        f"on_{way}": lambda car, trigger, way=way: log.append(
            (f"trigger_{way}", car.id, trigger.id)
        )
        for way in ("enter", "exit")
    }
    sphere = {"position": (5, 0, 0.5), "radius": 1.0, "appeal": 0.5}
    box = {"position": (30, 0, 0.5), "size": (1, 4, 2), "heading": 20.0, "velocity": (-9, 0, 0)}
    made = [world.add_trigger(**shape, **callbacks) for shape in (sphere, box, sphere)]
    assert [scene.add_trigger(struct(records.TRIGGER, **s)) for s in (sphere, box, sphere)] == [
        0,
        1,
        2,
    ]
    scene.remove_trigger(0), world.remove(made[0])
    effect = {"seconds": 1.5, "power": 2, "grip": 0.9, "drag": 3, "push": 4, "spin": 0.01}
    scene.add_effect(0, np.array(list(effect.values()), float)), car.add_effect(**effect)
    scene.step(140), world.step(140)
    assert log
    assert scene.hash() == world.state_hash()

    scene.read_trigger(2, row := np.zeros(1, records.TRIGGER))
    row["position"] = made[2].position = (15, 0, 0.5)
    scene.set_trigger(row)
    scene.clear_effects(0), car.clear_effects()
    scene.step(300), world.step(300)
    assert scene.hash() == world.state_hash()
    assert [(one.kind, one.car, one.trigger) for one in scene.events()] == log
    assert len(log) == 6
    moving = scene.listed("read_triggers", records.TRIGGER)[0]
    assert [*moving.position, *moving["size"], moving.heading] == [
        *made[1].position, *made[1].size, made[1].heading
    ]  # fmt: skip


def test_rays(tmp_path):
    world, random = yard(), np.random.default_rng(2)
    scene, kinds, seen = (
        Scene.of(world, tmp_path),
        ("car", "prop", "platform", "wall", "ground"),
        set(),
    )
    targets = [(0, 0, 0.5), (20, 0.5, 0.4), (0, 30, 0), (40, 0, 0.5), (0, 0, 500)]
    for n in range(200):
        origin = random.uniform((-20, -20, 1), (30, 20, 9))
        direction = (targets[n % 5] - origin) * 10 ** random.uniform(-200, 3)
        ignored = [world.cars[0], "prop"][: n % 3]
        ray = struct(records.RAY, origin=origin, direction=direction, reach=80)
        ray["ignored_car"], ray["ignored_bodies"] = 0 if ignored else -1, (n % 3 == 2) << C.PROP
        expected = world.raycast(origin, direction, 80, ignore=ignored)
        hits = np.zeros(1, records.HIT)
        assert scene.cast_ray(ray, hits) == (expected is not None)
        if expected:
            hit, other = hits[0], -1 if expected.other is None else expected.other
            assert (kinds[hit.body], hit.id, hit.distance) == (
                expected.kind,
                other,
                expected.distance,
            )
            assert [*hit.point, *hit.normal] == [*expected.point, *expected.normal]
            seen.add(expected.kind)
    assert seen == set(kinds)


def test_axes(tmp_path):
    mine = hp.Axes("y, -z, x", scale=3.3, origin=(1, 2, 3), forward="-x", scalar_first=True)
    scene = Scene.of(hp.World(hp.Ground.flat()), tmp_path, axes={"mine": mine})
    random = np.random.default_rng(3)
    for index in range(scene.count_names(C.AXES_NAMES)):
        name = scene.text(C.AXES_NAMES, index)
        axes = mine if name == "mine" else hp.Axes(name)
        for inverse, way in enumerate((axes, axes.inverse)):
            for method in ("position", "vector", "direction", "spin", "orientation"):
                rows = random.normal(size=(9, 4 if method == "orientation" else 3))
                expected = getattr(way, method)(rows)
                scene.convert(index, getattr(C, method.upper()), inverse, rows, len(rows))
                assert rows.tolist() == expected.tolist()
            poses = random.normal(size=(9, 7))
            expected = np.hstack([way.position(poses[:, :3]), way.orientation(poses[:, 3:])])
            scene.convert(index, C.POSE, inverse, poses, len(poses))
            assert poses.tolist() == expected.tolist()
    assert name == "mine"


@pytest.mark.parametrize("steps", [0, 60, 900])
def test_a_snapshot_goes_on_bit_for_bit_here_and_in_another_copy(tmp_path, steps):
    race = new_race()
    race.world.add_cone(race.track.point(30.0)[:2])
    scene, spot = Scene.of(race, tmp_path, kinds=[TRUCK]), race.track.point(70.0)
    scene.add(1, spot), race.world.add_car(TRUCK, spot)
    scene.add_trigger(struct(records.TRIGGER, position=spot, radius=20, appeal=-1))
    race.world.add_trigger(spot, radius=20, appeal=-1)
    scene.step(steps), race.step(steps)
    saved, other = scene.take_snapshot(), Scene(scene.data)

    scene.remove_car(0), scene.remove_car(4), scene.remove_trigger(0)
    assert scene.add(0, spot) == 5
    scene.step(5000), scene.events()
    events = race.step(4500)
    for one in (scene, other):
        one.restore(saved, len(saved))
        assert one.take_snapshot() == saved
        one.step(4500)
        assert [event for event in one.events() if event.car != 4] == events
        assert_same_race(one, race)
    assert (scene.add(0, spot), other.add(0, spot)) == (6, 5)
