"""Ground from glTF and OBJ files."""

import base64
import json

import numpy as np
import pytest

import hairpin as hp

SQUARE = np.array([(0, 0, 0), (1, 0, 0), (0, 0, -1), (1, 0, -1)], "<f4")  # level, with Y up
OBJ_SQUARE = "v 0 0 0\nv 1 0 0\nv 1 0 -1\nv 0 0 -1\n"


def written(folder, name, text):
    (folder / name).write_text(text, "utf-8")
    return folder / name


def gltf(folder, **changes):
    """A unit square, as a strip of vertices with gaps between them."""
    data = np.pad(SQUARE, ((0, 0), (0, 1)), constant_values=9).tobytes() + bytes(range(4))
    header = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5, "material": 0}]}],
        "materials": [{"name": "Grass.001"}],
        "images": [{"uri": "../never opened.png"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 64, "byteStride": 16},
            {"buffer": 0, "byteOffset": 64, "byteLength": 4},
        ],
        "buffers": [{"uri": "data:;base64," + base64.b64encode(data).decode()}],
    }
    (folder / "my level.bin").write_bytes(data)
    return written(folder, "level.gltf", json.dumps(header | changes))


def area(ground):
    a, b, c = ground.vertices[ground.triangles].transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


@pytest.mark.parametrize("name", ["level.glb", "level.gltf"])
def test_an_exported_track_loads_back(tmp_path, name):
    track = hp.load_track("rallycross")
    track.save(tmp_path / name)
    ground = hp.load_ground(tmp_path / name, smooth=True)
    assert len(ground.triangles) == len(track.ground.triangles)
    places = track.point(np.arange(3.3, track.length, 17), 1.234)
    # glTF's float32 resolves 0.02 mm at 200 m from the middle.
    assert ground.height(places) == pytest.approx(track.ground.height(places), abs=1e-4)
    assert [ground.surface_at(p) for p in places] == [track.ground.surface_at(p) for p in places]


def test_nodes_are_placed_by_their_parents(tmp_path):
    quarter_turn = [0, 0.5**0.5, 0, 0.5**0.5]
    moved = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 2, 0, 0, 1]
    nodes = [
        {"children": [1], "translation": [0, 5, 0], "rotation": quarter_turn, "scale": [10, 1, 2]},
        {"mesh": 0, "matrix": moved},
        {"mesh": 0, "name": "not in the scene"},
    ]
    ground = hp.load_ground(gltf(tmp_path, nodes=nodes, buffers=[{"uri": "my%20level.bin"}]))
    assert ground.vertices.min(axis=0) == pytest.approx((-2, 20, 5))
    assert ground.vertices.max(axis=0) == pytest.approx((0, 30, 5))
    assert area(ground) == pytest.approx(20)
    assert ground.surface_at((-1, 25)).name == "grass"


def test_a_sparse_accessor_is_filled_in(tmp_path):
    indices, values = {"bufferView": 1, "componentType": 5121}, {"bufferView": 0}
    sparse = {"count": 4, "indices": indices, "values": values}
    accessor = {"componentType": 5126, "count": 4, "type": "VEC3", "sparse": sparse}
    assert area(hp.load_ground(gltf(tmp_path, accessors=[accessor]))) == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"buffers": [{"uri": "../secret.bin"}]}, "outside the model's folder"),
        ({"buffers": [{"uri": "..%2Fsecret.bin"}]}, "outside the model's folder"),
        ({"buffers": [{"uri": "lost.bin"}]}, "no file 'lost.bin'"),
        ({"buffers": [{"uri": "data:;base64,AAAA"}]}, "too short"),
        ({"nodes": [{"mesh": 0, "children": [0]}]}, "inside itself"),
        ({"nodes": [{"mesh": -1}]}, r"meshes\[-1\]"),
        ({"nodes": [{"mesh": 0, "scale": [1e300] * 3}]}, "not a number within"),
        ({"nodes": [{}]}, "no triangles"),
        ({"nodes": [7]}, "not readable"),
        ({"asset": {}}, "'version' is missing"),
        ({"accessors": [{"componentType": 5126, "count": 10**12, "type": "VEC3"}]}, "up to"),
    ],
)
def test_a_bad_gltf_is_explained(tmp_path, changes, message):
    with pytest.raises(hp.InputError, match=f"level.gltf: .*{message}"):
        hp.load_ground(gltf(tmp_path, **changes))


def test_an_obj_as_programs_write_it(tmp_path):
    text = (
        "\ufeff# by hand\r\nmtllib ../lost.mtl\r\nv 0 2 0 1 1 1\nv\t1,0 2 0\nv 1 2 -1\nv 0 2 -1\n"
    )
    text += "usemtl Sand #2\nf 1/1/1 -3//1 \\\n 3 4 # a quad"
    ground = hp.load_ground(written(tmp_path, "LEVEL.OBJ", text))
    assert (ground.height((0.5, 0.7)), ground.surfaces[0].name, area(ground)) == (2, "sand", 1)


def test_a_concave_face_keeps_its_notch(tmp_path):
    corners = [(2, 1), (1, 1), (1, 2), (0, 2), (0, 0), (2, 0)]
    text = "".join(f"v {100 * x} 300 {-100 * y}\n" for x, y in corners) + "f 1 2 3 4 5 6"
    ground = hp.load_ground(written(tmp_path, "l.obj", text), axes=hp.Axes("gltf", scale=100))
    assert area(ground) == pytest.approx(3)
    assert ground.height([(0.5, 1.5), (1.2, 1.2)]) == pytest.approx([3, np.nan], nan_ok=True)


@pytest.mark.parametrize("line", ["f 1 2 5", "f 0 1 2", "f 1 2", "f a b c", "v 1 2", "v 1 nan 1"])
def test_a_bad_obj_line_is_named(tmp_path, line):
    with pytest.raises(hp.InputError, match=r"level\.obj: line 5: "):
        hp.load_ground(written(tmp_path, "level.obj", OBJ_SQUARE + line))


@pytest.mark.parametrize(
    ("heading", "surface"),
    [
        ("usemtl Tarmac.001", "tarmac"),
        ("usemtl grass_02", "grass"),
        ("usemtl M_DirtRoad", "dirt"),
        ("usemtl WET-ASPHALT", "wet"),
        ("usemtl RedCurb", "kerb"),
        ("usemtl service_road", "tarmac"),  # there is no ice in it
        ("o Snow\nusemtl Material.003", "snow"),
    ],
)
def test_names_choose_surfaces(tmp_path, heading, surface, caplog):
    path = written(tmp_path, "level.obj", f"{OBJ_SQUARE}{heading}\nf 1 2 3")
    assert [one.name for one in hp.load_ground(path).surfaces] == [surface]
    assert "as tarmac" not in caplog.text


def test_a_mapping_overrides_names(tmp_path, caplog):
    faces = "usemtl Slick.001\nf 1 2 3\nusemtl grass\nf 1 3 4\no Tree_7\nf 1 2 4"
    path, oil = written(tmp_path, "level.obj", OBJ_SQUARE + faces), hp.Surface(name="oil")
    assert len(hp.load_ground(path).triangles) == 3
    assert "taking 'Slick.001' as tarmac" in caplog.text
    ground = hp.load_ground(path, surfaces={"tree*": None, "slick": oil, "grass": "ice"})
    assert [ground.surfaces[n].name for n in ground.triangle_surfaces] == ["oil", "ice"]
    with pytest.raises(hp.InputError, match=r"called 'slik': it has 'Slick\.001', 'grass'"):
        hp.load_ground(path, surfaces={"slik": "ice"})


def test_a_wall_in_a_level_stops_a_car(tmp_path):
    floor = "v -20 0 20\nv 99 0 20\nv 99 0 -20\nv -20 0 -20\nf 1 2 3 4\n"
    wall = "v 30 0 20\nv 30 0 -20\nv 30 1 -20\nv 30 1 20\nf 5 6 7 8"
    world = hp.World(hp.load_ground(written(tmp_path, "level.obj", floor + wall)))
    car = world.add_car(hp.load_car("rally"), speed=20)
    world.run(3)
    assert 15 < car.position[0] < 30
