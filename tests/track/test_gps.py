"""Roads of known shape come back from noisy recordings and from sparse maps."""

import numpy as np
import pytest
import shapely
from scipy.ndimage import gaussian_filter1d
from track import journeys
from track.journeys import (
    centre,
    circle,
    curvature,
    eight,
    fixes,
    length_of,
    misses,
    noisy,
    paperclip,
    says,
)

import hairpin as hp


@pytest.fixture
def record(tmp_path):
    return lambda points, **options: journeys.load_recording(tmp_path, points, **options)


@pytest.fixture
def draw(tmp_path):
    def load(points, **place):
        return journeys.load(tmp_path, "map.geojson", journeys.line_string(points, **place))

    return load


@pytest.mark.parametrize(("radius", "step", "noise"), [(15, 0.4, 0.5), (50, 0.4, 1.5), (50, 2, 1)])
def test_a_noisy_circle_keeps_its_radius(record, radius, step, noise):
    points = noisy(fixes(circle(radius), step), noise)
    track = record(points)
    found = np.linalg.norm(centre(track)[:, :2] - (0, radius), axis=1)
    assert track.closed
    # Three standard errors of a mean of that many fixes, and the 0.2% that the fit may lose.
    assert found.mean() == pytest.approx(
        radius, abs=3 * noise / len(points) ** 0.5 + 0.002 * radius
    )
    assert curvature(track) == pytest.approx(1 / radius, rel=0.3)


@pytest.mark.parametrize("seed", range(3))
def test_a_noisy_hairpin_keeps_its_apex_and_its_straights(record, seed):
    road = paperclip(radius=12, straight=300)
    track = record(noisy(fixes(road, 0.5), 1.0, seed))
    x = centre(track)[:, 0]
    # An average long enough to calm the straights as much, 40 m, would cut 4.8 m off each apex.
    assert (x.min(), x.max()) == pytest.approx((-162, 162), abs=0.6)
    assert track.length == pytest.approx(length_of(road), rel=0.005)
    assert abs(curvature(track))[abs(x[1:]) < 80].max() < 1 / 500


def test_one_lap_is_found_after_an_out_lap_and_stops(record):
    road, random = paperclip(), np.random.default_rng(0)
    out_lap = fixes(np.array([(0, -150), (100, -150), (100, -20), (120, 0)]), 2)
    points = np.vstack([out_lap, fixes(road, 2, laps=3.3)[61:]])
    for place in (700, 300, 0):
        wander = gaussian_filter1d(random.normal(0, 10, (400, 2)), 8, axis=0)
        points = np.insert(points, place + 1, points[place] + wander, axis=0)
    track = record(noisy(points - points[0], 0.3))
    assert track.closed
    assert misses(track, road - points[0]).max() < 1.0  # about three times the noise
    assert track.length == pytest.approx(length_of(road), rel=0.005)
    assert says(track, "one lap was taken")


@pytest.mark.parametrize("laps", [1, 1.3, 3.4])
def test_a_figure_of_eight_is_one_lap_not_two(record, laps):
    track = record(noisy(fixes(eight(), 3, laps), 1.0))
    assert track.closed
    assert track.length == pytest.approx(length_of(eight()), rel=0.005)
    assert np.linalg.norm(track.point(0.0)[:2]) < 2  # it starts where the recording does


def test_most_of_a_lap_is_a_stage_unless_it_is_said_to_be_closed(record):
    points = noisy(fixes(paperclip(), 2, laps=0.93), 0.3)
    stage, lap = record(points), record(points, closed=True)
    assert (stage.closed, lap.closed) == (False, True)
    assert says(stage, "taken for a stage")
    assert stage.length == pytest.approx(0.93 * length_of(paperclip()), rel=0.005)
    assert lap.length == pytest.approx(length_of(paperclip()), rel=0.005)


def test_laps_of_a_skidpad_are_not_mistaken_for_standing_still(record):
    track = record(noisy(fixes(circle(9), 0.4, laps=4), 0.1))
    assert track.closed
    assert misses(track, circle(9)).max() < 0.15


def test_going_round_a_roundabout_twice_is_not_a_lap(record):
    road = np.vstack([(-600, 0), circle(20), circle(20), (600, 0)]) + np.array([600, 0])
    assert not record(noisy(fixes(road, 2), 0.2)).closed


def test_out_and_back_gives_the_road_once(record):
    out = fixes(eight(), 2, laps=0.4)
    track = record(noisy(np.vstack([out, out[::-1]]), 0.5))
    assert track.length == pytest.approx(length_of(out), abs=60)  # the turn itself is cut off
    assert says(track, "turns straight back")


ROAD = paperclip(radius=40, straight=200)
BAY = [(0, -22), (0, -16), (-6, -14), (0, -10), (2, -4)]  # reversing out, and on to the road
TRIPS = {  # what comes before the lap, and after it
    "one bay": (BAY, [(-2, -4), (0, -10), (0, -22)]),
    "two bays": (BAY, [(-4, -3), (-3, -12), (-20, -16), (-20, -22)]),
    "a long drive": ([(2, -300), (2, -4)], [(-2, -4), (-2, -280), (-15, -290)]),
    "stopping on the road": ([(2, -50), (2, -4)], [(5, 0)]),
    "opposite sides": ([(-10, 30), (-10, 5), (-5, 0)], [(10, 0), (14, -4), (14, -40)]),
}


def driven(road, step):
    """Fixes of a car that slows for its corners, as a receiver that saves few points keeps them."""
    if step:
        return noisy(fixes(road, step), 0.3)
    return shapely.get_coordinates(shapely.LineString(noisy(fixes(road, 3), 0.1)).simplify(0.4))


@pytest.mark.parametrize("trip", TRIPS)
@pytest.mark.parametrize("step", [0.7, 6, None])
def test_a_lap_from_a_parking_place_is_the_road_alone(record, trip, step):
    before, after = TRIPS[trip]
    road = np.vstack([before, (8, 0), ROAD[1:-1], (-8, 0), after])
    track = record(driven(road - road[0], step))
    assert track.closed
    assert misses(track, ROAD - road[0]).max() < 2  # a lane's width of swerve would fail
    assert abs(curvature(track)).max() < 1 / 12


@pytest.mark.parametrize("gap", [15, 35])
@pytest.mark.parametrize("step", [0.7, 6, None])
def test_a_car_park_with_two_gates_is_passed_by(record, gap, step):
    driven_part = fixes(ROAD, 1)[8:-gap]
    road = np.vstack([BAY, driven_part, driven_part[-1] + [(3, -4), (3, -12), (-3, -16)]])
    points = driven(road - road[0], step)
    track = record(points)
    assert track.closed
    assert misses(track, ROAD - road[0]).max() < 3.5  # a lane's width
    assert not record(points, closed=False).closed


@pytest.mark.parametrize("step", [0.7, 6])
def test_a_stage_that_ends_beside_its_start_is_not_a_lap(record, step):
    road = np.vstack([(0, 0), circle(15)[:1001] + np.array([300, 0]), (0, 30)])
    track = record(driven(road, step))
    assert not track.closed
    assert track.length == pytest.approx(length_of(road), abs=8)  # the last fix falls short


@pytest.mark.parametrize("step", [0.7, 6, None])
def test_a_dead_end_on_the_way_round_is_left_out(record, step):
    visit = [(8, 80), (1, 86), (1, 200), (-1, 86), (-8, 80)]
    track = record(driven(np.insert(ROAD, 1002, visit, axis=0), step))
    assert track.closed
    assert misses(track, ROAD).max() < 2
    assert says(track, "turns straight back")


def test_a_stage_begins_and_ends_clear_of_its_parking_places(record):
    road = np.array([(0, 0), (-12, 10), (10, 10), (900, 10), (888, 0)])
    track = record(driven(road, 1))
    assert not track.closed
    assert misses(track, [(-12, 10), (900, 10)]).max() < 1
    assert track.length == pytest.approx(912, abs=30)  # three chords of 5 m go at each end


def test_turning_round_at_a_roundabout_gives_the_road_once(record):
    road = np.vstack([(0, 0), (2, 500), circle(15)[100:-100] - (0, -500), (-2, 500), (-4, 0)])
    track = record(driven(road, 2))
    assert not track.closed
    assert track.length == pytest.approx(500, abs=20)


def test_a_planned_route_loses_its_driveway_and_its_dead_end(draw):
    block = np.array([(0, 200), (300, 200), (300, 500), (-200, 500), (-200, 200), (0, 200)])
    track = draw(
        np.vstack([(0, 0), block[:3], (100, 500), (100, 580), (100, 500), block[3:], (0, 0)])
    )
    assert track.closed
    assert misses(track, block).max() < 4.5  # a 15 m radius cuts 4.4 m off a corner


def test_a_real_drive_from_a_parking_place_has_no_kink(shared):
    track = hp.load_track(shared / "data/tracks/gpx/town_loop.gpx")
    assert track.closed
    assert abs(curvature(track)).max() < 1 / 5


def test_a_corner_too_tight_to_drive_is_opened_out(draw):
    track = draw([(0, 0), (290, 0), (300, 0), (292, 6), (0, 200), (0, 0)])
    assert abs(curvature(track)).max() < 1 / 5
    assert says(track, "opened out")


def test_wild_and_repeated_fixes_are_dropped(record):
    points = noisy(fixes(circle(), 2), 0.2)
    points[[30, 31, 90]] += (150, -80)
    track = record(points.repeat(2, axis=0))
    assert misses(track, circle()).max() < 0.3
    assert says(track, "left out: 3 in all")


def test_noisy_heights_keep_the_hill_and_lose_the_bumps(record):
    points = fixes(circle(300), 5, laps=2.2)
    hill = 800 + points[:, 1] / 20  # 30 m from bottom to top
    drift = np.linspace(0, 8, len(hill))
    track = record(np.column_stack([points, noisy(hill, 2.0) + drift]))
    assert track.climb == pytest.approx(30, abs=2)  # the noise of one fix
    crests = np.diff(centre(track)[::10, 2], 2) / 5**2
    assert abs(crests).max() * 60**2 < 9.81 / 2  # v²/r at 216 km/h leaves half the weight


def test_sparse_points_give_straight_straights(draw):
    bend = circle(40)[:1001:100]
    ends = np.vstack([bend + np.array([760, 0]), np.array([0, 80]) - bend])
    track = draw(np.vstack([(0, 0), (5, 0), ends]))
    x, y, _ = centre(track).T
    assert abs(abs(y - 40) - 40)[(x > 0) & (x < 760)].max() < 0.4  # what smoothing may move
    assert (x.min(), x.max()) == pytest.approx((-40, 800), abs=0.4)


def test_a_block_of_streets_gets_round_corners_with_no_overshoot(draw):
    track = draw([(0, 0), (400, 0), (400, 200), (0, 200), (0, 0)])
    assert centre(track)[:, :2].min(axis=0) == pytest.approx((0, 0), abs=0.4)
    assert centre(track)[:, :2].max(axis=0) == pytest.approx((400, 200), abs=0.4)
    assert abs(curvature(track)).max() < 1 / 10


@pytest.mark.parametrize(
    ("latitude", "longitude"),
    [(0, 0), (-16.8, 179.9995), (65, -179.9995), (-34, 151), (78, 15), (89.9995, 0)],
)
def test_size_and_north_are_true_anywhere_on_earth(draw, latitude, longitude):
    track = draw(circle(200)[::25], latitude=latitude, longitude=longitude)
    assert track.length == pytest.approx(2 * np.pi * 200, rel=5e-4)  # a sphere is out by 0.3%
    assert misses(track, circle(200)).max() < 0.1
