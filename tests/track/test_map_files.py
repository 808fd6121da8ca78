"""GeoJSON, GPX, tables of latitude and longitude, and cone maps."""

import json
import os

import numpy as np
import pytest
import shapely
import yaml
from file_links import link
from track.journeys import (
    circle,
    eight,
    feature,
    fixes,
    gpx,
    gpx_points,
    line_string,
    load,
    misses,
    on_earth,
    paperclip,
    says,
)
from track.proving import check_drivable

import hairpin as hp

RING = circle(100)[::50]
DEGREES = on_earth(RING)
LINE = line_string(RING)
SIDE_ROAD = line_string([(0, -300), (50, -300), (90, -310)])


def collection(*geometries):
    return {"type": "FeatureCollection", "features": [feature(one) for one in geometries]}


def assert_is_the_ring(track):
    assert track.closed
    assert misses(track, circle(100)).max() < 0.1
    # It starts at the first point, within a step of the smoothing, and heads east.
    assert track.point(10.0)[:2] == pytest.approx((10, 0.5), abs=0.6)


@pytest.mark.parametrize("name", ["it-1922", "jp-1962", "mc-1929"])
def test_real_circuits_have_their_official_length_and_can_be_lapped(shared, name):
    path = shared / "data/tracks/geojson" / f"{name}.geojson"
    official = json.loads(path.read_bytes())["features"][0]["properties"]
    track = hp.load_track(path)
    assert (track.closed, track.name) == (True, official["Name"])
    assert track.length == pytest.approx(official["length"], rel=0.005)
    check_drivable(track)


@pytest.mark.parametrize(
    ("name", "closed"),
    [
        ("gpx/racebox_course.gpx", False),
        ("cones/cone_map_1.yaml", True),
        ("cones/boundaries_8.yaml", True),
    ],
)
def test_a_kart_gets_round_real_courses(shared, name, closed):
    track = hp.load_track(shared / "data/tracks" / name)
    assert track.closed == closed
    check_drivable(track, "kart")


@pytest.mark.parametrize(
    "document",
    [
        LINE,
        feature(LINE),
        {**feature({**LINE, "coordinates": np.array(DEGREES, str).tolist()}), "type": "FEATURE"},
        line_string(RING[:-1]),
        collection(None, {"type": "Point", "coordinates": [0, 0]}, SIDE_ROAD, LINE),
        collection(*({"type": "Point", "coordinates": point} for point in DEGREES)),
        {"type": "GeometryCollection", "geometries": [LINE]},
        {"type": "Polygon", "coordinates": [DEGREES, SIDE_ROAD["coordinates"]]},
        {"type": "MultiPolygon", "coordinates": [[DEGREES]]},
        {"type": "MultiLineString", "coordinates": [DEGREES[:6], DEGREES[30:], DEGREES[30:4:-1]]},
        {**LINE, "crs": {"properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}}},
    ],
)
def test_every_form_of_geojson_gives_the_same_road(tmp_path, document):
    assert_is_the_ring(load(tmp_path, "ring.geojson", document))


@pytest.mark.parametrize(
    "body",
    [
        f"<rte>{gpx_points(RING, 'rtept')}</rte>",
        f"<trk><trkseg/><trkseg>{gpx_points(RING[:9])}</trkseg><trkseg>{gpx_points(RING[9:])}</trkseg></trk>",
        "".join(f"<trk><trkseg>{gpx_points(part)}</trkseg></trk>" for part in (RING[:9], RING[8:])),
    ],
    ids=["route", "segments", "tracks"],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_every_form_of_gpx_gives_the_same_road(tmp_path, body, encoding):
    text = "\n" + gpx('<wpt lat="1" lon="2"/>' + body).replace("UTF-8", encoding)
    assert_is_the_ring(load(tmp_path, "RING.GPX", text.replace("\n", "\r\n"), encoding))


def test_a_table_of_latitude_and_longitude(tmp_path):
    rows = [f"{latitude},{longitude}" for longitude, latitude in DEGREES]
    rows.insert(7, "0,0")  # no fix
    assert_is_the_ring(load(tmp_path, "ring.csv", "\n".join(["Latitude,Longitude", *rows])))


def test_heights_width_and_scale(tmp_path):
    slope = line_string(np.column_stack([RING, 500 + RING[:, 1] / 20]))
    del slope["coordinates"][10][2]
    plain, given = (
        load(tmp_path, "a.json", slope, **said) for said in ({}, {"width": 7, "scale": 2})
    )
    assert plain.climb == pytest.approx(10, abs=0.1)
    assert (given.length, given.min_width) == pytest.approx((2 * plain.length, 7))
    assert ["no widths" in " ".join(track.warnings) for track in (plain, given)] == [True, False]


def cone_files(laps=1.0):
    """A road 4 m wide whose two straights have only 1 m between them."""
    inner, outer = paperclip(0.5, 40) + np.array([0, 2]), paperclip(4.5, 40) - np.array([0, 2])
    left, right = fixes(inner, 1.0, laps), fixes(outer, 2.3, laps)
    cones = dict(enumerate(np.vstack([left, right, (9, 0)]).tolist()))
    ids = list(cones)
    return cones, {"left": ids[: len(left)], "right": ids[len(left) : -1]}


@pytest.mark.parametrize("opened", ["Cone_Map_3.YML", "boundaries_3.yaml"])
@pytest.mark.parametrize("reorder", [list, lambda ids: ids[::-1], lambda ids: ids[20:] + ids[:20]])
def test_either_cone_file_finds_the_road_between_the_rows(tmp_path, opened, reorder):
    cones, rows = cone_files()
    rows["right"] = reorder(rows["right"])
    (tmp_path / "Cone_Map_3.YML").write_text(yaml.safe_dump(cones), "utf-16")
    (tmp_path / "boundaries_3.yaml").write_text(yaml.safe_dump(rows), "utf-8-sig", newline="\r\n")
    (tmp_path / "boundaries_33.yaml").write_text("left: []")
    track = hp.load_track(tmp_path / opened)
    assert track.closed
    assert misses(track, paperclip(2.5, 40)).max() < 0.5  # the rows' chords cut the bends
    assert np.add(*track.widths(10.0)) == pytest.approx(4, abs=0.05)
    assert len(track.spec.props) == len(cones) - 1


def test_one_file_of_cone_positions_can_be_a_stage(tmp_path):
    rows = {side: [[x, y] for x in range(0, 80, 5)] for side, y in (("left", 2), ("right", -1))}
    track = load(tmp_path, "sprint.yaml", {f"cones_{side}": row for side, row in rows.items()})
    assert not track.closed
    assert (track.length, track.min_width) == pytest.approx((75, 3), abs=0.01)


def simulator_files(left, right):
    """The same cones, as each simulator saves them."""
    sides = {"blue": left.tolist(), "yellow": right.tolist()}
    cones = [(colour, *place) for colour, row in sides.items() for place in row]
    positions = [
        [{"position": [*place, 0], "class": "a"} for place in row] for row in sides.values()
    ]
    return {
        "first.csv": "big_orange,0,9,0,0,0,0\n"
        + "".join("{},{},{},0.0,0.01,0.01,0.0\n".format(*cone) for cone in cones),
        "last.csv": "".join(f"{n};{x};{y};{colour}\n" for n, (colour, x, y) in enumerate(cones)),
        "nested.yaml": yaml.safe_dump(
            {"track": dict(zip(("left", "right"), positions, strict=True))}
        ),
        "colours.json": {
            f"{colour}_cones": [{"x": x, "y": y} for x, y in row] for colour, row in sides.items()
        },
    }


@pytest.mark.parametrize("name", ["first.csv", "last.csv", "nested.yaml", "colours.json"])
@pytest.mark.parametrize("laps", [1.0, 0.7])
def test_cones_in_any_order_and_any_simulators_form(tmp_path, name, laps):
    """The two straights' inner rows are nearer to each other than each cone is to the next."""
    road, random = paperclip(3.5, 40), np.random.default_rng(0)
    left, right = (
        random.permutation(fixes(paperclip(3.5 + side, 40) - (0, side), 4, laps))
        for side in (-2, 2)
    )
    track = load(tmp_path, name, simulator_files(left, right)[name])
    assert track.closed == (laps == 1)
    assert misses(track, road).max() < 1.0  # the rows' chords cut the bends
    # The stage ends with its inner row, after 60 m and a half turn. The chords shorten both.
    assert track.length == pytest.approx(102 if laps == 1 else 60 + 2 * np.pi, abs=3)
    x, y, _ = track.point(np.arange(0, track.length, 1.0)).T
    assert (np.diff(x)[(y[1:] < 1) & (abs(x[1:]) < 18)] > 0).all()  # blue is on the left


def test_a_bad_first_row_does_not_shift_the_columns_of_cones(tmp_path):
    left, right = fixes(circle(18) - (0, -2), 3), fixes(circle(22) - (0, 2), 3)
    text = simulator_files(left, right)["first.csv"]
    track = load(tmp_path, "a.csv", "lamp post,0,20,0,0,0,0\n" + text)
    assert misses(track, circle(20)).max() < 0.3  # the rows' chords cut the bend
    assert says(track, "neither blue nor yellow were left out: 2 in all")
    with pytest.raises(hp.InputError, match="line 1: x must be a finite number, not 'n/a'"):
        load(tmp_path, "a.csv", "blue,n/a,2,0,0,0,0\n" + text)


def test_rows_that_cross_are_kept_as_they_are_listed(tmp_path):
    road = eight(40)
    across = np.gradient(road, axis=0)[:, ::-1] * (-1, 1)
    across *= 1.75 / np.linalg.norm(across, axis=1, keepdims=True)
    rows = {"left": fixes(road + across, 3).tolist(), "right": fixes(road - across, 3).tolist()}
    track = load(tmp_path, "eight.yaml", rows)
    assert track.closed
    assert misses(track, road).max() < 0.3
    assert not says(track, "put in order")


def test_a_simulators_file_says_whether_it_is_a_lap_and_which_cones_are_real(tmp_path):
    left, right = (
        [{"position": place, "class": "blue"} for place in fixes(row, 3).tolist()]
        for row in (circle(18) - (0, -2), circle(22) - (0, 2))
    )
    left[0]["class"] = "invisible"
    layout = {"lanesFirstWithLastConnected": False, "left": left, "right": right}
    track = load(tmp_path, "a.yaml", {"version": 1.0, "track": layout})
    assert not track.closed
    assert len(track.spec.props) == len(left) + len(right) - 1


@pytest.mark.parametrize(
    "name", ["cone_map_7.yaml", "cone_map_8.yaml", "FSG23.yaml", "track_droneport.csv"]
)
def test_real_cones_give_the_same_road_when_shuffled(shared, tmp_path, name):
    listed = hp.load_track(shared / "data/tracks/cones" / name)
    cones = np.random.default_rng(0).permutation([(cone.x, cone.y) for cone in listed.spec.props])
    along = np.arange(0, listed.length, 0.5)
    left, right = (shapely.LineString(listed.point(along, side)[:, :2]) for side in (1, -1))
    blue = left.distance(shapely.points(cones)) < right.distance(shapely.points(cones))
    track = load(tmp_path, "a.csv", simulator_files(cones[blue], cones[~blue])["first.csv"])
    assert track.closed
    assert misses(track, listed.point(along)[:, :2]).max() < 0.5  # the cones were stood back


def test_a_partner_file_is_never_read_from_another_folder(tmp_path):
    cones, rows = cone_files()
    (tmp_path / "inside").mkdir()
    (tmp_path / "rows.yaml").write_text(yaml.safe_dump(rows))
    link(os.symlink, tmp_path / "rows.yaml", tmp_path / "inside" / "boundaries_1.yaml")
    with pytest.raises(hp.InputError, match="in the same folder"):
        load(tmp_path / "inside", "cone_map_1.yaml", yaml.safe_dump(cones))


def line_of(*positions):
    return {"type": "LineString", "coordinates": list(positions)}


REFUSALS = {
    "line 2: this is not JSON": ("a.geojson", '{\n"type"'),
    "not GeoJSON": ("a.json", [1, 2]),
    "no LineString": ("a.geojson", collection()),
    "point 2 must be the numbers": ("a.geojson", line_of([8, 47], ["8", None])),
    "are the two swapped": ("a.geojson", line_of([-34, 151], [-34.1, 151])),
    "not nan": ("a.geojson", line_of([8, 47], [8, float("nan")])),
    "must cover from 10 m": ("a.geojson", line_of([8, 47], [8, 47])),
    "200 km": ("a.geojson", line_of([8, 47], [9, 49])),
    "EPSG:4326": ("a.geojson", {**LINE, "crs": {"properties": {"name": "EPSG:3857"}}}),
    "nested more than 20": ("a.geojson", "[" * 200_000),
    "limit is 1,000": (
        "a.geojson",
        {"type": "MultiLineString", "coordinates": [DEGREES[:2]] * 1001},
    ),
    "limit is 200,000": ("a.gpx", gpx("<trkpt/>" * 200_001)),
    "DOCTYPE": ("a.gpx", '<!DOCTYPE gpx [<!ENTITY a "b">]><gpx>&a;</gpx>'),
    "can't be read as GPX": ("a.gpx", gpx('<trk><trkseg><trkpt lat="x" lon="1"/></trkseg></trk>')),
    "no track": ("a.gpx", gpx("")),
    "no 'boundaries_2.yaml'": ("cone_map_2.yaml", "1: [0, 0]"),
    "line 2: a cone file may not use aliases": ("a.yaml", "a: &a [1, 1]\nb: [*a, *a]"),
    "or tags": ("a.yaml", "a: !!python/name:builtins.len"),
    "nested more than 10": ("a.yaml", "[" * 5000),
    "1 MB at most": ("a.yaml", "#" * 1_000_001),
    "right lists cone 7": ("a.yaml", "left: [[0, 0], [5, 0]]\nright: [7, 8]"),
    r"must be at \[x, y\]": ("a.yaml", "left: [[0, 0], [5, .nan]]"),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, cause):
    name, content = REFUSALS[cause]
    with pytest.raises(hp.InputError, match=f"{name}: .*{cause}"):
        load(tmp_path, name, content)
