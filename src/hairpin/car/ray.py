"""The wheel's ray: how far down the strut the ground is, which way it faces, and what it is.

A wheel is nearly always on the triangle that it was on a step ago. So its lane holds a copy of that
one, and all the lanes try theirs together. Only a wheel that has moved on must look in the mesh.
"""

from hairpin.base.arrays import Record
from hairpin.base.compiler import formula, stage
from hairpin.base.lanes import lanes, load, memo, scratch, store
from hairpin.base.vector import Vec3, dot
from hairpin.car.body import into_world
from hairpin.car.disc import LEAST_UPRIGHT, Touch, roll_as_disc
from hairpin.car.part import Fields
from hairpin.ground.rays import Facet, cast, distance_to, facet_of, is_sure, normal_at
from hairpin.ground.surface import bump
from hairpin.ground.triangles import GroundArrays

OUT_OF_REACH = 1e3  # m: the distance to the ground of a wheel that found none
LOOK_AHEAD = 0.15  # m: how far a ray reaches beyond what this step can bring

FIELDS = Fields(
    wheel=[
        scratch("ground_distance on_edge has_moved_on"),
        scratch("ground_normal", 3),
        memo("held"),  # 1 + the index of the triangle that the rest describe, or 0
        memo("held_corner held_normal held_u held_v held_smooth held_per_u held_per_v", 3),
        memo("held_surface surface_friction surface_slip surface_falloff surface_rolling"),
    ]
)


@formula
def _ray(cars: Record, wheel: Record, i: int, dt: float) -> tuple[Vec3, Vec3, float]:
    """From the top of the strut and down it, as far as the car can move in this step."""
    top = load(cars.position, i) + into_world(cars, i, load(wheel.mount, i))
    reach = wheel.reach[i] + LOOK_AHEAD + max(-cars.local_velocity[2, i] * dt, 0.0)
    return top, -load(cars.up, i), reach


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
def _hold(wheel: Record, i: int, triangle: Record, index: int) -> None:
    facet = facet_of(triangle)
    wheel.held[i], wheel.held_surface[i] = index + 1, triangle.surface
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


@formula
def _roughen(touch: Touch, point: Vec3, down: Vec3, surface: Record) -> Touch:
    """Raise the ground by its bumps, and tilt its normal to match, so that they do no work."""
    height, slope_x, slope_y = bump(surface, point.x, point.y)
    normal = touch.normal - Vec3(slope_x, slope_y, 0.0)
    rise = height / max(-dot(touch.normal, down), LEAST_UPRIGHT)
    return Touch(touch.distance - rise, normal, touch.triangle, touch.on_edge)


@stage
def try_held_triangle(cars: Record, wheel: Record, dt: float) -> None:
    for i in lanes(cars):
        top, down, reach = _ray(cars, wheel, i, dt)
        facet = _held_facet(wheel, i)
        distance = distance_to(facet, top, down)
        is_held = (wheel.held[i] != 0.0) & (wheel.held[i] == wheel.triangle[i] + 1.0)
        found = is_held & (wheel.ray_count[i] == 1.0) & is_sure(facet, down, distance, reach)
        wheel.ground_distance[i], wheel.on_edge[i] = distance, False
        store(wheel.ground_normal, i, normal_at(facet, top + down * distance, down))
        wheel.surface[i] += (wheel.held_surface[i] - wheel.surface[i]) * found
        wheel.has_moved_on[i] = 0.0 if found else cars.live[i]


@stage
def cast_rays(cars: Record, wheel: Record, ground: GroundArrays, dt: float) -> None:
    for i in lanes(cars):
        if not wheel.has_moved_on[i]:
            continue
        top, down, reach = _ray(cars, wheel, i, dt)
        distance, index = cast(ground, top, down, reach, int(wheel.triangle[i]))
        touch = Touch(OUT_OF_REACH, -down, index, False)
        if index >= 0:
            normal = normal_at(facet_of(ground.triangles[index]), top + down * distance, down)
            touch = Touch(distance, normal, index, False)
        if wheel.ray_count[i] > 1.0:
            ahead = into_world(cars, i, Vec3(wheel.steer_cos[i], wheel.steer_sin[i], 0.0))
            size = wheel.radius[i], wheel.half_width[i], int(wheel.ray_count[i])
            touch = roll_as_disc(ground, top, down, ahead, reach, size, touch)
        if touch.triangle >= 0:
            wheel.surface[i] = ground.triangles[touch.triangle].surface
        surface = ground.surfaces[int(wheel.surface[i])]
        feel_surface(wheel, i, surface)
        if touch.triangle >= 0:
            if surface.roughness > 0.0:
                touch = _roughen(touch, top + down * touch.distance, down, surface)
            elif ground.triangles[touch.triangle].exposed:
                _hold(wheel, i, ground.triangles[touch.triangle], touch.triangle)

        wheel.ground_distance[i], wheel.on_edge[i] = touch.distance, touch.on_edge
        wheel.triangle[i] = touch.triangle
        store(wheel.ground_normal, i, touch.normal)
