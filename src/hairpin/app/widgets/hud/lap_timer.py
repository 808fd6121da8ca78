"""The stopwatch at the top: this lap, the last and the best, and the delta."""

from hairpin.api.timing.standings import Standing
from hairpin.app.widgets import theme
from hairpin.app.widgets.hud.painter import BEST, CENTRE, MARGIN, RIGHT, HudPainter
from hairpin.app.widgets.theme import MUTED, TEXT
from hairpin.util.units import format_time

_WIDTH, _HEIGHT = 264.0, 44.0
CLOCK_BOTTOM = MARGIN + _HEIGHT + 26  # with the delta
_FACE = 148.0  # the running time's share of the width
_FULL_DELTA = 2.0  # s: this fills the delta's bar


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
