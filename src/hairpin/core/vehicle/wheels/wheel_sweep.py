"""A shape cast of the round wheel along its path, for uneven ground.

At a kerb the ray's plane is wrong in two ways. The rim touches before the middle does. And within
one step the wheel may pass right over the kerb, whose slope would then be taken for a long ramp's.

So the whole wheel is lowered onto the ground where it was a step ago, where it is, and where it
will be. If its hub stands at h₀, h₁ and h₂, a distance d apart, the ground is taken to be

    at the height (h₀ + 2·h₁ + h₂) / 4,    with the slope (h₂ - h₀) / 2d.

Those are the mean compression, and the mean rate of it, that suspension.py integrates. So what the
spring gains on the way up is just what the tilted push takes from the car's speed, at any rate.

A kerb may be higher than the travel that is left, and the end stop would then throw the car. But a
tyre flattens, so the stop lets a rise pass if the ground soon levels off. A ramp it does not.
"""

import math

from hairpin.core.ground.bvh import item_at
from hairpin.core.ground.ray_cast import NO_TRIANGLE
from hairpin.core.ground.shape_cast import LEAST_UPRIGHT, WheelShape, bounds_of, hub_height
from hairpin.core.ground.surface import bump, steepest_bump
from hairpin.core.ground.triangles import (
    GroundArrays,
    corners_of,
    is_plane,
    next_triangle,
    triangle_near,
)
from hairpin.core.math.scalar import TINY, clamp
from hairpin.core.math.vector import Vec3, cross, dot, length, vec3
from hairpin.core.simd import lanes, store
from hairpin.core.vehicle.chassis.body import into_world
from hairpin.core.vehicle.wheels.platform import NO_PLATFORM, is_near_rim, stand_on, top_triangle
from hairpin.core.vehicle.wheels.wheel import patch_velocity
from hairpin.core.vehicle.wheels.wheel_ray import is_too_uneven, load_surface, ray_of
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

_LEAST_SPAN = 4e-3  # m: a slower wheel feels the slope over this distance
_SAME_PLANE = 1e-4  # m
_STEEPEST = 20.0  # of the slope, which is steepest where the tyre's side meets a high edge
_SHORT = 1.5  # m: the tyre absorbs a rise that is over within this distance...
_FLATTENING = 0.75  # ...by up to this share of its radius

_Supports = tuple[GroundArrays, Records, float]  # the ground, the platforms and the timestep


@formula
def _can_bear(ground: GroundArrays, index: int, shape: WheelShape) -> bool:
    """A wall is left to the car's body. The wheel would feel it a step ahead, and leap."""
    triangle = ground.triangles[index]
    upright = abs(dot(vec3(triangle.normal), shape.up)) >= LEAST_UPRIGHT
    return bool(upright and triangle.surface != ground.wall_surface)


@stage
def _is_one_plane(
    ground: GroundArrays, shape: WheelShape, reach: float, margin: float, own: int
) -> bool:
    """Whether all that the wheel can touch lies in the plane of the triangle `own`, if any."""
    (low, high), leaf = bounds_of(shape, reach, margin), 0
    normal, origin = vec3(ground.triangles[max(own, 0)].normal), corners_of(ground, max(own, 0))[0]
    while not is_plane(ground):
        leaf = next_triangle(ground, low, high, leaf)
        if leaf == 0:
            break
        index = item_at(ground.bvh, leaf)
        if _can_bear(ground, index, shape):
            for corner in corners_of(ground, index):
                if own < 0 or abs(dot(corner - origin, normal)) > _SAME_PLANE:
                    return False
    return True


@stage
def _lower_slice(supports: _Supports, shape: WheelShape, reach: float) -> tuple[float, int, int]:
    """The hub's height, and the triangle or the platform that holds it there."""
    ground, platforms, dt = supports
    best, triangle, platform = shape.radius - reach, NO_TRIANGLE, NO_PLATFORM
    (low, high), leaf = bounds_of(shape, reach, 0.0), 0
    while True:
        leaf = next_triangle(ground, low, high, leaf)
        if leaf == 0:
            break
        index = item_at(ground.bvh, leaf)
        if _can_bear(ground, index, shape):
            height = hub_height(shape, triangle_near(ground, index, shape.top), best)
            best, triangle = height, index if height > best else triangle
    if triangle >= 0:
        surface = ground.surfaces[ground.triangles[triangle].surface]
        if surface.roughness > 0.0:
            bottom = shape.top + shape.up * (best - shape.radius)
            best += bump(surface, bottom.x, bottom.y)[0]
    for half in range(2 * len(platforms) if shape.up.z >= LEAST_UPRIGHT else 0):
        corners = top_triangle(platforms[half >> 1], half & 1, shape.top, dt)
        height = hub_height(shape, corners, best)
        if height > best:
            best, triangle, platform = height, NO_TRIANGLE, half >> 1
    return best, triangle, platform


@stage
def _lower(
    supports: _Supports, shape: WheelShape, reach: float, slices: int, offset: Vec3
) -> tuple[float, int, int]:
    """Cast a wheel down its strut, moved by `offset`. Several slices span its tread."""
    top, ahead, left, up, radius, half_width = shape
    best = -math.inf, NO_TRIANGLE, NO_PLATFORM
    for n in range(slices):
        beside = left * (1.2 * half_width * (n / (slices - 1) - 0.5) if slices > 1 else 0.0)
        moved = WheelShape(top + offset + beside, ahead, left, up, radius, half_width)
        found = _lower_slice(supports, moved, reach)
        best = found if found[0] > best[0] else best
    return best


@formula
def _patch_offset(shape: WheelShape, axle: Vec3, normal: Vec3) -> Vec3:
    """From the bottom of the tyre to the point of it that has this normal, in the body's frame."""
    narrowness = 1.0 - (shape.half_width / shape.radius) ** 2
    to_hub = normal - axle * (dot(normal, axle) * narrowness)
    return (Vec3(0.0, 0.0, 1.0) - to_hub * (1.0 / math.sqrt(dot(to_hub, normal)))) * shape.radius


@stage
def sweep_wheels(
    cars: Record, axle: Record, wheel: Record, ground: GroundArrays, platforms: Records, dt: float
) -> None:
    """Replace the ray's result for each flagged wheel, unless its ground proves to be flat."""
    supports = ground, platforms, dt
    for i in lanes(cars):
        if not wheel.is_swept[i]:
            continue
        top, down, reach = ray_of(cars, wheel, i, dt)
        heading = Vec3(wheel.steer_cos[i], wheel.steer_sin[i], 0.0)
        ahead, slices = into_world(cars, i, heading), int(wheel.ray_count[i])
        left, radius = cross(ahead, down), wheel.radius[i]
        shape = WheelShape(top, ahead, left, -down, radius, wheel.half_width[i])
        velocity = patch_velocity(cars, wheel, i)
        velocity = Vec3(velocity.x, velocity.y, 0.0)
        step_distance = length(velocity) * dt

        bumps = steepest_bump(ground.surfaces[int(wheel.surface[i])])
        is_even = not is_too_uneven(cars, wheel, i, bumps, dt)
        for platform in platforms:
            is_even &= not is_near_rim(platform, top, reach + step_distance, dt)
        margin, own = step_distance + shape.half_width, int(wheel.triangle[i])
        wheel.is_swept[i] = 0.0
        if is_even and _is_one_plane(ground, shape, reach, margin, own):
            continue

        way = velocity * (dt / step_distance) if step_distance > _LEAST_SPAN else heading
        side = Vec3(-way.y, way.x, 0.0)
        span = max(step_distance, _LEAST_SPAN)
        side_span = max(abs(cross(heading, velocity).z) * dt, _LEAST_SPAN)
        onward, aside = into_world(cars, i, way), into_world(cars, i, side) * side_span
        now, triangle, platform = _lower(supports, shape, reach, slices, onward * 0.0)
        after = _lower(supports, shape, reach, slices, onward * span)[0]
        if max(now, after) <= radius - reach:
            continue
        before = _lower(supports, shape, reach, slices, onward * -span)[0]
        on_left = _lower(supports, shape, reach, slices, aside)[0]
        on_right = _lower(supports, shape, reach, slices, -aside)[0]

        slope = way * (0.5 * (after - before) / span)
        slope = slope + side * (0.5 * (on_left - on_right) / side_span)
        normal = Vec3(0.0, 0.0, 1.0) - slope * min(1.0, _STEEPEST / max(length(slope), TINY))
        bend = 0.5 * (after - 2.0 * now + before) * (step_distance / span) ** 2
        wheel.is_swept[i], wheel.ground_distance[i] = 1.0, radius - now - 0.5 * bend
        store(wheel.ground_normal, i, into_world(cars, i, normal))
        store(wheel.patch_offset, i, _patch_offset(shape, Vec3(-heading.y, heading.x, 0.0), normal))

        rise, absorbed = (after - now) * step_distance / span, 0.0
        if rise > 0.0:
            beyond = _lower(supports, shape, reach, slices, onward * (span + _SHORT))[0]
            if (beyond - after) * step_distance < 0.5 * rise * _SHORT:
                past_stop = wheel.reach[i] - wheel.ground_distance[i] - axle.travel[i]
                absorbed = clamp(_FLATTENING * radius - max(past_stop, 0.0), 0.0, rise)
        wheel.stop_speed[i] = (absorbed - bend) / dt

        if triangle >= 0:
            wheel.platform[i], wheel.surface[i] = NO_PLATFORM, ground.triangles[triangle].surface
            load_surface(wheel, i, ground.surfaces[int(wheel.surface[i])])
        elif platform >= 0:
            stand_on(wheel, i, platforms, platform, ground.surfaces)
