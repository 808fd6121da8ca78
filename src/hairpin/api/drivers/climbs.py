"""Steep climbs: those that drivers take one at a time, and those that a car can't get up."""

import numpy as np

from hairpin.api.drivers.lines import SampledLine, neighbours
from hairpin.content.level import Level
from hairpin.content.racing_line.path import slope_of
from hairpin.content.racing_line.profile import CREEP
from hairpin.core.route.sampling import ahead, sample_distances
from hairpin.util.arrays import Floats, Records

_STEEP = 0.22  # rise per metre, over a few metres: on a rough mesh, a car may not start on more
_NARROW = 8.0  # m: on a wider road, it can pass a car that is slow
_RUN_UP = 12.0  # m
_QUEUE, _CLEAR = 16.0, 3.0  # m of easy road to wait on, and how much of that is left ahead
_GAP = 30.0  # m
_SLOPE = 0.05  # with less, it is not the slope that stops a car


def find_climbs(track: Level) -> tuple[Floats, Floats]:
    """For each sample of the track: where the next climb's run-up begins, and the gap to leave."""
    line = track.centre_line
    distance, samples = sample_distances(line), line.samples[: -1 if line.closed else None]
    foot, gap = np.zeros((2, len(distance)))
    if track.is_baked:  # its slopes are smooth
        return foot, gap
    grade = slope_of(samples["z"], np.full(len(samples), line.spacing), line.closed)
    steep = (grade > _STEEP) & (samples["left"] + samples["right"] < _NARROW)
    rough = (np.abs(np.gradient(samples["z"], line.spacing)) > _STEEP) | steep
    rough |= np.abs(samples["bank"]) > _STEEP
    reach = round(_QUEUE / 2 / line.spacing)
    is_calm = ~neighbours(rough.astype(float), reach, line.closed).any(axis=1)
    heads = distance[np.flatnonzero(is_calm)] + _QUEUE / 2 - _CLEAR  # of the places to queue
    for first in distance[np.flatnonzero(steep & ~np.roll(steep, 1))]:
        run_ups = ahead(line, heads, first)
        if (run_ups >= _RUN_UP).any():
            to_go = ahead(line, distance, first - run_ups[run_ups >= _RUN_UP].min())
            nearer = (to_go >= 0) & ((gap == 0) | (distance + to_go < foot))
            foot[nearer], gap[nearer] = (distance + to_go)[nearer], _GAP
    return foot, gap


def find_stall(plan: Records, line: SampledLine) -> str:
    """The first slope on which a car's planned speed falls to a creep, in words, if any does."""
    stalls = np.isclose(plan["expected"], CREEP) & (plan["grade"] > _SLOPE)
    if not stalls.any():
        return ""
    row, distance = plan[stalls.argmax()], line.distance[stalls.argmax()]
    place = f"at {distance:.0f} m (x = {row['x']:.0f}, y = {row['y']:.0f})"
    return f"the slope of {row['grade']:.0%} {place}: it lacks the grip or the power"
