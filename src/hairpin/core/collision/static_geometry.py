"""Queries of the static geometry: the walls and ground triangles that are near a body."""

import math

from hairpin.core.collision.bodies import fastest_along, lowest_along
from hairpin.core.collision.hulls import make_triangle_hull, make_wall_hull, wall_normal
from hairpin.core.collision.records import (
    CONTACT_MARGIN,
    GROUND,
    KIND_STRIDE,
    MESH_WALL_ID,
    WALL,
    StaticGeometry,
)
from hairpin.core.ground.bvh import Boxes, item_at, next_overlap
from hairpin.core.ground.ray_cast import cast_ray
from hairpin.core.ground.triangles import corners_of, triangle_near
from hairpin.core.math.scalar import hypot, saturate
from hairpin.core.math.vector import Vec3, dot, length, vec3
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Ints, Record


@formula
def _distance_to_box(box: Boxes, point: Vec3) -> float:
    x = max(box[0] - point.x, point.x - box[3], 0.0)
    y = max(box[1] - point.y, point.y - box[4], 0.0)
    return length(Vec3(x, y, max(box[2] - point.z, point.z - box[5], 0.0)))


@formula
def _distance_on_map(wall: Record, point: Vec3) -> float:
    x, y = wall.end[0] - wall.start[0], wall.end[1] - wall.start[1]
    east, north = point.x - wall.start[0], point.y - wall.start[1]
    share = saturate((east * x + north * y) / (x * x + y * y))
    return float(hypot(east - x * share, north - y * share) - 0.5 * wall.thickness)


@stage
def clearance(static: StaticGeometry, point: Vec3, most: float) -> float:
    """A distance, of up to `most`, within which a point has no wall or obstacle."""
    bvh, leaf = static.obstacles, 0
    while most > 0.0:
        reach = Vec3(most, most, most)
        leaf = next_overlap(bvh, point - reach, point + reach, leaf)
        if leaf == 0:
            return most
        distance = _distance_to_box(bvh.boxes[leaf], point)
        piece = static.obstacle_pieces[item_at(bvh, leaf)]
        if piece < 0:
            distance = max(distance, _distance_on_map(static.walls[-1 - piece], point))
        most = min(most, distance)
    return 0.0


@stage
def _reach(body: Record, direction: Vec3, seconds: float) -> float:
    """How far a body's box may get along a direction in some seconds, from where its centre is."""
    sweep = max(fastest_along(body, direction), 0.0) * seconds
    return sweep + CONTACT_MARGIN - lowest_along(body, -direction)


@stage
def list_pieces(static: StaticGeometry, body: Record, seconds: float, pieces: Ints) -> int:
    """List the static pieces that a body may come near in some seconds. Returns how many."""
    centre, count = vec3(body.position), 0
    x, y, z = Vec3(1.0, 0.0, 0.0), Vec3(0.0, 1.0, 0.0), Vec3(0.0, 0.0, 1.0)
    ahead = Vec3(_reach(body, x, seconds), _reach(body, y, seconds), _reach(body, z, seconds))
    back = Vec3(_reach(body, -x, seconds), _reach(body, -y, seconds), _reach(body, -z, seconds))
    for whole_ground in range(1 if body.on_wheels else 2):
        bvh = static.ground.bvh if whole_ground else static.obstacles
        leaf = 0
        while count < len(pieces):
            leaf = next_overlap(bvh, centre - back, centre + ahead, leaf)
            if leaf == 0:
                break
            piece = item_at(bvh, leaf)
            piece = piece if whole_ground else static.obstacle_pieces[piece]
            if piece < 0:
                wall = static.walls[-1 - piece]
                normal, corner, depth = wall_normal(wall), vec3(wall.start), 0.5 * wall.thickness
            elif whole_ground or body.on_wheels:
                normal, depth = vec3(static.ground.triangles[piece].normal), 0.0
                corner = corners_of(static.ground, piece)[0]
            else:
                continue  # it will be found among the whole ground
            height = dot(centre - corner, normal)
            if abs(height) - depth < _reach(body, normal * -math.copysign(1.0, height), seconds):
                pieces[count] = piece
                count += 1
    return count


@formula
def ground_normal_below(static: StaticGeometry, body: Record) -> Vec3:
    """Straight up, if there is no ground within the body's own length."""
    up = Vec3(0.0, 0.0, 1.0)
    index = cast_ray(static.ground, vec3(body.position), -up, 2.0 * body.radius)[1]
    return vec3(static.ground.triangles[index].normal) if index >= 0 else up


@stage
def make_piece_hull(
    hull: Record, static: StaticGeometry, piece: int, origin: Vec3
) -> tuple[int, float]:
    """Make a piece's hull. Returns its key and its friction."""
    if piece < 0:
        wall = static.walls[-1 - piece]
        make_wall_hull(hull, wall, origin)
        return WALL * KIND_STRIDE + int(wall.id), wall.friction
    triangle = static.ground.triangles[piece]
    make_triangle_hull(hull, triangle_near(static.ground, piece, origin), vec3(triangle.normal))
    is_wall = triangle.surface == static.ground.wall_surface
    key = WALL * KIND_STRIDE + MESH_WALL_ID if is_wall else GROUND * KIND_STRIDE
    return key, static.ground.surfaces[triangle.surface].friction
