"""How far a ray stays on the road.

Each sample of the centre line has a cross-section, from edge to edge. The ray steps through them
from the car's own place, until it misses one. So it needs no spatial index, and never sees a road
that crosses over or under its own.
"""

from typing import NamedTuple

from hairpin.core.drivers.range_finders.ray import Ray, seen_from
from hairpin.core.math.scalar import clamp, lerp
from hairpin.core.route.centre_line import CentreLine, span_at
from hairpin.jit.decorators import formula, stage

_LEAP = 8  # sections taken at once, while the ray is well clear of both edges
_WELL_CLEAR = 0.5  # m: more than an edge can bulge within a leap


class _Section(NamedTuple):
    """A cross-section's ends in the ray's frame: how far along, and how far to the left."""

    left_along: float
    left_side: float
    right_along: float
    right_side: float


@formula
def _section(line: CentreLine, index: int, ray: Ray) -> _Section:
    sample = line.samples[index]
    along, side = seen_from(ray, sample.x, sample.y)
    cos = ray.dx * sample.tangent_x + ray.dy * sample.tangent_y
    sin = ray.dy * sample.tangent_x - ray.dx * sample.tangent_y
    left, right = sample.left, sample.right
    return _Section(along + left * sin, side + left * cos, along - right * sin, side - right * cos)


@formula
def _clearance(section: _Section, sense: int) -> float:
    """By how much the ray clears the nearer end, going with the road (1) or against it (-1)."""
    return min(sense * section.left_side, -sense * section.right_side)


@formula
def _exit_distance(low: _Section, high: _Section) -> float:
    """Where the ray crosses an edge outwards, between two sections in the road's order."""
    if low.left_side >= 0.0 >= high.left_side and low.left_side > high.left_side:
        share = low.left_side / (low.left_side - high.left_side)
        return lerp(low.left_along, high.left_along, share)
    if low.right_side <= 0.0 <= high.right_side and low.right_side < high.right_side:
        share = low.right_side / (low.right_side - high.right_side)
        return lerp(low.right_along, high.right_along, share)
    return 0.0


@stage
def distance_to_edge(line: CentreLine, place: float, ray: Ray, reach: float) -> float:
    """`place` is the track distance of the ray's start, which must be on the road."""
    last, index = len(line.samples) - 1, span_at(line, place)[0]
    sense = 1 if _clearance(_section(line, index + 1, ray), 1) > 0.0 else -1
    index += 0 if sense > 0 else 1
    section, stride = _section(line, index, ray), _LEAP
    for _ in range(2 * last):
        if index == (last if sense > 0 else 0):
            if not line.closed:  # the road ends at this section
                share = section.left_side / (section.left_side - section.right_side)
                return clamp(lerp(section.left_along, section.right_along, share), 0.0, reach)
            index = last - index
        leaping = stride > 1 and _clearance(section, sense) > _WELL_CLEAR
        next_index = min(max(index + sense * (stride if leaping else 1), 0), last)
        next_section = _section(line, next_index, ray)
        if _clearance(next_section, sense) > (_WELL_CLEAR if leaping else 0.0):
            if min(next_section.left_along, next_section.right_along) > reach:
                break
            index, section, stride = next_index, next_section, _LEAP
        elif leaping:
            stride //= 2
        else:
            low, high = (section, next_section) if sense > 0 else (next_section, section)
            return clamp(_exit_distance(low, high), 0.0, reach)
    return reach
