"""`ParallelRaceEnv`: a race from the grid for PettingZoo, and what a car sees of its rivals."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from gymnasium.utils import EzPickle, seeding
from numpy.typing import ArrayLike
from pettingzoo import ParallelEnv

from hairpin.api.drivers.range_finder import surroundings_of
from hairpin.content.cars.spec import CarSpec
from hairpin.core.drivers.range_finders import cast_at_cars
from hairpin.core.math import portable
from hairpin.gym.episodes import BOUND, FINISHED, RUNNING, Observation
from hairpin.gym.options import EPISODE_STEPS, Options, make_variants
from hairpin.gym.simulation import (
    METADATA,
    Simulation,
    action_space,
    grid_starts,
    observation_space,
    step_limit,
)
from hairpin.util import checks
from hairpin.util.arrays import Bools, Floats, Ints
from hairpin.util.errors import InputError, brief

_MOST_CARS = 64
_FULL_BRAKE = 0.0, -1.0
Infos = dict[str, dict[str, Any]]


class ParallelRaceEnv(ParallelEnv, EzPickle):  # type: ignore[misc]
    """A race for PettingZoo, with an agent in each car. Cars collide and slipstream.

    A car whose episode is over brakes, and the others pass through it.
    """

    metadata = METADATA | {"name": "hairpin_race_v0", "is_parallelizable": True}
    observation_names: tuple[str, ...]
    """The name of each number in an observation."""
    variants: tuple[CarSpec, ...]
    """The cars that `randomise` made, which `info["variant"]` indexes."""

    def __init__(
        self,
        *,
        cars: int = 4,
        rivals_seen: int = 3,
        overtake_reward: float = 1.0,
        max_cycles: int | None = EPISODE_STEPS,
        **options: Any,
    ) -> None:
        own = {"cars": cars, "rivals_seen": rivals_seen, "overtake_reward": overtake_reward}
        EzPickle.__init__(self, **own, max_cycles=max_cycles, **options)
        count = checks.whole("cars", cars, 1, _MOST_CARS)
        self._rivals_seen = checks.whole("rivals_seen", rivals_seen, 0, _MOST_CARS)
        self._overtake_reward = checks.number("overtake_reward", overtake_reward, 0, 1e6)
        self.max_cycles = step_limit("max_cycles", max_cycles)
        chosen = Options({"laps": 1} | options)
        self.variants = make_variants(chosen)
        starts = grid_starts(chosen.track, self.variants, count)
        self._sim = Simulation(chosen, self.variants, starts, count)
        self._sim.episodes["start_count"] = 1
        self._props = self._sim.world.state.bodies.state()
        self.track, self.render_mode = chosen.track, chosen.render_mode
        self.metadata = self.metadata | self._sim.metadata
        self.observation_names = names = (
            *self._sim.names,
            *rival_names(len(chosen.rays), self._rivals_seen),
        )
        self.possible_agents = [f"car_{n}" for n in range(count)]
        self.agents: list[str] = []
        """Those whose episodes are not yet over."""
        self.action_spaces = {agent: action_space() for agent in self.possible_agents}
        self.observation_spaces = {a: observation_space(names) for a in self.possible_agents}
        self.state_space = Box(-BOUND, BOUND, (count * len(names),), np.float32)
        self._observations = np.zeros((count, len(names)), np.float32)
        self._racing = np.zeros(count, bool)
        self.np_random = seeding.np_random()[0]

    def observation_space(self, agent: str) -> Box:
        """The space of an agent's observations, which `observation_names` names."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Box:
        """The space of an agent's actions: steer and pedal, each from -1 to 1."""
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """Begin a race, with the grid in a new random order. There are no options."""
        if seed is not None:
            self.np_random = seeding.np_random(checks.whole("seed", seed, 0))[0]
        world, count = self._sim.world, len(self._racing)
        world.state.clock.steps = 0  # slipstreams are renewed by the clock
        world.state.bodies.restore(self._props)
        self._sim.episodes["first_start"] = portable.permutation(self.np_random, count)
        for car in range(count):
            self._sim.seed(car, self.np_random)
        self._sim.restart(True)
        self._keep_racing(np.ones(count, bool))
        return self._report(self._racing)

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Apply each agent's action. Returns dicts, by agent, of what `RaceEnv.step` does."""
        episodes, racing, agents = self._sim.episodes, self._racing, self.agents
        rows, before = self._rows_of(actions), self._ranks()
        self._sim.step(rows, rows.shape)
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

    def state(self) -> Observation:
        """Every car's last observation, end to end."""
        return self._observations.flatten()

    def render(self) -> Any:
        """The camera follows the first agent that is still racing."""
        return self._sim.render(len(self._racing), int(self._racing.argmax()))

    def close(self) -> None:
        """Close the window or the renderer, if there is one."""
        self._sim.close()

    def _rows_of(self, actions: Mapping[str, ArrayLike]) -> Floats:
        self._sim.need_reset("step")
        if not isinstance(actions, Mapping) or not (
            set(self.agents) <= set(actions) <= set(self.possible_agents)
        ):
            raise InputError(f"give an action for each of {self.agents}, not {brief(actions)}")
        rows = np.tile(_FULL_BRAKE, (len(self._racing), 1))
        for car, agent in zip(np.flatnonzero(self._racing), self.agents, strict=True):
            rows[car] = checks.each(f"the action of {agent}", actions[agent], 1, 2)[0]
        return rows

    def _keep_racing(self, racing: Bools) -> None:
        if (racing != self._racing).any():
            self._sim.world.fleet.collide = racing
        self._racing = racing
        self.agents = [self.possible_agents[car] for car in np.flatnonzero(racing)]

    def _ranks(self) -> Ints:
        """From 1: those that have finished, by when; and then the rest, by how far they got."""
        episodes = self._sim.episodes
        finish = np.where(episodes["ending"] == FINISHED, episodes["lap_began"], np.inf)
        return np.argsort(np.lexsort((-episodes["progress"], finish)), kind="stable") + 1

    def _report(self, cars: Bools) -> tuple[dict[str, Observation], Infos]:
        rivals = observe_rivals(self._sim, self._racing, self._rivals_seen)
        self._observations[cars] = np.hstack([self._sim.observations, rivals])[cars]
        rows = {self.possible_agents[car]: car for car in np.flatnonzero(cars).tolist()}
        ranks = self._ranks().tolist()
        if self.render_mode == "human":
            self.render()
        return (
            {agent: self._observations[car].copy() for agent, car in rows.items()},
            {agent: self._sim.outcome(n)[2] | {"rank": ranks[n]} for agent, n in rows.items()},
        )


def _beaten(ranks: Ints, among: Bools) -> Ints:
    return np.asarray(((ranks[:, None] < ranks) & among).sum(axis=1) * among)


_OF_RIVAL = "seen", "forward", "left", "forward_speed", "sideways_speed"
_RIVAL_RANGE = 100.0  # m along the track, so a car across the infield or under a bridge is no rival
_DISTANCE, _SPEED = 20.0, 10.0  # m and m/s that read as 1


def rival_names(rays: int, rivals: int) -> list[str]:
    nearest = [f"rival_{n}_{name}" for n in range(rivals) for name in _OF_RIVAL]
    return [f"car_ray_{n}" for n in range(rays)] + nearest


def observe_rivals(simulation: Simulation, racing: Bools, rivals: int) -> Floats:
    """A row for each car. Only those that are `racing` are seen."""
    (_, fan, reach), places = simulation.sensors, simulation.episodes["place"].copy()
    ranges = np.empty((len(places), len(fan)))
    around = surroundings_of(simulation.world, simulation.options.track)
    cast_at_cars(around, np.arange(len(places)), places, fan, reach, ranges)
    return np.hstack([ranges / reach, _nearest(simulation, places, racing, rivals)])


def _nearest(simulation: Simulation, places: Floats, racing: Bools, rivals: int) -> Floats:
    fleet, track, count = simulation.world.fleet, simulation.options.track, len(places)
    apart = np.abs(places - places[:, None])
    apart = np.minimum(apart, track.length - apart) if track.closed else apart
    seen = racing & (apart < _RIVAL_RANGE) & ~np.eye(count, dtype=bool)
    heading = fleet.heading[:, None]
    cos, sin = portable.cos(heading), portable.sin(heading)

    def relative(vectors: Floats) -> tuple[Floats, Floats]:
        """Each car's less the observer's, ahead of the observer and to its left."""
        x, y = (part - part[:, None] for part in vectors.T[:2])
        return x * cos + y * sin, y * cos - x * sin

    where, moving = relative(fleet.position / _DISTANCE), relative(fleet.velocity / _SPEED)
    senses = np.stack([seen, *where, *moving], axis=2)
    gaps = np.where(seen, portable.hypot(*where), np.inf)
    order = np.argsort(gaps, axis=1, kind="stable")[:, :rivals]
    rows = np.zeros((count, rivals, len(_OF_RIVAL)))
    rows[:, :count] = np.take_along_axis(senses * seen[..., None], order[..., None], axis=1)
    return np.clip(rows, -BOUND, BOUND).reshape(count, -1)
