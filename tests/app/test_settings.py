"""Remembered settings: they come back whole, and a bad file costs nothing but a message."""

import os
import tomllib
from pathlib import Path

import pytest

import hairpin as hp
from hairpin.app.settings import Settings, settings_path

SAMPLE = Path(__file__).with_name("settings_format_1.toml")  # frozen, as each format's is


def opened(content):
    settings_path().write_bytes(content)
    return Settings.load()


def assert_holds(found, stored):
    for name, value in stored.items():
        if isinstance(value, dict):
            assert_holds(found[name], value)
        else:
            assert found[name] == value, name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("number", [1, 2])
def test_a_file_of_each_format_opens_whole_and_is_saved_whole(encoding, number):
    sample = SAMPLE.with_name(f"settings_format_{number}.toml")
    text = sample.read_text("utf-8")
    stored = tomllib.loads(text)
    assert stored.pop("format") == number

    settings = opened(text.replace("\n", "\r\n").encode(encoding))
    assert settings.problem is None
    assert_holds(settings.model_dump(mode="json"), stored)
    assert settings.save() is None
    assert_holds(tomllib.loads(settings_path().read_text("utf-8")), stored)


def test_the_first_run_makes_the_folder_and_the_next_remembers(tmp_path, monkeypatch):
    monkeypatch.setenv("HAIRPIN_DATA", str(tmp_path / "not" / "there"))
    first = Settings.load()
    assert (first.problem, first.units) == (None, "km/h")
    first.units, first.track = "mph", 'C:\\tracks\\"new".csv'
    first.keys = first.keys.rebound("reset", "u")
    assert first.save() is None
    assert Settings.load().model_dump() == first.model_dump()


def test_a_short_file_written_by_hand_takes_the_defaults_for_the_rest():
    settings = opened(b'format = 1\n[keys]\nthrottle = "I"\n')
    assert (settings.keys.throttle, settings.keys.brake, settings.laps) == (("i",), ("down",), 3)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "format = 2"),
        (b'format = 1\ncar = "road', "not valid TOML"),
        (bytes(range(256)), "not a text file"),
        (b"format = 3", "upgrade hairpin"),
        (b"format = 1\nvolume = 11", "volume must be a number from 0 to 1, not 11"),
        (b"format = 1\nvolum = 1", "did you mean 'volume'"),
        (b'format = 1\n[keys]\nbrake = ["spase"]', "keys.brake: there is no key 'spase'"),
        (b"format = 1\nkeys = 3", "keys: must be a table"),
    ],
    ids=["empty", "cut short", "binary", "newer", "range", "name", "key", "table"],
)
def test_a_bad_file_gives_one_message_and_is_kept_aside(content, cause):
    settings = opened(content)
    assert cause in settings.problem
    assert "settings-kept-1.toml" in settings.problem
    assert settings.model_dump() == Settings().model_dump()

    assert settings.save() is None
    assert Settings.load().problem is None
    assert settings_path().with_name("settings-kept-1.toml").read_bytes() == content


def test_a_second_bad_file_does_not_replace_the_first():
    opened(b"one")
    opened(b"two")
    assert [path.read_text() for path in sorted(settings_path().parent.iterdir())] == ["one", "two"]


def refuse(*arguments):
    raise OSError(28, "No space left on device")


def test_a_bad_file_that_cannot_be_moved_is_never_written_over(monkeypatch):
    monkeypatch.setattr(Path, "rename", refuse)
    settings = opened(b"precious")
    settings.save()
    assert "Nothing will be remembered" in settings.problem
    assert settings_path().read_text() == "precious"


def test_a_save_that_fails_keeps_the_old_file_and_says_so_once(monkeypatch):
    settings = opened(SAMPLE.read_bytes())
    settings.laps = 1
    monkeypatch.setattr(os, "fsync", refuse)
    assert "No space left" in settings.save()
    assert settings.save() is None
    assert list(settings_path().parent.iterdir()) == [settings_path()]
    assert settings_path().read_bytes() == SAMPLE.read_bytes()


def test_a_value_that_could_not_be_read_back_is_refused():
    settings = Settings()
    with pytest.raises(hp.InputError, match="skill must be a number from 0 to 1"):
        settings.skill = 2
    assert settings.skill == 0.7


def test_the_manuals_example_opens():
    manual = (Path(__file__).parents[2] / "docs" / "controls.md").read_text("utf-8")
    settings = opened(manual.split("```toml")[1].split("```")[0].encode())
    assert (settings.problem, settings.keys.handbrake) == (None, ("lshift", "kp_0"))
