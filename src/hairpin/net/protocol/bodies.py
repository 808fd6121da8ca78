"""Props and triggers on the wire. Both ends start from the level's, and only changes are sent.

They go on the stream, so every client ends with each cone exactly where the server has it. A prop
that is moving changes in every state, and waits its turn if more have changed than can be sent.
"""

from typing import TypeAlias

import numpy as np

from hairpin.api.bodies.placing import PROP_FRICTION, PROP_RESTITUTION
from hairpin.api.bodies.tables import PROPS
from hairpin.api.triggers.changes import TriggerNote, TriggerWatcher
from hairpin.api.triggers.table import TRIGGERS
from hairpin.api.world.world import World
from hairpin.core.collision.bodies import SLEEP_AFTER
from hairpin.core.math.rotations import norm
from hairpin.net.protocol.codec import ProtocolError, encode
from hairpin.net.protocol.datagrams import STATES_A_SECOND
from hairpin.net.protocol.messages import BodyChange, BodyChanges
from hairpin.util.arrays import Floats, Records
from hairpin.util.errors import InputError

BYTES_A_SECOND = 3000  # to one client, on average
_BURST, _FIRST_BURST = 6000, 30_000  # bytes: in a crash, and on joining
_MESSAGE_BYTES = 28  # besides its changes
Key: TypeAlias = tuple[bool, int]  # whether it is a trigger, and its id


class _Format:
    """Some columns of a table, each as a type and the worth of 1. A position is from `origin`."""

    def __init__(self, table: np.dtype[np.void], **columns: tuple[str, float]) -> None:
        self._table, self._steps = table, {name: step for name, (_, step) in columns.items()}
        self.dtype = np.dtype(
            [(name, f"<{kind}", table[name].shape) for name, (kind, _) in columns.items()]
        )

    def pack(self, rows: Records, origin: Floats) -> Records:
        packed = np.zeros(len(rows), self.dtype)
        for name, step in self._steps.items():
            values = (rows[name] - origin if name == "position" else rows[name]) / step
            if (kind := self.dtype[name].base).kind != "f":
                values = values.round().clip(np.iinfo(kind).min, np.iinfo(kind).max)
            packed[name] = values
        return packed

    def unpack(self, change: BodyChange, origin: Floats) -> Records:
        if len(change.row) != self.dtype.itemsize:
            raise ProtocolError("a prop or a trigger has the wrong length")
        packed, rows = np.frombuffer(change.row, self.dtype), np.zeros(1, self._table)
        with np.errstate(invalid="ignore"):  # a NaN is refused later
            for name, step in self._steps.items():
                rows[name] = packed[name].astype(np.float64) * step
        rows["id"] = change.id
        rows["position"] += origin
        return rows


_MILLIMETRES = "i4", 1e-3
_PROP = _Format(
    PROPS.dtype,
    position=_MILLIMETRES,
    orientation=("i2", 1 / 32_000),
    velocity=("i2", 0.01),
    angular_velocity=("i2", 0.01),
    shape=("u1", 1),
    group=("u1", 1),  # a race's cars are all of group 0
    size=("u2", 1e-3),
    mass=("u4", 1e-4),
)
_TRIGGER = _Format(
    TRIGGERS.dtype,
    position=_MILLIMETRES,
    velocity=("f4", 1),
    radius=("f4", 1),
    half=("f4", 1),
    heading=("i2", 1e-4),
    appeal=("i1", 0.01),
    enabled=("u1", 1),
)


def origin_of(world: World) -> Floats:
    return np.round(world.model.level.point(0.0))


def read_prop(change: BodyChange, origin: Floats) -> Records:
    """One row of `PROPS`, which is safe to step with."""
    rows = _PROP.unpack(change, origin)
    if abs((size := norm(rows["orientation"][0])) - 1) > 1e-3:
        raise ProtocolError("a prop's orientation is not a unit quaternion")
    rows["orientation"] /= size
    rows["previous_position"], rows["previous_orientation"] = rows["position"], rows["orientation"]
    rows["friction"], rows["restitution"] = PROP_FRICTION, PROP_RESTITUTION
    is_still = not (rows["velocity"].any() or rows["angular_velocity"].any())
    rows["sleep_time"] = SLEEP_AFTER * is_still
    try:
        PROPS.check(rows)
    except InputError as error:
        raise ProtocolError(str(error)) from None
    return rows


def read_trigger(change: BodyChange, origin: Floats, dt: float) -> TriggerNote:
    rows = _TRIGGER.unpack(change, origin)
    rows["heading"] = rows["heading"].clip(-np.pi, np.pi)
    try:
        TRIGGERS.check(rows)
    except InputError as error:
        raise ProtocolError(str(error)) from None
    return TriggerNote(change.tick * dt, change.name, TRIGGERS.numbers(rows)[0])


class Backlog:
    """What one client has yet to be told, longest waiting first, and its token bucket."""

    def __init__(self, keys: list[Key]) -> None:
        self.keys, self.allowance = dict.fromkeys(keys), float(_FIRST_BURST)


class BodyWriter:
    """The server's end. Make it before anything in the world has changed."""

    def __init__(self, race: int, world: World) -> None:
        self._race, self._world, self._origin = race, world, origin_of(world)
        self._triggers = TriggerWatcher(world.state.triggers)
        self._raw, self._props = b"", self._packed_props()
        self._triggers.changes(0.0)
        self._of_level = {(False, n) for n in self._props}
        self._of_level |= {(True, n) for n in world.state.triggers.tags}
        self._latest: dict[Key, BodyChange] = {}  # of all that differs from the level
        self._news: dict[Key, BodyChange] = {}

    def backlog(self) -> Backlog:
        """For a client that knows only the level."""
        return Backlog(list(self._latest))

    def capture(self, tick: int) -> None:
        """Call this at each state, and then `message` for each client's backlog."""
        self._news = news = {}
        if (raw := self._world.state.bodies.props.rows.tobytes()) != self._raw:
            before, self._raw, self._props = self._props, raw, self._packed_props()
            for n in dict.fromkeys(before) | self._props:
                if (row := self._props.get(n, b"")) != before.get(n):
                    news[False, n] = BodyChange(False, n, tick, row)
        for n, note in self._triggers.changes(tick * self._world.dt).items():
            news[True, n] = BodyChange(True, n, tick, b"")
            if note:
                row = _TRIGGER.pack(note.numbers.view(TRIGGERS.dtype), self._origin).tobytes()
                news[True, n] = BodyChange(True, n, tick, row, note.name)
        for key, change in news.items():
            self._latest[key] = change
            if not change.row and key not in self._of_level:
                del self._latest[key]

    def message(self, backlog: Backlog, tick: int) -> bytes | None:
        backlog.keys |= dict.fromkeys(self._news)
        if backlog.allowance < _BURST:
            backlog.allowance += BYTES_A_SECOND / STATES_A_SECOND
        if not backlog.keys or backlog.allowance <= _MESSAGE_BYTES:
            return None
        changes, room = [], backlog.allowance - _MESSAGE_BYTES
        for key in backlog.keys:
            changes.append(change := self._latest.get(key) or BodyChange(*key, tick, b""))
            room -= len(encode(change))
            if room <= 0:
                break
        for change in changes:
            del backlog.keys[change.is_trigger, change.id]
        backlog.allowance -= len(data := encode(BodyChanges(self._race, changes)))
        return data

    def _packed_props(self) -> dict[int, bytes]:
        rows = self._world.state.bodies.props.rows
        data, size = _PROP.pack(rows, self._origin).tobytes(), _PROP.dtype.itemsize
        ids = rows["id"].astype(np.int64).tolist()
        return {prop: data[n * size : (n + 1) * size] for n, prop in enumerate(ids)}
