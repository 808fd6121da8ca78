"""A track's centre line as CSV."""

import math

import numpy as np

from hairpin.content.level import Level
from hairpin.content.track.spec import MAX_POINTS

FORMAT = 1
_COLUMNS = "x_m,y_m,z_m,w_tr_right_m,w_tr_left_m,banking_deg"
_SPACING = 1.0  # m
_LEAST_STEPS = 500  # so that a model-sized track keeps its shape


def write_csv(track: Level) -> str:
    """A row about every metre, from the start line, in the direction of travel."""
    steps = min(max(math.ceil(track.length / _SPACING), _LEAST_STEPS), MAX_POINTS - 1)
    distance = np.linspace(0, track.length, steps + (not track.closed), endpoint=not track.closed)
    left, right = track.widths(distance)
    table = np.column_stack(
        [track.point(distance), right, left, np.degrees(track.banking(distance))]
    )
    rows = (",".join(f"{value:z.6f}" for value in row) for row in table.tolist())
    head = (f"# format: {FORMAT}", f"# closed: {str(track.closed).lower()}", _COLUMNS)
    return "\n".join([*head, *rows, ""])
