"""The ways round a track that a driver may take: its own line, each edge, and the pit lane.

A *lane* is a mixture of these. Lane 0 is the line, 1 the left edge and -1 the right edge, so two
cars in lanes ½ and -½ each have a racing line in their own half of the road.
"""

import math

import numpy as np

from hairpin.api.drivers.line import neighbours, resample, road_ends, smooth
from hairpin.api.drivers.plan import Way, lay_way
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.racing_line.car_limits import Limits, tightest_turn
from hairpin.content.track.pit_lane import PitLane
from hairpin.content.track.spline import ease
from hairpin.core.math import portable
from hairpin.core.math.scalar import clamp
from hairpin.core.route.sampling import ahead, read
from hairpin.util.arrays import Floats, Record

_EDGE_MARGIN = 0.9  # m between the car's side and the edge, in the outermost lanes
_PIT_MARGIN = 0.3  # m, likewise in a narrow pit lane
_MOST_ASIDE, _SHORT_OF_BOX = 3.8, 0.7  # m from the fast lane to where it stands; and on to the box
_EASY_SWING = 14.0  # m along the pit lane, to change between its two files
_SWING_LOCK, _SWING_GRIP = 0.8, 0.35  # the shares of each that a swing may take
_SWING_SPEED = 5.5  # m/s at most
_KNOT_SPACING, _FEWEST_KNOTS = 3.0, 130  # m; a model-sized track gets closer knots
_STRIDE = 3  # waypoints, which are up to 1 m apart: about one to a knot


def lay_side_ways(track: Level, spec: CarSpec) -> list[Way]:
    """The ways along the left edge, along the right edge, and through the pits if there are any."""
    start, end = road_ends(track)
    count = max(int((end - start) / _KNOT_SPACING), _FEWEST_KNOTS)
    distance = np.linspace(start, end, count, endpoint=not track.closed)
    offsets = [_edge(track, spec, distance, side) for side in (1.0, -1.0)]
    if track.pit_lane:
        edge = offsets[track.pit_lane.side == "right"]
        offsets.append(_through_pits(track, spec, distance, edge))
    lines = [resample(track, track.point(distance, offset)[:, :2], distance) for offset in offsets]
    return [lay_way(track, line, Limits.of(spec), _STRIDE) for line in lines]


def outermost_lane(road_width: float, entered: CarSpec, spec: CarSpec) -> float:
    """The edges were laid for the car as it was entered. One that has grown keeps further in."""
    room = (road_width - entered.body.width) / 2 - _EDGE_MARGIN
    grown = max(spec.body.width - entered.body.width, 0.0) / 2
    return max(1 - grown / max(room, _EDGE_MARGIN), 0.0)


def learn_pits(setup: Record, track: Level, entered: CarSpec, spec: CarSpec, car: int) -> None:
    """Tell a driver where the pit lane and its own box are, and how to swing into that."""
    if (lane := track.pit_lane) is None:
        return
    boxes = ahead(track.centre_line, lane.entry, np.array(lane.boxes)[:, 0])
    setup.pit_entry, setup.pit_speed = lane.entry, lane.speed_limit
    setup.pit_length = ahead(track.centre_line, lane.entry, np.array(lane.exit))
    setup.pit_side = 1.0 if lane.side == "left" else -1.0
    setup.box = boxes[car % len(boxes)]
    setup.box_aside = aside = _pit_files(lane, entered)[1]

    # A swing of length s has a curvature of up to 6·aside / s². Close boxes call for a short one.
    limits, spacing = Limits.of(spec), np.diff(boxes).min(initial=math.inf)
    shortest = math.sqrt(6 * aside / max(_SWING_LOCK * limits.turns[0], 0.01))
    setup.swing_length = max(shortest, min(_EASY_SWING, spacing - spec.body.length))
    setup.run_in = clamp(spacing - spec.body.length - 3.0, 0.0, -1.2 * setup.rear_x)
    radius = portable.square(setup.swing_length) / max(6 * aside, 0.01)
    steady = math.sqrt(_SWING_GRIP * limits.sideways(1.0, setup.gravity) * radius)
    # The wheels turn from one lock to the other on the way.
    curvature_rate = math.radians(spec.steering.rate_deg_per_s) * spec.curvature_per_radian
    turning = setup.swing_length * curvature_rate * radius / 6
    setup.swing_speed = max(min(_SWING_SPEED, steady, turning), 1.5)


def _pit_files(lane: PitLane, spec: CarSpec) -> tuple[float, float]:
    """How far the fast lane is from the pit lane's inner edge, and the working lane from that."""
    least = min(spec.body.width / 2 + _PIT_MARGIN, lane.width / 2)
    box = min(0.75 * lane.width, lane.width - least)
    fast = max(lane.width / 4, box - _MOST_ASIDE - _SHORT_OF_BOX, least)
    return fast, min(box - fast, _MOST_ASIDE)


def _edge(track: Level, spec: CarSpec, distance: Floats, side: float) -> Floats:
    """The offset of the outermost lane: on the road, and no tighter than the car can turn."""
    left, right = track.widths(distance)
    curvature = read(track.centre_line, "curvature", distance)
    radius = 1 / np.maximum(side * curvature, 1e-6)
    least_radius = 1 / max(tightest_turn(spec, np.zeros(1))[0], 1e-3)
    # The rear wheels run inside the front ones.
    sweep = np.abs(curvature) * portable.square(spec.wheelbase) / 2
    room = (left + right - spec.body.width) / 2 - _EDGE_MARGIN - sweep
    room = np.maximum(np.minimum(room, 0.6 * (radius - 1.2 * least_radius)), 0.0)
    outermost = side * smooth((left - right) / 2, 3, track.closed) + room
    return side * smooth(neighbours(outermost, 5, track.closed).min(axis=1), 4, track.closed)


def _through_pits(track: Level, spec: CarSpec, distance: Floats, edge: Floats) -> Floats:
    """The offset of a way that leaves the edge, passes beside the boxes, and comes back."""
    line, lane = track.centre_line, track.pit_lane
    assert lane is not None
    taper, length = ahead(line, lane.entry, np.array([lane.limit_start, lane.exit]))
    along, side = ahead(line, lane.entry, distance), 1.0 if lane.side == "left" else -1.0
    inner_edge = track.widths(distance)[lane.side == "right"] + lane.gap
    passing = side * (inner_edge + _pit_files(lane, spec)[0])
    share = ease(np.minimum(along, length - along) / taper)
    return np.asarray(edge + (smooth(passing, 1, track.closed) - edge) * share)
