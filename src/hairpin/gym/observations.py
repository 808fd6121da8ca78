"""The observation: a car's state, the track ahead, and range-finders. Each is about ±1."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hairpin.core.drivers.range_finders import Ray, distance_to_edge, ray_ahead, rotated, seen_from
from hairpin.core.math.scalar import lerp, within
from hairpin.core.math.vector import to_body
from hairpin.core.route.centre_line import CentreLine, on_road, span_at, tangent_at, widths_at
from hairpin.core.simd import LANES, load, load_quaternion
from hairpin.gym.state import EnvArrays
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record

BOUND = 5.0  # every observation is clipped to this
_OF_CAR = (
    "forward_speed", "sideways_speed", "yaw_rate", "forward_acceleration", "sideways_acceleration",
    "steer", "engine_speed", "gear",
    "slip_front_left", "slip_front_right", "slip_rear_left", "slip_rear_right",
)  # fmt: skip
_OF_PLACE = "offset", "heading_sin", "heading_cos", "to_finish"
_OF_POINT = "forward", "left", "curvature", "width"
_PLACE, _AHEAD, _PER_POINT = len(_OF_CAR), len(_OF_CAR) + len(_OF_PLACE), len(_OF_POINT)

Observation = NDArray[np.float32]


def observation_names(points: int, rays: int) -> Sequence[str]:
    ahead = [f"ahead_{n}_{name}" for n in range(points) for name in _OF_POINT]
    return (*_OF_CAR, *_OF_PLACE, *ahead, *(f"ray_{n}" for n in range(rays)))


@formula
def _observe_car(env: EnvArrays, episode: Record, cars: Record, i: int, row: Observation) -> None:
    orientation = load_quaternion(cars.orientation, i)
    velocity = to_body(orientation, load(cars.velocity, i))
    acceleration = to_body(orientation, load(cars.acceleration, i))
    row[0], row[1], row[2] = velocity.x / 30.0, velocity.y / 5.0, cars.angular_velocity[2, i]
    row[3], row[4] = acceleration.x / 10.0, acceleration.y / 10.0
    row[5], row[6] = cars.steer[i], cars.engine_spin[i] / 1000.0
    row[7] = cars.gear[i] / cars.top_gear[i]
    front = 2 * episode.first_axle
    rear = front + env.start_states.wheels.states.shape[2] - 2
    for side in range(2):
        row[8 + side] = env.wheels[front + side].slip[i] / 2.0
        row[10 + side] = env.wheels[rear + side].slip[i] / 2.0


@formula
def _observe_place(line: CentreLine, episode: Record, nose: Ray, row: Observation) -> None:
    left, right = widths_at(line, episode.place)
    road_x, road_y = tangent_at(line, episode.place)
    row[0] = (2.0 * episode.offset + right - left) / (left + right)
    row[1], row[2] = nose.dy * road_x - nose.dx * road_y, nose.dx * road_x + nose.dy * road_y
    row[3] = min((episode.goal - episode.progress) / 200.0, 1.0)


@formula
def _observe_ahead(
    line: CentreLine, place: float, distance: float, nose: Ray, row: Observation
) -> None:
    index, share = span_at(line, place + distance)
    a, b, scale = line.samples[index], line.samples[index + 1], max(abs(distance), 1.0)
    forward, left = seen_from(nose, lerp(a.x, b.x, share), lerp(a.y, b.y, share))
    row[0], row[1] = forward / scale, left / scale
    row[2], row[3] = a.curvature * 20.0, (a.left + a.right) / 20.0


@stage
def observe(env: EnvArrays, n: int) -> None:
    episode, row, line, sensors = env.episodes[n], env.observations[n], env.line, env.sensors
    cars, i = env.blocks[episode.slot // LANES], episode.slot % LANES
    nose, first_ray = ray_ahead(cars, i), len(row) - len(sensors.fan)
    _observe_car(env, episode, cars, i, row)
    _observe_place(line, episode, nose, row[_PLACE:])
    for p in range(len(sensors.look_ahead)):
        first = _AHEAD + _PER_POINT * p
        _observe_ahead(line, episode.place, sensors.look_ahead[p], nose, row[first:])
    inside = on_road(line, episode.place, episode.offset)
    for r in range(len(sensors.fan)):
        ray = rotated(nose, sensors.fan[r, 0], sensors.fan[r, 1])
        free = distance_to_edge(line, episode.place, ray, sensors.reach) if inside else 0.0
        row[first_ray + r] = free / sensors.reach
    for k in range(first_ray):
        row[k] = within(row[k], BOUND)
