"""No save and no command writes over an input, or over a file of another kind."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh
from file_links import link
from PIL import Image, PngImagePlugin
from recording import new_race, ring

import hairpin as hp
from hairpin.api.scene.save import SCENE_FILE
from hairpin.app.editor.model.document import Document
from hairpin.app.platform.window import SCREENSHOT, Window
from hairpin.app.screens.replay.video import VIDEO, write_video
from hairpin.app.settings import Settings
from hairpin.cli.main import main
from hairpin.content.cars.car_file import CAR_FILE
from hairpin.content.export.save import TRACK_FILE, track_kind
from hairpin.content.racing_line.export import line_output
from hairpin.lab.reports.race_report import RACE_REPORT
from hairpin.lab.road_test.road_test import CAR_REPORT
from hairpin.lab.sweep.api import PROGRESS_FILE, ProgressFile
from hairpin.lab.sweep.table import SWEEP_REPORT, SWEEP_TABLE
from hairpin.net.invite import INVITE_FILE, Invite
from hairpin.record.replay.append_only_file import REPLAY
from hairpin.record.telemetry.export import format_of
from hairpin.util.files.outputs import check_kind, saving

TESTS = Path(__file__).parent
PACKAGE = Path(hp.__file__).parent
KINDS = {
    "car.toml": CAR_FILE,
    **{f"track.{end}": track_kind(f"a.{end}") for end in ("toml", "csv", "glb", "gltf", "svg")},
    **{f"line.{end}": line_output(f"a.{end}").kind for end in ("csv", "svg", "html")},
    **{f"data.{end}": format_of(f"a.{end}").kind for end in ("csv", "parquet", "npz")},
    "race.replay": REPLAY,
    "race.html": RACE_REPORT,
    "race.scene": SCENE_FILE,
    "drive.html": CAR_REPORT,
    "sweep.csv": SWEEP_TABLE,
    "sweep.html": SWEEP_REPORT,
    "sweep.progress": PROGRESS_FILE,
    "invite.txt": INVITE_FILE,
    "shot.png": SCREENSHOT,
    **{f"clip.{end}": VIDEO for end in ("mp4", "mov", "mkv", "webm")},
}


def record(path):
    race = new_race(("Zoë", "Bo"), countdown=0)
    with hp.record_replay(race, path):
        race.run(0.2)


@pytest.fixture(scope="module")
def writers():
    """For each name in `KINDS`, a function that writes such a file to a path."""
    car, pixels = hp.load_car("kart"), np.zeros((16, 16, 3), np.uint8)
    replay = hp.load_replay(TESTS / "record/samples/format-1.replay")
    sweep = hp.sweep(car, {"body.mass": [170]}, track=ring(), laps=1, hz=30, workers=1)
    line = hp.racing_line(ring(), car, method="curvature")
    window = SimpleNamespace(screenshot=lambda: pixels)
    server = SimpleNamespace(invite=str(Invite("127.0.0.1", 9, bytes(32), bytes(16))))
    by_name = {
        "car": car.save,
        "track": ring().save,
        "line": line.save,
        "data": replay.telemetry().save,
        "race.replay": record,
        "race.scene": new_race(("Zoë", "Bo")).save_scene,
        "race.html": lambda path: hp.save_race_report(replay, path),
        "drive": hp.test_drive(car, hz=30).save_report,
        "sweep.csv": sweep.save,
        "sweep.html": sweep.save_report,
        "sweep.progress": lambda path: ProgressFile(path, "0").open(restart=True),
        "invite": lambda path: hp.Server.save_invite(server, path),
        "shot": lambda path: Window.save_screenshot(window, path),
        "clip": lambda path: write_video(path, [pixels] * 2, (16, 16), 25),
    }
    return {name: by_name.get(name) or by_name[Path(name).stem] for name in KINDS}


@pytest.fixture(scope="module")
def written(writers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    for name, write in writers.items():
        write(folder / name)
    return folder


def kinds_of(path):
    return {kind.name for kind in KINDS.values() if kind.recognises(path)}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", KINDS)
def test_a_writer_replaces_its_own_kind_and_nothing_else(writers, written, tmp_path, name):
    assert kinds_of(written / name) == {KINDS[name].name}
    path = tmp_path / name
    path.write_text("my notes")
    with pytest.raises(hp.InputError, match=f"not {KINDS[name].name}"):
        writers[name](path)
    assert contents(tmp_path) == {name: b"my notes"}

    shutil.copy(written / name, path)
    os.utime(path, (0, 0))
    writers[name](path)
    assert path.stat().st_mtime > 0
    assert list(contents(tmp_path)) == [name]


def test_an_empty_file_is_free_to_use(tmp_path):
    (tmp_path / "made by mkstemp").touch()
    hp.load_car("kart").save(tmp_path / "made by mkstemp")
    assert hp.load_car(tmp_path / "made by mkstemp") == hp.load_car("kart")


def test_stored_files_are_recognised():
    stored = {
        **dict.fromkeys(PACKAGE.glob("content/cars/presets/*.toml"), CAR_FILE),
        **dict.fromkeys(PACKAGE.glob("content/track/built_in/*.toml"), TRACK_FILE),
        **{
            TESTS / f"record/samples/format-1.{end}": KINDS[f"data.{end}"]
            for end in ("csv", "parquet", "npz")
        },
        TESTS / "record/samples/format-1.replay": REPLAY,
        TESTS / "lab/sweep_format_1.progress": PROGRESS_FILE,
    }
    assert len(stored) >= 18
    for path, kind in stored.items():
        assert kinds_of(path) == {kind.name}, path


def test_other_programs_files_are_of_no_kind(tmp_path, monkeypatch):
    import pyarrow as pa
    from pyarrow import parquet

    monkeypatch.chdir(tmp_path)
    texts = {
        "survey.csv": "x_m,y_m,w_tr_right_m,w_tr_left_m\n0,0,5,5\n",
        "people.csv": '"name","car"\n"Ada","kart"\n',
        "pyproject.toml": '[project]\nname = "mine"\n',
        "newer.toml": "format = 2\n[body]\nmass = 900\n",
        "notes.md": "Try this car:\n```toml\nformat = 1\n[body]\nmass = 900\n```\n",
        "game.py": 'format = 1\nTRACK = "oval"\n',
        "chat.txt": f"hairpin://host:9/1/{'0' * 64}/{'0' * 32}\nsee you at six\n",
        "index.html": "<!doctype html>\n<title>Race: my own page</title>",
        "logo.svg": '<svg xmlns="http://www.w3.org/2000/svg"><text>a</text></svg>',
    }
    for name, text in texts.items():
        Path(name).write_text(text)
    Image.new("L", (4, 4)).save("heights.png")
    (notes := PngImagePlugin.PngInfo()).add_text("Software", "a camera")
    Image.new("RGB", (4, 4)).save("photo.png", pnginfo=notes)
    np.savez("weights.npz", format=1, units=2)
    parquet.write_table(pa.table({"name": ["Ada"]}), "people.parquet")
    trimesh.creation.box().export("body.glb")
    Settings.load(tmp_path / "settings.toml").save()
    shutil.copy(TESTS / "record/samples/format-1.sqlite", tmp_path)
    found = {path.name: kinds_of(path) for path in tmp_path.iterdir()}
    assert len(found) == len(texts) + 7
    assert not any(found.values()), found


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_car_typed_with_mistakes_is_still_a_car(tmp_path, encoding):
    text = '# mine\r\n Format = "1"\r\n[Body]\r\nmass = 900,5\r\n[Engine]\r\n[tires]\r\n'
    (tmp_path / "car").write_bytes(text.encode(encoding))
    assert kinds_of(tmp_path / "car") == {CAR_FILE.name}


def test_a_file_that_appears_during_a_save_is_kept(tmp_path):
    path = tmp_path / "a"

    def save_slowly():
        with saving(path, REPLAY) as temporary:
            temporary.write_text("new")
            path.write_text("my notes")

    with pytest.raises(hp.InputError, match="not a replay"):
        save_slowly()
    path.unlink()
    recorder = hp.record_replay(race := new_race(), path)
    path.write_text("my notes")
    race.run(2.5)
    with pytest.raises(hp.InputError, match="another file has taken its name"):
        recorder.close()
    assert contents(tmp_path) == {"a": b"my notes"}


def test_an_export_is_not_saved_over_the_file_that_it_came_from(written, tmp_path):
    table, line = (shutil.copy(written / name, tmp_path) for name in ("track.csv", "line.csv"))
    before = contents(tmp_path)
    with pytest.raises(hp.InputError, match="would overwrite an input"):
        hp.load_track(table).save(table)
    found = hp.racing_line(hp.load_track(line, width=8), hp.load_car("kart"), method="curvature")
    with pytest.raises(hp.InputError, match="would overwrite an input"):
        found.save(line)
    assert contents(tmp_path) == before


def test_the_editor_never_saves_over_a_car(written, tmp_path):
    path = Path(shutil.copy(written / "car.toml", tmp_path))
    with pytest.raises(hp.InputError, match="not a track's file"):
        Document.open("oval").save(path, overwrite=True)
    check_kind(path, CAR_FILE)


def run(capsys, command):
    with pytest.raises(SystemExit) as ended:
        main(command.split())
    return ended.value.code, capsys.readouterr().err


@pytest.fixture
def idle(monkeypatch, tmp_path):
    """An empty folder, in which any attempt to begin a command's work fails the test."""
    monkeypatch.chdir(tmp_path)
    for name in ("test_drive", "sweep", "Race", "Server"):
        monkeypatch.setattr(hp, name, None)
    for name in (
        "content.track.load._find",
        "app.screens.replay.screen.export_video",
        "app.launch.take_screenshot",
    ):
        monkeypatch.setattr(f"hairpin.{name}", None)


@pytest.mark.usefixtures("idle")
@pytest.mark.parametrize(
    ("command", "victim", "original"),
    [
        ("test-drive kart --report", "a.toml", "car.toml"),
        ("test-drive kart --report", "a.html", "sweep.html"),
        ("race --replay", "a.toml", "track.toml"),
        ("race --report", "a.replay", "race.replay"),
        ("race --telemetry", "a.csv", "track.csv"),
        ("track oval -o", "a.toml", "car.toml"),
        ("track oval -o", "a.csv", "data.csv"),
        ("line oval -o", "a.csv", "sweep.csv"),
        ("line oval --plot", "a.svg", "track.svg"),
        ("sweep --vary body.mass=900 -o", "a.csv", "line.csv"),
        ("sweep --vary body.mass=900 --report", "a.html", "race.html"),
        ("serve --replay", "a", "invite.txt"),
        ("serve --invite-file", "a", "car.toml"),
        ("play --screenshot", "a.png", "clip.mp4"),
        ("replay other.replay --video", "a.mp4", "race.replay"),
    ],
)
def test_a_command_refuses_another_kind_before_it_starts(
    written, capsys, tmp_path, command, victim, original
):
    shutil.copy(written / original, victim)
    code, errors = run(capsys, f"{command} {victim}")
    assert (code, "would overwrite a file that is not" in errors) == (2, True)
    assert contents(tmp_path) == {victim: (written / original).read_bytes()}


@pytest.mark.usefixtures("idle")
@pytest.mark.parametrize(
    "spell",
    [
        lambda name: f"../{Path.cwd().name}/{name}",
        lambda name: link(os.link, name, "hard.csv"),
        lambda name: link(os.symlink, name, "soft.csv"),
    ],
    ids=["path", "hard link", "symbolic link"],
)
@pytest.mark.parametrize(
    ("command", "name"),
    [("track {} -o", "track.csv"), ("line {} -o", "line.csv"), ("race {} --telemetry", "data.csv")],
)
def test_a_command_refuses_its_input_by_any_name(written, capsys, spell, command, name):
    shutil.copy(written / name, name)
    code, errors = run(capsys, f"{command.format(name)} {spell(name)}")
    assert (code, "would overwrite an input" in errors) == (2, True)


@pytest.mark.usefixtures("idle")
@pytest.mark.parametrize(
    "command",
    [
        "race --replay a.csv --telemetry ./a.csv",
        "race --replay a --report A",
        "sweep --vary body.mass=900 -o a.csv --report a.progress",
    ],
)
def test_two_outputs_are_never_one_file(capsys, tmp_path, command):
    code, errors = run(capsys, command)
    assert (code, "would overwrite" in errors, contents(tmp_path)) == (2, True, {})
