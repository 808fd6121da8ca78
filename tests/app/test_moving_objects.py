"""Cars, props and effects, as the renderer draws them from a live world."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from playground import with_readings

import hairpin as hp
from hairpin.app.render import tyre_effects
from hairpin.app.render.cars.wheel_turns import wheel_orientations
from hairpin.app.render.renderer import Renderer
from hairpin.app.render.scene import MovingObjects
from hairpin.content.cars.loading import preset_names
from hairpin.core.math.rotations import rotate
from hairpin.overlay.cameras import Camera
from hairpin.overlay.view import View
from hairpin.overlay.world_frames import WorldFrames

SIZE = 240, 135


@pytest.fixture(scope="module")
def renderer(window):
    made = Renderer(window.ctx, hp.Ground.flat(), "low")
    yield made
    made.release()


class Set:
    """A world with one car, and a camera."""

    def __init__(self, renderer):
        self.renderer, self.objects = renderer, MovingObjects(renderer)
        self.target = renderer.ctx.simple_framebuffer(SIZE)

    def start(self, preset="roadster", surface="tarmac", speed=0.0):
        self.world = hp.World(hp.Ground.flat(surface))
        self.car = self.world.add_car(hp.load_car(preset), speed=speed)
        self.frames = WorldFrames(self.world)
        return self.show()

    def show(self, ghost=None):
        frame = self.frames.frame()
        self.objects.show(frame, ghost)
        return frame

    def run(self, seconds, fps=60):
        for _ in range(round(seconds * fps)):
            self.world.advance(1 / fps)
            frame = self.show()
        return frame

    def skid(self, surface="tarmac", fps=60):
        self.start(surface=surface, speed=20)
        self.car.control(handbrake=1)
        return self.run(0.6, fps)

    def view(self, offset):
        return View.looking_at(self.car.position + offset, self.car.position, SIZE)

    def look(self, view=(0, -5, 1)):
        self.renderer.draw(view if isinstance(view, View) else self.view(view), self.target)
        return np.frombuffer(self.target.read(), np.uint8).reshape(135, 240, 3)[::-1].astype(int)

    @property
    def counts(self):
        return len(self.objects.effects.marks), len(self.objects.effects.puffs)


@pytest.fixture
def scene(renderer):
    made = Set(renderer)
    yield made
    made.objects.release()
    assert not renderer._models


def changed(before, after):
    return np.abs(after - before).max(axis=-1) > 12


def at(picture, view, point):
    x, y = view.to_screen(point).pixel.astype(int)
    return picture[y, x]


def test_a_wheel_steers_about_the_upright_and_rolls_about_its_axle(scene):
    scene.start(speed=10)
    scene.car.control(steer=1)
    frame = scene.run(0.5)
    wheels = frame.wheels
    turns = wheel_orientations(
        frame.orientation[wheels.car], wheels.steer_angle, np.full(4, np.pi / 2)
    )
    assert wheels.steer_angle[0] > 0.05
    assert rotate(turns, np.array([[0.0, 1, 0]])) == pytest.approx(wheels.left)
    assert rotate(turns, np.array([[0.0, 0, 1]])) == pytest.approx(wheels.forward)


def test_wheels_are_seen_to_steer_travel_and_spin_at_any_speed(scene):
    frame = scene.start()
    rest, wheels = scene.look((0, -3, 0)), frame.wheels
    one_spoke_a_frame = np.full(4, 2 * np.pi / 5 * 60)
    raised = wheels.hub + np.array([0, 0, 0.08])
    for change in {"wheels.steer_angle": np.full(4, 0.5)}, {"wheels.hub": raised}:
        scene.objects.show(with_readings(frame, change))
        assert changed(rest, scene.look((0, -3, 0))).sum() > 100
    scene.objects.show(with_readings(frame, {"wheels.spin": one_spoke_a_frame}, time=1 / 60))
    assert changed(rest, scene.look((0, -3, 0))).sum() > 200


@pytest.mark.parametrize("preset", preset_names())
def test_brake_lamps_light_and_the_bonnet_camera_sees_the_road(scene, preset):
    frame = scene.start(preset)
    behind = np.array([-1.1, 0, 0.15]) * scene.car.spec.body.length
    unlit = scene.look(behind)
    scene.objects.show(with_readings(frame, {"brake": np.ones(1)}))
    assert ((scene.look(behind) - unlit)[..., 0] > 50).sum() > 8

    view = Camera("bonnet").view(frame, SIZE)
    with_car = scene.look(view)
    scene.objects.show(replace(frame, present=np.zeros(1, bool)))
    assert not changed(with_car, scene.look(view))[: int(0.68 * SIZE[1])].any()


def test_a_car_follows_its_settings_and_leaves_no_models_behind(scene):
    scene.start()
    view, point = scene.view((0, -7, 0)), scene.car.position + np.array([2.4, 0, 0])
    held = len(scene.renderer._models)
    scene.car.change({"body.length": 5.5, "appearance.colour": "#ff00ff"})
    scene.show()
    red, green, blue = at(scene.look(view), view, point)
    assert min(red, blue) > green + 60
    assert len(scene.renderer._models) == held


def test_a_car_wears_its_own_model_or_says_why_not(scene, tmp_path):
    solid = trimesh.creation.box((2, 2, 4))
    solid.visual.vertex_colors = 255, 0, 255, 255
    solid.export(tmp_path / "good.glb")
    (tmp_path / "bad.glb").write_bytes((tmp_path / "good.glb").read_bytes()[:200])
    scene.start()
    built = scene.look()

    scene.car.change({"appearance.model": tmp_path / "good.glb"})
    scene.show()
    red, green, blue = scene.look()[50, 120]
    assert min(red, blue) > green + 60
    assert scene.objects.problems == []

    scene.car.change({"appearance.model": tmp_path / "bad.glb"})
    scene.show()
    assert not changed(built, scene.look()).any()
    assert "bad.glb: the file is cut short" in scene.objects.problems[0]


def test_the_ghost_is_seen_through_and_goes_when_it_is_not_given(scene):
    scene.start()
    pose, view = scene.car.pose, scene.view((0, -10, 0))
    ghost = scene.car.spec, pose._replace(position=pose.position - np.array([0, 5, 0]))
    alone = scene.look(view)
    scene.show(ghost)
    haunted = scene.look(view)
    assert changed(alone, haunted).sum() > 500
    red, _, blue = at(haunted, view, pose.position)
    assert red > blue + 20  # the red car, through the blue ghost
    scene.show()
    assert not changed(alone, scene.look(view)).any()


@pytest.mark.parametrize(
    ("add", "point"),
    [
        (lambda world: world.add_cone((0, -3)), (0, -3, 0.15)),
        (lambda world: world.add_box((0, -3)), (0.3, -3, 0.7)),
        (lambda world: world.add_platform((0, -4), size=(2, 3, 0.4)), (0.5, -5, 0.4)),
        (lambda world: world.add_wall((0, -2), (-2, -5), height=2), (-1.8, -4.7, 1.8)),
    ],
)
def test_things_are_drawn_where_they_stand_until_they_are_removed(scene, add, point):
    scene.start()
    view = View.looking_at((4, -3, 1.5), (0, -3, 0.5), SIZE)
    empty, thing = scene.look(view), add(scene.world)
    scene.show()
    assert at(changed(empty, scene.look(view)), view, point)
    scene.world.remove(thing)
    scene.show()
    assert not changed(empty, scene.look(view)).any()


@pytest.mark.parametrize(
    ("surface", "raises"), [("tarmac", False), ("gravel", True), ("wet", True)]
)
def test_a_rolling_tyre_raises_only_what_is_loose(scene, surface, raises):
    scene.start(surface=surface, speed=25)
    scene.run(0.3)
    assert [count > 0 for count in scene.counts] == [raises, raises]


def test_locked_wheels_leave_dark_marks_in_their_tracks_and_smoke_that_clears(scene):
    frame = scene.skid()
    assert min(scene.counts) > 20
    scene.objects.show(replace(frame, time=frame.time + 5, present=np.zeros(1, bool)))
    assert scene.counts[1] == 0
    mark = frame.wheels.contact_point[2] - (3, 0, 0)
    view = View.looking_at(mark + np.array([0, -0.1, 3]), mark, SIZE)
    picture = scene.look(view)
    assert (
        at(picture, view, mark).sum() < 0.85 * at(picture, view, mark + np.array([0, 0.4, 0])).sum()
    )


def test_effects_stand_still_in_a_pause_and_are_undone_by_a_rewind(scene):
    frame = scene.skid()
    view = scene.view((-4, -7, 3))
    counts, picture = scene.counts, scene.look(view)
    for _ in range(5):
        scene.show()
    assert scene.counts == counts
    assert not changed(picture, scene.look(view)).any()

    scene.run(0.3)
    assert scene.counts > counts
    scene.objects.show(frame)
    assert scene.counts == counts
    assert changed(picture, scene.look(view)).mean() < 0.005  # but for the wheels' spokes


def test_smoke_goes_by_the_worlds_time_and_not_by_frames(scene):
    scene.skid(fps=30)
    usual = scene.counts[1]
    scene.skid(fps=120)
    assert scene.counts[1] == pytest.approx(usual, rel=0.3)  # chance gives √80, or 11%


@pytest.mark.parametrize(("seconds", "metres"), [(3.0, 2.0), (1 / 60, 40.0)])
def test_no_mark_is_drawn_across_a_seek_or_a_reset(scene, seconds, metres):
    frame = scene.skid()
    marks = scene.counts[0]
    moved = {"wheels.contact_point": frame.wheels.contact_point + metres}
    scene.objects.show(with_readings(frame, moved, time=frame.time + seconds))
    assert scene.counts[0] == marks


def test_effects_keep_to_their_buffers(scene, monkeypatch):
    monkeypatch.setattr(tyre_effects, "MOST_MARKS", 15)
    monkeypatch.setattr(tyre_effects, "MOST_PUFFS", 7)
    scene.objects.release()
    scene.objects = MovingObjects(scene.renderer)
    scene.skid("gravel")
    assert scene.counts == (15, 7)
