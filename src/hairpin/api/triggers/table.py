"""`TriggerTable`: a world's triggers, as the core's arrays and a tag for each."""

import hashlib
import operator
import struct
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from hairpin.api.bodies.tables import Column, Schema
from hairpin.api.world.clock import Clock
from hairpin.api.world.storage import Storage
from hairpin.core import triggers as core
from hairpin.core.collision.records import KIND_STRIDE
from hairpin.core.queries.trigger_pass import update_triggers
from hairpin.jit.binding import Binding, direct
from hairpin.jit.linking import address_of
from hairpin.util import checks
from hairpin.util.arrays import Floats, Record, Records
from hairpin.util.errors import InputError
from hairpin.util.limits import MAX_SPEED

MAX_TRIGGERS = 100_000
MAX_SIZE = 10_000.0  # m: a radius, or a side of a box
_FIRST_ROOM, _FIRST_PAIRS = 256, 256
_REMEMBERED = 10_000  # removed triggers whose callbacks a snapshot's bytes can bring back

_ID = Column(0, KIND_STRIDE - 1, whole=True)
TRIGGERS = Schema(
    "trigger",
    MAX_TRIGGERS,
    id=_ID,
    calls=Column(0, core.ON_ENTER | core.ON_EXIT, whole=True),
    enabled=Column(0, 1, whole=True),
    position=Column(-1e15, 1e15, 3),  # what moves may end up anywhere
    velocity=Column(-MAX_SPEED, MAX_SPEED, 3),
    radius=Column(0, MAX_SIZE),
    half=Column(0, MAX_SIZE / 2, 3),
    heading=Column(-np.pi, np.pi),
    appeal=Column(-1, 1),
)
OVERLAPS = Schema("overlap", 1_000_000_000, car=Column(0, 2**53, whole=True), trigger=_ID)
_FIRST_PHYSICAL = 2  # the columns before it are the id and `calls`
_CROSSING = struct.Struct("dqqqq")  # NumPy's own `tolist` takes several times as long
_CROSSINGS, _IS_DUE, _WANTED, _REVISION = (  # where these lie among the header's words
    core.HEADER.fields[name][1] // 8  # type: ignore[index]
    for name in ("crossings", "is_due", "wanted", "revision")
)

_add, _remove = direct(core.add_trigger), direct(core.remove_trigger)


@dataclass(eq=False, slots=True)
class Tag:
    """What Python knows of a trigger, beside its row.

    A restore winds the ids back, so that events repeat exactly. So it is the tag that tells a
    trigger from a later one with the same id.
    """

    id: int
    name: str
    key: str  # a digest of how it was added, by which a snapshot's bytes find it again
    table: "TriggerTable | None" = None
    on_enter: Callable[..., object] | None = None
    on_exit: Callable[..., object] | None = None
    handle: Any = None  # its one `Trigger`, once that is made

    @property
    def calls(self) -> int:
        enters, exits = self.on_enter is not None, self.on_exit is not None
        return core.ON_ENTER * enters | core.ON_EXIT * exits

    def __reduce__(self) -> tuple[Any, ...]:
        """A copied or pickled snapshot is as its bytes are: it holds no world and no callback."""
        return Tag, (self.id, self.name, self.key)


class Crossing(NamedTuple):
    """A row of `CROSSING`. They sort by time, and an entry comes before its exit."""

    time: float
    car: int
    trigger: int
    kind: int
    calls: int


class TriggersState(NamedTuple):
    """What a snapshot holds of the triggers."""

    rows: Records
    overlaps: Records
    tags: tuple[Tag, ...]
    next_id: int

    def numbers(self) -> tuple[Floats, Floats]:
        return TRIGGERS.numbers(self.rows), OVERLAPS.numbers(self.overlaps)

    def describe(self) -> dict[str, Any]:
        """The rest, for JSON."""
        return {"tags": [(tag.name, tag.key) for tag in self.tags], "next_id": self.next_id}

    @classmethod
    def from_numbers(cls, numbers: Floats, pairs: Floats, described: Any) -> "TriggersState":
        rows, overlaps = TRIGGERS.rows(numbers), OVERLAPS.rows(pairs)
        next_id = checks.whole("the next trigger's id", described["next_id"], 0, _ID.high)
        cars, triggers = np.diff(overlaps["car"]), np.diff(overlaps["trigger"])
        in_order = ((cars > 0) | ((cars == 0) & (triggers > 0))).all()
        if not (in_order and (np.diff(rows["id"], append=next_id) > 0).all()):
            raise InputError("its triggers are out of order")
        named = zip(rows["id"].tolist(), described["tags"], strict=True)
        tags = tuple(Tag(int(n), str(name), str(key)) for n, (name, key) in named)
        return cls(rows, overlaps.view(core.OVERLAP), tags, next_id)


class TriggerTable:
    """The arrays have spare room, so a trigger comes and goes with no new binding of the step."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self.arrays = core.make_trigger_arrays(0, 0)  # until the storage's version changes
        self.header: Record = self.arrays.header[0]
        self._words = self.arrays.header.view(np.int64).data  # quicker to read than the record
        self._numbers = TRIGGERS.numbers(self.arrays.rows)
        self.tags: dict[int, Tag] = {}  # by id, in order
        self._removed: dict[str, Tag] = {}  # by key, oldest first
        self.in_use = False  # whether there has ever been a trigger
        self.restores = 0
        self.call: Callable[..., object] = operator.call  # a script's catches a callback's errors

    @property
    def rows(self) -> Records:
        return self.arrays.rows[: len(self.tags)]

    @property
    def is_due(self) -> bool:
        """Whether the last step has callbacks that are yet to be run."""
        return bool(self._words[_IS_DUE])

    @property
    def revision(self) -> int:
        """Changes whenever a trigger does, other than by its velocity."""
        return int(self._words[_REVISION])

    def has(self, tag: Tag) -> bool:
        return self.tags.get(tag.id) is tag

    def row(self, tag: Tag) -> Record:
        return self.arrays.rows[self._place(tag)]

    def change(self, tag: Tag, name: str, value: object) -> None:
        """Set a field to a value that has been checked."""
        self.row(tag)[name] = value
        self._words[_REVISION] += 1

    def add(self, row: Records, name: str) -> Tag:
        """Add one row, which has been checked."""
        if len(self.tags) == MAX_TRIGGERS:
            raise InputError(f"a world holds at most {MAX_TRIGGERS:,} triggers")
        self._reserve(len(self.tags) + 1)
        trigger_id = int(_add(self.arrays.header, self._numbers, TRIGGERS.numbers(row)[0]))
        added = f"{trigger_id} {name!a}".encode() + row.tobytes()
        tag = Tag(trigger_id, name, hashlib.sha256(added).hexdigest()[:16], self)
        self.tags[trigger_id] = tag
        return tag

    def remove(self, tag: Tag) -> None:
        _remove(self.arrays.header, self._numbers, self._place(tag))
        self._remember(self.tags.pop(tag.id))

    def take_crossings(self) -> list[Crossing]:
        """Those of the last step, earliest first. Its callbacks are then no longer due."""
        words = self._words
        data = self.arrays.crossings[: words[_CROSSINGS]].tobytes()
        words[_IS_DUE] = 0
        return sorted(map(Crossing._make, _CROSSING.iter_unpack(data)))

    def overlaps(self) -> Records:
        """As of the last step. Some may be of a car or a trigger that has gone since."""
        return self.arrays.overlaps[: self.header["overlaps"]]

    def forget_overlap(self, car: int, trigger: int) -> None:
        overlaps = self.overlaps()
        kept = overlaps[(overlaps["car"] != car) | (overlaps["trigger"] != trigger)]
        overlaps[: len(kept)], self.header["overlaps"] = kept, len(kept)

    def arrays_for_step(self) -> core.TriggerArrays:
        """With the cars that the world now has."""
        cars = np.zeros(len(self._storage.ids) * self.in_use, core.CAR)
        if self.in_use:
            cars["id"], cars["slot"] = self._storage.ids, self._storage.slots
        self.arrays = self.arrays._replace(cars=cars)
        return self.arrays

    def finish_pass(self, clock: Clock) -> bool:
        """If the last step's pass lacked room, make `arrays` larger, run it, and return True."""
        if not self._words[_WANTED]:
            return False
        self._reserve_pairs(self._words[_WANTED])
        times = clock.epoch + (clock.steps - 1) / clock.hz, clock.dt
        Binding(update_triggers, (self.arrays, self._storage.cars.records), times).call(times)
        return True

    def state(self) -> TriggersState:
        tags, next_id = tuple(self.tags.values()), int(self.header["next_id"])
        return TriggersState(self.rows.copy(), self.overlaps().copy(), tags, next_id)

    def physical_numbers(self) -> tuple[Floats, ...]:
        """For a hash: the rows and the overlaps, by places in the world rather than by ids."""
        if not self.tags:
            return ()
        overlaps, cars, ids = self.overlaps(), self._storage.ids, self.rows["id"]
        live = overlaps[np.isin(overlaps["car"], cars) & np.isin(overlaps["trigger"], ids)]
        places = np.searchsorted(cars, live["car"]), np.searchsorted(ids, live["trigger"])
        return self._numbers[: len(ids), _FIRST_PHYSICAL:], np.array(places, np.float64)

    def restore(self, state: TriggersState) -> None:
        """Each trigger comes back with the callbacks that it last had in this world."""
        if state.tags != tuple(self.tags.values()):
            live = {tag.key: tag for tag in self.tags.values()}
            self.tags = {tag.id: self._own(tag, live) for tag in state.tags}
            for tag in live.values():
                if not self.has(tag):
                    self._remember(tag)
        self._reserve(len(state.rows))
        if self._reserve_pairs(len(state.overlaps)):
            self._storage.version += 1
        header = self.header
        header["count"], header["overlaps"] = len(state.rows), len(state.overlaps)
        header["next_id"], header["crossings"], header["is_due"] = state.next_id, 0, 0
        self.rows[:], self.overlaps()[:] = state.rows, state.overlaps
        self.rows["calls"] = [tag.calls for tag in self.tags.values()]
        self._words[_REVISION] += 1
        self.restores += 1

    def _own(self, tag: Tag, live: dict[str, Tag]) -> Tag:
        """This world's tag for one that may come from bytes, or from another world."""
        if tag.table is self:
            return tag
        known = live.get(tag.key) or self._removed.get(tag.key)
        return known if known and known.id == tag.id else Tag(tag.id, tag.name, tag.key, self)

    def _remember(self, tag: Tag) -> None:
        self._removed.pop(tag.key, None)
        self._removed[tag.key] = tag
        if len(self._removed) > _REMEMBERED:
            del self._removed[next(iter(self._removed))]

    def _place(self, tag: Tag) -> int:
        if not self.has(tag):
            raise InputError("this trigger has been removed from its world")
        return bisect_left(self._numbers[:, 0].data, tag.id, 0, len(self.tags))

    def _reserve(self, count: int) -> None:
        old = self.arrays
        if count <= len(old.rows):
            return
        self.header["update"], self.in_use = _address_of_pass(), True
        new = core.make_trigger_arrays(max(2 * count, _FIRST_ROOM), 0)
        new.rows[: len(old.rows)] = old.rows
        grown = {name: getattr(new, name) for name in ("rows", "cells", "buckets", "moving")}
        self.arrays, self._numbers = old._replace(**grown), TRIGGERS.numbers(new.rows)
        self._reserve_pairs(_FIRST_PAIRS)
        self._storage.version += 1

    def _reserve_pairs(self, count: int) -> bool:
        """Returns whether the arrays had to grow."""
        old = self.arrays
        if count <= len(old.overlaps):
            return False
        new = core.make_trigger_arrays(0, 2 * count)
        new.overlaps[: len(old.overlaps)] = old.overlaps
        grown = {name: getattr(new, name) for name in ("overlaps", "new_overlaps", "crossings")}
        self.arrays = old._replace(**grown)
        return True


@cache
def _address_of_pass() -> int:
    """It is compiled only for a program that uses triggers."""
    arrays = core.make_trigger_arrays(0, 0)
    return address_of(update_triggers, arrays, Storage().cars.records, 0.0, 0.0)
