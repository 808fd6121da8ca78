"""Wheels on moving platforms: level slabs that slide, and turn about the upright."""

from hairpin.core.ground.ray_cast import NO_TRIANGLE
from hairpin.core.ground.triangles import Corners
from hairpin.core.math.scalar import sin_cos
from hairpin.core.math.vector import (
    Quaternion,
    Vec3,
    cross,
    length,
    to_body,
    to_world,
    turned,
    vec3,
)
from hairpin.core.simd import lanes, load, store
from hairpin.core.vehicle.chassis.body import into_body, into_world
from hairpin.core.vehicle.wheels.wheel import patch_of
from hairpin.core.vehicle.wheels.wheel_ray import LOOK_AHEAD, load_surface
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

NO_PLATFORM = -1


@formula
def _centre(platform: Record, dt: float) -> Vec3:
    """Forces are found half way through a step, so that is where a wheel meets a platform."""
    return vec3(platform.position) + vec3(platform.velocity) * (0.5 * dt)


@formula
def _orientation(platform: Record, dt: float) -> Quaternion:
    start = Quaternion(vec3(platform.orientation), platform.orientation[3])
    return turned(start, Vec3(0.0, 0.0, platform.yaw_rate * (0.5 * dt)))


@stage
def _beyond_rim(platform: Record, point: Vec3, dt: float) -> float:
    """How far outside a platform's outline a point lies. It is negative within."""
    x, y, _ = to_body(_orientation(platform, dt), point - _centre(platform, dt))
    return float(max(abs(x) - 0.5 * platform.size[0], abs(y) - 0.5 * platform.size[1]))


@formula
def is_near_rim(platform: Record, point: Vec3, distance: float, dt: float) -> bool:
    above = point.z - _centre(platform, dt).z
    return abs(above) < distance and abs(_beyond_rim(platform, point, dt)) < distance


@stage
def top_triangle(platform: Record, half: int, origin: Vec3, dt: float) -> Corners:
    """Half 0 or half 1 of a platform's top, measured from `origin`."""
    centre, turn, sense = _centre(platform, dt) - origin, _orientation(platform, dt), half - 0.5
    along = to_world(turn, Vec3(sense * platform.size[0], 0.0, 0.0))
    across = to_world(turn, Vec3(0.0, sense * platform.size[1], 0.0))
    return centre + along + across, centre + along - across, centre - along + across


@formula
def stand_on(wheel: Record, i: int, platforms: Records, p: int, surfaces: Records) -> None:
    wheel.platform[i], wheel.triangle[i], wheel.surface[i] = p, NO_TRIANGLE, platforms[p].surface
    load_surface(wheel, i, surfaces[int(platforms[p].surface)])


@stage
def cast_at_platforms(
    cars: Record, wheel: Record, platforms: Records, surfaces: Records, dt: float
) -> None:
    """Put a wheel on a platform that is nearer than the ground. Near a rim, flag it to sweep."""
    for i in lanes(cars):
        wheel.platform[i] = NO_PLATFORM
        top = load(cars.position, i) + into_world(cars, i, load(wheel.mount, i))
        down = -load(cars.up, i)
        for p in range(len(platforms) if cars.live[i] and down.z < 0.0 else 0):
            platform = platforms[p]
            closing = load(cars.velocity, i) - vec3(platform.velocity)
            reach = wheel.reach[i] + LOOK_AHEAD + abs(closing.z) * dt
            distance = (_centre(platform, dt).z - top.z) / down.z
            is_nearest = 0.0 <= distance <= min(wheel.ground_distance[i] + 1e-6, reach)
            if is_nearest and _beyond_rim(platform, top + down * distance, dt) <= 0.0:
                stand_on(wheel, i, platforms, p, surfaces)
                store(wheel.ground_normal, i, Vec3(0.0, 0.0, 1.0))
                wheel.ground_distance[i], wheel.is_swept[i] = distance, 0.0
        for platform in platforms:
            step_distance = length(load(cars.velocity, i) - vec3(platform.velocity)) * dt
            if cars.live[i] and is_near_rim(platform, top, wheel.reach[i] + step_distance, dt):
                wheel.is_swept[i] = 1.0


@formula
def _carrying_velocity(platform: Record, offset: Vec3, arm: Vec3, dt: float) -> Vec3:
    """The velocity at `arm` of a body that rides a platform through a step, forwards or back.

    Within a step a body's centre moves in a straight line. So it must take the chord of its circle:
    along the tangent, it would spiral outwards.
    """
    x, y, _ = offset
    sin, cos = sin_cos(platform.yaw_rate * dt)
    chord = Vec3(x * cos - y * sin - x, x * sin + y * cos - y, 0.0)
    turning = cross(Vec3(0.0, 0.0, platform.yaw_rate), arm)
    return vec3(platform.velocity) + chord * (1.0 / dt) + turning


@stage
def ride_platforms(cars: Record, wheel: Record, platforms: Records, dt: float) -> None:
    """Store the velocity of the platform under each wheel.

    Call it twice. Slip is measured from the last step's velocity, so it needs the platform's motion
    in that step, which a negative `dt` gives. The solve then needs the motion in this one.
    """
    for i in lanes(cars):
        velocity = Vec3(0.0, 0.0, 0.0)
        if wheel.platform[i] >= 0.0:
            platform = platforms[int(wheel.platform[i])]
            offset = load(cars.position, i) - _centre(platform, abs(dt))
            arm = into_world(cars, i, patch_of(wheel, i, wheel.ground_distance[i]))
            velocity = into_body(cars, i, _carrying_velocity(platform, offset, arm, dt))
        store(wheel.ground_velocity, i, velocity)
