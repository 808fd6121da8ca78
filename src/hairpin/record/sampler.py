"""Sampling cars into a buffer as they run."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from hairpin.api.cars.car import Car
from hairpin.api.cars.readings import RowReader, address_of_read
from hairpin.api.race.race import Race
from hairpin.api.timing.timing import Timing
from hairpin.api.world.world import World
from hairpin.core.readings import RECORDED
from hairpin.jit.binding import specialise
from hairpin.jit.linking import address_of
from hairpin.jit.words import Kept
from hairpin.record.capture import COUNT, DUE, LAST, SampleArrays, take_sample
from hairpin.record.channels import RACE
from hairpin.record.frames import Frames
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief

_MOST_SAMPLES = 128
_MOST_CAR_SAMPLES = 20_000  # in the buffer, which then takes about 14 MB


def check_race(race: object) -> Race:
    if not isinstance(race, Race):
        raise InputError(f"expected a Race, not {brief(race)}")
    return race


class Sampler:
    """Call `sample` whenever one is `due`, and `take` the frames once it is `full`, or sooner.

    A race that is given its `link` takes the samples itself, and must stop by `nearly_full_at`.
    A car that has been removed from the world reads as NaN, and as not `present`.
    """

    def __init__(
        self,
        world: World,
        cars: Sequence[Car],
        hz: float,
        timing: Timing | None = None,
        readings: Sequence[str] = RECORDED,
    ) -> None:
        """The first of the `readings` must be "position"."""
        ids, self._state = np.array([car.id for car in cars], np.int64), world.state
        here = np.isin(ids, world.state.storage.ids).tolist()
        self.wheel_counts = [len(car.wheels) if here[n] else 0 for n, car in enumerate(cars)]
        self._reader = reader = RowReader(
            world.model, world.state, ids, self.wheel_counts, readings
        )
        self._others = ["present", *(RACE if timing else ())]

        capacity = min(max(_MOST_CAR_SAMPLES // len(cars), 2), _MOST_SAMPLES)
        self._times, status = np.zeros(capacity), np.array([0.0, -math.inf, -math.inf])
        self._rows = np.zeros((capacity, reader.width + len(self._others) * len(cars)))
        arrays = SampleArrays(status, self._times, self._rows, float(hz), address_of_read())
        if timing:
            arrays = arrays._replace(
                timed=timing.state.cars,
                order=timing.state.order,
                lap_length=timing.track.length if timing.track.closed else 0.0,
                race_start=reader.width + len(cars),
            )
        self._arrays, self._kept = arrays._replace(codes=reader.codes), Kept(arrays)
        self._status: Any = status.data  # which gives plain floats
        self._link = address_of(take_sample, 0, 0.0, False), self._kept.address
        self._take_sample = specialise(take_sample, 0, 0.0, False)
        self._bound = -1, 0.0  # the storage's version and the world's rate that are kept

    @property
    def count(self) -> int:
        return int(self._status[COUNT])

    @property
    def full(self) -> bool:
        return self.count == len(self._times)

    @property
    def due(self) -> float:
        """The time of the next sample. Set it back after a rewind."""
        return float(self._status[DUE])

    @due.setter
    def due(self, time: float) -> None:
        self._status[DUE] = float(time)

    @property
    def last(self) -> float:
        """The time of the latest sample."""
        return float(self._status[LAST])

    def nearly_full_at(self) -> float:
        """A time by which there is still room for one more sample."""
        room = max(len(self._times) - self.count - 2, 0)
        return self.due + room / min(self._arrays.hz, self._state.clock.hz)

    def link(self) -> tuple[int, int]:
        """The addresses of `take_sample` and of its arrays, which it brings up to date."""
        if self._bound != (now := (self._state.storage.version, self._state.clock.hz)):
            self._kept.rebind(self._arrays._replace(cars=self._reader.arguments(), world_hz=now[1]))
            self._bound = now
        return self._link

    def sample(self, time: float) -> None:
        """Take one now, due or not. There must be room."""
        self._take_sample(self.link()[1], time, True)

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
        count, self._status[COUNT] = self.count, 0.0
        rows, start, cars = self._rows[:count], self._reader.width, len(self.wheel_counts)
        rows[:, start : start + cars] = ~np.isnan(rows[:, : 3 * cars : 3])
        return self._times[:count], rows
