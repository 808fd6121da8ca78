"""The shell: the shape with which a car's body meets things. sim/contact/ does the meeting.

Other cars, walls and props meet the body's box. The ground meets that box with its underside cut
away, so that the body does not catch on what the wheels can climb:

         ___________________________
        |                           |
        |                           |   chin
         `-._____________________.-'    sole
             O                 O

A real floor that clips a kerb at speed is bent or ground away, but a rigid one would throw the car.
So the sole rises with speed, until it clears a street's kerb even with the car on its end stops.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from hairpin.core.math.curves import Tables
from hairpin.core.math.scalar import hypot, lerp, saturate
from hairpin.core.math.vector import length
from hairpin.core.simd import lanes, load, scratch, setting, state
from hairpin.core.vehicle.part import Fields, Packed
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record
from hairpin.util.settings.fields import Settings, quantity
from hairpin.util.units import STANDARD_GRAVITY

if TYPE_CHECKING:
    from hairpin.content.cars.spec import CarSpec

_BEVEL_SLOPE = 0.58  # 30°
_HIGHEST_CUT = 0.6  # of the body's height
_STEP = 0.11  # m: at rest the sole clears a step this high, if the wheels are big enough for it
_KERB = 0.15  # m: likewise at speed
_SLOW, _FAST = 3.0, 15.0  # m/s between which it rises
_ABOVE_STOPS = 0.01  # m: on its end stops, a car is still carried by its wheels
_DANGLING = 0.15  # m: a wheel that is further than this from the ground says nothing about it
_LONGEST_STRIDE = 1.0  # m in a step: with more, even a gentle bend could rise past the wheels
_OFF_THE_STOP = 0.95  # of its travel


class Shell(Settings):
    """How the body slides and bounces. In a pair, frictions multiply and the duller bounce wins."""

    friction: float = quantity(0.5, 0, 2, "", "Of the bodywork on tarmac")
    restitution: float = quantity(0.2, 0, 1, "", "Speed of parting over speed of impact")


FIELDS = Fields(
    car=[
        setting("shell_friction restitution"),
        setting("box_middle box_half", 3),  # from the centre of mass; half of each side
        setting("sole fast_sole chin sole_half_length"),  # from the box's middle
        state("leaning_force leaning_torque", 3),  # of resting contacts, in the world's frame
        state("is_leaning"),
        scratch("stride is_carried"),  # how far it moved; if gentle ground can't reach the shell
    ]
)


def pack(spec: "CarSpec", tables: Tables) -> Packed:
    body, struts = spec.body, [axle.suspension for axle in spec.axles]
    ahead = (spec.axles[0].position + spec.axles[-1].position) / 2
    above, floor = body.height / 2 - body.centre_above_floor, -body.height / 2

    # Where the road lies, from the box's middle: with the springs unloaded, at rest, at the stops.
    drop = np.array([strut.mount_above_floor - strut.length for strut in struts])
    unloaded = floor + drop - spec.wheel_radii
    sag = body.mass * STANDARD_GRAVITY / math.fsum(2 * strut.stiffness for strut in struts)
    at_rest = unloaded.mean() + sag
    at_stops = (unloaded + [strut.travel for strut in struts]).max()

    step, kerb = (min(height, 0.8 * spec.wheel_radii.min()) for height in (_STEP, _KERB))
    highest = floor + _HIGHEST_CUT * body.height
    sole = min(max(floor, at_stops + _ABOVE_STOPS, at_rest + step), highest)
    overhang = max(body.length - spec.wheelbase, 0.01 * body.length) / 2
    return {
        "shell_friction": spec.shell.friction,
        "restitution": spec.shell.restitution,
        "box_middle": (ahead, 0.0, above),
        "box_half": (body.length / 2, body.width / 2, body.height / 2),
        "sole": sole,
        "fast_sole": min(max(sole, at_stops + kerb), highest),
        "chin": min(sole + _BEVEL_SLOPE * overhang, highest + 0.01 * body.height),
        "sole_half_length": body.length / 2 - overhang,
    }


@formula
def underside(cars: Record, i: int) -> tuple[float, float]:
    """The heights of the sole and the chin, at the car's present speed."""
    speed = hypot(cars.local_velocity[0, i], cars.local_velocity[1, i])
    sole = lerp(cars.sole[i], cars.fast_sole[i], saturate((speed - _SLOW) / (_FAST - _SLOW)))
    return sole, max(cars.chin[i], sole + 0.01 * cars.box_half[2, i])


@stage
def measure_stride(cars: Record, dt: float) -> None:
    for i in lanes(cars):
        cars.stride[i] = length(load(cars.velocity, i)) * dt
        cars.is_carried[i] = 1.0 if cars.stride[i] < _LONGEST_STRIDE else 0.0


@stage
def check_carried(cars: Record, axle: Record, left: Record, right: Record) -> None:
    """Wheels that are near the ground, and off their stops, keep the shell clear of it."""
    for i in lanes(cars):
        is_near = min(left.compression[i], right.compression[i]) > -_DANGLING
        has_room = max(left.compression[i], right.compression[i]) < _OFF_THE_STOP * axle.travel[i]
        cars.is_carried[i] *= 1.0 if is_near & has_room else 0.0
