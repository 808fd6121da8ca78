"""The geometry behind a rescue: gaps to obstacles, and ground under the wheels."""

import numpy as np
import pytest
import shapely
from circuits import straight

import hairpin as hp
from hairpin.content.level import Geometry, Level
from hairpin.core.rules.obstacles import BOX, gap_to_car


def shadow(axes):
    """The outline on the map of all sums of plus or minus each axis."""
    signs = np.array(list(np.ndindex(*[2] * len(axes)))) * 2 - 1
    return shapely.multipoints(signs @ axes[:, :2]).convex_hull


@pytest.mark.parametrize("pose", ["tumbled", "upright", "square", "pitched"])
def test_the_gap_to_a_box_is_the_distance_between_the_outlines(pose):
    """The last three poses have axes that are parallel on the map, or have no length there."""
    dice, box = np.random.default_rng(0), np.zeros(1, BOX).view(np.recarray)[0]
    for _ in range(200):
        angle = dice.uniform(0, 7)
        cos, sin = np.cos(angle), np.sin(angle)
        turn = {
            "tumbled": np.linalg.qr(dice.normal(size=(3, 3)))[0],
            "upright": [(cos, sin, 0), (-sin, cos, 0), (0, 0, 1)],
            "square": np.eye(3),
            "pitched": [(cos, 0, sin), (0, 1, 0), (-sin, 0, cos)],
        }[pose]
        box.axes[:3] = turn * dice.uniform(0.05, 3, (3, 1))
        box.axes[3:] = (2.2, 0, 0), (0, 0.9, 0)
        x, y = dice.uniform(-7, 7, 2)
        car = shapely.box(x - 2.2, y - 0.9, x + 2.2, y + 0.9)
        with np.errstate(invalid="ignore"):
            gap = gap_to_car(box, x, y)
        assert gap == pytest.approx(car.distance(shadow(box.axes[:3])), abs=1e-9)  # rounding


def test_no_car_is_put_back_over_a_gap_in_the_ground():
    slabs = [(x, y, 0) for x in (-100, 100, 130, 400) for y in (-20, 20)]
    ground = hp.Ground.mesh(slabs, [(0, 1, 2), (1, 2, 3), (4, 5, 6), (5, 6, 7)])
    race = hp.Race(hp.World(Level(Geometry(ground), straight(300).route)), countdown=0)
    car = race.add_car(hp.load_car("roadster"))
    car.control(throttle=1.0)
    while car.position[2] > -1:
        race.step()
    assert 100 < car.position[0] < 130

    race.rescue(car)
    car.control(brake=1.0)
    race.step(120)

    assert car.position[0] < 100
    assert car.position[2] > 0
