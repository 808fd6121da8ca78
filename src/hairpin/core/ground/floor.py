"""Finding the floor under a point, and whether a car could stand there."""

import math

from hairpin.core.ground.bvh import item_at, next_overlap
from hairpin.core.ground.ray_cast import NO_TRIANGLE, distance_to, facet_of, height_on
from hairpin.core.ground.triangles import Corners, GroundArrays, corners_of
from hairpin.core.math.vector import Vec3, cross, dot, vec3
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Bools, Floats, Ints
from hairpin.util.limits import MAX_COORDINATE

STEP_HEIGHT = 0.2  # m: whatever rises higher than this above the floor is in a car's way
HEADROOM = 2.0  # m
DRIVABLE = 0.72  # the cosine of 44°


@stage
def _floor_below(ground: GroundArrays, point: Vec3) -> tuple[float, int]:
    """The height and triangle of the highest ground below a point; or NaN and none."""
    x, y, top = point
    low, high = Vec3(x - 1e-6, y - 1e-6, -MAX_COORDINATE), Vec3(x + 1e-6, y + 1e-6, top)
    height, found, leaf = math.nan, NO_TRIANGLE, 0
    while True:
        leaf = next_overlap(ground.bvh, low, high, leaf)
        if leaf == 0:
            return height, found
        index = item_at(ground.bvh, leaf)
        facet = facet_of(ground, index)
        z = height_on(facet, x, y)
        higher = facet.normal.z > 1e-6 and z <= top and not z <= height
        if higher and distance_to(facet, Vec3(x, y, z - 1.0), Vec3(0.0, 0.0, 1.0)) < math.inf:
            height, found = z, index


@formula
def _separates(axis: Vec3, corners: Corners, half: Vec3) -> bool:
    a, b, c = dot(axis, corners[0]), dot(axis, corners[1]), dot(axis, corners[2])
    reach = abs(axis.x) * half.x + abs(axis.y) * half.y + abs(axis.z) * half.z
    return min(a, min(b, c)) > reach or max(a, max(b, c)) < -reach


@stage
def _cuts_box(corners: Corners, half: Vec3) -> bool:
    """The separating axis test of a triangle and a box at the origin."""
    a, b, c = corners
    apart = _separates(cross(b - a, c - a), corners, half)
    axis = Vec3(1.0, 0.0, 0.0)
    for _ in range(3):
        apart |= _separates(axis, corners, half) | _separates(cross(axis, b - a), corners, half)
        apart |= _separates(cross(axis, c - b), corners, half)
        apart |= _separates(cross(axis, a - c), corners, half)
        axis = Vec3(axis.z, axis.x, axis.y)
    return not apart


@formula
def _above(offset: Vec3, normal: Vec3) -> Vec3:
    """An offset whose z is measured from a sloping plane, so that a box on it stands upright."""
    return Vec3(offset.x, offset.y, dot(offset, normal) / normal.z)


@stage
def _is_obstructed(ground: GroundArrays, foot: Vec3, normal: Vec3, reach: float) -> bool:
    """Whether a triangle cuts the square column over `foot`, from step height to headroom."""
    half = Vec3(reach, reach, 0.5 * (HEADROOM - STEP_HEIGHT))
    centre = foot + Vec3(0.0, 0.0, STEP_HEIGHT + half.z)
    around = half + Vec3(0.0, 0.0, reach * (abs(normal.x) + abs(normal.y)) / normal.z)
    leaf = 0
    while True:
        leaf = next_overlap(ground.bvh, centre - around, centre + around, leaf)
        if leaf == 0:
            return False
        index = item_at(ground.bvh, leaf)
        # A slope that a car can climb may begin within reach, and is not in the way.
        lift = min(reach, 0.5) if ground.triangles[index].normal[2] >= DRIVABLE else 0.0
        box, origin = half - Vec3(0.0, 0.0, lift), centre + Vec3(0.0, 0.0, lift)
        a, b, c = corners_of(ground, index)
        a, b, c = _above(a - origin, normal), _above(b - origin, normal), _above(c - origin, normal)
        if _cuts_box((a, b, c), box):
            return True


@entry("the level's floors")
def find_floors(
    ground: GroundArrays,
    points: Floats,
    reach: float,
    heights: Floats,
    triangles: Ints,
    obstructed: Bools,
) -> None:
    """For each point: the floor below, and whether anything stands on it within `reach`, if > 0."""
    for n in range(len(points)):
        x, y = points[n, 0], points[n, 1]
        z, index = _floor_below(ground, Vec3(x, y, points[n, 2]))
        heights[n], triangles[n], obstructed[n] = z, index, False
        if index != NO_TRIANGLE and reach > 0.0:
            normal = vec3(ground.triangles[index].normal)
            obstructed[n] = _is_obstructed(ground, Vec3(x, y, z), normal, reach)
