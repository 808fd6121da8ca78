"""One ray against everything solid: the ground, walls, cars, props and platforms."""

import math
from typing import NamedTuple

import numpy as np

from hairpin.core.collision.bodies import bounding_radius, load_platform, load_prop, set_pose
from hairpin.core.collision.hulls import face_corner, make_body_hull, make_wall_hull
from hairpin.core.collision.records import (
    BOX,
    CAR,
    GROUND,
    KIND_STRIDE,
    MESH_WALL_ID,
    PLATFORM,
    PROP,
    WALL,
    StaticGeometry,
)
from hairpin.core.collision.step import Movers
from hairpin.core.ground.bvh import item_at, next_overlap
from hairpin.core.ground.ray_cast import NO_TRIANGLE, cast_ray
from hairpin.core.math.vector import Vec3, dot, length, put, unit, vec3
from hairpin.core.simd import LANES, load, load_quaternion
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Ints, Record, Records

NOTHING = -1
# The question and its answer. `ignored_kinds` has a bit for each kind, and `key` is as in a `BODY`.
RAY = np.dtype(
    [
        ("origin", "3f8"),
        ("direction", "3f8"),  # a unit vector
        ("distance", "f8"),  # the reach, and then the distance to the hit
        ("ignored_kinds", "i8"),
        ("key", "i8"),
        ("normal", "3f8"),
    ]
)
# A BVH is searched by boxes, and the box round a whole slanting ray would hold most of a level.
_SEGMENT = 4.0  # m
_OVERLAP = 1e-6  # m, so that nothing slips between two segments


class RayArrays(NamedTuple):
    ray: Records  # one RAY
    static: StaticGeometry
    movers: Movers
    car_ids: Ints
    car_slots: Ints
    body: Records  # scratch: one BODY
    hull: Records  # scratch: one HULL


@formula
def direction_of(vector: Vec3) -> Vec3:
    """The unit vector along one that is not zero, however short it is."""
    largest = max(abs(vector.x), abs(vector.y), abs(vector.z))
    along = Vec3(vector.x / largest, vector.y / largest, vector.z / largest)
    size = length(along)
    return Vec3(along.x / size, along.y / size, along.z / size)


@formula
def _is_wanted(ray: Record, ignored: Ints, kind: int, body_id: int) -> bool:
    is_wanted = ray.ignored_kinds >> kind & 1 == 0
    for key in ignored:
        is_wanted &= key != kind * KIND_STRIDE + body_id
    return bool(is_wanted)


@formula
def _passes_within(ray: Record, centre: Vec3, radius: float) -> bool:
    apart, direction = centre - vec3(ray.origin), vec3(ray.direction)
    apart = apart - direction * min(max(dot(apart, direction), 0.0), ray.distance)
    return dot(apart, apart) <= radius * radius


@stage
def _hit_hull(ray: Record, hull: Record, key: int) -> None:
    """Clip the ray by each face of a hull, measured from its origin. From inside, it misses."""
    enter, leave, entered_by = -math.inf, math.inf, 0
    for face in range(hull.sides + 2):
        normal = vec3(hull.normals[face])
        depth, rate = dot(normal, face_corner(hull, face, 0)), dot(normal, vec3(ray.direction))
        if rate < 0.0 and depth / rate > enter:
            enter, entered_by = depth / rate, face
        elif rate > 0.0:
            leave = min(leave, depth / rate)
        elif rate == 0.0 and depth < 0.0:
            return
    if 0.0 <= enter <= min(leave, ray.distance):
        ray.distance, ray.key = enter, key
        put(ray.normal, vec3(hull.normals[entered_by]))


@stage
def _hit_body(ray: Record, body: Record, hull: Record, key: int) -> None:
    make_body_hull(hull, body, vec3(ray.origin), 0.0, False)
    _hit_hull(ray, hull, key)


@stage
def _hit_static(ray: Record, static: StaticGeometry, hull: Record, ignored: Ints) -> None:
    origin, direction, along = vec3(ray.origin), vec3(ray.direction), 0.0
    while along < ray.distance:
        reach = min(_SEGMENT, ray.distance - along) + _OVERLAP
        start, end = origin + direction * along, origin + direction * (along + reach)
        distance, index = cast_ray(static.ground, start, direction, reach)
        if index != NO_TRIANGLE and along + distance <= ray.distance:
            triangle = static.ground.triangles[index]
            is_wall = triangle.surface == static.ground.wall_surface
            kind, body_id = (WALL, MESH_WALL_ID) if is_wall else (GROUND, 0)
            if _is_wanted(ray, ignored, kind, body_id):
                ray.distance, ray.key = along + distance, kind * KIND_STRIDE + body_id
                normal = unit(vec3(triangle.normal))
                put(ray.normal, -normal if dot(normal, direction) > 0.0 else normal)
        low = Vec3(min(start.x, end.x), min(start.y, end.y), min(start.z, end.z))
        high = Vec3(max(start.x, end.x), max(start.y, end.y), max(start.z, end.z))
        leaf = next_overlap(static.obstacles, low, high, 0)
        while leaf != 0:
            piece = static.obstacle_pieces[item_at(static.obstacles, leaf)]
            if piece < 0 and _is_wanted(ray, ignored, WALL, int(static.walls[-1 - piece].id)):
                wall = static.walls[-1 - piece]
                make_wall_hull(hull, wall, origin)
                _hit_hull(ray, hull, WALL * KIND_STRIDE + int(wall.id))
            leaf = next_overlap(static.obstacles, low, high, leaf)
        along += _SEGMENT if index == NO_TRIANGLE else distance + _OVERLAP  # past what it ignores


@entry("the ray cast", by_address=True)
def cast_at_world(arrays: RayArrays, ignored: Ints) -> None:
    """Answer `arrays.ray`. Its `key` is `NOTHING` for a miss. `ignored` holds keys."""
    ray, body, hull, movers = arrays.ray[0], arrays.body[0], arrays.hull[0], arrays.movers
    ray.key = NOTHING
    _hit_static(ray, arrays.static, hull, ignored)
    for n in range(len(arrays.car_ids)):
        cars, i = movers.blocks[arrays.car_slots[n] // LANES], arrays.car_slots[n] % LANES
        position = load(cars.position, i)
        middle, half = load(cars.box_middle, i), load(cars.box_half, i)
        is_near = _passes_within(ray, position, bounding_radius(middle, half))
        if is_near and _is_wanted(ray, ignored, CAR, arrays.car_ids[n]):
            set_pose(body, position, load_quaternion(cars.orientation, i))
            put(body.middle, middle)
            put(body.half, half)
            body.shape = BOX
            _hit_body(ray, body, hull, CAR * KIND_STRIDE + arrays.car_ids[n])
    for n in range(len(movers.props)):
        prop = movers.props[n]
        is_near = _passes_within(ray, vec3(prop.position), length(vec3(prop.size)))
        if is_near and _is_wanted(ray, ignored, PROP, int(prop.id)):
            load_prop(body, prop, 0.0, 0.0)
            _hit_body(ray, body, hull, PROP * KIND_STRIDE + int(prop.id))
    for n in range(len(movers.platforms)):
        platform = movers.platforms[n]
        if _is_wanted(ray, ignored, PLATFORM, int(platform.id)):
            load_platform(body, platform, 0.0)
            body.shape = BOX
            _hit_body(ray, body, hull, PLATFORM * KIND_STRIDE + int(platform.id))
