"""The compiled part of an environment: its arrays, observations, rewards and endings.

An observation is a car's state, the track ahead, and range-finders. Each number is about ±1.

A car is paid for each metre of the track once: when it first gets that far, and only if it is on
the road. So going back and forth earns nothing, and what it cuts off is lost for good.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hairpin.core.drivers.range_finders import Ray, distance_to_edge, ray_ahead, rotated, seen_from
from hairpin.core.math.scalar import lerp, saturate, within
from hairpin.core.math.vector import Vec3, length, to_body, to_world
from hairpin.core.route.centre_line import (
    CentreLine,
    locate_near,
    on_road,
    separation,
    span_at,
    tangent_at,
    widths_at,
)
from hairpin.core.simd import LANES, load, load_quaternion
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Bools, Floats, Ints, Record, Records

# Why an episode ended. Those after the finish cost the penalty.
ENDINGS = "", "finished", "off_road", "overturned", "wrong_way", "stuck"
RUNNING, FINISHED, OFF_ROAD, OVERTURNED, WRONG_WAY, STUCK = range(len(ENDINGS))

EPISODE = np.dtype(
    [
        ("slot", "i8"),
        ("first_axle", "i8"),
        ("random", "u8"),  # the state of this car's own generator
        ("first_start", "i8"),  # it draws among `start_count` starts, from this one on
        ("start_count", "i8"),
        ("variant", "i8"),
        ("steps", "i8"),
        ("ending", "i8"),
        ("laps", "i8"),
        ("reward", "f8"),
        ("place", "f8"),  # m along the centre line
        ("offset", "f8"),
        ("speed", "f8"),
        ("progress", "f8"),  # m along the track: it does not wrap, and falls in reverse
        ("furthest", "f8"),
        ("goal", "f8"),  # the progress at which it finishes
        ("milestone", "f8"),  # its progress when it last gained a metre
        ("milestone_time", "f8"),  # when that was
        ("lap_began", "f8"),
        ("lap_time", "f8"),  # of the last lap: 0 if there was none, or it left the road
        ("off_road", "?"),
        ("lap_is_clean", "?"),
    ],
    align=True,
)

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

_PER_METRE = 0.1
_WRONG_WAY = 10.0  # m back from its furthest
_STUCK_METRES, _STUCK_SECONDS = 1.0, 10.0  # it is stuck if it gains less than this in this time

_PURPOSE = "the learning environment"


class PartStates(NamedTuple):
    """The SIMD blocks of one part (cars, axles or wheels), and what a reset copies into them."""

    numbers: Floats
    setting_rows: Ints
    state_rows: Ints
    settings: Floats  # by variant, record and row
    states: Floats  # by variant, start, record and row


class StartStates(NamedTuple):
    """The settled state of every variant of the car at every start."""

    cars: PartStates
    axles: PartStates
    wheels: PartStates
    distance: Floats  # by start, as are the next two
    progress: Floats
    goal: Floats


class Rules(NamedTuple):
    seconds: float  # of an action
    run_off: float
    penalty: float


class Sensors(NamedTuple):
    look_ahead: Floats
    fan: Floats
    reach: float


class EnvArrays(NamedTuple):
    episodes: Records
    observations: NDArray[np.float32]
    blocks: Records
    wheels: Records
    line: CentreLine
    start_states: StartStates
    rules: Rules
    sensors: Sensors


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


@formula
def locate(line: CentreLine, episode: Record, cars: Record, i: int) -> float:
    """Update a car's place on the track. Returns the metres by which all of it is off the road."""
    x, y = cars.position[0, i], cars.position[1, i]
    episode.place, episode.offset = locate_near(line, x, y, episode.place)
    episode.speed = length(load(cars.velocity, i))
    left, right = widths_at(line, episode.place)
    beyond = max(episode.offset - left, -episode.offset - right) - cars.box_half[1, i]
    episode.off_road = beyond > 0.0
    return float(beyond)


@formula
def _time_lap(line: CentreLine, episode: Record, gain: float, time: float, seconds: float) -> None:
    lap_end = min((episode.laps + 1) * line.length, episode.goal)
    if episode.progress >= lap_end:
        crossed = time - seconds * (episode.progress - lap_end) / gain
        episode.lap_time = crossed - episode.lap_began if episode.lap_is_clean else 0.0
        episode.laps, episode.lap_began, episode.lap_is_clean = episode.laps + 1, crossed, True


@formula
def _ending(episode: Record, cars: Record, i: int, too_far_off: bool, time: float) -> int:
    if too_far_off:
        return OFF_ROAD
    if episode.progress >= episode.goal:
        return FINISHED
    if to_world(load_quaternion(cars.orientation, i), Vec3(0.0, 0.0, 1.0)).z < 0.0:
        return OVERTURNED
    if episode.progress < episode.furthest - _WRONG_WAY:
        return WRONG_WAY
    return STUCK if time - episode.milestone_time >= _STUCK_SECONDS else RUNNING


@stage
def score(line: CentreLine, rules: Rules, episode: Record, cars: Record, i: int) -> None:
    """Reward a car for the action that it has just taken, and see whether its episode is over."""
    place, was_off_road = episode.place, episode.off_road
    too_far_off = locate(line, episode, cars, i) > rules.run_off
    gain = separation(line, place, episode.place)
    episode.progress += gain
    episode.steps += 1
    time = episode.steps * rules.seconds

    new_ground = max(min(episode.progress, episode.goal) - episode.furthest, 0.0)
    episode.furthest += new_ground
    clean = not (was_off_road or episode.off_road)
    episode.lap_is_clean &= clean
    if episode.progress >= episode.milestone + _STUCK_METRES:
        episode.milestone, episode.milestone_time = episode.progress, time
    if not too_far_off:
        _time_lap(line, episode, gain, time, rules.seconds)

    episode.ending = _ending(episode, cars, i, too_far_off, time)
    episode.reward = _PER_METRE * new_ground if clean else 0.0
    episode.reward -= rules.penalty if episode.ending > FINISHED else 0.0


@formula
def _random_below(episode: Record, count: int) -> int:
    """A whole number below `count`, from the top bits of Knuth's 64-bit congruential generator."""
    multiplier, increment = np.uint64(6364136223846793005), np.uint64(1442695040888963407)
    episode.random = episode.random * multiplier + increment
    return int(np.int64(episode.random >> np.uint64(32)) * count >> 32)


@stage
def _copy(part: PartStates, variant: int, start: int, first: int, lane: int) -> None:
    for r in range(part.states.shape[2]):
        for k in range(len(part.setting_rows)):
            part.numbers[first + r, part.setting_rows[k], lane] = part.settings[variant, r, k]
        for k in range(len(part.state_rows)):
            part.numbers[first + r, part.state_rows[k], lane] = part.states[variant, start, r, k]


@formula
def _begin(env: EnvArrays, episode: Record) -> None:
    start_states, block, i = env.start_states, episode.slot // LANES, episode.slot % LANES
    start = episode.first_start + _random_below(episode, episode.start_count)
    episode.variant = _random_below(episode, len(start_states.cars.states))
    _copy(start_states.cars, episode.variant, start, block, i)
    _copy(start_states.axles, episode.variant, start, episode.first_axle, i)
    _copy(start_states.wheels, episode.variant, start, 2 * episode.first_axle, i)
    episode.steps = episode.laps = 0
    episode.reward = episode.milestone_time = episode.lap_began = episode.lap_time = 0.0
    episode.progress = episode.furthest = episode.milestone = start_states.progress[start]
    episode.place, episode.goal = start_states.distance[start], start_states.goal[start]
    episode.ending, episode.lap_is_clean = RUNNING, True
    locate(env.line, episode, env.blocks[block], i)


@entry(_PURPOSE)
def restart(env: EnvArrays, chosen: Bools) -> None:
    for n in range(len(env.episodes)):
        if chosen[n]:
            _begin(env, env.episodes[n])
            observe(env, n)


@entry(_PURPOSE)
def act(env: EnvArrays, actions: Floats) -> bool:
    """Set the controls from rows of steer and pedal. If any is not finite, none is set."""
    for n in range(len(actions)):
        if not (math.isfinite(actions[n, 0]) and math.isfinite(actions[n, 1])):
            return False
    for n in range(len(actions)):
        episode = env.episodes[n]
        cars, i = env.blocks[episode.slot // LANES], episode.slot % LANES
        cars.steer_input[i] = within(actions[n, 0], 1.0)
        cars.throttle_input[i] = saturate(actions[n, 1])
        cars.brake_input[i] = saturate(-actions[n, 1])
    return True


@entry(_PURPOSE)
def evaluate(env: EnvArrays) -> None:
    """Score and observe each car whose episode is still running."""
    for n in range(len(env.episodes)):
        episode = env.episodes[n]
        episode.reward = 0.0
        if episode.ending == RUNNING:
            cars, i = env.blocks[episode.slot // LANES], episode.slot % LANES
            score(env.line, env.rules, episode, cars, i)
            observe(env, n)
