"""Driving cars on flat tarmac by script, and logging them.

A routine is a generator that yields its `DrivenCar` whenever time must pass. So it is written for
one car, and yet `run_together` can step many as one fleet, in which none meets another.
"""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from hairpin.api.cars.car import Car
from hairpin.api.world.world import World
from hairpin.content.cars.spec import CarSpec
from hairpin.content.ground import Ground
from hairpin.core.math import portable
from hairpin.core.math.scalar import clamp
from hairpin.util.arrays import Floats

CONTROL_PERIOD = 1 / 30  # s between the driver's corrections, which every allowed rate can keep
_SPUN = portable.tan(math.radians(35))  # the rear axle's sideways speed over its forward speed
_ROLLED = math.radians(45)
_MIN_SLIP_SPEED = 2.0  # m/s: slower than this, a slip angle means little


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


class Readings(NamedTuple):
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
Routine: TypeAlias = Generator["DrivenCar", None, Outcome]


class DrivenCar:
    """A car with speed and steering controllers. Each `drive` lets time pass, and logs the car."""

    car: Car  # the scheduler provides these two
    readings: Readings

    def __init__(self, spec: CarSpec, hz: float, speed: float = 0.0) -> None:
        # The driver works a manual gearbox and its clutch as well as an automatic would.
        self.spec = spec.change({"gearbox.mode": "automatic", "clutch.automatic": True})
        self.first_speed, self.dt, self._hz = speed, 1 / hz, hz
        self.steps = 0  # since it was added, including those that it has asked for
        self.controls = 0.0, 0.0, 0.0  # throttle, brake and steering angle
        # The steering angle for each unit of curvature: on an ordinary car, its wheelbase.
        self._steer_per_curvature = 1 / (spec.curvature_per_radian or math.inf)
        self._throttle_integral = self._steer_integral = self._interval = 0.0

    @staticmethod
    def start(spec: CarSpec, hz: float, speed: float = 0.0) -> "Routine[DrivenCar]":
        """Have the scheduler add a fresh car."""
        driven = DrivenCar(spec, hz, speed)
        yield driven
        driven.start_log()
        return driven

    def start_log(self) -> None:
        """Forget what was logged, and count the time from now."""
        self._start = self.steps / self._hz
        self._rows: list[tuple[float, ...]] = []
        self._log()

    @property
    def time(self) -> float:
        return self.steps / self._hz - self._start

    @property
    def out_of_control(self) -> bool:
        """Whether the car has spun or turned over."""
        forward, sideways, _ = self.readings.local_velocity
        sideways += self.yaw_rate * self.spec.axles[-1].position
        spun = self.speed > _MIN_SLIP_SPEED and abs(sideways) > _SPUN * forward
        return spun or max(abs(self.readings.roll), abs(self.readings.pitch)) > _ROLLED

    def drive(
        self,
        *,
        throttle: float = 0.0,
        brake: float = 0.0,
        steer_angle: float = 0.0,
        seconds: float = CONTROL_PERIOD,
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
        self._throttle_integral = clamp(
            self._throttle_integral + 2.0 * error * self._interval, 0.0, 1.0
        )
        return self._throttle_integral + 2.5 * error

    def steer_for(self, yaw_rate: float) -> float:
        """The steering angle for a yaw rate: the geometric angle, with PI control of the error."""
        error = yaw_rate - self.yaw_rate
        per_yaw_rate = self._steer_per_curvature / max(self.speed, _MIN_SLIP_SPEED)
        self._steer_integral += 4.0 * error * per_yaw_rate * self._interval
        return (yaw_rate + 0.4 * error) * per_yaw_rate + self._steer_integral

    def steer_straight(self) -> float:
        return self.steer_for(-self.readings.heading)

    def trace(self) -> Trace:
        return Trace(*np.array(self._rows).T)

    def _log(self) -> None:
        car = self.readings
        (east, north, _), (pull_east, pull_north, _) = car.velocity, car.acceleration
        self.speed, self.distance = math.sqrt(east * east + north * north), car.distance
        self.gear, self.yaw_rate = car.gear, car.yaw_rate
        lateral = (east * pull_north - north * pull_east) / max(self.speed, 0.01)
        progress = self.time, self.distance, self.speed, self.gear, car.rpm
        self._rows.append((*progress, car.steer_angle, self.yaw_rate, lateral))


def run_together(routines: Sequence[Routine[Outcome]], hz: float) -> list[Outcome]:
    """Return what each routine returns, which is just what it would on its own."""
    scheduler = _Scheduler(hz)
    outcomes: dict[int, Outcome] = {}
    due = list(range(len(routines)))
    while True:
        for n in due:
            try:
                scheduler.place(n, next(routines[n]))
            except StopIteration as end:
                outcomes[n] = end.value
                scheduler.clear(n)
        if len(outcomes) == len(routines):
            return [outcomes[n] for n in range(len(routines))]
        due = scheduler.advance()


class _Scheduler:
    """Holds each routine's present car, in the order of the world's fleet."""

    def __init__(self, hz: float) -> None:
        self._world = World(Ground.flat(), hz=hz)
        self._cars: dict[int, DrivenCar] = {}
        self._added_at: dict[int, int] = {}  # the step at which each car was added
        self._steps = 0

    def place(self, n: int, driven: DrivenCar) -> None:
        if self._cars.get(n) is not driven:
            self.clear(n)
            driven.car = self._world.add_car(driven.spec, speed=driven.first_speed, collide=False)
            self._cars[n], self._added_at[n] = driven, self._steps

    def clear(self, n: int) -> None:
        if n in self._cars:
            self._world.remove_car(self._cars.pop(n).car)

    def advance(self) -> list[int]:
        """Step until some routines have had the time that they asked for, and return which."""
        cars = self._cars
        waits = [self._added_at[n] + driven.steps - self._steps for n, driven in cars.items()]
        if steps := min(waits):
            self._control()
            self._world.step(steps)
            self._steps += steps
        due = []
        for (n, driven), wait, readings in zip(cars.items(), waits, self._read(), strict=True):
            if wait == steps:
                driven.readings = readings
                due.append(n)
        return due

    def _control(self) -> None:
        first, *others = self._cars.values()
        if others:
            throttle, brake, angle = np.array([driven.controls for driven in self._cars.values()]).T
            self._world.fleet.control(throttle=throttle, brake=brake, steer_angle=angle)
        else:  # one car is quicker without arrays
            pedal, stop, turn = first.controls
            first.car.control(throttle=pedal, brake=stop, steer_angle=turn)

    def _read(self) -> list[Readings]:
        first, *others = self._cars.values()
        if not others:
            return [Readings._make(getattr(first.car, name) for name in Readings._fields)]
        columns = [getattr(self._world.fleet, name).tolist() for name in Readings._fields]
        return list(map(Readings._make, zip(*columns, strict=True)))
