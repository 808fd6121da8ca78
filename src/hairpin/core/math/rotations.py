"""Rotations on NumPy arrays, for one body or many. A quaternion is x, y, z, w on the last axis."""

import numpy as np

from hairpin.core.math import portable
from hairpin.core.math.portable import norm as norm
from hairpin.core.math.vector import Quaternion, Vec3, to_world, upright
from hairpin.util.arrays import Floats

_NEXT, _LAST = [1, 2, 0], [2, 0, 1]
_INVERSE = np.array([1.0, 1.0, 1.0, -1.0])


def cross(a: Floats, b: Floats) -> Floats:
    """As `np.cross`, which is several times slower on a single pair."""
    return a[..., _NEXT] * b[..., _LAST] - a[..., _LAST] * b[..., _NEXT]


def normalised(vectors: Floats) -> Floats:
    return vectors / norm(vectors, keepdims=True)


def rotate(orientation: Floats, vectors: Floats) -> Floats:
    """From a body's frame to the world's."""
    if orientation.ndim == vectors.ndim == 1:  # for one, plain floats are quicker than arrays
        *axis, real = orientation.tolist()
        return np.array(to_world(Quaternion(Vec3(*axis), real), Vec3(*vectors.tolist())))
    swing = 2 * cross(orientation[..., :3], vectors)
    return vectors + orientation[..., 3:] * swing + cross(orientation[..., :3], swing)


def unrotate(orientation: Floats, vectors: Floats) -> Floats:
    """From the world's frame to a body's."""
    return rotate(orientation * _INVERSE, vectors)


def heading_of(orientation: Floats) -> Floats:
    """In (-π, π], with 0 along +X."""
    x, y, z, w = orientation.T
    heading = portable.atan2(2 * (x * y + w * z), 1 - 2 * (y * y + z * z))
    return np.where(heading == -np.pi, np.pi, heading).T


def upright_orientation(forward: Floats, up: Floats) -> Floats:
    """The quaternions of bodies, right way up, with these unit axes at right angles."""
    axis, real = upright(Vec3(*forward.T), Vec3(*up.T))
    return np.stack([*axis, real], axis=1)
