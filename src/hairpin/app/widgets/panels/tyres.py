"""The Tyres panel: each tyre on its grip curve, and one tyre's own formulas, a step at a time."""

import math
from bisect import bisect_right
from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui
from numpy.typing import ArrayLike

from hairpin.app.widgets import theme
from hairpin.app.widgets.panels import chart
from hairpin.app.widgets.panels.car_sample import CarSample, wheel_initials, wheel_names
from hairpin.app.widgets.panels.chart import PALETTE, Axis, Calculation, figure
from hairpin.app.widgets.panels.engine_and_drag import ForceBalance, top_speed
from hairpin.content.cars.spec import CarSpec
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

_MOST_SLIP = 3.0
_SLIPS = np.linspace(0, _MOST_SLIP, 61)
_HEADROOM = 2.0  # times the load at rest: a tyre carries that once its partner lifts
_SLIP_HINT = (
    "s is the combined slip, and grip peaks where it is 1. It joins the slip ratio and the tangent "
    "of the slip angle, each divided by its value at the peak, on this surface and at this load."
)
_MAGIC_HINT = (
    "The Magic Formula: D·sin(C·atan(Bx − E·(Bx − atan Bx))). "
    "x is s times the slip at which this curve peaks; sideways, it is the angle with that tangent."
)
_POINTS_HINT = (
    "A straight line between the curve's two nearest points. "
    "A curve from a function or from a .tir file is kept as points."
)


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
        self._digits = chart.digits_for(spec.rated_load)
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


class TyresPanel:
    def __init__(self) -> None:
        self._wheel = 0
        self._greatest_force, self._explain = (
            chart.cache_last(_greatest_force),
            chart.cache_last(_explain),
        )

    def draw(self, now: CarSample, held: CarSample) -> None:
        tyres = tyres_of(now)
        self._choose_wheel(len(tyres))
        tyre, calc = self._explain(held)[self._wheel]
        self._draw_chart(now.spec, tyres, chart.room_above(3 + chart.lines_in(calc)))

        chart.write_line(
            f"slip s = {tyre.slip_formula()}", end=f"= {tyre.slip:.3f}", hint=_SLIP_HINT
        )
        for name, way in zip(calc.headings, tyre.directions, strict=True):
            chart.write_line(
                f"{name}: {way.formula(tyre.slip)}",
                end=f"= {figure(float(way.grip(tyre.slip)))}",
                hint=_MAGIC_HINT if isinstance(way.curve, MagicFormula) else _POINTS_HINT,
            )
        name = wheel_names(len(tyres))[self._wheel].capitalize()
        doing = f"slip angle {math.degrees(tyre.slip_angle):+z.1f}°" if tyre.load else "in the air"
        chart.write_calculation(calc, PALETTE[self._wheel], f"{name}, {doing}")

    def _choose_wheel(self, count: int) -> None:
        """The buttons are the chart's legend too."""
        self._wheel = min(self._wheel, count - 1)
        gap = round(3 * theme.scale())
        size = (imgui.get_content_region_avail().x + gap) // count - gap, 0
        with theme.font(12, "bold"):
            for n, initials in enumerate(wheel_initials(count)):
                if n:
                    imgui.same_line(0, gap)
                chosen, colour = n == self._wheel, PALETTE[n]
                imgui.push_style_color(imgui.Col_.text, theme.BACKDROP if chosen else colour)
                imgui.push_style_color(imgui.Col_.button, colour if chosen else theme.RAISED)
                imgui.push_style_color(
                    imgui.Col_.button_hovered, colour if chosen else theme.HOVERED
                )
                if imgui.button(initials, size):
                    self._wheel = n
                imgui.pop_style_color(3)

    def _draw_chart(self, spec: CarSpec, tyres: list[Tyre], height: float) -> None:
        top = self._greatest_force(spec)
        across = Axis(0, _MOST_SLIP, "slip s (1 is the peak)")
        with chart.axes("tyres", across, Axis(0, top, "force (N)"), height) as visible:
            if not visible:
                return
            chart.line([1, 1], [0, top], chart.faint(theme.MUTED), 1)
            chart.note(1, top, "gripping", theme.MUTED, (-1, 1))
            chart.note(1, top, "sliding", theme.MUTED, (1, 1))
            order = sorted(range(len(tyres)), key=lambda n: n == self._wheel)
            for n in order:
                look = (
                    (PALETTE[n], 2.2) if n == self._wheel else (chart.faint(PALETTE[n], 0.5), 1.2)
                )
                chart.line(_SLIPS, tyres[n].curve(_SLIPS), *look)
            for n in order:
                force = math.hypot(*tyres[n].given)
                chart.dot(tyres[n].slip, force, PALETTE[n], 5.5 if n == self._wheel else 3.8)


def _explain(sample: CarSample) -> list[tuple[Tyre, Calculation]]:
    return [(tyre, tyre.calculation()) for tyre in tyres_of(sample)]


def _greatest_force(spec: CarSpec) -> float:
    """Room for weight transfer and for downforce, so that the chart's scale can stay fixed."""
    speed = top_speed(ForceBalance(spec, spec.tyres.rolling_resistance)).speed
    pressure = 0.5 * spec.aero.air_density * speed**2
    loads = [
        (_HEADROOM * load + axle.downforce_area * pressure) / 2 * axle.grip
        for axle, load in zip(spec.axles, spec.axle_loads.tolist(), strict=True)
    ]
    return float(
        max(max(loads) * max(spec.tyres.forward_friction, spec.tyres.lateral_friction), 1.0)
    )
