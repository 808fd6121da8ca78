"""hairpin's own track file, which holds a `TrackSpec` exactly."""

from typing import Any

from hairpin.content.track.spec import MAX_FEATURES, MAX_POINTS, TrackSpec
from hairpin.core.ground.surface import SURFACES
from hairpin.util.errors import InputError
from hairpin.util.settings.spelling import folded, respelt
from hairpin.util.settings.toml_file import parse_toml

FORMAT = 1
_MOST_PLACES = MAX_POINTS + 3 * MAX_FEATURES  # areas, patches and props have an x too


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
    import tomlkit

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
