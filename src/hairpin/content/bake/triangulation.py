"""Delaunay triangulation of given points, cut wherever an outline crosses a triangle."""

from typing import NamedTuple

import numpy as np
import shapely

from hairpin.content.track.shapes import GRID, Shape, as_lines, snap, sorted_pairs, sorted_rows
from hairpin.core.math import portable
from hairpin.util.arrays import Bools, Floats, Ints

_LEAST_CUT = 1e-4  # a line must enter a triangle by this share of its size to cut it
_LEAST_WIDTH = 4 * GRID  # m: anything thinner is rounding error
_SHEAR = 1 / 256  # a power of two, so that points in a line stay exactly in one


class Mesh(NamedTuple):
    vertices: Floats
    triangles: Ints


def triangulate(points: Floats, lines: Floats) -> Floats:
    """Return triangles' corners as x, y, z, such that none of `lines` crosses a triangle.

    Delaunay's triangles are as well shaped as the points allow, so their normals are good. The
    pieces of a cut triangle may be slivers, so they stay in its plane and keep its normal.
    """
    keys, first = np.unique(_keys(_sheared(points)), return_index=True)
    points = points[first]
    faces = shapely.delaunay_triangles(as_lines(_sheared(points)))
    triangles = np.searchsorted(keys, _keys(sorted_rows(_corners(shapely.get_parts(faces)))))
    corners = points[triangles[_is_solid(points[triangles])]]

    # Nearly all the lines were drawn through the points, and are edges already.
    edges = np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=-1).reshape(-1, 2)
    end_keys = _keys(_sheared(lines))
    ends = np.minimum(np.searchsorted(keys, end_keys), len(keys) - 1)
    is_edge = np.isin(_edge_keys(ends, len(keys)), _edge_keys(edges, len(keys)))
    is_edge &= (keys[ends] == end_keys).all(axis=1)
    return _cut(corners, as_lines(lines[~is_edge]))


def weld(corners: Floats) -> Mesh:
    """Share vertices between triangles. Those at one x and y are one, unless on different decks."""
    points = corners.reshape(-1, 3)
    order = np.lexsort(points.T[::-1])
    steps = np.diff(points[order], axis=0, prepend=np.inf)
    is_new = (steps[:, :2] != 0).any(axis=1) | (steps[:, 2] > 1.0)
    numbers = np.empty(len(points), np.int64)
    numbers[order] = np.cumsum(is_new) - 1
    return Mesh(points[order][is_new], numbers.reshape(-1, 3))


def _sheared(points: Floats, shear: float = _SHEAR) -> Floats:
    """Their x and y, slightly sheared.

    Either diagonal of a rectangle suits Delaunay's rule, and Shapely's versions choose different
    ones. A parallelogram leaves no choice.
    """
    x, y = points[..., 0], points[..., 1]
    return np.stack([x + shear * y, y], axis=-1)


def _cut(corners: Floats, lines: Shape) -> Floats:
    """Replace the triangles that the lines cross by their pieces."""
    flat = corners[..., :2]
    whole: Shape = shapely.polygons(flat)
    index = shapely.STRtree(whole)
    line, met = index.query(lines, "intersects")
    shrunk = flat[met] + (flat[met].mean(axis=1, keepdims=True) - flat[met]) * _LEAST_CUT
    lines = lines[np.unique(line[shapely.intersects(lines[line], shapely.polygons(shrunk))])]
    if not len(lines):
        return corners

    # Rounding a new vertex bends the edge that it is on, so redo the triangles on both sides.
    redone = np.unique(index.query(lines, "dwithin", 2 * GRID)[1])
    network = shapely.geometrycollections([*shapely.boundary(whole[redone]), *lines])
    noded = shapely.union_all(network, grid_size=GRID)
    faces = shapely.normalize(shapely.get_parts(shapely.polygonize(shapely.get_parts(noded))))
    inside = shapely.point_on_surface(faces)
    face, parent = sorted_pairs(shapely.STRtree(whole[redone]).query_nearest(inside, GRID))
    face, first = np.unique(face, return_index=True)
    fans = shapely.constrained_delaunay_triangles(shapely.transform(faces[face], _sheared))
    parts, fan = shapely.get_parts(fans, return_index=True)
    outlines = snap(_sheared(_corners(parts), -_SHEAR))
    pieces = sorted_rows(_lift_onto(corners[redone[parent[first][fan]]], outlines))
    return np.concatenate([np.delete(corners, redone, axis=0), pieces])


def _lift_onto(planes: Floats, pieces: Floats) -> Floats:
    """Give each piece's corners the heights of its parent triangle's plane."""
    origin = planes[:, :1]
    normal = np.cross(planes[:, 1:2] - origin, planes[:, 2:] - origin)
    drop = ((pieces - origin[..., :2]) * normal[..., :2]).sum(axis=2) / normal[..., 2]
    return np.dstack([pieces, origin[..., 2] - drop])


def _is_solid(corners: Floats) -> Bools:
    sides = (corners - np.roll(corners, 1, axis=1))[..., :2]
    twice_area = np.abs(sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0])
    solid: Bools = twice_area > _LEAST_WIDTH * portable.norm(sides, axis=2).max(axis=1)
    return solid


def _corners(triangles: Shape) -> Floats:
    """Each triangle's corners, anticlockwise from the one furthest west."""
    corners = shapely.get_coordinates(shapely.normalize(triangles)).reshape(-1, 4, 2)
    return corners[:, :0:-1]


def _edge_keys(ends: Ints, count: int) -> Ints:
    """One number for each pair of vertices, whichever way round it is given."""
    return np.asarray(ends.min(axis=1) * count + ends.max(axis=1))


def _keys(pairs: Floats) -> np.ndarray:
    """One sortable number for each x and y."""
    return pairs[..., 0] + 1j * pairs[..., 1]
