"""Vectors and rotations for compiled code, where they live in registers."""

import math
import operator
from typing import NamedTuple

import numpy as np

from hairpin.core.math.scalar import TINY
from hairpin.jit.decorators import compile_operator, formula
from hairpin.util.arrays import Floats


class Vec3(NamedTuple):
    """Three floats. Write `a + b`, `a - b`, `-a` and `a * number`."""

    x: float
    y: float
    z: float

    def __add__(self, other: "Vec3") -> "Vec3":  # type: ignore[override]
        return Vec3(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vec3") -> "Vec3":
        return Vec3(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, other: float) -> "Vec3":  # type: ignore[override]
        return Vec3(self.x * other, self.y * other, self.z * other)

    def __neg__(self) -> "Vec3":
        return Vec3(-self.x, -self.y, -self.z)


class Quaternion(NamedTuple):
    """A turn by an angle about an axis: axis × sin(angle / 2), and cos(angle / 2)."""

    axis: Vec3
    real: float


compile_operator(operator.add, Vec3, Vec3.__add__)
compile_operator(operator.sub, Vec3, Vec3.__sub__)
compile_operator(operator.mul, Vec3, Vec3.__mul__)
compile_operator(operator.neg, Vec3, Vec3.__neg__)


@formula
def vec3(three: Floats) -> Vec3:
    """Read a vector from an array of three."""
    return Vec3(three[0], three[1], three[2])


@formula
def put(three: Floats, vector: Vec3) -> None:
    """Write a vector to an array of three."""
    three[0], three[1], three[2] = vector.x, vector.y, vector.z


@formula
def quaternion(four: Floats) -> Quaternion:
    return Quaternion(vec3(four), four[3])


@formula
def put_quaternion(four: Floats, rotation: Quaternion) -> None:
    put(four, rotation.axis)
    four[3] = rotation.real


@formula
def dot(a: Vec3, b: Vec3) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@formula
def cross(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@formula
def scale(a: Vec3, b: Vec3) -> Vec3:
    """Multiply axis by axis."""
    return Vec3(a.x * b.x, a.y * b.y, a.z * b.z)


@formula
def length(a: Vec3) -> float:
    return math.sqrt(a.x * a.x + a.y * a.y + a.z * a.z)


@formula
def unit(a: Vec3) -> Vec3:
    """The vector scaled to a length of 1. Zero stays zero."""
    return a * (1.0 / max(length(a), TINY))


@formula
def to_world(orientation: Quaternion, vector: Vec3) -> Vec3:
    """Take a vector from a body's frame to the world's."""
    swing = cross(orientation.axis, vector) * 2.0
    return vector + swing * orientation.real + cross(orientation.axis, swing)


@formula
def to_body(orientation: Quaternion, vector: Vec3) -> Vec3:
    """Take a vector from the world's frame to a body's."""
    swing = cross(orientation.axis, vector) * 2.0
    return vector - swing * orientation.real + cross(orientation.axis, swing)


@formula
def upright(forward: Vec3, up: Vec3) -> Quaternion:
    """The orientation of a body, right way up, with these unit axes at right angles.

    It is a turn about Z, then the shortest tilt from Z to `up`. The parts may also be arrays.
    """
    size = np.sqrt(up.y * up.y + up.x * up.x + (1.0 + up.z) * (1.0 + up.z))
    x, y, real = -up.y / size, up.x / size, (1.0 + up.z) / size
    cos, sin, _ = to_body(Quaternion(Vec3(x, y, 0.0), real), forward)
    # Two ways to halve the angle, each of which loses its digits where the other does not.
    ahead, behind = (cos >= 0.0) * 1.0, (cos < 0.0) * 1.0
    z, w = ahead * sin + behind * (1.0 - cos), ahead * (1.0 + cos) + behind * sin
    size = np.sqrt(z * z + w * w)
    z, w = z / size, w / size
    return Quaternion(Vec3(x * w + y * z, y * w - x * z, real * z), real * w)


@formula
def turned(orientation: Quaternion, rotation: Vec3) -> Quaternion:
    """Integrate an orientation by a small rotation vector, given in the body's own frame.

    For a half-angle h, h / tan h is nearly 1 - h²/3. So (half, keep) is the rotation, unnormalised.
    """
    half = rotation * 0.5
    keep = 1.0 - dot(half, half) * (1.0 / 3.0)
    axis = half * orientation.real + orientation.axis * keep + cross(orientation.axis, half)
    real = orientation.real * keep - dot(orientation.axis, half)
    shrink = 1.0 / math.sqrt(dot(axis, axis) + real * real)
    return Quaternion(axis * shrink, real * shrink)
