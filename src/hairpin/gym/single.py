"""`RaceEnv`: one car alone on a track, for Gymnasium."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle
from numpy.typing import ArrayLike

from hairpin.content.cars.spec import CarSpec
from hairpin.gym.observations import Observation
from hairpin.gym.options import Options, make_variants
from hairpin.gym.simulation import (
    METADATA,
    Simulation,
    action_space,
    check_reset_options,
    observation_space,
)
from hairpin.gym.starts import solo_starts
from hairpin.gym.state import RUNNING


class RaceEnv(gymnasium.Env[Observation, Any], EzPickle):
    """What `gymnasium.make("hairpin/Race-v0")` makes. An action is steer and pedal."""

    metadata = METADATA
    observation_names: Sequence[str]
    """The name of each number in an observation."""
    variants: tuple[CarSpec, ...]
    """The cars that `randomise` made, which `info["variant"]` indexes."""

    def __init__(self, *, start: str = "anywhere", **options: Any) -> None:
        EzPickle.__init__(self, start=start, **options)
        chosen = Options.of(options)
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
