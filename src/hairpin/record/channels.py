"""Every channel that is recorded: the cars' readings from core/readings.py, and a race's own.

A race's channel has the name of the field of `Standing` that it matches.
"""

import math

from hairpin.core.channel import Channel
from hairpin.core.readings import READINGS
from hairpin.core.rules.progress import RUNNING
from hairpin.jit.decorators import entry
from hairpin.util.arrays import Floats, Ints, Records

STATUSES = ("running", "finished", "retired")  # what the numbers of the channel `status` mean


def _stepped(kind: type = int, unit: str = "", scale: int = 1) -> Channel:
    return Channel(unit, scale, kind=kind, smooth=False)


RACE = {  # in the order in which `read_timing` writes them
    "rank": _stepped(),
    "status": _stepped(str),
    "laps": _stepped(),
    "progress": Channel("m", 1000),
    "track_distance": _stepped(float, "m", 100),
    "track_offset": Channel("m", 100),
    "current_lap_time": _stepped(float, "s", 1000),
    "current_lap_valid": _stepped(bool),
    "total_time": _stepped(float, "s", 1000),
    "penalty": _stepped(float, "s", 1000),
    "off_track": _stepped(bool),
    "wrong_way": _stepped(bool),
    "short_cut": _stepped(bool),
    "in_pits": _stepped(bool),
    "pit_stops": _stepped(),
}
MOTION = "position", "orientation", "velocity"  # what it takes to draw a car between two samples
DERIVED = {name for name, reading in READINGS.items() if reading.from_motion}
CHANNELS = {
    "present": _stepped(bool),  # false once the car has been removed from its world
    **{name: one.channel for name, one in READINGS.items() if one.channel.scale or one.from_motion},
    **RACE,
}


def is_of_wheels(name: str) -> bool:
    return name.startswith("wheels.")


@entry("the recorder")
def read_timing(
    cars: Records, order: Ints, lap_length: float, start: int, out: Floats, time: float
) -> None:
    """Write each of `RACE` for all the cars, from `out[start]`. An open track's length is 0."""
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
