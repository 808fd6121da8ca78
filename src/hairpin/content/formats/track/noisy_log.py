"""A bare list of positions in metres that turns out to be a noisy log."""

from hairpin.content.formats.track.imported import Imported, Request, centre_line, check_point_count
from hairpin.content.tracing import polyline, recording
from hairpin.content.tracing.road import trace_road
from hairpin.util.arrays import Floats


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
