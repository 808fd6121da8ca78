"""Overlays as the window draws them."""

from itertools import combinations

import pytest

import hairpin as hp
from hairpin.app.session.feeds import LiveFrames
from hairpin.app.widgets.overlays import OverlayLayer, compile_overlays
from hairpin.overlay.cameras import CAMERAS


@pytest.fixture(scope="module")
def feed():
    race = hp.Race(hp.World(hp.load_track("oval")), countdown=0)
    race.add_car(hp.load_car("truck"), name="100%s ##1", driver=hp.Driver())
    race.run(8.0)
    compile_overlays()
    return LiveFrames(race)


def test_a_scripts_shapes_land_on_their_pixels_in_their_own_view(window, feed):
    sketch, view = hp.Sketch(), hp.View.from_above((0, 0), (300, 300), span=30)
    sketch.line((-100, 5), (100, 5), "#ff8000", 12)
    sketch.dot((5, -5), "#0080ff", 20)
    window.begin_frame()
    OverlayLayer(feed).draw(feed.frame(), view, 0, (320, 20), sketch)
    window.end_frame()
    picture = window.screenshot()

    assert picture[120, 400].tolist() == [255, 128, 0]
    assert picture[220, 520].tolist() == [0, 128, 255]
    assert picture[120, 310].tolist() == picture[140, 400].tolist() == picture[5, 5].tolist()


@pytest.mark.parametrize("camera", CAMERAS)
def test_labels_keep_off_each_other_and_the_legends(window, feed, camera):
    layer, frame = OverlayLayer(feed, "all"), feed.frame()
    for _ in range(2):
        window.begin_frame(draw=False)
        layer.draw(frame, hp.Camera(camera, feed.track).view(frame, window.size), 0)
        layer.draw_legends((8, 80, 200, 120))
        window.end_frame(draw=False)

    x, y, width, height = layer._cards[0].rect
    boxes = [block.box for block in layer.blocks]
    assert len(boxes) >= (1 if camera == "bonnet" else 7)  # six wheels and the car
    assert 60 < height <= 120
    for a, b in combinations([*boxes, (x, y, x + width, y + height)], 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_a_label_moves_with_its_point_between_writings(window, feed):
    layer, frame, pictures, written = OverlayLayer(feed, "springs"), feed.frame(), [], []
    for east in (0.0, 0.0, 0.0, 1.0):  # the first frames make the glyphs
        view = hp.View.from_above(
            frame.position[0] + (east, 0, 0), window.size, window.size[1] / 20
        )
        window.begin_frame()
        layer.draw(frame, view, 0)
        window.end_frame()
        pictures.append(window.screenshot().astype(int))
        written.append(layer.blocks)

    assert written[-1]
    assert written[-1] is written[-2]
    # A metre is 20 pixels. A line's smoothed edge may round the other way.
    assert abs(pictures[-1][:, :-20] - pictures[-2][:, 20:]).mean() < 0.01
