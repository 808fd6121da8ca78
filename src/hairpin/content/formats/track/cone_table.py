"""Cones in a table, as Formula Student simulators save them: blue to the left, yellow right."""

import re

import numpy as np

from hairpin.content.formats.track.columns import Table
from hairpin.util.arrays import Floats

_COLOURS = [re.compile(rf"(?<![a-z]){name}(?![a-z])", re.IGNORECASE) for name in ("blue", "yellow")]
_FEWEST = 3  # of each colour


def rows_of_cones(text: str, table: Table) -> tuple[Floats, Floats] | None:
    """The left and right cones, if that is what the table lists."""
    if "x" not in table.columns or "yellow" not in text.lower():
        return None
    lines, places = text.split("\n"), np.column_stack([table.columns[axis] for axis in "xy"])
    left, right = (
        places[[bool(colour.search(lines[number - 1])) for number in table.lines]]
        for colour in _COLOURS
    )
    if min(len(left), len(right)) < _FEWEST or len(left) + len(right) < len(places) / 2:
        return None
    return left, right
