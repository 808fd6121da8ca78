"""The line that a driver follows, as evenly spaced points."""

import math
from dataclasses import dataclass

import numpy as np

from hairpin.content.level import Level
from hairpin.content.racing_line.solve import SolvedLine
from hairpin.content.track.spline import smoothest
from hairpin.core.math import portable
from hairpin.core.route.sampling import sample_distances
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

_SPACING, _FEWEST_POINTS = 1.0, 400  # m; a model-sized track gets closer points
_KNOT_EVERY = 3  # points: a curve through fewer is smoother
_SAME_PLACE = 1e-3  # m
_STRAY = 3.0  # m beyond the edge: room for a line that uses the kerbs


@dataclass(frozen=True, eq=False)
class Line:
    """Each array has a row for each point. A closed line doesn't repeat its first."""

    points: Floats  # x and y
    tangents: Floats
    curvature: Floats
    distance: Floats  # along the track; it rises, and may run past a lap's ends
    offset: Floats
    spacing: float


def middle_line(track: Level) -> Line:
    """The middle of the road, which a surveyed centre line may not be."""
    start, end = road_ends(track)
    count = math.ceil((end - start) / (_KNOT_EVERY * _spacing(track)))
    distance = np.linspace(start, end, count, endpoint=not track.closed)
    left, right = track.widths(distance)
    offset = smooth((left - right) / 2, 3, track.closed)
    return resample(track, track.point(distance, offset)[:, :2], distance)


def line_through(track: Level, points: Floats) -> Line:
    """A smooth line through points that run once round the track, or along all of a stage."""
    steps = portable.norm(np.diff(points[:, :2], axis=0))
    points = points[np.append(True, steps > _SAME_PLACE)]
    distance, offset, near = np.empty(len(points)), np.empty(len(points)), None
    for n, point in enumerate(points):
        near, offset[n] = track.locate(point, near)[:2]
        distance[n] = near
    left, right = track.widths(distance)
    if (stray := np.maximum(offset - left, -right - offset)).max() > _STRAY:
        x, y = points[stray.argmax(), :2]
        raise InputError(
            f"the driver's line is {stray.max():.1f} m off the road at x = {x:.0f}, y = {y:.0f}: "
            f"it may stray {_STRAY:g} m at most"
        )

    points = points[:, :2]
    if track.closed:
        distance = np.unwrap(distance, period=track.length)
        within_a_lap = distance < distance[0] + track.length - _SAME_PLACE
        points, distance = points[within_a_lap], distance[within_a_lap]
    covered = distance[-1] - distance[0]
    if len(points) < 3 or covered < 0.8 * track.length or np.diff(distance).min() < -_STRAY:
        raise InputError(
            f"the driver's line must run forwards along all {track.length:.0f} m of the track, "
            f"but from its first point to its last it covers {covered:.0f} m"
        )
    return _to_road_ends(track, points, distance, offset)


def line_along(track: Level, solved: SolvedLine) -> Line:
    """A racing line, as a driver needs it."""
    return _to_road_ends(track, solved.points[:, :2], solved.distance, solved.offset)


def _to_road_ends(track: Level, points: Floats, distance: Floats, offset: Floats) -> Line:
    """On a stage, cars start before the first line and stop after the second."""
    if not track.closed:
        (start, end), step = road_ends(track), 10 * _spacing(track)
        before = np.arange(distance[0] - step, start, -step)[::-1]
        after = np.arange(distance[-1] + step, end, step)
        ends = track.point(before, offset[0])[:, :2], track.point(after, offset[-1])[:, :2]
        points, distance = np.vstack([ends[0], points, ends[1]]), np.r_[before, distance, after]
    return resample(track, points, distance)


def road_ends(track: Level) -> tuple[float, float]:
    """The first and last distances at which there is road."""
    distances = sample_distances(track.centre_line)
    return float(distances[0]), float(distances[-1])


def neighbours(values: Floats, reach: int, closed: bool) -> Floats:
    """For each value, a row of those up to `reach` places to either side."""
    padded = np.pad(values, reach, mode="wrap" if closed else "edge")
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1)


def smooth(values: Floats, reach: int, closed: bool) -> Floats:
    """A moving average, taken twice so that it has no corners."""
    for _ in range(2):
        values = neighbours(values, reach, closed).mean(axis=1)
    return values


def _spacing(track: Level) -> float:
    return min(_SPACING, track.length / _FEWEST_POINTS)


def resample(track: Level, points: Floats, distance: Floats) -> Line:
    if track.closed:
        points = np.vstack([points, points[:1]])
        distance = np.append(distance, distance[0] + track.length)
    knots = np.append(0.0, np.cumsum(portable.norm(np.diff(points, axis=0))))
    count = math.ceil(knots[-1] / _spacing(track))
    along, spacing = np.linspace(0, knots[-1], count, endpoint=not track.closed, retstep=True)
    places, velocity, turning = smoothest(knots, points, track.closed)(along)
    speed = portable.norm(velocity)
    curvature = (velocity[:, 0] * turning[:, 1] - velocity[:, 1] * turning[:, 0]) / portable.cube(
        speed
    )
    near = portable.interp(along, knots, distance)
    found = track.locate(places, near)
    laps = np.round((near - found.distance) / track.length) if track.closed else 0.0
    return Line(
        points=places,
        tangents=velocity / speed[:, None],
        curvature=smooth(curvature, 1, track.closed),
        distance=np.maximum.accumulate(found.distance + laps * track.length),
        offset=found.offset,
        spacing=float(spacing),
    )
