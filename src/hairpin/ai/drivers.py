"""All the computer drivers of a race, packed into the arrays that `drive_cars` works on."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from hairpin.ai.drive import Paddock, Scene, drive_cars
from hairpin.ai.driver import Driver
from hairpin.ai.line import Line, line_through, middle_line
from hairpin.ai.plan import make_plan
from hairpin.ai.setup import describe_body, learn_car, learn_gears, set_character
from hairpin.ai.state import BODY, GEAR, MIND, SETUP, WAYPOINT
from hairpin.base.arrays import Records
from hairpin.base.compiler import specialise
from hairpin.car.controls import AUTO
from hairpin.car.gearbox import MAX_GEARS
from hairpin.car.spec import CarSpec
from hairpin.sim.car import Car
from hairpin.sim.world import World
from hairpin.track.track import Track


class Drivers:
    """Only `minds` is state. The rest follows from the world, and `prepare` makes it again."""

    def __init__(self, world: World, track: Track, seed: int) -> None:
        self._world, self._track, self._seed = world, track, seed
        self._drivers: list[Driver | None] = []
        self._lines: dict[bytes, Line] = {}
        self._plans: dict[tuple[bytes, CarSpec], Records] = {}
        self.minds: Records = np.zeros(0, MIND)
        self.bodies: Records = np.zeros(0, BODY)
        self.setups: Records = np.zeros(0, SETUP)

    def check(self, driver: Driver) -> None:
        """Make sure that a driver's line suits the track."""
        key = _line_key(driver)
        if key not in self._lines:
            self._lines[key] = (
                middle_line(self._track)
                if driver.line is None
                else line_through(self._track, np.asarray(driver.line))
            )

    def add(self, driver: Driver | None) -> None:
        """Take on the next car of the race, with None if a person or a function drives it."""
        self._drivers.append(driver)
        self.minds = np.zeros(len(self._drivers), MIND)

    def prepare(self, cars: Sequence[Car | None], timed: Records) -> Callable[[float, float], None]:
        """Return a function of the time and the timestep that drives the cars.

        `cars` holds the race's cars, with None for any that has left the world, and then any
        others that are in the way. The function serves until a car comes, goes or changes.
        """
        world, storage = self._world, self._world._storage
        self.bodies, self.setups = np.zeros(len(cars), BODY), np.zeros(len(self._drivers), SETUP)
        self.bodies["slot"] = -1
        for body, car in zip(self.bodies, cars, strict=True):
            if car is not None:
                describe_body(body, car.spec, world.gravity)
                body.slot, body.solid, body.wheel_count = car._slots, True, len(car.wheels)
                body.first_wheel = storage.wheel_cells(car._slots, 0).record

        gears = np.zeros((len(self._drivers), MAX_GEARS), GEAR)
        plans: dict[tuple[bytes, CarSpec], Records] = {}
        rows: dict[tuple[bytes, CarSpec], int] = {}
        for n, (driver, car) in enumerate(zip(self._drivers, cars, strict=False)):
            if driver is None or car is None:
                continue
            setup, key = self.setups[n], (_line_key(driver), car.spec)
            line = self._lines[key[0]]
            if key not in plans:
                rows[key] = sum(map(len, plans.values()))
                known = self._plans.get(key)
                plans[key] = (
                    make_plan(self._track, line, car.spec, world.gravity)
                    if known is None
                    else known
                )
            setup.first_row, setup.end_row = rows[key], rows[key] + len(plans[key])
            setup.active, setup.spacing = True, line.spacing
            set_character(setup, driver, np.random.default_rng([self._seed, n]))
            learn_car(setup, car.spec)
            gears[n] = learn_gears(car.spec)
        self._plans = plans
        if not plans:
            return lambda time, dt: None

        sheets = storage.cars.records, storage.wheels.records, storage.tables.values
        scene = Scene(
            *sheets, world.ground._arrays.surfaces, self._track._line, world.gravity, float(AUTO)
        )
        all_plans = np.concatenate(list(plans.values())).view(WAYPOINT)
        arguments = scene, Paddock(self.bodies, self.setups, gears, self.minds, all_plans), timed
        return partial(specialise(drive_cars, *arguments, 0.0, 0.0), *arguments)


def _line_key(driver: Driver) -> bytes:
    return b"" if driver.line is None else np.asarray(driver.line).tobytes()
