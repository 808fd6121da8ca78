"""The checks on a game's own events, which must survive a replay and a network unchanged."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from hairpin.api.cars.car import Car
from hairpin.api.triggers.trigger import Trigger
from hairpin.core.events import KINDS, Event
from hairpin.util.errors import InputError, brief

MAX_EVENT_BYTES = 1000  # of its values, as JSON
MAX_EVENT_DEPTH = 4  # of lists and dicts
_LONGEST_NAME, _LARGEST = 40, 1e12
_RESERVED = "kind", "time", "self"


def game_event(
    kind: object,
    car: int | None,
    time: float,
    values: Mapping[str, Any],
    index_of: Callable[[Car], int],
) -> Event:
    """Among its values, a car becomes its index, a trigger its id, and a list or array a tuple."""
    if not isinstance(kind, str) or not 0 < len(kind) <= _LONGEST_NAME or not kind.isprintable():
        raise InputError(
            f"an event's kind must be 1 to {_LONGEST_NAME} characters of text, not {brief(kind)}"
        )
    if kind in KINDS:
        raise InputError(f"{kind!r} is one of the race's own kinds of event: choose another name")
    for name in values:
        if name in _RESERVED or name.startswith("_") or not name.isidentifier():
            raise InputError(f"an event can't have a value named {brief(name)}")
    plain = {name: _plain(name, value, index_of, 0) for name, value in values.items()}
    if (size := len(json.dumps(plain))) > MAX_EVENT_BYTES:
        raise InputError(f"an event's values may take {MAX_EVENT_BYTES} bytes as JSON, not {size}")
    return Event(kind, car, time, **plain)


def _plain(name: str, value: Any, index_of: Callable[[Car], int], depth: int) -> Any:
    if isinstance(value, Car | Trigger):
        return index_of(value) if isinstance(value, Car) else value.id
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or type(value) is bool:
        return value
    if type(value) is str and not any("\ud800" <= letter <= "\udfff" for letter in value):
        return value
    if type(value) in (int, float) and abs(value) <= _LARGEST:
        return value
    may_nest = depth < MAX_EVENT_DEPTH
    if isinstance(value, list | tuple | dict) and may_nest and len(value) < MAX_EVENT_BYTES:
        if not isinstance(value, dict):
            return tuple(_plain(name, item, index_of, depth + 1) for item in value)
        if all(type(key) is str for key in value):
            return {key: _plain(name, item, index_of, depth + 1) for key, item in value.items()}
    raise InputError(
        f"an event's {name} can't hold {brief(value)}. Use finite numbers up to {_LARGEST:g}, "
        "text, True, False, None, cars and triggers, in lists or in dicts with text for keys, "
        f"at most {MAX_EVENT_DEPTH} deep"
    )
