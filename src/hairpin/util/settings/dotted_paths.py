"""Changing and comparing nested settings by dotted paths, such as `axles.0.track`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import BaseModel

from hairpin.util.errors import InputError, brief


def with_changes(settings: object, changes: object, shorthands: Mapping[str, str]) -> Any:
    """Return plain data for the settings with the changes made, still to be validated.

    Only what lies on a path is taken apart, so the rest need not be validated again.
    """
    if not isinstance(changes, Mapping) or not all(isinstance(path, str) for path in changes):
        raise InputError(f"changes must be a dict of {{path: value}}, not {brief(changes)}")
    data: Any = settings
    for path, value in changes.items():
        first, *rest = path.split(".")
        plain = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        data = _replace(data, [*shorthands.get(first, first).split("."), *rest], plain, path)
    return data


def _replace(node: Any, steps: list[str], value: object, path: str) -> Any:
    if not steps:
        return value
    step, *rest = steps
    if node is None or isinstance(node, BaseModel | dict):  # None is a table that was left out
        fields = dict(node or {})
        # An unknown name is kept, for validation to refuse with a suggestion.
        fields[step] = _replace(fields[step], rest, value, path) if step in fields else value
        return fields
    if not isinstance(node, list | tuple):
        raise InputError(f"{brief(path)} goes too deep: what comes before {step!r} has no parts")
    if step != "*" and step not in map(str, range(len(node))):
        raise InputError(f"in {brief(path)}, {step!r} must be * or from 0 to {len(node) - 1}")
    return [
        _replace(item, rest, value, path) if step in ("*", str(index)) else item
        for index, item in enumerate(node)
    ]


def differences(old: Any, new: Any, path: str = "") -> dict[str, Any]:
    """The changes, by their paths, that would turn `old` into `new`."""
    if old is new:
        return {}
    if isinstance(old, BaseModel) and type(old) is type(new):
        parts = [(name, value, getattr(new, name)) for name, value in old]
    elif is_list_of_groups(old) and len(old) == len(new):
        parts = [(str(n), *pair) for n, pair in enumerate(zip(old, new, strict=True))]
    else:
        return {} if old == new else {path: new}
    changes: dict[str, Any] = {}
    for name, before, after in parts:
        changes |= differences(before, after, f"{path}.{name}" if path else name)
    return changes


def is_list_of_groups(value: object) -> bool:
    """As a car's axles are."""
    return isinstance(value, tuple) and bool(value) and isinstance(value[0], BaseModel)
