"""The vector environment as Stable-Baselines3 wants it. Install that package to use this."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from hairpin.util.errors import InputError, brief

Indices = int | Iterable[int] | None


class SB3VecEnv(VecEnv):  # type: ignore[misc]
    """Wraps what `gymnasium.make_vec(..., autoreset_mode="SameStep")` makes."""

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        mode = env.metadata.get("autoreset_mode") if isinstance(env, VectorEnv) else None
        if mode is not AutoresetMode.SAME_STEP:
            raise InputError(
                "Stable-Baselines3 needs an environment from "
                f'gymnasium.make_vec(..., autoreset_mode="SameStep"), not {brief(env)}'
            )
        self.env = env
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)
        self.metadata = env.metadata

    def reset(self) -> Any:
        """Begin an episode for every car, and return the observations."""
        observations, infos = self.env.reset(seed=self._seeds)
        self._reset_seeds()
        self.reset_infos = _split(infos)
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        """Keep the actions for `step_wait`."""
        self._actions = actions

    def step_wait(self) -> tuple[Any, Any, Any, list[dict[str, Any]]]:
        """Step, and return the observations, rewards, dones and infos."""
        observations, rewards, terminated, truncated, infos = self.env.step(self._actions)
        over, each = terminated | truncated, _split(infos)
        finals = _split(infos["final_info"]) if over.any() else []
        for car in np.flatnonzero(over):
            self.reset_infos[car] = each[car]
            each[car] = finals[car] | {
                "terminal_observation": infos["final_obs"][car],
                "TimeLimit.truncated": not terminated[car],
            }
        return observations, rewards.astype(np.float32), over, each

    def close(self) -> None:
        """Close the wrapped environment."""
        self.env.close()

    def get_images(self) -> Any:
        """A picture of each car."""
        return self.env.render()

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        """All the cars share one environment, and so its attributes and methods."""
        return [getattr(self.env.unwrapped, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        """Set an attribute of the environment, which all the cars share."""
        setattr(self.env.unwrapped, attr_name, value)

    def env_method(
        self, method_name: str, *arguments: Any, indices: Indices = None, **keywords: Any
    ) -> list[Any]:
        """Call a method of the environment once, and return its result for each car."""
        result = getattr(self.env.unwrapped, method_name)(*arguments, **keywords)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        """False for each car, since none has a wrapper of its own."""
        return [False for _ in self._get_indices(indices)]


def _split(infos: dict[str, Any]) -> list[dict[str, Any]]:
    """From a dict of arrays to a dict for each car."""
    columns = {
        name: values.tolist()
        for name, values in infos.items()
        if isinstance(values, np.ndarray) and not name.startswith(("_", "final_"))
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
