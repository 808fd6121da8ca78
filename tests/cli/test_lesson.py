import pytest

from hairpin.cli.main import main


@pytest.fixture
def hairpin(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(arguments))
        return ended.value.code, "".join(capsys.readouterr())

    return run


def test_the_list_has_ten_lessons_and_writes_nothing(hairpin, tmp_path):
    code, shown = hairpin("lesson")
    assert code == 0
    assert [line.partition(".")[0] for line in shown.splitlines()[:10]] == [
        str(n) for n in range(1, 11)
    ]
    assert shown.endswith("\n\nTo begin: hairpin lesson 1\n")
    assert not list(tmp_path.iterdir())


def test_a_copy_runs_as_the_command_says(hairpin, tmp_path):
    code, shown = hairpin("lesson", "01")
    assert code == 0
    assert {file.name for file in tmp_path.iterdir()} == {
        f"01_speed.{x}" for x in ("md", "py", "svg")
    }
    assert "\n\nRead 01_speed.md" in shown
    code, shown = hairpin(*shown.rpartition("hairpin ")[2].split())
    assert code == 0
    assert "Stopped in " in shown


def test_a_students_work_is_kept_and_the_rest_is_filled_in(hairpin, tmp_path):
    folder = tmp_path / "my class" / "Zoë"
    folder.mkdir(parents=True)
    (folder / "02_spring.py").write_text("mine")
    code, shown = hairpin("lesson", "all", str(folder))
    assert (code, shown.count("Kept"), shown.count("Wrote")) == (0, 1, 29)
    assert (folder / "02_spring.py").read_text() == "mine"
    assert f'hairpin run "{folder / "01_speed.py"}"' in shown


@pytest.mark.parametrize("number", ["0", "11", "one", "", "²"])
def test_a_lesson_that_is_not_there_is_refused(hairpin, tmp_path, number):
    code, shown = hairpin("lesson", number, "new")
    assert code == 2
    assert "choose 1 to 10, or all" in shown
    assert not list(tmp_path.iterdir())


def test_a_file_is_not_a_folder(hairpin, tmp_path):
    (tmp_path / "notes").write_text("mine")
    code, shown = hairpin("lesson", "1", "notes")
    assert code == 2
    assert "notes: can't be used as a folder" in shown
    assert (tmp_path / "notes").read_text() == "mine"
