"""Convex hulls for the narrow phase. Each is two rings of corners, joined by four-sided faces.

Corners are measured from an origin nearby, so that precision is the same all over the world.
"""

import numpy as np

from hairpin.core.collision.bodies import orientation_after, spin_of, velocity_of
from hairpin.core.collision.records import CONE
from hairpin.core.math.portable import norm
from hairpin.core.math.scalar import hypot
from hairpin.core.math.vector import Vec3, cross, dot, put, to_world, unit, vec3
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Floats, Record, Records

WALL_FOOTING = 0.3  # m that a wall reaches below its foot, so that no dip leaves a gap under it
_CONE_TIP = 0.15  # of its base
_TRIANGLE_THICKNESS = 1e-4  # m: with some, a triangle is a solid like the rest
_RING = np.array([(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)])


@formula
def face_size(hull: Record, face: int) -> int:
    return int(hull.sides) if face < 2 else 4


@stage
def face_corner(hull: Record, face: int, place: int) -> Vec3:
    """A corner of a face. They run round it in order, and `place` may go round more than once."""
    sides = hull.sides
    if face < 2:
        return vec3(hull.corners[face * sides + place % sides])
    step = (face - 2 + ((place + 1) >> 1 & 1)) % sides
    return vec3(hull.corners[(place >> 1 & 1) * sides + step])


@stage
def _find_normals(hull: Record) -> None:
    inside = Vec3(0.0, 0.0, 0.0)
    for place in range(2 * hull.sides):
        inside = inside + vec3(hull.corners[place]) * (0.5 / hull.sides)
    for face in range(hull.sides + 2):
        corner = face_corner(hull, face, 1)
        normal = cross(face_corner(hull, face, 0) - corner, face_corner(hull, face, 2) - corner)
        put(hull.normals[face], unit(normal) * (1.0 if dot(normal, corner - inside) > 0 else -1.0))


@stage
def list_edges(hull: Record) -> int:
    """Find the directions of a hull's edges, each once. Returns how many there are."""
    count = 0
    for edge in range(2 * hull.sides):
        face = 2 + (edge >> 1)
        direction = unit(face_corner(hull, face, 1 + 2 * (edge & 1)) - face_corner(hull, face, 0))
        is_new = True
        for known in range(count):
            is_new &= abs(dot(direction, vec3(hull.edges[known]))) < 1.0 - 1e-9
        if is_new:
            put(hull.edges[count], direction)
            count += 1
    return count


@stage
def make_body_hull(
    hull: Record, body: Record, origin: Vec3, seconds: float, bevelled: bool
) -> None:
    """A body's hull after some seconds. `bevelled` gives a car's shape against the ground."""
    turn = orientation_after(body, spin_of(body), seconds)
    centre = vec3(body.position) - origin + velocity_of(body) * seconds
    half, tip = vec3(body.half), _CONE_TIP if body.shape == CONE else 1.0
    sides = 6 if bevelled else 4
    hull.sides, hull.is_surface = sides, False
    for corner in range(2 * sides):
        ring, place = (1.0, corner) if corner < sides else (-1.0, corner - sides)
        if bevelled:  # each side runs from the roof down the nose, along the floor and up the tail
            level = min(place, 5 - place)
            x = (body.floor_half_length if level == 2 else half.x) * (1.0 if place < 3 else -1.0)
            local = Vec3(x, ring * half.y, (half.z, body.bumper_z, body.floor_z)[level])
        else:
            size = half * (tip if ring > 0.0 else 1.0)
            local = Vec3(_RING[place, 0] * size.x, _RING[place, 1] * size.y, ring * half.z)
        put(hull.corners[corner], centre + to_world(turn, local + vec3(body.middle)))
    _find_normals(hull)


def piece_lengths(walls: Records) -> Floats:
    """The length of each straight piece of wall, seen from above."""
    return norm((walls["end"] - walls["start"])[:, :2])


@formula
def wall_normal(wall: Record) -> Vec3:
    x, y = wall.end[0] - wall.start[0], wall.end[1] - wall.start[1]
    return Vec3(-y, x, 0.0) * (1.0 / hypot(x, y))


@stage
def make_wall_hull(hull: Record, wall: Record, origin: Vec3) -> None:
    """One straight piece of a wall. It stands upright, and its top slopes as its foot does."""
    side = wall_normal(wall) * (0.5 * wall.thickness)
    hull.sides, hull.is_surface = 4, True
    for place in range(4):
        foot = vec3(wall.end if _RING[place, 0] > 0.0 else wall.start) - origin
        point = foot + Vec3(0.0, 0.0, wall.height if _RING[place, 1] > 0.0 else -WALL_FOOTING)
        put(hull.corners[place], point + side)
        put(hull.corners[4 + place], point - side)
    _find_normals(hull)


@stage
def make_triangle_hull(hull: Record, corners: tuple[Vec3, Vec3, Vec3], normal: Vec3) -> None:
    hull.sides, hull.is_surface = 3, True
    for place in range(3):
        put(hull.corners[place], corners[place])
        put(hull.corners[3 + place], corners[place] - normal * _TRIANGLE_THICKNESS)
    _find_normals(hull)
