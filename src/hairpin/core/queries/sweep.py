"""When, within a step, a car's box touches a trigger. Both may move, and the car may turn.

The time of impact is found by conservative advancement. If the shapes are `gap` apart, and no point
of the car moves more than `travel` in the whole step, they can't touch for `gap / travel` of it.
"""

import math
from typing import NamedTuple

from hairpin.core.math.vector import (
    Quaternion,
    Vec3,
    cross,
    dot,
    length,
    to_body,
    to_world,
    vec3,
)
from hairpin.core.simd import load, load_quaternion
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record

NEVER = -1.0
_LEAST_ADVANCE = 0.01  # m: only a graze that is shorter than this can be missed
_LEAST_SHARE = 1 / 4096  # of a step, which bounds the work at any speed
_X, _Y, _Z = Vec3(1.0, 0.0, 0.0), Vec3(0.0, 1.0, 0.0), Vec3(0.0, 0.0, 1.0)


class Sweep(NamedTuple):
    """A car's last step, with its centre of mass measured from a trigger's centre."""

    start: Vec3
    end: Vec3
    first: Quaternion
    last: Quaternion
    middle: Vec3  # of its box, in its own frame
    half: Vec3


@formula
def car_box(cars: Record, i: int) -> tuple[Vec3, Vec3]:
    """The body's box, stretched down past its wheels, so that it meets what lies on the road."""
    middle, half = load(cars.box_middle, i), load(cars.box_half, i)
    down = Vec3(0.0, 0.0, 0.5 * max(-cars.wheels_z[i] - half.z, 0.0))
    return middle - down, half + down


@formula
def reach_of(middle: Vec3, half: Vec3) -> float:
    """From a car's centre of mass to its furthest corner, in m."""
    return length(_absolute(middle) + half)


@formula
def sweep_of(cars: Record, i: int, trigger: Record, dt: float) -> Sweep:
    """A reset or a rescue happens between steps, so it is never part of a sweep."""
    centre, (middle, half) = vec3(trigger.position), car_box(cars, i)
    return Sweep(
        load(cars.previous_position, i) - centre,
        load(cars.position, i) - centre - vec3(trigger.velocity) * dt,
        load_quaternion(cars.previous_orientation, i),
        load_quaternion(cars.orientation, i),
        middle,
        half,
    )


@formula
def angle_between(one: Quaternion, other: Quaternion) -> float:
    """An upper bound, in radians. For a small angle, twice their distance is exact."""
    axis, real = other.axis - one.axis, other.real - one.real
    return 2.5 * math.sqrt(dot(axis, axis) + real * real)


@formula
def travel_of(sweep: Sweep) -> float:
    """An upper bound, in m, on how far any point of the car moves against the trigger."""
    reach = reach_of(sweep.middle, sweep.half)
    return length(sweep.end - sweep.start) + angle_between(sweep.first, sweep.last) * reach


@formula
def _absolute(a: Vec3) -> Vec3:
    return Vec3(abs(a.x), abs(a.y), abs(a.z))


@formula
def _turned_back(a: Vec3, cell: Record) -> Vec3:
    """From the world's frame to a box trigger's."""
    return Vec3(a.x * cell.cos + a.y * cell.sin, a.y * cell.cos - a.x * cell.sin, a.z)


@formula
def _gap_along(axis: Vec3, centre: Vec3, edges: tuple[Vec3, Vec3, Vec3], half: Vec3) -> float:
    """Between the two boxes' shadows on an axis. `edges` are the car's half edges."""
    car = abs(dot(edges[0], axis)) + abs(dot(edges[1], axis)) + abs(dot(edges[2], axis))
    return abs(dot(centre, axis)) - car - dot(half, _absolute(axis))


@formula
def _gap_to_box(sweep: Sweep, position: Vec3, turn: Quaternion, half: Vec3, cell: Record) -> float:
    """The separating axis test, in the trigger's frame. No axis is longer than 1."""
    forward, left = _turned_back(to_world(turn, _X), cell), _turned_back(to_world(turn, _Y), cell)
    up, middle = cross(forward, left), sweep.middle
    centre = _turned_back(position, cell) + forward * middle.x + left * middle.y + up * middle.z
    edges = forward * sweep.half.x, left * sweep.half.y, up * sweep.half.z
    gap = -math.inf
    for axis in (_X, _Y, _Z, forward, left, up):
        gap = max(gap, _gap_along(axis, centre, edges, half))
    if gap <= 0.0:
        for side in (forward, left, up):
            for axis in (_X, _Y, _Z):
                gap = max(gap, _gap_along(cross(side, axis), centre, edges, half))
    return gap


@stage
def gap_at(sweep: Sweep, trigger: Record, cell: Record, share: float) -> float:
    """A lower bound on their distance, in m, at a share of the step. It is 0 or less in touch."""
    position, turn = sweep.end, sweep.last
    if share < 1.0:
        position = sweep.start + (sweep.end - sweep.start) * share
        axis = sweep.first.axis + (turn.axis - sweep.first.axis) * share
        real = sweep.first.real + (turn.real - sweep.first.real) * share
        shrink = 1.0 / math.sqrt(dot(axis, axis) + real * real)
        turn = Quaternion(axis * shrink, real * shrink)
    if trigger.radius == 0.0:
        return _gap_to_box(sweep, position, turn, vec3(trigger.half), cell)
    x, y, z = _absolute(to_body(turn, position) + sweep.middle) - sweep.half
    return float(length(Vec3(max(x, 0.0), max(y, 0.0), max(z, 0.0))) - trigger.radius)


@stage
def time_of_touch(sweep: Sweep, trigger: Record, cell: Record, start: float) -> float:
    """The share of the step nearest to `start`, 0 or 1, at which they touch; or `NEVER`."""
    done, travel = 0.0, travel_of(sweep)
    while True:
        share = abs(start - done)
        gap = gap_at(sweep, trigger, cell, share)
        if gap <= 0.0:
            return share
        if done == 1.0 or gap > travel * (1.0 - done) + _LEAST_ADVANCE:
            return NEVER
        advance = max(gap, _LEAST_ADVANCE) / max(travel, _LEAST_ADVANCE)
        done = min(done + max(advance, _LEAST_SHARE), 1.0)
