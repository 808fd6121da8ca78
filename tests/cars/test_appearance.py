"""A car's appearance: where its model's path leads, and what it leaves alone."""

import pytest

import hairpin as hp
from hairpin.record.best_laps.database import _keys


def test_a_models_path_starts_at_the_cars_file_and_follows_it_when_saved(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "car.toml").write_text("format = 1\n[appearance]\nmodel = 'art\\van.glb'")
    spec = hp.load_car(tmp_path / "car.toml").change({"appearance.colour": "#ff8800"})
    assert spec.appearance.model == str(tmp_path.resolve() / "art" / "van.glb")
    spec.save(tmp_path / "mine" / "car.toml")
    assert 'model = "../art/van.glb"' in (tmp_path / "mine" / "car.toml").read_text("utf-8")
    assert hp.load_car(tmp_path / "mine" / "car.toml") == spec


@pytest.mark.parametrize(
    "path", ["/a/b/van.glb", "../../van.glb", r"\\host\a\van.glb", "C:van.glb"]
)
def test_data_from_elsewhere_can_name_no_folder(path):
    spec = hp.CarSpec.from_data({"appearance": {"model": path}})
    assert spec.change({"appearance.colour": "#000000"}).appearance.model == "van.glb"


def test_appearance_is_no_part_of_the_key_of_best_laps():
    spec = hp.load_car("kart")
    painted = spec.change({"appearance": {"colour": "#123456", "style": "truck", "model": "a.glb"}})
    track = hp.load_track("oval")
    assert _keys(track, painted) == _keys(track, spec)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [("colour", "red", "#rrggbb"), ("model", "car.obj", ".glb or .gltf"), ("style", "bus", "kart")],
)
def test_a_bad_appearance_is_named(name, value, message):
    with pytest.raises(hp.InputError, match=f"appearance.{name}: .*{message}"):
        hp.load_car().change({f"appearance.{name}": value})
