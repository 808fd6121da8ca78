"""Runs a lesson's script with one of its constants changed, as a student would."""

import re
import tempfile
from functools import cache
from pathlib import Path

import hairpin as hp

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "lessons"


def file_of(lesson, suffix):
    return next(FOLDER.glob(f"{lesson:02}_*.py")).with_suffix(suffix)


def text_of(lesson, suffix):
    return file_of(lesson, suffix).read_text("utf-8")


def changed(lesson, *changes):
    """The script's text. Each change is a line such as "SPEED = 40"."""
    source = text_of(lesson, ".py")
    for line in filter(None, changes):
        source, count = re.subn(rf"(?m)^{line.split()[0]} = \S+", line, source)
        assert count == 1, f"lesson {lesson} has no constant for {line}"
    return source


def run_source(source):
    """The finished game, and what it drew last."""
    sketch = hp.Sketch()
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "lesson.py")
        script.write_text(source, "utf-8")
        return hp.run_script(script, sketch=sketch), sketch


@cache
def run(lesson, change="", /):
    return run_source(changed(lesson, "PREDICTION = 12", change))


def plot(lesson, change, name):
    """The times and the values of one of a run's plots."""
    series = run(lesson, change)[0].plots[name]
    return series.times, series.values
