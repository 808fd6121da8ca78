"""A platform wheel's form. `.ci/installed.py` installs a real one, and runs it."""

import base64
import csv
import hashlib
import zipfile
from email import message_from_bytes

import pytest
from packaging.utils import parse_wheel_filename

import hairpin as hp
from hairpin.cli.main import main
from hairpin.pack import wheels
from hairpin.pack.targets import TARGETS


@pytest.fixture
def quickly(tmp_path, monkeypatch):
    """A small project, and stand-ins for the slow steps."""
    (package := tmp_path / "clone" / "src" / "hairpin").mkdir(parents=True)
    (package / "__init__.py").write_text("")
    (tmp_path / "clone" / "pyproject.toml").write_text(
        '[project]\nname = "hairpin"\nversion = "1.0"\ndependencies = ["numba", "numpy"]\n'
        '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
    )

    def folder_with(folder, name):
        folder.mkdir(exist_ok=True)
        (folder / name).write_text(folder.name)
        return folder

    def build_cores(targets):
        return [folder_with(tmp_path / one.name, f"core{one.suffix}") for one in targets]

    monkeypatch.setattr(wheels, "_CLONE", tmp_path / "clone")
    monkeypatch.setattr(wheels, "build_cores", build_cores)
    monkeypatch.setattr(wheels, "bake", lambda folder, *_: folder_with(folder, "sources.json"))


def check_record(archive):
    """As the format's specification has it: every file but the record, with its hash and size."""
    record = "hairpin-1.0.dist-info/RECORD"
    rows = {row[0]: row[1:] for row in csv.reader(archive.read(record).decode().splitlines())}
    assert set(rows) == set(archive.namelist())
    for name in rows.keys() - {record}:
        content = archive.read(name)
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        assert rows[name] == [f"sha256={digest.decode()}", str(len(content))]


@pytest.mark.usefixtures("quickly")
def test_each_wheel_has_its_own_core_and_tags(tmp_path):
    targets = [TARGETS["linux-x86_64"], TARGETS["windows-x86_64"]]
    ordinary, *paths = wheels.build_wheels(tmp_path / "new" / "dist", targets)
    assert ordinary.name.endswith("-none-any.whl")
    assert sorted(ordinary.parent.iterdir()) == [ordinary, *paths]
    for target, path in zip(targets, paths, strict=True):
        tags = {f"py3-none-{platform}" for platform in target.wheel_tag.split(".")}
        assert set(map(str, parse_wheel_filename(path.name)[3])) == tags
        assert wheels.WHEEL.recognises(path)
        with zipfile.ZipFile(path) as archive:
            check_record(archive)
            fields = message_from_bytes(archive.read("hairpin-1.0.dist-info/WHEEL"))
            assert (set(fields.get_all("Tag")), fields["Root-Is-Purelib"]) == (tags, "false")
            assert archive.read(f"hairpin/prebuilt/core{target.suffix}").decode() == target.name
            assert len([name for name in archive.namelist() if "prebuilt" in name]) == 2


@pytest.mark.usefixtures("quickly")
def test_no_wheel_is_written_if_one_would_replace_another_kind_of_file(tmp_path):
    (tmp_path / "dist").mkdir()
    (notes := tmp_path / "dist" / "hairpin-1.0-py3-none-win_amd64.whl").write_text("notes")
    with pytest.raises(hp.InputError, match="not a wheel of hairpin"):
        wheels.build_wheels(notes.parent, [TARGETS["windows-x86_64"]])
    assert [path.read_text() for path in notes.parent.iterdir()] == ["notes"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["--for", "windows"], "windows-x86_64"), (["-o", __file__], "can't be used as a folder")],
)
def test_bad_options_are_refused_before_any_work(arguments, said, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["wheels", *arguments])
    assert said in capsys.readouterr().err


@pytest.mark.usefixtures("quickly")
def test_a_wheel_requires_numba_only_where_numba_can_be_installed(tmp_path):
    chosen = [TARGETS["macos-arm64"], TARGETS["macos-x86_64"]]
    for wheel in wheels.build_wheels(tmp_path / "dist", chosen):
        with zipfile.ZipFile(wheel) as archive:
            (name,) = (name for name in archive.namelist() if name.endswith("METADATA"))
            assert (b"Requires-Dist: numba" in archive.read(name)) == ("x86_64" not in wheel.name)
            assert b"Requires-Dist: numpy" in archive.read(name)
