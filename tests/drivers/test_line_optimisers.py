"""The two optimisers: against geometry, and against an independent judge on real circuits."""

import importlib.util
import math

import numpy as np
import pytest
import shapely
from circuits import figure_of_eight, ring, stadium, straight

import hairpin as hp
from hairpin.content.racing_line import solve
from hairpin.content.racing_line.optimiser.curve import Curve
from hairpin.content.racing_line.optimiser.interior_point import Band
from hairpin.content.racing_line.path import path_along
from hairpin.content.racing_line.profile import speed_profile

METHODS = ["curvature", "time"]
CAR = hp.PointMass(grip_g=1.2, power_per_kg=300, drag_per_m=0.0005)
# The least energy and lap time that another implementation, with a cone solver, reached.
BEST_KNOWN = {
    "IMS": (0.01910, 60.29),
    "Monza": (0.2376, 113.09),
    "Norisring": (0.2802, 52.22),
    "Shanghai": (0.6057, 131.03),
    "Silverstone": (0.3219, 129.06),
    "Spa": (0.4126, 150.83),
    "Suzuka": (0.3619, 130.86),
}


def line_on(track, method="time", car=CAR, **options):
    return hp.racing_line(track, car, method=method, cache=False, **{"clearance": 0.75, **options})


def patch(track, start, end, right, left, surface="wet"):
    distance = np.linspace(start, end, 30)
    outline = np.vstack([track.point(distance, right), track.point(distance[::-1], left)])
    return {"surface": surface, "outline": outline[:, :2].tolist()}


def least_friction(track, line, start, end):
    within = (line.track_distance > start) & (line.track_distance < end)
    return track.friction(line.track_distance[within], line.offset[within]).min()


@pytest.fixture(scope="module")
def judge(shared):
    found = importlib.util.spec_from_file_location("judge_line", shared / "peers/judge_line.py")
    module = importlib.util.module_from_spec(found)
    found.loader.exec_module(module)
    return module


def check_scores(judge, table, track, name):
    energy, lap = BEST_KNOWN[name]
    lines = [line_on(track, method, spacing=5) for method in METHODS]
    smoothest, fastest = (judge.judge(table, line.points[:, :2]) for line in lines)
    assert smoothest["curvature_energy"] <= 1.005 * energy
    assert fastest["lap_time_s"] <= 1.002 * lap
    assert fastest["lap_time_s"] == pytest.approx(lines[1].lap_time, rel=0.01)
    assert min(smoothest["min_clearance_m"], fastest["min_clearance_m"]) >= 0.70


@pytest.mark.parametrize("name", BEST_KNOWN)
def test_real_circuits_are_solved_as_well_as_is_known(name, judge, shared):
    path = shared / f"data/tracks/tum/{name}.csv"
    check_scores(judge, judge.read_csv(path, 4), hp.load_track(path), name)


def test_a_circuit_mirrored_and_started_elsewhere_far_away_scores_the_same(judge, shared):
    table = judge.read_csv(shared / "data/tracks/tum/Norisring.csv", 4)
    table = np.roll(table, 130, axis=0)[:, [0, 1, 3, 2]] * [1, -1, 1, 1] + [7e5, 5e6, 0, 0]
    check_scores(judge, table, hp.Track.from_points(table[:, :2], table[:, [3, 2]]), "Norisring")


@pytest.mark.parametrize(("method", "radius"), [("curvature", 105.25), ("time", 94.75)])
def test_a_ring_is_smoothest_outside_and_fastest_inside(method, radius):
    """A circle's energy is 2π/r, and its time at the limit of grip is 2π√(r/a)."""
    line = line_on(ring(), method)
    # The ring's points are 5 m apart, and the straight line between two lies 3.6 cm inside.
    assert np.hypot(*line.points[:, :2].T) == pytest.approx(radius, abs=0.05)


def test_a_right_angle_is_no_rougher_than_the_widest_arc_that_fits():
    """An arc from outside to apex to outside has r = inner + width / (1 - cos 45°)."""
    turn = np.linspace(0, np.pi / 2, 12)
    run = np.arange(5.0, 150, 5)
    points = np.vstack(
        [
            np.column_stack([-run[::-1], 0 * run]),
            np.column_stack([30 * np.sin(turn), 30 - 30 * np.cos(turn)]),
            np.column_stack([30 + 0 * run, 30 + run]),
        ]
    )
    line = line_on(hp.Track.from_points(points, closed=False), "curvature", spacing=0.5)
    radius = 24.75 + 10.5 / (1 - math.cos(np.pi / 4))
    assert np.trapezoid(line.curvature**2, line.distance) < np.pi / 2 / radius
    assert line.offset.max() == pytest.approx(5.25, abs=0.02)  # it touches the apex


@pytest.mark.parametrize("method", METHODS)
def test_a_straight_road_gets_a_straight_line(method):
    line = line_on(straight(), method, hp.load_car("roadster"), clearance=None)
    assert line.points[[0, -1], 0] == pytest.approx([0, 500], abs=1e-6)
    assert np.abs(line.curvature).max() < 1 / 2000  # less than a degree at the steering wheel


@pytest.mark.parametrize("method", METHODS)
def test_a_figure_of_eight_is_followed_through_its_crossing(method):
    line = line_on(figure_of_eight(), method)
    assert np.all(np.diff(line.track_distance) > 0)
    assert line.track_distance[-1] > figure_of_eight().length - 10
    assert np.abs(line.offset).max() <= 5.25 + 0.02


def test_a_hairpin_is_taken_no_tighter_than_the_steering_allows():
    track = stadium(straight=150, radius=9, width=12)
    nimble, clumsy = (
        np.abs(line_on(track, car=hp.PointMass(least_radius=radius), spacing=0.5).curvature).max()
        for radius in (3, 12)
    )
    assert nimble > 1 / 10
    assert clumsy == pytest.approx(1 / 12, rel=0.01)  # it is held at two places in each span


def test_a_crest_moves_the_line():
    """There is less grip over a crest, so it pays to do more of the turning before it."""
    flat = stadium()
    distance = np.arange(0, flat.length, 5.0)
    points = flat.point(distance)
    points[:, 2] = 3 * np.exp(-(((distance - 235) / 25) ** 2))
    hilly = hp.Track.from_points(points)
    before, after = line_on(flat, spacing=1), line_on(hilly, spacing=1)
    assert after.lap_time < timed_on(hilly, before) - 0.02


def test_banking_moves_the_line():
    flat = stadium()
    distance = np.arange(0, flat.length, 5.0)
    banking = -0.35 * np.exp(-(((distance - 175) / 20) ** 2))  # the first half of a bend only
    banked = hp.Track.from_points(flat.point(distance), banking=banking)
    assert line_on(banked, spacing=1).lap_time < timed_on(banked, line_on(flat, spacing=1)) - 0.02


def timed_on(track, line):
    """The lap time of a line that was found for another track with the same map."""
    found = track.locate(line.points[:, :2], line.track_distance)
    step = line.length / len(line.points)
    path = path_along(
        track,
        CAR,
        np.unwrap(found.distance, period=track.length),
        found.offset,
        line.curvature,
        step,
    )
    return speed_profile(path, CAR).lap_time


@pytest.mark.parametrize(
    ("start", "end", "edge", "surface", "goes_round"),
    [(150, 245, -1.0, "wet", True), (185, 205, 0.0, "ice", True), (150, 245, -4.7, "kerb", False)],
)
def test_a_patch_is_passed_by_the_faster_way(start, end, edge, surface, goes_round):
    """The patch covers the inside of a bend, out to `edge`."""
    dry = stadium()
    track = stadium(patches=[patch(dry, start, end, edge, 7, surface)])
    line = line_on(track, spacing=1)
    assert (least_friction(track, line, start, end) == 1) == goes_round
    # 10 ms is what separates two runs of the optimiser from different starts.
    gain = timed_on(track, line_on(dry, spacing=1)) - line.lap_time
    assert gain > (0.3 if goes_round else -0.01)


def test_each_patch_is_decided_by_itself():
    dry, half = stadium(), stadium().length / 2
    ice, kerb = (
        patch(dry, 185, 205, 0, 7, "ice"),
        patch(dry, half + 150, half + 245, -4.7, 7, "kerb"),
    )
    track = stadium(patches=[ice, kerb])
    line = line_on(track, spacing=1)
    assert least_friction(track, line, 0, half) == 1
    assert line.offset[line.track_distance > half].max() > 5


@pytest.mark.parametrize("seed", range(4))
def test_lines_keep_to_roads_drawn_at_random(seed):
    random = np.random.default_rng(seed)
    angle = (np.arange(9) + random.uniform(-0.3, 0.3, 9)) * 2 * np.pi / 9
    radius = random.uniform(50, 150, 9)
    points = np.column_stack(
        [radius * np.cos(angle), radius * np.sin(angle), random.uniform(0, 5, 9)]
    )
    track = hp.Track.from_points(points, random.uniform(8, 16, 9), seed % 2 == 0, reverse=seed > 1)
    line = line_on(track, car=hp.load_car("rally"), clearance=1.2, spacing=0.5)
    # Inside a sharp corner an edge loops over the road, so the road is built up from its slices.
    distance = np.arange(-5, track.length + 5, 0.5)
    left, right = track.widths(distance)
    across = np.stack([track.point(distance, left), track.point(distance, -right)], axis=1)[..., :2]
    slices = shapely.make_valid(shapely.polygons(np.hstack([across[:-1], across[1:, ::-1]])))
    road, places = shapely.union_all(slices).buffer(1e-4), shapely.points(line.points[:, :2])
    assert shapely.contains(road, places).all()
    # The optimiser's posts are 1.7 m apart, and the line may bulge a little between two.
    assert shapely.distance(road.boundary, places).min() > 1.2 - 0.05


def test_a_road_narrower_than_the_car_is_refused_with_the_place():
    track = hp.Track.from_points([(0, 0), (100, 0), (200, 0)], [8, 1.5, 8], closed=False)
    with pytest.raises(hp.InputError, match=r"1\.50 m wide at 100 m .*x = 100\.0.*the car is"):
        hp.racing_line(track, hp.load_car("roadster"))
    with pytest.raises(hp.InputError, match=r"at 100 m .*clearance of 1 m"):
        line_on(track, clearance=1)


@pytest.mark.parametrize("method", METHODS)
def test_a_corner_tighter_than_the_lock_is_refused_with_the_place(method):
    with pytest.raises(hp.InputError, match=r"no line fits .*x = -?[2-4]\d\.\d.*than 8\.0 m"):
        line_on(stadium(straight=60, radius=4, width=4), method)


def test_an_answer_off_the_road_is_never_given(monkeypatch):
    def astray(bounds, tightest, rough):
        middle = bounds.middle()
        bulge = 6.5 * np.exp(-(((middle.distance - 300) / 40) ** 2))
        return Curve(middle.track, middle.controls + bulge * middle.normals, middle.distance)

    monkeypatch.setattr(solve, "least_curvature", astray)
    with pytest.raises(hp.InputError, match=r"of the edge at 30[01] m"):
        line_on(ring(), "curvature")


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize("links", [11, 12])
def test_a_band_solves_what_the_full_matrix_does(links, closed):
    random = np.random.default_rng(0)
    unknowns = (np.arange(8)[:, None] + 2 * np.arange(links if closed else links - 3)) % (2 * links)
    vectors, target = random.normal(size=(8, 1, unknowns.shape[1])), random.normal(size=2 * links)
    full = np.eye(2 * links)
    for at, vector in zip(unknowns.T, vectors[:, 0].T, strict=True):
        full[np.ix_(at, at)] += np.outer(vector, vector)
    band = Band(links, 2, closed)
    band.clear(np.ones(2 * links))
    band.add_squares(unknowns, vectors)
    assert band.solve(target) == pytest.approx(np.linalg.solve(full, target), abs=1e-9)
