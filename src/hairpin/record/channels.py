"""Every channel that is recorded: its name, its unit, and how finely a replay keeps it.

A channel has the name of the reading of `Car`, `Wheel` or `Standing` that it comes from.
"""

from typing import NamedTuple

STATUSES = ("running", "finished", "retired")  # what the numbers of the channel `status` mean


class Channel(NamedTuple):
    unit: str
    scale: int  # a replay rounds to 1 / scale
    parts: str = ""  # a vector's, a letter each
    kind: type = float
    smooth: bool = True  # else it holds from one sample to the next


def _steps(kind: type = int, unit: str = "", scale: int = 1) -> Channel:
    return Channel(unit, scale, kind=kind, smooth=False)


MOTION = {
    "present": _steps(bool),  # false once the car has been removed from its world
    "position": Channel("m", 1000, "xyz"),
    "orientation": Channel("", 10_000, "xyzw"),
    "velocity": Channel("m/s", 100, "xyz"),
}
CAR = MOTION | {
    "acceleration": Channel("m/s^2", 20, "xyz"),
    "yaw_rate": Channel("rad/s", 1000),
    "throttle": Channel("", 200),
    "brake": Channel("", 200),
    "handbrake": Channel("", 200),
    "clutch": Channel("", 200),
    "steer": Channel("", 500),
    "steer_angle": Channel("rad", 2000),
    "rpm": Channel("rpm", 1),
    "gear": _steps(),
    "distance": Channel("m", 100),
    "slipstream": Channel("", 200),
    "wheels.load": Channel("N", 1),
    "wheels.compression": Channel("m", 2000),
    "wheels.spin": Channel("rad/s", 10),
    "wheels.steer_angle": Channel("rad", 1000),
    "wheels.slip_angle": Channel("rad", 1000),
    "wheels.slip_ratio": Channel("", 500),
    "wheels.forward_force": Channel("N", 1),
    "wheels.lateral_force": Channel("N", 1),
    "wheels.friction": Channel("", 200),
    "wheels.grip_margin": Channel("", 100),
    "wheels.surface": _steps(str),
}
RACE = {
    "rank": _steps(),
    "status": _steps(str),
    "laps": _steps(),
    "progress": Channel("m", 1000),
    "track_distance": _steps(float, "m", 100),
    "track_offset": Channel("m", 100),
    "current_lap_time": _steps(float, "s", 1000),
    "current_lap_valid": _steps(bool),
    "total_time": _steps(float, "s", 1000),
    "penalty": _steps(float, "s", 1000),
    "off_track": _steps(bool),
    "wrong_way": _steps(bool),
    "short_cut": _steps(bool),
    "in_pits": _steps(bool),
    "pit_stops": _steps(),
}
# These follow from the motion, so they are worked out when they are read.
DERIVED = {
    "speed": Channel("m/s", 0),
    "heading": Channel("rad", 0),
    "roll": Channel("rad", 0),
    "pitch": Channel("rad", 0),
    "slip_angle": Channel("rad", 0),
    "local_velocity": Channel("m/s", 0, "xyz"),
    "local_acceleration": Channel("m/s^2", 20, "xyz"),
}
# This one is exact only with the step before, so a recording takes it along with the rest.
SAMPLED = CAR | {"local_acceleration": DERIVED["local_acceleration"]}
CHANNELS = MOTION | DERIVED | CAR | RACE


def is_of_wheels(name: str) -> bool:
    return name.startswith("wheels.")
