"""Fitting a route to a level: a smooth centre line along the road's middle, and its edges."""

from typing import NamedTuple

import numpy as np

from hairpin.content.levels.edges import SPACING, Room, Stations, inside_limit, measure, stand
from hairpin.content.levels.search import find_path, spline_through
from hairpin.content.levels.terrain import Terrain
from hairpin.content.tracing import polyline
from hairpin.content.tracing.smoothing import Smoothing, Trace, smooth_plan
from hairpin.core.math import portable
from hairpin.core.route import sampling
from hairpin.core.route.centre_line import CentreLine
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

OPEN_WIDTH = 12.0  # m, of a road that has no edges
_TWO_ABREAST = 7.0  # m: a narrow road may widen to this, however seldom it does
_FURTHEST = 24.0  # m to each side that an edge is looked for
_WIDER = 1.5  # how much wider than usual the road may get
_JUNCTION = 12.0  # m: an opening that is shorter than this is not part of the road
_ISLAND = 24.0  # m: a solid that is shorter than this stands on the road, and is not its edge
_LEAST_LENGTH = 10.0  # widths: a smaller lap is given less road, or it would shrink to fit it
_SWERVE = 3.0  # m before and after a solid over which the line keeps clear of it
_ROUNDS = 4
_CLOSE_ENOUGH = 0.4  # m from the road's middle
_ON_ROAD = 0.97  # the share of a curve that must be on the road for it to be used as it is
_SHARPEST = 0.55  # of the road's width: a tighter radius is eased
_LOOSENINGS = (1.0, 0.7, 0.45, 0.25, 0.1)
_TAPER = 0.25  # m that an edge may move in for each metre along
_LEAST_HALF_WIDTH = 0.25  # m
_POINT_EVERY = 3  # stations
_LEAD_IN, _HALF_A_CAR = 60.0, 1.0  # m

_ANY_PAINT = np.zeros((0, 4))


class Fit(NamedTuple):
    points: Floats  # rows of x, y, z, left and right
    added: tuple[float, float]  # m of road found before a stage's first point, and after its last


def fit_route(
    terrain: Terrain, waypoints: Floats, closed: bool, road: Floats, width: float | None
) -> Fit:
    """With a `width`, the line is moved only to keep that much clear of solids and kerbs."""
    stations = _curve_through(terrain, waypoints, closed, road)
    is_smooth = stations is not None
    if stations is None:
        path = Stations(find_path(terrain, waypoints, closed, road), closed)
        stations = _smoothed(terrain, path, 5.0)
    added = 0.0, 0.0
    if not closed:
        stations, added = _extended(terrain, stations, road)
    # A curve that had to be searched for was rough, so it goes by the paint whatever its width.
    painted = road if width is None or not is_smooth else _ANY_PAINT
    room = measure(terrain, stations, painted, _FURTHEST if width is None else width + 1)
    length = SPACING * len(stations.points)
    usual = min(width or max(_usual_width(room), _TWO_ABREAST), length / _LEAST_LENGTH)
    for _ in range(_ROUNDS):
        shift = _shift(stations, room.road, usual)
        gentle = np.abs(stations.curvature).max() * _SHARPEST * usual <= 1
        if is_smooth and gentle and np.abs(shift).max() <= _CLOSE_ENOUGH:
            break
        moved = stations.points.copy()
        moved[:, :2] += shift[:, None] * stations.leftward
        stations, is_smooth = _smoothed(terrain, Stations(moved, closed), usual, stations), False
        room = measure(terrain, stations, painted, usual + 1)
    table = np.column_stack([stations.points, _edges(stations, room, usual, width)])
    rows = np.linspace(
        0, len(table) - (not closed), len(table) // _POINT_EVERY, endpoint=not closed
    )
    return Fit(polyline.at(rows, np.arange(len(table), dtype=float), table).round(4), added)


def is_passable(terrain: Terrain, line: CentreLine) -> bool:
    """Whether a car can follow a centre line, as it is, from its start to its finish."""
    course = sampling.on_course(line)
    return bool(stand(terrain, _stations_of(line))[1].passable[course[:-1]].all())


def clear_widths(terrain: Terrain, line: CentreLine) -> Floats:
    """At each of a line's samples, how much of the road is clear to the left and to the right."""
    stations = _stations_of(line)
    widths = np.column_stack([line.samples["left"], line.samples["right"]])
    room = measure(terrain, stations, _ANY_PAINT, float(widths.max()) + 1).smooth
    room = np.where(stand(terrain, stations)[0].free[:, None], room, np.inf)
    room = stations.eased(np.minimum(room, widths.max() + 1), 2 * SPACING)
    room = np.vstack([room, room[:1]]) if line.closed else room
    tapered = np.column_stack([sampling.taper(line, side, _TAPER) for side in room.T])
    return np.asarray(np.minimum(widths, tapered.clip(_LEAST_HALF_WIDTH)))


def _stations_of(line: CentreLine) -> Stations:
    points = np.column_stack([line.samples[axis] for axis in "xyz"])
    return Stations(points[:-1] if line.closed else points, line.closed)


def _curve_through(
    terrain: Terrain, waypoints: Floats, closed: bool, road: Floats
) -> Stations | None:
    """The spline through the waypoints, if a car can follow it and it keeps to the road."""
    spline = spline_through(waypoints, closed)
    heights = terrain.nearest(waypoints).points[:, 2]
    if np.isnan(heights).any():
        return None
    where = np.linspace(0, spline.knots[-1], int(spline.knots[-1] / SPACING * 2) + 16)
    heights = portable.interp(where, spline.knots, np.r_[heights, heights[: int(closed)]])
    chain = np.column_stack([spline(where)[0], heights])
    floors, way = stand(terrain, Stations.along(chain[: -1 if closed else None], closed))
    if not way.passable.all() or terrain.is_road(floors, road).mean() < _ON_ROAD:
        return None
    return Stations(floors.points, closed)


def _smoothed(
    terrain: Terrain, rough: Stations, width: float, otherwise: Stations | None = None
) -> Stations:
    """The smoothest of a few curves near some points that a car can follow."""
    trace = Trace.of(rough.points, rough.closed)
    for share in _LOOSENINGS if otherwise is None else _LOOSENINGS[:3]:
        tightest = min(0.45 * width, 4.0, trace.length / 40) * share
        plan = smooth_plan(trace, Smoothing(3 * tightest, tightest, 0.3 * share))
        where = np.linspace(0, trace.length, len(plan), endpoint=not rough.closed)
        heights = portable.interp(where, trace.along, rough.points[:, 2])
        stations = Stations.along(
            _doubled(np.column_stack([plan, heights]), rough.closed), rough.closed
        )
        floors, way = stand(terrain, stations)
        if way.passable.all():
            return Stations(floors.points, rough.closed)
    if otherwise is None:
        x, y, _ = stations.points[way.passable.argmin()]
        raise InputError(f"the route is too narrow for a car near x = {x:z.0f}, y = {y:z.0f}")
    return otherwise


def _doubled(points: Floats, closed: bool) -> Floats:
    """More points on the same curve, so that the stations between them show no corners."""
    spline = spline_through(points, closed)
    where = np.linspace(0, spline.knots[-1], 4 * len(points), endpoint=not closed)
    heights = portable.interp(where, spline.knots[: len(points)], points[:, 2])
    return np.column_stack([spline(where)[0], heights])


def _extended(
    terrain: Terrain, stations: Stations, road: Floats
) -> tuple[Stations, tuple[float, float]]:
    """A stage, carried straight on past each end for as far as there is clear road."""
    ends = []
    for points in stations.points[::-1], stations.points:
        step = SPACING * polyline.unit(points[-1:, :2] - points[-5:-4, :2])
        here, found = terrain.nearest(points[-1:]), list[Floats]()
        while len(found) < _LEAD_IN / SPACING:
            place = here.points[:, :2] + step
            expected = here.ahead(place)
            here = terrain.nearest(np.column_stack([place, expected]), _HALF_A_CAR)
            if not (here.free & (abs(here.points[:, 2] - expected) < 0.1)).all():
                break
            if not terrain.is_road(here, road).all():
                break
            found.append(here.points[0])
        ends.append(np.array(found[: -int(2 * _HALF_A_CAR / SPACING)]).reshape(-1, 3))
    whole = Stations(np.vstack([ends[0][::-1], stations.points, ends[1]]), closed=False)
    return whole, (SPACING * len(ends[0]), SPACING * len(ends[1]))


def _usual_width(room: Room) -> float:
    bounded = (room.road < _FURTHEST).all(axis=1)
    return float(np.median(room.road[bounded].sum(axis=1))) if bounded.mean() > 0.5 else OPEN_WIDTH


def _shift(stations: Stations, room: Floats, width: float) -> Floats:
    """The least move to the left that leaves half the width on each side; or else to the middle."""
    left, right = stations.eased(stations.without_spikes(room, _JUNCTION), _SWERVE).T
    half = np.minimum(width, left + right) / 2
    shift = np.minimum(np.maximum(half - right, 0.0), left - half)
    inside = inside_limit(stations) / 2
    return np.asarray(np.clip(shift, -inside[:, 1], inside[:, 0]))


def _edges(stations: Stations, room: Room, usual: float, width: float | None) -> Floats:
    """The road's own edges, which take no notice of what stands on it."""
    if width is not None:
        edges = _past_islands(stations, np.minimum(room.solid, width / 2))
    else:
        edges = np.where(room.road > usual, usual / 2, np.minimum(room.road, _WIDER * usual / 2))
        edges = np.minimum(_past_islands(stations, edges), room.painted)
    edges = np.minimum(edges, inside_limit(stations))
    return stations.eased(edges, 4 * SPACING).clip(_LEAST_HALF_WIDTH)


def _past_islands(stations: Stations, edges: Floats) -> Floats:
    return stations.without_notches(stations.without_spikes(edges, _JUNCTION), _ISLAND)
