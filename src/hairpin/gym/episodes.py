"""The three things that compiled code does for all the cars: restart, act, and assess."""

import math

import numpy as np

from hairpin.core.math.scalar import saturate, within
from hairpin.core.simd import LANES
from hairpin.gym.records import RUNNING, Kit, Part
from hairpin.gym.rules import find, judge
from hairpin.gym.senses import observe
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Bools, Floats, Record

_PURPOSE = "the learning environment"


@formula
def _draw(episode: Record, count: int) -> int:
    """A whole number below `count`, from the top bits of Knuth's 64-bit congruential generator."""
    episode.random = episode.random * np.uint64(6364136223846793005) + np.uint64(
        1442695040888963407
    )
    return int(np.int64(episode.random >> np.uint64(32)) * count >> 32)


@stage
def _copy(part: Part, variant: int, start: int, first: int, lane: int) -> None:
    for r in range(part.states.shape[2]):
        for k in range(len(part.setting_rows)):
            part.numbers[first + r, part.setting_rows[k], lane] = part.settings[variant, r, k]
        for k in range(len(part.state_rows)):
            part.numbers[first + r, part.state_rows[k], lane] = part.states[variant, start, r, k]


@formula
def _begin(kit: Kit, episode: Record) -> None:
    bank, block, i = kit.bank, episode.slot // LANES, episode.slot % LANES
    start = episode.first_start + _draw(episode, episode.start_count)
    episode.variant = _draw(episode, len(bank.cars.states))
    _copy(bank.cars, episode.variant, start, block, i)
    _copy(bank.axles, episode.variant, start, episode.first_axle, i)
    _copy(bank.wheels, episode.variant, start, 2 * episode.first_axle, i)
    episode.steps = episode.laps = 0
    episode.reward = episode.milestone_time = episode.lap_began = episode.lap_time = 0.0
    episode.progress = episode.furthest = episode.milestone = bank.progress[start]
    episode.place, episode.goal = bank.distance[start], bank.goal[start]
    episode.ending, episode.lap_is_clean = RUNNING, True
    find(kit.line, episode, kit.blocks[block], i)


@entry(_PURPOSE)
def restart(kit: Kit, chosen: Bools) -> None:
    for n in range(len(kit.episodes)):
        if chosen[n]:
            _begin(kit, kit.episodes[n])
            observe(kit, n)


@entry(_PURPOSE)
def act(kit: Kit, actions: Floats) -> bool:
    """Set the controls from rows of steer and pedal. If any is not finite, none is set."""
    for n in range(len(actions)):
        if not (math.isfinite(actions[n, 0]) and math.isfinite(actions[n, 1])):
            return False
    for n in range(len(actions)):
        episode = kit.episodes[n]
        cars, i = kit.blocks[episode.slot // LANES], episode.slot % LANES
        cars.steer_input[i] = within(actions[n, 0], 1.0)
        cars.throttle_input[i] = saturate(actions[n, 1])
        cars.brake_input[i] = saturate(-actions[n, 1])
    return True


@entry(_PURPOSE)
def assess(kit: Kit) -> None:
    """Judge and observe each car whose episode is still running."""
    for n in range(len(kit.episodes)):
        episode = kit.episodes[n]
        episode.reward = 0.0
        if episode.ending == RUNNING:
            cars, i = kit.blocks[episode.slot // LANES], episode.slot % LANES
            judge(kit.line, kit.rules, episode, cars, i)
            observe(kit, n)
