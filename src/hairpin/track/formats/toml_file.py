"""hairpin's own track file, which holds a `TrackSpec` exactly."""

from typing import Any

from hairpin.base.toml_file import parse_toml
from hairpin.track.spec import TrackSpec

FORMAT = 1


def read_toml(text: str, source: str) -> dict[str, Any]:
    """Return a track's settings. `source` names the text in messages."""
    return parse_toml(text, source, kind="track", newest=FORMAT)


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
