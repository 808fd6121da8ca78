"""Where to put back a car that is stuck."""

from typing import NamedTuple

import numpy as np

from hairpin.base.arrays import Floats
from hairpin.track.track import Track

_STEP = 2.0  # m between the places that are tried
_FURTHEST_BACK = 400.0  # m
_WARNING = 2.5  # s that a car coming along the road should have, to slow down


class Spot(NamedTuple):
    """A place on the road, facing the right way."""

    position: Floats
    heading: float
    distance: float
    offset: float


def find_spot(track: Track, no_further: float, others: Floats, clearance: float) -> Spot:
    """The first clear spot on the road at or before a distance.

    `others` has a row of distance, offset and speed for each other car. A spot should be
    `clearance` from them all, and not just in front of one that is moving. If the road is so full
    that none is, the roomiest will have to do.
    """
    reach = min(_FURTHEST_BACK, track.length / 2) if track.closed else _FURTHEST_BACK
    distance = no_further - np.arange(0.0, reach, _STEP)
    if not track.closed:  # stay on the road that runs on beyond the lines
        lead_in = min(track.spec.extension, -track._line.first)
        spare = lead_in - min(clearance, lead_in / 2)
        distance = np.clip(distance, -spare, track.length)
    left, right = track.widths(distance)
    across = np.array([0.5, 0.25, 0.75])  # the middle is best
    offset = (left[:, None] - across * (left + right)[:, None]).ravel()
    distance = np.repeat(distance, len(across))

    points, cars = track.point(distance, offset), track.point(others[:, 0], others[:, 1])
    room = np.linalg.norm(points[:, None] - cars, axis=2).min(axis=1, initial=clearance)
    lead = distance[:, None] - others[:, 0]
    lead = lead % track.length if track.closed else lead
    in_the_way = ((lead > 0) & (lead < _WARNING * others[:, 2])).any(axis=1)
    best = np.lexsort((in_the_way, -room))[0]
    chosen = float(distance[best])
    return Spot(points[best], track.heading(chosen), chosen, float(offset[best]))
