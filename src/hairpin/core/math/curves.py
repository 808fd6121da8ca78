"""Curves given as points, and the one array that holds every table for compiled code."""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hairpin.core.math import portable
from hairpin.jit.decorators import formula
from hairpin.util.arrays import Floats
from hairpin.util.errors import brief

Curve: TypeAlias = tuple[tuple[float, float], ...]
MAX_POINTS = 2_000


def curve_of(x_name: str, x_most: float, y_name: str, y_most: float) -> Callable[[Curve], Curve]:
    """Make a check that a curve's x rises, and that both x and y lie from 0 to their most."""

    def check(curve: Curve) -> Curve:
        if not 1 <= len(curve) <= MAX_POINTS:
            raise ValueError(
                f"give 1 to {MAX_POINTS} points [{x_name}, {y_name}], not {len(curve)}"
            )
        for point in curve:
            for name, value, most in zip((x_name, y_name), point, (x_most, y_most), strict=True):
                if not 0 <= value <= most:
                    raise ValueError(f"{name} must be from 0 to {most:g}, not {brief(value)}")
        for (before, _), (after, _) in pairwise(curve):
            if after <= before:
                raise ValueError(
                    f"the points must be sorted by rising {x_name}, "
                    f"but {after:g} follows {before:g}"
                )
        return curve

    return check


def evaluate(curve: Curve, x: ArrayLike) -> Floats:
    """Join the points with straight lines, and hold the end values beyond them."""
    xs, ys = zip(*curve, strict=True)
    return portable.interp(x, xs, ys)


class Tables:
    """Many tables in one array. A car stores only offsets, and equal tables are stored once."""

    def __init__(self) -> None:
        self.values: Floats = np.zeros(4096)
        self.used = 0
        self._offsets: dict[bytes, int] = {}

    def add(self, table: ArrayLike) -> int:
        """Return the offset of a table."""
        flat = np.asarray(table, float).ravel()
        offset = self._offsets.setdefault(flat.tobytes(), self.used)
        if offset == self.used:
            self.used += len(flat)
            if self.used > len(self.values):
                self.values = np.resize(self.values, 2 * self.used)
            self.values[offset : self.used] = flat
        return offset

    def add_curve(self, curve: Curve | Floats, x_unit: float = 1.0, y_unit: float = 1.0) -> int:
        """Return the offset of a curve for `look_up`, converted to SI by the units given."""
        return self.add(np.append(len(curve), np.array(curve) * (x_unit, y_unit)))


@formula
def look_up(tables: Floats, offset: float, x: float) -> float:
    """As `evaluate`, for a curve that was stored as its count and then x, y, x, y..."""
    low = int(offset) + 1
    high = low + 2 * int(tables[low - 1]) - 2
    if not x > tables[low]:
        return float(tables[low + 1])
    if x >= tables[high]:
        return float(tables[high + 1])
    while high - low > 2:
        middle = low + ((high - low) >> 2 << 1)
        low, high = (middle, high) if tables[middle] <= x else (low, middle)
    share = (x - tables[low]) / (tables[high] - tables[low])
    return float(tables[low + 1] + (tables[high + 1] - tables[low + 1]) * share)
