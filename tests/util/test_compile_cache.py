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
    return int(out), "compiling for this machine" in err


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
from hairpin.jit import workers
compile_soon(answer)
(helper,) = workers._helpers.values()
{}
print(answer(), len(answer.stats.cache_misses))
"""


@pytest.mark.parametrize(
    ("mishap", "compiled_here"),
    [("", 0), ("helper.process.kill()", 1), ("workers._LONGEST_WAIT = 0", 1)],
)
def test_a_helper_compiles_an_entry_and_if_it_dies_or_is_late_the_caller_does(
    package, mishap, compiled_here
):
    out, err = begin(package, script=WITH_A_HELPER.format(mishap)).communicate()
    assert out == f"1 {compiled_here}\n", err
    assert err.count("compiling for this machine") == 1


TWO_ENTRIES = """
import sys, time
from hairpin.jit.compiler import cache
from hairpin.jit.decorators import entry
from hairpin.middle import relay
sys.stderr.isatty = lambda: {}
cache.wait_for_helper = lambda path: time.sleep(0.3)  # as long as a real entry takes, at least
print(answer(), entry("another")(relay)())
"""


def test_a_first_run_shows_one_bar_on_a_terminal_and_one_line_elsewhere(package):
    piped = begin(package, script=TWO_ENTRIES.format(False))
    assert piped.communicate()[1] == "hairpin: compiling for this machine (first run only)...\n"

    shown = begin(package, cache="empty", script=TWO_ENTRIES.format(True))
    with shown:
        drawn = shown.stderr.buffer.read().decode()
    assert "] compiling the answer\r" in drawn
    assert "] compiling another\r" in drawn
    assert "\n" not in drawn
    assert drawn.split("\r")[-2].isspace()  # it is rubbed out at the end
