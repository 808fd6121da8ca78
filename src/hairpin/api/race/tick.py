"""The cars of a race, with their drivers, their timing and the marshals' logs of them."""

import logging
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hairpin.api.cars.car import Car
from hairpin.api.cars.fleet import Fleet
from hairpin.api.drivers.driver import Driver
from hairpin.api.drivers.drivers import Drivers
from hairpin.api.drivers.own_driver import blame, obey, with_source
from hairpin.api.drivers.senses import DriverFunction, Senses
from hairpin.api.race.incidents import Incidents
from hairpin.api.race.rules import RaceRules
from hairpin.api.timing.timing import Timing
from hairpin.api.world.world import World
from hairpin.content.cars.spec import CarSpec
from hairpin.core.events import Event
from hairpin.core.rules.monitor import ASTRAY, LEAPT, LOG, STALLED, STUCK, watch_cars
from hairpin.core.rules.progress import RETIRED, RUNNING
from hairpin.jit.binding import Binding
from hairpin.util.arrays import Records

_log = logging.getLogger("hairpin")
_SAME_CONTACT = 0.25  # s: touches closer together than this are one contact


class Entry(NamedTuple):
    car: Car
    name: str
    driver: Driver | DriverFunction | None
    spec: CarSpec  # as it was entered


class Field:
    """Made once the entry list is settled. It keeps the compiled parts in step with the world."""

    def __init__(
        self, world: World, entries: list[Entry], drivers: Drivers, timing: Timing, rules: RaceRules
    ) -> None:
        self.world, self.entries, self.drivers = world, entries, drivers
        self.timing, self.rules = timing, rules
        self.logs: Records = np.zeros(len(entries), LOG)
        self.present = Fleet(world, np.zeros(0, np.int64))  # its cars that are still in the world
        self._timed = timing.state.cars
        self._functions = [n for n, entry in enumerate(entries) if callable(entry.driver)]
        self.logs["driverless"] = [entry.driver is None for entry in entries]
        self.incidents = Incidents(self)
        self._seen = -1  # the version of the storage
        self._drive: Callable[[tuple[float, float]], None]
        self._watch: Binding | None = None
        self.refresh()

    def refresh(self) -> None:
        """Catch up with any car that has come, gone or changed its settings."""
        world, storage = self.world, self.world.state.storage
        if storage.version == self._seen:
            return
        others = {car.id: car for car in world.cars}
        cars = [others.pop(entry.car.id, None) for entry in self.entries]
        self._drive = self.drivers.prepare([*cars, *others.values()], self._timed)
        self.present = Fleet(world, np.array([car.id for car in cars if car], np.int64))
        arguments = (
            storage.cars.records, storage.wheels.records, self.timing.track.centre_line,
            self.drivers.arrays.bodies, self._timed, self.logs, self.timing._positions,
            float(self.rules.rescue_after or math.inf), float(self.rules.retire_after),
        )  # fmt: skip
        self._watch = self._watch or Binding(watch_cars, arguments, (False, 0.0))
        self._watch.rebind(arguments)
        self._seen = storage.version
        for n, car in enumerate(cars):
            if car is None:
                self.timing.retire(n, "removed from the world")
        self.sideline()

    def sideline(self) -> None:
        """Turn the cars whose race is over into ghosts, and stand down the drivers who retired."""
        status, setups = self._timed["status"], self.drivers.arrays.setups
        setups["active"] = (setups["end_row"] > 0) & (status != RETIRED)
        for n in np.flatnonzero((status != RUNNING) & (self._bodies["solid"] != 0)).tolist():
            self.entries[n].car.collide = False

    def line_up(self) -> None:
        """Have timing start from where the cars now stand."""
        self.refresh()
        positions, here = self.timing._positions, self._bodies["slot"] >= 0
        positions[here], positions[~here] = self.present.position, self.timing.track.point(0.0)
        self.timing._start(0.0, positions)
        logs = self.logs
        logs["furthest"] = logs["mark"] = logs["low"] = logs["high"] = self._timed["progress"]
        logs["last_x"], logs["last_y"], logs["last_z"] = positions.T

    def step(self, green: float, unattended: bool) -> list[Event]:
        """Drive, step the world, and time the cars. `green` is the world's time at the start."""
        world = self.world
        self.refresh()
        time = world.state.clock.time - green
        self._drive((time, world.state.clock.dt))
        for n in self._functions:
            if self._timed[n].status != RETIRED and self.drivers.arrays.bodies[n].slot >= 0:
                self._call_driver(n, time)
        world.step()
        self.refresh()  # a hook may have added or removed a car

        time = world.state.clock.time - green
        reports = self._watch.call((unattended, world.state.clock.dt)) if self._watch else 0
        if reports & LEAPT:  # before timing, since the leap may have been over the line
            self._void_laps_with_leaps()
        contacts = self._report_contacts(time) if world.state.contacts else []
        events = self.timing._advance(time) + contacts
        if reports:
            self._see_to(reports)
            events += self.timing._advance(time)
        for event in events:
            if event.kind in ("finish", "retired"):
                self.sideline()
        return events

    def retire(self, n: int, reason: str) -> None:
        if self._timed[n].status == RUNNING:
            self.timing.retire(n, reason)
            self.stop(n)
            self.sideline()

    def stop(self, n: int) -> None:
        self.entries[n].car.control(throttle=0.0, brake=1.0, clutch=1.0)

    @property
    def _bodies(self) -> Records:
        return self.drivers.arrays.bodies[: len(self.entries)]

    def _see_to(self, reports: int) -> None:
        if reports & ASTRAY:
            self.incidents.inspect_strays()
        if reports & STUCK:
            self.incidents.see_to_stuck_cars()
        if reports & STALLED:
            self.incidents.end_standstill()

    def _report_contacts(self, time: float) -> list[Event]:
        """One event for each car in a new contact. A scrape is one, however long it lasts."""
        events, indices = [], {entry.car.id: n for n, entry in enumerate(self.entries)}
        for contact in self.world.contacts:
            if contact.kind in ("ground", "platform"):
                continue
            first = indices.get(contact.car)
            second = indices.get(contact.other or 0) if contact.kind == "car" else None
            for n, other in (first, second), (second, first):
                if n is None or self._timed[n].status != RUNNING:
                    continue
                log = self.logs[n]
                if time >= log.clear_at:
                    log.contacts += 1
                    force = {"impulse": contact.impulse, "closing_speed": contact.closing_speed}
                    point = tuple(contact.point.tolist())
                    events.append(
                        Event(
                            "contact", n, time, hit=contact.kind, other=other, point=point, **force
                        )
                    )
                log.clear_at = time + _SAME_CONTACT
        return events

    def _call_driver(self, n: int, time: float) -> None:
        (car, name, function, _), timed, track = self.entries[n], self._timed[n], self.timing.track
        assert callable(function)
        place = float(timed.place) % track.length if track.closed else float(timed.place)
        try:
            obey(car, function(Senses(car, track, time, place, float(timed.offset))))
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # whatever a user's code does, the others' race goes on
            if timed.status == RUNNING:
                fault = blame(function, error)
                _log.warning("hairpin: %r retires. %s", name, with_source(fault))
                self.retire(n, str(fault))

    def _void_laps_with_leaps(self) -> None:
        leapt = (self.logs["leapt"] != 0) & (self._timed["status"] == RUNNING)
        for n in np.flatnonzero(leapt).tolist():
            self.timing._officials.void_lap(n, "moved by hand")
