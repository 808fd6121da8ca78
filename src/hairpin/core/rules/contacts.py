"""Events for a car that begins to touch a car, a prop or a wall, or that crosses a trigger."""

from hairpin.core import events
from hairpin.core.collision.records import CAR, KIND_STRIDE, PROP, WALL
from hairpin.core.events import NO_CAR, EventBuffer, emit, has_room
from hairpin.core.rules.state import RaceArrays
from hairpin.core.triggers import ON_ENTER
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Ints, Record, Records

_SAME_CONTACT = 0.25  # s: touches closer together than this are one contact


@formula
def _index_of(index_of_id: Ints, key: int) -> int:
    return int(index_of_id[key]) if 0 <= key < len(index_of_id) else NO_CAR


@formula
def _keys(hit: Record) -> tuple[int, int]:
    """The lower is a car's."""
    return min(hit.key, hit.other_key), max(hit.key, hit.other_key)


@formula
def _running_car(race: RaceArrays, hit: Record, side: int) -> int:
    """The race's car on one side of a hit, or NO_CAR. The ground and platforms don't count."""
    keys = _keys(hit)
    n, kind = _index_of(race.index_of_id, keys[side]), keys[1] // KIND_STRIDE
    counts = n != NO_CAR and (kind == CAR or kind == PROP or kind == WALL)  # noqa: SIM109
    return n if counts and race.entrants[n].was_running else NO_CAR


@formula
def _describe(event: Record, hits: Records, keys: tuple[int, int]) -> None:
    """Sum a pair's hits of this step. The point is that of the hardest."""
    kind, hardest = keys[1] // KIND_STRIDE, -1.0
    event.hit = (
        events.HIT_CAR if kind == CAR else events.HIT_PROP if kind == PROP else events.HIT_WALL
    )
    event.impulse = event.closing_speed = 0.0
    for h in range(len(hits)):
        hit = hits[h]
        if _keys(hit) == keys:
            event.impulse += hit.impulse
            event.closing_speed = max(event.closing_speed, hit.closing_speed)
            if hit.impulse > hardest:
                hardest = hit.impulse
                for axis in range(3):
                    event.point[axis] = hit.point[axis]


@stage
def report_contacts(race: RaceArrays, hits: Records, buffer: EventBuffer, time: float) -> None:
    """Emit the new contacts among a step's hits, earliest first. A scrape is one, however long."""
    while True:
        first, first_side, first_car = 0, 0, NO_CAR
        for h in range(len(hits)):
            for side in range(2):
                n = _running_car(race, hits[h], side)
                is_new = n != NO_CAR and time >= race.logs[n].clear_at
                if is_new and (first_car == NO_CAR or hits[h].time < hits[first].time):
                    first, first_side, first_car = h, side, n
        if first_car == NO_CAR:
            break
        log, keys = race.logs[first_car], _keys(hits[first])
        log.contacts, log.clear_at = log.contacts + 1, time + _SAME_CONTACT
        event = emit(buffer, events.CONTACT, first_car, time)
        event.other = _index_of(race.index_of_id, keys[1 - first_side])
        _describe(event, hits, keys)
    for h in range(len(hits)):
        for side in range(2):
            n = _running_car(race, hits[h], side)
            if n != NO_CAR:
                race.logs[n].clear_at = time + _SAME_CONTACT


@stage
def report_crossings(
    race: RaceArrays, triggers: Record, crossings: Records, buffer: EventBuffer
) -> bool:
    """Emit those of the last step, once. Returns False if there is no room for them."""
    if not has_room(buffer, triggers.crossings - triggers.reported):
        return False
    for c in range(triggers.reported, triggers.crossings):
        crossing = crossings[c]
        n = _index_of(race.index_of_id, crossing.car)
        if n != NO_CAR:
            kind = events.TRIGGER_ENTER if crossing.kind == ON_ENTER else events.TRIGGER_EXIT
            emit(buffer, kind, n, crossing.time - race.header[0].green).trigger = crossing.trigger
    triggers.reported = triggers.crossings
    return True
