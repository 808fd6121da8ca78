"""A tyre's grip against its slip, in one direction. Every kind of curve becomes the same table.

Slip is the slip ratio for the forward curve, and the slip angle in radians for the sideways one.
Grip is force divided by load.
"""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from pydantic import AfterValidator, BeforeValidator, SerializeAsAny

from hairpin.core.math import portable
from hairpin.core.math.curves import Curve, curve_of, evaluate
from hairpin.util.arrays import Floats
from hairpin.util.checks import number
from hairpin.util.settings.fields import REQUIRED, Settings, option, quantity

INTERVALS = 256  # in a table
_MOST_GRIP = 10.0
_LEAST_PEAK_SLIP = 0.005


class MagicFormula(Settings):
    """Pacejka's curve: grip = D·sin(C·atan(B·x - E·(B·x - atan(B·x)))), at a slip x."""

    friction: float = quantity(1.0, 0, _MOST_GRIP, "", "D: the grip at the peak")
    stiffness: float = quantity(15.0, 0.5, 200, "", "B: the higher, the sooner the peak comes")
    shape: float = quantity(1.4, 0.5, 1.95, "", "C: the higher, the less grip a slide has")
    curvature: float = quantity(0.0, -10, 1, "", "E: the higher, the broader the peak")

    def grip(self, slip: ArrayLike) -> Floats:
        """Force over load, at a slip or an array of slips."""
        bx = self.stiffness * np.asarray(slip, float)
        bent = bx - self.curvature * (bx - portable.atan(bx))
        return np.asarray(self.friction * portable.sin(self.shape * portable.atan(bent)))[()]


class GripPoints(Settings):
    """Straight lines from [0, 0] through the points. The last grip holds for all greater slip."""

    points: Annotated[Curve, AfterValidator(curve_of("slip", 1000, "grip", _MOST_GRIP))] = option(
        REQUIRED, "Points [slip, grip]"
    )

    def grip(self, slip: ArrayLike) -> Floats:
        """Force over load, at a slip or an array of slips."""
        points = self.points if self.points[0][0] == 0 else ((0.0, 0.0), *self.points)
        signed = np.asarray(slip, float)
        return np.asarray(np.sign(signed) * evaluate(points, np.abs(signed)))[()]


def _sample(function: Callable[[float], object], most_slip: float) -> GripPoints:
    """Ask a user's function for its grip, once, closely where the slip is small."""
    name = getattr(function, "__name__", "the function")
    points = []
    for slip in portable.geomspace(1e-3, most_slip, 400).tolist():
        try:
            grip = function(slip)
        except Exception as error:
            raise ValueError(f"{name}({slip:g}) raised {type(error).__name__}: {error}") from error
        points.append((slip, number(f"{name}({slip:g})", grip, 0, _MOST_GRIP)))
    return GripPoints(points=tuple(points))


def _any_curve(most_slip: float) -> BeforeValidator:
    def choose(value: object) -> object:
        if isinstance(value, MagicFormula | GripPoints):
            return value
        if callable(value):
            return _sample(value, most_slip)
        if isinstance(value, list | tuple | np.ndarray):
            value = {"points": value}
        has_points = isinstance(value, Mapping) and "points" in value
        return (GripPoints if has_points else MagicFormula).model_validate(value)

    return BeforeValidator(choose)


GripCurve: TypeAlias = MagicFormula | GripPoints
ForwardCurve: TypeAlias = Annotated[SerializeAsAny[GripCurve], _any_curve(20.0)]
LateralCurve: TypeAlias = Annotated[SerializeAsAny[GripCurve], _any_curve(math.pi / 2)]


class GripTable(NamedTuple):
    """A curve as the solver sees it, for which sideways slip is the slip angle's tangent."""

    friction: float  # the grip at the peak
    peak_slip: float
    # The share of that grip at s times the peak slip, at even steps of s / (1 + s) from 0 to 1.
    # So the peak is in the middle, and the last entry is for infinite slip.
    shares: Floats


@lru_cache(maxsize=256)
def tabulate(curve: GripCurve, sideways: bool) -> GripTable:
    def grip(slip: Floats) -> Floats:
        return curve.grip(portable.atan(slip) if sideways else slip)

    slips = portable.geomspace(_LEAST_PEAK_SLIP, 1.0, 2000)
    grips = grip(slips)
    # A curve that only levels off has its peak where it has all but got there.
    peak_slip = float(slips[np.argmax(grips >= 0.9999 * grips.max())])
    evenly = np.linspace(0, 1, INTERVALS + 1)
    sampled = grip(peak_slip * evenly / np.maximum(1 - evenly, 1e-9))
    friction = float(sampled.max())
    return GripTable(friction, peak_slip, sampled / (friction or 1.0))
