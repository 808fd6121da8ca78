"""Stands cars on the ground or, where one is in the way, on a platform."""

from functools import cache
from typing import NamedTuple

import numpy as np

from hairpin.api.bodies.placing import platforms_below
from hairpin.api.world.settle import Footing, find_footing, settle
from hairpin.api.world.storage import Storage
from hairpin.content.ground import Ground
from hairpin.core.ground.ray_cast import NO_TRIANGLE
from hairpin.core.math.rotations import cross, unrotate
from hairpin.util.arrays import Floats, Ints, Records


class Berths(NamedTuple):
    """Where cars are to stand. Those on a platform have their footing on the plane z = 0."""

    footing: Footing
    platform: Ints  # for each car, its place among the platforms, or -1


def find_berths(
    ground: Ground, platforms: Records, positions: Floats, headings: Floats, speeds: Floats
) -> Berths:
    count = len(positions)
    chosen = np.full(count, -1)
    if len(platforms):
        chosen = platforms_below(platforms, positions, ground.height(positions))
    points, triangles = np.zeros((count, 3)), np.zeros(count, np.int64)
    points[:, :2], ashore = positions[:, :2], chosen < 0
    found = find_footing(ground, positions[ashore], headings[ashore], speeds[ashore])
    points[ashore], triangles[ashore] = found.points, found.triangles
    return Berths(Footing(points, triangles, headings, speeds), chosen)


def berth(
    storage: Storage,
    slots: Ints,
    berths: Berths,
    ground: Ground,
    platforms: Records,
    gravity: float,
    dt: float,
) -> None:
    """Make cars as new, standing in their berths. On a platform, their speed is over its top."""
    aboard = berths.platform >= 0
    for chosen, floor in ((~aboard, ground), (aboard, _level())):
        if chosen.any():
            footing = Footing._make(array[chosen] for array in berths.footing)
            settle(storage, slots[chosen], footing, floor, gravity, dt)
    if aboard.any():
        _board(storage, slots[aboard], platforms[berths.platform[aboard]])


@cache
def _level() -> Ground:
    return Ground.flat()


def _board(storage: Storage, slots: Ints, platforms: Records) -> None:
    cars, _, wheels = storage.all_cells(slots)
    for name in ("position", "previous_position"):
        cars.add(name, platforms["position"] * (0, 0, 1))
    spin = platforms["yaw_rate"][:, None] * (0, 0, 1)
    offset = cars.get("position") - platforms["position"]
    cars.add("velocity", platforms["velocity"] + cross(spin, offset))
    cars.set("angular_velocity", unrotate(cars.get("orientation"), spin))
    wheels.set("triangle", NO_TRIANGLE)
    wheels.set("surface", np.repeat(platforms["surface"], 2 * storage.axle_counts(slots)))
