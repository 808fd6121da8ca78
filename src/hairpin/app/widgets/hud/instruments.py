"""The tachometer, with the speed, gear and pedals inside it, and the lap timer with its delta."""

import math

from hairpin.api.timing.standings import Standing
from hairpin.app.widgets import theme
from hairpin.app.widgets.hud.painter import (
    BEST,
    CARD,
    CENTRE,
    FAINT,
    MARGIN,
    RIGHT,
    HudPainter,
    Point,
)
from hairpin.app.widgets.theme import MUTED, TEXT
from hairpin.content.cars.spec import CarSpec
from hairpin.overlay.frame import Frame
from hairpin.overlay.wording import SPEED_UNITS
from hairpin.util.units import format_time

TACHO_SIZE = 150.0
_START, _SWEEP = math.radians(140), math.radians(260)
_SHIFT_RANGE = 0.08  # of the revs at which to change up: how early the range begins
_RPM_PER_MARK = 500, 1000, 2000, 5000, 10_000
_WIDTH, _HEIGHT = 264.0, 44.0
CLOCK_BOTTOM = MARGIN + _HEIGHT + 26  # with the delta
_FACE = 148.0  # the running time's share of the width
_FULL_DELTA = 2.0  # s: this fills the delta's bar


class Tachometer:
    """Its scale and shift marks come from one car's settings."""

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
        painter.disc(x, y, TACHO_SIZE / 2, CARD)
        painter.arc(centre, 64, (_START, _START + _SWEEP), FAINT, 7)
        painter.arc(centre, 70.5, (self._angle(self._redline), _START + _SWEEP), theme.BAD, 3)
        if shift:
            painter.arc(centre, 70.5, (self._angle(shift[0]), self._angle(shift[1])), theme.GOOD, 3)
        for rpm in range(0, self._marks * self._step + 1, self._step):
            across, down = math.cos(self._angle(rpm)), math.sin(self._angle(rpm))
            colour = theme.BAD if rpm >= self._redline else theme.MUTED
            painter.line([(x + r * across, y + r * down) for r in (57, 60.5)], colour, 1.5)
            label = f"{rpm / 1000:g}"
            painter.text(x + 49 * across, y + 49 * down, label, 12, colour, align=CENTRE)
        painter.text(x, y + 17, units, 13, theme.MUTED, align=CENTRE)
        for side in (-27, 21):
            painter.box(x + side, y + 32, 6, 28, FAINT, 2)

    def _angle(self, rpm: float) -> float:
        return _START + _SWEEP * min(rpm / (self._marks * self._step), 1.0)


def speed_of(frame: Frame, car: int) -> float:
    return math.hypot(*frame.velocity[car].tolist())


def _centre(painter: HudPainter) -> Point:
    return painter.width - MARGIN - TACHO_SIZE / 2, painter.height - MARGIN - TACHO_SIZE / 2


def draw_clock(painter: HudPainter, own: Standing, time: float, laps: bool) -> None:
    """A stage has no `laps` to compare."""
    wide = _WIDTH if laps else _FACE
    left = (painter.width - wide) / 2
    painter.part((own.last_lap, own.best_lap, own.laps), _draw_card, own, left, wide)
    text, colour = format_time(max(time, 0.0)), TEXT if own.current_lap_valid else theme.BAD
    size = 30 if len(text) < 10 else 23
    painter.text(left + _FACE / 2, MARGIN + _HEIGHT / 2, text, size, colour, "italic", CENTRE)


def draw_delta(painter: HudPainter, delta: float) -> None:
    """The bar grows to the right as time is gained."""
    middle, top, delta = painter.width / 2, MARGIN + _HEIGHT + 4, round(delta, 2)
    colour = theme.GOOD if delta < 0 else theme.BAD if delta > 0 else TEXT
    reach = 88 * min(abs(delta) / _FULL_DELTA, 1.0)
    painter.box(middle - _WIDTH / 2, top, _WIDTH, 22)
    if reach:
        painter.box(middle + 36 if delta < 0 else middle - 36 - reach, top + 8, reach, 6, colour, 2)
    text = ("\N{MINUS SIGN}" if delta < 0 else "+") + f"{abs(delta):.2f}"
    painter.text(middle, top + 11, text, 17, colour, align=CENTRE)


def _draw_card(painter: HudPainter, own: Standing, left: float, wide: float) -> None:
    painter.box(left, MARGIN, wide, _HEIGHT)
    if wide == _FACE:
        return
    last = TEXT if all(own.valid_laps[-1:]) else theme.BAD
    for y, name, lap, colour in (
        (13, "LAST", own.last_lap, last),
        (31, "BEST", own.best_lap, BEST),
    ):
        painter.text(left + _FACE + 4, MARGIN + y, name, 12, MUTED)
        shade = MUTED if lap is None else colour
        painter.text(left + wide - 10, MARGIN + y, format_time(lap), 15, shade, align=RIGHT)
