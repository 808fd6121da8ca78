import json
import re

import numpy as np
import pytest
from browser import open_page
from recording import new_race, ring

import hairpin as hp
from hairpin.cli.main import main

NAMES = ("<img src=x onerror=f()>", "</script><b>Bo</b>", "Zoë & %{y}")


def report_of(race, folder, seconds=None):
    with hp.record_replay(race, folder / "race.replay"):
        race.run(seconds)
    hp.save_race_report(hp.load_replay(folder / "race.replay"), folder / "race.html")
    return folder / "race.html"


def charts_in(page):
    found = re.findall(
        r'<figcaption>(.*?)<.*?<script type="application/json">(.*?)</script>',
        page.read_text("utf-8"),
    )
    return {title.split(":")[0]: json.loads(data)["data"] for title, data in found}


@pytest.fixture(scope="module")
def raced(tmp_path_factory):
    race = new_race(NAMES, ("truck", "roadster", "rally"))
    return race, report_of(race, tmp_path_factory.mktemp("report"))


def test_the_page_works_in_a_browser_and_names_stay_text(raced):
    race, page = raced
    shown = open_page(page)
    assert len(shown.marks) == 5
    assert (shown.tags["img"], shown.tags["b"]) == (0, 0)
    for row in race.results():
        assert shown.texts.count(row.name) >= 5  # two tables and three legends
        assert hp.format_time(row.total_s) in shown.texts


def test_the_charts_agree_with_the_results(raced):
    race, page = raced
    charts, results = charts_in(page), race.results()
    for row, line in zip(results, charts["Lap chart"], strict=True):
        assert (line["y"][0], line["x"][-1]) == (row.car + 1, row.laps)
        assert row.penalty_s or line["y"][-1] == row.rank
    best = sorted(row.best_lap_s for row in results)
    deltas = [line["y"][-1] for line in charts["Delta to the fastest lap"]]
    assert deltas == pytest.approx(np.subtract(best, best[0]), abs=1e-3)
    # The line that a car takes is within a few metres of the centre line, whose radius is 45 m.
    for lap_time, line in zip(best, charts["Speed"], strict=True):
        speeds = np.array(line["y"], float) / 3.6
        assert ring().length * np.nanmean(1 / speeds) == pytest.approx(lap_time, rel=0.15)
    assert np.nanmedian(np.array(charts["g-g diagram"][0]["x"], float)) < -0.3  # it turns left


@pytest.mark.parametrize(
    ("rules", "seconds", "says"),
    [
        ({}, 0.01, "No whole lap was recorded"),
        ({}, 8, "No whole lap was recorded"),
        ({"mode": "time_trial", "laps": None}, 45, "Time trial: ring"),
        ({"names": [f"Car {n}" for n in range(12)], "laps": 1}, None, "best 10 of the 12"),
    ],
)
def test_other_kinds_of_race(tmp_path, rules, seconds, says):
    page = report_of(new_race(**rules), tmp_path, seconds)
    assert says in page.read_text("utf-8")
    assert {"Lap chart", "Speed", "g-g diagram"} <= charts_in(page).keys()


def test_a_replay_that_was_cut_off(raced, tmp_path):
    data = raced[1].with_suffix(".replay").read_bytes()
    (tmp_path / "cut").write_bytes(data[: len(data) * 3 // 4])
    hp.save_race_report(hp.load_replay(tmp_path / "cut"), tmp_path / "cut.html")
    assert all(
        text in (tmp_path / "cut.html").read_text("utf-8") for text in ("cut off", ">running<")
    )


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(["race", *map(str, arguments)])
    return ended.value.code, *capsys.readouterr()


def test_the_command_writes_all_its_records(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ring().save("ring.toml")
    race = ["ring.toml", "--cars", 2, "--laps", 1, "--json"]
    code, plain, _ = command(capsys, *race, "--no-best-laps", "--report", "alone.html")
    assert (code, hp.BestLaps().path.exists()) == (0, False)
    files = ["--replay", "r", "--report", "r.html", "--telemetry", "r.npz"]
    assert command(capsys, *race, *files)[:2] == (0, plain)

    results = json.loads(plain)["results"]
    assert [vars(row) | {"reason": None} for row in hp.load_replay("r").results()] == results
    assert charts_in(tmp_path / "r.html") == charts_in(tmp_path / "alone.html")
    with np.load("r.npz") as arrays:
        assert set(arrays["name"]) == {"Car 1", "Car 2"}
    best = hp.BestLaps().best(ring(), hp.load_car("roadster"))
    assert best.lap_time == min(row["best_lap_s"] for row in results)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--cars", 0], "--cars must be"),
        (["--telemetry", "t.xlsx"], "must end in .csv"),
        (["--report", "missing/r.html"], "r.html: can't be written"),
        (["--report", "old"], "--report would overwrite --replay"),
        (["--report", "ring.toml"], "--report would overwrite an input"),
    ],
)
def test_the_command_refuses_before_it_races(capsys, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    ring().save("ring.toml")
    (tmp_path / "old").write_text("the old one")
    code, out, err = command(capsys, "ring.toml", "--replay", "old", *arguments)
    assert (code, out, (tmp_path / "old").read_text()) == (2, "", "the old one")
    assert message in err
    assert len(list(tmp_path.iterdir())) == 2
