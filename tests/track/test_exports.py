"""A track saved as CSV, glTF and SVG."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
import trimesh
from track.layouts import figure_of_eight, ring, straight

import hairpin as hp

SVG = "{http://www.w3.org/2000/svg}"
ROADS = {
    "banked and hilly": lambda: hp.load_track("circuit").change({"reverse": True, "start": 700}),
    "bridged": lambda: hp.Track.from_points(figure_of_eight(), width=[(3, 6)] * 48),
    "stage": lambda: hp.load_track("hillclimb"),
    "stage round a ring": lambda: hp.Track.from_points(ring(90)[np.r_[:36, 0]], closed=False),
    "tiny": lambda: hp.Track.from_points(ring(2) + np.array([8, 47]), width=0.5),
    "far away": lambda: hp.Track.from_points(ring(90) + 5e6),
}


@pytest.mark.parametrize("name", ROADS)
def test_a_csv_reads_back_as_the_same_road(tmp_path, name):
    track = ROADS[name]()
    track.save(tmp_path / "road.CSV")
    copy = hp.load_track(tmp_path / "road.CSV")
    assert copy.closed == track.closed
    # Rows lie on half-metre chords, which cut a 12 m hairpin by 3 mm.
    assert copy.length == pytest.approx(track.length, rel=1e-4)
    share = np.linspace(0, 1, 777)
    here, there = share * track.length, share * copy.length
    for side, sign in enumerate((1, -1)):
        edge = track.point(here, sign * track.widths(here)[side])
        assert abs(copy.point(there, sign * copy.widths(there)[side]) - edge).max() < 0.02


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
def test_a_model_is_y_up_named_and_precise_far_from_the_origin(tmp_path, suffix):
    far = np.array([1e5, -2e5, 300])
    track = hp.Track.from_points(
        np.column_stack([ring(50), 2 * ring(1)[:, 0]]) + far,
        surfaces=[{"name": "oil", "friction": 0.2}],
        patches=[{"surface": "oil", "centre": (far[0] + 50, far[1]), "radius": 3}],
        props=[{"kind": kind, "x": far[0] - 50, "y": far[1]} for kind in ("cone", "box")],
    )
    track.save(tmp_path / f"model{suffix}")
    assert len(list(tmp_path.iterdir())) == 1
    scene = trimesh.load_scene(tmp_path / f"model{suffix}", process=False)
    parts = {mesh.visual.material.name: mesh for mesh in scene.dump()}
    assert set(parts) == {"tarmac", "kerb", "grass", "oil", "barrier", "cone", "box"}
    road = parts["tarmac"]
    x, up, south = road.triangles_center.T
    # Seven digits would leave steps of 8 mm at this distance.
    assert track.ground.height(np.column_stack([x, -south])) == pytest.approx(up, abs=1e-4)
    assert (road.face_normals[:, 1] > 0.9).all()
    assert parts["oil"].area == pytest.approx(np.pi * 3**2, rel=0.01)
    walls = sum(
        shapely.LineString(b.points).length * b.height * b.thickness for b in track.barriers
    )
    # A volume is positive only if the faces look outward.
    assert parts["barrier"].apply_translation(-road.centroid).volume == pytest.approx(walls, 0.01)
    assert parts["box"].extents == pytest.approx([0.8] * 3, abs=1e-4)


def test_a_model_carries_its_format_and_name(tmp_path):
    straight(50, name='The "Ring" é').save(tmp_path / "model.gltf")
    model = json.loads((tmp_path / "model.gltf").read_bytes())
    assert model["scenes"][0]["extras"] == {"format": 1, "name": 'The "Ring" é'}


def test_a_map_has_north_up_a_true_scale_and_names_as_text(tmp_path):
    name = '<script>alert("é & ü")</script>'
    points = [(0, 0), (0, 150), (0, 300)]
    hp.Track.from_points(points, 10, closed=False, name=name + "\x07").save(tmp_path / "map.svg")
    page = ElementTree.parse(tmp_path / "map.svg").getroot()
    texts = {text.text: text for text in page.iter(f"{SVG}text")}
    assert f"{name}\ufffd" in texts
    assert not list(page.iter(f"{SVG}script"))
    per_metre = (float(texts["Start"].get("y")) - float(texts["Finish"].get("y"))) / 300
    bar = page.findall(f"{SVG}path")[-1].get("d")[1:].split()
    length = float(bar[-1].split(",")[0]) - float(bar[0].split(",")[0])
    assert "50 m" in texts
    assert length == pytest.approx(50 * per_metre, abs=0.02)  # the page has two decimals
    assert {path.get("data-name") for path in page} == {None, "tarmac", "grass"}


def test_another_kind_of_name_is_refused(tmp_path):
    with pytest.raises(hp.InputError, match=r"lap\.obj.*\.toml, \.csv, \.glb, \.gltf, \.svg"):
        straight(50).save(tmp_path / "lap.obj")
    assert not list(tmp_path.iterdir())
