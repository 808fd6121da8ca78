"""Ray casts, and the cars near a point. Expected values come from the shapes' geometry."""

import math

import numpy as np
import pytest
from circuits import ring
from levels import building

import hairpin as hp

ROADSTER = hp.load_car("roadster")


def test_a_ray_meets_each_kind_in_turn():
    world = hp.World(hp.Ground.flat())
    car = world.add_car(ROADSTER, (10, 0), heading=math.pi / 2)
    box = world.add_box((20, 0), size=(2, 2, 2))
    wall = world.add_wall((30, -5), (30, 5), thickness=0.4)
    platform = world.add_platform((40, 0), size=(4, 4, 1))
    ignore, y = [], car.position[1]
    distances = 10 - ROADSTER.body.width / 2, 19, 29.8, 38
    for body, kind, distance in zip(
        (car, box, wall, platform), ("car", "prop", "wall", "platform"), distances, strict=True
    ):
        hit = world.raycast((0, y, 0.5), (7, 0, 0), ignore=ignore)
        assert (hit.kind, hit.other, hit.body) == (kind, body.id, body)
        # The car's heading is good to 1e-11, and it stands level from side to side.
        assert hit.distance == pytest.approx(distance, abs=1e-6)
        assert hit.point == pytest.approx((distance, y, 0.5), abs=1e-6)
        assert hit.normal == pytest.approx((-1, 0, 0), abs=1e-6)
        assert world.raycast((0, y, 0.5), (1, 0), distance - 0.01, ignore=ignore) is None
        ignore.append(body)
    assert world.raycast((0, 0, 0.5), (1, 0, 0), ignore=ignore) is None
    assert world.raycast((0, 0, 0.5), (1, 0, 0), ignore=("car", "prop")).body == wall
    assert world.raycast(car.position, (1, 0, 0)).body == box  # it starts inside the car
    world.remove(box)
    assert world.raycast(car.position, (1, 0, 0)).body == wall


def test_a_long_ray_meets_a_slope():
    world = hp.World(hp.Ground.flat(slope=0.1))
    rise = float(world.ground.height((1, 0)))
    hit = world.raycast((0, 0, 20), (1, 0, 0), 1000)
    assert (hit.kind, hit.other, hit.body) == ("ground", None, None)
    assert hit.distance == pytest.approx(20 / rise, rel=1e-6)  # normals are single precision
    assert hit.normal == pytest.approx(np.array([-rise, 0, 1]) / math.hypot(rise, 1), abs=1e-6)
    assert world.raycast((0, 0, 20), (1, 0, 0), 1000, ignore="ground") is None


def test_a_cone_narrows_towards_its_tip():
    world = hp.World(hp.Ground.flat())
    world.add_cone((5, 0), size=(1, 1, 1))
    low, high = (world.raycast((0, 0.3, z), (1, 0, 0)) for z in (0.1, 0.9))
    assert (low.kind, high) == ("prop", None)
    assert low.normal[2] > 0.3


def test_rays_meet_a_tracks_road_and_its_barriers():
    world = hp.World(track := ring())
    for distance in np.linspace(0, track.length, 20):
        point = track.point(distance)
        assert world.raycast(np.add(point, (0, 0, 9)), (0, 0, -1)).distance == pytest.approx(9)
        hit = world.raycast(np.add(point, (0, 0, 0.5)), point[:2])
        assert (hit.kind, hit.body) == ("wall", None)
        nearest = np.linalg.norm(track.barriers[hit.other].points - hit.point, axis=1).min()
        assert nearest < 10


def test_cars_near_are_nearest_first():
    world = hp.World(hp.Ground.flat())
    assert world.cars_near((0, 0), 10) == []
    far, near, middle = (world.add_car(ROADSTER, (x, 0)) for x in (30, -5, 12))
    assert world.cars_near((0, 0), 20) == [near, middle]
    assert world.cars_near((0, 0, 19), 20) == [near]
    world.remove_car(near)
    assert world.cars_near((0, 0), math.inf) == [middle, far]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda world: world.raycast((0, 0), (1, 0, 0)), "origin"),
        (lambda world: world.raycast((0, 0, 1), (0, 0, 0)), "direction"),
        (lambda world: world.raycast((0, 0, 1), (1, math.nan, 0)), "direction"),
        (lambda world: world.raycast((0, 0, 1), (1, 0, 0), -1), "reach"),
        (lambda world: world.raycast((0, 0, 1), (1, 0, 0), ignore="tree"), "tree"),
        (lambda world: world.cars_near((0, 0), -1), "radius"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(hp.InputError, match=cause):
        call(hp.World(hp.Ground.flat()))


def test_a_level_gives_its_triggers_and_its_steep_faces_are_walls(tmp_path):
    route, tower = building.ring(60), building.block("tower", (80, 0, 2), (4, 4, 4))
    parts = building.field(), building.ribbon("road", route, 12), tower
    pad = building.empty("trigger.pad", (0, 60, 0), scale=(3, 3, 3), appeal=1)
    path = building.export(tmp_path / "level.glb", *parts, empties=[pad])
    world = hp.World(hp.load_level(path, route=route))
    (trigger,) = world.triggers
    assert (trigger.name, trigger.appeal) == ("pad", 1)
    assert trigger.position == pytest.approx((0, 60, 0), abs=1e-5)  # glTF is single precision

    hit = world.raycast((60, 0, 1), (1, 0, -0.01))
    assert (hit.kind, hit.other, hit.body, hit.point[0]) == ("wall", None, None, pytest.approx(78))
    assert world.raycast((60, 0, 1), (1, 0, -0.02), ignore="wall").kind == "ground"
