"""Standing a car on the ground or on a platform, with its springs already carrying its weight."""

import math
from typing import NamedTuple

import numpy as np

from hairpin.core.ground.ray_cast import NO_TRIANGLE, deck_at
from hairpin.core.ground.triangles import GroundArrays
from hairpin.core.math.scalar import clamp, hypot, sin_cos, within
from hairpin.core.math.vector import (
    Quaternion,
    Vec3,
    cross,
    dot,
    length,
    to_body,
    to_world,
    upright,
    vec3,
)
from hairpin.core.simd import LANES, load, load_quaternion, store, store_quaternion
from hairpin.core.vehicle.block import AXLE, AXLE_COUNT, CAR, FIRST_AXLE, WHEEL
from hairpin.core.vehicle.powertrain.gearbox import engage_gear
from hairpin.core.vehicle.wheels.platform import NO_PLATFORM
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Floats, Ints, Record, Records
from hairpin.util.limits import MAX_COORDINATE

_UP, _ZERO = Vec3(0.0, 0.0, 1.0), Vec3(0.0, 0.0, 0.0)
_ROUNDS = 60  # of Newton's method at most; it takes about five
_TOLERANCE = 1e-7  # m
_END_STOP = 1e3  # how many times stiffer than its spring an end stop is taken to be
_LEAST_HEADROOM = 0.5  # m: nothing is stood on the ground below a platform that is lower
_CAR_STATES, _AXLE_STATES, _WHEEL_STATES = CAR.states, AXLE.states, WHEEL.states


class Blocks(NamedTuple):
    """The records of all a world's cars, and the tables that their settings point into."""

    cars: Records
    axles: Records
    wheels: Records
    tables: Floats
    numbers: tuple[Floats, Floats, Floats]  # the first three again, as rows of lanes


class Footing(NamedTuple):
    """Where a car is to stand."""

    point: Vec3  # on the ground; or on a platform, with z measured from its top
    triangle: int  # NO_TRIANGLE stands it on a level plane through the point
    platform: int


@formula
def is_within(platform: Record, point: Vec3) -> bool:
    """Whether a point is within a platform's outline on the map."""
    turn = Quaternion(vec3(platform.orientation), platform.orientation[3])
    x, y, _ = to_body(turn, point - vec3(platform.position))
    return bool((abs(x) <= platform.size[0] / 2.0) & (abs(y) <= platform.size[1] / 2.0))


@stage
def platform_below(platforms: Records, point: Vec3, ground_height: float) -> int:
    """The platform above or below a point whose top is nearest to it in height.

    It is NO_PLATFORM if the ground, whose height is NaN where there is none, is the better choice.
    """
    chosen, least = NO_PLATFORM, abs(ground_height - point.z)
    for p in range(len(platforms)):
        top, depth = platforms[p].position[2], platforms[p].size[2]
        is_low = (ground_height <= top) & (top - depth - ground_height < _LEAST_HEADROOM)
        is_better = (not abs(top - point.z) > least) | (is_low & (chosen == NO_PLATFORM))
        if is_better & is_within(platforms[p], point):
            chosen, least = p, abs(top - point.z)
    return chosen


@entry("the platforms")
def find_platforms(platforms: Records, points: Floats, heights: Floats, chosen: Ints) -> None:
    for n in range(len(points)):
        chosen[n] = platform_below(platforms, vec3(points[n]), heights[n])


@formula
def _over(vector: Vec3, divisor: float) -> Vec3:
    return Vec3(vector.x / divisor, vector.y / divisor, vector.z / divisor)


@formula
def _onto_plane(level: Vec3, normal: Vec3) -> Vec3:
    """The unit direction in a plane that lies straight above or below a level one."""
    along = Vec3(level.x, level.y, -dot(level, normal) / normal.z)
    return _over(along, length(along))


@formula
def _direction(heading: float) -> Vec3:
    """A level unit vector. Whole half turns are taken out first, so that π is exactly -X."""
    half_turns = np.rint(heading / math.pi)
    sin, cos = sin_cos(within(heading - math.pi * half_turns, math.pi))
    sense = 1.0 - 2.0 * (half_turns % 2.0)
    return Vec3(sense * cos + 0.0, sense * sin + 0.0, 0.0)


@formula
def _levers(wheel: Record, i: int) -> Vec3:
    """How far a strut extends for each unit of the body's rise, pitch and roll."""
    return Vec3(1.0, wheel.mount[0, i], wheel.mount[1, i])


@formula
def _downforce(axle: Record, i: int, speed: float) -> float:
    """On each of an axle's wheels, in N."""
    return float(0.5 * axle.downforce[i] * (speed * speed))


@stage
def _mean_patch_height(wheels: Records, i: int) -> float:
    """In the body's frame. Eight are summed in pairs of pairs, so that it equals NumPy's mean."""
    total = 0.0
    if len(wheels) == 8:
        for w in range(0, 8, 4):
            front = wheels[w].arm[2, i] + wheels[w + 1].arm[2, i]
            total += front + (wheels[w + 2].arm[2, i] + wheels[w + 3].arm[2, i])
    else:
        for w in range(len(wheels)):
            total += wheels[w].arm[2, i]
    return total / len(wheels)


@stage
def _clear(numbers: Floats, rows: Ints, first: int, end: int, i: int) -> None:
    """Zero some rows of one lane, in a run of records."""
    for record in range(first, end):
        for k in range(len(rows)):
            numbers[record, rows[k], i] = 0.0


@stage
def _ground_near(
    ground: GroundArrays, footing: Footing, normal: Vec3, patch: Vec3
) -> tuple[float, int]:
    """The ground at a contact patch. Over a hole or a cliff, the footing's plane stands in."""
    x, y, _ = patch - footing.point
    plane = footing.point.z - (x * normal.x + y * normal.y) / normal.z
    most = MAX_COORDINATE
    guess = Vec3(within(patch.x, most), within(patch.y, most), within(plane, most))
    height, triangle = deck_at(ground, guess)
    if footing.triangle != NO_TRIANGLE and abs(height - plane) < 0.5 * hypot(x, y):
        return height, triangle
    return plane, footing.triangle


@stage
def _newton_step(axles: Records, wheels: Records, i: int, needed: Vec3, speed: float) -> Vec3:
    """The rise, pitch and roll after which the struts would give the force and moments needed.

    It leaves each strut's present force in `wheel.load`.
    """
    total = by_rise = by_pitch = by_roll = _ZERO
    for w in range(len(wheels)):
        axle, wheel, other = axles[w // 2], wheels[w], wheels[w ^ 1]
        spring, bar, levers = axle.stiffness[i], axle.bar[i], _levers(wheel, i)
        squeezed, past_stop = max(wheel.compression[i], 0.0), wheel.compression[i] - axle.travel[i]
        force = spring * squeezed + bar * (squeezed - max(other.compression[i], 0.0))
        wheel.load[i] = force + _END_STOP * spring * max(past_stop, 0.0)
        total = total + levers * (wheel.load[i] - _downforce(axle, i, speed))
        rate = spring * (_END_STOP if past_stop > 0.0 else 1.0)
        response = levers * rate + (levers - _levers(other, i)) * bar
        by_rise = by_rise + levers * response.x
        by_pitch, by_roll = by_pitch + levers * response.y, by_roll + levers * response.z

    # Cramer's rule.
    excess, first = total - needed, cross(by_pitch, by_roll)
    second, third = cross(by_roll, by_rise), cross(by_rise, by_pitch)
    step = Vec3(dot(first, excess), dot(second, excess), dot(third, excess))
    step = _over(step, dot(by_rise, first))
    # A short step, so as not to leap far past an end stop.
    divisor = 1.0
    for w in range(len(wheels)):
        share = abs(dot(_levers(wheels[w], i), step)) / axles[w // 2].travel[i]
        divisor = max(divisor, 2.0 * share)
    return _over(step, divisor)


@stage
def _balance(
    cars: Record,
    axles: Records,
    wheels: Records,
    i: int,
    ground: GroundArrays,
    footing: Footing,
    normal: Vec3,
    level: Vec3,
    speed: float,
    weight: float,
) -> float:
    """Find the pose at which the springs balance the weight and the downforce.

    Returns the struts' compression for each metre along the ground's normal.
    """
    for w in range(len(wheels)):
        wheels[w].arm[2, i] = wheels[w].mount[2, i] - wheels[w].reach[i]
    centre = footing.point - _UP * (_mean_patch_height(wheels, i) / normal.z)
    up, step, motion_ratio = normal, _ZERO, 1.0
    for _ in range(_ROUNDS):
        forward = _onto_plane(level, up)
        left, orientation = cross(up, forward), upright(forward, up)
        motion_ratio = 1.0 / dot(normal, up)
        for w in range(len(wheels)):
            wheel = wheels[w]
            expected = wheel.compression[i] - dot(_levers(wheel, i), step)
            arm = load(wheel.mount, i) - _UP * (wheel.reach[i] - expected)
            patch = centre + to_world(orientation, arm)
            height, wheel.triangle[i] = _ground_near(ground, footing, normal, patch)
            wheel.compression[i] = expected + (height - patch.z) * normal.z * motion_ratio
            store(wheel.arm, i, arm)
        # Tyres hold the weight's pull along the slope, from below the centre: that tips the body.
        tipping = weight * _mean_patch_height(wheels, i)
        needed = Vec3(weight * up.z, tipping * forward.z, tipping * left.z)
        step = _newton_step(axles, wheels, i, needed, speed)
        store_quaternion(cars.orientation, i, orientation)
        if not length(step) > _TOLERANCE:
            break
        centre, tilted = centre + _UP * (step.x / up.z), up - forward * step.y - left * step.z
        tilted = _over(tilted, length(tilted))
        up = tilted if tilted.z > 0.05 else up
    store(cars.position, i, centre)
    return motion_ratio


@stage
def _move_with_platform(cars: Record, i: int, platform: Record) -> None:
    """Lift a car onto a platform from the plane z = 0, and add the platform's motion to its own."""
    position = load(cars.position, i) + _UP * platform.position[2]
    spin = _UP * platform.yaw_rate
    carried = vec3(platform.velocity) + cross(spin, position - vec3(platform.position))
    store(cars.position, i, position)
    store(cars.velocity, i, load(cars.velocity, i) + carried)
    store(cars.angular_velocity, i, to_body(load_quaternion(cars.orientation, i), spin))


@stage
def _stand(
    cars: Record,
    axles: Records,
    wheels: Records,
    i: int,
    ground: GroundArrays,
    platforms: Records,
    footing: Footing,
    heading: float,
    speed: float,
    gravity: float,
    dt: float,
) -> None:
    """Settle a car whose state is all zero. On a platform, its speed is over the top."""
    weight, downforce = cars.mass[i] * gravity, 0.0
    for w in range(len(wheels)):
        downforce += abs(_downforce(axles[w // 2], i, speed))

    on_ground, level = footing.triangle != NO_TRIANGLE, _direction(heading)
    normal = vec3(ground.triangles[footing.triangle].normal) if on_ground else _UP
    motion_ratio = _balance(cars, axles, wheels, i, ground, footing, normal, level, speed, weight)
    store(cars.velocity, i, _onto_plane(level, normal) * speed + _ZERO)
    surface = 0.0
    if footing.platform != NO_PLATFORM:
        _move_with_platform(cars, i, platforms[footing.platform])
        surface = platforms[footing.platform].surface
    store(cars.previous_position, i, load(cars.position, i))
    store_quaternion(cars.previous_orientation, i, load_quaternion(cars.orientation, i))
    for w in range(len(wheels)):
        wheel = wheels[w]
        force = clamp(wheel.load[i], 0.0, weight + downforce)
        wheel.strut_impulse[i] = wheel.previous_strut_impulse[i] = force * dt
        wheel.load[i], wheel.normal[2, i], wheel.steer_cos[i] = force * motion_ratio, 1.0, 1.0
        wheel.compression[i] = min(wheel.compression[i], axles[w // 2].travel[i])
        wheel.speed_along[i], wheel.spin[i] = speed, speed / wheel.radius[i]
        wheel.surface[i] = surface
        if on_ground:
            wheel.surface[i] = ground.triangles[int(wheel.triangle[i])].surface


class SpawnPoints(NamedTuple):
    """For each of several cars, its `Footing` and how it is to move."""

    points: Floats
    triangles: Ints
    platforms: Ints
    headings: Floats
    speeds: Floats


@entry("the placing of cars")
def stand_cars(
    blocks: Blocks,
    ground: GroundArrays,
    platforms: Records,
    slots: Ints,
    spawns: SpawnPoints,
    gravity: float,
    dt: float,
) -> None:
    """Make cars as new, each settled at its spawn point."""
    for n in range(len(slots)):
        block, i = slots[n] // LANES, slots[n] % LANES
        cars = blocks.cars[block]
        first = int(cars.header[FIRST_AXLE])
        end = first + int(cars.header[AXLE_COUNT])
        _clear(blocks.numbers[0], _CAR_STATES, block, block + 1, i)
        _clear(blocks.numbers[1], _AXLE_STATES, first, end, i)
        _clear(blocks.numbers[2], _WHEEL_STATES, 2 * first, 2 * end, i)
        axles, wheels = blocks.axles[first:end], blocks.wheels[2 * first : 2 * end]
        footing = Footing(vec3(spawns.points[n]), spawns.triangles[n], spawns.platforms[n])
        heading, speed = spawns.headings[n], spawns.speeds[n]
        _stand(cars, axles, wheels, i, ground, platforms, footing, heading, speed, gravity, dt)
        engage_gear(cars, i, blocks.tables, speed)
