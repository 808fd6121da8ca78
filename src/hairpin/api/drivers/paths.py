"""Each driver's plans for its ways round the track, and the lane table that compares them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hairpin.api.drivers.lanes import lay_side_ways
from hairpin.api.drivers.line import Line
from hairpin.api.drivers.plan import Way, lay_way, route_of, write_plan
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.racing_line.car_limits import Limits
from hairpin.content.racing_line.driver_line import Route
from hairpin.core.drivers.state import LANE_ROW, WAY, WAYPOINT
from hairpin.util.arrays import Records

_COLUMNS = "line", "left", "right", "pit"  # of a lane table


@dataclass(frozen=True, eq=False)
class Paths:
    """One driver's. `ways` and `rows` are in the order of `ON_LINE`, `LEFT`, `RIGHT` and `PIT`."""

    ways: list[Way]
    rows: Records  # a `WAY` for each, which says where its plan is among `PathStore.plans`
    first_row: int  # of its lane table, among `PathStore.lane_tables`
    end_row: int
    route: Route
    mean_speed: float

    @cached_property
    def size(self) -> int:
        return sum(len(way.waypoints) for way in self.ways)


class PathStore:
    """The paths of a race, end to end in two arrays. Drivers with the same needs share theirs.

    Ways are laid for the car that a driver started with. Tuning changes only the speeds on them.
    """

    def __init__(self, track: Level) -> None:
        self._track = track
        self._own_ways: dict[tuple[Line, float], Way] = {}
        self._side_ways: dict[tuple[float, ...], list[Way]] = {}
        self._made: dict[tuple[object, ...], Paths] = {}
        self.plans: Records = np.zeros(0, WAYPOINT)
        self.lane_tables: Records = np.zeros(0, LANE_ROW)
        self._plan_rows = self._table_rows = 0  # that have been handed out

    def lay_ways(self, line: Line, entered: CarSpec) -> list[Way]:
        """The slow part of `find`. It is done only once for each line and shape of car."""
        limits = Limits.of(entered)
        shape = limits.width, limits.half_track, entered.wheelbase, limits.turns[0]
        if shape not in self._side_ways:
            self._side_ways[shape] = lay_side_ways(self._track, entered)
        if (line, limits.half_track) not in self._own_ways:
            self._own_ways[line, limits.half_track] = lay_way(self._track, line, limits)
        return [self._own_ways[line, limits.half_track], *self._side_ways[shape]]

    def find(
        self, line: Line, entered: CarSpec, spec: CarSpec, gravity: float, in_use: Iterable[Paths]
    ) -> Paths:
        """The paths for a car. New ones may take the rows of any that are not `in_use`."""
        ways, limits = self.lay_ways(line, entered), Limits.of(spec)
        values = (np.asarray(value).tobytes() for value in vars(limits).values())
        key = (*ways, *values, spec.body.length, spec.wheelbase, gravity)
        if key not in self._made:
            self._made[key] = self._plan(ways, spec, gravity, set(in_use))
        return self._made[key]

    def _plan(self, ways: list[Way], spec: CarSpec, gravity: float, in_use: set[Paths]) -> Paths:
        first, first_row = self._make_room(sum(len(way.waypoints) for way in ways), in_use)
        end_row = first_row + len(self._track.centre_line.samples)
        rows, table, plans = np.zeros(len(ways), WAY), self.lane_tables[first_row:end_row], []
        for n, (column, way) in enumerate(zip(_COLUMNS, ways, strict=False)):
            plans.append(self.plans[first : first + len(way.waypoints)])
            write_plan(plans[n], way, spec, gravity)
            rows[n] = way.line.spacing, first, first + len(way.waypoints)
            first += len(way.waypoints)
            table[column] = way.offsets_at_samples
            table[f"{column}_speed"] = plans[n]["speed"][way.rows_at_samples]
        mean_speed = float(1 / np.mean(1 / np.maximum(plans[0]["expected"], 2)))
        return Paths(ways, rows, first_row, end_row, route_of(ways[0].line, plans[0]), mean_speed)

    def _make_room(self, size: int, in_use: set[Paths]) -> tuple[int, int]:
        """The first rows for new plans, and for their lane table."""
        for key, old in self._made.items():
            if old not in in_use and old.size == size:
                del self._made[key]
                return int(old.rows["first_row"][0]), old.first_row
        firsts = self._plan_rows, self._table_rows
        self._plan_rows += size
        self._table_rows += len(self._track.centre_line.samples)
        self.plans = _at_least(self.plans, self._plan_rows)
        self.lane_tables = _at_least(self.lane_tables, self._table_rows)
        return firsts


def _at_least(rows: Records, count: int) -> Records:
    """Growing by doubling makes a copy rare. Rows that are never written take no memory."""
    if len(rows) >= count:
        return rows
    grown = np.zeros(2 * count, rows.dtype)
    grown.view(np.uint8)[: rows.nbytes] = rows.view(np.uint8)
    return grown
