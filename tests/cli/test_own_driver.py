"""`hairpin race --driver`, and the drivers in examples/."""

import json
from pathlib import Path

import pytest

import hairpin as hp
from hairpin.cli.main import main

EXAMPLES = Path(__file__).parents[2] / "examples/drivers"


def race(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(["race", "--laps", "1", "--hz", "30", *map(str, arguments)])
    return ended.value.code, *capsys.readouterr()


def test_the_example_laps_the_circuit_on_rays_alone(capsys):
    _, out, _ = race(capsys, "--cars", 2, "--driver", EXAMPLES / "rays.py", "--json")
    (row,) = [row for row in json.loads(out)["results"] if row["name"] == "rays"]
    assert (row["status"], row["rescues"], row["contacts"]) == ("finished", 0, 0)
    assert row["off_track_s"] == 0


def test_the_example_that_looks_ahead_goes_round_a_parked_car():
    contest, spec = hp.Race(hp.World(hp.load_track("oval"), hz=30)), hp.load_car("roadster")
    contest.add_car(spec, driver=hp.load_driver(EXAMPLES / "look_ahead.py"))
    contest.world.add_car(spec, contest.track.point(50), heading=contest.track.heading(50))
    contest.run(14)
    (row,) = contest.results()
    assert (row.contacts, row.off_track_s, row.rescues) == (0, 0, 0)
    assert row.distance_m > 70


def test_drivers_that_fail_retire_with_their_line_and_the_race_goes_on(capsys, caplog, tmp_path):
    failures = {
        "return 1 / 0": "line 4: ZeroDivisionError",
        "return senses.sped": "line 4: AttributeError",
        "raise SystemExit": "line 4: a driver can't exit",
        "return senses.rays(0, to='sky')": "line 4: to must be",
        "return {'steer': float('nan')}": "line 2: steer must be",
        "return {'throtle': 1}": "line 2: 'throtle' is not a control: did you mean 'throttle'",
        "return 0.5": "line 2: a driver must return a dict",
    }
    options = []
    for n, line in enumerate(failures):
        path = tmp_path / f"d{n}.py"
        path.write_text(f"print('loading')\ndef drive(senses):\n    print('driving')\n    {line}\n")
        options += ["--driver", path]
    code, out, err = race(capsys, "oval", *options, "--json")
    winner, *others = json.loads(out)["results"]
    assert (code, winner["status"], winner["reason"]) == (0, "finished", None)
    assert err.count("loading") == err.count("driving") == len(failures)
    reasons = {row["name"]: row["reason"] for row in others if row["status"] == "retired"}
    for n, expected in enumerate(failures.values()):
        assert f"d{n}.py, {expected}" in reasons[f"d{n}"]
    assert "return 1 / 0" in caplog.text


def test_one_file_drives_two_cars_with_their_own_variables_and_names(capsys, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("seen = []\ndef drive(s):\n    seen.append(1)\n    raise KeyError(len(seen))")
    _, out, _ = race(capsys, "oval", "--cars", 2, "--driver", path, "--driver", path)
    assert "mine retired: mine.py, line 4: KeyError: 1" in out
    assert "mine 2 retired: mine.py, line 4: KeyError: 1" in out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "mine.py"),
        ("x = 1\ndef drive(senses)\n", "mine.py, line 2: SyntaxError"),
        ("import no_such_module", "mine.py, line 1: ModuleNotFoundError"),
        ("raise SystemExit(0)", "can't exit"),
        ("def steer(senses): pass", "def drive"),
        ("async def drive(senses): pass", "def drive"),
        ("def drive(): pass", "senses"),
        ("drive = 3", "senses"),
    ],
)
def test_a_file_that_does_not_load_is_refused(tmp_path, text, message):
    if text:
        (tmp_path / "mine.py").write_text(text)
    with pytest.raises(hp.InputError, match=message):
        hp.load_driver(tmp_path / "mine.py")


def test_no_output_overwrites_a_driver_and_every_driver_needs_a_car(capsys, tmp_path):
    path, text = tmp_path / "mine", "def drive(senses): pass"
    path.write_text(text)
    code, _, err = race(capsys, "oval", "--driver", path, "--replay", path)
    assert (code, "would overwrite" in err, path.read_text()) == (2, True, text)
    code, _, err = race(capsys, "oval", "--cars", 1, "--driver", path, "--driver", path)
    assert (code, "--cars" in err) == (2, True)
