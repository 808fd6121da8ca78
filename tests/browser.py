"""Opens a page in real, headless Chromium, and tells what it shows."""

import os
import shutil
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from html.parser import HTMLParser

import pytest

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "chrome")
_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@dataclass
class Shown:
    """A page after its scripts have run."""

    texts: list = field(default_factory=list)  # every piece of text, with the charts' labels
    tags: Counter = field(default_factory=Counter)  # how many elements of each name
    marks: list = field(default_factory=list)  # for each chart, how many lines and points it drew

    @property
    def text(self):
        return "\n".join(self.texts)


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.shown = Shown()
        self._in_code = False

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        classes = (attributes.get("class") or "").split()
        self.shown.tags[tag] += 1
        self._in_code = tag in ("script", "style")
        if "chart" in classes:
            self.shown.marks.append(0)
        elif classes[:1] in (["js-line"], ["point"]) and _is_in_plot(classes, attributes):
            self.shown.marks[-1] += 1

    def handle_endtag(self, tag):
        self._in_code = False

    def handle_data(self, data):
        if data.strip() and not self._in_code:
            self.shown.texts.append(data.strip())


def _is_in_plot(classes, attributes):
    """The legend has a sample of each line, even of one with no points. It always starts here."""
    return "point" in classes or not attributes.get("d", "M5,0h").startswith("M5,0h")


def chromium_command(profile):
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if program is None:
        pytest.skip("needs Chromium or Chrome on the PATH")
    command = [program, *_FLAGS.split(), f"--user-data-dir={profile}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")  # or it won't start as root
    return command


def open_page(path, *, screenshot=None, size=(1280, 3000)):
    """Load a file, and fail if a script complains or a chart is blank."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = chromium_command(profile)
        command += ["--enable-logging=stderr", "--virtual-time-budget=10000"]
        if screenshot:
            command.append(f"--screenshot={screenshot}")
        command += [f"--window-size={size[0]},{size[1]}", "--dump-dom", path.resolve().as_uri()]
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", errors="replace", timeout=180
        )
    assert done.returncode == 0, done.stderr
    complaints = [line for line in done.stderr.splitlines() if ":CONSOLE" in line]
    reader = _Reader()
    reader.feed(done.stdout)
    marks = reader.shown.marks
    faults = [f"a script complained: {line}" for line in complaints]
    faults += [f"chart {number} is blank" for number, count in enumerate(marks, 1) if not count]
    assert not faults, "; ".join(faults)
    assert marks, "the page has no chart"
    return reader.shown
