"""A scene's triggers and rays, and the conversion of axes."""

import math

from hairpin.core.collision.records import CAR, GROUND, KIND_STRIDE, MESH_WALL_ID
from hairpin.core.math.vector import Vec3, put, vec3
from hairpin.core.queries.ray import NOTHING, RayArrays, direction_of
from hairpin.core.triggers import ON_ENTER, ON_EXIT, find_trigger
from hairpin.jit.decorators import entry, formula
from hairpin.jit.linking import call_at
from hairpin.util.arrays import Floats, Ints, Records

EVERY_CROSSING = ON_ENTER | ON_EXIT  # as a trigger's `calls`, so that none goes unqueued


@formula
def _wrapped(angle: float) -> float:
    """From -π to π, exactly as `math.remainder(angle, math.tau)`, which compiled code lacks."""
    size = abs(angle) % (2.0 * math.tau)
    turns = 0.0 if size <= math.pi else 1.0 if size - math.tau < math.pi else 2.0
    return math.copysign(1.0, angle) * (size - turns * math.tau)


@entry("a scene", by_address=True)
def choose_trigger(headers: Records, rows: Records, trigger_id: int) -> int:
    """Its row, or `NO_TRIGGER`."""
    return find_trigger(headers[0], rows, float(trigger_id))


@entry("a scene", by_address=True)
def write_trigger(headers: Records, rows: Records, update: int, place: int, given: Records) -> None:
    """`update` is the address of the trigger pass, which a scene with no triggers skips."""
    row, trigger = rows[place], given[0]
    put(row.position, vec3(trigger.position))
    put(row.velocity, vec3(trigger.velocity))
    put(row.half, vec3(trigger.size) * 0.5)
    row.radius, row.heading = trigger.radius, _wrapped(trigger.heading)
    row.appeal, row.enabled, row.calls = trigger.appeal, not trigger.disabled, EVERY_CROSSING
    headers[0].update = update
    headers[0].revision += 1


@entry("a scene", by_address=True)
def read_triggers(rows: Records, first: int, out: Records) -> None:
    for n in range(len(out)):
        row, trigger = rows[first + n], out[n]
        put(trigger.position, vec3(row.position))
        put(trigger.velocity, vec3(row.velocity))
        put(trigger.size, vec3(row.half) * 2.0)
        trigger.radius, trigger.heading, trigger.appeal = row.radius, row.heading, row.appeal
        trigger.id, trigger.disabled = int(row.id), row.enabled == 0.0


@entry("a scene", by_address=True)
def cast_ray(cast: int, arrays: RayArrays, ignored: Ints, given: Records, out: Records) -> bool:
    """`cast` is the address of `cast_at_world`. Returns whether there is a hit."""
    ray, asked, hit = arrays.ray[0], given[0], out[0]
    origin, direction = vec3(asked.origin), direction_of(vec3(asked.direction))
    put(ray.origin, origin)
    put(ray.direction, direction)
    ray.distance, ray.ignored_kinds = asked.reach, asked.ignored_bodies
    ignored[0] = CAR * KIND_STRIDE + asked.ignored_car
    call_at(cast, (arrays,), (ignored,))
    if ray.key == NOTHING:
        return False
    body, body_id = ray.key // KIND_STRIDE, ray.key % KIND_STRIDE
    hit.body, hit.id = body, -1 if body == GROUND or body_id == MESH_WALL_ID else body_id
    put(hit.point, origin + direction * ray.distance)
    put(hit.normal, vec3(ray.normal) + Vec3(0.0, 0.0, 0.0))  # so that no part is -0.0
    hit.distance = ray.distance
    return True


@entry("a scene", by_address=True)
def convert(maps: Floats, given: Floats, chosen: int, width: int, numbers: Floats) -> None:
    """Multiply each `width` numbers by a matrix, and add its last column. `given` is scratch."""
    matrix = maps[chosen]
    for start in range(0, len(numbers), width):
        for k in range(width):
            given[k] = numbers[start + k]
        for row in range(width):
            total = 0.0
            for k in range(width):
                total += matrix[row, k] * given[k]
            numbers[start + row] = total + matrix[row, matrix.shape[1] - 1]
