"""Rays against the ground. A triangle can be hit from either side."""

import math

from hairpin.base.arrays import Floats, Ints, Record
from hairpin.base.compiler import entry, formula, stage
from hairpin.base.limits import MAX_COORDINATE
from hairpin.base.vector import Vec3, dot, vec3
from hairpin.ground.box_tree import item_at, next_overlap
from hairpin.ground.exposure import SHORT_RAY, STEEP_RAY
from hairpin.ground.triangles import GroundArrays

NO_TRIANGLE = -1
_OVERLAP = 1e-7  # each triangle is grown by this share, so that no ray slips between two
_SLACK = Vec3(1e-6, 1e-6, 1e-6)


@formula
def _distance_to(triangle: Record, origin: Vec3, direction: Vec3) -> float:
    """How far along a ray the triangle lies, or infinity."""
    normal, offset = vec3(triangle.normal), origin - vec3(triangle.corner)
    distance = -dot(offset, normal) / dot(direction, normal)
    point = offset + direction * distance
    u, v = dot(point, vec3(triangle.u_gradient)), dot(point, vec3(triangle.v_gradient))
    inside = (u >= -_OVERLAP) & (v >= -_OVERLAP) & (u + v <= 1.0 + _OVERLAP)
    return distance if inside & (distance >= 0.0) else math.inf


@stage
def search(ground: GroundArrays, origin: Vec3, direction: Vec3, reach: float) -> tuple[float, int]:
    """The distance to the nearest triangle and its index; or `reach` and NO_TRIANGLE."""
    end = origin + direction * reach
    low = Vec3(min(origin.x, end.x), min(origin.y, end.y), min(origin.z, end.z)) - _SLACK
    high = Vec3(max(origin.x, end.x), max(origin.y, end.y), max(origin.z, end.z)) + _SLACK
    nearest, leaf = NO_TRIANGLE, 0
    while True:
        leaf = next_overlap(ground.tree, low, high, leaf)
        if leaf == 0:
            return reach, nearest
        index = item_at(ground.tree, leaf)
        distance = _distance_to(ground.triangles[index], origin, direction)
        if distance < reach:
            reach, nearest = distance, index


@formula
def cast(
    ground: GroundArrays, origin: Vec3, direction: Vec3, reach: float, guess: int
) -> tuple[float, int]:
    """As `search`, but first try the triangle `guess`, which may be NO_TRIANGLE."""
    if guess >= 0:
        triangle = ground.triangles[guess]
        distance = _distance_to(triangle, origin, direction)
        steep = dot(direction, vec3(triangle.normal)) < -STEEP_RAY
        if steep & (triangle.exposed != 0) & (distance < min(reach, SHORT_RAY)):
            return distance, guess
    return search(ground, origin, direction, reach)


@formula
def normal_at(triangle: Record, point: Vec3, direction: Vec3) -> Vec3:
    """The smoothed normal at a point, facing a ray's origin. Its length is only near 1."""
    offset = point - vec3(triangle.corner)
    normal = (
        vec3(triangle.smooth_normal)
        + vec3(triangle.normal_per_u) * dot(offset, vec3(triangle.u_gradient))
        + vec3(triangle.normal_per_v) * dot(offset, vec3(triangle.v_gradient))
    )
    return normal * (-1.0 if dot(vec3(triangle.normal), direction) > 0.0 else 1.0)


@entry("the ground's index")
def find_decks(ground: GroundArrays, points: Floats, heights: Floats, triangles: Ints) -> None:
    """Find the ground straight above or below each point that is nearest to it in height."""
    up = Vec3(0.0, 0.0, 1.0)
    for n in range(len(points)):
        x, y, wanted = points[n, 0], points[n, 1], points[n, 2]
        low = Vec3(x, y, -MAX_COORDINATE) - _SLACK
        high = Vec3(x, y, MAX_COORDINATE) + _SLACK
        heights[n], triangles[n] = math.nan, NO_TRIANGLE
        leaf = next_overlap(ground.tree, low, high, 0)
        while leaf != 0:
            index = item_at(ground.tree, leaf)
            triangle = ground.triangles[index]
            normal, corner = vec3(triangle.normal), vec3(triangle.corner)
            z = corner.z - dot(Vec3(x, y, corner.z) - corner, normal) / normal.z
            hit = normal.z > 1e-6 and _distance_to(triangle, Vec3(x, y, z - 1.0), up) < math.inf
            if hit and not abs(z - wanted) >= abs(heights[n] - wanted):
                heights[n], triangles[n] = z, index
            leaf = next_overlap(ground.tree, low, high, leaf)
