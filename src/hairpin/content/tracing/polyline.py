"""Measuring a chain of straight steps. Rows are x, y and perhaps more; lengths are on the map."""

import numpy as np

from hairpin.core.math import portable
from hairpin.util.arrays import Floats, Ints

_SAME_PLACE = 1e-3  # m


def steps(points: Floats) -> Floats:
    """The length of each step."""
    return portable.norm(np.diff(points[:, :2], axis=0))


def distances(points: Floats) -> Floats:
    """How far along the chain each point lies."""
    return np.concatenate([[0.0], np.cumsum(steps(points))])


def turns(points: Floats) -> Floats:
    """The angle turned at each point but the two ends, in radians to the left."""
    moves = np.diff(points[:, :2], axis=0)
    return angles(moves[:-1], moves[1:])


def angles(before: Floats, after: Floats) -> Floats:
    """The turn from each direction to another, in radians to the left."""
    return portable.atan2(leftward(before, after), portable.dot(before, after))


def leftward(directions: Floats, vectors: Floats) -> Floats:
    """How far each vector points to the left of a unit direction: their cross product."""
    return directions[..., 0] * vectors[..., 1] - directions[..., 1] * vectors[..., 0]


def directions(points: Floats) -> Floats:
    """The unit direction of travel at each point."""
    return unit(np.gradient(points[:, :2], axis=0))


def unit(vectors: Floats) -> Floats:
    """Each row at length 1, or 0 if it has no length."""
    return np.asarray(vectors / np.maximum(portable.norm(vectors, keepdims=True), 1e-12))


def to_the_left(vectors: Floats) -> Floats:
    """Each row turned a quarter turn to the left."""
    return np.column_stack([-vectors[:, 1], vectors[:, 0]])


def at(where: Floats, along: Floats, points: Floats) -> Floats:
    """The rows at distances `where`, given the distance `along` of each of `points`."""
    return np.column_stack([portable.interp(where, along, column) for column in points.T])


def between(points: Floats, start: float, end: float, along: Floats | None = None) -> Floats:
    """The part of the chain from one distance to another, backwards if `end` is the lesser."""
    along = distances(points) if along is None else along
    ends = np.array(sorted((start, end)))
    inside = (along > ends[0] - _SAME_PLACE) & (along < ends[1] + _SAME_PLACE)
    first, last = at(ends, along, points)
    new = [not (np.abs(along[inside] - place) < _SAME_PLACE).any() for place in ends]
    part = np.vstack([*[first] * new[0], points[inside], *[last] * new[1]])
    return part if start <= end else part[::-1]


def nearest(points: Floats, among: Floats) -> Ints:
    """The index of the row of `among` that is nearest to each point; of equals, the first."""
    from scipy.spatial import KDTree

    # The tree breaks ties differently from one system to another.
    few = np.sort(KDTree(among).query(points, k=range(1, min(4, len(among)) + 1))[1], axis=1)
    best = portable.norm(among[few] - points[:, None]).argmin(axis=1)
    return np.asarray(few[np.arange(len(points)), best])


def project(points: Floats, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """The share of the way along each step that is nearest to its point, and how near that is."""
    step = ends - starts
    share = portable.dot(points - starts, step) / np.maximum(portable.dot(step, step), 1e-24)
    share = np.clip(share, 0.0, 1.0)
    return share, portable.norm(starts + share[..., None] * step - points)


def simplified(points: Floats, tolerance: float) -> Floats:
    """Fewer of the points, whose chain stays within `tolerance` of them all (Douglas–Peucker)."""
    kept, spans = [0], [(0, len(points) - 1)]
    while spans:
        first, last = spans.pop()
        gaps = project(points[first:last], points[first], points[last])[1]
        if gaps.max() > tolerance:
            middle = first + int(gaps.argmax())
            spans += [(middle, last), (first, middle)]
        else:
            kept.append(last)
    return points[kept]


def looped(points: Floats) -> Floats:
    """The chain with a last step back to its first point."""
    return np.vstack([points, points[:1]])


def without_repeats(points: Floats, same: float = _SAME_PLACE) -> Floats:
    """The points that lie more than `same` metres from the one before."""
    return points[np.r_[True, steps(points) > same]]
