"""A game's triggers and `state` in a replay. Only their changes are stored.

A note has a `time`, and under `changes` the new value of each key that changed, or None if it has
gone. If the note is `whole`, as after a rewind, every other key has gone too.
"""

import logging
from bisect import bisect_right
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, Generic, TypeVar

import numpy as np

from hairpin.api.race.game_state import as_json, from_json
from hairpin.api.race.race import Race
from hairpin.api.triggers.changes import TriggerNote, TriggerRows, TriggerWatcher, gather
from hairpin.api.triggers.table import TRIGGERS
from hairpin.record.replay.packing import finite
from hairpin.util.errors import InputError

Note = dict[str, Any]
Value = TypeVar("Value")
_log = logging.getLogger("hairpin")
_COLUMNS = "enabled", "position", "velocity", "radius", "half", "heading", "appeal"
_ABSENT = object()


class GameWatcher:
    def __init__(self, race: Race) -> None:
        self._state, self._triggers = race.state, TriggerWatcher(race.world.state.triggers)
        self._known: dict[Any, Any] = {}  # a copy of the state, as last noted
        self._is_whole = self._has_warned = False
        self._notes: dict[str, list[Note]] = {"triggers": [], "state": []}

    @property
    def has_news(self) -> bool:
        return self._triggers.has_news or not _are_equal(self._state, self._known)

    def sample(self, time: float) -> None:
        triggers = {str(n): _as_data(note) for n, note in self._triggers.changes(time).items()}
        for topic, changes in ("triggers", triggers), ("state", self._state_changes()):
            if changes or self._is_whole:
                whole = {"whole": True} if self._is_whole else {}
                self._notes[topic].append({"time": time, "changes": changes} | whole)
        self._is_whole = False

    def start_again(self) -> None:
        """After a rewind, what was last noted may have been undone."""
        self._triggers.start_again()
        self._known, self._is_whole = {}, True

    def take(self) -> list[tuple[str, list[Note]]]:
        """Each topic that has new notes, with them."""
        taken = [(topic, notes) for topic, notes in self._notes.items() if notes]
        self._notes = {topic: [] for topic in self._notes}
        return taken

    def _state_changes(self) -> dict[str, str | None]:
        state, known = self._state, self._known
        if _are_equal(state, known):
            return {}
        gone = [key for key in known if key not in state]
        changes: dict[str, str | None] = dict.fromkeys(map(as_json, gone))
        for key in gone:
            del known[key]
        for key, value in state.items():
            if not _are_equal(value, known.get(key, _ABSENT)):
                try:
                    known[key] = from_json(as_json({key: value}))[key]
                    changes[as_json(key)] = as_json(value)
                except (InputError, KeyError) as error:  # a key of NaN is never found again
                    self._warn(error)
        return changes

    def _warn(self, error: Exception) -> None:
        if not self._has_warned:
            _log.warning("hairpin: the replay lacks some of the game's state: %s", error)
        self._has_warned = True


def _are_equal(value: object, plain: object) -> bool:
    with suppress(ValueError):  # an array was put where it can't be stored
        return bool(value == plain)
    return False


def _as_data(note: TriggerNote | None) -> dict[str, Any] | None:
    if note is None:
        return None
    row = note.numbers.view(TRIGGERS.dtype)[0]
    data = {name: row[name].tolist() for name in _COLUMNS if row[name].any()}
    return data | {"name": note.name, "position": row["position"].round(4).tolist()}


class History(Generic[Value]):
    """Notes that are applied in turn. To play forwards takes only the new ones."""

    def __init__(
        self, notes: Iterable[Note], read: Callable[[float, str, Any], Value | None]
    ) -> None:
        self._times: list[float] = []
        self._notes: list[tuple[bool, dict[str, Value | None]]] = []
        for note in notes:
            self._times.append(time := finite(note["time"]).item())
            changes = {
                key: None if data is None else read(time, key, data)
                for key, data in note["changes"].items()
            }
            self._notes.append((bool(note.get("whole")), changes))
        self.values: dict[str, Value] = {}
        self._applied = 0

    def go_to(self, time: float) -> bool:
        """Bring `values` to a time, and return whether they have changed."""
        count, before = bisect_right(self._times, time + 1e-5), self._applied
        if count < before:
            self.values.clear()
        for is_whole, changes in self._notes[before if count >= before else 0 : count]:
            if is_whole:
                self.values.clear()
            for key, value in changes.items():
                if value is None:
                    self.values.pop(key, None)
                else:
                    self.values[key] = value
        self._applied = count
        return count != before


class GameHistory:
    def __init__(self, triggers: Iterable[Note], state: Iterable[Note]) -> None:
        self._triggers, self._state = History(triggers, _read_trigger), History(state, _read_item)
        self._rows, self._noted_at = gather(())

    def triggers(self, time: float) -> TriggerRows:
        if self._triggers.go_to(time):
            self._rows, self._noted_at = gather(self._triggers.values.values())
        return self._rows.after(time - self._noted_at)

    def state(self, time: float) -> dict[Any, Any]:
        """It is made afresh, so the caller may change it."""
        self._state.go_to(time)
        return {from_json(key): from_json(text) for key, text in self._state.values.items()}


def _read_trigger(time: float, key: str, data: Any) -> TriggerNote:
    rows = np.zeros(1, TRIGGERS.dtype)
    rows["id"] = int(key)
    for name in data.keys() & _COLUMNS:
        rows[name] = finite(data[name])
    TRIGGERS.check(rows)
    return TriggerNote(time, str(data["name"]), TRIGGERS.numbers(rows)[0])


def _read_item(time: float, key: str, text: Any) -> str:
    hash(from_json(key))
    from_json(text)
    return str(text)
