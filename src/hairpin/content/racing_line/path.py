"""`Path`: what a car meets along one way round a track."""

from typing import NamedTuple

import numpy as np

from hairpin.content.level import Level
from hairpin.content.levels.terrain import floors_below
from hairpin.content.racing_line.envelope import Envelope
from hairpin.core.math import portable
from hairpin.core.route.sampling import points, read
from hairpin.core.vehicle.limits import wheel_offset
from hairpin.util.arrays import Floats
from hairpin.util.units import STANDARD_GRAVITY

_CREST_REACH = 3.0  # m to either side: springs take up anything shorter
_CREASE_REACH = 1.5  # m to either side
_HUMP = 1.5  # m: the most that something to drive over rises from the route
_CLIMBABLE, _LONGEST_RUSH = 0.2, 16.0  # a slope that any car can hold its speed on; and m
_JOLT, _CRAWL = 2.2, 4.5  # m/s: into or off the ground, and the least along it


class Path(NamedTuple):
    """Each array has a row for each point. A closed path doesn't repeat its first."""

    curvature: Floats
    step: Floats  # metres to the next row, on the map
    friction: Floats  # under the wheels of the worse side
    rolling: Floats  # what the surface adds to rolling resistance
    bank: Floats  # rise per metre to the left
    grade: Floats  # rise per metre forward
    dip: Floats  # curvature in the vertical: negative over a crest
    closed: bool
    looseness: Floats | float = 1.0  # how much more than tarmac the surface makes tyres slip


def path_along(
    track: Level,
    envelope: Envelope,
    distance: Floats,
    offset: Floats,
    curvature: Floats,
    step: Floats | float,
) -> Path:
    """Look up the road at each of a path's places."""
    steps = np.broadcast_to(step, distance.shape).astype(np.float64)
    friction, rolling, looseness = _surfaces(track, distance, offset, envelope.half_track)
    height = points(track.centre_line, distance, offset)[:, 2]
    grade = slope_of(height, steps, track.closed)
    dip = slope_of(grade, steps, track.closed) / portable.cube(portable.hypot(1.0, grade))
    bank = read(track.centre_line, "bank", distance)
    return Path(curvature, steps, friction, rolling, bank, grade, dip, track.closed, looseness)


def bump_speeds(track: Level, distance: Floats, offset: Floats, half_track: float) -> Floats:
    """The most at which a mesh's own creases can be crossed, which its route smooths over.

    Where the slope changes by an angle θ within a car's length, the car meets the new slope at
    v θ. Much of that throws it into the air, or onto its nose.
    """
    if track.is_baked:
        return np.full(len(distance), np.inf)
    along = distance + _CREASE_REACH * np.array([-1.0, 0.0, 1.0])[:, None, None]
    places = track.point(along, offset + half_track * np.array([[-1.0], [1.0]]))
    above = np.add(places, (0, 0, _HUMP)).reshape(-1, 3)
    tops = floors_below(track.ground, above).points[:, 2].reshape(places.shape[:-1])
    rises = np.nan_to_num(np.diff(tops, axis=0))
    before, after = portable.atan2(rises, portable.norm(np.diff(places[..., :2], axis=0)))
    gentle = _JOLT / np.abs(after - before).max(axis=0).clip(1e-9)
    # A slope that is too steep to drive up must be taken at a run, whatever the jolt.
    run = np.arange(0.0, _LONGEST_RUSH)[:, None]
    heights = track.point(distance + run, offset)[..., 2]
    climb = (heights - heights[0] - _CLIMBABLE * run).max(axis=0)
    rush: Floats = np.sqrt(_CRAWL * _CRAWL + 2 * STANDARD_GRAVITY * climb)
    return np.asarray(np.maximum(gentle, rush))


def _surfaces(
    track: Level, distance: Floats, offset: Floats, half_track: float
) -> tuple[Floats, Floats, Floats]:
    """The lesser friction of the two sides' wheels, and their mean resistance and looseness."""
    left, right = track.widths(distance)
    sides = np.array([wheel_offset(left, right, offset, side * half_track) for side in (-1, 1)])
    ground = track.ground
    triangle = ground.decks_at(track.point(distance, sides))[1]
    table = np.array(
        [(one.friction, one.rolling_resistance, one.peak_slip_scale) for one in ground.surfaces]
    )
    found = table[ground.triangle_surfaces[triangle]] * (triangle >= 0)[..., None]
    return found[..., 0].min(axis=0), found[..., 1].mean(axis=0), found[..., 2].mean(axis=0)


def slope_of(values: Floats, steps: Floats, closed: bool) -> Floats:
    """The change per metre, between a little way behind and a little way ahead."""
    ends = np.cumsum(steps)
    along = ends - steps
    reach = min(max(_CREST_REACH, float(steps.mean())), float(ends[-1]) / 8)
    behind, ahead, period = along - reach, along + reach, ends[-1] if closed else None
    if not closed:
        behind, ahead = np.maximum(behind, 0.0), np.minimum(ahead, along[-1])
    before, after = portable.interp([behind, ahead], along, values, period=period)
    return np.asarray((after - before) / (ahead - behind))
