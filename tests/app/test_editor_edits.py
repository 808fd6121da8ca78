"""The editor's edits, and undoing them, with no window."""

import tracemalloc

import numpy as np
import pytest
import shapely
from drafts import ring, sketch
from hypothesis import given, settings
from hypothesis import strategies as st

import hairpin as hp
from hairpin.app.editor.model import feature_edits as features
from hairpin.app.editor.model import point_edits as points
from hairpin.app.editor.model.document import Document
from hairpin.app.editor.model.draft import Picture
from hairpin.content.track.shapes import area_shape

FURNISHED = {
    "start": 700,
    "sectors": [500, 1000],
    "gates": [400, 800, 1200],
    "pit_lane": {"start": 600, "end": 900},
    "kerbs": [{"start": 1100, "end": 1150}],
    "stretches": [{"start": 1200, "end": 30, "surface": "gravel"}],
}


def places(draft):
    """Where on the ground everything stands that is placed by distance, by a real track."""
    spec = draft.spec()
    spans = [
        at
        for span in (spec.pit_lane, *spec.kerbs, *spec.stretches)
        for at in (span.start, span.end)
    ]
    distances = np.array([spec.start, *spec.sectors, *spec.gates, *spans])
    return hp.Track(spec).point([draft.driven_distance(at) for at in distances])


@pytest.mark.parametrize(
    "edit",
    [
        (points.move_point, 6, (130, 180)),
        (points.move_point, 7, (90, 230), 80),
        (points.insert_point, 7, (110, 180)),
        (points.delete_points, [5, 6, 7]),
        (points.delete_points, [0, 1]),
        (points.simplify, 0.02),
    ],
)
@pytest.mark.parametrize("reverse", [False, True])
def test_marks_stay_on_the_ground_when_the_road_before_them_changes(edit, reverse):
    before = sketch(ring(200, 40), reverse=reverse, **FURNISHED).draft
    after = edit[0](before, *edit[1:])
    assert not after.same_as(before)
    # A spline's ripple moves the road itself by centimetres, and the edits add or take metres.
    assert places(after) == pytest.approx(places(before), abs=0.15)


def test_a_mark_stays_put_on_a_straight_that_is_pulled_longer():
    draft = sketch([(0, 0), (500, 0), (900, 0)], closed=False, start=100, gates=[700]).draft
    longer = points.move_point(draft, 1, (650, 0)).settings
    assert (longer.start, *longer.gates) == pytest.approx((100, 700))
    earlier = points.insert_point(draft, 0, (-50, 0)).settings
    assert (earlier.start, *earlier.gates) == pytest.approx((150, 750))


def test_opening_a_lap_cuts_a_stretch_that_ran_through_the_join():
    draft = points.set_closed(sketch(ring(200, 40), **FURNISHED).draft, False)
    ends = [(one.start, one.end) for one in draft.settings.stretches]
    assert ends == [pytest.approx(pair, abs=0.1) for pair in [(1200, draft.road.total), (0, 30)]]
    assert not hp.Track(draft.spec()).closed


def test_a_stretch_over_the_whole_lap_stays_so():
    lap = sketch(ring(200, 12)).draft.road.total
    draft = sketch(ring(200, 12), stretches=[{"start": 0, "end": lap, "surface": "ice"}]).draft
    for edited in (points.move_point(draft, 3, (0, 300)), points.delete_points(draft, [0])):
        (stretch,) = edited.settings.stretches
        assert (stretch.start, stretch.end) == (0, edited.road.total)


def test_a_point_on_a_dense_road_pulls_its_neighbours_and_leaves_no_kink():
    dense = sketch(ring(200, 400)).draft
    reach = points.soft_reach(dense, 0)
    moved = points.move_point(dense, 0, (210, 0), reach)
    assert moved.xy[0].tolist() == [210, 0]
    assert moved.xy[1] - dense.xy[1] == pytest.approx(moved.xy[-1] - dense.xy[-1], abs=2e-3)
    assert (moved.xy[30:-30] == dense.xy[30:-30]).all()
    # An eased bump of height h and reach r bends by 6h/r² at most, on top of the ring's own bend.
    assert abs(moved.road.curvature).max() < 1.2 * (6 * 10 / reach**2 + 1 / 200)
    assert points.soft_reach(sketch(ring(200, 12)).draft, 0) == 0


def test_a_point_put_on_the_road_takes_its_place_and_shape_from_its_neighbours():
    rows = [{"x": 0, "y": 0, "width": 8}, {"x": 100, "y": 0, "z": 4}, {"x": 200, "y": 0}]
    draft = sketch(rows, closed=False).draft
    assert [points.insertion_index(draft, (x, 1)) for x in (-9, 25, 150, 260)] == [0, 1, 2, 3]
    draft = points.insert_point(draft, 1, (25, 0))
    assert (draft.z[1], draft.left[1], draft.right[1]) == (1, 4.5, 4.5)


def test_widths_heights_and_banking_reach_the_track():
    document = sketch(ring(200, 12))
    document.do("", points.set_width, 0, left=9)
    document.do("", points.set_height, 0, 7)
    document.do("", points.set_banking, 0, 500)
    track = document.track()
    assert (*track.widths(0), track.point(0)[2]) == pytest.approx((9, 6, 7))
    assert np.degrees(track.banking(0)) == pytest.approx(60)  # the most that a file allows
    document.do("", points.set_track_width, 5)
    assert document.track().widths(0) == (2.5, 2.5)


def test_simplifying_spa_keeps_its_edges(shared):
    document = Document.open(shared / "data/tracks/tum/Spa.csv")
    old, count = document.track(), len(document.draft.xy)
    document.do("", points.simplify, 0.25)
    assert len(document.draft.xy) < count / 4
    for before, after in zip(old.edges(2), document.track().edges(2), strict=True):
        gaps = shapely.STRtree(shapely.linestrings(np.stack([after[:-1], after[1:]], 1)))
        _, apart = gaps.query_nearest(shapely.points(before), return_distance=True)
        assert apart.max() < 0.35  # 0.25 at the points, and a little more between them


def painted(draft):
    return shapely.union_all([area_shape(patch) for patch in draft.settings.patches])


def test_a_brush_paints_what_it_sweeps_and_an_eraser_leaves_a_hole():
    document = sketch(ring(60, 8))
    document.do("", features.paint, [(60, -10), (60, 10)], 5, "ice")
    # A circle is drawn with 24 sides, which lose 1% of its area.
    assert painted(document.draft).area == pytest.approx(200 + 25 * np.pi, rel=0.01)
    document.do("", features.erase, [(60, 0)], 2)
    assert painted(document.draft).area == pytest.approx(200 + 21 * np.pi, rel=0.01)
    on_hole, on_paint = document.track().friction([0, 6])
    assert (on_hole, on_paint < 0.3) == (1, True)
    document.do("", features.erase, [(60, 0)], 30)
    assert document.draft.settings.patches == ()


def test_a_stroke_that_loops_leaves_its_middle_bare():
    draft = features.paint(Document.new().draft, [*ring(30, 40), (30, 0)], 2, "ice")
    assert painted(draft).area == pytest.approx(2 * np.pi * 30 * 4, rel=0.01)


def test_even_gates_stay_where_they_are_when_one_is_added():
    document = sketch(ring(200, 12), start=100, reverse=True)
    even = document.track().gates
    document.do("", features.add_mark, "gates", 90)
    assert document.track().gates == pytest.approx([10, *even], abs=0.01)
    for _ in range(2):
        document.do("", features.delete_mark, "sectors", 0)
    assert len(document.track().sectors) == 1


@pytest.mark.parametrize(
    "edit",
    [
        (points.move_point, 99, (0, 0)),
        (points.move_point, 0, (np.nan, 0)),
        (points.add_point, (1e6, 0)),
        (features.paint, [(0, 0)], 3, "custard"),
        (features.add_barrier, [(0, 0)]),
        (features.set_finish, 10),
        (features.set_picture, Picture("map.png", width=0)),
    ],
)
def test_a_refused_edit_changes_nothing(edit):
    document = sketch(ring(200, 12))
    with pytest.raises(hp.InputError):
        document.do("", *edit)
    assert (document.dirty, document.history.undo_label) == (False, None)


def test_a_drag_is_one_step_and_a_click_is_none():
    document = sketch(ring(200, 12))
    first = document.draft
    for targets in ([(200, 0)], [(205, 0), (210, 0), (220, 0)]):
        document.begin()
        for xy in targets:
            document.do("Move", points.move_point, 0, xy)
        document.end()
    document.begin()
    document.do("Raise", points.set_height, 0, 5)
    document.cancel()
    assert (document.undo(), document.undo()) == ("Move", None)
    assert (document.draft, document.dirty) == (first, False)
    assert (document.redo(), document.redo()) == ("Move", None)
    assert document.draft.xy[0].tolist() == [220, 0]


def test_history_forgets_its_oldest_steps_to_stay_within_its_memory(monkeypatch):
    monkeypatch.setattr("hairpin.app.editor.model.document.MOST_BYTES", 200_000)
    document = sketch(ring(100, 1000))  # 56 kB a step
    tracemalloc.start()
    for z in range(1, 41):
        document.do("", points.set_height, 0, z)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 40 * 56_000
    while document.undo() is not None:
        pass
    assert document.draft.z[0] == 37  # three steps fit


PLACE = st.tuples(st.integers(-8, 8), st.integers(-8, 8)).map(lambda xy: (xy[0] * 25, xy[1] * 25))
INDEX, DISTANCE = st.integers(0, 4), st.integers(0, 900)
EDIT = st.one_of(
    st.tuples(st.just(edit), *arguments)
    for edit, *arguments in [
        (points.add_point, PLACE),
        (points.insert_point, INDEX, PLACE),
        (points.move_point, INDEX, PLACE, DISTANCE),
        (points.delete_points, st.lists(INDEX, max_size=4)),
        (points.set_closed, st.booleans()),
        (points.set_height, INDEX, DISTANCE),
        (points.simplify,),
        (features.set_start, DISTANCE),
        (features.set_finish, DISTANCE),
        (features.add_mark, st.just("gates"), DISTANCE),
        (features.set_pit_lane, DISTANCE, DISTANCE),
        (features.add_prop, PLACE),
        (features.move_prop, INDEX, PLACE),
        (features.add_barrier, st.lists(PLACE, max_size=3)),
        (features.move_barrier_point, INDEX, INDEX, PLACE),
        (features.paint, st.lists(PLACE, max_size=5), st.just(20), st.just("ice")),
        (features.erase, st.lists(PLACE, max_size=5), st.just(9)),
    ]
)


@settings(max_examples=15)
@given(st.integers(0, 6), st.lists(EDIT, min_size=4, max_size=9))
def test_any_edits_give_figures_and_can_all_be_undone_and_redone(count, edits):
    document = sketch(ring(80, count))
    drafts = [document.draft]
    for edit in edits:
        try:
            document.do("", *edit)
        except hp.InputError:
            continue
        drafts += [document.draft] if document.draft is not drafts[-1] else []
    assert np.isfinite(document.analysis.length)
    assert document.analysis.drivable == (document.analysis.lap_time is not None)
    for draft in drafts[-2::-1]:
        document.undo()
        assert document.draft is draft
    for draft in drafts[1:]:
        document.redo()
        assert document.draft is draft
