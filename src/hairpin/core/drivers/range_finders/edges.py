"""How far a ray stays on the road.

The road is a ladder, with a rung from edge to edge at each sample of the centre line. The ray
climbs it from the car's own place, until it misses a rung. So it needs no index, and never sees
the road that crosses over or under its own.
"""

from typing import NamedTuple

from hairpin.core.drivers.range_finders.ray import Ray, seen_from
from hairpin.core.math.scalar import clamp, lerp
from hairpin.core.route.centre_line import CentreLine, span_at
from hairpin.jit.decorators import formula, stage

_LEAP = 8  # rungs taken at once, while the ray is well clear of both edges
_WELL_CLEAR = 0.5  # m: more than an edge can bulge within a leap


class _Rung(NamedTuple):
    """Each of its ends as the ray sees it: how far along, and how far to the left."""

    left_along: float
    left_side: float
    right_along: float
    right_side: float


@formula
def _rung(line: CentreLine, index: int, ray: Ray) -> _Rung:
    sample = line.samples[index]
    along, side = seen_from(ray, sample.x, sample.y)
    cos = ray.dx * sample.tangent_x + ray.dy * sample.tangent_y
    sin = ray.dy * sample.tangent_x - ray.dx * sample.tangent_y
    left, right = sample.left, sample.right
    return _Rung(along + left * sin, side + left * cos, along - right * sin, side - right * cos)


@formula
def _clearance(rung: _Rung, sense: int) -> float:
    """By how much the ray clears the nearer end, going up the ladder (1) or down it (-1)."""
    return min(sense * rung.left_side, -sense * rung.right_side)


@formula
def _way_out(low: _Rung, high: _Rung) -> float:
    """Where the ray crosses an edge outwards, between two rungs in the road's order."""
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
    sense = 1 if _clearance(_rung(line, index + 1, ray), 1) > 0.0 else -1
    index += 0 if sense > 0 else 1
    rung, stride = _rung(line, index, ray), _LEAP
    for _ in range(2 * last):
        if index == (last if sense > 0 else 0):
            if not line.closed:  # the road ends at this rung
                share = rung.left_side / (rung.left_side - rung.right_side)
                return clamp(lerp(rung.left_along, rung.right_along, share), 0.0, reach)
            index = last - index
        leaping = stride > 1 and _clearance(rung, sense) > _WELL_CLEAR
        next_index = min(max(index + sense * (stride if leaping else 1), 0), last)
        next_rung = _rung(line, next_index, ray)
        if _clearance(next_rung, sense) > (_WELL_CLEAR if leaping else 0.0):
            if min(next_rung.left_along, next_rung.right_along) > reach:
                break
            index, rung, stride = next_index, next_rung, _LEAP
        elif leaping:
            stride //= 2
        else:
            out = _way_out(rung, next_rung) if sense > 0 else _way_out(next_rung, rung)
            return clamp(out, 0.0, reach)
    return reach
