"""How each car looks to the drivers."""

from typing import NamedTuple

from hairpin.base.arrays import Floats, Record, Records
from hairpin.base.compiler import formula
from hairpin.base.lanes import LANES, load, load_turn
from hairpin.base.maths import clamp
from hairpin.base.vector import Vec3, to_body, to_world
from hairpin.track.centre_line import CentreLine, locate_near, nearest_distance, span_at, tangent_at

_WANDER = 3.0  # m²: times the curvature, how far a car may stray from its lane in a corner


class Scene(NamedTuple):
    """The world, as arrays."""

    blocks: Records
    wheels: Records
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
    body.braking = body.best_braking * clamp(surface.friction, 0.05, 1.0)

    road_x, road_y = tangent_at(scene.line, body.place)
    body.along = velocity.x * road_x + velocity.y * road_y
    body.aim = body.offset + 0.7 * (velocity.y * road_x - velocity.x * road_y)
    body.queueing = False
    cos = abs(forward.x * road_x + forward.y * road_y)
    sin = abs(forward.y * road_x - forward.x * road_y)
    # A straight car on a bent road sticks out at both ends.
    bend = min(abs(scene.line.samples[span_at(scene.line, body.place)[0]].curvature), 0.1)
    sweep = bend * (_WANDER + 0.5 * body.half_length * body.half_length)
    body.half_lane = body.half_width + sweep
    body.reach_along = body.half_length * cos + body.half_width * sin
    body.reach_across = body.half_length * sin + body.half_width * cos + sweep
