"""Smoothing that takes out noise and leaves corners their size.

An average pulls every bend towards its centre. Instead we find the curve f nearest to the points p
whose *third* derivative is small: it minimises ∫ |f − p|² + ℓ⁶ |f‴|² ds. A circle of radius R then
keeps 1 / (1 + (ℓ/R)⁶) of its size, which is 99.9% at ℓ = R / 3. The stiffness ℓ is a length, and
varies along the road: long on a straight, and short in a hairpin.
"""

import math
from typing import Literal, NamedTuple

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve

from hairpin.base.arrays import Bools, Floats
from hairpin.track.tracing import polyline

_SPACING = 1.0  # m between nodes
_LEAST_NODES, _MOST_NODES = 50, 40_000
_RADIUS_SHARE = 1 / 3  # the most that ℓ may be of a corner's radius
_LOOSENING = 0.75
_ROUNDS = 12
_WINDOWS = (3, 9, 27)  # points over which the curve is checked for missing to one side
_CHANCE = 4.0  # standard errors: a mean miss beyond this is not noise
_TIGHTEST_CREST = 500.0  # m: a car keeps half its weight over this at 180 km/h


class Trace(NamedTuple):
    """Points along a road, in about the order that it passes them."""

    along: Floats  # m from its start
    points: Floats  # x, y and perhaps z
    weights: Floats
    length: float
    closed: bool

    @classmethod
    def of(cls, points: Floats, closed: bool) -> "Trace":
        """The trace of points that are in order and equally trusted."""
        along = polyline.distances(polyline.looped(points) if closed else points)
        return cls(along[: len(points)], points, np.ones(len(points)), float(along[-1]), closed)


class Smoothing(NamedTuple):
    """How hard to smooth, in metres."""

    stiffest: float  # ℓ on a straight
    loosest: float  # ℓ in the tightest corner
    tolerance: float  # how far the curve may miss the points, beyond their noise


def smooth_plan(trace: Trace, smoothing: Smoothing, noise: float = 0.0) -> Floats:
    """Evenly spaced x, y on a curve that starts stiff, and is loosened where the road bends."""
    fit, points = _Fit(trace), trace.points[:, :2]
    lengths = np.full(len(fit.nodes), smoothing.stiffest)
    for _ in range(_ROUNDS):
        curve = fit.solve(points, lengths)
        across = polyline.to_the_left(fit.sampler @ polyline.directions(curve))
        miss = ((points - fit.sampler @ curve) * across).sum(axis=1)
        wrong = fit.sampler.T @ _misses_to_one_side(miss, noise, smoothing.tolerance) > 0
        wrong |= lengths * fit.bending(curve) > _RADIUS_SHARE
        wrong &= lengths > 1.01 * smoothing.loosest
        if not wrong.any():
            break
        loosened = lengths * _LOOSENING ** fit.spread(wrong, float(np.median(lengths[wrong])))
        lengths = np.maximum(loosened, smoothing.loosest)
    return curve


def smooth_heights(trace: Trace, stiffness: float) -> Floats:
    """A height for each row of `smooth_plan`, stiffened wherever a crest would throw a car."""
    fit = _Fit(trace)
    lengths = np.full(len(fit.nodes), stiffness)
    for _ in range(_ROUNDS):
        heights = fit.solve(trace.points[:, 2:], lengths, order=2)
        sharp = fit.bending(heights) > 1 / _TIGHTEST_CREST
        if not sharp.any():
            break
        lengths /= _LOOSENING ** fit.spread(sharp, float(np.median(lengths[sharp])))
    return heights[:, 0]


def _misses_to_one_side(miss: Floats, noise: float, tolerance: float) -> Floats:
    """1 for each point where the curve passes to one side of it and its neighbours, else 0."""
    excess = [
        np.abs(ndimage.uniform_filter1d(miss, count)) - _CHANCE * noise / math.sqrt(count)
        for count in _WINDOWS
    ]
    return np.where(np.max(excess, axis=0) > tolerance, 1.0, 0.0)


class _Fit:
    """The least-squares problem, for a curve given by its values at evenly spaced nodes."""

    def __init__(self, trace: Trace) -> None:
        spans = int(np.clip(trace.length / _SPACING, _LEAST_NODES, _MOST_NODES))
        self.trace, self.spacing = trace, trace.length / spans
        self.nodes = np.linspace(0, trace.length, spans + 1)[: spans if trace.closed else None]
        place = np.clip(trace.along / self.spacing, 0, spans - 1e-9)
        node, share = place.astype(int), place % 1
        rows = np.tile(np.arange(len(place)), 2)
        columns = np.r_[node, (node + 1) % len(self.nodes)]
        # Times the curve's nodes, this gives the curve at each of the trace's points.
        self.sampler = sparse.csr_array(
            (np.r_[1 - share, share], (rows, columns)), shape=(len(place), len(self.nodes))
        )
        self.weigher = self.sampler.T @ sparse.diags_array(
            trace.weights * spans / trace.weights.sum()
        )

    def solve(self, values: Floats, stiffness: Floats, order: int = 3) -> Floats:
        """The curve nearest to `values` whose derivative of this order is small."""
        differences = self._differences(order)
        middle = np.roll(stiffness, -(order // 2))[: differences.shape[0]]
        penalty = differences.T @ sparse.diags_array((middle / self.spacing) ** (2 * order))
        # Solving for the change from a first guess keeps rounding error small on a long road.
        by_distance = np.argsort(self.trace.along)
        guess = polyline.at(self.nodes, self.trace.along[by_distance], values[by_distance])
        pull = self.weigher @ (values - self.sampler @ guess) - penalty @ (differences @ guess)
        system = sparse.csc_array(self.weigher @ self.sampler + penalty @ differences)
        return np.asarray(guess + spsolve(system, pull, "NATURAL").reshape(guess.shape))

    def bending(self, curve: Floats) -> Floats:
        """The curvature at each node, without its sign."""
        second = np.linalg.norm(self._differences(2) @ curve, axis=1) / self.spacing**2
        return np.roll(second, 1) if self.trace.closed else np.pad(second, 1, mode="edge")

    def spread(self, marked: Bools, reach: float) -> Floats:
        """1 at the marked nodes, fading to 0 at twice `reach` metres from them."""
        size = 2 * math.ceil(reach / self.spacing) + 1
        mode: Literal["wrap", "nearest"] = "wrap" if self.trace.closed else "nearest"
        widened = ndimage.maximum_filter1d(marked.astype(float), size, mode=mode)
        return np.asarray(ndimage.uniform_filter1d(widened, size, mode=mode))

    def _differences(self, order: int) -> sparse.csr_array:
        count = len(self.nodes)
        rows = np.arange(count if self.trace.closed else count - order)
        stencil = np.diff(np.eye(order + 1), order, axis=0)[0]
        columns = (rows[:, None] + np.arange(order + 1)) % count
        places = (rows.repeat(order + 1), columns.ravel())
        return sparse.csr_array((np.tile(stencil, len(rows)), places), shape=(len(rows), count))
