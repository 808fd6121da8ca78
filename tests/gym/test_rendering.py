"""Pictures of the environments. The window is SDL's offscreen one."""

import time
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import hairpin as hp
from hairpin.app.platform.sdl import sdl2
from hairpin.gym import ParallelRaceEnv, RaceEnv, VectorRaceEnv

STAGE = hp.Track.from_points([(0, 0), (40, 0), (80, 0)], 12.0, closed=False)
SMALL = {"track": STAGE, "render_size": (96, 64)}


@pytest.fixture(autouse=True)
def _unseen_window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "offscreen")


def difference(one, other):
    return np.abs(one.astype(int) - other).mean()


def test_gymnasiums_checker_with_every_render_mode():
    with gymnasium.make("hairpin/Race-v0", start="line", **SMALL).unwrapped as env:
        check_env(env)


def test_several_environments_draw_their_own_cars_and_that_changes_nothing():
    options = {"render_mode": "rgb_array", "camera": "top-down", **SMALL}
    one, many = RaceEnv(start="line", **options), VectorRaceEnv(1, start="line", **options)
    race = ParallelRaceEnv(cars=3, **options | {"render_size": (64, 32)})
    try:
        for env in one, many, race:
            env.reset()
        picture = one.render()
        assert (picture.shape, picture.dtype, race.render().shape) == (
            (64, 96, 3),
            "u1",
            (32, 64, 3),
        )
        assert difference(picture, many.render()[0]) == 0
        for _ in range(30):
            drawn, unseen = one.step([0.3, 1.0])[0], many.step([[0.3, 1.0]])[0]
        assert difference(picture, one.render()) > 1
        assert (one.step([0.3, 1.0])[0] == many.step([[0.3, 1.0]])[0]).all()
        assert (drawn == unseen).all()
    finally:
        for env in one, many, race:
            env.close()
    assert not sdl2.SDL_WasInit(sdl2.SDL_INIT_VIDEO)


@pytest.mark.parametrize(("start", "steps"), [("line", 30), ("anywhere", 1)])
def test_a_fleet_gives_each_environment_the_picture_that_it_would_have_alone(start, steps):
    options = {"render_mode": "rgb_array", "start": start, **SMALL}
    options |= {"randomise": {"body.length": (3.8, 4.6)}, "variants": 2}
    actions = [[0.6, 0.3], [-0.6, 0.3], [0.0, 0.0]]
    with closing(VectorRaceEnv(3, **options)) as many:
        many.reset(seed=5)
        for _ in range(steps):
            assert not many.step(actions)[2].any()
        pictures = many.render()
        assert len(pictures) == 3
        for car, picture in enumerate(pictures):
            with RaceEnv(**options) as one:
                one.reset(seed=5 + car)
                for _ in range(steps):
                    one.step(actions[car])
                assert difference(picture, one.render()) == 0
                assert difference(picture, pictures[car - 1]) > 1


def test_the_window_keeps_real_time_and_closing_it_lets_the_episode_go_on():
    with RaceEnv(render_mode="human", start="line", steps_per_action=24, **SMALL) as env:
        env.reset()
        began = time.perf_counter()
        env.step([0, 1])
        env.step([0, 1])
        assert time.perf_counter() - began >= 0.2  # from one picture to the next
        sdl2.SDL_PushEvent(sdl2.SDL_Event(type=sdl2.SDL_QUIT))
        speeds = [env.step([0, 1])[4]["speed"] for _ in range(2)]
        assert not sdl2.SDL_WasInit(sdl2.SDL_INIT_VIDEO)
        assert speeds[1] > speeds[0]
