"""Laying out a level's route: which way it runs, where it starts, and how wide its road is."""

from typing import Any, NamedTuple

import numpy as np

from hairpin.content.levels import markers
from hairpin.content.levels.edges import Stations
from hairpin.content.levels.fit import clear_widths, fit_route, is_passable
from hairpin.content.levels.level_file import LevelSpec
from hairpin.content.levels.search import road_paints, thinned
from hairpin.content.levels.terrain import Terrain
from hairpin.content.levels.trace import trace_road
from hairpin.content.model import Model
from hairpin.content.route import Route
from hairpin.content.tracing import polyline
from hairpin.content.track.spec import MAX_LENGTH, TrackSpec
from hairpin.content.track.survey import survey
from hairpin.core.math import portable
from hairpin.core.route import sampling
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

LONGEST = min(30_000.0, MAX_LENGTH)  # m
_SHORTEST = 10.0  # m
_NEAR_THE_ROUTE = 30.0  # m from the start's marker
_GRID, _FIRST_STRAIGHT = 30.0, 15.0  # m before the start line, and after it
_LEAD_IN, _RUN_OUT = 45.0, 15.0  # m before a stage's start line, and after its finish
_SINGLE_FILE, _LONG_LEAD_IN = 6.0, 62.0  # m of width, and the room for six cars on less
_LEAST_EXTENSION = 10.0  # m


class Layout(NamedTuple):
    spec: TrackSpec
    clear: Floats  # at each sample of its centre line, the clear road to the left and the right
    notes: tuple[str, ...]


def lay_out(terrain: Terrain, model: Model, options: LevelSpec) -> Layout:
    notes: list[str] = []
    spec = options.track and _track_as_it_is(terrain, options)
    if spec is None:
        if options.track:
            notes.append("the track's centre line is blocked, so only its course is followed")
        spec = _fitted(terrain, model, options, notes)
    line = Route(spec, terrain.ground).centre_line
    return Layout(spec, clear_widths(terrain, line), tuple(notes))


def _track_as_it_is(terrain: Terrain, options: LevelSpec) -> TrackSpec | None:
    assert options.track
    data = options.track.model_dump(mode="json")
    data["reverse"] ^= options.reverse
    if options.width is not None:
        data["width"] = options.width
        for point in data["points"]:
            point.update(width=None, left=None, right=None)
    spec = TrackSpec.from_data(data)
    return spec if is_passable(terrain, Route(spec, terrain.ground).centre_line) else None


def _fitted(terrain: Terrain, model: Model, options: LevelSpec, notes: list[str]) -> TrackSpec:
    marker = markers.find_start(model)
    start = marker.position if marker else None
    closed = options.track.closed if options.track else options.closed
    waypoints = _given_waypoints(model, options, closed)
    is_traced = waypoints is None
    if waypoints is None:
        waypoints, road = _traced(terrain, options, start)
        start = markers.find_gantry(model) if start is None else start
        if _runs_backwards(waypoints, closed, start, marker.heading if marker else None):
            waypoints = waypoints[::-1]
        notes.append("it has no route, so one was traced along its road")
    else:
        road = road_paints(terrain, waypoints)
    if options.reverse:
        waypoints = np.roll(waypoints[::-1], int(closed), axis=0)

    points, added = fit_route(terrain, waypoints, closed, road, options.width)
    names = "x", "y", "z", "left", "right"
    settings: dict[str, Any] = {
        "closed": closed,
        "extension": _LEAST_EXTENSION,
        "points": [dict(zip(names, row, strict=True)) for row in points.tolist()],
    }
    line = survey(TrackSpec.from_data(settings))[0]
    course = sampling.on_course(line)
    centre = np.column_stack([line.samples[axis][course] for axis in "xyz"])
    at = None
    if start is not None:
        gaps = portable.norm(centre - start)
        if gaps.min() <= _NEAR_THE_ROUTE:
            at = _abreast(centre, int(gaps.argmin()), start) * line.spacing
        elif marker:
            notes.append(f"its start is {gaps.min():.0f} m from the route, and is not used")
    if not closed:
        at = None if options.reverse else at
        first = points[polyline.distances(points) <= _LEAD_IN]
        lead_in = _LEAD_IN if (first[:, 3] + first[:, 4]).min() >= _SINGLE_FILE else _LONG_LEAD_IN
        settings["start"] = max(at or added[0], min(lead_in, line.length / 2))
        settings["finish"] = line.length - max(added[1], min(_RUN_OUT, line.length / 4))
    elif at is not None:
        settings["start"] = at % line.length
    elif is_traced:
        settings["start"] = _straightest(Stations(centre[:-1], closed)) * line.spacing
    return TrackSpec.from_data(settings)


def _given_waypoints(model: Model, options: LevelSpec, closed: bool) -> Floats | None:
    if options.track:
        line = survey(options.track)[0]
        rows = thinned(sampling.points(line, np.arange(0.0, line.length)), closed)
    elif options.route:
        rows = np.array(options.route)
    elif options.curve is not None:
        rows = markers.need_curve(model, options.curve)
    elif (curve := markers.find_curve(model, "route")) is not None:
        rows = curve
    else:
        return None
    rows = polyline.without_repeats(rows, 0.01)
    while closed and len(rows) > 1 and portable.dist(rows[0, :2], rows[-1, :2]) <= 0.01:
        rows = rows[:-1]
    if len(rows) < 2 + closed:
        raise InputError(f"the route needs at least {2 + closed} different points, not {len(rows)}")
    length = polyline.distances(polyline.looped(rows) if closed else rows)[-1]
    if not _SHORTEST <= length <= LONGEST:
        raise InputError(
            f"the route must be from {_SHORTEST:g} m to {LONGEST / 1000:g} km long, and this one "
            f"is {length:.6g} m: are the route and the level in metres?"
        )
    return rows


def _traced(terrain: Terrain, options: LevelSpec, start: Floats | None) -> tuple[Floats, Floats]:
    if found := trace_road(terrain, options.closed, start):
        return found
    what = "loop of road" if options.closed else "road"
    raise InputError(
        f"it has no curve named 'route', and no {what} could be traced"
        f"{'' if start is None else ' through its start'}: "
        "draw a route with `hairpin edit`, or give route= to hp.load_level"
        + ". For a road with two ends, say that it is not closed"
        * options.closed
    )


def _runs_backwards(
    points: Floats, closed: bool, start: Floats | None, heading: float | None
) -> bool:
    """A stage runs from its start, and a lap the way that its start faces, or anticlockwise."""
    nearest = 0 if start is None else int(portable.norm(points - start).argmin())
    if not closed:
        return nearest > len(points) // 2
    if heading is not None:
        ahead = polyline.unit((points[(nearest + 2) % len(points)] - points[nearest - 2])[:2])
        facing = portable.dot(ahead, (portable.cos(heading), portable.sin(heading)))
        if abs(facing) > 0.3:
            return bool(facing < 0)
    around = points[:, :2] - points[0, :2]
    return bool(polyline.leftward(around, np.roll(around, -1, axis=0)).sum() < 0)


def _abreast(centre: Floats, nearest: int, place: Floats) -> float:
    """The row of `centre`, with a fraction, that is abreast of a place."""
    first = min(nearest, len(centre) - 2)
    step = (centre[first + 1] - centre[first])[:2]
    return first + float(portable.dot((place - centre[first])[:2], step) / portable.dot(step, step))


def _straightest(stations: Stations) -> int:
    """The station with the straightest road for the grid behind it, and a little ahead."""
    reach = (_GRID + _FIRST_STRAIGHT) / 2
    bends = np.ascontiguousarray(stations.around(np.abs(stations.curvature), reach)).sum(axis=1)
    gap = float(polyline.steps(stations.points[:2])[0])
    return (int(bends.argmin()) + round((reach - _FIRST_STRAIGHT) / gap)) % len(bends)
