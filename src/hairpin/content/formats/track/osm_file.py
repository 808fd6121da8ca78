"""OpenStreetMap's nodes, ways and relations: Overpass's JSON, and the same in XML (`.osm`).

A way lists its nodes' ids or, after `out geom`, their positions. A relation lists ways likewise.
"""

from collections import defaultdict
from itertools import groupby
from typing import Any
from xml.etree.ElementTree import Element

from hairpin.content.formats.track import map_lines
from hairpin.content.formats.track.imported import Imported, Request, as_list, check_point_count
from hairpin.content.formats.track.map_lines import MapLine, Membership
from hairpin.content.formats.track.xml_tree import parse_xml
from hairpin.util.errors import InputError, brief

_Object = dict[str, Any]


def read_osm(text: str, request: Request) -> Imported:
    root = parse_xml(text, "OSM")
    elements = [_as_in_json(one) for one in root if one.get("action") != "delete"]  # from JOSM
    return from_elements(elements, root.findtext("remark"), request)


def from_elements(elements: object, remark: object, request: Request) -> Imported:
    """The road among the ways. Overpass leaves a `remark` if it fails part of the way through."""
    if "error" in str(remark):
        raise InputError(f"Overpass did not finish it: {brief(str(remark).strip(), 160)}")
    nodes: dict[str, _Object] = {}
    ways: dict[str, _Object] = defaultdict(dict)  # a way may come twice, in more or less detail
    memberships: dict[str, list[Membership]] = defaultdict(list)
    for number, element in enumerate(_objects(elements, "elements")):
        kind, key = _kind(element), str(element.get("id", f"#{number}"))
        if kind == "node" and "lat" in element:
            nodes[key] = element
        elif kind == "way":
            ways[key] |= {name: value for name, value in element.items() if value}
        elif kind == "relation":
            tags = map_lines.tags_of(element.get("tags"))
            for member in _objects(element.get("members", []), "members"):
                if _kind(member) == "way":
                    ref = str(member.get("ref"))
                    memberships[ref].append(Membership(key, str(member.get("role")), tags))
                    if member.get("geometry"):
                        ways[ref].setdefault("geometry", member["geometry"])
    lines, count = [], 0
    for key, way in ways.items():
        tags = {**map_lines.tags_of(way.get("tags")), "@id": key}
        for run in _known_runs(way, nodes):
            check_point_count(count := count + len(run))
            lines.append(MapLine(map_lines.positions(run), tags, memberships[key]))
    if not lines:
        raise InputError(
            "it has no ways with their positions: end the Overpass query with `out geom;`"
            if ways or memberships or nodes
            else "it has no elements: the Overpass query found nothing"
        )
    return map_lines.from_lines(lines, request)


def _kind(element: _Object) -> str:
    """Overpass has other types too, such as `count`. One that holds a line would leave a gap."""
    kind = str(element.get("type")).strip().lower()
    line = element.get("geometry") or element.get("nodes")
    if line and isinstance(line, list) and kind not in ("way", "area"):
        raise InputError(f'a line must have the type "way", not {brief(element.get("type"))}')
    return kind


def _known_runs(way: _Object, nodes: dict[str, _Object]) -> list[list[Any]]:
    """The parts of a way that have positions. A query's bounding box leaves out the rest."""
    if "geometry" in way:
        places = as_list(way["geometry"], "a way's geometry")
    else:
        places = [nodes.get(str(node)) for node in as_list(way.get("nodes", []), "a way's nodes")]
    runs = [list(run) for known, run in groupby(places, bool) if known]
    return [
        [[place.get("lon"), place.get("lat")] for place in _objects(run, "a way's geometry")]
        for run in runs
        if len(run) > 1
    ]


def _objects(value: object, name: str) -> list[_Object]:
    for item in (items := as_list(value, name)):
        if not isinstance(item, dict):
            raise InputError(f"{name} must be a list of objects, and has {brief(item)}")
    return items


def _as_in_json(element: Element) -> _Object:
    nodes = [node.attrib for node in element.findall("nd")]
    made: _Object = {"type": element.tag, **element.attrib}
    if len(element):
        made["tags"] = {tag.get("k"): tag.get("v") for tag in element.findall("tag")}
        made["nodes"] = [node.get("ref") for node in nodes]
        made["members"] = [_as_in_json(member) for member in element.findall("member")]
    if any("lat" in node for node in nodes):
        made["geometry"] = [node if "lat" in node else None for node in nodes]
    return made
