"""Tracks in GPX: recorded tracks or, failing those, planned routes, or else waypoints."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

from hairpin.content.formats.track.imported import Imported, Request, check_point_count
from hairpin.content.formats.track.map_lines import MapLine, from_lines, positions, through_points
from hairpin.content.formats.track.xml_tree import parse_xml
from hairpin.util.errors import InputError


def read_gpx(text: str, request: Request) -> Imported:
    """A track's segments are one journey, with pauses."""
    check_point_count(sum(text.count(tag) for tag in ("<trkpt", "<rtept", "<wpt")))
    root = parse_xml(text, "GPX")
    for kind in "trk", "rte":
        if lines := [line for line in map(_line, root.findall(kind)) if len(line.points) > 1]:
            return from_lines(lines, request)
    return through_points(_numbers(root.iter("wpt")), request, "track (<trk>) or route (<rte>)")


def _line(line: Element) -> MapLine:
    points = list(line.iter(f"{line.tag}pt"))
    timed = line.tag == "trk" and any(point.findtext("time") for point in points)
    try:
        rows = positions(_numbers(points))
    except InputError as error:
        raise InputError(f"this can't be read as GPX: {error}") from None
    return MapLine(rows, {"name": line.findtext("name", "")}, timed=timed)


def _numbers(points: Iterable[Element]) -> list[list[str | None]]:
    return [[one.get("lon"), one.get("lat"), one.findtext("ele", "").strip()] for one in points]
