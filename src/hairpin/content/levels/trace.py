"""Finding a route where none is given, from the shape of the road.

A wave is sent along the road from one cell. Each connected piece of each band that it passes
through is a node, and pieces that touch are linked. That small graph, a Reeb graph, has the same
loops as the road, and its longest loop is the lap.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from hairpin.content.levels.cells import TILE, Cells, tiles_near
from hairpin.content.levels.terrain import Terrain, alike, common_paints
from hairpin.content.tracing import polyline
from hairpin.core.math import portable
from hairpin.util.arrays import Bools, Floats, Ints

_SAMPLES_ACROSS, _MOST_TRIANGLES = 400, 200_000  # looked at, to find where each paint is
_MOST_PAINTS, _MOST_REGIONS = 4, 3  # that are tried
_NARROWEST = 1.0, 0.2  # m from a road's middle to its edge; the second is for a squeeze past a hump
_WIDEST = 16.0  # m, likewise
_BAND = 5.0  # m
_SHORTEST = 40.0  # m
_LEAST_LENGTH = 5.0  # road widths: anything shorter is a yard
_NEAR_START = 15.0  # m
_BUDGET, _MOST_STARTS = 40_000, 12  # steps of the search for a loop from one node; and nodes


def trace_road(
    terrain: Terrain, closed: bool, start: Floats | None
) -> tuple[Floats, Floats] | None:
    """Waypoints along the likeliest road, and its paints. `start` is a place that it must pass."""
    places, paints = _sample(terrain)
    choices = [one for one in common_paints(paints) if not terrain.is_grass(one)]
    choices.sort(key=terrain.likeness_to_road, reverse=True)
    choices = choices[:_MOST_PAINTS]
    # A road may change from tarmac to dirt, and the last resort is all that a car can reach.
    mixtures = [choices[:count] for count in range(2, len(choices) + 1)]
    for road in [*([one] for one in choices), *mixtures, []]:
        painted = np.any([alike(paints, one) for one in road], axis=0) if road else slice(None)
        if not len(places[painted]):
            continue
        cells = Cells(terrain, tiles_near(places[painted], TILE), np.array(road))
        for region in _regions(cells, start):
            nodes = _longest_loop(cells, region) if closed else _longest_road(cells, region)
            length = polyline.distances(cells.points[nodes])[-1] if len(nodes) else 0.0
            half = float(np.median(cells.to_edge[nodes])) if len(nodes) else np.inf
            if _NARROWEST[0] <= half <= _WIDEST and length >= max(
                _SHORTEST, 2 * half * _LEAST_LENGTH
            ):
                return cells.points[nodes], np.array(road).reshape(-1, 4)
    return None


def _sample(terrain: Terrain) -> tuple[Floats, Floats]:
    """Places all over the level and their paints: on a lattice, and on the triangles themselves."""
    vertices, triangles = terrain.ground.mesh_vertices, terrain.ground.mesh_triangles
    low, high = vertices[:, :2].min(axis=0), vertices[:, :2].max(axis=0)
    step = max(float((high - low).max()) / _SAMPLES_ACROSS, 1.0)
    counts = np.ceil((high - low) / step).astype(int) + 1
    lattice = low + (np.indices(tuple(counts)).reshape(2, -1).T + 0.37) * step
    middles = vertices[triangles[:: len(triangles) // _MOST_TRIANGLES + 1]].sum(axis=1) / 3
    decks = [floors for _, floors in terrain.decks(np.vstack([lattice, middles[:, :2]]))]
    return np.vstack([one.points for one in decks]), np.vstack([*map(terrain.paint, decks)])


def _regions(cells: Cells, start: Floats | None) -> Iterator[Bools]:
    """The largest connected pieces of road, or those of them that pass the start."""
    near = start is None or portable.norm(cells.points - start) < _NEAR_START
    for narrowest in _NARROWEST:
        road = cells.to_edge >= narrowest
        groups = cells.groups(road.astype(np.int64))
        names, sizes = np.unique(groups[road & near]), np.bincount(groups, minlength=1)
        for name in names[np.argsort(-sizes[names], kind="stable")[:_MOST_REGIONS]]:
            yield groups == name


def _wave(cells: Cells, region: Bools, source: int) -> Floats:
    return cells.distances(np.arange(cells.count) == source, among=region)


def _furthest(wave: Floats) -> int:
    return int(np.where(np.isinf(wave), -1.0, wave).argmax())


def _reeb_graph(cells: Cells, region: Bools, wave: Floats) -> tuple[Ints, dict[int, list[int]]]:
    """Each cell's node, and each node's neighbours. A node is its cell furthest from any edge."""
    pieces = cells.groups(np.floor(np.where(region, wave, -_BAND) / _BAND).astype(np.int64))
    order = np.argsort(-cells.to_edge, kind="stable")
    _, first = np.unique(pieces[order], return_index=True)
    middles = np.zeros(cells.count, np.int64)
    middles[pieces[order[first]]] = order[first]
    nodes = middles[pieces]
    links = nodes[cells.links[:, region[cells.links].all(axis=0)]]
    links = np.unique(np.sort(links[:, links[0] != links[1]], axis=0), axis=1)
    neighbours = defaultdict(list)
    for one, other in links.T.tolist():
        neighbours[one].append(other)
        neighbours[other].append(one)
    return nodes, neighbours


def _longest_road(cells: Cells, region: Bools) -> list[int]:
    """From one end to the other. What is furthest from any cell is an end."""
    wave = _wave(cells, region, _furthest(_wave(cells, region, int(region.argmax()))))
    nodes, neighbours = _reeb_graph(cells, region, wave)
    path = [int(nodes[_furthest(wave)])]
    while nearer := [node for node in neighbours[path[-1]] if wave[node] < wave[path[-1]]]:
        path.append(max(nearer, key=lambda node: cells.to_edge[node]))
    return path


def _longest_loop(cells: Cells, region: Bools) -> list[int]:
    wave = _wave(cells, region, int(np.where(region, cells.to_edge, -1.0).argmax()))
    neighbours = _reeb_graph(cells, region, wave)[1]
    ends = [node for node, others in neighbours.items() if len(others) == 1]
    while ends:  # no loop goes up a dead end
        for other in neighbours.pop(end := ends.pop()):
            neighbours[other].remove(end)
            ends += [other] * (len(neighbours[other]) == 1)
    # A node counts for less where the road is narrow, so that a main road wins over a lane.
    usual = float(np.median(cells.to_edge[list(neighbours)])) if neighbours else 0.0
    worth = {node: min(float(cells.to_edge[node]), usual) for node in neighbours}
    starts = sorted(neighbours, key=lambda node: (len(neighbours[node]) < 3, node))
    forks = max(1, len([node for node in starts if len(neighbours[node]) > 2]))
    starts = starts[: forks : forks // _MOST_STARTS + 1]
    return max((_explore(neighbours, worth, node) for node in starts), default=(0.0, []))[1]


def _explore(
    neighbours: dict[int, list[int]], worth: dict[int, float], first: int
) -> tuple[float, list[int]]:
    """The best loop through one node that a depth-first search finds within its budget."""
    best: tuple[float, list[int]] = 0.0, []
    path, stack = {first: worth[first]}, [(first, iter(neighbours[first]))]
    for _ in range(max(_BUDGET, 8 * len(neighbours))):
        node, onward = stack[-1]
        following = next(onward, None)
        if following is None:
            del stack[-1], path[node]
            if not stack:
                break
        elif following not in path:
            path[following] = path[node] + worth[following]
            stack.append((following, iter(neighbours[following])))
        elif following == first and len(path) > 2 and path[node] > best[0]:
            best = path[node], list(path)
    return best
