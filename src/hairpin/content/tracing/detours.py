"""The parts of a journey that are not its road: parking, driveways and dead ends.

Each shows as two stretches that run side by side in opposite directions, or as a turn that a car
makes only by reversing. Places are given in metres along the path.
"""

import math
from itertools import pairwise

import numpy as np

from hairpin.content.tracing import polyline
from hairpin.content.tracing.laps import SAME_PLACE, SHORTEST_LAP
from hairpin.core.math import portable
from hairpin.util.arrays import Floats, Ints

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
