"""From a map's lines to one road, whichever kind of file they came in.

OpenStreetMap's tags say whether a line is part of the track, and its direction. They come in any
format: as GeoJSON's properties, KML's extended data or a table's columns.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hairpin.content.formats.track.geographic import check_degrees, from_degrees, project
from hairpin.content.formats.track.imported import Imported, Request, as_list, check_point_count
from hairpin.content.tracing import polyline
from hairpin.content.tracing.network import ArcPath, longest_path, points_along
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief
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

MAX_LINES = 1_000  # of road, in one file
# The score for each metre of a line in a path, where a line with no tags scores 1.
_SIDE_ROAD = -0.01  # so that it is used only to join up the track's own lines
_RIGHT_WAY, _WRONG_WAY = 1.1, -5.0
_WRONG_WAY_IN_A_STREET = 0.9  # which is closed to traffic for the race
_TURN_ROUND = "if that is backwards, save it as TOML and set `reverse = true`"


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


class MapLine(NamedTuple):
    points: Floats  # rows of longitude, latitude and height, which is NaN if it is missing
    tags: Tags
    memberships: Sequence[Membership] = ()
    timed: bool = False


class _Candidate(NamedTuple):
    """A line that may be part of the road."""

    line: MapLine
    way: int  # see `direction`
    main: bool  # whether it is the track's own, and no pit lane or side road
    circuit: str | None  # the name of the circuit that it belongs to

    @property
    def scores(self) -> tuple[float, float]:
        """For a metre along the line, and against it."""
        if not self.main:
            return _SIDE_ROAD, _SIDE_ROAD
        wrong = _WRONG_WAY_IN_A_STREET if is_public_road(self.line.tags) else _WRONG_WAY
        return {0: (1.0, 1.0), 1: (_RIGHT_WAY, wrong), -1: (wrong, _RIGHT_WAY)}[self.way]


def positions(line: Sequence[Any]) -> Floats:
    """A `MapLine`'s points, from lists of numbers. Numbers in quotes will do."""
    rows = []
    for number, position in enumerate(line, 1):
        try:
            longitude, latitude, height, *_ = [*as_list(position, "a position"), None]
            known = math.nan if height in (None, "") else float(height)
            rows.append(
                (float(longitude), float(latitude), known if abs(known) < 1e9 else math.nan)
            )
        except (TypeError, ValueError):
            raise InputError(
                f"point {number} must be the numbers [longitude, latitude] or "
                f"[longitude, latitude, height], not {brief(position)}"
            ) from None
    return np.array(rows).reshape(-1, 3)


def through_points(points: Sequence[Any], request: Request, lines: str) -> Imported:
    """The road through single points, for a file that has none of its format's `lines`."""
    if len(points) < 3:
        raise InputError(f"it has no {lines} to make a track of")
    check_point_count(len(points))
    longitude, latitude, height = positions(points).T
    note = "it has only points, so the road goes through them in the order that they are listed"
    return from_degrees(latitude, longitude, height, request, guesses=[note])


def from_lines(lines: Sequence[MapLine], request: Request, title: str | None = None) -> Imported:
    """The road among lines in degrees. `title` names it if its own lines don't."""
    check_point_count(sum(len(line.points) for line in lines))
    for line in lines:
        check_degrees(line.points[:, 1], line.points[:, 0])
    chosen = _candidates(lines)
    # The path is found in metres, and is then projected again, about its own first point.
    degrees = [one.line.points.copy() for one in chosen]
    for points in degrees:
        points[:, 0] = np.unwrap(points[:, 0], period=360)
    middle = max(degrees, key=len)[:1]
    together = np.vstack([middle, *degrees])
    rows = np.hstack([project(together[:, 1], together[:, 0]), together])[1:]
    in_metres = np.split(rows, np.cumsum([len(points) for points in degrees[:-1]]))
    road, longest, guesses = _road(chosen, in_metres, len(lines), request)
    longitude, latitude, height = road[:, 2:].T
    name = longest.circuit or longest.line.tags.get("name") or title
    longitude = np.fmod(longitude, 360)
    return from_degrees(
        latitude, longitude, height, request, timed=longest.line.timed, name=name, guesses=guesses
    )


def road_in_metres(lines: Sequence[MapLine], request: Request) -> tuple[Floats, list[str]]:
    """The road among lines whose points are x, y and height, and what was guessed."""
    chosen = _candidates(lines)
    road, _, guesses = _road(chosen, [one.line.points for one in chosen], len(lines), request)
    return road, guesses


def _candidates(lines: Sequence[MapLine]) -> list[_Candidate]:
    """The lines that are roads, each once. Main ones are a circuit's, or else raceways, or all."""
    circuit = _largest_circuit(lines)
    found, ranks = [], []
    for line in lines:
        member = next((one for one in line.memberships if one.relation == circuit), None)
        role, name = (member.role, member.tags.get("name")) if member else ("", None)
        found.append(_Candidate(line, direction(line.tags, role), False, name))
        is_road = len(line.points) > 1 and not is_no_road(line.tags)
        is_track = is_road and not is_pit_lane(line.tags, role)
        ranks.append((is_road, is_track, member is not None, is_raceway(line.tags)))
    best = max(ranks)
    depth = 3 if best[2] else 4  # a circuit's streets count as much as its raceways
    found = [
        one._replace(main=rank[:depth] == best[:depth])
        for one, rank in zip(found, ranks, strict=True)
        if rank[0] == best[0]
    ]
    if len(found) > MAX_LINES:
        found = [one for one in found if one.main]
    if len(found) > MAX_LINES:
        raise InputError(f"it has {len(found):,} lines, and the limit is {MAX_LINES:,}")
    distinct: dict[bytes, _Candidate] = {}
    for one in found:
        shape = min(one.line.points[::way, :2].tobytes() for way in (1, -1))
        same = distinct.get(shape, one), one
        distinct[shape] = max(same, key=lambda copy: (copy.main, copy.way != 0))
    return list(distinct.values())


def _largest_circuit(lines: Sequence[MapLine]) -> str | None:
    """Of the relations that are circuits, as a venue's layouts are, the one with the most road."""
    lengths: dict[str, float] = {}
    for line in lines:
        circuits = [one.relation for one in line.memberships if is_circuit(one.tags)]
        if circuits:
            length = polyline.steps(project(line.points[:, 1], line.points[:, 0])).sum()
            lengths |= {one: lengths.get(one, 0.0) + float(length) for one in circuits}
    return max(lengths, key=lengths.__getitem__, default=None)


def _road(
    chosen: list[_Candidate], lines: list[Floats], count: int, request: Request
) -> tuple[Floats, _Candidate, list[str]]:
    """The road's rows, the line that gives most of them, and guesses. `count` is all lines."""
    path, guesses = _directed(longest_path(lines, [one.scores for one in chosen]), chosen)
    used = Counter[int]()
    for arc in path.arcs:
        used[arc.line] += math.ceil(arc.length)
    if len(used) < count:
        kind = "longest lap" if path.closed else "longest road"
        kind = kind if path.exhaustive else f"{kind} found, among too many to try them all,"
        guesses.insert(
            0, f"it has {count:,} lines: the {kind} was taken, and {count - len(used):,} left out"
        )
    road = points_along(path, lines)
    if path.closed and len(used) > 1 and request.closed is not False:
        road = polyline.looped(road)
    return road, chosen[used.most_common(1)[0][0]], guesses


def _directed(path: ArcPath, chosen: list[_Candidate]) -> tuple[ArcPath, list[str]]:
    """The path in the direction that its lines give. A lap starts with the first of them."""
    tagged = [arc.length * arc.way * chosen[arc.line].way for arc in path.arcs]
    drawn = [arc.length * arc.way for arc in path.arcs]
    guesses = []
    if any(tagged):
        vote = math.fsum(tagged)
        if against := math.fsum(abs(one) for one in tagged if (one < 0) != (vote < 0)):
            guesses.append(
                f"its one-way lines disagree, so it goes against {against:,.0f} m of them: "
                f"{_TURN_ROUND}"
            )
    elif any(is_from_map(chosen[arc.line].line.tags) for arc in path.arcs):
        vote = math.fsum(drawn)  # a map lists its lines in no order
        guesses.append(f"no line is tagged oneway, so it runs as most are drawn: {_TURN_ROUND}")
    else:
        vote = min(path.arcs).way
        if min(drawn) < 0 < max(drawn):
            guesses.append(f"its lines run both ways, so it runs as the first does: {_TURN_ROUND}")
    path = path.reversed() if vote < 0 else path
    if path.closed:
        arcs = path.arcs
        first = arcs.index(min(arcs, key=lambda arc: (arc.line, arc.way * arc.start)))
        path = path._replace(arcs=arcs[first:] + arcs[:first])
    return path, guesses
