"""Comparing two sets of settings."""

from typing import Any

from pydantic import BaseModel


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
