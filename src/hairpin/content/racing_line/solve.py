"""Finding a line: checking the arguments, running an optimiser, and checking its result."""

from typing import NamedTuple

import numpy as np

from hairpin.content.level import Level
from hairpin.content.racing_line.envelope import Envelope
from hairpin.content.racing_line.optimiser.curve import (
    Curve,
    as_points,
    as_rows,
    curvature,
    direction,
    dot,
    locate,
    size,
    where,
)
from hairpin.content.racing_line.optimiser.least_curvature import least_curvature
from hairpin.content.racing_line.optimiser.least_time import fastest_line
from hairpin.content.racing_line.optimiser.road import TrackBounds
from hairpin.core.route.sampling import on_course, sample_distances
from hairpin.util import checks
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief, suggest

METHODS = ("time", "curvature")
_LONGEST_SPAN = 5.0  # m
_MOST_TURN = 0.7  # rad in a span
_FEWEST_SPANS, _MOST_SPANS = 60, 50_000
_FEWEST_ROWS, _MOST_ROWS = 8, 2_000_000
_MARGIN = 0.15  # of a car's width, between its side and the edge, unless told otherwise
_TOLERANCE = 0.01  # of a span: the most that a line may lack of its clearance
_LOCK_TOLERANCE = 1.05


class SolvedLine(NamedTuple):
    """Each array has a row for each of some evenly spaced points, from the start line on.

    A closed line doesn't repeat its first point. An open one ends on the finish line.
    """

    points: Floats  # x, y and z
    tangents: Floats  # unit directions on the map
    curvature: Floats  # 1/m on the map, positive in a left turn
    distance: Floats  # along the track's centre line
    offset: Floats  # to the left of it
    spacing: float  # m along the line, on the map
    length: float  # likewise
    clearance: float  # m from the line to either edge, at least


def solve_line(
    track: Level,
    envelope: Envelope,
    *,
    method: str = "time",
    clearance: float | None = None,
    spacing: float | None = None,
) -> SolvedLine:
    """The line of least time or least curvature, as points about `spacing` apart."""
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"there is no method {brief(method)}: {suggest(method, METHODS)}")
    tightest = float(envelope.tightest(np.zeros(1))[0])
    span = _span(track, tightest)
    spacing = span if spacing is None else spacing
    spacing = checks.number(
        "spacing", spacing, track.length / _MOST_ROWS, track.length / _FEWEST_ROWS
    )
    clearance = _clearance(track, envelope.width, clearance)
    bounds = TrackBounds(track, max(clearance, _TOLERANCE * span), span)
    curve = least_curvature(bounds, tightest, rough=method == "time")
    if method == "time":
        curve = fastest_line(bounds, envelope, curve)
    _check(_sample(curve, span / 10, clearance), track, _TOLERANCE * span, tightest)
    return _sample(curve, spacing, clearance)


def _span(track: Level, tightest: float) -> float:
    """Spans short enough to follow this road, and this car's tightest turn."""
    samples = track.centre_line.samples
    width = float(np.median(samples["left"] + samples["right"]))
    span = min(_LONGEST_SPAN, 0.6 * width, track.length / _FEWEST_SPANS)
    radius = 1 / min(tightest, np.abs(samples["curvature"]).max() + 1e-9)
    return max(min(span, _MOST_TURN * radius), track.length / _MOST_SPANS)


def _clearance(track: Level, width: float, given: float | None) -> float:
    """The clearance to keep, once it is known that the road has room for it and for the car."""
    course = on_course(track.centre_line)
    samples = track.centre_line.samples[course]
    widths = samples["left"] + samples["right"]
    narrowest = float(widths.min())
    if given is None:
        clearance = min((0.5 + _MARGIN) * width, (width + narrowest) / 4)
    else:
        clearance = checks.number("clearance", given, 0)
    if narrowest < max(width, 2 * clearance):
        need = f"the car is {width:.2f} m wide"
        if narrowest >= width:
            need = f"a clearance of {clearance:g} m from each edge needs {2 * clearance:g} m"
        distance = sample_distances(track.centre_line)[course[widths.argmin()]]
        raise InputError(f"the road is {narrowest:.2f} m wide {where(track, distance)}, and {need}")
    return clearance


def _sample(curve: Curve, spacing: float, clearance: float) -> SolvedLine:
    track = curve.track
    ends = np.array([0.0, track.length])
    parameters = curve.abreast(ends)
    forward, on_lines = direction(track.heading(ends)), as_points(track.point(ends))
    for _ in range(3):  # Newton's method, for where it crosses the start and finish lines
        place, velocity, _ = curve(parameters)
        parameters -= dot(forward, place - on_lines) / dot(forward, velocity)
    first, last = parameters[0], parameters[0] + curve.spans if track.closed else parameters[1]
    count = max(round(curve.evenly(first, last, 1)[2] / spacing), _FEWEST_ROWS)
    parameter, near, length = curve.evenly(first, last, count)
    rows = slice(count if track.closed else None)
    place, velocity, turning = curve(parameter[rows])
    if track.closed:
        near -= track.length * round(near[0] / track.length)
    distance, offset = locate(track, place, near[rows])
    distance = np.clip(distance, 0.0, track.length)
    return SolvedLine(
        points=np.column_stack([as_rows(place), track.point(distance, offset)[:, 2]]),
        tangents=as_rows(velocity / size(velocity)),
        curvature=curvature(velocity, turning),
        distance=distance,
        offset=offset,
        spacing=length / count,
        length=length,
        clearance=clearance,
    )


def _check(line: SolvedLine, track: Level, tolerance: float, tightest: float) -> None:
    """Measure a finely sampled line against the track, and not the optimiser's edge points."""
    left, right = track.widths(line.distance)
    room = np.minimum(left - line.offset, right + line.offset)
    faults = {
        f"comes within {line.clearance:.2f} m of the edge": line.clearance - tolerance - room,
        "leaves the road": -room,
        "turns tighter than the car can": np.abs(line.curvature) - _LOCK_TOLERANCE * tightest,
    }
    for fault, excess in faults.items():
        if not excess.max() <= 0:
            place = where(track, line.distance[excess.argmax()])
            raise InputError(
                f"the best line that was found {fault} {place}: ease or widen the road there, "
                "or ask for less clearance"
            )
