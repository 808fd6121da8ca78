"""`Bot`: a computer driver, or a function, that drives a client's predicted car."""

import math
from collections.abc import Callable

import numpy as np

from hairpin.api.drivers.driver import Driver
from hairpin.api.drivers.drivers import Drivers
from hairpin.api.drivers.function_driver import apply_controls
from hairpin.api.drivers.senses import DriverFunction, Senses
from hairpin.api.race.rules import RaceRules
from hairpin.api.world.world import World
from hairpin.content.level import Level
from hairpin.core.route.centre_line import locate_all
from hairpin.core.rules.incidents import reset_driver
from hairpin.core.rules.progress import TIMED_CAR

_RESCUE_AFTER = RaceRules().rescue_after or math.inf  # s, as on a race's own computer
_HEADWAY = 3.0  # m: a car that has gained this much is not stuck


class Bot:
    def __init__(
        self, world: World, track: Level, index: int, driver: Driver | DriverFunction
    ) -> None:
        self._world, self._track, self._index, self._driver = world, track, index, driver
        self._car, self._drivers = world.cars[index], Drivers(world, track, 0)
        for n, car in enumerate(world.cars):
            self._drivers.add(
                driver if n == index and isinstance(driver, Driver) else None, car.spec
            )
        self._timed = np.zeros(len(world.cars), TIMED_CAR)
        self._version = -1
        self._drive: Callable[[tuple[float, float]], None]
        self._mark, self._marked_at = -math.inf, 0.0
        self._prepare()  # it compiles now, while the countdown waits
        self.forget_places()
        self._find_cars()

    def forget_places(self) -> None:
        """Search the whole track for them next time. After a rewind, any may have been rescued."""
        self._timed["place"] = np.nan

    def drive(self, time: float) -> None:
        """Work the car's controls for one step."""
        self._find_cars()
        if isinstance(self._driver, Driver):
            self._prepare()
            self._drive((time, self._world.dt))
            return
        place, offset = self._timed[["place", "offset"]][self._index].tolist()
        apply_controls(self._car, self._driver(Senses(self._car, self._track, time, place, offset)))

    def wants_rescue(self, time: float, progress: float) -> bool:
        """Whether it has made no progress for too long. If so, its driver is reset."""
        waiting = time < 0 or bool(self._drivers.arrays.bodies[self._index].queueing)
        moving = waiting or progress > self._mark + _HEADWAY
        stuck = not moving and time - self._marked_at > _RESCUE_AFTER
        if moving or stuck:
            self._mark, self._marked_at = progress, time
        self._mark = min(self._mark, progress)
        if stuck:
            reset_driver(self._drivers.states, self._index)
        return stuck

    def _find_cars(self) -> None:
        positions, timed = np.ascontiguousarray(self._world.fleet.position), self._timed
        found = np.empty((len(positions), 5))
        locate_all(self._track.centre_line, positions, timed["place"].copy(), found)
        timed["place"], timed["offset"] = found[:, 0], found[:, 1]

    def _prepare(self) -> None:
        if self._version != self._world.state.storage.version:
            self._drive = self._drivers.prepare(self._world.cars, self._timed)
            self._version = self._world.state.storage.version
            self._drivers.arrays.setups["active"][self._index] = isinstance(self._driver, Driver)
