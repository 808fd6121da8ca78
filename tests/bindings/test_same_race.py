"""One race gives Numba's hash and results from each export's own example."""

import json
import sys

import pytest
from exported import RACE, export, play_in_chromium, run

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    command = "-m", "hairpin", "race", *RACE, "--no-best-laps", "--json"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HAIRPIN_CORE", "numba")
        race = json.loads(run(sys.executable, *command, folder=tmp_path_factory.mktemp("race")))
    assert [row["status"] for row in race["results"]] == ["finished"] * 8
    return {"state_hash": race["state_hash"], "results": race["results"]}


@pytest.mark.parametrize(
    ("language", "command"),
    [("c", "make -s run"), ("csharp", "dotnet run"), ("js", "node example.mjs")],
)
def test_the_example(tmp_path, expected, language, command):
    folder = export(language, tmp_path / "my gäme")
    printed = json.loads(run(*command.split(), folder=folder))
    assert {name: printed[name] for name in expected} == expected


def test_the_racer_in_chromium(tmp_path, expected):
    assert play_in_chromium(export("js", tmp_path), "?bot=1") == expected
