"""Finding the way that a GPS receiver went, among its noise, outliers, stops and detours.

A detour (parking, a driveway or a dead end) shows as two stretches that run side by side in
opposite directions, or as a turn that a car makes only by reversing. Places are given in metres
along the path.
"""

import math
from itertools import pairwise

import numpy as np
from scipy import ndimage

from hairpin.content.tracing import polyline
from hairpin.content.tracing.laps import SAME_PLACE, SHORTEST_LAP
from hairpin.content.tracing.smoothing import Trace
from hairpin.core.math import portable
from hairpin.util.arrays import Bools, Floats, Ints
from hairpin.util.errors import InputError

LEAST_FIXES, _LEAST_LOGGED = 30, 100
_DENSE = 3.0  # m between points: nobody clicks so closely all the way round
_ZIGZAG = 0.45  # noise reverses the turn at 73% of points, and a drawn road at about 20%
_SLALOM = 0.9  # only a road that is meant to weave reverses more often
_EVEN = 0.12  # the usual change from one step to the next, as a share
_LEAST_NOISE, _MOST_NOISE = 0.02, 10.0  # m
_LEAST_STRIDE = 1.0  # m
_WILD = 10.0  # m
_WANDER_WIDTH = 4.0  # m: a path that comes back this close to itself...
_WANDER_LENGTHS = (40.0, 15.0, 15.0)  # m: ...within this length is wandering. One for each pass
_U_TURN, _RETREAT = math.radians(160), 15.0  # m
_TURNING_OFF = 10.0  # m of road over which a car swings into a side road
_EASINGS = 2

_SPACING = 2.0  # m between the places that are compared
_CHORD = 5.0  # m over which a direction is measured
_SHARPEST_TURN, _SHARPEST_TWO_TURNS = math.radians(100), math.radians(120)
_CAR_PARK = 60.0  # m of manoeuvres
_LONGEST_APPROACH = 500.0  # m from either end to where the two first meet
_MOST_OF_PATH = 0.1  # for either of those
_MOST_BEND = math.radians(45)  # of the road that passes a car park
_BEND_PER_METRE = math.radians(0.5)  # that a join must save, to be worth leaving more out
_ROAD_BEYOND = 15.0  # m that must lie on each side of a dead end
_MOST_DEAD_ENDS = 1_000


def looks_recorded(points: Floats, timed: bool) -> bool:
    """Whether points came from a receiver, and not from clicks on a map."""
    if len(points) < LEAST_FIXES or noise_of(points) > _MOST_NOISE:
        return False
    steps, zigzags = polyline.steps(points), _reversals(points) > _ZIGZAG
    # Route planners write times too, but their steps are neither even nor as short as at a stop.
    even = np.median(np.abs(np.diff(portable.log(steps)))) < _EVEN
    stops = np.quantile(steps, 0.1) < _LEAST_STRIDE
    return bool(zigzags or np.median(steps) < _DENSE or (timed and (even or stops)))


def is_noisy(points: Floats) -> bool:
    """A stricter test, for points that should stay as they are unless they are plainly a log's."""
    if len(points) < _LEAST_LOGGED or not _LEAST_NOISE < noise_of(points) <= _MOST_NOISE:
        return False
    return _ZIGZAG < _reversals(points) < _SLALOM


def _reversals(points: Floats) -> float:
    """The share of points at which the path turns the other way than at the last."""
    turn = polyline.turns(points)
    return float(np.mean(turn[:-1] * turn[1:] < 0))


def noise_of(points: Floats) -> float:
    """The scatter of fixes across the road. Along it, they may just be unevenly timed."""
    across = polyline.to_the_left(polyline.unit(points[4:, :2] - points[:-4, :2]))
    return scatter((np.diff(points[:, :2], 4, axis=0) * across).sum(axis=1))


def scatter(fourth_differences: Floats) -> float:
    """The standard deviation of the noise on a smooth signal.

    Fourth differences all but cancel the signal, and multiply the noise's variance by
    1 + 16 + 36 + 16 + 1 = 70. The median size of normal noise is 0.6745 deviations.
    """
    return float(np.median(np.abs(fourth_differences))) / 0.6745 / math.sqrt(70)


def without_outliers(points: Floats, noise: float) -> Floats:
    """The fixes, less any that leap far from their neighbours and back."""
    usual = ndimage.median_filter(points[:, :2], size=(7, 1), mode="mirror")
    step = ndimage.median_filter(np.r_[polyline.steps(points), 0.0], size=15, mode="mirror")
    leap = portable.norm(points[:, :2] - usual)
    return np.asarray(points[leap < _WILD + 5 * noise + 3 * step])


def follow(points: Floats, noise: float) -> tuple[Floats, Trace, bool]:
    """A rough path, the fixes measured along it, and whether it was cut where it turned back.

    Noise and stops add length, so distance can't be counted from fix to fix. It is counted between
    the middles of groups of fixes, each group being wider than the noise.
    """
    group = _group(points, max(_LEAST_STRIDE, 3 * noise))
    size = np.bincount(group)
    middles = np.column_stack([np.bincount(group, column) / size for column in points.T])
    untangled, width = np.arange(len(middles)), max(_WANDER_WIDTH, 4 * noise)
    for length in _WANDER_LENGTHS:
        untangled = untangled[~_is_wandering(middles[untangled], width, length)]
    kept = untangled[_one_way(middles[untangled], width)]
    if len(kept) < 4:
        raise InputError("the recording stays in one place, so it shows no road")

    path, on_path = _steadied(middles[kept], noise), np.isin(group, kept)
    points, group = points[on_path], group[on_path]
    index, along = np.searchsorted(kept, group), polyline.distances(path)
    ahead = ((points - path[index])[:, :2] * polyline.directions(path)[index]).sum(axis=1)
    weights = np.minimum(1.0, 2 * np.median(size) / size[group])  # or a long stop would outweigh
    trace = Trace(along[index] + ahead, points, weights, float(along[-1]), closed=False)
    return path, trace, len(kept) < len(untangled)


def _group(points: Floats, radius: float) -> Ints:
    """Number each fix by its group. A new one begins `radius` from the middle of the last."""
    groups, number, count = [], 0, 0
    middle_x, middle_y = points[0, :2].tolist()
    for x, y in points[:, :2].tolist():
        east, north = x - middle_x, y - middle_y
        if east * east + north * north > radius * radius:
            number, count = number + 1, 0
        count += 1
        middle_x, middle_y = middle_x + east / count, middle_y + north / count
        groups.append(number)
    return np.array(groups)


def _is_wandering(path: Floats, width: float, length: float) -> Bools:
    """Mark where a path wanders and comes back, as it does while the receiver stands still."""
    along, edges = polyline.distances(path), np.zeros(len(path) + 1)
    for lag in range(2, min(len(path), int(length / _LEAST_STRIDE))):
        gap = portable.norm(path[lag:, :2] - path[:-lag, :2])
        travelled = along[lag:] - along[:-lag]
        (first,) = np.nonzero((gap < np.minimum(width, travelled / 2)) & (travelled < length))
        edges[first + 1] += 1
        edges[first + lag] -= 1
    return np.cumsum(edges[:-1]) > 0


def _one_way(path: Floats, width: float) -> Bools:
    """Mark the part of a path that doesn't go back the way it came."""
    along = polyline.distances(path)
    before, after = (polyline.at(along + way, along, path[:, :2]) for way in (-_RETREAT, _RETREAT))
    back = portable.norm(after - before) < width
    back[1:-1] |= (np.abs(polyline.turns(path)) > _U_TURN) & (np.diff(along)[1:] > _RETREAT)
    kept = np.zeros(len(path), bool)
    for start, end in one_way(path, along[back], _TURNING_OFF):
        kept[np.searchsorted(along, start) : np.searchsorted(along, end, "right")] = True
    return kept & ~back


def _steadied(path: Floats, noise: float) -> Floats:
    """The path with its zigzags eased, and no point moved further than noise could explain."""
    eased = path.copy()
    for _ in range(_EASINGS):
        eased[1:-1] = (eased[:-2] + 2 * eased[1:-1] + eased[2:]) / 4
    move = portable.norm((eased - path)[:, :2], keepdims=True)
    return np.asarray(path + (eased - path) * np.minimum(1.0, 2 * noise / np.maximum(move, 1e-9)))


def reverses_at_join(path: Floats, start: float, end: float) -> bool:
    """Whether a car would have to reverse, to go on from `end` to `start`."""
    along = polyline.distances(path)
    inward = np.arange(1, 2 + _car_park(along) // _CHORD) * _CHORD
    join = polyline.at(np.r_[end - inward[::-1], start + inward], along, path)
    return len(_kinks(polyline.without_repeats(join, _CHORD / 4))) > 0


def round_trip(path: Floats) -> tuple[float, float] | None:
    """Where a path that ends near its start joins its loop, and where it leaves it."""
    along = polyline.distances(path)
    reach = min(_LONGEST_APPROACH, _MOST_OF_PATH * along[-1])
    meetings = _meetings(path, along, (0.0, along[-1]), (1, -1), reach)
    if not len(meetings):
        return None
    return _last_meeting(path, along, tuple(meetings[0]), (1, -1), _car_park(along))


def clear_of_parking(path: Floats) -> tuple[float, float]:
    """Where an open road begins and ends, less any manoeuvres close to either end."""
    along = polyline.distances(path)
    inward = np.arange(0, _car_park(along), _CHORD)
    first, last = (
        inward[_kinks(polyline.at(where, along, path))].max(initial=0.0)
        for where in (inward, along[-1] - inward)
    )
    return float(first), float(along[-1] - last)


def past_car_park(path: Floats) -> tuple[float, float] | None:
    """Where a lap begins and ends, if the path leaves a car park by one gate and enters by another.

    The road between the two gates was never driven. It shows as a short gap that is in line with
    the path on both sides, while an end of the path lies well off it.
    """
    along, plan = polyline.distances(path), path[:, :2]
    inward = np.arange(0, _car_park(along), _SPACING)
    starts, onward, ends, before = (
        polyline.at(where, along, plan)
        for where in (inward, inward + _CHORD, along[-1] - inward, along[-1] - inward - _CHORD)
    )
    gaps = starts[:, None] - ends
    bends = np.abs(polyline.angles(ends - before, gaps))
    bends += np.abs(polyline.angles(gaps, (onward - starts)[:, None]))
    bends[portable.norm(gaps) > _car_park(along)] = math.inf
    costs = bends + _BEND_PER_METRE * (inward[:, None] + inward)
    first, last = np.unravel_index(costs.argmin(), costs.shape)
    off_road = polyline.project(plan[[0, -1]], ends[last], starts[first])[1].max()
    if bends[first, last] > _MOST_BEND or off_road < SAME_PLACE:
        return None
    return float(inward[first]), float(along[-1] - inward[last])


def one_way(path: Floats, reversals: Floats, margin: float) -> list[tuple[float, float]]:
    """The stretches to keep of a path that turns straight back at `reversals`.

    A dead end is cut out, with `margin` more on each side. Where no road lies beyond the part that
    is retraced, the longest run in one direction is kept.
    """
    along = polyline.distances(path)
    dead_ends, breaks = [(0.0, 0.0)], [0.0]
    for count, tip in enumerate(reversals.tolist()):
        if tip <= dead_ends[-1][1]:
            continue
        start, end = 0.0, 0.0
        if count < _MOST_DEAD_ENDS and tip > breaks[-1] + _ROAD_BEYOND:
            start, end = _last_meeting(path, along, (tip, tip), (-1, 1), _CAR_PARK / 2)
        if breaks[-1] + _ROAD_BEYOND < start and end < along[-1] - _ROAD_BEYOND:
            dead_ends.append((start - margin, end + margin))
        else:
            breaks.append(tip)
    first, last = max(pairwise([*breaks, float(along[-1])]), key=lambda run: run[1] - run[0])
    kept = []
    for start, end in sorted(dead_ends):
        if first < start < last:
            kept.append((first, start))
        first = max(first, end) if start < last else first
    return [*kept, (first, last)] if first < last else kept


def _car_park(along: Floats) -> float:
    return float(min(_CAR_PARK, _MOST_OF_PATH * along[-1]))


def _kinks(points: Floats) -> Ints:
    """The points, a chord apart, that end a turn too tight to drive."""
    moves = np.diff(points[:, :2], axis=0)
    once, twice = (np.abs(polyline.angles(moves[:-lag], moves[lag:])) for lag in (1, 2))
    sharp = np.flatnonzero(once > _SHARPEST_TURN), np.flatnonzero(twice > _SHARPEST_TWO_TURNS)
    return np.asarray(np.r_[sharp[0] + 2, sharp[1] + 3])


def _last_meeting(
    path: Floats, along: Floats, places: tuple[float, ...], ways: tuple[int, int], reach: float
) -> tuple[float, float]:
    """Walk from two places, each in its own direction, until they part for over `reach` metres."""
    while True:
        meetings = _meetings(path, along, places, ways, reach)
        if not len(meetings) or tuple(meetings[-1]) == places:
            return float(places[0]), float(places[1])
        places = tuple(meetings[-1])


def _meetings(
    path: Floats, along: Floats, places: tuple[float, ...], ways: tuple[int, int], reach: float
) -> Floats:
    """Pairs of places close together, within `reach` onward from two others, nearest first."""
    onward = np.arange(0, reach, _SPACING)
    one, other = (place + way * onward for place, way in zip(places, ways, strict=True))
    here, there = (polyline.at(where, along, path[:, :2]) for where in (one, other))
    close = portable.norm(here[:, None] - there) < SAME_PLACE
    close &= (one[:, None] >= 0) & (other <= along[-1])
    if ways[0] > 0:  # they near each other along the path, and must leave a loop between them
        close &= other - one[:, None] > SHORTEST_LAP
    rows, columns = np.nonzero(close)
    # Of pairs equally far on, the most even comes last.
    order = np.lexsort((rows, -np.abs(rows - columns), rows + columns))
    return np.column_stack([one[rows], other[columns]])[order]
