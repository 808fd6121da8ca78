"""The shell: the body's collision shape. core/collision/ finds its contacts.

Other cars, walls and props meet the body's box. The ground meets that box with its underside cut
away, so that the body does not catch on what the wheels can climb:

         ___________________________
        |                           |
        |                           |   bumper_z
         `-._____________________.-'    floor_z
             O                 O

A real floor that clips a kerb at speed is bent or ground away, but a rigid one would throw the car.
So the floor rises with speed, until it clears a street's kerb even with the car on its end stops.
"""

import math
from collections.abc import Sequence

import numpy as np

from hairpin.core.math.scalar import hypot, lerp, saturate
from hairpin.core.math.vector import length
from hairpin.core.simd import lanes, load, scratch, setting, state
from hairpin.core.vehicle.chassis.axle import Axle
from hairpin.core.vehicle.chassis.body import Body
from hairpin.core.vehicle.part import Fields, Packed
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Floats, Record
from hairpin.util.settings.fields import Settings, quantity
from hairpin.util.units import STANDARD_GRAVITY

_BEVEL_SLOPE = 0.58  # 30°
_HIGHEST_CUT = 0.6  # of the body's height
_STEP = 0.11  # m: at rest the floor clears a step this high, if the wheels are big enough
_KERB = 0.15  # m: likewise at speed
_SLOW, _FAST = 3.0, 15.0  # m/s between which it rises
_ABOVE_STOPS = 0.01  # m: on its end stops, a car is still carried by its wheels
_AIRBORNE = 0.15  # m from the ground: beyond this, a wheel no longer keeps the shell clear
_LONGEST_STEP = 1.0  # m in a step: with more, even a gentle dip could reach the shell
_OFF_THE_STOP = 0.95  # of its travel


class Shell(Settings):
    """How the body slides and bounces. In a pair, frictions multiply and the duller bounce wins."""

    friction: float = quantity(0.5, 0, 2, "", "Of the bodywork on tarmac")
    restitution: float = quantity(0.2, 0, 1, "", "Speed of parting over speed of impact")


FIELDS = Fields(
    car=[
        setting("shell_friction restitution"),
        setting("box_middle box_half", 3),  # from the centre of mass; half of each side
        setting("floor_z fast_floor_z bumper_z floor_half_length"),  # from the box's middle
        setting("wheels_z"),  # likewise: the lowest that a tyre reaches, on an unloaded spring
        state("resting_force resting_torque", 3),  # of resting contacts, in the world's frame
        state("has_resting_contact"),
        scratch("step_distance is_on_wheels"),  # m moved; 1 if gentle ground can't reach the shell
    ]
)


def pack(shell: Shell, body: Body, axles: Sequence[Axle], radii: Floats) -> Packed:
    struts = [axle.suspension for axle in axles]
    ahead = (axles[0].position + axles[-1].position) / 2
    above, floor = body.height / 2 - body.centre_above_floor, -body.height / 2

    # Where the road lies, from the box's middle: with the springs unloaded, at rest, at the stops.
    drop = np.array([strut.mount_above_floor - strut.length for strut in struts])
    unloaded = floor + drop - radii
    sag = body.mass * STANDARD_GRAVITY / math.fsum(2 * strut.stiffness for strut in struts)
    at_rest = unloaded.mean() + sag
    at_stops = (unloaded + [strut.travel for strut in struts]).max()

    step, kerb = (min(height, 0.8 * radii.min()) for height in (_STEP, _KERB))
    highest = floor + _HIGHEST_CUT * body.height
    floor_z = min(max(floor, at_stops + _ABOVE_STOPS, at_rest + step), highest)
    wheelbase = axles[0].position - axles[-1].position
    overhang = max(body.length - wheelbase, 0.01 * body.length) / 2
    return {
        "shell_friction": shell.friction,
        "restitution": shell.restitution,
        "box_middle": (ahead, 0.0, above),
        "box_half": (body.length / 2, body.width / 2, body.height / 2),
        "floor_z": floor_z,
        "wheels_z": unloaded.min(),
        "fast_floor_z": min(max(floor_z, at_stops + kerb), highest),
        "bumper_z": min(floor_z + _BEVEL_SLOPE * overhang, highest + 0.01 * body.height),
        "floor_half_length": body.length / 2 - overhang,
    }


@formula
def underside(cars: Record, i: int) -> tuple[float, float]:
    """`floor_z` and `bumper_z` at the car's present speed."""
    speed = hypot(cars.local_velocity[0, i], cars.local_velocity[1, i])
    risen = saturate((speed - _SLOW) / (_FAST - _SLOW))
    floor_z = lerp(cars.floor_z[i], cars.fast_floor_z[i], risen)
    return floor_z, max(cars.bumper_z[i], floor_z + 0.01 * cars.box_half[2, i])


@stage
def measure_step_distance(cars: Record, dt: float) -> None:
    for i in lanes(cars):
        cars.step_distance[i] = length(load(cars.velocity, i)) * dt
        cars.is_on_wheels[i] = 1.0 if cars.step_distance[i] < _LONGEST_STEP else 0.0


@stage
def check_on_wheels(cars: Record, axle: Record, left: Record, right: Record) -> None:
    """Clear `is_on_wheels` if a wheel of this axle is in the air, or near its end stop."""
    for i in lanes(cars):
        is_near = min(left.compression[i], right.compression[i]) > -_AIRBORNE
        has_room = max(left.compression[i], right.compression[i]) < _OFF_THE_STOP * axle.travel[i]
        cars.is_on_wheels[i] *= 1.0 if is_near & has_room else 0.0
