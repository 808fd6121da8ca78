"""`CarSnapshot`: one car in one frame, with what several overlays need to know of it."""

from collections.abc import Callable
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.core.math.vector import Vec3
from hairpin.overlay.frame import Frame
from hairpin.overlay.kinds.wheel_shapes import MOST_SHAPES, NUMBERS, VECTORS, WHEEL, Body
from hairpin.overlay.shapes import Point, ShapeBuffer
from hairpin.overlay.wording import force_text, speed_text
from hairpin.util.arrays import Floats, Records


class CarConstants(NamedTuple):
    """What the overlays need that depends only on a car's spec."""

    spec: CarSpec
    shares: list[float]  # each wheel's, of the weight, at rest on level ground
    wheels: Records  # with room for the readings, which each `CarSnapshot` fills in
    per_newton: float  # m of arrow: a wheel's usual load is half as long as the track is wide

    @classmethod
    def of(cls, spec: CarSpec) -> "CarConstants":
        loads = np.repeat(spec.axle_loads / 2, 2)
        wheels = np.zeros(len(loads), WHEEL)
        wheels["travel"] = np.repeat([axle.suspension.travel for axle in spec.axles], 2)
        wheels["share"] = loads / loads.sum()
        wheels["side"] = np.tile([1.0, -1.0], len(spec.axles))
        per_newton = spec.axles[0].track / 2 / loads.mean()
        return cls(spec, wheels["share"].tolist(), wheels, float(per_newton))


class CarSnapshot:
    """One car in one frame, in plain floats, which are quicker than arrays for so few.

    Unless it is `labelled`, overlays write no labels, and may keep what changes only slowly.
    """

    def __init__(
        self, frame: Frame, car: int, constants: CarConstants, units: str, labelled: bool
    ) -> None:
        self.labelled = labelled
        self.frame, self.car, self.constants, self.spec = frame, car, constants, constants.spec
        self._units, self._rows, size = units, frame.wheels_of(car), constants.spec.body
        for name in (*VECTORS, *NUMBERS):
            constants.wheels[name] = getattr(frame.wheels, name)[self._rows]
        self.centre = Vec3(*frame.position[car].tolist())
        self.velocity = Vec3(*frame.velocity[car].tolist())
        self.axes = self.ahead, self.left, self.up = axes_of(frame.orientation[car])
        self._body = Body(*self.axes, float(size.width), constants.per_newton)
        patches = self.each_wheel("contact_point")
        self.ground_point = Vec3(*[sum(part) / len(patches) for part in zip(*patches, strict=True)])
        # Labels that share a point are shown as one block.
        out = self.left * (0.4 * size.width)
        self.wheel_anchors: list[Point] = [
            (x + side * out.x, y + side * out.y, z + side * out.z)
            for (x, y, z), side in zip(patches, cycle((1, -1)))
        ]
        self.above = self.centre + self.up * size.height

    @property
    def loads(self) -> list[float]:
        return self.each_wheel("load")  # type: ignore[no-any-return]

    def each_wheel(self, reading: str) -> Any:
        return getattr(self.frame.wheels, reading)[self._rows].tolist()

    def draw_wheels(self, out: ShapeBuffer, shapes: Callable[..., int], *arguments: object) -> None:
        """`shapes` is one of the entries of `wheel_shapes`."""
        wheels = self.constants.wheels
        out.fill(MOST_SHAPES * len(wheels), shapes, wheels, self._body, *arguments)

    def speed_text(self, speed: float) -> str:
        return speed_text(speed, self._units)

    def force_text(self, newtons: float, sign: str = "") -> str:
        return force_text(newtons, self.spec, sign)


def axes_of(orientation: Floats) -> tuple[Vec3, Vec3, Vec3]:
    """Ahead, to the left and up."""
    x, y, z, w = orientation.tolist()
    return (
        Vec3(1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)),
        Vec3(2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)),
        Vec3(2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)),
    )
