"""The overlays of what the tyres do. Forces and friction circles are drawn to one scale."""

import math

import numpy as np

from hairpin.base.arrays import Floats
from hairpin.overlay.colours import CYAN, GREEN, GREY, ORANGE, RED, WHITE, YELLOW
from hairpin.overlay.shapes import ARROW, DOT, LINE
from hairpin.overlay.sketch import Sketch
from hairpin.overlay.study import Study, force_text

_LITTLE_LEFT = 0.15


def tyres(sketch: Sketch, car: Study) -> None:
    """A tyre grips sideways only by going somewhere other than where it points."""
    down, angles = car.on_ground, car.wheels.slip_angle[car.rows]
    reversing = car.frame.velocity[car.car] @ car.ahead < -0.5
    reach, patches, forces = 0.55 * car.spec.wheelbase, car.patches[down], _forces(car)
    pointing = car.forwards * (-reach if reversing else reach)
    going = pointing * np.cos(angles)[:, None] + car.lefts * (reach * np.sin(angles))[:, None]
    sketch._add(LINE, patches, patches + pointing[down], WHITE, 1.5)
    sketch._add(LINE, patches, patches + going[down], CYAN, 2)
    sketch._add(ARROW, patches, patches + forces[down] * car.build.per_newton, ORANGE, 3.5)
    for place, angle, force in zip(
        car.by_wheels[down], angles[down].tolist(), forces[down].tolist(), strict=True
    ):
        pushed = force_text(math.hypot(*force), car.build)
        sketch._write(place, f"{math.degrees(angle):+z.1f}°  {pushed}", ORANGE)


def grip(sketch: Sketch, car: Study) -> None:
    """The force can't leave a ring of radius μ × load: an ellipse, if μ differs with direction."""
    along, across = car.spec.tyres.forward_friction, car.spec.tyres.lateral_friction
    radii = car.wheels.friction[car.rows] * car.loads * car.build.per_newton
    radii = (radii / max(along, across, 1e-9))[:, None]
    margins = car.wheels.grip_margin[car.rows].tolist()
    colours = [RED if left < 0 else YELLOW if left < _LITTLE_LEFT else GREEN for left in margins]
    sketch._ring(
        car.patches, car.forwards * radii * along, car.lefts * radii * across, colours, 2.5
    )
    in_use = car.patches + _forces(car) * car.build.per_newton
    sketch._add(DOT, in_use[car.on_ground], 0.0, WHITE, 7)
    for place, left, colour, down in zip(
        car.by_wheels, margins, colours, car.on_ground.tolist(), strict=True
    ):
        if not down:
            sketch._write(place, "no grip in the air", GREY)
        else:
            sketch._write(place, "sliding" if left < 0 else f"{left:.0%} grip left", colour)


def _forces(car: Study) -> Floats:
    forward, lateral = car.wheels.forward_force[car.rows], car.wheels.lateral_force[car.rows]
    return car.forwards * forward[:, None] + car.lefts * lateral[:, None]
