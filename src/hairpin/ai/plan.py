"""A driver's plan: its line, with the most speed that is safe at each point."""

import numpy as np

from hairpin.ai.limits import Limits
from hairpin.ai.line import Line, neighbours, road_ends
from hairpin.ai.racing_line.path import path_along
from hairpin.ai.racing_line.profile import FASTEST, speed_profile
from hairpin.ai.state import WAYPOINT
from hairpin.base.arrays import Records
from hairpin.car.spec import CarSpec
from hairpin.track.route import Route
from hairpin.track.track import Track

GRIP_USED, _BRAKING_USED = 0.975, 0.84  # by the best driver: the rest is for corrections
_DRAWN_EVERY = 3  # waypoints


def make_plan(track: Track, line: Line, spec: CarSpec, gravity: float) -> Records:
    """A `WAYPOINT` for each point of the line."""
    plan = np.zeros(len(line.points), WAYPOINT)
    plan["x"], plan["y"] = line.points.T
    plan["tangent_x"], plan["tangent_y"] = line.tangents.T
    plan["curvature"], plan["offset"] = line.curvature, line.offset

    limits = Limits.of(spec)
    path = path_along(track, limits, line.distance, line.offset, line.curvature, line.spacing)
    # The front wheels meet a slippery patch before the car's middle, and the rear leave it after.
    path = path._replace(friction=neighbours(path.friction, 3, track.closed).min(axis=1))
    plan["bank"], plan["grade"], plan["dip"] = path.bank, path.grade, path.dip
    plan["lag"] = np.minimum(path.looseness / np.maximum(path.friction, 0.1), 4.0)

    at_the_end = line.distance > line.distance[-1] - 2 * spec.body.length
    cap = None if track.closed else np.where(at_the_end, 0.0, FASTEST)
    plan["speed"], plan["expected"] = speed_profile(
        path, limits, gravity=gravity, cornering=GRIP_USED, braking=_BRAKING_USED, cap=cap
    )[:2]

    start, end = road_ends(track)
    evenly = start + (end - start) * np.arange(len(plan)) / len(plan)
    if track.closed:
        evenly = line.distance[0] + (evenly - line.distance[0]) % track.length
    plan["row_here"] = np.minimum(np.searchsorted(line.distance, evenly), len(plan) - 1)
    return plan


def route_of(line: Line, plan: Records) -> Route:
    drawn = slice(None, None, _DRAWN_EVERY)
    return Route(line.distance[drawn], line.offset[drawn], plan["expected"][drawn].copy())
