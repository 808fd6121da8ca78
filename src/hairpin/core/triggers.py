"""Triggers: spheres and upright boxes that stop nothing, and note when a car enters or leaves.

This file has their arrays, and adds and removes rows. `core/queries/trigger_pass.py` moves them
and tests them against the cars.
"""

from typing import NamedTuple

import numpy as np

from hairpin.core.record_types import record_type
from hairpin.jit.decorators import entry, formula
from hairpin.util.arrays import Floats, Ints, Record, Records

NO_TRIGGER = -1
ON_ENTER, ON_EXIT = 1, 2  # a crossing's kind, and the bits of a trigger's `calls`
LEVELS = 8  # of the hierarchical grid

# Every field is a float, so that a row is also a plain row of numbers.
TRIGGER = np.dtype(
    [
        ("id", "f8"),
        ("calls", "f8"),  # which crossings end a call of many steps, so that a callback can run
        ("enabled", "f8"),
        ("position", "3f8"),  # of its centre
        ("velocity", "3f8"),
        ("radius", "f8"),  # of a sphere; 0 for a box
        ("half", "3f8"),  # of a box's length, width and height; 0 for a sphere
        ("heading", "f8"),
        ("appeal", "f8"),  # to computer drivers: from -1, shun it, to 1, seek it
    ],
    align=True,
)
# A car that is inside a trigger, by their ids.
OVERLAP = record_type(["car trigger"])
# A car's way into or out of a trigger in the last step, at the world's `time`.
CROSSING = record_type(["time"], ["car trigger kind calls"])
# A trigger's entry in the grid. `bound` is the radius of all that it covers in one step, in m.
CELL = record_type(["bound cos sin"], ["column row level next_in_bucket visit"])
# A car touches no trigger while all of it stays within `clearance` of its pose at the last search.
CAR = np.dtype(
    [
        *((name, "i8") for name in ("id", "slot")),
        *((name, "f8") for name in ("clearance", "reach")),
        ("position", "3f8"),
        ("orientation", "4f8"),
    ],
    align=True,
)
HEADER = np.dtype(
    (
        np.record,
        [
            ("update", "i8"),  # the address of `update_triggers`, or 0 until there is a trigger
            ("count", "i8"),
            ("next_id", "i8"),
            ("revision", "i8"),  # goes up when a row is added, removed or changed by hand
            ("indexed", "i8"),  # the revision for which the grid was built
            ("indexed_dt", "f8"),
            ("moving", "i8"),
            ("top_speed", "f8"),  # of any trigger
            ("overlaps", "i8"),
            ("crossings", "i8"),
            ("reported", "i8"),  # how many of the crossings a race has made into events
            ("visits", "i8"),
            ("is_due", "i8"),  # whether a crossing has a callback
            ("wanted", "i8"),  # the room for overlaps and crossings that the last pass lacked
            ("levels", "i8"),  # how many of the grid's levels are in use
            ("bounds", f"{LEVELS}f8"),  # the largest in each level, or 0 if it is empty
        ],
    )
)


class TriggerArrays(NamedTuple):
    """The header says how much of each array is in use. The rest is room to add more."""

    header: Records
    rows: Records  # in order of id
    cells: Records  # one for each row
    buckets: Ints
    moving: Ints  # the rows that have a velocity
    cars: Records  # in order of id
    overlaps: Records  # in order of car, and then of trigger
    new_overlaps: Records
    crossings: Records


def make_trigger_arrays(triggers: int, pairs: int) -> TriggerArrays:
    """Empty arrays, with room for so many triggers, and so many overlaps or crossings."""
    return TriggerArrays(
        np.zeros(1, HEADER),
        np.zeros(triggers, TRIGGER),
        np.zeros(triggers, CELL),
        np.zeros(4 << triggers.bit_length(), np.int64),
        np.zeros(triggers, np.int64),
        np.zeros(0, CAR),
        np.zeros(pairs, OVERLAP),
        np.zeros(pairs, OVERLAP),
        np.zeros(pairs, CROSSING),
    )


@formula
def find_trigger(header: Record, rows: Records, trigger_id: float) -> int:
    """The row of the trigger with an id, or `NO_TRIGGER`."""
    low, high = 0, header.count
    while low < high:
        middle = (low + high) >> 1
        if rows[middle].id < trigger_id:
            low = middle + 1
        else:
            high = middle
    return low if low < header.count and rows[low].id == trigger_id else NO_TRIGGER


@entry("the triggers")
def add_trigger(headers: Records, numbers: Floats, row: Floats) -> int:
    """Append a row, and return the id that it is given; or `NO_TRIGGER` if there is no room.

    `numbers` is the triggers' rows, seen as plain numbers.
    """
    header = headers[0]
    if header.count == len(numbers):
        return NO_TRIGGER
    for column in range(len(row)):
        numbers[header.count, column] = row[column]
    numbers[header.count, 0] = header.next_id
    header.count += 1
    header.next_id += 1
    header.revision += 1
    return int(header.next_id - 1)


@entry("the triggers")
def remove_trigger(headers: Records, numbers: Floats, place: int) -> None:
    """Close up the rows over one. The next pass drops its overlaps, with no exit."""
    header = headers[0]
    header.count -= 1
    header.revision += 1
    for n in range(place, header.count):
        for column in range(numbers.shape[1]):
            numbers[n, column] = numbers[n + 1, column]
