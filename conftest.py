"""Runs the Python examples of the README and the docs, each page in an empty folder."""

import os
import tempfile
from pathlib import Path

import pytest
from sybil import Sybil
from sybil.parsers.markdown import CodeBlockParser, PythonCodeBlockParser, SkipParser

collect_ignore_glob = ["docs/lessons/*.py"]  # tests/test_lessons.py runs these
collect_ignore = ["src/hairpin/gym/sb3.py"]  # it imports torch, by way of Stable-Baselines3


@pytest.fixture(autouse=True)
def _own_data_folder(tmp_path_factory, monkeypatch):
    """No test may touch the real best laps."""
    monkeypatch.setenv("HAIRPIN_DATA", str(tmp_path_factory.mktemp("data")))


def enter_empty_folder(namespace):
    namespace["_folders"] = os.getcwd(), tempfile.TemporaryDirectory()  # noqa: PTH109
    os.chdir(namespace["_folders"][1].name)


def leave_folder(namespace):
    before, folder = namespace["_folders"]
    os.chdir(before)
    folder.cleanup()


def save_as_named(example):
    """A `py` block is a file for later examples to use. Its first line is `# name`."""
    name = example.parsed.partition("\n")[0].removeprefix("# ")
    Path(name).write_text(example.parsed, "utf-8")


pytest_collect_file = Sybil(
    parsers=[PythonCodeBlockParser(), CodeBlockParser("py", save_as_named), SkipParser()],
    patterns=["README.md", "docs/*.md"],
    excludes=["adding-a-part.md"],  # tests/test_adding_a_part.py follows it
    setup=enter_empty_folder,
    teardown=leave_folder,
).pytest()
