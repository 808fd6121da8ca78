"""The triangle mesh as compiled code reads it: vertices, triangles, and their BVH."""

import math
from typing import NamedTuple

import numpy as np

from hairpin.core.ground.bvh import Boxes, Bvh, build_bvh, enclosing_boxes, item_at, next_overlap
from hairpin.core.math.scalar import atan2
from hairpin.core.math.vector import Vec3, cross, dot, length, put, unit, vec3
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Floats, Ints, Records

VERTEX = np.dtype([("position", "f8", 3), ("normal", "f8", 3)], align=True)  # 0 unless smooth
TRIANGLE = np.dtype(
    [
        ("vertices", "i4", 3),
        ("surface", "i4"),
        ("normal", "f8", 3),  # of the flat face, on its upper side
        ("unevenness", "f8"),  # UNKNOWN until a wheel gets there: see unevenness.py
    ],
    align=True,
)
UNKNOWN = -1.0
_PLANE_SIZE = 1e3  # m
_LEAST_AREA = 1e-12  # m²: anything smaller has no direction to speak of
_CREASE_COSINE = 0.9397  # of 20°: a face this far from its vertex's normal keeps its own

Corners = tuple[Vec3, Vec3, Vec3]


class GroundArrays(NamedTuple):
    """All that compiled code knows of the ground."""

    vertices: Records
    triangles: Records
    bvh: Bvh
    surfaces: Records
    wall_surface: int = -1  # the number of the surface whose triangles are walls, if one is


def pack_plane(slope: float, surfaces: Records) -> GroundArrays:
    """An endless plane is one triangle with no size, which no ray can miss: see `facet_of`."""
    plane = np.zeros(1, TRIANGLE)
    plane["normal"] = np.array([-slope, 0, 1]) / math.sqrt(1 + slope * slope)
    everywhere = np.full((1, 3), 1e30)
    bvh = build_bvh(enclosing_boxes(-everywhere, everywhere))
    return GroundArrays(np.zeros(1, VERTEX), plane, bvh, surfaces)


def pack_mesh(
    points: Floats, indices: Ints, numbers: Ints, surfaces: Records, smooth: bool
) -> GroundArrays:
    """`numbers` index `surfaces`, one for each triangle. Triangles with no area are left out."""
    vertices, triangles = np.zeros(len(points), VERTEX), np.zeros(len(indices), TRIANGLE)
    vertices["position"] = points
    triangles["vertices"], triangles["surface"], triangles["unevenness"] = indices, numbers, UNKNOWN
    _find_normals(vertices, triangles, smooth)
    if not (solid := triangles["normal"].any(axis=1)).all():
        triangles = triangles[solid]
    bvh = build_bvh(triangle_boxes(points, triangles["vertices"]))
    return GroundArrays(vertices, triangles, bvh, surfaces)


def triangle_boxes(points: Floats, indices: Ints) -> Boxes:
    boxes = np.empty((len(indices), 6), np.float32)
    for part in batches(len(indices)):
        corners = points[indices[part].T]
        boxes[part] = enclosing_boxes(corners.min(axis=0), corners.max(axis=0))
    return boxes


def batches(count: int) -> list[slice]:
    """Parts of a large mesh, to keep NumPy's temporary arrays small."""
    return [slice(start, start + 32_768) for start in range(0, count, 32_768)]


@formula
def _corners(vertices: Records, indices: Ints) -> Corners:
    return (
        vec3(vertices[indices[0]].position),
        vec3(vertices[indices[1]].position),
        vec3(vertices[indices[2]].position),
    )


@formula
def corners_of(ground: GroundArrays, index: int) -> Corners:
    return _corners(ground.vertices, ground.triangles[index].vertices)


@formula
def is_plane(ground: GroundArrays) -> bool:
    return len(ground.vertices) == 1


@formula
def triangle_near(ground: GroundArrays, index: int, origin: Vec3) -> Corners:
    """A triangle's corners, measured from `origin`. The endless plane gives a large part of it."""
    a, b, c = corners_of(ground, index)
    if not is_plane(ground):
        return a - origin, b - origin, c - origin
    normal = vec3(ground.triangles[index].normal)
    below, north = normal * -dot(origin, normal), Vec3(0.0, _PLANE_SIZE, 0.0)
    east = unit(cross(north, normal)) * _PLANE_SIZE
    return below + north, below - north + east, below - north - east


@formula
def corner_normal(ground: GroundArrays, index: int, corner: int) -> Vec3:
    """The vertex's normal, unless there is a crease there."""
    triangle = ground.triangles[index]
    face, mean = vec3(triangle.normal), vec3(ground.vertices[triangle.vertices[corner]].normal)
    return mean if dot(mean, face) > _CREASE_COSINE else face


@formula
def box_of(corners: Corners) -> tuple[Vec3, Vec3]:
    a, b, c = corners
    low = Vec3(min(a.x, min(b.x, c.x)), min(a.y, min(b.y, c.y)), min(a.z, min(b.z, c.z)))
    return low, Vec3(max(a.x, max(b.x, c.x)), max(a.y, max(b.y, c.y)), max(a.z, max(b.z, c.z)))


@stage
def next_triangle(ground: GroundArrays, low: Vec3, high: Vec3, leaf: int) -> int:
    """As `next_overlap`, but exact, since the BVH's boxes are looser far from the origin."""
    while True:
        leaf = next_overlap(ground.bvh, low, high, leaf)
        if leaf == 0 or is_plane(ground):
            return leaf
        least, most = box_of(corners_of(ground, item_at(ground.bvh, leaf)))
        below, above = high - least, most - low
        if min(min(below.x, min(below.y, below.z)), min(above.x, min(above.y, above.z))) >= 0.0:
            return leaf


@entry("the ground's index")
def _find_normals(vertices: Records, triangles: Records, smooth: bool) -> None:
    """A vertex's normal is the mean of the faces round it, weighted by their angles there."""
    for triangle in triangles:
        a, b, c = _corners(vertices, triangle.vertices)
        area = cross(b - a, c - a)
        size = length(area)
        if size > 2.0 * _LEAST_AREA:
            normal = area * ((-1.0 if area.z < 0.0 else 1.0) / size)
            put(triangle.normal, normal)
            for corner in range(3 if smooth else 0):
                total = vertices[triangle.vertices[corner]].normal
                put(total, vec3(total) + normal * atan2(size, dot(b - a, c - a)))
                a, b, c = b, c, a
    for vertex in vertices:
        put(vertex.normal, unit(vec3(vertex.normal)))


@entry("the ground's shading")
def find_corner_normals(ground: GroundArrays, normals: Floats) -> None:
    """Fill in the normal at each corner of each triangle."""
    for index in range(len(normals)):
        for corner in range(3):
            put(normals[index, corner], corner_normal(ground, index, corner))
