"""The panel that sets each gear's drive force against drag, and finds the top speed."""

import numpy as np
from imgui_bundle import imgui

from hairpin.app.widgets import theme
from hairpin.app.widgets.panels import sheet
from hairpin.app.widgets.panels.chart import PALETTE, Axis, chart, dot, faint, line, note
from hairpin.app.widgets.panels.drive_maths import (
    Balance,
    balance_of,
    drag_working,
    drive_force,
    top_speed,
)
from hairpin.app.widgets.panels.subject import Subject
from hairpin.app.widgets.panels.working import remembering
from hairpin.content.cars.spec import CarSpec
from hairpin.overlay.wording import SPEED_UNITS, speed_text
from hairpin.util.arrays import Floats

_RESISTANCE = PALETTE[0]
_NUMBERED_AT = 0.8  # of the way along its curve, a gear pulls harder than any other


class DragPanel:
    def __init__(self) -> None:
        self._zoomed = False
        self._gears, self._working = remembering(_gears), remembering(drag_working)

    def draw(self, now: Subject, held: Subject, units: str) -> None:
        self._draw_legend()
        balance = balance_of(held)
        working, top = self._working(held), top_speed(balance)
        self._draw_chart(now, balance, units, sheet.room_above(2 + sheet.lines_in(working)))
        sheet.write_working(working, _RESISTANCE)
        if not top.speed:
            sheet.write("No gear can overcome the resistance here.", theme.GOOD)
            return
        speed = speed_text(top.speed, units)
        sheet.write(f"Top speed on the level: {speed}, in gear {top.gear}.", theme.GOOD)
        why = (
            "the engine reaches its redline" if top.at_redline else "drive force equals resistance"
        )
        sheet.write(f"That is where {why}.", theme.MUTED)

    def _draw_legend(self) -> None:
        with theme.font(13):
            _, self._zoomed = imgui.checkbox("Zoom in", self._zoomed)
            for name, colour in ("drive in each gear", theme.ACCENT), ("resistance", _RESISTANCE):
                imgui.same_line(0, 14 * theme.scale())
                imgui.text_colored(colour, f"— {name}")

    def _draw_chart(self, subject: Subject, balance: Balance, units: str, height: float) -> None:
        unit, top = SPEED_UNITS[units], top_speed(balance)
        fastest, strongest = self._extent(subject.spec)
        across, up = Axis(0, fastest / unit, f"speed ({units})"), Axis(0, strongest, "force (N)")
        with chart("drag", across, up, height) as visible:
            if not visible:
                return
            for gear, (speeds, forces) in enumerate(self._gears(subject.spec), start=1):
                colour = theme.ACCENT if gear == subject.gear else faint(theme.ACCENT, 0.45)
                line(speeds / unit, forces, colour, 2.2 if gear == subject.gear else 1.2)
                at = round(_NUMBERED_AT * len(speeds))
                if forces[at] < strongest and speeds[at] < fastest:
                    note(speeds[at] / unit, forces[at], str(gear), theme.ACCENT, (0.5, -0.8))
            speeds = np.linspace(0, fastest, 60)
            line(speeds / unit, balance.rolling(speeds), faint(_RESISTANCE, 0.5), 1.2)
            line(speeds / unit, balance.resistance(speeds), _RESISTANCE, 2.2)
            line([top.speed / unit] * 2, [0, strongest], theme.GOOD, 1)
            note(top.speed / unit, strongest, "top speed", theme.GOOD, (-1, 1))
            speed = subject.speed
            dot(speed / unit, float(balance.resistance(speed)), _RESISTANCE, 3.8)
            dot(speed / unit, drive_force(subject), theme.TEXT)

    def _extent(self, spec: CarSpec) -> tuple[float, float]:
        """It goes by tarmac, so that a kerb does not shake the axes."""
        balance = Balance(spec, spec.tyres.rolling_resistance)
        top, gears = top_speed(balance), self._gears(spec)
        strongest = 1.15 * max(float(forces.max()) for _, forces in gears)
        if self._zoomed:
            strongest = min(strongest, 2.5 * float(np.interp(top.speed, *gears[top.gear - 1])))
        return 1.15 * (top.speed or float(gears[-1][0][-1])), max(strongest, 1.0)


def _gears(spec: CarSpec) -> list[tuple[Floats, Floats]]:
    return [Balance(spec, 0.0).drive(n + 1) for n in range(len(spec.gearbox.ratios))]
