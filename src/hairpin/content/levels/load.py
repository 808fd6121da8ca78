"""`load_level`: a model from Blender or the like, to race on."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hairpin.content.axes import Axes
from hairpin.content.caches import ROUTES, baking
from hairpin.content.formats.ground.materials import Choices, listed
from hairpin.content.formats.model.load import SUFFIXES, load_model, naming
from hairpin.content.geometry import USUAL_PROPS
from hairpin.content.level import Level
from hairpin.content.levels import markers
from hairpin.content.levels.level_file import LEFT_OUT, LevelSpec, axes_settings
from hairpin.content.levels.mesh_level import MeshLevel
from hairpin.content.levels.solid import Solid
from hairpin.content.model import Model
from hairpin.content.track.spec import MAX_COORDINATE, MAX_POINTS, TrackSpec, name_after
from hairpin.util import checks
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike, as_path

if TYPE_CHECKING:
    from hairpin.util.arrays import Floats

_EXPORTED_PROPS = "solid.cone", "solid.box"  # as `track.save` names them


def load_level(
    path: PathLike,
    *,
    route: str | ArrayLike | Level | None = None,
    width: float | None = None,
    closed: bool = True,
    surfaces: Choices | None = None,
    axes: Axes | str = "gltf",
    smooth: bool = False,
) -> Level:
    """A .glb, .gltf or .obj file to race on. It goes wherever a track does.

    `route` is the name of a curve in the file, rows of `(x, y)` or `(x, y, z)`, or a track. Rows
    may be rough: the route is moved onto the road, and round whatever is in its way. With none, a
    curve named "route" is used, or else the road is traced. The road's edges are found in the mesh,
    unless `width` is given. `surfaces`, `axes` and `smooth` are as for `load_ground`.
    """
    if as_path(path).suffix.lower() not in SUFFIXES:
        raise InputError(
            f"{path}: a level's name must end in .glb, .gltf or .obj; load_track opens a .toml"
        )
    if not isinstance(surfaces, Mapping | None):
        raise InputError(f"surfaces must be a dict of {{material: surface}}, not {brief(surfaces)}")
    options = {
        "model": str(as_path(path).absolute()),
        "width": width,
        "closed": closed,
        "smooth": smooth,
        "surfaces": {key: LEFT_OUT if it is None else it for key, it in (surfaces or {}).items()},
    }
    return open_level(LevelSpec.from_data(options | axes_settings(axes) | _route(route)), path)


def open_level(options: LevelSpec, source: PathLike) -> MeshLevel:
    """`source` is the file that the options came from: the model, or a level's own file."""
    model, solid = open_model(options, source)
    with naming(source):
        return build_level(options, model, solid, as_path(source))


def open_model(options: LevelSpec, source: PathLike) -> tuple[Model, Solid]:
    is_model = Path(options.model) == as_path(source).absolute()
    try:
        model = load_model(source if is_model else options.model, options.model_axes)
    except InputError as error:
        raise error if is_model else InputError(f"{source}: {error}") from None
    model = model.without(lambda part: part.name in _EXPORTED_PROPS)
    with naming(source):
        return model, Solid(model, options.choices, options.smooth)


def build_level(options: LevelSpec, model: Model, solid: Solid, source: Path) -> MeshLevel:
    triggers, props = markers.find_triggers(model), markers.find_props(model, USUAL_PROPS)
    settings, clear, notes = _cached_layout(options, model, solid)
    settings["props"] = [*settings.get("props", ()), *props]
    settings["name"] = name_after(source) if options.name is None else options.name
    settings |= options.model_dump(include={"theme", "time_of_day"}, exclude_defaults=True)
    level = MeshLevel(TrackSpec.from_data(settings), solid.ground, clear=clear)
    if solid.unnamed:
        notes += (f"taking {listed(solid.unnamed)} as tarmac: name them in `surfaces` to choose",)
    level.model, level.triggers, level.options = model, triggers, options
    level.source, level.guesses = source.absolute(), notes
    return level


def _route(route: object) -> dict[str, Any]:
    if route is None or isinstance(route, str):
        return {"curve": route}
    if isinstance(route, Level):
        return {"track": route.route.spec}
    rows = checks.numbers("route", route, MAX_COORDINATE)
    if rows.ndim != 2 or rows.shape[1] not in (2, 3) or not 2 <= len(rows) <= MAX_POINTS:
        raise InputError(
            f"route must be a curve's name, a track, or 2 to {MAX_POINTS:,} rows of (x, y) or "
            f"(x, y, z), not an array of shape {rows.shape}"
        )
    return {"route": rows.tolist()}


def _cached_layout(
    options: LevelSpec, model: Model, solid: Solid
) -> tuple[dict[str, Any], "Floats", tuple[str, ...]]:
    """The route's settings, its clear widths, and what had to be guessed."""
    start, gantry = markers.find_start(model), markers.find_gantry(model)
    inputs = (
        options.model_dump(include={"closed", "reverse", "width", "curve", "route", "track"}),
        {name: rows.tolist() for name, rows in model.curves.items()},
        start and start.transform.tolist(),
        None if gantry is None else gantry.tolist(),
    )
    key = ROUTES.key(solid.digest(), inputs)
    if (arrays := ROUTES.fetch(key)) is None:
        with baking("its route"):
            from hairpin.content.levels.layout import lay_out

        spec, clear, notes = lay_out(solid.terrain, model, options)
        text = json.dumps(spec.model_dump(mode="json", exclude_defaults=True)).encode()
        arrays = {
            "spec": np.frombuffer(text, np.uint8),
            "clear": clear,
            "notes": np.array(notes, str),
        }
        ROUTES.keep(key, arrays)
    return json.loads(arrays["spec"].tobytes()), arrays["clear"], tuple(arrays["notes"].tolist())
