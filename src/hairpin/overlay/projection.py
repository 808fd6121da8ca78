"""Projecting a sketch to lines, dots and labels in pixels, for a 2D library to draw."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from hairpin.core.math.vector import Vec3, dot, vec3
from hairpin.jit.binding import direct
from hairpin.jit.decorators import entry, formula, stage
from hairpin.overlay.colours import Colour, whole_colour
from hairpin.overlay.shapes import (
    ARROW,
    COLOUR,
    DOT,
    HEAD_LENGTH,
    HEAD_WIDTH,
    KIND,
    RING,
    RING_SIDES,
    WIDTH,
    Label,
    Point,
)  # fmt: skip
from hairpin.overlay.view import View
from hairpin.util.arrays import Floats

_MARGIN = 100.0  # pixels beyond the screen's edge at which a line is cut
_COS, _SIN = math.cos(math.tau / RING_SIDES), math.sin(math.tau / RING_SIDES)
_RED = 9  # the column at which a shape's colour begins

# A stroke is a row of x and y at each end, red, green, blue, opacity, and width.
STROKE_COLUMNS = 9


class ViewArrays(NamedTuple):
    """A `View`, for compiled code."""

    eye: Floats
    axes: Floats
    width: float
    height: float
    scale: float
    near: float
    orthographic: bool
    zoom: float  # what the widths of lines are multiplied by


@formula
def _to_view_space(viewer: ViewArrays, vector: Vec3) -> Vec3:
    """Metres to the right, up and forward."""
    right, up, forward = vec3(viewer.axes[0]), vec3(viewer.axes[1]), vec3(viewer.axes[2])
    return Vec3(dot(vector, right), dot(vector, up), dot(vector, forward))


@formula
def _pixel(viewer: ViewArrays, local: Vec3) -> tuple[float, float]:
    scale = viewer.scale if viewer.orthographic else viewer.scale / local.z
    return 0.5 * viewer.width + scale * local.x, 0.5 * viewer.height - scale * local.y


@formula
def _clip_range(start: float, step: float, size: float) -> tuple[float, float]:
    """The shares of a line between which it is on the screen, along one axis."""
    step = step if abs(step) > 1e-9 else 1e-9
    low, high = (-_MARGIN - start) / step, (size + _MARGIN - start) / step
    return min(low, high), max(low, high)


@stage
def _clip_stroke(
    viewer: ViewArrays,
    shape: Floats,
    ends: tuple[float, float, float, float],
    out: Floats,
    count: int,
) -> int:
    """Clip a stroke to the screen: few libraries cope with an end millions of pixels away."""
    x, y, across, down = ends[0], ends[1], ends[2] - ends[0], ends[3] - ends[1]
    in_x, out_x = _clip_range(x, across, viewer.width)
    in_y, out_y = _clip_range(y, down, viewer.height)
    enters, leaves = max(in_x, in_y, 0.0), min(out_x, out_y, 1.0)
    if not enters < leaves:
        return count
    row = out[count]
    row[0], row[1] = x + across * enters, y + down * enters
    row[2], row[3] = x + across * leaves, y + down * leaves
    for part in range(4):
        row[4 + part] = shape[_RED + part]
    row[8] = shape[WIDTH] * viewer.zoom
    return count + 1


@stage
def _line(
    viewer: ViewArrays, shape: Floats, start: Vec3, end: Vec3, out: Floats, count: int
) -> int:
    """Clip a line at the near plane, and add its strokes. An arrow's head is at most half of it."""
    start_hidden, end_hidden = start.z < viewer.near, end.z < viewer.near
    if start_hidden and end_hidden:
        return count
    if start_hidden or end_hidden:
        cut = start + (end - start) * ((start.z - viewer.near) / (start.z - end.z))
        start, end = (cut, end) if start_hidden else (start, cut)
    (x, y), (tip_x, tip_y) = _pixel(viewer, start), _pixel(viewer, end)
    count = _clip_stroke(viewer, shape, (x, y, tip_x, tip_y), out, count)
    if shape[KIND] == ARROW and not end_hidden:
        length = max(math.sqrt((tip_x - x) ** 2 + (tip_y - y) ** 2), 1e-9)
        share = min(HEAD_LENGTH * shape[WIDTH] * viewer.zoom / length, 0.5)
        back_x, back_y = (x - tip_x) * share, (y - tip_y) * share
        for flare in (-0.5 * HEAD_WIDTH / HEAD_LENGTH, 0.5 * HEAD_WIDTH / HEAD_LENGTH):
            barb = tip_x + back_x + flare * back_y, tip_y + back_y - flare * back_x, tip_x, tip_y
            count = _clip_stroke(viewer, shape, barb, out, count)
    return count


@direct
@entry("the overlays")
def _trace(viewer: ViewArrays, shapes: Floats, out: Floats) -> int:
    """Fill `out` with the strokes that are seen, and return how many there are."""
    count, eye = 0, vec3(viewer.eye)
    for shape in shapes:
        first, second = _to_view_space(viewer, vec3(shape[:3]) - eye), vec3(shape[3:6])
        if shape[KIND] == RING:
            arm, next_arm = _to_view_space(viewer, second), _to_view_space(viewer, vec3(shape[6:9]))
            for _ in range(RING_SIDES):
                start = first + arm
                arm, next_arm = arm * _COS + next_arm * _SIN, next_arm * _COS - arm * _SIN
                count = _line(viewer, shape, start, first + arm, out, count)
        elif shape[KIND] != DOT:
            count = _line(viewer, shape, first, _to_view_space(viewer, second - eye), out, count)
    return count


@direct
@entry("the overlays")
def project(viewer: ViewArrays, points: Floats) -> None:
    """Turn each row into its pixel, and 1 if it is on the screen, 0 if off it, or -1 if behind."""
    for point in points:
        local = _to_view_space(viewer, vec3(point) - vec3(viewer.eye))
        x, y = _pixel(viewer, local)
        seen = 0.0 <= x <= viewer.width and 0.0 <= y <= viewer.height
        point[0], point[1], point[2] = x, y, -1.0 if local.z < viewer.near else 1.0 * seen


Pixel: TypeAlias = tuple[float, float]


class ScreenLine(NamedTuple):
    start: Pixel
    end: Pixel
    colour: Colour
    width: float


class ScreenDot(NamedTuple):
    pixel: Pixel
    colour: Colour
    size: float


class ScreenLabel(NamedTuple):
    pixel: Pixel
    text: str
    colour: Colour


class ScreenSketch(NamedTuple):
    lines: list[ScreenLine]
    dots: list[ScreenDot]
    labels: list[ScreenLabel]


def flatten(table: Floats, labels: Sequence[Label], view: View) -> ScreenSketch:
    viewer = view_arrays(view)
    lines = [
        ScreenLine((x, y), (end_x, end_y), whole_colour(colour), width)
        for x, y, end_x, end_y, *colour, width in strokes(table, viewer).tolist()
    ]
    return ScreenSketch(lines, dots(table, viewer), labels_at(labels, pixels_of(labels, viewer)))


def view_arrays(view: View, zoom: float = 1.0) -> ViewArrays:
    eye, axes = np.array(view.position, np.float64), np.array(view.axes, np.float64, order="C")
    width, height, scale, near = map(float, (*view.size, view.scale, view.near))
    return ViewArrays(eye, axes, width, height, scale, near, view.orthographic, float(zoom))


def strokes(table: Floats, viewer: ViewArrays) -> Floats:
    """A row for each straight piece that is seen: see `STROKE_COLUMNS`."""
    rings = int(np.count_nonzero(table[:, KIND] == RING))
    out = np.empty((3 * len(table) + RING_SIDES * rings, STROKE_COLUMNS))
    return out[: _trace(viewer, table, out)]


def dots(table: Floats, viewer: ViewArrays) -> list[ScreenDot]:
    rows = table.compress(table[:, KIND] == DOT, axis=0)
    project(viewer, rows)  # in place of each one's point
    return [
        ScreenDot((row[0], row[1]), whole_colour(row[COLOUR]), row[WIDTH] * viewer.zoom)
        for row in rows.tolist()
        if row[2] > 0
    ]


def pixels_of(labels: Sequence[Label], viewer: ViewArrays) -> dict[Point, Pixel]:
    """The pixel of each label's point that is on the screen. Labels often share a point."""
    points = list(dict.fromkeys([label.point for label in labels]))
    places = np.array(points, np.float64).reshape(-1, 3)
    project(viewer, places)
    return {
        at: (x, y) for at, (x, y, seen) in zip(points, places.tolist(), strict=True) if seen > 0
    }


def labels_at(labels: Sequence[Label], pixels: dict[Point, Pixel]) -> list[ScreenLabel]:
    return [ScreenLabel(pixels[at], text, colour) for at, text, colour in labels if at in pixels]
