"""Measuring a chain of straight steps. Rows are x, y and perhaps more; lengths are on the map."""

import numpy as np

from hairpin.base.arrays import Floats


def steps(points: Floats) -> Floats:
    """The length of each step."""
    return np.asarray(np.hypot(*np.diff(points[:, :2], axis=0).T))


def distances(points: Floats) -> Floats:
    """How far along the chain each point lies."""
    return np.concatenate([[0.0], np.cumsum(steps(points))])


def turns(points: Floats) -> Floats:
    """The angle turned at each point but the two ends, in radians to the left."""
    x, y = np.diff(points[:, :2], axis=0).T
    return np.asarray((np.diff(np.arctan2(y, x)) + np.pi) % (2 * np.pi) - np.pi)


def directions(points: Floats) -> Floats:
    """The unit direction of travel at each point."""
    return unit(np.gradient(points[:, :2], axis=0))


def unit(vectors: Floats) -> Floats:
    """Each row at length 1, or 0 if it has no length."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))


def to_the_left(vectors: Floats) -> Floats:
    """Each row turned a quarter turn to the left."""
    return np.column_stack([-vectors[:, 1], vectors[:, 0]])


def at(where: Floats, along: Floats, points: Floats) -> Floats:
    """The rows at distances `where`, given the distance `along` of each of `points`."""
    return np.column_stack([np.interp(where, along, column) for column in points.T])


def looped(points: Floats) -> Floats:
    """The chain with a last step back to its first point."""
    return np.vstack([points, points[:1]])


def without_repeats(points: Floats, same: float = 1e-3) -> Floats:
    """The points that lie more than `same` metres from the one before."""
    return points[np.r_[True, steps(points) > same]]
