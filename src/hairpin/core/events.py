"""The kinds of event in a race, the buffer in which the core writes them, and `Event`."""

import struct
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from hairpin.core.record_types import record_type
from hairpin.jit.decorators import formula
from hairpin.util.arrays import Record, Records

# Every field that an event may have besides `kind`, `car` and `time`, by its type in Python.
FIELDS: dict[str, Any] = {
    **dict.fromkeys(["count", "gate", "lap", "laps", "laps_behind", "sector"], int),
    **dict.fromkeys(["rank", "previous_rank", "by", "trigger"], int),
    **dict.fromkeys(["distance", "rejoin_at", "impulse", "closing_speed"], float),
    **dict.fromkeys(["seconds", "sector_time", "lap_time", "total_time"], float),
    **dict.fromkeys(["valid", "best"], bool),
    **dict.fromkeys(["reason", "hit"], str),  # in a row, an index of `TEXTS`
    "other": int | None,  # in a row, None is `NO_CAR`
    "point": tuple,  # x, y and z
}
KINDS: dict[str, tuple[str, ...]] = {}  # each kind's fields. Its number is its place here.
TEXTS: list[str] = []  # each may quote a field of its row


def _kind(name: str, *fields: str) -> int:
    KINDS[name] = fields
    return len(KINDS) - 1


def _text(template: str) -> int:
    TEXTS.append(template)
    return len(TEXTS) - 1


COUNTDOWN = _kind("countdown", "count")
START = _kind("start")
CLOCK_STARTED = _kind("clock_started")
GATE = _kind("gate", "gate", "distance")
SECTOR = _kind("sector", "lap", "sector", "sector_time")
LAP = _kind("lap", "lap", "lap_time", "valid", "best")
LAP_VOID = _kind("lap_void", "lap", "reason")
POSITION = _kind("position", "rank", "previous_rank")
LAPPED = _kind("lapped", "by", "laps_behind")
OFF_TRACK = _kind("off_track")
ON_TRACK = _kind("on_track")
WRONG_WAY = _kind("wrong_way")
RIGHT_WAY = _kind("right_way")
SHORT_CUT = _kind("short_cut", "rejoin_at", "reason")
BACK_ON_COURSE = _kind("back_on_course")
PENALTY = _kind("penalty", "seconds", "reason")
PIT_ENTRY = _kind("pit_entry")
PIT_STOP = _kind("pit_stop")
PIT_EXIT = _kind("pit_exit")
CONTACT = _kind("contact", "hit", "other", "point", "impulse", "closing_speed")
RESCUE = _kind("rescue")
RETIRED = _kind("retired", "reason")
CHEQUERED_FLAG = _kind("chequered_flag")
FINISH = _kind("finish", "laps", "total_time")
TRIGGER_ENTER = _kind("trigger_enter", "trigger")
TRIGGER_EXIT = _kind("trigger_exit", "trigger")

HIT_CAR, HIT_PROP, HIT_WALL = _text("car"), _text("prop"), _text("wall")
GIVEN_REASON = _text("{given}")  # by the caller of `penalise` or `retire`
TRACK_LIMITS = _text("track limits")
TOOK_SHORT_CUT = _text("short cut")
MUST_REJOIN = _text("short cut: nothing counts until the car is back at {rejoin_at:.0f} m")
CUT_CORNER = _text("cut a corner")
SPEEDING = _text("speeding in the pit lane")
RESCUED = _text("rescued")
MOVED_BY_HAND = _text("moved by hand")
NO_PROGRESS = _text("no progress in {seconds:g} s")
STANDSTILL = _text("no car has made progress in {seconds:g} s")

NO_CAR = -1
_STORED_AS = {float: "f8", tuple: "3f8"}
_COLUMNS = {"kind": int, "car": int, "time": float} | FIELDS
ROW = np.dtype((np.record, [(name, _STORED_AS.get(t, "i8")) for name, t in _COLUMNS.items()]))
_HEADER = record_type(floats=[], ints=["count wanted"])


class EventBuffer(NamedTuple):
    """Rows that the core writes and Python reads. Only the fields of a row's kind are set."""

    rows: Records
    header: Records  # one record: how many rows are written, and how many more were `wanted`


def make_buffer(size: int) -> EventBuffer:
    return EventBuffer(np.zeros(size, ROW), np.zeros(1, _HEADER))


@formula
def has_room(buffer: EventBuffer, count: int) -> bool:
    """Ask before writing. If there is none, return to Python, which makes room and calls again."""
    header = buffer.header[0]
    if header.count + count > len(buffer.rows):
        header.wanted = count
    return bool(header.wanted == 0)


@formula
def emit(buffer: EventBuffer, kind: int, car: int, time: float) -> Record:
    """Add a row, for the caller to fill in. `time` counts from the start of the race."""
    header = buffer.header[0]
    row = buffer.rows[header.count]
    row.kind, row.car, row.time = kind, car, time
    header.count += 1
    return row


@formula
def to_millisecond(seconds: float) -> float:
    """Round a time as all reported times are rounded."""
    return round(float(seconds) * 1000) / 1000


class Event(SimpleNamespace):
    """Something that happened in a race. Its kind decides what other attributes it has.

    >>> Event("lap", 0, 83.4561, lap=1)
    Event(kind='lap', car=0, time=83.456, lap=1)
    """

    kind: str
    """What happened, such as "lap" or "contact"."""
    car: int | None
    """The index of the car, or None for the countdown and the start."""
    time: float
    """When it happened, in seconds, to the millisecond."""

    def __init__(
        self, kind: str = "", car: int | None = None, time: float = 0.0, **details: Any
    ) -> None:
        # The defaults let `copy` and `pickle` make a blank event to fill in.
        super().__init__(kind=kind, car=car, time=to_millisecond(time), **details)


# NumPy's own `tolist` takes several times as long as this.
_UNPACKER = struct.Struct("".join({float: "d", tuple: "3d"}.get(t, "q") for t in _COLUMNS.values()))
_PLACES = {name: ROW.fields[name][1] // 8 for name in _COLUMNS}  # type: ignore[index]
_LAYOUTS = [(kind, [(n, _PLACES[n], FIELDS[n]) for n in names]) for kind, names in KINDS.items()]


def read_rows(rows: memoryview, count: int, start: float, given: str) -> list[Event]:
    """The first `count` events in the bytes of a buffer's rows.

    `start` is the race's, by the caller's clock. `given` is the text of `GIVEN_REASON`.
    """
    events = []
    for row in _UNPACKER.iter_unpack(rows[: count * _UNPACKER.size]):
        (kind, layout), details = _LAYOUTS[row[0]], {}
        for name, place, python_type in layout:
            value = row[place]
            if python_type is str:
                value = TEXTS[value].format(given=given, **{n: row[_PLACES[n]] for n in FIELDS})
            elif python_type is tuple:
                value = row[place : place + 3]
            elif python_type is bool:
                value = bool(value)
            elif name == "other" and value == NO_CAR:
                value = None
            details[name] = value
        events.append(Event(kind, None if row[1] == NO_CAR else row[1], start + row[2], **details))
    return events


def parse_event(given: Mapping[str, Any], car_count: int) -> Event:
    """An event from its `vars`, as sent or stored. Raises `ValueError` if they don't fit its kind.

    A kind or a field that is not in the tables is passed on as it is.
    """
    values: dict[str, Any] = _with_tuples(dict(given))
    types = {"kind": str, "time": float}
    types |= {name: FIELDS[name] for name in KINDS.get(str(values.get("kind")), ())}
    indices = [values.get(name) for name in {"car"} | (types.keys() & {"other", "by"})]
    if not (
        all(name in values and _is_a(values[name], wanted) for name, wanted in types.items())
        and all(n is None or (type(n) is int and 0 <= n < car_count) for n in indices)
        and all(name.isidentifier() and name[0] != "_" and name != "self" for name in values)
    ):
        raise ValueError("a malformed event")
    return Event(**values)


def _with_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_tuples(item) for key, item in value.items()}
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value


def _is_a(value: Any, wanted: Any) -> bool:
    if wanted is tuple:
        return isinstance(value, tuple) and len(value) == 3 and all(_is_a(x, float) for x in value)
    return isinstance(value, int | float if wanted is float else wanted)
