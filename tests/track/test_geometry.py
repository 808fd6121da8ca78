"""The centre line, and finding places on it."""

import numpy as np
import pytest
from track.layouts import figure_of_eight, ring, straight

import hairpin as hp


def test_a_ring_has_a_circles_length_heading_and_curvature():
    track = hp.Track.from_points(ring(100), width=10)
    distance = np.linspace(0, 600, 50)
    # A cubic through points θ apart misses a circle by θ⁴/384 of its radius, and misses its
    # curvature by θ²/12. Here θ is 10°, which gives 2.4e-6 and 2.5e-3.
    assert track.length == pytest.approx(2 * np.pi * 100, rel=1e-5)
    assert track.curvature(distance) == pytest.approx(1 / 100, rel=3e-3)
    turned = np.exp(1j * track.heading(distance))
    assert turned == pytest.approx(1j * np.exp(1j * distance / 100), abs=1e-4)
    assert np.linalg.norm(track.point(distance, 3.0), axis=1) == pytest.approx(97, abs=1e-3)


def test_distance_wraps_on_a_lap_and_runs_on_past_a_stages_ends():
    lap, stage = hp.Track.from_points(ring(100)), straight(200)
    assert lap.point(0.0) == pytest.approx([100, 0, 0])
    assert lap.point(-5.0) == pytest.approx(lap.point(3 * lap.length - 5))
    assert stage.point([-30, 500])[:, 0] == pytest.approx([-30, 500])
    found = stage.locate([(-30, 1), (500, 1)])
    assert found.distance == pytest.approx([-30, 500])
    assert found.on_road.tolist() == [True, False]


def test_locate_undoes_point():
    track = hp.load_track("circuit")
    random = np.random.default_rng(1)
    distance, offset = random.uniform(0, track.length, 500), random.uniform(-9, 9, 500)
    for near in (None, distance + random.uniform(-8, 8, 500)):
        found = track.locate(track.point(distance, offset), near=near)
        assert found.distance == pytest.approx(distance, abs=1e-8)
        assert found.offset == pytest.approx(offset, abs=1e-8)
        assert (found.on_road == (abs(offset) <= 6)).all()
    one = track.locate(track.point(5.0, 1.0)[:2])
    assert isinstance(one.distance, float)
    assert one.on_road is True


def test_d8_following_a_car_never_jumps_at_a_crossing():
    track = hp.Track.from_points(figure_of_eight(), width=10)
    near = 0.0
    for distance in np.arange(0.5, track.length, 3.0):
        near = track.locate(track.point(distance, 4.0)[:2], near=near).distance
        assert near == pytest.approx(distance, abs=1e-6)


def test_height_chooses_the_deck_of_a_bridge():
    track = hp.Track.from_points(figure_of_eight(), width=10)
    found = track.locate([(0, 0, 0.5), (0, 0, 6.5)])
    assert found.distance == pytest.approx(np.array([0.25, 0.75]) * track.length, abs=0.01)


def test_widths_and_banking_place_the_edges():
    points = [(0, 0, 0), (50, 0, 5), (100, 0, 10)]
    track = hp.Track.from_points(points, [(3, 5)] * 3, closed=False, banking=0.2)
    left, right = track.edges(spacing=50.001)
    assert left[1] == pytest.approx([50, 3, 5 + 3 * np.tan(0.2)])
    assert right[1] == pytest.approx([50, -5, 5 - 5 * np.tan(0.2)])
    assert (track.min_width, track.climb, track.banking(7)) == pytest.approx((8, 10, 0.2))


def test_a_level_road_stays_level_beside_a_step():
    points = [(x, 0, 4.0 * (x > 100)) for x in range(0, 220, 20)]
    z = hp.Track.from_points(points, closed=False).point(np.arange(200.0))[:, 2]
    assert not z[:100].any()
    assert (np.diff(z) > -1e-12).all()
    assert z.max() == pytest.approx(4)


def test_a_long_gap_between_close_points_is_a_straight():
    bend = [(600 + 20 * np.sin(a), 20 - 20 * np.cos(a)) for a in np.linspace(0, np.pi, 7)]
    track = hp.Track.from_points(bend + [(600 - x, 40 - y) for x, y in bend])
    # An unaided spline bulges by about a quarter of 600 m times its 15° angle at the ends.
    assert track.locate((300, 0)).offset == pytest.approx(0, abs=0.5)


def test_repeated_points_change_nothing():
    points = ring(50)
    repeated = np.vstack([points[:5], points[4:], points[:1]])
    assert hp.Track.from_points(repeated).length == hp.Track.from_points(points).length


@pytest.mark.parametrize("name", ["circuit", "hillclimb"])
def test_reversing_keeps_the_road_where_it_is(name):
    track = hp.load_track(name)
    back = track.change({"reverse": True})
    distance = np.linspace(0, track.length, 200)
    assert back.point(track.length - distance, -3) == pytest.approx(
        track.point(distance, 3), abs=1e-6
    )
    assert back.curvature(track.length - distance) == pytest.approx(
        -track.curvature(distance), abs=1e-9
    )


def test_sectors_and_gates_stay_put_when_the_start_moves():
    track = hp.Track.from_points(ring(100), sectors=[100, 400], gate_spacing=2)
    length = track.length
    assert track.sectors == pytest.approx([100, 400, length])
    assert np.diff(track.gates, prepend=0) == pytest.approx(length / 315)
    moved = track.change({"start": 150, "gates": [150, 20]})
    assert moved.point(0) == pytest.approx(track.point(150), abs=1e-3)
    assert moved.sectors == pytest.approx([250, length - 50, length])
    assert moved.gates == pytest.approx([length - 130, length])


def test_a_stage_can_start_and_finish_part_way_along():
    track = straight(1000, start=200, finish=900)
    assert track.length == pytest.approx(700)
    assert track.point(0)[0] == pytest.approx(200)
    assert track.change({"reverse": True}).point(0)[0] == pytest.approx(900)


@pytest.mark.parametrize(("name", "count"), [("circuit", 200), ("hillclimb", 50), ("oval", 1)])
def test_the_grid_stands_on_the_road_behind_the_line_with_no_car_touching(name, count):
    track = hp.load_track(name)
    grid = track.grid(count)
    assert (np.diff(grid.distance, prepend=-2.5) < 0).all()
    for side in (1, -1):
        assert track.locate(track.point(grid.distance - 2.5, grid.offset + side)).on_road.all()
    along, across = (abs(values[:, None] - values) for values in (grid.distance, grid.offset))
    assert ((along < 5) & (across < 2)).sum() == count


def test_a_crowd_too_big_for_the_road_shares_places():
    grid = straight(100).grid(10_000)
    assert len(grid.position) == 10_000
    assert grid.distance.min() > -120


def test_the_pit_lane_knows_its_zones():
    track = straight(1000, width=10, pit_lane={"start": 200, "end": 600, "width": 8, "gap": 4})
    lane = track.pit_lane
    assert (lane.entry, lane.exit, lane.side) == (200, 600, "right")
    assert lane.speed_limit == pytest.approx(60 / 3.6)
    found = track.locate([(400, 0), (400, -7), (400, -13), (400, -18), (250, -13), (700, -13)])
    assert found.in_pit_lane.tolist() == [False, False, True, False, True, False]
    assert found.in_limited_zone.tolist() == [False, False, True, False, False, False]
    assert track.locate(track.point(*np.transpose(lane.boxes))).in_limited_zone.all()
    back = track.change({"reverse": True}).pit_lane
    assert (back.entry, back.side) == (pytest.approx(400), "left")


@pytest.mark.parametrize(
    ("points", "settings", "message"),
    [
        ([(0, 0), (100, 0)], {}, "at least 3 different points, not 2"),
        ([(0, 0), (50, 0), (100, 0)], {}, "turn straight back"),
        ([(0, 0), (50, np.nan), (9, 9)], {}, r"points\[1, 1\] must be a finite number"),
        ([1, 2, 3], {}, "rows of"),
        (ring(1e5), {}, "200 km"),
        (ring(50), {"width": 0}, "width must be a number from 0.1 to 200 m"),
        (ring(50), {"width": [5, 6]}, r"width must be .* shape \(36,\)"),
        (ring(50), {"surface": "gravle"}, "did you mean 'gravel'"),
        (ring(50), {"gate_spacin": 5}, "did you mean 'gate_spacing'"),
        (ring(50), {"gates": [10, 999]}, "gates.1 must be from 0 to the road's length"),
        (ring(50), {"kerbs": [{"start": 5, "end": 5}]}, "kerbs.0.end must lie beyond"),
        (ring(50), {"finish": 20}, "finish is for open tracks"),
        (ring(50), {"patches": [{"surface": "wet", "radius": 3}]}, "patches.0: give an outline"),
        (ring(50), {"pit_lane": {"start": 0, "end": 60}}, "too short"),
        (ring(20), {"pit_lane": {"start": 0, "end": 120, "side": "left", "boxes": 1}}, "fit"),
    ],
)
def test_a_bad_track_is_refused_with_its_cause(points, settings, message):
    with pytest.raises(hp.InputError, match=message):
        hp.Track.from_points(points, **settings)


def test_bad_questions_are_refused():
    track = straight(100)
    for ask in (
        lambda: track.point(np.nan),
        lambda: track.point([1, 2], [1, 2, 3]),
        lambda: track.locate((1, 2, 3, 4)),
        lambda: track.locate([(1, 2)] * 3, near=[1, 2]),
        lambda: track.grid(-1),
        lambda: hp.Track(ring(50)),
        lambda: track.change({"points.9.z": 1}),
        lambda: track.change({"runoff.widht": 1}),
    ):
        with pytest.raises(hp.InputError):
            ask()
