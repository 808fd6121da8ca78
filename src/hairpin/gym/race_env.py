"""Gymnasium's environments: one car alone on a track, and many such, stepped as one fleet."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import EzPickle, seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from hairpin.content.cars.spec import CarSpec
from hairpin.gym.episodes import RUNNING, Observation
from hairpin.gym.options import EPISODE_STEPS, Options, make_variants, one_of
from hairpin.gym.simulation import (
    METADATA,
    Simulation,
    action_space,
    check_reset_options,
    observation_space,
    solo_starts,
    step_limit,
)
from hairpin.util import checks
from hairpin.util.arrays import Bools, Floats
from hairpin.util.errors import InputError, brief
from hairpin.util.limits import MAX_CARS

_MOST_SHOWN = 16


class RaceEnv(gymnasium.Env[Observation, Any], EzPickle):
    """What `gymnasium.make("hairpin/Race-v0")` makes. An action is steer and pedal."""

    metadata = METADATA
    observation_names: Sequence[str]
    """The name of each number in an observation."""
    variants: tuple[CarSpec, ...]
    """The cars that `randomise` made, which `info["variant"]` indexes."""

    def __init__(self, *, start: str = "anywhere", **options: Any) -> None:
        EzPickle.__init__(self, start=start, **options)
        chosen = Options(options)
        self.variants = make_variants(chosen)
        self._sim = Simulation(chosen, self.variants, solo_starts(chosen.track, start), 1)
        self.track, self.observation_names = chosen.track, self._sim.names
        self.metadata, self.render_mode = self._sim.metadata, chosen.render_mode
        self.action_space = action_space()
        self.observation_space = observation_space(self.observation_names)
        self._observation = self._sim.observations[0]
        self._seeded_from: np.random.Generator | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begin an episode, and return its first observation and info. There are no options."""
        check_reset_options(options)
        super().reset(seed=seed)
        if self._seeded_from is not self.np_random:
            self._seeded_from = self.np_random
            self._sim.seed(0, self.np_random)
        self._sim.restart(True)
        if self.render_mode == "human":
            self.render()
        return self._observation.copy(), self._sim.outcome(0)[2]

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Apply steer and pedal. Returns observation, reward, terminated, truncated and info."""
        self._sim.step(action, (2,))
        reward, ending, info = self._sim.outcome(0)
        if self.render_mode == "human":
            self.render()
        return self._observation.copy(), reward, ending != RUNNING, False, info

    def render(self) -> Any:
        """Draw the car in a window, or return a picture, as `render_mode` says."""
        return self._sim.render(1)

    def close(self) -> None:
        """Close the window or the renderer, if there is one."""
        self._sim.close()


class VectorRaceEnv(VectorEnv[Observation, Any, Any]):
    """What `gymnasium.make_vec("hairpin/Race-v0")` makes.

    It gives just what Gymnasium's `SyncVectorEnv` would, of as many `RaceEnv`s.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}
    observation_names: Sequence[str]
    """The name of each number in an observation."""
    variants: tuple[CarSpec, ...]
    """The cars that `randomise` made, which `info["variant"]` indexes."""

    def __init__(
        self,
        num_envs: int = 1,
        *,
        start: str = "anywhere",
        max_episode_steps: int | None = EPISODE_STEPS,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        self.num_envs = count = checks.whole("num_envs", num_envs, 1, MAX_CARS)
        self._most_steps = step_limit("max_episode_steps", max_episode_steps)
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        modes = [each.value for each in AutoresetMode]
        self.autoreset_mode = AutoresetMode(one_of("autoreset_mode", mode, *modes))
        chosen = Options(options)
        self.variants = make_variants(chosen)
        self._sim = Simulation(chosen, self.variants, solo_starts(chosen.track, start), count)
        self.track, self.observation_names = chosen.track, self._sim.names
        self.metadata = self._sim.metadata | {"autoreset_mode": self.autoreset_mode}
        self.render_mode = chosen.render_mode
        self.single_action_space = action_space()
        self.single_observation_space = observation_space(self.observation_names)
        self.action_space = batch_space(self.single_action_space, count)
        self.observation_space = batch_space(self.single_observation_space, count)
        self._all, self._over = np.ones(count, bool), np.zeros(count, bool)
        self._sim.episodes["random"] = self.np_random.integers(2**64, size=count, dtype=np.uint64)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """Car `n` is seeded with `seed + n`. The option `reset_mask` resets only some cars."""
        check_reset_options(options, "reset_mask")
        seeds, chosen = self._seeds(seed), self._mask((options or {}).get("reset_mask"))
        super().reset(seed=seeds[0])
        for car, own in enumerate(seeds):
            if own is not None and chosen[car]:
                self._sim.seed(car, seeding.np_random(own)[0])
        self._sim.restart(chosen)
        self._over = self._over & ~chosen
        if self.render_mode == "human":
            self.render()
        return self._sim.observations.copy(), self._sim.infos(chosen)

    def step(self, actions: ArrayLike) -> tuple[Observation, Floats, Bools, Bools, dict[str, Any]]:
        """Apply a row of steer and pedal to each car. Returns a batch of what `RaceEnv` does."""
        mode, episodes, were_over = self.autoreset_mode, self._sim.episodes, self._over.any()
        if were_over and mode is AutoresetMode.DISABLED:
            raise ResetNeeded(
                f"the episode of car {self._over.argmax()} is over, and autoreset is disabled: "
                'call reset(options={"reset_mask": terminated | truncated})'
            )
        self._sim.step(actions, (self.num_envs, 2))
        if were_over:
            self._sim.restart(self._over)
        rewards = episodes["reward"].copy()
        terminated, truncated = episodes["ending"] != RUNNING, episodes["steps"] >= self._most_steps
        self._over = terminated | truncated
        finals = self._restart_at_once() if mode is AutoresetMode.SAME_STEP else {}
        if self.render_mode == "human":
            self.render()
        infos = self._sim.infos(self._all) | finals
        return self._sim.observations.copy(), rewards, terminated, truncated, infos

    def render(self) -> Any:
        """A picture for each environment. A window follows the first car, among the first 16."""
        if self.render_mode == "rgb_array":
            return self._sim.render_each()
        return self._sim.render(min(self.num_envs, _MOST_SHOWN))

    def close_extras(self, **kwargs: Any) -> None:
        """Close the window or the renderer. Gymnasium's `close` calls this."""
        if hasattr(self, "_sim"):  # Gymnasium 1.2 also closes one whose options were refused
            self._sim.close()

    def _restart_at_once(self) -> dict[str, Any]:
        over, self._over = self._over, ~self._all
        if not over.any():
            return {}
        last = np.full(self.num_envs, None)
        for car in np.flatnonzero(over):
            last[car] = self._sim.observations[car].copy()
        finals = {"final_obs": last, "final_info": self._sim.infos(over)}
        self._sim.restart(over)
        return finals | {f"_{name}": over.copy() for name in finals}

    def _seeds(self, seed: object) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if not isinstance(seed, list | tuple | np.ndarray):
            first = checks.whole("seed", seed, 0)
            return list(range(first, first + self.num_envs))
        if len(seed) != self.num_envs:
            raise InputError(f"there are {len(seed)} seeds for {self.num_envs} cars")
        return [None if own is None else checks.whole("seed", own, 0) for own in seed]

    def _mask(self, mask: Any) -> Bools:
        if mask is None:
            return self._all
        chosen = np.asarray(mask)
        if chosen.dtype != bool or chosen.shape != (self.num_envs,):
            raise InputError(f"reset_mask must be {self.num_envs} booleans, not {brief(mask)}")
        if not chosen.all():
            self._sim.need_reset("a partial reset")
        return chosen
