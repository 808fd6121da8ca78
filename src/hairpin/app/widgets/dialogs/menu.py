"""Draws a `Menu`: in a panel in the middle of the window, or in a column at its side."""

from functools import partial
from typing import NamedTuple

from hairpin.app.widgets.dialogs.parts import (
    FOOT,
    MARGIN,
    PAD,
    ROW_GAP,
    ROW_STEP,
    Heading,
    Target,
    draw_panel,
    draw_row,
    draw_scroll_bar,
    panel_room,
    row_width,
)
from hairpin.app.widgets.hud.painter import HudPainter
from hairpin.app.widgets.pictures import Picture, Pictures
from hairpin.app.widgets.theme import BACKDROP
from hairpin.game.display import Menu

SIDE_MARGIN, SIDE_WIDTH = 48.0, 420.0
_NARROWEST, _WIDEST, _READING_WIDTH = 340.0, 760.0, 560.0
_LONG_TEXT = 600  # characters: from here on, a paragraph takes the widest panel
_PICTURE, _FADE = 320.0, 200.0
_FEWEST_ROWS = 3  # that a long text leaves room for
_TIGHTEST = 35.0  # from row to row: they close up this far, if that saves scrolling
_MOST_MEASURED = 100  # rows


class _Rows(NamedTuple):
    """Where a layout, which draws all the rest, leaves room for the rows."""

    left: float
    top: float
    width: float
    shown: int
    step: float


def draw_menu(
    painter: HudPainter, menu: Menu, pictures: Pictures | None, first_row: int
) -> tuple[list[Target], int]:
    """It scrolls from `first_row` just far enough to show the selected row. Returns where to."""
    own = menu.rows[menu.selected].picture if menu.rows else None
    picture = pictures.get(own or menu.picture) if pictures else None
    if menu.layout == "side":
        rows = _draw_column(painter, menu, picture)
    elif len(menu.rows) <= 1 and picture:
        rows = _draw_poster(painter, menu, picture)
    else:
        rows = _draw_box(painter, menu, picture)

    (x, y, wide, count, step), total = rows, len(menu.rows)
    first = min(max(first_row, menu.selected + 1 - count), menu.selected, total - count)
    shown, targets = range(first, first + count), []
    draw = partial(draw_row, painter, centred=total == 1, high=step - ROW_GAP)
    for line, n in enumerate(shown):
        row, place = menu.rows[n], (x, y + line * step, wide)
        targets += draw(place, n, row.label, row.value, selected=n == menu.selected)
    draw_scroll_bar(painter, x + wide + 8, y, count * step - ROW_GAP, shown, total)
    return targets, first


def shade_column(painter: HudPainter, right: float) -> None:
    """Darken the scene as far as `right`, for a menu to stand on, and fade out beyond."""
    dark = *BACKDROP[:3], 0.88
    painter.fade(0, 0, right, painter.height, dark, dark)
    painter.fade(right, 0, _FADE, painter.height, dark, (*BACKDROP[:3], 0.0))


def _draw_column(painter: HudPainter, menu: Menu, picture: Picture | None) -> _Rows:
    heading, count, step, high = _share_height(
        painter, menu, 58, SIDE_WIDTH, painter.height - 2 * FOOT
    )
    top, edge = (painter.height - high) / 2 - MARGIN, SIDE_WIDTH + 2 * SIDE_MARGIN
    shade_column(painter, edge - SIDE_MARGIN)
    heading.draw(painter, SIDE_MARGIN, top)
    if picture:
        wide = min(painter.width - edge - SIDE_MARGIN, 1.5 * _PICTURE)
        high = min(painter.height - 2 * FOOT, 1.5 * _PICTURE)
        _draw_picture(painter, picture, (painter.width + edge) / 2, painter.height / 2, wide, high)
    return _Rows(SIDE_MARGIN, top + heading.height, SIDE_WIDTH, count, step)


def _draw_box(painter: HudPainter, menu: Menu, picture: Picture | None) -> _Rows:
    """The pictures stand beside the rows. The box keeps its size from one row to the next."""
    most_wide, most_high = panel_room(painter)
    has_pictures = menu.picture or any(row.picture for row in menu.rows)
    side = min(_PICTURE, 0.42 * most_wide, most_high) if has_pictures else 0.0
    beside = side and side + PAD
    wide = min(_wanted_width(painter, menu), most_wide - beside)
    heading, count, step, high = _share_height(painter, menu, 40, wide, most_high)
    x, y = draw_panel(painter, wide + beside, max(high, side))
    heading.draw(painter, x, y)
    if picture:
        _draw_picture(
            painter, picture, x + wide + PAD + side / 2, y + max(high, side) / 2, side, side
        )
    return _Rows(x, y + heading.height, wide, count, step)


def _draw_poster(painter: HudPainter, menu: Menu, picture: Picture) -> _Rows:
    """A message, with its picture above its button."""
    most_wide, most_high = panel_room(painter)
    wide = min(max(_wanted_width(painter, menu), _READING_WIDTH), most_wide)
    heading, count, step, high = _share_height(painter, menu, 40, wide, 0.7 * most_high)
    _, tall = picture.fitted(wide, min(most_high - high - MARGIN, _PICTURE))
    x, y = draw_panel(painter, wide, high + tall + MARGIN)
    heading.draw(painter, x, y)
    _draw_picture(painter, picture, x + wide / 2, y + heading.height + tall / 2, wide, tall)
    return _Rows(x, y + heading.height + tall + MARGIN, wide, count, step)


def _wanted_width(painter: HudPainter, menu: Menu) -> float:
    rows = menu.rows[:_MOST_MEASURED]
    # A choice is measured with no value, or the menu would change its width with each.
    widths = [row_width(painter, row.label, row.value and "W" * 12) for row in rows]
    words = max(painter.measure(menu.title, 40, "italic"), painter.measure(menu.text, 19)) + 2
    words = _WIDEST if len(menu.text) > _LONG_TEXT else min(words, _READING_WIDTH)
    return min(max(_NARROWEST, words, *widths), _WIDEST)


def _share_height(
    painter: HudPainter, menu: Menu, title_size: float, wide: float, high: float
) -> tuple[Heading, int, float, float]:
    """The heading, how many rows fit under it, their spacing, and the height of it all."""
    fewest = min(len(menu.rows), _FEWEST_ROWS)
    room = high - fewest * ROW_STEP
    heading = Heading.fitted(painter, menu.title, menu.text, title_size, wide, room)
    room = high - heading.height + ROW_GAP
    count, step = len(menu.rows), min(room / max(len(menu.rows), 1), ROW_STEP)
    if step < _TIGHTEST:
        count, step = min(max(int(room / ROW_STEP), 1), count), ROW_STEP
    return heading, count, step, heading.height + count * step - ROW_GAP


def _draw_picture(
    painter: HudPainter, picture: Picture, x: float, y: float, wide: float, high: float
) -> None:
    """With its middle at `x` and `y`."""
    wide, high = picture.fitted(wide, high)
    painter.picture(picture.texture, x - wide / 2, y - high / 2, wide, high, radius=8)
