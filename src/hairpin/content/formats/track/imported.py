"""The step that all importers share: from raw points to a clean centre line."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hairpin.content.tracing import polyline
from hairpin.content.track.spec import MAX_POINTS, TrackSpec
from hairpin.core.math import portable
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief

USUAL_WIDTH: float = TrackSpec.model_fields["width"].default
_SAME_PLACE = 1e-3  # m
_MISSING_STEPS = 1.5  # a lap may leave out the step back to its first point
_NEARLY_ROUND = 0.01  # of the length
_SPAN_IN_DEGREES = 1.0  # a track is smaller than this in degrees, and larger in metres
_DECK = 3.0  # m: an end this far above the other is on another deck
_TURNING_BACK = -0.9  # the cosine of a turn too sharp to join a lap's ends


class Request(NamedTuple):
    """What the user said about a file. Readers leave `width` and `scale` to `load_track`."""

    path: Path
    width: float | None = None
    scale: float = 1.0
    closed: bool | None = None


class Imported(NamedTuple):
    """Plain data for a `TrackSpec`, and a sentence for each thing that the file left open."""

    settings: dict[str, Any]
    guesses: tuple[str, ...] = ()


def centre_line(
    columns: Mapping[str, Floats],
    request: Request,
    closed: bool | None = None,
    guesses: Iterable[str] = (),
    **settings: Any,
) -> Imported:
    """A track through points, given as a column for each of `Point`'s settings that is known.

    `closed` is what the reader knows. If neither it nor the user says, the shape decides.
    """
    check_point_count(len(columns["x"]))
    points = np.column_stack([columns[axis] for axis in "xyz" if axis in columns])
    kept, closed, doubts = find_ends(points, request, closed)
    said = [*guesses, *doubts]
    if request.width is None and not {"width", "left"} & {*columns, *settings}:
        said.append(f"the file gives no widths, so the road is {USUAL_WIDTH:g} m wide: see --width")
    rows = np.column_stack(list(columns.values()))[kept].tolist()
    tables = [dict(zip(columns, row, strict=True)) for row in rows]
    return Imported({**settings, "closed": closed, "points": tables}, tuple(said))


def find_ends(
    points: Floats, request: Request, closed: bool | None = None
) -> tuple[NDArray[np.intp], bool, list[str]]:
    """The rows of x, y and perhaps z that aren't repeats, whether they make a lap, and guesses."""
    places, heights = np.hsplit(points * request.scale, [2])
    kept, doubts = unrepeated(places), []
    closed = closed if request.closed is None else request.closed
    rise = np.abs(heights[-1] - heights[0]).sum()
    if closed is None and rise > _DECK + portable.dist(places[0], places[-1]) / 2:
        return kept, False, [f"the ends differ by {rise:.1f} m in height, so this is an open road"]
    if closed is not False and (extra := _overrun(places[kept])):
        kept, closed = kept[:-extra], True
        if extra > 1:
            doubts.append(f"the last {extra:,} points go over the lap again, and were dropped")
    if closed is None:
        closed, doubts = _looks_closed(places[kept])
    return kept, closed, doubts


def check_point_count(count: int) -> None:
    if count > MAX_POINTS:
        raise InputError(f"it has {count:,} points, and the limit is {MAX_POINTS:,}")


def look_like_degrees(places: Floats) -> bool:
    """Degrees make a speck, far from the origin for its size, within the globe's range."""
    unwrapped = np.unwrap(places, period=360, axis=0)  # for a track across the date line
    span, reach = np.ptp(unwrapped, axis=0).max(), np.abs(places).max(axis=0)
    on_globe = reach.min() <= 90 and reach.max() <= 180
    return bool(on_globe and 0 < span < min(_SPAN_IN_DEGREES, reach.max() / 4))


def as_list(value: Any, name: str) -> list[Any]:
    if not isinstance(value, list):
        raise InputError(f"{name} must be a list, not {brief(value)}")
    return value


def unrepeated(places: Floats) -> NDArray[np.intp]:
    """The indices of the places that differ from the one before."""
    kept = np.flatnonzero(np.r_[True, polyline.steps(places) > _SAME_PLACE][: len(places)])
    if len(kept) < 3:
        raise InputError(f"a track needs at least 3 different points, not {len(kept)}")
    return kept


def _overrun(places: Floats) -> int:
    """How many points at the end only repeat those at the start, as if to close a spline."""
    for first in np.flatnonzero(portable.norm(places - places[0]) <= _SAME_PLACE):
        again = places[first:]
        if first >= 3 and np.abs(again - places[: len(again)]).max() < 0.01:
            return len(again)
    return 0


def _looks_closed(places: Floats) -> tuple[bool, list[str]]:
    """Whether the points make a lap and, unless that is plain, a sentence that says so."""
    steps, closing = polyline.steps(places), places[0] - places[-1]
    gap, length = float(portable.norm(closing)), steps.sum()
    reach = max(min(_MISSING_STEPS * steps.max(), 0.75 * length), _NEARLY_ROUND * length)
    leaving, arriving = (places[1] - places[0]) / steps[0], (places[-1] - places[-2]) / steps[-1]
    if gap <= _SAME_PLACE:
        return True, []
    ends = f"the ends are {gap:,.1f} m apart, so this was taken as"
    if gap > reach or portable.dot([leaving, arriving], closing).min() < _TURNING_BACK * gap:
        return False, [f"{ends} an open road: --closed joins them"]
    if gap > _MISSING_STEPS * np.median(steps):
        return True, [f"{ends} a lap: --open leaves them apart"]
    return True, []
