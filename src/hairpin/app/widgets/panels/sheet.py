"""Writes formulas and workings under a chart, with every figure in a place of its own."""

from imgui_bundle import imgui

from hairpin.app.widgets import theme
from hairpin.app.widgets.panels.chart import LEAST_HEIGHT
from hairpin.app.widgets.panels.working import Working
from hairpin.app.widgets.theme import Colour

_SIZE = 13.0
_PITCH = 15.0  # from line to line
_SIGN, _COLUMN, _UNIT = 13.0, 64.0, 38.0  # widths


def room_above(lines: float) -> float:
    """The height that a chart may have, if so many lines are to fit under it."""
    left = imgui.get_content_region_avail().y - imgui.get_style().item_spacing.y
    return max(left - lines * _pitch() - 1, LEAST_HEIGHT * theme.scale())


def lines_in(working: Working) -> int:
    return len(working.lines) + bool(working.headings)


def write(text: str, colour: Colour = theme.TEXT, *, end: str = "", hint: str = "") -> None:
    """One line, with `end` at its right. Text that is too long is made smaller."""
    with theme.font(_SIZE):
        left, top, right = _next_line(hint)
        end_width = imgui.calc_text_size(end).x
        _put(left, top, text, colour, right - left - end_width - 4)
        _put(right - end_width, top, end, colour)


def write_working(working: Working, colour: Colour = theme.ACCENT, title: str = "") -> None:
    """Results are in `colour`, under a rule."""
    unit = theme.scale()
    with theme.font(_SIZE):
        if working.headings:
            left, top, right = _next_line("")
            _put(
                left,
                top,
                title,
                colour,
                _put_columns(right, top, working.headings, theme.MUTED) - left,
            )
        for line in working.lines:
            left, top, right = _next_line(line.hint)
            ink = colour if line.sign == "=" else theme.TEXT
            if line.sign == "=":
                imgui.get_window_draw_list().add_line(
                    (left, top - 1), (right, top - 1), theme.rgba(theme.HOVERED)
                )
            _put(left, top, line.sign, ink)
            left += _SIGN * unit
            _put(left, top, line.name, ink, _put_columns(right, top, line.figures, ink) - left)
            _put(right - (_UNIT - 4) * unit, top, line.unit, theme.MUTED)


def _pitch() -> int:
    return round(_PITCH * theme.scale())


def _next_line(hint: str) -> tuple[float, float, float]:
    """Take up a line, and return its left, top and right."""
    corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    imgui.push_style_var_y(imgui.StyleVar_.item_spacing, 0)
    imgui.dummy((width, _pitch()))
    imgui.pop_style_var()
    if hint and imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(260 * theme.scale())
        imgui.text_unformatted(hint)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()
    return corner.x, corner.y, corner.x + width


def _put_columns(right: float, top: float, texts: tuple[str, ...], colour: Colour) -> float:
    """Return where the first column begins."""
    unit = theme.scale()
    edge = right - _UNIT * unit
    for text in reversed(texts):
        _put(edge - imgui.calc_text_size(text).x, top, text, colour)
        edge -= _COLUMN * unit
    return edge


def _put(left: float, top: float, text: str, colour: Colour, room: float | None = None) -> None:
    size = imgui.get_font_size()
    if room is not None and (width := imgui.calc_text_size(text).x) > max(room, 1):
        size = max(int(size * room / width), 1)
    imgui.get_window_draw_list().add_text(
        imgui.get_font(), size, (round(left), top), theme.rgba(colour), text
    )
