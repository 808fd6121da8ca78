"""What a model or a sound is at, and where that is to be drawn in this frame."""

import math
from typing import TypeAlias

import numpy as np

from hairpin.api.bodies.handles import Platform, Prop
from hairpin.api.cars.car import Car
from hairpin.api.cars.readings import Pose
from hairpin.api.triggers.trigger import Trigger
from hairpin.api.world.world import World
from hairpin.core.math.rotations import rotate
from hairpin.game.app.assets import check_vector
from hairpin.game.display import Quaternion, Vector
from hairpin.util.errors import InputError, brief

Place: TypeAlias = Car | Prop | Platform | Trigger | Vector
PlacePose: TypeAlias = tuple[Vector, Quaternion]
_UPRIGHT: Quaternion = 0.0, 0.0, 0.0, 1.0


def check_place(name: str, value: object) -> Place:
    if isinstance(value, Car | Prop | Platform | Trigger):
        return value
    try:
        return check_vector(name, value)
    except InputError:
        wanted = "a car, a prop, a platform, a trigger or (x, y, z)"
        raise InputError(f"{name} must be {wanted}, not {brief(value)}") from None


def pose_of(place: Place) -> PlacePose | None:
    """None if it has been removed."""
    if isinstance(place, tuple):
        return place, _UPRIGHT
    try:
        return as_place_pose(place.pose)
    except InputError:
        return None


def as_place_pose(pose: Pose[float]) -> PlacePose:
    return tuple(pose.position.tolist()), tuple(pose.orientation.tolist())


class Poses:
    """Those of one world in one frame. A game has many triggers, so they are read all at once."""

    def __init__(self, world: World) -> None:
        self._state = state = world.state
        rows, lag = state.triggers.rows, state.clock.pose_lag * state.clock.dt
        self.time = state.clock.time - lag
        rows = rows[rows["enabled"] != 0]
        positions = (rows["position"] - rows["velocity"] * lag).tolist()
        places = zip(positions, rows["heading"].tolist(), strict=True)
        self._triggers = dict(zip(rows["id"].tolist(), places, strict=True))

    def of(self, place: Place) -> PlacePose | None:
        """None if it is in another world, has been removed, or is a trigger that is disabled."""
        if not isinstance(place, tuple) and place.state is not self._state:
            return None
        if not isinstance(place, Trigger):
            return pose_of(place)
        if not place.exists or (found := self._triggers.get(place.id)) is None:
            return None
        return tuple(found[0]), turned(_UPRIGHT, found[1])


def moved(position: Vector, orientation: Quaternion, offset: Vector) -> Vector:
    """The point at `offset` in the frame of something with that pose."""
    if any(offset[:2]) or (offset[2] and any(orientation[:2])):  # else no turn changes it
        offset = tuple(rotate(np.array(orientation), np.array(offset)).tolist())
    return position[0] + offset[0], position[1] + offset[1], position[2] + offset[2]


def turned(orientation: Quaternion, angle: float) -> Quaternion:
    """The quaternion product with a turn about the thing's own Z."""
    (x, y, z, w), sin, cos = orientation, math.sin(angle / 2), math.cos(angle / 2)
    return x * cos + y * sin, y * cos - x * sin, z * cos + w * sin, w * cos - z * sin
