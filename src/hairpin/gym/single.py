"""`RaceEnv`: one car alone on a track, for Gymnasium."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle
from numpy.typing import ArrayLike

from hairpin.gym import arena
from hairpin.gym.options import Options
from hairpin.gym.records import RUNNING
from hairpin.gym.senses import Row
from hairpin.gym.starts import solo_starts
from hairpin.gym.variants import make_variants


class RaceEnv(gymnasium.Env[Row, Any], EzPickle):
    """What `gymnasium.make("hairpin/Race-v0")` makes. An action is steer and pedal."""

    metadata = arena.METADATA

    def __init__(self, *, start: str = "anywhere", **options: Any) -> None:
        EzPickle.__init__(self, start=start, **options)
        chosen = Options.of(options)
        self.variants = make_variants(chosen)
        self._arena = arena.Arena(chosen, self.variants, solo_starts(chosen.track, start), 1)
        self.track, self.observation_names = chosen.track, self._arena.names
        self.metadata, self.render_mode = self._arena.metadata, chosen.render_mode
        self.action_space = arena.action_space()
        self.observation_space = arena.observation_space(self.observation_names)
        self._observation = self._arena.observations[0]
        self._seeded_from: np.random.Generator | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Row, dict[str, Any]]:
        arena.check_reset_options(options)
        super().reset(seed=seed)
        if self._seeded_from is not self.np_random:
            self._seeded_from = self.np_random
            self._arena.seed(0, self.np_random)
        self._arena.restart(True)
        if self.render_mode == "human":
            self.render()
        return self._observation.copy(), self._arena.outcome(0)[2]

    def step(self, action: ArrayLike) -> tuple[Row, float, bool, bool, dict[str, Any]]:
        self._arena.step(action, (2,))
        reward, ending, info = self._arena.outcome(0)
        if self.render_mode == "human":
            self.render()
        return self._observation.copy(), reward, ending != RUNNING, False, info

    def render(self) -> Any:
        return self._arena.render(1)

    def close(self) -> None:
        self._arena.close()
