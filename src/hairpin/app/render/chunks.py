"""`Chunks`: the map cut into squares, so that only what may be seen is drawn."""

import numpy as np

from hairpin.base.arrays import Floats, Ints

_LEAST_SIZE = 64.0  # m
_MOST_ACROSS = 20
_LONGEST_GAP = 2  # hidden chunks that are drawn anyway, to save a call
# The sides of clip space, and its near end: w + x >= 0, w - x >= 0, and so on.
_SIDES = np.array([(1, 0, 0, 1), (-1, 0, 0, 1), (0, 1, 0, 1), (0, -1, 0, 1), (0, 0, 1, 1)], float)


class Chunks:
    """Squares over the map from `low` to `high`, row by row. One more holds the rest."""

    def __init__(self, low: Floats, high: Floats) -> None:
        self._corner = low[:2]
        self._size = max(_LEAST_SIZE, float((high - low)[:2].max()) / _MOST_ACROSS)
        self._shape = ((high - low)[:2] // self._size).astype(int) + 1
        self._count = int(self._shape.prod()) + 1
        self._lows = np.full((self._count, 3), np.inf)
        self._highs = -self._lows
        self._numbers, self._boxes = np.empty(0, int), np.empty((0, 6))

    def add(self, lows: Floats, highs: Floats) -> tuple[Ints, list[int]]:
        """Take things by their boxes. Return the order to keep them in, and each chunk's first."""
        cells = (((lows + highs)[:, :2] / 2 - self._corner) // self._size).astype(int)
        inside = ((cells >= 0) & (cells < self._shape)).all(axis=1)
        numbers = np.where(inside, cells[:, 1] * self._shape[0] + cells[:, 0], self._count - 1)
        np.minimum.at(self._lows, numbers, lows)
        np.maximum.at(self._highs, numbers, highs)
        self._numbers = np.flatnonzero(np.isfinite(self._lows[:, 0]))
        low, high = self._lows[self._numbers], self._highs[self._numbers]
        self._boxes = np.hstack([high + low, high - low]) / 2
        order = np.argsort(numbers, kind="stable")
        return order, np.searchsorted(numbers[order], np.arange(self._count + 1)).tolist()

    def runs(self, matrix: Floats, eye: Floats) -> list[tuple[int, int]]:
        """The ranges of chunks that a camera-relative matrix may show."""
        planes = _SIDES @ matrix
        normals = planes[:, :3]
        # A box is hidden if even its furthest corner is behind one of the planes.
        furthest = np.hstack([normals, np.abs(normals)]) @ self._boxes.T
        seen = (furthest >= (normals @ eye - planes[:, 3])[:, None]).all(axis=0)
        runs: list[tuple[int, int]] = []
        first, end = 0, -1 - _LONGEST_GAP
        for number in self._numbers[seen].tolist():
            if number > end + _LONGEST_GAP:
                runs.append((first, end))
                first = number
            end = number + 1
        return [*runs, (first, end)][1:]
