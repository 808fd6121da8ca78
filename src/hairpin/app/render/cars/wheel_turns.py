"""Which way each wheel is turned, by its body, its steering and its spin."""

import math

import numpy as np

from hairpin.core.math.scalar import sin_cos
from hairpin.jit.binding import direct
from hairpin.jit.decorators import entry
from hairpin.util.arrays import Floats


def wheel_orientations(bodies: Floats, steer: Floats, turned: Floats) -> Floats:
    """Each body's quaternion, times a turn about its z, times a turn about the axle."""
    turns = np.array(bodies, float, order="C")
    _turn_wheels(turns, np.ascontiguousarray(steer, float), np.ascontiguousarray(turned, float))
    return turns


@direct
@entry("the renderer")
def _turn_wheels(turns: Floats, steer: Floats, turned: Floats) -> None:
    for n in range(len(turns)):
        turn = turns[n]
        x, y, z, w = turn[0], turn[1], turn[2], turn[3]
        sin, cos = sin_cos(steer[n] / 2)
        x, y, z, w = x * cos + y * sin, y * cos - x * sin, z * cos + w * sin, w * cos - z * sin
        sin, cos = sin_cos(turned[n] % math.tau / 2)
        turn[0], turn[1] = x * cos - z * sin, y * cos + w * sin
        turn[2], turn[3] = z * cos + x * sin, w * cos - y * sin
