"""A car's TOML file. Saving over one changes its values, and keeps its author's comments."""

import re
from collections import Counter
from collections.abc import Iterable, MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import tomlkit
from pydantic import BaseModel
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array, InlineTable

from hairpin.content.cars.settings import CarSettings
from hairpin.content.formats.tir_file import tyres_from_file
from hairpin.util.errors import InputError
from hairpin.util.files.outputs import Kind
from hairpin.util.files.read_write import PathLike, as_path
from hairpin.util.settings.dotted_paths import differences, is_list_of_groups
from hairpin.util.settings.toml_file import (
    comments_in,
    holding,
    parse_toml,
    respelt,
    save_toml,
    settings_as_toml,
    with_comments,
)

FORMAT = 1
_Car = TypeVar("_Car", bound=CarSettings)
CAR_FILE = Kind("a car's file", holding(CarSettings.model_fields, FORMAT))
_HEADER = re.compile(r"\s*(\[\[?)([\w.\s\"'-]+)\]")
_KEY = re.compile(r"\s*([\w.\s\"'-]+)=")


def parse_car(kind: type[_Car], text: str, path: Path) -> _Car:
    """The car that a file at `path` would hold, if it had this text."""
    data = parse_toml(text, str(path), kind="car", newest=FORMAT)
    try:
        data = respelt(kind, data)
        data["tyres"] = tyres_from_file(data.get("tyres", {}), path.parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return kind.from_data({"name": path.stem[:200]} | data, str(path), {"folder": path.parent})


def save_car(spec: CarSettings, path: PathLike) -> None:
    save_toml(path, CAR_FILE, lambda old_text: _text_of(spec, as_path(path), old_text))


def save_changes(spec: CarSettings, path: Path, changed: Iterable[str], old_text: str) -> None:
    """Write `old_text` with the settings at these paths changed, or refuse if that isn't `spec`."""
    text = _rewritten(old_text, spec.seen_from(path.parent), changed)
    # As when `tyres.file` supplies a setting that is now meant to be automatic.
    if lost := differences(parse_car(type(spec), text, path), spec).keys() - {"name"}:
        raise InputError(f"{path.name} can't hold this {min(lost)}: edit the file by hand")
    save_toml(path, CAR_FILE, lambda _: text)


def _text_of(spec: CarSettings, path: Path, old_text: str) -> str:
    stored = spec.seen_from(path.parent)
    fresh, comments = settings_as_toml(stored, FORMAT), comments_in(old_text)
    with suppress(InputError, TOMLKitError):
        old = parse_car(type(spec), old_text, path)
        if old_text == settings_as_toml(old.seen_from(path.parent), FORMAT):
            return fresh  # nobody has edited it
        text = with_comments(_rewritten(old_text, stored, differences(old, spec)), comments)
        if parse_car(type(spec), text, path) == spec:
            return text
    return with_comments(fresh, comments)


def _rewritten(text: str, spec: CarSettings, paths: Iterable[str]) -> str:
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
    """As TOML holds it, without the settings that are at their defaults."""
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
