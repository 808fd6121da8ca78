"""The dial: revs round its rim, and speed, gear and pedals inside."""

import math

from hairpin.app.widgets import theme
from hairpin.app.widgets.hud.painter import CARD, CENTRE, FAINT, MARGIN, HudPainter, Point
from hairpin.content.cars.spec import CarSpec
from hairpin.overlay.frame import Frame
from hairpin.overlay.wording import SPEED_UNITS

DIAL_SIZE = 150.0
_START, _SWEEP = math.radians(140), math.radians(260)
_SHIFT_RANGE = 0.08  # of the revs at which to change up: how early the range begins
_RPM_PER_MARK = 500, 1000, 2000, 5000, 10_000


class Tachometer:
    """Make one for a car's settings."""

    def __init__(self, spec: CarSpec) -> None:
        self._redline = redline = spec.engine.redline_rpm
        self._shifts = [end for _, end in spec.gear_ranges_rpm]
        self._step = next((n for n in _RPM_PER_MARK if redline < 9.5 * n), _RPM_PER_MARK[-1])
        self._marks = math.ceil(1.04 * redline / self._step)

    def shift_range(self, gear: int) -> tuple[float, float] | None:
        """The revs at which to change up: they end where the next gear starts to pull harder."""
        if not 1 <= gear < len(self._shifts):
            return None
        return (1 - _SHIFT_RANGE) * self._shifts[gear - 1], self._shifts[gear - 1]

    def draw(self, painter: HudPainter, frame: Frame, car: int, units: str) -> None:
        x, y = centre = _centre(painter)
        rpm, gear = float(frame.rpm[car]), int(frame.gear[car])
        shift = self.shift_range(gear)
        due = shift is not None and rpm >= shift[0]
        lit = theme.BAD if rpm >= 0.995 * self._redline else theme.GOOD if due else theme.ACCENT

        painter.part((shift, units), self._draw_face, shift, units)
        if rpm > 0:
            painter.arc(centre, 64, (_START, self._angle(rpm)), lit, 7)
        speed = speed_of(frame, car) / SPEED_UNITS[units]
        painter.text(x, y - 8, f"{speed:.0f}", 42, style="italic", align=CENTRE)
        name = "R" if gear < 0 else str(gear) if gear else "N"
        painter.box(x - 16, y + 30, 32, 32, lit if due else FAINT)
        painter.text(x, y + 46, name, 28, theme.BACKDROP if due else theme.TEXT, align=CENTRE)
        brake, throttle = max(frame.brake[car], frame.handbrake[car]), frame.throttle[car]
        for side, pressed, colour in ((-27, brake, theme.BAD), (21, throttle, theme.GOOD)):
            if (high := 28 * float(pressed)) > 0.5:
                painter.box(x + side, y + 60 - high, 6, high, colour, 2)

    def _draw_face(
        self, painter: HudPainter, shift: tuple[float, float] | None, units: str
    ) -> None:
        x, y = centre = _centre(painter)
        painter.disc(x, y, DIAL_SIZE / 2, CARD)
        painter.arc(centre, 64, (_START, _START + _SWEEP), FAINT, 7)
        painter.arc(centre, 70.5, (self._angle(self._redline), _START + _SWEEP), theme.BAD, 3)
        if shift:
            painter.arc(centre, 70.5, (self._angle(shift[0]), self._angle(shift[1])), theme.GOOD, 3)
        for rpm in range(0, self._marks * self._step + 1, self._step):
            across, down = math.cos(self._angle(rpm)), math.sin(self._angle(rpm))
            colour = theme.BAD if rpm >= self._redline else theme.MUTED
            painter.line([(x + r * across, y + r * down) for r in (57, 60.5)], colour, 1.5)
            painter.text(
                x + 49 * across, y + 49 * down, f"{rpm / 1000:g}", 12, colour, align=CENTRE
            )
        painter.text(x, y + 17, units, 13, theme.MUTED, align=CENTRE)
        for side in (-27, 21):
            painter.box(x + side, y + 32, 6, 28, FAINT, 2)

    def _angle(self, rpm: float) -> float:
        return _START + _SWEEP * min(rpm / (self._marks * self._step), 1.0)


def speed_of(frame: Frame, car: int) -> float:
    return math.hypot(*frame.velocity[car].tolist())


def _centre(painter: HudPainter) -> Point:
    return painter.width - MARGIN - DIAL_SIZE / 2, painter.height - MARGIN - DIAL_SIZE / 2
