"""Tracks given in latitude and longitude, whichever kind of file they came in."""

from collections.abc import Sequence

import numpy as np

from hairpin.content.formats.track.imported import Imported, Request, centre_line, check_point_count
from hairpin.content.tracing import polyline
from hairpin.content.tracing.road import trace_road
from hairpin.content.track.spec import MAX_LENGTH, MAX_NAME
from hairpin.core.math import portable
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

_EQUATOR, _FLATTENING = 6_378_137.0, 1 / 298.257223563  # WGS 84's radius in m, and its shape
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
    check_degrees(latitude, longitude)
    notes = list(guesses)
    fixed = (latitude != 0) | (longitude != 0)
    # A receiver with no fix writes 0, 0, which a real road would reach by small steps.
    if fixed.any() and not fixed.all() and portable.hypot(latitude, longitude)[fixed].min() > 1:
        notes.append(f"points at latitude 0, longitude 0 were left out: {np.sum(~fixed)} in all")
        latitude, longitude = latitude[fixed], longitude[fixed]
        height = None if height is None else height[fixed]
    places = project(latitude, longitude)
    _check_reach(places)
    points = np.column_stack([places, *_known_heights(height, notes)])
    road = trace_road(points, request.closed, timed)
    title = " ".join(name.split())[:MAX_NAME] if isinstance(name, str) else ""
    named = {"name": title} if title and title.isprintable() else {}
    columns = dict(zip("xyz", road.points.round(4).T, strict=False))
    return centre_line(columns, request, road.closed, (*notes, *road.guesses), **named)


def check_degrees(latitude: Floats, longitude: Floats) -> None:
    for name, values, most in (("latitude", latitude, 90), ("longitude", longitude, 360)):
        (wrong,) = np.nonzero(~(np.abs(values) <= most))
        if len(wrong):
            raise InputError(
                f"point {wrong[0] + 1}: the {name} must be from -{most} to {most} degrees, not "
                f"{values[wrong[0]]:g}: are the two swapped, or in metres?"
            )


def project(latitude: Floats, longitude: Floats) -> Floats:
    """Metres east and north of the first point, by the azimuthal equidistant projection.

    Distances from its centre are true, and others within 0.02% as far as 200 km out. It has no edge
    at the date line or the poles. PROJ has it too, but its last bits differ between systems.
    """
    north, east = np.radians(latitude), np.radians(longitude - longitude[0])
    sine, cosine = portable.sin(north), portable.cos(north)
    squashed = portable.square(1 - _FLATTENING)
    radius = _EQUATOR / np.sqrt(cosine * cosine + squashed * sine * sine)  # along the vertical
    # From the Earth's centre: out through the first point's meridian, eastward, and up the axis.
    places = radius * [cosine * portable.cos(east), cosine * portable.sin(east), squashed * sine]
    out, eastward, up = chords = places - places[:, :1]
    bearings = polyline.unit(np.column_stack([eastward, up * cosine[0] - out * sine[0]]))
    half_angles = portable.asin(np.minimum(portable.norm(chords, axis=0) / (2 * radius[0]), 1.0))
    return np.asarray(bearings * (2 * radius[0] * half_angles)[:, None])


def _check_reach(points: Floats) -> None:
    reach = float(np.median(portable.norm(points)))
    if reach > MAX_LENGTH:
        raise InputError(
            f"half of its points are {reach / 1000:,.0f} km or more from the first, and a track "
            f"may be {MAX_LENGTH / 1000:g} km long: are they in degrees?"
        )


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
    return [portable.interp(np.arange(len(height)), known, height[known])]
