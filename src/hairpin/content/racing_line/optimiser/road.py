"""The road as the optimisers see it: its edges, its slopes and crests, and its friction."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hairpin.content.level import Level
from hairpin.content.racing_line.optimiser.curve import (
    Curve,
    Points,
    as_points,
    cross,
    curvature,
    direction,
    dot,
    size,
    weights,
)
from hairpin.content.racing_line.optimiser.interior_point import Terms
from hairpin.core.math import portable
from hairpin.core.math.portable import square
from hairpin.core.route import sampling
from hairpin.core.route.sampling import sample_distances
from hairpin.util.arrays import Bools, Floats, Ints

_POINTS_IN_A_SPAN = 3
_OVERRUN = 4  # spans beyond a stage's lines, so that the line crosses them in good order
_STRAY, _MOST_STRAY = 0.12, 0.01  # of a span: for each rad⁴ that it turns, and at most
_SURVEYED = 0.06  # of a span: an edge that bulges no more than this may be meant as straight

_COLUMNS = 49  # across the road
_ROWS_IN_A_SPAN = 3
_SAME_GRIP = 0.01
_LEAST_FRICTION = 0.01
_NUDGE = 1e-3  # of a span


class TrackBounds:
    """The line's spans are `span` metres long, and a step of 1 moves it `stride` m sideways.

    Bounds on the line's own points would let it cut a pointed apex that lies between two of them.
    So the edges are sampled, and each edge point keeps its distance from the nearest bit of line.
    """

    def __init__(self, track: Level, clearance: float, span: float) -> None:
        self.track, self.clearance, self.span = track, clearance, span
        self.stride = 0.4 * span
        self.start, self.end = 0.0, track.length
        if not track.closed:
            road = sample_distances(track.centre_line)
            self.start = max(-_OVERRUN * span, road[0] + span)
            self.end = min(track.length + _OVERRUN * span, road[-1] - span)
        corners = self._corners()
        pieces = np.ceil(np.diff(corners) / span * _POINTS_IN_A_SPAN - 0.25).clip(1).astype(int)
        place = portable.interp(
            np.arange(pieces.sum()), np.r_[0, pieces.cumsum()], range(len(corners))
        )
        distance = portable.interp(place, range(len(corners)), corners)
        self._distance = np.tile(distance, 2)
        self._sides = np.repeat([1.0, -1.0], len(distance))
        self._points = np.concatenate([self._edge(side, corners, distance) for side in (1, -1)])

    def middle(self) -> Curve:
        """A first guess: the middle of the road."""
        spans = math.ceil((self.end - self.start) / self.span)
        steps = np.arange(spans) if self.track.closed else np.arange(-1, spans + 2)
        distance = self.start + (self.end - self.start) / spans * steps
        left, right = self.track.widths(distance)
        middle = as_points(self.track.point(distance, (left - right) / 2))
        return Curve(self.track, middle, distance)

    def limits(self, curve: Curve, each: int = 1) -> Terms:
        """By how many strides each edge point is too close. Each link has `each` unknowns."""
        parameter = curve.abreast(self._distance)
        for _ in range(2):  # Newton's method, for where the edge point is square to the line
            place, velocity, turning = curve(parameter)
            gap, square = self._points - place, dot(velocity, velocity)
            rate = np.maximum(square - dot(gap, turning), 0.5 * square)
            parameter += np.clip(dot(gap, velocity) / rate, -1, 1)
        if not curve.closed:
            parameter = np.clip(parameter, 0, curve.spans)
        place, velocity, turning = curve(parameter)
        span, share = curve.split(parameter)
        towards = 1j * velocity * (self._sides / size(velocity))
        room = dot(towards, self._points - place)
        # A spline drawn through the line's rows strays from it where a span turns sharply.
        turn = curvature(velocity, turning) * self.span
        room -= self.span * np.minimum(_STRAY * portable.square(turn * turn), _MOST_STRAY)
        controls = curve.windows.take(span, axis=1)
        slopes = weights(share) * dot(towards, curve.normals[controls])
        return Terms(each * controls, (self.clearance - room)[None] / self.stride, slopes[:, None])

    def _corners(self) -> Floats:
        """The distances of the track's own points, where an edge may come to a point."""
        track, distance = self.track, self.track.route.knots(self.span / 4)
        distance = np.sort(distance[(distance >= self.start) & (distance <= self.end)])
        bins = np.floor(distance / self.span * 2 * _POINTS_IN_A_SPAN)
        distance = distance[np.unique(bins, return_index=True)[1]]
        if track.closed:
            return np.append(distance, distance[0] + track.length)
        return np.unique(np.r_[self.start, distance, self.end])

    def _edge(self, side: int, corners: Floats, distance: Floats) -> Points:
        """Points on one edge.

        Close points are a survey, which other programs join with straight lines. There an edge
        point lies on the straight line or on the smooth edge, whichever leaves less road.
        """

        def smooth(at: Floats) -> Points:
            return as_points(self.track.point(at, side * self.track.widths(at)[side < 0]))

        points, ends = smooth(distance), smooth(corners)
        outward = 1j * side * direction(self.track.heading(distance))
        x, y = (portable.interp(distance, corners, part) for part in (ends.real, ends.imag))
        bulge = dot(outward, points - (x + 1j * y))
        piece = np.searchsorted(corners, distance, "right") - 1
        surveyed = np.diff(corners)[piece] < 2 * self.span
        return np.asarray(points - outward * surveyed * np.clip(bulge, 0, _SURVEYED * self.span))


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
