"""The centre line and widths of a road that is marked by a row of cones on each side."""

import math

import numpy as np

from hairpin.content.tracing import polyline
from hairpin.content.tracing.smoothing import Smoothing, Trace, smooth_plan
from hairpin.content.track.spec import MAX_WIDTH
from hairpin.core.math import portable
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

MAX_ROW = 20_000.0  # m
_RUNG_SPACING = 0.5  # m
_MOST_OVERHANG = 2  # rungs by which a row may outrun the other
_SMOOTHING = Smoothing(stiffest=3.0, loosest=1.5, tolerance=0.3)  # a cone's place is no more exact


def between(left: Floats, right: Floats, closed: bool) -> tuple[Floats, Floats]:
    """Points midway between two rows, in the left one's direction, and the road's width at each."""
    left, right = _evenly(left, closed), _evenly(right, closed)
    right = _in_step_with(left, right, closed)
    rungs = _rungs(left, right)
    middles = polyline.without_repeats((rungs if closed else _abreast(rungs)).mean(axis=1))
    line = smooth_plan(Trace.of(middles[:-1] if closed else middles, closed), _SMOOTHING)
    to_left, to_right = (_distance_to(row, line) for row in (left, right))
    if (to_left + to_right).max() > MAX_WIDTH:
        raise InputError(f"its two rows are over {MAX_WIDTH:g} m apart: are the cones in metres?")
    return line, np.column_stack([to_left, to_right])


def stood_back(cones: Floats, line: Floats, clearance: float) -> Floats:
    """The cones, each moved this far away from the centre line."""
    nearest = polyline.nearest(cones, line)
    return cones + clearance * polyline.unit(cones - line[nearest])


def _evenly(row: Floats, closed: bool) -> Floats:
    row = polyline.looped(row) if closed else row
    along = polyline.distances(row)
    if not 1 <= along[-1] <= MAX_ROW:
        raise InputError(
            f"a row of cones must be from 1 m to {MAX_ROW / 1000:g} km long, not {along[-1]:g} m"
        )
    return polyline.at(np.linspace(0, along[-1], int(along[-1] / _RUNG_SPACING) + 2), along, row)


def _in_step_with(left: Floats, right: Floats, closed: bool) -> Floats:
    """The right row, running the same way as the left one and starting abreast of it."""
    nearest = polyline.nearest(left, right)
    if (polyline.directions(left) * polyline.directions(right)[nearest]).sum() < 0:
        right, nearest = right[::-1], len(right) - 1 - nearest
    return polyline.looped(np.roll(right[:-1], -nearest[0], axis=0)) if closed else right


def _rungs(left: Floats, right: Floats) -> Floats:
    """Pairs of points across the road. Each step is along whichever side keeps them closer.

    Unlike pairing each point with its nearest, this can't jump to a neighbouring stretch of road.
    """
    lefts, rights, i, j = left.tolist(), right.tolist(), 0, 0
    rungs = [(lefts[0], rights[0])]
    while i + j < len(lefts) + len(rights) - 2:
        by_left = _squared_gap(lefts[i + 1], rights[j]) if i + 1 < len(lefts) else math.inf
        by_right = _squared_gap(lefts[i], rights[j + 1]) if j + 1 < len(rights) else math.inf
        i, j = (i + 1, j) if by_left < by_right else (i, j + 1)
        rungs.append((lefts[i], rights[j]))
    return np.array([*rungs[:-1:2], rungs[-1]])


def _abreast(rungs: Floats) -> Floats:
    """The rungs of a stage, less those at either end where one row goes on alone."""
    first, last = (int((rungs == rungs[end]).all(axis=2).sum(axis=0).max()) - 1 for end in (0, -1))
    first, last = (count * (count > _MOST_OVERHANG) for count in (first, last))
    return rungs[first : len(rungs) - last] if first + last < len(rungs) / 2 else rungs


def _squared_gap(one: list[float], other: list[float]) -> float:
    return portable.square(one[0] - other[0]) + portable.square(one[1] - other[1])


def _distance_to(row: Floats, points: Floats) -> Floats:
    """The row's steps are short and even, so the nearest is beside its nearest point."""
    beside = polyline.nearest(points, row[:-1])[:, None] - np.arange(2)
    step = beside % (len(row) - 1)
    return np.asarray(polyline.project(points[:, None], row[step], row[step + 1])[1].min(axis=1))
