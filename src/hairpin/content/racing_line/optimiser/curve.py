"""The line while it is being optimised: a cubic B-spline, with each knot's place on the track.

Points on the map are complex numbers, x + iy. Multiplying by i turns one to the left. NumPy rounds
the product of two of them, and the size of one, differently on different processors, so use `dot`,
`cross` and `size`.
"""

from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hairpin.content.level import Level
from hairpin.core.math import portable
from hairpin.util.arrays import Floats, Ints

Points: TypeAlias = NDArray[np.complex128]

# Row k gives a span's coefficient of tᵏ from its four control points.
BASIS = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6
NUDGE = 1e-6  # the step of a finite difference
_FINE = 8  # samples in a span, to measure its length


def as_points(rows: Floats) -> Points:
    return np.asarray(rows[..., 0] + 1j * rows[..., 1])


def as_rows(points: Points) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def direction(heading: Floats) -> Points:
    return portable.cos(heading) + 1j * portable.sin(heading)


def dot(a: Points, b: Points) -> Floats:
    """If `a` is a unit direction, this is the part of `b` along it."""
    return a.real * b.real + a.imag * b.imag


def cross(a: Points, b: Points) -> Floats:
    """If `a` is a unit direction, this is the part of `b` to the left of it."""
    return a.real * b.imag - a.imag * b.real


def size(vectors: Points) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def blend(shares: Floats, points: Points) -> Points:
    """`shares @ points`."""
    side_by_side = np.ascontiguousarray(points).view(np.float64)
    return portable.matmul(shares, side_by_side).view(np.complex128)


def weights(share: Floats, derivative: int = 0) -> Floats:
    """What each of a span's four control points counts for, at these shares of the way along it."""
    coefficients = np.polynomial.polynomial.polyder(BASIS, derivative)
    return np.asarray(np.polynomial.polynomial.polyval(share, coefficients))


def curvature(velocity: Points, turning: Points) -> Floats:
    """From a curve's first and second derivatives."""
    return cross(velocity, turning) / portable.cube(size(velocity))


class Curve:
    """Span n runs from parameter n to n + 1, shaped by control points n to n + 3.

    `near` is roughly each control point's distance along the track.
    """

    def __init__(self, track: Level, controls: Points, near: Floats) -> None:
        self.track, self.controls, self.closed = track, controls, track.closed
        self.spans = len(controls) - (0 if self.closed else 3)
        self.windows: Ints = (np.arange(4)[:, None] + np.arange(self.spans)) % len(controls)
        self._powers = blend(BASIS, controls[self.windows])
        # The curve's place beside each control point, and its direction there.
        before, after = np.roll(controls, 1), np.roll(controls, -1)
        if not self.closed:
            before[0], after[-1] = 2 * controls[0] - controls[1], 2 * controls[-1] - controls[-2]
        self.knots = (before + 4 * controls + after) / 6
        self.tangents = (after - before) / size(after - before)
        self.distance, self.offset = locate(track, self.knots, near)

    @cached_property
    def normals(self) -> Points:
        """The way that each control point may move. An open curve's ends only cross the road."""
        normals = 1j * self.tangents
        if not self.closed:
            ends = [0, 1, -2, -1]
            normals[ends] = 1j * direction(self.track.heading(self.distance[ends]))
        return normals

    def moved(self, sideways: Floats) -> "Curve":
        return Curve(self.track, self.controls + sideways * self.normals, self.distance)

    def split(self, parameter: Floats) -> tuple[Ints, Floats]:
        """The span of each parameter, and the share of the way along it."""
        span = np.floor(parameter).astype(np.int64)
        if self.closed:
            return span % self.spans, parameter - span
        span = np.clip(span, 0, self.spans - 1)
        return span, parameter - span

    def __call__(self, parameter: Floats) -> tuple[Points, Points, Points]:
        """The place, and its first and second derivatives."""
        span, t = self.split(parameter)
        a, b, c, d = self._powers.take(span, axis=1)
        cubic = d * t
        return a + t * (b + t * (c + cubic)), b + t * (2 * c + 3 * cubic), 2 * c + 6 * cubic

    def abreast(self, distance: Floats) -> Floats:
        """Roughly the parameter at each distance along the track."""
        known, parameter = self._knot_distances
        if self.closed:
            distance = known[0] + (distance - known[0]) % self.track.length
        return portable.interp(distance, known, parameter)

    def evenly(self, first: float, last: float, count: int) -> tuple[Floats, Floats, float]:
        """`count` equal steps from one parameter to another.

        Returns the parameters, roughly their distances along the track, and the length covered.
        """
        fine = np.linspace(first, last, _FINE * self.spans + 1)
        steps = size(self((fine[1:] + fine[:-1]) / 2)[1]) * (fine[1] - fine[0])
        covered = np.append(0.0, np.cumsum(steps))
        found = portable.interp(np.linspace(0, covered[-1], count + 1), covered, fine)
        known, parameter = self._knot_distances
        laps = (found + 1) // self.spans if self.closed else 0
        near = (
            portable.interp(found - laps * self.spans, parameter, known) + laps * self.track.length
        )
        return found, near, float(covered[-1])

    def respaced(self) -> "Curve":
        """Nearly the same curve, with spans of one length."""
        last = len(self.controls) - (1 if self.closed else 2)
        parameter, near, _ = self.evenly(-1, last, last + 1)
        place, velocity, turning = self(parameter)
        # A control point stands off its curve, outwards, by κh²/6.
        step = size(velocity) * np.gradient(parameter)
        inward = 1j * velocity / size(velocity) * curvature(velocity, turning)
        controls, count = place - inward * (step * step) / 6, len(self.controls)
        return Curve(self.track, controls[:count], near[:count])

    @cached_property
    def _knot_distances(self) -> tuple[Floats, Floats]:
        known = self.distance
        if self.closed:
            known = np.append(known, known[0] + self.track.length)
        return np.maximum.accumulate(known), np.arange(-1.0, len(known) - 1, dtype=np.float64)


def locate(track: Level, points: Points, near: Floats) -> tuple[Floats, Floats]:
    """Distances and offsets. The distances stay in the same lap as `near`."""
    found = track.locate(as_rows(points), near)
    laps: Any = np.round((near - found.distance) / track.length) if track.closed else 0.0
    return found.distance + laps * track.length, found.offset


def where(track: Level, distance: float) -> str:
    """A place, for a message."""
    distance = distance % track.length if track.closed else distance
    x, y, _ = track.point(distance)
    return f"at {distance:.0f} m from the start (x = {x:.1f}, y = {y:.1f})"


def slopes(stacked: Floats) -> Floats:
    """Finite differences. Row 0 is a formula's value, and each later row has one unknown nudged.

    So the physics is written once, with no derivatives to keep in step.
    """
    return np.asarray((stacked[1:] - stacked[0]) / NUDGE)


def nudged(curve: Curve, stride: float, shares: Floats, derivative: int) -> Points:
    """A derivative of the curve at some shares of each span, as (5, shares, spans).

    Rows 1 to 4 have one of the span's control points nudged. Places are from the span's start.
    """
    weight = weights(shares, derivative)
    controls = curve.controls[curve.windows]
    stacked = np.repeat(blend(weight.T, controls - controls[1])[None], 5, axis=0)
    stacked[1:] += weight[:, :, None] * (NUDGE * stride * curve.normals[curve.windows])[:, None]
    return stacked


def nudged_shape(curve: Curve, stride: float, shares: Floats) -> tuple[Floats, Points]:
    """The curvature and the first derivative, likewise."""
    velocity = nudged(curve, stride, shares, 1)
    return curvature(velocity, nudged(curve, stride, shares, 2)), velocity
