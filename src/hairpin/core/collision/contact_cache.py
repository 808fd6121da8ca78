"""What is written down about contacts: resting forces for the next step, and hits for the user."""

from hairpin.core.collision.records import CAR, KIND_STRIDE, MOTION, Ledger, put
from hairpin.core.collision.solver import IMPACT, start_from
from hairpin.core.math.vector import Vec3, cross, dot, length, unit, vec3
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

_SAME_POINT = 0.02  # m
_STEADY = 200.0  # m/s²: what closes this much faster in each step may be only a load, and no blow
_LEAST_HIT = 1e-6  # m/s: an impulse that changes a speed by less is only rounding


@formula
def _first_at(memories: Records, key: int) -> int:
    low, high = 0, len(memories)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if memories[middle].key < key else (low, middle)
    return low


@stage
def recall(bodies: Records, points: Records, memories: Records, dt: float) -> None:
    """Start each resting point from the force that it bore a step ago.

    In a long step, a heavy load closes a point as fast as a blow does. But a point that took a blow
    would have parted, so one that closes again is resting, and must not bounce.
    """
    for point in points:
        key = bodies[point.owner].key
        for n in range(_first_at(memories, key), len(memories)):
            memory = memories[n]
            if memory.key != key or point.closing_speed > IMPACT + _STEADY * dt:
                break
            offset, force = vec3(memory.arm) - vec3(point.arm), vec3(memory.force)
            same = memory.other_key == point.other_key and length(offset) < _SAME_POINT
            if same and dot(force, vec3(point.normal)) >= 0.5 * length(force):
                point.resting, point.target[MOTION] = True, min(point.target[MOTION], 0.0)
                start_from(bodies, point, force * dt)
                break


@formula
def _lean(body: Record, arm: Vec3, force: Vec3) -> None:
    put(body.leaning[0], vec3(body.leaning[0]) + force)
    put(body.leaning[1], vec3(body.leaning[1]) + cross(arm, force))


@stage
def remember(
    bodies: Records, points: Records, ledger: Ledger, tally: Record, per_impulse: float
) -> None:
    """Note the force at each point that pressed. A blow is noted too, but as no force."""
    for point in points:
        if point.pressure[MOTION] > 0.0 and tally.fresh < len(ledger.fresh):
            memory, key = ledger.fresh[tally.fresh], bodies[point.owner].key
            if tally.fresh == 0 or ledger.fresh[tally.fresh - 1].key != key:
                ledger.first_fresh[point.owner] = tally.fresh
            memory.key, memory.other_key = key, point.other_key
            put(memory.arm, vec3(point.arm))
            impulse = vec3(point.normal) * point.pressure[MOTION] + vec3(point.rub)
            force = impulse * (per_impulse if point.resting else 0.0)
            put(memory.force, force)
            _lean(bodies[point.owner], vec3(point.arm), force)
            _lean(bodies[point.other], vec3(point.other_arm), -force)
            tally.fresh += 1


@stage
def keep_memories(key: int, n: int, ledger: Ledger, tally: Record) -> None:
    """Carry body n's fresh memories over to the next step. Call it for each body in order."""
    for place in range(ledger.first_fresh[n], tally.fresh):
        if ledger.fresh[place].key != key:
            break
        ledger.memories[tally.memories] = ledger.fresh[place]
        tally.memories += 1


@stage
def log_hits(
    bodies: Records, points: Records, hits: Records, tally: Record, time: float, share: float
) -> None:
    """Log one hit for each thing that a car pressed on, at the centre of the pressure."""
    zero = Vec3(0.0, 0.0, 0.0)
    arm, normal, impulse, closing_speed = zero, zero, 0.0, 0.0
    for n in range(len(points)):
        point = points[n]
        pressure = point.pressure[MOTION]
        if pressure > _LEAST_HIT * point.mass:
            arm, normal = arm + vec3(point.arm) * pressure, normal + vec3(point.normal) * pressure
            impulse, closing_speed = impulse + pressure, max(closing_speed, point.closing_speed)
        following = points[min(n + 1, len(points) - 1)]
        goes_on = following.owner == point.owner and following.other_key == point.other_key
        if impulse > 0.0 and not (goes_on and n + 1 < len(points)):
            body = bodies[point.owner]
            if tally.hits < len(hits) and min(body.key, point.other_key) // KIND_STRIDE == CAR:
                hit = hits[tally.hits]
                hit.key, hit.other_key, hit.time = body.key, point.other_key, time
                put(hit.point, vec3(body.position) + arm * (1.0 / impulse))
                put(hit.normal, unit(normal))
                hit.impulse, hit.closing_speed = impulse * share, closing_speed
                tally.hits += 1
            arm, normal, impulse, closing_speed = zero, zero, 0.0, 0.0
