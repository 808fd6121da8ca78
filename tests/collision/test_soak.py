"""A short run of soak.py, and proof that its check can fail."""

import numpy as np
import pytest
from driving import hills
from soak import episode, piercings, solid_triangles

import hairpin as hp


@pytest.mark.parametrize("seed", range(6))
def test_random_crashes_leave_every_number_finite_and_every_car_on_its_own_side(seed):
    _, contacts, faults = episode(seed, steps=500)
    assert contacts > 0
    assert faults == []


def test_the_check_sees_a_path_through_a_wall_or_the_ground_but_not_over_or_round():
    world = hp.World(hills())
    world.add_wall((0, -5), (0, 5), height=2)
    strides = {
        "through the wall": [(-1, 1, 1), (1, 1, 1)],
        "over it": [(-1, 1, 2.1), (1, 1, 2.1)],
        "round it": [(-1, 5.1, 1), (1, 5.1, 1)],
        "through the ground": [(20, 20, 3), (21, 20, -3)],
    }
    paths = np.array(list(strides.values()), float).swapaxes(0, 1)
    assert piercings(paths, solid_triangles(world)) == [(0, 0), (0, 3)]
