"""Loose line segments, joined end to end. That is how a curve leaves a modelling program."""

from bisect import bisect
from collections import defaultdict

import numpy as np

from hairpin.core.math import portable
from hairpin.util.arrays import Floats


def longest_polyline(segments: Floats) -> Floats | None:
    """The rows of x, y, z along the longest chain of segments, each of which is two such rows.

    It runs the way that most of them do. A loop starts with its first segment, and ends there too.
    """
    points, numbers = np.unique(segments.reshape(-1, 3) + 0.0, axis=0, return_inverse=True)
    ends = [(a, b) for a, b in numbers.reshape(-1, 2).tolist() if a != b]
    unused: dict[int, list[int]] = defaultdict(list)  # the segments that meet at each point
    for segment, pair in enumerate(ends):
        for point in pair:
            unused[point].append(segment)
    loose = [point for point, meeting in unused.items() if len(meeting) % 2]
    chains = []
    for start in loose + [first for first, _ in ends]:
        if unused[start]:
            chains.append(points[_follow(start, ends, unused)])
    return max(chains, key=lambda rows: portable.norm(np.diff(rows, axis=0)).sum(), default=None)


def _follow(start: int, ends: list[tuple[int, int]], unused: dict[int, list[int]]) -> list[int]:
    """Where a curve crosses itself, take the segment that comes next in the file."""
    chain, segment, forwards = [start], -1, 0
    while meeting := unused[chain[-1]]:
        segment = meeting.pop(bisect(meeting, segment) % len(meeting))
        first, second = ends[segment]
        forwards += 1 if first == chain[-1] else -1
        chain.append(second if first == chain[-1] else first)
        others = unused[chain[-1]]
        del others[bisect(others, segment) - 1]
    return chain if forwards >= 0 else chain[::-1]
