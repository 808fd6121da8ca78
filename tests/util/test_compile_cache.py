"""Compiled code is kept between runs, and is never stale."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hairpin

CALLER = """
from hairpin.jit.decorators import entry
from hairpin.middle import relay

@entry("the answer")
def answer():
    return relay()
"""
MIDDLE = """
from hairpin.jit.decorators import stage
from hairpin.callee import value

@stage
def relay():
    return value()
"""
CALLEE = """
from hairpin.jit.decorators import formula

@formula
def value():
    return {}
"""


@pytest.fixture
def package(tmp_path):
    """A copy of the package's lowest layers, with an entry that calls through two other files."""
    home = tmp_path / "hairpin"
    for name in ("jit", "util"):
        source = Path(hairpin.__file__).parent / name
        shutil.copytree(source, home / name, copy_function=shutil.copy)
    for name, text in {
        "__init__": "",
        "caller": CALLER,
        "middle": MIDDLE,
        "callee": CALLEE.format(1),
    }.items():
        (home / f"{name}.py").write_text(text)
    return home


def begin(package, cache="cache", script="print(answer())"):
    return subprocess.Popen(
        [sys.executable, "-B", "-c", f"from hairpin.caller import answer\n{script}"],
        cwd=package.parent,
        env=os.environ | {"HAIRPIN_CACHE": str(package.parent / cache)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    """The answer, and whether it had to be compiled."""
    out, err = process.communicate()
    assert process.returncode == 0, err
    return int(out), "compiling the answer" in err


def test_the_cache_is_shared_renewed_by_an_edit_and_survives_damage(package):
    together = [begin(package), begin(package)]
    assert [finish(process)[0] for process in together] == [1, 1]
    assert finish(begin(package)) == (1, False)

    (package / "callee.py").write_text(CALLEE.format(2))
    assert finish(begin(package)) == (2, True)

    for file in (package.parent / "cache" / "compiled").iterdir():
        file.write_bytes(file.read_bytes()[:-100])
    assert finish(begin(package)) == (2, True)


def test_a_cache_that_cannot_be_written_is_only_a_warning(package):
    (package.parent / "file").touch()
    out, err = begin(package, cache="file").communicate()
    assert out == "1\n"
    assert "Set HAIRPIN_CACHE" in err


WITH_A_HELPER = """
from hairpin.jit.decorators import compile_soon
from hairpin.jit import workers as helpers
compile_soon(answer)
(helper,) = helpers._helpers.values()
{}
print(answer(), len(answer.stats.cache_misses))
"""


@pytest.mark.parametrize(
    ("mishap", "compiled_here"),
    [("", 0), ("helper.process.kill()", 1), ("helpers._LONGEST_WAIT = 0", 1)],
)
def test_a_helper_compiles_an_entry_and_if_it_dies_or_is_late_the_caller_does(
    package, mishap, compiled_here
):
    out, err = begin(package, script=WITH_A_HELPER.format(mishap)).communicate()
    assert out == f"1 {compiled_here}\n", err
    assert err.count("compiling the answer") == 1
