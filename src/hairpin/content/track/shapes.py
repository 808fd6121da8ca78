"""Shapes on the map.

Shapely finds the points of an arc with the system's sine, and lists some results in an order that
depends on the system's sort. So arcs are rounded to `GRID`, and such lists are sorted.
"""

import math
from typing import Any, TypeAlias

import numpy as np
import shapely

from hairpin.content.track.spec import Area
from hairpin.core.math import portable
from hairpin.util.arrays import Bools, Floats, Ints

Shape: TypeAlias = Any  # a shapely geometry, or an array of them

GRID = 1 / 2**20  # m: every corner is a multiple of this, so shapes that meet do so exactly
_SMALL_SHAPE = 400  # corners
_FEW_POINTS = 200
_CIRCLE_CORNERS = 64


def snap(points: Floats | float) -> Floats:
    return np.asarray(np.round(points / GRID) * GRID)


def area_shape(area: Area) -> Shape:
    """An area's or a patch's polygon. An outline that crosses itself gives all that it encloses."""
    if area.centre is not None and area.radius is not None:
        angle = np.arange(_CIRCLE_CORNERS) * (-2 * np.pi / _CIRCLE_CORNERS)
        outward = np.column_stack([portable.cos(angle), portable.sin(angle)])
        return shapely.Polygon(area.radius * outward + area.centre)
    return shapely.make_valid(
        shapely.Polygon(area.outline), method="structure", keep_collapsed=False
    )


def grown(shapes: Shape, distance: Any, join_style: Any = "round") -> Shape:
    """All that lies within a distance of each shape. A negative distance shrinks it."""
    exact = shapely.buffer(shapes, distance, quad_segs=4, join_style=join_style, mitre_limit=2)
    # The second call stops later operations from rounding their results too.
    return shapely.set_precision(shapely.set_precision(exact, GRID), 0)


def united(shapes: Shape) -> Shape:
    """The union of some shapes. Neighbours in the list are joined first, which is quickest."""
    parts = list(shapes) or [shapely.Polygon()]
    while len(parts) > 1:
        paired = len(parts) // 2 * 2
        parts[:paired] = shapely.union(parts[:paired:2], parts[1:paired:2])
    return parts[0]


def sorted_pairs(pairs: Ints) -> tuple[Ints, Ints]:
    """The two rows of indices that a tree's query gives, in rising order."""
    keys = np.sort(pairs[0].astype(np.int64) << 32 | pairs[1])
    return keys >> 32, keys & 0xFFFFFFFF


def sorted_rows(rows: Floats) -> Floats:
    """Triangles or pieces of line, in the order of their coordinates."""
    return rows[np.lexsort(rows.T.reshape(math.prod(rows.shape[1:]), len(rows))[::-1])]


def filleted(shape: Shape, radius: float) -> Shape:
    """Fill each hole, slit and notch that a circle of this radius would not fit in."""
    closed = grown(grown(shape, radius), -1.05 * radius)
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
    order = np.argsort(points[:, np.ptp(points, axis=0).argmax()], kind="stable")
    for half in np.array_split(order, 2):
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
