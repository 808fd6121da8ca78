"""A level as plain data, for a replay, a sweep's workers or a server's guests.

A track is its settings. Any other level has the key "mesh" among them too, and needs its arrays.
What is drawn for it goes separately, as a .glb file with its textures inside.
"""

import base64
import json
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import Field

from hairpin.content.formats.model.glb_writer import write_glb
from hairpin.content.formats.model.load import LIMITS, read_glb
from hairpin.content.formats.track.toml_file import read_toml, write_toml
from hairpin.content.geometry import GeometryArrays, make_geometry, named_surfaces
from hairpin.content.level import Level, LevelTrigger
from hairpin.content.levels.mesh_level import MeshLevel
from hairpin.content.model import Model
from hairpin.content.track.spec import MAX_FEATURES, TrackSpec
from hairpin.content.track.track import Track
from hairpin.core.ground.surface import Surface
from hairpin.util.errors import InputError
from hairpin.util.limits import MAX_TRIANGLES
from hairpin.util.settings.fields import Settings

_ROWS = [np.dtype(row) for row in ("<3f8", "<3i4", "<1i4", "<3f8", "<1i4", "<2f8")]  # by array
_MOST_BYTES = 3 * MAX_TRIANGLES * _ROWS[0].itemsize  # of one array
_WIDTHS = np.dtype("<2f8")
_MOST_WIDTHS = 10_000_000  # bytes: more than the longest route has


class _Mesh(Settings):
    surfaces: tuple[Surface, ...]
    smooth: bool
    triggers: tuple[LevelTrigger, ...] = Field((), max_length=MAX_FEATURES)
    clear: str | None = None  # the widths of the clear road, in base 64


def level_settings(level: Level) -> dict[str, Any]:
    """All of a level but its arrays, ready for JSON."""
    settings = level.route.spec.model_dump(mode="json", exclude_none=True)
    if isinstance(level, MeshLevel):
        mesh = _Mesh(
            surfaces=level.ground.surfaces,
            smooth=level.ground.is_smooth,
            triggers=level.triggers,
            clear=None if level.clear is None else _as_text(shuffle(level.clear, _WIDTHS.base)),
        )
        settings["mesh"] = mesh.model_dump(mode="json")
    return settings


def level_arrays(level: Level) -> list[bytes]:
    """Its mesh and barriers, in the order of `GeometryArrays`."""
    arrays = GeometryArrays.of(level.ground, level.barriers)
    return [shuffle(array, row.base) for array, row in zip(arrays, _ROWS, strict=True)]


def assemble_level(
    settings: Mapping[str, Any],
    surface_names: Sequence[str],
    packed: Sequence[bytes],
    model: Model | None = None,
) -> Level:
    """The inverse of the two above. It bakes nothing, and trusts nothing."""
    arrays = GeometryArrays(
        *(unshuffle(data, row) for data, row in zip(packed, _ROWS, strict=True))
    )
    spec = TrackSpec.from_data({key: settings[key] for key in settings if key != "mesh"})
    if "mesh" in settings:
        mesh = _Mesh.from_data(settings["mesh"])
        ground = arrays.ground(mesh.surfaces, mesh.smooth)
        widths = None if mesh.clear is None else _from_text(mesh.clear, _MOST_WIDTHS)
        clear = None if widths is None else unshuffle(widths, _WIDTHS)
        level = MeshLevel(spec, ground, clear=clear, barriers=arrays.barriers())
        level.model, level.triggers = model, mesh.triggers
        return level
    track, ground = Track(spec), arrays.ground(named_surfaces(spec, surface_names))
    track.geometry = make_geometry(spec, ground, arrays.barriers())
    return track


def level_as_data(level: Level) -> dict[str, Any]:
    """A whole level, but for its model, ready for JSON. A track has no arrays: it is baked."""
    data = level_settings(level)
    if not level.is_baked:
        data["arrays"] = [_as_text(array) for array in level_arrays(level)]
    return data


def level_from_data(data: Mapping[str, Any]) -> Level:
    if "arrays" not in data:
        return Track(TrackSpec.from_data(data))
    packed = [_from_text(text, _MOST_BYTES) for text in data["arrays"]]
    model = read_glb(_from_text(data["model"], LIMITS.bytes)) if "model" in data else None
    settings = {key: data[key] for key in data if key not in ("arrays", "model")}
    return assemble_level(settings, (), packed, model)


def write_level(level: Level) -> str:
    """A whole level as text: a track's own TOML, or else JSON."""
    if level.is_baked:
        return write_toml(level.route.spec)
    looks = {"model": _as_text(write_glb(level.model))} if level.model else {}
    return json.dumps(level_as_data(level) | looks)


def read_level(text: str, source: str) -> Level:
    """`source` names the text in messages."""
    if not text.startswith("{"):
        return Track(TrackSpec.from_data(read_toml(text, source), source))
    try:
        return level_from_data(json.loads(text))
    except (InputError, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{source}: {error}") from None


def _as_text(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()


def _from_text(text: str, most: int) -> bytes:
    try:
        return zlib.decompressobj().decompress(base64.b64decode(text), most)
    except (ValueError, zlib.error) as error:
        raise InputError(f"one of a level's arrays is damaged: {error}") from None


def shuffle(rows: Any, dtype: Any) -> bytes:
    """The first byte of every row, then the second, and so on: that compresses far better."""
    table = np.ascontiguousarray(rows, dtype)
    return table.view(np.uint8).reshape(len(table), table[:1].nbytes).T.tobytes()


def unshuffle(data: bytes, row: np.dtype[Any]) -> Any:
    if len(data) % row.itemsize:
        raise InputError("one of a level's arrays ends in the middle of a row")
    return np.frombuffer(np.frombuffer(data, np.uint8).reshape(row.itemsize, -1).T.tobytes(), row)
