"""Walls as rows of straight pieces, and the BVH of all that can touch an upright car's body."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

import numpy as np

from hairpin.api.bodies.tables import WALLS
from hairpin.content.ground import Ground
from hairpin.content.level import Barrier
from hairpin.core.collision.hulls import WALL_FOOTING, piece_lengths
from hairpin.core.collision.records import StaticGeometry
from hairpin.core.ground.bvh import build_bvh, enclosing_boxes
from hairpin.core.ground.triangles import batches, triangle_boxes
from hairpin.core.math.rotations import norm
from hairpin.core.math.scalar import TINY
from hairpin.util import checks
from hairpin.util.arrays import Floats, Ints, Records
from hairpin.util.errors import InputError, brief
from hairpin.util.limits import MAX_COORDINATE

WALL_FRICTION = 0.5  # times that of tarmac
SHORTEST_PIECE = 1e-4  # m, on the map
_GENTLE = 0.866  # the cosine of 30°: wheels meet a gentler slope before the body does
_SMOOTH = 0.996  # the cosine of 5°, which is half of a crease of 10°
_RAISED = 0.01  # m above other ground

_obstacles_by_ground: WeakKeyDictionary[Ground, Ints] = WeakKeyDictionary()


def wall_rows(points: Floats, height: float, thickness: float, friction: float) -> Records:
    """The pieces between points along a wall's foot."""
    rows = np.zeros(len(points) - 1, WALLS.dtype)
    rows["start"], rows["end"] = points[:-1], points[1:]
    rows["height"], rows["thickness"], rows["friction"] = height, thickness, friction
    return rows[piece_lengths(rows) >= SHORTEST_PIECE]


def barrier_rows(barriers: Iterable[Barrier]) -> Records:
    """The pieces of a level's barriers. Each barrier's id is its place among them."""
    numbers = [np.zeros((0, WALLS.width))]
    for place, barrier in enumerate(barriers):
        rows = wall_rows(barrier.points, barrier.height, barrier.thickness, WALL_FRICTION)
        rows["id"] = place
        numbers.append(WALLS.numbers(rows))
    return WALLS.rows(np.concatenate(numbers))


def foot_between(ground: Ground, start: object, end: object) -> Floats:
    """Points on the ground from one (x, y) to another. A z chooses the deck of a bridge."""
    ends = [checks.numbers(*named, MAX_COORDINATE) for named in (("start", start), ("end", end))]
    if ends[0].shape != ends[1].shape or ends[0].shape not in ((2,), (3,)):
        raise InputError(
            f"start and end must both be (x, y) or (x, y, z), not {brief(start)} and {brief(end)}"
        )
    if norm((ends[1] - ends[0])[:2]) < 10 * SHORTEST_PIECE:
        raise InputError(f"a wall's ends must be at least 1 mm apart, not both at {brief(start)}")
    return ground.drape(np.array(ends))


def index_scenery(ground: Ground, walls: Records) -> StaticGeometry:
    if ground not in _obstacles_by_ground:
        _obstacles_by_ground[ground] = _find_obstacles(ground)
    obstacles = _obstacles_by_ground[ground]
    side = 0.5 * walls["thickness"][:, None] * (1, 1, 0)
    low = np.minimum(walls["start"], walls["end"]) - side - (0, 0, WALL_FOOTING)
    high = np.maximum(walls["start"], walls["end"]) + side + walls["height"][:, None] * (0, 0, 1)
    boxes = np.concatenate(
        [
            enclosing_boxes(low, high),
            triangle_boxes(ground.mesh_vertices, ground.mesh_triangles[obstacles]),
        ]
    )
    pieces = np.concatenate([-1 - np.arange(len(walls)), obstacles], dtype=np.int64)
    return StaticGeometry(ground.arrays, walls, build_bvh(boxes), pieces)


def _find_obstacles(ground: Ground) -> Ints:
    """The triangles that are steep, or at a crease, or hang over other ground."""
    triangles = ground.mesh_triangles
    normals, found = ground.arrays.triangles["normal"], np.zeros(len(triangles), bool)
    means = _mean_normals(ground)
    for part in batches(len(triangles)):
        x, y, z = ground.mesh_vertices[triangles[part].T].mean(axis=0).T
        lowest = ground.height(np.column_stack([x, y, np.full(len(x), -MAX_COORDINATE)]))
        creased = ((means[triangles[part].T] * normals[part]).sum(axis=2) < _SMOOTH).any(axis=0)
        found[part] = (normals[part, 2] < _GENTLE) | creased | (lowest < z - _RAISED)
    return np.flatnonzero(found)


def _mean_normals(ground: Ground) -> Floats:
    """At each vertex, of the triangles that meet there, whether they share it or have a copy."""
    order = np.lexsort(ground.mesh_vertices.T)
    shared = np.zeros(len(order), np.int32)
    shared[order[1:]] = np.diff(ground.mesh_vertices[order], axis=0).any(axis=1).cumsum()
    sums, normals = np.zeros((3, len(shared))), ground.arrays.triangles["normal"]
    for corner in ground.mesh_triangles.T:
        for total, part in zip(sums, normals[: len(corner)].T, strict=True):
            total += np.bincount(shared[corner], part, len(shared))
    sums /= np.maximum(norm(sums.T), TINY)
    return sums.T[shared]
