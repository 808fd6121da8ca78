"""Tracks in tables: a centre line, a pair of edges, or latitudes and longitudes."""

import re

import numpy as np
from numpy.typing import NDArray

from hairpin.base.arrays import Floats
from hairpin.base.errors import InputError
from hairpin.track.formats import headings
from hairpin.track.formats.columns import Table, read_table
from hairpin.track.formats.edges import between_edges
from hairpin.track.formats.imported import (
    USUAL_WIDTH,
    Imported,
    Request,
    centre_line,
    find_ends,
    steps_between,
)
from hairpin.track.spec import MAX_BANKING, MAX_COORDINATE, MAX_HEIGHT, MAX_WIDTH, MIN_WIDTH

_UNNAMED = {
    3: "x, y and height",
    5: "x, y, right width, left width and banking",
    6: "the right edge's x, y and z, then the left's",
}
_CLOSED = re.compile(r'^"?# *closed: *(true|false)', re.IGNORECASE | re.MULTILINE)
_FORMAT, _NEWEST = re.compile(r'^"?# format: (\d{1,9})\b', re.MULTILINE), 1
_HEAD = 1_000  # characters, in which those two comments stand
_SPAN_IN_DEGREES = 1.0  # a track is smaller than this in degrees, and larger in metres
_POINTS_PER_WIDTH, _LEAST_POINTS = 8, 1_000  # see _thinned
_NOTABLE_BANKING = 2.0  # degrees


def read_csv(text: str, request: Request) -> Imported:
    if (version := _FORMAT.search(text, 0, _HEAD)) and int(version[1]) > _NEWEST:
        raise InputError(f"it has format {version[1]}: upgrade hairpin to open it")
    table = read_table(text)
    guesses = _check_kind(table, request)
    guesses.extend(f"the {name} column is empty, and was left out" for name in table.empty)
    if _is_in_degrees(table):
        table = _as_degrees(table, guesses)
    if "latitude" in table.columns:
        return _from_degrees(table, request, guesses)
    stated = _CLOSED.search(text, 0, _HEAD)
    known = stated[1].lower() == "true" if stated else None
    kept, closed, doubts = find_ends(_places(table), request, known)
    table = _only(table, kept)
    if "right x" in table.columns:
        columns, said = between_edges(_edge(table, "right"), _edge(table, "left"), closed)
        table = table._replace(columns=columns)
        guesses.extend(said)
    elif "banking_deg" in table.columns:
        table = _with_banking(table, guesses)
    _check_ranges(table, request)
    if not stated:  # hairpin's own tables are kept whole
        table = _only(table, _thinned(table, request, closed))
    return centre_line(table.columns, request, closed, [*guesses, *doubts])


def _places(table: Table) -> Floats:
    if "right x" in table.columns:
        return (_edge(table, "right") + _edge(table, "left"))[:, :2] / 2
    return np.column_stack([table.columns["x"], table.columns["y"]])


def _edge(table: Table, side: str) -> Floats:
    level = table.columns.get("z", np.zeros(len(table.lines)))
    return np.column_stack([table.columns.get(f"{side} {axis}", level) for axis in "xyz"])


def _widths(table: Table) -> Floats | None:
    columns = table.columns
    return columns["left"] + columns["right"] if "left" in columns else columns.get("width")


def _only(table: Table, rows: NDArray[np.intp]) -> Table:
    columns = {name: column[rows] for name, column in table.columns.items()}
    return table._replace(columns=columns, lines=[table.lines[row] for row in rows])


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
    """Degrees make a speck, far from the origin for its size, within the globe's range."""
    if "x" not in table.columns or table.units["x"] or len(table.lines) < 3:
        return False
    places = _places(table)
    unwrapped = np.unwrap(places, period=360, axis=0)  # for a track across the date line
    span, reach = np.ptp(unwrapped, axis=0).max(), np.abs(places).max(axis=0)
    on_globe = reach.min() <= 90 and reach.max() <= 180
    return bool(on_globe and 0 < span < min(_SPAN_IN_DEGREES, reach.max() / 4))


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
    from hairpin.track.formats.geographic import from_degrees

    _check_ranges(table, request)
    columns, widths = table.columns, _widths(table)
    settings = {}
    if widths is not None and request.width is None:  # smoothing moves the points from their rows
        settings["width"] = float(np.median(widths))
        request = request._replace(width=settings["width"])
        if np.ptp(widths) > 0:
            guesses.append(f"the road has the file's median width, {request.width:g} m, throughout")
    made = from_degrees(columns["latitude"], columns["longitude"], columns.get("z"), request)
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
    turns = np.diff(np.unwrap(np.arctan2(np.diff(y), np.diff(x))))
    # A left turn is positive, and a road that leans into it has its left edge lower.
    if turns @ banking[1:-1] > _NOTABLE_BANKING * np.abs(turns).sum():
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
        lengths |= {"width": (MIN_WIDTH, MAX_WIDTH), "left": (0, MAX_WIDTH), "right": (0, MAX_WIDTH)}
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


def _thinned(table: Table, request: Request, closed: bool) -> NDArray[np.intp]:
    """The rows to keep of a survey whose points are far closer than the road is wide.

    They add no shape, and a curve through every one turns the rounding of their last digit into
    ripples of curvature, which grow as one over the square of the spacing.
    """
    places, widths = _places(table), _widths(table)
    steps = steps_between(np.vstack([places, places[:1]]) if closed else places)
    width = (request.width or USUAL_WIDTH) / request.scale if widths is None else np.median(widths)
    spacing = min(width / _POINTS_PER_WIDTH, steps.sum() / _LEAST_POINTS)
    if np.median(steps) >= spacing:
        return np.arange(len(places))
    kept, distances = [0], [0.0, *np.cumsum(steps).tolist()]
    for index, distance in enumerate(distances):
        if min(distance - distances[kept[-1]], distances[-1] - distance) >= spacing:
            kept.append(index)
    return np.array(kept if closed else [*kept, len(places) - 1])
