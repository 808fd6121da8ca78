"""The panels' charts (ImPlot, with axes that hold still), and the calculations written under them.

Each result of a calculation comes from the figures as shown, so a calculator gives the same.
"""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

import numpy as np
from imgui_bundle import imgui, implot
from numpy.typing import ArrayLike

from hairpin.app.widgets import theme
from hairpin.app.widgets.theme import Colour
from hairpin.overlay.colours import COLOURS
from hairpin.util.charts.ticks import round_up

SMALL = 12.0
LEAST_HEIGHT = 110.0
_NAMES = "cyan", "orange", "green", "pink", "yellow", "blue", "purple", "red"
PALETTE: list[Colour] = [
    (r / 255, g / 255, b / 255, 1) for r, g, b, _ in map(COLOURS.__getitem__, _NAMES)
]

_Given = TypeVar("_Given")
_Made = TypeVar("_Made")
_OPERATIONS = {"+": operator.add, "−": operator.sub, "×": operator.mul, "÷": operator.truediv}
_SIZE = 13.0
_PITCH = 15.0  # from line to line
_SIGN, _COLUMN, _UNIT = 13.0, 64.0, 38.0  # widths


class Axis(NamedTuple):
    low: float
    high: float
    title: str = ""
    names: Sequence[str] = ()  # to mark 0, 1, 2... with, instead of numbers


@contextmanager
def axes(name: str, x: Axis, y: Axis, height: float) -> Iterator[bool]:
    """Draw in it only if it gives True: it may have been scrolled out of sight."""
    unit, style = theme.scale(), implot.get_style()
    style.plot_padding = imgui.ImVec2(0, round(5 * unit))
    style.label_padding = imgui.ImVec2(round(4 * unit), round(2 * unit))
    style.plot_min_size, style.plot_border_size = imgui.ImVec2(1, 1), 0
    style.major_tick_len = style.minor_tick_len = imgui.ImVec2(0, 0)
    style.set_color_(implot.Col_.plot_bg, imgui.ImVec4(*theme.BACKDROP))
    style.set_color_(implot.Col_.axis_grid, imgui.ImVec4(1, 1, 1, 0.13))
    style.set_color_(implot.Col_.axis_text, imgui.ImVec4(*theme.MUTED))
    flags = implot.Flags_.canvas_only | implot.Flags_.no_inputs | implot.Flags_.no_frame
    size = imgui.ImVec2(imgui.get_content_region_avail().x, round(height))
    with theme.font(SMALL):
        visible = implot.begin_plot(f"##{name}", size, flags)
        try:
            if visible:
                _set_up(implot.ImAxis_.x1, x, size.x / (52 * unit))
                _set_up(implot.ImAxis_.y1, y, height / (30 * unit))
            yield visible
        finally:
            if visible:
                implot.end_plot()


def _set_up(which: int, axis: Axis, most_ticks: float) -> None:
    implot.setup_axis(which, axis.title or None)
    implot.setup_axis_limits(which, axis.low, axis.high, implot.Cond_.always)
    if axis.names:
        ticks = [float(n) for n in range(len(axis.names))]
        labels = list(map(theme.label, axis.names))
    else:
        step = round_up((axis.high - axis.low) / max(most_ticks, 2))
        first, last = math.ceil(axis.low / step - 1e-9), math.floor(axis.high / step + 1e-9)
        # A number at the right-hand end would be cut in half.
        if which == implot.ImAxis_.x1 and last * step > axis.high - 0.04 * (axis.high - axis.low):
            last -= 1
        ticks = [n * step for n in range(first, last + 1)]
        labels = [f"{tick:z.7g}".replace("-", "−") for tick in ticks]
    if which == implot.ImAxis_.y1:  # spaces as wide as a digit keep the chart's edge in one place
        labels = [label.rjust(5, "\u2007") for label in labels]
    if ticks:
        implot.setup_axis_ticks(which, ticks, labels, False)


def line(xs: ArrayLike, ys: ArrayLike, colour: Colour, weight: float = 1.5) -> None:
    spec = implot.Spec(line_color=imgui.ImVec4(*colour), line_weight=weight * theme.scale())
    spec.flags = implot.ItemFlags_.no_fit
    implot.plot_line("##", np.ascontiguousarray(xs, float), np.ascontiguousarray(ys, float), spec)


def dot(x: float, y: float, colour: Colour, radius: float = 5.0) -> None:
    """Mark a point. One that is off the chart is drawn at its edge, as a ring."""
    limits, unit = implot.get_plot_limits(), theme.scale()
    near = min(max(x, limits.x.min), limits.x.max), min(max(y, limits.y.min), limits.y.max)
    centre, drawing = implot.plot_to_pixels(*near), implot.get_plot_draw_list()
    corner, size = implot.get_plot_pos(), implot.get_plot_size()
    centre.x = min(centre.x, corner.x + size.x - radius * unit)
    drawing.add_circle_filled(centre, (radius + 1.2) * unit, theme.rgba(theme.BACKDROP))
    drawing.add_circle_filled(centre, radius * unit, theme.rgba(colour))
    if near != (x, y):
        drawing.add_circle_filled(centre, 0.55 * radius * unit, theme.rgba(theme.BACKDROP))


def note(x: float, y: float, text: str, colour: Colour, side: tuple[float, float]) -> None:
    """Write beside a point, within the chart. A `side` of (1, -1) is to the right and above."""
    point, size, gap = implot.plot_to_pixels(x, y), imgui.calc_text_size(text), 3 * theme.scale()
    corner, room = implot.get_plot_pos(), implot.get_plot_size()
    left = point.x + (side[0] - 1) * size.x / 2 + side[0] * gap
    top = point.y + (side[1] - 1) * size.y / 2 + side[1] * gap
    left = min(max(left, corner.x + gap), corner.x + room.x - size.x - gap)
    top = min(max(top, corner.y), corner.y + room.y - size.y)
    implot.get_plot_draw_list().add_text((round(left), round(top)), theme.rgba(colour), text)


def faint(colour: Colour, opacity: float = 0.4) -> Colour:
    return *colour[:3], opacity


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
