"""The overlays of how a car moves: velocity and acceleration."""

import math

import numpy as np

from hairpin.core.math.vector import Vec3, dot
from hairpin.core.readings import AT_REST
from hairpin.overlay.colours import CYAN, FAINT, PINK, WHITE, YELLOW, faded
from hairpin.overlay.shapes import ARROW, DOT, LINE, RING
from hairpin.overlay.sketch import Sketch
from hairpin.overlay.study import Study
from hairpin.overlay.wheel_shapes import arrows_near
from hairpin.util.units import STANDARD_GRAVITY

_LOOK_AHEAD = 0.25  # s of travel that a velocity's arrow shows
_NEAR = 60.0  # m: other cars get an arrow within this
_OTHERS = faded("cyan", 0.6)


def velocity(sketch: Sketch, car: Study) -> None:
    """The angle between the arrow and the nose's line is the car's slip angle."""
    frame, centre = car.frame, car.centre
    starts = np.where(frame.present[:, None], frame.position, np.nan)
    starts, spans = (
        np.ascontiguousarray(one, float) for one in (starts, frame.velocity * _LOOK_AHEAD)
    )
    sketch._fill(len(starts), arrows_near, starts, spans, int(car.car), _NEAR, _OTHERS)

    forward, sideways = dot(car.velocity, car.ahead), dot(car.velocity, car.left)
    speed = math.hypot(*car.velocity)
    reach = max(speed * _LOOK_AHEAD, 0.6 * car.spec.body.length)
    sketch._put(LINE, centre, centre + car.ahead * reach, WHITE, 1.5)
    sketch._put(ARROW, centre, centre + car.velocity * _LOOK_AHEAD, CYAN, 4)
    if not car.thorough:
        return
    slip = math.degrees(math.atan2(sideways, abs(forward))) if speed > AT_REST else 0.0
    sketch._write(car.above, f"{car.speed_text(speed)}, slip {slip:+z.1f}°", CYAN)


def acceleration(sketch: Sketch, car: Study) -> None:
    """In the car's own frame, from its centre of mass. One g is as long as its wheelbase."""
    in_g = Vec3(*car.frame.acceleration[car.car].tolist()) * (1 / STANDARD_GRAVITY)
    forward, sideways = dot(in_g, car.ahead), dot(in_g, car.left)
    centre, ahead, left = car.centre, car.ahead * car.spec.wheelbase, car.left * car.spec.wheelbase
    front, side = centre + ahead * forward, left * sideways
    sketch._put(RING, centre, ahead, FAINT, 1.5, left)
    sketch._put(ARROW, centre, front, YELLOW, 4)
    sketch._put(ARROW, centre, centre + side, PINK, 4)
    sketch._put(DOT, front + side, centre, WHITE, 8)
    if not car.thorough:
        return
    along = "braking" if forward <= -0.005 else "forward"
    across = "right" if sideways <= -0.005 else "left"
    sketch._write(car.above, f"{abs(forward):.2f} g {along}", YELLOW)
    sketch._write(car.above, f"{abs(sideways):.2f} g {across}", PINK)
