"""Sweeps on this machine: their rows, their files, and resuming."""

import csv
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

import hairpin as hp
from hairpin.cli.main import main
from hairpin.lab.sweep.api import ProgressFile, _make_job
from hairpin.lab.sweep.job import Job

SAMPLE = Path(__file__).with_name("sweep_format_1.progress")
GRID = {"body.mass": [1000, -5, 1300], "drivetrain.layout": ["fwd", "rwd"]}
ODD_NAME = '=1+1;"<b>é'


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(["sweep", *map(str, arguments)])
    return ended.value.code, *capsys.readouterr()


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    """A finished sweep in two fleets, and its progress file."""
    path = tmp_path_factory.mktemp("sweep") / "kept.progress"
    return hp.sweep(hp.load_car(), GRID, hz=60, workers=1, fleet_size=4, resume=path), path


def test_a_row_is_the_road_test_of_that_car_alone(swept):
    rows = swept[0].rows
    assert [row["status"] for row in rows] == ["ok"] * 2 + ["invalid"] * 2 + ["ok"] * 2
    assert "body.mass must be a number from" in rows[2]["note"]
    assert rows[2]["top_speed_kmh"] is None
    for row in rows[1], rows[4]:  # a fleet's last car, and one's first
        alone = hp.test_drive(hp.load_car().change({path: row[path] for path in GRID}), hz=60)
        figures = {key: value for key, value in alone.as_dict().items() if key in row}
        assert len(figures) == 11
        assert figures.items() <= row.items()


def test_a_row_is_the_time_trial_of_that_car_alone():
    track = hp.Track.from_points([(0, 0), (60, 0), (80, 30), (40, 55), (-30, 50), (-45, 15)])
    car = hp.load_car("rally")
    grid = {"body.length": [4.0, 4.6], "tyres.forward_grip": [0, 1, 0.95]}
    rows = hp.sweep(car, grid, track=track, laps=1, hz=60, workers=1).rows

    assert [row["status"] for row in rows] == ["unfinished", "ok", "ok"] * 2
    assert "no progress" in rows[0]["note"]
    # Among these six, it would start further back, and have another car's line and other whims.
    race = hp.Race(hp.World(track, hz=60), laps=1, mode="time_trial", countdown=0)
    race.add_car(car.change({path: rows[2][path] for path in grid}), driver=hp.Driver())
    race.run()
    assert rows[2]["best_lap_s"] == race.results()[0].best_lap_s != rows[1]["best_lap_s"]


def test_a_tyre_file_is_read_here_and_its_settings_are_sent(shared):
    file, car = shared / "data/tyres/Sedan_Pac02Tire.tir", hp.load_car()
    grid = {"tyres.file": [str(file)]}
    sent = _make_job(car, grid, None, 1, 0.9, 120).as_json()
    assert file.name not in sent
    assert Job.from_json(sent).spec(0).tyres == car.change({"tyres.file": file}).tyres


def test_it_resumes_past_a_torn_write_and_measures_only_the_rest(swept, tmp_path):
    whole, path = swept
    torn, shares = tmp_path / "torn.progress", []
    torn.write_bytes(path.read_bytes()[:-20])

    again = hp.sweep(hp.load_car(), GRID, hz=60, workers=1, fleet_size=1, resume=torn)
    assert (again.resumed, again.rows) == (4, whole.rows)

    finished = hp.sweep(hp.load_car(), GRID, hz=60, resume=torn, progress=shares.append)
    assert (finished.resumed, finished.rows, shares) == (6, whole.rows, [1.0])


@pytest.mark.parametrize(
    "other",
    [
        {"hz": 120},
        {"vary": GRID | {"drivetrain.layout": ["rwd", "fwd"]}},
        {"spec": hp.load_car().change({"aero.drag_area": 1})},
        {"track": hp.Track.from_points([(0, 0), (50, 0), (100, 0)], closed=False)},
    ],
)
def test_another_sweeps_progress_is_refused_and_kept(swept, other):
    before = swept[1].read_bytes()
    with pytest.raises(hp.InputError, match="different sweep"):
        hp.sweep(**{"spec": hp.load_car(), "vary": GRID, "hz": 60} | other, resume=swept[1])
    assert swept[1].read_bytes() == before


def test_a_file_of_another_kind_is_never_overwritten(tmp_path):
    (notes := tmp_path / "notes").write_text("mine")
    with pytest.raises(hp.InputError, match="not a sweep's progress file"):
        hp.sweep(hp.load_car(), GRID, resume=notes, restart=True)
    assert notes.read_text() == "mine"


def test_format_1_is_still_read(tmp_path, monkeypatch):
    path = Path(shutil.copy(SAMPLE, tmp_path))
    digest = json.loads(path.read_text().splitlines()[0])["sweep"]
    monkeypatch.setattr("hairpin.lab.sweep.api.version", lambda name: "0.1.0")
    rows = ProgressFile(path, digest).open()
    assert [rows[n]["status"] for n in sorted(rows)] == ["ok", "invalid"]  # the third is torn

    path.write_bytes(SAMPLE.read_bytes().replace(b'"invalid"', b'"ok"'))
    assert list(ProgressFile(path, digest).open()) == [0]

    monkeypatch.setattr("hairpin.lab.sweep.api.version", lambda name: "9.0")
    with pytest.raises(hp.InputError, match=r"measured by hairpin '0\.1\.0', not 9\.0"):
        ProgressFile(path, digest).open()
    path.write_bytes(SAMPLE.read_bytes().replace(b'"format": 1', b'"format": 2'))
    with pytest.raises(hp.InputError, match="format 2"):
        ProgressFile(path, digest).open()
    assert ProgressFile(path, digest).open(restart=True) == {}


def test_a_killed_command_leaves_no_workers_and_resumes(capsys, tmp_path):
    table, kept = tmp_path / "t.csv", tmp_path / "t.progress"
    names = f"name={ODD_NAME},May 5"
    options = ["--vary", names, "--car", "kart", "--hz", "30", "-o", table, "--workers", "1"]
    command = [sys.executable, "-m", "hairpin", "sweep", *options, "--fleet-size", "1"]
    with subprocess.Popen(command) as process:
        while not (kept.exists() and kept.read_bytes().endswith(b'"}}')):
            assert process.poll() is None
            time.sleep(0.01)
        workers = psutil.Process(process.pid).children()
        process.kill()
    assert workers
    deadline = time.monotonic() + 30
    while any(map(is_working, workers)):
        assert time.monotonic() < deadline
        time.sleep(0.01)

    code, out, _ = run(capsys, *options, "--json")

    result = json.loads(out)
    assert code == 0
    assert result["resumed"] >= 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["t.csv", "t.html"]
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["name"] for row in rows] == [f"'{ODD_NAME}", "'May 5"]
    assert {float(row["top_speed_kmh"]) for row in rows} == {result["rows"][0]["top_speed_kmh"]}
    assert "<b>é" not in (tmp_path / "t.html").read_text(encoding="utf-8")


def is_working(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--vary body.mass", "PATH=FIRST:LAST:COUNT"),
        ("--vary body.mass=900:1500", "a range is FIRST:LAST:COUNT"),
        ("--vary body.mass=900,5:1500:3", "a range is FIRST:LAST:COUNT"),
        ("--vary body.mass=900,,1000", "a value is missing"),
        ("--vary body.mass=900,900", "must all differ"),
        ("--vary body.mass=1e999", "must be finite"),
        ("--vary body.mass=900 --vary body.mass=950", "twice"),
        ("--vary body.mas=900,1000", "did you mean 'mass'"),
        ("--vary body.mass=1:2:1000 --vary aero.drag_area=1:2:101", "at most 100,000"),
        ("--vary tyres.file=missing.tir", "no such file"),
        ("--vary body.mass=900 --workers 0", "workers must be"),
        ("--vary body.mass=900 --cluster=", "scheduler's address"),
        ("--vary body.mass=900 -o t.xlsx", "must end in .csv"),
        ("--vary body.mass=900 --report sweep.csv", "would overwrite"),
        ("--vary body.mass=900 -o nowhere/t.csv", "can't be written"),
    ],
)
def test_bad_input_is_refused_before_any_work(capsys, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    code, out, err = run(capsys, *options.split())
    assert (code, out) == (2, "")
    assert message in err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("shape", "kind", "traces"),
    [((3,), "scatter", 1), ((2, 4), "scatter", 2), ((2, 5, 3), "scatter", 6),
     ((11, 12), "heatmap", 1), ((2, 2, 2, 3), "scatter", 4)],
)  # fmt: skip
def test_the_chart_suits_the_grid(swept, tmp_path, shape, kind, traces):
    vary = {f"setting{n}": list(range(count, 0, -1)) for n, count in enumerate(shape)}
    longest = f"setting{np.argmax(shape)}"
    rows = []
    for places in np.ndindex(shape):
        chosen = {path: vary[path][n] for path, n in zip(vary, places, strict=True)}
        rows.append(chosen | swept[0].rows[0] | {"zero_to_100_kmh_s": 10 * chosen[longest]})
    hp.Sweep("Made up", vary, rows, 0, swept[0].figures).save_report(tmp_path / "s.html")

    text = (tmp_path / "s.html").read_text(encoding="utf-8")
    data = json.loads(text.split('application/json">')[1].split("</script>")[0])["data"]
    assert [trace["type"] for trace in data] == [kind] * traces
    drawn = data[0]["z"][0] if kind == "heatmap" else data[0]["y"]
    along = vary[longest] if len(shape) == 4 else data[0]["x"]
    assert drawn == [10 * value for value in along]
