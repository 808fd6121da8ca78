"""An interior-point optimiser for a long chain of links, each of which affects only its neighbours.

It minimises a cost f(x) within limits c(x) ≤ 0. Each limit has a slack s = -c and a Lagrange
multiplier z, both kept positive. At the optimum ∇f + Σ z∇c = 0 and s·z = 0. Newton's method is
aimed at s·z = μ instead, which keeps it off the limits, and the barrier parameter μ shrinks as it
goes. With s and z eliminated,

    (∇²f + Σ z∇²c + Σ (z/s) ∇c∇cᵀ) Δx = -∇f - Σ (μ + z(c + s))/s ∇c.

Only the convex part of each ∇² is kept, as in Gauss-Newton, so the matrix is positive definite.
It is also banded, so a step costs in proportion to the length of the track.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from hairpin.core.math.banded import solve_banded
from hairpin.core.math.portable import square
from hairpin.util.arrays import Floats, Ints

_TO_BOUNDARY = 0.99  # of the way to zero that a slack or a multiplier may go in one step
_LEAST_SLACK = 0.05  # to begin with
_MOST_STEPS = 150
_SOLVED, _NEARLY_SOLVED = 3e-3, 0.05  # the most that a limit is broken by
_RELAXATION = 1e-7  # a limit is relaxed by this times its multiplier, which keeps that finite
_LEAST_DAMPING = 1e-5
_REACH = 4  # links that one term may span


class Terms(NamedTuple):
    """Functions that each depend on a few unknowns. The last axis runs along the track."""

    unknowns: Ints  # (few, places)
    values: Floats  # (kinds, places)
    slopes: Floats  # (few, kinds, places)
    hessian_factors: Floats | None = None  # (few, any, kinds, places): b such that ∇² ≈ Σ bbᵀ


class Problem(Protocol):
    """Unknowns are scaled so that a change of 1 is as far as their slopes can be trusted."""

    @property
    def shape(self) -> tuple[int, int]:
        """The number of links in the chain, and of unknowns in each."""

    @property
    def closed(self) -> bool: ...

    def linearise(self) -> tuple[Terms, Sequence[Terms]]:
        """The cost's terms, which are about 1 on average, and the limits."""

    def move(self, step: Floats, mu: float) -> None: ...


class InfeasibleError(Exception):
    """No way was found to keep within the limits. `link` is where the trouble is worst."""

    def __init__(self, link: int) -> None:
        self.link = link


class Band:
    """A symmetric banded matrix, which ties each link of a chain to its near neighbours only.

    A loop would tie the last row to the first. So it is folded flat, in the order 0, n - 1, 1,
    n - 2 and so on, which makes the band twice as wide but leaves nothing outside it.
    """

    def __init__(self, links: int, each: int, closed: bool) -> None:
        link = np.arange(links)
        place = np.minimum(2 * link, 2 * (links - link) - 1) if closed else link
        self.size = links * each
        self._rows = (each * place[:, None] + np.arange(each)).ravel()
        self._unknowns = np.argsort(self._rows, kind="stable")
        self._width = each * (2 * _REACH - 1 if closed else _REACH)
        self._entries = np.zeros((self.size, self._width))

    def clear(self, diagonal: Floats) -> None:
        self._entries = np.zeros((self.size, self._width))
        self._entries[self._rows, 0] = diagonal

    def add_squares(self, unknowns: Ints, vectors: Floats) -> None:
        """Add vvᵀ for each vector, given as (few, any, places) with unknowns (few, places)."""
        rows, flat = self._rows[unknowns], self._entries.reshape(-1)
        for n, row in enumerate(rows):
            products = (vectors[n:] * vectors[n]).sum(axis=1)
            at = np.minimum(rows[n:], row) * self._width + np.abs(rows[n:] - row)
            np.add.at(flat, at.ravel(), products.ravel())

    def gather(self, unknowns: Ints, values: Floats) -> Floats:
        """The sum of the values that belong to each unknown."""
        return np.asarray(np.bincount(unknowns.ravel(), values.ravel(), self.size), np.float64)

    def solve(self, target: Floats) -> Floats:
        self._entries[:, 0] *= 1 + 1e-12  # or rounding can make it indefinite
        return np.asarray(solve_banded(self._entries, target[self._unknowns])[self._rows])


class _Limits:
    """The slacks and multipliers of one group of limits."""

    def __init__(self, terms: Terms, mu: float) -> None:
        self.slack = np.maximum(-terms.values, _LEAST_SLACK)
        self.multiplier = mu / self.slack

    def add_to(self, band: Band, terms: Terms) -> None:
        self.terms = terms
        self.stiffness = self.multiplier / (self.slack + _RELAXATION * self.multiplier)
        self.excess = terms.values - _RELAXATION * self.multiplier
        vectors = terms.slopes * np.sqrt(self.stiffness)
        if terms.hessian_factors is not None:
            hessian_factors = terms.hessian_factors * np.sqrt(self.multiplier)
            vectors = np.concatenate([vectors, *hessian_factors.swapaxes(0, 1)], axis=1)
        band.add_squares(terms.unknowns, vectors)

    def gradient(self, band: Band, mu: float) -> Floats:
        """This group's share of the gradient."""
        self.mu = mu
        weight = self.multiplier + self.stiffness * (self.excess + mu / self.multiplier)
        return band.gather(self.terms.unknowns, (self.terms.slopes * weight).sum(axis=1))

    def step_lengths(self, step: Floats) -> tuple[float, float]:
        """Find the slacks' and multipliers' steps, and the share of each that can be taken."""
        change = (self.terms.slopes * step[self.terms.unknowns][:, None]).sum(axis=0)
        self.multiplier_step = self.stiffness * (change + self.excess + self.mu / self.multiplier)
        self.slack_step = (
            self.mu - self.slack * self.multiplier_step
        ) / self.multiplier - self.slack
        return _share(self.slack, self.slack_step), _share(self.multiplier, self.multiplier_step)


def minimise(problem: Problem, first: float, last: float) -> None:
    """Optimise a problem as μ falls from `first` to `last`, or raise `InfeasibleError`."""
    band, mu = Band(*problem.shape, problem.closed), first
    damping, previous = np.full(band.size, _LEAST_DAMPING), np.zeros(band.size)
    cost, limits = problem.linearise()
    groups = [_Limits(terms, mu) for terms in limits]
    for _ in range(_MOST_STEPS):
        band.clear(damping)
        for group, terms in zip(groups, limits, strict=True):
            group.add_to(band, terms)
        step = _newton_step(band, cost, groups, mu)
        if step is None:
            break
        primal, dual = np.min([group.step_lengths(step) for group in groups], axis=0)
        primal = min(primal, 1 / max(np.abs(step).max(), 1.0))
        for group in groups:
            group.slack += primal * group.slack_step
            group.multiplier += dual * group.multiplier_step
        step *= primal
        problem.move(step.reshape(problem.shape), mu)
        cost, limits = problem.linearise()
        if mu <= last and primal > 0.9 and _worst(limits)[0] < _SOLVED:
            return
        damping, previous = _damp(damping, step, previous, mu), step
        mu = max(mu * (1 - 0.7 * square(min(primal, dual))), last)
    excess, unknown = _worst(limits)
    if step is None or not excess < _NEARLY_SOLVED:
        raise InfeasibleError(unknown // problem.shape[1])


def _newton_step(band: Band, cost: Terms, groups: list[_Limits], mu: float) -> Floats | None:
    """None if the arithmetic has broken down."""
    if cost.hessian_factors is not None:
        band.add_squares(cost.unknowns, np.concatenate(cost.hessian_factors.swapaxes(0, 1), axis=1))
    gradient = band.gather(cost.unknowns, cost.slopes.sum(axis=1))
    gradients = np.array([group.gradient(band, mu) for group in groups])
    try:
        step = band.solve(-gradient - gradients.sum(axis=0))
    except np.linalg.LinAlgError:
        return None
    return step if np.isfinite(step).all() else None


def _worst(limits: Sequence[Terms]) -> tuple[float, int]:
    """The most that any limit is broken by, and an unknown that it depends on."""
    terms = max(limits, key=lambda terms: terms.values.max())
    place = terms.values.max(axis=0).argmax()
    return float(terms.values.max()), int(terms.unknowns[len(terms.unknowns) // 2, place])


def _damp(damping: Floats, step: Floats, previous: Floats, mu: float) -> Floats:
    """Hold back each unknown that swings to and fro, as one does at the edge of a wet patch."""
    swings = (step * previous < -1e-5) & (np.abs(step) > 0.5 * np.abs(previous))
    return np.where(swings, 4 * damping + mu, np.maximum(0.7 * damping, _LEAST_DAMPING))


def _share(values: Floats, step: Floats) -> float:
    return _TO_BOUNDARY / max(float((-step / values).max()), _TO_BOUNDARY)
