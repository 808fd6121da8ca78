"""A symmetric matrix that ties each link of a chain to its near neighbours only."""

import numpy as np

from hairpin.core.math.banded import solve_banded
from hairpin.util.arrays import Floats, Ints

_REACH = 4  # links that one term may span


class Band:
    """Only the diagonals that can be other than zero are stored.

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
