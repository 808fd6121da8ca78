"""Games that are really frozen, and then run as a player would: with no Python, and no rights."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageGrab

pytestmark = pytest.mark.slow

NOBODY = 65534
UNUSED = "numba", "llvmlite", "scipy", "shapely", "pyarrow", "plotly", "av", "aioquic", "trimesh"
SYSTEM_LIBRARIES = "libGL.so*", "libEGL*", "libX11*", "libstdc++*", "libSDL2_*"
# For the starter: a module of its own, which uses a package that has a file of its own.
RULES = "import motto\n\n\ndef greeting():\n    return motto.read()\n"
MOTTO = "from pathlib import Path\n\nread = Path(__file__).with_name('motto.txt').read_text\n"
GREETING = "\n\nimport rules\n\n\ndef on_step(game):\n    game.show(rules.greeting())\n"


def run(*command, code=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == code, done.stderr
    return done


def hairpin(*arguments, **options):
    return run(sys.executable, "-m", "hairpin", *arguments, **options)


@pytest.fixture(scope="module")
def public():
    """A folder that any user can read, which pytest's own are not."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


def as_a_player(home, **environment):
    """Options for `subprocess`: another directory, an empty environment, and not root."""
    home.mkdir(exist_ok=True)
    home.chmod(0o777)
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.getuid() == 0 else {}
    return {"cwd": "/", "env": {"HOME": str(home), "PATH": "/nowhere", **environment}, **user}


def handed_out(pack, public):
    """A read-only copy, under another name, as a zip file would give it: with no links."""
    copy = shutil.copytree(pack, public / f"{pack.name} (é)")
    shutil.rmtree(pack)
    for path in (copy, *copy.rglob("*")):
        path.chmod(0o555 if os.access(path, os.X_OK) else 0o444)
    return copy


@pytest.fixture(scope="module")
def cup(tmp_path_factory, public):
    """The packed program, and what the game's bot gave before it was packed."""
    folder = tmp_path_factory.mktemp("cup")
    hairpin("new", folder / "critters", "--template", "kart-cup")
    unpacked = hairpin("run", folder / "critters" / "game.py", "--bot", "--json").stdout
    hairpin("pack", "critters", "--for", "desktop", "-o", "packed-cup", cwd=folder)
    shutil.rmtree(folder / "critters")
    return handed_out(folder / "packed-cup", public) / "critters", json.loads(unpacked)


def test_the_cup_is_small_and_has_its_licences(cup):
    folder = cup[0].parent
    assert sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) < 150e6
    licensed = {path.name.lower().rpartition("-")[0] for path in (folder / "licenses").iterdir()}
    assert {"python", "hairpin", "numpy", "imgui-bundle", "pysdl2-dll", "pillow"} <= licensed
    assert licensed.isdisjoint(UNUSED)
    assert not [path for name in (*UNUSED, *SYSTEM_LIBRARIES) for path in folder.rglob(name)]


def test_the_cup_plays_through_to_the_same_bits(cup, public):
    program, unpacked = cup
    done = run(program, "--bot", "--json", **as_a_player(public / "home"))
    assert json.loads(done.stdout) == unpacked
    assert (len(unpacked["races"]), unpacked["ended"], done.stderr) == (3, "finished", "")


def test_the_cup_races_in_a_window(cup, public, display):
    """The bot spends a second at each of three menus, and a race's countdown is three more."""
    command = cup[0], "--bot", "--seconds", "12", "--size", "480x270"
    options = as_a_player(public / "home", DISPLAY=display, SDL_AUDIODRIVER="dummy")
    pictures = []
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as game:
        give_up = time.monotonic() + 300
        while game.poll() is None and time.monotonic() < give_up:
            with suppress(OSError):  # the server starts afresh whenever its last client leaves
                pictures.append(np.asarray(ImageGrab.grab(xdisplay=display), int))
            time.sleep(0.5)
        game.kill()
        assert (game.wait(), game.stderr.read()) == (0, "")
    # Only the first race has grass: the menus are in the desert.
    greens = [
        ((p[..., 1] > p[..., 0] + 20) & (p[..., 1] > p[..., 2] + 20)).mean() for p in pictures
    ]
    assert max(greens) > 0.05


def test_a_player_with_no_display_is_told(cup, public):
    assert "display" in run(cup[0], code=2, **as_a_player(public / "home")).stderr


def test_a_game_of_hooks_with_its_own_modules_and_packages(tmp_path, public):
    game = tmp_path / "ring rush"
    hairpin("new", game)
    (tmp_path / "site" / "motto").mkdir(parents=True)
    (tmp_path / "site" / "motto" / "__init__.py").write_text(MOTTO)
    (tmp_path / "site" / "motto" / "motto.txt").write_text("Brake late")
    (game / "rules.py").write_text(RULES)
    (game / "game.py").write_text((game / "game.py").read_text("utf-8") + GREETING, "utf-8")
    paths = filter(None, (str(tmp_path / "site"), os.environ.get("PYTHONPATH")))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    unpacked = hairpin("run", game / "game.py", "--bot", "--json", env=environment).stdout
    made = json.loads(hairpin("pack", ".", "--json", cwd=game, env=environment).stdout)
    program = handed_out(Path(made["folder"]), public) / "ring rush"
    player = as_a_player(public / "home")
    assert run(program, "--bot", "--json", **player).stdout == unpacked
    assert json.loads(unpacked)["message"] == "Brake late"
    picture = public / "home" / "rings.png"
    assert not run(program, "--screenshot", picture, "--size", "480x270", **player).stderr
    with Image.open(picture) as drawn:
        assert len(drawn.getcolors(10**6)) > 1000


def test_a_game_that_fails_is_not_packed(tmp_path):
    (game := tmp_path / "game").mkdir()
    (tmp_path / "outside.txt").write_text("")
    (game / "game.py").write_text("async def main(app):\n    open('../outside.txt')\n")
    told = hairpin("pack", game, "-o", tmp_path / "dist" / "out", code=2).stderr
    assert "game.py, line 2: FileNotFoundError" in told
    assert sorted(path.name for path in tmp_path.iterdir()) == ["game", "outside.txt"]


def test_plain_pyinstaller_freezes_a_game_in_another_engine(tmp_path, public):
    example = "panda3d_drive"  # it needs more of the hook than pygame does
    script = Path(__file__).resolve().parents[2] / "examples" / "engines" / f"{example}.py"
    run(sys.executable, "-m", "PyInstaller", shutil.copy(script, tmp_path), cwd=tmp_path)
    folder = handed_out(tmp_path / "dist" / example, public)
    assert not [path for name in ("numba", "llvmlite", "pyarrow") for path in folder.rglob(name)]
    options = as_a_player(public / "home", SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
    flags = "--seconds", "3", "--screenshot", public / "home" / f"{example}.png"
    frozen = run(folder / example, *flags, **options).stdout
    assert flags[-1].stat().st_size > 10_000
    environment = os.environ | {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
    plain = run(sys.executable, script, *flags[:-1], tmp_path / "plain.png", env=environment).stdout
    assert frozen.splitlines()[-1] == plain.splitlines()[-1]
