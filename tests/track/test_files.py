"""Reading and writing tracks, and the `hairpin track` command."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from track.layouts import BUILT_IN, TUM, ring

import hairpin as hp
from hairpin.cli.main import main

ROWS = [(x, y, 4 + n / 8, 6.25) for n, (x, y) in enumerate(ring(1500, 12).round(2).tolist())]
HEADER = "x_m,y_m,w_tr_right_m,w_tr_left_m"


def lines(form="{},{},{},{}"):
    return "".join(form.format(*row) + "\n" for row in ROWS)


def load(tmp_path, content, name="lap.csv", **options):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return hp.load_track(path, **options)


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["track", *map(str, arguments)])
    return stopped.value.code, *capsys.readouterr()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.png", "x", "must end in one of .toml, .csv"),
        ("a.toml", "points = []", "format = 1"),
        ("a.toml", "format = 2", "upgrade hairpin"),
        ("a.toml", "format = 1\npoints = [{x = 0, y = 0, widht = 3}]", "did you mean 'width'"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_cause(tmp_path, name, content, message):
    with pytest.raises(hp.InputError, match=f"{name}: .*{message}"):
        load(tmp_path, content, name)


def test_the_manuals_example_loads(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/tracks.md").read_text(encoding="utf-8")
    track = load(tmp_path, manual.split("```toml")[1].split("```")[0], "quarry.toml")
    assert (track.name, track.climb, track.warnings) == ("Quarry", pytest.approx(9, abs=0.01), ())
    assert track.friction([100, 600]) == pytest.approx([1, 0.6])


def test_a_missing_track_is_named():
    with pytest.raises(hp.InputError, match="did you mean 'circuit'"):
        hp.load_track("circut")
    with pytest.raises(hp.InputError, match=r"nowhere\.csv: no such file"):
        hp.load_track("nowhere.csv")


@pytest.mark.parametrize("name", TUM)
def test_real_tracks_have_their_reference_length(shared, name):
    with (shared / "data/tracks/tum/reference.csv").open() as file:
        lengths = {(row["track"], row["line"]): row["length_m"] for row in csv.DictReader(file)}
    track = hp.load_track(shared / f"data/tracks/tum/{name}.csv")
    assert track.closed
    # The reference is also a spline through these points, and is given to the centimetre.
    assert track.length == pytest.approx(float(lengths[name, "centre"]), abs=0.05)


@pytest.mark.parametrize("name", BUILT_IN)
def test_saving_and_loading_a_built_in_changes_nothing(tmp_path, name):
    track = hp.load_track(name)
    track.save(tmp_path / "copy.toml")
    assert hp.load_track(tmp_path / "copy.toml") == track


def test_saving_and_loading_keeps_every_bit_of_the_ground(tmp_path):
    places = ring(60) + np.random.default_rng(3).normal(0, 1, (36, 2))
    made = hp.Track.from_points(places, banking=0.1, name='"Zoë"\n\x1b\x7f\\', sectors=[50 / 3])
    for track in (made, load(tmp_path, lines(), scale=0.1)):
        track.save(tmp_path / "one.toml")
        copy = hp.load_track(tmp_path / "one.toml")
        copy.save(tmp_path / "two.toml")
        assert copy == track
        assert np.array_equal(copy.ground.vertices, track.ground.vertices)
        assert (tmp_path / "one.toml").read_bytes() == (tmp_path / "two.toml").read_bytes()


def test_scaling_moves_everything_together():
    track, large = hp.load_track("rallycross"), hp.load_track("rallycross", scale=2)
    assert (large.length, large.climb) == pytest.approx(
        (2 * track.length, 2 * track.climb), rel=1e-4
    )
    assert large.min_width == 2 * track.min_width
    distance = np.arange(3.0, track.length, 40)
    assert (large.friction(2 * distance) == track.friction(distance)).all()
    assert large.props[0].position[:2] == tuple(2 * at for at in track.props[0].position[:2])


def test_the_command_converts_a_csv(tmp_path, capsys):
    (tmp_path / "lap.csv").write_text(lines())
    options = ["-o", tmp_path / "lap.toml", "--scale", 0.1, "--width", 2.5, "--json"]
    code, out, _ = run(capsys, tmp_path / "lap.csv", *options)
    result = json.loads(out)
    assert code == 0
    assert result["length_m"] == pytest.approx(2 * np.pi * 150, rel=1e-3)  # only 12 points
    assert (result["closed"], result["min_width_m"], result["climb_m"]) == (True, 2.5, 0)
    assert "only 2.5 m wide" in result["warnings"][0]
    assert hp.load_track(tmp_path / "lap.toml").length == result["length_m"]


def test_the_command_describes_a_built_in(capsys):
    code, out, err = run(capsys, "hillclimb")
    assert (code, err) == (0, "")
    assert "hillclimb: a stage of" in out


def test_the_command_refuses_bad_input_and_writes_nothing(tmp_path, capsys):
    code, out, err = run(capsys, "oval", "-o", tmp_path / "a.toml", "--scale", -1)
    assert (code, out) == (2, "")
    assert "scale must be" in err
    assert not list(tmp_path.iterdir())


def test_too_many_points_are_counted_without_being_parsed(tmp_path):
    never_closed = "format = 1\npoints = [\n" + "{ x = 1, y = 2 },\n" * 300_000
    with pytest.raises(hp.InputError, match="300,000 points, and the limit is 200,000"):
        load(tmp_path, never_closed, "big.toml")
