import json
import signal
import subprocess
import sys

import pytest

from hairpin.cli.main import main


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(["race", *map(str, arguments)])
    return ended.value.code, *capsys.readouterr()


def test_eight_cars_race_round_monza(capsys, shared):
    monza = shared / "data/tracks/tum/Monza.csv"
    code, out, _ = run(capsys, monza, "--cars", 8, "--laps", 2, "--json")
    report = json.loads(out)
    results = report["results"]
    assert code == 0
    assert [(row["status"], row["laps"], row["rescues"]) for row in results] == [
        ("finished", 2, 0)
    ] * 8
    totals = [row["total_s"] for row in results]
    assert totals == sorted(totals)
    assert totals[-1] < report["simulated_s"]
    for row in results:
        assert sum(row["lap_times_s"]) == pytest.approx(row["total_s"])
        assert (row["best_lap_s"], row["off_track_s"]) == (min(row["lap_times_s"]), 0)


def test_the_same_seed_gives_the_same_race(capsys):
    first, again, other = (
        run(capsys, "oval", "--cars", 2, "--laps", 1, "--json", "--seed", seed)
        for seed in (5, 5, 6)
    )
    assert first[1] == again[1]
    assert json.loads(first[1])["state_hash"] != json.loads(other[1])["state_hash"]


def test_the_table_has_a_row_for_each_car(capsys):
    code, out, _ = run(capsys, "--cars", 3, "--laps", 1, "--car", "arcade")
    title, _, headings, _, *rows = out.splitlines()
    assert code == 0
    assert title.startswith("circuit, 1 lap of")
    assert headings.split()[:2] == ["Pos", "Driver"]
    assert [row.split()[0] for row in rows] == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cirquit"], "did you mean 'circuit'"),
        (["--car", "missing.toml"], "missing.toml"),
        (["--cars", 0], "--cars must be a whole number from 1"),
        (["--laps", -1], "--laps must be"),
        (["--hz", "nan"], "--hz must be a finite number from 30 to 2000"),
        (["--seed", -1], "--seed must be"),
    ],
)
def test_bad_input_gets_one_line_and_exit_2(capsys, arguments, message):
    code, out, err = run(capsys, *arguments, "--json")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_ctrl_c_ends_a_race_quietly():
    script = f"""
import signal
import hairpin as hp
from hairpin.cli.main import main
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
hp.Race.standings = lambda race: signal.raise_signal({signal.SIGINT.value})
main(["race", "oval", "--json"])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (130, "")
    assert "Traceback" not in done.stderr
