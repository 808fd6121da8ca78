"""The compiled part of recording. A race's tick calls it, so that a sample needs no Python."""

import math
from typing import Any, NamedTuple

import numpy as np

from hairpin.api.cars.readings import NO_CARS
from hairpin.core.rules.progress import RUNNING, TIMED_CAR
from hairpin.jit.binding import kept_reader
from hairpin.jit.decorators import entry, formula
from hairpin.jit.linking import call_at
from hairpin.util.arrays import Floats, Ints, Records

COUNT, DUE, LAST = range(3)  # in `status`: the samples held, and the times of the next and last


class SampleArrays(NamedTuple):
    """A row holds the readings, then `present`, and then a race's channels."""

    status: Floats
    times: Floats
    rows: Floats
    hz: float  # of samples
    read: int = 0  # the address of the readings' entry...
    cars: tuple[Any, ...] = NO_CARS  # ...and its arguments
    codes: Ints = np.zeros(0, np.int64)
    world_hz: float = 0.0
    timed: Records = np.zeros(0, TIMED_CAR)  # empty, unless the cars are a race's
    order: Ints = np.zeros(0, np.int64)
    lap_length: float = 0.0  # 0 on an open track
    race_start: int = 0  # where in a row the race's channels begin


_arrays_at = kept_reader(SampleArrays(np.zeros(3), np.zeros(0), np.zeros((0, 0)), 0.0))


@formula
def next_sample_time(time: float, hz: float) -> float:
    """Samples are due at whole multiples of 1 / hz, less a little for rounding."""
    return (math.floor(time * hz + 1e-3) + 1 - 1e-4) / hz


@formula
def _read_timing(
    cars: Records, order: Ints, lap_length: float, start: int, out: Floats, time: float
) -> None:
    """Write each channel of `RACE` for all the cars, from `out[start]`."""
    for rank in range(len(order)):
        n = order[rank]
        car = cars[n]
        running = car.status == RUNNING
        clock = max(time, 0.0) - car.paused if running else car.total
        values = (
            float(rank + 1),
            float(car.status),
            float(car.laps),
            car.progress,
            car.place - lap_length * math.floor(car.place / lap_length)
            if lap_length
            else car.place,
            car.offset,
            clock - car.lap_start if running and car.lap_is_timed else 0.0,
            float(car.lap_is_valid),
            clock + car.penalty,
            car.penalty,
            float(car.off_track),
            float(car.wrong_way),
            float(car.owes_cut),
            float(car.in_pits),
            float(car.pit_stops),
        )
        for k in range(len(values)):
            out[start + k * len(order) + n] = values[k]


@entry("the recorder")
def take_sample(address: int, time: float, forced: bool) -> None:
    """Add a row to the `SampleArrays` that are kept at an address, if one is due or `forced`."""
    arrays = _arrays_at(address)
    status = arrays.status
    count = int(status[COUNT])
    if (forced or time >= status[DUE]) and count < len(arrays.times):
        row, arrays.times[count] = arrays.rows[count], time
        call_at(arrays.read, arrays.cars, (arrays.codes, row, arrays.world_hz, 0.0))
        _read_timing(arrays.timed, arrays.order, arrays.lap_length, arrays.race_start, row, time)
        status[COUNT], status[DUE], status[LAST] = (
            count + 1,
            next_sample_time(time, arrays.hz),
            time,
        )
