"""A sketch as a view sees it: lines, dots and labels in pixels, for a 2D library to draw."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from hairpin.base.arrays import Floats
from hairpin.overlay.colours import Colour, whole_colour
from hairpin.overlay.shapes import COLOUR, DOT, KIND, RING, RING_SIDES, START, WIDTH, Label
from hairpin.overlay.tracing import STROKE_COLUMNS, Lens, project, trace
from hairpin.overlay.view import View

Pixel: TypeAlias = tuple[float, float]


class FlatLine(NamedTuple):
    start: Pixel
    end: Pixel
    colour: Colour
    width: float


class FlatDot(NamedTuple):
    pixel: Pixel
    colour: Colour
    size: float


class FlatLabel(NamedTuple):
    pixel: Pixel
    text: str
    colour: Colour


class FlatSketch(NamedTuple):
    lines: list[FlatLine]
    dots: list[FlatDot]
    labels: list[FlatLabel]


def flatten(table: Floats, labels: Sequence[Label], view: View) -> FlatSketch:
    lens = lens_of(view)
    lines = [
        FlatLine((x, y), (end_x, end_y), whole_colour(colour), width)
        for x, y, end_x, end_y, *colour, width in strokes(table, lens).tolist()
    ]
    return FlatSketch(lines, *marks(table, labels, lens))


def lens_of(view: View, zoom: float = 1.0) -> Lens:
    eye, axes = np.array(view.position, np.float64), np.array(view.axes, np.float64, order="C")
    width, height, scale, near = map(float, (*view.size, view.scale, view.near))
    return Lens(eye, axes, width, height, scale, near, view.orthographic, float(zoom))


def strokes(table: Floats, lens: Lens) -> Floats:
    """A row for each straight piece that is seen, as `tracing` lays it out."""
    rings = int(np.count_nonzero(table[:, KIND] == RING))
    out = np.empty((3 * len(table) + RING_SIDES * rings, STROKE_COLUMNS))
    return out[: trace(lens, table, out)]


def marks(
    table: Floats, labels: Sequence[Label], lens: Lens
) -> tuple[list[FlatDot], list[FlatLabel]]:
    dots = table[table[:, KIND] == DOT].tolist()
    # Labels often share a point.
    points = list(dict.fromkeys([label.point for label in labels]))
    rows = np.array([dot[START] for dot in dots] + points, np.float64)
    project(lens, rows.reshape(-1, 3))
    places = rows.tolist()
    pixels = {
        point: (x, y)
        for point, (x, y, seen) in zip(points, places[len(dots) :], strict=True)
        if seen > 0
    }
    return (
        [
            FlatDot((x, y), whole_colour(dot[COLOUR]), dot[WIDTH] * lens.zoom)
            for dot, (x, y, seen) in zip(dots, places, strict=False)
            if seen > 0
        ],
        [FlatLabel(pixels[at], text, colour) for at, text, colour in labels if at in pixels],
    )
