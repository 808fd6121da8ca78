"""Gymnasium's and PettingZoo's own checkers, and Gymnasium's vector environment as an oracle."""

import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics

import hairpin as hp
from hairpin.gym import RaceEnv, VectorRaceEnv

with warnings.catch_warnings():  # the checkers import a game of PettingZoo's by a deprecated name
    warnings.filterwarnings("ignore", "The old environment creation API")
    import pettingzoo
    from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
    from pettingzoo.utils import parallel_to_aec

ID = "hairpin/Race-v0"
STAGE = hp.Track.from_points([(0, 0), (60, 5), (120, 0)], 8.0, closed=False)
VARIED = {"randomise": {"body.mass": (900, 1500), "body.length": (3.8, 5.0)}, "variants": 2}


def test_gymnasiums_checker():
    """tests/gym/test_rendering.py runs it with the render modes."""
    check_env(gymnasium.make(ID, track=STAGE, **VARIED).unwrapped, skip_render_check=True)


def test_pettingzoos_checkers():
    def make():
        return pettingzoo.make("parallel", ID, track=STAGE, cars=3, max_cycles=60, **VARIED)

    parallel_api_test(make(), num_cycles=100)
    parallel_seed_test(make, num_cycles=100)
    api_test(parallel_to_aec(make()), num_cycles=100)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_native_vector_gives_just_what_gymnasiums_own_does(mode):
    options = {"track": STAGE, "max_episode_steps": 45, **VARIED}
    ours = gymnasium.make_vec(ID, 3, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec(ID, 3, "sync", vector_kwargs={"autoreset_mode": mode}, **options)
    assert isinstance(ours, VectorRaceEnv)
    assert ours.metadata == theirs.metadata
    assert ours.observation_space == theirs.observation_space

    def masked(info):
        """What a mask leaves out may hold anything."""
        return {
            key: masked(value) if isinstance(value, dict) else value[info[f"_{key}"]]
            for key, value in info.items()
            if not key.startswith("_")
        }

    def both(method, *arguments, **keywords):
        *mine, my_info = getattr(ours, method)(*arguments, **keywords)
        *other, other_info = getattr(theirs, method)(*arguments, **keywords)
        expected = (*other, masked(other_info))
        assert data_equivalence((*mine, masked(my_info)), expected, exact=True)
        return mine

    both("reset", seed=7)
    endings = np.zeros(2)
    for _ in range(100):
        _, _, terminated, truncated = both("step", np.array([[1.0, 0.5], [0, 0.1], [-0.2, 1]]))
        endings += terminated.sum(), truncated.sum()
        if mode is AutoresetMode.DISABLED and (over := terminated | truncated).any():
            both("reset", options={"reset_mask": over})
    assert endings.min() >= 2
    both("reset", seed=[3, None, 1])


def test_gymnasiums_statistics_wrapper_counts_each_episode():
    cars = RecordEpisodeStatistics(gymnasium.make_vec(ID, 2, track=STAGE, max_episode_steps=5))
    cars.reset(seed=0)
    for _ in range(17):
        cars.step(np.zeros((2, 2)))
    assert list(cars.length_queue) == [5] * 6


def test_with_autoreset_disabled_a_finished_episode_must_be_reset():
    cars = VectorRaceEnv(2, track=STAGE, max_episode_steps=1, autoreset_mode="Disabled")
    with pytest.raises(ResetNeeded):
        cars.step(np.zeros((2, 2)))
    cars.reset()
    cars.step(np.zeros((2, 2)))
    with pytest.raises(ResetNeeded, match="reset_mask"):
        cars.step(np.zeros((2, 2)))


@pytest.mark.parametrize(
    "bad", [[np.nan, 0.0], np.array([0, np.inf], np.float32), [0.0], 0.5, None, "left", [[0, 1]]]
)
def test_a_bad_action_is_refused_and_changes_nothing(bad):
    env = RaceEnv(track=STAGE, start="line")
    env.reset()
    expected = env.step([0.2, 1.0])
    env.reset()
    with pytest.raises(hp.InputError, match="action"):
        env.step(bad)
    assert data_equivalence(env.step([0.2, 7]), expected, exact=True)  # and 7 is clamped


def test_a_nan_among_many_actions_is_named():
    cars, actions = VectorRaceEnv(3, track=STAGE, start="line"), np.zeros((3, 2))
    cars.reset()
    actions[2, 1] = np.nan
    with pytest.raises(hp.InputError, match=r"action\[2, 1\]"):
        cars.step(actions)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lapz": 2}, "lapz"),
        ({"laps": 0}, "laps"),
        ({"steps_per_action": 25}, "from 1 to 24"),
        ({"rays": 9}, "rays must be a list"),
        ({"start": "grid"}, "anywhere"),
        ({"render_mode": "ansi"}, "rgb_array"),
        ({"camera": "drone"}, "chase"),
        ({"autoreset_mode": "later"}, "SameStep"),
        ({"randomise": {"body.mas": (1, 2)}}, "mas"),
        ({"randomise": {"body.mass": (1400, 1000)}}, "high end"),
        ({"randomise": {"body.mass": 1000}}, "low, high"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(hp.InputError, match=message):
        VectorRaceEnv(2, track=STAGE, **options)


def test_an_import_loads_nothing_graphical_and_leaves_the_sound_alone(monkeypatch):
    monkeypatch.delenv("SDL_AUDIODRIVER", raising=False)
    code = (
        "import os, sys, hairpin.gym;"
        "assert 'hairpin.app' not in sys.modules and 'SDL_AUDIODRIVER' not in os.environ"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
