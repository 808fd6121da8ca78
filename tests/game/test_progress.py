"""A game's saved progress."""

import json
import math
from pathlib import Path

import pytest
from playing import Player, write_game

import hairpin as hp
from hairpin.game.app.game_file import game_id
from hairpin.util.files.user_folders import data_folder

SAMPLE = Path(__file__).with_name("progress_format_1.json")
COUNTING = """
    app.progress["runs"] = app.progress.get("runs", 0) + 1
    await app.message(app.progress["runs"])
"""


def counting_game(folder, body=COUNTING):
    script = write_game(folder, body)
    script.write_text(script.read_text() + 'GAME_ID = "my/cup"\n')
    stored = data_folder() / "games" / "progress-my_cup.json"
    stored.parent.mkdir(exist_ok=True)
    return script, stored


def run_once(script):
    player = Player.of(script)
    player.runner.close()
    return player


def told(player):
    return " ".join(notice.text for seen in player.seen for notice in seen.notices)


def test_each_game_has_its_own_and_finds_it_again(tmp_path):
    scripts = []
    for name in "one", "two":
        (tmp_path / name).mkdir()
        scripts.append(write_game(tmp_path / name, COUNTING))
    titles = [run_once(scripts[n]).display.dialog.title for n in (0, 0, 1, 0)]
    assert titles == ["1", "2", "1", "3"]


def test_a_change_within_a_value_is_saved_without_a_close(tmp_path):
    body = (
        'app.progress["a"] = []\nawait app.wait(2)\napp.progress["a"].append(7)\nawait app.wait(9)'
    )
    script, stored = counting_game(tmp_path, body)
    Player.of(script).wait(3.5)
    assert json.loads(stored.read_text())["progress"] == {"a": [7]}


def test_the_stored_sample_opens(tmp_path):
    script, stored = counting_game(tmp_path)
    stored.write_bytes(SAMPLE.read_bytes())
    progress = run_once(script).app.progress
    assert (progress["name"], progress["best"]) == ("Zoë", {"oval": 41.25, "desert": math.inf})
    standings = hp.Championship.from_data(progress["cup"]).standings()
    assert [(row.name, row.points) for row in standings] == [("Rival", 16), ("You", 10)]


@pytest.mark.parametrize("damage", [b"", b'{"format": 1, "progress": {"ru', b"[1]", b"\0\xff" * 9])
def test_a_damaged_file_is_set_aside(tmp_path, damage):
    script, stored = counting_game(tmp_path)
    for _ in range(2):
        stored.write_bytes(damage)
        assert "damaged" in told(run_once(script))
    assert [path.read_bytes() for path in stored.parent.glob("*.damaged-*")] == [damage] * 2
    assert run_once(script).display.dialog.title == "2"


def test_a_newer_file_is_left_as_it_is(tmp_path):
    script, stored = counting_game(tmp_path)
    stored.write_text('{"format": 2}')
    assert "newer" in told(run_once(script))
    assert stored.read_text() == '{"format": 2}'


def test_a_failure_to_save_is_told_once_and_the_game_goes_on(tmp_path):
    script, stored = counting_game(tmp_path)
    stored.parent.rmdir()
    stored.parent.write_text("in the way")
    player = Player.of(script)
    assert player.wait(4).dialog.title == "1"
    assert told(player).count("has not been saved") == 1


def test_exiting_ends_the_game_and_a_reason_for_it_is_shown(tmp_path):
    script, _ = counting_game(tmp_path, "raise SystemExit")
    assert Player.of(script).display.over
    script, _ = counting_game(tmp_path, 'raise SystemExit("no karts")')
    assert "no karts" in Player.of(script).display.error.message


def test_an_error_loses_nothing(tmp_path):
    script, stored = counting_game(tmp_path, 'app.progress["coins"] = 5\n1 / 0')
    assert "ZeroDivisionError" in Player.of(script).display.error.message
    assert json.loads(stored.read_text())["progress"] == {"coins": 5}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('app.progress["cup"] = hp.Championship()', "give its to_data()"),
        ('app.progress["best"] = {1: 2.0}', "keys of app.progress['best'] must be text"),
        ('app.progress["unlocked"].append({1})', "app.progress['unlocked'][2] can hold"),
        ('app.progress["big"] = "x" * 2_000_000', "over the limit of 1 MB"),
    ],
)
def test_what_cannot_be_saved_is_refused_and_the_file_stays(tmp_path, body, message):
    script, stored = counting_game(tmp_path, body)
    stored.write_bytes(SAMPLE.read_bytes())
    assert message in Player.of(script).display.error.message
    assert stored.read_bytes() == SAMPLE.read_bytes()


def test_a_bot_neither_reads_nor_writes_it(tmp_path):
    script, stored = counting_game(tmp_path, f"    assert not app.progress{COUNTING}")
    stored.write_bytes(SAMPLE.read_bytes())
    assert hp.run_game(script).ended == "finished"
    assert stored.read_bytes() == SAMPLE.read_bytes()


@pytest.mark.parametrize("call", ['setdefault("won", set())', "update(lives=3, won=set())"])
def test_a_refused_value_does_not_cost_the_changes_before_it(tmp_path, call):
    script, stored = counting_game(tmp_path, f'app.progress["coins"] = 5\napp.progress.{call}')
    assert "app.progress['won'] can hold" in Player.of(script).display.error.message
    assert json.loads(stored.read_text())["progress"] == {"coins": 5}


def test_a_game_id_may_be_annotated_but_not_computed(tmp_path):
    (script := tmp_path / "game.py").write_text('GAME_ID: Final = "cup"')
    assert game_id(script) == "cup"
    script.write_text("GAME_ID: str = NAME.lower()")
    with pytest.raises(hp.InputError, match="GAME_ID must be"):
        game_id(script)
