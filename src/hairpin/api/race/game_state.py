"""`GameState`, the dict behind `race.state`, and plain values as JSON."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from hairpin.util.errors import InputError, brief

MAX_VALUES, MAX_DEPTH = 1_000_000, 32
_SCALARS = frozenset([type(None), bool, int, float, str])
# JSON has only lists, and only text for keys. So the others are tagged, as in {"tuple": [1, 2]}.
_TAGGED: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset, "dict": dict}
_TAGS = {kind: tag for tag, kind in _TAGGED.items()}


class GameState(dict[Any, Any]):
    """A dict that refuses what a snapshot could not hold, on the line that puts it there.

    What is put into one of its lists or dicts later is checked at the next snapshot.
    """

    def __setitem__(self, key: Any, value: Any) -> None:
        if type(key) not in _SCALARS or type(value) not in _SCALARS:
            as_json({key: value})
        super().__setitem__(key, value)

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def update(self, *given: Any, **named: Any) -> None:
        as_json(values := dict(*given, **named))
        super().update(values)

    def __ior__(self, given: Any) -> "GameState":  # type: ignore[misc]
        self.update(given)
        return self

    def replace(self, given: object) -> None:
        """Hold these values and no others. It stays the same dict."""
        if not isinstance(given, Mapping):
            raise InputError(f"state must be a dict, not {brief(given)}")
        as_json(values := dict(given))
        self.clear()
        super().update(values)


class _NotPlainError(Exception):
    def __init__(self, value: object) -> None:
        self.value, self.path = value, ""


class _Encoder:
    def __init__(self) -> None:
        self._left = MAX_VALUES

    def encode(self, value: Any, depth: int) -> Any:
        kind = dict if isinstance(value, GameState) else type(value)
        if kind in _SCALARS:
            return value
        if isinstance(value, np.integer | np.floating | np.bool_):
            return value.item()
        if kind is not list and kind not in _TAGS:
            raise _NotPlainError(value)
        self._left -= len(value)
        if depth == MAX_DEPTH or self._left < 0:
            raise InputError(
                f"state holds at most {MAX_VALUES:,} values, nested at most {MAX_DEPTH} deep, "
                "and nothing in it may hold itself"
            )
        items = []
        for key, item in value.items() if kind is dict else enumerate(value):
            try:
                encoded = self.encode(item, depth + 1)
                items.append([self.encode(key, depth + 1), encoded] if kind is dict else encoded)
            except _NotPlainError as fault:
                fault.path = f"[{brief(key)}]{fault.path}"
                raise
        return items if kind is list else {_TAGS[kind]: items}


def as_json(value: object) -> str:
    """Plain values as text, from which `from_json` makes them again with the same types."""
    try:
        return json.dumps(_Encoder().encode(value, 0), separators=(",", ":"))
    except _NotPlainError as fault:
        raise InputError(
            f"state{fault.path} has {brief(fault.value)}, which is not a plain value. Use numbers, "
            "text, True, False and None, in lists, tuples, sets and dicts. Keep a car or a trigger "
            "by its id, and an array by its tolist()"
        ) from None


def from_json(text: str) -> Any:
    try:
        value = json.loads(text, object_hook=_untag)
    except (KeyError, TypeError, ValueError, RecursionError):
        raise InputError("a game's stored state is damaged") from None
    as_json(value)  # for its limits
    return value


def _untag(tagged: dict[str, Any]) -> Any:
    ((tag, items),) = tagged.items()
    return _TAGGED[tag](items)
