"""Tracks in well-known text (WKT): alone, or in a table's column, as My Maps and QGIS export it."""

import csv
import re
from collections.abc import Iterator

import numpy as np

from hairpin.content.formats.track import map_lines
from hairpin.content.formats.track.imported import (
    Imported,
    Request,
    centre_line,
    check_point_count,
    look_like_degrees,
)
from hairpin.content.formats.track.map_lines import MapLine
from hairpin.content.track.spec import MAX_COORDINATE, MAX_POINTS
from hairpin.util.errors import InputError

# Shapely's reader is not used, since collections nested deeply enough overflow its stack.
_GEOMETRY = re.compile(
    r"(LINESTRING|LINEARRING|POLYGON|POINT)\s*+(ZM|Z|M)?\s*+(\([-+\d\s.,e()]*\))", re.IGNORECASE
)
_POINTS = re.compile(r"(\(\s*+)?\(([^()]*)\)")  # with the bracket before it, if it is a first ring
_STAND_IN = re.compile("\0(\\d+)")


def read_wkt(text: str, request: Request) -> Imported:
    """The road among the file's lines and outlines, or else through its points."""
    lines, dots = [], []
    for (kind, dimensions, body), tags in _geometries(text):
        for first_ring, listed in _POINTS.findall(body):
            points = [point.split() for point in listed.split(",")]
            if dimensions.upper() == "M":  # a measure, and no height
                points = [point[:2] for point in points]
            if kind.upper() == "POINT":
                dots.extend(points)
            elif first_ring or kind.upper() != "POLYGON":
                lines.append(MapLine(map_lines.positions(points), tags))
    if not lines and len(dots) < 3:
        raise InputError("it has no LINESTRING or POLYGON of numbers to make a track of")
    places = (np.vstack([line.points for line in lines]) if lines else map_lines.positions(dots))[
        :, :2
    ]
    check_point_count(len(places))
    if not (np.abs(places) <= MAX_COORDINATE).all():
        raise InputError(f"its points must be within {MAX_COORDINATE:,.0f} m of the origin")
    if look_like_degrees(places):
        return (
            map_lines.from_lines(lines, request)
            if lines
            else map_lines.through_points(dots, request, "LINESTRING")
        )
    road, guesses = map_lines.road_in_metres(
        lines or [MapLine(map_lines.positions(dots), {})], request
    )
    columns = dict(zip("xyz" if np.isfinite(road).all() else "xy", road.T, strict=False))
    return centre_line(columns, request, None, ["its positions were taken as metres", *guesses])


def _geometries(text: str) -> Iterator[tuple[tuple[str, ...], map_lines.Tags]]:
    """Each geometry's three parts, with the other cells of its row under their headings."""
    if text.count("(") > 2 * MAX_POINTS or text.count(",") > 10 * MAX_POINTS:
        raise InputError(f"it holds far more than the limit of {MAX_POINTS:,} points")
    found: list[tuple[str, ...]] = []

    def stand_in(geometry: re.Match[str]) -> str:
        if geometry[3].count("(") > geometry[3].count(")"):
            raise InputError(f"a {geometry[1].upper()} is cut short, or holds more than numbers")
        found.append(geometry.groups(""))
        return f"\0{len(found) - 1}"

    # A geometry is often longer than the csv module allows a cell to be.
    rows = _GEOMETRY.sub(stand_in, text).strip().splitlines(keepends=True) or [""]
    first = next((n for n, row in enumerate(rows) if "\0" in row), 0)
    delimiter = max(",;\t", key="".join(rows[: first + 1]).count)
    header, begun = list[str](), False
    try:
        for cells in csv.reader(rows, delimiter=delimiter):
            numbers = _STAND_IN.findall(" ".join(cells))
            begun |= bool(numbers)
            if not begun and sum(map(bool, cells)) >= sum(map(bool, header)):  # below any titles
                header = cells
            tags = map_lines.tags_of(dict(zip(header, cells, strict=False))) if numbers else {}
            yield from ((found[int(number)], tags) for number in numbers)
    except csv.Error as error:
        raise InputError(f"this is not CSV: {error}") from None
