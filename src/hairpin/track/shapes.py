"""Shapes on the map."""

from typing import Any, TypeAlias

import numpy as np
import shapely

from hairpin.base.arrays import Bools, Floats
from hairpin.track.spec import Area

Shape: TypeAlias = Any  # a shapely geometry, or an array of them

GRID = 2.0**-20  # m: every corner is a multiple of this, so shapes that meet do so exactly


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
