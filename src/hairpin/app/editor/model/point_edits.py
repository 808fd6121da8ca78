"""Edits to the road's points. Each takes a draft and returns another."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from hairpin.app.editor.model.anchoring import anchored, carried
from hairpin.app.editor.model.draft import (
    BANKING,
    COLUMNS,
    LEFT,
    RIGHT,
    WIDTH,
    Draft,
    Place,
    Points,
    Road,
    Z,
)
from hairpin.content.track import spec
from hairpin.content.track.spline import ease
from hairpin.util import checks
from hairpin.util.arrays import Bools, Floats, Ints
from hairpin.util.errors import InputError

_DECIMALS = 3  # a millimetre is fine enough, and keeps the file readable
_DENSE = 15.0  # m between points: any closer, and moving one alone makes a kink
_SOFT_REACH = 5.0  # widths of the road
_MOST_ROUNDS = 40


def add_point(draft: Draft, xy: Place) -> Draft:
    return insert_point(draft, len(draft.xy), xy)


def insert_point(draft: Draft, index: int, xy: Place) -> Draft:
    """Add a point before `index`. It takes its height, widths and banking from its neighbours."""
    table, count = draft.points.table, len(draft.xy)
    index = checks.whole("index", index, 0, count)
    if count >= spec.MAX_POINTS:
        raise InputError(f"a track can have {spec.MAX_POINTS:,} points at most")
    row = np.r_[_place(xy), 0.0, np.full(3, np.nan), 0.0]
    if count:
        mode = "wrap" if draft.settings.closed else "clip"
        pair = np.arange(count).take([index - 1, index], mode=mode)  # type: ignore[call-overload]
        gaps = np.hypot(*(draft.xy[pair] - row[:Z]).T) + 1e-9
        shares = gaps[::-1] / gaps.sum()
        row[Z:] = shares @ table[pair, Z:]
        if not np.array_equal(*np.isnan(table[pair])):  # they give their widths in different ways
            row[WIDTH:BANKING] = np.nan, shares @ draft.left[pair], shares @ draft.right[pair]
    table = np.insert(table, index, row.round(_DECIMALS), axis=0)
    return _reshaped(draft, table, np.insert(np.arange(count), index, -1))


def insertion_index(draft: Draft, xy: Place) -> int:
    """Where among the points a new one at `xy` belongs."""
    road = draft.road
    if road is None:
        return len(draft.xy)
    distance, _ = road.nearest(xy)
    if distance == 0 and not draft.settings.closed:
        return 0
    return int(np.searchsorted(road.point_distances, distance + 1e-6, "right"))


def move_point(draft: Draft, index: int, xy: Place, reach: float = 0.0) -> Draft:
    """Move a point. Those within `reach` metres along the road follow, the nearest most."""
    table = draft.points.table.copy()
    rows, pull = _neighbours(draft, index, reach)
    moved = table[rows, :Z] + pull[:, None] * (_place(xy) - table[index, :Z])
    table[rows, :Z] = moved.round(_DECIMALS).clip(-spec.MAX_COORDINATE, spec.MAX_COORDINATE)
    return _reshaped(draft, table, np.arange(len(table)))


def soft_reach(draft: Draft, index: int) -> float:
    """How far along the road an edit to this point spreads, in m: 0 unless points are dense."""
    near = draft.xy[max(index - 3, 0) : index + 4]
    width = float(draft.left[index] + draft.right[index])
    if len(near) < 4 or np.median(np.hypot(*np.diff(near, axis=0).T)) > min(_DENSE, width):
        return 0.0
    return _SOFT_REACH * width


def delete_points(draft: Draft, indices: Iterable[int]) -> Draft:
    kept = np.delete(np.arange(len(draft.xy)), [_index(draft, index) for index in indices])
    return _reshaped(draft, draft.points.table[kept], kept)


def simplify(draft: Draft, tolerance: float = 0.25) -> Draft:
    """Keep only the points that hold the road's middle, edges and heights within `tolerance`.

    It starts from a few, and in each round puts back the worst-placed point of each gap.
    """
    tolerance, count = checks.number("tolerance", tolerance, 1e-3, 100), len(draft.xy)
    if draft.road is None or count <= 4:
        return draft
    keep = np.zeros(count, bool)
    keep[np.linspace(0, count - 1, 4).astype(int)] = True
    for _ in range(_MOST_ROUNDS):
        errors, gap = np.where(keep, 0.0, _strays(draft, draft.road, keep)), np.cumsum(keep)
        worst = np.zeros(gap[-1] + 1)
        np.maximum.at(worst, gap, errors)
        wanted = (errors == worst[gap]) & (errors > tolerance)
        if not wanted.any():
            fewer = replace(draft, points=Points(draft.points.table[keep]))
            return anchored(draft, fewer, np.flatnonzero(keep), carry=False)  # it is the same road
        keep |= wanted
    return draft


def set_width(
    draft: Draft,
    index: int,
    left: float | None = None,
    right: float | None = None,
    reach: float = 0.0,
) -> Draft:
    """Set the distance from a point to either edge, or both. It stops at what a file allows."""
    table = draft.points.table.copy()
    rows, pull = _neighbours(draft, index, reach)
    for column, wanted, now in ((LEFT, left, draft.left), (RIGHT, right, draft.right)):
        if wanted is not None:
            sides = now[rows] + pull * (checks.number("width", wanted) - now[index])
            table[rows, column] = sides.round(_DECIMALS).clip(spec.MIN_WIDTH / 2, spec.MAX_WIDTH)
    return carried(draft, replace(draft, points=Points(table)))


def set_height(draft: Draft, index: int, z: float, reach: float = 0.0) -> Draft:
    return _set(draft, index, Z, z, reach, spec.MAX_HEIGHT)


def set_banking(draft: Draft, index: int, degrees: float, reach: float = 0.0) -> Draft:
    return _set(draft, index, BANKING, degrees, reach, spec.MAX_BANKING)


def set_track_width(draft: Draft, width: float) -> Draft:
    """Make the road this wide all the way."""
    table = draft.points.table.copy()
    table[:, WIDTH:BANKING] = np.nan
    return carried(draft, replace(draft.with_settings(width=width), points=Points(table)))


def set_closed(draft: Draft, closed: bool) -> Draft:
    if closed == draft.settings.closed:
        return draft
    after = draft.with_settings(closed=closed, finish=None)
    return anchored(draft, after, np.arange(len(draft.xy)))


def _reshaped(draft: Draft, table: Floats, origins: Ints) -> Draft:
    after = replace(draft, points=Points(table))
    if after.road is None and len(table) > 1 and np.ptp(after.xy, axis=0).max() > 1:
        raise InputError(f"a track can be {spec.MAX_LENGTH / 1000:g} km long at most")
    return anchored(draft, after, origins) if (origins >= 0).any() else after


def _set(draft: Draft, index: int, column: int, value: float, reach: float, most: float) -> Draft:
    table = draft.points.table.copy()
    rows, pull = _neighbours(draft, index, reach)
    change = np.clip(checks.number(COLUMNS[column], value), -most, most) - table[index, column]
    table[rows, column] = (table[rows, column] + pull * change).round(_DECIMALS).clip(-most, most)
    return replace(draft, points=Points(table))


def _neighbours(draft: Draft, index: int, reach: float) -> tuple[Ints, Floats]:
    """The points that follow this one, and by what share of its own change."""
    index, road = _index(draft, index), draft.road
    if road is None or checks.number("reach", reach, 0) == 0:
        return np.array([index]), np.ones(1)
    apart = np.abs(road.point_distances - road.point_distances[index])
    if road.closed:
        apart = np.minimum(apart, road.total - apart)
    rows = np.flatnonzero(apart < reach)
    return rows, ease(1 - apart[rows] / reach)


def _strays(draft: Draft, road: Road, keep: Bools) -> Floats:
    """How far the road through the points in `keep` is from each point, its edges and height."""
    fewer = replace(draft, points=Points(draft.points.table[keep])).road
    if fewer is None:
        return np.asarray(np.hypot(*(draft.xy - draft.xy[0]).T))
    distance = np.interp(road.point_distances, road.point_distances[keep], fewer.point_distances)
    for _ in range(2):  # slide along to be abreast of each point
        along = (np.interp(distance, fewer.distance, part) for part in fewer.tangent.T)
        distance += ((draft.xy - fewer.at(distance)) * np.column_stack(list(along))).sum(axis=1)
        distance = distance.clip(0, fewer.total)
    z, left, right, banking = (
        np.interp(distance, fewer.distance, values)
        for values in (fewer.z, fewer.left, fewer.right, fewer.banking)
    )
    aside = np.hypot(*(draft.xy - fewer.at(distance)).T)
    widening = np.maximum(np.abs(left - draft.left), np.abs(right - draft.right))
    tilt = np.radians(np.abs(banking - draft.banking)) * np.maximum(left, right)
    return np.asarray(np.maximum(aside + widening, np.abs(z - draft.z) + tilt))


def _index(draft: Draft, index: int) -> int:
    return checks.whole("the point's index", index, 0, len(draft.xy) - 1)


def _place(xy: Place) -> Floats:
    return np.asarray(checks.numbers("a place", xy, spec.MAX_COORDINATE).reshape(2))
