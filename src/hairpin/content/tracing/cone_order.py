"""Putting two rows of cones in order along the road, however they were listed.

In the Delaunay triangulation of all the cones, the triangles with corners on both sides form a
strip, which is the road. Walking along it meets each side's cones in order.
"""

from typing import NamedTuple

import numpy as np

from hairpin.content.tracing import polyline
from hairpin.core.math import portable
from hairpin.util.arrays import Floats

_WIDEST_GAP = 1.5  # times the longest step in a row, for its ends to count as joined
_LONGEST_STEP = 3.0  # times the usual distance between neighbours, or across the road
_STARTS = 5
_MOST_CONES = 0.9  # a strip that meets this share of them is the whole road
# How much longer than a strip's a list's steps are, if it is out of order.
_BEYOND_WHOLE_STRIP, _BEYOND_PART = 1.1, 2.0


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
