"""Decides, very cheaply, which bodies can touch nothing in this step, and groups the rest.

Each body has a *bubble*, a sphere that holds all that it can reach in the step. Two things are
known about the space round it, and are found afresh only when the bubble leaves that space: how far
off the nearest wall is, and which other bodies are near. They save work but never change a result,
which depends only on which bubbles overlap. So they are no part of a snapshot.
"""

import math

from hairpin.core.collision.bodies import SLEEP_AFTER, prop_middle, shell_radius
from hairpin.core.collision.records import (
    MOST_NEIGHBOURS,
    NEAR,
    Crowd,
    Scenery,
    put,
    put_turn,
    quaternion,
)
from hairpin.core.collision.static_geometry import clearance
from hairpin.core.math.vector import Vec3, dot, length, vec3
from hairpin.core.simd import LANES, load
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

NOBODY = -1
_SLACK = 0.06  # m: room for the contact distance, and for being pushed out of an overlap
_SKIN = 4.0  # m that a body may move before the neighbours are listed again
_LOOKOUT = 40.0  # m: the furthest that it looks for walls


@formula
def _is_inside(bubble: Record, centre: Vec3, radius: float) -> bool:
    offset, room = vec3(bubble.centre) - centre, radius - bubble.radius
    return bool((room >= 0.0) & (dot(offset, offset) <= room * room))


@formula
def overlap(bubble: Record, other: Record) -> bool:
    offset, reach = vec3(bubble.centre) - vec3(other.centre), bubble.radius + other.radius
    return bool(dot(offset, offset) < reach * reach)


@formula
def _inflate(bubble: Record, travel: float) -> None:
    bubble.radius = bubble.body_radius + 1.1 * travel + _SLACK


@stage
def watch_cars(bubbles: Records, blocks: Records) -> None:
    """Blow each car's bubble, and engage it unless it is running freely on its wheels."""
    for bubble in bubbles:
        cars, i = blocks[bubble.slot // LANES], bubble.slot % LANES
        put(bubble.centre, load(cars.previous_position, i))
        if bubble.body_radius == 0.0:
            bubble.body_radius = shell_radius(load(cars.box_middle, i), load(cars.box_half, i))
        _inflate(bubble, cars.stride[i])
        carried = cars.is_carried[i] != 0.0
        bubble.awake, bubble.carried, bubble.engaged = True, carried, not carried
        bubble.engaged |= cars.is_leaning[i] != 0.0


@stage
def watch_props(bubbles: Records, props: Records, gravity: float, dt: float) -> None:
    for n in range(len(props)):
        bubble, prop = bubbles[n], props[n]
        awake = prop.quiet < SLEEP_AFTER
        if awake or bubble.awake or bubble.engaged:  # else it is just as it was
            put(prop.previous_position, vec3(prop.position))
            put_turn(prop.previous_orientation, quaternion(prop.orientation))
            put(bubble.centre, vec3(prop.position))
            bubble.body_radius = shell_radius(prop_middle(prop), vec3(prop.size) * 0.5)
            _inflate(bubble, (length(vec3(prop.velocity)) + gravity * dt) * dt)
            bubble.awake = bubble.engaged = awake


@formula
def is_near_platform(platform: Record, centre: Vec3, radius: float, dt: float) -> bool:
    size, offset = vec3(platform.size), centre - vec3(platform.position)
    reach = radius + length(vec3(platform.velocity)) * dt + _SLACK
    beside = length(Vec3(offset.x, offset.y, 0.0)) - 0.5 * length(Vec3(size.x, size.y, 0.0))
    return max(beside, offset.z, -offset.z - size.z) < reach


@stage
def watch_scenery(bubbles: Records, scenery: Scenery, platforms: Records, dt: float) -> bool:
    """Engage the bodies that are near scenery. Returns whether any body has left its leash."""
    strayed, has_hazards = False, len(scenery.hazard_pieces) > 0
    for n in range(len(bubbles)):
        bubble = bubbles[n]
        centre, lookout = vec3(bubble.centre), vec3(bubble.lookout)
        bubble.parent, bubble.next_member = n, NOBODY
        if bubble.group >= 0:
            strayed |= not _is_inside(bubble, vec3(bubble.anchor), bubble.leash)
        if has_hazards and bubble.carried and not _is_inside(bubble, lookout, bubble.clearance):
            most = min(bubble.clearance + length(centre - lookout), _LOOKOUT) + bubble.radius
            put(bubble.lookout, centre)
            bubble.clearance = clearance(scenery, centre, most)
            bubble.engaged |= bubble.clearance < bubble.radius
        for platform in platforms:
            moves = platform.yaw_rate != 0.0 or length(vec3(platform.velocity)) > 0.0
            if (bubble.awake or moves) and is_near_platform(platform, centre, bubble.radius, dt):
                bubble.awake = bubble.engaged = True
    return strayed


@formula
def _bucket(x: int, y: int, group: int, bucket_count: int) -> int:
    """The spatial hash. Cells in a row get buckets in a row, which is kind to the cache."""
    return (x + (y & 0xFFFFFF) * 2_654_435_761 + group * 805_459_861) & (bucket_count - 1)


@stage
def _list_within(crowd: Crowd, skin: float) -> bool:
    """List each body's earlier neighbours: the first ones, if too many. Returns whether all fit."""
    bubbles, cells, buckets, cell_size = crowd
    widest, all_fit = 0.0, True
    for bubble in bubbles:
        put(bubble.anchor, vec3(bubble.centre))
        bubble.leash = bubble.radius + (skin if bubble.awake else 0.0)
        widest = max(widest, bubble.leash if bubble.group >= 0 else 0.0)
    cell_size[0] = 2.0 * widest
    for bucket in range(len(buckets)):
        buckets[bucket] = NOBODY
    for n in range(len(bubbles) - 1, -1, -1):  # backwards, so that each bucket is in rising order
        bubble, cell = bubbles[n], cells[n]
        if bubble.group >= 0:
            cell.x = math.floor(bubble.anchor[0] * (0.5 / widest))
            cell.y = math.floor(bubble.anchor[1] * (0.5 / widest))
            bucket = _bucket(cell.x, cell.y, bubble.group, len(buckets))
            cell.next_in_bucket, buckets[bucket] = buckets[bucket], n

    for n in range(len(bubbles)):
        bubble, listed, count = bubbles[n], cells[n].neighbours, 0
        for around in range(9 if bubble.group >= 0 else 0):
            x, y = cells[n].x + around % 3 - 1, cells[n].y + around // 3 - 1
            m = buckets[_bucket(x, y, bubble.group, len(buckets))]
            while NOBODY < m < n:
                other, cell = bubbles[m], cells[m]
                offset, reach = vec3(bubble.anchor) - vec3(other.anchor), bubble.leash + other.leash
                here = (cell.x == x) & (cell.y == y) & (other.group == bubble.group)
                if here & (dot(offset, offset) < reach * reach):
                    if count == MOST_NEIGHBOURS:
                        all_fit = False
                        if m > listed[count - 1]:
                            break
                        count -= 1
                    place, count = count, count + 1
                    while place > 0 and listed[place - 1] > m:
                        listed[place] = listed[place - 1]
                        place -= 1
                    listed[place] = m
                m = cell.next_in_bucket
        bubble.neighbour_count = count
        if skin > 0.0 and not all_fit:
            break
    return all_fit


@formula
def list_neighbours(crowd: Crowd) -> bool:
    """Make the lists with as much to spare as fits. Returns whether they leave nobody out."""
    all_fit = False
    for skin in (_SKIN, _SKIN / 4, 0.0):
        all_fit = all_fit or _list_within(crowd, skin)
    return all_fit


@formula
def _first_member(bubbles: Records, n: int) -> int:
    while bubbles[n].parent != n:
        bubbles[n].parent = bubbles[bubbles[n].parent].parent
        n = bubbles[n].parent
    return n


@stage
def find_islands(bubbles: Records, cells: Records) -> bool:
    """Chain together, in order, the bodies whose bubbles overlap. Returns if any is engaged."""
    busy = False
    for n in range(len(bubbles)):
        bubble = bubbles[n]
        for place in range(bubble.neighbour_count):
            m = cells[n].neighbours[place]
            if overlap(bubble, bubbles[m]):
                one, two = _first_member(bubbles, n), _first_member(bubbles, m)
                bubbles[max(one, two)].parent = min(one, two)
                bubble.engaged = bubbles[m].engaged = True
        bubble.next_member = NOBODY
        busy |= bubble.engaged
    for n in range(len(bubbles) - 1 if busy else -1, -1, -1):
        if bubbles[n].parent != n:
            first = bubbles[_first_member(bubbles, n)]
            bubbles[n].next_member, first.next_member = first.next_member, n
    return busy


@formula
def make_room(bubbles: Records) -> None:
    """Give larger bubbles to the bodies that were knocked out of theirs."""
    for bubble in bubbles:
        if bubble.overrun > 0.0:
            _inflate(bubble, 1.5 * bubble.overrun)
            bubble.overrun = 0.0


@formula
def has_escaped(bubble: Record, position: Vec3) -> bool:
    reach = length(position - vec3(bubble.centre)) + bubble.body_radius + NEAR
    return bool(reach > bubble.radius)
