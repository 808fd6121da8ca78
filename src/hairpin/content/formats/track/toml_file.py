"""hairpin's own track file, which holds a `TrackSpec` exactly. Rewriting it keeps its comments."""

from collections.abc import MutableMapping
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Array

from hairpin.content.track.spec import MAX_FEATURES, MAX_POINTS, TrackSpec
from hairpin.core.ground.surface import SURFACES
from hairpin.util.errors import InputError
from hairpin.util.settings.toml_file import comments_in, folded, parse_toml, respelt, with_comments

FORMAT = 1
_MOST_PLACES = MAX_POINTS + 3 * MAX_FEATURES  # areas, patches and props have an x too

MOST_POINTS = 1000  # tomlkit takes seconds over more, so the comments are moved to the top


def read_toml(text: str, source: str) -> dict[str, Any]:
    """Return a track's settings. `source` names the text in messages."""
    # Parsing a million points takes many seconds, and counting them next to none.
    if (places := text.replace(" ", "").lower().count("x=")) > _MOST_PLACES:
        raise InputError(f"{source}: it has {places:,} points, and the limit is {MAX_POINTS:,}")
    data = parse_toml(text, source, kind="track", newest=FORMAT)
    try:
        settings: dict[str, Any] = respelt(TrackSpec, data)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    _respell_surfaces(settings)
    return settings


def _respell_surfaces(settings: dict[str, Any]) -> None:
    """Let "Gravel" mean "gravel", unless the file has a surface of exactly that name."""
    names = [*SURFACES, *(str(own.get("name")) for own in _tables(settings.get("surfaces")))]
    known = {folded(name): name for name in names}
    groups = ("runoff", "stretches", "areas", "patches")
    for table in [settings, *(one for group in groups for one in _tables(settings.get(group)))]:
        for key in ("surface", "runoff_surface"):
            if isinstance(name := table.get(key), str) and name not in names:
                table[key] = known.get(folded(name), name)


def _tables(value: object) -> list[dict[str, Any]]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]


def write_toml(spec: TrackSpec) -> str:
    """Return the text of a track's file. Most settings at their defaults are left out."""
    data = spec.model_dump(mode="json", exclude_defaults=True)
    points = data.pop("points")
    tables = {key: data.pop(key) for key in list(data) if _is_table(data[key])}
    always = spec.model_dump(include={"name", "closed", "width"})
    head = tomlkit.dumps({"format": FORMAT, **always, **data})
    # Points are only numbers, and tomlkit takes seconds over thousands of them.
    rows = (", ".join(f"{key} = {value!r}" for key, value in point.items()) for point in points)
    body = "".join(f"    {{ {row} }},\n" for row in rows)
    return f"{head}\npoints = [\n{body}]\n\n{tomlkit.dumps(tables)}".rstrip() + "\n"


def _is_table(value: object) -> bool:
    return isinstance(value[0] if isinstance(value, list) and value else value, dict)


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
