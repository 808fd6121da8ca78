"""examples/train_ppo.py and its adapter, with stand-ins for what needs torch."""

import csv
import importlib.util
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import hairpin as hp

example = SimpleNamespace(**runpy.run_path(Path(__file__).parents[2] / "examples/train_ppo.py"))
STAGE = hp.Track.from_points([(0, 0), (40, 0), (80, 0)], 12.0, closed=False)


class Learner:
    """As much of a model as the example uses. It drives off the road until its second lesson."""

    num_timesteps = 0

    def learn(self, steps, reset_num_timesteps):
        self.num_timesteps = steps + (0 if reset_num_timesteps else self.num_timesteps)

    def predict(self, observations, deterministic):
        left = observations[..., 21]  # ahead_1_left
        steer = left if self.num_timesteps >= 200 else 0.5 + 0 * left
        return np.stack([steer, 1 + 0 * left], axis=-1), None


def test_training_goes_on_until_it_laps_and_writes_its_curve(tmp_path):
    model = Learner()
    last = example.train(model, STAGE, tmp_path / "curve.csv", 1000, steps_per_round=100)
    rows = list(csv.DictReader((tmp_path / "curve.csv").read_text().splitlines()))
    assert [(row["steps"], row["lap_s"] != "0.0") for row in rows] == [
        ("0", False),
        ("100", False),
        ("200", True),
    ]
    assert last["share_lapped"] == 1
    watched = example.watch(model, STAGE, render_mode=None)
    assert watched["lap_time"] == pytest.approx(last["lap_s"], abs=0.005)  # that one is rounded


def test_training_gives_up(tmp_path):
    last = example.train(Learner(), STAGE, tmp_path / "curve.csv", 10, steps_per_round=10)
    assert (last["steps"], last["lap_s"]) == (10, 0)


class VecEnv:
    """What the adapter inherits from Stable-Baselines3."""

    def __init__(self, num_envs, observation_space, action_space):
        self.num_envs = num_envs
        self._reset_seeds()

    def seed(self, seed):
        self._seeds = [seed + n for n in range(self.num_envs)]

    def step(self, actions):
        self.step_async(actions)
        return self.step_wait()

    def _reset_seeds(self):
        self._seeds = [None] * self.num_envs

    def _get_indices(self, indices):
        return range(self.num_envs) if indices is None else indices


@pytest.fixture
def adapter(monkeypatch):
    """On the real base class, wherever that is installed."""
    if not importlib.util.find_spec("stable_baselines3"):
        name = "stable_baselines3.common.vec_env"
        monkeypatch.setitem(sys.modules, name, SimpleNamespace(VecEnv=VecEnv))
    return runpy.run_module("hairpin.gym.sb3")["SB3VecEnv"]


def test_the_adapter_tells_a_crash_from_the_time_limit(adapter):
    cars = adapter(example.make_cars(2, STAGE, start="line", max_episode_steps=35))
    cars.seed(0)
    first, endings = cars.reset(), []
    for _ in range(35):
        observations, _, over, infos = cars.step(np.array([[0.5, 1.0], [0.0, 0.1]]))
        for car in np.flatnonzero(over):
            info = infos[car]
            endings.append((car, info["ending"], info["TimeLimit.truncated"]))
            assert (observations[car] == first[car]).all()
            assert info["terminal_observation"][0] > 0 == cars.reset_infos[car]["speed"]
    assert endings == [(0, "off_road", False), (1, "", True)]
    assert cars.get_attr("render_mode") == [None, None]


def test_the_adapter_refuses_another_autoreset_mode(adapter):
    with pytest.raises(hp.InputError, match="SameStep"):
        adapter(example.gymnasium.make_vec("hairpin/Race-v0", 2, track=STAGE, start="line"))
