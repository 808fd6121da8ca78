"""Saving a racing line, in the form that the file's name asks for."""

import html
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from hairpin.content.export.save import SVG_START
from hairpin.util.errors import InputError
from hairpin.util.files.outputs import Kind, Output, check_outputs, matching, save_file
from hairpin.util.files.text import PathLike, as_path

if TYPE_CHECKING:
    from hairpin.content.racing_line.result import RacingLine

COLUMNS = (
    "x_m,y_m,distance_m,curvature_per_m,speed_m_per_s,acceleration_m_per_s2,"
    "time_s,z_m,track_distance_m,offset_m"
)
_KINDS = {
    ".csv": Kind("a racing line's table", matching(COLUMNS.encode())),
    ".svg": Kind("a racing line's plot", matching(SVG_START, rb"/>\s*</svg>\s*")),
    ".html": Kind("a racing line's page", matching(rb"<!doctype html>.{,200}<title>Racing line: ")),
}


def line_output(path: PathLike) -> Output:
    kind = _KINDS.get(as_path(path).suffix.lower())
    if kind is None:
        raise InputError(f"{path}: a line is saved as .csv, .svg or .html")
    return Output(path, kind)


def save_line(line: "RacingLine", path: PathLike) -> None:
    output = line_output(path)
    check_outputs({"saving": output}, [line.track.source])
    save_file(*output, _WRITERS[as_path(path).suffix.lower()](line))


def _as_csv(line: "RacingLine") -> str:
    x, y, z = line.points.T
    motion = line.distance, line.curvature, line.speed, line.acceleration, line.time
    table = np.column_stack([x, y, *motion, z, line.track_distance, line.offset])
    row = "{:.6f},{:.6f},{:.4f},{:.7f}" + ",{:.4f}" * 6
    return "\n".join([COLUMNS, *(row.format(*values) for values in table.tolist()), ""])


def _as_svg(line: "RacingLine") -> str:
    from hairpin.content.racing_line.plot import plot_line

    return plot_line(line)


def _as_html(line: "RacingLine") -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>Racing line: {html.escape(line.track.name, quote=False)}</title>\n"
        "<style>svg { display: block; margin: auto; max-width: 100%; height: auto }</style>\n"
        f"{_as_svg(line)}</html>\n"
    )


_WRITERS: dict[str, Callable[["RacingLine"], str]] = {
    ".csv": _as_csv,
    ".svg": _as_svg,
    ".html": _as_html,
}
