"""Finding one lap in a path that goes round several times, and telling a loop from a road.

A lap ends where the path passes a place again *in the same direction*. So neither the crossing of
a figure of eight nor the far side of a hairpin ends one.
"""

import math
from typing import NamedTuple

import numpy as np

from hairpin.content.tracing import polyline
from hairpin.content.tracing.smoothing import Trace
from hairpin.core.math import portable
from hairpin.util.arrays import Bools, Floats

SAME_PLACE = 10.0  # m: two laps may take different sides of the road
_SAME_WAY = portable.cos(math.radians(25))
_SPACING = 3.0  # m
_MOST_PROBES = 1500
SHORTEST_LAP = 40.0  # m
ROUNDABOUT = 250.0  # m: a loop shorter than this may be only a part of a longer journey
_OVERLAP = 50.0  # m of two laps that are compared to find the drift
_PARTING = 3.0  # m by which the gap between two passes may change
_USUAL = 0.03  # laps differ in length by less than this share
_WIDEST_GAP = 0.15  # of a loop's length
_SHARPEST_JOIN = math.radians(100)

_EXACTLY_SAME_WAY = 0.9  # the cosine of the angle between two passes of an exact line
_FEWEST_WIDTHS = 6  # in a lap
_MOST_SAMPLES = 1_000_000


class Lap(NamedTuple):
    """Where a lap lies along a path, in metres, and how many laps the path makes."""

    start: float
    end: float
    laps: float


def find_lap(path: Floats) -> Lap | None:
    """The lap that is most like the others, if the path goes all the way round."""
    along = polyline.distances(path)
    where = np.linspace(0, along[-1], int(along[-1] / _SPACING) + 3)
    stride = math.ceil(len(where) / _MOST_PROBES)
    ends, gaps, repeated = _next_passes(polyline.at(where, along, path[:, :2]), where, stride)
    probes = where[::stride]
    (returning,) = np.nonzero(np.isfinite(ends))
    if not len(returning):
        return None
    lengths = ends[returning] - probes[returning]
    usual = np.quantile(lengths, 0.5, method="higher")
    starts = returning[np.abs(lengths - usual) < _USUAL * usual]
    laps = 1 + len(starts) * probes[1] / usual
    if laps * usual < along[-1] / 2 and (laps < 1.9 or usual < ROUNDABOUT):
        return None

    # A lap through the pits or over the grass has parts that no other lap shares.
    alone = np.cumsum(~repeated) * probes[1]
    strays = portable.interp(ends[starts], probes, alone) - alone[starts]
    best = starts[np.argmin(strays + gaps[starts])]
    return Lap(float(probes[best]), float(ends[best]), float(laps))


def cut_lap(trace: Trace, path: Floats, lap: Lap, noise: float) -> Trace:
    """One lap of a trace, closed.

    Any drift between its two ends is spread over its length. Its first metres then fade in from
    those of the next lap, so that the join leaves no kink.
    """
    length, distances = lap.end - lap.start, polyline.distances(path)
    along, points, weights, *_ = trace.part(lap.start, lap.end)
    overlap = float(np.clip(distances[-1] - lap.end, 0, _OVERLAP))
    onward = np.linspace(0, overlap)
    first, last = (polyline.at(end + onward, distances, path) for end in (lap.start, lap.end))
    apart = last - first
    parted = portable.norm((apart - apart[0])[:, :2]) > _PARTING + 3 * noise
    if parted.any():  # one pass turns off the road
        onward, apart = (rows[: parted.argmax() // 2 + 1] for rows in (onward, apart))
        overlap = float(onward[-1])
    apart[:, :2] += max(lap.end - distances[-1], 0) * polyline.directions(path)[-1]  # if cut short
    drift = apart.mean(axis=0)
    fade = np.maximum(1 - along[:, None] / max(overlap, 1e-9), 0)
    points = points + fade * polyline.at(along, onward, apart - drift)
    drift -= np.clip(drift, -noise, noise)  # that much may be chance
    points -= (along[:, None] / length - 0.5) * drift
    return Trace(along, points, weights, length, closed=True)


def ends_meet(path: Floats, usual_step: float) -> bool:
    """Whether one more step, not much longer than usual, would lead from the end to the start."""
    gap = portable.dist(path[0, :2], path[-1, :2])
    if gap > min(max(1.5 * usual_step, SAME_PLACE), _WIDEST_GAP * polyline.steps(path).sum()):
        return False
    join = polyline.turns(np.vstack([path[-2:], path[:2]]))
    return gap < SAME_PLACE or bool(np.abs(join).max() < _SHARPEST_JOIN)


def _next_passes(points: Floats, where: Floats, stride: int) -> tuple[Floats, Floats, Bools]:
    """For every `stride`th point: where the path next passes, how closely, and if it ever does."""
    from scipy.spatial import KDTree  # slow to import, and most tables never need it

    tree = KDTree(points)
    padded = np.pad(points, ((2, 2), (0, 0)), mode="edge")
    heading = polyline.unit(padded[4:] - padded[:-4])
    found = []
    for probe in range(0, len(points), stride):
        near = np.array(tree.query_ball_point(points[probe], SAME_PLACE, return_sorted=True))
        near = near[portable.dot(heading[near], heading[probe]) > _SAME_WAY]
        ahead = where[near] - where[probe]
        later = near[ahead > SHORTEST_LAP]
        end, gap = math.inf, math.inf
        if len(later):
            one_pass = later[where[later] < where[later[0]] + 3 * SAME_PLACE]
            apart = points[probe] - points[one_pass]
            nearest = np.argmin(portable.norm(apart))
            end = where[one_pass[nearest]] + portable.dot(apart[nearest], heading[probe])
            gap = float(portable.norm(apart[nearest]))
        found.append((end, gap, (np.abs(ahead) > SHORTEST_LAP).any()))
    ends, gaps, repeated = np.array(found).T
    return ends, gaps, repeated > 0


class FirstLap(NamedTuple):
    size: int  # in points
    drift: Floats  # how far beside and above its start it ends


def first_lap(points: Floats, width: float) -> FirstLap | None:
    """The first lap of rows of x, y, z, if all that follows stays on the same road.

    Heights count, so a spiral ramp is not cut, and so does direction, so a crossing isn't either.
    Unlike `find_lap`, this is for an exact line, such as a simulator's log. It keeps whole rows,
    works at any scale, and costs next to nothing on an ordinary table.
    """
    moves = np.diff(points, axis=0)
    steps = portable.norm(moves)
    along, forward = np.r_[0, np.cumsum(steps)], moves / steps[:, None]
    ahead = portable.dot(points - points[0], forward[0])
    aside = points - points[0] - ahead[:, None] * forward[0]
    nearest = (ahead[1:] >= -steps / 2) & (ahead[:-1] < -steps / 2)
    on_road = (portable.norm(aside[1:, :2]) < width / 2) & (abs(aside[1:, 2]) < width / 4)
    same_way = portable.dot(forward, forward[0]) > _EXACTLY_SAME_WAY
    same_way &= along[1:] > _FEWEST_WIDTHS * width
    passes = 1 + np.flatnonzero(nearest & on_road & same_way)
    if not len(passes) or (size := int(passes[0])) == len(points) - 1:
        return None
    from scipy.spatial import KDTree

    even = np.linspace(0, along[size], min(int(4 * along[size] / width), _MOST_SAMPLES))
    road = polyline.at(even, along, points)
    strays = KDTree(road).query(points[size:], distance_upper_bound=width)[0] > width
    return None if np.any(strays) else FirstLap(size, aside[size])
