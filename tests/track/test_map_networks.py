"""The right road comes out of a map's many lines, and runs the right way."""

import json

import numpy as np
import pytest
import shapely
from track.journeys import (
    centre,
    circle,
    eight,
    feature,
    length_of,
    line_string,
    load,
    paperclip,
    says,
)

import hairpin as hp
from hairpin.content.formats.track.geographic import project

RING = circle(100)[::25]  # anticlockwise, in 80 steps
QUARTERS = [RING[start : start + 21] for start in range(0, 80, 20)]
LAP = length_of(RING)
RACEWAY, STREET = {"highway": "raceway"}, {"highway": "residential"}


def swung_out(points, metres):
    """A part of the ring that leaves it and joins it again, as a pit lane does."""
    share = np.sin(np.linspace(0, np.pi, len(points)))[:, None] ** 2
    return points + (points - (0, 100)) / 100 * metres * share


def turning(track):
    """1 for an anticlockwise lap, and -1 for a clockwise one."""
    assert track.closed
    return 1 if shapely.LinearRing(centre(track)[:, :2]).is_ccw else -1


def assert_is_the_ring(track, way=1, within=0.2):
    """Wherever it starts. The default is for smoothing, and for the 8 m chords' 0.08 m."""
    points = centre(track)[:, :2]
    assert np.linalg.norm(points - points.mean(axis=0), axis=1) == pytest.approx(100, abs=within)
    assert track.length == pytest.approx(LAP, rel=within / 100)
    assert turning(track) == way


@pytest.fixture
def draw(tmp_path):
    """Each line is its points, or those and its tags."""

    def drawn(*lines, **options):
        pairs = (line if isinstance(line, tuple) else (line, {}) for line in lines)
        features = [feature(line_string(points), **tags) for points, tags in pairs]
        document = {"type": "FeatureCollection", "features": features}
        return load(tmp_path, "map.geojson", document, **options)

    return drawn


@pytest.mark.parametrize("seed", range(4))
def test_stretches_mapped_twice_are_used_once_in_any_order_and_direction(draw, seed):
    random = np.random.default_rng(seed)
    twice = [QUARTERS[0], swung_out(QUARTERS[1], 2), swung_out(RING[30:70], -2), RING[5:35] + 1.5]
    lines = [line[:: random.choice([1, -1])] for line in QUARTERS + twice]
    track = draw(*(lines[index] for index in random.permutation(8)))
    assert_is_the_ring(track, turning(track), within=3)  # either copy will do


def test_lines_that_overlap_without_touching_are_joined_with_no_kink(draw):
    track = draw(RING[:45], (RING[38:] - (0, 100)) * 1.03 + (0, 100))
    assert_is_the_ring(track, within=3.2)
    assert abs(track.curvature(np.arange(0, LAP, 0.5))).max() < 1 / 15


def test_an_open_road_mapped_twice_is_not_a_lap(draw):
    track = draw(RING[:41], swung_out(RING[:41], 3)[::-1], RING[10:30] + 2)
    assert not track.closed
    assert track.length == pytest.approx(LAP / 2, rel=0.03)


def test_a_roundabout_does_not_make_a_lap_of_a_long_road(draw):
    roundabout = circle(15)[::100]
    track = draw([(0, -400), (0, 0)], roundabout, [(0, 30), (0, 500)])
    assert not track.closed
    assert track.length == pytest.approx(900, abs=20)


def test_a_figure_of_eight_passes_twice_through_a_junction(draw):
    road = np.roll(eight()[:-1:20], -25, axis=0)  # from its crossing
    track = draw(road[:26], road[25:51], road[50:76], np.vstack([road[75:], road[0]]))
    assert track.closed
    assert track.length == pytest.approx(length_of(eight()), rel=0.005)


def test_streets_drawn_a_little_past_their_corners_make_a_block(draw):
    sides = [(-8, 0), (308, 0)], [(300, -8), (300, 208)], [(308, 200), (-8, 200)]
    track = draw(*sides, [(0, 208), (0, -8)])
    assert track.closed
    assert np.ptp(centre(track)[:, :2], axis=0) == pytest.approx((300, 200), abs=1)


def test_two_straights_side_by_side_get_their_hairpins(draw):
    track = draw(paperclip()[[-2, 1]], paperclip()[[1001, 1002]])
    assert track.closed
    assert track.length == pytest.approx(648, rel=0.05)


CIRCUIT = {"rel": 1, "role": "", "reltags": {"type": "circuit", "name": "Ring"}}
BYPASS = swung_out(RING[5:50], 60)  # which makes a longer lap than the ring


@pytest.mark.parametrize(
    ("ring", "other"),
    [
        ({}, (BYPASS, {"name": "Pit Lane"})),
        (RACEWAY, (BYPASS, RACEWAY | {"raceway": "pitlane"})),
        (RACEWAY, (BYPASS, STREET)),
        (RACEWAY | {"oneway": "yes"}, (BYPASS, RACEWAY | {"oneway": "-1"})),
        ({"@relations": [CIRCUIT]}, (BYPASS, RACEWAY)),
        ({"@relations": [CIRCUIT]}, (BYPASS, {"@relations": [CIRCUIT | {"role": "pit_lane"}]})),
        ({}, (circle(300)[::50] - (0, 100), {"barrier": "fence"})),
        ({}, (np.array([(0, 0), (0, -900)]), {})),
    ],
    ids=["pits", "pit tag", "street", "wrong way", "layout", "pit role", "fence", "access road"],
)
def test_what_is_not_the_circuit_is_left_out(draw, ring, other):
    track = draw((RING, ring), other)
    assert_is_the_ring(track)
    assert says(track, "1 left out")


def test_a_street_closes_a_gap_in_the_raceway_among_a_town_of_others(draw):
    ticks = range(-300, 301, 100)
    grid = [np.array([(x, y), (x + 100, y)]) for x in ticks[:-1] for y in ticks]
    streets = [(line - (0, 300), STREET) for line in grid + [line[:, ::-1] for line in grid]]
    own = [(line, RACEWAY) for line in QUARTERS[:2] + QUARTERS[3:]]
    assert_is_the_ring(draw(*own, (QUARTERS[2], STREET), *streets))


@pytest.mark.parametrize(
    ("tags", "way"),
    [
        ({"oneway": "yes"}, 1),
        ({"oneway": True}, 1),
        ({"ONEWAY": 1}, 1),
        ({"oneway": "-1"}, -1),
        ({"oneway": -1}, -1),
        ({"oneway": "reverse"}, -1),
        ({"tags": {"oneway": "yes"}}, 1),
        ({"other_tags": '"sport"=>"motor","oneway"=>"yes"'}, 1),
        ({"oneway": "-1", "@relations": [CIRCUIT | {"role": "forward"}]}, 1),
    ],
)
def test_one_tagged_line_sets_the_direction(draw, tags, way):
    """The first line and most others are drawn the wrong way."""
    others = [line[::-way] for line in QUARTERS[:3]]
    track = draw(*others, (QUARTERS[3], tags))
    assert_is_the_ring(track, way)
    assert not says(track, "backwards")


def test_a_single_line_follows_its_tag(draw):
    assert_is_the_ring(draw((RING, {"oneway": "-1"})), -1)
    stage = draw((RING[:41], {"oneway": "-1"}))
    assert stage.point(stage.length)[:2] == pytest.approx((0, -200), abs=0.2)


def test_a_direction_that_is_in_doubt_is_said_to_be(draw):
    first, *rest = QUARTERS
    for tags, words in [({"oneway": "yes"}, "disagree"), (RACEWAY | {"oneway": "no"}, "no line")]:
        track = draw((first[::-1], tags), *((line, tags) for line in rest))
        assert_is_the_ring(track)
        assert says(track, words)
    assert says(draw(first[::-1], *rest), "run both ways")


@pytest.mark.parametrize(("name", "way"), [("Norisring", 1), ("Monza", -1)])
@pytest.mark.parametrize("bare", [False, True])
def test_real_exports_match_the_centre_lines_made_from_them(shared, tmp_path, name, way, bare):
    document = json.loads((shared / f"data/tracks/osm/{name}.geojson").read_bytes())
    for one in document["features"] * bare:
        one["properties"] = {}
    track = load(tmp_path, "export.geojson", document)
    assert turning(track) == way
    # TUM moved its lines to the middle of the road in aerial pictures, which widens hairpins.
    published = hp.load_track(shared / f"data/tracks/tum/{name}.csv")
    assert track.length == pytest.approx(published.length, rel=0.03)


@pytest.mark.parametrize("latitude", [-89.9, -34, 0, 47, 78])
@pytest.mark.parametrize(("reach", "within"), [(5e3, 1e-4), (200e3, 0.2)])
def test_the_projection_agrees_with_proj(latitude, reach, within):
    """Ours takes the geodesic for an arc of a circle. The error grows as the cube of the reach."""
    points = np.vstack([(0, 0), np.random.default_rng(0).uniform(-0.7, 0.7, (200, 2)) * reach])
    degrees = np.array(line_string(points, latitude=latitude, longitude=179.99)["coordinates"])
    assert abs(project(degrees[:, 1], degrees[:, 0]) - points).max() < within + 1e-4  # rounding
