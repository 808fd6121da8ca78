"""The centre line and widths of a road that is marked by a row of cones on each side.

The cones may be listed in any order. In their Delaunay triangulation, the triangles with corners on
both sides form a strip, which is the road. Walking along it meets each side's cones in order.
"""

import math
from typing import NamedTuple

import numpy as np

from hairpin.content.tracing import polyline
from hairpin.content.tracing.smoothing import Smoothing, Trace, smooth_plan
from hairpin.content.track.spec import MAX_WIDTH
from hairpin.core.math import portable
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

_WIDEST_GAP = 1.5  # times the longest step in a row, for its ends to count as joined
_LONGEST_STEP = 3.0  # times the usual distance between neighbours, or across the road
_STARTS = 5
_MOST_CONES = 0.9  # a strip that meets this share of them is the whole road
# How much longer than a strip's a list's steps are, if it is out of order.
_BEYOND_WHOLE_STRIP, _BEYOND_PART = 1.1, 2.0

MAX_ROW = 20_000.0  # m
_RUNG_SPACING = 0.5  # m
_MOST_OVERHANG = 2  # rungs by which a row may outrun the other
_SMOOTHING = Smoothing(stiffest=3.0, loosest=1.5, tolerance=0.3)  # a cone's place is no more exact


class Rows(NamedTuple):
    left: Floats
    right: Floats
    ring: bool
    sorted: bool


def in_order(left: Floats, right: Floats) -> Rows:
    """The rows as they are, unless the road between them passes their cones in a shorter order."""
    listed = Rows(left, right, _is_ring(left) and _is_ring(right), sorted=False)
    left, right = _distinct(left), _distinct(right)
    if min(len(left), len(right)) < 3:
        return listed
    strips, enough = _Strips(left, right), _MOST_CONES * (len(left) + len(right))
    best = strips.through(0)
    for start in range(1, _STARTS):  # the first cone may be a stray
        if _count(best) < enough:
            best = max(best, strips.through(start * len(left) // _STARTS), key=_count)
    if min(len(best.left), len(best.right)) < 3:
        return listed
    whole = _count(best) >= enough
    if _mean_step(listed) > _mean_step(best) * (_BEYOND_WHOLE_STRIP if whole else _BEYOND_PART):
        return best
    return listed._replace(ring=listed.ring or (whole and best.ring))


def facing_forward(left: Floats, right: Floats, closed: bool) -> Floats:
    """The left row, in the direction that has the other on its right."""
    across = right[polyline.nearest(left[:-1], right)] - left[:-1]
    if polyline.leftward(np.diff(left, axis=0), across).sum() <= 0:
        return left
    return np.roll(left[::-1], int(closed), axis=0)


def _is_ring(row: Floats) -> bool:
    """Whether a row of cones ends a step from where it began."""
    steps = polyline.steps(row)
    return bool(portable.dist(row[0], row[-1]) <= min(_WIDEST_GAP * steps.max(), steps.sum() / 4))


def _distinct(row: Floats) -> Floats:
    return np.asarray(row[np.sort(np.unique(row, axis=0, return_index=True)[1])])


def _count(rows: Rows) -> int:
    return len(rows.left) + len(rows.right)


def _mean_step(rows: Rows) -> float:
    return float(np.r_[polyline.steps(rows.left), polyline.steps(rows.right)].mean())


class _Strips:
    """Walks from rung to rung. A rung is the indices in `cones` of a left and a right cone."""

    def __init__(self, left: Floats, right: Floats) -> None:
        self._cones, self._lefts = np.vstack([left, right]), len(left)
        self._facing = np.r_[
            len(left) + polyline.nearest(left, right), polyline.nearest(right, left)
        ]
        across = np.median(portable.norm(self._cones[self._facing] - self._cones))
        beside = [np.sort(portable.norm(row - cone))[2] for row in (left, right) for cone in row]
        self._longest_step = _LONGEST_STEP * max(across, np.median(beside))

    def through(self, cone: int) -> Rows:
        """The strip that passes a left cone, or one close to it."""
        # Two cones that are each other's nearest across the road are a side of some triangle.
        for _ in range(self._lefts):
            if cone == (cone := int(self._facing[self._facing[cone]])):
                break
        rung = cone, int(self._facing[cone])
        rungs, ring = self._walk(rung, 1)
        if not ring:
            rungs = self._walk(rung, -1)[0][:0:-1] + rungs
        left, right = (np.array(side) for side in zip(*rungs, strict=True))
        left, right = (side[np.r_[True, np.diff(side) != 0]] for side in (left, right))
        if ring:  # it starts at the first cone listed
            left = left[:-1] if len(left) > 1 and left[0] == left[-1] else left
            left = np.roll(left, -left.argmin())
        return Rows(self._cones[left], self._cones[right], ring, sorted=True)

    def _walk(self, first: tuple[int, int], way: int) -> tuple[list[tuple[int, int]], bool]:
        """The rungs ahead or behind, and whether they come round to the first again."""
        rungs, rung = {first: None}, first
        while True:
            to_left, to_right = (self._cones[end] - self._cones for end in rung)
            ahead = way * polyline.leftward(to_left, to_right)
            (candidates,) = np.nonzero(ahead > 1e-6)
            if not len(candidates):
                return list(rungs), False
            # The triangle's third corner sees the rung at the widest angle: the least cotangent.
            cotangents = portable.dot(to_left, to_right)[candidates] / ahead[candidates]
            cone = int(candidates[cotangents.argmin()])
            on_left = cone < self._lefts
            rung = (cone, rung[1]) if on_left else (rung[0], cone)
            if portable.norm((to_left if on_left else to_right)[cone]) > self._longest_step:
                return list(rungs), False
            if rung in rungs:
                return list(rungs), rung == first
            rungs[rung] = None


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
