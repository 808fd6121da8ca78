"""A game that plays itself through, with no window."""

import json
import textwrap

import pytest
from playing import PRELUDE, write_game
from typer.testing import CliRunner

import hairpin as hp
from hairpin.cli.app import app

HEATS = 'for heat in 1, 2:\n    await app.message("Ready?")\n    await app.race(sprint(0)[0])'


def test_the_json_has_each_race_as_it_would_run_alone(tmp_path):
    body = """
        print("not for standard output")
        for rivals in await app.menu("Cup", {"Short": [0, 2], "Never": None}):
            await app.race(sprint(rivals)[0], on_frame=lambda: None)
    """
    done = CliRunner().invoke(app, ["run", str(write_game(tmp_path, body)), "--bot", "--json"])
    played = json.loads(done.stdout)
    assert (played["ended"], [len(race["results"]) for race in played["races"]]) == (
        "finished",
        [1, 3],
    )

    names = {}
    exec(PRELUDE.replace('name="You"', 'name="You", driver=hp.Driver()'), names)
    race, _ = names["sprint"](2)
    race.run()
    assert played["races"][1]["state_hash"] == race.world.state_hash()
    assert played["races"][1]["results"] == list(map(vars, race.results()))


@pytest.mark.parametrize(
    ("body", "races", "ended"),
    [
        (
            'await app.message("Intro")\nwhile await app.menu("Title", {"Play": 1, "Quit": 0}):\n'
            "    await app.race(sprint(0)[0])\n    await app.race(sprint(0)[0])",
            2,
            "looped",
        ),
        (HEATS, 2, "finished"),
        (
            f'while True:\n    await app.message("Title")\n{textwrap.indent(HEATS, "    ")}',
            2,
            "looped",
        ),
        ('while True:\n    await app.menu("Title", ["Help"])', 0, "looped"),
        ("while True:\n    await app.wait(5)", 0, "limit"),
        ('await app.race(sprint(0)[0])\napp.quit()\nawait app.message("Never")', 1, "finished"),
    ],
)
def test_it_always_ends(tmp_path, body, races, ended):
    played = hp.run_game(write_game(tmp_path, body))
    assert (len(played.races), played.ended) == (races, ended)


def test_a_question_before_each_race_is_no_loop_and_a_race_with_no_laps_is_timed(tmp_path):
    body = """
        await app.menu("Which car?", ["kart"])
        await app.race(sprint(0)[0])
        await app.menu("Which car?", ["kart"])
        race = hp.Race(hp.World(hp.load_track("oval")), laps=None, countdown=0)
        await app.race(race, race.add_car(hp.load_car("kart")))
    """
    played = hp.run_game(write_game(tmp_path, body), seconds=10)
    assert [(race.track, race.laps) for race in played.races] == [("sprint", 1), ("oval", None)]
    assert 10 <= played.races[1].simulated_s <= 15


def test_an_error_is_raised_with_its_line(tmp_path):
    script = write_game(tmp_path, 'hp.load_car("gone.toml")')
    with pytest.raises(hp.InputError, match=r"game.py, line \d+: gone.toml: no such file"):
        hp.run_game(script)
    with pytest.raises(hp.InputError, match="run_game"):
        hp.run_script(script)


def test_what_is_not_plain_in_one_of_the_states_lists_is_told_with_no_snapshot(tmp_path):
    body = """
        race, me = sprint(0)
        race.state["hit"] = []
        await app.race(race, me, on_frame=lambda: race.state["hit"].append(me))
    """
    with pytest.raises(hp.InputError, match=r"state\['hit'\]\[0\] has <Car"):
        hp.run_game(write_game(tmp_path, body))
