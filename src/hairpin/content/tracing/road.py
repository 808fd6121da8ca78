"""The steps from raw points in metres to a centre line, with a note of each guess."""

import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from hairpin.content.tracing import polyline, recording, smoothing
from hairpin.content.tracing.laps import ROUNDABOUT, SAME_PLACE, Lap, cut_lap, ends_meet, find_lap
from hairpin.content.tracing.smoothing import Smoothing, Trace
from hairpin.content.track.spec import MAX_LENGTH
from hairpin.core.math import portable
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

MAX_JOURNEY = 2_000_000.0  # m, of all laps together
_SHORTEST = 10.0  # m
_DRAWN = Smoothing(stiffest=8.0, loosest=2.5, tolerance=0.3)
_RECORDED = Smoothing(stiffest=30.0, loosest=2.0, tolerance=0.15)
_HILL_STIFFNESS = 20.0  # m, and as much again for each metre of noise in the heights
_HEIGHT_DRIFT = 3.0  # m
_LOST_SIGNAL = 100.0  # m
_STRAIGHT_BACK = math.radians(175)  # of a drawn line
_SHORTEST_DRIVEWAY = 25.0  # m, on a drawn line, whose first corner may just be sharp
_TURNED_BACK = "it turns straight back on itself, so what it goes over twice was left out"
_SPACING = 2  # nodes from one of the track's points to the next

_FILL_SPACING = 1.0  # m
_MOST_BULGE = 2.0  # m from a step, for each of its ends
_REACH = 3  # a bulge is no longer than this many of the step beside it
_PEAK = 4 / 27  # of t (1 − t)², the shape of a bulge
_SHARP = math.radians(35)
_LONG = 20.0  # m
_CORNER_RADIUS = 15.0  # m, where one point stands for a whole corner
_CORNER_POINTS = 7


class Road(NamedTuple):
    """A centre line, with what was guessed to get it."""

    points: Floats  # x, y and perhaps z
    closed: bool
    guesses: list[str]


def trace_road(points: Floats, closed: bool | None, timed: bool) -> Road:
    """The road through rows of x, y and perhaps z. `closed` is None if nobody has said."""
    points = polyline.without_repeats(points)
    _check_length(polyline.steps(points).sum(), MAX_JOURNEY)
    guesses: list[str] = []
    recorded = recording.looks_recorded(points, timed)
    if recorded:
        noise = recording.noise_of(points)
        path, trace = _follow_recording(points, noise, guesses)
    else:
        noise, path = 0.0, _follow_sparse(points, timed, guesses)
        trace = Trace.of(path, closed=False)
    lap = None if closed is False else find_lap(path)
    if road := _between_parking_places(path, lap, closed, driven=timed or recorded):
        start, end, closed = road
        guesses.append(
            f"it begins or ends off the road, so its first {start:,.0f} m and last "
            f"{trace.length - end:,.0f} m were left out, leaving a {'lap' if closed else 'stage'}"
        )
        path, lap = polyline.between(path, start, end), None
        trace = trace.part(start, end) if recorded else Trace.of(path, closed=False)
    trace = _one_lap(trace, path, lap, closed, noise if recorded else None, guesses)
    _check_length(trace.length, MAX_LENGTH)
    if not recorded:
        trace = Trace.of(fill_in(trace.points, trace.closed), trace.closed)

    line = smoothing.smooth_plan(trace, _for_recording(trace, noise) if recorded else _DRAWN, noise)
    line, opened = smoothing.open_out(line, trace.closed)
    if opened:
        guesses.append(f"corners too tight to drive were opened out: {opened} in all")
    if points.shape[1] == 3:
        line = np.column_stack([line, _heights(trace, recorded, guesses)])
    if trace.closed:
        first = np.argmin(portable.norm(line[:, :2] - points[0, :2]))
        return Road(np.roll(line, -first, axis=0)[:-1:_SPACING], True, guesses)
    return Road(np.vstack([line[:-_SPACING:_SPACING], line[-1]]), False, guesses)


def _follow_recording(points: Floats, noise: float, guesses: list[str]) -> tuple[Floats, Trace]:
    guesses.append("it looks like a GPS recording, so its noise was smoothed out")
    tame = recording.without_outliers(points, noise)
    if len(tame) < len(points):
        guesses.append(f"points far off the road were left out: {len(points) - len(tame)} in all")
    steps = polyline.steps(tame)
    if steps.max() > max(_LOST_SIGNAL, 10 * np.median(steps)):
        guesses.append(f"it has gaps of up to {steps.max():,.0f} m, where the road was made up")
    path, trace, turned_back = recording.follow(tame, noise)
    if turned_back:
        guesses.append(_TURNED_BACK)
    return path, trace


def _follow_sparse(points: Floats, timed: bool, guesses: list[str]) -> Floats:
    """The line less its dead ends, which a route planner adds to reach a misplaced click."""
    if timed and len(points) >= recording.LEAST_FIXES:  # too sparse to smooth, but it has stops
        path, _, turned_back = recording.follow(points, noise=0.0)
        guesses.extend([_TURNED_BACK] * turned_back)
        return path
    along = polyline.distances(points)
    reversals = along[1:-1][np.abs(polyline.turns(points)) > _STRAIGHT_BACK]
    if not len(reversals):
        return points
    guesses.append(_TURNED_BACK)
    kept = recording.one_way(points, reversals, margin=0.0)
    parts = [polyline.between(points, start, end, along) for start, end in kept]
    path = polyline.without_repeats(np.vstack(parts))
    _check_length(polyline.steps(path).sum(), MAX_JOURNEY)
    return path


def _between_parking_places(
    path: Floats, lap: Lap | None, closed: bool | None, driven: bool
) -> tuple[float, float, bool] | None:
    """Where the road begins and ends, and whether it is a lap, if the path has more than that."""
    length = float(polyline.distances(path)[-1])
    ends = (lap.start, lap.end) if lap else (0.0, length)
    doubtful = closed is not False and (lap is None or lap.laps < 1.5)
    joined = bool(lap) or (closed is not False and _ends_meet(path, recorded=True))
    if (
        doubtful
        and recording.reverses_at_join(path, *ends)
        and (loop := recording.round_trip(path))
    ):
        start, end = loop
        if end - start < min(start, ROUNDABOUT):  # only a place to turn round
            return None if closed else (0.0, start, False)
        # Ends that meet with little to spare may just be at a sharp corner.
        least = SAME_PLACE * joined if driven else _SHORTEST_DRIVEWAY
        if (start + length - end) / 2 > least:
            # A car swings off the road before it meets its own path.
            margin = min(SAME_PLACE, (end - start) / 20) if driven else 0.0
            return start + margin, end - margin, True
    if joined or not driven:
        return None
    if closed is not False and (loop := recording.past_car_park(path)):
        return *loop, True
    start, end = recording.clear_of_parking(path)
    return (start, end, bool(closed)) if end - start < length else None


def _ends_meet(path: Floats, recorded: bool) -> bool:
    steps = polyline.steps(path)
    return ends_meet(path, 2 * max(steps[0], steps[-1]) if recorded else steps.max())


def _one_lap(
    trace: Trace,
    path: Floats,
    lap: Lap | None,
    closed: bool | None,
    noise: float | None,
    guesses: list[str],
) -> Trace:
    """The trace as one closed lap, or else as it is. `noise` is None for a drawn one."""
    recorded, gap = noise is not None, portable.dist(path[0, :2], path[-1, :2])
    if lap and (recorded or gap > 0 or lap.laps > 1.5):
        spare = trace.length - (lap.end - lap.start)
        if spare > SAME_PLACE:
            guesses.append(f"it goes round {lap.laps:.1f} times, so one lap was taken from it")
        elif closed is None:
            guesses.append(f"its ends are {gap:.0f} m apart, so it was taken for a lap")
        return cut_lap(trace, path, lap, noise or 0.0)
    if closed is None:
        closed = _ends_meet(path, recorded)
        if gap > 0:
            kind = "a lap (--open makes it a stage)" if closed else "a stage (--closed joins them)"
            guesses.append(f"its ends are {gap:.0f} m apart, so it was taken for {kind}")
    if not closed:
        return trace
    if recorded:
        return trace._replace(length=trace.length + gap, closed=True)
    corners = polyline.without_repeats(polyline.looped(path))[:-1]
    if len(corners) < 3:
        raise InputError(f"a lap needs at least 3 different points, not {len(corners)}")
    return Trace.of(corners, closed=True)


def _for_recording(trace: Trace, noise: float) -> Smoothing:
    """A bend can't be told from noise if it is much smaller than that, or than a step."""
    step = trace.length / len(trace.points)
    loosest = max(_RECORDED.loosest + 2 * noise, min(step, 10 * noise) / 3)
    return _RECORDED._replace(loosest=loosest)


def _heights(trace: Trace, recorded: bool, guesses: list[str]) -> Floats:
    points = trace.points.copy()
    noise = recording.scatter(np.diff(points[:, 2], 4))
    points[:, 2] = ndimage.median_filter(points[:, 2], size=7, mode="nearest")  # drops outliers
    heights = smoothing.smooth_heights(
        trace._replace(points=points), _HILL_STIFFNESS * (1 + min(noise, 5.0))
    )
    if recorded and np.ptp(heights) < _HEIGHT_DRIFT:
        guesses.append("its heights vary no more than a GPS receiver drifts, so it was laid flat")
        return np.full_like(heights, heights.mean())
    guesses.append("its heights were smoothed, so that no crest throws a car")
    return heights


def _check_length(length: float, most: float) -> None:
    if not _SHORTEST <= length <= most:
        raise InputError(
            f"its points cover {length / 1000:,.3f} km, and must cover from {_SHORTEST:g} m "
            f"to {most / 1000:,g} km"
        )


def fill_in(points: Floats, closed: bool) -> Floats:
    """Close points on a curve that keeps to the given ones, and to the straights between them.

    People click often in a corner and seldom on a straight. So a long step is a straight, and the
    turn at its end belongs to the short step beside it. A spline would share it out, and bulge.
    """
    # Where the road turns straight back, its bend shrinks to one place.
    points = polyline.without_repeats(_round_bare_corners(points, closed))
    chain = polyline.looped(points) if closed else points
    length, along = polyline.steps(chain), polyline.distances(chain)
    before, after, turn = _corners(points, closed)
    leaving = (-turn * before / (before + after))[: len(length)]
    arriving = np.roll(turn * after / (before + after), -1)[: len(length)]
    reach_on = np.minimum(after, _REACH * before)
    reach_back = np.roll(np.minimum(before, _REACH * after), -1)

    where = np.linspace(0, along[-1], math.ceil(along[-1] / _FILL_SPACING) + 3, endpoint=not closed)
    step = np.minimum(np.searchsorted(along, where, "right") - 1, len(length) - 1)
    offset = _bulge(where - along[step], leaving[step], reach_on[step])
    offset -= _bulge(along[step + 1] - where, arriving[step], reach_back[step])
    left = polyline.to_the_left(polyline.unit(np.diff(chain[:, :2], axis=0)))
    filled = polyline.at(where, along, chain)
    filled[:, :2] += offset[:, None] * left[step]
    return filled


def _corners(points: Floats, closed: bool) -> tuple[Floats, Floats, Floats]:
    """The steps before and after each point, and the turn there. An open end goes straight on."""
    first, last = points[-1], points[0]
    if not closed:
        first, last = 2 * points[0] - points[1], 2 * points[-1] - points[-2]
    chain = np.vstack([first, points, last])
    length = polyline.steps(chain)
    return length[:-1], length[1:], polyline.turns(chain)


def _bulge(distance: Floats, angle: Floats, length: Floats) -> Floats:
    """How far from a step a road lies, that leaves it at `angle` and then eases back on to it."""
    slope = portable.tan(np.clip(angle, -1.0, 1.0))
    reach = np.minimum(length, _MOST_BULGE / (_PEAK * np.abs(slope) + 1e-12))
    return np.asarray(slope * distance * portable.square(np.maximum(1 - distance / reach, 0)))


def _round_bare_corners(points: Floats, closed: bool) -> Floats:
    """Put a bend in place of each sharp point between two straights, as on a map of streets."""
    before, after, turn = _corners(points, closed)
    shorter = np.minimum(before, after)
    rows = list(points[:, None])
    t = np.linspace(0, 1, _CORNER_POINTS)[:, None]
    first, last = portable.square(1 - t), portable.square(t)
    for index in np.flatnonzero((np.abs(turn) > _SHARP) & (shorter > _LONG)):
        corner = points[index]
        cut = min(_CORNER_RADIUS * portable.tan(abs(turn[index]) / 2), 0.45 * shorter[index])
        back = (points[index - 1] - corner) * cut / before[index]
        ahead = (points[(index + 1) % len(points)] - corner) * cut / after[index]
        # A Bézier curve whose middle point has this weight is an arc of a circle.
        middle = 2 * t * (1 - t) * portable.cos(turn[index] / 2)
        rows[index] = corner + (first * back + last * ahead) / (first + middle + last)
    return np.vstack(rows)
