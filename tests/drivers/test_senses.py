"""Range-finders and the other senses, against geometry."""

import math

import numpy as np
import pytest
import shapely

import hairpin as hp

ROADSTER = hp.load_car("roadster")
AROUND = np.linspace(-math.pi, math.pi, 36, endpoint=False)
STRAIGHT = hp.Track.from_points([(0, 0), (300, 0), (600, 0)], width=10, closed=False)


def senses_at(world, distance, offset=0.0, turn=0.0, **more):
    track = world.track
    place, heading = track.point(distance, offset), track.heading(distance) + turn
    car = world.add_car(ROADSTER, place, heading=heading, **more)
    return hp.Senses(car, track, 0.0, distance, offset)


def ranges_to(shape, senses, reach):
    """The same rays, by another library's geometry."""
    start, angles = senses.position[:2], senses.heading + AROUND
    ends = start + reach * np.column_stack([np.cos(angles), np.sin(angles)])
    met = shapely.intersection(shapely.linestrings([[start, end] for end in ends]), shape)
    return np.nan_to_num(shapely.distance(shapely.Point(start), met), nan=reach)


@pytest.fixture(scope="module")
def eight():
    """It crosses itself a quarter and three quarters of the way round, at right angles."""
    turn = np.linspace(0, math.tau, 40, endpoint=False)
    points = np.column_stack([150 * np.cos(turn), 75 * np.sin(2 * turn), 4 * np.sin(turn)])
    return hp.Track.from_points(points, width=10)


def test_rays_on_a_straight_are_the_width_over_the_sine():
    senses = senses_at(hp.World(STRAIGHT), 100, offset=2, turn=0.1)
    angles = np.array([0.2, 1.0, 3.0, -0.5, -2.0])
    sines = np.sin(angles + 0.1)
    assert senses.rays(angles) == pytest.approx(np.where(sines > 0, 3, -7) / sines)
    assert senses.rays(-0.1, reach=150) == 150
    assert senses.rays(1.0 + 3 * math.tau) == pytest.approx(3 / math.sin(1.1))


def test_an_open_road_ends_and_from_off_the_road_rays_are_zero():
    world = hp.World(STRAIGHT)
    ahead, behind = senses_at(world, 590).rays([0, math.pi], reach=1000)
    assert STRAIGHT.locate([(589.9 + ahead, 0), (590.1 - behind, 0)]).on_road.all()
    assert not STRAIGHT.locate([(590.1 + ahead, 0), (589.9 - behind, 0)]).on_road.any()
    assert not senses_at(world, 100, offset=6).rays(AROUND).any()


@pytest.mark.parametrize("name", ["circuit", "hillclimb"])
def test_rays_meet_the_edges_and_barriers_of_hilly_tracks(name):
    track, dice = hp.load_track(name), np.random.default_rng(1)
    world = hp.World(track)
    edges = shapely.multilinestrings([edge[:, :2] for edge in track.edges(0.25)])
    walls = shapely.union_all(
        [
            shapely.LineString(wall.points[:, :2]).buffer(wall.thickness / 2, cap_style="flat")
            for wall in track.barriers
        ]
    )
    margin = 1 if track.closed else 101
    for distance in np.linspace(margin, track.length - margin, 12):
        senses = senses_at(world, distance, dice.uniform(-2.5, 2.5), dice.uniform(-3, 3))
        for to, shape in ("edges", edges), ("walls", walls):
            # The two draw a curve with different chords, and a glancing ray magnifies that.
            expected = pytest.approx(ranges_to(shape, senses, 100), abs=0.15)
            assert senses.rays(AROUND, to=to, reach=100) == expected, (to, distance)


def test_rays_meet_the_outline_of_each_car_that_could_be_hit():
    world, dice = hp.World(STRAIGHT), np.random.default_rng(2)
    senses, outlines = senses_at(world, 300, turn=0.3), []
    senses_at(world, 305, collide=False), senses_at(world, 295, group=1)
    for along in (-70, -25, -9, 8, 14, 40):
        other = senses_at(world, 300 + along, dice.uniform(-4, 4), dice.uniform(-3, 3))
        middle = (ROADSTER.axles[0].position + ROADSTER.axles[1].position) / 2
        half = np.array([ROADSTER.body.length, ROADSTER.body.width]) / 2
        corners = (half * [(1, 1), (1, -1), (-1, -1), (-1, 1)] + (middle, 0)) @ (1, 1j)
        corners = corners * np.exp(1j * other.heading) + complex(*other.position[:2])
        outlines.append(shapely.Polygon(np.column_stack([corners.real, corners.imag])))
    expected = ranges_to(shapely.union_all(outlines), senses, 80)
    assert (expected < 80).sum() > 4
    assert senses.rays(AROUND, to="cars", reach=80) == pytest.approx(expected)


def test_rays_follow_walls_as_they_come_and_go():
    world = hp.World(STRAIGHT)
    senses = senses_at(world, 100)
    assert senses.rays(0, to="obstacles") == 200
    wall = world.add_wall((130, -5), (130, 5), thickness=2)
    assert senses.rays(0, to="obstacles") == pytest.approx(29)
    senses_at(world, 120)
    assert senses.rays(0, to="obstacles") == senses.rays(0, to="cars") < 19
    world.remove(wall)
    assert senses.rays(0, to="walls") == 200


@pytest.mark.parametrize(("own", "other"), [(0.25, 0.75), (0.75, 0.25)])
def test_nothing_on_the_other_level_of_a_bridge_is_sensed(eight, own, other):
    world = hp.World(eight)
    senses_at(world, other * eight.length)
    senses = senses_at(world, own * eight.length - 15)
    for to in ("edges", "walls", "cars"):
        assert senses.rays(0, to=to, reach=30) == 30
    assert senses.nearby_cars() == []
    beneath = senses_at(world, own * eight.length)
    assert beneath.rays([math.pi / 2, -math.pi / 2]) == pytest.approx(5, abs=0.01)
    assert senses.rays(0, to="cars") == pytest.approx(15 - ROADSTER.body.length / 2, abs=0.2)


def test_the_road_ahead_and_nearby_cars_on_a_ring():
    turn = np.linspace(0, math.tau, 90, endpoint=False)
    ring = hp.Track.from_points(50 * np.column_stack([np.cos(turn), np.sin(turn)]), width=8)
    world, quarter = hp.World(ring), ring.length / 4
    senses = senses_at(world, 5, speed=10)
    road = senses.road_ahead([0, quarter], offset=2)
    expected = [(0, 48), (2, 50), (4, 4), (4, 4), (0.02, 0.02), (0, 0), (0, 0), (1, 1)]
    assert np.array(road) == pytest.approx(np.array(expected), rel=1e-3, abs=1e-3)

    ahead, behind = senses_at(world, 5 + quarter, speed=20), senses_at(world, -5, offset=1)
    senses_at(world, 15, collide=False), senses_at(world, 2 * quarter)
    nearest, next_one = senses.nearby_cars()
    assert (nearest.car, next_one.car) == (behind.car, ahead.car)
    assert (nearest.lead, nearest.offset) == pytest.approx((-10, 1), abs=1e-3)
    assert next_one[1:] == pytest.approx((50, 50, -10, 20, quarter, 0), abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"angles": [math.nan]}, "angles"), ({"to": "road"}, "'edges'"), ({"reach": 1e9}, "reach")],
)
def test_bad_rays_are_refused(arguments, message):
    with pytest.raises(hp.InputError, match=message):
        senses_at(hp.World(STRAIGHT), 100).rays(**{"angles": 0} | arguments)
