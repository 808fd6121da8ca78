"""The ways round a track that a driver may take: its own line, each edge, and the pit lane.

A *lane* is a mixture of these. Lane 0 is the line, 1 the left edge and -1 the right edge, so two
cars in lanes ½ and -½ each have a racing line in their own half of the road.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hairpin.ai.limits import tightest_turn
from hairpin.ai.line import Line, neighbours, resample, road_ends, smooth
from hairpin.ai.state import CHART, PIT, WAY, WAYPOINT
from hairpin.base import portable
from hairpin.base.arrays import Floats, Record, Records
from hairpin.car.spec import CarSpec
from hairpin.track.sampling import ahead, read, sample_distances
from hairpin.track.spline import ease
from hairpin.track.track import Track

_EDGE_MARGIN = 0.9  # m between the car's side and the edge, in the outermost lanes
_SWING, _SHORT_OF_BOX = 14.0, 0.7  # m along the pit lane to reach a box, and m from its middle
_KNOT_SPACING, _FEWEST_KNOTS = 3.0, 130  # m; a model-sized track gets closer knots


class Atlas(NamedTuple):
    """`lines` and `plans` are in the order of `ON_LINE`, `LEFT`, `RIGHT` and `PIT`."""

    lines: list[Line]
    plans: list[Records]
    chart: Records


def make_atlas(track: Track, line: Line, spec: CarSpec, plan: Callable[[Line], Records]) -> Atlas:
    """Lay the other ways beside a driver's line, and `plan` each of them."""
    start, end = road_ends(track)
    count = max(int((end - start) / _KNOT_SPACING), _FEWEST_KNOTS)
    distance = np.linspace(start, end, count, endpoint=not track.closed)
    offsets = [_edge(track, spec, distance, side) for side in (1.0, -1.0)]
    if track.pit_lane:
        offsets.append(_through_pits(track, distance, offsets[track.pit_lane.side == "right"]))
    lines = [line, *(resample(track, track.point(distance, o)[:, :2], distance) for o in offsets)]
    plans = [plan(way) for way in lines]

    places = sample_distances(track._line)
    chart, period = np.zeros(len(places), CHART), track.length if track.closed else None
    for name, way, rows in zip(("line", "left", "right", "pit"), lines, plans, strict=False):
        chart[name] = portable.interp(places, way.distance, way.offset, period)
        chart[f"{name}_speed"] = portable.interp(places, way.distance, rows["speed"], period)
    return Atlas(lines, plans, chart)


def pack_atlases(atlases: dict[int, Atlas], setups: Records) -> tuple[Records, Records, Records]:
    """Each driver's ways; and the plans and the charts, end to end. Drivers may share an atlas."""
    ways = np.zeros((len(setups), PIT + 1), WAY)
    plans, charts = [np.zeros(0, WAYPOINT)], [np.zeros(0, CHART)]
    owners: dict[int, int] = {}
    planned = 0
    for n, atlas in atlases.items():
        owner = owners.setdefault(id(atlas), n)
        if owner != n:
            ways[n], first = ways[owner], setups[owner].first_row
        else:
            first = (len(charts) - 1) * len(atlas.chart)
            for k, (line, plan) in enumerate(zip(atlas.lines, atlas.plans, strict=True)):
                ways[n, k] = line.spacing, planned, planned + len(plan)
                planned += len(plan)
            plans += atlas.plans
            charts.append(atlas.chart)
        setups[n].first_row, setups[n].end_row = first, first + len(atlas.chart)
    return ways, np.concatenate(plans).view(WAYPOINT), np.concatenate(charts).view(CHART)


def learn_pits(setup: Record, track: Track, spec: CarSpec, car: int) -> None:
    """Tell a driver where the pit lane and its own box are."""
    setup.swing_length = max(_SWING, 2 * spec.body.length + 5)
    if lane := track.pit_lane:
        setup.pit_entry, setup.pit_speed = lane.entry, lane.speed_limit
        setup.pit_length = ahead(track._line, lane.entry, np.array(lane.exit))
        setup.pit_side = 1.0 if lane.side == "left" else -1.0
        setup.box_place = lane.boxes[car % len(lane.boxes)][0]
        setup.box_aside = setup.pit_side * max(lane.width / 2 - _SHORT_OF_BOX, 0.0)


def _edge(track: Track, spec: CarSpec, distance: Floats, side: float) -> Floats:
    """The offset of the outermost lane: on the road, and no tighter than the car can turn."""
    left, right = track.widths(distance)
    curvature = read(track._line, "curvature", distance)
    radius = 1 / np.maximum(side * curvature, 1e-6)
    least_radius = 1 / max(tightest_turn(spec, np.zeros(1))[0], 1e-3)
    sweep = (
        np.abs(curvature) * portable.square(spec.wheelbase) / 2
    )  # the rear wheels run inside the front ones
    room = (left + right - spec.body.width) / 2 - _EDGE_MARGIN - sweep
    room = np.maximum(np.minimum(room, 0.6 * (radius - 1.2 * least_radius)), 0.0)
    outermost = side * smooth((left - right) / 2, 3, track.closed) + room
    return side * smooth(neighbours(outermost, 5, track.closed).min(axis=1), 4, track.closed)


def _through_pits(track: Track, distance: Floats, edge: Floats) -> Floats:
    """The offset of a way that leaves the edge, passes beside the boxes, and comes back."""
    line, lane = track._line, track.pit_lane
    assert lane is not None
    taper, length = ahead(line, lane.entry, np.array([lane.limit_start, lane.exit]))
    along, side = ahead(line, lane.entry, distance), 1.0 if lane.side == "left" else -1.0
    passing = side * (track.widths(distance)[lane.side == "right"] + lane.gap + lane.width / 4)
    share = ease(np.minimum(along, length - along) / taper)
    return np.asarray(edge + (smooth(passing, 1, track.closed) - edge) * share)
