"""A centre line, with its widths and banking, from pairs of points on the road's two edges."""

import numpy as np

from hairpin.base.arrays import Floats
from hairpin.base.errors import InputError

_MOST_SKEW = 0.5  # the sine of the least angle at which a typical pair may cross the road


def between_edges(right: Floats, left: Floats) -> tuple[dict[str, Floats], list[str]]:
    """Return the centre line's columns, and any guesses. Both edges are rows of x, y, z."""
    middle, across = (right + left) / 2, left - right
    along = np.gradient(middle, axis=0)
    along /= np.maximum(np.hypot(along[:, 0], along[:, 1]), 1e-12)[:, None]
    # A pair seldom lies square to the road. Its part along the road is neither width nor banking.
    across -= along * (across[:, :2] * along[:, :2]).sum(axis=1, keepdims=True)
    width = along[:, 0] * across[:, 1] - along[:, 1] * across[:, 0]
    if not abs(np.median(width)) > _MOST_SKEW * np.median(np.hypot(*(left - right)[:, :2].T)):
        raise InputError("each row must give two points that face each other across the road")
    guesses = []
    if np.median(width) < 0:
        width, across = -width, -across
        guesses.append("the left edge lies to the right of the right edge, so they were swapped")
    banking = np.degrees(np.arctan2(across[:, 2], width))
    return {**dict(zip("xyz", middle.T, strict=True)), "width": width, "banking_deg": banking}, guesses
