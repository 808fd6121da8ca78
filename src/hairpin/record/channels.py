"""Every channel that is recorded: the cars' readings from core/readings.py, and a race's own.

A race's channel has the name of the field of `Standing` that it matches.
"""

from hairpin.core.channel import Channel
from hairpin.core.readings import READINGS

STATUSES = ("running", "finished", "retired")  # what the numbers of the channel `status` mean


def _stepped(kind: type = int, unit: str = "", scale: int = 1) -> Channel:
    return Channel(unit, scale, kind=kind, smooth=False)


RACE = {  # in the order in which capture.py writes them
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
