"""A map's lines as a directed graph, and the longest lap in it or else the longest road.

Lines are cut wherever another ends on them. Each piece makes two *arcs*, one for each direction.
This is the longest-path problem, so the search is depth first, and stops when its budget is spent.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import csgraph

from hairpin.content.tracing import polyline
from hairpin.core.math import portable
from hairpin.util.arrays import Bools, Floats, Ints
from hairpin.util.errors import InputError

TOUCHING = 0.5  # m
WIDEST_GAP = 30.0  # m from a loose end to the line that carries on from it
_MOST_NEIGHBOURS = 6  # lines that one end is joined to
_MOST_NEARBY_STEPS, _MOST_TURNS = 5_000_000, 200_000
_DIRECTION_LENGTH = 10.0  # m over which an arc's direction at its end is measured
_SHARPEST, _SHARPEST_AT_FORK = math.radians(170), math.radians(150)
_STRAIGHT_ON, _DISTINCT = math.radians(45), math.radians(30)
_TURN_COST = 60.0  # m for a turn of one radian at a fork, where the main road goes straight on
_TOO_DENSE = "too many of its lines meet in one place: export only the road that you want"

_BUDGET = 300_000  # turns tried, for laps and again for open roads
_COST_OF_A_START = 300
_LEAST_LAP = 1 / 3  # of the longest open road: a smaller loop is only a feature of that
_PARALLEL = math.radians(25)
_LANE_CHANGE = 4.0  # m along the road, on each side of a join, for each metre sideways


class Arc(NamedTuple):
    """A piece of a line, in metres along it. It runs against the line if `end` is the lesser."""

    line: int
    start: float
    end: float

    @property
    def length(self) -> float:
        return abs(self.end - self.start)

    @property
    def way(self) -> int:
        return 1 if self.end > self.start else -1

    def reversed(self) -> "Arc":
        return Arc(self.line, self.end, self.start)


class Turn(NamedTuple):
    """A way on from the end of an arc."""

    onto: int  # the next arc
    cost: float  # m
    forks: int  # a bit for each arm of a fork that it uses up, so that no path passes one twice


class Network(NamedTuple):
    arcs: list[Arc]  # `index ^ 1` is the reverse of each
    turns: list[list[Turn]]  # from each arc
    loose: list[int]  # the arcs that start where no other line touches


class _Place(NamedTuple):
    line: int
    along: float


def connect(lines: Sequence[Floats]) -> Network:
    """The network of lines whose rows begin with x and y in metres."""
    cuts = _Cuts([line[:, :2] for line in lines])
    arcs = [
        arc
        for line, places in enumerate(cuts.places)
        for piece in zip(sorted(places), sorted(places)[1:], strict=False)
        for arc in (Arc(line, *piece), Arc(line, *piece).reversed())
    ]
    nodes = [cuts.nodes[_Place(arc.line, arc.start)] for arc in arcs]
    leaving: dict[_Place, list[int]] = defaultdict(list)
    for index, node in enumerate(nodes):
        leaving[node].append(index)
    across: dict[_Place, dict[_Place, float]] = {node: {node: 0.0} for node in leaving}
    for one, other, gap in cuts.gaps:
        one, other = cuts.nodes[one], cuts.nodes[other]
        if one != other:
            across[one][other] = across[other][one] = gap
    if np.sum([len(leaving[a]) * len(leaving[b]) for a in across for b in across[a]]) > _MOST_TURNS:
        raise InputError(_TOO_DENSE)

    headings = np.array([cuts.heading(arc) for arc in arcs])
    arms = {
        node: sum(1 << arm for arm in out) if len(out) + len(across[node]) > 3 else 0
        for node, out in leaving.items()
    }
    turns: list[list[Turn]] = [[] for _ in arcs]
    for node, backs in leaving.items():
        for other, gap in across[node].items():
            forks, onward = arms[node] | arms[other], leaving[other]
            angles = np.abs(polyline.angles(-headings[backs, None], headings[onward]))
            crossroads = other == node and _is_crossroads(angles)
            for (row, column), angle in np.ndenumerate(angles):
                back, onto = backs[row], onward[column]
                # Two straights that end side by side lack only their hairpin.
                hairpin = not forks and gap > _DIRECTION_LENGTH
                if hairpin or angle < (_SHARPEST_AT_FORK if forks else _SHARPEST):
                    used = 1 << back | 1 << onto if crossroads and angle < _STRAIGHT_ON else forks
                    cost = gap + (_TURN_COST * angle * angle if forks else 0.0)
                    turns[back ^ 1].append(Turn(onto, float(cost), used))
    return Network(arcs, turns, [out[0] for out in leaving.values() if len(out) == 1])


def _is_crossroads(angles: Floats) -> bool:
    """Whether two roads cross here, so that a figure of eight may pass once along each."""
    return len(angles) == 4 and np.count_nonzero(angles > math.pi - _DISTINCT) == 4


class _Cuts:
    """The places where lines end or are met, which of them touch, and which face across a gap."""

    def __init__(self, lines: list[Floats]) -> None:
        self._lines, self._along = lines, [polyline.distances(line) for line in lines]
        self._starts = np.vstack([line[:-1] for line in lines])
        self._ends = np.vstack([line[1:] for line in lines])
        self._low = np.minimum(self._starts, self._ends).T - WIDEST_GAP
        self._high = np.maximum(self._starts, self._ends).T + WIDEST_GAP
        self._owners = np.repeat(np.arange(len(lines)), [len(line) - 1 for line in lines])
        self._spans = np.vstack([np.column_stack([one[:-1], one[1:]]) for one in self._along])
        self._steps_tried = 0

        self.places = [[0.0, float(along[-1])] for along in self._along]
        ends = [_Place(line, at) for line, places in enumerate(self.places) for at in places]
        self.nodes = DisjointSet(ends)
        self.gaps: list[tuple[_Place, _Place, float]] = []
        for end in ends:
            self._join(end)

    def heading(self, arc: Arc) -> Floats:
        """The direction in which an arc sets out."""
        points = polyline.between(self._lines[arc.line], arc.start, arc.end, self._along[arc.line])
        moves = points - points[0]
        reach = np.minimum(portable.norm(moves), _DIRECTION_LENGTH)
        return np.asarray(polyline.unit(moves[[reach.argmax()]])[0])

    def _join(self, end: _Place) -> None:
        found = self._neighbours(end)
        touching = [place for gap, place in found if gap < TOUCHING]
        for place in touching:
            self.nodes.merge(end, self._cut(place))
        for _, place in [] if touching else found:
            # A line that was drawn a little past the other is left where it comes nearest.
            own = end if place.line == end.line else self._nearest_behind(end, self._point(place))
            gap = portable.dist(self._point(own), self._point(place))
            self.gaps.append((self._cut(own), self._cut(place), gap))

    def _neighbours(self, end: _Place) -> list[tuple[float, _Place]]:
        """The nearest place on each line near an end, with its distance, nearest first."""
        x, y = point = self._point(end)
        inside = (self._low[0] < x) & (x < self._high[0]) & (self._low[1] < y) & (y < self._high[1])
        (steps,) = np.nonzero(inside & (self._owners != end.line))
        self._steps_tried += len(steps)
        if self._steps_tried > _MOST_NEARBY_STEPS:
            raise InputError(_TOO_DENSE)
        share, gaps = polyline.project(point, self._starts[steps], self._ends[steps])
        along = self._spans[steps, 0] + share * np.diff(self._spans[steps])[:, 0]
        order = np.argsort(gaps, kind="stable")
        firsts = order[np.unique(self._owners[steps[order]], return_index=True)[1]]
        found = [
            (float(gaps[at]), _Place(int(self._owners[steps[at]]), float(along[at])))
            for at in firsts
        ]
        length = float(self._along[end.line][-1])
        other_end = _Place(end.line, length - end.along)
        if (gap := portable.dist(point, self._point(other_end))) < length / 4:
            found.append((gap, other_end))
        return sorted(one for one in found if one[0] <= WIDEST_GAP)[:_MOST_NEIGHBOURS]

    def _nearest_behind(self, end: _Place, point: Floats) -> _Place:
        along = self._along[end.line]
        back = np.linspace(0, min(WIDEST_GAP, along[-1] / 4), 121)
        where = end.along - back if end.along else back
        gaps = portable.norm(polyline.at(where, along, self._lines[end.line]) - point)
        return _Place(end.line, float(where[gaps.argmin()]))

    def _point(self, place: _Place) -> Floats:
        line, along = self._lines[place.line], self._along[place.line]
        return np.asarray(polyline.at(np.array([place.along]), along, line)[0])

    def _cut(self, place: _Place) -> _Place:
        """Cut a line there, unless it has a cut that will do."""
        places = self.places[place.line]
        nearest = min(places, key=lambda along: abs(along - place.along))
        if abs(nearest - place.along) < TOUCHING:
            return _Place(place.line, nearest)
        places.append(place.along)
        self.nodes.add(place)
        return place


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
