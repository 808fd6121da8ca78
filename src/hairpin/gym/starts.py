"""Where episodes begin. Each car is settled at each place once, so that a reset is only a copy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hairpin.api.race.grid import places_for
from hairpin.api.world.storage import BlockArray, Storage
from hairpin.api.world.world import World
from hairpin.content.cars.packing import pack_car
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.core.math.portable import square
from hairpin.gym.options import Options, one_of
from hairpin.gym.state import PartStates, StartStates
from hairpin.util.arrays import Floats, Ints

_PLACES = 256
_LAST_PLACE = 0.9  # of a stage's length
_FASTEST = 15.0  # m/s
_START_CORNERING = 2.0  # m/s²: of cornering, at the speed with which a car starts
_HEADING_NOISE = 0.1  # rad


class Starts(NamedTuple):
    distance: Floats
    position: Floats
    heading: Floats
    speed: Floats
    progress: Floats  # that a car has there: negative on a grid


def solo_starts(track: Level, start: object) -> Starts:
    if one_of("start", start, "anywhere", "line") == "line":
        zero = np.zeros(1)
        return Starts(zero, track.point(zero), track.heading(zero), zero, zero)
    span = track.length * (1.0 if track.closed else _LAST_PLACE)
    distance = np.linspace(0, span, _PLACES, endpoint=False)
    aside, askew, pace = np.random.default_rng(0).random((3, _PLACES))
    left, right = track.widths(distance)
    offset = (left + right) * (0.3 + 0.4 * aside) - right
    bend = np.abs(track.curvature(distance[:, None] + np.arange(0, 30, 2))).max(axis=1)
    speed = pace * np.sqrt(_START_CORNERING / np.maximum(bend, _START_CORNERING / square(_FASTEST)))
    heading = track.heading(distance) + _HEADING_NOISE * (2 * askew - 1)
    return Starts(distance, track.point(distance, offset), heading, speed, np.zeros(_PLACES))


def grid_starts(track: Level, cars: Sequence[CarSpec], count: int) -> Starts:
    length, width = max(car.body.length for car in cars), max(car.body.width for car in cars)
    grid = places_for(track, count, length, width)
    return Starts(grid.distance, grid.position, grid.heading, np.zeros(count), grid.distance)


def make_start_states(
    storage: Storage, cars: Sequence[CarSpec], starts: Starts, options: Options
) -> StartStates:
    """Pack the cars' settings for `storage`, and settle them in a world of their own."""
    scratch = World(options.track, hz=options.hz)
    fleet = scratch.add_cars(
        cars[0], starts.position, heading=starts.heading, speed=starts.speed, collide=False
    )
    states = []
    for car in cars:
        fleet.use_specs([car] * len(fleet))
        fleet.reset(starts.position, starts.heading, starts.speed)
        all_cells = scratch.state.storage.all_cells(scratch.state.storage.slots)
        states.append([cells.get_rows(cells.array.layout.states) for cells in all_cells])
    settings = [pack_car(car, storage.tables) for car in cars]
    storage.version += 1  # the tables may have moved
    sheets = storage.cars, storage.axles, storage.wheels
    parts = map(_part, sheets, zip(*settings, strict=True), zip(*states, strict=True))
    length = options.track.length
    laps = (options.laps or np.inf) if options.track.closed else 1
    goal = laps * length - (starts.distance - starts.progress) * (not options.track.closed)
    return StartStates(
        next(parts), next(parts), next(parts), starts.distance, starts.progress, goal
    )


def _part(array: BlockArray, settings: Sequence[Floats], states: Sequence[Floats]) -> PartStates:
    layout = array.layout
    packed = np.reshape(settings, (len(settings), -1, layout.height))[..., layout.settings]
    rows: tuple[Ints, Ints] = layout.settings, layout.states
    settled = np.reshape(states, (len(states), -1, packed.shape[1], len(layout.states)))
    return PartStates(array.numbers, *rows, np.ascontiguousarray(packed), settled)
