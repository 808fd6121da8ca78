"""Where a chain of straight steps meets itself. Every track asks, so it uses only NumPy.

Step n runs from point n to the next, and points are rows of x and y.
"""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from hairpin.util.arrays import Bools, Floats, Ints

_BATCH = 1_000_000  # pairs at a time, to bound the memory in use
_ROUNDING = 1e-15  # above the relative error of a 2 × 2 determinant of differences


def near_steps(points: Floats) -> Iterator[Ints]:
    """Each pair of steps whose bounding boxes touch: batches of two rows, the earlier step first.

    A cell of the spatial hash is as large as any step, so only neighbouring cells are compared.
    """
    low, high = np.minimum(points[:-1], points[1:]), np.maximum(points[:-1], points[1:])
    cells = ((low - low.min(axis=0)) / (1.01 * (high - low).max())).astype(np.int64)
    column = cells[:, 1].max() + 3
    keys = cells[:, 0] * column + cells[:, 1]
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    # Each step is paired with a run of later ones in its column, and with a run in the next.
    starts = np.r_[1 : len(keys) + 1, np.searchsorted(keys, keys + column - 1)]
    counts = np.searchsorted(keys, np.r_[keys + 1, keys + column + 1], "right") - starts
    for runs in np.array_split(np.arange(len(counts)), 1 + counts.sum() // _BATCH):
        each = counts[runs]
        partners = np.arange(each.sum()) + np.repeat(starts[runs] - each.cumsum() + each, each)
        one, other = order[np.repeat(runs % len(keys), each)], order[partners]
        touch = ((low[one] <= high[other]) & (low[other] <= high[one])).all(axis=1)
        yield np.sort([one[touch], other[touch]], axis=0)


def steps_meet(points: Floats, pairs: Ints) -> Bools:
    """Whether each pair from `near_steps` crosses or touches. The answer is exact."""
    (a, c), (b, d) = points[pairs], points[pairs + 1]
    return (_side(a, b, c) * _side(a, b, d) <= 0) & (_side(c, d, a) * _side(c, d, b) <= 0)


def _side(starts: Floats, ends: Floats, points: Floats) -> Floats:
    """1 for a point to the left of its line, -1 for one to the right, and 0 for one on it."""
    products = (ends - starts) * (points - starts)[:, ::-1]
    areas = products[:, 0] - products[:, 1]
    sides: Floats = np.sign(areas)
    for n in np.flatnonzero(np.abs(areas) <= _ROUNDING * np.abs(products).sum(axis=1)):
        x0, y0, x1, y1, x, y = map(Fraction, (*starts[n], *ends[n], *points[n]))
        area = (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)
        sides[n] = (area > 0) - (area < 0)
    return sides
