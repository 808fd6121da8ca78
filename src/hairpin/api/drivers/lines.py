"""The line that each driver follows, as evenly spaced points. Cars that are alike share one."""

import logging
import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hairpin.api.drivers.driver import Driver
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.racing_line.cache import cached_line
from hairpin.content.racing_line.car_limits import Limits
from hairpin.content.racing_line.solve import SolvedLine
from hairpin.content.track.spline import smoothest
from hairpin.core.math import portable
from hairpin.core.route.sampling import sample_distances
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError
from hairpin.util.units import STANDARD_GRAVITY

_SPACING, _FEWEST_POINTS = 1.0, 400  # m; a model-sized track gets closer points
_KNOT_EVERY = 3  # points: a curve through fewer is smoother
_SAME_PLACE = 1e-3  # m
_STRAY = 3.0  # m beyond the edge: room for a line that uses the kerbs
_ALIKE = 0.15  # the most by which the limits of cars that share a line may differ
_MOST_SOLVED = 8  # lines for one race: from then on a car takes the nearest that it fits
_SPEEDS = np.array([15.0, 35.0])  # m/s at which cars are compared
_WANDER = 0.45  # of a car's width, left between its tyres' middles and the edge
_WINGED_WANDER, _FAST = 0.35, 50.0  # and more, if wings double its grip at this speed in m/s
_CRAMPED = 3.0  # m of road to spare: with less, as between cones, a line risks more than it gains
_SQUEEZE = 1.05  # how much wider than a line's own car another may be
_log = logging.getLogger("hairpin")


@dataclass(frozen=True, eq=False)
class SampledLine:
    """Each array has a row for each point. A closed line doesn't repeat its first."""

    points: Floats  # x and y
    tangents: Floats
    curvature: Floats
    distance: Floats  # along the track; it rises, and may run past a lap's ends
    offset: Floats
    spacing: float


def middle_line(track: Level) -> SampledLine:
    """The middle of the road, which a surveyed centre line may not be."""
    start, end = road_ends(track)
    count = math.ceil((end - start) / (_KNOT_EVERY * _spacing(track)))
    distance = np.linspace(start, end, count, endpoint=not track.closed)
    left, right = track.widths(distance)
    offset = smooth((left - right) / 2, 3, track.closed)
    return resample(track, track.point(distance, offset)[:, :2], distance)


def line_through(track: Level, points: Floats) -> SampledLine:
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


def line_along(track: Level, solved: SolvedLine) -> SampledLine:
    """A racing line, as a driver needs it."""
    return _to_road_ends(track, solved.points[:, :2], solved.distance, solved.offset)


def _to_road_ends(track: Level, points: Floats, distance: Floats, offset: Floats) -> SampledLine:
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


def resample(track: Level, points: Floats, distance: Floats) -> SampledLine:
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
    return SampledLine(
        points=places,
        tangents=velocity / speed[:, None],
        curvature=smooth(curvature, 1, track.closed),
        distance=np.maximum.accumulate(found.distance + laps * track.length),
        offset=found.offset,
        spacing=float(spacing),
    )


class _Solved(NamedTuple):
    limits: Limits
    line: SampledLine
    tightest: float  # its greatest curvature


class LineCache:
    """Chooses each car's line. Solving one takes time, so cars that are alike share."""

    def __init__(self, track: Level) -> None:
        self._track = track
        self._usual_width = float(
            np.median(np.add(*track.widths(np.linspace(0, track.length, 200))))
        )
        self._given: dict[bytes, SampledLine] = {}
        self._solved: list[_Solved] = []
        self._unsolvable: list[Limits] = []

    def given(self, points: Floats) -> SampledLine:
        """The line through a driver's own points, if they suit the track."""
        key = points.tobytes()
        if key not in self._given:
            self._given[key] = line_through(self._track, points)
        return self._given[key]

    def line_for(self, driver: Driver, spec: CarSpec) -> SampledLine:
        return self._racing(spec) if driver.line is None else self.given(np.asarray(driver.line))

    def _racing(self, spec: CarSpec) -> SampledLine:
        """The racing line of this car or of one like it, or else the middle of the road."""
        limits = Limits.of(spec)
        spare = self._usual_width - limits.width
        if 0 < spare < min(_CRAMPED, 3 * limits.width):
            return self.middle
        fitting = [one for one in self._solved if _fits(limits, one)]
        nearest = min(fitting, key=lambda one: _difference(limits, one.limits), default=None)
        if nearest and (
            _difference(limits, nearest.limits) <= _ALIKE or len(self._solved) >= _MOST_SOLVED
        ):
            return nearest.line
        if limits not in self._unsolvable:
            wings = min(max(limits.downforce, 0.0) * _FAST * _FAST / STANDARD_GRAVITY, 1.0)
            roomy = limits.half_track + (_WANDER + _WINGED_WANDER * wings) * limits.width
            clearance = min(roomy, (limits.width + self._track.min_width) / 4)
            try:
                line = line_along(self._track, _best_line(self._track, limits, clearance))
            except InputError as error:
                _log.warning("a driver will follow the middle of the road, since %s", error)
                self._unsolvable.append(limits)
            else:
                self._solved.append(_Solved(limits, line, float(np.abs(line.curvature).max())))
                return line
        return self.middle

    def after_tuning(self, line: SampledLine, spec: CarSpec) -> SampledLine:
        """A car keeps its line for as long as it fits. Solving another would stall the game."""
        limits = Limits.of(spec)
        outgrown = any(one.line is line and not _fits(limits, one) for one in self._solved)
        return self.middle if outgrown else line

    @cached_property
    def middle(self) -> SampledLine:
        return middle_line(self._track)


def _best_line(track: Level, limits: Limits, clearance: float) -> SolvedLine:
    """The search for least time can fail, as for a car that laps on its rev limiter."""
    try:
        return cached_line(track, limits, "time", clearance)
    except InputError:
        return cached_line(track, limits, "curvature", clearance)


def _fits(limits: Limits, solved: _Solved) -> bool:
    """Whether a car is narrow enough for a line, and turns tightly enough."""
    own, at_rest = solved.limits, np.zeros(1)
    needed = min(solved.tightest, own.tightest(at_rest)[0])
    narrow = limits.half_track <= _SQUEEZE * own.half_track and limits.width <= _SQUEEZE * own.width
    return bool(narrow and limits.tightest(at_rest)[0] >= needed)


def _difference(one: Limits, other: Limits) -> float:
    """The greatest difference between two cars in what shapes a line, as a share."""
    return float(np.abs(portable.log(_features(one) / _features(other))).max())


def _features(limits: Limits) -> Floats:
    load = STANDARD_GRAVITY + limits.downforce * _SPEEDS * _SPEEDS
    drive = np.minimum(limits.engine(_SPEEDS), limits.traction(1.0, load))
    return np.asarray(np.maximum(np.r_[limits.sideways(1.0, load), drive, limits.width], 0.01))
