"""Finds the impulses at an island's points of contact, by solving each in turn, over and over.

The same loop runs twice. For MOTION it stops the bodies from closing, with friction and bounce. For
PUSH it finds a nudge that undoes overlap: that moves the bodies but is then forgotten, so that
overlap never turns into speed.
"""

import math

from hairpin.core.collision.bodies import crushes, inward, outward, spin_of, velocity_of
from hairpin.core.collision.records import MOTION, NEAR, PUSH, put
from hairpin.core.math.scalar import TINY, clamp
from hairpin.core.math.vector import Vec3, cross, dot, length, scale, vec3
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Ints, Record, Records

IMPACT = 0.5  # m/s: things that meet more gently than this don't bounce
_REST_GAP = 1e-3  # m: bodies rest this far apart, so that they slide clear over joints
_SLOP = 5e-4  # m of that which may be lost before they are pushed
_PUSH_SHARE = 0.8  # of an overlap that is undone at once...
_PUSH_SPEED, _LONGEST_PUSH = 3.0, 0.02  # ...up to this speed in m/s, and this distance in m
_CRUSH = 100.0  # N for each kilogram of a cone
_BUMPER_SPEED = 1.5  # m/s that a car takes without crumpling...
_CRUMPLE_TIME = 0.025  # ...and the metres that it gives for each m/s over that
_ROUNDS = 40, 12  # for MOTION and for PUSH
_SETTLED = 1e-6, 1e-5  # m/s and m: a round that changes less than this is the last
# A kart that holds up a truck passes on only a seventieth of what is lacking in each round.
_OVERTIME = 10  # times the rounds, at most...
_ROUGH = 2e-3, 2e-4  # ...while a round changes more than this...
_MOST_VISITS = 100_000  # ...and rounds times points is less than this


@formula
def _speed_at(body: Record, which: int, arm: Vec3) -> Vec3:
    return vec3(body.velocity[which]) + cross(vec3(body.spin[which]), arm)


@stage
def _parting(bodies: Records, point: Record, which: int) -> Vec3:
    """The velocity of the owner's side of a point, over the other's."""
    own = _speed_at(bodies[point.owner], which, vec3(point.arm))
    return own - _speed_at(bodies[point.other], which, vec3(point.other_arm))


@stage
def _strike(body: Record, which: int, arm: Vec3, impulse: Vec3) -> None:
    if body.inverse_mass > 0.0:
        turn = scale(inward(body, cross(arm, impulse)), vec3(body.inverse_inertia))
        put(body.velocity[which], vec3(body.velocity[which]) + impulse * body.inverse_mass)
        put(body.spin[which], vec3(body.spin[which]) + outward(body, turn))


@formula
def _apply(bodies: Records, point: Record, which: int, impulse: Vec3) -> None:
    _strike(bodies[point.owner], which, vec3(point.arm), impulse)
    _strike(bodies[point.other], which, vec3(point.other_arm), -impulse)


@stage
def _give(body: Record, arm: Vec3, normal: Vec3) -> tuple[float, float]:
    """The speed that a unit of impulse gives a point: along the normal, and across it both ways."""
    lever, (x, y, z) = inward(body, cross(arm, normal)), inward(body, arm)
    inverse_inertia = vec3(body.inverse_inertia)
    along = body.inverse_mass + dot(lever, scale(lever, inverse_inertia))
    turning = dot(inverse_inertia, Vec3(y * y + z * z, x * x + z * z, x * x + y * y))
    return along, 3.0 * body.inverse_mass + turning - along


@formula
def _crumple_depth(bodies: Records, points: Records) -> float:
    """How far the island's hardest blow would crush a car.

    A rigid box that is a hair off square lands on one edge, and then vaults over the other. A car
    gives way, so all of a face that is within this depth bears at once. That goes for the cars
    that only pass the blow on, too.
    """
    hardest = _BUMPER_SPEED
    for point in points:
        if point.crumples and point.gap < NEAR:
            hardest = max(hardest, -dot(_parting(bodies, point, MOTION), vec3(point.normal)))
    return (hardest - _BUMPER_SPEED) * _CRUMPLE_TIME


@stage
def prepare(bodies: Records, points: Records, seconds: float, dt: float) -> None:
    """Set each point's targets, for the `seconds` that are left of this step."""
    crumple = _crumple_depth(bodies, points)
    for point in points:
        normal, body, other = vec3(point.normal), bodies[point.owner], bodies[point.other]
        along, across = _give(body, vec3(point.arm), normal)
        other_along, other_across = _give(other, vec3(point.other_arm), normal)
        point.mass, point.sliding_mass = 1.0 / (along + other_along), 1.0 / (across + other_across)

        closing, gap = -dot(_parting(bodies, point, MOTION), normal), point.gap - _REST_GAP
        room = gap - min(point.setback, crumple) if point.crumples else gap
        bounces = closing > IMPACT and closing * seconds > room
        point.closing_speed, point.resting = closing, closing <= IMPACT
        rebound = point.restitution * closing
        point.target[MOTION] = rebound if bounces else -max(room, 0.0) / seconds
        push = min(_PUSH_SHARE * (-gap - _SLOP), _PUSH_SPEED * dt, _LONGEST_PUSH)
        point.target[PUSH] = push if gap < 0.0 else -gap
        point.pressure[MOTION] = point.pressure[PUSH] = 0.0
        put(point.rub, Vec3(0.0, 0.0, 0.0))
        point.most[MOTION] = point.most[PUSH] = math.inf
        if crushes(point.other_key, body):  # enough to send it flying, and little more
            blow = 2.0 * max(closing, 0.0) if gap > -_LONGEST_PUSH else 0.0
            once = 1.0 if seconds == dt else 0.0  # however many impacts the step has
            point.most[MOTION] = (blow + once * _CRUSH * dt) / body.inverse_mass
            point.most[PUSH] = once * _LONGEST_PUSH / body.inverse_mass

        # A body moves in a straight line, so to ride a turning platform it must take the chord.
        spin, offset = spin_of(other), vec3(point.other_arm) - vec3(point.arm)
        bend = 0.5 * seconds if other.inverse_mass == 0.0 else 0.0
        put(point.drift, cross(spin, cross(spin, offset)) * bend)


@stage
def start_from(bodies: Records, point: Record, impulse: Vec3) -> None:
    """Apply a first guess at a point's impulse."""
    normal = vec3(point.normal)
    pressure = dot(impulse, normal)
    if pressure > 0.0:
        point.pressure[MOTION] = pressure
        put(point.rub, impulse - normal * pressure)
        _apply(bodies, point, MOTION, impulse)


@stage
def relax(bodies: Records, points: Records, which: int) -> None:
    """Solve for MOTION or for PUSH. Going backwards gives the scenery the last word on a body."""
    for done in range(1, _OVERTIME * _ROUNDS[which] + 1):
        unsettled = 0.0
        for n in range(len(points) - 1, -1, -1):
            point = points[n]
            normal, before = vec3(point.normal), point.pressure[which]
            shortfall = point.target[which] - dot(_parting(bodies, point, which), normal)
            pressure = clamp(before + shortfall * point.mass, 0.0, point.most[which])
            if pressure == 0.0 and before == 0.0:
                continue
            point.pressure[which] = pressure
            _apply(bodies, point, which, normal * (pressure - before))
            unsettled = max(unsettled, abs(pressure - before) / point.mass)
            if which == MOTION:
                sliding = _parting(bodies, point, which) - vec3(point.drift)
                sliding = sliding - normal * dot(sliding, normal)
                rub = vec3(point.rub) - sliding * point.sliding_mass
                rub = rub * min(1.0, point.friction * pressure / max(length(rub), TINY))
                change = rub - vec3(point.rub)
                put(point.rub, rub)
                _apply(bodies, point, which, change)
                unsettled = max(unsettled, length(change) / point.sliding_mass)
        will_do = unsettled < _ROUGH[which] or done * len(points) > _MOST_VISITS
        if unsettled < _SETTLED[which] or (will_do and done >= _ROUNDS[which]):
            return


@stage
def forbid_gain(bodies: Records, members: Ints) -> float:
    """Scale an island's impulses down, if they added energy. Returns the share that is kept.

    Bounce with friction can add some, as can an unfinished solve. With a share s of the impulses,
    the gain is s·b + s²·c / 2, where b = v·M·Δv and c = Δv·M·Δv. That is zero at s = -2b / c.
    """
    b = c = 0.0
    for n in members:
        body = bodies[n]
        velocity, spin = vec3(body.before[0]), inward(body, vec3(body.before[1]))
        change, turn = velocity_of(body) - velocity, inward(body, spin_of(body)) - spin
        momentum, twist = change * (1.0 / body.inverse_mass), scale(turn, vec3(body.inertia))
        b += dot(velocity, momentum) + dot(spin, twist)
        c += dot(change, momentum) + dot(turn, twist)
    share = max(-2.0 * b / c, 0.0) if c > 0.0 else math.inf
    if share >= 1.0:
        return 1.0
    for n in members:
        body = bodies[n]
        velocity, spin = vec3(body.before[0]), vec3(body.before[1])
        put(body.velocity[MOTION], velocity + (velocity_of(body) - velocity) * share)
        put(body.spin[MOTION], spin + (spin_of(body) - spin) * share)
    return share
