"""A driver's plan: its line, with the most speed that is safe at each point."""

from dataclasses import dataclass, replace

import numpy as np

from hairpin.api.drivers.line import Line, neighbours, road_ends
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.racing_line.car_limits import Limits
from hairpin.content.racing_line.driver_line import Route
from hairpin.content.racing_line.path import Path, path_along
from hairpin.content.racing_line.profile import FASTEST, speed_profile
from hairpin.core.drivers.state import WAYPOINT
from hairpin.core.math import portable
from hairpin.core.route.sampling import sample_distances
from hairpin.util.arrays import Floats, Ints, Records

GRIP_USED, _BRAKING_USED = 0.975, 0.84  # by the best driver: the rest is for corrections
_LOCK_USED = 0.85  # of the tightest turn that the steering allows, likewise
_ROOMY, _NARROW = 5.0, 3.0  # m by which the road is wider than the car
_DRAWN_EVERY = 3  # waypoints


@dataclass(frozen=True, eq=False)
class Way:
    """A line, and the road along it. This is slow to find, so it is kept when a car is tuned."""

    line: Line
    path: Path  # at every `stride`th waypoint
    stride: int
    waypoints: Records  # all but what depends on the car's limits
    offsets_at_samples: Floats  # abreast of each sample of the track
    rows_at_samples: Ints


def lay_way(track: Level, line: Line, limits: Limits, stride: int = 1) -> Way:
    """A `stride` above 1 makes speeds quicker to plan, and less exact."""
    points = np.zeros(len(line.points), WAYPOINT)
    points["x"], points["y"] = line.points.T
    points["tangent_x"], points["tangent_y"] = line.tangents.T
    points["curvature"], points["offset"] = line.curvature, line.offset

    path = path_along(track, limits, line.distance, line.offset, line.curvature, line.spacing)
    # The front wheels meet a slippery patch before the car's middle, and the rear leave it after.
    path = path._replace(friction=neighbours(path.friction, 3, track.closed).min(axis=1))
    points["bank"], points["grade"], points["dip"] = path.bank, path.grade, path.dip
    points["lag"] = np.minimum(path.looseness / np.maximum(path.friction, 0.1), 4.0)
    spare = np.add(*track.widths(line.distance)) - 2 * limits.half_track
    points["narrowness"] = np.clip((_ROOMY - spare) / (_ROOMY - _NARROW), 0.0, 1.0)

    start, end = road_ends(track)
    evenly = start + (end - start) * np.arange(len(points)) / len(points)
    points["row_here"] = _rows_abreast(track, line, evenly)
    places, period = sample_distances(track.centre_line), track.length if track.closed else None
    offsets = portable.interp(places, line.distance, line.offset, period)
    return Way(
        line, _thinned(path, stride), stride, points, offsets, _rows_abreast(track, line, places)
    )


def _thinned(path: Path, stride: int) -> Path:
    rows = np.arange(0, len(path.step), stride)
    thinned = Path._make(part[rows] if isinstance(part, np.ndarray) else part for part in path)
    return thinned._replace(step=np.add.reduceat(path.step, rows))


def _rows_abreast(track: Level, line: Line, places: Floats) -> Ints:
    if track.closed:
        places = line.distance[0] + (places - line.distance[0]) % track.length
    return np.minimum(np.searchsorted(line.distance, places), len(line.distance) - 1)


def write_plan(plan: Records, way: Way, spec: CarSpec, gravity: float) -> None:
    """Fill in a `WAYPOINT` for each point of the way."""
    plan.view(np.uint8)[:] = way.waypoints.view(np.uint8)  # far faster than field by field
    limits = Limits.of(spec)
    plan["grip_share"] = _fill_in(share := limits.share_at(way.path.curvature), way)
    # Wheels that are turned far pull across the car, and have little lock left to correct with.
    # Where there is no room to run wide, it counts on only cos² of their angle.
    tan_steer = way.path.curvature * spec.wheelbase
    share = share / (1 + plan["narrowness"][:: way.stride] * tan_steer * tan_steer)
    distance = way.line.distance
    at_the_end = distance[:: way.stride] > distance[-way.stride] - 2 * spec.body.length
    profile = speed_profile(
        way.path,
        replace(limits, turns=_LOCK_USED * limits.turns),
        gravity=gravity,
        cornering=GRIP_USED,
        braking=_BRAKING_USED,
        cap=None if way.path.closed else np.where(at_the_end, 0.0, FASTEST),
        grip_share=share,
    )
    plan["speed"], plan["expected"] = _fill_in(profile.ceiling, way), _fill_in(profile.speed, way)


def _fill_in(values: Floats, way: Way) -> Floats:
    """From a value for each row of a way's path, to one for each of its waypoints."""
    rises = np.diff(values, append=values[0 if way.path.closed else -1])
    shares = np.arange(way.stride) / way.stride
    return np.asarray(values + shares[:, None] * rises).T.ravel()[: len(way.waypoints)]


def route_of(line: Line, plan: Records) -> Route:
    drawn = slice(None, None, _DRAWN_EVERY)
    return Route(line.distance[drawn], line.offset[drawn], plan["expected"][drawn].copy())
