"""A ray on the map, and where it meets a rectangle."""

import math
from typing import NamedTuple

from hairpin.core.math.scalar import TINY, hypot
from hairpin.core.math.vector import Vec3, to_world
from hairpin.core.simd import load_turn
from hairpin.jit.decorators import formula
from hairpin.util.arrays import Record


class Ray(NamedTuple):
    """A place and a unit direction. A rectangle has one too: its middle, and its long axis."""

    x: float
    y: float
    dx: float
    dy: float


@formula
def ray_ahead(cars: Record, i: int) -> Ray:
    """From a car's centre of mass, along its heading."""
    nose = to_world(load_turn(cars.orientation, i), Vec3(1.0, 0.0, 0.0))
    size = hypot(nose.x + TINY, nose.y)
    return Ray(cars.position[0, i], cars.position[1, i], (nose.x + TINY) / size, nose.y / size)


@formula
def rotated(ray: Ray, cos: float, sin: float) -> Ray:
    return Ray(ray.x, ray.y, ray.dx * cos - ray.dy * sin, ray.dy * cos + ray.dx * sin)


@formula
def seen_from(ray: Ray, x: float, y: float) -> tuple[float, float]:
    """How far along a ray a point is, and how far to its left."""
    x, y = x - ray.x, y - ray.y
    return x * ray.dx + y * ray.dy, y * ray.dx - x * ray.dy


@formula
def _within_slab(start: float, rate: float, half: float) -> tuple[float, float]:
    """From where to where `start + rate × distance` is within `half` of zero."""
    per_rate = 1.0 / (rate if rate != 0.0 else TINY)
    one, other = (-half - start) * per_rate, (half - start) * per_rate
    return min(one, other), max(one, other)


@formula
def distance_to_box(ray: Ray, box: Ray, half_length: float, half_width: float) -> float:
    """It is 0 from inside, and infinite for a miss."""
    x, y = seen_from(box, ray.x, ray.y)
    enter_x, leave_x = _within_slab(x, ray.dx * box.dx + ray.dy * box.dy, half_length)
    enter_y, leave_y = _within_slab(y, ray.dy * box.dx - ray.dx * box.dy, half_width)
    enter = max(enter_x, enter_y, 0.0)
    return enter if enter <= min(leave_x, leave_y) else math.inf
