"""Saving a car or a track over its own file keeps what its author wrote."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import hairpin as hp
from hairpin.cli.main import main
from hairpin.util.settings.toml_file import comments_in

PACKAGE = Path(hp.__file__).parent
PRESETS = sorted(PACKAGE.glob("content/cars/presets/*.toml"))
TRACKS = sorted(PACKAGE.glob("content/track/built_in/*.toml"))


def comments(path):
    return set(comments_in(path.read_text("utf-8")))


@pytest.mark.parametrize("preset", PRESETS, ids=lambda path: path.stem)
def test_a_changed_car_differs_by_one_line(tmp_path, preset):
    path = tmp_path / preset.name
    path.write_bytes(before := preset.read_text("utf-8").replace("\n", "\r\n").encode())
    spec = hp.load_car(path).change({"body.mass": 987})
    spec.save(path)
    lines = zip(before.splitlines(True), path.read_bytes().splitlines(True), strict=True)
    assert [new.split()[:3] for old, new in lines if new != old] == [[b"mass", b"=", b"987"]]
    assert hp.load_car(path) == spec


@pytest.mark.parametrize(
    "text",
    [
        (PACKAGE / "content/cars/presets/truck.toml").read_text("utf-8"),
        "# mine\nformat = 1\n[Body]  # in capitals\nMass = 900  # weighed\n",
        "# mine\nformat = 1\n[body]\nmass = 900,5  # a mistake\n",
        'format = 1\n[tyres]\nfile = "gone.tir"  # from the maker\n',
    ],
    ids=["six wheels", "capitals", "not TOML", "missing file"],
)
def test_comments_outlast_a_wholly_different_car(tmp_path, text):
    (path := tmp_path / "mine.toml").write_text(text, "utf-8")
    hp.load_car("formula").save(path)
    assert hp.load_car(path) == hp.load_car("formula")
    assert comments(path) >= set(comments_in(text))
    once = path.read_bytes()
    hp.load_car(path).save(path)
    assert path.read_bytes() == once


def test_a_car_file_that_nobody_edited_is_written_afresh(tmp_path):
    hp.load_car("truck").save(tmp_path / "a.toml")
    for name in ("a.toml", "b.toml"):
        hp.load_car("kart").save(tmp_path / name)
    assert (tmp_path / "a.toml").read_bytes() == (tmp_path / "b.toml").read_bytes()


@pytest.mark.parametrize("track", TRACKS, ids=lambda path: path.stem)
def test_a_track_keeps_its_comments(tmp_path, track):
    path = Path(shutil.copy(track, tmp_path))
    hp.load_track(path).save(path)
    assert path.read_bytes() == track.read_bytes()
    changed = hp.load_track(path).change({"reverse": True, "runoff.width": 7})
    changed.save(path)
    assert hp.load_track(path) == changed
    assert comments(path) == comments(track) != set()


@pytest.mark.parametrize("count", [12, 1001])
def test_the_command_resizes_a_track_in_place(tmp_path, count):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    rows = [f"{{ x = {60 * np.cos(a):.4f}, y = {50 * np.sin(a):.4f} }}," for a in angles]
    rows[3] += "  # the old oak"
    head = '# surveyed in May\nformat = 1\nname = "No. #1"\nwidth = 9  # paced out\npoints = ['
    (path := tmp_path / "q.toml").write_text("\n".join([head, *rows, "]\n"]))
    expected = hp.load_track(path, scale=2, width=12)
    with pytest.raises(SystemExit, match="0"):
        main(["track", str(path), "--scale", "2", "--width", "12", "-o", str(path)])
    assert hp.load_track(path) == expected
    assert comments(path) == {"# surveyed in May", "# paced out", "# the old oak"}
