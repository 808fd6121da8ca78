"""`ParallelRaceEnv`: a race from the grid, wheel to wheel, for PettingZoo."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from gymnasium.utils import EzPickle, seeding
from numpy.typing import ArrayLike
from pettingzoo import ParallelEnv

from hairpin.core.math import portable
from hairpin.gym import arena
from hairpin.gym.options import EPISODE_STEPS, Options
from hairpin.gym.records import FINISHED, RUNNING
from hairpin.gym.rivals import rival_names, sense_rivals
from hairpin.gym.senses import BOUND, Row
from hairpin.gym.starts import grid_starts
from hairpin.gym.variants import make_variants
from hairpin.util import checks
from hairpin.util.arrays import Bools, Floats, Ints
from hairpin.util.errors import InputError, brief

_MOST_CARS = 64
_BRAKE = 0.0, -1.0
Infos = dict[str, dict[str, Any]]


class ParallelRaceEnv(ParallelEnv, EzPickle):  # type: ignore[misc]
    """Cars collide and slipstream. One whose episode is over brakes, and is passed through."""

    metadata = arena.METADATA | {"name": "hairpin_race_v0", "is_parallelizable": True}

    def __init__(
        self,
        *,
        cars: int = 4,
        rivals_seen: int = 3,
        overtake_reward: float = 1.0,
        max_cycles: int | None = EPISODE_STEPS,
        **options: Any,
    ) -> None:
        EzPickle.__init__(
            self,
            cars=cars,
            rivals_seen=rivals_seen,
            overtake_reward=overtake_reward,
            max_cycles=max_cycles,
            **options,
        )
        count = checks.whole("cars", cars, 1, _MOST_CARS)
        self._rivals_seen = checks.whole("rivals_seen", rivals_seen, 0, _MOST_CARS)
        self._overtake_reward = checks.number("overtake_reward", overtake_reward, 0, 1e6)
        self.max_cycles = arena.step_limit("max_cycles", max_cycles)
        chosen = Options.of({"laps": 1} | options)
        self.variants = make_variants(chosen)
        starts = grid_starts(chosen.track, self.variants, count)
        self._arena = arena.Arena(chosen, self.variants, starts, count)
        self._arena.episodes["start_count"] = 1
        self._props = self._arena.world.state.bodies.state()
        self.track, self.render_mode = chosen.track, chosen.render_mode
        self.metadata = self.metadata | self._arena.metadata
        self.observation_names = names = (
            *self._arena.names,
            *rival_names(len(chosen.rays), self._rivals_seen),
        )
        self.possible_agents = [f"car_{n}" for n in range(count)]
        self.agents: list[str] = []
        self.action_spaces = {agent: arena.action_space() for agent in self.possible_agents}
        self.observation_spaces = {a: arena.observation_space(names) for a in self.possible_agents}
        self.state_space = Box(-BOUND, BOUND, (count * len(names),), np.float32)
        self._observations = np.zeros((count, len(names)), np.float32)
        self._racing = np.zeros(count, bool)
        self.np_random = seeding.np_random()[0]

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Box:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Row], Infos]:
        """The order of the grid is drawn afresh. There are no options."""
        if seed is not None:
            self.np_random = seeding.np_random(checks.whole("seed", seed, 0))[0]
        world, count = self._arena.world, len(self._racing)
        world.state.clock.steps = 0  # slipstreams are renewed by the clock
        world.state.bodies.restore(self._props)
        self._arena.episodes["first_start"] = portable.permutation(self.np_random, count)
        for car in range(count):
            self._arena.seed(car, self.np_random)
        self._arena.restart(True)
        self._keep_racing(np.ones(count, bool))
        return self._report(self._racing)

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[dict[str, Row], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        episodes, racing, agents = self._arena.episodes, self._racing, self.agents
        rows, before = self._rows_of(actions), self._ranks()
        self._arena.step(rows, rows.shape)
        # Only places among those still in the race count, so ramming a rival out of it wins none.
        contenders = racing & (episodes["ending"] <= FINISHED)
        gained = _beaten(self._ranks(), contenders) - _beaten(before, contenders)
        rewards = episodes["reward"] + self._overtake_reward * gained
        terminated, truncated = episodes["ending"] != RUNNING, episodes["steps"] >= self.max_cycles
        self._keep_racing(racing & ~terminated & ~truncated)
        observations, infos = self._report(racing)

        def by_agent(values: Floats | Bools) -> dict[str, Any]:
            return dict(zip(agents, values[racing].tolist(), strict=True))

        return observations, by_agent(rewards), by_agent(terminated), by_agent(truncated), infos

    def state(self) -> Row:
        """Every car's last observation, end to end."""
        return self._observations.flatten()

    def render(self) -> Any:
        """The camera follows the first agent that is still racing."""
        return self._arena.render(len(self._racing), int(self._racing.argmax()))

    def close(self) -> None:
        self._arena.close()

    def _rows_of(self, actions: Mapping[str, ArrayLike]) -> Floats:
        self._arena.need_reset("step")
        if not isinstance(actions, Mapping) or not (
            set(self.agents) <= set(actions) <= set(self.possible_agents)
        ):
            raise InputError(f"give an action for each of {self.agents}, not {brief(actions)}")
        rows = np.tile(_BRAKE, (len(self._racing), 1))
        for car, agent in zip(np.flatnonzero(self._racing), self.agents, strict=True):
            rows[car] = checks.each(f"the action of {agent}", actions[agent], 1, 2)[0]
        return rows

    def _keep_racing(self, racing: Bools) -> None:
        if (racing != self._racing).any():
            self._arena.world.fleet.collide = racing
        self._racing = racing
        self.agents = [self.possible_agents[car] for car in np.flatnonzero(racing)]

    def _ranks(self) -> Ints:
        """From 1: those that have finished, by when; and then the rest, by how far they got."""
        episodes = self._arena.episodes
        finish = np.where(episodes["ending"] == FINISHED, episodes["lap_began"], np.inf)
        return np.argsort(np.lexsort((-episodes["progress"], finish)), kind="stable") + 1

    def _report(self, cars: Bools) -> tuple[dict[str, Row], Infos]:
        rivals = sense_rivals(self._arena, self._racing, self._rivals_seen)
        self._observations[cars] = np.hstack([self._arena.observations, rivals])[cars]
        told = {self.possible_agents[car]: car for car in np.flatnonzero(cars).tolist()}
        ranks = self._ranks().tolist()
        if self.render_mode == "human":
            self.render()
        return (
            {agent: self._observations[car].copy() for agent, car in told.items()},
            {agent: self._arena.outcome(n)[2] | {"rank": ranks[n]} for agent, n in told.items()},
        )


def _beaten(ranks: Ints, among: Bools) -> Ints:
    return np.asarray(((ranks[:, None] < ranks) & among).sum(axis=1) * among)
