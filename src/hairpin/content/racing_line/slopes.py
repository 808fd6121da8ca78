"""Derivatives by finite differences, for every span at once.

A formula is given its inputs as they are, and then with each unknown nudged in turn, stacked along
a first axis. So the physics is written once, with no derivatives to keep in step.
"""

import numpy as np

from hairpin.content.racing_line.curve import Curve, Points, blend, curvature, weights
from hairpin.util.arrays import Floats

NUDGE = 1e-6


def slopes(stacked: Floats) -> Floats:
    return np.asarray((stacked[1:] - stacked[0]) / NUDGE)


def nudged(curve: Curve, stride: float, shares: Floats, derivative: int) -> Points:
    """A derivative of the curve at some shares of each span, as (5, shares, spans).

    Rows 1 to 4 have one of the span's control points nudged. Places are from the span's start.
    """
    weight = weights(shares, derivative)
    controls = curve.controls[curve.windows]
    stacked = np.repeat(blend(weight.T, controls - controls[1])[None], 5, axis=0)
    stacked[1:] += weight[:, :, None] * (NUDGE * stride * curve.normals[curve.windows])[:, None]
    return stacked


def nudged_shape(curve: Curve, stride: float, shares: Floats) -> tuple[Floats, Points]:
    """The curvature and the first derivative, likewise."""
    velocity = nudged(curve, stride, shares, 1)
    return curvature(velocity, nudged(curve, stride, shares, 2)), velocity
