"""This machine's platform wheel, in a fresh environment outside the checkout. It needs `uv`."""

import json
import os
import subprocess
import sys

import pytest

from hairpin.jit.prebuilt import this_target

pytestmark = pytest.mark.slow

RACE = "race", "--cars", "4", "--laps", "1", "--json"
# As the `hairpin` command, but its last line lists the libraries that were imported.
WATCHED = """
import atexit, sys
from hairpin.cli.main import main
slow = {"numba", "llvmlite", "scipy", "shapely", "trimesh", "pyarrow", "plotly", "chardet"}
atexit.register(lambda: print("imported:", *sorted(slow & set(sys.modules)), file=sys.stderr))
main(sys.argv[1:])
"""
BESIDE_THE_ROAD = """
import sys, hairpin as hp
track = hp.load_track("oval")
print(track.locate(track.point(50.0, track.widths(50.0)[0] + 1)).on_road, "numba" in sys.modules)
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    hairpin = sys.executable, "-m", "hairpin"
    built = run(*hairpin, "wheels", "--for", this_target(), "-o", folder / "dist", "--json")
    assert len(json.loads(built.stdout)["wheels"]) == 2
    run("uv", "venv", "--python", sys.executable, "env", cwd=folder)
    # Given both, the installer must choose the platform wheel by its tags.
    install = "uv", "pip", "install", "--python", "env", "--link-mode", "copy"
    run(*install, "--no-index", "--no-deps", "--find-links", "dist", "hairpin", cwd=folder)
    run(*install, "--find-links", "dist", "hairpin", cwd=folder)
    return folder / "env"


@pytest.fixture
def python(environment, tmp_path):
    """Runs that environment's Python, with empty caches."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PYTHONPATH", "HAIRPIN", "NUMBA"))
    }
    own = {"HAIRPIN_CACHE": str(tmp_path / "cache"), "HAIRPIN_DATA": str(tmp_path / "data")}
    program = environment / ("Scripts" if os.name == "nt" else "bin") / "python"
    return lambda *arguments: run(program, *arguments, cwd=tmp_path, env=inherited | own)


def test_the_first_race_compiles_and_bakes_nothing_and_has_numbas_bits(python, tmp_path):
    first = python("-c", WATCHED, *RACE)
    assert first.stderr.split() == ["imported:"]
    assert not (tmp_path / "cache").exists()
    environment = os.environ | {"HAIRPIN_CORE": "numba"}
    compiled = run(sys.executable, "-m", "hairpin", *RACE, "--no-best-laps", env=environment)
    assert json.loads(first.stdout) == json.loads(compiled.stdout)


def test_a_track_of_ones_own_is_baked_without_numba(python, tmp_path):
    race = python("-c", WATCHED, *RACE, "oval", "--scale", "0.5")
    assert race.stderr.split() == ["imported:", "shapely"]
    assert {path.name for path in (tmp_path / "cache").iterdir()} == {"tracks", "lines"}


def test_an_edited_formula_is_compiled_and_takes_effect(python, environment):
    (file,) = environment.glob("**/hairpin/core/route/centre_line.py")
    original = file.read_bytes()
    assert python("-c", BESIDE_THE_ROAD).stdout.split() == ["False", "False"]
    try:
        file.write_bytes(original.replace(b"offset <= left + 1e-6", b"offset <= left + 2"))
        assert python("-c", BESIDE_THE_ROAD).stdout.split() == ["True", "True"]
    finally:
        file.write_bytes(original)
    assert python("-c", BESIDE_THE_ROAD).stdout.split() == ["False", "False"]
