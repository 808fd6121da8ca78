"""Triangles, in the form that rays test quickly."""

from typing import NamedTuple

import numpy as np

from hairpin.base.arrays import Floats, Ints, Records
from hairpin.ground.box_tree import BoxTree

# A point p in a triangle's plane is corner + u·edge1 + v·edge2, with u = (p - corner)·u_gradient.
TRIANGLE = np.dtype(
    [
        ("corner", "f8", 3),
        ("normal", "f8", 3),  # of the flat face, on its upper side
        ("u_gradient", "f8", 3),
        ("v_gradient", "f8", 3),
        ("surface", "i4"),
        ("exposed", "i4"),  # 1 if nothing hangs over it: see exposure.py
        ("smooth_normal", "f8", 3),  # at the corner...
        ("normal_per_u", "f8", 3),  # ...and how it changes across the triangle
        ("normal_per_v", "f8", 3),
    ],
    align=True,
)
_CREASE_COSINE = np.cos(np.radians(20))  # a face this far from its vertex's normal keeps its own


class GroundArrays(NamedTuple):
    """All that compiled code knows of the ground."""

    triangles: Records
    tree: BoxTree
    surfaces: Records


def pack_plane(slope: float) -> Records:
    """An endless plane is one triangle whose u and v are 0 everywhere, so no ray can miss it."""
    plane = np.zeros(1, TRIANGLE)
    plane["normal"] = plane["smooth_normal"] = np.array([-slope, 0, 1]) / np.sqrt(1 + slope**2)
    plane["exposed"] = 1
    return plane


def face_normals(corners: Floats) -> Floats:
    """Each triangle's normal, twice its area long, by the right-hand rule."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def pack_triangles(vertices: Floats, triangles: Ints, surfaces: Ints, smooth: bool) -> Records:
    """Pack triangles, none of which may have zero area."""
    corners = vertices[triangles]
    area = face_normals(corners)
    squared = (area**2).sum(axis=1, keepdims=True)
    normal = np.where(area[:, 2:] < 0, -area, area) / np.sqrt(squared)

    packed = np.zeros(len(triangles), TRIANGLE)
    packed["corner"], packed["normal"], packed["surface"] = corners[:, 0], normal, surfaces
    packed["u_gradient"] = np.cross(corners[:, 2] - corners[:, 0], area) / squared
    packed["v_gradient"] = np.cross(area, corners[:, 1] - corners[:, 0]) / squared
    packed["smooth_normal"] = normal
    if smooth:
        at_corners = _corner_normals(corners, triangles, normal)
        packed["smooth_normal"] = at_corners[:, 0]
        packed["normal_per_u"] = at_corners[:, 1] - at_corners[:, 0]
        packed["normal_per_v"] = at_corners[:, 2] - at_corners[:, 0]
    return packed


def _corner_normals(corners: Floats, triangles: Ints, normal: Floats) -> Floats:
    """Average the faces round each vertex, weighted by their angles there."""
    ahead, behind = np.roll(corners, -1, axis=1) - corners, np.roll(corners, 1, axis=1) - corners
    angle = np.arctan2(np.linalg.norm(np.cross(ahead, behind), axis=2), (ahead * behind).sum(2))
    total = np.zeros((triangles.max() + 1, 3))
    np.add.at(total, triangles, angle[:, :, None] * normal[:, None])
    mean = total[triangles]
    mean /= np.maximum(np.linalg.norm(mean, axis=2, keepdims=True), 1e-30)
    gentle = (mean * normal[:, None]).sum(axis=2, keepdims=True) > _CREASE_COSINE
    return np.where(gentle, mean, normal[:, None])
