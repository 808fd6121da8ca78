"""The narrow phase, for one pair: its contact manifold now, and its next time of impact.

A pair is a body's index, the other's index, and the other's key. `hulls[0]` is the body's own hull,
and `hulls[1]` the other's.
"""

import math

from hairpin.core.collision.bodies import crushes, fastest_along, lowest_along, velocity_of
from hairpin.core.collision.hulls import make_body_hull
from hairpin.core.collision.records import (
    CAR,
    CONTACT_MARGIN,
    DEEPEST_CRUMPLE,
    GROUND,
    KIND_STRIDE,
    PLATFORM,
    WALL,
    SolverScratch,
)
from hairpin.core.collision.separating_axis import clip_manifold, find_separating_axis
from hairpin.core.math.vector import Vec3, dot, length, put, unit, vec3
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

_TOUCHING = 1.5e-3  # m
_SINK = 4e-3  # m: how much deeper a pair may get before their contact must be solved again
_DEEP_OVERLAP = 0.1  # m: bodies that overlap by more than this were put there, and are not swept
_MOST_ADVANCES = 64
_SAME_SPOT = 0.1  # of a body's radius: of two points that are this close, one is enough
_POINTS_COMPARED = 24
_UPRIGHT = 1e-3  # the most that the normal of a wall's side points up or down
_LEAST_BANKING, _STEEPEST_BANKING = 0.02, 0.71  # the sines of 1° and 45°
_FALLING = 1.0  # m/s towards the ground
_SIDE_ON = 0.5  # the sine of 30°: a normal this near a car's own level meets a side, and no floor


@stage
def stay_apart(body: Record, other: Record, seconds: float) -> bool:
    """A quick separating axis test on two boxes' own axes. If it fails, they may still be apart."""
    offset = vec3(body.position) - vec3(other.position)
    for axis in range(6):
        normal = vec3(other.axes[axis >> 1] if axis & 1 else body.axes[axis >> 1])
        normal = normal if dot(normal, offset) > 0.0 else -normal
        gap = (
            dot(normal, offset)
            + lowest_along(body, normal)
            + lowest_along(other, -normal)
            - CONTACT_MARGIN
        )
        if gap > 0.0:
            closing = fastest_along(body, -normal) + fastest_along(other, normal)
            if gap > closing * seconds:
                return True
    return False


@stage
def _gap_after(
    bodies: Records, hulls: Records, pair: tuple[int, int, int], seconds: float
) -> tuple[Vec3, float]:
    """The normal and the gap after some seconds. A static piece's hull must already be made."""
    body, other, kind = bodies[pair[0]], bodies[pair[1]], pair[2] // KIND_STRIDE
    origin = vec3(body.position)
    bevelled = body.key // KIND_STRIDE == CAR and kind in (GROUND, PLATFORM)
    make_body_hull(hulls[0], body, origin, seconds, bevelled)
    if kind < WALL:
        make_body_hull(hulls[1], other, origin, seconds, kind == WALL)
    heading = unit(velocity_of(body) - velocity_of(other))
    return find_separating_axis(hulls[0], hulls[1], heading, kind < PLATFORM)


@stage
def time_of_impact(
    bodies: Records, hulls: Records, pair: tuple[int, int, int], seconds: float
) -> float:
    """The time of a pair's next impact, or else `seconds`, by conservative advancement.

    No point closes faster than a known bound, so the pair can safely advance by the gap over that
    bound, again and again. A touch counts only if the pair go on to sink in, which neither a near
    miss nor a slide along a surface does.
    """
    body, other = bodies[pair[0]], bodies[pair[1]]
    time = touched = 0.0
    deepest = math.nan
    for advance in range(_MOST_ADVANCES):
        normal, gap = _gap_after(bodies, hulls, pair, time)
        if advance == 0:
            deepest = min(gap, 0.0) - _SINK
            deep = _SINK if crushes(pair[2], body) else _DEEP_OVERLAP
            if gap < -deep and other.inverse_mass > 0.0:
                return seconds
        if gap < deepest:
            return touched if touched > 0.0 else time
        if gap > _TOUCHING:
            touched = -1.0
        elif touched < 0.0:
            touched = time
        closing = fastest_along(body, -normal) + fastest_along(other, normal)
        if closing * (seconds - time) <= max(gap, _SINK):
            return seconds
        time += max(gap, _SINK) / closing
    return time


@formula
def _slot_for(
    points: Records,
    count: int,
    body: Record,
    pair: tuple[int, int, int],
    normal: Vec3,
    arm: Vec3,
    gap: float,
) -> int:
    """A new point's index: the end, or that of a worse point at the same spot, or -1 to drop it."""
    for n in range(count - 1, max(count - _POINTS_COMPARED, 0) - 1, -1):
        point = points[n]
        if point.owner != pair[0] or point.other_key != pair[2]:
            break
        near = length(vec3(point.arm) - arm) < _SAME_SPOT * min(body.radius, 2.0 * body.half[1])
        if near and dot(vec3(point.normal), normal) > 0.9999:
            further_out = length(arm) - length(vec3(point.arm))
            return n if gap - point.gap < 0.01 * further_out else -1
    return count


@formula
def _is_on_banking(normal: Vec3, wall: Record) -> bool:
    """Whether this is the side of a wall at the top of a slope.

    A real one is built square to the road. An upright one would meet only the car's sill, trip it,
    and leave it all its upward speed to vault with. So it pushes down the slope, on the whole side.
    """
    rise = dot(normal, vec3(wall.ground_normal))
    return abs(normal.z) < _UPRIGHT and _LEAST_BANKING < rise < _STEEPEST_BANKING


@formula
def _is_leaning_face(normal: Vec3, wall: Record, body: Record) -> bool:
    """Whether this is a mesh's steep face that leans away from a car on the ground.

    It would act as a ramp. So it pushes along the ground instead, on the car's whole side.
    """
    ground_normal = vec3(wall.ground_normal)
    rise, sinking = dot(normal, ground_normal), -dot(velocity_of(body), ground_normal)
    return bool(
        wall.sides == 3 and _LEAST_BANKING < rise < _STEEPEST_BANKING and sinking < _FALLING
    )


@formula
def _up_the_side(body: Record, wall: Record, arm: Vec3) -> Vec3:
    """From a point of a car to its roof, or to the height of the wall's top if that is lower."""
    up, top = vec3(body.axes[2]), -math.inf
    for corner in range(4):
        top = max(top, wall.corners[corner, 2])
    return up * max(min(body.middle[2] + body.half[2] - dot(arm, up), top - arm.z), 0.0)


@stage
def add_manifold(
    scratch: SolverScratch, pair: tuple[int, int, int], friction: float, room: int
) -> bool:
    """Add a pair's contact points, up to `room` points in all. Returns whether it has any."""
    bodies, hulls, counts = scratch.bodies, scratch.hulls, scratch.counts[0]
    normal, least_gap = _gap_after(bodies, hulls, pair, 0.0)
    if least_gap > CONTACT_MARGIN:
        return False
    body, other, found = bodies[pair[0]], bodies[pair[1]], False
    crumples = body.key // KIND_STRIDE == CAR and abs(dot(normal, vec3(body.axes[2]))) < _SIDE_ON
    reach = DEEPEST_CRUMPLE if crumples else CONTACT_MARGIN
    corners = clip_manifold(hulls[0], hulls[1], normal, scratch.polygons)
    is_car_at_wall = pair[2] // KIND_STRIDE == WALL and body.key // KIND_STRIDE == CAR
    is_banked = is_car_at_wall and (
        _is_on_banking(normal, hulls[1]) or _is_leaning_face(normal, hulls[1], body)
    )
    if is_banked:
        ground_normal = vec3(hulls[1].ground_normal)
        normal = unit(normal - ground_normal * dot(normal, ground_normal))
    for n in range(2 * corners if is_banked else corners):
        arm, gap = vec3(scratch.polygons[0, n % corners]), scratch.polygons[0, n % corners, 3]
        if n >= corners:
            higher = _up_the_side(body, hulls[1], arm)
            arm, gap = arm + higher, gap + max(dot(higher, normal), 0.0)
        place = _slot_for(scratch.points, counts.points, body, pair, normal, arm, gap)
        if gap < reach and 0 <= place < room:
            point, found = scratch.points[place], True
            counts.points = max(counts.points, place + 1)
            point.owner, point.other, point.other_key = pair
            put(point.normal, normal)
            put(point.arm, arm)
            put(point.other_arm, vec3(body.position) - vec3(other.position) + arm)
            point.gap, point.friction = gap, body.friction * friction
            point.crumples, point.setback = crumples, max(gap - max(least_gap, 0.0), 0.0)
            point.restitution = min(body.restitution, other.restitution)
    return found
