"""Tracks in JSON: GeoJSON, an answer from Overpass, cones or a table."""

import csv
import io
import json
import re
from collections.abc import Iterator
from typing import Any

from hairpin.content.formats.track import map_lines
from hairpin.content.formats.track.cone_file import from_cone_lists, lists_cones
from hairpin.content.formats.track.csv_file import read_csv
from hairpin.content.formats.track.imported import Imported, Request, as_list, check_point_count
from hairpin.content.formats.track.map_lines import MapLine, Membership
from hairpin.content.formats.track.osm_file import from_elements
from hairpin.content.track.spec import MAX_POINTS
from hairpin.util.errors import InputError, brief

_MAX_BRACKETS = 5 * MAX_POINTS  # counted first, since that is far quicker than parsing
_MOST_KEYS = 50  # of a point in a bare list

MAX_NESTING = 20  # of collections
_MEMBERS = {"featurecollection": "features", "geometrycollection": "geometries"}
_WGS_84 = re.compile(r"CRS:?84|\b(4326|4979|4258|4269)\b", re.IGNORECASE)


def read_json(text: str, request: Request) -> Imported:
    document = _parse(text)
    if table := _as_table(document):
        return read_csv(table, request)
    if isinstance(document, dict) and "type" not in document:
        if "elements" in document:
            return from_elements(document["elements"], document.get("remark"), request)
        if lists_cones(document):
            return from_cone_lists(document, request)
    return from_geojson(document, request)


def _parse(text: str) -> Any:
    if text.count("[") + text.count("{") > _MAX_BRACKETS:
        raise InputError(f"it holds far more than the limit of {MAX_POINTS:,} points")
    try:
        return json.loads(text, parse_int=float)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: this is not JSON: {error.msg}") from None
    except RecursionError:
        raise InputError(f"it is nested more than {MAX_NESTING} deep") from None


def _as_table(document: Any) -> str | None:
    """A bare JSON list of points, each a list or an object, as the text of a table."""
    if not isinstance(document, list) or not document:
        return None
    check_point_count(len(document))
    if all(isinstance(point, dict) and "type" not in point for point in document):
        names = list(document[0])[:_MOST_KEYS]
        document = [names, *([point.get(name) for name in names] for point in document)]
    if not all(isinstance(point, list) for point in document):
        return None
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(document)
    return text.getvalue()


# GeoJSON (RFC 7946) has lines or polygons of [longitude, latitude] and perhaps height.


def from_geojson(document: Any, request: Request) -> Imported:
    """The road among the file's lines. With no lines, its points are taken in order."""
    system = document.get("crs") if isinstance(document, dict) else None
    if system and not _WGS_84.search(str(system)):
        raise InputError(
            f"its crs is {brief(system, 120)}: export it in longitude and latitude (EPSG:4326)"
        )
    shapes = list(_shapes(document, {}, 0))
    found = [(line, about) for shape, about in shapes for line in _lines(shape) if line != []]
    check_point_count(sum(len(as_list(line, "coordinates")) for line, _ in found))
    if not found:
        dots = [dot for shape, _ in shapes for dot in _points(shape)]
        return map_lines.through_points(dots, request, "LineString, MultiLineString or Polygon")
    described = {id(about): about for _, about in shapes}  # a feature may have many lines
    read = {
        key: (map_lines.tags_of(about), _memberships(about)) for key, about in described.items()
    }
    return map_lines.from_lines(
        [MapLine(map_lines.positions(line), *read[id(about)]) for line, about in found], request
    )


def _memberships(properties: dict[str, Any]) -> tuple[Membership, ...]:
    """The relations that a line belongs to, as Overpass Turbo lists them."""
    listed = properties.get("@relations")
    return tuple(
        Membership(str(one.get("rel")), str(one.get("role")), map_lines.tags_of(one.get("reltags")))
        for one in (listed if isinstance(listed, list) else [])
        if isinstance(one, dict)
    )


def _shapes(
    item: Any, properties: dict[str, Any], depth: int
) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each geometry, with the properties of its feature."""
    if depth > MAX_NESTING:
        raise InputError(f"it is nested more than {MAX_NESTING} deep")
    if not isinstance(item, dict) or not isinstance(item.get("type"), str):
        raise InputError(
            f'this is not GeoJSON: expected an object with a "type", not {brief(item)}'
        )
    kind = _kind(item)
    if kind in _MEMBERS:
        for member in as_list(item.get(_MEMBERS[kind]), _MEMBERS[kind]):
            yield from _shapes(member, properties, depth + 1)
    elif kind != "feature":
        yield item, properties
    elif item.get("geometry") is not None:
        given = item["properties"] if isinstance(item.get("properties"), dict) else {}
        yield from _shapes(item["geometry"], given, depth + 1)


def _kind(item: dict[str, Any]) -> str:
    return str(item["type"]).strip().lower()


def _lines(shape: dict[str, Any]) -> list[Any]:
    """A geometry's lists of positions. Of a polygon, that is its outline."""
    coordinates = shape.get("coordinates")
    match _kind(shape):
        case "linestring":
            return [coordinates]
        case "multilinestring":
            return as_list(coordinates, "coordinates")
        case "polygon":
            return as_list(coordinates, "coordinates")[:1]
        case "multipolygon":
            polygons = as_list(coordinates, "coordinates")
            return [ring for rings in polygons for ring in as_list(rings, "a polygon")[:1]]
    return []


def _points(shape: dict[str, Any]) -> list[Any]:
    coordinates = shape.get("coordinates")
    if _kind(shape) == "multipoint":
        return as_list(coordinates, "coordinates")
    return [coordinates] if _kind(shape) == "point" else []
