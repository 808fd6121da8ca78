"""Cutting an exact line that runs on past its start, as a simulator's log does, to one lap.

Unlike `laps`, which searches a noisy path for its best lap and moves its points, this keeps whole
rows with their widths, works at any scale, and costs next to nothing on an ordinary table.
"""

from typing import NamedTuple

import numpy as np

from hairpin.content.tracing import polyline
from hairpin.core.math import portable
from hairpin.util.arrays import Floats

_SAME_WAY = 0.9  # the cosine of the angle between two passes
_SHORTEST_LAP = 6  # widths
_MOST_SAMPLES = 1_000_000


class FirstLap(NamedTuple):
    size: int  # in points
    drift: Floats  # how far beside and above its start it ends


def first_lap(points: Floats, width: float) -> FirstLap | None:
    """The first lap of rows of x, y, z, if all that follows stays on the same road.

    Heights count, so a spiral ramp is not cut, and so does direction, so a crossing isn't either.
    """
    moves = np.diff(points, axis=0)
    steps = portable.norm(moves)
    along, forward = np.r_[0, np.cumsum(steps)], moves / steps[:, None]
    ahead = portable.dot(points - points[0], forward[0])
    aside = points - points[0] - ahead[:, None] * forward[0]
    nearest = (ahead[1:] >= -steps / 2) & (ahead[:-1] < -steps / 2)
    on_road = (portable.norm(aside[1:, :2]) < width / 2) & (abs(aside[1:, 2]) < width / 4)
    same_way = (portable.dot(forward, forward[0]) > _SAME_WAY) & (along[1:] > _SHORTEST_LAP * width)
    passes = 1 + np.flatnonzero(nearest & on_road & same_way)
    if not len(passes) or (size := int(passes[0])) == len(points) - 1:
        return None
    from scipy.spatial import KDTree

    even = np.linspace(0, along[size], min(int(4 * along[size] / width), _MOST_SAMPLES))
    road = polyline.at(even, along, points)
    strays = KDTree(road).query(points[size:], distance_upper_bound=width)[0] > width
    return None if np.any(strays) else FirstLap(size, aside[size])
