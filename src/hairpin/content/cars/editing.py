"""Working on a car's file as its author wrote it: changing values, and finding their lines."""

import re
from collections import Counter
from collections.abc import Iterable, MutableMapping
from typing import Any

import tomlkit
from pydantic import BaseModel
from tomlkit.items import Array, InlineTable

from hairpin.content.cars.spec import CarSpec
from hairpin.util.settings.diff import is_list_of_groups

_HEADER = re.compile(r"\s*(\[\[?)([\w.\s\"'-]+)\]")
_KEY = re.compile(r"\s*([\w.\s\"'-]+)=")


def rewritten(text: str, spec: CarSpec, paths: Iterable[str]) -> str:
    """The file's text with the settings at these paths as `spec` has them, and the rest kept."""
    document = tomlkit.parse(text)
    for path in paths:
        _write(document, spec, path.split("."))
    return tomlkit.dumps(document)


def _write(table: Any, group: Any, steps: list[str]) -> None:
    step, *rest = steps
    if step.isdigit():
        _write(table[int(step)], group[int(step)], rest)
        return
    value = getattr(group, step)
    kind = list if is_list_of_groups(value) else MutableMapping
    if rest and isinstance(table.get(step), kind):
        _write(table[step], value, rest)
    elif value is None:
        table.pop(step, None)
    elif isinstance(value, BaseModel) and isinstance(table.get(step), InlineTable | Array):
        inline = tomlkit.inline_table()  # so that it stays on its line, with its comment
        inline.update(_plain(value))
        table[step] = inline
    else:
        table[step] = _plain(value)


def _plain(value: Any) -> Any:
    """As TOML holds it, with no setting that goes without saying."""
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        return {name: _plain(part) for name, part in value if part != fields[name].default}
    if isinstance(value, tuple):
        return [_plain(part) for part in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def line_of(text: str, path: str) -> int | None:
    """The line that gives the setting at this path, or the inline table or list that it is in."""
    table, counts = "", Counter[str]()
    for number, line in enumerate(text.split("\n"), start=1):
        if header := _HEADER.match(line):
            first, *rest = _bare(header[2]).split(".")
            if header[1] == "[[":
                counts[first] += 1
            index = [str(counts[first] - 1)] if counts[first] else []
            table = ".".join([first, *index, *rest, ""])
        elif (key := _KEY.match(line)) and f"{path}.".startswith(f"{table}{_bare(key[1])}."):
            return number
    return None


def _bare(key: str) -> str:
    return re.sub(r"[\s\"']", "", key)
