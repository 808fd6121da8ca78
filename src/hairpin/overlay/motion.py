"""The overlays of how a car moves: velocity and acceleration."""

import math

import numpy as np

from hairpin.car.spec import STANDARD_GRAVITY
from hairpin.overlay.colours import CYAN, FAINT, PINK, WHITE, YELLOW, faded
from hairpin.overlay.shapes import ARROW, DOT, LINE
from hairpin.overlay.sketch import Sketch
from hairpin.overlay.study import Study
from hairpin.sim.thresholds import AT_REST

_LOOK_AHEAD = 0.25  # s of travel that a velocity's arrow shows
_NEAR = 60.0  # m: other cars get an arrow within this
_OTHERS = faded("cyan", 0.6)


def velocity(sketch: Sketch, car: Study) -> None:
    """The angle between the arrow and the nose's line is the car's slip angle."""
    frame, centre = car.frame, car.centre
    near = frame.present & (((frame.position - centre) ** 2).sum(axis=1) < _NEAR**2)
    near[car.car] = False
    starts = frame.position[near]
    sketch._add(ARROW, starts, starts + frame.velocity[near] * _LOOK_AHEAD, _OTHERS, 2)

    forward, sideways, upward = (car.axes @ frame.velocity[car.car]).tolist()
    speed = math.hypot(forward, sideways, upward)
    reach = max(speed * _LOOK_AHEAD, 0.6 * car.spec.body.length)
    sketch._add(LINE, centre, centre + car.ahead * reach, WHITE, 1.5)
    sketch._add(ARROW, centre, centre + frame.velocity[car.car] * _LOOK_AHEAD, CYAN, 4)
    slip = math.degrees(math.atan2(sideways, abs(forward))) if speed > AT_REST else 0.0
    sketch._write(car.above, f"{car.speed_text(speed)}, slip {slip:+z.1f}°", CYAN)


def acceleration(sketch: Sketch, car: Study) -> None:
    """In the car's own frame, from its centre of mass. One g is as long as its wheelbase."""
    forward, sideways, _ = (car.axes @ car.frame.acceleration[car.car] / STANDARD_GRAVITY).tolist()
    unit = car.axes[:2] * car.spec.wheelbase
    parts = unit * [[forward], [sideways]]
    starts = np.repeat(car.centre, 2, axis=0)
    sketch._ring(car.centre, unit[0], unit[1], FAINT, 1.5)
    sketch._add(ARROW, starts, starts + parts, (YELLOW, PINK), 4)
    sketch._add(DOT, car.centre + parts[0] + parts[1], 0.0, WHITE, 8)
    along = "braking" if forward <= -0.005 else "forward"
    across = "right" if sideways <= -0.005 else "left"
    sketch._write(car.above, f"{abs(forward):.2f} g {along}", YELLOW)
    sketch._write(car.above, f"{abs(sideways):.2f} g {across}", PINK)
