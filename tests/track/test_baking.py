"""The ground, barriers and props that a track bakes into."""

import numpy as np
import pytest
import shapely
from hypothesis import assume, given
from hypothesis import strategies as st
from track.layouts import BUILT_IN, TUM, figure_of_eight, ring, straight
from track.proving import check_whole, in_the_way, pieces, road_points

import hairpin as hp


def check_true_to_the_road(track):
    road = road_points(track)
    # The mesh aims at 1.5 mm for each of bend and twist, and at the sharpest crest, whose radius
    # is 25 m, cells can't be shorter than 0.5 m.
    assert abs(track.ground.height(road) - road[:, 2]).max() < 0.005
    assert track.warnings == ()


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_tracks_bake(name):
    track = hp.load_track(name)
    check_whole(track)
    check_true_to_the_road(track)


@pytest.mark.parametrize("name", TUM)
def test_real_tracks_bake(shared, name):
    track = hp.load_track(shared / f"data/tracks/tum/{name}.csv")
    check_whole(track)
    check_true_to_the_road(track)
    assert track.climb == pytest.approx(6 if name == "Suzuka" else 0)


@given(st.integers(0, 2**32))
def test_random_tracks_bake(seed):
    random = np.random.default_rng(seed)
    count, size = random.integers(4, 12), random.uniform(20, 120)
    places = ring(size, count) * random.uniform(0.3, 1, (count, 1)) + random.choice([0, 1e5, 5e6])
    points = np.column_stack([places, random.uniform(0, random.choice([0, 0.02]) * size, count)])
    closed = bool(random.integers(2))
    try:
        track = hp.Track.from_points(
            points,
            width=random.uniform(3, 16, count),
            closed=closed,
            banking=random.uniform(-0.05, 0.05, count),
            reverse=bool(random.integers(2)),
            extension=10,
            runoff={"width": random.uniform(0, 20)},
            patches=[{"surface": "wet", "outline": random.normal(places[0], 20, (5, 2)).tolist()}],
            barriers=[{"points": places[::2].tolist()}],
        )
    except hp.InputError:
        assume(False)
    check_whole(track)


def test_a_tracks_mesh_grows_in_proportion_to_its_length():
    def triangles(length):
        x = np.arange(0, length + 1, 50)
        wave = np.column_stack([x, 30 * np.sin(x / 50)])
        return len(hp.Track.from_points(wave, closed=False).ground.triangles)

    # The road beyond the ends is the same on both, and is a few percent of the shorter.
    assert triangles(8000) / triangles(2000) == pytest.approx(4, rel=0.1)


def test_paint_lies_exactly_where_the_file_says():
    track = straight(
        400,
        width=10,
        surfaces=[{"name": "oil", "friction": 0.2}],
        stretches=[
            {"start": 50, "end": 100, "surface": "gravel"},
            {"start": 200, "end": 300, "side": "left", "runoff_surface": "sand"},
        ],
        kerbs=[{"start": 10, "end": 30, "side": "right"}],
        patches=[
            {"surface": "oil", "outline": [(120, -2), (133, -1), (125, 9)]},
            {
                "surface": "wet",
                "on": "road",
                "outline": [(150, -50), (161, -50), (161, 50), (150, 50)],
            },
            {"surface": "snow", "on": "runoff", "centre": (350, 0), "radius": 9},
        ],
    )
    ground = track.ground
    corners = ground.vertices[ground.triangles]
    areas = np.bincount(ground.triangle_surfaces, shapely.area(shapely.polygons(corners)))
    area = {surface.name: size for surface, size in zip(ground.surfaces, areas, strict=True)}
    expected = {"gravel": 50 * 10, "kerb": 20 * 1, "wet": 11 * 10, "oil": (13 * 11 - 5 * 1) / 2}
    assert {name: area[name] for name in expected} == pytest.approx(expected, abs=1e-3)
    places = [(250, 9), (250, -9), (350, 0), (350, 7), (20, -5.5)]
    names = [ground.surface_at(place).name for place in places]
    assert names == ["sand", "grass", "tarmac", "snow", "kerb"]
    assert track.friction([20, 75, 125]) == pytest.approx([1, 0.6, 0.2])
    assert track.friction(20, 100) == 0


def test_corners_get_kerbs_unless_told_not_to():
    track = hp.Track.from_points(ring(40), width=10)
    assert track.ground.surface_at((34.5, 0.1)).name == "kerb"
    assert track.change({"auto_kerbs": False}).ground.surface_at((34.5, 0.1)).name == "grass"


def test_a_flat_crossing_gets_a_bridge_with_headroom_and_gentle_ramps():
    track = hp.Track.from_points(figure_of_eight(), width=10)
    check_whole(track)
    check_true_to_the_road(track)
    assert track.ground.height([(1, 0, 0), (1, 0, 9)]) == pytest.approx([0, 6])
    assert abs(np.diff(track.point(np.arange(track.length))[:, 2])).max() < 0.031
    parapets = pieces(track)[np.linalg.norm(pieces(track)[:, 0, :2], axis=1) < 12]
    assert len(parapets) >= 2
    assert parapets[..., 2] == pytest.approx(6)
    assert all((barrier.points[0] == barrier.points[-1]).all() for barrier in track.barriers)
    back = track.change({"reverse": True, "start": 700})
    assert back.point(back.locate((20, 20)).distance)[2] == pytest.approx(
        track.point(track.locate((20, 20)).distance)[2], abs=0.01
    )


def test_a_bridge_that_is_drawn_is_left_alone():
    places = figure_of_eight()
    track = hp.Track.from_points(np.column_stack([places, 4 * ring(1, 48)[:, 1]]))
    check_whole(track)
    assert track.ground.height([(0, 0, -9), (0, 0, 9)]) == pytest.approx([-4, 4], abs=0.01)


def test_a_spiral_ramp_has_a_deck_for_each_turn():
    angle = np.linspace(0, 6 * np.pi, 55)
    points = np.column_stack([40 * np.cos(angle), 40 * np.sin(angle), angle * 8 / (2 * np.pi)])
    track = hp.Track.from_points(points, width=8, closed=False, extension=10)
    check_true_to_the_road(track)
    assert not in_the_way(track, road_points(track))


@pytest.mark.parametrize("settings", [{"size": 25}, {"auto_bridges": False}])
def test_a_crossing_with_no_bridge_is_level_open_and_warned_of(settings):
    settings = dict(settings)
    track = hp.Track.from_points(figure_of_eight(settings.pop("size", 300)), width=6, **settings)
    check_whole(track)
    assert track.climb == 0
    assert "crosses itself with 0.0 m of headroom" in track.warnings[-1]


def test_a_lap_opened_into_a_stage_gets_no_bridge_and_no_dent():
    places = ring(150)[np.arange(37) % 36]
    track = hp.Track.from_points(np.column_stack([places, places[:, 1] / 30]), closed=False)
    road = track.point(np.arange(5, track.length - 5)[:, None], [-5, 0, 5])
    assert track.climb == pytest.approx(10)
    # Triangles at the road's edge are shared with the spare road that runs into it.
    assert abs(track.ground.height(road) - road[..., 2]).max() < 0.02


def test_close_straights_have_a_barrier_between_them():
    bend = [(400 + 12 * np.sin(a), 12 - 12 * np.cos(a)) for a in np.linspace(0, np.pi, 7)]
    track = hp.Track.from_points(bend + [(400 - x, 24 - y) for x, y in bend], width=10)
    check_whole(track)
    crossing = shapely.LineString([(200, 0), (200, 24)])
    assert crossing.intersects(shapely.linestrings(pieces(track)[..., :2])).sum() == 1


@pytest.mark.parametrize("name", ["circuit", "oval"])
def test_the_pit_lane_is_paved_walled_and_open(name):
    track = hp.load_track(name)
    lane = track.pit_lane
    distance = lane.entry + np.arange(0.25, (lane.exit - lane.entry) % track.length, 0.5)
    points = track.point(distance[:, None], np.arange(-25, 25, 0.3)).reshape(-1, 3)
    points = points[track.locate(points).in_pit_lane]
    assert not in_the_way(track, points)
    assert track.ground.height(points) == pytest.approx(points[:, 2], abs=0.02)
    box = lane.boxes[3]
    assert track.ground.surface_at(track.point(*box)).name == "tarmac"
    assert in_the_way(track, track.point(box[0], np.linspace(0, box[1], 100)))


def test_barriers_and_props_from_the_file_stand_on_the_ground():
    track = hp.Track.from_points(
        [(0, 0, 0), (100, 0, 10), (200, 0, 20)],
        width=10,
        closed=False,
        barriers=[{"points": [(50, -9), (50, 9)], "height": 2}, {"points": [(0, 0), (9, 0)]}],
        props=[{"x": 80, "y": 1}, {"kind": "box", "x": 0, "y": 500}],
    )
    check_whole(track)
    placed = [barrier for barrier in track.barriers if barrier.height == 2]
    assert len(placed) == 2  # the road breaks it
    # On an even slope the land follows the road to within the unevenness of its cells.
    assert placed[0].points[:, 2] == pytest.approx(5, abs=0.05)
    (cone,) = track.props
    assert (cone.kind, cone.position) == ("cone", pytest.approx((80, 1, 8), abs=0.002))
    assert [warning.split()[0] for warning in track.warnings] == ["barriers.1", "props.1"]


def test_the_proving_grounds_skidpad_is_level_and_clear():
    track = hp.load_track("proving-ground")
    pad = np.concatenate([ring(radius, 200) for radius in range(5, 100, 10)])
    pad += (100, -110)
    assert track.ground.height(pad) == pytest.approx(0, abs=1e-6)
    assert not in_the_way(track, np.column_stack([pad, np.zeros(len(pad))]))


@pytest.mark.parametrize(("name", "start"), [("circuit", 950), ("oval", 120), ("bridge", 1250)])
def test_wheels_feel_no_seams(name, start):
    """Coast down the hill, into the banking, and on to and off a bridge's deck."""
    track = hp.Track.from_points(figure_of_eight()) if name == "bridge" else hp.load_track(name)
    world = hp.World(track)
    car = world.add_car(
        hp.load_car("roadster"), track.point(start), heading=track.heading(start), speed=20
    )
    distance, loads = start, []
    while distance < start + 180 and world.time < 20:
        distance = track.locate(car.position, near=distance).distance
        x, y, _ = track.point(distance + 14) - car.position
        car.control(
            steer_angle=2 * car.spec.wheelbase * np.sin(np.arctan2(y, x) - car.heading) / 14
        )
        world.step()
        loads.append([wheel.load for wheel in car.wheels])
    assert distance >= start + 180
    # A step of 1 cm, met within one tick, would more than double a wheel's load by its damper.
    jolts = abs(np.diff(loads[120:], axis=0))
    assert jolts.max() < 0.05 * np.mean(loads)
