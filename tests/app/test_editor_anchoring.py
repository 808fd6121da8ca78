"""Paint, barriers and cones go with the road, in the editor."""

import numpy as np
import pytest
import shapely
from drafts import ring, sketch

import hairpin as hp
from hairpin.app.editor.model import feature_edits
from hairpin.app.editor.model import point_edits as points
from hairpin.app.editor.model.document import Document
from hairpin.content.track.load import built_in_tracks
from hairpin.content.track.shapes import area_shape


def iced(draft, start, end):
    """With a stroke along the road, a little wider than it."""
    return feature_edits.paint(draft, draft.road.at(np.linspace(start, end, 20)), 8, "ice")


def is_ice(draft, distances, offset=0.0):
    return hp.Track(draft.spec()).friction(np.mod(distances, draft.road.total), offset) < 0.3


@pytest.mark.parametrize("index", [0, 3])  # 0 is where the distances wrap round
@pytest.mark.parametrize("scale", [0.7, 1.5])
@pytest.mark.parametrize(("count", "reach"), [(8, 0), (120, 200)])
def test_an_icy_bend_is_still_icy_when_it_has_been_dragged(index, scale, count, reach):
    draft = sketch(ring(150, count)).draft
    middle = draft.road.point_distances[index]
    draft = iced(draft, middle - 40, middle + 40)
    moved = points.move_point(draft, index, scale * draft.xy[index], reach)
    middle = moved.road.point_distances[index]
    for offset in -5, 0, 5:
        assert is_ice(moved, middle + np.arange(-35, 36, 5), offset).all()
        assert not is_ice(moved, middle + np.array([-80, 80]), offset).any()
    assert not area_shape(moved.settings.patches[0]).contains(shapely.Point(draft.xy[index]))


@pytest.mark.parametrize(
    "edit",
    [
        (points.insert_point, 3, (-90, 200)),
        (points.delete_points, [2]),
        (points.set_track_width, 30),
        (points.set_width, 2, 20),
    ],
)
def test_a_lap_that_is_ice_all_over_stays_so(edit):
    draft = sketch(ring(150, 8)).draft
    moved = edit[0](iced(draft, 0, draft.road.total), *edit[1:])
    along = np.arange(0, moved.road.total, 5)
    left = np.interp(along, moved.road.distance, moved.road.left)
    assert is_ice(moved, along).all()
    assert is_ice(moved, along, left - 3).all()


def test_paint_dragged_away_and_back_is_as_it_was():
    first = draft = iced(sketch(ring(150, 8)).draft, 80, 160)
    for xy in [(160, 160), (90, 140), first.xy[1]] * 5:
        draft = points.move_point(draft, 1, xy)
    was, now = (area_shape(one.settings.patches[0]) for one in (first, draft))
    assert was.hausdorff_distance(now) < 0.45  # each of 15 moves may straighten it by 3 cm


def test_cones_barriers_and_puddles_keep_their_places_beside_the_road():
    near = {
        "props": [{"x": 154, "y": 0}, {"kind": "box", "x": 140, "y": 0}],
        "barriers": [{"points": [(160, -10), (160, 10)]}],
        "patches": [{"surface": "wet", "centre": (150, 0), "radius": 3, "on": "road"}],
    }
    moved = points.move_point(sketch(ring(150, 8), **near).draft, 0, (170, 0)).settings
    assert [(prop.x, prop.y) for prop in moved.props] == [
        pytest.approx((x, 0), abs=0.01) for x in (174, 160)
    ]
    assert shapely.LineString(moved.barriers[0].points).distance(shapely.Point(180, 0)) < 0.5
    (puddle,) = moved.patches
    assert (puddle.radius, puddle.on) == (3, "road")
    assert puddle.centre == pytest.approx((170, 0), abs=0.05)


def test_what_is_far_off_or_on_an_area_or_by_other_road_stays_exactly():
    far = {
        "areas": [{"centre": (180, 0), "radius": 25}],
        "props": [{"x": 160, "y": 0}, {"x": 100, "y": 0}, {"x": -150, "y": 0}],
        "patches": [{"surface": "wet", "centre": (x, 0), "radius": 9} for x in (60, -150)],
    }
    draft = sketch(ring(150, 24), **far).draft
    assert points.move_point(draft, 0, (140, 0)).settings == draft.settings


def test_paint_stays_put_while_an_open_road_is_drawn_on_or_cut_short():
    draft = iced(sketch([(0, 0), (100, 0), (200, 0)], closed=False).draft, 120, 200)
    for edited in (
        points.add_point(draft, (300, 0)),
        points.insert_point(draft, 0, (-100, 0)),
        points.delete_points(draft, [2]),
    ):
        assert edited.settings.patches == draft.settings.patches


@pytest.mark.parametrize("name", built_in_tracks())
def test_paint_follows_any_point_of_a_built_in_track(name):
    draft = Document.open(name).draft
    for index in range(0, len(draft.xy), 3):
        dabbed = feature_edits.paint(draft, [draft.xy[index]], 5, "ice")
        to = draft.xy[index] + (9, 12)
        moved = points.move_point(dabbed, index, to)
        ice = [area_shape(one) for one in moved.settings.patches if one.surface == "ice"]
        assert shapely.contains_xy(ice, *to).any()
