"""A level as plain data, for a replay, a sweep's workers or a server's guests.

A track is its settings. Any other level has the key "mesh" among them too, and needs its arrays.
"""

import base64
import json
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hairpin.content.formats.track.toml_file import read_toml, write_toml
from hairpin.content.geometry import GeometryArrays, make_geometry, named_surfaces
from hairpin.content.level import Level
from hairpin.content.route import Route
from hairpin.content.track.spec import TrackSpec
from hairpin.content.track.track import Track
from hairpin.core.ground.surface import Surface
from hairpin.util.errors import InputError
from hairpin.util.limits import MAX_TRIANGLES
from hairpin.util.settings.fields import Settings

_ROWS = [np.dtype(row) for row in ("<3f8", "<3i4", "<1i4", "<3f8", "<1i4", "<2f8")]  # by array
_MOST_BYTES = 3 * MAX_TRIANGLES * _ROWS[0].itemsize  # of one array


class _Mesh(Settings):
    surfaces: tuple[Surface, ...]
    smooth: bool


def level_settings(level: Level) -> dict[str, Any]:
    """All of a level but its arrays, ready for JSON."""
    settings = level.route.spec.model_dump(mode="json", exclude_none=True)
    if not level.is_baked:
        mesh = _Mesh(surfaces=level.ground.surfaces, smooth=level.ground.is_smooth)
        settings["mesh"] = mesh.model_dump(mode="json")
    return settings


def level_arrays(level: Level) -> list[bytes]:
    """Its mesh and barriers, in the order of `GeometryArrays`."""
    arrays = GeometryArrays.of(level.ground, level.barriers)
    return [shuffle(array, row.base) for array, row in zip(arrays, _ROWS, strict=True)]


def assemble_level(
    settings: Mapping[str, Any], surface_names: Sequence[str], packed: Sequence[bytes]
) -> Level:
    """The inverse of the two above. It bakes nothing, and trusts nothing."""
    arrays = GeometryArrays(
        *(unshuffle(data, row) for data, row in zip(packed, _ROWS, strict=True))
    )
    spec = TrackSpec.from_data({key: settings[key] for key in settings if key != "mesh"})
    if "mesh" in settings:
        mesh = _Mesh.from_data(settings["mesh"])
        ground = arrays.ground(mesh.surfaces, mesh.smooth)
        return Level(make_geometry(spec, ground, arrays.barriers()), Route(spec, ground))
    track, ground = Track(spec), arrays.ground(named_surfaces(spec, surface_names))
    track.geometry = make_geometry(spec, ground, arrays.barriers())
    return track


def level_as_data(level: Level) -> dict[str, Any]:
    """A whole level, ready for JSON. A track has no arrays here, since it can be baked again."""
    data = level_settings(level)
    if not level.is_baked:
        data["arrays"] = [base64.b64encode(zlib.compress(a)).decode() for a in level_arrays(level)]
    return data


def level_from_data(data: Mapping[str, Any]) -> Level:
    if "arrays" not in data:
        return Track(TrackSpec.from_data(data))
    packed = [
        zlib.decompressobj().decompress(base64.b64decode(text), _MOST_BYTES)
        for text in data["arrays"]
    ]
    return assemble_level({key: data[key] for key in data if key != "arrays"}, (), packed)


def write_level(level: Level) -> str:
    """A whole level as text: a track's own TOML, or else JSON."""
    return write_toml(level.route.spec) if level.is_baked else json.dumps(level_as_data(level))


def read_level(text: str, source: str) -> Level:
    """`source` names the text in messages."""
    if not text.startswith("{"):
        return Track(TrackSpec.from_data(read_toml(text, source), source))
    try:
        return level_from_data(json.loads(text))
    except (InputError, ValueError, TypeError, RecursionError, zlib.error) as error:
        raise InputError(f"{source}: {error}") from None


def shuffle(rows: Any, dtype: Any) -> bytes:
    """The first byte of every row, then the second, and so on: that compresses far better."""
    table = np.ascontiguousarray(rows, dtype)
    return table.view(np.uint8).reshape(len(table), table[:1].nbytes).T.tobytes()


def unshuffle(data: bytes, row: np.dtype[Any]) -> Any:
    if len(data) % row.itemsize:
        raise InputError("one of a level's arrays ends in the middle of a row")
    return np.frombuffer(np.frombuffer(data, np.uint8).reshape(row.itemsize, -1).T.tobytes(), row)
