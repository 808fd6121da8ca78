import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from recording import disk_full_at, new_race, ring

import hairpin as hp

ROADSTER = hp.load_car("roadster")


def pursuit(speed):
    """A driver that is not the computer's own."""

    def drive(senses):
        car = senses.car
        x, y = senses.ahead(10)
        turn = np.arctan2(y, x)
        return {"throttle": speed - car.speed, "steer_angle": turn / 2}

    return drive


def drive_laps(laps, speed=13, name="Me", meddle=lambda race: None):
    race = hp.Race(hp.World(ring(), hz=30), laps=1, countdown=0)
    race.add_car(ROADSTER, name=name, driver=pursuit(speed))
    with laps.watch(race) as keeper:
        race.run(5)
        meddle(race)
        race.run()
    return race.results()[0], keeper.kept


def test_the_best_lap_and_its_ghost_are_kept():
    laps, race, path = hp.BestLaps(), new_race(("Ada",), laps=3, mode="time_trial"), {}
    assert (laps.best(ring(), ROADSTER), laps.path.exists()) == (None, False)
    laps.watch(race)
    race.on_step(lambda race, events: path.update({race.time: race.cars[0].position}))
    lap = [event for event in race.run() if event.kind == "lap" and event.best][-1]

    best = hp.BestLaps().best(ring(), ROADSTER)
    assert laps.path == Path(os.environ["HAIRPIN_DATA"], "best-laps.sqlite")
    assert (best.name, best.lap_time) == ("Computer", lap.lap_time)
    start = lap.time - lap.lap_time
    for time in [time for time in path if start + 0.1 < time < lap.time - 0.1][::37]:
        # The lap's start is known to half a millisecond, in which the car goes a centimetre.
        assert best.ghost.pose(time - start).position == pytest.approx(path[time], abs=0.015)
        distance = ring().locate(path[time]).distance
        assert best.ghost.time_at(distance) == pytest.approx(time - start, abs=0.002)
    for time in (-5, 1e3):
        assert (
            np.sin(ring().locate(best.ghost.pose(time).position).distance / ring().length * np.pi)
            < 1e-3
        )


def test_each_driver_keeps_only_their_fastest():
    laps = hp.BestLaps()
    name = "Bobby'); DROP TABLE best_laps;--"
    runs = [drive_laps(laps, *run) for run in ((12, "Me"), (14, "Me"), (13, "Me"), (13, name))]
    assert [len(kept) for _, kept in runs] == [1, 1, 0, 1]
    assert [(lap.name, lap.lap_time) for lap in laps.table(ring(), ROADSTER)] == [
        ("Me", runs[1][0].best_lap_s),
        (name, runs[3][0].best_lap_s),
    ]
    assert laps.best(ring(), ROADSTER, name) == runs[3][1][0]
    laps.forget(ring(), ROADSTER, "Me")
    assert laps.best(ring(), ROADSTER).name == name


def test_tracks_and_cars_are_known_by_their_settings_not_their_names(tmp_path):
    laps = hp.BestLaps()
    drive_laps(laps)
    ring().change({"name": "renamed"}).save(tmp_path / "t.toml")
    ROADSTER.change({"name": "renamed"}).save(tmp_path / "c.toml")
    assert laps.best(hp.load_track(tmp_path / "t.toml"), hp.load_car(tmp_path / "c.toml"))
    assert laps.best(ring(), ROADSTER.change({"body.mass": 900})) is None
    assert laps.best(ring().change({"reverse": True}), ROADSTER) is None


def rewind(race):
    saved = race.snapshot()
    race.run(1)
    race.restore(saved)


def tune_and_back(race):
    for grip in (1.2, ROADSTER.tyres.lateral_grip):
        race.cars[0].change({"tyres.lateral_grip": grip})
        race.run(1)


@pytest.mark.parametrize("meddle", [lambda race: race.rescue(0), rewind, tune_and_back])
def test_a_lap_that_was_void_or_meddled_with_does_not_count(meddle):
    result, kept = drive_laps(hp.BestLaps(), meddle=meddle)
    assert (result.status, kept, hp.BestLaps().table(ring(), ROADSTER)) == ("finished", [], [])


def test_laps_under_easier_conditions_are_refused():
    with pytest.raises(hp.InputError, match="track_margin"):
        hp.BestLaps().watch(new_race(track_margin=10))


def test_games_may_write_at_once(tmp_path):
    """Each drives its laps first, so that all the writes, and making the file, come together."""
    script = """
import sys, hairpin as hp, recording
laps, race = hp.BestLaps(sys.argv[1] + sys.argv[2]), recording.new_race(["Ada"], laps=1)
laps.watch(race), race.run()
track, spec = race.track, race.cars[0].spec
ghost, shared, game = laps.best(track, spec).ghost, hp.BestLaps(sys.argv[1]), int(sys.argv[2])
print(flush=True), input()
for n in range(30):
    shared._offer(track, spec, "Both", 100 - n - game / 10, ghost)
    shared._offer(track, spec, f"{game} {n}", 200, ghost)
    assert shared.best(track, spec).lap_time <= 100 - n
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": environment}
    command = [sys.executable, "-c", script, tmp_path / "laps"]
    games = [subprocess.Popen([*command, game], **options) for game in "01"]
    for game in games:
        game.stdout.readline()
    for game in games:
        os.write(game.stdin.fileno(), b"\n")
    for game in games:
        game.communicate()
    assert [game.returncode for game in games] == [0, 0]
    table = hp.BestLaps(tmp_path / "laps").table(ring(), ROADSTER)
    assert (len(table), table[0].name, table[0].lap_time) == (61, "Both", 70.9)


def run_sql(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute(sql)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("my notes\n" * 50), "file is not a database"),
        (lambda path: run_sql(path, "PRAGMA user_version = 2"), "format 2.*upgrade hairpin"),
        (lambda path: run_sql(path, "PRAGMA application_id = 7"), "does not hold hairpin's"),
    ],
)
def test_a_file_that_is_not_ours_is_left_alone_and_the_race_goes_on(spoil, message, caplog):
    laps = hp.BestLaps()
    drive_laps(laps, 12)
    spoil(laps.path)
    before = laps.path.read_bytes()
    result, kept = drive_laps(laps, 14)
    assert (result.status, kept, laps.path.read_bytes()) == ("finished", [], before)
    assert "a best lap was not kept" in caplog.text
    with pytest.raises(hp.InputError, match=message):
        laps.best(ring(), ROADSTER)


def test_a_damaged_ghost_is_reported():
    laps = hp.BestLaps()
    drive_laps(laps)
    run_sql(laps.path, "UPDATE best_laps SET ghost = substr(ghost, 1, length(ghost) - 99)")
    with pytest.raises(hp.InputError, match="a lap of 'ring' in 'roadster' is damaged"):
        laps.best(ring(), ROADSTER)


def test_a_full_disk_loses_no_lap_that_was_stored(caplog):
    laps = hp.BestLaps()
    _, kept = drive_laps(laps, 12)
    with disk_full_at(laps.path.stat().st_size):
        drive_laps(laps, 14, name="You")
    assert "the best laps can't be written" in caplog.text
    assert laps.table(ring(), ROADSTER) == kept
