"""A calculation shown step by step under a chart, in one or more columns.

Each result comes from the figures as they are shown, so a calculator gives the same.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from imgui_bundle import imgui

from hairpin.app.widgets import theme
from hairpin.app.widgets.panels.chart import LEAST_HEIGHT
from hairpin.app.widgets.theme import Colour

_Given = TypeVar("_Given")
_Made = TypeVar("_Made")
_OPERATIONS = {"+": operator.add, "−": operator.sub, "×": operator.mul, "÷": operator.truediv}
_SIZE = 13.0
_PITCH = 15.0  # from line to line
_SIGN, _COLUMN, _UNIT = 13.0, 64.0, 38.0  # widths


class CalculationLine(NamedTuple):
    sign: str  # how it joins the lines above: one of + − × ÷ =, or "" if it does not
    name: str
    figures: tuple[str, ...]
    unit: str
    hint: str


class Calculation:
    """A running total, with a line for each step.

    >>> calc = Calculation()
    >>> calc.start("load", 3000.4, digits=0, unit="N")
    >>> calc.step("×", "grip", 0.8004)
    >>> calc.result("force", unit="N")
    >>> [line.figures[0] for line in calc.lines]
    ['3000', '0.800', '2400']
    """

    def __init__(self, *headings: str) -> None:
        self.headings = headings
        self.lines: list[CalculationLine] = []
        self.totals: list[float] = []

    def start(
        self, name: str, *values: float, digits: int = 3, unit: str = "", hint: str = ""
    ) -> None:
        self.totals = self._write("", name, values, digits, unit, hint)

    def step(
        self, sign: str, name: str, *values: float, digits: int = 3, unit: str = "", hint: str = ""
    ) -> None:
        shown = self._write(sign, name, values, digits, unit, hint)
        self.totals = list(map(_OPERATIONS[sign], self.totals, shown))

    def result(self, name: str, *, digits: int = 0, unit: str = "", hint: str = "") -> None:
        self.totals = self._write("=", name, self.totals, digits, unit, hint)

    def compare(self, name: str, *values: float, digits: int = 0, unit: str, hint: str) -> None:
        """Add a line that is no part of the sum."""
        self._write("", name, values, digits, unit, hint)

    def _write(
        self, sign: str, name: str, values: Sequence[float], digits: int, unit: str, hint: str
    ) -> list[float]:
        figures = tuple(figure(value, digits) for value in values)
        self.lines.append(CalculationLine(sign, name, figures, unit, hint))
        return [float(text.replace("−", "-")) for text in figures]


def cache_last(work_out: Callable[[_Given], _Made]) -> Callable[[_Given], _Made]:
    """Cache a function's last result, by the identity of its argument."""
    last: list[tuple[_Given, _Made]] = []

    def answer(given: _Given) -> _Made:
        if not last or last[0][0] is not given:
            last[:] = [(given, work_out(given))]
        return last[0][1]

    return answer


def figure(value: float, digits: int = 3) -> str:
    """With a true minus sign, and none on zero."""
    return f"{value:z.{digits}f}".replace("-", "−")


def digits_for(largest: float) -> int:
    """How many decimals give four figures, so that a toy's forces read as well as a truck's."""
    return min(max(3 - math.floor(math.log10(max(largest, 1e-3))), 0), 3)


def room_above(lines: float) -> float:
    """The height that a chart may have, if so many lines are to fit under it."""
    left = imgui.get_content_region_avail().y - imgui.get_style().item_spacing.y
    return max(left - lines * _pitch() - 1, LEAST_HEIGHT * theme.scale())


def lines_in(calc: Calculation) -> int:
    return len(calc.lines) + bool(calc.headings)


def write_line(text: str, colour: Colour = theme.TEXT, *, end: str = "", hint: str = "") -> None:
    """One line, with `end` at its right. Text that is too long is made smaller."""
    with theme.font(_SIZE):
        left, top, right = _next_line(hint)
        end_width = imgui.calc_text_size(end).x
        _put(left, top, text, colour, right - left - end_width - 4)
        _put(right - end_width, top, end, colour)


def write_calculation(calc: Calculation, colour: Colour = theme.ACCENT, title: str = "") -> None:
    """Results are in `colour`, under a rule."""
    unit = theme.scale()
    with theme.font(_SIZE):
        if calc.headings:
            left, top, right = _next_line("")
            room = _put_columns(right, top, calc.headings, theme.MUTED) - left
            _put(left, top, title, colour, room)
        for line in calc.lines:
            left, top, right = _next_line(line.hint)
            ink = colour if line.sign == "=" else theme.TEXT
            if line.sign == "=":
                rule = (left, top - 1), (right, top - 1)
                imgui.get_window_draw_list().add_line(*rule, theme.rgba(theme.HOVERED))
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
    draw = imgui.get_window_draw_list()
    draw.add_text(imgui.get_font(), size, (round(left), top), theme.rgba(colour), text)
