"""Smooth curves through points, as cubics given by their values and slopes at the knots.

A closed curve repeats its first value at its last knot. These few lines stand in for SciPy's
splines, which have no closed monotone form, and whose import would slow every script's start.
"""

from typing import Literal, NamedTuple

import numpy as np

from hairpin.core.math import portable
from hairpin.util.arrays import Floats, Ints

ROUNDS = 50  # of solving for the slopes: enough for every bit


class Spline(NamedTuple):
    """A cubic between each pair of knots. `values` and `slopes` have a row for each knot."""

    knots: Floats
    values: Floats
    slopes: Floats

    def __call__(self, where: Floats) -> tuple[Floats, Floats, Floats]:
        """The value, and its first and second derivatives, at each place."""
        t, span, start, square, cube = self._cubics(where)
        value = self.values.T.copy().take(span, 1)
        return (
            (value + t * (start + t * (square + t * cube))).T,
            (start + t * (2 * square + 3 * t * cube)).T,
            (2 * square + 6 * t * cube).T,
        )

    def speed(self, where: Floats) -> Floats:
        """The size of the first derivative at each place."""
        t, _, start, square, cube = self._cubics(where)
        return portable.norm(start + t * (2 * square + 3 * t * cube), axis=0)

    def _cubics(self, where: Floats) -> tuple[Floats, Ints, Floats, Floats, Floats]:
        """How far each place is into its span, which span, and that cubic's coefficients."""
        span = np.clip(np.searchsorted(self.knots, where, "right") - 1, 0, len(self.knots) - 2)
        # Columns are turned into rows, along which NumPy is several times faster.
        values, slopes, step = self.values.T.copy(), self.slopes.T.copy(), np.diff(self.knots)
        start, end, mean = slopes[:, :-1], slopes[:, 1:], np.diff(values) / step
        square = (3 * mean - 2 * start - end) / step
        cube = (start + end - 2 * mean) / (step * step)
        t = where - self.knots[span]
        return t, span, start.take(span, 1), square.take(span, 1), cube.take(span, 1)


def smoothest(knots: Floats, values: Floats, closed: bool, rounds: int = ROUNDS) -> Spline:
    """The spline whose second derivative never jumps.

    That ties each slope m to its neighbours', by the steps h and mean slopes d on either side:
    h₊m₋ + 2(h₋ + h₊)m + h₋m₊ = 3(h₊d₋ + h₋d₊). Solving each for m, over and over, at least halves
    the error every time.
    """
    step_before, step_after, before, after = _either_side(knots, values, closed)
    share = step_after / (step_before + step_after)
    estimate = share * before + (1 - share) * after
    share = np.repeat(share, values.shape[1], axis=1)
    rest, target = 1 - share, 3 * estimate
    padded = np.vstack([estimate[:1], estimate, estimate[-1:]])
    previous, slopes, following = padded[:-2], padded[1:-1], padded[2:]
    for _ in range(rounds):
        # An open end doesn't bend, which is to say that it mirrors its neighbour.
        padded[0], padded[-1] = (slopes[-2], slopes[1]) if closed else (slopes[1], slopes[-2])
        slopes[:] = (target - share * previous - rest * following) * 0.5
    return Spline(knots, values, slopes)


def monotone(knots: Floats, values: Floats, closed: bool, rounds: int = ROUNDS) -> Spline:
    """A spline that never overshoots, so a level road stays level and a width stays positive.

    It is the smoothest spline, except that a slope is 0 at a peak, a trough or a level span, and is
    at most three times the mean slope on either side: that keeps a cubic from turning back.
    """
    _, _, before, after = _either_side(knots, values, closed)
    most = np.where(before * after > 0, 3 * np.minimum(np.abs(before), np.abs(after)), 0.0)
    sign = np.sign(after)
    slopes, varies = np.zeros(values.shape), most.any(axis=0)  # most tracks have no banking
    if varies.any():
        slopes[:, varies] = smoothest(knots, values[:, varies], closed, rounds).slopes
    slopes = sign * np.clip(sign * slopes, 0.0, most)
    return Spline(knots, values, slopes)


def ease(share: Floats) -> Floats:
    """Rise from 0 to 1 as `share` does, and level off at both ends."""
    share = np.clip(share, 0.0, 1.0)
    return share * share * (3 - 2 * share)


def _either_side(
    knots: Floats, values: Floats, closed: bool
) -> tuple[Floats, Floats, Floats, Floats]:
    """The steps before and after each knot, and the mean slopes over those steps."""
    count = len(knots) - 1
    spans = np.arange(-1, count + 1)
    mode: Literal["wrap", "clip"] = "wrap" if closed else "clip"
    steps = np.diff(knots).take(spans, mode=mode)[:, None]
    means = np.diff(values, axis=0).take(spans, axis=0, mode=mode) / steps
    return steps[:-1], steps[1:], means[:-1], means[1:]
