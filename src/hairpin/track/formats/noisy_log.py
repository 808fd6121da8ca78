"""A bare list of positions in metres that turns out to be a noisy log."""

from hairpin.base.arrays import Floats
from hairpin.track.formats.imported import Imported, Request, centre_line, check_point_count
from hairpin.track.tracing import polyline, recording
from hairpin.track.tracing.road import trace_road


def from_log(points: Floats, request: Request, guesses: list[str]) -> Imported | None:
    """The smoothed road, where the log lies. None if the points are fit to keep as they are."""
    check_point_count(len(points))
    metres = (points - points[0]) * request.scale
    if not recording.is_noisy(polyline.without_repeats(metres)):
        return None
    road = trace_road(metres, request.closed, timed=True)
    columns = dict(zip("xyz", (points[0] + road.points.round(4) / request.scale).T, strict=False))
    way_out = "a first line `# closed: true` or `false` keeps every point as it is"
    return centre_line(columns, request, road.closed, (*guesses, *road.guesses, way_out))
