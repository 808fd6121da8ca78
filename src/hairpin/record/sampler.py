"""Sampling cars into a buffer as they run."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from hairpin.api.cars.car import Car
from hairpin.api.timing.timing import Timing
from hairpin.api.world.world import World
from hairpin.core.rules.progress import TIMED_CAR
from hairpin.jit.binding import Binding
from hairpin.record.capture import Scene, capture
from hairpin.record.channels import RACE, SAMPLED, is_of_wheels
from hairpin.record.frames import Frames, blank_absent
from hairpin.util.arrays import Floats, Ints, Records

_MOST_SAMPLES = 128
_MOST_CAR_SAMPLES = 20_000  # in the buffer, which then takes about 13 MB


def _field(channel: str) -> str:
    return channel.removeprefix("wheels.")


def _sample_type(of_wheels: bool) -> np.dtype[Any]:
    fields = [
        (_field(name), "f8", (len(channel.parts),) if channel.parts else ())
        for name, channel in (SAMPLED | RACE).items()
        if is_of_wheels(name) == of_wheels
    ]
    return np.dtype(fields, align=True)


_CAR_SAMPLE, _WHEEL_SAMPLE = _sample_type(of_wheels=False), _sample_type(of_wheels=True)


def next_sample_time(time: float, hz: float) -> float:
    """Samples are due at whole multiples of 1 / hz, less a hair for rounding."""
    return (math.floor(time * hz + 1e-3) + 1 - 1e-4) / hz


class Sampler:
    """Call `sample` until it is `full`, or sooner, and then `take` the frames.

    A car that has been removed from the world reads as NaN, and as not `present`.
    """

    def __init__(
        self,
        world: World,
        cars: Sequence[Car],
        timing: Timing | None = None,
        channels: Iterable[str] | None = None,
    ) -> None:
        self._world, self._storage, self._timing = world, world.state.storage, timing
        self._ids = np.array([car.id for car in cars], np.int64)
        here = np.isin(self._ids, self._storage.ids).tolist()
        self.wheel_counts = [len(car.wheels) if here[n] else 0 for n, car in enumerate(cars)]
        self.count = 0

        capacity = min(max(_MOST_CAR_SAMPLES // len(cars), 2), _MOST_SAMPLES)
        self._times = np.zeros(capacity)
        self._cars_end = len(cars) * _CAR_SAMPLE.itemsize // 8
        width = self._cars_end + sum(self.wheel_counts) * _WHEEL_SAMPLE.itemsize // 8
        self._rows = np.zeros((capacity, width))  # in each, the cars' records and then the wheels'
        self._names = list(channels or (SAMPLED | RACE if timing else SAMPLED))
        self._find_cars()

    @property
    def full(self) -> bool:
        return self.count == len(self._times)

    def sample(self, time: float) -> None:
        if self._version != self._storage.version:
            self._find_cars()
        self._times[self.count] = time  # first, since this raises if the buffer is full
        self._capture.call((self.count, time, self._world.state.clock.hz))
        self.count += 1

    def take(self) -> Frames:
        """Hand over the samples so far, and start afresh."""
        times, rows = self.lend()
        values = {name: array.copy() for name, array in self._channels(rows).items()}
        blank_absent(values, self.wheel_counts)
        return Frames(times.copy(), values)

    def lend(self) -> tuple[Floats, Floats]:
        """As `take`, but quicker: the times and the buffer's rows, until the next sample."""
        count, self.count = self.count, 0
        return self._times[:count], self._rows[:count]

    def places(self) -> Ints:
        """Where in a row the channels' numbers are, in order."""
        numbered = self._channels(np.arange(self._rows.shape[1], dtype=np.float64)[None])
        return np.concatenate([array.ravel() for array in numbered.values()]).astype(np.int64)

    def _records(self, rows: Floats) -> tuple[Records, Records]:
        end = self._cars_end
        return rows[:, :end].view(_CAR_SAMPLE), rows[:, end:].view(_WHEEL_SAMPLE)

    def _channels(self, rows: Floats) -> dict[str, Floats]:
        cars, wheels = self._records(rows)
        return {
            name: (wheels if is_of_wheels(name) else cars)[_field(name)] for name in self._names
        }

    def _find_cars(self) -> None:
        storage, timing, counts = self._storage, self._timing, np.array(self.wheel_counts, np.int64)
        here = np.isin(self._ids, storage.ids)
        slots, first_wheels = np.full((2, len(here)), -1, np.int64)
        slots[here] = storage.slots_of(self._ids[here])
        first_wheels[here] = storage.wheel_cells(slots[here], 0).record
        # A restored world may have given a car's id to one with fewer wheels.
        slots[here] = np.where(2 * storage.axle_counts(slots[here]) < counts[here], -1, slots[here])
        scene = Scene(
            blocks=storage.cars.records,
            wheels=storage.wheels.records,
            frictions=np.array([float(s.friction) for s in self._world.ground.surfaces]),
            slots=slots,
            first_wheels=first_wheels,
            wheel_counts=counts,
            timed=timing.state.cars if timing else np.zeros(0, TIMED_CAR),
            order=timing.state.order if timing else np.zeros(0, np.int64),
            wrap=timing.track.length if timing and timing.track.closed else 0.0,
        )
        arguments = scene, *self._records(self._rows)
        self._capture = Binding(capture, arguments, (0, 0.0, 0.0))
        self._version = storage.version
