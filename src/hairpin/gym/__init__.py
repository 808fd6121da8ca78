"""Learning environments. An import registers `hairpin/Race-v0` with Gymnasium and PettingZoo."""

import os as _os

from hairpin.util.extras import need_extra as _need_extra

_audio = _os.environ.get("SDL_AUDIODRIVER")
_need_extra("gym")
_os.environ.pop("SDL_AUDIODRIVER", None)  # PettingZoo sets one that would silence the playground
if _audio is not None:
    _os.environ["SDL_AUDIODRIVER"] = _audio

import gymnasium
import pettingzoo

from hairpin.gym.options import EPISODE_STEPS as _EPISODE_STEPS
from hairpin.gym.parallel import ParallelRaceEnv
from hairpin.gym.race_env import RaceEnv, VectorRaceEnv

__all__ = ["ParallelRaceEnv", "RaceEnv", "VectorRaceEnv"]

gymnasium.register(
    "hairpin/Race-v0",
    entry_point="hairpin.gym:RaceEnv",
    vector_entry_point="hairpin.gym:VectorRaceEnv",
    max_episode_steps=_EPISODE_STEPS,
)
pettingzoo.register("parallel", "hairpin/Race-v0", "hairpin.gym:ParallelRaceEnv")
