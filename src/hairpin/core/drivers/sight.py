"""How each car looks to the drivers."""

from typing import NamedTuple

from hairpin.core.math.scalar import clamp, hypot
from hairpin.core.math.vector import Vec3, to_body, to_world
from hairpin.core.route.centre_line import (
    CentreLine,
    locate_near,
    nearest_distance,
    span_at,
    tangent_at,
    widths_at,
)
from hairpin.core.simd import LANES, load, load_turn
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Floats, Record, Records

_VERGE = 0.7  # m of each side of the road that a prop may take up unheeded
_WANDER = 3.0  # m²: times the curvature, how far a car may stray from its lane in a corner


class Scene(NamedTuple):
    """The world, as arrays."""

    blocks: Records
    wheels: Records
    props: Records
    tables: Floats
    surfaces: Records
    line: CentreLine
    automatic: float  # the gear input that leaves the choice to the gearbox


@formula
def find_bystander(scene: Scene, body: Record) -> None:
    """Locate a car that is not in the race, and so is not followed by its timing."""
    at = load(scene.blocks[body.slot // LANES].position, body.slot % LANES)
    near = nearest_distance(scene.line, at.x, at.y, at.z)
    body.place, body.offset = locate_near(scene.line, at.x, at.y, near)


@stage
def find_props(scene: Scene, hazards: Records) -> None:
    """Locate the props that have moved. Those at the road's edge only mark it."""
    for n in range(len(scene.props)):
        at, hazard = scene.props[n].position, hazards[n]
        if at[0] == hazard.x and at[1] == hazard.y:
            continue
        hazard.x, hazard.y = at[0], at[1]
        near = nearest_distance(scene.line, at[0], at[1], at[2])
        hazard.place, hazard.offset = locate_near(scene.line, at[0], at[1], near)
        hazard.reach_along = hazard.reach_across = hypot(hazard.half_length, hazard.half_width)
        left, right = widths_at(scene.line, hazard.place)
        inside = min(left - hazard.offset, right + hazard.offset) + hazard.reach_across
        hazard.solid = inside > _VERGE


@formula
def measure_body(scene: Scene, body: Record) -> None:
    cars, i = scene.blocks[body.slot // LANES], body.slot % LANES
    orientation, velocity = load_turn(cars.orientation, i), load(cars.velocity, i)
    forward, local = to_world(orientation, Vec3(1.0, 0.0, 0.0)), to_body(orientation, velocity)
    body.x, body.y = cars.position[0, i], cars.position[1, i]
    body.forward_x, body.forward_y = forward.x, forward.y
    body.velocity_x, body.velocity_y = velocity.x, velocity.y
    body.forward_speed, body.sideways_speed = local.x, local.y
    body.yaw_rate = cars.angular_velocity[2, i]
    surface = scene.surfaces[int(scene.wheels[body.first_wheel].surface[i])]
    # Over a whole stop, the wings give half of what they give at its start.
    wings = 0.5 * body.wing_braking * local.x * local.x
    body.braking = min(body.best_braking + wings, body.most_braking)
    body.braking *= clamp(surface.friction, 0.05, 1.0)

    road_x, road_y = tangent_at(scene.line, body.place)
    body.along = velocity.x * road_x + velocity.y * road_y
    body.across = velocity.y * road_x - velocity.x * road_y
    speeding_up = cars.acceleration[0, i] * road_x + cars.acceleration[1, i] * road_y
    body.slowing = clamp(-speeding_up, -body.braking, 2.0 * body.braking)
    onward, leftward = (
        forward.x * road_x + forward.y * road_y,
        forward.y * road_x - forward.x * road_y,
    )
    cos, sin = abs(onward), abs(leftward)
    body.lean = body.half_length * (leftward if onward > 0.0 else -leftward)
    # A straight car on a bent road sticks out at both ends.
    bend = scene.line.samples[span_at(scene.line, body.place)[0]].curvature
    body.stretch = clamp(1.0 - bend * body.offset, 0.3, 1.3)
    sweep = min(abs(bend), 0.1) * (_WANDER + 0.5 * body.half_length * body.half_length)
    body.half_lane = body.half_width + sweep
    body.reach_along = body.half_length * cos + body.half_width * sin
    body.reach_across = body.half_length * sin + body.half_width * cos + sweep
