"""Tracks in KML, as Google Earth and My Maps save it, and in KMZ, which is that in a zip file."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from hairpin.content.formats.track import map_lines
from hairpin.content.formats.track.imported import Imported, Request, check_point_count
from hairpin.content.formats.track.map_lines import MapLine
from hairpin.content.formats.track.xml_tree import parse_xml
from hairpin.content.track.spec import MAX_POINTS
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import decode_text, read_bytes

_SAFE_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # others can't be unpacked bit by bit
_GEOMETRIES = ("linestring", "linearring", "polygon", "track", "multitrack")


def unpack_kmz(path: Path, max_bytes: int) -> str:
    """The text of the main document: `doc.kml`, or else the first of those nearest the top."""
    data = read_bytes(path, max_bytes=max_bytes)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            found = [one for one in archive.infolist() if one.filename.lower().endswith(".kml")]
            if not found:
                raise InputError(f"{path}: it holds no .kml file")
            main = min(found, key=lambda one: (one.filename.count("/"), one.filename != "doc.kml"))
            if main.file_size > max_bytes:
                raise InputError(f"{path}: its KML is over the limit of {max_bytes / 1e6:g} MB")
            if main.compress_type not in _SAFE_METHODS:
                raise InputError(f"{path}: a KMZ file must be zipped with the method Deflate")
            with archive.open(main) as file:
                return decode_text(file.read(max_bytes), path)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError):
        raise InputError(f"{path}: this is not a zip file, or it is damaged or locked") from None


def read_kml(text: str, request: Request) -> Imported:
    """The road among the file's paths, outlines and recorded tracks, or else through its pins."""
    root = parse_xml(text, "KML")
    lines, count = [], 0
    for placemark in _outermost(root, ("placemark",)):
        tags = _tags(placemark)
        for geometry in _outermost(placemark, _GEOMETRIES):
            lines.append(_line(geometry, tags))
            check_point_count(count := count + max(len(lines[-1].points), 1))
    if lines := [line for line in lines if len(line.points) > 1]:
        return map_lines.from_lines(lines, request, root.findtext("document/name"))
    pins = [
        numbers
        for pin in root.iter("point")
        for numbers in _tuples(pin.findtext("coordinates"))[:1]
    ]
    if not pins and root.find(".//networklink") is not None:
        raise InputError(
            "it only links to a map elsewhere, which hairpin doesn't fetch: export the map "
            'itself, in My Maps without "Keep data up to date"'
        )
    return map_lines.through_points(pins, request, "path, polygon or track")


def _outermost(parent: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    for child in parent:
        if child.tag in tags:
            yield child
        else:
            yield from _outermost(child, tags)


def _tags(placemark: Element) -> map_lines.Tags:
    found = {one.get("name"): one.findtext("value") for one in placemark.iter("data")}
    found |= {one.get("name"): one.text for one in placemark.iter("simpledata")}
    return map_lines.tags_of({"name": placemark.findtext("name"), **found})


def _line(geometry: Element, tags: map_lines.Tags) -> MapLine:
    timed = geometry.tag.endswith("track")
    if timed:  # a place that the receiver missed is left empty
        places = (one.text.replace(",", " ").split() for one in geometry.iter("coord") if one.text)
        points = map_lines.positions([place for place in places if place])
    else:
        outline = "outerboundaryis/linearring/" if geometry.tag == "polygon" else ""
        points = map_lines.positions(_tuples(geometry.findtext(f"{outline}coordinates")))
    mode = geometry.findtext(".//altitudemode", "").strip().lower()
    if mode.startswith("relative"):  # to the ground, so they don't give the road's own height
        points[:, 2] = np.nan
    elif mode != "absolute":  # Google Earth writes the ground's height, or 0 if it has none
        points[points[:, 2] == 0, 2] = np.nan
    return MapLine(points, tags, timed=timed)


def _tuples(coordinates: str | None) -> list[list[str]]:
    """Spaces part the points, and commas their numbers. People put spaces round the commas too."""
    text = coordinates or ""
    if text.count(",") > 2 * MAX_POINTS:
        check_point_count(-(-text.count(",") // 2))
    tidy = " ".join(text.split(None, 6 * MAX_POINTS)).replace(", ", ",").replace(" ,", ",")
    points = [point.split(",") for point in tidy.split(" ", MAX_POINTS) if point]
    check_point_count(len(points))
    for point in points:
        if len(point) > 3 and point[3]:
            raise InputError(
                f"a point is longitude,latitude,height, with a space before the next, and with "
                f"decimal points, not {brief(','.join(point))}"
            )
    return points
