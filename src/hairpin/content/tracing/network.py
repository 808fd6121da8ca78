"""A map's lines as a directed graph: where they meet, and which turns a car can take there.

Lines are cut wherever another ends on them. Each piece makes two *arcs*, one for each direction.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from hairpin.content.tracing import polyline
from hairpin.core.math import portable
from hairpin.util.arrays import Floats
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
