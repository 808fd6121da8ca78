"""Tracks in GeoJSON (RFC 7946): lines or polygons of [longitude, latitude] and perhaps height."""

import re
from collections.abc import Iterator
from typing import Any

from hairpin.content.formats.track.imported import Imported, Request, as_list, check_point_count
from hairpin.content.formats.track.map_lines import MapLine, from_lines, positions, through_points
from hairpin.content.formats.track.map_tags import Membership, tags_of
from hairpin.util.errors import InputError, brief

MAX_NESTING = 20  # of collections
_MEMBERS = {"featurecollection": "features", "geometrycollection": "geometries"}
_WGS_84 = re.compile(r"CRS:?84|\b(4326|4979|4258|4269)\b", re.IGNORECASE)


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
        return through_points(dots, request, "LineString, MultiLineString or Polygon")
    described = {id(about): about for _, about in shapes}  # a feature may have many lines
    read = {key: (tags_of(about), _memberships(about)) for key, about in described.items()}
    return from_lines(
        [MapLine(positions(line), *read[id(about)]) for line, about in found], request
    )


def _memberships(properties: dict[str, Any]) -> tuple[Membership, ...]:
    """The relations that a line belongs to, as Overpass Turbo lists them."""
    listed = properties.get("@relations")
    return tuple(
        Membership(str(one.get("rel")), str(one.get("role")), tags_of(one.get("reltags")))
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
