"""Slipstream: a car drags air along behind it, and a car in that air meets less of it.

The wake is the textbook's round one, mirrored in the road. Its one scale is the length
θ = √(drag_area / π). At x behind the tail, the air in its middle moves at the share

    w = 0.77 · (x/θ + 4)^(-2/3)

of the leader's speed. The power is that of every round wake. The 0.77 and the 4 are chosen, so
that a car on another's bumper saves about half its drag.

Across the wake, the share falls as (1 - r²/R²)². The air carries all the momentum that the leader
lost to drag, which fixes the width: w·R² = 6·θ².

A car takes the strongest wake that it is in, so the order of the search changes no bit.
"""

import math

from hairpin.core.collision.car_grid import NOBODY, CarGrid, bucket_of, cells_between, fill_car_grid
from hairpin.core.math.scalar import TINY, saturate
from hairpin.core.math.vector import Vec3, dot, length, vec3
from hairpin.core.simd import LANES, load
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

_UPDATES_PER_SECOND = 15  # a wake changes slowly, and the search costs more than contact does
_STRENGTH, _VIRTUAL_ORIGIN = 0.77, 4.0
_LONGEST, _WIDEST = 150.0, 16.0  # times θ: its length, and its radius there
_LIFETIME = 2.5  # s, so a slow car's wake is short
_SLOWEST = 5.0  # m/s: a slower car leaves none
_HEIGHT = 3.5  # m: less than from a road to a bridge over it
_MOST_IN_A_BUCKET = 512  # more than fit in a cell, unless they were put inside each other


@formula
def steps_between_updates(dt: float) -> int:
    return int(1.0 / (_UPDATES_PER_SECOND * dt) + 0.5)


@formula
def _cube_root(value: float) -> float:
    """Newton's method, from the 5/16th power. It is good to 1e-4 for values up to 200."""
    fourth = math.sqrt(math.sqrt(value))
    root = fourth * math.sqrt(math.sqrt(fourth))
    for _ in range(2):
        root = (2.0 * root + value / (root * root)) * (1 / 3)
    return root


@formula
def _air_share(gap: float, aside: float, scale: float, half: Vec3) -> float:
    """The air's speed over the leader's, averaged over the front of a car with these half sides."""
    radius_squared = 6.0 / _STRENGTH * (scale * _cube_root(gap / scale + _VIRTUAL_ORIGIN)) ** 2
    # To average over a car's front is to spread the same momentum wider.
    radius_squared += 4 / 3 * half.y**2 + 16 / 3 * half.z**2
    return 6.0 * scale**2 / radius_squared * saturate(1.0 - aside**2 / radius_squared) ** 2


@formula
def _reduce_drag(cars: Record, i: int, wind: Vec3) -> None:
    """Raise a car's `slipstream` for this wind. Drag goes with the square of airspeed."""
    velocity = load(cars.velocity, i)
    airspeed_share = 1.0 - saturate(dot(wind, velocity) / max(dot(velocity, velocity), TINY))
    cars.slipstream[i] = max(cars.slipstream[i], 1.0 - airspeed_share**2)


@formula
def _apply_wake(grid: CarGrid, blocks: Records, leader: Record) -> None:
    """Reduce the drag of each car in one leader's wake."""
    cars, i = blocks[leader.slot // LANES], leader.slot % LANES
    position, velocity, scale = vec3(leader.position), load(cars.velocity, i), cars.wake_scale[i]
    speed, tail = length(velocity), cars.box_half[0, i] - cars.box_middle[0, i]
    if not (speed > _SLOWEST and scale > 0.0):
        return
    back, widest = velocity * (-1.0 / speed), _WIDEST * scale
    reach = tail + min(_LONGEST * scale, _LIFETIME * speed)
    end = position + back * reach
    for row in cells_between(position.y, end.y, widest):
        for column in cells_between(position.x, end.x, widest):
            n = grid.buckets[bucket_of(grid, column, row, leader.group)]
            for _ in range(_MOST_IN_A_BUCKET):
                if n == NOBODY:
                    break
                spot = grid.spots[n]
                n, offset = spot.next_in_bucket, vec3(spot.position) - position
                behind, aside = dot(offset, back), offset.x * back.y - offset.y * back.x
                above = offset.z - back.z * behind
                within = (behind > 0.0) & (behind < reach) & (abs(aside) < widest)
                if within & (spot.group == leader.group) & (abs(above) < _HEIGHT):
                    others, j = blocks[spot.slot // LANES], spot.slot % LANES
                    half = load(others.box_half, j)
                    touching = tail + half.x + others.box_middle[0, j]
                    share = _air_share(max(behind - touching, 0.0), aside, scale, half)
                    # It fades out at each of its limits, so that no car feels a step.
                    share *= saturate(behind / touching) * saturate(3.0 - 3.0 * behind / reach)
                    share *= saturate(2.0 - 2.0 * abs(above) / _HEIGHT)
                    _reduce_drag(others, j, velocity * (share * saturate(speed / _SLOWEST - 1.0)))


@stage
def find_slipstreams(grid: CarGrid, blocks: Records) -> None:
    """Set every car's `slipstream`. Each looks only in the cells that its own wake covers."""
    for b in range(len(blocks)):
        for i in range(LANES):
            blocks[b].slipstream[i] = 0.0
    fill_car_grid(grid, blocks)
    for leader in grid.spots:
        if leader.group >= 0:
            _apply_wake(grid, blocks, leader)
