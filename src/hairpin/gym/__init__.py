"""Learning environments. Importing this registers `hairpin/Race-v0` with Gymnasium."""

try:
    import gymnasium
    import pettingzoo  # noqa: F401
except ImportError as error:
    raise ImportError(
        f"hairpin.gym needs the `gym` extra ({error}). Install it with: pip install 'hairpin[gym]'"
    ) from error

from hairpin.gym.options import EPISODE_STEPS
from hairpin.gym.parallel import ParallelRaceEnv, parallel_env
from hairpin.gym.single import RaceEnv
from hairpin.gym.vector import VectorRaceEnv

__all__ = ["ParallelRaceEnv", "RaceEnv", "VectorRaceEnv", "parallel_env"]

gymnasium.register(
    "hairpin/Race-v0",
    entry_point="hairpin.gym:RaceEnv",
    vector_entry_point="hairpin.gym:VectorRaceEnv",
    max_episode_steps=EPISODE_STEPS,
)
