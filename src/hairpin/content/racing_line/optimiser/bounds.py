"""The road's edges, as rows of points that the line must pass between.

Bounds on the line's own points would let it cut a pointed apex that lies between two of them.
So the edges are sampled, and each edge point keeps its distance from the nearest bit of line.
"""

import math

import numpy as np

from hairpin.content.level import Level
from hairpin.content.racing_line.optimiser.curve import (
    Curve,
    Points,
    as_points,
    curvature,
    direction,
    dot,
    size,
    weights,
)
from hairpin.content.racing_line.optimiser.interior_point import Terms
from hairpin.core.math import portable
from hairpin.core.route.sampling import sample_distances
from hairpin.util.arrays import Floats

_POINTS_IN_A_SPAN = 3
_OVERRUN = 4  # spans beyond a stage's lines, so that the line crosses them in good order
_STRAY, _MOST_STRAY = 0.12, 0.01  # of a span: for each rad⁴ that it turns, and at most
_SURVEYED = 0.06  # of a span: an edge that bulges no more than this may be meant as straight


class TrackBounds:
    """The line's spans are `span` metres long, and a step of 1 moves it `stride` m sideways."""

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
