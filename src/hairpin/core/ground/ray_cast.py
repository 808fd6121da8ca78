"""Rays against the ground. A triangle can be hit from either side."""

import math
from typing import NamedTuple

from hairpin.core.ground.bvh import item_at, next_overlap
from hairpin.core.ground.triangles import GroundArrays, corner_normal, corners_of
from hairpin.core.math.scalar import TINY
from hairpin.core.math.vector import Vec3, cross, dot, vec3
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Floats, Ints
from hairpin.util.limits import MAX_COORDINATE

NO_TRIANGLE = -1
_OVERLAP = 1e-7  # each triangle is grown by this share, so that no ray slips between two
_SLACK = Vec3(1e-6, 1e-6, 1e-6)


class Facet(NamedTuple):
    """A triangle, in the form that a ray tests quickly.

    A point p in its plane is corner + u·edge1 + v·edge2, with u = (p - corner)·u_gradient.
    """

    corner: Vec3
    normal: Vec3
    u_gradient: Vec3
    v_gradient: Vec3
    smooth_normal: Vec3  # at the corner...
    normal_per_u: Vec3  # ...and how it changes across the triangle
    normal_per_v: Vec3


@formula
def facet_of(ground: GroundArrays, index: int) -> Facet:
    """The endless plane's u and v are 0 everywhere."""
    a, b, c = corners_of(ground, index)
    area = cross(b - a, c - a)
    area = area * (1.0 / max(dot(area, area), TINY))
    at_corner = corner_normal(ground, index, 0)
    return Facet(
        a,
        vec3(ground.triangles[index].normal),
        cross(c - a, area),
        cross(area, b - a),
        at_corner,
        corner_normal(ground, index, 1) - at_corner,
        corner_normal(ground, index, 2) - at_corner,
    )


@formula
def distance_to(facet: Facet, origin: Vec3, direction: Vec3) -> float:
    """How far along a ray the triangle lies, or infinity."""
    offset = origin - facet.corner
    distance = -dot(offset, facet.normal) / dot(direction, facet.normal)
    point = offset + direction * distance
    u, v = dot(point, facet.u_gradient), dot(point, facet.v_gradient)
    inside = (u >= -_OVERLAP) & (v >= -_OVERLAP) & (u + v <= 1.0 + _OVERLAP)
    return distance if inside & (distance >= 0.0) else math.inf


@stage
def cast_ray(
    ground: GroundArrays, origin: Vec3, direction: Vec3, reach: float
) -> tuple[float, int]:
    """The distance to the nearest triangle and its index; or `reach` and NO_TRIANGLE."""
    end = origin + direction * reach
    low = Vec3(min(origin.x, end.x), min(origin.y, end.y), min(origin.z, end.z)) - _SLACK
    high = Vec3(max(origin.x, end.x), max(origin.y, end.y), max(origin.z, end.z)) + _SLACK
    nearest, leaf = NO_TRIANGLE, 0
    while True:
        leaf = next_overlap(ground.bvh, low, high, leaf)
        if leaf == 0:
            return reach, nearest
        index = item_at(ground.bvh, leaf)
        distance = distance_to(facet_of(ground, index), origin, direction)
        if distance < reach:
            reach, nearest = distance, index


@formula
def normal_at(facet: Facet, point: Vec3, direction: Vec3) -> Vec3:
    """The smoothed normal at a point, facing a ray's origin. Its length is only near 1."""
    offset = point - facet.corner
    normal = (
        facet.smooth_normal
        + facet.normal_per_u * dot(offset, facet.u_gradient)
        + facet.normal_per_v * dot(offset, facet.v_gradient)
    )
    return normal * (-1.0 if dot(facet.normal, direction) > 0.0 else 1.0)


@formula
def height_on(facet: Facet, x: float, y: float) -> float:
    """The z of a triangle's plane."""
    corner = facet.corner
    return corner.z - dot(Vec3(x, y, corner.z) - corner, facet.normal) / facet.normal.z


@stage
def deck_at(ground: GroundArrays, point: Vec3) -> tuple[float, int]:
    """The height and triangle of the nearest ground straight above or below; or NaN and none."""
    x, y, wanted = point
    low, high = Vec3(x, y, -MAX_COORDINATE) - _SLACK, Vec3(x, y, MAX_COORDINATE) + _SLACK
    up, height, nearest, leaf = Vec3(0.0, 0.0, 1.0), math.nan, NO_TRIANGLE, 0
    while True:
        leaf = next_overlap(ground.bvh, low, high, leaf)
        if leaf == 0:
            return height, nearest
        index = item_at(ground.bvh, leaf)
        facet = facet_of(ground, index)
        z = height_on(facet, x, y)
        hit = facet.normal.z > 1e-6 and distance_to(facet, Vec3(x, y, z - 1.0), up) < math.inf
        if hit and not abs(z - wanted) >= abs(height - wanted):
            height, nearest = z, index


@entry("the ground's index")
def find_ground_heights(
    ground: GroundArrays, points: Floats, heights: Floats, triangles: Ints
) -> None:
    for n in range(len(points)):
        heights[n], triangles[n] = deck_at(ground, Vec3(points[n, 0], points[n, 1], points[n, 2]))
