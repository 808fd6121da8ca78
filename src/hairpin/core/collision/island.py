"""Steps an island: a set of bodies that may touch each other.

This is continuous collision detection. Solve the present contacts, find the next time of impact,
advance to it, and repeat. So an impact happens where and when the shapes really meet, and a body
that it sets moving is swept in its turn.
"""

from typing import NamedTuple

from hairpin.core.collision.bodies import (
    SLEEP_AFTER,
    apply_gyroscopic,
    load_platform,
    orientation_after,
    set_pose,
    spin_of,
    velocity_of,
)
from hairpin.core.collision.broad_phase import has_escaped, is_near_platform, overlap
from hairpin.core.collision.contact_cache import cache_forces, log_hits, warm_start
from hairpin.core.collision.narrow_phase import add_manifold, stay_apart, time_of_impact
from hairpin.core.collision.records import (
    CAR,
    KIND_STRIDE,
    PLATFORM,
    POSITION,
    VELOCITY,
    WALL,
    BroadPhase,
    ContactCache,
    SolverScratch,
    StaticGeometry,
)
from hairpin.core.collision.solver import IMPACT, forbid_energy_gain, prepare, solve
from hairpin.core.collision.static_geometry import ground_normal_below, list_pieces, make_piece_hull
from hairpin.core.math.scalar import TINY
from hairpin.core.math.vector import Vec3, length, put, vec3
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Ints, Records

_MOST_IMPACTS = 48  # in one step. After that the island waits for the next, rather than tunnel
_PROP_IMPACTS = 24  # after this many, a prop that is being crushed no longer holds a car back
_LARGEST_TURN = 0.5  # rad between one solve and the next
_STILL = 0.02  # m/s, at any corner


class _Query(NamedTuple):
    """A pass of the narrow phase: for the contact points now, or for the next time of impact."""

    elapsed: float  # s of this step
    seconds: float  # how far ahead to look; 0 for the points
    with_props: bool


@formula
def _collide_pair(
    scratch: SolverScratch, pair: tuple[int, int, int], friction: float, room: int, seconds: float
) -> float:
    if seconds > 0.0:
        return time_of_impact(scratch.bodies, scratch.hulls, pair, seconds)
    if add_manifold(scratch, pair, friction, room):
        scratch.bodies[pair[0]].awake = scratch.bodies[pair[1]].awake = True
    return seconds


@stage
def _collide(
    members: Ints,
    broad: BroadPhase,
    static: StaticGeometry,
    platforms: Records,
    scratch: SolverScratch,
    query: _Query,
) -> float:
    """Run the narrow phase on all pairs near each member. Returns the time to the next impact."""
    bodies, proxies, seconds = scratch.bodies, broad.proxies, query.seconds
    fixed, room = len(bodies) - 1, len(scratch.points)
    for n in members:
        body = bodies[n]
        origin = vec3(body.position)
        for place in range(list_pieces(static, body, seconds, scratch.pieces) if body.awake else 0):
            key, friction = make_piece_hull(scratch.hulls[1], static, scratch.pieces[place], origin)
            if seconds == 0.0 and key // KIND_STRIDE == WALL:
                put(scratch.hulls[1].ground_normal, ground_normal_below(static, body))
            seconds = _collide_pair(scratch, (n, fixed, key), friction, room, seconds)

        for p in range(len(platforms) if body.awake else 0):
            m, reach = len(proxies) + p, body.radius + length(velocity_of(body)) * seconds
            if is_near_platform(platforms[p], origin, reach, query.elapsed + seconds):
                load_platform(bodies[m], platforms[p], query.elapsed)
                if not stay_apart(body, bodies[m], seconds):
                    pair = n, m, bodies[m].key
                    seconds = _collide_pair(scratch, pair, bodies[m].friction, room, seconds)

        tested = query.with_props or body.key // KIND_STRIDE == CAR
        for place in range(proxies[n].neighbour_count if tested else 0):
            m = broad.cells[n].neighbours[place]
            near = overlap(proxies[n], proxies[m]) and (body.awake or bodies[m].awake)
            if near and not stay_apart(body, bodies[m], seconds):
                # Half of the points are reserved for static geometry, which must never be missed.
                pair = n, m, bodies[m].key
                seconds = _collide_pair(scratch, pair, bodies[m].friction, room // 2, seconds)
    return seconds


@formula
def _count_awake(bodies: Records, members: Ints) -> int:
    count = 0
    for n in members:
        count += bodies[n].awake
    return count


@stage
def _mark_changed(bodies: Records, points: Records) -> bool:
    """Mark the bodies that the solve has acted on. Returns whether a platform did work on any."""
    driven = False
    for point in points:
        body, other = bodies[point.owner], bodies[point.other]
        if point.normal_impulse[VELOCITY] > 0.0 or point.normal_impulse[POSITION] > 0.0:
            body.changed = other.changed = True
            if point.closing_speed > IMPACT:  # an impact may tip a car off its wheels in this step
                body.on_wheels = other.on_wheels = False
            kind = point.other_key // KIND_STRIDE
            moves = kind == PLATFORM and length(velocity_of(other)) + length(spin_of(other)) > 0.0
            body.kept_awake |= moves or kind == CAR
            driven |= moves
    return driven


@formula
def _solve(
    members: Ints, scratch: SolverScratch, cache: ContactCache, time: float, left: float, dt: float
) -> None:
    bodies, counts = scratch.bodies, scratch.counts[0]
    points, is_first = scratch.points[: counts.points], left == dt
    for n in members:
        put(bodies[n].before[0], velocity_of(bodies[n]))
        put(bodies[n].before[1], spin_of(bodies[n]))
    prepare(bodies, points, left, dt)
    if is_first:
        warm_start(bodies, points, cache.cached[: counts.cached], dt)
    for which in range(2):
        solve(bodies, points, which)
    share = 1.0 if _mark_changed(bodies, points) else forbid_energy_gain(bodies, members)
    if is_first:
        cache_forces(bodies, points, cache, counts, share / dt)
    log_hits(bodies, points, cache.hits, counts, time, share)


@stage
def _correct_positions(bodies: Records, members: Ints) -> None:
    """Move the bodies out of their overlaps."""
    for n in members:
        body = bodies[n]
        position = vec3(body.position) + vec3(body.velocity[POSITION])
        if body.changed:
            set_pose(body, position, orientation_after(body, vec3(body.spin[POSITION]), 1.0))
        put(body.velocity[POSITION], Vec3(0.0, 0.0, 0.0))
        put(body.spin[POSITION], Vec3(0.0, 0.0, 0.0))


@stage
def _advance(bodies: Records, proxies: Records, members: Ints, seconds: float, left: float) -> bool:
    """Move the bodies on. Returns whether one has left its bounding sphere."""
    escaped = False
    for n in members:
        body, proxy = bodies[n], proxies[n]
        if body.awake:
            speed = length(velocity_of(body))
            position = vec3(body.position) + velocity_of(body) * seconds
            set_pose(body, position, orientation_after(body, spin_of(body), seconds))
            apply_gyroscopic(body, seconds)
            body.path += speed * seconds
            if proxy.group >= 0 and has_escaped(proxy, position):
                reach = length(position - vec3(proxy.centre)) + speed * left
                proxy.overrun = max(proxy.overrun, reach)
                escaped = True
    return escaped


@stage
def _update_sleep(bodies: Records, members: Ints, dt: float) -> None:
    """Props fall asleep together, once all have been still for a while."""
    least = SLEEP_AFTER
    for n in members:
        body = bodies[n]
        if body.awake and body.key // KIND_STRIDE != CAR:
            speed = length(velocity_of(body)) + length(spin_of(body)) * body.radius
            still = speed < _STILL and body.sleep_time < SLEEP_AFTER and not body.kept_awake
            body.sleep_time = body.sleep_time + dt if still else 0.0
            body.changed, least = True, min(least, body.sleep_time)
    for n in members:
        if bodies[n].awake and least < SLEEP_AFTER:
            bodies[n].sleep_time = min(bodies[n].sleep_time, SLEEP_AFTER - dt)


@formula
def step_island(
    members: Ints,
    broad: BroadPhase,
    static: StaticGeometry,
    platforms: Records,
    scratch: SolverScratch,
    cache: ContactCache,
    time: float,
    dt: float,
) -> bool:
    """Step an island. Returns whether a body left its bounding sphere, and may have missed hits."""
    bodies, counts = scratch.bodies, scratch.counts[0]
    left, escaped = dt, False
    for impacts in range(_MOST_IMPACTS):
        awake = -1
        while awake != _count_awake(bodies, members):  # a prop that wakes has points of its own
            awake, counts.points = _count_awake(bodies, members), 0
            _collide(members, broad, static, platforms, scratch, _Query(dt - left, 0.0, True))
        if counts.points:
            _solve(members, scratch, cache, time + (dt - left), left, dt)
            _correct_positions(bodies, members)

        seconds = left
        for n in members:
            seconds = min(seconds, _LARGEST_TURN / max(length(spin_of(bodies[n])), TINY))
        query = _Query(dt - left, seconds, impacts < _PROP_IMPACTS)
        seconds = _collide(members, broad, static, platforms, scratch, query)
        left -= seconds
        escaped |= _advance(bodies, broad.proxies, members, seconds, left)
        if left < 1e-9 * dt:
            break
    else:
        for n in members:
            bodies[n].changed |= bodies[n].awake
    _update_sleep(bodies, members, dt)
    return escaped
