"""A shape cast: how high a round wheel's hub stands when it is lowered onto a triangle.

The wheel is an ellipsoid, round from the side and as wide as its tread. Stretched sideways it
becomes a sphere of radius R, and the triangle is stretched with it. A point at height z, and a
distance ρ from the strut, then holds the hub at

    z + √(R² - ρ²).

The hub rests on the highest of these. That is where the triangle's face is at right angles to a
radius, if the face reaches so far, and otherwise on one of its edges.

Near ρ = R the circle is upright, so a step as high as the hub would lift it all at once. The rim
therefore goes on along its tangent from where that is 78° steep, and the hub's path has no jumps.
"""

import math
from typing import NamedTuple

from hairpin.core.ground.triangles import Corners
from hairpin.core.math.scalar import TINY, clamp, hypot
from hairpin.core.math.vector import Vec3, cross, dot
from hairpin.jit.decorators import formula, stage

LEAST_UPRIGHT = 0.2  # the cosine of 78°: ground steeper than that to the strut is a wall
_TANGENT_FROM = math.sqrt(1.0 - LEAST_UPRIGHT * LEAST_UPRIGHT)  # of the radius
_STEEPEST = _TANGENT_FROM / LEAST_UPRIGHT


class WheelShape(NamedTuple):
    """A wheel on its strut. Heights are measured up the strut from its top, so are negative."""

    top: Vec3
    ahead: Vec3
    left: Vec3
    up: Vec3
    radius: float
    half_width: float


@formula
def bounds_of(shape: WheelShape, reach: float, margin: float) -> tuple[Vec3, Vec3]:
    """A box round all that the wheel can touch within `reach` of the top, and `margin` beside."""
    long = (shape.radius / LEAST_UPRIGHT + reach - shape.radius) / _STEEPEST
    a = shape.ahead * (long + margin)
    b = shape.left * (long * shape.half_width / shape.radius + margin)
    c = shape.up * (0.5 * reach)
    half = Vec3(
        abs(a.x) + abs(b.x) + abs(c.x),
        abs(a.y) + abs(b.y) + abs(c.y),
        abs(a.z) + abs(b.z) + abs(c.z),
    )
    return shape.top - c - half, shape.top - c + half


@formula
def _stretched(shape: WheelShape, offset: Vec3) -> Vec3:
    stretch = shape.radius / shape.half_width
    return Vec3(dot(offset, shape.ahead), dot(offset, shape.left) * stretch, dot(offset, shape.up))


@formula
def _on_point(point: Vec3, radius: float) -> float:
    """The hub's height on one point. A point above the strut's top is left to the shell."""
    away = hypot(point.x, point.y)
    above = radius / LEAST_UPRIGHT - away * _STEEPEST
    if away < _TANGENT_FROM * radius:
        above = math.sqrt(radius * radius - away * away)
    return point.z + above if point.z <= 0.0 else -math.inf


@stage
def _on_edge(start: Vec3, end: Vec3, radius: float) -> float:
    """The rim touches a line where their slopes are equal, uphill of where it passes nearest."""
    edge = end - start
    per_run = 1.0 / max(hypot(edge.x, edge.y), 1e-9)
    slope, nearest = edge.z * per_run, -(start.x * edge.x + start.y * edge.y) * per_run
    miss = (start.x * edge.y - start.y * edge.x) * per_run
    on_circle = max(radius * radius - miss * miss, 0.0) / (1.0 + slope * slope)
    on_tangent = (miss * miss + TINY) / max(_STEEPEST * _STEEPEST - slope * slope, TINY * TINY)
    run = nearest + slope * math.sqrt(max(on_circle, on_tangent))
    return _on_point(start + edge * clamp(run * per_run, 0.0, 1.0), radius)


@formula
def _turn(point: Vec3, start: Vec3, end: Vec3) -> float:
    """Positive if the point is to the left of the edge, seen from above."""
    return cross(end - start, point - start).z


@stage
def hub_height(shape: WheelShape, corners: Corners, to_beat: float) -> float:
    """The higher of `to_beat` and the hub's height on a triangle, given from the strut's top."""
    radius = shape.radius
    a, b = _stretched(shape, corners[0]), _stretched(shape, corners[1])
    c = _stretched(shape, corners[2])
    area = cross(b - a, c - a)
    slope_x, slope_y = -area.x / area.z, -area.y / area.z
    slope = hypot(slope_x, slope_y)
    if slope < _STEEPEST:
        x, y = slope_x * radius / hypot(1.0, slope), slope_y * radius / hypot(1.0, slope)
        point = Vec3(x, y, a.z + slope_x * (x - a.x) + slope_y * (y - a.y))
        if point.z + radius / hypot(1.0, slope) <= to_beat:  # not even its whole plane would
            return to_beat
        inside = min(_turn(point, a, b) * area.z, _turn(point, b, c) * area.z)
        if min(inside, _turn(point, c, a) * area.z) >= 0.0:
            return max(to_beat, _on_point(point, radius))
    on_edges = max(_on_edge(a, b, radius), max(_on_edge(b, c, radius), _on_edge(c, a, radius)))
    return max(to_beat, on_edges)
