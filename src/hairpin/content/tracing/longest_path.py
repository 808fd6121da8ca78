"""The longest lap in a network of lines or, if it has none to speak of, the longest road.

That is the longest-path problem, so the search is depth first, and stops when its budget is spent.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from hairpin.content.tracing import polyline
from hairpin.content.tracing.network import TOUCHING, Arc, Network, connect
from hairpin.core.math import portable
from hairpin.util.arrays import Bools, Floats, Ints

_BUDGET = 300_000  # turns tried, for laps and again for open roads
_COST_OF_A_START = 300
_LEAST_LAP = 1 / 3  # of the longest open road: a smaller loop is only a feature of that
_PARALLEL = math.radians(25)
_LANE_CHANGE = 4.0  # m along the road, on each side of a join, for each metre sideways


class ArcPath(NamedTuple):
    arcs: list[Arc]
    closed: bool
    exhaustive: bool = True  # whether every other path was ruled out

    def reversed(self) -> "ArcPath":
        return self._replace(arcs=[arc.reversed() for arc in self.arcs[::-1]])


def longest_path(lines: Sequence[Floats], scores: Sequence[tuple[float, float]]) -> ArcPath:
    """The path with the highest score. `scores` are for a metre along each line, and against it."""
    lengths = [float(polyline.distances(line)[-1]) for line in lines]
    usable = [index for index, length in enumerate(lengths) if length > 2 * TOUCHING]
    if len(usable) < 2:
        longest = lengths.index(max(lengths))
        return ArcPath([Arc(longest, 0.0, max(lengths[longest], TOUCHING))], closed=False)
    network = connect([lines[index] for index in usable])
    arcs = [arc._replace(line=usable[arc.line]) for arc in network.arcs]
    search = _Search(network, [arc.length * scores[arc.line][arc.way < 0] for arc in arcs])
    lap, road = ([arcs[index] for index in found] for found in (search.lap(), search.road()))
    lap_length, road_length = (
        math.fsum(arc.length for arc in path if max(scores[arc.line]) > 0) for path in (lap, road)
    )
    closed = bool(lap) and lap_length >= _LEAST_LAP * road_length
    return ArcPath(lap if closed else road, closed, search.exhaustive)


def points_along(path: ArcPath, lines: Sequence[Floats]) -> Floats:
    """The rows that a path passes, where rows begin with x and y. A lap's gap is left open."""
    whole = path.arcs[:1]
    for arc in path.arcs[1:]:
        if (arc.line, arc.start) == (whole[-1].line, whole[-1].end):
            whole[-1] = whole[-1]._replace(end=arc.end)
        else:
            whole.append(arc)
    pieces = [polyline.between(lines[arc.line], arc.start, arc.end) for arc in whole]
    for one, other in pairwise([*range(len(pieces)), *([0] if path.closed and whole[1:] else [])]):
        pieces[one], pieces[other] = _eased(pieces[one], pieces[other])
    return np.vstack(pieces)


def _eased(one: Floats, other: Floats) -> tuple[Floats, Floats]:
    """Two pieces, cut back so that the join between them is no sharp step sideways."""
    gap = other[0, :2] - one[-1, :2]
    if portable.norm(gap) < TOUCHING:
        return np.vstack([one[:-1], other[0]]), other
    arriving, leaving = polyline.unit(np.array([one[-1] - one[-2], other[1] - other[0]])[:, :2])
    room = _LANE_CHANGE * abs(float(polyline.leftward(arriving, gap)))
    room -= float(portable.dot(arriving, gap)) / 2
    if room <= 0 or abs(polyline.angles(arriving, leaving)) > _PARALLEL:
        return one, other
    first, second = (float(polyline.distances(piece)[-1]) for piece in (one, other))
    return (
        polyline.between(one, 0.0, first - min(room, first / 3)),
        polyline.between(other, min(room, second / 3), second),
    )


class _Search:
    def __init__(self, network: Network, scores: list[float]) -> None:
        self._network, self._scores = network, scores
        # The likeliest turns come first, so that a search which is cut short has a good path.
        self._turns = [
            sorted(turns, key=lambda turn: (scores[turn.onto] <= 0, turn.cost))
            for turns in network.turns
        ]
        self._budget, self._best = 0, (-math.inf, list[int]())
        self.exhaustive = True

    def lap(self) -> list[int]:
        """Every lap through the best arc is tried, and then that arc is left out."""
        self._budget, self._best = _BUDGET, (-math.inf, [])
        pairs = [(arc, turn.onto) for arc, turns in enumerate(self._turns) for turn in turns]
        links, left = np.array(pairs, int).reshape(-1, 2), np.ones(len(self._scores), bool)
        while self._budget > 0:
            links = _on_loops(links[left[links].all(axis=1)], len(left))
            left = np.isin(np.arange(len(left)), links)
            scores = np.where(left, self._scores, 0.0)
            first = int(scores.argmax())
            if scores[first] <= 0 or scores.clip(0).sum() <= self._best[0]:
                return self._best[1]
            self._explore(first, left, closed=True)
            left[first] = False
            self._budget -= _COST_OF_A_START
        self.exhaustive = False
        return self._best[1]

    def road(self) -> list[int]:
        count = len(self._scores)
        self._budget, self._best = _BUDGET, (max(self._scores), [int(np.argmax(self._scores))])
        unreached = set(range(count)) - {turn.onto for turns in self._turns for turn in turns}
        starts = sorted(unreached.union(self._network.loose))
        for first in sorted(starts, key=lambda arc: -self._scores[arc]):
            self._explore(first, np.ones(count, bool), closed=False)
        return self._best[1]

    def _explore(self, first: int, allowed: Bools, closed: bool) -> None:
        """Try the paths that begin with one arc, with a share of the budget that is left."""
        least_budget = self._budget * 3 // 4
        path, stack = [first], [(iter(self._turns[first]), self._scores[first], 0)]
        seen: dict[tuple[int, int], float] = {}  # the best score on an arc, past the same forks
        while stack:
            turns, score, passed = stack[-1]
            turn = next(turns, None)
            if turn is None:
                del stack[-1], path[-1]
                continue
            if self._budget <= least_budget:
                self.exhaustive = False
                return
            self._budget -= 1
            if turn.forks & passed or not allowed[turn.onto]:
                continue
            score, passed = score - turn.cost, passed | turn.forks
            if turn.onto != first:
                score += self._scores[turn.onto]
                if seen.get((turn.onto, passed), -math.inf) >= score:
                    continue
                seen[turn.onto, passed] = score
                path.append(turn.onto)
                stack.append((iter(self._turns[turn.onto]), score, passed))
            if (turn.onto == first) == closed and score > self._best[0]:
                self._best = score, path.copy()


def _on_loops(links: Ints, count: int) -> Ints:
    """Those links from arc to arc that are part of some loop."""
    graph = sparse.coo_array((np.ones(len(links)), tuple(links.T)), shape=(count, count))
    parts = csgraph.connected_components(graph, connection="strong")[1][links]
    return np.asarray(links[parts[:, 0] == parts[:, 1]])
