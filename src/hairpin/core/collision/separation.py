"""How far apart two hulls are, and where they touch.

Two convex solids are apart if there is a direction along which one ends before the other begins.
If any will do, so will a face's normal, or a direction at right angles to an edge of each.
"""

import math

from hairpin.core.collision.hulls import face_corner, face_size, list_edges
from hairpin.core.collision.records import NEAR, put
from hairpin.core.math.vector import Vec3, cross, dot, length, vec3
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Floats, Record

_LIP = 0.01  # m: an edge that stands less proud than this is slid over, and not run into
_EDGE_HANDICAP = 1e-3  # m: faces are preferred to edges, as they give steadier contacts
_STACKING_COST = 3.0  # overlapping bodies would rather part sideways than climb on each other


@stage
def _span(hull: Record, direction: Vec3) -> tuple[float, float]:
    low, high = math.inf, -math.inf
    for corner in range(2 * hull.sides):
        along = dot(vec3(hull.corners[corner]), direction)
        low, high = min(low, along), max(high, along)
    return low, high


@stage
def separate(one: Record, two: Record, heading: Vec3, both_free: bool) -> tuple[Vec3, float]:
    """Choose a normal from `two` to `one`, and give the gap along it: negative, if they overlap.

    Where a body slides from one piece of a surface to the next, two directions have no gap to speak
    of: out of the surface, and back along it. The second would catch the body on the joint. So of
    directions that are about equally good, this takes the one least opposed to `heading`, the unit
    vector along which `one` moves past `two`.
    """
    faces = one.sides + two.sides + 4
    best, best_gap, best_score = Vec3(0.0, 0.0, 1.0), -math.inf, -math.inf
    axis, count, across = 0, faces, 1
    while axis < count:
        if axis < two.sides + 2:
            normal, bonus = vec3(two.normals[axis]), _LIP if two.is_sheet and axis < 2 else 0.0
        elif axis < faces:
            normal, bonus = vec3(one.normals[axis - two.sides - 2]), 0.0
        else:
            own, other = (axis - faces) // across, (axis - faces) % across
            normal, bonus = cross(vec3(one.edges[own]), vec3(two.edges[other])), -_EDGE_HANDICAP
        axis += 1
        size = length(normal)
        if size > 1e-6:
            normal = normal * (1.0 / size)
            (low, high), (other_low, other_high) = _span(one, normal), _span(two, normal)
            gap = max(low - other_high, other_low - high)
            normal = normal if gap == low - other_high else -normal
            if gap > NEAR:
                return normal, gap
            cost = 1.0 + (_STACKING_COST * normal.z * normal.z if both_free else 0.0)
            score = min(gap, 0.0) * cost + bonus + _LIP * dot(normal, heading)
            if score > best_score:
                best, best_gap, best_score = normal, gap, score
        if axis == faces:
            across = list_edges(two)
            count += list_edges(one) * across
    return best, best_gap


@stage
def _facing(hull: Record, direction: Vec3) -> tuple[int, float]:
    """Of the faces at a hull's furthest corner along a direction, the one most nearly facing it."""
    furthest = _span(hull, direction)[1] - 1e-9
    best, best_cosine = 0, -math.inf
    for face in range(hull.sides + 2):
        cosine = dot(vec3(hull.normals[face]), direction)
        for place in range(face_size(hull, face) if cosine > best_cosine else 0):
            if dot(face_corner(hull, face, place), direction) >= furthest:
                best, best_cosine = face, cosine
    return best, best_cosine


@formula
def _clip(polygon: Floats, count: int, through: Vec3, inward: Vec3, out: Floats) -> int:
    """Keep the part of a polygon on the inward side of a plane. Returns its number of corners."""
    kept = 0
    for index in range(count):
        start, end = vec3(polygon[index]), vec3(polygon[(index + 1) % count])
        depth, end_depth = dot(start - through, inward), dot(end - through, inward)
        if depth >= 0.0 and kept < len(out):
            put(out[kept], start)
            kept += 1
        if (depth >= 0.0) != (end_depth >= 0.0) and kept < len(out):
            put(out[kept], start + (end - start) * (depth / (depth - end_depth)))
            kept += 1
    return kept


@stage
def _shadow(base: Record, face: int, guest: Record, guest_face: int, up: Vec3, out: Floats) -> int:
    """Cut a guest's face down to the part that lies straight above a face of the base."""
    count, sides = face_size(guest, guest_face), face_size(base, face)
    for place in range(count):
        put(out[sides & 1, place], face_corner(guest, guest_face, place))
    for side in range(sides, 0, -1):  # to and fro between two polygons, ending in the first
        start = face_corner(base, face, side)
        inward = cross(up, face_corner(base, face, side + 1) - start)
        inward = inward if dot(inward, face_corner(base, face, side + 2) - start) > 0 else -inward
        count = _clip(out[side & 1], count, start, inward, out[1 - (side & 1)])

    normal, corner = vec3(base.normals[face]), face_corner(base, face, 0)
    for place in range(count):
        point = vec3(out[0, place])
        gap = dot(point - corner, normal) / dot(up, normal)
        put(out[0, place], point - up * (0.5 * gap))
        out[0, place, 3] = gap
    return count


@formula
def touch_points(one: Record, two: Record, normal: Vec3, polygons: Floats) -> int:
    """Find where the facing sides overlap, as rows of x, y, z and the gap in `polygons[0]`."""
    face, cosine = _facing(one, -normal)
    other_face, other_cosine = _facing(two, normal)
    if cosine > other_cosine + 1e-9:
        return _shadow(one, face, two, other_face, -normal, polygons)
    return _shadow(two, other_face, one, face, normal, polygons)
