"""Learning environments. An import registers `hairpin/Race-v0` with Gymnasium and PettingZoo."""

from hairpin.gym import extra as _extra  # noqa: F401

# isort: split
import gymnasium
import pettingzoo

from hairpin.gym.options import EPISODE_STEPS as _EPISODE_STEPS
from hairpin.gym.parallel import ParallelRaceEnv
from hairpin.gym.single import RaceEnv
from hairpin.gym.vector import VectorRaceEnv

__all__ = ["ParallelRaceEnv", "RaceEnv", "VectorRaceEnv"]

gymnasium.register(
    "hairpin/Race-v0",
    entry_point="hairpin.gym:RaceEnv",
    vector_entry_point="hairpin.gym:VectorRaceEnv",
    max_episode_steps=_EPISODE_STEPS,
)
pettingzoo.register("parallel", "hairpin/Race-v0", "hairpin.gym:ParallelRaceEnv")
