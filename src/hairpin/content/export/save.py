"""Saves a track as TOML, CSV, glTF or SVG, by the file's name."""

import math
from collections.abc import Callable

import numpy as np

from hairpin.content.export.map import write_svg
from hairpin.content.export.model import write_glb, write_gltf
from hairpin.content.formats.track.toml_file import FORMAT, rewritten
from hairpin.content.level import Level
from hairpin.content.track.spec import MAX_POINTS, TrackSpec
from hairpin.util.errors import InputError
from hairpin.util.files.outputs import Kind, Output, check_outputs, matching, save_file
from hairpin.util.files.read_write import PathLike, as_path
from hairpin.util.settings.toml_file import comments_in, holding, save_toml, with_comments

TRACK_FILE = Kind("a track's file", holding(TrackSpec.model_fields, FORMAT, needed="points"))
SVG_START = rb'<svg xmlns="[^"]*" data-format='  # of whatever is drawn on a `Map`
_TABLE = Kind("a centre line that hairpin exported", matching(rb"# format: \d+\r?\n# closed: "))
_MAP = Kind("a track's map", matching(SVG_START, rb"</text>\s*</svg>\s*"))
_MODEL = Kind(
    "a track's model", matching(rb'(glTF|\{).{,200}"extras": ?\{"format": ?\d+, ?"name":')
)
_CSV_FORMAT = 1
_COLUMNS = "x_m,y_m,z_m,w_tr_right_m,w_tr_left_m,banking_deg"
_SPACING = 1.0  # m between a CSV file's rows
_LEAST_STEPS = 500  # so that a model-sized track keeps its shape


def write_csv(track: Level) -> str:
    """A row about every metre of the centre line, in the direction of travel."""
    steps = min(max(math.ceil(track.length / _SPACING), _LEAST_STEPS), MAX_POINTS - 1)
    distance = np.linspace(0, track.length, steps + (not track.closed), endpoint=not track.closed)
    left, right = track.widths(distance)
    table = np.column_stack(
        [track.point(distance), right, left, np.degrees(track.banking(distance))]
    )
    rows = (",".join(f"{value:z.6f}" for value in row) for row in table.tolist())
    head = (f"# format: {_CSV_FORMAT}", f"# closed: {str(track.closed).lower()}", _COLUMNS)
    return "\n".join([*head, *rows, ""])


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
        save_toml(
            path,
            TRACK_FILE,
            lambda old: with_comments(rewritten(old, track.route.spec), comments_in(old)),
        )
