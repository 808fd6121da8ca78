"""Tracks in GPX: a recorded track or, failing that, a planned route. Waypoints are left out."""

import re
from collections.abc import Sequence
from typing import TypeAlias

import gpxpy
import numpy as np
from gpxpy.gpx import GPX, GPXException, GPXRoutePoint, GPXTrackPoint

from hairpin.base.arrays import Floats
from hairpin.base.errors import InputError, brief
from hairpin.track.formats.geographic import from_degrees, longest_road
from hairpin.track.formats.imported import Imported, Request, check_point_count
from hairpin.track.spec import MAX_POINTS

_Points: TypeAlias = Sequence[GPXTrackPoint | GPXRoutePoint]
_MAX_TAGS = 30 * MAX_POINTS
# Entities can only be declared in a DOCTYPE, and GPX has no use for one.
_DOCTYPE = re.compile(r"<!(DOCTYPE|ENTITY)", re.IGNORECASE)
# The text is decoded already, whatever its declaration says. And receivers write all sorts in the
# tags about their signal, which gpxpy would refuse.
_UNUSED = re.compile(
    r"\A\s*<\?xml[^>]*>"
    r"|<(fix|sat|[hvp]dop|speed|course|magvar|geoidheight|ageofdgpsdata|dgpsid)>[^<]*</\1>"
)


def read_gpx(text: str, request: Request) -> Imported:
    """The longest road in the file. A track's segments are one journey, with pauses."""
    document = _parse(text)
    tracks: list[tuple[str | None, _Points]] = [
        (track.name, [point for segment in track.segments for point in segment.points])
        for track in document.tracks
    ]
    routes: list[tuple[str | None, _Points]] = [
        (route.name, route.points) for route in document.routes
    ]
    found = [one for one in tracks if len(one[1]) > 1] or [one for one in routes if len(one[1]) > 1]
    if not found:
        raise InputError("it has no track (<trk>) or route (<rte>) of two or more points")
    road, longest, guesses = longest_road([_positions(points) for _, points in found])
    name, points = found[longest]
    timed = isinstance(points[0], GPXTrackPoint) and any(point.time for point in points)
    return from_degrees(
        road[:, 0], road[:, 1], road[:, 2], request, timed=timed, name=name, guesses=guesses
    )


def _parse(text: str) -> GPX:
    if _DOCTYPE.search(text):
        raise InputError("it has a <!DOCTYPE> or <!ENTITY>, which a GPX file may not: remove it")
    check_point_count(sum(text.count(tag) for tag in ("<trkpt", "<rtept", "<wpt")))
    if text.count("<") > _MAX_TAGS:
        raise InputError(f"it has more than the limit of {_MAX_TAGS:,} tags")
    try:
        return gpxpy.parse(_UNUSED.sub(lambda found: "\n" * found[0].count("\n"), text))
    except (GPXException, ValueError) as error:
        raise InputError(f"this can't be read as GPX: {brief(str(error), 160)}") from None
    except RecursionError:
        raise InputError("its tags are nested too deeply to be GPX") from None


def _positions(points: _Points) -> Floats:
    """Rows of latitude, longitude and height, which is NaN if it is missing."""
    return np.array([(point.latitude, point.longitude, point.elevation) for point in points], float)
