"""`Smoother`: when news moves a car, it is drawn where it was, and glides to where it is."""

import math

import numpy as np

from hairpin.core.math.rotations import cross, norm, normalised
from hairpin.net.protocol.car_rows import AT
from hairpin.util.arrays import Floats

LEAP = 3.0  # m: a car that is moved further than this has been rescued, and is not smoothed
_TIME_CONSTANT = 0.1  # s
_NO_TURN, _INVERSE = np.array([0.0, 0, 0, 1]), np.array([-1.0, -1, -1, 1])


def compose(outer: Floats, inner: Floats) -> Floats:
    """The quaternions that turn by `inner` and then by `outer`."""
    a, b, u, v = outer[:, 3:], inner[:, 3:], outer[:, :3], inner[:, :3]
    return np.hstack([a * v + b * u + cross(u, v), a * b - (u * v).sum(axis=1, keepdims=True)])


class Smoother:
    def __init__(self, cars: int) -> None:
        self._shifts, self._turns = np.zeros((cars, 3)), np.tile(_NO_TURN, (cars, 1))

    def absorb(self, before: tuple[Floats, Floats], after: tuple[Floats, Floats]) -> None:
        """Each is the cars' positions and orientations, at one and the same instant."""
        self._shifts += before[0] - after[0]
        turns = compose(self._turns, compose(before[1], after[1] * _INVERSE))
        self._turns = np.where(turns[:, 3:] < 0, -turns, turns)
        leapt = norm(self._shifts) > LEAP
        self._shifts[leapt], self._turns[leapt] = 0.0, _NO_TURN

    def fade(self, seconds: float) -> None:
        left = math.exp(-seconds / _TIME_CONSTANT)
        self._shifts *= left
        self._turns = normalised(_NO_TURN + (self._turns - _NO_TURN) * left)

    def applied(self, rows: Floats) -> Floats:
        rows = rows.copy()
        rows[:, AT["position"]] += self._shifts
        rows[:, AT["orientation"]] = compose(self._turns, rows[:, AT["orientation"]])
        return rows
