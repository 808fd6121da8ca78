"""Where new and reset cars stand: on the ground or, where one is in the way, on a platform."""

import numpy as np

from hairpin.api.bodies.placing import platforms_below
from hairpin.api.world.state import Model, State
from hairpin.api.world.storage import Storage
from hairpin.core.ground.ray_cast import NO_TRIANGLE
from hairpin.core.vehicle.spawn import Blocks, SpawnPoints, stand_cars
from hairpin.util.arrays import Floats, Ints
from hairpin.util.errors import InputError


def find_spawn_points(
    model: Model, state: State, positions: Floats, headings: Floats, speeds: Floats
) -> SpawnPoints:
    """Choose the highest footing at each (x, y), or the one nearest to each (x, y, z)."""
    heights, triangles = model.ground.decks_at(positions)
    platforms = platforms_below(state.bodies.platforms.rows, positions, heights)
    if (unsupported := (triangles < 0) & (platforms < 0)).any():
        x, y = positions[np.argmax(unsupported), :2]
        raise InputError(f"there is no ground at ({x:g}, {y:g}) for a car to stand on")
    heights[platforms >= 0], triangles[platforms >= 0] = 0.0, NO_TRIANGLE
    points = np.ascontiguousarray(np.column_stack([positions[:, :2], heights]))
    return SpawnPoints(points, triangles, platforms, headings.copy(), speeds.copy())


def spawn(model: Model, state: State, slots: Ints, spawns: SpawnPoints) -> None:
    """Make cars as new, each settled at its spawn point."""
    world = blocks_of(state.storage), model.ground.arrays, state.bodies.platforms.rows
    stand_cars(*world, np.array(slots, np.int64), spawns, model.gravity, state.clock.dt)


def blocks_of(storage: Storage) -> Blocks:
    """They hold until the storage's version changes."""
    cars, axles, wheels = storage.cars, storage.axles, storage.wheels
    numbers = cars.numbers, axles.numbers, wheels.numbers
    return Blocks(cars.records, axles.records, wheels.records, storage.tables.values, numbers)
