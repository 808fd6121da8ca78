"""Shapes on the map."""

from typing import Any, TypeAlias

import numpy as np
import shapely

from hairpin.base.arrays import Bools, Floats
from hairpin.track.spec import Area

Shape: TypeAlias = Any  # a shapely geometry, or an array of them

GRID = 2.0**-20  # m: every corner is a multiple of this, so shapes that meet do so exactly
_SMALL_SHAPE = 400  # corners
_FEW_POINTS = 200


def snap(points: Floats) -> Floats:
    return np.round(points / GRID) * GRID


def area_shape(area: Area) -> Shape:
    """An area's or a patch's polygon. An outline that crosses itself gives all that it encloses."""
    if area.centre is not None and area.radius is not None:
        return shapely.Point(area.centre).buffer(area.radius, quad_segs=16)
    return shapely.make_valid(
        shapely.Polygon(area.outline), method="structure", keep_collapsed=False
    )


def filleted(shape: Shape, radius: float) -> Shape:
    """Fill each hole, slit and notch that a circle of this radius would not fit in."""
    closed = shape.buffer(radius, quad_segs=4).buffer(-1.05 * radius, quad_segs=4)
    return shapely.union(shape, closed)  # which keeps the rest of the outline exactly as it was


def within(shape: Shape, points: Floats) -> Bools:
    """Whether each point is in a polygon or on its edge.

    The usual test counts the edges that a ray from the point crosses, and a long, winding track has
    very many. So the points are halved until the part of the shape round them is small.
    """
    if len(points) <= _FEW_POINTS or shapely.get_num_coordinates(shape) <= _SMALL_SHAPE:
        shapely.prepare(shape)
        return np.asarray(shapely.intersects_xy(shape, points))
    inside = np.empty(len(points), bool)
    for half in np.array_split(np.argsort(points[:, np.ptp(points, axis=0).argmax()]), 2):
        near = points[half]
        box = shapely.box(*near.min(axis=0) - 1, *near.max(axis=0) + 1)
        inside[half] = within(shape.intersection(box), near)
    return inside


def as_points(rows: Floats) -> Shape:
    return shapely.points(rows)


def as_lines(rows: Floats) -> Shape:
    """A line through each row of points."""
    return shapely.linestrings(rows)


def border(shape: Shape) -> Floats:
    """The straight pieces of a polygon's outline and holes, as pairs of x, y."""
    return segments(shapely.get_rings(shapely.get_parts(shape)))


def segments(lines: Shape) -> Floats:
    """The straight pieces of some lines, as pairs of x, y."""
    corners, owner = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    pairs = snap(np.stack([corners[:-1], corners[1:]], axis=1))
    real: Bools = (owner[:-1] == owner[1:]) & (pairs[:, 0] != pairs[:, 1]).any(axis=1)
    return pairs[real]
