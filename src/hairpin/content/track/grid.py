"""The starting grid."""

from typing import NamedTuple

import numpy as np

from hairpin.core.math import portable
from hairpin.core.route import sampling
from hairpin.core.route.centre_line import CentreLine
from hairpin.util.arrays import Floats

_GAP_AHEAD, _GAP_BESIDE = 3.0, 1.0  # m of clear road round each car
_FIRST_CORNER = 1 / 200  # 1/m: anything gentler is a straight


class Grid(NamedTuple):
    """Starting places, with pole position first. Each field has a row for each car."""

    distance: Floats  # negative: behind the start line
    offset: Floats
    position: Floats
    heading: Floats


def lay_out_grid(line: CentreLine, count: int, car_length: float, car_width: float) -> Grid:
    """Stagger cars two abreast behind the line, with pole on the inside of the first corner.

    A narrow road takes single file, and a crowd stands more abreast. Once the road is full the
    places repeat, which suits cars that don't collide.
    """
    pitch = car_length + _GAP_AHEAD
    room = line.length if line.closed else -line.first - _GAP_AHEAD
    rows = max(1, int(room / pitch) - 1)
    used = -np.arange(0.0, (min(rows, count) + 1) * pitch, line.spacing)
    narrowest = (sampling.read(line, "left", used) + sampling.read(line, "right", used)).min()
    most_abreast = max(1, int(narrowest / (car_width + _GAP_BESIDE)))
    abreast = min(most_abreast, max(2, -(-count // rows)))

    slot = np.arange(count) % (rows * abreast)
    distance = -(car_length / 2 + 1.0) - slot * (pitch / abreast)
    left, right = sampling.read(line, "left", distance), sampling.read(line, "right", distance)
    across = 0.5 - (slot % abreast + 0.5) / abreast
    offset = (left - right) / 2 + _first_turn(line) * across * (left + right)
    forward = sampling.tangents(line, distance)
    heading = portable.atan2(forward[:, 1] + 0.0, forward[:, 0])
    return Grid(distance, offset, sampling.points(line, distance, offset), heading)


def _first_turn(line: CentreLine) -> float:
    """1 if the first corner turns left, else -1."""
    curvature = line.samples["curvature"][sampling.sample_distances(line) >= 0]
    return 1.0 if curvature[np.argmax(np.abs(curvature) > _FIRST_CORNER)] >= 0 else -1.0
