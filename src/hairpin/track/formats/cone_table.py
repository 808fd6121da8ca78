"""Cones in a table, as Formula Student simulators save them: blue to the left, yellow right."""

import re

import numpy as np

from hairpin.base.arrays import Floats
from hairpin.base.errors import InputError
from hairpin.track.formats.columns import Table
from hairpin.track.spec import MAX_FEATURES

_COLOURS = [re.compile(rf"(?<![a-z]){name}(?![a-z])", re.IGNORECASE) for name in ("blue", "yellow")]
_FEWEST = 3  # of each colour


def rows_of_cones(text: str, table: Table) -> tuple[Floats, Floats] | None:
    """The left and right cones in order, if that is what the table lists."""
    if "x" not in table.columns or "yellow" not in text.lower():
        return None
    lines, places = text.split("\n"), np.column_stack([table.columns[axis] for axis in "xy"])
    left, right = (
        places[[bool(colour.search(lines[number - 1])) for number in table.lines]]
        for colour in _COLOURS
    )
    if min(len(left), len(right)) < _FEWEST or len(left) + len(right) < len(places) / 2:
        return None
    if len(places) > MAX_FEATURES:
        raise InputError(f"it has {len(places):,} cones, and the limit is {MAX_FEATURES:,}")
    return _facing_forward(_in_order(left), right), _in_order(right)


def _facing_forward(left: Floats, right: Floats) -> Floats:
    """The left row, in the direction that has the other on its right."""
    across = np.array([right[np.hypot(*(right - cone).T).argmin()] - cone for cone in left[:-1]])
    ahead = np.diff(left, axis=0)
    leftward = ahead[:, 0] * across[:, 1] - ahead[:, 1] * across[:, 0]
    return left[::-1] if leftward.sum() > 0 else left


def _in_order(cones: Floats) -> Floats:
    """As listed, unless going from each cone to its nearest neighbour makes a far shorter row."""
    order, spare = [0], np.arange(1, len(cones))
    while len(spare):
        nearest = np.hypot(*(cones[spare] - cones[order[-1]]).T).argmin()
        order.append(int(spare[nearest]))
        spare = np.delete(spare, nearest)
    listed, chained = (np.hypot(*np.diff(row, axis=0).T).sum() for row in (cones, cones[order]))
    return cones[order] if chained < 0.8 * listed else cones
