"""The editor's live figures, against geometry and against the real track."""

import numpy as np
import pytest
from drafts import ring, sketch

import hairpin as hp
from hairpin.app.editor.model import point_edits as points
from hairpin.app.editor.model.document import Document
from hairpin.app.editor.model.draft import Draft, kerbed
from hairpin.content.track.load import built_in_tracks


def eight(size, **settings):
    angle = np.linspace(0, 2 * np.pi, 24, endpoint=False) + 0.4
    return sketch(
        (size * np.column_stack([np.sin(angle), np.sin(2 * angle) / 2])).tolist(), **settings
    )


def found(document):
    return {problem.kind: problem for problem in document.analysis.problems}


def check_agreement(document):
    road, track = document.draft.road, document.track()
    start, end = document.draft.course
    raced = (road.distance >= start) & (road.distance <= end)
    driven = [document.draft.driven_distance(at) for at in road.distance[raced]]
    centre, (left, _) = track.point(driven), track.widths(driven)
    # The coarser measuring slides samples along the road, by less than a pixel at any usual zoom.
    assert document.analysis.length == pytest.approx(track.length, abs=0.02)
    assert road.centre[raced] == pytest.approx(centre[:, :2], abs=0.05)
    assert road.left_edge[raced] == pytest.approx(track.point(driven, left)[:, :2], abs=0.1)
    # A bridge's ends are found to one sample, 2.5 m, and its ramps rise by up to 3%.
    assert document.analysis.height[raced] == pytest.approx(centre[:, 2], abs=0.15)


@pytest.mark.parametrize("name", built_in_tracks())
def test_a_built_in_track_is_drawn_as_it_is_driven_and_has_no_problem(name):
    document = Document.open(name)
    check_agreement(document)
    assert all(problem.level == "note" for problem in document.analysis.problems)


@pytest.mark.parametrize("name", ["Spa", "Suzuka"])
def test_a_real_track_is_drawn_as_it_is_driven(shared, name):
    check_agreement(Document.open(shared / f"data/tracks/tum/{name}.csv"))


def test_a_ring_has_its_length_and_radius():
    analysis = sketch(ring(80, 36)).analysis
    assert analysis.length == pytest.approx(2 * np.pi * 80, rel=1e-4)
    assert [corner.radius for corner in analysis.corners] == [pytest.approx(80, rel=0.01)]


def test_a_line_across_a_ring_lies_along_its_radius():
    road = sketch(ring(80, 36)).draft.road
    assert np.ravel(road.across(road.total / 4)) == pytest.approx([0, 74, 0, 86], abs=0.01)
    assert road.heading(road.total / 2) == pytest.approx(-np.pi / 2, abs=1e-3)


def test_a_bridge_is_shown_where_the_track_will_raise_it():
    document = eight(300)
    check_agreement(document)
    assert list(found(document)) == ["bridge"]
    assert found(document)["bridge"].xy == pytest.approx((0, 0), abs=3)


@pytest.mark.parametrize("document", [eight(300, auto_bridges=False), eight(22, width=4)])
def test_a_crossing_with_no_headroom_is_marked(document):
    assert found(document)["crossing"].xy == pytest.approx((0, 0), abs=3)
    assert "overlap" not in found(document)
    assert any("headroom" in warning for warning in document.track().warnings)


@pytest.mark.parametrize(
    ("kind", "edit", "place", "within"),
    [
        ("tight", (points.move_point, 0, (400, 0)), (400, 0), 2),
        ("steep", (points.set_height, 3, 30), (0, 100), 40),
        ("narrow", (points.set_width, 6, 1, 1), (-100, 0), 2),
    ],
)
def test_a_problem_is_marked_where_it_is(kind, edit, place, within):
    document = sketch(ring(100, 12))
    assert not found(document)
    document.do("", *edit)
    assert found(document)[kind].xy == pytest.approx(place, abs=within)
    assert document.analysis.drivable


@pytest.mark.parametrize(("waist", "overlaps"), [(5, True), (7, False)])
def test_roads_overlap_when_their_middles_are_less_than_a_width_apart(waist, overlaps):
    half = [(0, waist), (100, 50), (170, 0), (100, -50)]
    problems = found(sketch([*half, *((-x, -y) for x, y in half)]))
    assert list(problems) == ["overlap"] * overlaps
    assert all(abs(problem.xy[0]) < 8 for problem in problems.values())


@pytest.mark.parametrize(
    ("document", "words", "has_place"),
    [
        (sketch([]), "3 points", False),
        (sketch([(0, 0), (50, 0)]), "3 points", False),
        (sketch([(0, 0), (0, 0), (0, 0)]), "3 different points", False),
        (sketch([(0, 0), (50, 0), (100, 0)]), "turn straight back", True),
        (sketch(ring(100, 8), pit_lane={"start": 10, "end": 40}), "too short", True),
        (sketch(ring(100, 8), gates=[5000]), "the road's length", False),
    ],
)
def test_what_a_track_would_refuse_is_an_error(document, words, has_place):
    (error,) = [problem for problem in document.analysis.problems if problem.level == "error"]
    assert words in error.message
    assert (error.xy is not None) == has_place
    with pytest.raises(hp.InputError):
        document.track()


def test_a_problem_appears_during_a_drag_within_a_quarter_of_a_second():
    document = sketch(ring(100, 12))
    before = document.analysis
    document.begin()
    for frame in range(15):
        document.do("", points.move_point, 0, (400 + frame, 0))
        document.tick()
        assert document.analysis.length == document.draft.road.total
    assert "tight" in found(document)
    assert document.analysis.lap_time > before.lap_time


@pytest.mark.parametrize(("track", "car"), [("circuit", "roadster"), ("rallycross", "rally")])
def test_the_lap_time_is_near_a_computer_drivers(track, car):
    document = Document.open(track)
    document.car = hp.load_car(car)
    race = hp.Race(hp.World(document.track()), laps=2)
    race.add_car(document.car, driver=hp.Driver(skill=1))
    race.run()
    # The estimate only guesses at the line, and never slides or hesitates.
    assert document.analysis.lap_time == pytest.approx(race.results()[0].best_lap_s, rel=0.1)


@pytest.mark.parametrize("reverse", [False, True])
def test_kerbs_are_drawn_where_they_are_baked(reverse):
    kerb = {"start": 10, "end": 40, "side": "right"}
    track = hp.Track.from_points(
        [(0, 0), (150, 0), (300, 0), (340, 40), (300, 80), (150, 80), (0, 80), (-40, 40)],
        reverse=reverse,
        kerbs=[kerb],
    )
    draft = Draft.of(track.spec)
    road, ground = draft.road, track.ground
    for side, middle in ("left", road.left + 0.5), ("right", -road.right - 0.5):
        places = np.c_[road.beside(middle), road.z]
        baked = np.array([ground.surface_at(place).name == "kerb" for place in places])
        drawn = kerbed(road, draft.settings, side)
        # Each end of a kerb may fall a sample either way.
        assert (baked != drawn).sum() <= 2 * np.count_nonzero(np.diff(baked)) < baked.sum()


def test_after_a_drag_the_exact_figures_come_a_little_later():
    document = Document.open("circuit")
    assert document.analysis.drivable
    document.begin()
    document.do("Move", points.move_point, 0, document.draft.xy[0] + 40)
    stale = document.analysis.lap_time
    document.end(gently=True)
    assert document.analysis.lap_time == stale
    for _ in range(30):
        document.tick()
    assert document.analysis.lap_time == Document(document.draft).analysis.lap_time != stale
