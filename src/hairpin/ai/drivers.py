"""All the computer drivers of a race, packed into the arrays that `drive_cars` works on."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from hairpin.ai.drive import drive_cars
from hairpin.ai.driver import Driver
from hairpin.ai.hazards import find_hazards
from hairpin.ai.lanes import Atlas, learn_pits, make_atlas, pack_atlases
from hairpin.ai.line import Line
from hairpin.ai.line_book import LineBook
from hairpin.ai.plan import make_plan, route_of
from hairpin.ai.setup import describe_body, learn_car, learn_gears, set_character
from hairpin.ai.sight import Scene
from hairpin.ai.state import (
    BODY,
    CALLED,
    GEAR,
    GOING_OUT,
    MIND,
    NEIGHBOUR,
    RACING,
    SETUP,
    STATION,
    STATIONS,
    STOPPED,
    Paddock,
)
from hairpin.base.arrays import Records
from hairpin.base.binding import Binding
from hairpin.base.compiler import compile_soon
from hairpin.car.controls import AUTO
from hairpin.car.gearbox import MAX_GEARS
from hairpin.car.spec import CarSpec
from hairpin.sim.car import Car
from hairpin.sim.world import World
from hairpin.track.route import Route, Routes
from hairpin.track.track import Track


class Drivers:
    """Only `minds` is state. The rest follows from the world, and `prepare` makes it again.

    With `alone`, each has the line, the whims and the timing of a race's only driver.
    """

    def __init__(self, world: World, track: Track, seed: int, alone: bool = False) -> None:
        self._world, self._track, self._seed, self._alone = world, track, seed, alone
        self._drivers: list[Driver | None] = []
        self._book = LineBook(track)
        self._lines: list[Line | None] = []
        self._plans: dict[tuple[Line, CarSpec], Atlas] = {}
        self._packed_for: list[tuple[int, CarSpec] | None] = []
        self._forecasts: dict[tuple[Line, CarSpec], Route] = {}
        self._routes: Routes | None = None
        self._binding: Binding | None = None
        self.paddock: Paddock
        self.minds: Records = np.zeros(0, MIND)

    def check(self, driver: Driver) -> None:
        """Make sure that a driver's line suits the track."""
        if driver.line is not None:
            self._book.given(np.asarray(driver.line))

    def add(self, driver: Driver | None, spec: CarSpec) -> None:
        """Take on the next car of the race, with None if a person or a function drives it."""
        self._drivers.append(driver)
        book = LineBook(self._track) if self._alone else self._book
        self._lines.append(book.line_for(driver, spec) if driver else None)
        self.minds = np.concatenate([self.minds, np.zeros(1, MIND)]).view(MIND)
        self._packed_for = []

    def call_in(self, n: int, seconds: float) -> None:
        """A driver that is already on its way in makes one stop of it."""
        mind = self.minds[n]
        mind.stop_seconds, mind.called_again = seconds, mind.pit in (STOPPED, GOING_OUT)
        mind.pit = CALLED if mind.pit == RACING else mind.pit

    def start_afresh(self, n: int) -> None:
        """After a rescue, a driver remembers only a stop that it has yet to make."""
        before, self.minds[n] = self.minds[n].copy(), 0
        if before.called_again or RACING < before.pit < STOPPED:
            self.call_in(n, before.stop_seconds)

    def prepare(
        self, cars: Sequence[Car | None], timed: Records
    ) -> Callable[[tuple[float, float]], None]:
        """Return a function of the time and the timestep that drives the cars.

        `cars` holds the race's cars, with None for any that has left the world, and then any
        others that are in the way. The function serves until a car comes, goes or changes.
        """
        storage = self._world._storage
        field = [(car._slots, car.spec) if car else None for car in cars]
        if field != self._packed_for:
            self.paddock, self._packed_for = self._pack(cars), field
            self._routes = None
        bodies = self.paddock.bodies
        bodies["solid"] = storage.collide[bodies["slot"]] & (bodies["slot"] >= 0)
        bodies["group"] = storage.groups[bodies["slot"]]
        if not self._plans:  # then there is nothing to compile
            return lambda when: None
        hazards = find_hazards(self._world, self._track)
        most = len(bodies) + len(hazards)
        seen, stations = np.zeros(most, NEIGHBOUR), np.zeros((most, STATIONS), STATION)
        self.paddock = self.paddock._replace(hazards=hazards, seen=seen, stations=stations)
        scene = Scene(
            blocks=storage.cars.records,
            wheels=storage.wheels.records,
            props=self._world._scene.props.rows,
            tables=storage.tables.values,
            surfaces=self._world.ground._arrays.surfaces,
            line=self._track._line,
            automatic=float(AUTO),
        )
        arguments = scene, self.paddock, timed
        if self._binding is None:
            compile_soon(drive_cars, *arguments, 0.0, 0.0)
            self._binding = Binding(drive_cars, arguments, (0.0, 0.0))
        self._binding.rebind(arguments)
        return self._binding.call

    def routes(self) -> Routes:
        """What each driver means to do, as of the last `prepare`."""
        if self._routes is None:
            self._forecasts = {k: r for k, r in self._forecasts.items() if k in self._plans}
            self._routes = tuple(map(self._route_of, range(len(self._drivers))))
        return self._routes

    def _route_of(self, n: int) -> tuple[Route, float] | None:
        line, packed, setup = self._lines[n], self._packed_for[n], self.paddock.setups[n]
        if line is None or packed is None:
            return None
        key = self._book.after_tuning(line, packed[1]), packed[1]
        if key not in self._forecasts:
            self._forecasts[key] = route_of(key[0], self._plans[key].plans[0])
        return self._forecasts[key], float(setup.pace)

    def _pack(self, cars: Sequence[Car | None]) -> Paddock:
        world, count = self._world, len(self._drivers)
        bodies, setups = np.zeros(len(cars), BODY), np.zeros(count, SETUP)
        for body, car in zip(bodies, cars, strict=True):
            body.slot = car._slots if car else -1
            if car:
                describe_body(body, car.spec, world.gravity)
                body.first_wheel = world._storage.wheel_cells(car._slots, 0).record

        # Drivers with the same line and car share a plan, and plans lie end to end in one array.
        gears, known, self._plans = np.zeros((count, MAX_GEARS), GEAR), self._plans, {}
        atlases: dict[int, Atlas] = {}
        for n, (driver, line, car) in enumerate(
            zip(self._drivers, self._lines, cars, strict=False)
        ):
            if driver is None or line is None or car is None:
                continue
            line = self._book.after_tuning(line, car.spec)
            setup, key = setups[n], (line, car.spec)
            if key not in known:
                plan = partial(make_plan, self._track, spec=car.spec, gravity=world.gravity)
                known[key] = make_atlas(self._track, line, car.spec, plan)
            atlases[n] = self._plans[key] = known[key]
            setup.gravity = world.gravity
            learn_pits(setup, self._track, car.spec, n)
            place = 0 if self._alone else n
            set_character(setup, driver, np.random.default_rng([self._seed, place]))
            setup.turn = (place % 8) / 8  # taking turns spreads the work over the steps
            setup.usual_speed = setup.pace / np.mean(
                1 / np.maximum(known[key].plans[0]["expected"], 2)
            )
            learn_car(setup, car.spec)
            gears[n] = learn_gears(car.spec)
        ways, plans, charts = pack_atlases(atlases, setups)
        none = np.zeros(0, BODY)  # until `prepare` has looked
        return Paddock(bodies, none, setups, gears, self.minds, ways, plans, charts, none, none)
