"""All the computer drivers of a race, packed into the arrays that `drive_cars` works on."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

import numpy as np

from hairpin.api.bodies.handles import Wall
from hairpin.api.cars.car import Car
from hairpin.api.drivers.driver import Driver
from hairpin.api.drivers.lines import LineCache, SampledLine
from hairpin.api.drivers.paths import Paths, PathStore, outermost_lateral
from hairpin.api.drivers.setup import (
    describe_body,
    gear_table,
    set_car,
    set_character,
    set_pit_stop,
)
from hairpin.api.world.world import World
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Barrier, Level
from hairpin.content.racing_line.driver_line import DriverLines
from hairpin.core.drivers.drive import drive_cars
from hairpin.core.drivers.state import (
    ANY_GROUP,
    APPEAL,
    BODY,
    CALLED,
    CONTROLS,
    DRIVER_STATE,
    GEAR,
    GOING_OUT,
    LANDMARK,
    MOST_APPEALS,
    NEIGHBOUR,
    ORDERS,
    PIT,
    PLAN_RANGE,
    RACING,
    SETUP,
    STATION,
    STATIONS,
    STOPPED,
    SURVEY,
    TRIGGER_PLACE,
    DriverArrays,
    WorldArrays,
)
from hairpin.core.math import portable
from hairpin.core.vehicle.controls import AUTO
from hairpin.core.vehicle.powertrain.gearbox import MAX_GEARS
from hairpin.jit.binding import Binding
from hairpin.jit.decorators import compile_soon
from hairpin.util.arrays import Floats, Records

_LOOKS = "name", "appearance"  # the settings of a car that mean nothing to its driver
_KEEPING_CLOSE = ["close_to", "within", "slowest"]  # the orders that all drivers share
_PIECE = 2.0  # m
_MOST_PIECES = 500  # of one straight length of wall


class Drivers:
    """A snapshot holds `states` and `orders`. `arguments` makes the rest again, from the world.

    With `alone`, each has the line, the random variation and the timing of a race's only driver.
    """

    def __init__(self, world: World, track: Level, seed: int, alone: bool = False) -> None:
        track = track.clear_road
        self._world, self._track, self._seed, self._alone = world, track, seed, alone
        self._drivers: list[Driver | None] = []
        self._line_cache, self._road_width = LineCache(track), track.min_width
        self._lines: list[SampledLine | None] = []
        self._entered: list[CarSpec] = []
        self._store = PathStore(track)
        self._paths: dict[int, Paths] = {}  # for each computer driver that has a car
        self._packed_for: list[tuple[int, CarSpec] | None] = []
        self._driver_lines: DriverLines | None = None
        self._binding: Binding | None = None
        self._is_driven = False  # once it is, `drive_cars` goes on running and needs the hazards
        self.arrays: DriverArrays
        self.states: Records = np.zeros(0, DRIVER_STATE)
        self.orders: Records = np.zeros(0, ORDERS)

    def check(self, driver: Driver) -> None:
        """Make sure that a driver's line suits the track."""
        if driver.line is not None:
            self._line_cache.given(np.asarray(driver.line))

    def add(self, driver: Driver | None, spec: CarSpec) -> None:
        """Take on the next car of the race, with None if a person or a function drives it."""
        self._drivers.append(driver)
        cache = LineCache(self._track) if self._alone else self._line_cache
        self._lines.append(cache.line_for(driver, spec) if driver else None)
        self._entered.append(spec)
        self.states = np.concatenate([self.states, np.zeros(1, DRIVER_STATE)]).view(DRIVER_STATE)
        self.orders = np.concatenate([self.orders, new_orders(self.orders)]).view(ORDERS)
        self._packed_for = []

    def replace(self, n: int, driver: Driver | None) -> None:
        """Give a car another driver, which starts afresh at the next `arguments`."""
        self._lines[n] = self._line_cache.line_for(driver, self._entered[n]) if driver else None
        self._drivers[n], self.states[n] = driver, 0
        self.orders[n] = new_orders(self.orders)[0]
        if self._packed_for:
            self._remove_driver(n)
            self._packed_for[n] = None

    def keep_close(self, n: int | None, within: float, slowest: float) -> None:
        """Pace every driver by how far it is from car `n`."""
        self.orders[_KEEPING_CLOSE] = -1 if n is None else n, within, slowest

    def call_in(self, n: int, seconds: float) -> None:
        """A driver that is already on its way in makes one stop of it."""
        state = self.states[n]
        state.stop_seconds, state.called_again = seconds, state.pit in (STOPPED, GOING_OUT)
        state.pit = CALLED if state.pit == RACING else state.pit

    def prepare(
        self, cars: Sequence[Car | None], timed: Records
    ) -> Callable[[tuple[float, float]], None]:
        """Return a function of the time and the timestep that drives the cars: see `arguments`."""
        arguments = self.arguments(cars, timed)
        if not self._paths:  # then there is nothing to compile
            return lambda when: None
        if self._binding is None:
            compile_soon(drive_cars, *arguments, 0.0, 0.0)
            self._binding = Binding(drive_cars, arguments, (0.0, 0.0))
        self._binding.rebind(arguments)
        return self._binding.call

    def arguments(
        self, cars: Sequence[Car | None], timed: Records
    ) -> tuple[WorldArrays, DriverArrays, Records]:
        """Those of `drive_cars`, up to the time.

        `cars` holds the race's cars, with None for any that has left the world, and then any
        others that are in the way. They serve until a car comes, goes or changes.
        """
        storage = self._world.state.storage
        field = [(car.slots, car.spec) if car else None for car in cars]
        if field != self._packed_for:
            self._pack(field)
        bodies = self.arrays.bodies
        bodies["solid"] = storage.collide[bodies["slot"]] & (bodies["slot"] >= 0)
        bodies["group"] = storage.groups[bodies["slot"]]
        self._is_driven |= bool(self._paths)
        hazards = _find_hazards(self._world, self._track) if self._is_driven else bodies[:0]
        most = len(bodies) + len(hazards)
        neighbours, stations = np.zeros(most, NEIGHBOUR), np.zeros((most, STATIONS), STATION)
        triggers = self._world.state.triggers.arrays
        places = np.zeros(len(triggers.rows), TRIGGER_PLACE)
        places["x"] = np.inf  # so that each is located when it is first seen
        survey = np.zeros(1, SURVEY)
        survey["revision"] = -1
        self.arrays = self.arrays._replace(
            hazards=hazards,
            neighbours=neighbours,
            stations=stations,
            trigger_places=places,
            landmarks=np.zeros(len(places), LANDMARK),
            survey=survey,
        )
        world_arrays = WorldArrays(
            blocks=storage.cars.records,
            wheels=storage.wheels.records,
            props=self._world.state.bodies.props.rows,
            trigger_header=triggers.header,
            triggers=triggers.rows,
            tables=storage.tables.values,
            surfaces=self._world.ground.arrays.surfaces,
            line=self._track.centre_line,
            automatic=float(AUTO),
        )
        return world_arrays, self.arrays, timed

    def driver_lines(self) -> DriverLines:
        """What each driver means to do, as of the last `arguments`."""
        if self._driver_lines is None:
            self._driver_lines = tuple(
                (self._paths[n].driver_line, pace) if n in self._paths else None
                for n, pace in enumerate(self.arrays.setups["own_pace"].tolist())
            )
        return self._driver_lines

    def _pack(self, field: list[tuple[int, CarSpec] | None]) -> None:
        """Bring the arrays up to date, with work only for the cars that have changed."""
        if not self._packed_for:
            self.arrays, self._paths, self._driver_lines = self._empty_arrays(), {}, None
        world, bodies = self._world, np.zeros(len(field), BODY)
        bodies[: len(self._packed_for)] = self.arrays.bodies[: len(field)]
        for n, (now, before) in enumerate(zip_longest(field, self._packed_for[: len(field)])):
            if now is None:
                bodies[n], bodies[n].slot = 0, -1
                self._remove_driver(n)
                continue
            slot, spec = now
            bodies[n].slot, bodies[n].first_wheel = (
                slot,
                world.state.storage.wheel_cells(slot, 0).record,
            )
            if before is None or not _drives_alike(spec, before[1]):
                describe_body(bodies[n], spec, world.gravity)
                if n < len(self._drivers):
                    self._set_up(n, spec)
        plans, tables = self._store.plans, self._store.path_tables
        self.arrays = self.arrays._replace(bodies=bodies, plans=plans, path_tables=tables)
        self._packed_for = field

    def _empty_arrays(self) -> DriverArrays:
        count, none = len(self._drivers), np.zeros(0, BODY)
        setups, gears = np.zeros(count, SETUP), np.zeros((count, MAX_GEARS), GEAR)
        plan_ranges = np.zeros((count, PIT + 1), PLAN_RANGE)
        return DriverArrays(
            *(none, none, setups, gears, self.states, self.orders, plan_ranges),
            *(none, none, none, none, np.zeros(MOST_APPEALS, APPEAL), none, none, none),
        )

    def _remove_driver(self, n: int) -> None:
        if self._paths.pop(n, None):
            self.arrays.setups[n], self._driver_lines = 0, None

    def _set_up(self, n: int, spec: CarSpec) -> None:
        """Prepare a driver for its car."""
        driver, line, entered = self._drivers[n], self._lines[n], self._entered[n]
        if driver is None or line is None:
            return
        setup, gravity = self.arrays.setups[n], self._world.gravity
        before = self._paths.pop(n, None)
        if not self._alone:  # in case the car outgrows its line
            self._store.find_geometries(self._line_cache.middle, entered)
        line = self._line_cache.after_tuning(line, spec)
        paths = self._store.find(line, entered, spec, gravity, self._paths.values())
        self._paths[n], self._driver_lines = paths, self._driver_lines if paths is before else None
        self.arrays.plan_ranges[n, : len(paths.rows)] = paths.rows
        setup.first_row, setup.end_row = paths.first_row, paths.end_row

        place = 0 if self._alone else n
        set_character(setup, driver, np.random.default_rng([self._seed, place]))
        setup.decision_phase = (place % 8) / 8  # taking turns spreads the work over the steps
        setup.gravity, setup.own_speed = gravity, setup.own_pace * paths.mean_speed
        setup.outermost = outermost_lateral(self._road_width, entered, spec)
        set_car(setup, spec)
        set_pit_stop(setup, self._track, entered, spec, n)
        self.arrays.gears[n] = gear_table(spec)


def new_orders(others: Records) -> Records:
    orders = np.zeros(1, ORDERS)
    orders[["pace", "catch_up", "drifts", "close_to"]] = 1.0, 1.0, True, -1
    orders["asked"][0, CONTROLS.index("gear")] = AUTO
    if len(others):
        orders[_KEEPING_CLOSE] = others[_KEEPING_CLOSE][0]
    return orders


def _drives_alike(one: CarSpec, other: CarSpec) -> bool:
    """Whether two cars differ in nothing but their looks."""
    return one is other or all(
        value == getattr(other, name) for name, value in one if name not in _LOOKS
    )


def _find_hazards(world: World, track: Level) -> Records:
    """A `BODY` for each prop, which the drivers will locate, and then for each piece of wall."""
    props = world.state.bodies.props.rows
    loose = np.zeros(len(props), BODY)
    loose["half_length"], loose["half_width"] = props["size"][:, :2].T / 2
    loose["group"], loose["mass"], loose["x"] = props["group"], props["mass"], np.inf
    walls: list[Wall | Barrier] = [*world.walls, *track.obstacles]
    pieces = [_pieces(track, wall.points, wall.thickness) for wall in walls]
    hazards = np.concatenate([loose, *pieces]).view(BODY)
    hazards["stretch"] = 1.0
    return hazards


def _pieces(track: Level, corners: Floats, thickness: float) -> Records:
    along = np.append(0.0, np.cumsum(portable.norm(np.diff(corners, axis=0))))
    count = min(int(along[-1] / _PIECE), _MOST_PIECES * len(corners)) + 1
    cuts = np.linspace(0.0, along[-1], count + 1)
    ends = track.locate(np.column_stack([portable.interp(cuts, along, axis) for axis in corners.T]))
    pieces = np.zeros(count, BODY)
    run = np.diff(ends.distance)
    run -= np.round(run / track.length) * track.length * track.closed
    pieces["place"], pieces["reach_along"] = ends.distance[:-1] + run / 2, np.abs(run) / 2
    pieces["offset"] = (ends.offset[:-1] + ends.offset[1:]) / 2
    pieces["reach_across"] = (np.abs(np.diff(ends.offset)) + thickness) / 2
    pieces["reach_along"] += thickness / 2
    pieces["group"], pieces["mass"], pieces["solid"] = ANY_GROUP, np.inf, True
    one_road = np.abs(run) < 4 * cuts[1]  # else its ends lie beside different parts of the track
    return pieces[(ends.on_road[:-1] | ends.on_road[1:]) & one_road]
