"""The panel that shows each tyre on its grip curve, and one tyre's formula."""

import math

import numpy as np
from imgui_bundle import imgui

from hairpin.app.widgets import theme
from hairpin.app.widgets.panels.calculation import (
    Calculation,
    cache_last,
    figure,
    lines_in,
    room_above,
    write_calculation,
    write_line,
)
from hairpin.app.widgets.panels.car_sample import CarSample, wheel_initials, wheel_names
from hairpin.app.widgets.panels.chart import PALETTE, Axis, chart, dot, faint, line, note
from hairpin.app.widgets.panels.engine_and_drag import ForceBalance, top_speed
from hairpin.app.widgets.panels.tyre_maths import Tyre, tyres_of
from hairpin.content.cars.spec import CarSpec
from hairpin.core.vehicle.wheels.grip_curve import MagicFormula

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


class TyresPanel:
    def __init__(self) -> None:
        self._wheel = 0
        self._greatest_force, self._explain = cache_last(_greatest_force), cache_last(_explain)

    def draw(self, now: CarSample, held: CarSample) -> None:
        tyres = tyres_of(now)
        self._choose_wheel(len(tyres))
        tyre, calc = self._explain(held)[self._wheel]
        self._draw_chart(now.spec, tyres, room_above(3 + lines_in(calc)))

        write_line(f"slip s = {tyre.slip_formula()}", end=f"= {tyre.slip:.3f}", hint=_SLIP_HINT)
        for name, way in zip(calc.headings, tyre.directions, strict=True):
            write_line(
                f"{name}: {way.formula(tyre.slip)}",
                end=f"= {figure(float(way.grip(tyre.slip)))}",
                hint=_MAGIC_HINT if isinstance(way.curve, MagicFormula) else _POINTS_HINT,
            )
        name = wheel_names(len(tyres))[self._wheel].capitalize()
        doing = f"slip angle {math.degrees(tyre.slip_angle):+z.1f}°" if tyre.load else "in the air"
        write_calculation(calc, PALETTE[self._wheel], f"{name}, {doing}")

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
        with chart("tyres", across, Axis(0, top, "force (N)"), height) as visible:
            if not visible:
                return
            line([1, 1], [0, top], faint(theme.MUTED), 1)
            note(1, top, "gripping", theme.MUTED, (-1, 1))
            note(1, top, "sliding", theme.MUTED, (1, 1))
            order = sorted(range(len(tyres)), key=lambda n: n == self._wheel)
            for n in order:
                look = (PALETTE[n], 2.2) if n == self._wheel else (faint(PALETTE[n], 0.5), 1.2)
                line(_SLIPS, tyres[n].curve(_SLIPS), *look)
            for n in order:
                force = math.hypot(*tyres[n].given)
                dot(tyres[n].slip, force, PALETTE[n], 5.5 if n == self._wheel else 3.8)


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
