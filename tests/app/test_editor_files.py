"""The editor's saves, and what it keeps through a crash."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from drafts import ring, sketch

import hairpin as hp
from hairpin.app.editor.model import feature_edits as features
from hairpin.app.editor.model import point_edits as points
from hairpin.app.editor.model.document import Document
from hairpin.app.editor.model.draft import Picture
from hairpin.app.editor.model.saving import Conflict, abandoned
from hairpin.content.track.load import built_in_tracks

BUILT_IN = Path(hp.__file__).parent / "content" / "track" / "built_in"
SAMPLE = Path(__file__).with_name("recovery_format_1.json")
CRASHING_EDITOR = """
import sys
from hairpin.app.editor.model import point_edits
from hairpin.app.editor.model.document import Document
document = Document.open(sys.argv[1])
document.do("Raise", point_edits.set_height, 1, 4.0)
document.tick()
print("ready", flush=True)
sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("HAIRPIN_DATA", str(tmp_path / "data"))
    return tmp_path / "data" / "editor" / "unsaved"


@pytest.fixture
def file(tmp_path):
    sketch(ring(100, 8), name="ring").save(tmp_path / "ring")
    return tmp_path / "ring.toml"


@pytest.mark.parametrize("name", built_in_tracks())
def test_nothing_in_a_file_is_lost(name, tmp_path):
    Document.open(name).save(tmp_path / "copy.toml")
    assert hp.load_track(tmp_path / "copy.toml") == hp.load_track(name)
    shutil.copy(BUILT_IN / f"{name}.toml", tmp_path)
    Document.open(tmp_path / f"{name}.toml").save()
    assert (tmp_path / f"{name}.toml").read_text("utf-8") == (BUILT_IN / f"{name}.toml").read_text(
        "utf-8"
    )


@pytest.mark.parametrize("name", ["circuit", "hillclimb"])
def test_comments_outlast_edits(name, tmp_path):
    file = Path(shutil.copy(BUILT_IN / f"{name}.toml", tmp_path))
    comments = [
        line for line in file.read_text("utf-8").splitlines() if line.strip().startswith("#")
    ]
    document = Document.open(file)
    document.do("", points.move_point, 5, document.draft.xy[5] + 2)
    document.do("", points.delete_points, [2])
    document.do("", points.insert_point, 9, document.draft.xy[8:10].mean(axis=0))
    document.do("", features.paint, [(0, 0), (9, 0)], 3, "ice")
    document.do("", features.add_prop, (5, 5))
    document.do("", features.change, reverse=True, runoff={"width": 7})
    document.save()
    assert hp.load_track(file) == document.track()
    assert [
        line for line in file.read_text("utf-8").splitlines() if line.strip().startswith("#")
    ] == comments


@pytest.mark.parametrize("count", [0, 1, 2])
def test_an_unfinished_track_is_saved_with_its_picture(count, tmp_path):
    document = sketch(ring(100, count))
    document.do("", features.set_picture, Picture("map.png", 3, 4, 500, 10))
    document.save(tmp_path / "begun.toml")
    assert not document.dirty
    assert Document.open(tmp_path / "begun.toml").draft.same_as(document.draft)


def test_a_new_track_takes_the_name_of_its_file_and_undo_leaves_that_alone(tmp_path):
    document = Document.new()
    for xy in ring(100, 5):
        document.do("", points.add_point, xy)
    document.save(tmp_path / "Icy heart")
    assert hp.load_track(tmp_path / "Icy heart.toml").name == document.title == "Icy heart"
    document.undo()
    assert (document.draft.settings.name, len(document.draft.xy)) == ("Icy heart", 4)
    document.redo()
    assert not document.dirty


@pytest.mark.parametrize(
    ("typed", "saved_as", "name"),
    [(None, "Icy heart", "Icy heart"), ("Icy heart", "v2", "Icy heart"), (" ", "Icy", "Icy")],
)
def test_a_copy_takes_the_name_of_its_file_unless_one_was_typed(typed, saved_as, name, tmp_path):
    document = Document.open("oval")
    if typed:
        document.do("", features.change, name=typed)
    document.save(tmp_path / saved_as, rename=True)
    document.save(rename=True)
    assert hp.load_track(document.path).name == name


def test_an_import_or_a_built_in_track_is_never_overwritten(tmp_path):
    survey = tmp_path / "survey.csv"
    survey.write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in ring(100, 30)))
    for source in (survey, BUILT_IN / "oval.toml"):
        before, document = source.read_bytes(), Document.open(source)
        for target in (None, source):
            with pytest.raises(hp.InputError):
                document.save(target, overwrite=True)
        assert source.read_bytes() == before
    (tmp_path / "survey.toml").touch()
    assert Document.open(survey).suggested_path == tmp_path / "survey-2.toml"


def test_a_change_on_disk_is_noticed_and_not_overwritten_unasked(file):
    mine, theirs = Document.open(file), Document.open(file)
    theirs.do("", features.change, width=7)
    theirs.save()
    news = [mine.tick(now) for now in range(1, 5)]
    assert [line for line in news if line] == ["ring.toml has been changed by another program"]
    for attempt in (mine.save, lambda: Document.new().save(file)):
        with pytest.raises(Conflict):
            attempt()
    mine.reload()
    assert (mine.draft.settings.width, mine.dirty, mine.changed_on_disk) == (7, False, False)
    mine.undo()
    mine.save()
    assert hp.load_track(file).spec.width == 12


def test_a_save_that_fails_loses_nothing(file, tmp_path, data):
    document = Document.open(file)
    document.do("", features.change, width=7)
    document.tick()
    with pytest.raises(hp.InputError, match="can't be written"):
        document.save(tmp_path / "nowhere" / "ring.toml")
    assert (document.dirty, document.path, len(list(data.glob("*.json")))) == (True, file, 1)
    document.save()
    assert not list(data.iterdir())


def test_work_survives_a_killed_editor_and_a_living_editors_is_left_alone(file, data):
    beside = Document.open(file)
    beside.do("", features.change, width=7)
    beside.tick()
    command = [sys.executable, "-c", CRASHING_EDITOR, str(file)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as editor:
        assert editor.stdout.readline().strip() == b"ready"
        assert abandoned() == []
        editor.kill()
    (recovered,) = abandoned()
    document = Document.recover(recovered)
    assert (recovered.title, document.path, document.dirty) == ("ring", file, True)
    assert abandoned() == []
    with pytest.raises(hp.InputError, match="another editor"):
        Document.recover(recovered)
    document.save()
    assert hp.load_track(file).spec.points[1].z == 4
    beside.close()
    assert not list(data.iterdir())


def test_the_first_recovery_format_still_opens_and_others_are_left_alone(data):
    data.mkdir(parents=True)
    text = SAMPLE.read_text("utf-8")
    (data / "good.json").write_text(text)
    (data / "cut.json").write_text(text[:200])
    (data / "newer.json").write_text(text.replace('"format": 1', '"format": 2'))
    (recovered,) = abandoned()
    assert recovered.draft.xy.tolist() == [[0, 0], [100, 0], [50, 80]]
    assert (recovered.draft.left.tolist(), recovered.draft.z[2]) == ([6, 4, 6], 3)
    assert (recovered.title, recovered.draft.settings.gates) == ("sample", (40,))
    assert recovered.draft.picture == Picture("map.png", 1, 2, 300, 15, 0.5)
    recovered.discard()
    assert sorted(file.name for file in data.glob("*.json")) == ["cut.json", "newer.json"]


def test_the_user_is_told_once_if_work_cannot_be_kept_safe(tmp_path):
    (tmp_path / "data").touch()
    document = Document.new()
    document.do("", points.add_point, (0, 0))
    assert "Save often" in document.tick(10)
    assert document.tick(20) is None
