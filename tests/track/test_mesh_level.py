"""A level made from a mesh and a centre line does all that a track does."""

import math

import numpy as np
import pytest
from net.meeting import Meeting

import hairpin as hp
from hairpin.content.level_data import level_as_data, level_from_data, read_level, write_level
from hairpin.content.levels.mesh_level import MeshLevel
from hairpin.content.track.track import spec_from_points
from hairpin.overlay.view import View

CLAY = hp.Surface(name="clay", friction=0.5, roughness=0.004)
RADIUS, WIDTH = 40.0, 12.0
TURN = np.linspace(0, math.tau, 24, endpoint=False)
RING = RADIUS * np.column_stack([np.cos(TURN), np.sin(TURN)])
WALL = {"points": [(30, -10), (30, 10)]}


def height(x, y):
    return 20 + 0.04 * x + 0.8 * np.sin(y / 25)


def hillside(rise=0.0):
    """A ring of tarmac on a rolling slope of clay, in squares of 2 m."""
    x, y = np.mgrid[-60:61:2, -60:61:2].astype(float)
    vertices = np.dstack([x, y, height(x, y) + rise]).reshape(-1, 3)
    n = np.arange(x.size).reshape(x.shape)
    quads = np.dstack([n[:-1, :-1], n[1:, :-1], n[1:, 1:], n[:-1, 1:]]).reshape(-1, 4)
    triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    radius = np.hypot(*vertices[triangles].mean(axis=1).T[:2])
    surfaces = ["tarmac" if on else CLAY for on in abs(radius - RADIUS) < WIDTH / 2 + 1]
    return hp.Ground.mesh(vertices, triangles, surfaces, smooth=True)


def mesh_level(mesh, points, width=WIDTH, **settings):
    """Along exactly these points, with a track's other settings."""
    places = np.column_stack([points, height(*points.T)])
    return MeshLevel(spec_from_points(places, width, True, 0.0, settings), mesh)


@pytest.fixture(scope="module")
def level():
    cone = {"x": 20, "y": 5}
    return mesh_level(hillside(), RING, WIDTH, name="hillside", barriers=[WALL], props=[cone])


def start_race(level):
    race = hp.Race(hp.World(level, hz=60), laps=1, countdown=0)
    for _ in range(3):
        race.add_car(hp.load_car("roadster"), driver=hp.Driver())
    return race


def test_the_route_lies_on_the_mesh(level):
    assert level.length == pytest.approx(math.tau * RADIUS, rel=1e-3)
    along = np.linspace(0, level.length, 200)
    for offset in (-5.0, 0.0, 5.0):
        x, y, z = level.point(along, offset).T
        # A straight cross-section misses the hill's curve by 0.8 / 25² × 5² / 2 = 16 mm.
        assert z == pytest.approx(height(x, y), abs=0.02)
    for x, y, z in (*level.barriers[0].points, level.props[0].position):
        assert z == pytest.approx(height(x, y), abs=1e-3)
    assert level.warnings == ()


def test_drivers_race_on_it_and_its_replay_holds_it(level, tmp_path):
    race, laps = start_race(level), hp.BestLaps(tmp_path / "laps.sqlite")
    laps.watch(race)
    with hp.record_replay(race, tmp_path / "race.replay"):
        race.run()
    results = race.results()
    assert [(row.status, row.rescues) for row in results] == [("finished", 0)] * 3
    assert race.track is race.world.track is level

    replay = hp.load_replay(tmp_path / "race.replay")
    assert [row.total_s for row in replay.results()] == [row.total_s for row in results]
    assert replay.track == level
    again = start_race(replay.track)
    again.run()
    assert again.world.state_hash() == race.world.state_hash()

    spec, higher = race.cars[0].spec, mesh_level(hillside(1.0), RING, WIDTH)
    assert laps.best(replay.track, spec) is not None
    assert laps.best(higher, spec) is None


def test_a_car_that_drives_off_the_edge_is_rescued(level):
    race = hp.Race(hp.World(level, hz=60), laps=1, countdown=0)
    car = race.add_car(hp.load_car("roadster"), driver=hp.Driver())
    race.step()
    car.reset((55, 0), heading=0.0, speed=20.0)
    race.run()
    assert [(row.status, row.rescues) for row in race.results()] == [("finished", 1)]


def test_a_server_sends_it_to_a_guest_who_races_on_it(level):
    meeting = Meeting(level, hz=60, cars=2)
    ada = meeting.join(driver=hp.Driver())
    meeting.finish()
    assert ada.track == level
    assert ada.track is not level
    assert ada.track.ground.surfaces == level.ground.surfaces
    assert (ada.track.props, len(ada.track.barriers)) == (level.props, 1)
    assert [row.status for row in ada.outcome.results] == ["finished"] * 2


def test_it_is_drawn_with_its_surfaces_start_line_and_barrier(window, level):
    from app.test_renderer import SIZE, picture

    from hairpin.app.render.renderer import Renderer

    def colour(renderer, place):
        view = View.looking_at(np.add(place, (0, 0, 3)), place, SIZE, up=(1, 0, 0))
        return picture(renderer, view)[80:100, 150:170].reshape(-1, 3)

    places = level.point(60.0), (0, 0, 20), level.point(0.75), level.barriers[0].points[5]
    seen = []
    for scene in (level, level.ground):
        renderer = Renderer(window.ctx, scene, "low")
        seen.append([colour(renderer, place) for place in places])
        renderer.release()
    (road, clay, start, wall), (*_, no_start, no_wall) = seen
    assert np.ptp(road.mean(axis=0)) < 15 < clay[:, 0].mean() - clay[:, 2].mean()  # grey, brown
    assert np.ptp(start) > np.ptp(no_start) + 60  # black and white squares
    assert np.abs(wall.mean(axis=0) - no_wall.mean(axis=0)).max() > 15


def test_it_survives_as_plain_data_and_damage_is_refused(level):
    assert level_from_data(level_as_data(level)) == level
    text = write_level(level)
    for damaged in (text[:-9], text.replace('"smooth"', '"rough"'), text.replace('["eJ', '["AA')):
        with pytest.raises(hp.InputError, match="a replay: "):
            read_level(damaged, "a replay")


def test_ground_alone_is_a_level_with_no_route():
    world = hp.World(ground := hp.Ground.flat())
    assert (world.track, world.model.level.ground) == (None, ground)
    with pytest.raises(hp.InputError, match="no route"):
        world.model.level.point(0.0)


def test_a_route_that_misses_its_mesh_is_refused():
    with pytest.raises(hp.InputError, match="same axes and units"):
        mesh_level(hillside(), 3 * RING)
