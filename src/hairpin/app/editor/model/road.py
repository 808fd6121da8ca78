"""A draft's road, on the very curve that a `Track` follows, but sampled coarsely enough to drag.

Distances run from the first point, and left and right are as seen in the order of the points.
"""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hairpin.content.track.survey import SAME_PLACE, Curve
from hairpin.core.route.centre_line import CentreLine
from hairpin.core.route.sampling import on_map, points
from hairpin.util.arrays import Floats, Ints

_SPACING = 2.5  # m
_FEWEST_SAMPLES, _MOST_SAMPLES = 500, 25_000
_MEASURING_STEP = 4.0  # m
_ROUNDS = 14  # each halves the error in the splines' slopes


class Road:
    """Arrays with a row for each sample. A closed road repeats its first sample at the end."""

    def __init__(self, table: Floats, closed: bool) -> None:
        """`table` has a row of x, y, z, left, right and banking for each point."""
        is_new = np.r_[True, np.hypot(*np.diff(table[:, :2], axis=0).T) > SAME_PLACE]
        rows = table[is_new]
        if closed and len(rows) > 1 and math.dist(rows[0, :2], rows[-1, :2]) <= SAME_PLACE:
            rows = rows[:-1]
        self.closed = closed and len(rows) > 2
        rows = np.vstack([rows, rows[:1]]) if self.closed else rows
        curve = Curve(rows, self.closed, _MEASURING_STEP, _ROUNDS)
        self.total = curve.total
        knots = curve.knots.take(np.cumsum(is_new) - 1, mode="clip")
        self.point_distances: Floats = np.interp(knots, curve.parameters, curve.distances)

        spans = min(max(math.ceil(self.total / _SPACING), _FEWEST_SAMPLES), _MOST_SAMPLES)
        self.spacing = self.total / spans
        self.distance: Floats = np.linspace(0.0, self.total, spans + 1)
        samples = curve.sample(self.distance)
        self.line = CentreLine(samples, 0.0, self.spacing, self.total, self.closed)
        self.centre = on_map(samples)
        self.tangent: Floats = np.column_stack([samples["tangent_x"], samples["tangent_y"]])
        self.left: Floats = samples["left"]
        self.right: Floats = samples["right"]
        self.z: Floats = samples["z"]
        self.curvature: Floats = samples["curvature"]

    @cached_property
    def left_edge(self) -> Floats:
        return self.beside(self.left)

    @cached_property
    def right_edge(self) -> Floats:
        return self.beside(-self.right)

    @cached_property
    def banking(self) -> Floats:
        """In degrees."""
        return np.asarray(np.degrees(np.arctan(self.line.samples["bank"])))

    def beside(self, offset: Floats) -> Floats:
        """The place that lies so far to the left of each sample."""
        (x, y), (along_x, along_y) = self.centre.T, self.tangent.T
        return np.column_stack([x - along_y * offset, y + along_x * offset])

    def at(self, distance: ArrayLike, offset: ArrayLike = 0.0) -> Floats:
        """The x and y of one place, or of each of an array of them."""
        along, across = np.broadcast_arrays(np.asarray(distance, float), np.asarray(offset, float))
        return points(self.line, along, across)[..., :2]

    def heading(self, distance: float) -> float:
        """In radians from +X, in the order of the points."""
        x, y = self._read(self.tangent, distance).tolist()
        return math.atan2(y, x)

    def across(self, distance: float) -> tuple[Floats, Floats]:
        """The ends of a line across the road: left, then right."""
        return self._read(self.left_edge, distance), self._read(self.right_edge, distance)

    def nearest(self, xy: ArrayLike, among: Ints | None = None) -> tuple[float, float]:
        """The distance and offset of a place, looking only after the samples `among`, if given."""
        last = len(self.distance) - 2
        spans = np.arange(last + 1) if among is None else np.minimum(among, last)
        starts = self.centre.take(spans, axis=0)
        chord_x, chord_y = (self.centre.take(spans + 1, axis=0) - starts).T
        x, y = (np.asarray(xy, float) - starts).T
        squares = np.maximum(chord_x**2 + chord_y**2, 1e-18)
        share = np.clip((x * chord_x + y * chord_y) / squares, 0.0, 1.0)
        gap = np.hypot(x - share * chord_x, y - share * chord_y)
        best = int(gap.argmin())
        side = chord_x[best] * y[best] - chord_y[best] * x[best]
        distance = min(float(spans[best] + share[best]) * self.spacing, self.total)
        return distance, math.copysign(gap[best], side)

    def between(self, start: float, end: float) -> Ints:
        """The samples that cover a length of road, which on a lap may run past the first point."""
        spans = len(self.distance) - 1
        first = min(max(math.floor(start / self.spacing), 0), spans)
        last = min(max(math.ceil(end / self.spacing), 0), spans)
        if end < start and self.closed:
            return np.concatenate([np.arange(first, spans), np.arange(last + 1)])
        return np.arange(min(first, last), max(first, last) + 1)

    def _read(self, rows: Floats, distance: float) -> Floats:
        """One place's row. A frame asks for dozens, so this avoids whole-array work."""
        along = distance % self.total if self.closed else min(max(distance, 0.0), self.total)
        index = min(int(along / self.spacing), len(rows) - 2)
        before, after = rows[index], rows[index + 1]
        return np.asarray(before + (after - before) * (along / self.spacing - index))
