"""One car on endless flat tarmac, with a steady pair of hands and a data logger.

A routine that drives a rig is a generator, which yields the rig whenever time must pass. So it
reads as one car's story, and yet `bench.py` can run many together, as a fleet.
"""

import math
from collections.abc import Generator
from dataclasses import dataclass, fields
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from hairpin.api.cars.car import Car
from hairpin.content.cars.spec import CarSpec
from hairpin.core.math import portable
from hairpin.core.math.scalar import clamp
from hairpin.util.arrays import Floats

GLANCE = 1 / 30  # s between the driver's corrections, which every allowed rate can keep
_SPUN = portable.tan(math.radians(35))  # the rear axle's sideways speed over its forward speed
_ROLLED = math.radians(45)
_WALKING = 2.0  # m/s: slower than this, a slip angle means little


@dataclass(frozen=True, eq=False)
class Trace:
    """What was logged in one run: an array for each reading, in SI units."""

    time: Floats
    distance: Floats
    speed: Floats
    gear: Floats
    rpm: Floats
    steer_angle: Floats
    yaw_rate: Floats
    lateral_acceleration: Floats  # level, and at right angles to the path

    def __repr__(self) -> str:
        return f"<Trace of {len(self.time)} samples over {self.time[-1]:.1f} s>"


class Dials(NamedTuple):
    """A car's readings at one moment."""

    velocity: list[float]
    local_velocity: list[float]
    acceleration: list[float]
    heading: float
    roll: float
    pitch: float
    yaw_rate: float
    distance: float
    gear: int
    rpm: float
    steer_angle: float


Outcome = TypeVar("Outcome")
Routine: TypeAlias = Generator["Rig", None, Outcome]


class Rig:
    """Each `drive` sets the controls, lets a moment pass, and logs the car."""

    car: Car  # the bench provides these two
    dials: Dials

    def __init__(self, spec: CarSpec, hz: float, speed: float = 0.0) -> None:
        # The driver works a manual gearbox and its clutch as well as an automatic would.
        self.spec = spec.change({"gearbox.mode": "automatic", "clutch.automatic": True})
        self.first_speed, self.dt, self._hz = speed, 1 / hz, hz
        self.steps = 0  # its age, once the bench has done what it asks
        self.controls = 0.0, 0.0, 0.0  # throttle, brake and steering angle
        # The steering angle for each unit of curvature: on an ordinary car, its wheelbase.
        self._lever = 1 / (spec.curvature_per_radian or math.inf)
        self._held_throttle = self._held_turn = self._interval = 0.0

    @staticmethod
    def start(spec: CarSpec, hz: float, speed: float = 0.0) -> "Routine[Rig]":
        """Have the bench set out a fresh car."""
        rig = Rig(spec, hz, speed)
        yield rig
        rig.start_log()
        return rig

    def start_log(self) -> None:
        """Forget what was logged, and count the time from now."""
        self._start = self.steps / self._hz
        self._rows: list[tuple[float, ...]] = []
        self._log()

    @property
    def time(self) -> float:
        return self.steps / self._hz - self._start

    @property
    def upset(self) -> bool:
        """Whether the car has spun or turned over."""
        forward, sideways, _ = self.dials.local_velocity
        sideways += self.yaw_rate * self.spec.axles[-1].position
        spun = self.speed > _WALKING and abs(sideways) > _SPUN * forward
        return spun or max(abs(self.dials.roll), abs(self.dials.pitch)) > _ROLLED

    def drive(
        self,
        *,
        throttle: float = 0.0,
        brake: float = 0.0,
        steer_angle: float = 0.0,
        seconds: float = GLANCE,
    ) -> Routine[None]:
        steps = max(1, round(seconds * self._hz))
        self.controls, self.steps = (throttle, brake, steer_angle), self.steps + steps
        yield self
        self._interval = steps * self.dt
        self._log()

    def throttle_for(self, speed: float) -> float:
        """Proportional and integral control, scaled by how hard the car can pull in this gear."""
        spec = self.spec
        torque = spec.engine.peak_torque * spec.gearbox.total_ratio(max(self.gear, 1))
        pull = max(torque / (spec.driven_radius * spec.body.mass), 0.1)
        error = (speed - self.speed) / pull
        self._held_throttle = clamp(self._held_throttle + 2.0 * error * self._interval, 0.0, 1.0)
        return self._held_throttle + 2.5 * error

    def steer_for(self, yaw_rate: float) -> float:
        """The angle that geometry asks for, and more for as long as the car turns too slowly."""
        error, per_yaw_rate = yaw_rate - self.yaw_rate, self._lever / max(self.speed, _WALKING)
        self._held_turn += 4.0 * error * per_yaw_rate * self._interval
        return (yaw_rate + 0.4 * error) * per_yaw_rate + self._held_turn

    def steer_straight(self) -> float:
        return self.steer_for(-self.dials.heading)

    def trace(self) -> Trace:
        columns = np.array(self._rows).T
        return Trace(**{one.name: row for one, row in zip(fields(Trace), columns, strict=True)})

    def _log(self) -> None:
        car = self.dials
        (east, north, _), (pull_east, pull_north, _) = car.velocity, car.acceleration
        self.speed, self.distance = math.sqrt(east * east + north * north), car.distance
        self.gear, self.yaw_rate = car.gear, car.yaw_rate
        lateral = (east * pull_north - north * pull_east) / max(self.speed, 0.01)
        progress = self.time, self.distance, self.speed, self.gear, car.rpm
        self._rows.append((*progress, car.steer_angle, self.yaw_rate, lateral))
