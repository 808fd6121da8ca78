"""The overlays of what the tyres do. Forces and friction circles are drawn to one scale."""

import math

import numpy as np

from hairpin.core.math.vector import dot
from hairpin.overlay import wheel_shapes
from hairpin.overlay.colours import GREEN, GREY, ORANGE, RED, YELLOW
from hairpin.overlay.sketch import Sketch
from hairpin.overlay.study import Study

_LITTLE_LEFT = 0.15


def tyres(sketch: Sketch, car: Study) -> None:
    """A tyre grips sideways only by going somewhere other than where it points."""
    reach = 0.55 * car.spec.wheelbase
    reversing = dot(car.velocity, car.ahead) < -0.5
    car.draw_wheels(sketch, wheel_shapes.slips, -reach if reversing else reach)
    if not car.thorough:
        return
    readings = map(car.each_wheel, ("slip_angle", "forward_force", "lateral_force"))
    for place, load, angle, *force in zip(car.by_wheels, car.loads, *readings, strict=True):
        if load > 0:
            pushed = car.force_text(math.hypot(*force))
            sketch._write(place, f"{math.degrees(angle):+z.1f}°  {pushed}", ORANGE)


def grip(sketch: Sketch, car: Study) -> None:
    """The force can't leave a ring of radius μ × load: an ellipse, if μ differs with direction."""
    along, across = car.spec.tyres.forward_friction, car.spec.tyres.lateral_friction
    margins = car.each_wheel("grip_margin")
    colours = [RED if left < 0 else YELLOW if left < _LITTLE_LEFT else GREEN for left in margins]
    car.draw_wheels(sketch, wheel_shapes.friction_rings, along, across, np.array(colours, np.int64))
    if not car.thorough:
        return
    for place, left, colour, load in zip(car.by_wheels, margins, colours, car.loads, strict=True):
        if load > 0:
            sketch._write(place, "sliding" if left < 0 else f"{left:.0%} grip left", colour)
        else:
            sketch._write(place, "no grip in the air", GREY)
