"""What a scene holds besides the core's arrays: names, the layouts of events, and axes."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from hairpin.api.race.stepper import REMOVED
from hairpin.api.scene.image import Array
from hairpin.content.axes import Axes
from hairpin.core import events
from hairpin.core.rules.monitor import STANDSTILL
from hairpin.core.scene.event_queue import CAR_INDEX, FLOAT, INTEGER, EventArrays
from hairpin.core.scene.records import EVENT_VALUES
from hairpin.util.arrays import Floats, Ints

# How many numbers each `hairpin_quantity` is.
QUANTITIES = {"position": 3, "vector": 3, "direction": 3, "spin": 3, "orientation": 4, "pose": 7}
_OF_CARS = "other", "by"  # the fields that name a car


class Value(NamedTuple):
    """One number of an event."""

    name: str
    stored_as: int
    column: int


def event_values(kind: str) -> list[Value]:
    values = []
    for name in events.KINDS[kind]:
        column, python_type = events.ROW.fields[name][1] // 8, events.FIELDS[name]  # type: ignore[index]
        if python_type is tuple:
            values += [Value(f"{name}_{axis}", FLOAT, column + n) for n, axis in enumerate("xyz")]
        else:
            whole = CAR_INDEX if name in _OF_CARS else INTEGER
            values.append(Value(name, FLOAT if python_type is float else whole, column))
    return values


def event_layouts() -> Ints:
    layouts = np.zeros((len(events.KINDS), EVENT_VALUES, 2), np.int64)
    for layout, kind in zip(layouts, events.KINDS, strict=True):
        for n, value in enumerate(event_values(kind)):
            layout[n] = value.stored_as, value.column
    return layouts


def value_names() -> list[str]:
    names = ([value.name for value in event_values(kind)] for kind in events.KINDS)
    return [name for some in names for name in some + [""] * (EVENT_VALUES - len(some))]


def event_texts(retire_after: float) -> list[str]:
    """The library formats no numbers, so each text is written out here."""
    texts = dict(enumerate(events.TEXTS))
    texts[events.MUST_REJOIN] = "short cut: nothing counts until the car goes back"
    return [
        text.format(
            given=REMOVED, seconds=retire_after * (STANDSTILL if n == events.STANDSTILL else 1)
        )
        for n, text in texts.items()
    ]


def queue_waiting(
    queue: EventArrays, waiting: Sequence[events.Event], ids: Ints, texts: list[str]
) -> None:
    """Carry over the events that the race has yet to return. Their reasons join `texts`."""
    known = [event for event in waiting if event.kind in events.KINDS][-len(queue.ring) :]
    for row, event in zip(queue.ring, known, strict=False):
        row.kind, row.time = list(events.KINDS).index(event.kind), event.time
        row.car = events.NO_CAR if event.car is None else ids[event.car]
        for n, (name, stored_as, _) in enumerate(event_values(event.kind)):
            if isinstance(value := getattr(event, name), str):
                texts += [value] * (value not in texts)
                value = texts.index(value)
            row.values[n] = ids[value] if stored_as == CAR_INDEX else value
        if event.kind == "retired":
            queue.reasons[event.car] = row.values[0]
    queue.scene["events"] = len(known)


def name_arrays(tables: Sequence[Sequence[str]]) -> tuple[Ints, Ints, Array]:
    """The first name of each table, and then the end; where each name starts; and their text."""
    names = [
        name.replace("\0", " ").encode(errors="replace") + b"\0"
        for table in tables
        for name in table
    ]
    firsts = np.array([0, *accumulate(map(len, tables))], np.int64)
    starts = np.array([0, *accumulate(map(len, names))], np.int64)
    return firsts, starts, np.frombuffer(b"".join(names), np.uint8)


def axes_maps(axes: Mapping[str, Axes]) -> Floats:
    """For each, each way and each quantity, a matrix whose last column is to be added."""
    most = max(QUANTITIES.values())
    maps = np.zeros((len(axes), 2, len(QUANTITIES), most, most + 1))
    for both, forwards in zip(maps, axes.values(), strict=True):
        for one, way in zip(both, (forwards, forwards.inverse), strict=True):
            position, vector, direction, spin, orientation, pose = one
            position[:3, :3] = pose[:3, :3] = vector[:3, :3] = way.vector(np.eye(3)).T
            position[:3, -1] = pose[:3, -1] = way.position(np.zeros(3))
            direction[:3, :3], spin[:3, :3] = way.direction(np.eye(3)).T, way.spin(np.eye(3)).T
            orientation[:4, :4] = pose[3:7, 3:7] = way.orientation(np.eye(4)).T
    return maps.reshape(-1, most, most + 1)
