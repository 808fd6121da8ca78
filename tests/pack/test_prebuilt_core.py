"""The prebuilt core: built for every target, and on this machine the equal of Numba's code."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hairpin
from hairpin.jit.prebuilt import this_target
from hairpin.pack.build import build_cores
from hairpin.pack.targets import TARGETS

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
# Between them, these call each entry from Python in all the ways that users can.
TESTS_OF_ENTRIES = "tests/race", "tests/overlay", "tests/gym", "tests/triggers", "tests/timing"
# The start of each kind of library, and where its header names the processor.
HEADERS = {
    "linux-x86_64": (b"\x7fELF", 18, b"\x3e\x00"),
    "linux-arm64": (b"\x7fELF", 18, b"\xb7\x00"),
    "windows-x86_64": (b"MZ", 120, b"PE\x00\x00\x64\x86"),
    "macos-arm64": (b"\xcf\xfa\xed\xfe", 4, b"\x0c\x00\x00\x01"),
    "macos-x86_64": (b"\xcf\xfa\xed\xfe", 4, b"\x07\x00\x00\x01"),
    "wasm": (b"\x00asm", 4, b"\x01\x00\x00\x00"),
}
WHICH = "from hairpin.jit.backend import BACKEND; print(BACKEND.name)"


@pytest.fixture(scope="module")
def core():
    return build_cores([TARGETS[this_target()]])[0]


def python(core, *arguments, **variables):
    environment = os.environ | {"HAIRPIN_CORE": str(core)} | variables
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True)


def test_every_target_builds_into_a_library_of_its_kind():
    for name, folder in zip(TARGETS, build_cores(list(TARGETS.values())), strict=True):
        manifest = json.loads((folder / "core.json").read_bytes())
        library, (start, place, processor) = (
            (folder / manifest["library"]).read_bytes(),
            HEADERS[name],
        )
        assert library.startswith(start), name
        assert library[place:].startswith(processor), name
        assert b"hp_entries" in library, name


def test_a_race_gives_numba_s_bits_without_importing_it(core):
    race = "-X", "importtime", "-m", "hairpin", "race", "--cars", "8", "--laps", "2", "--json"
    compiled, prebuilt = python("numba", *race), python(core, *race)
    for name in "state_hash", "results":
        assert json.loads(prebuilt.stdout)[name] == json.loads(compiled.stdout)[name]
    assert " numba" in compiled.stderr
    assert " numba" not in prebuilt.stderr
    assert " llvmlite" not in prebuilt.stderr


def test_the_usual_tests_pass_on_it(core):
    done = python(core, "-m", "pytest", "-qx", "-p", "no:cacheprovider", *TESTS_OF_ENTRIES)
    assert done.returncode == 0, done.stdout[-3000:]


@pytest.mark.parametrize(
    ("edited", "backend"),
    [
        ("core/vehicle/wheels/tyre.py", "numba"),
        ("util/units.py", "numba"),
        ("cli/race.py", "prebuilt"),
    ],
)
def test_it_is_passed_over_once_anything_that_was_compiled_is_edited(
    core, tmp_path, edited, backend
):
    shutil.copytree(Path(hairpin.__file__).parent, tmp_path / "hairpin")
    assert python(core, "-c", WHICH, PYTHONPATH=str(tmp_path)).stdout == "prebuilt\n"
    with (tmp_path / "hairpin" / edited).open("a") as file:
        file.write("# edited\n")
    assert python(core, "-c", WHICH, PYTHONPATH=str(tmp_path)).stdout == f"{backend}\n"


def test_numba_s_own_options_are_obeyed(core):
    assert python(core, "-c", WHICH, NUMBA_BOUNDSCHECK="1").stdout == "numba\n"
    assert python(core, "-c", WHICH, NUMBA_DISABLE_JIT="1").stdout == "python\n"


@pytest.mark.parametrize(
    "points", ["np.zeros((4, 3), 'f4')", "np.zeros(12)", "np.zeros((4, 6))[:, ::2]", "[[0.0] * 3]"]
)
def test_an_array_of_the_wrong_type_is_refused_and_not_read(core, points):
    program = f"""
import numpy as np, hairpin as hp
from hairpin.core.ground.ray_cast import find_ground_heights as find
ground, out = hp.Ground.flat().arrays, (np.zeros(4), np.zeros(4, np.int64))
find(ground, np.zeros((4, 3)), *out)
print("the right type was taken")
find(ground, {points}, *out)
"""
    done = python(core, "-c", program)
    assert done.stdout == "the right type was taken\n"
    assert "TypeError: the prebuilt core expected an array" in done.stderr
