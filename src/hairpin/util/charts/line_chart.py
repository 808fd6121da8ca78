"""Line charts as one small SVG. They have their own white card, so they read on any page."""

import math
from collections.abc import Callable, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hairpin.util.arrays import Floats
from hairpin.util.charts.svg import Svg
from hairpin.util.charts.ticks import round_up
from hairpin.util.errors import shortened

COLOURS = "#1565d8", "#d9480f", "#1a8747", "#8e3bb8", "#a87900", "#008c9e", "#c2257a", "#6b4f3a"
GREY = "#868c96"
_INK, _GRID = "#22252b", "#e3e6ea"
_WIDTH, _HEADING, _ROW, _KEY_LINE = 720, 34, 236, 18  # px
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 22, 24, 44  # px round each chart's frame
_LETTER = 7.0  # px: about the width of one
_LONGEST_TITLE, _LONGEST_NAME = 80, 32
_SPANS = 120  # that a long trace is cut into
_MOST_MOVES = 600  # in a long path on a map


class Trace(NamedTuple):
    """A line, broken wherever a value is NaN. Traces with one name share a colour."""

    name: str  # for the key; "" leaves it out
    x: ArrayLike
    y: ArrayLike
    colour: str | None = None
    dashed: bool = False
    dots: bool = False  # in place of a line


class Chart(NamedTuple):
    x_label: str
    y_label: str
    traces: Sequence[Trace]
    is_map: bool = False  # both axes have one scale


def draw_charts(title: str, charts: Sequence[Chart]) -> str:
    """Two to a row, over one key."""
    named = {trace.name: trace for chart in charts for trace in chart.traces if trace.name}
    spare = cycle(COLOURS)
    colours = {name: trace.colour or next(spare) for name, trace in named.items()}
    columns = min(len(charts), 2)
    below = _HEADING + _ROW * math.ceil(len(charts) / columns)
    key = _lay_out_key(list(named), below + 8)
    foot = max((y + 14 for _, y in key), default=below)
    page = Svg(_WIDTH, foot, font_family="sans-serif", font_size=12, fill=_INK)
    page.add("title", title)
    page.add("rect", width=_WIDTH, height=foot, rx=8, fill="white")
    page.add("text", shortened(title, _LONGEST_TITLE), x=14, y=23, font_size=14, font_weight="bold")
    for n, chart in enumerate(charts):
        row, column = divmod(n, columns)
        width = _WIDTH / columns
        _Frame(page, chart, column * width, _HEADING + row * _ROW, width).draw(colours)
    for (name, trace), (x, y) in zip(named.items(), key, strict=True):
        sample = [(x + 10, y - 4)] if trace.dots else [(x, y - 4), (x + 20, y - 4)]
        _draw_trace(page, trace, np.array(sample, float), colours[name])
        page.add("text", shortened(name, _LONGEST_NAME), x=x + 26, y=y)
    return str(page)


class _Frame:
    """One chart's axes, and where its values fall on the page."""

    def __init__(self, page: Svg, chart: Chart, left: float, top: float, width: float) -> None:
        self.page, self.chart = page, chart
        self.corner = np.array([left + _LEFT, top + _ROW - _BOTTOM])  # the bottom left
        self.size = np.array([width - _LEFT - _RIGHT, _ROW - _TOP - _BOTTOM])
        thin = _thinned_path if chart.is_map else _thinned
        self.lines = [_points(trace, thin) for trace in chart.traces]
        points = np.vstack([np.empty((0, 2)), *self.lines])
        points = points[np.isfinite(points).all(axis=1)]
        points = points if len(points) else np.array([[0.0, 0.0], [1.0, 1.0]])
        low, high = points.min(axis=0), points.max(axis=0)
        middle = (low + high) / 2
        self.span = np.maximum(high - low, 1e-3 + 1e-5 * abs(middle)) * (1.04, 1.1)
        if chart.is_map:
            self.span = self.size * (self.span / self.size).max()
        self.low = middle - self.span / 2

    def draw(self, colours: dict[str, str]) -> None:
        page, (left, bottom), (width, height) = self.page, self.corner, self.size
        for tick in _ticks(self.low[0], self.span[0], width / 45):
            x = self._place(np.array([tick, 0]))[0]
            page.path([(x, bottom), (x, bottom - height)], stroke=_GRID)
            page.add("text", f"{tick:.7g}", x=x, y=bottom + 15, text_anchor="middle")
        for tick in _ticks(self.low[1], self.span[1], height / 24):
            y = self._place(np.array([0, tick]))[1]
            page.path([(left, y), (left + width, y)], stroke=_GRID if tick else GREY)
            page.add("text", f"{tick:.7g}", x=left - 5, y=y + 4, text_anchor="end")
        page.add("text", self.chart.y_label, x=left, y=bottom - height - 8)
        page.add("text", self.chart.x_label, x=left + width, y=bottom + 31, text_anchor="end")
        for trace, line in zip(self.chart.traces, self.lines, strict=True):
            colour = colours.get(trace.name) or trace.colour or COLOURS[0]
            _draw_trace(page, trace, self._place(line), colour)

    def _place(self, points: Floats) -> Floats:
        pixels: Floats = self.corner + (points - self.low) / self.span * self.size * (1, -1)
        return pixels


def _draw_trace(page: Svg, trace: Trace, pixels: Floats, colour: str) -> None:
    known = np.isfinite(pixels.sum(axis=1))
    if trace.dots or known.sum() == 1:
        for x, y in pixels[known].round(1).tolist():
            page.add("circle", cx=x, cy=y, r=3.5, fill=colour)
        return
    pieces = np.split(np.arange(len(pixels)), np.flatnonzero(np.diff(known)) + 1)
    page.path(
        *(pixels[piece] for piece in pieces if known[piece].any()),
        fill="none",
        stroke=colour,
        stroke_width=2,
        stroke_linejoin="round",
        stroke_dasharray="6 4" if trace.dashed else "none",
    )


def _points(trace: Trace, thin: Callable[[Floats], Floats]) -> Floats:
    points = np.column_stack([np.asarray(trace.x, float), np.asarray(trace.y, float)])
    return points if len(points) <= 2 * _SPANS else thin(points)


def _thinned(points: Floats) -> Floats:
    """Keep the extremes of each span, so that no spike is lost."""
    kept = [0, len(points) - 1]
    for span in np.array_split(np.arange(len(points)), _SPANS):
        known = span[np.isfinite(points[span]).all(axis=1)]
        heights = points[known, 1]
        kept += [known[heights.argmin()], known[heights.argmax()]] if len(known) else [span[0]]
    thinned: Floats = points[np.unique(kept)]
    return thinned


def _thinned_path(points: Floats, cells: int = 64) -> Floats:
    """Keep the first of each move between two cells of a grid, so that laps don't add up."""
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) == 0 or (extent := np.ptp(points, axis=0).max()) == 0:
        return points[:1]
    cell = ((points - points.min(axis=0)) / extent * (cells - 1)).round() @ (cells, 1)
    stops = np.append(np.flatnonzero(np.diff(cell, prepend=-1)), len(cell) - 1)
    moves = np.sort(np.unique(cell[stops[:-1]] * cells**2 + cell[stops[1:]], return_index=True)[1])
    if len(moves) > _MOST_MOVES:
        return _thinned_path(points, cells * 3 // 4)
    kept = np.union1d(moves, moves + 1)
    gaps = np.flatnonzero(~np.isin(kept[:-1], moves)) + 1
    thinned: Floats = np.insert(points[stops[kept]], gaps, np.nan, axis=0)
    return thinned


def _ticks(low: float, span: float, most: float) -> list[float]:
    """Round values within a span: multiples of 1, 2 or 5 times a power of ten."""
    step = round_up(span / most)
    return [n * step for n in range(math.ceil(low / step), math.floor((low + span) / step) + 1)]


def _lay_out_key(names: list[str], top: float) -> list[tuple[float, float]]:
    places, x, y = [], float(_LEFT), top
    for name in names:
        width = 42 + _LETTER * len(shortened(name, _LONGEST_NAME))
        if x + width > _WIDTH:
            x, y = _LEFT, y + _KEY_LINE
        places.append((x, y))
        x += width
    return places
