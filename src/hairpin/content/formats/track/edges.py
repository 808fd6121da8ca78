"""A centre line, with its widths and banking, from pairs of points on the road's two edges."""

import numpy as np

from hairpin.content.tracing import polyline
from hairpin.core.math import portable
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

_MOST_SKEW = 0.5  # the sine of the least angle at which a typical pair may cross the road
_SMOOTHED_WIDTHS = 2  # the length of road, in widths, that shapes each point of the centre line
_SAMPLES_PER_WIDTH, _MOST_SAMPLES = 10, 1_000_000


def between_edges(right: Floats, left: Floats, closed: bool) -> tuple[dict[str, Floats], list[str]]:
    """Return the centre line's columns, and any guesses. Both edges are rows of x, y, z."""
    middle, across = (right + left) / 2, left - right
    span = float(np.median(portable.norm(across[:, :2])))
    centre = _smoothed(middle, span, closed)
    along = (
        np.roll(centre, -1, 0) - np.roll(centre, 1, 0) if closed else np.gradient(centre, axis=0)
    )
    along /= np.maximum(portable.norm(along[:, :2]), 1e-12)[:, None]
    # A pair seldom lies square to the road. Its part along the road is neither width nor banking.
    across -= along * (across[:, :2] * along[:, :2]).sum(axis=1, keepdims=True)
    width = polyline.leftward(along, across)
    if not abs(np.median(width)) > _MOST_SKEW * span:
        raise InputError("each row must give two points that face each other across the road")
    guesses = []
    if np.median(width) < 0:
        width, across = -width, -across
        guesses.append("the left edge lies to the right of the right edge, so they were swapped")
    shift = np.clip(polyline.leftward(along, middle - centre), -abs(width) / 2, abs(width) / 2)
    columns = dict(zip("xyz", centre.T, strict=True))
    columns["left"], columns["right"] = width / 2 + shift, width / 2 - shift
    columns["banking_deg"] = np.degrees(portable.atan2(across[:, 2], width))
    return columns, guesses


def _smoothed(middle: Floats, width: float, closed: bool) -> Floats:
    """Every notch in an edge kinks the midpoints. Take those out, and let the widths hold them.

    A cubic is fitted about each point, which unlike an average doesn't cut the corners.
    """
    path = np.vstack([middle, middle[:1]]) if closed else middle
    steps = polyline.steps(path)
    distances, window = np.r_[0, np.cumsum(steps)], _SMOOTHED_WIDTHS * _SAMPLES_PER_WIDTH + 1
    if np.median(steps) >= width / 2 or distances[-1] < 4 * _SMOOTHED_WIDTHS * width:
        return middle  # too few points to hold a notch
    count = min(round(_SAMPLES_PER_WIDTH * distances[-1] / width), _MOST_SAMPLES)
    even = np.linspace(0, distances[-1], count, endpoint=not closed)
    samples, fit, half = polyline.at(even, distances, path), _cubic_fit(window), window // 2
    if closed:
        wrapped = np.pad(samples, ((half, half + 1), (0, 0)), "wrap")
        even, smooth = np.r_[even, distances[-1]], portable.convolve(wrapped, fit[half])
    else:
        first = portable.matmul(fit[:half], samples[:window])
        last = portable.matmul(fit[-half:], samples[-window:])
        smooth = np.vstack([first, portable.convolve(samples, fit[half]), last])
    return polyline.at(distances[: len(middle)], even, smooth)


def _cubic_fit(count: int) -> Floats:
    """The matrix that moves evenly spaced values on to their nearest cubic (Savitzky-Golay)."""
    powers = np.vander(np.linspace(-1, 1, count), 4)
    return portable.matmul(powers, portable.solve(portable.matmul(powers.T, powers), powers.T))
