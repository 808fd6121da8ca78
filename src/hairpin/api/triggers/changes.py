"""Triggers as plain data, and their changes, for frames, replays and a server's clients.

A trigger that only follows its velocity has not changed: whoever shows it works out where it is.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hairpin.api.cars.readings import Pose
from hairpin.api.triggers.table import TRIGGERS, TriggerTable
from hairpin.api.triggers.trigger import upright_pose
from hairpin.util.arrays import Floats, Records

_MOVED = 1e-4  # m from where its velocity led: far above rounding, and far below what shows
_SETTINGS = "enabled", "velocity", "radius", "half", "heading", "appeal"


class RecordedTrigger(NamedTuple):
    """A trigger at one time of a replay, or as a client knows it. It reads as a `Trigger` does."""

    id: int
    name: str
    radius: float | None
    size: Floats | None
    position: Floats
    heading: float
    velocity: Floats
    appeal: float
    enabled: bool

    @property
    def pose(self) -> Pose[float]:
        return upright_pose(self.position, self.heading)


class TriggerRows(NamedTuple):
    """Some triggers at one instant: a `TRIGGER` record and a name for each."""

    rows: Records = np.zeros(0, TRIGGERS.dtype)
    names: Sequence[str] = ()

    @classmethod
    def of(cls, table: TriggerTable) -> "TriggerRows":
        return cls(table.rows, [tag.name for tag in table.tags.values()])

    def after(self, seconds: float | Floats) -> "TriggerRows":
        """A copy, with each moved on by its velocity."""
        rows = self.rows.copy()
        rows["position"] += rows["velocity"] * np.reshape(seconds, (-1, 1))
        return TriggerRows(rows, self.names)

    def each(self) -> tuple[RecordedTrigger, ...]:
        return tuple(
            RecordedTrigger(
                id=int(row["id"]),
                name=name,
                radius=float(row["radius"]) or None,
                size=None if row["radius"] else 2 * row["half"],
                position=row["position"].copy(),
                heading=float(row["heading"]),
                velocity=row["velocity"].copy(),
                appeal=float(row["appeal"]),
                enabled=bool(row["enabled"]),
            )
            for row, name in zip(self.rows, self.names, strict=True)
        )


class TriggerNote(NamedTuple):
    """One trigger as it was at a time."""

    time: float
    name: str
    numbers: Floats  # its row


def gather(notes: Iterable[TriggerNote]) -> tuple[TriggerRows, Floats]:
    """The rows in order of id, and the time of each."""
    ordered = sorted(notes, key=lambda note: note.numbers[0])
    rows = np.array([note.numbers for note in ordered]).reshape(-1).view(TRIGGERS.dtype)
    names, times = [note.name for note in ordered], [note.time for note in ordered]
    return TriggerRows(rows, names), np.array(times)


class TriggerWatcher:
    """At first every trigger is new. So it is after a restore, which may give an id to another."""

    def __init__(self, table: TriggerTable) -> None:
        self._table, self._known, self._time = table, TriggerRows(), 0.0
        self._revision, self._restores = -1, table.restores

    @property
    def has_news(self) -> bool:
        return self._revision != self._table.revision

    def start_again(self) -> None:
        self._revision = self._restores = -1

    def changes(self, time: float) -> dict[int, TriggerNote | None]:
        """By id, each that is new or has changed since the last call; or None if it has gone."""
        if not self.has_news:
            return {}
        table, expected = self._table, self._known.after(time - self._time).rows
        rows = table.rows.copy()
        is_same = np.zeros(len(rows), bool)
        if len(expected) and self._restores == table.restores:
            old = expected[np.searchsorted(expected["id"], rows["id"]).clip(0, len(expected) - 1)]
            is_same = (abs(old["position"] - rows["position"]) < _MOVED).all(axis=1)
            for name in ("id", *_SETTINGS):
                is_equal = old[name] == rows[name]
                is_same &= is_equal.all(axis=1) if is_equal.ndim > 1 else is_equal
            rows["position"][is_same] = old["position"][is_same]  # so that small moves add up
        self._known, self._time = TriggerRows(rows), time
        self._revision, self._restores = table.revision, table.restores
        changes: dict[int, TriggerNote | None] = dict.fromkeys(
            int(gone) for gone in expected["id"].tolist() if gone not in table.tags
        )
        for numbers in TRIGGERS.numbers(rows)[~is_same]:
            tag = table.tags[int(numbers[0])]
            changes[tag.id] = TriggerNote(time, tag.name, numbers)
        return changes
