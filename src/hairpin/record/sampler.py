"""Sampling cars into a buffer as they run."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from hairpin.api.cars.car import Car
from hairpin.api.cars.readings import RowReader
from hairpin.api.race.race import Race
from hairpin.api.timing.timing import Timing
from hairpin.api.world.world import World
from hairpin.core.readings import RECORDED
from hairpin.jit.decorators import specialise
from hairpin.record.channels import RACE, read_timing
from hairpin.record.frames import Frames
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief

_MOST_SAMPLES = 128
_MOST_CAR_SAMPLES = 20_000  # in the buffer, which then takes about 14 MB


def check_race(race: object) -> Race:
    if not isinstance(race, Race):
        raise InputError(f"expected a Race, not {brief(race)}")
    return race


def next_sample_time(time: float, hz: float) -> float:
    """Samples are due at whole multiples of 1 / hz, less a little for rounding."""
    return (math.floor(time * hz + 1e-3) + 1 - 1e-4) / hz


class Sampler:
    """Call `sample` until it is `full`, or sooner, and then `take` the frames.

    A row holds the `readings`, of which "position" must be the first, then `present`, and then a
    race's channels. A car that has been removed from the world reads as NaN, and as not `present`.
    """

    def __init__(
        self,
        world: World,
        cars: Sequence[Car],
        timing: Timing | None = None,
        readings: Sequence[str] = RECORDED,
    ) -> None:
        ids = np.array([car.id for car in cars], np.int64)
        here = np.isin(ids, world.state.storage.ids).tolist()
        self.wheel_counts = [len(car.wheels) if here[n] else 0 for n, car in enumerate(cars)]
        self.count = 0
        self._reader = RowReader(world.model, world.state, ids, self.wheel_counts, readings)
        self._others = ["present", *(RACE if timing else ())]

        capacity = min(max(_MOST_CAR_SAMPLES // len(cars), 2), _MOST_SAMPLES)
        self._times = np.zeros(capacity)
        self._rows = np.zeros((capacity, self._reader.width + len(self._others) * len(cars)))
        self._read_timing = None
        if timing:
            lap_length = timing.track.length if timing.track.closed else 0.0
            fixed = (
                timing.state.cars,
                timing.state.order,
                lap_length,
                self._reader.width + len(cars),
            )
            self._read_timing = partial(specialise(read_timing, *fixed, self._times, 0.0), *fixed)

    @property
    def full(self) -> bool:
        return self.count == len(self._times)

    def sample(self, time: float) -> None:
        row = self._rows[self.count]
        self._times[self.count] = time
        self._reader.fill(row)
        if self._read_timing:
            self._read_timing(row, time)
        self.count += 1

    def take(self) -> Frames:
        """Hand over the samples so far, and start afresh."""
        times, rows = self.take_rows()
        start, cars = self._reader.width, len(self.wheel_counts)
        values = self._reader.split(rows)
        for n, name in enumerate(self._others):
            values[name] = rows[:, start + n * cars : start + (n + 1) * cars]
        return Frames(times.copy(), {name: array.copy() for name, array in values.items()})

    def take_rows(self) -> tuple[Floats, Floats]:
        """As `take`, but quicker: the times and the buffer's rows, until the next sample."""
        count, self.count = self.count, 0
        rows, start, cars = self._rows[:count], self._reader.width, len(self.wheel_counts)
        rows[:, start : start + cars] = ~np.isnan(rows[:, : 3 * cars : 3])
        return self._times[:count], rows
