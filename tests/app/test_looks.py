"""Themes, night and particles, read back from the pixels."""

import numpy as np
import pytest
from app.test_renderer import SIZE, picture, road

import hairpin as hp
from hairpin.app.render import particles
from hairpin.app.render.renderer import Renderer
from hairpin.app.render.scene import MovingObjects
from hairpin.content.particles import PARTICLES, Emitter, Shape
from hairpin.content.themes import THEME_NAMES, Look
from hairpin.game.display import Burst
from hairpin.overlay.car_effects import car_particles
from hairpin.overlay.view import View
from hairpin.overlay.world_frames import WorldFrames

SIDE = View.looking_at((0, -14, 3), (0, 0, 3), SIZE)


@pytest.fixture(scope="module")
def renderer(window):
    made = Renderer(window.ctx, hp.Ground.flat(), "low")
    yield made
    made.release()


class Stage:
    def __init__(self, renderer):
        self.renderer, self.objects = renderer, MovingObjects(renderer)
        self.world = hp.World(hp.Ground.flat())
        self.frames = WorldFrames(self.world)

    def after(self, seconds, view=SIDE):
        self.world.run(seconds=seconds)
        self.objects.show(self.frames.frame())
        return picture(self.renderer, view)


@pytest.fixture
def stage(renderer):
    made = Stage(renderer)
    yield made
    made.objects.release()
    renderer.set_look(Look())


def at(pixels, view, place):
    column, row = view.to_screen(place).pixel.astype(int)
    return pixels[row, column]


@pytest.mark.slow
def test_the_roads_edge_shows_in_every_theme_at_every_hour(window):
    track = road(np.zeros(3))
    renderer = Renderer(window.ctx, track, "low")
    view = View.looking_at((60, 5.8, 5), (60, 5.8, 0), SIZE, up=(1, 0, 0))
    for name in THEME_NAMES:
        for hours in (0, 5.75, 12, 18):
            renderer.set_look(Look(name, hours))
            pixels = picture(renderer, view)
            tarmac, line = (at(pixels, view, (60, y, 0)).mean() for y in (5.0, 5.81))
            assert line > 2 * tarmac > 30, (name, hours)
    renderer.release()


def test_at_night_a_car_lights_the_road_ahead_and_by_day_it_does_not(stage):
    view = View.looking_at((0, 0, 60), (0, 0, 0), SIZE, up=(0, 1, 0))
    car = stage.world.add_car(hp.load_car("roadster"))
    ratios = []
    for hours, heading in ((12, 0), (0, 0), (0, np.pi)):
        stage.renderer.set_look(Look(time_of_day=hours))
        car.reset((0, 0), heading=heading)
        pixels = stage.after(0.1, view)
        ratios.append(at(pixels, view, (13, 1, 0)).sum() / at(pixels, view, (-13, 1, 0)).sum())
    assert ratios[0] == pytest.approx(1, abs=0.15)  # the tarmac is mottled
    assert min(ratios[1], 1 / ratios[2]) > 2


def test_snow_falls_on_the_races_time(stage):
    stage.renderer.set_look(Look("snow"))
    first, later, again = (picture(stage.renderer, SIDE, time=time) for time in (1.0, 2.0, 1.0))
    assert (first != later).any(axis=2).sum() > 100
    assert (first == again).all()


@pytest.mark.parametrize("kind", PARTICLES)
def test_a_burst_shows_then_pauses_rewinds_and_ends(stage, kind):
    empty, start = stage.after(0.1), stage.world.snapshot()
    stage.after(0.1)
    stage.objects.particles.add(Burst(kind, (0, 0, 2)))
    shown = stage.after(0.25)
    assert (np.abs(shown - empty).sum(axis=2) > 30).sum() > 20
    assert (stage.after(0) == shown).all()
    stage.world.restore(start)
    stage.after(0)
    assert (stage.after(0.35) == empty).all()  # it never happened
    stage.objects.particles.add(Burst(kind, (0, 0, 2)))
    assert (stage.after(5) == empty).all()


def test_a_particle_flies_as_drag_and_gravity_say(stage, monkeypatch):
    drag, gravity, velocity, age = 1.5, 9.8, np.array([8.0, 0, 9.0]), 0.5
    ball = Emitter(Shape.STAR, 1, ((1, 1, 1),), 0.4, 4.0, 0.0, drag=drag, gravity=gravity)
    monkeypatch.setitem(PARTICLES, "stars", (ball,))
    stage.objects.particles.add(Burst("stars", (0, 0, 2), tuple(velocity), colour=(1, 0, 1)))
    empty = stage.after(0)  # it was added before any frame, so it starts with this one
    rows, columns = np.nonzero((stage.after(age) - empty).any(axis=2))
    old_rows, _ = np.nonzero(empty[..., 0] > empty[..., 1] + 60)

    terminal = np.array([0, 0, -gravity / drag])
    place = (0, 0, 2) + terminal * age + (velocity - terminal) * (1 - np.exp(-drag * age)) / drag
    moved = rows < old_rows.min()
    drawn = np.array([columns[moved].mean(), rows[moved].mean()]) + 0.5
    assert drawn == pytest.approx(SIDE.to_screen(place).pixel, abs=1.0)  # whole pixels are filled


def test_particles_have_a_cap(stage):
    stage.after(0)
    for _ in range(40):
        stage.objects.particles.add(Burst("confetti", (0, 0, 2)))
    assert len(stage.objects.particles) == particles.MOST_PARTICLES


def test_a_drift_throws_sparks_once_it_is_charged_and_its_boost_gives_flames():
    world = hp.World(hp.Ground.flat())
    car = world.add_car(hp.load_car("kart").change({"arcade.drift": True}), speed=18)
    frames, random = WorldFrames(world), np.random.default_rng(0)

    def shapes(seconds, **controls):
        car.control(throttle=1, **controls)
        world.run(seconds=seconds)
        return {int(born.kinds[0, 0]) for born in car_particles(frames.frame(), 0.1, random)}

    assert shapes(0.2, steer=1, handbrake=1) == set()
    assert shapes(2.5, steer=1, handbrake=1) == {Shape.SPARK}
    assert shapes(0.1, steer=0, handbrake=0) == {Shape.FIRE}
