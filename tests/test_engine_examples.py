"""The examples for other engines, each run as its own program with no display."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import hairpin as hp

EXAMPLES = Path(__file__).resolve().parents[1] / "examples" / "engines"
# Holds the Up key for 20 frames of a quarter of a second, and then closes the window.
PLAYER = """
import collections, runpy, sys, pygame
class Clock:
    frames = 0
    def tick(self, rate):
        self.frames += 1
        if self.frames == 19:
            pygame.event.post(pygame.event.Event(pygame.QUIT))
        return 250
pygame.time.Clock = Clock
pygame.key.get_pressed = lambda: collections.defaultdict(bool, {pygame.K_UP: True})
runpy.run_path(sys.argv.pop(), run_name="__main__")
"""


def run(*arguments):
    environment = os.environ | {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
    environment.pop("DISPLAY", None)
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stderr
    return done.stdout


def driven(output):
    return float(re.search(r"You drove (\d+) m", output)[1])


def colours(path):
    with Image.open(path) as picture:
        return np.moveaxis(np.asarray(picture.convert("RGB"), int), 2, 0)


@pytest.mark.parametrize("name", ["pygame_racer.py", "panda3d_drive.py", "timing_only.py"])
def test_it_is_short_and_uses_only_public_names(name):
    text = (EXAMPLES / name).read_text("utf-8")
    assert len(text.splitlines()) < 150
    assert set(re.findall(r"\bhp\.(\w+)", text)) <= set(hp.__all__)
    assert not re.search(r"(from|import) hairpin(?! as hp)|\._[a-z]", text)


def test_the_pygame_racer_draws_its_car_and_overlay(tmp_path):
    picture = tmp_path / "racer.png"
    assert driven(run(EXAMPLES / "pygame_racer.py", "--screenshot", picture, "--seconds", 6)) > 15
    red, green, blue = colours(picture)[:, 250:450, 400:700]
    assert ((red == 0xFF) & (green == 0xD2)).sum() > 200  # the player's yellow
    assert ((red < 120) & (green > 200) & (blue > 240)).sum() > 50  # the velocity's cyan


def test_the_pygame_racer_obeys_the_keys():
    # 2 s are left after the countdown: ½at² is 6 m at 3 m/s², and 28 m with all the tyres' grip.
    assert 6 < driven(run("-c", PLAYER, EXAMPLES / "pygame_racer.py")) < 28


def test_panda3d_drives_on_a_level_and_draws_it(tmp_path):
    picture = tmp_path / "panda.png"
    assert driven(run(EXAMPLES / "panda3d_drive.py", "--screenshot", picture)) > 50
    red, green, blue = colours(picture)
    assert ((red > 1.6 * green) & (red > 120))[200:550, 350:750].mean() > 0.03  # the car
    assert ((green > red + 15) & (green > blue + 15)).mean() > 0.03  # the level's grass


def test_timing_times_a_game_that_moves_itself(tmp_path):
    output = run(EXAMPLES / "timing_only.py", "--screenshot", tmp_path / "ships.png")
    laps = dict(re.findall(r"(\w+) lap 1 0:(\S+)", output))
    assert list(laps) == ["You", "Ruby", "Cobalt", "Mint"]  # in order of thrust
    # About 2,800 pixels, at a top speed of thrust / drag = 227 pixels a second.
    assert float(laps["You"]) == pytest.approx(2800 / 227, rel=0.15)
