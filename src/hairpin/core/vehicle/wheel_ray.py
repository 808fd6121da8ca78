"""The wheel's ray: how far down the strut the ground is, which way it faces, and what it is.

A wheel is nearly always on the triangle that it was on a step ago. So its lane holds a copy of that
one, and all the lanes try theirs together. Only a wheel that has moved on must look in the mesh.

On even ground that is all. Elsewhere the ray marks the wheel for sweep.py, which makes it round.
"""

from hairpin.core.ground.ray_cast import Facet, cast, distance_to, facet_of, normal_at
from hairpin.core.ground.shape_cast import LEAST_UPRIGHT
from hairpin.core.ground.surface import bump, steepest_bump
from hairpin.core.ground.triangles import GroundArrays
from hairpin.core.ground.unevenness import is_nearest, unevenness_of
from hairpin.core.math.vector import Vec3, dot
from hairpin.core.simd import lanes, load, memo, scratch, store
from hairpin.core.vehicle.body import into_world
from hairpin.core.vehicle.part import Fields
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record

OUT_OF_REACH = 1e3  # m: the distance to the ground of a wheel that found none
LOOK_AHEAD = 0.15  # m: how far a ray reaches beyond what this step can bring
_TOLERANCE = 0.01  # m by which the ray's plane may be wrong, under the rim or a step further on
_LEAST_STEP = 1 / 120  # s: a sudden rise needs the sweep however short the step is

FIELDS = Fields(
    car=[scratch("polygons", 2)],  # not lanes, but room for measuring the ground's unevenness
    wheel=[
        scratch("ground_distance has_moved_on needs_more is_swept"),
        scratch("ground_normal", 3),
        memo("held"),  # 1 + the index of the triangle that the rest describe, or 0
        memo("held_corner held_normal held_u held_v held_smooth held_per_u held_per_v", 3),
        memo("held_unevenness held_surface held_is_rough"),
        memo("surface_friction surface_slip surface_falloff surface_rolling"),
    ],
)


@formula
def ray_of(cars: Record, wheel: Record, i: int, dt: float) -> tuple[Vec3, Vec3, float]:
    """From the top of the strut and down it, as far as the car can move in this step."""
    top = load(cars.position, i) + into_world(cars, i, load(wheel.mount, i))
    reach = wheel.reach[i] + LOOK_AHEAD + max(-cars.local_velocity[2, i] * dt, 0.0)
    return top, -load(cars.up, i), reach


@formula
def is_too_uneven(cars: Record, wheel: Record, i: int, angle: float, dt: float) -> bool:
    """Whether a ray is not enough, where the ground may bend by this angle."""
    speed = abs(cars.local_velocity[0, i]) + abs(cars.local_velocity[1, i])
    stride = speed * max(dt, _LEAST_STEP)
    return bool(angle * (stride + 0.5 * angle * wheel.radius[i]) > _TOLERANCE)


@formula
def _held_facet(wheel: Record, i: int) -> Facet:
    return Facet(
        load(wheel.held_corner, i),
        load(wheel.held_normal, i),
        load(wheel.held_u, i),
        load(wheel.held_v, i),
        load(wheel.held_smooth, i),
        load(wheel.held_per_u, i),
        load(wheel.held_per_v, i),
    )


@formula
def _hold(cars: Record, wheel: Record, i: int, ground: GroundArrays, index: int) -> None:
    facet, number = facet_of(ground, index), ground.triangles[index].surface
    feel_surface(wheel, i, ground.surfaces[number])
    wheel.held[i], wheel.held_surface[i] = index + 1, number
    wheel.held_is_rough[i] = ground.surfaces[number].roughness > 0.0
    wheel.held_unevenness[i] = unevenness_of(ground, index, cars.polygons[0], cars.polygons[1])
    store(wheel.held_corner, i, facet.corner)
    store(wheel.held_normal, i, facet.normal)
    store(wheel.held_u, i, facet.u_gradient)
    store(wheel.held_v, i, facet.v_gradient)
    store(wheel.held_smooth, i, facet.smooth_normal)
    store(wheel.held_per_u, i, facet.normal_per_u)
    store(wheel.held_per_v, i, facet.normal_per_v)


@formula
def feel_surface(wheel: Record, i: int, surface: Record) -> None:
    wheel.surface_friction[i], wheel.surface_slip[i] = surface.friction, surface.peak_slip_scale
    wheel.surface_falloff[i], wheel.surface_rolling[i] = surface.falloff, surface.rolling_resistance
    wheel.held[i] = 0.0


@stage
def try_held_triangle(cars: Record, wheel: Record, dt: float) -> None:
    for i in lanes(cars):
        top, down, reach = ray_of(cars, wheel, i, dt)
        facet, unevenness = _held_facet(wheel, i), wheel.held_unevenness[i]
        distance = distance_to(facet, top, down)
        is_held = (wheel.held[i] != 0.0) & (wheel.held[i] == wheel.triangle[i] + 1.0)
        found = is_held & is_nearest(facet, unevenness, down, distance, reach)
        is_bumpy = (wheel.held_is_rough[i] != 0.0) | is_too_uneven(cars, wheel, i, unevenness, dt)
        wheel.ground_distance[i], wheel.is_swept[i], wheel.stop_speed[i] = distance, 0.0, 0.0
        store(wheel.ground_normal, i, normal_at(facet, top + down * distance, down))
        wheel.surface[i] += (wheel.held_surface[i] - wheel.surface[i]) * found
        wheel.has_moved_on[i] = 0.0 if found else 1.0
        wheel.needs_more[i] = cars.live[i] * (1.0 if is_bumpy else wheel.has_moved_on[i])


@stage
def cast_rays(cars: Record, wheel: Record, ground: GroundArrays, dt: float) -> bool:
    """Finish the rays that the held triangle did not. Returns whether any wheel must be swept."""
    any_swept = False
    for i in lanes(cars):
        if not wheel.needs_more[i]:
            continue
        top, down, reach = ray_of(cars, wheel, i, dt)
        distance = wheel.ground_distance[i]
        if wheel.has_moved_on[i]:
            distance, index = cast(ground, top, down, reach)
            wheel.triangle[i] = index
            if index < 0:  # over a gap, the rim may still touch its sides
                feel_surface(wheel, i, ground.surfaces[int(wheel.surface[i])])
                store(wheel.ground_normal, i, -down)
                wheel.ground_distance[i], wheel.is_swept[i], any_swept = OUT_OF_REACH, 1.0, True
                continue
            _hold(cars, wheel, i, ground, index)
            wheel.surface[i] = wheel.held_surface[i]

        facet, point = _held_facet(wheel, i), top + down * distance
        surface, normal = ground.surfaces[int(wheel.surface[i])], normal_at(facet, point, down)
        if is_too_uneven(cars, wheel, i, wheel.held_unevenness[i] + steepest_bump(surface), dt):
            wheel.is_swept[i], any_swept = 1.0, True
            # A blended normal leans towards a kerb from all across the road.
            normal = facet.normal * (-1.0 if dot(facet.normal, down) > 0.0 else 1.0)
        if surface.roughness > 0.0:  # the normal tilts with the bumps, so that they do no work
            height, slope_x, slope_y = bump(surface, point.x, point.y)
            distance -= height / max(-dot(normal, down), LEAST_UPRIGHT)
            normal = normal - Vec3(slope_x, slope_y, 0.0)
        wheel.ground_distance[i] = distance
        store(wheel.ground_normal, i, normal)
    return any_swept
