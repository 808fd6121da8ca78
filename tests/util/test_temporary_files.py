"""A killed save's temporary file is cleared by the next save, and nothing else is."""

import os
import subprocess
import sys

import pytest

import hairpin as hp
from hairpin.util.files.read_write import replacing, write_file

HALF_A_SAVE = """
import sys
from hairpin.util.files.read_write import replacing
with replacing(sys.argv[1]) as temporary:
    temporary.write_text("new")
    print(flush=True)
    input()
"""


@pytest.fixture
def writer(tmp_path):
    """A process in the middle of saving `a`, which goes on when it is sent a line."""
    (tmp_path / "a").write_text("old")
    command = [sys.executable, "-c", HALF_A_SAVE, str(tmp_path / "a")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process
        process.kill()


def texts(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_the_next_save_clears_up_after_a_killed_one(tmp_path, writer):
    writer.kill()
    writer.wait()
    assert any(path.suffix == ".tmp" for path in tmp_path.iterdir())
    write_file(tmp_path / "b", "other")
    assert texts(tmp_path) == {"a": "old", "b": "other"}


def test_a_save_in_another_process_is_left_alone_however_slow(tmp_path, writer):
    for path in tmp_path.iterdir():
        os.utime(path, (0, 0))
    write_file(tmp_path / "a", "meanwhile")
    writer.communicate(b"\n", timeout=60)
    assert (writer.returncode, texts(tmp_path)) == (0, {"a": "new"})


def test_a_save_in_this_process_is_left_alone(tmp_path):
    with replacing(tmp_path / "a") as temporary:
        temporary.write_text("new")
        write_file(tmp_path / "b", "other")
    assert texts(tmp_path) == {"a": "new", "b": "other"}


def test_a_users_files_are_left_alone(tmp_path):
    names = ["a.tmp", ".a.tmp", ".a.20240131.tmp", "a.lock", "a.01234567.hairpin.tmp"]
    for name in [*names, ".a.01234567.hairpin.lock"]:
        (tmp_path / name).write_text("mine")
        os.utime(tmp_path / name, (0, 0))
    write_file(tmp_path / "a", "new")
    assert texts(tmp_path) == dict.fromkeys(names, "mine") | {"a": "new"}


def test_a_missing_folder_is_not_made(tmp_path):
    with pytest.raises(hp.InputError, match="can't be written"):
        write_file(tmp_path / "no" / "a", "new")
    assert not texts(tmp_path)


def test_a_long_name_in_any_alphabet_can_be_saved(tmp_path):
    write_file(tmp_path / ("道" * 80), "new")
    assert texts(tmp_path) == {"道" * 80: "new"}
