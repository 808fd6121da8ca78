"""From rough waypoints to a path that keeps to the road, and goes round whatever stands on it."""

from contextlib import suppress
from itertools import pairwise

import numpy as np

from hairpin.content.levels.cells import TILE, Cells, PathSearch, tiles_near
from hairpin.content.levels.terrain import Terrain, alike, common_paints
from hairpin.content.route import STEEP
from hairpin.content.tracing import polyline
from hairpin.content.track.spline import Spline, smoothest
from hairpin.core.math import portable
from hairpin.core.math.portable import square
from hairpin.util.arrays import Floats, Ints
from hairpin.util.errors import InputError

_SHORTEST_LEG = 7.0  # m between the waypoints that are kept
_REACH, _REACH_SHARE, _MOST_REACH = 12.0, 0.4, 120.0  # from a leg: m, of its length, and m
_DETOUR = 30.0  # m, in place of `_REACH`
_SPUR_REACH = 5.0  # m, likewise
_SNAP = 0.6  # of a leg's reach: the most by which a path may miss a waypoint
_SQUEEZE, _SQUEEZE_COST = 1.2, 1000.0  # m from a solid, within which a car hardly fits
_MISS_COST, _HEIGHT_COST, _WRONG_DECK = 1.5, 10.0, 300.0  # m for each m², likewise, and at most
_ROOMY, _TIGHT = (
    5.0,
    2.0,
)  # m from the road's edge and from a solid, within which a metre costs more
_EDGE_COST, _SOLID_COST, _OFF_ROAD_COST, _ROUGH_COST = 8.0, 80.0, 8.0, 25.0
_STEEP_COST = 60.0
_PROBES = np.array([(x, y) for x in (-3, -1.5, 0, 1.5, 3) for y in (-3, -1.5, 0, 1.5, 3)])
_SOME = 0.2  # a share that is too large to be chance
_MOST_WAYPOINTS = 400  # at which the paint is looked at


def spline_through(waypoints: Floats, closed: bool) -> Spline:
    points = polyline.looped(waypoints) if closed else waypoints
    return smoothest(polyline.distances(points), points[:, :2], closed)


def road_paints(terrain: Terrain, waypoints: Floats) -> Floats:
    """The paints of the road that a route is meant to follow. Its points may lie beside it."""
    waypoints = waypoints[:: len(waypoints) // _MOST_WAYPOINTS + 1]
    probes = np.repeat(waypoints, len(_PROBES), axis=0)
    probes[:, :2] += np.tile(_PROBES, (len(waypoints), 1))
    if probes.shape[1] == 3:
        decks = [(np.arange(len(probes)), terrain.nearest(probes))]
    else:  # the road may be under a bridge or a roof
        decks = list(terrain.decks(probes))
    paints: Floats = np.full((len(probes), len(decks), 4), -1.0)
    for deck, (rows, floors) in enumerate(decks):
        paints[rows, deck] = terrain.paint(floors)
    paints = paints.reshape(len(waypoints), len(_PROBES), -1, 4)
    road: list[Floats] = []
    while len(paints) > _SOME * len(waypoints):
        choices = common_paints(paints.reshape(-1, 4))
        choices = [one for one in choices if not (road and terrain.is_grass(one))]
        shares = [alike(paints, one).any(axis=2).mean(axis=1) for one in choices]
        scores = [
            ((share >= _SOME).mean() + share.mean() / 2) * terrain.likeness_to_road(one)
            for one, share in zip(choices, shares, strict=True)
        ]
        if not scores or not (explained := shares[np.argmax(scores)] >= _SOME).any():
            break
        if road and explained.sum() <= _SOME * len(waypoints):
            break
        road.append(choices[np.argmax(scores)])
        paints = paints[~explained]
    return np.array(road).reshape(-1, 4)


def thinned(points: Floats, closed: bool, gap: float = _SHORTEST_LEG) -> Floats:
    """The first point, and then each that is `gap` further on. A stage keeps its last too."""
    along = polyline.distances(polyline.looped(points) if closed else points)
    gap, kept = min(gap, along[-1] / 8), [0]
    for index in range(1, len(points)):
        if along[index] - along[kept[-1]] >= gap and along[-1] - along[index] >= gap / 2:
            kept.append(index)
    return points[kept if closed else [*kept, len(points) - 1]]


def find_path(terrain: Terrain, waypoints: Floats, closed: bool, road: Floats) -> Floats:
    """Rows of x, y, z, a cell apart. A closed path doesn't repeat its first."""
    waypoints = thinned(waypoints, closed)
    spline = spline_through(waypoints, closed)
    ends = polyline.looped(waypoints) if closed else waypoints
    # Each leg may follow the curve through the waypoints, or the straight line back.
    guides = [
        np.vstack([spline(np.linspace(*knots, 7))[0], start[:2]])
        for knots, start in zip(pairwise(spline.knots), ends, strict=False)
    ]
    legs = polyline.steps(ends)
    with suppress(InputError):
        cells, path = _route(terrain, road, ends, guides, _reaches(legs, _REACH), closed)
        if cells.to_solid[path].min() >= _SQUEEZE:
            return cells.points[path]
    # The way is blocked or barely a car wide, so look further afield, as round a house.
    cells, path = _route(terrain, road, ends, guides, _reaches(legs, _DETOUR), closed)
    return cells.points[path]


def _reaches(legs: Floats, least: float) -> Floats:
    return np.clip(_REACH_SHARE * legs, least, _MOST_REACH)


def _route(
    terrain: Terrain,
    road: Floats,
    ends: Floats,
    guides: list[Floats],
    reaches: Floats,
    closed: bool,
) -> tuple[Cells, Ints]:
    tiles = [tiles_near(_filled(guide), far) for guide, far in zip(guides, reaches, strict=True)]
    router = _Router(Cells(terrain, np.unique(np.concatenate(tiles), axis=0), road))
    return router.cells, router.without_spurs(router.through(ends, guides, reaches, closed), closed)


def _filled(guide: Floats) -> Floats:
    along = polyline.distances(guide)
    return polyline.at(np.linspace(0, along[-1], int(along[-1] / TILE * 2) + 2), along, guide)


def _gaps(places: Floats, chain: Floats) -> Floats:
    """From each place to a chain of straight steps, on the map."""
    gaps = np.full(len(places), np.inf)
    for start, end in pairwise(chain[:, :2]):
        gaps = np.minimum(gaps, polyline.project(places[:, :2], start, end)[1])
    return gaps


class _Router:
    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self._costs = (
            1.0
            + _EDGE_COST * square((1 - cells.to_edge / _ROOMY).clip(0))
            + _SOLID_COST * square((1 - cells.to_solid / _TIGHT).clip(0))
            + _SQUEEZE_COST * (1 - cells.to_solid / _SQUEEZE).clip(0)
            + _OFF_ROAD_COST * (cells.to_edge == 0)
            + _STEEP_COST * (cells.slopes - STEEP).clip(0)
            + _ROUGH_COST * (1 - cells.distances(cells.rough) / _SQUEEZE).clip(0)
        )

    def through(
        self, ends: Floats, guides: list[Floats], reaches: Floats, closed: bool
    ) -> list[Ints]:
        """A path for each leg. It may end anywhere near its waypoint, and on any deck."""
        stops = [self._near(end, _SNAP * min(reaches.min(), _DETOUR)) for end in ends]
        legs = self._chain(stops, ends, guides, reaches)
        if closed:  # the whole lap has now shown which deck it starts on
            stops[0] = stops[-1] = legs[-1][-1:], np.zeros(1)
            legs = self._chain(stops, ends, guides, reaches)
        return legs

    def without_spurs(self, legs: list[Ints], closed: bool) -> Ints:
        """Search again from the middle of each leg to the next, so as to pass each waypoint by."""
        halves = [(leg[: len(leg) // 2 + 1], leg[len(leg) // 2 :]) for leg in legs]
        pieces = [] if closed else [halves[0][0][:-1]]
        for (_, one), (other, _) in pairwise([halves[-1], *halves] if closed else halves):
            cells = np.r_[one, other]
            guide = self.cells.points[np.r_[cells[:: len(cells) // 24 + 4], cells[-1]]]
            search = self._search(guide, guide, _SPUR_REACH, cells[:1], np.zeros(1), cells)
            pieces.append(search.path(cells[-1])[:-1])
        return np.concatenate(pieces if closed else [*pieces, halves[-1][1]])

    def _chain(
        self, stops: list[tuple[Ints, Floats]], ends: Floats, guides: list[Floats], reaches: Floats
    ) -> list[Ints]:
        searches, (starts, fees) = [], stops[0]
        for n, (near, misses) in enumerate(stops[1:]):
            searches.append(self._search(guides[n], guides[n][:-1], reaches[n], starts, fees, near))
            totals = searches[-1].cost(near) + misses
            if np.isinf(totals).all():
                raise InputError(
                    f"there is no way for a car from the route's point at {_place(ends[n])} to the "
                    f"one at {_place(ends[n + 1])}: a wall, a gap or a step of over 20 cm lies "
                    "between them. If the road goes a long way round, add points along it"
                )
            starts, fees = near[totals < np.inf], totals[totals < np.inf] - totals.min()
        legs = [starts[[fees.argmin()]]]
        for search in searches[::-1]:
            legs.append(search.path(legs[-1][0]))
        return legs[:0:-1]

    def _search(
        self, bound: Floats, guide: Floats, reach: float, starts: Ints, fees: Floats, ends: Ints
    ) -> PathSearch:
        """Among the cells within `reach` of `bound`. It leans towards `guide`."""
        cells = self.cells
        members = cells.within(bound[:, :2].min(axis=0) - reach, bound[:, :2].max(axis=0) + reach)
        members = members[_gaps(cells.points[members], bound) <= reach]
        members = np.unique(np.r_[members, starts, ends])
        stray = np.minimum(_gaps(cells.points[members], guide) / reach, 1.0)
        return PathSearch(cells, members, self._costs[members] + 3 * stray, starts, fees)

    def _near(self, waypoint: Floats, snap: float) -> tuple[Ints, Floats]:
        """The cells that will do for a waypoint, and what missing it by so much costs."""
        near = self.cells.within(waypoint[:2] - snap, waypoint[:2] + snap)
        offsets = self.cells.points[near, : len(waypoint)] - waypoint
        gaps = portable.norm(offsets[:, :2])
        if not (gaps <= snap).any():
            raise InputError(
                f"there is no ground to drive on near the route's point at {_place(waypoint)}: "
                "are the route and the level in the same axes and units?"
            )
        rise = np.minimum(_HEIGHT_COST * square(offsets[:, 2:]).sum(axis=1), _WRONG_DECK)
        return near[gaps <= snap], (_MISS_COST * square(gaps) + rise)[gaps <= snap]


def _place(point: Floats) -> str:
    return f"({point[0]:z.1f}, {point[1]:z.1f})"
