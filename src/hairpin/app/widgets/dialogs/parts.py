"""What menus and tables are made of: a heading, rows, a scroll bar, and the pointer's targets."""

from typing import NamedTuple

from hairpin.app.widgets import theme
from hairpin.app.widgets.hud.painter import CENTRE, FAINT, HudPainter
from hairpin.app.widgets.theme import ACCENT, BACKDROP, HOVERED, MUTED, RAISED, TEXT, Area, Colour
from hairpin.game.front_end import Move

PAD, MARGIN, FOOT = 28.0, 16.0, 50.0  # inside a panel, outside it, and under it for the keys
ROW_HEIGHT, ROW_GAP = 40.0, 5.0
ROW_STEP = ROW_HEIGHT + ROW_GAP
SOFT: Colour = (0.80, 0.83, 0.87, 1.0)
_ROW_TEXT, _INSET = 20.0, 16.0
_VALUE_SHARE = 0.62  # of a row's width, at most
_TEXT_SIZES = 19.0, 17.0, 15.0, 13.0, 11.0  # the first that fits is used
_TITLE_LINE, _TEXT_LINE = 1.05, 1.25  # of their sizes


class Target(NamedTuple):
    """Where a click does `move` to the row or button of number `row`."""

    area: Area  # in pixels
    row: int
    move: Move = "accept"


class Heading(NamedTuple):
    """A title, a rule under it, and then a paragraph."""

    title: tuple[str, ...]
    title_size: float
    text: tuple[str, ...]
    text_size: float

    @classmethod
    def fitted(
        cls, painter: HudPainter, title: str, text: str, size: float, wide: float, high: float
    ) -> "Heading":
        """It shrinks to fit in `wide` by `high`. What still does not fit is left out."""
        for title_size in size, 0.8 * size, 0.6 * size:
            lines = painter.wrap(title, title_size, wide, "italic")
            if len(lines) <= 1:
                break
        heading = cls(_cut(lines, 2), title_size, (), 0.0)
        for text_size in _TEXT_SIZES:
            lines = painter.wrap(text, text_size, wide, "regular")
            if len(lines) <= (most := int((high - heading.height - 14) / _TEXT_LINE / text_size)):
                break
        return heading._replace(text=_cut(lines, max(most, 1)), text_size=text_size)

    @property
    def height(self) -> float:
        title = len(self.title) * _TITLE_LINE * self.title_size + 26 * bool(self.title)
        return title + len(self.text) * _TEXT_LINE * self.text_size + 14 * bool(self.text)

    def draw(self, painter: HudPainter, x: float, y: float) -> None:
        for line in self.title:
            step = _TITLE_LINE * self.title_size
            painter.text(x, y + step / 2, line, self.title_size, style="italic")
            y += step
        if self.title:
            painter.box(x, y + 6, 64, 4, ACCENT, 2)
            y += 26
        for line in self.text:
            step = _TEXT_LINE * self.text_size
            painter.text(x, y + step / 2 - 2, line, self.text_size, SOFT, "regular")
            y += step


def _cut(lines: tuple[str, ...], most: int) -> tuple[str, ...]:
    return lines if len(lines) <= most else (*lines[: most - 1], f"{lines[most - 1][:-1]}…")


def draw_panel(painter: HudPainter, wide: float, high: float) -> tuple[float, float]:
    """A panel round this much room, in the middle of a dimmed scene. Returns the room's corner."""
    x = (painter.width - wide) / 2
    y = min((painter.height - high) / 2, painter.height - FOOT - PAD - high)
    painter.box(0, 0, painter.width, painter.height, (*BACKDROP[:3], 0.3), 0)
    for grown, colour in (PAD + 1, FAINT), (PAD, theme.PANEL):
        painter.box(x - grown, y - grown, wide + 2 * grown, high + 2 * grown, colour, 14)
    return x, y


def panel_room(painter: HudPainter) -> tuple[float, float]:
    """The most that a panel can hold."""
    return painter.width - 2 * (PAD + MARGIN), painter.height - 2 * PAD - MARGIN - FOOT


def row_width(painter: HudPainter, label: str, value: str | None = None) -> float:
    """What a row needs, to show all of its text."""
    wide = painter.measure(label, _ROW_TEXT) + 2 * _INSET + 2
    if value is None:
        return wide
    return max(wide / (1 - _VALUE_SHARE), (painter.measure(value, _ROW_TEXT) + 60) / _VALUE_SHARE)


def draw_row(
    painter: HudPainter,
    place: tuple[float, float, float],
    index: int,
    label: str,
    value: str | None,
    *,
    selected: bool,
    centred: bool = False,
    high: float = ROW_HEIGHT,
) -> list[Target]:
    """A button, or with a `value` a choice between two arrows. `place` is left, top and width."""
    (x, y, wide), lit = place, selected and value is None
    middle, bottom = y + high / 2, y + high
    painter.box(x, y, wide, high, ACCENT if selected else (*RAISED[:3], 0.75))
    whole = Target(painter.between(x, y, x + wide, bottom), index)
    if value is None:
        text, ink = painter.fit(label, _ROW_TEXT, wide - 2 * _INSET), BACKDROP if lit else TEXT
        start = x + (wide / 2 if centred else _INSET)
        painter.text(start, middle, text, _ROW_TEXT, ink, align=CENTRE * centred)
        return [whole]

    if selected:
        painter.box(x + 2, y + 2, wide - 4, high - 4, HOVERED, 5)
    left, right = x + wide * (1 - _VALUE_SHARE) + 8, x + wide - _INSET
    name = painter.fit(label, _ROW_TEXT, left - x - _INSET - 4, "regular")
    painter.text(x + _INSET, middle, name, _ROW_TEXT, TEXT if selected else MUTED, "regular")
    for tip, back in (left, left + 7), (right, right - 7):
        corners = (tip, middle), (back, middle - 6), (back, middle + 6)
        painter.triangle(corners, ACCENT if selected else MUTED)
    shown = painter.fit(value, _ROW_TEXT, right - left - 24)
    painter.text((left + right) / 2, middle, shown, _ROW_TEXT, align=CENTRE)
    back_arrow = painter.between(left - 12, y, left + (right - left) / 3, bottom)
    return [Target(back_arrow, index, "left"), whole]


def draw_scroll_bar(
    painter: HudPainter, x: float, y: float, high: float, shown: range, count: int
) -> None:
    if len(shown) < count:
        thumb = max(high * len(shown) / count, 16)
        painter.box(x, y, 5, high, FAINT, 2)
        painter.box(x, y + (high - thumb) * shown.start / (count - len(shown)), 5, thumb, ACCENT, 2)
