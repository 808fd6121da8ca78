"""The separating axis test (SAT) for two convex hulls, and the clipping of their manifold.

Two convex solids are apart if there is a direction along which one ends before the other begins.
If any will do, so will a face's normal, or a direction at right angles to an edge of each.
"""

import math

from hairpin.core.collision.hulls import face_corner, face_size, list_edges
from hairpin.core.collision.records import CONTACT_MARGIN
from hairpin.core.math.vector import Vec3, cross, dot, length, put, vec3
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Floats, Record

_LIP = 0.01  # m: a body slides over an edge that stands out by less than this
_EDGE_BIAS = 1e-3  # m: faces are preferred to edges, as they give steadier contacts
_STACKING_COST = 3.0  # biases overlapping bodies to part sideways, and not climb on each other


@stage
def _project(hull: Record, direction: Vec3) -> tuple[float, float]:
    low, high = math.inf, -math.inf
    for corner in range(2 * hull.sides):
        along = dot(vec3(hull.corners[corner]), direction)
        low, high = min(low, along), max(high, along)
    return low, high


@stage
def find_separating_axis(
    one: Record, two: Record, heading: Vec3, both_free: bool
) -> tuple[Vec3, float]:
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
            normal, bonus = vec3(two.normals[axis]), _LIP if two.is_surface and axis < 2 else 0.0
        elif axis < faces:
            normal, bonus = vec3(one.normals[axis - two.sides - 2]), 0.0
        else:
            own, other = (axis - faces) // across, (axis - faces) % across
            normal, bonus = cross(vec3(one.edges[own]), vec3(two.edges[other])), -_EDGE_BIAS
        axis += 1
        size = length(normal)
        if size > 1e-6:
            normal = normal * (1.0 / size)
            (low, high), (other_low, other_high) = _project(one, normal), _project(two, normal)
            gap = max(low - other_high, other_low - high)
            normal = normal if gap == low - other_high else -normal
            if gap > CONTACT_MARGIN:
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
def _best_face(hull: Record, direction: Vec3) -> tuple[int, float]:
    """Of the faces at a hull's furthest corner along a direction, the one most nearly facing it."""
    furthest = _project(hull, direction)[1] - 1e-9
    best, best_cosine = 0, -math.inf
    for face in range(hull.sides + 2):
        cosine = dot(vec3(hull.normals[face]), direction)
        for place in range(face_size(hull, face) if cosine > best_cosine else 0):
            if dot(face_corner(hull, face, place), direction) >= furthest:
                best, best_cosine = face, cosine
    return best, best_cosine


@formula
def _clip(polygon: Floats, count: int, through: Vec3, inward: Vec3, out: Floats) -> int:
    """Sutherland-Hodgman: keep the part of a polygon inside a plane. Returns its corner count."""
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
def _clip_to_face(
    reference: Record, face: int, incident: Record, incident_face: int, up: Vec3, out: Floats
) -> int:
    """Clip the incident face to the part that lies straight above the reference face."""
    count, sides = face_size(incident, incident_face), face_size(reference, face)
    for place in range(count):
        put(out[sides & 1, place], face_corner(incident, incident_face, place))
    for side in range(sides, 0, -1):  # to and fro between two polygons, ending in the first
        start = face_corner(reference, face, side)
        inward = cross(up, face_corner(reference, face, side + 1) - start)
        inside = face_corner(reference, face, side + 2) - start
        inward = inward if dot(inward, inside) > 0 else -inward
        count = _clip(out[side & 1], count, start, inward, out[1 - (side & 1)])

    normal, corner = vec3(reference.normals[face]), face_corner(reference, face, 0)
    for place in range(count):
        point = vec3(out[0, place])
        gap = dot(point - corner, normal) / dot(up, normal)
        put(out[0, place], point - up * (0.5 * gap))
        out[0, place, 3] = gap
    return count


@formula
def clip_manifold(one: Record, two: Record, normal: Vec3, polygons: Floats) -> int:
    """Write the contact points to `polygons[0]`, as rows of x, y, z and gap. Returns how many."""
    face, cosine = _best_face(one, -normal)
    other_face, other_cosine = _best_face(two, normal)
    if cosine > other_cosine + 1e-9:
        return _clip_to_face(one, face, two, other_face, -normal, polygons)
    return _clip_to_face(two, other_face, one, face, normal, polygons)
