"""One tyre's force, a step at a time: the tyre's own formulas, applied to its readings."""

import math
from bisect import bisect_right
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hairpin.app.widgets.panels.calculation import Calculation, digits_for, figure
from hairpin.app.widgets.panels.car_sample import CarSample
from hairpin.core.ground.surface import Surface
from hairpin.core.vehicle.wheels.grip_curve import GripCurve, MagicFormula, tabulate
from hairpin.core.vehicle.wheels.tyre import (
    grip_at_load,
    peak_slip_at,
    share_on_surface,
    sliding_weight,
    slip_weight,
)
from hairpin.util.arrays import Floats

_shares_on_surface = np.vectorize(share_on_surface, [float])


class Direction(NamedTuple):
    """Forward or sideways. Sideways slip is the slip angle's tangent."""

    curve: GripCurve
    sideways: bool
    multiplier: float
    slip: float  # signed as the force is
    rated_peak_slip: float
    peak_slip: float  # on this surface and at this load
    peak_grip: float

    @property
    def weight(self) -> float:
        return slip_weight(self.peak_slip, self.multiplier * self.peak_grip)

    def place(self, combined: ArrayLike) -> Floats:
        """Where its own curve is read, at a combined slip."""
        slip = np.multiply(combined, self.rated_peak_slip)
        return np.asarray(np.arctan(slip) if self.sideways else slip)

    def grip(self, combined: ArrayLike) -> Floats:
        return self.curve.grip(self.place(combined))

    def grip_on(self, surface: Surface, combined: ArrayLike) -> Floats:
        """Past the peak, the surface decides how much grip is lost."""
        shares = self.grip(combined) / (self.peak_grip or 1.0)
        return np.asarray(self.peak_grip * _shares_on_surface(shares, combined, surface.falloff))

    def formula(self, combined: float) -> str:
        """The curve with its numbers put in."""
        curve, x = self.curve, float(self.place(combined))
        if isinstance(curve, MagicFormula):
            bx, bend = f"{curve.stiffness * x:.3f}", curve.curvature
            bent = f"{bx} {'+' if bend < 0 else '−'} {abs(bend):.3g}·({bx} − atan {bx})"
            return f"{curve.friction:.3g}·sin({curve.shape:.3g}·atan({bent}))"
        points = curve.points if curve.points[0][0] == 0 else ((0.0, 0.0), *curve.points)
        after = bisect_right(points, (x, math.inf))
        if after == len(points):
            return f"{points[-1][1]:.3f}"
        (x0, y0), (x1, y1) = points[after - 1 : after + 1]
        return f"{y0:.3f} + {(x - x0) / (x1 - x0):.3f}·({y1:.3f} − {y0:.3f})"


class Tyre:
    def __init__(self, sample: CarSample, wheel: int, surface: Surface) -> None:
        def read(name: str) -> float:
            return float(sample.wheels(name)[wheel])

        spec, tyres = sample.spec, sample.spec.tyres
        self.surface, self.load = surface, max(read("load"), 0.0)
        self.given = read("forward_force"), read("lateral_force")
        self.slip_angle = read("slip_angle")
        self._digits = digits_for(spec.rated_load)
        relative_load = self.load / spec.rated_load
        self.load_effect = grip_at_load(tyres.load_sensitivity, relative_load)

        def direction(
            curve: GripCurve, sideways: bool, multiplier: float, slip: float, growth: float
        ) -> Direction:
            peak_grip, rated, _ = tabulate(curve, sideways)
            peak_slip = peak_slip_at(rated, surface.peak_slip_scale, growth, relative_load)
            multiplier *= spec.axles[wheel // 2].grip
            return Direction(curve, sideways, multiplier, slip, rated, peak_slip, peak_grip)

        ratio, tangent = read("slip_ratio"), -math.tan(self.slip_angle)
        self.directions = (
            direction(
                tyres.forward, False, tyres.forward_grip, ratio, tyres.forward_slip_sensitivity
            ),
            direction(
                tyres.lateral, True, tyres.lateral_grip, tangent, tyres.lateral_slip_sensitivity
            ),
        )
        self.slip = math.hypot(*(one.slip * one.weight for one in self.directions))
        self.shares = self._share_out()

    def curve(self, combined: Floats) -> Floats:
        """The size of its force at other slips in the same direction, in newtons."""
        shares = self.shares if any(self.shares) else [one.weight > 0 for one in self.directions]
        along, across = (
            one.grip_on(self.surface, combined)
            * (one.multiplier * share / (math.hypot(*shares) or 1))
            for one, share in zip(self.directions, shares, strict=True)
        )
        return np.asarray(
            np.hypot(along, across) * (self.surface.friction * self.load_effect * self.load)
        )

    def slip_formula(self) -> str:
        parts = [
            f"({figure(abs(one.slip), 4)} / {one.peak_slip:.4f})²"
            for one in self.directions
            if one.weight
        ]
        return f"√({' + '.join(parts) or 0})"

    def calculation(self) -> Calculation:
        both, slip, surface = self.directions, self.slip, self.surface
        calc = Calculation("forward", "sideways")
        calc.start(
            "grip from the curve",
            *(float(one.grip(slip)) for one in both),
            hint="Force divided by load, on dry tarmac: the two formulas above.",
        )
        calc.step(
            "+",
            "sliding on this surface",
            *(float(one.grip_on(surface, slip) - one.grip(slip)) for one in both),
            hint="Past the peak, loose ground loses less grip than tarmac, and wet ground more.",
        )
        for name, values, hint in (
            (f"surface: {surface.name}", [surface.friction] * 2, "Its friction. Dry tarmac is 1."),
            (
                "grip multiplier",
                [one.multiplier for one in both],
                "The tyres' forward_grip or lateral_grip, times the axle's grip.",
            ),
            (
                "effect of load",
                [self.load_effect] * 2,
                "1 / (1 + load_sensitivity × (load / rated load − 1)). "
                "Twice the load gives less than twice the force.",
            ),
            (
                "share of the slip",
                self.shares,
                "Grip spent one way is lost the other: the squares of the two shares add up to 1. "
                "Plus is forward, or to the left.",
            ),
        ):
            calc.step("×", name, *values, hint=hint)
        digits = self._digits
        hint = "How hard the tyre is pressed onto the ground."
        calc.step("×", "load", self.load, self.load, digits=digits, unit="N", hint=hint)
        calc.result("force", digits=digits, unit="N")
        hint = (
            "The force on the car. It differs while the slip is changing fast, "
            "and at rest, when a tyre holds without slipping."
        )
        calc.compare("the physics gave", *self.given, digits=digits, unit="N", hint=hint)
        return calc

    def _share_out(self) -> tuple[float, float]:
        """The force's direction, as a unit vector forward and to the left."""
        forward, sideways = self.directions
        one, other = (
            float(way.grip_on(self.surface, self.slip)) * way.multiplier for way in self.directions
        )
        across = sliding_weight(forward.weight, sideways.weight, one, other, self.slip)
        x, y = forward.weight * forward.slip, across * sideways.slip
        size = math.hypot(x, y) or 1.0
        return x / size, y / size


def tyres_of(sample: CarSample) -> list[Tyre]:
    return [Tyre(sample, wheel, surface) for wheel, surface in enumerate(sample.surfaces)]
