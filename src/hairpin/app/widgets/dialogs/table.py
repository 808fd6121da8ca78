"""Draws a `Table`, with its buttons side by side under it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from hairpin.app.widgets.dialogs.parts import (
    MARGIN,
    ROW_HEIGHT,
    SOFT,
    Heading,
    Target,
    draw_panel,
    draw_row,
    draw_scroll_bar,
    panel_room,
    row_width,
)
from hairpin.app.widgets.hud.painter import LEFT, RIGHT, HudPainter
from hairpin.app.widgets.theme import ACCENT, MUTED, TEXT, Colour
from hairpin.game.display import TABLE_ROWS, Table

_NARROWEST = 460.0
_LINE, _TEXT, _HEAD_TEXT = 32.0, 19.0, 13.0
_CELL_PAD, _BUTTON_GAP = 14.0, 8.0
_STRIPE: Colour = (1.0, 1.0, 1.0, 0.05)
_HIGHLIGHT: Colour = (*ACCENT[:3], 0.3)
_FIGURE = re.compile(r"[-+−]?\d")


def draw_table(painter: HudPainter, table: Table) -> list[Target]:
    most_wide, most_high = panel_room(painter)
    shown = range(table.first_row, min(table.first_row + TABLE_ROWS, len(table.rows)))
    buttons = [row_width(painter, label) + _BUTTON_GAP for label in table.buttons]
    columns = _measure(table.columns, table.rows, painter.unit)
    natural = sum(wide for wide, _ in columns)
    wide = min(max(natural, sum(buttons), _NARROWEST), most_wide)
    heading = Heading.fitted(painter, table.title, table.text, 40, wide, 0.3 * most_high)

    # In a small window the lines shrink, since the game scrolls by `TABLE_ROWS`.
    lines, foot = len(shown) + any(table.columns), (MARGIN + ROW_HEIGHT) * bool(buttons)
    step = min((most_high - heading.height - foot) / max(lines, 1), _LINE)
    shrink = min(1.25 * step / _LINE, max(wide / max(natural, 1), 0.7), 1.0)
    x, y = draw_panel(painter, wide, heading.height + lines * step + foot)
    heading.draw(painter, x, y)
    y += heading.height
    grid = _Grid(painter, x, _fit_columns(columns, shrink, wide))
    if any(table.columns):
        grid.write(
            y + step / 2, [name.upper() for name in table.columns], _HEAD_TEXT * shrink, MUTED
        )
        y += step
    draw_scroll_bar(painter, x + wide + 8, y, len(shown) * step, shown, len(table.rows))
    for n in shown:
        lit = n in table.highlighted
        if lit or n % 2 == 0:
            painter.box(x, y + 1, wide, step - 2, _HIGHLIGHT if lit else _STRIPE, 5)
        grid.write(y + step / 2, table.rows[n], _TEXT * shrink, TEXT if lit else SOFT)
        y += step

    targets, stretch = [], (wide + _BUTTON_GAP) / max(sum(buttons), 1)
    for n, (label, share) in enumerate(zip(table.buttons, buttons, strict=True)):
        place = x, y + MARGIN, share * stretch - _BUTTON_GAP
        targets += draw_row(
            painter, place, n, label, None, selected=n == table.selected, centred=True
        )
        x += share * stretch
    return targets


class _Grid:
    def __init__(
        self, painter: HudPainter, left: float, columns: Sequence[tuple[float, float]]
    ) -> None:
        self._painter, self._left, self._columns = painter, left, columns

    def write(self, y: float, cells: Sequence[str], size: float, colour: Colour) -> None:
        x = self._left
        for cell, (wide, align) in zip(cells, self._columns, strict=False):
            pad = min(0.7 * _CELL_PAD, wide / 6)
            text = self._painter.fit(cell, size, wide - 2 * pad)
            self._painter.text(
                x + pad + align * (wide - 2 * pad), y, text, size, colour, align=align
            )
            x += wide


@lru_cache(maxsize=2)
def _measure(
    names: tuple[str, ...], rows: tuple[tuple[str, ...], ...], unit: float
) -> list[tuple[float, float]]:
    """Each column's width and alignment. Figures go to the right. `unit` only keys the cache."""
    painter, columns = HudPainter.of_window(), []
    for n in range(max([len(names), *map(len, rows)])):
        cells = [row[n] for row in rows if n < len(row) and row[n]]
        widths = [painter.measure(cell, _TEXT) for cell in cells]
        widths += [painter.measure(name.upper(), _HEAD_TEXT) for name in names[n : n + 1]]
        figures = 2 * sum(bool(_FIGURE.match(cell)) for cell in cells) >= len(cells)
        columns.append((max(widths, default=0) + 2 * _CELL_PAD, RIGHT if figures else LEFT))
    return columns


def _fit_columns(
    columns: Sequence[tuple[float, float]], shrink: float, room: float
) -> list[tuple[float, float]]:
    """Spare room goes to the widest column of words. A shortage is taken from the widest of all."""
    widths = [wide * shrink for wide, _ in columns]
    if widths and sum(widths) <= room:
        widest = max(range(len(widths)), key=lambda n: (columns[n][1] == LEFT, widths[n]))
        widths[widest] += room - sum(widths)
    for done, n in enumerate(sorted(range(len(widths)), key=widths.__getitem__)):
        widths[n] = min(widths[n], room / (len(widths) - done))
        room -= widths[n]
    return [(wide, align) for wide, (_, align) in zip(widths, columns, strict=True)]
