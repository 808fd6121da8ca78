"""The files that a racing line is saved as."""

import html

from hairpin.content.export.save import SVG_START
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError
from hairpin.util.files.outputs import Kind, Output, matching
from hairpin.util.files.read_write import PathLike, as_path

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


def as_csv(table: Floats) -> str:
    """`table` has the `COLUMNS`."""
    row = "{:.6f},{:.6f},{:.4f},{:.7f}" + ",{:.4f}" * 6
    return "\n".join([COLUMNS, *(row.format(*values) for values in table.tolist()), ""])


def as_html(name: str, svg: str) -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>Racing line: {html.escape(name, quote=False)}</title>\n"
        "<style>svg { display: block; margin: auto; max-width: 100%; height: auto }</style>\n"
        f"{svg}</html>\n"
    )
