"""Tracks in tables: a centre line, a pair of edges, cones, or latitudes and longitudes."""

import re

import numpy as np
from numpy.typing import NDArray

from hairpin.content.formats.track import headings
from hairpin.content.formats.track.columns import Table, read_table
from hairpin.content.formats.track.imported import (
    USUAL_WIDTH,
    Imported,
    Request,
    centre_line,
    check_point_count,
    find_ends,
    look_like_degrees,
)
from hairpin.content.tracing import polyline
from hairpin.content.tracing.laps import first_lap
from hairpin.content.track.spec import MAX_BANKING, MAX_COORDINATE, MAX_HEIGHT, MAX_WIDTH, MIN_WIDTH
from hairpin.core.math import portable
from hairpin.util.arrays import Floats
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

_COLOURS = [re.compile(rf"(?<![a-z]){name}(?![a-z])", re.IGNORECASE) for name in ("blue", "yellow")]
_FEWEST = 3  # of each colour

_POINTS_PER_WIDTH, _LEAST_POINTS = 8, 1_000  # see `thinned`

_MOST_SKEW = 0.5  # the sine of the least angle at which a typical pair may cross the road
_SMOOTHED_WIDTHS = 2  # the length of road, in widths, that shapes each point of the centre line
_SAMPLES_PER_WIDTH, _MOST_SAMPLES = 10, 1_000_000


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


def rows_of_cones(text: str, table: Table) -> tuple[Floats, Floats] | None:
    """The left and right cones, if that is what the table lists."""
    if "x" not in table.columns or "yellow" not in text.lower():
        return None
    lines, places = text.split("\n"), np.column_stack([table.columns[axis] for axis in "xy"])
    left, right = (
        places[[bool(colour.search(lines[number - 1])) for number in table.lines]]
        for colour in _COLOURS
    )
    if min(len(left), len(right)) < _FEWEST or len(left) + len(right) < len(places) / 2:
        return None
    return left, right


def from_log(points: Floats, request: Request, guesses: list[str]) -> Imported | None:
    """The smoothed road, where the log lies. None if the points are fit to keep as they are."""
    from hairpin.content.tracing import recording, road  # here, since SciPy is slow to import

    check_point_count(len(points))
    metres = (points - points[0]) * request.scale
    if not recording.is_noisy(polyline.without_repeats(metres)):
        return None
    traced = road.trace_road(metres, request.closed, timed=True)
    columns = dict(zip("xyz", (points[0] + traced.points.round(4) / request.scale).T, strict=False))
    way_out = "a first line `# closed: true` or `false` keeps every point as it is"
    return centre_line(columns, request, traced.closed, (*guesses, *traced.guesses, way_out))


# Which of a table's rows make the road: one lap of them, and no more than shape it.


def points_of(table: Table) -> Floats:
    """Rows of x, y, z along the middle of the road."""
    if "right x" in table.columns:
        return (edge_of(table, "right") + edge_of(table, "left")) / 2
    level = np.zeros(len(table.lines))
    return np.column_stack([table.columns.get(axis, level) for axis in "xyz"])


def edge_of(table: Table, side: str) -> Floats:
    level = table.columns.get("z", np.zeros(len(table.lines)))
    return np.column_stack([table.columns.get(f"{side} {axis}", level) for axis in "xyz"])


def widths_of(table: Table) -> Floats | None:
    columns = table.columns
    return columns["left"] + columns["right"] if "left" in columns else columns.get("width")


def _usual_width(table: Table, request: Request) -> float:
    """In the file's own units."""
    widths = widths_of(table)
    if "right x" in table.columns:
        widths = portable.norm(edge_of(table, "left") - edge_of(table, "right"))
    if widths is None or request.width:
        return (request.width or USUAL_WIDTH) / request.scale
    return max(float(np.median(widths)), MIN_WIDTH / request.scale)


def one_lap(table: Table, request: Request) -> Table | None:
    """The first lap of several, with any gap between its ends spread over its length."""
    lap = first_lap(points_of(table), _usual_width(table, request))
    if lap is None:
        return None
    table, share = only_rows(table, np.arange(lap.size)), np.arange(lap.size) / lap.size
    drifts = dict(zip("xyz", lap.drift, strict=True))
    for name, column in table.columns.items():
        column -= share * drifts.get(name.split()[-1], 0.0)
    return table


def only_rows(table: Table, rows: NDArray[np.intp]) -> Table:
    columns = {name: column[rows] for name, column in table.columns.items()}
    return table._replace(columns=columns, lines=[table.lines[row] for row in rows])


def thinned(table: Table, request: Request, closed: bool) -> NDArray[np.intp]:
    """The rows to keep of a survey whose points are far closer than the road is wide.

    They add no shape, and a curve through every one turns the rounding of their last digit into
    ripples of curvature, which grow as one over the square of the spacing.
    """
    places, width = points_of(table)[:, :2], _usual_width(table, request)
    steps = polyline.steps(np.vstack([places, places[:1]]) if closed else places)
    spacing = min(width / _POINTS_PER_WIDTH, steps.sum() / _LEAST_POINTS)
    if np.median(steps) >= spacing:
        return np.arange(len(places))
    kept, distances = [0], [0.0, *np.cumsum(steps).tolist()]
    for index, distance in enumerate(distances):
        if min(distance - distances[kept[-1]], distances[-1] - distance) >= spacing:
            kept.append(index)
    return np.array(kept if closed else [*kept, len(places) - 1])


def between_edges(right: Floats, left: Floats, closed: bool) -> tuple[dict[str, Floats], list[str]]:
    """Return the centre line's columns, and any guesses. Both edges are rows of x, y, z."""
    middle, across = (right + left) / 2, left - right
    span = float(np.median(portable.norm(across[:, :2])))
    centre = _smoothed(middle, span, closed)
    along = (
        np.roll(centre, -1, 0) - np.roll(centre, 1, 0) if closed else np.gradient(centre, axis=0)
    )
    along /= np.maximum(portable.norm(along[:, :2]), 1e-12)[:, None]
    # A pair seldom lies square to the road. Its part along the road is neither width nor banking.
    across -= along * (across[:, :2] * along[:, :2]).sum(axis=1, keepdims=True)
    width = polyline.leftward(along, across)
    if not abs(np.median(width)) > _MOST_SKEW * span:
        raise InputError("each row must give two points that face each other across the road")
    guesses = []
    if np.median(width) < 0:
        width, across = -width, -across
        guesses.append("the left edge lies to the right of the right edge, so they were swapped")
    shift = np.clip(polyline.leftward(along, middle - centre), -abs(width) / 2, abs(width) / 2)
    columns = dict(zip("xyz", centre.T, strict=True))
    columns["left"], columns["right"] = width / 2 + shift, width / 2 - shift
    columns["banking_deg"] = np.degrees(portable.atan2(across[:, 2], width))
    return columns, guesses


def _smoothed(middle: Floats, width: float, closed: bool) -> Floats:
    """Every notch in an edge kinks the midpoints. Take those out, and let the widths hold them.

    A cubic is fitted about each point, which unlike an average doesn't cut the corners.
    """
    path = np.vstack([middle, middle[:1]]) if closed else middle
    steps = polyline.steps(path)
    distances, window = np.r_[0, np.cumsum(steps)], _SMOOTHED_WIDTHS * _SAMPLES_PER_WIDTH + 1
    if np.median(steps) >= width / 2 or distances[-1] < 4 * _SMOOTHED_WIDTHS * width:
        return middle  # too few points to hold a notch
    count = min(round(_SAMPLES_PER_WIDTH * distances[-1] / width), _MOST_SAMPLES)
    even = np.linspace(0, distances[-1], count, endpoint=not closed)
    samples, fit, half = polyline.at(even, distances, path), _cubic_fit(window), window // 2
    if closed:
        wrapped = np.pad(samples, ((half, half + 1), (0, 0)), "wrap")
        even, smooth = np.r_[even, distances[-1]], portable.convolve(wrapped, fit[half])
    else:
        first = portable.matmul(fit[:half], samples[:window])
        last = portable.matmul(fit[-half:], samples[-window:])
        smooth = np.vstack([first, portable.convolve(samples, fit[half]), last])
    return polyline.at(distances[: len(middle)], even, smooth)


def _cubic_fit(count: int) -> Floats:
    """The matrix that moves evenly spaced values on to their nearest cubic (Savitzky-Golay)."""
    powers = np.vander(np.linspace(-1, 1, count), 4)
    return portable.matmul(powers, portable.solve(portable.matmul(powers.T, powers), powers.T))
