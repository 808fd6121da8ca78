"""Rewrites a track's file so that its comments, and all that did not change, stay as they were."""

from collections.abc import MutableMapping
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Array

from hairpin.content.formats.track.toml_file import read_toml, write_toml
from hairpin.content.track.spec import TrackSpec
from hairpin.util.errors import InputError
from hairpin.util.settings.toml_saving import comments_in, with_comments

MOST_POINTS = 1000  # tomlkit takes seconds over more, so the comments are moved to the top


def rewritten(old_text: str | None, spec: TrackSpec) -> str:
    """The text of a file that holds exactly `spec`."""
    if old_text is None or "#" not in old_text:
        return write_toml(spec)
    with suppress(InputError, TOMLKitError):
        old = _read(old_text)
        if old == spec:
            return old_text
        if max(len(old.points), len(spec.points)) <= MOST_POINTS:
            document = tomlkit.parse(old_text)
            _update_table(document, _plain(old), _plain(spec) | {"name": spec.name})
            text = tomlkit.dumps(document)
            if _read(text) == spec:  # comments are never worth a wrong track
                return text
    return with_comments(write_toml(spec), comments_in(old_text))


def _read(text: str) -> TrackSpec:
    return TrackSpec.from_data(read_toml(text, "the track"))


def _plain(spec: TrackSpec) -> dict[str, Any]:
    return spec.model_dump(mode="json", exclude_defaults=True)


def _update_table(table: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in old.keys() - new.keys():
        table.pop(key, None)
    for key, value in new.items():
        if key not in old or key not in table:
            table[key] = value
        elif value != old[key]:
            _update(table, key, old[key], value)


def _update(holder: Any, key: str | int, old: Any, new: Any) -> None:
    item = holder[key]
    if isinstance(item, MutableMapping) and (isinstance(holder, AoT) or isinstance(key, str)):
        _update_table(item, old, new)
    elif isinstance(item, Array | AoT) and isinstance(new, list):
        _update_list(item, old, new)
    else:
        holder[key] = _item(holder, new)


def _update_list(items: Any, old: list[Any], new: list[Any]) -> None:
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
    for kind, start, end, new_start, new_end in reversed(matcher.get_opcodes()):
        if kind == "equal":
            continue
        both = min(end - start, new_end - new_start)
        for step in range(both):
            _update(items, start + step, old[start + step], new[new_start + step])
        for index in reversed(range(start + both, end)):
            del items[index]
        for step in range(both, new_end - new_start):
            items.insert(start + step, _item(items, new[new_start + step]))


def _item(holder: Any, value: Any) -> Any:
    """A table in an array is written on one line, as `write_toml` writes a point."""
    if not (isinstance(holder, Array) and isinstance(value, dict)):
        return value
    pairs = (f"{key} = {tomlkit.item(part).as_string()}" for key, part in value.items())
    return tomlkit.value(f"{{ {', '.join(pairs)} }}")
