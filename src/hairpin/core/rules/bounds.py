"""Whether a car has left the world: it is off the ground's edge, under it, or over a barrier."""

import math
from typing import NamedTuple

from hairpin.core.collision.records import StaticGeometry
from hairpin.core.ground.bvh import item_at, next_overlap
from hairpin.core.ground.ray_cast import deck_at
from hairpin.core.math.vector import Vec3, vec3
from hairpin.core.vehicle.spawn import is_within
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Records
from hairpin.util.limits import MAX_COORDINATE

_SAME_DECK = 1.0  # m between a barrier's foot and the ground that a car passed over


class Bounds(NamedTuple):
    """The ground, and the barriers that the track puts round it and between its roads."""

    geometry: StaticGeometry
    platforms: Records
    # A wall with a later id is a script's, and one of another height is a hurdle from the track's
    # file. Either may be there to be jumped, so it is no barrier.
    barrier_count: int
    barrier_height: float
    apron: float  # m of ground behind a barrier


@stage
def is_over_platform(platforms: Records, position: Vec3) -> bool:
    for p in range(len(platforms)):
        if platforms[p].position[2] < position.z and is_within(platforms[p], position):
            return True
    return False


@formula
def _leftness(start: Vec3, end: Vec3, point: Vec3) -> float:
    """Positive if a point is to the left of a line, on the map."""
    return (end.x - start.x) * (point.y - start.y) - (end.y - start.y) * (point.x - start.x)


@stage
def _count_crossings(bounds: Bounds, start: Vec3, end: Vec3) -> tuple[int, int]:
    """How many barriers a straight path crosses on the map, and how many are on its own deck."""
    geometry, leaf, on_map, on_deck = bounds.geometry, 0, 0, 0
    low = Vec3(min(start.x, end.x), min(start.y, end.y), -2.0 * MAX_COORDINATE)
    high = Vec3(max(start.x, end.x), max(start.y, end.y), 2.0 * MAX_COORDINATE)
    while True:
        leaf = next_overlap(geometry.obstacles, low, high, leaf)
        if leaf == 0:
            return on_map, on_deck
        piece = geometry.obstacle_pieces[item_at(geometry.obstacles, leaf)]
        if piece >= 0:
            continue
        wall = geometry.walls[-1 - piece]
        first, last = vec3(wall.start), vec3(wall.end)
        before, after = _leftness(start, end, first), _leftness(start, end, last)
        # Zero counts as negative, so a path through a joint crosses just one of its pieces.
        crosses = (before > 0.0) != (after > 0.0)
        crosses &= (_leftness(first, last, start) > 0.0) != (_leftness(first, last, end) > 0.0)
        if crosses & (wall.id < bounds.barrier_count) & (wall.height == bounds.barrier_height):
            foot = first + (last - first) * (before / (before - after))
            deck = deck_at(geometry.ground, Vec3(foot.x, foot.y, (start.z + end.z) / 2.0))[0]
            on_map, on_deck = on_map + 1, on_deck + (abs(deck - foot.z) < _SAME_DECK)


@formula
def has_crossed_barrier(bounds: Bounds, start: Vec3, end: Vec3) -> bool:
    """Whether a straight path ends on the other side of one. Another deck's does not count."""
    return _count_crossings(bounds, start, end)[1] & 1 == 1


@stage
def is_outside(bounds: Bounds, position: Vec3) -> bool:
    """Whether nothing is below a point, or no barrier is between it and the ground's edge."""
    if is_over_platform(bounds.platforms, position):
        return False
    x, y, z = position
    if max(abs(x), max(abs(y), abs(z))) > MAX_COORDINATE - 2.0 * bounds.apron - 1.0:
        return True
    reach = bounds.apron + 0.5
    for k in range(9):  # a grid of 3 × 3 points, with the position in its middle
        point = Vec3(x + (k // 3 - 1) * reach, y + (k % 3 - 1) * reach, -MAX_COORDINATE)
        lowest = deck_at(bounds.geometry.ground, point)[0]
        if k == 4 and not lowest < z:
            return True
        if math.isnan(lowest) and _count_crossings(bounds, position, point)[0] == 0:
            return True
    return False
