"""`Cells`: the places where a car could stand, as a graph on a square lattice.

A square has a cell for each deck, so a bridge and the road beneath it are apart. Weights are whole
numbers and ties are broken here, so that a shortest path is the same on every machine.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from hairpin.content.levels.terrain import Floors, Terrain, compare
from hairpin.core.math import portable
from hairpin.util.arrays import Bools, Floats, Ints

TILE = 8.0  # m: cells are made a tile at a time
_FINEST, _MOST_SQUARES = 0.5, 1_000_000  # m; more squares than this are made larger
_UNIT = 0.01  # m: of a weight
_MARKING = 0.75  # m: paint that is narrower than twice this is a marking on the road
_ROW = 1 << 32
_STEPS = ((1, 0), (0, 1), (1, 1), (1, -1))


def tiles_near(places: Floats, reach: float) -> Ints:
    """The column and row of each tile that may be within `reach` of any row of x and y."""
    tiles = np.unique(np.floor(places[:, :2] / TILE).astype(np.int64), axis=0)
    count = math.ceil(reach / TILE)
    for step in (1, 0), (0, 1):
        shifts = np.arange(-count, count + 1)[:, None] * step
        tiles = np.unique((tiles[:, None] + shifts).reshape(-1, 2), axis=0)
    return tiles


class Cells:
    """The cells of some tiles, in order of x. `road` has the paints that count as road."""

    def __init__(self, terrain: Terrain, tiles: Ints, road: Floats) -> None:
        across = max(min(int(TILE / _FINEST), math.isqrt(_MOST_SQUARES // len(tiles))), 1)
        self.size = TILE / across
        within = np.indices((across, across)).reshape(2, -1).T
        squares = (tiles[:, None] * across + within).reshape(-1, 2)
        rows, decks = zip(*terrain.decks((squares + 0.5) * self.size, self.size / 2), strict=True)
        keys = (squares[:, 0] * _ROW + squares[:, 1])[np.concatenate(rows)]
        order = np.argsort(keys, kind="stable")
        floors = Floors._make(map(np.concatenate, zip(*decks, strict=True))).take(order)
        self.points, self.count = floors.points, len(order)
        self.slopes = portable.norm(floors.normals[:, :2]) / floors.normals[:, 2]
        self.links, kerbs, creases = _link(keys[order], floors, len(decks))
        run = self.points[self.links[0], :2] - self.points[self.links[1], :2]
        self.graph = _graph(self.links, np.round(portable.norm(run) / _UNIT), self.count)

        neighbours = np.bincount(self.links.ravel(), minlength=self.count)
        by_kerb = np.bincount(self.links[:, kerbs].ravel(), minlength=self.count) > 0
        self.rough = by_kerb | (
            np.bincount(self.links[:, creases].ravel(), minlength=self.count) > 0
        )
        bordering = neighbours < 2 * len(_STEPS)
        beyond = self.distances(terrain.is_road(floors, road)) > _MARKING
        self.to_solid = self.distances(bordering) + self.size / 2
        """Metres from each cell to a wall, a drop or the like."""
        to_verge = (self.distances(beyond) - _MARKING).clip(0)
        self.to_edge = np.minimum(self.distances(bordering | by_kerb), to_verge)
        """Likewise, counting kerbs and other paint too. It is 0 off the road."""

    def distances(self, sources: Bools, among: Bools | None = None) -> Floats:
        """Metres from the nearest source, by way of any cells or of those `among`."""
        if not sources.any():
            return np.full(self.count, np.inf)
        one, other = self.links
        graph = self.graph if among is None else self._graph_of(among[one] & among[other])
        found = csgraph.dijkstra(graph, indices=np.flatnonzero(sources), min_only=True)
        return np.asarray(found * _UNIT)

    def groups(self, labels: Ints) -> Ints:
        """Name each connected group of cells with one label, by the first cell in it."""
        graph = self._graph_of(labels[self.links[0]] == labels[self.links[1]])
        numbers = csgraph.connected_components(graph, directed=False)[1]
        return np.asarray(np.unique(numbers, return_index=True)[1][numbers])

    def within(self, low: Floats, high: Floats) -> Ints:
        """The cells in a rectangle on the map."""
        first, last = np.searchsorted(self.points[:, 0], (low[0], high[0]))
        y = self.points[first:last, 1]
        return np.asarray(first + np.flatnonzero((y >= low[1]) & (y <= high[1])))

    def _graph_of(self, chosen: Bools) -> sparse.csr_array:
        links = self.links[:, chosen]
        run = self.points[links[0], :2] - self.points[links[1], :2]
        return _graph(links, np.round(portable.norm(run) / _UNIT), self.count)


class PathSearch:
    """The cheapest paths through some of the cells, each of which has a cost for a metre.

    A path may begin at any of `starts`, for the matching one of `fees`.
    """

    def __init__(
        self, cells: Cells, members: Ints, costs: Floats, starts: Ints, fees: Floats
    ) -> None:
        self._members = members
        part = cells.graph[members][:, members].tocoo()
        weights = np.round(part.data * (costs[part.row] + costs[part.col]) / 2)
        source = len(members)  # an extra node, which leads to each start
        rows = np.r_[part.row, np.full(len(starts), source)]
        columns = np.r_[part.col, np.searchsorted(members, starts)]
        weights = np.r_[weights, np.round(fees / _UNIT) + 1]
        graph = _matrix(weights, (rows, columns), source + 1)
        self._totals = csgraph.dijkstra(graph, indices=[source])[0]
        self._before = np.full(source + 1, -1)
        on_a_path = self._totals[rows] + weights == self._totals[columns]
        np.maximum.at(self._before, columns[on_a_path], rows[on_a_path])

    def cost(self, ends: Ints) -> Floats:
        """Of reaching each of some members. It is infinite where there is no way."""
        return np.asarray(self._totals[np.searchsorted(self._members, ends)] * _UNIT)

    def path(self, end: int) -> Ints:
        """The cells from a start to one that can be reached."""
        nodes = [int(np.searchsorted(self._members, end))]
        while (before := int(self._before[nodes[-1]])) < len(self._members):
            nodes.append(before)
        return self._members[nodes[::-1]]


def _link(keys: Ints, floors: Floors, decks: int) -> tuple[Ints, Bools, Bools]:
    """Two rows of the cells that a car can cross between; and whether by a kerb, or a crease."""
    links, kerbs, creases = [], [], []
    for east, north in _STEPS:
        wanted = keys + east * _ROW + north
        one, other = np.arange(len(keys)), np.searchsorted(keys, wanted)
        for _ in range(decks):
            there = (other < len(keys)) & (keys.take(other, mode="clip") == wanted[one])
            one, other = one[there], other[there]
            passable, kerb, crease = compare(floors.take(one), floors.take(other))
            links.append(np.array([one[passable], other[passable]]))
            kerbs.append(kerb[passable])
            creases.append(crease[passable])
            one, other = one[~passable], other[~passable] + 1
    return np.concatenate(links, axis=1), np.concatenate(kerbs), np.concatenate(creases)


def _graph(links: Ints, weights: Floats, count: int) -> sparse.csr_array:
    return _matrix(np.tile(weights, 2), (links.ravel(), links[::-1].ravel()), count)


def _matrix(weights: Floats, places: Sequence[Ints], count: int) -> sparse.csr_array:
    """SciPy's graph routines take only 32-bit indices."""
    rows, columns = (place.astype(np.int32) for place in places)
    return sparse.csr_array((weights, (rows, columns)), shape=(count, count))
