"""`Race`: the one loop that runs every race."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np

from hairpin.api.cars.car import Car
from hairpin.api.drivers.driver import Driver
from hairpin.api.drivers.drivers import Drivers
from hairpin.api.drivers.racing_driver import RacingDriver
from hairpin.api.drivers.senses import DriverFunction
from hairpin.api.race import grid
from hairpin.api.race import snapshot as snapshots
from hairpin.api.race.game_events import game_event
from hairpin.api.race.game_state import GameState
from hairpin.api.race.hook_schedule import HookSchedule
from hairpin.api.race.results import Result
from hairpin.api.race.rules import MAX_RACE_CARS, MAX_SEED, RaceRules
from hairpin.api.race.snapshot import RaceSnapshot
from hairpin.api.race.stepper import Entry, RaceStepper
from hairpin.api.timing.standings import Standing
from hairpin.api.timing.state import TimingState
from hairpin.api.timing.timing import Timing, check_name, count_laps
from hairpin.api.world.world import World
from hairpin.content.axes import Axes
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.racing_line.driver_line import DriverLines
from hairpin.content.track.grid import Grid
from hairpin.core.events import Event
from hairpin.core.math.portable import dist
from hairpin.core.tick import STOP_AT_END, UNATTENDED
from hairpin.util import checks
from hairpin.util.arrays import Records
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike

Observer: TypeAlias = Callable[["Race", list[Event]], object]
AnyObserver = TypeVar("AnyObserver", bound=Observer)

_LONGEST_STOP = 3600.0  # s


class Race:
    """Cars on a grid, a countdown, and then in every step: drivers, physics, timing.

    `laps=None` runs until you stop; an open track is always one run. `seed` decides the computer
    drivers' random choices. Any of `RaceRules` may be given by name.

    >>> import hairpin as hp
    >>> race = Race(hp.World(hp.load_track("oval")), laps=1)
    >>> car = race.add_car(hp.load_car("roadster"), name="Ada", driver=hp.Driver())
    >>> events = race.run()
    >>> [(row.name, row.laps, row.finished) for row in race.standings()]
    [('Ada', 1, True)]
    """

    def __init__(self, world: World, *, laps: int | None = 3, seed: int = 0, **rules: Any) -> None:
        if not isinstance(world, World) or not isinstance(world.track, Level):
            raise InputError(f"a race needs a World that was made from a Track, not {brief(world)}")
        self._world, self._track = world, world.track
        self._laps = count_laps(self._track, laps)
        self._rules = RaceRules(**rules)
        self._seed = checks.whole("seed", seed, 0, MAX_SEED)
        self._drivers = Drivers(world, self._track, self._seed)
        self.entries: list[Entry] = []
        self._grid: Grid | None = None
        self._made_stepper: RaceStepper | None = None
        self._earlier_timing: Timing | None = None  # from before the last car was added
        self.add_car_override: Callable[..., Car] | None = None  # while a script reloads
        self.hooks: tuple[Observer, ...] = ()
        self._schedule = HookSchedule(world.state)
        self._stepping = False
        self._state = GameState()

    @property
    def world(self) -> World:
        """The world in which it is run."""
        return self._world

    @property
    def track(self) -> Level:
        """The world's track."""
        return self._track

    @property
    def laps(self) -> int | None:
        """How many laps the race is, or None if it has no end."""
        return self._laps

    @property
    def rules(self) -> RaceRules:
        """The rules that were chosen, with the defaults of the rest."""
        return self._rules

    @property
    def cars(self) -> tuple[Car, ...]:
        """In the order added, which is that of the grid. A row's or event's `car` indexes it."""
        return tuple(entry.car for entry in self.entries)

    @property
    def names(self) -> tuple[str, ...]:
        """The cars' names, in the order added."""
        return tuple(entry.name for entry in self.entries)

    @property
    def time(self) -> float:
        """Simulated seconds since the start. It is negative during the countdown."""
        stepper = self._made_stepper
        if stepper is None or stepper.green is None:
            return -self._rules.countdown
        return self._world.state.clock.time - stepper.green

    @property
    def finished(self) -> bool:
        """Whether every car has finished or retired."""
        return self._made_stepper is not None and self._made_stepper.timing.finished

    @property
    def state(self) -> dict[Any, Any]:
        """A game's own dict of plain values. A snapshot holds it, so a rewind winds it back."""
        return self._state

    @state.setter
    def state(self, values: Mapping[Any, Any]) -> None:
        self._state.replace(values)

    def add_car(
        self,
        spec: CarSpec,
        *,
        name: str | None = None,
        driver: Driver | DriverFunction | None = None,
    ) -> Car:
        """Put a car in the next place on the grid. With no `driver`, it is yours to control."""
        if not isinstance(spec, CarSpec):
            raise InputError(f"a car's spec must come from hp.load_car(), not {brief(spec)}")
        name = None if name is None else check_name(name)
        if isinstance(driver, Driver):
            self._drivers.check(driver)
        elif driver is not None and (not callable(driver) or isinstance(driver, type)):
            raise InputError(f"driver must be hp.Driver(...) or a function, not {brief(driver)}")
        if self.add_car_override:
            return self.add_car_override(spec, name, driver)
        if self._made_stepper and self._made_stepper.green is not None:
            raise InputError("the race has begun, so no more cars can join it")
        if len(self.entries) == MAX_RACE_CARS:
            raise InputError(f"a race holds at most {MAX_RACE_CARS:,} cars")

        together = self._rules.mode == "race"
        places = grid.lay_out(self._track, [*(car.spec for car in self.cars), spec], together)
        car = self._world.add_car(
            spec, places.position[-1], heading=places.heading[-1], collide=together
        )
        self._move_up(places)
        self.entries.append(Entry(car, name or self.default_name(len(self.entries)), driver, spec))
        self._drivers.add(driver if isinstance(driver, Driver) else None, spec)
        self._earlier_timing = (
            self._made_stepper.timing if self._made_stepper else self._earlier_timing
        )
        self._grid, self._made_stepper = places, None
        return car

    def step(self, count: int = 1) -> list[Event]:
        """Take `count` of the world's steps, and return what happened."""
        if type(count) is not int or count < 0:  # the full check is slow beside one step
            count = checks.whole("count", count, 0)
        return self.take_steps(count)

    def advance(self, seconds: float) -> list[Event]:
        """Keep up with a game's frames, as `world.advance` does, and return what happened."""
        self._check_ready()
        events = self.take_steps(self._world.state.clock.steps_due(seconds))
        self._world.state.clock.lag_poses()
        return events

    def run(self, seconds: float | None = None) -> list[Event]:
        """Race until every car has finished or retired, or until `seconds` have passed."""
        if seconds is not None:
            steps = round(checks.number("seconds", seconds, 0, 1e9) * self._world.hz)
            return self.take_steps(steps, to_end=True)
        if self._laps is None:
            raise InputError("a race with laps=None never ends, so say how many seconds to run")
        return self.take_steps(2**62, to_end=True, unattended=True)

    def standings(self) -> list[Standing]:
        """A row for each car, leader first."""
        return self._lined_up().timing.standings() if self.entries else []

    def results(self) -> list[Result]:
        """The classification so far, winner first."""
        return [Result.of(row, self._stepper.logs[row.car]) for row in self.standings()]

    def rescue(self, car: Car | int) -> None:
        """Stand a car on clear road that it can drive on from, no further than it had got."""
        n = self.index_of(car)
        if self.on_grid and self._is_on_its_mark(n):
            self.entries[n].car.reset()
        else:
            self._lined_up().rescue(n)

    def pit(self, car: Car | int, seconds: float = 3.0) -> None:
        """Call a computer driver in, to stand in its box for `seconds` at its next chance."""
        n, seconds = self.index_of(car), checks.number("seconds", seconds, 0, _LONGEST_STOP)
        if self._track.pit_lane is None:
            raise InputError(f"the track {brief(self._track.name)} has no pit lane")
        if not self.is_computer(n):
            raise InputError(f"only an hp.Driver can be called in, and {self.names[n]!r} has none")
        self._drivers.call_in(n, seconds)

    def driver(self, car: Car | int) -> RacingDriver:
        """A car's computer driver as it races, to set its pace or change its controls."""
        n = self.index_of(car)
        if not self.is_computer(n):
            raise InputError(f"{self.names[n]!r} has no hp.Driver")
        return RacingDriver(self._drivers, n, self.entries[n].car, lambda: self.time)

    def keep_close(
        self, car: Car | int | None, *, within: float = 60.0, slowest: float = 0.6
    ) -> None:
        """Pace the computer drivers to stay near a car, until it finishes. None turns that off.

        One that is `within` metres ahead of it is down to `slowest` times its pace. One that is
        behind hurries by as much, as far as its car allows.
        """
        n = None if car is None else self.index_of(car)
        within = checks.number("within", within, 1, 1e6)
        self._drivers.keep_close(n, within, checks.number("slowest", slowest, 0.1, 1))

    def set_driver(self, car: Car | int, driver: Driver | None) -> None:
        """Hand a car to a computer driver, or with None to you. A restore doesn't undo this."""
        n = self.index_of(car)
        if not isinstance(driver, Driver | None):
            raise InputError(f"driver must be hp.Driver(...) or None, not {brief(driver)}")
        self._drivers.replace(n, driver)
        self.entries[n] = self.entries[n]._replace(driver=driver)
        if self._made_stepper:
            self._made_stepper.change_drivers()

    def retire(self, car: Car | int, reason: str = "") -> None:
        """Stop a car and take it out of the race. It is classified by how far it got."""
        n = self.index_of(car)
        self._lined_up().retire(n, reason)

    def penalise(self, car: Car | int, seconds: float, reason: str = "") -> None:
        """Add to a car's total time."""
        n = self.index_of(car)
        self._lined_up().timing.penalise(n, seconds, reason)

    def emit(self, kind: str, car: Car | int | None = None, **values: Any) -> None:
        """Add a game's own event, which is returned, recorded and sent as the others are.

        From a trigger's callback or a world's hook it joins this step's, and otherwise the next's.
        """
        n = None if car is None else self.index_of(car)
        self.timing_state.waiting.append(game_event(kind, n, self.time, values, self.index_of))

    def on_step(self, function: AnyObserver) -> AnyObserver:
        """Call `function(race, events)` after every step, with that step's events."""
        checks.function_of("a hook", function, "race", "events")
        self.hooks += (function,)
        return function

    def remove_hook(self, function: Observer) -> None:
        """Stop calling a function that was given to `on_step`."""
        if function not in self.hooks:
            raise InputError(f"{brief(function)} is not a hook of this race")
        place = self.hooks.index(function)
        self._schedule.forget(self.hooks[place])
        self.hooks = self.hooks[:place] + self.hooks[place + 1 :]

    def snapshot(self) -> RaceSnapshot:
        """Copy the world, the drivers, the timing and `state`. Not a function's own memory."""
        return snapshots.take(self._world, self._lined_up(), self._drivers, self._state, self._seed)

    def restore(self, snapshot: RaceSnapshot | bytes) -> None:
        """Go back to a snapshot, or its bytes, of this race or one set up in the same way."""
        snapshots.restore(
            self._world, self._stepper, self._drivers, self._state, self._seed, snapshot
        )

    def save_scene(
        self,
        path: PathLike,
        *,
        kinds: Sequence[CarSpec] = (),
        max_cars: int | None = None,
        max_triggers: int | None = None,
        axes: Mapping[str, Axes] | None = None,
    ) -> None:
        """As `World.save_scene`, with the drivers and the rules, and room for 64 more cars.

        A function driver or a hook is refused. `state` and a game's own events are left behind.
        """
        self.make_scene(kinds, max_cars, max_triggers, axes).save(path)

    def __repr__(self) -> str:
        return f"<Race on {self._track.name!r}: {len(self.entries)} cars at {self.time:.3f} s>"

    @property
    def _stepper(self) -> RaceStepper:
        if self._made_stepper is None:
            if self._grid is None:
                raise InputError("the race has no cars yet: add one with race.add_car")
            timing = Timing(
                self._track,
                car_count=len(self.entries),
                laps=self._laps,
                names=self.names,
                **self._rules.for_timing(),
            )
            if self._earlier_timing:
                timing.take_over(self._earlier_timing)
            self._made_stepper = RaceStepper(
                self._world, self.entries, self._drivers, timing, self._rules, self._grid
            )
        return self._made_stepper

    @property
    def on_grid(self) -> bool:
        """Whether the cars are still held for the countdown."""
        return self._made_stepper is None or self._made_stepper.count > 0

    @property
    def timing_state(self) -> TimingState:
        return self._stepper.timing.state

    @property
    def timed_cars(self) -> Records:
        """A `TIMED_CAR` for each car, as of the last step."""
        return self.timing_state.cars

    def on_sample(
        self,
        function: Observer,
        due: Callable[[], float],
        sampler: Callable[[], tuple[int, int]] | None = None,
    ) -> None:
        """As `on_step`, but it may skip steps that end before the race's time `due()`.

        It never skips a step with a contact or any event but a gate, the last of a call, or the
        first after a restore. The steps between are one compiled call, so gates may come late.
        After each of those, that calls the compiled entry that `sampler()` gives: see `run_ticks`.
        """
        self._schedule.add(self.on_step(function), due, sampler)

    def make_scene(self, *options: object) -> Any:
        from hairpin.api.scene.race_arrays import SavedRace

        for entry in self.entries:
            if callable(entry.driver):
                raise InputError(
                    f"a function drives {entry.name!r}, and can't run without Python. "
                    "Give that car an hp.Driver, or no driver"
                )
        if self.hooks or self._stepping:
            raise InputError("this race has a hook or a recorder, which can't run without Python")
        saved = SavedRace(self.entries, self.timing_state, self._lined_up().arguments)
        return self._world.make_scene(saved, *options)

    def timing(self) -> Timing:
        return self._lined_up().timing

    def driver_lines(self) -> DriverLines:
        self._stepper.refresh()
        return self._drivers.driver_lines()

    @staticmethod
    def default_name(car: int) -> str:
        return f"Car {car + 1}"

    def is_computer(self, car: int) -> bool:
        return isinstance(self.entries[car].driver, Driver)

    def take_steps(
        self, count: int, *, to_end: bool = False, unattended: bool = False
    ) -> list[Event]:
        """With `to_end`, stop once the race is over. If `unattended`, a stuck player retires."""
        stepper, events = self._check_ready(), []
        if to_end and self.finished:
            return []
        options = STOP_AT_END * to_end | UNATTENDED * unattended
        self._stepping = True
        try:
            while count:
                if self.hooks:
                    taken, happened = self._schedule.step(stepper, self.hooks, count, options)
                    for hook in self.hooks:
                        hook(self, happened)
                else:
                    taken, happened = stepper.step(count, options, math.inf)
                events += happened
                count = 0 if to_end and happened and self.finished else count - taken
        finally:
            self._stepping = False
        return events

    def _lined_up(self) -> RaceStepper:
        """The stepper, brought up to date. Until the start, cars may still be moved about."""
        self._stepper.line_up()
        return self._stepper

    def _check_ready(self) -> RaceStepper:
        if self._stepping:
            raise InputError("a driver or a hook runs inside a step, so it can't step the race")
        return self._made_stepper or self._stepper

    def _move_up(self, places: Grid) -> None:
        """A longer car or one more car changes the grid, so move the cars that were on it."""
        if self._grid is None:
            return
        for n in np.flatnonzero((self._grid.position != places.position[:-1]).any(axis=1)).tolist():
            if self._is_on_its_mark(n):
                self.entries[n].car.reset(places.position[n], places.heading[n])

    def _is_on_its_mark(self, n: int) -> bool:
        here = self.entries[n].car.position[:2]
        return self._grid is not None and dist(here, self._grid.position[n, :2]) < grid.ON_ITS_MARK

    def index_of(self, car: object) -> int:
        if not isinstance(car, Car):
            return checks.whole("car", car, 0, len(self.entries) - 1)
        ids = [entry.car.id for entry in self.entries]
        if car.world is not self._world or car.id not in ids:
            raise InputError(f"{brief(car)} is not in this race")
        return ids.index(car.id)
