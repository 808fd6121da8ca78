"""Tracks in tables: a centre line, a pair of edges, or latitudes and longitudes."""

import re

import numpy as np

from hairpin.content.formats.track import headings
from hairpin.content.formats.track.columns import Table, read_table
from hairpin.content.formats.track.cone_table import rows_of_cones
from hairpin.content.formats.track.edges import between_edges
from hairpin.content.formats.track.imported import (
    Imported,
    Request,
    centre_line,
    find_ends,
    look_like_degrees,
)
from hairpin.content.formats.track.rows import (
    edge_of,
    one_lap,
    only_rows,
    points_of,
    thinned,
    widths_of,
)
from hairpin.content.tracing import polyline
from hairpin.content.track.spec import MAX_BANKING, MAX_COORDINATE, MAX_HEIGHT, MAX_WIDTH, MIN_WIDTH
from hairpin.core.math import portable
from hairpin.util.errors import InputError

_UNNAMED = {
    3: "x, y and height",
    5: "x, y, right width, left width and banking",
    6: "the right edge's x, y and z, then the left's",
}
_CLOSED = re.compile(r'^"?# *closed: *(true|false)', re.IGNORECASE | re.MULTILINE)
_FORMAT, _NEWEST = re.compile(r'^"?# format: (\d{1,9})\b', re.MULTILINE), 1
_HEAD = 1_000  # characters, in which those two comments stand
_WKT = re.compile(
    r"(LINESTRING|POLYGON|POINT) ?(ZM?|M)? ?\(+ ?-?\d[\d.]{0,30} +-?\d", re.IGNORECASE
)
_HEAD_WITH_TITLES = 20_000
_WALL = 0.4  # a mean slope that no road has
_NOTABLE_BANKING = 2.0  # degrees


def read_csv(text: str, request: Request) -> Imported:
    """Read a table of any of these kinds, which its headings or its shape tell apart."""
    if (version := _FORMAT.search(text, 0, _HEAD)) and int(version[1]) > _NEWEST:
        raise InputError(f"it has format {version[1]}: upgrade hairpin to open it")
    if _WKT.search(text, 0, _HEAD_WITH_TITLES):
        from hairpin.content.formats.track.wkt_file import read_wkt

        return read_wkt(text, request)
    table = read_table(text)
    if cones := rows_of_cones(text, table):
        from hairpin.content.formats.track.cone_file import from_cones

        guesses = ["its blue cones were taken as the left edge"]
        if spare := len(table.lines) - sum(map(len, cones)):
            guesses.append(f"rows that are neither blue nor yellow were left out: {spare} in all")
        return from_cones(*cones, request, guesses, sided=True)
    guesses = _check_kind(table, request)
    guesses.extend(f"the {name} column is empty, and was left out" for name in table.empty)
    if _is_in_degrees(table):
        table = _as_degrees(table, guesses)
    if "latitude" in table.columns:
        return _from_degrees(table, request, guesses)
    stated = _CLOSED.search(text, 0, _HEAD)
    if not stated and _has_y_up(table):
        x, y, z = points_of(table).T
        table = table._replace(columns=table.columns | {"x": x, "y": -z, "z": y})
        guesses.append(
            "y looks like height, and was taken as that, with -z as north, as in Godot and glTF: "
            "if the track is mirrored, as from Unity, negate z"
        )
    if not stated and table.columns.keys() <= {"x", "y", "z"}:
        from hairpin.content.formats.track.noisy_log import from_log

        _check_ranges(table, request)
        if smoothed := from_log(points_of(table)[:, : len(table.columns)], request, guesses):
            return smoothed
    return _from_metres(table, request, guesses, stated[1].lower() == "true" if stated else None)


def _from_metres(
    table: Table, request: Request, guesses: list[str], known: bool | None
) -> Imported:
    """`known` is whether the file says it is closed. One that says is exact, and is kept whole."""
    kept, closed, doubts = find_ends(points_of(table), request, known)
    table = only_rows(table, kept)
    if known is None and request.closed is not False and (lap := one_lap(table, request)):
        extra = len(table.lines) - len(lap.lines)
        table, closed = lap, True
        doubts = [f"the last {extra:,} points go over the lap again, and were dropped"]
    if "right x" in table.columns:
        columns, said = between_edges(edge_of(table, "right"), edge_of(table, "left"), closed)
        table = table._replace(columns=columns)
        guesses.extend(said)
    elif "banking_deg" in table.columns:
        table = _with_banking(table, guesses)
    _check_ranges(table, request)
    if known is None:
        table = only_rows(table, thinned(table, request, closed))
    if request.width is None and table.columns.keys() == {"x", "y"}:
        doubts.append("x and y alone were taken as the road's middle: a race line is not a track")
    return centre_line(table.columns, request, closed, [*guesses, *doubts])


def _check_kind(table: Table, request: Request) -> list[str]:
    """Refuse a racing line, and say how columns with no header were taken."""
    if table.header is None:
        meaning = _UNNAMED.get(len(table.columns))
        return [f"there is no header, so the columns were taken as {meaning}"] if meaning else []
    has_edges = {"width", "left", "left x"} & table.columns.keys()
    if has_edges or "x" not in table.columns or not headings.plans_speed(table.header):
        return []
    if request.width is None:
        raise InputError(
            "this is a race line, not a track: it gives speeds or curvature, and no widths. Open "
            "the track's centre line instead, or give --width to lay a road along this line"
        )
    return ["this is a race line, so the road follows it and not the real track's middle"]


def _is_in_degrees(table: Table) -> bool:
    if "x" not in table.columns or table.units["x"] or len(table.lines) < 3:
        return False
    return look_like_degrees(points_of(table)[:, :2])


def _has_y_up(table: Table) -> bool:
    """Whether the road would climb walls if z were its height, and not if y were."""
    if not {"x", "z"} <= table.columns.keys():
        return False
    x, y, z = np.diff(points_of(table), axis=0).T
    by_z, by_y = (
        np.abs(up).sum() > _WALL * portable.hypot(x, across).sum()
        for up, across in ((z, y), (y, z))
    )
    return bool(by_z and not by_y)


def _as_degrees(table: Table, guesses: list[str]) -> Table:
    """A map program's x is longitude. In a bare list, latitude comes first if it can."""
    x, y = (np.abs(table.columns[axis]).max() for axis in "xy")
    order = ("latitude", "longitude")[:: -1 if x > 90 or (table.header and y <= 90) else 1]
    guesses.append(
        f"the positions look like degrees, and were taken as {order[0]}, then {order[1]}: "
        "head the columns lat and lon, or x_m and y_m, to be sure"
    )
    names = dict(zip("xy", order, strict=True))
    return table._replace(columns={names.get(key, key): it for key, it in table.columns.items()})


def _from_degrees(table: Table, request: Request, guesses: list[str]) -> Imported:
    from hairpin.content.formats.track.geographic import from_degrees

    _check_ranges(table, request)
    columns, widths = table.columns, widths_of(table)
    settings = {}
    if widths is not None and request.width is None:  # smoothing moves the points from their rows
        settings["width"] = float(np.median(widths))
        request = request._replace(width=settings["width"])
        if np.ptp(widths) > 0:
            guesses.append(f"the road has the file's median width, {request.width:g} m, throughout")
    timed = table.header is not None and headings.is_timed(table.header)
    made = from_degrees(
        columns["latitude"], columns["longitude"], columns.get("z"), request, timed=timed
    )
    return Imported(made.settings | settings, (*guesses, *made.guesses))


def _with_banking(table: Table, guesses: list[str]) -> Table:
    """Settle the banking's unit if the file gives none, and question its sign if that looks odd."""
    x, y, banking = (table.columns[name] for name in ("x", "y", "banking_deg"))
    if not table.units["banking_deg"] and banking.any():
        in_radians = np.abs(banking).max() < np.radians(MAX_BANKING)
        if in_radians and table.header is not None:
            raise InputError(
                f"line {table.header.line}: the banking may be in degrees or radians: "
                "head its column banking_deg or banking_rad"
            )
        guesses.append(f"the banking was taken to be in {'radians' if in_radians else 'degrees'}")
        banking = np.degrees(banking) if in_radians else banking
    turns = polyline.turns(np.column_stack([x, y]))
    # A left turn is positive, and a road that leans into it has its left edge lower.
    if portable.dot(turns, banking[1:-1]) > _NOTABLE_BANKING * np.abs(turns).sum():
        guesses.append(
            "the road leans out of its corners: positive banking raises the left edge, "
            "so if the file means the opposite, negate that column"
        )
    return table._replace(columns=table.columns | {"banking_deg": banking})


def _check_ranges(table: Table, request: Request) -> None:
    """Check now what `TrackSpec` would, while the file's line numbers are known."""
    lengths = {"x": (-MAX_COORDINATE, MAX_COORDINATE), "y": (-MAX_COORDINATE, MAX_COORDINATE)}
    lengths["z"] = (-MAX_HEIGHT, MAX_HEIGHT)
    if request.width is None:
        lengths |= {
            "width": (MIN_WIDTH, MAX_WIDTH),
            "left": (0, MAX_WIDTH),
            "right": (0, MAX_WIDTH),
        }
    angles = {"banking_deg": MAX_BANKING, "latitude": 90, "longitude": 360}
    for name, column in table.columns.items():
        if name in lengths:
            (low, high), values, unit = lengths[name], column * request.scale, "m"
        elif name in angles:
            low, high, values, unit = -angles[name], angles[name], column, "degrees"
        else:
            continue
        for index in np.flatnonzero((values < low) | (values > high))[:1]:
            raise InputError(
                f"line {table.lines[index]}: {name.removesuffix('_deg')} must be a number from "
                f"{low:,.10g} to {high:,.10g} {unit}, not {values[index]:,.10g}"
            )
