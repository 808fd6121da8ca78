import json
from pathlib import Path

import pytest

import hairpin as hp
from hairpin.util.files.folder_output import MANIFEST, check_folder, save_folder

FIRST = {"a.txt": b"a", "lib/one/b.so": b"b", "main.js": b"main"}
SECOND = {"a.txt": b"A", "new/c.so": b"c", "main.js": b"main"}


def contents(folder):
    """With None for an empty folder, so that one left behind shows."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
        if path.name != MANIFEST and not (path.is_dir() and any(path.iterdir()))
    }


def test_a_later_output_replaces_the_earlier_and_leaves_other_files(tmp_path):
    out = tmp_path / "deep" / "öut"
    save_folder(out, FIRST)
    assert contents(out) == FIRST
    (out / "mine.txt").write_bytes(b"mine")
    assert save_folder(out, SECOND) == []
    assert contents(out) == SECOND | {"mine.txt": b"mine"}


def test_the_first_format_of_manifest_is_read(tmp_path):
    digest = "ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"  # of "a"
    (tmp_path / MANIFEST).write_text(f'{{"format": 1, "files": {{"a.txt": "{digest}"}}}}')
    (tmp_path / "a.txt").write_bytes(b"a")
    save_folder(tmp_path, SECOND)
    assert contents(tmp_path) == SECOND


def test_an_edit_is_kept_where_the_output_has_nothing_new(tmp_path):
    save_folder(tmp_path, FIRST)
    edits = {"main.js": b"my game", "lib/one/b.so": b"my library"}
    for name, content in edits.items():
        (tmp_path / name).write_bytes(content)
    assert save_folder(tmp_path, SECOND) == ["main.js"]
    assert contents(tmp_path) == SECOND | edits
    with pytest.raises(hp.InputError, match=r"overwrite main\.js"):
        save_folder(tmp_path, SECOND | {"main.js": b"newer"})


@pytest.mark.parametrize("name", ["a.txt", "new/c.so", "new", "new/c.so/inside"])
def test_a_users_file_in_the_way_stops_everything(tmp_path, name):
    save_folder(tmp_path, FIRST)
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(hp.InputError, match="Nothing was written"):
        save_folder(tmp_path, SECOND)
    assert contents(tmp_path) == before


def test_a_users_file_that_was_once_the_same_is_still_the_users(tmp_path):
    (tmp_path / "a.txt").write_bytes(FIRST["a.txt"])
    save_folder(tmp_path, FIRST)
    with pytest.raises(hp.InputError, match=r"overwrite a\.txt"):
        save_folder(tmp_path, SECOND)


def test_an_input_is_never_replaced(tmp_path):
    save_folder(tmp_path, FIRST)
    with pytest.raises(hp.InputError, match=r"overwrite a\.txt"):
        save_folder(tmp_path, SECOND, inputs=[tmp_path / "a.txt"])


def test_nothing_outside_the_folder_is_touched(tmp_path):
    out, other = tmp_path / "out", tmp_path / "other"
    save_folder(out, FIRST)
    save_folder(other, FIRST)
    manifest = json.loads((out / MANIFEST).read_text())
    for name in "../other/a.txt", str(other / "a.txt"), "link/a.txt":
        manifest["files"][name] = manifest["files"]["a.txt"]
    (out / MANIFEST).write_text(json.dumps(manifest))
    (out / "link").symlink_to(other)
    save_folder(out, SECOND)
    with pytest.raises(hp.InputError, match="overwrite link/d"):
        save_folder(out, {"link/d": b"d"})
    assert contents(other) == FIRST


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2, "files": {}}', '{"format": 1}'])
def test_a_damaged_manifest_is_refused(tmp_path, text):
    (tmp_path / MANIFEST).write_text(text)
    with pytest.raises(hp.InputError, match="damaged"):
        save_folder(tmp_path, FIRST)


@pytest.mark.parametrize(("name", "failing"), [("new/out", 1), *(("", n) for n in range(1, 7))])
def test_a_failure_at_any_point_changes_nothing(tmp_path, monkeypatch, name, failing):
    save_folder(tmp_path, FIRST)
    manifest, rename, calls = (tmp_path / MANIFEST).read_bytes(), Path.rename, []

    def fail_once(source, target):
        calls.append(source)
        if len(calls) == failing:
            raise OSError("it is in use")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", fail_once)
    with pytest.raises(hp.InputError, match="it is in use"):
        save_folder(tmp_path / name, SECOND)
    assert contents(tmp_path) == FIRST
    assert (tmp_path / MANIFEST).read_bytes() == manifest


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(hp.InputError, match="is a file"):
        check_folder(tmp_path / "file" / "out")
