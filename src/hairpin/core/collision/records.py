"""The records and arrays with which the compiled contact pass works."""

from typing import NamedTuple

import numpy as np

from hairpin.core.ground.bvh import BoxTree
from hairpin.core.ground.triangles import GroundArrays
from hairpin.core.math.vector import Quaternion, Vec3, vec3
from hairpin.jit.decorators import formula
from hairpin.util.arrays import Floats, Ints, Records

NEAR = 0.015  # m: shapes that are further apart than this have no contact points
DEEPEST_CRUMPLE = 0.3  # m of a car's nose, tail or side that may give way in a blow

# A key names a thing for good: its kind × KIND_STRIDE + its id. Bodies are kept in order of key.
CAR, PROP, PLATFORM, WALL, GROUND = range(5)
KIND_STRIDE = 1 << 48
BOX, CONE = range(2)
MOTION, PUSH = range(2)  # a body's two velocities: its own, and one that only undoes overlap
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
    sole=_F,  # a car's underside: see core/vehicle/shell.py
    chin=_F,
    sole_half_length=_F,
    friction=_F,
    restitution=_F,
    before="(2,3)f8",  # its velocity and spin before the solve
    leaning="(2,3)f8",  # the force and the torque of its resting contacts
    path=_F,  # how far it has moved in this step
    awake="?",
    carried="?",  # by its wheels, so that gentle ground can't reach it
    disturbed="?",  # by contact, so that the copy must be written back
    leaned_on="?",  # by a car or a moving platform, so that it may not sleep
    quiet=_F,
)

# A sphere that holds all that a car or prop can reach in this step, and what is known to be near.
BUBBLE = _record(
    centre=_XYZ,
    radius=_F,
    anchor=_XYZ,  # its neighbours were listed for the sphere of radius `leash` round this point
    leash=_F,
    lookout=_XYZ,  # no wall or obstacle lies within `clearance` of this point
    clearance=_F,
    body_radius=_F,
    overrun=_F,  # how far it may have gone, if it was knocked out of the bubble; else 0
    group=_I,  # negative if it passes through other cars and props
    slot=_I,  # of a car in the blocks
    neighbour_count=_I,
    parent=_I,  # towards the first member of its island
    next_member=_I,
    awake="?",
    carried="?",
    engaged="?",  # if it may touch something in this step
)

# A body's place in the spatial hash, and the earlier bodies that are near it.
CELL = _record(x=_I, y=_I, next_in_bucket=_I, neighbours=f"{MOST_NEIGHBOURS}i8")

# A convex solid: two rings of `sides` corners, which are faces 0 and 1, joined by quadrilaterals.
HULL = _record(
    sides=_I,
    is_sheet="?",  # if it is part of a larger surface, which faces 0 and 1 continue
    corners=f"({MOST_CORNERS},3)f8",
    normals="(8,3)f8",
    edges=f"({MOST_CORNERS},3)f8",
    ground_normal=_XYZ,  # of a wall: under the body that meets it
)

# One point of contact. The normal points from the other body to its owner.
POINT = _record(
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
    resting="?",  # if it bears a steady load, and not a blow
    target="2f8",  # the least speed of parting, for MOTION and for PUSH
    drift=_XYZ,  # the sliding velocity at which friction aims
    mass=_F,
    sliding_mass=_F,
    pressure="2f8",  # the impulse along the normal, for MOTION and for PUSH
    most="2f8",  # the limit of that
    rub=_XYZ,  # the impulse of friction
)

# The impulse between two things at one moment.
HIT = _record(key=_I, other_key=_I, time=_F, point=_XYZ, normal=_XYZ, impulse=_F, closing_speed=_F)

# How much of each list is in use.
TALLY = _record(points=_I, memories=_I, fresh=_I, hits=_I, lists_are_whole="?")


class Scenery(NamedTuple):
    """All that contact can't move. A *piece* is a triangle's index, or -1 - a wall's."""

    ground: GroundArrays
    walls: Records
    hazards: BoxTree  # the walls, and the triangles that can reach a car on its wheels
    hazard_pieces: Ints


class Crowd(NamedTuple):
    """The cars, then the props, with the index that finds which are near each other."""

    bubbles: Records
    cells: Records
    buckets: Ints
    cell_size: Floats  # one number: the side of a cell when the index was last made


class Bench(NamedTuple):
    """Room in which to work out one island's contacts."""

    bodies: Records  # cars, props, platforms, and last one fixed body for all the scenery
    members: Ints
    pieces: Ints
    hulls: Records
    polygons: Floats
    points: Records
    tally: Records


class Ledger(NamedTuple):
    """What outlasts a step."""

    memories: Records  # the force at each resting point in the last step, in order of key
    fresh: Records  # from this one, island by island
    first_fresh: Ints  # for each body, where its own begin
    hits: Records


@formula
def put(three: Floats, vector: Vec3) -> None:
    three[0], three[1], three[2] = vector.x, vector.y, vector.z


@formula
def quaternion(four: Floats) -> Quaternion:
    return Quaternion(vec3(four), four[3])


@formula
def put_turn(four: Floats, turn: Quaternion) -> None:
    put(four, turn.axis)
    four[3] = turn.real
