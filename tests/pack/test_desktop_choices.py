"""What `hairpin pack` takes, leaves out and refuses. Nothing here is frozen, so it is quick."""

import ctypes
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from file_links import link

import hairpin as hp
from hairpin.pack.build import remove_old_builds
from hairpin.pack.desktop import contents
from hairpin.pack.desktop.destination import replacing_folder, write_manifest
from hairpin.pack.desktop.libraries import unneeded, write_licences
from hairpin.pack.desktop.packing import pack_desktop
from hairpin.pack.desktop.shrink import without_padding
from hairpin.pack.game import folder as game_folder
from hairpin.pack.game.folder import full_paths, read_game_folder
from hairpin.pack.game.usage import game_usage

GAME = "async def main(app):\n    pass\n"
# A manifest as format 1 stores it.
EARLIER_PACK = {
    "game": "",
    "_internal/hairpin-pack.json": '{"format": 1, "files": ["game"], "digests": {}}',
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def held(folder):
    return [file.as_posix() for file in read_game_folder(folder).files]


def test_only_the_games_own_files_are_taken(tmp_path):
    own = ["art/é ü.png", "build/wall.glb", "game.py", "levels.zip"]
    litter = [".env", ".git/config", "art/.DS_Store", "art/car.blend1", "__pycache__/a.pyc"]
    litter += ["env/pyvenv.cfg", "env/lib/a.py", "cache/CACHEDIR.TAG", "game.py~"]
    write(tmp_path, dict.fromkeys(own + litter, GAME))
    shutil.make_archive(tmp_path / "sent", "zip", write(tmp_path / "dist" / "old", EARLIER_PACK))
    zipfile.ZipFile(tmp_path / "levels.zip", "w").close()
    assert held(tmp_path) == own


def test_a_link_is_followed_only_to_what_is_handed_out_anyway(tmp_path):
    write(tmp_path, {"secret": "", "game/game.py": GAME, "game/.env": "", "game/art/a.png": ""})
    targets = {"away": "../secret", "up": "..", "hidden": ".env", "art/loop": ".", "more": "art"}
    for name, target in targets.items():
        link(os.symlink, target, tmp_path / "game" / name)
    assert held(tmp_path / "game") == ["art/a.png", "game.py", "more/a.png"]
    told = {note.split()[0] for note in read_game_folder(tmp_path / "game").notes}
    assert told == {"away", "up", "hidden", "art/loop", "more/loop"}


@pytest.mark.parametrize(
    ("files", "script"),
    [
        ({"game.py": GAME, "main.py": GAME}, "game.py"),
        ({"rally.py": "def on_step(game):\n    pass", "tools.py": "x = 1"}, "rally.py"),
        ({"main.py": "from game import main", "game.py": "x = 1"}, "main.py"),
        ({"lap.py": "TRACK = 'oval'"}, "lap.py"),
    ],
)
def test_the_script_is_found(tmp_path, monkeypatch, files, script):
    monkeypatch.chdir(write(tmp_path, files))
    game = read_game_folder(".")
    assert (game.name, game.script) == (tmp_path.name, script)


@pytest.mark.parametrize(
    ("files", "given", "message"),
    [
        ({}, "game", "no such folder"),
        ({"game/game.py": GAME}, "game/game.py", "is a file: give the game's folder"),
        ({"game/notes.txt": ""}, "game", "has no game.py"),
        ({"game/a.py": GAME, "game/b.py": GAME}, "game", "a.py, b.py could each be the game"),
        ({"game/game.py": "LAPS = 2\nworld = hp.World(track)"}, "game", "run `pyinstaller`"),
        ({f"game/{name}": text for name, text in EARLIER_PACK.items()}, "game", "is a packed game"),
        ({"out/game/game.py": GAME}, "out/game", "holds the game itself"),
        ({"game/game.py": GAME, "out/thesis.txt": ""}, "game", "is not a pack"),
        ({"game/game.py": GAME, "out": ""}, "game", "is not a pack"),
    ],
)
def test_a_bad_folder_is_refused_with_nothing_changed(tmp_path, files, given, message):
    before = sorted(write(tmp_path, files).rglob("*"))
    with pytest.raises(hp.InputError, match=message):
        pack_desktop(tmp_path / given, tmp_path / "out")
    assert sorted(tmp_path.rglob("*")) == before


def test_a_folder_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(game_folder, "MAX_FILES", 2)
    with pytest.raises(hp.InputError, match="over the limit"):
        read_game_folder(write(tmp_path, {"game.py": GAME, "a": "", "b": ""}))


def test_an_earlier_pack_is_replaced_whole_unless_something_was_added(tmp_path):
    out = write(tmp_path / "out", EARLIER_PACK)
    with pytest.raises(KeyboardInterrupt), replacing_folder(out) as new:  # noqa: PT012
        write(new, {"half": ""})
        raise KeyboardInterrupt
    assert sorted(path.name for path in tmp_path.rglob("*") if path.is_file()) == [
        "game",
        "hairpin-pack.json",
    ]
    with replacing_folder(out) as new:
        write_manifest(write(new, {"other": "", "_internal/core": ""}))
    assert sorted(os.listdir(out)) == ["_internal", "other"]  # noqa: PTH208
    assert list(tmp_path.iterdir()) == [out]
    write(out, {"_internal/scores.txt": "1"})
    with pytest.raises(hp.InputError, match=r"would lose _internal/scores\.txt"):
        replacing_folder(out).__enter__()


def test_a_pack_whose_game_was_edited_is_not_replaced(tmp_path):
    script = "_internal/game-files/cup/game.py"
    for _ in range(2):
        with replacing_folder(tmp_path / "out") as new:
            write_manifest(write(new, {script: GAME}))
    write(tmp_path / "out", {script: "LAPS = 5"})
    with pytest.raises(hp.InputError, match=f"would lose {script}"):
        replacing_folder(tmp_path / "out").__enter__()


def test_full_paths_are_noticed_in_the_source_and_in_toml(tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    art = write(tmp_path / "art", {"kart.glb": "", "old.glb": ""})
    car = f"# model = '{art / 'old.glb'}'\nmodel = '{art / 'kart.glb'}'\nname = 'art/kart.glb'"
    game = read_game_folder(write(tmp_path / "game", {"game.py": GAME, "car.toml": car}))
    notes = full_paths(game, [str(art), "~/art/old.glb", "/", "~", "/no/such/place", "a/\0"])
    expected = {str(art), str(art / "kart.glb"), "~/art/old.glb"}
    assert {note.removeprefix("the game names ").split(" by its")[0] for note in notes} == expected


def test_only_old_builds_are_removed_from_the_cache(tmp_path):
    names = ["mine", *(f"{n:024x}-{0:012x}" for n in range(9))]
    for age, name in enumerate(names):
        os.utime(write(tmp_path / name, {"file": ""}), (age, age))
    remove_old_builds(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {*names} - {names[1]}


def test_a_failure_leaves_no_new_folders(tmp_path):
    with pytest.raises(ZeroDivisionError), replacing_folder(tmp_path / "a" / "b" / "out"):
        _ = 1 / 0
    assert not list(tmp_path.iterdir())


def test_what_a_killed_pack_left_is_removed_but_not_anothers_work(tmp_path):
    write(tmp_path, {".hairpin-pack-old/begun": "", ".hairpin-pack-old/new/half": ""})
    with replacing_folder(tmp_path / "a") as first:
        write(first, {"one": ""})
        with replacing_folder(tmp_path / "b") as second:
            write(second, {"two": ""})
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a", "b", "one", "two"]


def test_imports_are_followed_through_the_games_own_modules(tmp_path):
    files = {
        "game.py": "import rules.items\nif __name__ == '__main__':\n    import argparse",
        "rules/__init__.py": "from . import odds",
        "rules/odds.py": "def roll():\n    from fractions import Fraction",
        "rules/items.py": "import yaml",
        "test_rules.py": "import pytest",
    }
    imports = game_usage(write(tmp_path, files), "game.py").imports
    assert imports == {"yaml", "fractions", "fractions.Fraction"}
    write(tmp_path, {"rules/items.py": "__import__(name)"})
    assert "pytest" in game_usage(tmp_path, "game.py").imports


@pytest.mark.parametrize(
    ("source", "parts"),
    [
        ("import hairpin as hp\nsound.play()\nhp.World", set()),
        ("import hairpin as hp\nif __name__ == '__main__':\n    hp.play()", set()),
        ("import hairpin as kit\nkit.Client", {"hairpin.net"}),
        ("from hairpin import record_telemetry", {"pyarrow"}),
        ("from hairpin import *\ntest_drive(car)", {"hairpin.lab", "plotly"}),
        ("import hairpin.gym", {"hairpin.gym"}),
    ],
)
def test_an_optional_part_goes_in_if_the_source_names_it(tmp_path, source, parts):
    assert contents.parts_named(game_usage(write(tmp_path, {"g.py": source}), "g.py")) == parts


@pytest.mark.parametrize(
    ("line", "is_new"),
    [
        ("hp.Track.from_points(points)", True),
        ("track.change({'width': 9})", True),
        ("await app.load(hp.load_track, name, scale=2)", True),
        ("await app.load(hp.load_track, name)", False),
        ("kart.change({'mass': 90})", False),
    ],
)
def test_a_track_that_may_not_have_been_baked_is_noticed(tmp_path, line, is_new):
    write(tmp_path, {"g.py": f"RING = hp.Track.from_points(p)\nasync def main(app):\n    {line}"})
    assert game_usage(tmp_path, "g.py").new_tracks == ["g.py, line 3"] * is_new


def test_a_library_keeps_its_dependencies_and_nothing_else():
    left_out = set(unneeded(["pydantic"], ["shapely.geometry"]))
    assert left_out.isdisjoint({"pydantic_core", "shapely", "numpy", "hairpin", "json"})
    assert {"numba", "llvmlite", "plotly", "pyarrow"} <= left_out


def test_the_licences_are_those_of_the_files_given(tmp_path):
    assert write_licences(tmp_path, [Path(pytest.__file__)]) == []
    names = {folder.name.partition("-")[0].lower() for folder in tmp_path.iterdir()}
    assert names == {"readme.txt", "python", "hairpin", "pyinstaller", "pytest"}
    assert "Holger Krekel" in next(tmp_path.glob("pytest-*/LICENSE")).read_text("utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has ELF files")
def test_a_library_runs_without_its_padding(tmp_path):
    """Its code, constants, data and zeroed data are each 2 MB apart in the file."""
    source = "static const int c[] = {1, 20}; int d = 300, z; int sum(int i) {return c[i] + d + z;}"
    flags = "-shared", "-fPIC", "-nostdlib", "-Wl,-z,max-page-size=0x200000,-z,separate-code"
    library = write(tmp_path, {"a.c": source}) / "a.so"
    subprocess.run(["cc", *flags, "-o", library, tmp_path / "a.c"], check=True)
    padded = library.read_bytes()
    library.write_bytes(smaller := without_padding(padded))
    assert len(smaller) < len(padded) / 8
    assert ctypes.CDLL(str(library)).sum(1) == 320
    assert without_padding(smaller) == smaller
    assert without_padding(text := source.encode()) == text
