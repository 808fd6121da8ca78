"""The range-finders from Python: their arrays, and the checks of what a user asks."""

from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from hairpin.api.world.world import World
from hairpin.content.level import Level
from hairpin.core.collision.car_grid import make_car_grid
from hairpin.core.drivers.range_finders import (
    Surroundings,
    cast_at_cars,
    cast_at_edges,
    cast_at_walls,
    make_wall_grid,
)
from hairpin.core.math.scalar import sin_cos
from hairpin.util import checks
from hairpin.util.arrays import Floats, Ints, Records
from hairpin.util.errors import InputError, brief

MAX_REACH = 1000.0  # m
_TARGETS = {
    "edges": (cast_at_edges,),
    "walls": (cast_at_walls,),
    "cars": (cast_at_cars,),
    "obstacles": (cast_at_walls, cast_at_cars),
}


class _Kept(NamedTuple):
    version: int
    walls: Records
    around: Surroundings


_kept: WeakKeyDictionary[World, _Kept] = WeakKeyDictionary()


def surroundings_of(world: World, track: Level) -> Surroundings:
    """It holds until the version of the world's storage changes."""
    storage, kept = world.state.storage, _kept.get(world)
    if kept is None or kept.version != storage.version:
        walls = world.state.bodies.scenery().walls
        grid = kept.around.walls if kept and kept.walls is walls else make_wall_grid(walls)
        cars = make_car_grid(storage.slots, storage.meeting_groups())
        around = Surroundings(storage.cars.records, track.centre_line, grid, cars)
        kept = _kept[world] = _Kept(storage.version, walls, around)
    return kept.around


@lru_cache(maxsize=32)
def fan_of(angles: tuple[float, ...]) -> Floats:
    """A row of cosine and sine for each angle, with the same bits on every machine."""
    wrapped: Any = (np.array(angles, np.float64) + np.pi) % (2 * np.pi) - np.pi
    sin, cos = sin_cos(wrapped)
    return np.column_stack([cos, sin])


def measure(
    around: Surroundings, viewers: Ints, places: Floats, angles: ArrayLike, reach: float, to: str
) -> Floats:
    """For each viewer, a range for each angle. See core/drivers/range_finders.py."""
    if not isinstance(to, str) or to not in _TARGETS:
        raise InputError(f"to must be one of {', '.join(map(repr, _TARGETS))}, not {brief(to)}")
    directions = checks.numbers("angles", angles)
    reach = checks.number("reach", reach, 0, MAX_REACH)
    fan = fan_of(tuple(directions.ravel().tolist()))
    ranges = np.empty((len(_TARGETS[to]), len(viewers), len(fan)))
    for cast, part in zip(_TARGETS[to], ranges, strict=True):
        cast(around, viewers, places, fan, reach, part)
    return np.asarray(ranges.min(axis=0).reshape(len(viewers), *directions.shape))
