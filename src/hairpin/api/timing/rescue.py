"""Where to put back a car that is stuck, going only by the road and the other cars."""

from typing import NamedTuple

import numpy as np

from hairpin.content.level import Level
from hairpin.core.rules.rescue import find_clear_spot
from hairpin.util.arrays import Floats


class Spot(NamedTuple):
    """A place on the road, facing the right way."""

    position: Floats
    """The x, y and z of the road's surface."""
    heading: float
    """The direction of travel, in radians from +X."""
    distance: float
    """Metres along the centre line from the start line."""
    offset: float
    """Metres to the left of the centre line."""


def find_spot(track: Level, no_further: float, others: Floats, clearance: float) -> Spot:
    """The first spot at or before a distance that is clear of the traffic, or else the roomiest.

    `others` has a row of distance, offset and speed for each other car.
    """
    traffic = np.empty((len(others), 5))
    traffic[:, :3], traffic[:, 3:] = track.point(others[:, 0], others[:, 1]), others[:, ::2]
    road = track.centre_line, float(track.route.lead_in)
    distance, offset = find_clear_spot(*road, traffic, float(no_further), float(clearance))
    return Spot(track.point(distance, offset), track.heading(distance), distance, offset)
