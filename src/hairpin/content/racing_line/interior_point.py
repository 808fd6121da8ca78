"""An interior-point optimiser for long chains, in which each unknown meets only its neighbours.

It minimises a cost f(x) within limits c(x) ≤ 0. Each limit has a *slack* s = -c and a *price* z,
both kept positive. At the optimum ∇f + Σ z∇c = 0 and s·z = 0. Newton's method is aimed at
s·z = μ instead, which keeps it off the limits, and μ shrinks as it goes. With s and z eliminated,

    (∇²f + Σ z∇²c + Σ (z/s) ∇c∇cᵀ) Δx = -∇f - Σ (μ + z(c + s))/s ∇c.

Only the convex part of each ∇² is kept, as in Gauss-Newton, so the matrix is positive definite.
It is also banded, so a step costs in proportion to the length of the track.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from hairpin.content.racing_line.band import Band
from hairpin.core.math.portable import square
from hairpin.util.arrays import Floats, Ints

_TO_BOUNDARY = 0.99  # of the way to zero that a slack or a price may go in one step
_LEAST_SLACK = 0.05  # to begin with
_MOST_STEPS = 150
_SOLVED, _NEARLY_SOLVED = 3e-3, 0.05  # the most that a limit is broken by
_GIVE = 1e-7  # a limit gives way by this times its price, so an impossible one has a finite price
_LEAST_DAMPING = 1e-5


class Terms(NamedTuple):
    """Functions that each depend on a few unknowns. The last axis runs along the track."""

    unknowns: Ints  # (few, places)
    values: Floats  # (kinds, places)
    slopes: Floats  # (few, kinds, places)
    bends: Floats | None = None  # (few, any, kinds, places): vectors b such that ∇² ≈ Σ bbᵀ


class Problem(Protocol):
    """Unknowns are scaled so that a change of 1 is as far as their slopes can be trusted."""

    @property
    def shape(self) -> tuple[int, int]:
        """The number of links in the chain, and of unknowns in each."""

    @property
    def closed(self) -> bool: ...

    def linearise(self) -> tuple[Terms, Sequence[Terms]]:
        """The cost's terms, which are about 1 on average, and the limits."""

    def move(self, step: Floats, barrier: float) -> None: ...


class StuckError(Exception):
    """No way was found to keep within the limits. `link` is where the trouble is worst."""

    def __init__(self, link: int) -> None:
        self.link = link


class _Limits:
    """The slacks and prices of one group of limits."""

    def __init__(self, terms: Terms, barrier: float) -> None:
        self.slack = np.maximum(-terms.values, _LEAST_SLACK)
        self.price = barrier / self.slack

    def add_to(self, band: Band, terms: Terms) -> None:
        self.terms = terms
        self.stiffness = self.price / (self.slack + _GIVE * self.price)
        self.excess = terms.values - _GIVE * self.price
        vectors = terms.slopes * np.sqrt(self.stiffness)
        if terms.bends is not None:
            bends = terms.bends * np.sqrt(self.price)
            vectors = np.concatenate([vectors, *bends.swapaxes(0, 1)], axis=1)
        band.add_squares(terms.unknowns, vectors)

    def push(self, band: Band, barrier: float) -> Floats:
        """This group's share of the gradient."""
        self.barrier = barrier
        force = self.price + self.stiffness * (self.excess + barrier / self.price)
        return band.gather(self.terms.unknowns, (self.terms.slopes * force).sum(axis=1))

    def follow(self, step: Floats) -> tuple[float, float]:
        """Find the changes that go with a step, and the shares of them that can be taken."""
        change = (self.terms.slopes * step[self.terms.unknowns][:, None]).sum(axis=0)
        self.price_step = self.stiffness * (change + self.excess + self.barrier / self.price)
        self.slack_step = (self.barrier - self.slack * self.price_step) / self.price - self.slack
        return _share(self.slack, self.slack_step), _share(self.price, self.price_step)


def minimise(problem: Problem, first: float, last: float) -> None:
    """Move a problem to its optimum, as μ falls from `first` to `last`, or raise `StuckError`."""
    band, barrier = Band(*problem.shape, problem.closed), first
    damping, previous = np.full(band.size, _LEAST_DAMPING), np.zeros(band.size)
    cost, limits = problem.linearise()
    groups = [_Limits(terms, barrier) for terms in limits]
    for _ in range(_MOST_STEPS):
        band.clear(damping)
        for group, terms in zip(groups, limits, strict=True):
            group.add_to(band, terms)
        step = _newton_step(band, cost, groups, barrier)
        if step is None:
            break
        primal, dual = np.min([group.follow(step) for group in groups], axis=0)
        primal = min(primal, 1 / max(np.abs(step).max(), 1.0))
        for group in groups:
            group.slack += primal * group.slack_step
            group.price += dual * group.price_step
        step *= primal
        problem.move(step.reshape(problem.shape), barrier)
        cost, limits = problem.linearise()
        if barrier <= last and primal > 0.9 and _worst(limits)[0] < _SOLVED:
            return
        damping, previous = _damp(damping, step, previous, barrier), step
        barrier = max(barrier * (1 - 0.7 * square(min(primal, dual))), last)
    excess, unknown = _worst(limits)
    if step is None or not excess < _NEARLY_SOLVED:
        raise StuckError(unknown // problem.shape[1])


def _newton_step(band: Band, cost: Terms, groups: list[_Limits], barrier: float) -> Floats | None:
    """None if the arithmetic has broken down."""
    if cost.bends is not None:
        band.add_squares(cost.unknowns, np.concatenate(cost.bends.swapaxes(0, 1), axis=1))
    gradient = band.gather(cost.unknowns, cost.slopes.sum(axis=1))
    pushes = np.array([group.push(band, barrier) for group in groups])
    try:
        step = band.solve(-gradient - pushes.sum(axis=0))
    except np.linalg.LinAlgError:
        return None
    return step if np.isfinite(step).all() else None


def _worst(limits: Sequence[Terms]) -> tuple[float, int]:
    """The most that any limit is broken by, and an unknown that it depends on."""
    terms = max(limits, key=lambda terms: terms.values.max())
    place = terms.values.max(axis=0).argmax()
    return float(terms.values.max()), int(terms.unknowns[len(terms.unknowns) // 2, place])


def _damp(damping: Floats, step: Floats, previous: Floats, barrier: float) -> Floats:
    """Hold back each unknown that swings to and fro, as one does at the edge of a wet patch."""
    swings = (step * previous < -1e-5) & (np.abs(step) > 0.5 * np.abs(previous))
    return np.where(swings, 4 * damping + barrier, np.maximum(0.7 * damping, _LEAST_DAMPING))


def _share(values: Floats, step: Floats) -> float:
    return _TO_BOUNDARY / max(float((-step / values).max()), _TO_BOUNDARY)
