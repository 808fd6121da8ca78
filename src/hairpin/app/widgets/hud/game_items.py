"""A game's own HUD: text, pictures and bars, pinned to the edges of a part of the window."""

from collections.abc import Iterable

from hairpin.app.widgets.hud.painter import HudPainter, Point
from hairpin.app.widgets.pictures import Pictures
from hairpin.app.widgets.theme import Area
from hairpin.game.display import ANCHORS, BarItem, HudItem, PictureItem, TextItem

_LINE = 1.15  # of the text's size
_SHADOW = 0.06  # of the text's size: it keeps white text readable on snow
_BAR_BORDER = 2.0


def draw_game_items(items: Iterable[HudItem], area: Area, pictures: Pictures) -> None:
    painter = HudPainter(area)
    for item in items:
        if isinstance(item, TextItem):
            _draw_text(painter, item)
        elif isinstance(item, PictureItem):
            _draw_picture(painter, item, pictures)
        elif isinstance(item, BarItem):
            _draw_bar(painter, item)
    painter.flush()


def _corner(painter: HudPainter, item: HudItem, wide: float, high: float) -> Point:
    """The top left of an item of this size."""
    across, down = ANCHORS[item.anchor]
    x, y = item.offset
    return (
        across * (painter.width - wide) + (-x if across == 1 else x),
        down * (painter.height - high) + (-y if down == 1 else y),
    )


def _draw_text(painter: HudPainter, item: TextItem) -> None:
    align, step, drop = ANCHORS[item.anchor][0], _LINE * item.size, max(_SHADOW * item.size, 1)
    lines = painter.wrap(item.text, item.size, painter.width - abs(item.offset[0]))
    x, top = _corner(painter, item, 0, step * len(lines))
    shadow = 0.0, 0.0, 0.0, 0.7 * item.colour[3]
    for n, line in enumerate(lines):
        y = top + (n + 0.5) * step
        painter.text(x + drop, y + drop, line, item.size, shadow, align=align)
        painter.text(x, y, line, item.size, item.colour, align=align)


def _draw_picture(painter: HudPainter, item: PictureItem, pictures: Pictures) -> None:
    if picture := pictures.get(item.path):
        size = picture.fitted(*item.size)
        painter.picture(picture.texture, *_corner(painter, item, *size), *size, item.colour)


def _draw_bar(painter: HudPainter, item: BarItem) -> None:
    (x, y), (wide, high) = _corner(painter, item, *item.size), item.size
    radius, border = min(wide, high) / 4, min(_BAR_BORDER, wide / 4, high / 4)
    painter.box(x, y, wide, high, item.background, radius)
    x, y, wide, high = x + border, y + border, wide - 2 * border, high - 2 * border
    if high > wide:
        y, high = y + (1 - item.value) * high, item.value * high
    else:
        wide *= item.value
    if item.value > 0:
        painter.box(x, y, wide, high, item.colour, radius - border / 2)
