"""The line of least ∫κ² ds, which is the shape that a springy strip takes between the edges."""

import numpy as np

from hairpin.content.racing_line.corridor import Corridor
from hairpin.content.racing_line.curve import Curve, size, where
from hairpin.content.racing_line.interior_point import StuckError, Terms, minimise
from hairpin.content.racing_line.slopes import nudged_shape, slopes
from hairpin.core.math.portable import square
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

# Two Gauss points, at which to integrate, and the span's start. The lock holds at all three.
_SHARES = np.array([0.5 - np.sqrt(1 / 12), 0.5 + np.sqrt(1 / 12), 0.0])
_FIRST, _SETTLED, _LAST = 0.03, 1e-3, 1e-5  # barriers: see interior_point.py
_NEARLY_STRAIGHT = 1e-6  # rad² in a span


def least_curvature(corridor: Corridor, tightest: float, rough: bool = False) -> Curve:
    """`tightest` is the greatest curvature allowed. A `rough` line is only a place to start."""
    problem = _LeastCurvature(corridor, tightest)
    try:
        minimise(problem, _FIRST, _SETTLED if rough else _LAST)
    except StuckError as error:
        raise InputError(
            f"no line fits the road {where(corridor.track, problem.curve.distance[error.link])}, "
            f"for a car that turns no tighter than {1 / tightest:.1f} m and keeps "
            f"{corridor.clearance:.2f} m from the edges: ease that corner, or widen it"
        ) from None
    return problem.curve


class _LeastCurvature:
    """The unknowns are the control points' sideways moves. The cost is the sum of (κ√ds)²."""

    def __init__(self, corridor: Corridor, tightest: float) -> None:
        self.corridor, self.tightest = corridor, tightest
        self.curve = corridor.middle()
        self.shape, self.closed = (len(self.curve.controls), 1), self.curve.closed
        self.unit = 0.0

    def linearise(self) -> tuple[Terms, list[Terms]]:
        curve = self.curve
        bend, velocity = nudged_shape(curve, self.corridor.stride, _SHARES)
        roots = bend[:, :2] * np.sqrt(size(velocity[:, :2]) * self.corridor.span)
        self.unit = self.unit or np.sqrt(square(roots[0]).mean() + _NEARLY_STRAIGHT)
        root, rates = roots[0] / self.unit, slopes(roots) / self.unit
        cost = Terms(curve.windows, square(root) / 2, root * rates, rates[:, None])
        lock = np.concatenate([bend, -bend], axis=1) / self.tightest - 1
        return cost, [Terms(curve.windows, lock[0], slopes(lock)), self.corridor.limits(curve)]

    def move(self, step: Floats, barrier: float) -> None:
        self.curve = self.curve.moved(self.corridor.stride * step[:, 0])
        if barrier > _SETTLED:  # control points crowd together as they move into a corner
            self.curve = self.curve.respaced()
