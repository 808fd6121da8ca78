"""Telling apart what a JSON file may hold: GeoJSON, an answer from Overpass, cones or a table."""

import csv
import io
import json
from typing import Any

from hairpin.content.formats.track.cone_file import from_cone_lists, lists_cones
from hairpin.content.formats.track.csv_file import read_csv
from hairpin.content.formats.track.geojson_file import MAX_NESTING, from_geojson
from hairpin.content.formats.track.imported import Imported, Request, check_point_count
from hairpin.content.formats.track.osm_file import from_elements
from hairpin.content.track.spec import MAX_POINTS
from hairpin.util.errors import InputError

_MAX_BRACKETS = 5 * MAX_POINTS  # counted first, since that is far quicker than parsing
_MOST_KEYS = 50  # of a point in a bare list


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
