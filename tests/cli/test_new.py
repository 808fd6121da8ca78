import pytest

import hairpin as hp
from hairpin.cli.main import main


def new(folder, *options):
    with pytest.raises(SystemExit) as ending:
        main(["new", str(folder), *options])
    return ending.value.code


def test_the_new_game_plays_from_its_own_files(tmp_path):
    folder = tmp_path / "games" / "my gäme"
    assert new(folder) == 0
    car = folder / "car.toml"
    car.write_text(car.read_text("utf-8").replace("mass = 1100", "mass = 1111"), "utf-8")
    sketch = hp.Sketch()
    game = hp.run_script(folder / "game.py", 12, driver=hp.Driver(), sketch=sketch)
    assert game.car.spec.body.mass == 1111
    assert game.track == hp.load_track("circuit")
    assert game.plots["rings"].values[-1] >= 1
    assert sketch.circles


def test_a_rewind_winds_back_its_score_and_its_rings(tmp_path):
    assert new(tmp_path) == 0
    game = hp.run_script(tmp_path / "game.py", 0, driver=hp.Driver())
    start = game.race.snapshot()
    game.race.run(12)
    taken = sum(not ring.enabled for ring in game.world.triggers)
    assert game.message == f"Rings: {taken}"
    game.race.restore(start)
    assert game.state == {"rings": 0}
    assert all(ring.enabled for ring in game.world.triggers)


def test_it_never_overwrites(tmp_path, capsys):
    (tmp_path / "car.toml").write_text("mine")
    assert new(tmp_path) == 2
    assert "already has car.toml" in capsys.readouterr().err
    assert new(tmp_path / "car.toml") == 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("car.toml", "mine")]


def test_a_wrong_template_is_told_the_right_ones(tmp_path, capsys):
    assert new(tmp_path / "cup", "--template", "karts") == 2
    assert "no template 'karts': choose starter or kart-cup" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_failure_part_way_leaves_no_file_or_folder_behind(tmp_path, monkeypatch, capsys):
    files = {"game.py": b"", "karts/red/kart.toml": b"", "sounds/beep.wav": b""}
    monkeypatch.setattr("hairpin.cli.templates.starter.files", lambda: files)
    (tmp_path / "sounds").write_text("mine")
    assert new(tmp_path) == 2
    assert "sounds: can't be used as a folder" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("sounds", "mine")]
