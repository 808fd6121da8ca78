"""Where to put back a car that is stuck, going only by the road and the other cars."""

from typing import NamedTuple

import numpy as np

from hairpin.content.level import Level
from hairpin.core.math.portable import norm
from hairpin.util.arrays import Bools, Floats

STEP = 2.0  # m between the places that are tried
USUAL_REACH = 400.0  # m: the furthest back that a car is put for the sake of traffic
_WARNING = 2.5  # s that a car coming along the road should have, to slow down


class Spot(NamedTuple):
    """A place on the road, facing the right way."""

    position: Floats
    heading: float
    distance: float
    offset: float

    @classmethod
    def at(cls, track: Level, distance: float, offset: float) -> "Spot":
        return cls(track.point(distance, offset), track.heading(distance), distance, offset)


def find_spot(track: Level, no_further: float, others: Floats, clearance: float) -> Spot:
    """The first clear spot on the road at or before a distance.

    `others` has a row of distance, offset and speed for each other car. A spot should be
    `clearance` from them all, and not just in front of one that is moving. If the road is so full
    that none is, the roomiest will have to do.
    """
    distance = distances_back(track, no_further, USUAL_REACH, clearance)
    left, right = track.widths(distance)
    across = np.array([0.5, 0.25, 0.75])  # the middle is best
    offset = (left[:, None] - across * (left + right)[:, None]).ravel()
    distance = np.repeat(distance, len(across))
    room, in_the_way = judge_traffic(track, distance, offset, others, clearance)
    best = np.lexsort((in_the_way, -room))[0]
    return Spot.at(track, float(distance[best]), float(offset[best]))


def distances_back(track: Level, no_further: float, reach: float, clearance: float) -> Floats:
    """Distances `STEP` apart, going back by up to `reach`, half a lap, or to the road's start."""
    if track.closed:
        return no_further - np.arange(0.0, min(reach, track.length / 2), STEP)
    lead_in = track.route.lead_in
    first = min(clearance, lead_in / 2) - lead_in
    # The back of a long grid may lie before `first`, and such a car must gain nothing either.
    start = min(max(no_further, (first - lead_in) / 2), track.length)
    return start - np.arange(0.0, min(reach, max(start - first, 0.0) + STEP / 2), STEP)


def judge_traffic(
    track: Level, distance: Floats, offset: Floats, others: Floats, clearance: float
) -> tuple[Floats, Bools]:
    """Each place's room from the other cars, up to `clearance`; and whether one is bearing down."""
    points, cars = track.point(distance, offset), track.point(others[:, 0], others[:, 1])
    near = (cars > points.min(axis=0) - clearance) & (cars < points.max(axis=0) + clearance)
    room = norm(points[:, None] - cars[near.all(axis=1)]).min(axis=1, initial=clearance)
    along, row = np.unique(distance, return_inverse=True)
    lead = along[:, None] - others[:, 0]
    lead = lead % track.length if track.closed else lead
    return room, np.asarray(((lead > 0) & (lead < _WARNING * others[:, 2])).any(axis=1))[row]
