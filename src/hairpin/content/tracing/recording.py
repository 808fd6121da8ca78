"""Finding the way that a GPS receiver went, among its noise, outliers and stops."""

import math

import numpy as np
from scipy import ndimage

from hairpin.content.tracing import detours, polyline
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
    weights = np.minimum(
        1.0, 2 * np.median(size) / size[group]
    )  # so a long stop is not overweighted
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
    for start, end in detours.one_way(path, along[back], _TURNING_OFF):
        kept[np.searchsorted(along, start) : np.searchsorted(along, end, "right")] = True
    return kept & ~back


def _steadied(path: Floats, noise: float) -> Floats:
    """The path with its zigzags eased, and no point moved further than noise could explain."""
    eased = path.copy()
    for _ in range(_EASINGS):
        eased[1:-1] = (eased[:-2] + 2 * eased[1:-1] + eased[2:]) / 4
    move = portable.norm((eased - path)[:, :2], keepdims=True)
    return np.asarray(path + (eased - path) * np.minimum(1.0, 2 * noise / np.maximum(move, 1e-9)))
