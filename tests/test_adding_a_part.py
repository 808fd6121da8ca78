"""Follows docs/adding-a-part.md in a copy of the package, and runs the guide's own tests."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[1]
GUIDE = (ROOT / "docs" / "adding-a-part.md").read_text("utf-8")
ELSEWHERE = f"""
import runpy
import hairpin as hp

def test_the_reference_shows_it():
    members = runpy.run_path("docs/hooks.py")["public_members"]
    assert "air_brake" in set(members("hairpin.Car")) & set(members("hairpin.Fleet"))

def test_an_older_replay_opens_without_it():
    telemetry = hp.load_replay({str(ROOT / "tests/record/samples/format-1.replay")!r}).telemetry()
    assert "air_brake" not in telemetry
    assert len(telemetry.to_numpy())
"""


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", GUIDE, flags=re.MULTILINE | re.DOTALL)


def add_lines(file, hunks):
    """Each hunk is a line that the file has once, and then the lines to put after it."""
    text = file.read_text("utf-8")
    for hunk in hunks.split("@@\n"):
        there, *new = (line[1:] for line in hunk.splitlines(keepends=True))
        assert text.count("\n" + there) == 1, f"{file.name} no longer has {there!r} once"
        if there + "".join(new) not in text:  # a reader who has followed it runs this test too
            text = text.replace("\n" + there, "\n" + there + "".join(new))
    file.write_text(text, "utf-8")


def follow_guide(home):
    for block in blocks("py"):
        name, _, text = block.removeprefix("# ").partition("\n")
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text, "utf-8")
    for part in "".join(blocks("diff")).split("--- ")[1:]:
        name, _, hunks = part.partition("\n")
        add_lines(home / name, hunks)


def test_the_guide_makes_an_air_brake_that_passes_its_tests(tmp_path):
    shutil.copytree(ROOT / "src", tmp_path / "src", copy_function=shutil.copy)
    follow_guide(tmp_path)
    for name in "docs/hooks.py", "tests/public_names.txt":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "tests/test_elsewhere.py").write_text(ELSEWHERE, "utf-8")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "tests"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "src")},
        capture_output=True,
        text=True,
    )
    assert "4 passed" in done.stdout, done.stdout + done.stderr
