"""Moves a step's events into a ring, where they wait until the host reads them."""

from typing import NamedTuple

from hairpin.core import events
from hairpin.core.events import NO_CAR, EventBuffer, to_millisecond
from hairpin.core.scene.lists import Entrants, index_in_race
from hairpin.core.scene.records import EVENT_VALUES, EVENTS_LOST
from hairpin.core.triggers import ON_ENTER
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Floats, Ints, Record, Records

# How a value lies in a row of the buffer.
NO_VALUE, FLOAT, INTEGER, CAR_INDEX = range(4)


class EventArrays(NamedTuple):
    scene: Records  # one SCENE
    ring: Records  # of EVENT
    buffer: EventBuffer  # the race's
    floats: Floats  # its rows again, as is the next
    ints: Ints
    layouts: Ints  # for each kind and each of its values: how that is stored, and in which column
    race: Records  # one RACE
    trigger_header: Records
    crossings: Records
    lap_times: Floats  # a ring for each entrant
    reasons: Ints  # for each entrant, why it retired, or -1


@formula
def _at(scene: Record, ring: Records, place: int) -> int:
    return int(scene.first_event + place) % len(ring)


@stage
def _insert(scene: Record, ring: Records, fresh: int, kind: int, car: int, time: float) -> int:
    """Add an event, in order of time among the last `fresh`. Returns its row of the ring."""
    if scene.events == len(ring):
        scene.first_event, scene.events = _at(scene, ring, 1), scene.events - 1
        scene.lost_events += 1
    place, rounded = scene.events, to_millisecond(time)
    while place > max(scene.events - fresh, 0) and ring[_at(scene, ring, place - 1)].time > rounded:
        ring[_at(scene, ring, place)] = ring[_at(scene, ring, place - 1)]
        place -= 1
    scene.events += 1
    event = ring[_at(scene, ring, place)]
    event.kind, event.car, event.time = kind, car, rounded
    for n in range(EVENT_VALUES):
        event.values[n] = 0.0
    return _at(scene, ring, place)


@formula
def _id_of(entrants: Entrants, index: int) -> int:
    return NO_CAR if index == NO_CAR else int(entrants.ids[index])


@formula
def _queue_row(arrays: EventArrays, entrants: Entrants, r: int) -> None:
    row, scene = arrays.buffer.rows[r], arrays.scene[0]
    place = _insert(scene, arrays.ring, r, row.kind, _id_of(entrants, row.car), row.time)
    values = arrays.ring[place].values
    for n in range(EVENT_VALUES):
        stored_as, column = arrays.layouts[row.kind, n, 0], arrays.layouts[row.kind, n, 1]
        if stored_as == FLOAT:
            values[n] = arrays.floats[r, column]
        elif stored_as == INTEGER:
            values[n] = arrays.ints[r, column]
        elif stored_as == CAR_INDEX:
            values[n] = _id_of(entrants, arrays.ints[r, column])
    if row.kind == events.LAP:
        arrays.lap_times[row.car, (row.lap - 1) % arrays.lap_times.shape[1]] = row.lap_time
    elif row.kind == events.RETIRED:
        arrays.reasons[row.car] = row.reason


@entry("a scene", by_address=True)
def queue_events(arrays: EventArrays, entrants: Entrants) -> None:
    """Empty the race's buffer, and add the last step's crossings by cars that aren't in a race."""
    written, triggers = arrays.buffer.header[0], arrays.trigger_header[0]
    for r in range(written.count):
        _queue_row(arrays, entrants, r)
    fresh = written.count
    for c in range(triggers.crossings if triggers.is_due else 0):
        crossing = arrays.crossings[c]
        if index_in_race(entrants, crossing.car) == NO_CAR:
            kind = events.TRIGGER_ENTER if crossing.kind == ON_ENTER else events.TRIGGER_EXIT
            time = crossing.time - arrays.race[0].green
            place = _insert(arrays.scene[0], arrays.ring, fresh, kind, crossing.car, time)
            arrays.ring[place].values[0], fresh = crossing.trigger, fresh + 1
    written.count = written.wanted = triggers.is_due = 0


@entry("a scene", by_address=True)
def read_events(scenes: Records, ring: Records, out: Records) -> int:
    """Take the oldest, after one that says how many were lost, if any were. Returns how many."""
    scene, count = scenes[0], 0
    if scene.lost_events and len(out):
        out[0] = ring[scene.first_event]
        for n in range(EVENT_VALUES):
            out[0].values[n] = scene.lost_events if n == 0 else 0.0
        out[0].kind, out[0].car, scene.lost_events, count = EVENTS_LOST, NO_CAR, 0, 1
    while scene.events and count < len(out):
        out[count] = ring[scene.first_event]
        scene.first_event, scene.events = _at(scene, ring, 1), scene.events - 1
        count += 1
    return count
