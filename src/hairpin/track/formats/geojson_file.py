"""Tracks in GeoJSON (RFC 7946): lines or polygons of [longitude, latitude] and perhaps height."""

import csv
import io
import json
import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from hairpin.base.arrays import Floats
from hairpin.base.errors import InputError, brief
from hairpin.track.formats.csv_file import read_csv
from hairpin.track.formats.geographic import from_degrees, longest_road
from hairpin.track.formats.imported import Imported, Request, check_point_count
from hairpin.track.spec import MAX_POINTS

MAX_NESTING = 20  # of collections
_MAX_BRACKETS = 5 * MAX_POINTS  # counted first, since that is far quicker than parsing
_MOST_KEYS = 50  # of a point in a bare list
_MEMBERS = {"featurecollection": "features", "geometrycollection": "geometries"}
_WGS_84 = re.compile(r"CRS:?84|\b(4326|4979|4258|4269)\b", re.IGNORECASE)


def read_geojson(text: str, request: Request) -> Imported:
    """The longest road in the file. With no lines, its Point features are taken in order."""
    document = _parse(text)
    if table := _as_table(document):
        return read_csv(table, request)
    shapes = list(_shapes(document, {}, 0))
    found = [(line, about) for shape, about in shapes for line in _lines(shape) if line != []]
    if not found:
        dots = [shape.get("coordinates") for shape, _ in shapes if _kind(shape) == "point"]
        if len(dots) < 3:
            raise InputError("it has no LineString, MultiLineString or Polygon to make a track of")
        found = [(dots, {})]
    check_point_count(sum(len(_list(line, "coordinates")) for line, _ in found))
    road, longest, guesses = longest_road([_positions(line) for line, _ in found])
    name = found[longest][1].get("name")
    return from_degrees(road[:, 0], road[:, 1], road[:, 2], request, name=name, guesses=guesses)


def _parse(text: str) -> Any:
    if text.count("[") + text.count("{") > _MAX_BRACKETS:
        raise InputError(f"it holds far more than the limit of {MAX_POINTS:,} points")
    try:
        document = json.loads(text, parse_int=float)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: this is not JSON: {error.msg}") from None
    except RecursionError:
        raise InputError(f"it is nested more than {MAX_NESTING} deep") from None
    system = document.get("crs") if isinstance(document, dict) else None
    if system and not _WGS_84.search(str(system)):
        raise InputError(
            f"its crs is {brief(system, 120)}: export it in longitude and latitude (EPSG:4326)"
        )
    return document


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
        for member in _list(item.get(_MEMBERS[kind]), _MEMBERS[kind]):
            yield from _shapes(member, properties, depth + 1)
    elif kind != "feature":
        yield item, properties
    elif item.get("geometry") is not None:
        given = item["properties"] if isinstance(item.get("properties"), dict) else {}
        lowered = {key.lower(): value for key, value in given.items()}
        yield from _shapes(item["geometry"], lowered, depth + 1)


def _kind(item: dict[str, Any]) -> str:
    return str(item["type"]).strip().lower()


def _lines(shape: dict[str, Any]) -> list[Any]:
    """A geometry's lists of positions. Of a polygon, that is its outline."""
    coordinates = shape.get("coordinates")
    match _kind(shape):
        case "linestring":
            return [coordinates]
        case "multilinestring":
            return _list(coordinates, "coordinates")
        case "polygon":
            return _list(coordinates, "coordinates")[:1]
        case "multipolygon":
            polygons = _list(coordinates, "coordinates")
            return [ring for rings in polygons for ring in _list(rings, "a polygon")[:1]]
    return []


def _list(value: Any, name: str) -> list[Any]:
    if not isinstance(value, list):
        raise InputError(f"{name} must be a list, not {brief(value)}")
    return value


def _positions(line: list[Any]) -> Floats:
    """Rows of latitude, longitude and height. Numbers in quotes will do."""
    rows = []
    for number, position in enumerate(line, 1):
        try:
            longitude, latitude, height, *_ = [*_list(position, "a position"), None]
            known = math.nan if height in (None, "") else float(height)
            rows.append((float(latitude), float(longitude), known))
        except (TypeError, ValueError):
            raise InputError(
                f"point {number} must be the numbers [longitude, latitude] or "
                f"[longitude, latitude, height], not {brief(position)}"
            ) from None
    return np.array(rows)
