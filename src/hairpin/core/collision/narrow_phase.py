"""One body against one other thing: the points at which they touch now, and when they next will.

`hulls[0]` is the body's own hull, and `hulls[1]` the other's.
"""

import math

from hairpin.core.collision.bodies import crushes, fastest_along, lowest_along, velocity_of
from hairpin.core.collision.hulls import shape_body
from hairpin.core.collision.records import (
    CAR,
    DEEPEST_CRUMPLE,
    GROUND,
    KIND_STRIDE,
    NEAR,
    PLATFORM,
    WALL,
    Bench,
    put,
)
from hairpin.core.collision.separation import separate, touch_points
from hairpin.core.math.vector import Vec3, dot, length, unit, vec3
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

_TOUCHING = 1.5e-3  # m
_SINK = 4e-3  # m: how much deeper a pair may get before their contact must be solved again
_LOST = 0.1  # m: bodies that overlap by more than this were put there, and are not swept
_MOST_ADVANCES = 64
_SAME_SPOT = 0.1  # of a body's radius: of two points that are this close, one is enough
_POINTS_COMPARED = 24
_UPRIGHT = 1e-3  # the most that the normal of a wall's side points up or down
_LEAST_BANKING, _STEEPEST_BANKING = 0.02, 0.71  # the sines of 1° and 45°
_SIDE_ON = 0.5  # the sine of 30°: a normal this near a car's own level meets a side, and no floor


@stage
def stay_apart(body: Record, other: Record, seconds: float) -> bool:
    """A quick test of two boxes, along their own axes. If it fails they may still be apart."""
    offset = vec3(body.position) - vec3(other.position)
    for axis in range(6):
        normal = vec3(other.axes[axis >> 1] if axis & 1 else body.axes[axis >> 1])
        normal = normal if dot(normal, offset) > 0.0 else -normal
        gap = dot(normal, offset) + lowest_along(body, normal) + lowest_along(other, -normal) - NEAR
        if gap > 0.0:
            closing = fastest_along(body, -normal) + fastest_along(other, normal)
            if gap > closing * seconds:
                return True
    return False


@stage
def _gap_after(
    bodies: Records, hulls: Records, pair: tuple[int, int, int], seconds: float
) -> tuple[Vec3, float]:
    """The normal and the gap after some seconds. The hull of a piece of scenery must be ready."""
    body, other, kind = bodies[pair[0]], bodies[pair[1]], pair[2] // KIND_STRIDE
    origin = vec3(body.position)
    bevelled = body.key // KIND_STRIDE == CAR and kind in (GROUND, PLATFORM)
    shape_body(hulls[0], body, origin, seconds, bevelled)
    if kind < WALL:
        shape_body(hulls[1], other, origin, seconds, kind == WALL)
    heading = unit(velocity_of(body) - velocity_of(other))
    return separate(hulls[0], hulls[1], heading, kind < PLATFORM)


@stage
def time_of_impact(
    bodies: Records, hulls: Records, pair: tuple[int, int, int], seconds: float
) -> float:
    """For how many of these seconds a pair can move on as they are. A pair is two bodies and a key.

    No point closes faster than a known bound, so the pair can safely advance by the gap over that
    bound, again and again. To touch is not enough to stop them: they must go on to sink in, which
    a near miss never does, nor a slide along a surface.
    """
    body, other = bodies[pair[0]], bodies[pair[1]]
    time = touched = 0.0
    deepest = math.nan
    for advance in range(_MOST_ADVANCES):
        normal, gap = _gap_after(bodies, hulls, pair, time)
        if advance == 0:
            deepest = min(gap, 0.0) - _SINK
            lost = _SINK if crushes(pair[2], body) else _LOST
            if gap < -lost and other.inverse_mass > 0.0:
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
def _place_for(
    points: Records,
    count: int,
    body: Record,
    pair: tuple[int, int, int],
    normal: Vec3,
    arm: Vec3,
    gap: float,
) -> int:
    """Where to put a new point: last, or over a lesser one at the same spot, or nowhere (-1)."""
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
def _up_the_side(body: Record, wall: Record, arm: Vec3) -> Vec3:
    """From a point of a car to its roof, or to the height of the wall's top if that is lower."""
    up, top = vec3(body.axes[2]), -math.inf
    for corner in range(4):
        top = max(top, wall.corners[corner, 2])
    return up * max(min(body.middle[2] + body.half[2] - dot(arm, up), top - arm.z), 0.0)


@stage
def add_points(bench: Bench, pair: tuple[int, int, int], friction: float, room: int) -> bool:
    """Add a pair's points of contact, while there are fewer than `room`. Returns if it has any."""
    bodies, hulls, tally = bench.bodies, bench.hulls, bench.tally[0]
    normal, least_gap = _gap_after(bodies, hulls, pair, 0.0)
    if least_gap > NEAR:
        return False
    body, other, found = bodies[pair[0]], bodies[pair[1]], False
    crumples = body.key // KIND_STRIDE == CAR and abs(dot(normal, vec3(body.axes[2]))) < _SIDE_ON
    reach = DEEPEST_CRUMPLE if crumples else NEAR
    corners = touch_points(hulls[0], hulls[1], normal, bench.polygons)
    is_car_at_wall = pair[2] // KIND_STRIDE == WALL and body.key // KIND_STRIDE == CAR
    is_banked = is_car_at_wall and _is_on_banking(normal, hulls[1])
    if is_banked:
        ground_normal = vec3(hulls[1].ground_normal)
        normal = unit(normal - ground_normal * dot(normal, ground_normal))
    for n in range(2 * corners if is_banked else corners):
        arm, gap = vec3(bench.polygons[0, n % corners]), bench.polygons[0, n % corners, 3]
        if n >= corners:
            higher = _up_the_side(body, hulls[1], arm)
            arm, gap = arm + higher, gap + max(dot(higher, normal), 0.0)
        place = _place_for(bench.points, tally.points, body, pair, normal, arm, gap)
        if gap < reach and 0 <= place < room:
            point, found = bench.points[place], True
            tally.points = max(tally.points, place + 1)
            point.owner, point.other, point.other_key = pair
            put(point.normal, normal)
            put(point.arm, arm)
            put(point.other_arm, vec3(body.position) - vec3(other.position) + arm)
            point.gap, point.friction = gap, body.friction * friction
            point.crumples, point.setback = crumples, max(gap - max(least_gap, 0.0), 0.0)
            point.restitution = min(body.restitution, other.restitution)
    return found
