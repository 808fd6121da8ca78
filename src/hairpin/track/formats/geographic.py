"""Tracks given in latitude and longitude, whichever kind of file they came in."""

import math
from collections.abc import Sequence

import numpy as np
from pyproj import Geod, Proj

from hairpin.base.arrays import Floats
from hairpin.base.errors import InputError
from hairpin.track.formats.imported import Imported, Request, centre_line, check_point_count
from hairpin.track.spec import MAX_LENGTH, MAX_NAME
from hairpin.track.tracing.road import trace_road

MAX_LINES = 1_000  # in one file
_EARTH = Geod(ellps="WGS84")
_JOIN = 30.0  # m between the ends of two lines of one road
_LOWEST, _HIGHEST = -500.0, 9_000.0  # m: beyond any land, a height stands for "unknown"


def from_degrees(
    latitude: Floats,
    longitude: Floats,
    height: Floats | None,
    request: Request,
    *,
    timed: bool = False,
    name: object = None,
    guesses: Sequence[str] = (),
) -> Imported:
    """A track from WGS 84 positions. A missing height is NaN. `timed` points were recorded."""
    check_point_count(len(latitude))
    if len(latitude) < 2:
        raise InputError(f"a road needs at least 2 points, not {len(latitude)}")
    _check_degrees(latitude, longitude)
    notes = list(guesses)
    fixed = (latitude != 0) | (longitude != 0)
    # A receiver with no fix writes 0, 0, which a real road would reach by small steps.
    if fixed.any() and not fixed.all() and np.hypot(latitude, longitude)[fixed].min() > 1:
        notes.append(f"points at latitude 0, longitude 0 were left out: {np.sum(~fixed)} in all")
        latitude, longitude = latitude[fixed], longitude[fixed]
        height = None if height is None else height[fixed]
    points = np.column_stack([_project(latitude, longitude), *_known_heights(height, notes)])
    road = trace_road(points, request.closed, timed)
    title = " ".join(name.split())[:MAX_NAME] if isinstance(name, str) else ""
    named = {"name": title} if title and title.isprintable() else {}
    columns = dict(zip("xyz", road.points.round(4).T, strict=False))
    return centre_line(columns, request, road.closed, (*notes, *road.guesses), **named)


def longest_road(lines: list[Floats]) -> tuple[Floats, int, list[str]]:
    """Join lines that meet end to end, starting from the longest. Rows are latitude, longitude, …

    Returns the road, the index of its longest line, and a note of any lines left out.
    """
    if len(lines) > MAX_LINES:
        raise InputError(f"it has {len(lines):,} lines, and the limit is {MAX_LINES:,}")
    for line in lines:
        _check_degrees(line[:, 0], line[:, 1])
    longest = int(np.argmax([_EARTH.line_length(line[:, 1], line[:, 0]) for line in lines]))
    ends = np.array([line[[0, -1], :2] for line in lines])
    chain = [(longest, 1)]  # each line's index, and 1 or -1 for the way that it is followed
    spare = [index for index in range(len(lines)) if index != longest]
    for _ in ("onward", "backward"):
        while True:
            head, tail = (
                ends[chain[0][0], :: chain[0][1]][0],
                ends[chain[-1][0], :: chain[-1][1]][1],
            )
            gaps = _metres_apart(tail, np.vstack([head, *ends[spare]]))
            if np.argmin(gaps) == 0 or gaps.min() > _JOIN:
                break
            nearest, from_its_end = divmod(int(np.argmin(gaps)) - 1, 2)
            chain.append((spare.pop(nearest), -1 if from_its_end else 1))
        chain = [(index, -way) for index, way in reversed(chain)]
    if min(chain)[1] < 0:  # the file's first line sets the direction...
        chain = [(index, -way) for index, way in reversed(chain)]
    if gaps[0] <= _JOIN:  # ...and a ring's start
        first = chain.index(min(chain))
        chain = chain[first:] + chain[:first]
    note = f"it has {len(lines)} lines: the longest road was taken, and {len(spare)} left out"
    road = np.vstack([lines[index][::way] for index, way in chain])
    return road, longest, [note] if spare else []


def _metres_apart(place: Floats, others: Floats) -> Floats:
    latitude, longitude = (np.full(len(others), degrees).tolist() for degrees in place[:2])
    return np.array(
        _EARTH.inv(longitude, latitude, others[:, 1].tolist(), others[:, 0].tolist())[2]
    )


def _check_degrees(latitude: Floats, longitude: Floats) -> None:
    for name, values, most in (("latitude", latitude, 90), ("longitude", longitude, 360)):
        (wrong,) = np.nonzero(~(np.abs(values) <= most))
        if len(wrong):
            raise InputError(
                f"point {wrong[0] + 1}: the {name} must be from -{most} to {most} degrees, not "
                f"{values[wrong[0]]:g}: are the two swapped, or in metres?"
            )


def _project(latitude: Floats, longitude: Floats) -> Floats:
    """Metres east and north of the first point.

    Distances from a projection's centre are true in this one, and others within 0.02% as far as
    200 km out. It has no edge at the date line or the poles.
    """
    projection = Proj(proj="aeqd", lat_0=latitude[0], lon_0=longitude[0], ellps="WGS84")
    points = np.column_stack(projection(longitude.tolist(), latitude.tolist()))
    reach = float(np.median(np.linalg.norm(points, axis=1)))
    if not math.isfinite(reach) or reach > MAX_LENGTH:
        raise InputError(
            f"half of its points are {reach / 1000:,.0f} km or more from the first, and a track "
            f"may be {MAX_LENGTH / 1000:g} km long: are they in degrees?"
        )
    return points


def _known_heights(height: Floats | None, notes: list[str]) -> list[Floats]:
    """A column of heights with its gaps filled, or no column if they say nothing."""
    if height is None:
        return []
    (known,) = np.nonzero((height > _LOWEST) & (height < _HIGHEST))
    if not height[known].any():
        return []
    if len(known) < len(height):
        missing = len(height) - len(known)
        notes.append(f"missing heights were taken from the points either side: {missing} in all")
    return [np.interp(np.arange(len(height)), known, height[known])]
