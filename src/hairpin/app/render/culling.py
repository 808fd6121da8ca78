"""Frustum culling: the map is cut into square chunks, and only the visible ones are drawn."""

from typing import TypeAlias

import numpy as np

from hairpin.jit.binding import direct
from hairpin.jit.decorators import entry
from hairpin.util.arrays import Bools, Floats, Ints

Runs: TypeAlias = tuple[tuple[int, int], ...]  # ranges of chunks, each from a first to an end

_LEAST_SIZE = 64.0  # m
_MOST_ACROSS = 20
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
        self._last: tuple[bytes | None, list[Runs]] = None, []

    def add(self, lows: Floats, highs: Floats) -> tuple[Ints, list[int]]:
        """Add items by bounding box. Return their order by chunk, and each chunk's first."""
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

    def runs(self, matrices: Floats, eye: Floats) -> list[Runs]:
        """The ranges of chunks that are in the frustum of each camera-relative matrix."""
        seen = np.empty((len(matrices), len(self._boxes)), bool)
        _cull_boxes(_SIDES @ matrices, np.array(eye, float), self._boxes, seen)
        if (key := seen.tobytes()) != self._last[0]:  # it seldom differs from the last frame's
            self._last = key, [_ranges(self._numbers[row].tolist()) for row in seen]
        return self._last[1]


@direct
@entry("the renderer")
def _cull_boxes(planes: Floats, eye: Floats, boxes: Floats, seen: Bools) -> None:
    """A box is a middle and half a size. It is hidden if its furthest corner is behind a plane."""
    for one in range(len(planes)):
        for n in range(len(boxes)):
            seen[one, n] = True
            for plane in planes[one]:
                furthest = plane[3]
                for axis in range(3):
                    furthest += plane[axis] * (boxes[n, axis] - eye[axis])
                    furthest += abs(plane[axis]) * boxes[n, 3 + axis]
                if not furthest >= 0:
                    seen[one, n] = False
                    break


def compile_culling() -> None:
    Chunks(np.zeros(3), np.zeros(3)).runs(np.zeros((1, 4, 4)), np.zeros(3))


def spans(runs: Runs, starts: list[int], spare: int) -> list[list[int]]:
    """The ranges of items in these chunks. `starts` holds each chunk's first item.

    Up to `spare` hidden items between two ranges are drawn anyway, to save a draw call.
    """
    found: list[list[int]] = []
    for first, end in runs:
        low, high = starts[first], starts[end]
        if low == high:
            continue
        if found and low - found[-1][1] <= spare:
            found[-1][1] = high
        else:
            found.append([low, high])
    return found


def _ranges(numbers: list[int]) -> Runs:
    runs = []
    first, end = 0, -1
    for number in numbers:
        if number != end:
            runs.append((first, end))
            first = number
        end = number + 1
    return (*runs, (first, end))[1:]
