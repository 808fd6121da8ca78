"""The steps from raw points in metres to a centre line, with a note of each guess."""

import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from hairpin.base.arrays import Floats
from hairpin.base.errors import InputError
from hairpin.track.spec import MAX_LENGTH
from hairpin.track.tracing import polyline, recording
from hairpin.track.tracing.drawing import fill_in
from hairpin.track.tracing.laps import SAME_PLACE, cut_lap, ends_meet, find_lap
from hairpin.track.tracing.smoothing import Smoothing, Trace, smooth_heights, smooth_plan

MAX_JOURNEY = 2_000_000.0  # m, of all laps together
_SHORTEST = 10.0  # m
_DRAWN = Smoothing(stiffest=8.0, loosest=2.5, tolerance=0.3)
_RECORDED = Smoothing(stiffest=30.0, loosest=2.0, tolerance=0.15)
_HILL_STIFFNESS = 20.0  # m, and as much again for each metre of noise in the heights
_HEIGHT_DRIFT = 3.0  # m
_LOST_SIGNAL = 100.0  # m
_SPACING = 2  # nodes from one of the track's points to the next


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
        noise, path, trace = 0.0, points, Trace.of(points, closed=False)
    trace = _one_lap(trace, path, closed, noise if recorded else None, guesses)
    _check_length(trace.length, MAX_LENGTH)
    if not recorded:
        trace = Trace.of(fill_in(trace.points, trace.closed), trace.closed)

    line = smooth_plan(trace, _for_recording(trace, noise) if recorded else _DRAWN, noise)
    if points.shape[1] == 3:
        line = np.column_stack([line, _heights(trace, recorded, guesses)])
    if trace.closed:
        start = np.argmin(np.linalg.norm(line[:, :2] - points[0, :2], axis=1))
        return Road(np.roll(line, -start, axis=0)[:-1:_SPACING], True, guesses)
    return Road(np.vstack([line[:-_SPACING:_SPACING], line[-1]]), False, guesses)


def _follow_recording(points: Floats, noise: float, guesses: list[str]) -> tuple[Floats, Trace]:
    guesses.append("it looks like a GPS recording, so its noise was smoothed out")
    tame = recording.without_wild_fixes(points, noise)
    if len(tame) < len(points):
        guesses.append(f"points far off the road were left out: {len(points) - len(tame)} in all")
    steps = polyline.steps(tame)
    if steps.max() > max(_LOST_SIGNAL, 10 * np.median(steps)):
        guesses.append(f"it has gaps of up to {steps.max():,.0f} m, where the road was made up")
    path, trace, turned_back = recording.follow(tame, noise)
    if turned_back:
        guesses.append("it turns straight back on itself, so only its longest run was kept")
    return path, trace


def _one_lap(
    trace: Trace, path: Floats, closed: bool | None, noise: float | None, guesses: list[str]
) -> Trace:
    """The trace as one closed lap, or else as it is. `noise` is None for a drawn one."""
    recorded, gap = noise is not None, math.dist(path[0, :2], path[-1, :2])
    lap = None if closed is False else find_lap(path)
    if lap and (recorded or gap > 0 or lap.laps > 1.5):
        spare = trace.length - (lap.end - lap.start)
        if spare > SAME_PLACE:
            guesses.append(f"it goes round {lap.laps:.1f} times, so one lap was taken from it")
        elif closed is None:
            guesses.append(f"its ends are {gap:.0f} m apart, so it was taken for a lap")
        return cut_lap(trace, path, lap, noise or 0.0)
    if closed is None:
        steps = polyline.steps(path)
        closed = ends_meet(path, 2 * max(steps[0], steps[-1]) if recorded else steps.max())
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
    points[:, 2] = ndimage.median_filter(points[:, 2], size=7, mode="nearest")  # drops wild ones
    heights = smooth_heights(trace._replace(points=points), _HILL_STIFFNESS * (1 + min(noise, 5.0)))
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
