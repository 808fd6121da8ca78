"""Finding a track by name or path, and choosing its reader."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from hairpin.content.formats.track.csv_file import read_csv
from hairpin.content.formats.track.imported import Imported, Request
from hairpin.content.formats.track.toml_file import read_toml
from hairpin.content.level import Level
from hairpin.content.levels.level_file import LevelSpec, is_level_text, read_level_file
from hairpin.content.track.spec import MAX_WIDTH, MIN_WIDTH, TrackSpec, name_after
from hairpin.content.track.track import Track
from hairpin.util import checks
from hairpin.util.errors import InputError, brief, suggest
from hairpin.util.files.read_write import PathLike, as_path, read_text

MAX_BYTES = 50_000_000
MODEL_SUFFIXES = (".glb", ".gltf", ".obj")
BUILT_IN_FOLDER = Path(__file__).parent / "built_in"
# The settings that say where something is. Run-off, pit lanes, barriers and props keep their size.
_SPAN, _SHAPE = ("start", "end"), ("outline", "centre", "radius")
_PLACES = {
    "points": ("x", "y", "z", "width", "left", "right"),
    "pit_lane": _SPAN,
    "stretches": _SPAN,
    "kerbs": _SPAN,
    "areas": _SHAPE,
    "patches": _SHAPE,
    "barriers": ("points",),
    "props": ("x", "y", "z"),
}
_OWN_PLACES = ("width", "start", "finish", "sectors", "gates")


def _on_demand(module: str, name: str) -> Callable[[str, Request], Imported]:
    """A reader that is imported only when used, because its libraries are slow to load."""
    path = f"hairpin.content.formats.track.{module}"
    return lambda *given: getattr(import_module(path), name)(*given)


_READERS: dict[str, Callable[[str, Request], Imported]] = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".dat", ".xyz"), read_csv),
    **dict.fromkeys((".geojson", ".json"), _on_demand("json_file", "read_json")),
    ".gpx": _on_demand("gpx_file", "read_gpx"),
    **dict.fromkeys((".kml", ".kmz"), _on_demand("kml_file", "read_kml")),
    ".osm": _on_demand("osm_file", "read_osm"),
    ".wkt": _on_demand("wkt_file", "read_wkt"),
    **dict.fromkeys((".yaml", ".yml"), _on_demand("cone_file", "read_cones")),
}


def built_in_tracks() -> list[str]:
    """The names of the tracks that come with hairpin."""
    return sorted(path.stem for path in BUILT_IN_FOLDER.glob("*.toml"))


def track_suffixes() -> tuple[str, ...]:
    """How the names of the files that `load_track` reads may end."""
    return (".toml", *_READERS, *MODEL_SUFFIXES)


def load_track(
    name_or_path: PathLike = "circuit",
    *,
    width: float | None = None,
    scale: float = 1.0,
    closed: bool | None = None,
) -> Level:
    """Load a built-in track by its name, or from a file of any kind that hairpin reads.

    `scale` multiplies the file's positions and widths. `width` and `closed` replace the file's own.
    Whatever had to be guessed is said in the track's `warnings`. A model, or the file that a level
    was saved as, gives that level.

    >>> load_track("oval")
    <Track 'oval': 1611 m, closed>
    """
    scale = checks.number("scale", scale, 1e-6, 1e6)
    width = None if width is None else checks.number("width", width, MIN_WIDTH, MAX_WIDTH)
    if closed not in (None, True, False):
        raise InputError(f"closed must be True, False or None, not {brief(closed)}")
    request, source = Request(_find(name_or_path), width, scale, closed), str(name_or_path)
    suffix = request.path.suffix.lower()
    if suffix not in track_suffixes() and request.path.exists():
        kinds = ", ".join(track_suffixes())
        raise InputError(f"{source}: a track file's name must end in one of {kinds}")
    if options := level_options(request.path, width, scale, closed):
        from hairpin.content.levels.load import open_level  # its readers are slow to import

        return open_level(options, name_or_path)
    text = _read(request.path)
    own = read_toml(text, source) if suffix == ".toml" else None
    try:
        imported = _READERS[suffix](text, request) if own is None else Imported(own)
        track = Track(_specify(imported, request, own is not None))
    except InputError as error:
        scaled = f", at scale {scale:g}" if scale != 1 else ""
        raise InputError(f"{source}{scaled}: {error}") from None
    track.guesses, track.source = imported.guesses, request.path.absolute()
    return track


def level_options(
    path: Path, width: float | None = None, scale: float = 1.0, closed: bool | None = None
) -> LevelSpec | None:
    """Those of a model or of a level's file, with the user's laid over them. None for a track."""
    if path.suffix.lower() in MODEL_SUFFIXES:
        options = LevelSpec(model=str(path.absolute()))
    elif path.suffix.lower() == ".toml" and is_level_text(text := _read(path)):
        options = read_level_file(text, path)
    else:
        return None
    data = options.model_dump(mode="json", exclude_none=True)
    _scale(data, ("route", "width"), scale)
    data["units"] /= scale
    data.update({key: it for key, it in (("width", width), ("closed", closed)) if it is not None})
    if "track" in data:
        _resize(data["track"], scale, None)
    return LevelSpec.from_data(data, str(path))


def _read(path: Path) -> str:
    if path.suffix.lower() != ".kmz":
        return read_text(path, max_bytes=MAX_BYTES)
    from hairpin.content.formats.track.kml_file import unpack_kmz

    return unpack_kmz(path, MAX_BYTES)


def _specify(imported: Imported, request: Request, hand_written: bool) -> TrackSpec:
    """The file's settings, with the user's laid over them."""
    data = {"name": name_after(request.path), **imported.settings}
    if request.closed is not None:
        data["closed"] = request.closed
    if request.scale != 1 or request.width is not None:
        # A TOML file may hold anything, so it is checked first. Any other may be in millimetres
        # or pixels, so it is checked only afterwards.
        if hand_written:
            spec = TrackSpec.from_data(data)
            data = spec.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        _resize(data, request.scale, request.width)
    return TrackSpec.from_data(data)


def _find(name_or_path: PathLike) -> Path:
    path, names = as_path(name_or_path), built_in_tracks()
    if isinstance(name_or_path, str) and name_or_path.lower() in names:
        return BUILT_IN_FOLDER / f"{name_or_path.lower()}.toml"
    if not path.suffix and path.name == name_or_path and not path.is_file():
        raise InputError(
            f"there is no built-in track or file {brief(name_or_path)}: {suggest(path, names)}"
        )
    return path


def _resize(data: dict[str, Any], scale: float, width: float | None) -> None:
    """Scale the layout about the origin, in place, and then use any `width` throughout."""
    _scale(data, _OWN_PLACES, scale)
    for group, fields in _PLACES.items():
        items = data.get(group, [])
        for item in items if isinstance(items, list) else [items]:
            _scale(item, fields, scale)
    if width is not None:
        data["width"] = width
        for point in data["points"]:
            point.update(width=None, left=None, right=None)


def _scale(item: dict[str, Any], fields: tuple[str, ...], scale: float) -> None:
    item.update({field: _times(item[field], scale) for field in fields if field in item})


def _times(value: Any, scale: float) -> Any:
    if isinstance(value, list | tuple):
        return [_times(part, scale) for part in value]
    return None if value is None else value * scale
