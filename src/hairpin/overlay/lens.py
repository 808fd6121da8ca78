"""The compiled part of flattening a sketch: each shape becomes straight strokes on the screen."""

import math
from typing import NamedTuple

from hairpin.core.math.vector import Vec3, dot, vec3
from hairpin.jit.decorators import entry, formula, stage
from hairpin.jit.direct import direct
from hairpin.overlay.shapes import (
    ARROW,
    DOT,
    HEAD_LENGTH,
    HEAD_WIDTH,
    KIND,
    RING,
    RING_SIDES,
    WIDTH,
)  # fmt: skip
from hairpin.util.arrays import Floats

_MARGIN = 100.0  # pixels beyond the screen's edge at which a line is cut
_COS, _SIN = math.cos(math.tau / RING_SIDES), math.sin(math.tau / RING_SIDES)
_RED = 9  # the column at which a shape's colour begins

# A stroke is a row of x and y at each end, red, green, blue, opacity, and width.
STROKE_COLUMNS = 9


class Lens(NamedTuple):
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
def _turned(lens: Lens, vector: Vec3) -> Vec3:
    """Metres to the right, up and forward."""
    right, up, forward = vec3(lens.axes[0]), vec3(lens.axes[1]), vec3(lens.axes[2])
    return Vec3(dot(vector, right), dot(vector, up), dot(vector, forward))


@formula
def _pixel(lens: Lens, local: Vec3) -> tuple[float, float]:
    scale = lens.scale if lens.orthographic else lens.scale / local.z
    return 0.5 * lens.width + scale * local.x, 0.5 * lens.height - scale * local.y


@formula
def _span_within(start: float, step: float, size: float) -> tuple[float, float]:
    """The shares of a line between which it is on the screen, along one axis."""
    step = step if abs(step) > 1e-9 else 1e-9
    low, high = (-_MARGIN - start) / step, (size + _MARGIN - start) / step
    return min(low, high), max(low, high)


@stage
def _stroke(
    lens: Lens, shape: Floats, ends: tuple[float, float, float, float], out: Floats, count: int
) -> int:
    """A line that passes the eye ends millions of pixels away, which few libraries like."""
    x, y, across, down = ends[0], ends[1], ends[2] - ends[0], ends[3] - ends[1]
    in_x, out_x = _span_within(x, across, lens.width)
    in_y, out_y = _span_within(y, down, lens.height)
    enters, leaves = max(in_x, in_y, 0.0), min(out_x, out_y, 1.0)
    if not enters < leaves:
        return count
    row = out[count]
    row[0], row[1] = x + across * enters, y + down * enters
    row[2], row[3] = x + across * leaves, y + down * leaves
    for part in range(4):
        row[4 + part] = shape[_RED + part]
    row[8] = shape[WIDTH] * lens.zoom
    return count + 1


@stage
def _line(lens: Lens, shape: Floats, start: Vec3, end: Vec3, out: Floats, count: int) -> int:
    """It is cut at the near plane. An arrow's head is never more than half of it."""
    start_hidden, end_hidden = start.z < lens.near, end.z < lens.near
    if start_hidden and end_hidden:
        return count
    if start_hidden or end_hidden:
        cut = start + (end - start) * ((start.z - lens.near) / (start.z - end.z))
        start, end = (cut, end) if start_hidden else (start, cut)
    (x, y), (tip_x, tip_y) = _pixel(lens, start), _pixel(lens, end)
    count = _stroke(lens, shape, (x, y, tip_x, tip_y), out, count)
    if shape[KIND] == ARROW and not end_hidden:
        length = max(math.sqrt((tip_x - x) ** 2 + (tip_y - y) ** 2), 1e-9)
        share = min(HEAD_LENGTH * shape[WIDTH] * lens.zoom / length, 0.5)
        back_x, back_y = (x - tip_x) * share, (y - tip_y) * share
        for flare in (-0.5 * HEAD_WIDTH / HEAD_LENGTH, 0.5 * HEAD_WIDTH / HEAD_LENGTH):
            barb = tip_x + back_x + flare * back_y, tip_y + back_y - flare * back_x, tip_x, tip_y
            count = _stroke(lens, shape, barb, out, count)
    return count


@direct
@entry("the overlays")
def trace(lens: Lens, shapes: Floats, out: Floats) -> int:
    """Fill `out` with the strokes that are seen, and return how many there are."""
    count, eye = 0, vec3(lens.eye)
    for shape in shapes:
        first, second = _turned(lens, vec3(shape[:3]) - eye), vec3(shape[3:6])
        if shape[KIND] == RING:
            arm, next_arm = _turned(lens, second), _turned(lens, vec3(shape[6:9]))
            for _ in range(RING_SIDES):
                start = first + arm
                arm, next_arm = arm * _COS + next_arm * _SIN, next_arm * _COS - arm * _SIN
                count = _line(lens, shape, start, first + arm, out, count)
        elif shape[KIND] != DOT:
            count = _line(lens, shape, first, _turned(lens, second - eye), out, count)
    return count


@direct
@entry("the overlays")
def project(lens: Lens, points: Floats) -> None:
    """Turn each row into its pixel, and 1 if it is on the screen, 0 if off it, or -1 if behind."""
    for point in points:
        local = _turned(lens, vec3(point) - vec3(lens.eye))
        x, y = _pixel(lens, local)
        seen = 0.0 <= x <= lens.width and 0.0 <= y <= lens.height
        point[0], point[1], point[2] = x, y, -1.0 if local.z < lens.near else 1.0 * seen
