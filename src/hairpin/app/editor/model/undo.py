"""Undo and redo, in bounded memory."""

from collections import deque
from typing import NamedTuple

from hairpin.app.editor.model.draft import Draft

MOST_STEPS = 1000
MOST_BYTES = 128_000_000
_STEP_BYTES, _ITEM_BYTES, _CORNER_BYTES = 4000, 1000, 120  # generous sizes of Python's objects


class _Step(NamedTuple):
    label: str
    draft: Draft  # to go back, or forward, to
    size: int


class History:
    """The drafts before and after the present one. The oldest are forgotten first."""

    def __init__(self) -> None:
        self._past, self._future = deque[_Step](), deque[_Step]()

    @property
    def undo_label(self) -> str | None:
        return self._past[-1].label if self._past else None

    @property
    def redo_label(self) -> str | None:
        return self._future[-1].label if self._future else None

    def record(self, label: str, before: Draft, after: Draft) -> None:
        self._future.clear()
        self._past.append(_Step(label, before, _unshared_bytes(before, after)))
        size = sum(step.size for step in self._past)
        while len(self._past) > MOST_STEPS or (size > MOST_BYTES and len(self._past) > 1):
            size -= self._past.popleft().size

    def undo(self, present: Draft) -> Draft:
        return _move(self._past, self._future, present)

    def redo(self, present: Draft) -> Draft:
        return _move(self._future, self._past, present)


def _move(source: deque[_Step], target: deque[_Step], present: Draft) -> Draft:
    if not source:
        return present
    step = source.pop()
    target.append(step._replace(draft=present))
    return step.draft


def _unshared_bytes(before: Draft, after: Draft) -> int:
    """About what it costs to keep `before` as well as `after`."""
    size = _STEP_BYTES + (0 if before.points is after.points else before.points.table.nbytes)
    for name, items in before.settings:
        if isinstance(items, tuple):
            shared = set(map(id, getattr(after.settings, name)))
            own = [item for item in items if id(item) not in shared]
            corners = sum(len(getattr(one, "outline", getattr(one, "points", ()))) for one in own)
            size += 8 * len(items) + _ITEM_BYTES * len(own) + _CORNER_BYTES * corners
    return size
