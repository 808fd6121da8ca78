"""The overlays drawn on a car: its motion, its tyres' forces and its wheels' loads."""

import math

import numpy as np

from hairpin.core.math.vector import Vec3, dot
from hairpin.core.readings import AT_REST
from hairpin.overlay.colours import (
    BLUE,
    CYAN,
    FAINT,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    RED,
    WHITE,
    YELLOW,
    faded,
)
from hairpin.overlay.kinds import wheel_shapes
from hairpin.overlay.kinds.snapshot import CarSnapshot
from hairpin.overlay.kinds.wheel_shapes import arrows_near
from hairpin.overlay.shapes import ARROW, DOT, LINE, RING, ShapeBuffer
from hairpin.util.units import STANDARD_GRAVITY

_LOOK_AHEAD = 0.25  # s of travel that a velocity's arrow shows
_NEAR = 60.0  # m: other cars get an arrow within this
_OTHERS = faded("cyan", 0.6)


def velocity(out: ShapeBuffer, car: CarSnapshot) -> None:
    """The angle between the arrow and the nose's line is the car's slip angle."""
    frame, centre = car.frame, car.centre
    starts = np.where(frame.present[:, None], frame.position, np.nan)
    starts, spans = (
        np.ascontiguousarray(one, float) for one in (starts, frame.velocity * _LOOK_AHEAD)
    )
    out.fill(len(starts), arrows_near, starts, spans, int(car.car), _NEAR, _OTHERS)

    forward, sideways = dot(car.velocity, car.ahead), dot(car.velocity, car.left)
    speed = math.hypot(*car.velocity)
    reach = max(speed * _LOOK_AHEAD, 0.6 * car.spec.body.length)
    out.add_one(LINE, centre, centre + car.ahead * reach, WHITE, 1.5)
    out.add_one(ARROW, centre, centre + car.velocity * _LOOK_AHEAD, CYAN, 4)
    if not car.labelled:
        return
    slip = math.degrees(math.atan2(sideways, abs(forward))) if speed > AT_REST else 0.0
    out.add_label(car.above, f"{car.speed_text(speed)}, slip {slip:+z.1f}°", CYAN)


def acceleration(out: ShapeBuffer, car: CarSnapshot) -> None:
    """In the car's own frame, from its centre of mass. One g is as long as its wheelbase."""
    in_g = Vec3(*car.frame.acceleration[car.car].tolist()) * (1 / STANDARD_GRAVITY)
    forward, sideways = dot(in_g, car.ahead), dot(in_g, car.left)
    centre, ahead, left = car.centre, car.ahead * car.spec.wheelbase, car.left * car.spec.wheelbase
    front, side = centre + ahead * forward, left * sideways
    out.add_one(RING, centre, ahead, FAINT, 1.5, left)
    out.add_one(ARROW, centre, front, YELLOW, 4)
    out.add_one(ARROW, centre, centre + side, PINK, 4)
    out.add_one(DOT, front + side, centre, WHITE, 8)
    if not car.labelled:
        return
    along = "braking" if forward <= -0.005 else "forward"
    across = "right" if sideways <= -0.005 else "left"
    out.add_label(car.above, f"{abs(forward):.2f} g {along}", YELLOW)
    out.add_label(car.above, f"{abs(sideways):.2f} g {across}", PINK)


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
            out.add_label(place, f"{math.degrees(angle):+z.1f}°  {pushed}", ORANGE)


def grip(out: ShapeBuffer, car: CarSnapshot) -> None:
    """The force can't leave a ring of radius μ × load: an ellipse, if μ differs with direction."""
    along, across = car.spec.tyres.forward_friction, car.spec.tyres.lateral_friction
    margins = car.each_wheel("grip_margin")
    colours = [RED if left < 0 else YELLOW if left < _LOW_MARGIN else GREEN for left in margins]
    car.draw_wheels(out, wheel_shapes.friction_rings, along, across, np.array(colours, np.int64))
    if not car.labelled:
        return
    for place, left, colour, load in zip(
        car.wheel_anchors, margins, colours, car.loads, strict=True
    ):
        if load > 0:
            out.add_label(place, "sliding" if left < 0 else f"{left:.0%} grip left", colour)
        else:
            out.add_label(place, "no grip in the air", GREY)


def springs(out: ShapeBuffer, car: CarSnapshot) -> None:
    """Each wheel is a ray cast down from its strut's top. Its load is drawn just outside it."""
    car.draw_wheels(out, wheel_shapes.struts)
    if not car.labelled:
        return
    squeezed = car.each_wheel("compression")
    for place, load, metres in zip(car.wheel_anchors, car.loads, squeezed, strict=True):
        out.add_label(place, f"{car.force_text(load)}  {1000 * metres:.0f} mm", BLUE)


def weight(out: ShapeBuffer, car: CarSnapshot) -> None:
    """Load transfer. The centre of load is the load-weighted mean of the contact points."""
    at_rest = float(car.spec.body.mass * car.frame.gravity)
    car.draw_wheels(out, wheel_shapes.transfer, at_rest)
    if not car.labelled:
        return
    loads = car.loads
    for place, load, share in zip(car.wheel_anchors, loads, car.constants.shares, strict=True):
        gain = load - share * at_rest
        out.add_label(place, f"{car.force_text(gain, '+')} load", GREEN if gain >= 0 else RED)
    if (total := sum(loads)) > 0:
        front, left = sum(loads[:2]) / total, sum(loads[::2]) / total
        out.add_label(car.above, f"load {front:.0%} front, {left:.0%} left", YELLOW)
