"""Filling in a road between points that were clicked on a map.

People click often in a corner and seldom on a straight. So a long step is a straight, and the turn
at its end belongs to the short step beside it. A spline would share the turn out, and bulge.
"""

import math

import numpy as np

from hairpin.content.tracing import polyline
from hairpin.core.math import portable
from hairpin.util.arrays import Floats

_SPACING = 1.0  # m
_MOST_BULGE = 2.0  # m from a step, for each of its ends
_REACH = 3  # a bulge is no longer than this many of the step beside it
_PEAK = 4 / 27  # of t (1 − t)², the shape of a bulge
_SHARP = math.radians(35)
_LONG = 20.0  # m
_CORNER_RADIUS = 15.0  # m, where one point stands for a whole corner
_CORNER_POINTS = 7


def fill_in(points: Floats, closed: bool) -> Floats:
    """Close points on a curve that keeps to the given ones, and to the straights between them."""
    # Where the road turns straight back, its bend shrinks to one place.
    points = polyline.without_repeats(_round_bare_corners(points, closed))
    chain = polyline.looped(points) if closed else points
    length, along = polyline.steps(chain), polyline.distances(chain)
    before, after, turn = _corners(points, closed)
    leaving = (-turn * before / (before + after))[: len(length)]
    arriving = np.roll(turn * after / (before + after), -1)[: len(length)]
    reach_on = np.minimum(after, _REACH * before)
    reach_back = np.roll(np.minimum(before, _REACH * after), -1)

    where = np.linspace(0, along[-1], math.ceil(along[-1] / _SPACING) + 3, endpoint=not closed)
    step = np.minimum(np.searchsorted(along, where, "right") - 1, len(length) - 1)
    offset = _bulge(where - along[step], leaving[step], reach_on[step])
    offset -= _bulge(along[step + 1] - where, arriving[step], reach_back[step])
    left = polyline.to_the_left(polyline.unit(np.diff(chain[:, :2], axis=0)))
    filled = polyline.at(where, along, chain)
    filled[:, :2] += offset[:, None] * left[step]
    return filled


def _corners(points: Floats, closed: bool) -> tuple[Floats, Floats, Floats]:
    """The steps before and after each point, and the turn there. An open end goes straight on."""
    first, last = points[-1], points[0]
    if not closed:
        first, last = 2 * points[0] - points[1], 2 * points[-1] - points[-2]
    chain = np.vstack([first, points, last])
    length = polyline.steps(chain)
    return length[:-1], length[1:], polyline.turns(chain)


def _bulge(distance: Floats, angle: Floats, length: Floats) -> Floats:
    """How far from a step a road lies, that leaves it at `angle` and then eases back on to it."""
    slope = portable.tan(np.clip(angle, -1.0, 1.0))
    reach = np.minimum(length, _MOST_BULGE / (_PEAK * np.abs(slope) + 1e-12))
    return np.asarray(slope * distance * portable.square(np.maximum(1 - distance / reach, 0)))


def _round_bare_corners(points: Floats, closed: bool) -> Floats:
    """Put a bend in place of each sharp point between two straights, as on a map of streets."""
    before, after, turn = _corners(points, closed)
    shorter = np.minimum(before, after)
    rows = list(points[:, None])
    t = np.linspace(0, 1, _CORNER_POINTS)[:, None]
    first, last = portable.square(1 - t), portable.square(t)
    for index in np.flatnonzero((np.abs(turn) > _SHARP) & (shorter > _LONG)):
        corner = points[index]
        cut = min(_CORNER_RADIUS * portable.tan(abs(turn[index]) / 2), 0.45 * shorter[index])
        back = (points[index - 1] - corner) * cut / before[index]
        ahead = (points[(index + 1) % len(points)] - corner) * cut / after[index]
        # A Bézier curve whose middle point has this weight is an arc of a circle.
        middle = 2 * t * (1 - t) * portable.cos(turn[index] / 2)
        rows[index] = corner + (first * back + last * ahead) / (first + middle + last)
    return np.vstack(rows)
