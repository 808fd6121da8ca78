"""`Study`: one car in one frame, with what several overlays need to know of it."""

from typing import NamedTuple

import numpy as np

from hairpin.base.arrays import Floats
from hairpin.base.units import to_kmh, to_mph
from hairpin.car.spec import CarSpec
from hairpin.overlay.frame import Frame


class Build(NamedTuple):
    """What follows from a car's settings alone. Arrays have a row for each wheel."""

    spec: CarSpec
    shares: Floats  # of the weight, at rest on level ground
    travel: Floats
    outwards: Floats  # 1 on the left, -1 on the right
    per_newton: float  # m of arrow: a wheel's usual load is half as long as the track is wide

    @classmethod
    def of(cls, spec: CarSpec) -> "Build":
        loads = np.repeat(spec.axle_loads / 2, 2)
        travel = np.repeat([axle.suspension.travel for axle in spec.axles], 2)
        outwards = np.tile([1.0, -1.0], len(spec.axles))[:, None]
        per_newton = spec.axles[0].track / 2 / loads.mean()
        return cls(spec, loads / loads.sum(), travel, outwards, float(per_newton))


class Study:
    def __init__(self, frame: Frame, car: int, build: Build, miles: bool) -> None:
        self.frame, self.car, self.build, self.spec = frame, car, build, build.spec
        self.centre = frame.position[car : car + 1]
        self.axes = self.ahead, self.left, self.up = axes_of(frame.orientation[car])
        self.wheels, self.rows = frame.wheels, frame.wheels_of(car)
        self.patches = self.wheels.contact_point[self.rows]
        self.forwards, self.lefts = self.wheels.forward[self.rows], self.wheels.left[self.rows]
        self.loads = self.wheels.load[self.rows]
        self.on_ground = self.loads > 0
        # Labels that share a point are shown as one block.
        self.by_wheels = self.patches + build.outwards * self.left * (0.4 * build.spec.body.width)
        self.above = self.centre[0] + self.up * build.spec.body.height
        self._miles = miles

    def speed_text(self, speed: float) -> str:
        return f"{to_mph(speed):.0f} mph" if self._miles else f"{to_kmh(speed):.0f} km/h"


def force_unit(spec: CarSpec) -> str:
    """Kilonewtons, unless the car is so light that they would say nothing."""
    return "N" if spec.body.mass < 400 else "kN"


def force_text(newtons: float, build: Build, sign: str = "") -> str:
    if force_unit(build.spec) == "N":
        return f"{newtons:{sign}z.0f} N"
    return f"{newtons / 1000:{sign}z.1f} kN"


def axes_of(orientation: Floats) -> Floats:
    """Rows: ahead, to the left and up. In plain floats, as `rotate` is slow on so few."""
    x, y, z, w = orientation.tolist()
    return np.array(
        [
            (1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)),
            (2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)),
            (2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)),
        ]
    )
