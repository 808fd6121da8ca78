"""Telemetry that grows as a world or a race runs."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from hairpin.api.cars.car import Car
from hairpin.api.cars.fleet import Fleet
from hairpin.api.race.race import Race
from hairpin.api.world.world import World
from hairpin.record.frames import Frames, join
from hairpin.record.sampler import Sampler
from hairpin.record.telemetry.telemetry import Roster, Telemetry
from hairpin.util import checks
from hairpin.util.errors import InputError, brief
from hairpin.util.limits import MAX_HZ


def record_telemetry(
    source: Car | Fleet | Race, *, hz: float | None = None, keep: float | None = None
) -> "LiveTelemetry":
    """Record a car, a fleet, or the cars of a race with their timing, from now until `stop`.

    It takes a sample at every step, or `hz` a second. With `keep`, it holds only that many seconds.

    >>> import hairpin as hp
    >>> world = hp.World(hp.Ground.flat())
    >>> telemetry = record_telemetry(world.add_car(hp.load_car("roadster"), speed=10), hz=10)
    >>> world.run(0.3)
    >>> telemetry["time"].round(2).tolist(), telemetry.units["speed"]
    ([0.0, 0.1, 0.2, 0.3], 'm/s')
    """
    return LiveTelemetry(source, hz, keep)


class LiveTelemetry(Telemetry):
    """It can be read at any time. After a `restore`, the samples that were undone are dropped."""

    def __init__(self, source: Car | Fleet | Race, hz: float | None, keep: float | None) -> None:
        self._hz = MAX_HZ if hz is None else checks.number("hz", hz, 1e-3, MAX_HZ)
        self._keep = math.inf if keep is None else checks.number("keep", keep, 0)
        self._race: Race | None = None
        self._cars: Sequence[Car] = ()
        if isinstance(source, Car | Fleet):
            self._cars = [source] if isinstance(source, Car) else list(source)
            self._world = source.world
            self._world.state.storage.slots_of(np.array([car.id for car in self._cars], np.int64))
        elif isinstance(source, Race):
            self._race, self._world, self._cars = source, source.world, source.cars
        else:
            raise InputError(f"telemetry is of a Car, a Fleet or a Race, not {brief(source)}")
        if not self._cars:
            raise InputError(f"{brief(source)} has no cars to record")

        self._single = isinstance(source, Car)
        self._clock: Race | World = self._race or self._world
        self._begin()
        self._recording = True
        if self._race:
            self._race.on_sample(self._on_step, self._due, lambda: self._sampler.link())
        else:
            self._world.on_step(self._on_step)

    def stop(self) -> None:
        """Take no more samples."""
        if self._recording:
            self.frames()
            self._clock.remove_hook(self._on_step)
            self._recording = False

    def of(self, car: Car | int | str) -> Telemetry:
        """One car's telemetry so far: give the car itself, its place among these, or its name."""
        if not isinstance(car, Car):
            return super().of(car)
        self.frames()  # which adds any car that has just joined the race
        if car not in self._cars:
            raise InputError(f"{brief(car)} is not among the cars of this telemetry")
        return super().of(self._cars.index(car))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def _begin(self) -> None:
        race, world = self._race, self._world
        if race:
            self._cars, names = race.cars, race.names
            numbers: Sequence[int] = range(len(names))
        else:
            numbers, names = [car.id for car in self._cars], tuple(c.spec.name for c in self._cars)
        self._timing = race.timing() if race else None
        self._sampler = Sampler(world, self._cars, self._hz, self._timing)
        surfaces = [surface.name for surface in world.ground.surfaces]
        self.roster = Roster(numbers, names, self._sampler.wheel_counts, surfaces)
        self._pieces = [self._sampler.take()]
        self._seen = -math.inf
        self._stepped = False

    def _due(self) -> float:
        """Until the first step, cars may still join."""
        return self._sampler.nearly_full_at() if self._stepped else -math.inf

    def _on_step(self, *_: object) -> None:
        """A world calls this before each step, and a race after."""
        if not self._stepped:
            self._add_new_cars()
            self._stepped = True
        self._sample_if_due()

    def _add_new_cars(self) -> None:
        """Cars may join a race until its first step."""
        if self._race and self._race.timing() is not self._timing:
            self._begin()

    def _sample_if_due(self) -> None:
        time = self._clock.time
        if time < self._seen:
            frames = join([*self._pieces, self._sampler.take()])
            self._pieces, self._sampler.due = [frames.rows(frames.times < time)], time
        self._seen = time
        if time >= self._sampler.due:
            self._sampler.sample(time)
            if self._sampler.full:
                self._collect()

    def _collect(self) -> None:
        self._pieces.append(self._sampler.take())
        oldest = self._seen - self._keep
        while len(self._pieces) > 1 and not (self._pieces[0].times[-1:] >= oldest).any():
            del self._pieces[0]

    def frames(self) -> Frames:
        if self._recording:
            if not self._stepped:
                self._add_new_cars()
            self._sample_if_due()
        if self._sampler.count:
            self._collect()
        frames = join(self._pieces) if len(self._pieces) > 1 else self._pieces[0]
        first = int(np.searchsorted(frames.times, self._seen - self._keep - 1e-9))
        self._pieces = [frames.rows(slice(first, None)) if first else frames]
        return self._pieces[0]
