"""The centre line as plain arrays, and the compiled questions that can be asked of it.

Distances and offsets are measured on the map, so hills and banking don't change them. Distance is
0 at the start line. It wraps on a closed track; on an open one it runs on straight past both ends.
"""

import math
from typing import NamedTuple

import numpy as np

from hairpin.core.math.scalar import TINY, clamp, hypot, lerp, saturate
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Floats, Record, Records

SAMPLE = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("z", "f8"),
        ("tangent_x", "f8"),  # the unit direction of travel, on the map
        ("tangent_y", "f8"),
        ("curvature", "f8"),  # 1/m, positive in a left turn
        ("left", "f8"),  # m to the left edge
        ("right", "f8"),  # m to the right edge
        ("grade", "f8"),  # rise per metre forward
        ("bank", "f8"),  # rise per metre to the left
        ("pit_offset", "f8"),  # of the pit lane's middle
        ("pit_half_width", "f8"),  # 0 where there is no pit lane
    ]
)


class CentreLine(NamedTuple):
    """Evenly spaced samples. A closed line repeats its first sample at the end."""

    samples: Records
    first: float  # the distance of sample 0: 0 if closed, else negative
    spacing: float
    length: float  # from the start line to the finish line
    closed: bool
    limit_start: float = 0.0  # where the pit lane's speed limit begins...
    limit_length: float = 0.0  # ...and how far it holds


@formula
def wrap(line: CentreLine, distance: float) -> float:
    """Bring a distance on a closed track into the first lap."""
    if not line.closed or 0.0 < distance < line.length:
        return distance
    wrapped = distance - math.floor(distance / line.length) * line.length
    return wrapped if 0.0 < wrapped < line.length else 0.0


@formula
def separation(line: CentreLine, start: float, end: float) -> float:
    """How far `end` lies ahead of `start`, by the shorter way round. Negative if behind."""
    laps = math.floor((end - start) / line.length + 0.5) if line.closed else 0
    return end - start - laps * line.length


@formula
def span_at(line: CentreLine, distance: float) -> tuple[int, float]:
    """The sample before a distance, and the share of the way to the next. The index is in range."""
    place = (wrap(line, distance) - line.first) / line.spacing
    index = int(clamp(place, 0.0, len(line.samples) - 2.0))
    return index, place - index


@formula
def _tangent_between(a: Record, b: Record, share: float) -> tuple[float, float]:
    x = lerp(a.tangent_x, b.tangent_x, saturate(share))
    y = lerp(a.tangent_y, b.tangent_y, saturate(share))
    return x / hypot(x, y), y / hypot(x, y)


@formula
def tangent_at(line: CentreLine, distance: float) -> tuple[float, float]:
    """The unit direction of travel, on the map."""
    index, share = span_at(line, distance)
    return _tangent_between(line.samples[index], line.samples[index + 1], share)


@formula
def widths_at(line: CentreLine, distance: float) -> tuple[float, float]:
    """The distances to the left and right edges."""
    index, share = span_at(line, distance)
    a, b, share = line.samples[index], line.samples[index + 1], saturate(share)
    return lerp(a.left, b.left, share), lerp(a.right, b.right, share)


@formula
def on_road(line: CentreLine, distance: float, offset: float) -> bool:
    """Whether a place lies between the road's edges. The pit lane is not road."""
    left, right = widths_at(line, distance)
    last = line.first + (len(line.samples) - 1) * line.spacing
    between_ends = line.closed or line.first <= distance <= last
    return between_ends and -right - 1e-6 <= offset <= left + 1e-6


@formula
def in_pit_lane(line: CentreLine, distance: float, offset: float) -> bool:
    """Whether a place is in the pit lane, from where it leaves the road to where it rejoins."""
    sample = line.samples[span_at(line, distance)[0]]
    within = abs(offset - sample.pit_offset) < sample.pit_half_width
    return within and not on_road(line, distance, offset)


@formula
def in_limited_zone(line: CentreLine, distance: float, offset: float) -> bool:
    """Whether a place is in the part of the pit lane where the speed limit holds."""
    beside = 0.0 <= wrap(line, distance - line.limit_start) < line.limit_length
    return beside and in_pit_lane(line, distance, offset)


@formula
def _ahead_of(line: CentreLine, index: int, x: float, y: float) -> float:
    sample = line.samples[index]
    return float((x - sample.x) * sample.tangent_x + (y - sample.y) * sample.tangent_y)


@stage
def locate_near(line: CentreLine, x: float, y: float, near: float) -> tuple[float, float]:
    """The distance and offset of a position, found by walking along the line from `near`.

    The walk stops at the first place abreast of the position, so it never jumps to another part of
    the track that passes close by. This is the exact inverse of `Track.point`.
    """
    spans = len(line.samples) - 1
    index = span_at(line, near)[0]
    for _ in range(spans):
        if _ahead_of(line, index + 1, x, y) > 0.0 and (line.closed or index < spans - 1):
            index = index + 1 if index < spans - 1 else 0
        elif _ahead_of(line, index, x, y) < 0.0 and (line.closed or index > 0):
            index = index - 1 if index > 0 else spans - 1
        else:
            break

    # Both the point and the tangent are linear in the share, so "abreast" is a quadratic in it.
    a, b = line.samples[index], line.samples[index + 1]
    step_x, step_y = b.x - a.x, b.y - a.y
    square = step_x * (a.tangent_x - b.tangent_x) + step_y * (a.tangent_y - b.tangent_y)
    constant = _ahead_of(line, index, x, y)
    linear = _ahead_of(line, index + 1, x, y) - constant - square
    root = math.sqrt(max(linear * linear - 4.0 * square * constant, 0.0))
    share = 2.0 * constant / max(root - linear, TINY)
    if line.closed or 0 < index < spans - 1:
        share = saturate(share)

    distance = wrap(line, line.first + (index + share) * line.spacing)
    forward_x, forward_y = _tangent_between(a, b, share)
    from_x, from_y = x - lerp(a.x, b.x, share), y - lerp(a.y, b.y, share)
    return distance, from_y * forward_x - from_x * forward_y


@stage
def nearest_distance(line: CentreLine, x: float, y: float, z: float) -> float:
    """The distance of the nearest sample on the whole track: a `near` for a car not yet followed.

    `z` chooses the deck of a bridge, and may be NaN. The straight road beyond a stage's lines
    counts as a little further off, so that it loses to any real road that it overlaps.
    """
    best, least, index = 0.0, math.inf, 0
    while index < len(line.samples):
        sample, distance = line.samples[index], line.first + index * line.spacing
        on_map = hypot(x - sample.x, y - sample.y)
        gap = hypot(on_map, z - sample.z) if z == z else on_map
        gap += min(0.5 * max(0.0, -distance, distance - line.length), sample.left)
        if gap < least:
            best, least = distance, gap
        # The line can't close in faster than it runs, so these samples can't be nearer.
        index += int(clamp((on_map - least) / line.spacing, 1.0, 1e9))
    return best


@entry("the track's geometry")
def locate_all(line: CentreLine, positions: Floats, near: Floats, found: Floats) -> None:
    """Fill each row of `found` with distance, offset and three flags. `near` may hold NaN."""
    for n in range(len(positions)):
        x, y, z = positions[n, 0], positions[n, 1], positions[n, 2]
        start = near[n] if near[n] == near[n] else nearest_distance(line, x, y, z)
        distance, offset = locate_near(line, x, y, start)
        found[n, 0], found[n, 1] = distance, offset
        found[n, 2] = on_road(line, distance, offset)
        found[n, 3] = in_pit_lane(line, distance, offset)
        found[n, 4] = in_limited_zone(line, distance, offset)
