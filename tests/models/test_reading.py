"""Models from glTF and OBJ files. `make_samples.py` says what the samples hold."""

import io
import json
import shutil
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from toy_models import edited, picture_bytes, unpack

import hairpin as hp
from hairpin.content.formats.model.curves import longest_polyline
from hairpin.content.formats.model.glb_writer import write_glb
from hairpin.content.formats.model.load import load_model, load_object, read_glb
from hairpin.content.formats.model.source import Limits

SAMPLES = Path(__file__).parent / "samples"
EXPORTS = "blender.glb", "draco.glb", "meshopt.glb", "instances.glb", "blender.obj"
QUANTUM = 5e-3  # m: compression keeps 14 bits of a scene that is 20 m across, or 1.2 mm


def parts_of(model, material):
    return [part for part in model.parts if part.material.name == material]


def volume(corners):
    """It is negative for a solid whose faces are wound inwards."""
    return np.linalg.det(corners).sum() / 6


def colour_at(part, x, y):
    """Of a flat part's texture, by the plane through its vertices' uvs."""
    points = np.column_stack([part.vertices[:, :2], np.ones(len(part.vertices))])
    u, v = (x, y, 1) @ np.linalg.lstsq(points, part.primitive.uvs.astype(float))[0] % 1
    picture = Image.open(io.BytesIO(part.material.texture.data)).convert("RGB")
    return picture.getpixel((int(u * picture.width), int(v * picture.height)))


@pytest.mark.parametrize("stored", [False, True], ids=["read", "stored"])
@pytest.mark.parametrize("name", EXPORTS)
def test_each_exporter_gives_the_scene_that_was_built(name, stored):
    model = load_model(SAMPLES / name)
    model = read_glb(write_glb(model)) if stored else model
    assert model.bounds == pytest.approx(np.array([(-10, -10, 0), (10, 10, 2)]), abs=QUANTUM)

    (floor,) = parts_of(model, "road")
    corners = [colour_at(floor, x, y) for y in (-5, 5) for x in (-5, 5)]
    assert corners == [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)]

    posts = sorted(parts_of(model, "lamp"), key=lambda part: part.vertices[0, 0])
    middles = np.array([part.corners.mean(axis=(0, 1)) for part in posts])
    assert middles == pytest.approx(np.array([(x, 8, 0.5) for x in (-6, -2, 2, 6)]), abs=QUANTUM)
    assert posts[0].material.emissive == pytest.approx((4, 2, 0))
    if name != "blender.obj":  # which has no instances, and leaves the mirrored one inside out
        assert len({part.primitive for part in posts}) == 1
        assert [volume(part.corners) for part in posts] == pytest.approx([1, 1, 1, 2], abs=0.02)

    glass = parts_of(model, "glass")[0].material
    assert (glass.alpha_mode, glass.double_sided) == ("blend", True)
    assert glass.colour == pytest.approx((0, 0.25, 1, 0.5))

    (route,) = model.curves.values()
    assert len(route) == 17
    assert (route[0] == route[-1]).all()
    steps = np.linalg.norm(np.diff(route, axis=0), axis=1)
    assert steps == pytest.approx(10 * np.sin(np.pi / 16), rel=0.03)  # a Bézier's are not even


@pytest.mark.parametrize("name", EXPORTS[:3])
def test_names_and_empties_are_as_in_blender(name):
    for model in (first := load_model(SAMPLES / name), read_glb(write_glb(first))):
        assert (model.parts[0].name, list(model.curves)) == ("floor", ["route"])
        (empty,) = model.markers
        assert (empty.name, empty.extras) == ("trigger.boost", {"appeal": 0.5})
        assert [*empty.position, empty.heading, *empty.scale] == pytest.approx(
            [3, 4, 1, 0.5, 1, 2, 3]
        )


@pytest.mark.parametrize("name", ["draco.glb", "meshopt.glb", "instances.glb"])
def test_ground_comes_from_compressed_files_too(name):
    ground = hp.load_ground(SAMPLES / name, surfaces={"glass": None, "lamp": "ice"})
    assert ground.height([(0, 0), (6.9, 8)]) == pytest.approx([0, 1], abs=QUANTUM)


def test_other_axes_move_an_empty_without_turning_or_scaling_it():
    (empty,) = load_model(SAMPLES / "blender.glb", hp.Axes("gltf", scale=100)).markers
    assert [*empty.position, *empty.scale] == pytest.approx([0.03, 0.04, 0.01, 1, 2, 3])


def test_an_object_faces_forward_and_is_read_again_once_it_changes(tmp_path):
    path = shutil.copy(SAMPLES / "blender.glb", tmp_path)
    first = load_object(path)
    assert first.markers[0].position == pytest.approx((-4, 3, 1))  # Blender's front is -Y
    assert load_object(path) is first
    shutil.copy(SAMPLES / "instances.glb", path)
    assert not load_object(path).markers


def test_segments_are_joined_in_any_order_and_run_as_most_do():
    line = np.cumsum(np.random.default_rng(1).random((30, 3)), axis=0)
    segments = np.stack([line[:-1], line[1:]], axis=1)
    segments[::4] = segments[::4, ::-1].copy()
    stray = [[(-1, 0, 0), (-2, 0, 0)]]
    shuffled = np.random.default_rng(2).permutation(np.concatenate([segments, stray]))
    assert (longest_polyline(shuffled) == line).all()


def test_a_figure_of_eight_goes_straight_through_its_crossing():
    eight = np.array([(1, 1, 0), (0, 0, 0), (-1, -1, 0), (-1, 1, 0), (0, 0, 0), (1, -1, 0)], float)
    loop = np.vstack([eight, eight[:1]])
    assert (longest_polyline(np.stack([loop[:-1], loop[1:]], axis=1)) == loop).all()


def with_image(folder, uri, edit=lambda header: None):
    def change(header):
        header["images"] = [{"uri": uri}]
        edit(header)

    return edited(SAMPLES / "blender.glb", folder / "scene.gltf", change)


def texture_use(header):
    road = next(one for one in header["materials"] if one["name"] == "road")
    return road["pbrMetallicRoughness"]["baseColorTexture"]


@pytest.mark.parametrize(
    ("file", "uri", "kind"),
    [
        ("maps/é 1.png", "maps/%C3%A9%201.png", "png"),
        ("maps/a.jpg", "maps\\a.jpg", "jpeg"),
        ("maps/a.webp", "maps%2Fa.webp", "webp"),
        ("maps/50%25.bmp", "maps/50%25.bmp", "png"),
    ],
)
def test_a_texture_may_be_a_file_of_its_own(tmp_path, file, uri, kind):
    (tmp_path / "maps").mkdir()
    Image.new("RGB", (8, 8), (200, 100, 50)).save(tmp_path / file)
    floor = read_glb(write_glb(load_model(with_image(tmp_path, uri)))).parts[0]
    assert floor.material.texture.media_type == f"image/{kind}"
    assert colour_at(floor, 1, 1) == pytest.approx((200, 100, 50), abs=3)  # two are lossy


def test_a_texture_is_scaled_then_turned_then_moved(tmp_path):
    """KHR_texture_transform's own example turns u, which runs right, to run up."""
    (tmp_path / "a.png").write_bytes(picture_bytes([[(0, 0, 0)]]))
    moved = {"offset": [0, 1], "rotation": np.pi / 2, "scale": [0.5, 0.25]}
    plain = load_model(with_image(tmp_path, "a.png")).parts[0].primitive.uvs
    path = with_image(
        tmp_path,
        "a.png",
        lambda header: texture_use(header).update(extensions={"KHR_texture_transform": moved}),
    )
    expected = np.column_stack([0.25 * plain[:, 1], 1 - 0.5 * plain[:, 0]])
    assert load_model(path).parts[0].primitive.uvs == pytest.approx(expected, abs=1e-6)


def png_that_claims(width, height):
    data = picture_bytes([[(0, 0, 0)]])
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


NOISE = picture_bytes(np.random.default_rng(0).integers(256, size=(40, 40, 3)))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "there is no file 'tarmac.png'"),
        (b"<html>", "'tarmac.png' is not a whole PNG"),
        (NOISE[:900], "'tarmac.png' is not a whole PNG"),
        (png_that_claims(9000, 9000), "'tarmac.png' has more pixels than 8192"),
        (png_that_claims(90_000, 90_000), "'tarmac.png' has more pixels than 8192"),
    ],
    ids=["missing", "no picture", "cut short", "large", "vast"],
)
def test_a_bad_texture_is_named_but_does_not_stop_the_ground(tmp_path, data, message):
    if data:
        (tmp_path / "tarmac.png").write_bytes(data)
    path = with_image(tmp_path, "tarmac.png")
    with pytest.raises(hp.InputError, match=f"scene.gltf: .*{message}"):
        load_model(path)
    assert hp.load_ground(path).height((0, 0)) == 0


@pytest.mark.parametrize("uri", ["../a.png", "..%2Fa.png", "absolute", "link.png", "up/a.png"])
def test_no_file_outside_the_models_folder_is_read(tmp_path, uri):
    (tmp_path / "a.png").write_bytes(NOISE)
    (inner := tmp_path / "inner").mkdir()
    if uri in ("link.png", "up/a.png"):
        try:
            (inner / "link.png").symlink_to(tmp_path / "a.png")
            (inner / "up").symlink_to(tmp_path, target_is_directory=True)
        except OSError:
            pytest.skip("needs symbolic links")
    uri = str(tmp_path / "a.png") if uri == "absolute" else uri
    (inner / "a.mtl").write_text(f"newmtl m\nmap_Kd {uri.replace('%2F', '/')}")
    (inner / "a.obj").write_text("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3")
    for path in with_image(inner, uri), inner / "a.obj":
        with pytest.raises(hp.InputError, match="outside the model's folder"):
            load_model(path)


def test_a_stored_model_can_name_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.png").write_bytes(NOISE)
    with pytest.raises(hp.InputError, match="outside"):
        read_glb(with_image(tmp_path, "a.png").read_bytes())


@pytest.mark.parametrize("name", ["draco.glb", "meshopt.glb"])
def test_a_stored_model_reaches_no_mesh_decoder(name):
    with pytest.raises(hp.InputError, match="never compressed"):
        read_glb((SAMPLES / name).read_bytes())


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        (Limits(bytes=4000), "may come to at most"),
        (Limits(triangles=51), "over 51 triangles"),  # it has 16 but for its instances
        (Limits(pixels=3), "textures come to over"),
    ],
)
def test_a_model_past_a_limit_is_refused(limits, message):
    with pytest.raises(hp.InputError, match=message):
        load_model(SAMPLES / "instances.glb", limits=limits)


def test_a_million_instances_are_refused_before_any_is_made(tmp_path):
    def multiply(header):
        header["accessors"].append({"componentType": 5126, "type": "VEC3", "count": 10**6})
        attributes = {"TRANSLATION": len(header["accessors"]) - 1}
        header["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}

    with pytest.raises(hp.InputError, match="over 200,000 primitives"):
        load_model(edited(SAMPLES / "blender.glb", tmp_path / "many.gltf", multiply))


@pytest.mark.parametrize("name", ["Draco", "meshopt"])
def test_damaged_compression_is_explained(tmp_path, name):
    data = (SAMPLES / f"{name.lower()}.glb").read_bytes()
    size = len(unpack(data)[1])
    (tmp_path / "a.glb").write_bytes(data[:-size] + bytes(size))
    with pytest.raises(hp.InputError, match=rf"a\.glb: .* is not whole {name}"):
        load_model(tmp_path / "a.glb")


def test_a_texture_for_the_graphics_card_alone_says_what_to_export(tmp_path):
    def to_ktx(header):
        header["textures"] = [{"extensions": {"KHR_texture_basisu": {"source": 0}}}]

    with pytest.raises(hp.InputError, match="export PNG, JPEG or WebP"):
        load_model(with_image(tmp_path, "a.ktx2", to_ktx))


def test_an_obj_as_other_programs_write_it(tmp_path):
    Image.new("RGB", (2, 2), (9, 8, 7)).save(tmp_path / "old wall.tga")
    material = "newmtl Material #2\r\nKd 0 0 0\r\nmap_Kd -s 1 1 1 C:\\art\\old wall.tga\r\n"
    (tmp_path / "my level.mtl").write_text(material + "newmtl red\r\nKd 0,5 0 0\r\nTr 0.25")
    corners = [(2, 1), (1, 1), (1, 2), (0, 2), (0, 0), (2, 0)]  # an L, which is concave
    text = "mtllib my level.mtl\n"
    text += "".join(f"v {x} 0 {-y}\nvt {x / 2} {y / 2}\n" for x, y in corners)
    text += "usemtl Material #2\nf 1/1 2/2 3/3 4/4 5/5 6/6\nusemtl red\nf 1 2 3/99/99"
    (tmp_path / "a.obj").write_text(text)
    wall, red = load_model(tmp_path / "a.obj").parts
    assert wall.primitive.uvs == pytest.approx(wall.vertices[:, :2] * (0.5, -0.5) + (0, 1))
    assert (colour_at(wall, 0.5, 0.5), wall.material.colour) == ((9, 8, 7), (1, 1, 1, 1))
    assert red.material.colour == pytest.approx((0.5**2.2, 0, 0, 0.75))


def test_an_obj_without_its_materials_opens_and_says_so(tmp_path, caplog):
    assert len(load_model(shutil.copy(SAMPLES / "blender.obj", tmp_path)).parts) == 6
    assert "'blender.mtl' is not in the model's folder" in caplog.text
    (tmp_path / "blender.mtl").touch()
    load_model(tmp_path / "blender.obj")
    assert "'blender.mtl' has no materials" in caplog.text


def test_a_far_obj_is_stored_to_the_millimetre(tmp_path):
    text = "v 500000.001 0 4000000.002\nv 500001 0 4000000\nv 500000 0 4000001\nf 1 2 3"
    (tmp_path / "survey.obj").write_text(text)
    model = load_model(tmp_path / "survey.obj")
    stored = read_glb(write_glb(model)).parts[0].corners
    assert stored == pytest.approx(model.parts[0].corners, abs=1e-6)


def test_the_town_from_godot_has_its_textures_and_is_stored_whole(shared):
    path = shared / "data/art/truck_town/town_model.gltf"
    model = load_model(path)
    textures = {part.material.texture for part in model.parts} - {None}
    assert {one.media_type for one in textures} == {"image/webp"}
    assert len(textures) == len(json.loads(path.read_text())["images"])
    data = write_glb(model)
    for before, after in zip(model.parts, read_glb(data).parts, strict=True):
        assert (before.name, before.parents) == (after.name, after.parents)
        assert (before.corners == after.corners).all()
    assert data == write_glb(load_model(path))
