"""The panel that sets each gear's drive force against drag, and finds the top speed."""

import numpy as np
from imgui_bundle import imgui

from hairpin.app import theme
from hairpin.app.panels import sheet
from hairpin.app.panels.chart import PALETTE, Axis, chart, dot, faint, line, note
from hairpin.app.panels.drive_maths import Balance, balance_of, drag_working, drive_force, top_speed
from hairpin.app.panels.subject import Subject
from hairpin.base.arrays import Floats
from hairpin.base.units import KMH, MPH
from hairpin.car.spec import CarSpec

_SPEED_UNITS = {"km/h": KMH, "mph": MPH}
_RESISTANCE = PALETTE[0]


class DragPanel:
    def __init__(self) -> None:
        self._zoomed = False
        self._spec: CarSpec | None = None
        self._gears: list[tuple[Floats, Floats]] = []

    def draw(self, now: Subject, held: Subject, units: str) -> None:
        if now.spec is not self._spec:
            balance, count = balance_of(now), len(now.spec.gearbox.ratios)
            self._spec, self._gears = now.spec, [balance.drive(n + 1) for n in range(count)]
        with theme.font(12):
            _, self._zoomed = imgui.checkbox("Zoom in on the top speed", self._zoomed)
        working, top = drag_working(held), top_speed(balance_of(held))
        self._draw_chart(
            now, balance_of(held), units, sheet.room_above(2 + sheet.lines_in(working))
        )
        sheet.write_working(working, _RESISTANCE)
        if not top.speed:
            sheet.write("No gear can overcome the resistance here.", theme.GOOD)
            return
        speed = f"{top.speed / _SPEED_UNITS[units]:.0f} {units}"
        sheet.write(f"Top speed on the level: {speed}, in gear {top.gear}.", theme.GOOD)
        why = (
            "the engine reaches its redline" if top.at_redline else "drive force equals resistance"
        )
        sheet.write(f"That is where {why}.", theme.MUTED)

    def _draw_chart(self, subject: Subject, balance: Balance, units: str, height: float) -> None:
        unit, top = _SPEED_UNITS[units], top_speed(balance)
        fastest, strongest = self._extent(subject.spec)
        across, up = Axis(0, fastest / unit, f"speed ({units})"), Axis(0, strongest, "force (N)")
        with chart("drag", across, up, height) as visible:
            if not visible:
                return
            for gear, (speeds, forces) in enumerate(self._gears, start=1):
                colour = theme.ACCENT if gear == subject.gear else faint(theme.ACCENT, 0.45)
                line(speeds / unit, forces, colour, 2.2 if gear == subject.gear else 1.2)
                if forces.max() < strongest:
                    peak = forces.argmax()
                    note(speeds[peak] / unit, forces[peak], str(gear), theme.ACCENT, (0.6, -0.7))
            speeds = np.linspace(0, fastest, 60)
            line(speeds / unit, balance.rolling(speeds), faint(_RESISTANCE, 0.5), 1.2)
            line(speeds / unit, balance.resistance(speeds), _RESISTANCE, 2.2)
            line([top.speed / unit] * 2, [0, strongest], theme.GOOD, 1)
            for row, (name, colour) in enumerate(
                [
                    ("top speed", theme.GOOD),
                    ("drive force", theme.ACCENT),
                    ("resistance", _RESISTANCE),
                ]
            ):
                note(top.speed / unit, strongest, "\n" * row + name, colour, (-1, 1))
            speed = subject.speed
            dot(speed / unit, float(balance.resistance(speed)), _RESISTANCE, 3.8)
            dot(speed / unit, drive_force(subject), theme.TEXT)

    def _extent(self, spec: CarSpec) -> tuple[float, float]:
        """It goes by tarmac, so that a kerb does not shake the axes."""
        balance = Balance(spec, spec.tyres.rolling_resistance)
        top = top_speed(balance)
        strongest = 1.15 * max(float(forces.max()) for _, forces in self._gears)
        if self._zoomed:
            strongest = min(
                strongest, 2.5 * float(np.interp(top.speed, *self._gears[top.gear - 1]))
            )
        return 1.15 * (top.speed or float(self._gears[-1][0][-1])), max(strongest, 1.0)
