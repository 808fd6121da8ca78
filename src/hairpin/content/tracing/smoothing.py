"""Smoothing that takes out noise and leaves corners their size.

An average pulls every bend towards its centre. Instead we find the curve f nearest to the points p
whose *third* derivative is small: it minimises ∫ |f − p|² + ℓ⁶ |f‴|² ds. A circle of radius R then
keeps 1 / (1 + (ℓ/R)⁶) of its size, which is 99.9% at ℓ = R / 3. The stiffness ℓ is a length, and
varies along the road: long on a straight, and short in a hairpin.
"""

import math
from typing import NamedTuple

import numpy as np

from hairpin.content.tracing import polyline
from hairpin.core.math import portable
from hairpin.core.math.banded import solve_banded
from hairpin.util.arrays import Bools, Floats, Ints

_SPACING = 1.0  # m between nodes
_LEAST_NODES, _MOST_NODES = 50, 40_000
_RADIUS_SHARE = 1 / 3  # the most that ℓ may be of a corner's radius
_LOOSENING = 0.75
_ROUNDS = 12
_WINDOWS = (3, 9, 27)  # points over which the curve is checked for missing to one side
_SIGNIFICANT = 4.0  # standard errors: a mean miss beyond this is not noise
_STIFFEST = 1e11  # times the pull of the points, which rounding would swamp beyond this
_RIDGE = 1e-14  # of the diagonal: it keeps the system solvable across a long gap in the points
_TIGHTEST_CREST = 500.0  # m: a car keeps half its weight over this at 180 km/h

_TIGHTEST = 5.0  # m of radius: a map's junctions and a parked car leave corners that none can turn
_TIGHTEST_SHARE = 0.01  # of the length, since a model car's track has smaller corners
_SPARE = 1.15  # the track's spline, through every other point, bends a little more
_LONGEST = 60  # points on each side of a corner that may move
_MOST_CORNERS = 200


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

    def part(self, start: float, end: float) -> "Trace":
        """The open trace from one distance to another."""
        kept = (self.along >= start) & (self.along < end)
        along = self.along[kept] - start
        return Trace(along, self.points[kept], self.weights[kept], end - start, closed=False)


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
        across = polyline.to_the_left(fit.sampler.times(polyline.directions(curve)))
        miss = ((points - fit.sampler.times(curve)) * across).sum(axis=1)
        wrong = fit.sampler.scatter(_misses_to_one_side(miss, noise, smoothing.tolerance)) > 0
        wrong |= lengths * fit.bending(curve) > _RADIUS_SHARE
        wrong &= lengths > 1.01 * smoothing.loosest
        if not wrong.any():
            break
        share = fit.spread(wrong, float(np.median(lengths[wrong])))
        lengths = np.maximum(lengths * portable.power(_LOOSENING, share), smoothing.loosest)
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
        lengths /= portable.power(_LOOSENING, fit.spread(sharp, float(np.median(lengths[sharp]))))
    return heights[:, 0]


def _misses_to_one_side(miss: Floats, noise: float, tolerance: float) -> Floats:
    """1 for each point where the curve passes to one side of it and its neighbours, else 0."""
    excess = [
        np.abs(_running_mean(miss, count, closed=False)) - _SIGNIFICANT * noise / math.sqrt(count)
        for count in _WINDOWS
    ]
    return np.where(np.max(excess, axis=0) > tolerance, 1.0, 0.0)


def _running_mean(values: Floats, size: int, closed: bool) -> Floats:
    """The mean of the `size` values about each, where `size` is odd."""
    padded = np.pad(values, size // 2, "wrap") if closed else np.pad(values, size // 2, "edge")
    totals = np.r_[0.0, np.cumsum(padded)]
    return np.asarray((totals[size:] - totals[:-size]) / size)


class _Stencils(NamedTuple):
    """A sparse matrix, each row of which is a weighted sum of a few neighbouring nodes."""

    nodes: Ints
    factors: Floats
    node_count: int

    def times(self, curve: Floats) -> Floats:
        return np.asarray((self.factors[..., None] * curve[self.nodes]).sum(axis=1))

    def scatter(self, values: Floats) -> Floats:
        """The matrix's transpose, times a value for each row."""
        shares = self.factors * values[:, None]
        return np.asarray(np.bincount(self.nodes.ravel(), shares.ravel(), self.node_count), float)

    def normal_band(self, weights: Floats, places: Ints, width: int) -> Floats:
        """AᵀWA in the form that `solve_banded` takes, with each node at its row of `places`."""
        row, column = places[self.nodes][:, :, None], places[self.nodes][:, None, :]
        products = weights[:, None, None] * self.factors[:, :, None] * self.factors[:, None, :]
        cells, lower = column * width + row - column, row >= column
        band = np.bincount(cells[lower], products[lower], self.node_count * width)
        return np.asarray(band, float).reshape(-1, width)


class _Fit:
    """The least-squares problem, for a curve given by its values at evenly spaced nodes."""

    def __init__(self, trace: Trace) -> None:
        spans = int(np.clip(trace.length / _SPACING, _LEAST_NODES, _MOST_NODES))
        count = spans if trace.closed else spans + 1
        self.trace, self.spacing = trace, trace.length / spans
        self.nodes = np.linspace(0, trace.length, spans + 1)[:count]
        place = np.clip(trace.along / self.spacing, 0, spans - 1e-9)
        either_side = (place.astype(int)[:, None] + np.arange(2)) % count
        # Times the curve's nodes, this gives the curve at each of the trace's points.
        self.sampler = _Stencils(either_side, np.column_stack([1 - place % 1, place % 1]), count)
        self.weights = trace.weights * spans / trace.weights.sum()
        # Taking nodes from the two ends by turns keeps a lap's neighbours within a narrow band.
        index = np.arange(count)
        self.places = np.minimum(2 * index, 2 * (count - index) - 1)

    def solve(self, values: Floats, stiffness: Floats, order: int = 3) -> Floats:
        """The curve nearest to `values` whose derivative of this order is small."""
        differences = self._differences(order)
        middle = np.roll(stiffness, -(order // 2))[: len(differences.nodes)]
        penalty = np.minimum(portable.power(middle / self.spacing, 2 * order), _STIFFEST)
        # Solving for the change from a first guess keeps rounding error small on a long road.
        by_distance = np.argsort(self.trace.along, kind="stable")
        guess = polyline.at(self.nodes, self.trace.along[by_distance], values[by_distance])
        band, pull = np.zeros((len(guess), 2 * order + 1)), np.zeros(guess.shape)
        terms = (self.sampler, self.weights, values), (differences, penalty, 0.0)
        for stencils, weights, target in terms:
            band += stencils.normal_band(weights, self.places, band.shape[1])
            for axis, miss in enumerate((target - stencils.times(guess)).T):
                pull[self.places, axis] += stencils.scatter(weights * miss)
        band[:, 0] *= 1 + _RIDGE
        return np.asarray(guess + solve_banded(band, pull)[self.places])

    def bending(self, curve: Floats) -> Floats:
        """The curvature at each node, without its sign."""
        second = portable.norm(self._differences(2).times(curve)) / portable.square(self.spacing)
        return np.roll(second, 1) if self.trace.closed else np.pad(second, 1, mode="edge")

    def spread(self, marked: Bools, reach: float) -> Floats:
        """1 at the marked nodes, fading to 0 at twice `reach` metres from them."""
        size, closed = 2 * math.ceil(reach / self.spacing) + 1, self.trace.closed
        widened = _running_mean(marked.astype(float), size, closed) > 0
        return _running_mean(widened.astype(float), size, closed)

    def _differences(self, order: int) -> _Stencils:
        count = len(self.nodes)
        rows = np.arange(count if self.trace.closed else count - order)
        nodes = (rows[:, None] + np.arange(order + 1)) % count
        stencil = np.diff(np.eye(order + 1), order, axis=0)
        return _Stencils(nodes, np.broadcast_to(stencil, nodes.shape), count)


def open_out(line: Floats, closed: bool) -> tuple[Floats, int]:
    """Evenly spaced x, y with each tight corner replaced by an arc, and how many there were."""
    radius = min(_TIGHTEST, _TIGHTEST_SHARE * float(polyline.steps(line).sum()))
    line, count = line.copy(), len(line)
    tried, opened = np.zeros(count, bool), 0
    for _ in range(_MOST_CORNERS):
        bending = _bending(np.pad(line, ((1, 1), (0, 0)), "wrap"))
        bending[tried] = 0.0
        if not closed:
            bending[[0, -1]] = 0.0
        apex = int(bending.argmax())
        if bending[apex] * radius <= 1:
            break
        for reach in range(3, min(_LONGEST, count // 4)):
            rows = np.arange(apex - reach, apex + reach + 1)
            rows = rows % count if closed else rows[(rows >= 0) & (rows < count)]
            arc = _arc(line[rows])
            if _bending(arc).max() * radius * _SPARE <= 1:
                line[rows], opened = arc, opened + 1
                break
        else:
            tried[rows] = True
    return line, opened


def _bending(points: Floats) -> Floats:
    """The curvature at each point but the two ends, without its sign."""
    steps = polyline.steps(points)
    return np.asarray(2 * np.abs(polyline.turns(points)) / np.maximum(steps[:-1] + steps[1:], 1e-9))


def _arc(points: Floats) -> Floats:
    """As many points, with the same first and last steps, and a Bézier curve between them."""
    start, end = points[1], points[-2]
    leaving, arriving = polyline.unit(np.array([start - points[0], points[-1] - end]))
    # Handles of this length make it very nearly an arc of a circle, where one would fit.
    cosine = portable.cos(polyline.angles(leaving, arriving) / 4)
    handle = portable.dist(start, end) / (3 * cosine * cosine)
    t = np.linspace(0, 1, len(points) - 2)[:, None]
    near_start = (1 - t) * start + 3 * t * (start + handle * leaving)
    near_end = t * end + 3 * (1 - t) * (end - handle * arriving)
    return np.vstack([points[0], (1 - t) * (1 - t) * near_start + t * t * near_end, points[-1]])
