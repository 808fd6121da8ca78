"""The shapes that cars are given, built or read from a file. No window is needed."""

import json
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

import hairpin as hp
from hairpin.app.render.cars import gltf
from hairpin.app.render.cars.dimensions import CarDimensions, style_of
from hairpin.app.render.cars.models import car_colours
from hairpin.app.render.cars.styles import body_mesh

STYLES = {
    "roadster": "roadster",
    "hatchback": "hatchback",
    "rally": "rally",
    "drift": "coupe",
    "arcade": "coupe",
    "formula": "formula",
    "kart": "kart",
    "truck": "truck",
}


def points_of(spec):
    return body_mesh(CarDimensions.of(spec)).corners.reshape(-1, 3)


@pytest.mark.parametrize(("preset", "style"), STYLES.items())
def test_a_preset_has_its_style_and_fills_the_outline_that_collides(preset, style):
    spec = hp.load_car(preset)
    assert style_of(spec.change({"name": "anything"})) == style
    points, body = points_of(spec), spec.body
    length, width, _ = np.ptp(points, axis=0)
    # Mirrors, lamps and a driver's helmet may stand a little proud.
    assert length == pytest.approx(body.length, rel=0.06)
    assert width == pytest.approx(body.width, rel=0.16)
    assert points[:, 2].max() + body.centre_above_floor == pytest.approx(body.height, abs=0.11)
    assert points[:, 2].min() > -spec.centre_height


@pytest.mark.parametrize("style", sorted(set(STYLES.values())))
def test_any_style_suits_any_size(style):
    odd = {"body.length": 0.5, "body.width": 4, "wheels.radius": 1.5, "wheels.width": 2}
    for spec in hp.load_car("kart"), hp.load_car("truck"), hp.CarSpec().change(odd):
        points = points_of(spec.change({"appearance.style": style}))
        assert np.isfinite(points).all()
        assert np.ptp(points[:, 0]) >= 0.9 * spec.body.length


@pytest.mark.parametrize("preset", ["drift", "formula", "kart", "truck"])
def test_downforce_gives_a_rear_wing(preset):
    def top_of_tail(area):
        spec = hp.load_car(preset).change({"appearance.style": STYLES[preset]})
        points = points_of(spec.change({f"axles.{len(spec.axles) - 1}.downforce_area": area}))
        return points[points[:, 0] < points[:, 0].min() + 0.15, 2].max()

    assert top_of_tail(1.0) > top_of_tail(0.0) + 0.15


def test_rivals_differ_in_colour_unless_they_choose_one():
    plain = hp.CarSpec()
    colours = car_colours([plain] * 20 + [plain.change({"appearance.colour": "#ff0033"})])
    assert len(np.unique(colours[:20], axis=0)) == 20
    assert colours[20].tolist() == [1, 0, 0.2]


@pytest.mark.parametrize("rivals", [0, 3, 49])
def test_the_players_keep_their_own_colours_however_many_rivals_there_are(rivals):
    alone = car_colours([hp.CarSpec()] * 2).tolist()
    colours = car_colours([hp.CarSpec()] * (rivals + 2), (rivals, rivals + 1)).tolist()
    assert colours[rivals:] == alone
    assert not any(colour in alone for colour in colours[:rivals])


def brick(**material):
    """In glTF's axes: 2 wide, 1 high and 8 long, with its lowest face at 5."""
    solid = trimesh.creation.box((2, 1, 8)).apply_translation((3, 5.5, 0))
    solid.visual = TextureVisuals(np.full((8, 2), 0.25), PBRMaterial(**material))
    return solid


def write_gltf(folder, edit=lambda header: None):
    folder.mkdir(exist_ok=True)
    files = trimesh.exchange.gltf.export_gltf(brick().scene(), merge_buffers=True)
    header = json.loads(files.pop("model.gltf"))
    (folder / "my car.bin").write_bytes(files[header["buffers"][0]["uri"]])
    header["buffers"][0]["uri"] = "my%20car.bin"
    edit(header)
    (folder / "car.gltf").write_text(json.dumps(header), "utf-8-sig")
    return folder / "car.gltf"


def test_a_model_is_turned_and_scaled_to_the_car(tmp_path):
    spec = hp.CarSpec()
    mesh = gltf.fit_model(gltf.read_model(write_gltf(tmp_path)), CarDimensions.of(spec))
    points = mesh.corners.reshape(-1, 3)
    assert np.ptp(points, axis=0) == pytest.approx(np.array([8, 2, 1]) * spec.body.length / 8)
    assert points[:, 2].min() == pytest.approx(-spec.body.centre_above_floor)
    assert points[:, 1].max() == pytest.approx(-points[:, 1].min())


def test_a_model_keeps_its_colours_and_names_its_paint_and_lamps(tmp_path):
    picture = Image.new("RGB", (2, 2))
    picture.putpixel((0, 1), (0, 255, 51))  # at the bottom left, where the brick's corners point
    solids = [brick(name="Paint"), brick(name="brake lamp", baseColorTexture=picture)]
    trimesh.Scene(solids).export(tmp_path / "car.glb")
    mesh = gltf.read_model(tmp_path / "car.glb")
    assert mesh.paint.sum() == mesh.glow.sum() == 12
    assert mesh.colours[mesh.glow > 0] == pytest.approx(np.tile((0, 1, 0.2), (12, 1)))


def test_a_models_own_wheels_are_left_out(tmp_path):
    scene = trimesh.Scene()
    for name in "Body", "Steering wheel", "wheel_arch", "Wheel.FL", "rear tire":
        scene.add_geometry(brick(), node_name=name)
    scene.add_geometry(brick(), node_name="hub cap", parent_node_name="Wheel.FL")
    scene.export(tmp_path / "car.glb")
    assert len(gltf.read_model(tmp_path / "car.glb")) == 3 * 12


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda h: h["buffers"][0].update(uri="../my%20car.bin"), "outside the model's folder"),
        (lambda h: h["buffers"][0].update(uri="%2E%2E/my%20car.bin"), "outside the model's folder"),
        (lambda h: h["buffers"][0].update(uri="lost.bin"), "no file 'lost.bin'"),
        (lambda h: h["accessors"][0].update(count=3 * 10**9), "up to 600,000"),
        (lambda h: h.update(extensionsRequired=["KHR_draco_mesh_compression"]), "without that"),
        (lambda h: h.update(nodes=[{}], scenes=[{"nodes": [0]}]), "needs triangles"),
        (lambda h: h.pop("accessors"), "but has 0 of them"),
    ],
)
def test_a_bad_model_is_named_with_its_fault(tmp_path, edit, message):
    write_gltf(tmp_path)
    with pytest.raises(hp.InputError, match=f"car.gltf: .*{message}"):
        gltf.read_model(write_gltf(tmp_path / "inner", edit))


def test_a_model_that_is_too_big_is_refused(tmp_path, monkeypatch):
    path = write_gltf(tmp_path)
    monkeypatch.setattr(gltf, "MAX_BYTES", path.stat().st_size + 1)
    with pytest.raises(hp.InputError, match="may come to at most"):
        gltf.read_model(path)


def test_a_strangers_car_cannot_name_a_file_here(tmp_path, monkeypatch):
    monkeypatch.chdir(write_gltf(tmp_path).parent)
    with pytest.raises(hp.InputError, match="only for a car from a file on this computer"):
        gltf.read_model(Path("car.gltf"))
