"""Calls the compiled tick, and runs hooks, function drivers and threads between its phases."""

import logging
import math
from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from hairpin.api.cars.car import Car
from hairpin.api.cars.fleet import Fleet
from hairpin.api.drivers.driver import Driver
from hairpin.api.drivers.drivers import Drivers
from hairpin.api.drivers.function_driver import apply_controls, locate_fault, with_source
from hairpin.api.drivers.senses import DriverFunction, Senses
from hairpin.api.race.grid import held
from hairpin.api.race.rescue import rescue_arrays
from hairpin.api.race.rules import RaceRules
from hairpin.api.timing.timing import Timing
from hairpin.api.world.stepper import compile_step_soon
from hairpin.api.world.world import World
from hairpin.content.cars.spec import CarSpec
from hairpin.content.track.grid import Grid
from hairpin.core import tick
from hairpin.core.drivers.drive import drive_cars
from hairpin.core.events import KINDS, NO_CAR, Event
from hairpin.core.rules.incidents import handle_incidents
from hairpin.core.rules.laps import update_timing
from hairpin.core.rules.monitor import LOG
from hairpin.core.rules.progress import RETIRED, RUNNING
from hairpin.core.rules.rescue import RescueArrays
from hairpin.core.rules.state import ENTRANT, RACE, RaceArrays
from hairpin.core.triggers import ON_ENTER
from hairpin.jit.binding import Binding
from hairpin.jit.decorators import compile_soon
from hairpin.jit.linking import address_of
from hairpin.util.arrays import Ints, Records

REMOVED = "removed from the world"  # the reason for which such a car retires
_log = logging.getLogger("hairpin")
_TIME = attrgetter("time")
_NO_SAMPLERS = np.zeros((0, 2), np.int64)
_addresses: dict[str, int] = {}  # of the entries that the tick calls, whose types never vary


class Entry(NamedTuple):
    car: Car
    name: str
    driver: Driver | DriverFunction | None
    spec: CarSpec  # as it was entered


class RaceStepper:
    """Made once the entry list is settled. It keeps the tick's arrays in step with the world."""

    def __init__(
        self,
        world: World,
        entries: list[Entry],
        drivers: Drivers,
        timing: Timing,
        rules: RaceRules,
        grid: Grid,
    ) -> None:
        self._world, self._entries, self._drivers, self._rules = world, entries, drivers, rules
        self.timing, self._state = timing, timing.state
        self.green: float | None = None  # the world's time at the start, once that is set
        self.count = math.ceil(rules.countdown) + 1  # the number last called; 0 is the start
        self.logs: Records = np.zeros(len(entries), LOG)
        self.mark_driverless()
        self._functions = [n for n, entry in enumerate(entries) if callable(entry.driver)]
        self._header = header = np.zeros(1, RACE)
        header["countdown"], header["count"] = rules.countdown, self.count
        header["rescue_after"] = rules.rescue_after or math.inf
        header["retire_after"] = rules.retire_after
        self._entrants = entrants = np.zeros(len(entries), ENTRANT)
        entrants["grid_distance"], entrants["grid_offset"] = grid.distance, grid.offset
        entrants["grid_x"], entrants["grid_y"], entrants["grid_z"] = grid.position.T
        self._binding: Binding | None = None
        self._run_ticks: Callable[[tuple[Any, ...]], tuple[int, int, int]]
        self._bind()

    @property
    def arguments(self) -> tuple[Any, ...]:
        """Those of `run_ticks`, up to its flags. They hold until the next `refresh`."""
        assert self._binding
        return self._binding.arguments

    def refresh(self) -> None:
        """Catch up with any car that has come, gone or changed, and with the world's rate."""
        if self._world.stepper.link(self._world.state.clock) is not self._link:
            self._bind()

    def mark_driverless(self) -> None:
        self.logs["driverless"] = [entry.driver is None for entry in self._entries]

    def change_drivers(self) -> None:
        """Catch up with an entry whose driver has been replaced."""
        self.mark_driverless()
        self._functions = [n for n, entry in enumerate(self._entries) if callable(entry.driver)]
        if not self._header["drive_cars"][0]:  # it may now have its first computer driver
            self._binding = None
        self._bind()

    def line_up(self) -> None:
        """Refresh. Until the start, also have timing begin from where the cars now stand."""
        self.refresh()
        if self.count:
            self._finish_call(self._run_ticks((tick.LINE_UP, 0.0, 0, 0, 0.0, _NO_SAMPLERS))[1])

    def set_start(self, green: float | None, count: int) -> None:
        """Go back to a snapshot's countdown."""
        header, self.green, self.count = self._header[0], green, count
        header.begun, header.green, header.count = green is not None, green or 0.0, count

    def step(
        self, count: int, options: int, until: float, samplers: Ints = _NO_SAMPLERS
    ) -> tuple[int, list[Event]]:
        """Take from 1 to `count` ticks, as `run_ticks` does. Returns how many, and their events."""
        world, events = self._world, []
        stepper, state = world.stepper, world.state
        if stepper.link(state.clock) is not self._link:
            self._bind()
        if self._functions or world.hooks or stepper.is_shared:
            return 1, self._in_order(self._call_triggers(self._tick_in_phases(options)))
        clock, count = state.clock, min(count, stepper.steps_per_call)
        taken, to_do, hits = self._run_ticks(
            (tick.WHOLE_TICK | options, clock.epoch, clock.steps, count, until, samplers)
        )
        clock.steps, clock.pose_lag = clock.steps + taken, 0.0
        state.contacts = stepper.log_hits(hits) if hits else None
        if to_do or self._state.waiting:
            events = self._finish_call(to_do)
            if to_do & tick.TRIGGERS_NEED_ROOM:
                stepper.finish_trigger_pass(clock)
                events += self._finish_tick(options)
            events = self._in_order(self._call_triggers(events))
        return taken, events

    def has_news(self) -> bool:
        """Whether the next step will return events that are waiting."""
        return any(not self.count or event.kind not in KINDS for event in self._state.waiting)

    def rescue(self, n: int) -> None:
        self._world.state.storage.slots_of(np.array([self._entries[n].car.id]))  # if it is gone
        self._entrants[n].wants_rescue = True
        to_do = self._run_ticks((tick.RESCUE, 0.0, 0, 0, 0.0, _NO_SAMPLERS))[1]
        self._state.waiting += self._finish_call(to_do)

    def retire(self, n: int, reason: str) -> None:
        if self._state.cars[n].status == RUNNING:
            self.timing.retire(n, reason)
            self._entries[n].car.control(throttle=0.0, brake=1.0, clutch=1.0)
            self._entries[n].car.collide = False

    def _tick_in_phases(self, options: int) -> list[Event]:
        world, clock = self._world, self._world.state.clock
        events = self._finish_call(self._run_phases(tick.DRIVE, clock.steps))
        if self.count:
            with held(self._present):
                world.step_for_race()
            return events + self._finish_tick(options)
        for n in self._functions:
            if self._state.cars[n].status != RETIRED and self._race.bodies[n].slot >= 0:
                self._call_driver(n, clock.time - (self.green or 0.0))
        world.step_for_race()
        return events + self._finish_tick(options)

    def _finish_tick(self, options: int) -> list[Event]:
        """Run the phases that follow the world's step."""
        self.refresh()  # a hook may have added or removed a car
        flags = tick.MONITOR | tick.RULES | options
        return self._finish_call(self._run_phases(flags, self._world.state.clock.steps - 1))

    def _call_triggers(self, events: list[Event]) -> list[Event]:
        """Run any callbacks that are due. Returns the events, less any crossings undone."""
        world = self._world
        if not world.state.triggers.is_due:
            return events
        for crossing in world.call_triggers(world.state.contacts):
            kind = "trigger_enter" if crossing.kind == ON_ENTER else "trigger_exit"
            for n in range(len(events) - 1, -1, -1):
                event = events[n]
                is_same = event.kind == kind and event.trigger == crossing.trigger
                if is_same and self._entries[event.car or 0].car.id == crossing.car:
                    del events[n]
                    break
        return events

    def _run_phases(self, flags: int, step: int) -> int:
        epoch = self._world.state.clock.epoch
        return self._run_ticks((flags, epoch, step, 1, 0.0, _NO_SAMPLERS))[1]

    def _finish_call(self, to_do: int) -> list[Event]:
        """Do what a call of the tick has left to Python, and return its events."""
        events = self._state.read_events() if to_do & tick.HAS_EVENTS else []
        if events and self.count and (header := self._header[0]).begun:
            self.green, self.count = float(header.green), int(header.count)
        while to_do & tick.NEEDS_ROOM and self._state.make_room():
            self._bind()
            to_do |= self._run_phases(tick.RULES, self._world.state.clock.steps - 1)
            events += self._state.read_events()
        if to_do & tick.HAS_GHOSTS:
            self._world.state.storage.version += 1
        return events

    def _in_order(self, events: list[Event]) -> list[Event]:
        """By time, with any that were waiting. All but a game's own wait through the countdown."""
        state = self._state
        if state.waiting:  # a game's own go last, so that each follows what caused it
            events += [event for event in state.waiting if event.kind not in KINDS]
            state.waiting = [event for event in state.waiting if event.kind in KINDS]
        if state.waiting and not self.count:
            first = next((k + 1 for k, event in enumerate(events) if event.kind == "start"), 0)
            events[first:first], state.waiting = state.waiting, []
        events.sort(key=_TIME)
        return events

    def _call_driver(self, n: int, time: float) -> None:
        (car, name, function, _), timed = self._entries[n], self._state.cars[n]
        assert callable(function)
        track = self.timing.track
        place = float(timed.place) % track.length if track.closed else float(timed.place)
        try:
            apply_controls(car, function(Senses(car, track, time, place, float(timed.offset))))
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # whatever a user's code does, the others' race goes on
            if timed.status == RUNNING:
                fault = locate_fault(function, error)
                _log.warning("hairpin: %r retires. %s", name, with_source(fault))
                self.retire(n, str(fault))

    def _bind(self) -> None:
        world, entries, timing = self._world, self._entries, self._state.arrays
        storage, clock = world.state.storage, world.state.clock
        others = {car.id: car for car in world.cars}
        cars = [others.pop(entry.car.id, None) for entry in entries]
        drivers = self._drivers.arguments([*cars, *others.values()], timing.cars)
        ids, arrays = np.array([entry.car.id for entry in entries], np.int64), self._drivers.arrays
        index_of_id = np.full(ids.max() + 1, NO_CAR, np.int64)
        index_of_id[ids] = np.arange(len(ids))
        self._header["hz"] = clock.hz
        self._entrants["place_in_world"] = np.searchsorted(storage.ids, ids)
        self._present = Fleet(world, ids[arrays.bodies["slot"][: len(ids)] >= 0])
        self._race = race = RaceArrays(
            *(self._header, self._entrants, self.logs, index_of_id),
            *(storage.cars.records, storage.wheels.records, storage.collide),
            *(arrays.bodies, arrays.setups, arrays.states),
        )
        driven, is_trial = (
            [entry.driver is not None for entry in entries],
            not timing.header[0].is_race,
        )
        rescue = rescue_arrays(world, self.timing.track, arrays.bodies, driven, is_trial)
        self._binding = self._binding or self._compile(drivers, rescue)
        self._link, self._run_ticks = world.stepper.link(clock), self._binding.call
        self._binding.rebind((race, timing, self._link, drivers, rescue))
        for n, car in enumerate(cars):
            if car is None:
                self.timing.retire(n, REMOVED)

    def _compile(self, drivers: tuple[Any, ...], rescue: RescueArrays) -> Binding:
        """On a first run, other cores compile what the tick calls while this compiles it."""
        race, timing = self._race, self._state.arrays
        calls: dict[str, tuple[Any, ...]] = {
            "handle_incidents": (handle_incidents, race, timing, rescue, 0, 0.0),
            "update_timing": (update_timing, timing, 0.0),
        }
        if any(isinstance(entry.driver, Driver) for entry in self._entries):
            calls["drive_cars"] = drive_cars, *drivers, 0.0, 0.0
        for name in calls.keys() - _addresses.keys():
            compile_soon(*calls[name])
        arguments = race, timing, compile_step_soon(), drivers, rescue
        binding = Binding(tick.run_ticks, arguments, (0, 0.0, 0, 0, 0.0, _NO_SAMPLERS))
        for name, call in calls.items():
            self._header[name] = _addresses[name] = _addresses.get(name) or address_of(*call)
        return binding
