"""Projecting, and filming."""

import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import hairpin as hp
from hairpin.overlay.cameras import CAMERAS

SIZE = (1280, 720)
points = st.tuples(*[st.floats(-200, 200)] * 3).map(np.array)


@given(points, points, points, st.sampled_from([None, 40.0]), st.sampled_from([0.0, 1e6]))
def test_a_point_comes_back_from_the_screen_even_from_behind(eye, target, point, span, far):
    assume(math.dist(eye, target) > 0.1)
    view = hp.View.looking_at(eye + far, target + far, SIZE, span=span)
    both = np.array([point, 2 * eye - point]) + far  # one of the two is behind the eye
    pixel, depth, in_front = view.to_screen(both)

    assert not in_front.all()
    # A million metres out, float64 has steps of 1e-10 m.
    assert view.to_world(pixel, depth) == pytest.approx(both, abs=1e-6, rel=0)


def test_a_pixel_is_the_focal_length_times_the_tangent():
    view = hp.View.looking_at((0, 0, 1), (1, 0, 1), SIZE, fov=math.pi / 2)
    assert view.to_screen((10, -5, 3)).pixel == pytest.approx((640 + 360 * 0.5, 360 - 360 * 0.2))


def test_a_map_has_y_up_and_picks_the_ground():
    view = hp.View.from_above((100, 50), SIZE, span=72)
    assert view.to_screen((103, 54, 9)).pixel == pytest.approx((670, 320))
    assert view.pick((670, 320)) == pytest.approx((103, 54, 0))


def test_a_line_that_passes_the_eye_leaves_by_the_bottom_of_the_screen():
    sketch, view = hp.Sketch(), hp.View.looking_at((0, 0, 1), (1, 0, 1), SIZE, fov=math.pi / 2)
    sketch.arrow((10, 0, 0), (-10, 0, 0))
    sketch.line((-1, 0, 0), (-5, 0, 0))
    sketch.dot((-5, 0, 1))
    sketch.label((-5, 0, 1), "behind")
    (line,), dots, labels = sketch.to_screen(view)

    assert line.start == pytest.approx((640, 396))
    assert line.end[0] == pytest.approx(640)
    assert 720 < line.end[1] < 1000
    assert dots == labels == []


def test_circles_and_arrows_become_lines():
    view, ring, arrow = hp.View.from_above((0, 0), SIZE, span=72), hp.Sketch(), hp.Sketch()
    ring.circle((0, 0), 5, "#102030")
    arrow.arrow((0, 0), (10, 0))

    sides = ring.to_screen(view).lines
    assert [math.dist(side.end, (640, 360)) for side in sides] == pytest.approx([50] * len(sides))
    assert {side.colour for side in sides} == {(16, 32, 48, 255)}
    ends = [line.end for line in arrow.to_screen(view).lines]
    assert np.array(ends) == pytest.approx(np.array([(740, 360)] * 3))
    assert hp.Sketch().to_screen(view) == ([], [], [])


@pytest.fixture(scope="module")
def hills():
    return hp.load_track("hillclimb")


@pytest.mark.parametrize("name", CAMERAS)
def test_a_camera_keeps_its_car_in_view_from_above_the_ground(hills, name):
    race = hp.Race(hp.World(hills), countdown=0)
    car = race.add_car(hp.load_car("rally"), driver=hp.Driver())
    camera = hp.Camera(name, hills)
    for _ in range(80):
        race.advance(0.2)
        view = camera.view(car, SIZE)
        wanted = car.position + car.forward * (30 if name == "bonnet" else 0)
        pixel, _, in_front = view.to_screen(wanted)
        assert in_front
        assert (np.abs(pixel / SIZE - 0.5) < 0.4).all()
        assert not hills.ground.height(view.position[:2]) > view.position[2]  # NaN off its edge


def test_the_chase_camera_cuts_when_its_car_is_put_elsewhere():
    world = hp.World(hp.Ground.flat())
    car, camera = world.add_car(hp.load_car("kart")), hp.Camera()
    camera.view(car, SIZE)
    car.reset((500, 0), heading=math.pi)
    world.step()
    assert camera.view(car, SIZE).matrix == pytest.approx(hp.Camera().view(car, SIZE).matrix)
