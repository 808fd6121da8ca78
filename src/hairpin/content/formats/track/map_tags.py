"""What OpenStreetMap's tags say about a line: whether it is part of the track, and its direction.

They come in any format: as GeoJSON's properties, KML's extended data or a table's columns.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from hairpin.util.numerals import read_number

Tags: TypeAlias = Mapping[str, str]

_LONGEST = 2_000  # characters of a value that are kept
_ONE_WAY = {
    **dict.fromkeys(("yes", "true", "f"), 1),  # Geofabrik's files have F and T
    **dict.fromkeys(("reverse", "t"), -1),
}
_ROLES = {"forward": 1, "backward": -1}
_PACKED = re.compile(r'"([\w:]{1,50})"=>"([^"]*)"')  # GDAL's other_tags
_PITS = re.compile(
    r"\bpits?(?:[ _-]?(?:lane|road|entry|entrance|exit|in|out)\b|$)|boxengasse|pitstraat"
    r"|(?:corsia|calle|via)\b.{0,5}\bbox|voie des stands"
)
_NOT_ROADS = (
    *("amenity", "barrier", "boundary", "building", "landuse", "leisure", "man_made", "natural"),
    *("power", "railway", "waterway"),
)
_FOOTPATHS = ("footway", "steps", "corridor", "platform", "proposed")


class Membership(NamedTuple):
    """A line's place in a relation."""

    relation: str
    role: str
    tags: Tags  # the relation's


def tags_of(properties: object) -> Tags:
    """The tags among a feature's properties, with their keys in lower case."""
    if not isinstance(properties, dict):
        return {}
    inner, packed = properties.get("tags"), properties.get("other_tags")
    pairs = [
        *properties.items(),
        *(inner.items() if isinstance(inner, dict) else ()),
        *(_PACKED.findall(packed) if isinstance(packed, str) else ()),
    ]
    return {
        str(key).strip().lower(): str(value).strip()[:_LONGEST]
        for key, value in pairs
        if isinstance(value, str | float | bool) and value != ""
    }


def direction(tags: Tags, role: str = "") -> int:
    """1 if a line is driven as it is drawn, -1 if the other way, and 0 if nothing says."""
    if role in _ROLES:  # a street circuit may go against the everyday traffic
        return _ROLES[role]
    implied = "yes" if _value(tags, "junction") == "roundabout" else ""
    value = _value(tags, "oneway") or implied
    number = read_number(value)
    return int(number) if number in (1, -1) else _ONE_WAY.get(value, 0)


def is_from_map(tags: Tags) -> bool:
    return bool({"highway", "@id", "osm_id"} & tags.keys())


def is_raceway(tags: Tags) -> bool:
    return _value(tags, "highway") == "raceway"


def is_public_road(tags: Tags) -> bool:
    return "highway" in tags and not is_raceway(tags)


def is_circuit(relation: Tags) -> bool:
    return _value(relation, "type") == "circuit" or is_raceway(relation)


def is_pit_lane(tags: Tags, role: str = "") -> bool:
    words = (role, *(_value(tags, key) for key in ("raceway", "service", "name", "name:en")))
    return any(_PITS.search(word) for word in words)


def is_no_road(tags: Tags) -> bool:
    """Whether a line is a fence, a footpath, the outline of an area, or the like."""
    if _value(tags, "area") == "yes" or _value(tags, "highway") in _FOOTPATHS:
        return True
    is_track = "highway" in tags or _value(tags, "leisure") == "track"
    return not is_track and any(key in tags for key in _NOT_ROADS)


def _value(tags: Tags, key: str) -> str:
    return tags.get(key, "").lower()
