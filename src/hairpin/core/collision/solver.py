"""The contact solver: sequential impulses on an island's contact points.

The same loop runs twice. For VELOCITY it stops the bodies closing, with friction and restitution.
For POSITION it finds a split impulse that undoes overlap: that moves the bodies and is then
dropped, so that overlap never turns into speed.
"""

import math

from hairpin.core.collision.bodies import (
    body_to_world,
    crushes,
    spin_of,
    velocity_of,
    world_to_body,
)
from hairpin.core.collision.records import CONTACT_MARGIN, POSITION, VELOCITY
from hairpin.core.math.scalar import TINY, clamp
from hairpin.core.math.vector import Vec3, cross, dot, length, put, scale, vec3
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Ints, Record, Records

IMPACT = 0.5  # m/s: things that meet more gently than this don't bounce
_REST_GAP = 1e-3  # m: bodies rest this far apart, so that they slide clear over joints
_SLOP = 5e-4  # m of that which may be lost before they are pushed
_PUSH_SHARE = 0.8  # of an overlap that is undone at once...
_PUSH_SPEED, _LONGEST_PUSH = 3.0, 0.02  # ...up to this speed in m/s, and this distance in m
_CRUSH = 100.0  # N for each kilogram of a cone
_BUMPER_SPEED = 1.5  # m/s that a car takes without crumpling...
_CRUMPLE_TIME = 0.025  # ...and the metres that it crumples for each m/s over that
_ITERATIONS = 40, 12  # for VELOCITY and for POSITION
_CONVERGED = 1e-6, 1e-5  # m/s and m: an iteration that changes less than this is the last
# Large mass ratios converge slowly: under a truck, a kart removes 1/70 of the error an iteration.
_EXTRA_ITERATIONS = 10  # times the iterations, at most...
_ROUGH = 2e-3, 2e-4  # ...while an iteration changes more than this...
_MOST_VISITS = 100_000  # ...and iterations times points is less than this


@formula
def _velocity_at(body: Record, which: int, arm: Vec3) -> Vec3:
    return vec3(body.velocity[which]) + cross(vec3(body.spin[which]), arm)


@stage
def _relative_velocity(bodies: Records, point: Record, which: int) -> Vec3:
    """The velocity of the owner's side of a point, over the other's."""
    own = _velocity_at(bodies[point.owner], which, vec3(point.arm))
    return own - _velocity_at(bodies[point.other], which, vec3(point.other_arm))


@stage
def _apply_impulse(body: Record, which: int, arm: Vec3, impulse: Vec3) -> None:
    if body.inverse_mass > 0.0:
        turn = scale(world_to_body(body, cross(arm, impulse)), vec3(body.inverse_inertia))
        put(body.velocity[which], vec3(body.velocity[which]) + impulse * body.inverse_mass)
        put(body.spin[which], vec3(body.spin[which]) + body_to_world(body, turn))


@formula
def _apply(bodies: Records, point: Record, which: int, impulse: Vec3) -> None:
    _apply_impulse(bodies[point.owner], which, vec3(point.arm), impulse)
    _apply_impulse(bodies[point.other], which, vec3(point.other_arm), -impulse)


@stage
def _inverse_masses(body: Record, arm: Vec3, normal: Vec3) -> tuple[float, float]:
    """Inverse effective mass at a point, in 1/kg: along the normal, and both tangents summed."""
    lever, (x, y, z) = world_to_body(body, cross(arm, normal)), world_to_body(body, arm)
    inverse_inertia = vec3(body.inverse_inertia)
    along = body.inverse_mass + dot(lever, scale(lever, inverse_inertia))
    turning = dot(inverse_inertia, Vec3(y * y + z * z, x * x + z * z, x * x + y * y))
    return along, 3.0 * body.inverse_mass + turning - along


@formula
def _crumple_depth(bodies: Records, points: Records) -> float:
    """How far, in metres, the island's hardest impact would crumple a car.

    A rigid box that is slightly off square lands on one edge, and then vaults over the other. A car
    crumples, so all of a face that is within this depth bears at once. That holds too for cars that
    only pass the impact on.
    """
    hardest = _BUMPER_SPEED
    for point in points:
        if point.crumples and point.gap < CONTACT_MARGIN:
            velocity = _relative_velocity(bodies, point, VELOCITY)
            hardest = max(hardest, -dot(velocity, vec3(point.normal)))
    return (hardest - _BUMPER_SPEED) * _CRUMPLE_TIME


@stage
def prepare(bodies: Records, points: Records, seconds: float, dt: float) -> None:
    """Set each point's effective masses and target speeds, for the `seconds` left of this step."""
    crumple = _crumple_depth(bodies, points)
    for point in points:
        normal, body, other = vec3(point.normal), bodies[point.owner], bodies[point.other]
        along, across = _inverse_masses(body, vec3(point.arm), normal)
        other_along, other_across = _inverse_masses(other, vec3(point.other_arm), normal)
        point.normal_mass = 1.0 / (along + other_along)
        point.tangent_mass = 1.0 / (across + other_across)

        closing = -dot(_relative_velocity(bodies, point, VELOCITY), normal)
        gap = point.gap - _REST_GAP
        room = gap - min(point.setback, crumple) if point.crumples else gap
        bounces = closing > IMPACT and closing * seconds > room
        point.closing_speed, point.resting = closing, closing <= IMPACT
        rebound = point.restitution * closing
        point.target[VELOCITY] = rebound if bounces else -max(room, 0.0) / seconds
        push = min(_PUSH_SHARE * (-gap - _SLOP), _PUSH_SPEED * dt, _LONGEST_PUSH)
        point.target[POSITION] = push if gap < 0.0 else -gap
        point.normal_impulse[VELOCITY] = point.normal_impulse[POSITION] = 0.0
        put(point.friction_impulse, Vec3(0.0, 0.0, 0.0))
        point.max_impulse[VELOCITY] = point.max_impulse[POSITION] = math.inf
        if crushes(point.other_key, body):  # enough to send it flying, and little more
            blow = 2.0 * max(closing, 0.0) if gap > -_LONGEST_PUSH else 0.0
            once = 1.0 if seconds == dt else 0.0  # however many impacts the step has
            point.max_impulse[VELOCITY] = (blow + once * _CRUSH * dt) / body.inverse_mass
            point.max_impulse[POSITION] = once * _LONGEST_PUSH / body.inverse_mass

        # A body moves in a straight line, so to ride a turning platform it must take the chord.
        spin, offset = spin_of(other), vec3(point.other_arm) - vec3(point.arm)
        bend = 0.5 * seconds if other.inverse_mass == 0.0 else 0.0
        put(point.drift, cross(spin, cross(spin, offset)) * bend)


@stage
def apply_warm_start(bodies: Records, point: Record, impulse: Vec3) -> None:
    """Apply a first guess at a point's impulse."""
    normal = vec3(point.normal)
    normal_impulse = dot(impulse, normal)
    if normal_impulse > 0.0:
        point.normal_impulse[VELOCITY] = normal_impulse
        put(point.friction_impulse, impulse - normal * normal_impulse)
        _apply(bodies, point, VELOCITY, impulse)


@stage
def solve(bodies: Records, points: Records, which: int) -> None:
    """Iterate for VELOCITY or POSITION. In reverse, so a body's static contacts come last."""
    for done in range(1, _EXTRA_ITERATIONS * _ITERATIONS[which] + 1):
        residual = 0.0
        for n in range(len(points) - 1, -1, -1):
            point = points[n]
            normal, before = vec3(point.normal), point.normal_impulse[which]
            shortfall = point.target[which] - dot(_relative_velocity(bodies, point, which), normal)
            wanted = before + shortfall * point.normal_mass
            normal_impulse = clamp(wanted, 0.0, point.max_impulse[which])
            if normal_impulse == 0.0 and before == 0.0:
                continue
            point.normal_impulse[which] = normal_impulse
            _apply(bodies, point, which, normal * (normal_impulse - before))
            residual = max(residual, abs(normal_impulse - before) / point.normal_mass)
            if which == VELOCITY:
                sliding = _relative_velocity(bodies, point, which) - vec3(point.drift)
                sliding = sliding - normal * dot(sliding, normal)
                friction = vec3(point.friction_impulse) - sliding * point.tangent_mass
                limit = point.friction * normal_impulse  # Coulomb's cone
                friction = friction * min(1.0, limit / max(length(friction), TINY))
                change = friction - vec3(point.friction_impulse)
                put(point.friction_impulse, friction)
                _apply(bodies, point, which, change)
                residual = max(residual, length(change) / point.tangent_mass)
        will_do = residual < _ROUGH[which] or done * len(points) > _MOST_VISITS
        if residual < _CONVERGED[which] or (will_do and done >= _ITERATIONS[which]):
            return


@stage
def forbid_energy_gain(bodies: Records, members: Ints) -> float:
    """Scale an island's impulses down, if they added energy. Returns the share that is kept.

    Bounce with friction can add some, as can an unfinished solve. With a share s of the impulses,
    the gain is s·b + s²·c / 2, where b = v·M·Δv and c = Δv·M·Δv. That is zero at s = -2b / c.
    """
    b = c = 0.0
    for n in members:
        body = bodies[n]
        velocity, spin = vec3(body.before[0]), world_to_body(body, vec3(body.before[1]))
        change, turn = velocity_of(body) - velocity, world_to_body(body, spin_of(body)) - spin
        momentum, twist = change * (1.0 / body.inverse_mass), scale(turn, vec3(body.inertia))
        b += dot(velocity, momentum) + dot(spin, twist)
        c += dot(change, momentum) + dot(turn, twist)
    share = max(-2.0 * b / c, 0.0) if c > 0.0 else math.inf
    if share >= 1.0:
        return 1.0
    for n in members:
        body = bodies[n]
        velocity, spin = vec3(body.before[0]), vec3(body.before[1])
        put(body.velocity[VELOCITY], velocity + (velocity_of(body) - velocity) * share)
        put(body.spin[VELOCITY], spin + (spin_of(body) - spin) * share)
    return share
