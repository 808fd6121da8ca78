"""A level's whole landscape, as arrays. It needs no OpenGL, so any thread may make it.

What lies on the level's own ground is made each time. What stands round it is kept on disk, since
laying that out takes SciPy and Shapely.
"""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from hairpin.content.bake.cache import track_key
from hairpin.content.caches import SCENERY, baking
from hairpin.content.geometry import GeometryArrays
from hairpin.content.level import Level
from hairpin.content.scenery.faces import Faces, Instances, gather
from hairpin.content.scenery.lamps import Lamps
from hairpin.content.scenery.mesh import Mesh
from hairpin.content.scenery.road_surface import bare_ground, markings, timing_lines, track_ground
from hairpin.content.themes import THEMES, Look
from hairpin.util.arrays import Floats

_FLOOR_DROP = 0.2  # m from a mesh's lowest point to the land that is drawn round it
_MESH_FIELDS = [field.name for field in fields(Mesh)]
_EXACT = "corners", "positions", "corner", "bulbs"  # places, which may be far from the origin


class Landscape(NamedTuple):
    """Round a level with no route there is nothing, so it has only its own ground."""

    buildings: Faces
    ground: Faces
    paint: Faces
    plants: list[Instances]
    lamps: Lamps


def landscape_of(level: Level, look: Look | None = None) -> Landscape:
    """The last result is held: call it while loading, and the renderer only uploads it."""
    look = look or Look()
    return _last_landscape(level.drawing_key, look.theme or level.theme, look.hoardings)


def make_landscape(level: Level, theme: str, hoardings: bool) -> Landscape:
    land, nothing = THEMES[theme].land, gather([])
    if level.is_baked:
        own = track_ground(level, land)
    else:  # a model is drawn as its artist made it
        own = bare_ground(level.ground, land) if level.model is None else nothing
    if not level.has_route:
        return Landscape(nothing, own, nothing, [], Lamps.of([]))
    arrays = _surroundings(level, theme, hoardings)
    return Landscape(
        _faces(arrays, "buildings"),
        gather([own, _faces(arrays, "land")]),
        markings(level) if level.model is None else timing_lines(level),
        [
            Instances(_mesh(arrays, name), *_columns(arrays, name, Instances._fields[1:]))
            for name in (f"plants{n}" for n in range(arrays["plants"]))
        ],
        Lamps(*_columns(arrays, "lamps", Lamps._fields)),
    )


@lru_cache(maxsize=1)
def _last_landscape(drawing_key: tuple[Level, str], theme: str, hoardings: bool) -> Landscape:
    return make_landscape(drawing_key[0], theme, hoardings)


def _surroundings(level: Level, theme: str, hoardings: bool) -> dict[str, Any]:
    """The land, buildings, plants and lamps, as flat arrays with names like "land.corners"."""
    box = None if level.is_baked else _box_round(level)
    barriers = GeometryArrays.of(level.ground, level.barriers)[3:]
    key = SCENERY.key(
        track_key(level.route),
        level.ground.fingerprint,
        *(array.tobytes() for array in barriers),
        (None if box is None else box.tolist(), level.model is None, theme, hoardings),
    )
    if (arrays := SCENERY.fetch(key)) is None:
        boards = "with" if hoardings else "without"
        with baking(f"the {theme} scenery of {level.name!r}, {boards} hoardings,"):
            from hairpin.content.scenery.layout import lay_out

        land, buildings, plants, lamps = lay_out(level, box, THEMES[theme], hoardings)
        parts: dict[str, Any] = {"land": land, "buildings": buildings, "lamps": lamps}
        parts |= {f"plants{n}": group for n, group in enumerate(plants)}
        arrays = {"plants": np.array(len(plants))}
        for name, part in parts.items():
            arrays |= _flatten(name, part._asdict())
        if level.may_be_cached:
            SCENERY.keep(key, arrays)
    return arrays


def _box_round(level: Level) -> Floats:
    """The low and high corners of a box round a mesh level, whose bottom is just below all of it.

    They are rounded, so that the level's copy in a replay has the same box.
    """
    points = level.ground.mesh_vertices
    if level.model is not None:
        points = np.vstack([points, *level.model.bounds])
    box: Floats = np.array([points.min(axis=0) - (0, 0, _FLOOR_DROP), points.max(axis=0)])
    return box.round(2) + 0.0  # which turns -0.0 into 0.0


def _flatten(name: str, columns: Mapping[str, Any]) -> dict[str, Any]:
    """All but places is kept in single precision, which is all that a graphics card takes."""
    arrays: dict[str, Any] = {}
    for field, value in columns.items():
        if isinstance(value, Mesh):
            arrays |= _flatten(name, vars(value))
        else:
            is_exact = field in _EXACT or value.dtype.kind != "f"
            arrays[f"{name}.{field}"] = value if is_exact else value.astype(np.float32)
    return arrays


def _columns(arrays: Mapping[str, Any], name: str, names: Sequence[str]) -> list[Any]:
    found = (arrays[f"{name}.{field}"] for field in names)
    return [array.astype(float) if array.dtype.kind == "f" else array for array in found]


def _mesh(arrays: Mapping[str, Any], name: str) -> Mesh:
    return Mesh(*_columns(arrays, name, _MESH_FIELDS))


def _faces(arrays: Mapping[str, Any], name: str) -> Faces:
    return Faces(_mesh(arrays, name), *_columns(arrays, name, Faces._fields[1:]))
