"""How far the ground round a triangle is from flat, which decides whether one ray is enough.

A triangle's *unevenness* is the sine of the largest angle between it and any other within 2 m.

A wheel's ray nearly always hits its cached triangle. But a ramp may stand on that triangle, so a
hit need not be the nearest. It is, if no other triangle enters the funnel-shaped volume that holds
every short, steep ray ending on this one. If another does, the unevenness is COVERED.

It is computed when a wheel first gets there, since wheels never visit most of a large mesh.
"""

import math

from hairpin.core.ground.bvh import item_at
from hairpin.core.ground.ray_cast import Facet, facet_of
from hairpin.core.ground.triangles import (
    UNKNOWN,
    Corners,
    GroundArrays,
    box_of,
    corners_of,
    next_triangle,
    triangle_near,
)
from hairpin.core.math.vector import Vec3, cross, dot, unit, vec3
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Floats

COVERED = 2.0  # more than any angle's sine
_SHORT_RAY = 2.0  # m
_STEEP_RAY = 0.71  # the cosine of its angle to the normal: the funnel's sides lean by 45°
_AROUND = _SHORT_RAY + 1e-3  # not a round number, at which rounding would choose a grid's squares
_MARGIN = 1e-6  # m: neighbours that only touch the funnel don't count
_MOST_NEIGHBOURS = 3000  # past this, proving it costs more than it saves


@formula
def is_nearest(
    facet: Facet, unevenness: float, direction: Vec3, distance: float, reach: float
) -> bool:
    """Whether a ray's hit on this triangle, at this distance, must be its nearest."""
    is_steep = dot(direction, facet.normal) < -_STEEP_RAY
    return is_steep & (distance < min(reach, _SHORT_RAY)) & (unevenness < COVERED)


@formula
def _point(polygon: Floats, place: int) -> Vec3:
    return Vec3(polygon[3 * place], polygon[3 * place + 1], polygon[3 * place + 2])


@formula
def _append(polygon: Floats, count: int, point: Vec3) -> int:
    polygon[3 * count], polygon[3 * count + 1], polygon[3 * count + 2] = point.x, point.y, point.z
    return count + 1


@stage
def _clip(polygon: Floats, count: int, inward: Vec3, offset: float, out: Floats) -> int:
    """Keep the part of a polygon where point·inward > offset. Returns its number of vertices."""
    kept, room = 0, len(out) // 3
    for place in range(count):
        start, end = _point(polygon, place), _point(polygon, place + 1 if place + 1 < count else 0)
        depth, end_depth = dot(start, inward) - offset, dot(end, inward) - offset
        if depth > 0.0 and kept < room:
            kept = _append(out, kept, start)
        if (depth > 0.0) != (end_depth > 0.0) and kept < room:
            kept = _append(out, kept, start + (end - start) * (depth / (depth - end_depth)))
    return kept


@formula
def _is_outside(corners: Corners, inward: Vec3, offset: float) -> bool:
    a, b, c = corners
    return max(dot(a, inward), max(dot(b, inward), dot(c, inward))) <= offset


@stage
def _measure(ground: GroundArrays, index: int, one: Floats, two: Floats) -> float:
    facet, corners = facet_of(ground, index), corners_of(ground, index)
    origin, normal, u, v = facet.corner, facet.normal, facet.u_gradient, facet.v_gradient
    u_side, v_side, far_side = unit(u) + normal, unit(v) + normal, unit(-(u + v)) + normal
    far_offset = dot(corners[1] - origin, far_side) + _MARGIN
    (low, high), around = box_of(corners), Vec3(_AROUND, _AROUND, _AROUND)

    most, leaf = 0.0, 0
    for _ in range(_MOST_NEIGHBOURS):
        leaf = next_triangle(ground, low - around, high + around, leaf)
        if leaf == 0:
            return math.sqrt(most)
        other = item_at(ground.bvh, leaf)
        bend = cross(normal, vec3(ground.triangles[other].normal))
        most = max(most, dot(bend, bend))
        near = triangle_near(ground, other, origin)
        is_beside = _is_outside(near, u_side, _MARGIN) | _is_outside(near, v_side, _MARGIN)
        if is_beside | _is_outside(near, far_side, far_offset) | _is_outside(near, normal, _MARGIN):
            continue  # as nearly all are, and clipping is slow
        count = _append(one, _append(one, _append(one, 0, near[0]), near[1]), near[2])
        count = _clip(one, count, normal, _MARGIN, two)
        count = _clip(two, count, u_side, _MARGIN, one)
        count = _clip(one, count, v_side, _MARGIN, two)
        if _clip(two, count, far_side, far_offset, one) > 0:
            break
    return COVERED


@formula
def unevenness_of(ground: GroundArrays, index: int, one: Floats, two: Floats) -> float:
    """`one` and `two` are scratch, of 24 numbers or more. Threads that race write the same."""
    triangle = ground.triangles[index]
    if triangle.unevenness == UNKNOWN:
        triangle.unevenness = _measure(ground, index, one, two)
    return float(triangle.unevenness)
