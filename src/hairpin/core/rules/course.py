"""`Course`: the route and the track limits, as the compiled timing needs them."""

import math
from typing import NamedTuple

import numpy as np

from hairpin.core.math.scalar import lerp
from hairpin.core.route.centre_line import CentreLine, span_at, widths_at
from hairpin.jit.decorators import formula
from hairpin.util.arrays import Floats, Records


class Course(NamedTuple):
    line: CentreLine
    inside: Floats  # at each sample, the distance so far along whichever edge is on the inside
    mark_spacing: float  # m between the places at which each car's clock is noted
    track_margin: float  # m beyond the edge, from which a car is off the track
    most_saved: float  # m: to save more than this by leaving the road is a short cut
    pit_speed: float  # m/s
    pause_in_pits: bool


def measure_inside(line: CentreLine) -> Floats:
    """No path on the road is much shorter than this, so a car that beats it has cut a corner.

    An edge at `offset` from a centre line of curvature κ is (1 - κ·offset) times as long.
    """
    samples = line.samples
    curvature = samples["curvature"]
    shrink = np.maximum(curvature * samples["left"], -curvature * samples["right"])
    steps = line.spacing * np.maximum(1.0 - 0.5 * (shrink[:-1] + shrink[1:]), 0.0)
    return np.concatenate([[0.0], np.cumsum(steps)])


@formula
def inside_distance(course: Course, place: float) -> float:
    """The length of the inside edge up to a place, which may lie any number of laps along."""
    line, inside = course.line, course.inside
    laps = math.floor(place / line.length) if line.closed else 0
    along = (place - laps * line.length - line.first) / line.spacing
    index = max(0, min(int(along), len(inside) - 2))
    return float(laps * inside[-1] + lerp(inside[index], inside[index + 1], along - index))


@formula
def beyond_edge(line: CentreLine, distance: float, offset: float) -> float:
    """How far a place lies to the side of the road and the pit lane. Negative if on either."""
    left, right = widths_at(line, distance)
    beyond = max(offset - left, -right - offset)
    sample = line.samples[span_at(line, distance)[0]]
    if sample.pit_half_width > 0.0:
        return float(min(beyond, abs(offset - sample.pit_offset) - sample.pit_half_width))
    return beyond


@formula
def gate_distance(gates: Records, length: float, gate: int) -> float:
    """Gates are numbered on from lap to lap, and the start line is number -1."""
    return float(gate // len(gates) * length + gates[gate % len(gates)].distance)
