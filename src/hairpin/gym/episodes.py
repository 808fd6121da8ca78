"""The compiled steps of an environment, for all its cars: restart, act and evaluate."""

import math

import numpy as np

from hairpin.core.math.scalar import saturate, within
from hairpin.core.simd import LANES
from hairpin.gym.observations import observe
from hairpin.gym.rewards import locate, score
from hairpin.gym.state import RUNNING, EnvArrays, PartStates
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Bools, Floats, Record

_PURPOSE = "the learning environment"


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
