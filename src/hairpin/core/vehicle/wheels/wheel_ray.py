"""The wheel's ray cast: how far down the strut the ground is, its normal, and its surface.

A wheel is nearly always on the triangle that it was on a step ago. So its SIMD lane caches that
triangle, and all the lanes test theirs together. Only after a miss does a wheel search the BVH.

Where the ground is too uneven for a ray, the wheel is flagged for the shape cast in wheel_sweep.py.
"""

from hairpin.core.ground.ray_cast import Facet, cast_ray, distance_to, facet_of, normal_at
from hairpin.core.ground.shape_cast import LEAST_UPRIGHT
from hairpin.core.ground.surface import bump, steepest_bump
from hairpin.core.ground.triangles import GroundArrays
from hairpin.core.ground.unevenness import is_nearest, unevenness_of
from hairpin.core.math.vector import Vec3, dot
from hairpin.core.simd import lanes, load, memo, scratch, store
from hairpin.core.vehicle.chassis.body import into_world
from hairpin.core.vehicle.part import Fields
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record

OUT_OF_REACH = 1e3  # m: the distance to the ground of a wheel that found none
LOOK_AHEAD = 0.15  # m: how far a ray reaches beyond what this step can bring
_TOLERANCE = 0.01  # m by which the ray's plane may be wrong, under the rim or a step further on
_LEAST_STEP = 1 / 120  # s: a sudden rise needs the sweep however short the step is

FIELDS = Fields(
    car=[scratch("polygons", 2)],  # not by lane: scratch for `unevenness_of`
    wheel=[
        scratch("ground_distance cache_missed needs_cast is_swept"),
        scratch("ground_normal", 3),
        memo("cached_triangle"),  # 1 + the index of the triangle that the rest describe, or 0
        memo(
            "cached_corner cached_normal cached_u cached_v cached_smooth cached_per_u cached_per_v",
            3,
        ),
        memo("cached_unevenness cached_surface cached_is_rough"),
        memo("surface_friction surface_slip surface_falloff surface_rolling"),
    ],
)


@formula
def ray_of(cars: Record, wheel: Record, i: int, dt: float) -> tuple[Vec3, Vec3, float]:
    """The ray's origin, direction and length: down the strut, as far as this step can reach."""
    top = load(cars.position, i) + into_world(cars, i, load(wheel.mount, i))
    reach = wheel.reach[i] + LOOK_AHEAD + max(-cars.local_velocity[2, i] * dt, 0.0)
    return top, -load(cars.up, i), reach


@formula
def is_too_uneven(cars: Record, wheel: Record, i: int, angle: float, dt: float) -> bool:
    """Whether a ray is not enough, where the ground may bend by this angle."""
    speed = abs(cars.local_velocity[0, i]) + abs(cars.local_velocity[1, i])
    step_distance = speed * max(dt, _LEAST_STEP)
    return bool(angle * (step_distance + 0.5 * angle * wheel.radius[i]) > _TOLERANCE)


@formula
def _cached_facet(wheel: Record, i: int) -> Facet:
    return Facet(
        load(wheel.cached_corner, i),
        load(wheel.cached_normal, i),
        load(wheel.cached_u, i),
        load(wheel.cached_v, i),
        load(wheel.cached_smooth, i),
        load(wheel.cached_per_u, i),
        load(wheel.cached_per_v, i),
    )


@formula
def _cache_triangle(cars: Record, wheel: Record, i: int, ground: GroundArrays, index: int) -> None:
    facet, number = facet_of(ground, index), ground.triangles[index].surface
    load_surface(wheel, i, ground.surfaces[number])
    wheel.cached_triangle[i], wheel.cached_surface[i] = index + 1, number
    wheel.cached_is_rough[i] = ground.surfaces[number].roughness > 0.0
    wheel.cached_unevenness[i] = unevenness_of(ground, index, cars.polygons[0], cars.polygons[1])
    store(wheel.cached_corner, i, facet.corner)
    store(wheel.cached_normal, i, facet.normal)
    store(wheel.cached_u, i, facet.u_gradient)
    store(wheel.cached_v, i, facet.v_gradient)
    store(wheel.cached_smooth, i, facet.smooth_normal)
    store(wheel.cached_per_u, i, facet.normal_per_u)
    store(wheel.cached_per_v, i, facet.normal_per_v)


@formula
def load_surface(wheel: Record, i: int, surface: Record) -> None:
    """Copy a surface's settings to the wheel, and empty its cache."""
    wheel.surface_friction[i], wheel.surface_slip[i] = surface.friction, surface.peak_slip_scale
    wheel.surface_falloff[i], wheel.surface_rolling[i] = surface.falloff, surface.rolling_resistance
    wheel.cached_triangle[i] = 0.0


@stage
def try_cached_triangle(cars: Record, wheel: Record, dt: float) -> None:
    for i in lanes(cars):
        top, down, reach = ray_of(cars, wheel, i, dt)
        facet, unevenness = _cached_facet(wheel, i), wheel.cached_unevenness[i]
        distance = distance_to(facet, top, down)
        cached = wheel.cached_triangle[i]
        is_cached = (cached != 0.0) & (cached == wheel.triangle[i] + 1.0)
        found = is_cached & is_nearest(facet, unevenness, down, distance, reach)
        is_bumpy = (wheel.cached_is_rough[i] != 0.0) | is_too_uneven(cars, wheel, i, unevenness, dt)
        wheel.ground_distance[i], wheel.is_swept[i], wheel.stop_speed[i] = distance, 0.0, 0.0
        store(wheel.ground_normal, i, normal_at(facet, top + down * distance, down))
        wheel.surface[i] += (wheel.cached_surface[i] - wheel.surface[i]) * found
        wheel.cache_missed[i] = 0.0 if found else 1.0
        wheel.needs_cast[i] = cars.live[i] * (1.0 if is_bumpy else wheel.cache_missed[i])


@stage
def cast_rays(cars: Record, wheel: Record, ground: GroundArrays, dt: float) -> bool:
    """Finish the rays that the cache could not. Returns whether any wheel must be swept."""
    any_swept = False
    for i in lanes(cars):
        if not wheel.needs_cast[i]:
            continue
        top, down, reach = ray_of(cars, wheel, i, dt)
        distance = wheel.ground_distance[i]
        if wheel.cache_missed[i]:
            distance, index = cast_ray(ground, top, down, reach)
            wheel.triangle[i] = index
            if index < 0:  # over a gap, the rim may still touch its sides
                load_surface(wheel, i, ground.surfaces[int(wheel.surface[i])])
                store(wheel.ground_normal, i, -down)
                wheel.ground_distance[i], wheel.is_swept[i], any_swept = OUT_OF_REACH, 1.0, True
                continue
            _cache_triangle(cars, wheel, i, ground, index)
            wheel.surface[i] = wheel.cached_surface[i]

        facet, point = _cached_facet(wheel, i), top + down * distance
        surface, normal = ground.surfaces[int(wheel.surface[i])], normal_at(facet, point, down)
        if is_too_uneven(cars, wheel, i, wheel.cached_unevenness[i] + steepest_bump(surface), dt):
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
