"""One car on endless flat tarmac, with a steady pair of hands and a data logger."""

import math
from dataclasses import dataclass, fields

import numpy as np

from hairpin.base.arrays import Floats
from hairpin.base.maths import clamp
from hairpin.car.spec import CarSpec
from hairpin.ground.ground import Ground
from hairpin.sim.world import World

GLANCE = 1 / 30  # s between the driver's corrections, which every allowed rate can keep
_SPUN = math.radians(35)  # of the rear axle's slip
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


class Rig:
    """Each `drive` sets the controls, lets a moment pass, and logs the car."""

    def __init__(self, spec: CarSpec, hz: float, speed: float = 0.0) -> None:
        # The driver works a manual gearbox and its clutch as well as an automatic would.
        self.spec = spec.change({"gearbox.mode": "automatic", "clutch.automatic": True})
        self._world = World(Ground.flat(), hz=hz)
        self.car = self._world.add_car(self.spec, speed=speed)
        # The steering angle for each unit of curvature: on an ordinary car, its wheelbase.
        self._lever = 1 / (spec.curvature_per_radian or math.inf)
        self._held_throttle = self._held_turn = self._interval = 0.0
        self.dt = self._world.dt
        self.start_log()

    def start_log(self) -> None:
        """Forget what was logged, and count the time from now."""
        self._start = self._world.time
        self._rows: list[tuple[float, ...]] = []
        self._log()

    @property
    def time(self) -> float:
        return self._world.time - self._start

    @property
    def upset(self) -> bool:
        """Whether the car has spun or turned over."""
        forward, sideways, _ = self.car.local_velocity
        sideways += self.yaw_rate * self.spec.axles[-1].position
        spun = self.speed > _WALKING and abs(math.atan2(sideways, forward)) > _SPUN
        return spun or max(abs(self.car.roll), abs(self.car.pitch)) > _ROLLED

    def drive(
        self,
        *,
        throttle: float = 0.0,
        brake: float = 0.0,
        steer_angle: float = 0.0,
        seconds: float = GLANCE,
    ) -> None:
        steps = max(1, round(seconds * self._world.hz))
        self.car.control(throttle=throttle, brake=brake, steer_angle=steer_angle)
        self._world.step(steps)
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
        return self.steer_for(-self.car.heading)

    def trace(self) -> Trace:
        columns = np.array(self._rows).T
        return Trace(**{one.name: row for one, row in zip(fields(Trace), columns, strict=True)})

    def _log(self) -> None:
        car = self.car
        (east, north, _), (pull_east, pull_north, _) = car.velocity, car.acceleration
        self.speed, self.distance = math.hypot(east, north), car.distance
        self.gear, self.yaw_rate = car.gear, car.yaw_rate
        lateral = (east * pull_north - north * pull_east) / max(self.speed, 0.01)
        progress = self.time, self.distance, self.speed, self.gear, car.rpm
        self._rows.append((*progress, car.steer_angle, self.yaw_rate, lateral))
