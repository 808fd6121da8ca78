"""The line of least ∫κ² ds, which is the shape that a springy strip takes between the edges."""

import numpy as np

from hairpin.content.racing_line.optimiser.curve import Curve, nudged_shape, size, slopes, where
from hairpin.content.racing_line.optimiser.interior_point import InfeasibleError, Terms, minimise
from hairpin.content.racing_line.optimiser.road import TrackBounds
from hairpin.core.math.portable import square
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

# Two Gauss points, at which to integrate, and the span's start. The lock holds at all three.
_SHARES = np.array([0.5 - np.sqrt(1 / 12), 0.5 + np.sqrt(1 / 12), 0.0])
_FIRST, _SETTLED, _LAST = 0.03, 1e-3, 1e-5  # values of μ: see interior_point.py
_NEARLY_STRAIGHT = 1e-6  # rad² in a span


def least_curvature(bounds: TrackBounds, tightest: float, rough: bool = False) -> Curve:
    """`tightest` is the greatest curvature allowed. A `rough` line is only a place to start."""
    problem = _LeastCurvature(bounds, tightest)
    try:
        minimise(problem, _FIRST, _SETTLED if rough else _LAST)
    except InfeasibleError as error:
        raise InputError(
            f"no line fits the road {where(bounds.track, problem.curve.distance[error.link])}, "
            f"for a car that turns no tighter than {1 / tightest:.1f} m and keeps "
            f"{bounds.clearance:.2f} m from the edges: ease that corner, or widen it"
        ) from None
    return problem.curve


class _LeastCurvature:
    """The unknowns are the control points' sideways moves. The cost is the sum of (κ√ds)²."""

    def __init__(self, bounds: TrackBounds, tightest: float) -> None:
        self.bounds, self.tightest = bounds, tightest
        self.curve = bounds.middle()
        self.shape, self.closed = (len(self.curve.controls), 1), self.curve.closed
        self.unit = 0.0

    def linearise(self) -> tuple[Terms, list[Terms]]:
        curve = self.curve
        bend, velocity = nudged_shape(curve, self.bounds.stride, _SHARES)
        roots = bend[:, :2] * np.sqrt(size(velocity[:, :2]) * self.bounds.span)
        self.unit = self.unit or np.sqrt(square(roots[0]).mean() + _NEARLY_STRAIGHT)
        root, rates = roots[0] / self.unit, slopes(roots) / self.unit
        cost = Terms(curve.windows, square(root) / 2, root * rates, rates[:, None])
        lock = np.concatenate([bend, -bend], axis=1) / self.tightest - 1
        return cost, [Terms(curve.windows, lock[0], slopes(lock)), self.bounds.limits(curve)]

    def move(self, step: Floats, mu: float) -> None:
        self.curve = self.curve.moved(self.bounds.stride * step[:, 0])
        if mu > _SETTLED:  # control points crowd together as they move into a corner
            self.curve = self.curve.respaced()
