"""A wheel with several rays, which rolls over steps and gaps like a disc.

The rays are fanned out ahead of the hub and behind it, and from five up two of them stand at the
sides of the tread. While they all find the same plane, the wheel is the one-ray wheel. Where two
neighbours find different planes, bisection finds the edge between them. The rim then rests on
whichever stretch of ground, or end of one, holds the hub highest.
"""

import math
from typing import NamedTuple

from hairpin.base.compiler import formula, stage
from hairpin.base.maths import clamp, hypot
from hairpin.base.vector import Vec3, cross, dot, vec3
from hairpin.ground.rays import cast
from hairpin.ground.triangles import GroundArrays

LEAST_UPRIGHT = 0.2  # the cosine of 78°: ground steeper than that to the strut is a wall
_SPREAD = 0.97  # of the radius: where the outermost rays stand
_SAME_PLANE = 2e-3  # m: a ray that ends this near a plane ends on it
_BISECTIONS = 12


class Touch(NamedTuple):
    """Where a wheel meets the ground."""

    distance: float  # from the strut's top to the bottom of the tyre
    normal: Vec3
    triangle: int  # negative if there is no ground in reach
    on_edge: bool  # if the rim touches along the normal, and not straight below the hub


class _Fan(NamedTuple):
    top: Vec3
    down: Vec3
    ahead: Vec3
    reach: float
    radius: float


@stage
def _probe(ground: GroundArrays, fan: _Fan, offset: Vec3, plane: int) -> int:
    """Cast one ray. Returns the triangle hit, or `plane` if it lies in that."""
    origin = fan.top + offset
    distance, index = cast(ground, origin, fan.down, fan.reach, plane)
    if index >= 0 and plane >= 0:
        known = ground.triangles[plane]
        normal = vec3(known.normal)
        height = dot(origin + fan.down * distance - vec3(known.corner), normal)
        index = plane if abs(height) <= _SAME_PLANE * abs(dot(fan.down, normal)) else index
    return index


@stage
def _rest_on(ground: GroundArrays, fan: _Fan, index: int, one: float, two: float) -> Touch:
    """Lower the rim onto a triangle's plane, which is there from `one` to `two` ahead of the hub.

    On a slope the rim touches where the radius is at right angles to it. If that is past the end
    of the stretch, it touches the end, and the ground pushes from there towards the hub.
    """
    triangle, radius = ground.triangles[index], fan.radius
    normal = vec3(triangle.normal)
    facing = dot(normal, fan.down)
    if abs(facing) < LEAST_UPRIGHT:
        return Touch(math.inf, normal, index, True)
    depth = dot(vec3(triangle.corner) - fan.top, normal) / facing
    rise = dot(normal, fan.ahead) / facing
    x = clamp(radius * rise / hypot(1.0, rise), min(one, two), max(one, two))
    below = math.sqrt(radius * radius - x * x)
    to_hub = (fan.ahead * x + fan.down * below) * (-1.0 / radius)
    return Touch(depth - rise * x - below + radius, to_hub, index, True)


@formula
def _higher(one: Touch, two: Touch) -> Touch:
    return two if two.distance < one.distance else one


@stage
def roll_as_disc(
    ground: GroundArrays,
    top: Vec3,
    down: Vec3,
    ahead: Vec3,
    reach: float,
    size: tuple[float, float, int],
    centre: Touch,
) -> Touch:
    """Improve on `centre`, the middle ray's result. `size` is radius, half width and rays."""
    radius, half_width, rays = size
    fan, best = _Fan(top, down, ahead, reach, radius), centre
    at_sides = 2 if rays >= 5 else 0
    in_fan = rays - 1 - at_sides
    for sense, count in ((1.0, (in_fan + 1) // 2), (-1.0, in_fan // 2)):
        plane, start, inner = centre.triangle, 0.0, 0.0
        for ray in range(1, count + 1):
            outer = sense * radius * _SPREAD * ray / count
            for _ in range(3):  # a narrow gap may put two or three edges between two rays
                found = _probe(ground, fan, ahead * outer, plane)
                if found == plane:
                    break
                beyond = outer
                for _ in range(_BISECTIONS):
                    middle = 0.5 * (inner + beyond)
                    at_middle = _probe(ground, fan, ahead * middle, plane)
                    if at_middle == plane:
                        inner = middle
                    else:
                        beyond, found = middle, at_middle
                if plane >= 0 and start != 0.0:
                    best = _higher(best, _rest_on(ground, fan, plane, start, inner))
                plane, start, inner = found, beyond, beyond
            inner = outer
        if plane >= 0 and start != 0.0:
            best = _higher(best, _rest_on(ground, fan, plane, start, inner))

    for side in range(at_sides):
        offset = cross(ahead, down) * (half_width * (1.0 - 2.0 * side))
        found = _probe(ground, fan, offset, centre.triangle)
        if found >= 0 and found != centre.triangle:
            # Take its plane on to the middle of the tread, where the middle ray would find it.
            distance = _rest_on(ground, fan, found, 0.0, 0.0).distance
            normal = vec3(ground.triangles[found].normal)
            normal = normal * (-1.0 if dot(normal, down) > 0.0 else 1.0)
            best = _higher(best, Touch(distance, normal, found, False))
    return best
