"""Installs hairpin as its users do, outside the checkout, and runs it.

The wheel is installed with no extra, and the git URL with `play`. Both environments use this
Python, so they share the compile cache with the tests. It needs `uv` and `git`.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHIPPED = {
    "src/hairpin/": "hairpin/",
    "docs/lessons/": "hairpin/lesson_files/",
    "bindings/": "hairpin/bindings/",
}
NEEDS_AN_EXTRA = {
    "play": ("play", "edit", "replay race.replay"),
    "net": ("serve", "join invite.txt --bot"),
    "pack": ("export --for js -o out",),
    "cluster": ("sweep --vary body.mass=900,1000 --cluster tcp://127.0.0.1:0",),
}
CORE_LIBRARY = """
import sys, hairpin as hp
assert hp.__file__.startswith(sys.prefix), hp.__file__
for name in hp.__all__:
    getattr(hp, name)
for track in ("circuit", "oval", "rallycross", "hillclimb", "proving-ground"):
    hp.load_track(track)
track = hp.load_track("circuit")
track.save("level.glb")
place = track.point(900.0)
assert abs(hp.load_ground("level.glb").height(place) - place[2]) < 0.05
import DracoPy, meshopt  # only a compressed model imports these
"""


def run(*command, folder, status=0):
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    environment["HAIRPIN_DATA"] = str(folder / "data")
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == status, f"{command} gave {done.returncode}:\n{done.stderr}"
    return done


def copy_to_repository(source):
    """The working tree, committed, so that changes not yet committed here are tested too."""
    names = run("git", "ls-files", "-zco", "--exclude-standard", folder=ROOT).stdout.split("\0")
    names = [name for name in names if (ROOT / name).is_file()]
    for name in names:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    author = "-c", "user.name=CI", "-c", "user.email=ci@example.invalid"
    for command in (("init",), ("add", "."), (*author, "commit", "--no-gpg-sign", "-m", "Test")):
        run("git", *command, folder=source)
    return names


def build_wheel(source, names):
    """It is built from the source distribution, so that is checked too."""
    run("uv", "build", "--python", sys.executable, folder=source)
    (wheel,) = (source / "dist").glob("*.whl")
    wanted = {
        inside + name.removeprefix(outside)
        for outside, inside in SHIPPED.items()
        for name in names
        if name.startswith(outside)
    }
    with zipfile.ZipFile(wheel) as archive:
        missing = wanted - set(archive.namelist())
    assert not missing, f"the wheel lacks {sorted(missing)}"
    return wheel


def install(requirement, folder):
    """Returns the folder of the new environment's programs."""
    folder.mkdir()
    run("uv", "venv", "--python", sys.executable, "env", folder=folder)
    programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    run("uv", "pip", "install", "--python", folder / "env", requirement, folder=folder)
    return programs


def check_race_and_new_game(hairpin, folder):
    race = "race", "--cars", "2", "--laps", "1", "--json"
    records = "--replay", "race.replay", "--report", "race.html"
    results = json.loads(run(hairpin, *race, *records, folder=folder).stdout)["results"]
    assert [row["status"] for row in results] == ["finished"] * 2, results
    run(hairpin, "new", "game", folder=folder)
    game = run(hairpin, "run", "game/game.py", "--bot", "--seconds", "20", "--json", folder=folder)
    assert json.loads(game.stdout)["plots"]["rings"]["last"] > 0, game.stdout


def check_kart_cup(hairpin, folder):
    """It reads a level, models, pictures and sounds, and must need no extra for that."""
    run(hairpin, "new", "cup", "--template", "kart-cup", folder=folder)
    cup = json.loads(run(hairpin, "run", "cup/game.py", "--bot", "--json", folder=folder).stdout)
    assert (cup["ended"], len(cup["races"])) == ("finished", 3), cup


def check_core(programs, folder):
    hairpin = programs / "hairpin"
    check_race_and_new_game(hairpin, folder)
    check_kart_cup(hairpin, folder)
    run(programs / "python", "-c", CORE_LIBRARY, folder=folder)
    run(hairpin, "lesson", "1", folder=folder)
    run(hairpin, "run", "01_speed.py", folder=folder)
    for extra, commands in NEEDS_AN_EXTRA.items():
        for command in commands:
            said = run(hairpin, *command.split(), folder=folder, status=2).stderr
            assert f"hairpin[{extra}]" in said, f"{command} said: {said}"
    said = run(programs / "python", "-c", "import hairpin.gym", folder=folder, status=1).stderr
    assert "hairpin[gym]" in said, said


def check_play(programs, folder):
    check_race_and_new_game(programs / "hairpin", folder)
    run(programs / "python", "-c", "import soundfile, uharfbuzz", folder=folder)  # both are lazy
    run(programs / "hairpin", "new", "cup", "--template", "kart-cup", folder=folder)
    for game in "game", "cup":
        options = "--seconds", "1", "--size", "640x360", "--screenshot", f"{game}.png"
        run(programs / "hairpin", "play", "--script", f"{game}/game.py", *options, folder=folder)
        assert (folder / f"{game}.png").stat().st_size > 30_000, "the picture is all but blank"


def main():
    with tempfile.TemporaryDirectory() as temporary:
        source, core, play = (Path(temporary, name) for name in ("source", "core", "play"))
        wheel = build_wheel(source, copy_to_repository(source))
        check_core(install(wheel, core), core)
        print("The wheel is whole, and runs with no extra", flush=True)
        check_play(install(f"hairpin[play] @ git+{source.as_uri()}", play), play)
        print("The git URL installs, and plays the new games")


if __name__ == "__main__":
    main()
