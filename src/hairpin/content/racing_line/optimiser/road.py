"""What lies under the line: the surface's friction, and the road's slopes and crests."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hairpin.content.racing_line.optimiser.bounds import TrackBounds
from hairpin.content.racing_line.optimiser.curve import Curve, as_points, cross, dot
from hairpin.core.math import portable
from hairpin.core.math.portable import square
from hairpin.core.route import sampling
from hairpin.util.arrays import Bools, Floats, Ints

_COLUMNS = 49  # across the road
_ROWS_IN_A_SPAN = 3
_SAME_GRIP = 0.01
_LEAST_FRICTION = 0.01
_NUDGE = 1e-3  # of a span


class RoadShape(NamedTuple):
    """The road's height and slopes at each knot of a curve."""

    height: Floats
    along: Floats  # rise per metre forward
    across: Floats  # rise per metre to the left
    dip: Floats  # the road's own upward curvature, in the line's direction; negative on a crest


def road_shape(curve: Curve) -> RoadShape:
    """From the height z + bank·offset, whose derivatives are taken over a span to either side."""
    line, distance, offset = curve.track.centre_line, curve.distance, curve.offset
    step = float(np.median(np.diff(distance)))
    around = distance + step * np.array([[-1.0], [0.0], [1.0]])
    banks = sampling.read(line, "bank", around)
    behind, here, ahead = sampling.read(line, "z", around) + banks * offset
    bank, turn = banks[1], sampling.read(line, "curvature", distance)
    stretch = np.maximum(1 - turn * offset, 0.3)  # the inside of a bend is shorter
    grade = (ahead - behind) / (2 * step * stretch)
    cos, sin = _angle_to_road(curve)
    crest = (behind - 2 * here + ahead) / square(step * stretch) - bank * turn / stretch
    twist = ((banks[2] - banks[0]) / (2 * step) + grade * turn) / stretch
    dip = cos * (crest * cos + 2 * twist * sin)
    return RoadShape(here, grade * cos + bank * sin, bank * cos - grade * sin, dip)


def _angle_to_road(curve: Curve) -> tuple[Floats, Floats]:
    """The cosine and sine of the angle from the road's direction to the curve's, at each knot."""
    forward = as_points(sampling.tangents(curve.track.centre_line, curve.distance))
    return dot(forward, curve.tangents), cross(forward, curve.tangents)


class GripMap:
    """The friction that a car has at each place, as a table of logarithms over the road."""

    def __init__(self, bounds: TrackBounds, table: Floats) -> None:
        self.bounds, self.table = bounds, table

    @classmethod
    def measure(cls, bounds: TrackBounds, half_track: float) -> "GripMap":
        """Each entry is the least friction under either side's wheels, there or close by."""
        track, surface = bounds.track, bounds.track.road_surface
        if surface and bounds.clearance >= half_track:  # which saves baking the ground
            friction = max(surface.friction, _LEAST_FRICTION)
            return cls(bounds, np.full((2, _COLUMNS), portable.log(friction)))
        rows = math.ceil((bounds.end - bounds.start) / bounds.span * _ROWS_IN_A_SPAN)
        distance = np.linspace(bounds.start, bounds.end, rows + 1)[:, None]
        left, right = _room(bounds, distance)
        offset = np.linspace(0, 1, _COLUMNS) * (left + right) - right
        wheels = {-half_track, half_track}
        table = np.min([track.friction(distance, offset + side) for side in wheels], axis=0)
        # No patch may be missed between two knots.
        table = portable.log(
            np.maximum(_neighbours(table, track.closed).min(axis=0), _LEAST_FRICTION)
        )
        # A sharp edge becomes a ramp, which lies wholly on the better surface.
        for blend in (np.min, np.mean):
            table = blend(_neighbours(table.T, False), axis=0).T
        return cls(bounds, table)

    def patchy(self, distance: Floats) -> Bools:
        """Whether there is a choice of surface at each distance."""
        spread = np.ptp(self.table, axis=1, keepdims=True).repeat(_COLUMNS, 1)
        return self._read(spread, distance, np.zeros(len(distance))) > _SAME_GRIP

    def at_best(self) -> "GripMap":
        """The map as it would be if the best surface ran right across the road."""
        return GripMap(self.bounds, self.table.max(axis=1, keepdims=True).repeat(_COLUMNS, 1))

    def friction(self, curve: Curve) -> tuple[Floats, Floats]:
        """The friction at each knot, and its rise for each metre to the line's left."""
        logarithm, rise = self._read_beside(self.table, curve)
        friction = portable.exp(logarithm)
        return friction, friction * rise

    def depth(self, curve: Curve) -> tuple[Floats, Floats]:
        """How far each knot is from the best surface abreast of it, and that depth's rise."""
        return self._read_beside(self._depths, curve)

    @cached_property
    def _depths(self) -> Floats:
        best = self.table >= self.table.max(axis=1, keepdims=True) - _SAME_GRIP
        column = np.arange(_COLUMNS, dtype=np.float64)
        on_right = np.maximum.accumulate(np.where(best, column, -np.inf), axis=1)
        on_left = np.minimum.accumulate(np.where(best, column, np.inf)[:, ::-1], axis=1)[:, ::-1]
        distance = np.linspace(self.bounds.start, self.bounds.end, len(self.table))[:, None]
        cell = np.add(*_room(self.bounds, distance)) / (_COLUMNS - 1)
        return np.asarray(np.minimum(column - on_right, on_left - column) * cell)

    def _read_beside(self, table: Floats, curve: Curve) -> tuple[Floats, Floats]:
        nudge = _NUDGE * self.bounds.span
        cos, sin = _angle_to_road(curve)
        here = self._read(table, curve.distance, curve.offset)
        beside = self._read(table, curve.distance - nudge * sin, curve.offset + nudge * cos)
        return here, (beside - here) / nudge

    def _read(self, table: Floats, distance: Floats, offset: Floats) -> Floats:
        bounds = self.bounds
        along = (distance - bounds.start) / (bounds.end - bounds.start)
        left, right = _room(bounds, distance)
        across = (offset + right) / np.maximum(left + right, 1e-3)
        row, down = _cell(along % 1.0 if bounds.track.closed else along, len(table))
        column, over = _cell(across, _COLUMNS)
        near, far = (
            table[n, column] * (1 - over) + table[n, column + 1] * over for n in (row, row + 1)
        )
        return np.asarray(near + (far - near) * down)


def _cell(share: Floats, count: int) -> tuple[Ints, Floats]:
    """Which gap between `count` even marks a share of the way falls in, and how far through it."""
    place = np.clip(share, 0, 1 - 1e-12) * (count - 1)
    return place.astype(np.int64), place % 1.0


def _room(bounds: TrackBounds, distance: Floats) -> tuple[Floats, Floats]:
    """How far the line may go to the left of the centre line, and to the right."""
    left, right = bounds.track.widths(distance)
    return left - bounds.clearance, right - bounds.clearance


def _neighbours(table: Floats, closed: bool) -> Floats:
    """Each row with the one before and the one after. A closed table repeats its first row."""
    padded = np.vstack([table[-2 if closed else 0], table, table[1 if closed else -1]])
    return np.stack([padded[:-2], table, padded[2:]])
