"""The height of the land round a road.

Each cell of road proposes a height for the points near it, by continuing its own surface. A point
takes the mean of the proposals, weighted by the inverse cube of its gap from each cell. So on the
road it has the road's own height, and between two roads it slopes smoothly from one to the other.
"""

import numpy as np
import shapely

from hairpin.content.bake.corridor import Corridor
from hairpin.content.track.shapes import as_lines, as_points, sorted_pairs
from hairpin.core.math import portable
from hairpin.core.route.sampling import read
from hairpin.util.arrays import Floats, Ints

_LEVELLING = 6.0  # m beyond the road over which its slopes die away
_SOFTNESS = 0.02  # m: keeps the weight finite on the road itself
_FAR_POINT_REACH = 25.0  # m
_YIELDING = 3.0  # m from a stage within which the spare road beyond its ends gives way
_BATCH = 5_000  # points at a time, to bound the memory in use


class Terrain:
    """The heights round some cells of road, all of one layer.

    They are known across the run-off, and round any `far_points` beyond it.
    """

    def __init__(self, corridor: Corridor, cells: Ints, far_points: Floats) -> None:
        self._corridor, self._cells = corridor, cells
        rim, verge = corridor.rim, corridor.verge
        runoff = np.maximum(rim.left - verge.left, verge.right - rim.right)
        self._reach = 2 * runoff[cells].max(axis=1)
        if len(far_points):
            chords = shapely.STRtree(as_lines(corridor.centre[cells]))
            (_, nearest), gaps = chords.query_nearest(as_points(far_points), return_distance=True)
            np.maximum.at(self._reach, nearest, 1.25 * gaps + _FAR_POINT_REACH)
        margin = (self._reach + verge.furthest[cells].max(axis=1))[:, None]
        ends = corridor.centre[cells]
        low, high = ends.min(axis=1) - margin, ends.max(axis=1) + margin
        self._tree = shapely.STRtree(shapely.box(*low.T, *high.T))

    def __call__(self, points: Floats) -> tuple[Floats, Floats]:
        """Each point's height, and its gap from the nearest verge."""
        batches = np.split(points, range(_BATCH, len(points), _BATCH))
        heights, gaps = np.concatenate([self._blend(batch) for batch in batches], axis=1)
        return heights, gaps

    def _blend(self, points: Floats) -> Floats:
        count, line = len(points), self._corridor.line
        point, cell = sorted_pairs(self._tree.query(as_points(points)))
        z, gap = self._propose(points[point], self._cells[cell])
        start, end = self._corridor.distance[self._cells[cell]].T
        fade = portable.square(np.maximum(1 - gap / self._reach[cell], 1e-4))
        weight = (end - start) * fade / portable.cube(gap + _SOFTNESS)
        # The road beyond a stage's ends may run into the stage itself, and must not dent it.
        spare = (end <= 0) | (start >= line.length - 1e-6)
        from_course = _least(gap[~spare], point[~spare], count)[point[spare]]
        weight[spare] *= portable.cube(np.minimum(from_course / _YIELDING, 1.0))
        heights = np.bincount(point, weight * z, count) / np.bincount(point, weight, count)
        return np.stack([heights, _least(gap, point, count)])

    def _propose(self, points: Floats, cells: Ints) -> tuple[Floats, Floats]:
        """The height that each cell proposes for its point, and the gap between them."""
        corridor, (first, last) = self._corridor, cells.T
        ahead, aside = self._relative(points, first)
        ahead_of_last, aside_of_last = self._relative(points, last)
        share = np.clip(ahead / np.maximum(ahead - ahead_of_last, 1e-9), 0.0, 1.0)

        def between(at_first: Floats, at_last: Floats) -> Floats:
            return at_first + (at_last - at_first) * share

        ahead, aside = between(ahead, ahead_of_last), between(aside, aside_of_last)
        left, right = (between(side[first], side[last]) for side in corridor.verge)
        inside = np.clip(aside, right, left)
        distance = between(corridor.distance[first], corridor.distance[last])
        z, grade, bank = (read(corridor.line, field, distance) for field in ("z", "grade", "bank"))
        z += grade * _levelled(ahead) + bank * (inside + _levelled(aside - inside))
        return z, portable.hypot(ahead, aside - inside)

    def _relative(self, points: Floats, samples: Ints) -> tuple[Floats, Floats]:
        """How far each point is ahead of its sample, and to its left."""
        x, y = (points - self._corridor.centre[samples]).T
        left_x, left_y = self._corridor.leftward[samples].T
        return x * left_y - y * left_x, x * left_x + y * left_y


def _least(values: Floats, owners: Ints, count: int) -> Floats:
    least = np.full(count, np.inf)
    np.minimum.at(least, owners, values)
    return least


def _levelled(beyond: Floats) -> Floats:
    return _LEVELLING * portable.tanh(beyond / _LEVELLING)
