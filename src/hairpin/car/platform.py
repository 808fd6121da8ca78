"""Wheels on moving platforms: level slabs that slide, and turn about the upright."""

import math

from hairpin.base.arrays import Record, Records
from hairpin.base.compiler import formula, stage
from hairpin.base.lanes import lanes, load, store
from hairpin.base.maths import sin_cos
from hairpin.base.vector import Quaternion, Vec3, cross, to_body, vec3
from hairpin.car.body import into_body, into_world
from hairpin.car.ray import LOOK_AHEAD, feel_surface
from hairpin.ground.rays import NO_TRIANGLE


@formula
def _distance_to(platform: Record, origin: Vec3, direction: Vec3) -> float:
    """How far along a ray a platform's top lies, or infinity."""
    offset = origin - vec3(platform.position)
    distance = -offset.z / direction.z
    turn = Quaternion(vec3(platform.orientation), platform.orientation[3])
    x, y, _ = to_body(turn, offset + direction * distance)
    within = abs(x) <= 0.5 * platform.size[0] and abs(y) <= 0.5 * platform.size[1]
    return distance if within and direction.z < 0.0 and distance >= 0.0 else math.inf


@formula
def _carrying_velocity(platform: Record, centre: Vec3, arm: Vec3, dt: float) -> Vec3:
    """The velocity at `arm` of a body that rides a platform through a step, forwards or back.

    Within a step a body's centre moves in a straight line. So it must take the chord of its circle:
    along the tangent, it would spiral outwards.
    """
    x, y, _ = centre - vec3(platform.position)
    sin, cos = sin_cos(platform.yaw_rate * dt)
    chord = Vec3(x * cos - y * sin - x, x * sin + y * cos - y, 0.0)
    return (
        vec3(platform.velocity) + chord * (1.0 / dt) + cross(Vec3(0.0, 0.0, platform.yaw_rate), arm)
    )


@stage
def ride_platforms(
    cars: Record, wheel: Record, platforms: Records, surfaces: Records, dt: float
) -> None:
    """Put a wheel on a platform, if that is nearer than the ground, and note how it moves there.

    Call it twice. Slip is measured from the last step's velocity, so it needs the platform's motion
    in that step, which a negative `dt` gives. The solve then needs the motion in this one.
    """
    for i in lanes(cars):
        store(wheel.ground_velocity, i, Vec3(0.0, 0.0, 0.0))
        centre, down = load(cars.position, i), -load(cars.up, i)
        mount = into_world(cars, i, load(wheel.mount, i))
        for p in range(len(platforms) if cars.live[i] else 0):
            platform = platforms[p]
            distance = _distance_to(platform, centre + mount, down)
            closing = abs(cars.velocity[2, i] - platform.velocity[2])
            reach = wheel.reach[i] + LOOK_AHEAD + closing * abs(dt)
            if distance <= min(wheel.ground_distance[i] + 1e-6, reach):
                arm = mount + down * min(distance, wheel.reach[i])
                velocity = _carrying_velocity(platform, centre, arm, dt)
                store(wheel.ground_velocity, i, into_body(cars, i, velocity))
                store(wheel.ground_normal, i, Vec3(0.0, 0.0, 1.0))
                wheel.ground_distance[i], wheel.on_edge[i] = distance, False
                wheel.triangle[i], wheel.surface[i] = NO_TRIANGLE, platform.surface
                feel_surface(wheel, i, surfaces[int(platform.surface)])
