"""Finds the triangles that nothing hangs over.

A wheel's ray nearly always hits the triangle that it hit a step ago. But a ramp may stand on that
triangle, so a hit does not prove that it is the nearest. It does if the triangle is *exposed*: no
other enters the funnel above it, which holds every short, steep ray that can end on it.
"""

import numpy as np

from hairpin.base.arrays import Floats
from hairpin.base.compiler import entry, formula, stage
from hairpin.base.vector import Vec3, dot, unit, vec3
from hairpin.ground.box_tree import item_at, next_overlap
from hairpin.ground.triangles import GroundArrays

SHORT_RAY = 2.0  # m
STEEP_RAY = 0.71  # the cosine of its angle to the normal: the funnel's sides lean by 45°
_MARGIN = 1e-6  # m: neighbours that only touch the funnel don't count
_MOST_NEIGHBOURS = 300  # past this, proving it costs more than it saves


def mark_exposed(ground: GroundArrays, corners: Floats) -> None:
    """Set each triangle's `exposed`. `corners` holds each one's three vertices."""
    _mark_exposed(ground, corners, np.empty((2, 16, 3)))


@stage
def _clip(polygon: Floats, count: int, inward: Vec3, offset: float, out: Floats) -> int:
    """Keep the part of a polygon where point·inward > offset. Returns its number of vertices."""
    kept = 0
    for index in range(count):
        start, end = vec3(polygon[index]), vec3(polygon[index + 1 if index + 1 < count else 0])
        depth, end_depth = dot(start, inward) - offset, dot(end, inward) - offset
        if depth > 0.0 and kept < len(out):
            kept = _append(out, kept, start)
        if (depth > 0.0) != (end_depth > 0.0) and kept < len(out):
            kept = _append(out, kept, start + (end - start) * (depth / (depth - end_depth)))
    return kept


@formula
def _append(polygon: Floats, count: int, point: Vec3) -> int:
    polygon[count, 0], polygon[count, 1], polygon[count, 2] = point.x, point.y, point.z
    return count + 1


@entry("the ground's index")
def _mark_exposed(ground: GroundArrays, corners: Floats, work: Floats) -> None:
    tree, one, two = ground.tree, work[0], work[1]
    reach = Vec3(SHORT_RAY, SHORT_RAY, SHORT_RAY)
    for own_leaf in range(len(tree.items), len(tree.boxes)):
        index = item_at(tree, own_leaf)
        if index >= len(corners):
            continue
        triangle, box = ground.triangles[index], tree.boxes[own_leaf]
        low, high = vec3(box) - reach, Vec3(box[3], box[4], box[5]) + reach
        origin, normal = vec3(triangle.corner), vec3(triangle.normal)
        u, v = vec3(triangle.u_gradient), vec3(triangle.v_gradient)
        far_side = unit(-(u + v)) + normal
        far_offset = dot(vec3(corners[index, 1]) - origin, far_side)

        leaf = next_overlap(tree, low, high, 0)
        for _ in range(_MOST_NEIGHBOURS):
            if leaf == 0:
                break
            count = 0
            for vertex in range(3):
                count = _append(one, count, vec3(corners[item_at(tree, leaf), vertex]) - origin)
            count = _clip(one, count, normal, _MARGIN, two)
            count = _clip(two, count, unit(u) + normal, _MARGIN, one)
            count = _clip(one, count, unit(v) + normal, _MARGIN, two)
            count = _clip(two, count, far_side, far_offset + _MARGIN, one)
            if count > 0:
                break
            leaf = next_overlap(tree, low, high, leaf)
        triangle.exposed = leaf == 0
