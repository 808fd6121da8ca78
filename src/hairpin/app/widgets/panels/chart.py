"""The panels' charts: ImPlot, with axes that hold still."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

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


class Axis(NamedTuple):
    low: float
    high: float
    title: str = ""
    names: Sequence[str] = ()  # to mark 0, 1, 2... with, instead of numbers


@contextmanager
def chart(name: str, x: Axis, y: Axis, height: float) -> Iterator[bool]:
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
