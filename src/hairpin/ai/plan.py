"""A driver's plan: its line, with the most speed that is safe at each point."""

import numpy as np

from hairpin.ai.limits import Limits, tightest_turn
from hairpin.ai.line import Line, neighbours, road_ends, smooth
from hairpin.ai.racing_line.path import path_along
from hairpin.ai.racing_line.profile import FASTEST, Profile, speed_profile
from hairpin.ai.state import GRIP_USED, WAYPOINT
from hairpin.base.arrays import Floats, Records
from hairpin.car.spec import CarSpec
from hairpin.track.route import Route
from hairpin.track.sampling import read
from hairpin.track.track import Track

_WIDEST_LANE = 4.5  # m from the line: enough to get round anything
_EDGE_MARGIN = 0.9  # m between the car's side and the edge, in the outermost lanes
_BRAKING_USED = 0.85
_DRAWN_EVERY = 3  # waypoints


def make_plan(track: Track, line: Line, spec: CarSpec, gravity: float) -> Records:
    """A `WAYPOINT` for each point of the line."""
    plan = np.zeros(len(line.points), WAYPOINT)
    plan["x"], plan["y"] = line.points.T
    plan["tangent_x"], plan["tangent_y"] = line.tangents.T
    plan["curvature"], plan["offset"] = line.curvature, line.offset
    plan["bank"] = read(track._line, "bank", line.distance)
    plan["grade"] = read(track._line, "grade", line.distance)

    left, right = track.widths(line.distance)
    plan["room_left"] = _room(line, spec, left - line.offset, 1.0, track.closed)
    plan["room_right"] = _room(line, spec, right + line.offset, -1.0, track.closed)
    plan["speed"], plan["expected"] = _speeds(track, line, spec, gravity, 0.0)[:2]
    plan["speed_left"] = _speeds(track, line, spec, gravity, plan["room_left"]).ceiling
    plan["speed_right"] = _speeds(track, line, spec, gravity, -plan["room_right"]).ceiling

    start, end = road_ends(track)
    evenly = start + (end - start) * np.arange(len(plan)) / len(plan)
    if track.closed:
        evenly = line.distance[0] + (evenly - line.distance[0]) % track.length
    plan["row_here"] = np.minimum(np.searchsorted(line.distance, evenly), len(plan) - 1)
    return plan


def route_of(line: Line, plan: Records) -> Route:
    drawn = slice(None, None, _DRAWN_EVERY)
    return Route(line.distance[drawn], line.offset[drawn], plan["expected"][drawn].copy())


def _room(line: Line, spec: CarSpec, to_edge: Floats, side: float, closed: bool) -> Floats:
    """How far a lane may lie to one side: on the road, and no tighter than the car can turn."""
    radius = 1 / np.maximum(side * line.curvature, 1e-6)
    least_radius = 1 / max(tightest_turn(spec, np.zeros(1))[0], 1e-3)
    # In a tight corner the rear wheels run inside the front ones.
    sweep = np.abs(line.curvature) * spec.wheelbase**2 / 2
    room = to_edge - spec.body.width / 2 - _EDGE_MARGIN - sweep
    room = np.clip(np.minimum(room, 0.6 * (radius - 1.2 * least_radius)), 0.0, _WIDEST_LANE)
    return smooth(neighbours(room, 16, closed).min(axis=1), 8, closed)


def _speeds(
    track: Track, line: Line, spec: CarSpec, gravity: float, lane: Floats | float
) -> Profile:
    limits, stretch = Limits.of(spec), 1 - line.curvature * lane
    path = path_along(
        track,
        limits,
        line.distance,
        line.offset + lane,
        line.curvature / stretch,
        line.spacing * stretch,
    )
    # The front wheels meet a slippery patch before the car's middle, and the rear leave it after.
    path = path._replace(friction=neighbours(path.friction, 3, track.closed).min(axis=1))
    at_the_end = line.distance > line.distance[-1] - 2 * spec.body.length
    cap = None if track.closed else np.where(at_the_end, 0.0, FASTEST)
    return speed_profile(
        path, limits, gravity=gravity, cornering=GRIP_USED, braking=_BRAKING_USED, cap=cap
    )
