"""Paragraphs and tables for the online screens. What a server sent is drawn as plain text."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from imgui_bundle import imgui

from hairpin.app.widgets import theme
from hairpin.util.terminal import harmless

_LONGEST = 400  # characters
_LINE, _TEXT, _PAD = 24.0, 16.0, 8.0


def paragraph(text: str, width: float, colour: theme.Colour = theme.MUTED) -> None:
    imgui.push_text_wrap_pos(imgui.get_cursor_pos_x() + width)
    theme.write(harmless(" ".join(text[:_LONGEST].split())), colour)
    imgui.pop_text_wrap_pos()


def sentence(problem: object) -> str:
    """
    >>> sentence("the server has stopped")
    'The server has stopped.'
    """
    return f"{theme.capital(str(problem)).rstrip('.')}."


def round_trip(seconds: float | None) -> str:
    return "" if seconds is None else f"{1000 * seconds:.0f} ms round trip"


class TableRow(NamedTuple):
    cells: Sequence[str]
    own: bool = False  # it is the player's
    last_colour: theme.Colour = theme.TEXT


def draw_table(
    name: str, columns: Mapping[str, float], lines: Sequence[TableRow], most_height: float
) -> None:
    """`columns` gives each heading its width, before scaling. `most_height` is in pixels."""
    unit = theme.scale()
    widths, step = [width * unit for width in columns.values()], round(_LINE * unit)
    with theme.font(12):
        _draw_line(TableRow(list(columns), last_colour=theme.MUTED), widths, step, theme.MUTED)
    imgui.push_style_var(imgui.StyleVar_.item_spacing, imgui.ImVec2(0, 0))
    shown = max(min(len(lines), int(most_height / step) - 1), 1)
    imgui.begin_child(name, (sum(widths), shown * step))
    with theme.font(_TEXT):
        for line in lines:
            _draw_line(line, widths, step, theme.TEXT)
    imgui.end_child()
    imgui.pop_style_var()


def _draw_line(
    line: TableRow, widths: Sequence[float], height: float, colour: theme.Colour
) -> None:
    (x, y), draw, pad = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list(), _PAD
    pad *= theme.scale()
    imgui.dummy((sum(widths), height))
    if not imgui.is_item_visible():
        return
    if line.own:
        draw.add_rect_filled(
            (x, y), (x + sum(widths), y + height), theme.rgba(theme.RAISED), pad / 2
        )
    top = round(y + (height - imgui.get_font_size()) / 2)
    colours = [colour] * (len(widths) - 1) + [line.last_colour]
    for text, width, ink in zip(line.cells, widths, colours, strict=True):
        text = theme.shortened(harmless(text), width - pad)
        draw.add_text((round(x + pad), top), theme.rgba(ink), text)
        x += width
