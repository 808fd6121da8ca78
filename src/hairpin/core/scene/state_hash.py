"""Lists the numbers that `world.state_hash()` digests, in its order."""

from typing import NamedTuple

import numpy as np

from hairpin.core.scene.cars import Cars, axles_of, place_of
from hairpin.core.scene.records import NOT_FOUND
from hairpin.core.scene.reports import time_of
from hairpin.core.simd import LANES
from hairpin.core.triggers import NO_TRIGGER, TriggerArrays, find_trigger
from hairpin.core.vehicle.block import AXLE, CAR, WHEEL
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Floats, Records

_STATES = CAR.states, AXLE.states, WHEEL.states
_IS_OPTIONAL = tuple(np.isin(one.states, one.states[one.optional]) for one in (CAR, AXLE, WHEEL))


class HashedTables(NamedTuple):
    """Tables of numbers. The first columns of each are ids, and are left out."""

    walls: Floats
    props: Floats
    platforms: Floats
    cached: Floats
    counts: Records  # which says how many contacts are cached
    triggers: Floats


@stage
def _list_states(cars: Cars, part: int, with_optional: bool, out: Floats, at: int) -> int:
    """List each car's own states (part 0), its axles' (1) or its wheels' (2).

    Returns where they end, or 0 if it left out an optional one that is not zero.
    """
    numbers, rows, is_optional = cars.blocks.numbers[part], _STATES[part], _IS_OPTIONAL[part]
    for place in range(cars.scene[0].cars):
        block, i = cars.slots[place] // LANES, cars.slots[place] % LANES
        first, end = axles_of(cars.blocks.cars[block])
        for record in range(part * first if part else block, part * end if part else block + 1):
            for k in range(len(rows)):
                if with_optional or not is_optional[k]:
                    out[at], at = numbers[record, rows[k], i], at + 1
                elif numbers[record, rows[k], i] != 0.0:
                    return 0
    return at


@stage
def _list_table(table: Floats, count: int, first_column: int, out: Floats, at: int) -> int:
    for row in range(count):
        for column in range(first_column, table.shape[1]):
            out[at], at = table[row, column], at + 1
    return at


@formula
def _list_overlaps(cars: Cars, triggers: TriggerArrays, out: Floats, at: int) -> int:
    """The place of each overlap's car, and then of each one's trigger, if both are still there."""
    header = triggers.header[0]
    for side in range(2):
        for overlap in triggers.overlaps[: header.overlaps]:
            car = place_of(cars.ids, cars.scene[0].cars, int(overlap.car))
            trigger = find_trigger(header, triggers.rows, overlap.trigger)
            if car != NOT_FOUND and trigger != NO_TRIGGER:
                out[at], at = trigger if side else car, at + 1
    return at


@entry("a scene", by_address=True)
def list_state(cars: Cars, tables: HashedTables, triggers: TriggerArrays, out: Floats) -> int:
    """Returns how many numbers it wrote."""
    out[0], at = time_of(cars.scene[0]), 1
    for part in range(3):
        end = _list_states(cars, part, False, out, at)
        at = end if end else _list_states(cars, part, True, out, at)
    for slot in cars.slots[: cars.scene[0].cars]:
        out[at], out[at + 1], at = cars.collide[slot], cars.groups[slot], at + 2
    for table in (tables.walls, tables.props, tables.platforms):
        at = _list_table(table, len(table), 1, out, at)
    at = _list_table(tables.cached, tables.counts[0].cached, 2, out, at)
    at = _list_table(tables.triggers, triggers.header[0].count, 2, out, at)
    at = _list_overlaps(cars, triggers, out, at)
    for n in range(at):
        out[n] += 0.0  # this turns -0.0 into 0.0
    return at
