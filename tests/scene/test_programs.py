"""The C example, the WebAssembly module and the fuzzer, each run as a program."""

import gzip
import json
import shutil
import subprocess
import sys

import pytest
from scene.fuzz import fuzz
from scene.library import PROTOTYPES, library_path

import hairpin as hp
from hairpin.cli.race import make_race
from hairpin.pack.scene_library import BINDINGS, c_tables, scene_library
from hairpin.pack.targets import find_target

pytestmark = pytest.mark.slow


def run(*command, **options):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The example, the library and an 8-car race."""
    made = shutil.copytree(BINDINGS / "c", tmp_path_factory.mktemp("example") / "a folder")
    shutil.copy(library_path(), made)
    make_race(hp.load_track("rallycross"), "roadster", 8, 2, 120, 5, []).save_scene(
        made / "race.scene"
    )
    assert not run("make", "-s", cwd=made).returncode
    return made


def test_the_example_prints_what_hairpin_race_does(folder):
    flags = "rallycross --cars 8 --laps 2 --seed 5 --no-best-laps --json"
    expected = json.loads(run(sys.executable, "-m", "hairpin", "race", *flags.split()).stdout)
    found = json.loads(run("make", "-s", "run", cwd=folder).stdout)
    assert {"state_hash", "results"} <= found.keys()
    assert found == {name: expected[name] for name in found}


def test_the_example_is_clean_under_valgrind(folder):
    name, race = 'Zoë "Q" \\ %s\n', hp.Race(hp.World(hp.load_track("oval")), laps=1)
    for _ in range(3):
        race.add_car(hp.load_car(), name=name, driver=hp.Driver())
    race.save_scene(folder / "short.scene")
    checks = "--error-exitcode=9", "--leak-check=full", "--errors-for-leak-kinds=all"
    done = run("valgrind", "-q", *checks, folder / "example", folder / "short.scene")
    assert not done.returncode, done.stderr
    race.run()
    found = json.loads(done.stdout)
    assert (found["state_hash"], found["results"][0]["name"]) == (race.world.state_hash(), name)


def test_the_example_says_why_it_refuses_a_scene(folder):
    (folder / "cut.scene").write_bytes((folder / "race.scene").read_bytes()[:-1])
    done = run(folder / "example", folder / "cut.scene")
    assert (done.returncode, done.stdout) == (1, "")
    assert "cut short" in done.stderr


@pytest.mark.parametrize(("compiler", "standard"), [("gcc", "c99"), ("g++", "c++11")])
def test_the_headers_are_standard_and_their_structs_have_no_padding(folder, compiler, standard):
    (folder / "hairpin_tables.h").write_text(c_tables(), encoding="utf-8")
    source = """
        #include "hairpin.h"
        #include "hairpin_tables.h"
        const hairpin_effect none = HAIRPIN_NO_EFFECT;
        const int some[] = {HAIRPIN_READING_WHEELS_LOAD, HAIRPIN_EVENT_LAP};
    """
    flags = f"-std={standard} -x {standard[:-2]} -pedantic -Wall -Wpadded -Werror -fsyntax-only -"
    done = run(compiler, *flags.split(), input=source, cwd=folder)
    assert not done.returncode, done.stderr


def test_the_webassembly_module_is_small_and_imports_nothing():
    path = scene_library(find_target("wasm"))
    assert len(gzip.compress(path.read_bytes())) < 300_000
    script = """
        const module = new WebAssembly.Module(require("fs").readFileSync(process.argv[1]));
        console.log(JSON.stringify(Object.keys(new WebAssembly.Instance(module, {}).exports)));
    """
    exports = set(json.loads(run("node", "-e", script, path).stdout))
    assert exports >= {"memory", "__heap_base", *(f"hairpin_{name}" for _, name, _ in PROTOTYPES)}


def test_the_readers_survive_some_fuzzing(tmp_path):
    assert min(fuzz(tmp_path, seconds=5).values()) > 100
