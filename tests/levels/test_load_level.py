"""`hp.load_level` finds the road in a model, whatever it is told of the route."""

import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from levels.building import block, empty, export, field, ribbon, ring, start_race, strip
from typer.testing import CliRunner

import hairpin as hp
from hairpin.cli.app import app
from hairpin.content.level_data import read_level, write_level
from hairpin.net.protocol import packing

RADIUS, WIDTH = 40.0, 8.0
ROAD = ribbon("Road", ring(RADIUS), WIDTH)
LAND = field(half=60.0)
EDGE = 0.35  # m: edges are found in steps of 0.2 m, and then eased inwards
ROUGH = [(46, 0), (0, 35), (-45, 3), (2, -47)]  # all four are on the grass


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("levels")


@pytest.fixture(scope="module")
def plain(folder):
    return export(folder / "ring.glb", ROAD, LAND)


@pytest.fixture(scope="module")
def marked(folder):
    """With a pillar in the middle of the road, and one of each kind of empty."""
    empties = (
        empty("Start", (0, 41, 0), heading=0.1),
        empty("trigger.boost.001", (40, 0, 0.5), scale=(2, 2, 2), appeal=1),
        empty("Trigger_oil", (0, -40, 0), heading=0.5, scale=(1, 3, 0.5)),
        empty("Cone.004", (10, 10, 3), scale=(2, 2, 2), mass=5),
        empty("item_box", (5, 5, 0)),
    )
    pillar = block("Pillar", (-40.8, 0, 1.5), (1, 1, 3))
    return hp.load_level(export(folder / "marked.glb", ROAD, LAND, pillar, empties=empties))


def radii(points):
    return np.hypot(points[:, 0], points[:, 1])


def assert_on_the_ring(level, width=WIDTH):
    inner, outer = sorted(map(radii, level.edges()), key=np.mean)
    assert inner == pytest.approx(RADIUS - width / 2, abs=EDGE)
    assert outer == pytest.approx(RADIUS + width / 2, abs=EDGE)


@pytest.mark.parametrize("route", [None, ROUGH, ROUGH[::-1], ring(RADIUS, 12)])
def test_the_edges_are_the_roads_however_rough_the_route(plain, route):
    level = hp.load_level(plain, route=route)
    assert_on_the_ring(level)
    assert level.length == pytest.approx(math.tau * RADIUS, rel=0.01)
    turn = -1 if route is not None and tuple(route[0]) == ROUGH[-1] else 1
    assert np.sign(level.curvature(10.0)) == turn


def test_a_width_keeps_a_route_where_it_was_drawn(plain):
    level = hp.load_level(plain, route=ring(RADIUS + 1, 24), width=4)
    assert radii(level.point(np.arange(250.0))) == pytest.approx(RADIUS + 1, abs=0.02)
    assert level.min_width == pytest.approx(4)
    assert level.point(0.0) == pytest.approx((RADIUS + 1, 0, 0), abs=0.01)


def test_unnamed_materials_are_told_apart_by_colour_and_a_line_is_no_edge(tmp_path):
    parts = (
        ribbon("Circle", ring(RADIUS), WIDTH, material="Material.001", colour=(0.05, 0.05, 0.05)),
        ribbon(
            "Line", np.add(ring(RADIUS + 2), (0, 0, 0.01)), 0.4, material="white", colour=(1, 1, 1)
        ),
        field("Plane", 60.0, material="Material.002", colour=(0.6, 0.4, 0.1)),
    )
    assert_on_the_ring(hp.load_level(export(tmp_path / "paint.glb", *parts)))


def test_a_curve_named_route_is_followed_and_another_can_be_chosen(tmp_path):
    curves = {"Route.001": ring(30, 24)[::-1], "wide": ring(45, 24)}
    path = export(tmp_path / "yard.glb", field("tarmac", 70.0), curves=curves)
    level = hp.load_level(path)
    assert (level.curvature(5.0), level.min_width) == pytest.approx((-1 / 30, 12), rel=0.02)
    assert hp.load_level(path, route="wide").length == pytest.approx(math.tau * 45, rel=0.005)
    with pytest.raises(hp.InputError, match=r"no curve called 'wid'.*wide"):
        hp.load_level(path, route="wid")


@pytest.mark.slow
@pytest.mark.parametrize("given", [False, True])
def test_a_figure_of_eight_goes_over_its_bridge_and_under_it(tmp_path, given):
    turn = np.linspace(0, math.tau, 160, endpoint=False)
    centre = np.column_stack([70 * np.sin(turn), 30 * np.sin(2 * turn), 2.5 + 2.5 * np.cos(turn)])
    path = export(tmp_path / "eight.glb", ribbon("Road", centre, WIDTH), field(half=85.0))
    level = hp.load_level(path, route=centre[::10, :2] if given else None)
    length = np.linalg.norm(np.diff(centre[:, :2], axis=0, append=centre[:1, :2]), axis=1).sum()
    assert (level.length, level.climb) == pytest.approx((length, 5), rel=0.02)


def test_a_stage_keeps_its_grid_on_the_road(tmp_path):
    x = np.linspace(0, 200, 60)
    road = ribbon("Road", np.column_stack([x, 15 * np.sin(x / 30), 0 * x]), WIDTH, closed=False)
    path = export(tmp_path / "stage.glb", road, empties=[empty("start", (150, -14, 0))])
    level = hp.load_level(path, closed=False)
    assert level.point(0.0)[0] == pytest.approx(150, abs=1)
    assert level.point(level.length)[0] < 30
    assert not np.isnan(level.ground.height(level.grid(6).position)).any()
    with pytest.raises(hp.InputError, match=r"stage.glb: .*no loop of road.*hairpin edit"):
        hp.load_level(path)


def test_a_track_is_the_route_on_its_own_export(tmp_path):
    track = hp.Track.from_points(ring(60, 12), width=10, gates=[50, 200])
    track.save(tmp_path / "track.glb")
    level = hp.load_level(tmp_path / "track.glb", route=track)
    assert (level.length, *level.gates) == (track.length, *track.gates)
    level.save(tmp_path / "level.toml")
    assert hp.load_track(tmp_path / "level.toml") == level


def test_empties_give_the_start_triggers_and_props(marked):
    assert marked.point(0.0) == pytest.approx((0, 40, 0), abs=0.5)
    assert marked.heading(0.0) == pytest.approx(0, abs=0.05)  # clockwise, as its start faces
    boost, oil = marked.triggers
    assert (boost.name, boost.radius, boost.appeal) == ("boost", 2, 1)
    assert (oil.name, oil.size, oil.heading) == ("oil", (2, 6, 1), pytest.approx(0.5))
    (cone,) = marked.props
    assert (*cone.position, cone.size[2], cone.mass) == pytest.approx((10, 10, -0.02, 1.4, 5))
    assert [trigger.name for trigger in hp.World(marked).triggers] == ["boost", "oil"]


def test_drivers_and_the_line_keep_clear_of_a_pillar_but_the_road_goes_round_it(marked):
    line = hp.racing_line(marked, hp.load_car("roadster"))
    assert np.hypot(line.points[:, 0] + 40.8, line.points[:, 1]).min() > 0.5 + 1.72 / 2
    assert marked.locate([(-38, 0), (-42.5, 0)]).on_road.all()
    race = start_race(marked, "roadster", cars=4, laps=2)
    hits = [event for event in race.step(120 * 45) if event.kind == "contact"]
    assert "wall" not in [event.hit for event in hits]
    assert [(row.status, row.rescues) for row in race.results()] == [("finished", 0)] * 4


@pytest.mark.parametrize(("degrees", "speed"), [(90, 100.0), (55, 40.0), (70, 8.0)])
def test_a_steep_face_is_a_wall(tmp_path, degrees, speed):
    top = 50 + 3 / math.tan(math.radians(degrees))
    face = strip("Cliff", [(top, -30, 3), (top, 30, 3)], [(50, -30, 0), (50, 30, 0)])
    path = export(tmp_path / "cliff.glb", field("tarmac", 90.0, z=0.0), face)
    race = hp.Race(hp.World(hp.load_level(path, route=ring(30, 12)), hz=60), countdown=0)
    car = race.add_car(hp.load_car("roadster"))
    race.step()
    car.reset((40, 0), heading=0.0, speed=speed)
    car.control(throttle=1)
    events, places = [], []
    for _ in range(150):
        events += race.step()
        places.append(tuple(car.position))
    x, _, z = np.max(places, axis=0)
    assert (x < 50, z < 1.2) == (True, True)  # its middle stays short of the foot, and low
    assert "wall" in [event.hit for event in events if event.kind == "contact"]


def test_it_is_saved_with_its_options_and_moves_with_its_model(plain, tmp_path):
    (tmp_path / "game/art").mkdir(parents=True)
    model = shutil.copy(plain, tmp_path / "game/art")
    options = {"surfaces": {"grass": hp.Surface(name="moss", friction=0.4)}, "smooth": True}
    level = hp.load_level(model, route=2 * ring(40, 8), axes=hp.Axes("gltf", scale=0.5), **options)
    level.save(tmp_path / "game/ring.toml")
    (tmp_path / "game").rename(tmp_path / "moved")
    assert hp.load_track(tmp_path / "moved/ring.toml") == level
    assert level.min_width == pytest.approx(2 * WIDTH, abs=2 * EDGE)

    hp.load_track("oval").save(tmp_path / "oval.toml")
    with pytest.raises(hp.InputError, match="not a level's file"):
        level.save(tmp_path / "oval.toml")
    (tmp_path / "moved/art/ring.glb").unlink()
    with pytest.raises(hp.InputError, match=r"ring\.toml: .*ring\.glb"):
        hp.load_track(tmp_path / "moved/ring.toml")


def test_the_stored_file_opens(tmp_path):
    (tmp_path / "models").mkdir()
    export(tmp_path / "models/ring.glb", ROAD, LAND, block("post.001", (40, 0, 1), (1, 1, 2)))
    level = hp.load_track(shutil.copy(Path(__file__).with_name("level_format_1.toml"), tmp_path))
    assert (level.name, level.theme, level.time_of_day) == ("Stored ring", "desert", 18.5)
    assert level.point(0.0) == pytest.approx((80, 0, -4), abs=0.01)
    assert (level.curvature(30.0), level.min_width) == pytest.approx((-1 / 80, 7), rel=0.06)
    assert {surface.name for surface in level.ground.surfaces} >= {"wet", "moss"}


def test_a_replay_and_a_guest_get_all_of_it(marked, monkeypatch, caplog):
    for copy in (
        read_level(write_level(marked), "x"),
        packing.unpack_track(packing.pack_track(marked)),
    ):
        assert (copy, copy.triggers, copy.props) == (marked, marked.triggers, marked.props)
        assert (copy.clear_road.centre_line.samples == marked.clear_road.centre_line.samples).all()
        assert [part.name for part in copy.model.parts] == ["Road", "grass", "Pillar"]
    monkeypatch.setattr(packing, "MODEL_LIMITS", packing.MODEL_LIMITS._replace(bytes=1000))
    plain = packing.unpack_track(packing.pack_track(marked))
    assert (plain, plain.model) == (marked, None)
    assert "without its textures" in caplog.text


def test_a_command_takes_a_model_and_saves_its_level(plain, tmp_path):
    saved = tmp_path / "ring.toml"
    result = CliRunner().invoke(
        app, ["track", str(plain), "--scale", "2", "-o", str(saved), "--json"]
    )
    assert json.loads(result.stdout)["length_m"] == pytest.approx(2 * math.tau * RADIUS, rel=0.01)
    assert hp.load_track(saved).length == json.loads(result.stdout)["length_m"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"route": ring(400, 8)},
            r"no ground to drive on near the route's point at \(400.0, 0.0\)",
        ),
        ({"route": [(0, 0), (0, 0), (1, 1)]}, "at least 3 different points"),
        ({"route": [(0, 0), (10, 0), (20, math.nan)]}, "route"),
        ({"route": [1, 2, 3]}, "rows of"),
        ({"route": ring(1, 8)}, "in metres"),
        ({"route": "lap"}, "Loose Edges"),
        ({"width": -1}, "width must be"),
        ({"surfaces": {"tree*": None}}, "no material or object"),
        ({"surfaces": {"*": None}}, "every triangle is left out"),
    ],
)
def test_bad_input_is_named(plain, options, message):
    with pytest.raises(hp.InputError, match=message):
        hp.load_level(plain, **options)


def test_a_repainted_model_races_alike_but_is_drawn_anew(plain, tmp_path):
    red = export(tmp_path / "ring.glb", ribbon("Road", ring(RADIUS), WIDTH, colour=(1, 0, 0)), LAND)
    level, again, repainted = map(hp.load_level, (plain, plain, red))
    assert level == repainted
    assert level.drawing_key == again.drawing_key != repainted.drawing_key
