"""One car in one frame, and the overlays on it: its motion, its tyres' forces and its loads."""

import math
from collections.abc import Callable
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.core.math.vector import Vec3, dot
from hairpin.core.readings import AT_REST
from hairpin.overlay import colours
from hairpin.overlay.frame import Frame
from hairpin.overlay.kinds import wheel_shapes
from hairpin.overlay.shapes import ARROW, DOT, LINE, RING, Point, ShapeBuffer
from hairpin.overlay.wording import force_text, speed_text
from hairpin.util.arrays import Floats, Records
from hairpin.util.units import STANDARD_GRAVITY

_LOOK_AHEAD = 0.25  # s of travel that a velocity's arrow shows
_NEAR = 60.0  # m: other cars get an arrow within this
_OTHERS = colours.faded("cyan", 0.6)


class CarConstants(NamedTuple):
    """What the overlays need that depends only on a car's spec."""

    spec: CarSpec
    shares: list[float]  # each wheel's, of the weight, at rest on level ground
    wheels: Records  # with room for the readings, which each `CarSnapshot` fills in
    per_newton: float  # m of arrow: a wheel's usual load is half as long as the track is wide

    @classmethod
    def of(cls, spec: CarSpec) -> "CarConstants":
        loads = np.repeat(spec.axle_loads / 2, 2)
        wheels = np.zeros(len(loads), wheel_shapes.WHEEL)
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
        for name in (*wheel_shapes.VECTORS, *wheel_shapes.NUMBERS):
            constants.wheels[name] = getattr(frame.wheels, name)[self._rows]
        self.centre = Vec3(*frame.position[car].tolist())
        self.velocity = Vec3(*frame.velocity[car].tolist())
        self.axes = self.ahead, self.left, self.up = axes_of(frame.orientation[car])
        self._body = wheel_shapes.Body(*self.axes, float(size.width), constants.per_newton)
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
        out.fill(wheel_shapes.MOST_SHAPES * len(wheels), shapes, wheels, self._body, *arguments)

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


def velocity(out: ShapeBuffer, car: CarSnapshot) -> None:
    """The angle between the arrow and the nose's line is the car's slip angle."""
    frame, centre = car.frame, car.centre
    starts = np.where(frame.present[:, None], frame.position, np.nan)
    starts, spans = (
        np.ascontiguousarray(one, float) for one in (starts, frame.velocity * _LOOK_AHEAD)
    )
    out.fill(len(starts), wheel_shapes.arrows_near, starts, spans, int(car.car), _NEAR, _OTHERS)

    forward, sideways = dot(car.velocity, car.ahead), dot(car.velocity, car.left)
    speed = math.hypot(*car.velocity)
    reach = max(speed * _LOOK_AHEAD, 0.6 * car.spec.body.length)
    out.add_one(LINE, centre, centre + car.ahead * reach, colours.WHITE, 1.5)
    out.add_one(ARROW, centre, centre + car.velocity * _LOOK_AHEAD, colours.CYAN, 4)
    if not car.labelled:
        return
    slip = math.degrees(math.atan2(sideways, abs(forward))) if speed > AT_REST else 0.0
    out.add_label(car.above, f"{car.speed_text(speed)}, slip {slip:+z.1f}°", colours.CYAN)


def acceleration(out: ShapeBuffer, car: CarSnapshot) -> None:
    """In the car's own frame, from its centre of mass. One g is as long as its wheelbase."""
    in_g = Vec3(*car.frame.acceleration[car.car].tolist()) * (1 / STANDARD_GRAVITY)
    forward, sideways = dot(in_g, car.ahead), dot(in_g, car.left)
    centre, ahead, left = car.centre, car.ahead * car.spec.wheelbase, car.left * car.spec.wheelbase
    front, side = centre + ahead * forward, left * sideways
    out.add_one(RING, centre, ahead, colours.FAINT, 1.5, left)
    out.add_one(ARROW, centre, front, colours.YELLOW, 4)
    out.add_one(ARROW, centre, centre + side, colours.PINK, 4)
    out.add_one(DOT, front + side, centre, colours.WHITE, 8)
    if not car.labelled:
        return
    along = "braking" if forward <= -0.005 else "forward"
    across = "right" if sideways <= -0.005 else "left"
    out.add_label(car.above, f"{abs(forward):.2f} g {along}", colours.YELLOW)
    out.add_label(car.above, f"{abs(sideways):.2f} g {across}", colours.PINK)


_LOW_MARGIN = 0.15


def tyres(out: ShapeBuffer, car: CarSnapshot) -> None:
    """Each tyre's slip angle, between where it points and where it goes, and its force."""
    reach = 0.55 * car.spec.wheelbase
    reversing = dot(car.velocity, car.ahead) < -0.5
    car.draw_wheels(out, wheel_shapes.slips, -reach if reversing else reach)
    if not car.labelled:
        return
    readings = map(car.each_wheel, ("slip_angle", "forward_force", "lateral_force"))
    for place, load, angle, *force in zip(car.wheel_anchors, car.loads, *readings, strict=True):
        if load > 0:
            pushed = car.force_text(math.hypot(*force))
            out.add_label(place, f"{math.degrees(angle):+z.1f}°  {pushed}", colours.ORANGE)


def grip(out: ShapeBuffer, car: CarSnapshot) -> None:
    """The force can't leave a ring of radius μ × load: an ellipse, if μ differs with direction."""
    along, across = car.spec.tyres.forward_friction, car.spec.tyres.lateral_friction
    margins = car.each_wheel("grip_margin")
    inks = [
        colours.RED if left < 0 else colours.YELLOW if left < _LOW_MARGIN else colours.GREEN
        for left in margins
    ]
    car.draw_wheels(out, wheel_shapes.friction_rings, along, across, np.array(inks, np.int64))
    if not car.labelled:
        return
    for place, left, colour, load in zip(car.wheel_anchors, margins, inks, car.loads, strict=True):
        if load > 0:
            out.add_label(place, "sliding" if left < 0 else f"{left:.0%} grip left", colour)
        else:
            out.add_label(place, "no grip in the air", colours.GREY)


def springs(out: ShapeBuffer, car: CarSnapshot) -> None:
    """Each wheel is a ray cast down from its strut's top. Its load is drawn just outside it."""
    car.draw_wheels(out, wheel_shapes.struts)
    if not car.labelled:
        return
    squeezed = car.each_wheel("compression")
    for place, load, metres in zip(car.wheel_anchors, car.loads, squeezed, strict=True):
        out.add_label(place, f"{car.force_text(load)}  {1000 * metres:.0f} mm", colours.BLUE)


def weight(out: ShapeBuffer, car: CarSnapshot) -> None:
    """Load transfer. The centre of load is the load-weighted mean of the contact points."""
    at_rest = float(car.spec.body.mass * car.frame.gravity)
    car.draw_wheels(out, wheel_shapes.transfer, at_rest)
    if not car.labelled:
        return
    loads = car.loads
    for place, load, share in zip(car.wheel_anchors, loads, car.constants.shares, strict=True):
        gain = load - share * at_rest
        out.add_label(
            place, f"{car.force_text(gain, '+')} load", colours.GREEN if gain >= 0 else colours.RED
        )
    if (total := sum(loads)) > 0:
        front, left = sum(loads[:2]) / total, sum(loads[::2]) / total
        out.add_label(car.above, f"load {front:.0%} front, {left:.0%} left", colours.YELLOW)
