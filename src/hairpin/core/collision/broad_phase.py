"""The broad phase: finds which bodies may collide in this step, and groups them into islands.

Each body has a *proxy*: a swept bounding sphere, which holds all that it can reach in the step. A
proxy caches its distance to the static geometry, and its neighbours from a spatial hash. Each is
refreshed only when the sphere leaves the space that it was found for. Results depend only on which
spheres overlap, so no snapshot holds these caches.
"""

import math

from hairpin.core.collision.bodies import SLEEP_AFTER, bounding_radius, prop_middle
from hairpin.core.collision.car_grid import NOBODY, spatial_hash
from hairpin.core.collision.records import (
    CONTACT_MARGIN,
    MOST_NEIGHBOURS,
    BroadPhase,
    StaticGeometry,
)
from hairpin.core.collision.static_geometry import clearance
from hairpin.core.math.vector import Vec3, dot, length, put, put_quaternion, quaternion, vec3
from hairpin.core.simd import LANES, load
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

_SLACK = 0.06  # m: room for the contact distance, and for being pushed out of an overlap
_SKIN = 4.0  # m that a body may move before the neighbours are listed again
_MOST_CLEARANCE = 40.0  # m: the furthest that it looks for walls


@formula
def _is_inside(proxy: Record, centre: Vec3, radius: float) -> bool:
    offset, room = vec3(proxy.centre) - centre, radius - proxy.radius
    return bool((room >= 0.0) & (dot(offset, offset) <= room * room))


@formula
def overlap(proxy: Record, other: Record) -> bool:
    offset, reach = vec3(proxy.centre) - vec3(other.centre), proxy.radius + other.radius
    return bool(dot(offset, offset) < reach * reach)


@formula
def _set_radius(proxy: Record, travel: float) -> None:
    proxy.radius = proxy.body_radius + 1.1 * travel + _SLACK


@stage
def update_car_proxies(proxies: Records, blocks: Records) -> None:
    """Update each car's sphere. Flag it for the narrow phase unless only its wheels support it."""
    for proxy in proxies:
        cars, i = blocks[proxy.slot // LANES], proxy.slot % LANES
        put(proxy.centre, load(cars.previous_position, i))
        if proxy.body_radius == 0.0:
            proxy.body_radius = bounding_radius(load(cars.box_middle, i), load(cars.box_half, i))
        _set_radius(proxy, cars.step_distance[i])
        on_wheels = cars.is_on_wheels[i] != 0.0
        proxy.awake, proxy.on_wheels, proxy.may_collide = True, on_wheels, not on_wheels
        proxy.may_collide |= cars.has_resting_contact[i] != 0.0


@stage
def update_prop_proxies(proxies: Records, props: Records, gravity: float, dt: float) -> None:
    for n in range(len(props)):
        proxy, prop = proxies[n], props[n]
        awake = prop.sleep_time < SLEEP_AFTER
        if awake or proxy.awake or proxy.may_collide:  # else it is just as it was
            put(prop.previous_position, vec3(prop.position))
            put_quaternion(prop.previous_orientation, quaternion(prop.orientation))
            put(proxy.centre, vec3(prop.position))
            proxy.body_radius = bounding_radius(prop_middle(prop), vec3(prop.size) * 0.5)
            _set_radius(proxy, (length(vec3(prop.velocity)) + gravity * dt) * dt)
            proxy.awake = proxy.may_collide = awake


@formula
def is_near_platform(platform: Record, centre: Vec3, radius: float, dt: float) -> bool:
    size, offset = vec3(platform.size), centre - vec3(platform.position)
    reach = radius + length(vec3(platform.velocity)) * dt + _SLACK
    beside = length(Vec3(offset.x, offset.y, 0.0)) - 0.5 * length(Vec3(size.x, size.y, 0.0))
    return max(beside, offset.z, -offset.z - size.z) < reach


@stage
def flag_near_static(
    proxies: Records, static: StaticGeometry, platforms: Records, dt: float
) -> bool:
    """Flag the bodies near static geometry or platforms. Returns if a neighbour list is stale."""
    stale, has_obstacles = False, len(static.obstacle_pieces) > 0
    for n in range(len(proxies)):
        proxy = proxies[n]
        centre, clear_centre = vec3(proxy.centre), vec3(proxy.clear_centre)
        proxy.parent, proxy.next_member = n, NOBODY
        if proxy.group >= 0:
            stale |= not _is_inside(proxy, vec3(proxy.neighbour_centre), proxy.neighbour_radius)
        if (
            has_obstacles
            and proxy.on_wheels
            and not _is_inside(proxy, clear_centre, proxy.clearance)
        ):
            most = min(proxy.clearance + length(centre - clear_centre), _MOST_CLEARANCE)
            most += proxy.radius
            put(proxy.clear_centre, centre)
            proxy.clearance = clearance(static, centre, most)
            proxy.may_collide |= proxy.clearance < proxy.radius
        for platform in platforms:
            moves = platform.yaw_rate != 0.0 or length(vec3(platform.velocity)) > 0.0
            if (proxy.awake or moves) and is_near_platform(platform, centre, proxy.radius, dt):
                proxy.awake = proxy.may_collide = True
    return stale


@stage
def _list_within(broad: BroadPhase, skin: float) -> bool:
    """List each body's neighbours of lower index, up to the limit. Returns whether all fit."""
    proxies, cells, buckets, cell_size = broad
    widest, all_fit = 0.0, True
    for proxy in proxies:
        put(proxy.neighbour_centre, vec3(proxy.centre))
        proxy.neighbour_radius = proxy.radius + (skin if proxy.awake else 0.0)
        widest = max(widest, proxy.neighbour_radius if proxy.group >= 0 else 0.0)
    cell_size[0] = 2.0 * widest
    for bucket in range(len(buckets)):
        buckets[bucket] = NOBODY
    for n in range(len(proxies) - 1, -1, -1):  # backwards, so that each bucket is in rising order
        proxy, cell = proxies[n], cells[n]
        if proxy.group >= 0:
            cell.x = math.floor(proxy.neighbour_centre[0] * (0.5 / widest))
            cell.y = math.floor(proxy.neighbour_centre[1] * (0.5 / widest))
            bucket = spatial_hash(cell.x, cell.y, proxy.group, len(buckets))
            cell.next_in_bucket, buckets[bucket] = buckets[bucket], n

    for n in range(len(proxies)):
        proxy, listed, count = proxies[n], cells[n].neighbours, 0
        for around in range(9 if proxy.group >= 0 else 0):
            x, y = cells[n].x + around % 3 - 1, cells[n].y + around // 3 - 1
            m = buckets[spatial_hash(x, y, proxy.group, len(buckets))]
            while NOBODY < m < n:
                other, cell = proxies[m], cells[m]
                offset = vec3(proxy.neighbour_centre) - vec3(other.neighbour_centre)
                reach = proxy.neighbour_radius + other.neighbour_radius
                here = (cell.x == x) & (cell.y == y) & (other.group == proxy.group)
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
        proxy.neighbour_count = count
        if skin > 0.0 and not all_fit:
            break
    return all_fit


@formula
def list_neighbours(broad: BroadPhase) -> bool:
    """Rebuild the neighbour lists, with the widest skin that fits. Returns if all are complete."""
    all_fit = False
    for skin in (_SKIN, _SKIN / 4, 0.0):
        all_fit = all_fit or _list_within(broad, skin)
    return all_fit


@formula
def _find_root(proxies: Records, n: int) -> int:
    while proxies[n].parent != n:
        proxies[n].parent = proxies[proxies[n].parent].parent
        n = proxies[n].parent
    return n


@stage
def find_islands(proxies: Records, cells: Records) -> bool:
    """Union-find: link the bodies whose spheres overlap, in order. Returns if any may collide."""
    busy = False
    for n in range(len(proxies)):
        proxy = proxies[n]
        for place in range(proxy.neighbour_count):
            m = cells[n].neighbours[place]
            if overlap(proxy, proxies[m]):
                one, two = _find_root(proxies, n), _find_root(proxies, m)
                proxies[max(one, two)].parent = min(one, two)
                proxy.may_collide = proxies[m].may_collide = True
        proxy.next_member = NOBODY
        busy |= proxy.may_collide
    for n in range(len(proxies) - 1 if busy else -1, -1, -1):
        if proxies[n].parent != n:
            first = proxies[_find_root(proxies, n)]
            proxies[n].next_member, first.next_member = first.next_member, n
    return busy


@formula
def enlarge_escaped(proxies: Records) -> None:
    """Enlarge the sphere of each body that an impact knocked out of it."""
    for proxy in proxies:
        if proxy.overrun > 0.0:
            _set_radius(proxy, 1.5 * proxy.overrun)
            proxy.overrun = 0.0


@formula
def has_escaped(proxy: Record, position: Vec3) -> bool:
    reach = length(position - vec3(proxy.centre)) + proxy.body_radius + CONTACT_MARGIN
    return bool(reach > proxy.radius)
