"""Chooses a track's writer by the file's name."""

from collections.abc import Callable

from hairpin.content.export.map import write_svg
from hairpin.content.export.model import write_glb, write_gltf
from hairpin.content.export.table import write_csv
from hairpin.content.formats.track.toml_file import FORMAT
from hairpin.content.level import Level
from hairpin.content.track.spec import TrackSpec
from hairpin.util.errors import InputError
from hairpin.util.files.outputs import Kind, Output, check_outputs, matching, save_file
from hairpin.util.files.text import PathLike, as_path
from hairpin.util.settings.toml_saving import comments_in, holding, save_toml, with_comments

TRACK_FILE = Kind("a track's file", holding(TrackSpec.model_fields, FORMAT, needed="points"))
SVG_START = rb'<svg xmlns="[^"]*" data-format='  # of whatever is drawn on a `Map`
_TABLE = Kind("a centre line that hairpin exported", matching(rb"# format: \d+\r?\n# closed: "))
_MAP = Kind("a track's map", matching(SVG_START, rb"</text>\s*</svg>\s*"))
_MODEL = Kind(
    "a track's model", matching(rb'(glTF|\{).{,200}"extras": ?\{"format": ?\d+, ?"name":')
)
_EXPORTS: dict[str, tuple[Kind, Callable[[Level], str | bytes]]] = {
    ".csv": (_TABLE, write_csv),
    ".glb": (_MODEL, write_glb),
    ".gltf": (_MODEL, write_gltf),
    ".svg": (_MAP, write_svg),
}
SUFFIXES = (".toml", *_EXPORTS)


def track_kind(path: PathLike) -> Kind:
    suffix = as_path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: a saved track's name must end in one of {', '.join(SUFFIXES)}")
    return _EXPORTS[suffix][0] if suffix in _EXPORTS else TRACK_FILE


def check_track_output(path: PathLike, source: PathLike | None, label: str = "saving") -> None:
    """An export holds less than its source does, so only a TOML file may be saved back."""
    kind = track_kind(path)
    check_outputs({label: Output(path, kind)}, [] if kind is TRACK_FILE else [source])


def save_track(track: Level, path: PathLike) -> None:
    check_track_output(path, track.source)
    if export := _EXPORTS.get(as_path(path).suffix.lower()):
        kind, write = export
        save_file(path, kind, write(track))
    else:
        from hairpin.content.export.comments import (
            rewritten,  # here, since tomlkit is slow to import
        )

        save_toml(
            path,
            TRACK_FILE,
            lambda old: with_comments(rewritten(old, track.route.spec), comments_in(old)),
        )
