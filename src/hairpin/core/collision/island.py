"""Takes an island, a set of bodies that may touch each other, through one step.

The island goes from impact to impact: solve the contacts that it has now, find how long it can then
move before something else is struck, move that far, and repeat. So an impact happens where and when
the shapes really meet, and what it sets flying is swept in its turn.
"""

from typing import NamedTuple

from hairpin.core.collision.bodies import (
    SLEEP_AFTER,
    load_platform,
    set_pose,
    spin_of,
    tumble,
    turn_after,
    velocity_of,
)
from hairpin.core.collision.broad_phase import has_escaped, is_near_platform, overlap
from hairpin.core.collision.contact_cache import log_hits, recall, remember
from hairpin.core.collision.narrow_phase import add_points, stay_apart, time_of_impact
from hairpin.core.collision.records import (
    CAR,
    KIND_STRIDE,
    MOTION,
    PLATFORM,
    PUSH,
    WALL,
    Bench,
    Crowd,
    Ledger,
    Scenery,
    put,
)
from hairpin.core.collision.solver import IMPACT, forbid_gain, prepare, relax
from hairpin.core.collision.static_geometry import ground_normal_below, list_pieces, shape_piece
from hairpin.core.math.scalar import TINY
from hairpin.core.math.vector import Vec3, length, vec3
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Ints, Records

_MOST_IMPACTS = 48  # in one step. After that the island waits for the next, rather than tunnel
_PROP_IMPACTS = 24  # after this many, a prop that is being crushed no longer holds a car back
_LARGEST_TURN = 0.5  # rad between one solve and the next
_STILL = 0.02  # m/s, at any corner


class Look(NamedTuple):
    """A look round an island: for the points that touch now, or for the next impact."""

    elapsed: float  # of this step
    seconds: float  # how far ahead to look; 0 for the points
    props_count: bool


@formula
def _meet(
    bench: Bench, pair: tuple[int, int, int], friction: float, room: int, seconds: float
) -> float:
    if seconds > 0.0:
        return time_of_impact(bench.bodies, bench.hulls, pair, seconds)
    if add_points(bench, pair, friction, room):
        bench.bodies[pair[0]].awake = bench.bodies[pair[1]].awake = True
    return seconds


@stage
def _survey(
    members: Ints, crowd: Crowd, scenery: Scenery, platforms: Records, bench: Bench, look: Look
) -> float:
    """Meet each member with all that is near it. Returns the seconds until the first impact."""
    bodies, bubbles, seconds = bench.bodies, crowd.bubbles, look.seconds
    fixed, room = len(bodies) - 1, len(bench.points)
    for n in members:
        body = bodies[n]
        origin = vec3(body.position)
        for place in range(list_pieces(scenery, body, seconds, bench.pieces) if body.awake else 0):
            key, friction = shape_piece(bench.hulls[1], scenery, bench.pieces[place], origin)
            if seconds == 0.0 and key // KIND_STRIDE == WALL:
                put(bench.hulls[1].ground_normal, ground_normal_below(scenery, body))
            seconds = _meet(bench, (n, fixed, key), friction, room, seconds)

        for p in range(len(platforms) if body.awake else 0):
            m, reach = len(bubbles) + p, body.radius + length(velocity_of(body)) * seconds
            if is_near_platform(platforms[p], origin, reach, look.elapsed + seconds):
                load_platform(bodies[m], platforms[p], look.elapsed)
                if not stay_apart(body, bodies[m], seconds):
                    seconds = _meet(bench, (n, m, bodies[m].key), bodies[m].friction, room, seconds)

        counts = look.props_count or body.key // KIND_STRIDE == CAR
        for place in range(bubbles[n].neighbour_count if counts else 0):
            m = crowd.cells[n].neighbours[place]
            near = overlap(bubbles[n], bubbles[m]) and (body.awake or bodies[m].awake)
            if near and not stay_apart(body, bodies[m], seconds):
                # Half of the room is kept for the scenery, which must never be missed.
                pair = n, m, bodies[m].key
                seconds = _meet(bench, pair, bodies[m].friction, room // 2, seconds)
    return seconds


@formula
def _count_awake(bodies: Records, members: Ints) -> int:
    count = 0
    for n in members:
        count += bodies[n].awake
    return count


@stage
def _note_effects(bodies: Records, points: Records) -> bool:
    """Mark the bodies that the solve has acted on. Returns whether a platform did work on any."""
    driven = False
    for point in points:
        body, other = bodies[point.owner], bodies[point.other]
        if point.pressure[MOTION] > 0.0 or point.pressure[PUSH] > 0.0:
            body.disturbed = other.disturbed = True
            if point.closing_speed > IMPACT:  # a blow may tip a car off its wheels in this step
                body.carried = other.carried = False
            kind = point.other_key // KIND_STRIDE
            moves = kind == PLATFORM and length(velocity_of(other)) + length(spin_of(other)) > 0.0
            body.leaned_on |= moves or kind == CAR
            driven |= moves
    return driven


@formula
def _solve(
    members: Ints, bench: Bench, ledger: Ledger, time: float, left: float, dt: float
) -> None:
    bodies, tally = bench.bodies, bench.tally[0]
    points, is_first = bench.points[: tally.points], left == dt
    for n in members:
        put(bodies[n].before[0], velocity_of(bodies[n]))
        put(bodies[n].before[1], spin_of(bodies[n]))
    prepare(bodies, points, left, dt)
    if is_first:
        recall(bodies, points, ledger.memories[: tally.memories], dt)
    for which in range(2):
        relax(bodies, points, which)
    share = 1.0 if _note_effects(bodies, points) else forbid_gain(bodies, members)
    if is_first:
        remember(bodies, points, ledger, tally, share / dt)
    log_hits(bodies, points, ledger.hits, tally, time, share)


@stage
def _nudge(bodies: Records, members: Ints) -> None:
    """Move the bodies out of their overlaps."""
    for n in members:
        body = bodies[n]
        position = vec3(body.position) + vec3(body.velocity[PUSH])
        if body.disturbed:
            set_pose(body, position, turn_after(body, vec3(body.spin[PUSH]), 1.0))
        put(body.velocity[PUSH], Vec3(0.0, 0.0, 0.0))
        put(body.spin[PUSH], Vec3(0.0, 0.0, 0.0))


@stage
def _advance(bodies: Records, bubbles: Records, members: Ints, seconds: float, left: float) -> bool:
    """Move the bodies on. Returns whether one has been knocked out of its bubble."""
    escaped = False
    for n in members:
        body, bubble = bodies[n], bubbles[n]
        if body.awake:
            speed = length(velocity_of(body))
            position = vec3(body.position) + velocity_of(body) * seconds
            set_pose(body, position, turn_after(body, spin_of(body), seconds))
            tumble(body, seconds)
            body.path += speed * seconds
            if bubble.group >= 0 and has_escaped(bubble, position):
                reach = length(position - vec3(bubble.centre)) + speed * left
                bubble.overrun = max(bubble.overrun, reach)
                escaped = True
    return escaped


@stage
def _doze(bodies: Records, members: Ints, dt: float) -> None:
    """Props fall asleep together, once all have been still for a while."""
    least = SLEEP_AFTER
    for n in members:
        body = bodies[n]
        if body.awake and body.key // KIND_STRIDE != CAR:
            speed = length(velocity_of(body)) + length(spin_of(body)) * body.radius
            still = speed < _STILL and body.quiet < SLEEP_AFTER and not body.leaned_on
            body.quiet = body.quiet + dt if still else 0.0
            body.disturbed, least = True, min(least, body.quiet)
    for n in members:
        if bodies[n].awake and least < SLEEP_AFTER:
            bodies[n].quiet = min(bodies[n].quiet, SLEEP_AFTER - dt)


@formula
def march(
    members: Ints,
    crowd: Crowd,
    scenery: Scenery,
    platforms: Records,
    bench: Bench,
    ledger: Ledger,
    time: float,
    dt: float,
) -> bool:
    """Step an island. Returns whether a body left its bubble, so that it may have missed others."""
    bodies, tally = bench.bodies, bench.tally[0]
    left, escaped = dt, False
    for impacts in range(_MOST_IMPACTS):
        awake = -1
        while awake != _count_awake(bodies, members):  # a prop that wakes has points of its own
            awake, tally.points = _count_awake(bodies, members), 0
            _survey(members, crowd, scenery, platforms, bench, Look(dt - left, 0.0, True))
        if tally.points:
            _solve(members, bench, ledger, time + (dt - left), left, dt)
            _nudge(bodies, members)

        seconds = left
        for n in members:
            seconds = min(seconds, _LARGEST_TURN / max(length(spin_of(bodies[n])), TINY))
        look = Look(dt - left, seconds, impacts < _PROP_IMPACTS)
        seconds = _survey(members, crowd, scenery, platforms, bench, look)
        left -= seconds
        escaped |= _advance(bodies, crowd.bubbles, members, seconds, left)
        if left < 1e-9 * dt:
            break
    else:
        for n in members:
            bodies[n].disturbed |= bodies[n].awake
    _doze(bodies, members, dt)
    return escaped
