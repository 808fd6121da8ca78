"""Each driver's four paths: its own line, each edge of the road, and the pit lane.

A path's *geometry* is slow to find, and is kept when the car is tuned. Its *plan* adds the safe
speed at each waypoint. core/drivers/path_following.py reads the plans and blends them.
"""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hairpin.api.drivers.climbs import find_climbs, find_stall
from hairpin.api.drivers.lines import SampledLine, neighbours, resample, road_ends, smooth
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.racing_line.car_limits import Limits, tightest_turn
from hairpin.content.racing_line.driver_line import DriverLine
from hairpin.content.racing_line.path import Path, bump_speeds, path_along
from hairpin.content.racing_line.profile import speed_profile
from hairpin.content.track.pit_lane import PitLane
from hairpin.content.track.spline import ease
from hairpin.core.drivers.state import PATH_ROW, PLAN_RANGE, WAYPOINT
from hairpin.core.math import portable
from hairpin.core.route.sampling import ahead, read, sample_distances
from hairpin.util.arrays import Bools, Floats, Ints, Records

GRIP_USED, _BRAKING_USED = 0.975, 0.84  # by the best driver: the rest is for corrections
_LOCK_USED = 0.85  # of the tightest turn that the steering allows, likewise
_ROOMY, _NARROW = 5.0, 3.0  # m by which the road is wider than the car
_DRAWN_EVERY = 3  # waypoints
_EDGE_MARGIN = 0.9  # m between the car's side and the edge, on an edge path
_PIT_MARGIN = 0.3  # m, likewise in a narrow pit lane
_MOST_ASIDE, _SHORT_OF_BOX = 3.8, 0.7  # m from the fast lane to where it stands; and on to the box
_KNOT_SPACING, _FEWEST_KNOTS = 3.0, 130  # m; a model-sized track gets closer knots
_STRIDE = 3  # waypoints, which are up to 1 m apart: about one to a knot
_LONGEST_JUMP, _MOST_ADRIFT = 30.0, 2.5  # m in the air, and m from its path as it lands
_COLUMNS = "line", "left", "right", "pit"  # of a path table
_log = logging.getLogger("hairpin")


@dataclass(frozen=True, eq=False)
class PathGeometry:
    """A line, and the road along it."""

    line: SampledLine
    path: Path  # at every `stride`th waypoint
    stride: int
    waypoints: Records  # all but what depends on the car's limits
    offsets_at_samples: Floats  # abreast of each sample of the track
    rows_at_samples: Ints
    top_speeds: Floats  # that the bumps allow, for each row of `path`


def make_geometry(track: Level, line: SampledLine, limits: Limits, stride: int = 1) -> PathGeometry:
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
    bumps = bump_speeds(track, line.distance, line.offset, limits.half_track)
    top_speeds = neighbours(bumps, stride, track.closed).min(axis=1)[::stride]
    rows = _rows_abreast(track, line, places)
    return PathGeometry(line, _thinned(path, stride), stride, points, offsets, rows, top_speeds)


def _thinned(path: Path, stride: int) -> Path:
    rows = np.arange(0, len(path.step), stride)
    thinned = Path._make(part[rows] if isinstance(part, np.ndarray) else part for part in path)
    return thinned._replace(step=np.add.reduceat(path.step, rows))


def _rows_abreast(track: Level, line: SampledLine, places: Floats) -> Ints:
    if track.closed:
        places = line.distance[0] + (places - line.distance[0]) % track.length
    return np.minimum(np.searchsorted(line.distance, places), len(line.distance) - 1)


def write_plan(plan: Records, geometry: PathGeometry, spec: CarSpec, gravity: float) -> None:
    """Fill in a `WAYPOINT`, with its safe speed, for each point of a path."""
    plan.view(np.uint8)[:] = geometry.waypoints.view(np.uint8)  # far faster than field by field
    limits = Limits.of(spec)
    plan["grip_share"] = _fill_in(share := limits.share_at(geometry.path.curvature), geometry)
    # Wheels that are turned far pull across the car, and have little lock left to correct with.
    # Where there is no room to run wide, it counts on only cos² of their angle.
    tan_steer = geometry.path.curvature * spec.wheelbase
    share = share / (1 + plan["narrowness"][:: geometry.stride] * tan_steer * tan_steer)
    distance = geometry.line.distance
    at_the_end = distance[:: geometry.stride] > distance[-geometry.stride] - 2 * spec.body.length
    path, top_speeds = geometry.path, geometry.top_speeds
    if spec.arcade.upright_rate:  # it lands on its wheels, so it need not slow for a jump
        jumps = _is_straight(path)
        path = path._replace(dip=np.where(jumps, 0.0, path.dip))
        top_speeds = np.where(jumps, np.inf, top_speeds)
    profile = speed_profile(
        path,
        replace(limits, turns=_LOCK_USED * limits.turns),
        gravity=gravity,
        cornering=GRIP_USED,
        braking=_BRAKING_USED,
        cap=np.where(at_the_end & (not path.closed), 0.0, top_speeds),
        grip_share=share,
    )
    plan["speed"] = _fill_in(profile.ceiling, geometry)
    plan["expected"] = _fill_in(profile.speed, geometry)


def _is_straight(path: Path) -> Bools:
    """For each row, whether a car that took off there would land near the path."""
    rows = min(max(round(_LONGEST_JUMP / path.step.mean()), 1), len(path.step) // 2)
    bends = neighbours(np.abs(path.curvature), rows, path.closed)[:, rows:]
    return np.asarray(bends.mean(axis=1) * portable.square(_LONGEST_JUMP) / 2 < _MOST_ADRIFT)


def _fill_in(values: Floats, geometry: PathGeometry) -> Floats:
    """Interpolate from every `stride`th waypoint to all of them."""
    rises = np.diff(values, append=values[0 if geometry.path.closed else -1])
    shares = np.arange(geometry.stride) / geometry.stride
    return np.asarray(values + shares[:, None] * rises).T.ravel()[: len(geometry.waypoints)]


def driver_line_of(line: SampledLine, plan: Records) -> DriverLine:
    drawn = slice(None, None, _DRAWN_EVERY)
    return DriverLine(line.distance[drawn], line.offset[drawn], plan["expected"][drawn].copy())


def make_side_geometries(track: Level, spec: CarSpec) -> list[PathGeometry]:
    """Those of the left edge, the right edge, and the pit lane if there is one."""
    start, end = road_ends(track)
    count = max(int((end - start) / _KNOT_SPACING), _FEWEST_KNOTS)
    distance = np.linspace(start, end, count, endpoint=not track.closed)
    offsets = [_edge(track, spec, distance, side) for side in (1.0, -1.0)]
    if track.pit_lane:
        edge = offsets[track.pit_lane.side == "right"]
        offsets.append(_through_pits(track, spec, distance, edge))
    lines = [resample(track, track.point(distance, offset)[:, :2], distance) for offset in offsets]
    return [make_geometry(track, line, Limits.of(spec), _STRIDE) for line in lines]


def outermost_lateral(road_width: float, entered: CarSpec, spec: CarSpec) -> float:
    """The largest lateral for a car. It is below 1 if tuning has made the car wider."""
    room = (road_width - entered.body.width) / 2 - _EDGE_MARGIN
    grown = max(spec.body.width - entered.body.width, 0.0) / 2
    return max(1 - grown / max(room, _EDGE_MARGIN), 0.0)


def fast_and_working_lanes(pit_lane: PitLane, spec: CarSpec) -> tuple[float, float]:
    """How far the fast lane is from the pit lane's inner edge, and the working lane from that."""
    least = min(spec.body.width / 2 + _PIT_MARGIN, pit_lane.width / 2)
    box = min(0.75 * pit_lane.width, pit_lane.width - least)
    fast = max(pit_lane.width / 4, box - _MOST_ASIDE - _SHORT_OF_BOX, least)
    return fast, min(box - fast, _MOST_ASIDE)


def _edge(track: Level, spec: CarSpec, distance: Floats, side: float) -> Floats:
    """An edge path's offsets: on the road, and no tighter than the car can turn."""
    left, right = track.widths(distance)
    curvature = read(track.centre_line, "curvature", distance)
    radius = 1 / np.maximum(side * curvature, 1e-6)
    least_radius = 1 / max(tightest_turn(spec, np.zeros(1))[0], 1e-3)
    # The rear wheels run inside the front ones.
    sweep = np.abs(curvature) * portable.square(spec.wheelbase) / 2
    room = (left + right - spec.body.width) / 2 - _EDGE_MARGIN - sweep
    room = np.maximum(np.minimum(room, 0.6 * (radius - 1.2 * least_radius)), 0.0)
    outermost = side * smooth((left - right) / 2, 3, track.closed) + room
    return side * smooth(neighbours(outermost, 5, track.closed).min(axis=1), 4, track.closed)


def _through_pits(track: Level, spec: CarSpec, distance: Floats, edge: Floats) -> Floats:
    """The pit path's offsets: it leaves the edge, passes beside the boxes, and comes back."""
    line, pit_lane = track.centre_line, track.pit_lane
    assert pit_lane is not None
    taper, length = ahead(line, pit_lane.entry, np.array([pit_lane.limit_start, pit_lane.exit]))
    along, side = ahead(line, pit_lane.entry, distance), 1.0 if pit_lane.side == "left" else -1.0
    inner_edge = track.widths(distance)[pit_lane.side == "right"] + pit_lane.gap
    passing = side * (inner_edge + fast_and_working_lanes(pit_lane, spec)[0])
    share = ease(np.minimum(along, length - along) / taper)
    return np.asarray(edge + (smooth(passing, 1, track.closed) - edge) * share)


@dataclass(frozen=True, eq=False)
class Paths:
    """One driver's paths, in the order of `ON_LINE`, `LEFT`, `RIGHT` and `PIT`."""

    geometries: list[PathGeometry]
    rows: Records  # a `PLAN_RANGE` for each, which says where its plan is among `PathStore.plans`
    first_row: int  # of its path table, among `PathStore.path_tables`
    end_row: int
    driver_line: DriverLine
    mean_speed: float

    @cached_property
    def size(self) -> int:
        return sum(len(geometry.waypoints) for geometry in self.geometries)


class PathStore:
    """The paths of a race, end to end in two arrays. Drivers with the same needs share theirs.

    Geometry is made for the car that a driver started with. Tuning changes only the speeds.
    """

    def __init__(self, track: Level) -> None:
        self._track, self._climbs = track, find_climbs(track)
        self._own_geometry: dict[tuple[SampledLine, float], PathGeometry] = {}
        self._side_geometries: dict[tuple[float, ...], list[PathGeometry]] = {}
        self._warned: set[str] = set()  # cars' names, since tuning plans a path again and again
        self._made: dict[tuple[object, ...], Paths] = {}
        self.plans: Records = np.zeros(0, WAYPOINT)
        self.path_tables: Records = np.zeros(0, PATH_ROW)
        self._plan_rows = self._table_rows = 0  # that have been handed out

    def find_geometries(self, line: SampledLine, entered: CarSpec) -> list[PathGeometry]:
        """The slow part of `find`. It is done only once for each line and shape of car."""
        limits = Limits.of(entered)
        shape = limits.width, limits.half_track, entered.wheelbase, limits.turns[0]
        if shape not in self._side_geometries:
            self._side_geometries[shape] = make_side_geometries(self._track, entered)
        if (line, limits.half_track) not in self._own_geometry:
            self._own_geometry[line, limits.half_track] = make_geometry(self._track, line, limits)
        return [self._own_geometry[line, limits.half_track], *self._side_geometries[shape]]

    def find(
        self,
        line: SampledLine,
        entered: CarSpec,
        spec: CarSpec,
        gravity: float,
        in_use: Iterable[Paths],
    ) -> Paths:
        """The paths for a car. New ones may take the rows of any that are not `in_use`."""
        geometries, limits = self.find_geometries(line, entered), Limits.of(spec)
        values = (np.asarray(value).tobytes() for value in vars(limits).values())
        key = (*geometries, *values, spec.body.length, spec.wheelbase, gravity)
        if key not in self._made:
            self._made[key] = self._plan(geometries, spec, gravity, set(in_use))
        return self._made[key]

    def _plan(
        self, geometries: list[PathGeometry], spec: CarSpec, gravity: float, in_use: set[Paths]
    ) -> Paths:
        first, first_row = self._make_room(
            sum(len(geometry.waypoints) for geometry in geometries), in_use
        )
        end_row = first_row + len(self._track.centre_line.samples)
        rows = np.zeros(len(geometries), PLAN_RANGE)
        table = self.path_tables[first_row:end_row]
        table["climb_foot"], table["climb_gap"] = self._climbs
        plans = []
        for n, (column, geometry) in enumerate(zip(_COLUMNS, geometries, strict=False)):
            plans.append(self.plans[first : first + len(geometry.waypoints)])
            write_plan(plans[n], geometry, spec, gravity)
            rows[n] = geometry.line.spacing, first, first + len(geometry.waypoints)
            first += len(geometry.waypoints)
            table[column] = geometry.offsets_at_samples
            table[f"{column}_speed"] = plans[n]["speed"][geometry.rows_at_samples]
        if spec.name not in self._warned and (stall := find_stall(plans[0], geometries[0].line)):
            self._warned.add(spec.name)
            _log.warning("hairpin: the car %r may stall on %s", spec.name, stall)
        mean_speed = float(1 / np.mean(1 / np.maximum(plans[0]["expected"], 2)))
        return Paths(
            geometries,
            rows,
            first_row,
            end_row,
            driver_line_of(geometries[0].line, plans[0]),
            mean_speed,
        )

    def _make_room(self, size: int, in_use: set[Paths]) -> tuple[int, int]:
        """The first rows for new plans, and for their path table."""
        for key, old in self._made.items():
            if old not in in_use and old.size == size:
                del self._made[key]
                return int(old.rows["first_row"][0]), old.first_row
        firsts = self._plan_rows, self._table_rows
        self._plan_rows += size
        self._table_rows += len(self._track.centre_line.samples)
        self.plans = _at_least(self.plans, self._plan_rows)
        self.path_tables = _at_least(self.path_tables, self._table_rows)
        return firsts


def _at_least(rows: Records, count: int) -> Records:
    """Growing by doubling makes a copy rare. Rows that are never written take no memory."""
    if len(rows) >= count:
        return rows
    grown = np.zeros(2 * count, rows.dtype)
    grown.view(np.uint8)[: rows.nbytes] = rows.view(np.uint8)
    return grown
