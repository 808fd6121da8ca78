"""From a map's lines to one road, whichever kind of file they came in."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hairpin.content.formats.track import map_tags
from hairpin.content.formats.track.geographic import check_degrees, from_degrees, project
from hairpin.content.formats.track.imported import Imported, Request, as_list, check_point_count
from hairpin.content.formats.track.map_tags import Membership, Tags
from hairpin.content.tracing import polyline
from hairpin.content.tracing.longest_path import ArcPath, longest_path, points_along
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief

MAX_LINES = 1_000  # of road, in one file
# The score for each metre of a line in a path, where a line with no tags scores 1.
_SIDE_ROAD = -0.01  # so that it is used only to join up the track's own lines
_RIGHT_WAY, _WRONG_WAY = 1.1, -5.0
_WRONG_WAY_IN_A_STREET = 0.9  # which is closed to traffic for the race
_TURN_ROUND = "if that is backwards, save it as TOML and set `reverse = true`"


class MapLine(NamedTuple):
    points: Floats  # rows of longitude, latitude and height, which is NaN if it is missing
    tags: Tags
    memberships: Sequence[Membership] = ()
    timed: bool = False


class _Candidate(NamedTuple):
    """A line that may be part of the road."""

    line: MapLine
    way: int  # see `map_tags.direction`
    main: bool  # whether it is the track's own, and no pit lane or side road
    circuit: str | None  # the name of the circuit that it belongs to

    @property
    def scores(self) -> tuple[float, float]:
        """For a metre along the line, and against it."""
        if not self.main:
            return _SIDE_ROAD, _SIDE_ROAD
        wrong = _WRONG_WAY_IN_A_STREET if map_tags.is_public_road(self.line.tags) else _WRONG_WAY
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
        found.append(_Candidate(line, map_tags.direction(line.tags, role), False, name))
        is_road = len(line.points) > 1 and not map_tags.is_no_road(line.tags)
        is_track = is_road and not map_tags.is_pit_lane(line.tags, role)
        ranks.append((is_road, is_track, member is not None, map_tags.is_raceway(line.tags)))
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
        circuits = [one.relation for one in line.memberships if map_tags.is_circuit(one.tags)]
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
    elif any(map_tags.is_from_map(chosen[arc.line].line.tags) for arc in path.arcs):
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
