"""`hairpin play` as a whole program: with no display, under an X server, and failing to start."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import hairpin as hp
from hairpin.cli.main import main

# Tells the test, outside the process, what the player's car is doing.
REPORTER = """
import json, os, pathlib
def on_draw(game, sketch):
    file = pathlib.Path(__file__).with_name("state.json")
    speed = float(game.car.local_velocity[0])
    state = {"time": game.time, "speed": speed, "gear": game.car.gear, "version": VERSION}
    file.with_suffix(".new").write_text(json.dumps(state))
    os.replace(file.with_suffix(".new"), file)
VERSION = 1
"""


def without_display(**more):
    unset = "DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"
    return {name: value for name, value in os.environ.items() if name not in unset} | more


def command(*arguments):
    return [sys.executable, "-m", "hairpin", "play", *map(str, arguments)]


def complaints_in(stderr):
    """Whether it has to compile depends on which tests have run before."""
    return [line for line in stderr.splitlines() if not line.startswith("hairpin: compiling")]


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["play", *map(str, arguments)])
    assert stopped.value.code == 2
    (line,) = capsys.readouterr().err.splitlines()
    return line


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["ovall"], "oval"),
        (["--car", "cart"], "kart"),
        (["--rivals", "50"], "49"),
        (["--laps", "-1"], "laps"),
        (["--players", "3"], "players"),
        (["--overlays", "tyres,grp"], "grip"),
        (["--camera", "bonet"], "bonnet"),
        (["--panel", "tires"], "tyres"),
        (["--theme", "dessert"], "desert"),
        (["--time-of-day", "25"], "24"),
        (["--size", "big"], "1280x720"),
        (["--size", "10x10"], "320"),
        (["--seconds", "nan"], "seconds"),
        (["--script", "missing.py"], "missing.py"),
        (["--screenshot", "picture.jpg"], ".png"),
        (["--screenshot", "no/such/folder.png"], "can't be written"),
    ],
)
def test_bad_input_is_refused_before_a_window_opens(capsys, arguments, words):
    assert words in refusal(capsys, *arguments)


def test_without_the_play_extra_it_says_how_to_install_it():
    hide = "import sys; sys.modules.update(dict.fromkeys(['moderngl', 'imgui_bundle', 'sdl2']))"
    program = f"{hide}; from hairpin.cli.main import main; main(['play'])"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert 'pip install "hairpin[play]"' in line


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_suggests_a_screenshot(capsys, monkeypatch):
    for name in "DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER":
        monkeypatch.delenv(name, raising=False)
    assert "--screenshot" in refusal(capsys)


def test_with_no_opengl_it_says_what_to_install(capsys, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")  # a display that has no OpenGL
    assert "graphics driver" in refusal(capsys)


def test_a_screenshot_needs_no_display_and_the_car_drives_itself(tmp_path, opengl):
    (script := tmp_path / "report.py").write_text(REPORTER)
    picture = tmp_path / "shot.png"
    arguments = "--rivals", 2, "--overlays", "all", "--size", "480x270", "--script", script
    done = subprocess.run(
        command("oval", *arguments, "--seconds", 2, "--screenshot", picture, "--json"),
        env=without_display(),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, complaints_in(done.stderr)) == (0, [])
    assert json.loads(done.stdout)["screenshot"] == str(picture)
    state = json.loads((tmp_path / "state.json").read_text())
    assert state["time"] == pytest.approx(2, abs=0.01)
    assert state["speed"] > 3
    with Image.open(picture) as image:
        assert image.size == (480, 270)
        assert len(np.unique(np.asarray(image).reshape(-1, 3), axis=0)) > 1000
    assert not os.listdir(os.environ["HAIRPIN_DATA"])  # noqa: PTH208


def test_a_game_refuses_options_about_the_race(capsys, tmp_path):
    (game := tmp_path / "game.py").write_text("async def main(app): pass")
    assert "leave out track, laps" in refusal(capsys, "oval", "--laps", 2, "--script", game)


def test_a_games_screenshot_is_of_the_time_asked_for_and_an_error_is_told(capsys, tmp_path, opengl):
    game, picture = tmp_path / "game.py", tmp_path / "shot.png"
    game.write_text(
        "async def main(app):\n    await app.message('Hello')\n"
        "    app.add_bar(1, anchor='centre', size=(300, 300), colour='#ff00ff')\n"
        "    await app.wait(1)\n    1 / 0\n"
    )
    arguments = "--script", game, "--size", "320x180", "--screenshot", picture, "--seconds"
    for seconds, has_bar in (0.5, False), (1.5, True):
        hp.play(script=game, size=(320, 180), screenshot=picture, seconds=seconds)
        with Image.open(picture) as image:
            assert (image.getpixel((160, 90)) == (255, 0, 255)) == has_bar
    assert "game.py, line 5" in refusal(capsys, *arguments, 3)


def test_a_game_keeps_its_settings_apart_from_the_playgrounds(tmp_path, monkeypatch, opengl):
    monkeypatch.setenv("SDL_VIDEODRIVER", "offscreen")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    folder = Path(os.environ["HAIRPIN_DATA"])
    (folder / "settings.toml").write_text("format = 1\n")
    (game := tmp_path / "game.py").write_text(
        "GAME_ID = 'cup'\nasync def main(app):\n    await app.message('Hello')\n"
    )
    hp.play(script=game, camera="bonnet", size=(320, 180), seconds=0.1)
    assert (folder / "settings.toml").read_text() == "format = 1\n"
    assert 'camera = "bonnet"' in (folder / "games/settings-cup.toml").read_text()


def test_real_keys_under_an_x_server_with_no_sound_card_and_corrupt_settings(tmp_path, display):
    (script := tmp_path / "report.py").write_text(REPORTER)
    (settings := tmp_path / "settings.toml").write_text("volume = [")
    env = without_display(DISPLAY=display, HAIRPIN_DATA=str(tmp_path), SDL_AUDIODRIVER="none")

    def xdotool(*arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=env, check=True)

    def wait_for(condition):
        give_up, file = time.monotonic() + 300, tmp_path / "state.json"  # it may have to compile
        while not (file.exists() and condition(state := json.loads(file.read_text()))):
            assert game.poll() is None, game.stderr.read()
            assert time.monotonic() < give_up
            time.sleep(0.02)
        return state

    arguments = command("oval", "--script", script, "--size", "480x270")
    with subprocess.Popen(arguments, env=env, stderr=subprocess.PIPE, text=True) as game:
        try:
            wait_for(lambda state: state["time"] > 0.2)
            xdotool("mousemove", 240, 100, "keydown", "Up")
            wait_for(lambda state: state["speed"] > 5)
            xdotool("keyup", "Up", "keydown", "Down")
            latest = wait_for(lambda state: state["speed"] < -1 and state["gear"] == -1)
            xdotool("keyup", "Down", "key", 3, "keydown", "b")
            wait_for(lambda state: state["time"] < latest["time"] and state["speed"] > 1)
            xdotool("keyup", "b")
            script.write_text(REPORTER.replace("VERSION = 1", "VERSION = 22"))
            wait_for(lambda state: state["version"] == 22)
            xdotool("key", "Escape", "sleep", 1, "key", "Up", "Return")  # Quit
            complaints = complaints_in(game.communicate(timeout=60)[1])
        finally:
            game.kill()
    assert game.returncode == 0
    assert 'overlays = ["tyres"]' in settings.read_text()
    assert len(complaints) == 2
    assert "settings-kept-1.toml" in complaints[0]
    assert "No sound card" in complaints[1]
