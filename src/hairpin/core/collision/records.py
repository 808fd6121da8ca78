"""The records and arrays of the contact pass."""

from typing import NamedTuple

import numpy as np

from hairpin.core.ground.bvh import Bvh
from hairpin.core.ground.triangles import GroundArrays
from hairpin.util.arrays import Floats, Ints, Records

CONTACT_MARGIN = 0.015  # m: shapes that are further apart have no contact points
DEEPEST_CRUMPLE = 0.3  # m of a car's nose, tail or side that may crumple in an impact

# A key is a permanent name: its kind × KIND_STRIDE + its id. Bodies are kept in order of key.
CAR, PROP, PLATFORM, WALL, GROUND = range(5)
KIND_STRIDE = 1 << 48
MESH_WALL_ID = KIND_STRIDE - 1  # shared by the steep faces of a level
BOX, CONE = range(2)
VELOCITY, POSITION = range(2)  # a body's velocity, and a pseudo-velocity to undo overlap
MOST_NEIGHBOURS = 24
MOST_CORNERS = 12


def _record(**fields: object) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


_F, _I, _XYZ = "f8", "i8", "3f8"

# The working copy of a car, a prop or a platform. Vectors are in the world's frame.
BODY = _record(
    velocity="(2,3)f8",
    spin="(2,3)f8",
    axes="(3,3)f8",  # forward, left and up
    inverse_mass=_F,
    inverse_inertia=_XYZ,
    inertia=_XYZ,
    position=_XYZ,
    orientation="4f8",
    key=_I,
    shape=_I,
    middle=_XYZ,  # of its box, from its centre of mass and in its own frame
    half=_XYZ,
    radius=_F,  # from its centre of mass to its furthest corner
    floor_z=_F,  # a car's underside: see core/vehicle/chassis/shell.py
    bumper_z=_F,
    floor_half_length=_F,
    friction=_F,
    restitution=_F,
    before="(2,3)f8",  # its velocity and spin before the solve
    resting_load="(2,3)f8",  # the force and the torque of its resting contacts
    path=_F,  # how far it has moved in this step
    awake="?",
    on_wheels="?",  # so that gentle ground can't reach its shell
    changed="?",  # by contact, so that the copy must be written back
    kept_awake="?",  # by a car or a moving platform that touches it
    sleep_time=_F,
)

# The broad phase's view of a car or prop: its swept bounding sphere, and what is cached as near.
PROXY = _record(
    centre=_XYZ,
    radius=_F,
    neighbour_centre=_XYZ,  # with the next, the sphere for which its neighbours were listed
    neighbour_radius=_F,
    clear_centre=_XYZ,  # no wall or obstacle lies within `clearance` of this point
    clearance=_F,
    body_radius=_F,
    overrun=_F,  # how far it may have gone, if an impact took it out of the sphere; else 0
    group=_I,  # negative if it passes through other cars and props
    slot=_I,  # of a car in the blocks
    neighbour_count=_I,
    parent=_I,  # for union-find: towards the first member of its island
    next_member=_I,
    awake="?",
    on_wheels="?",
    may_collide="?",  # if it may touch something in this step
)

# A body's place in the spatial hash, and the earlier bodies that are near it.
CELL = _record(x=_I, y=_I, next_in_bucket=_I, neighbours=f"{MOST_NEIGHBOURS}i8")

# A convex hull: two rings of `sides` corners, which are faces 0 and 1, joined by quadrilaterals.
HULL = _record(
    sides=_I,
    is_surface="?",  # if it is part of a larger surface, which faces 0 and 1 continue
    corners=f"({MOST_CORNERS},3)f8",
    normals="(8,3)f8",
    edges=f"({MOST_CORNERS},3)f8",
    ground_normal=_XYZ,  # of a wall: under the body that meets it
)

# One point of contact. The normal points from the other body to its owner.
CONTACT_POINT = _record(
    owner=_I,
    other=_I,
    other_key=_I,
    normal=_XYZ,
    arm=_XYZ,
    other_arm=_XYZ,
    gap=_F,
    crumples="?",  # if it is on a car's nose, tail or side
    setback=_F,  # how much wider its gap is than the pair's least
    friction=_F,
    restitution=_F,
    closing_speed=_F,
    resting="?",  # if it bears a steady load, and not an impact
    target="2f8",  # the least speed of parting, for VELOCITY and for POSITION
    drift=_XYZ,  # the sliding velocity at which friction aims
    normal_mass=_F,  # kg: the effective masses
    tangent_mass=_F,
    normal_impulse="2f8",  # for VELOCITY and for POSITION
    max_impulse="2f8",
    friction_impulse=_XYZ,
)

# The impulse between two things at one moment.
HIT = _record(key=_I, other_key=_I, time=_F, point=_XYZ, normal=_XYZ, impulse=_F, closing_speed=_F)

# How much of each list is in use. `earlier_hits` are those from before the last step.
COUNTS = _record(points=_I, cached=_I, new=_I, hits=_I, earlier_hits=_I, neighbours_complete="?")


class StaticGeometry(NamedTuple):
    """The ground and the walls. A *piece* is a triangle's index, or -1 - a wall's."""

    ground: GroundArrays
    walls: Records
    obstacles: Bvh  # the walls, and the triangles that can reach a car on its wheels
    obstacle_pieces: Ints


class BroadPhase(NamedTuple):
    """A proxy for each car and then each prop, and their spatial hash."""

    proxies: Records
    cells: Records
    buckets: Ints
    cell_size: Floats  # one number: the side of a cell when the hash was last built


class SolverScratch(NamedTuple):
    """Scratch arrays for one island's narrow phase and solver."""

    bodies: Records  # cars, props, platforms, and last one fixed body for all static geometry
    members: Ints
    pieces: Ints
    hulls: Records
    polygons: Floats
    points: Records
    counts: Records


class ContactCache(NamedTuple):
    """Contact forces kept for warm starting, and the log of hits."""

    cached: Records  # the force at each resting point in the last step, in order of key
    new: Records  # those of this step, island by island
    first_new: Ints  # for each body, where its own entries begin
    hits: Records
