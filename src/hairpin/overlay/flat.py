"""A sketch as a view sees it: lines, dots and labels in pixels, for a 2D library to draw."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from hairpin.overlay.colours import Colour, whole_colour
from hairpin.overlay.lens import STROKE_COLUMNS, Lens, project, trace
from hairpin.overlay.shapes import COLOUR, DOT, KIND, RING, RING_SIDES, WIDTH, Label, Point
from hairpin.overlay.view import View
from hairpin.util.arrays import Floats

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
    return FlatSketch(lines, dots(table, lens), labels_at(labels, pixels_of(labels, lens)))


def lens_of(view: View, zoom: float = 1.0) -> Lens:
    eye, axes = np.array(view.position, np.float64), np.array(view.axes, np.float64, order="C")
    width, height, scale, near = map(float, (*view.size, view.scale, view.near))
    return Lens(eye, axes, width, height, scale, near, view.orthographic, float(zoom))


def strokes(table: Floats, lens: Lens) -> Floats:
    """A row for each straight piece that is seen, as `lens.py` lays it out."""
    rings = int(np.count_nonzero(table[:, KIND] == RING))
    out = np.empty((3 * len(table) + RING_SIDES * rings, STROKE_COLUMNS))
    return out[: trace(lens, table, out)]


def dots(table: Floats, lens: Lens) -> list[FlatDot]:
    rows = table.compress(table[:, KIND] == DOT, axis=0)
    project(lens, rows)  # in place of each one's point
    return [
        FlatDot((row[0], row[1]), whole_colour(row[COLOUR]), row[WIDTH] * lens.zoom)
        for row in rows.tolist()
        if row[2] > 0
    ]


def pixels_of(labels: Sequence[Label], lens: Lens) -> dict[Point, Pixel]:
    """Of those of their points that are seen. Labels often share one."""
    points = list(dict.fromkeys([label.point for label in labels]))
    places = np.array(points, np.float64).reshape(-1, 3)
    project(lens, places)
    return {
        at: (x, y) for at, (x, y, seen) in zip(points, places.tolist(), strict=True) if seen > 0
    }


def labels_at(labels: Sequence[Label], pixels: dict[Point, Pixel]) -> list[FlatLabel]:
    return [FlatLabel(pixels[at], text, colour) for at, text, colour in labels if at in pixels]
