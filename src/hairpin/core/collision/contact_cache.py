"""The contact cache, which keeps resting forces for warm starting; and the log of hits."""

from hairpin.core.collision.records import CAR, KIND_STRIDE, VELOCITY, ContactCache
from hairpin.core.collision.solver import IMPACT, apply_warm_start
from hairpin.core.math.vector import Vec3, cross, dot, length, put, unit, vec3
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

_SAME_POINT = 0.02  # m
_STEADY = 200.0  # m/s²: a steady load may close a point by up to this times the timestep
_LEAST_HIT = 1e-6  # m/s: an impulse that changes a speed by less is only rounding


@formula
def _first_at(cached: Records, key: int) -> int:
    """Binary search for the first entry with this key or a later one."""
    low, high = 0, len(cached)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if cached[middle].key < key else (low, middle)
    return low


@stage
def warm_start(bodies: Records, points: Records, cached: Records, dt: float) -> None:
    """Start each resting contact point from its force in the last step.

    In a long step, a heavy load closes a point as fast as an impact does. But after an impact the
    point would have parted, so one that closes again is resting, and must not bounce.
    """
    for point in points:
        key = bodies[point.owner].key
        for n in range(_first_at(cached, key), len(cached)):
            entry = cached[n]
            if entry.key != key or point.closing_speed > IMPACT + _STEADY * dt:
                break
            offset, force = vec3(entry.arm) - vec3(point.arm), vec3(entry.force)
            same = entry.other_key == point.other_key and length(offset) < _SAME_POINT
            if same and dot(force, vec3(point.normal)) >= 0.5 * length(force):
                point.resting, point.target[VELOCITY] = True, min(point.target[VELOCITY], 0.0)
                apply_warm_start(bodies, point, force * dt)
                break


@formula
def _add_resting_load(body: Record, arm: Vec3, force: Vec3) -> None:
    put(body.resting_load[0], vec3(body.resting_load[0]) + force)
    put(body.resting_load[1], vec3(body.resting_load[1]) + cross(arm, force))


@stage
def cache_forces(
    bodies: Records, points: Records, cache: ContactCache, counts: Record, per_impulse: float
) -> None:
    """Cache the force at each point that pressed. An impact is cached too, but with no force."""
    for point in points:
        if point.normal_impulse[VELOCITY] > 0.0 and counts.new < len(cache.new):
            entry, key = cache.new[counts.new], bodies[point.owner].key
            if counts.new == 0 or cache.new[counts.new - 1].key != key:
                cache.first_new[point.owner] = counts.new
            entry.key, entry.other_key = key, point.other_key
            put(entry.arm, vec3(point.arm))
            pressing = vec3(point.normal) * point.normal_impulse[VELOCITY]
            impulse = pressing + vec3(point.friction_impulse)
            force = impulse * (per_impulse if point.resting else 0.0)
            put(entry.force, force)
            _add_resting_load(bodies[point.owner], vec3(point.arm), force)
            _add_resting_load(bodies[point.other], vec3(point.other_arm), -force)
            counts.new += 1


@stage
def commit_cached(key: int, n: int, cache: ContactCache, counts: Record) -> None:
    """Keep body n's new entries for the next step. Call it for each body in order."""
    for place in range(cache.first_new[n], counts.new):
        if cache.new[place].key != key:
            break
        cache.cached[counts.cached] = cache.new[place]
        counts.cached += 1


@stage
def log_hits(
    bodies: Records, points: Records, hits: Records, counts: Record, time: float, share: float
) -> None:
    """Log one hit for each thing that a car pressed on, at the centre of the pressure."""
    zero = Vec3(0.0, 0.0, 0.0)
    arm, normal, impulse, closing_speed = zero, zero, 0.0, 0.0
    for n in range(len(points)):
        point = points[n]
        normal_impulse = point.normal_impulse[VELOCITY]
        if normal_impulse > _LEAST_HIT * point.normal_mass:
            arm = arm + vec3(point.arm) * normal_impulse
            normal = normal + vec3(point.normal) * normal_impulse
            impulse = impulse + normal_impulse
            closing_speed = max(closing_speed, point.closing_speed)
        following = points[min(n + 1, len(points) - 1)]
        goes_on = following.owner == point.owner and following.other_key == point.other_key
        if impulse > 0.0 and not (goes_on and n + 1 < len(points)):
            body = bodies[point.owner]
            if counts.hits < len(hits) and min(body.key, point.other_key) // KIND_STRIDE == CAR:
                hit = hits[counts.hits]
                hit.key, hit.other_key, hit.time = body.key, point.other_key, time
                put(hit.point, vec3(body.position) + arm * (1.0 / impulse))
                put(hit.normal, unit(normal))
                hit.impulse, hit.closing_speed = impulse * share, closing_speed
                counts.hits += 1
            arm, normal, impulse, closing_speed = zero, zero, 0.0, 0.0
