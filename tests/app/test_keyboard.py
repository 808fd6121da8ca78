"""Keys, through the game's own mapping, to a car that moves."""

import math

import numpy as np
import pytest
from keyboard_driver import Keyboard, drive_by_keyboard, slide_of

import hairpin as hp
from hairpin.app.platform.input.bindings import ACTIONS
from hairpin.app.platform.input.inputs import Inputs
from hairpin.app.platform.sdl import sdl2
from hairpin.app.settings import Settings
from hairpin.content.cars.loading import preset_names
from hairpin.overlay.world_frames import WorldFrames

ROADSTER = hp.load_car("roadster")


@pytest.fixture
def inputs():
    made = Inputs(Settings())
    yield made
    made.close()


class Viewport:
    """A car on an empty plain, and a keyboard."""

    def __init__(self, inputs, spec=ROADSTER, speed=0.0, fps=20):
        self.inputs, self.fps, self.keyboard = inputs, fps, Keyboard(inputs)
        self.world = hp.World(hp.Ground.flat())
        self.car = self.world.add_car(spec, speed=speed)
        self.frames = WorldFrames(self.world)

    @property
    def forward(self):
        return self.car.velocity[:2] @ (math.cos(self.car.heading), math.sin(self.car.heading))

    def hold(self, seconds, *keys, until=lambda: False):
        """Return the controls of each frame."""
        self.keyboard.hold(*keys)
        asked = []
        while len(asked) < round(seconds * self.fps) and not until():
            self.inputs.begin_frame()
            asked.append(self.inputs.controls(0, self.frames.frame(), 0, 1 / self.fps))
            self.car.control(**asked[-1]._asdict())
            self.world.advance(1 / self.fps)
        return asked

    def tap(self, key):
        self.hold(0.1, key)
        self.hold(0.6)


@pytest.mark.parametrize("name", ["roadster", "arcade"])
def test_a_late_keyboard_driver_laps_the_circuit_without_a_spin(name):
    track, spec = hp.load_track("circuit"), hp.load_car(name)
    race, best = (hp.Race(hp.World(track), laps=1, countdown=0) for _ in range(2))
    widest_slide = drive_by_keyboard(race, race.add_car(spec))
    middle = track.point(np.arange(0, track.length, 5.0))
    best.add_car(spec, driver=hp.Driver(skill=1, line=middle))
    best.run()

    lap = race.results()[0]
    assert (lap.status, lap.off_track_s, lap.contacts, lap.rescues) == ("finished", 0, 0, 0)
    assert math.degrees(widest_slide) < 15  # a spin is 90°, and a drift that shows is about 20°
    # At 75% of the tyres' peak against nearly 90%, corners take √(90 / 75) = 1.1 times as long.
    assert lap.total_s < 1.12 * best.results()[0].total_s


MANUAL = {"gearbox.mode": "manual", "drivetrain.coupling": "clutch"}


@pytest.mark.parametrize(
    ("name", "changes"), [(n, {}) for n in preset_names()] + [("rally", MANUAL)]
)
def test_the_brake_stops_the_car_then_reverses_and_the_throttle_undoes_that(inputs, name, changes):
    viewport = Viewport(inputs, hp.load_car(name).change(changes))
    viewport.hold(6, "Up", until=lambda: viewport.forward > 6)
    assert viewport.forward > 6
    viewport.hold(4, "Down", until=lambda: viewport.car.gear == -1)
    assert viewport.car.gear == -1
    assert abs(viewport.forward) < 0.1  # it had stopped first
    viewport.hold(4, "Down", until=lambda: viewport.forward < -2)
    assert viewport.forward < -2
    viewport.hold(5, "Up", until=lambda: viewport.forward > 2)
    assert viewport.forward > 2


def test_letting_go_as_the_car_stops_leaves_it_in_a_forward_gear(inputs):
    viewport = Viewport(inputs, speed=10.0)
    viewport.hold(4, "Down", until=lambda: viewport.forward < 0.1)
    viewport.hold(0.1, "Down")
    viewport.hold(0.5)
    assert viewport.car.gear == 1


@pytest.mark.parametrize("fps", [30, 240])
def test_a_key_winds_the_steering_on_gradually_and_it_comes_back_sooner(inputs, fps):
    viewport = Viewport(inputs, fps=fps)
    on = [asked.steer for asked in viewport.hold(0.3, "Left")]
    assert on == pytest.approx(np.minimum(np.arange(1, len(on) + 1) / fps / 0.2, 1), abs=0.01)
    assert viewport.hold(0.1)[-1].steer == 0


def test_the_same_tap_turns_the_wheels_less_at_speed(inputs):
    def angle(speed):
        viewport = Viewport(inputs, speed=speed)
        viewport.hold(0.15, "Right")
        turned = viewport.car.steer_angle
        viewport.hold(0.3)
        return turned

    assert angle(5.0) < 2 * angle(20.0) < 4 * angle(45.0) < 0


def test_steering_help_catches_a_slide_that_would_spin_the_car(inputs):
    def widest_slide(steering_help):
        inputs.settings.steering_help = steering_help
        viewport = Viewport(
            inputs, ROADSTER.change({"assists.stability": False}), speed=25.0, fps=60
        )
        viewport.hold(0.3, "Left", "Space")
        slides = []
        for _ in range(20):
            viewport.hold(0.1)
            slides.append(slide_of(viewport.car))
        return math.degrees(max(slides))

    assert widest_slide(1.0) < 45 < 90 < widest_slide(0.0)  # at 90° it has spun


@pytest.mark.parametrize("name", ["roadster", "arcade", "formula"])
@pytest.mark.parametrize("speed", [14.0, 35.0])
def test_steering_help_costs_no_cornering(inputs, name, speed):
    def cornering(steering_help):
        inputs.settings.steering_help = steering_help
        viewport = Viewport(inputs, hp.load_car(name), speed=speed, fps=10)
        viewport.hold(0.1)
        viewport.hold(1.2, "Left")
        return np.linalg.norm(viewport.car.acceleration[:2])

    assert cornering(1.0) > 0.95 * cornering(0.0)  # less than a driver would notice


def test_gear_keys_overrule_an_automatic_and_never_find_reverse_at_speed(inputs):
    viewport = Viewport(inputs, speed=12.0)
    viewport.hold(0.5)
    before = viewport.car.gear
    viewport.tap("E")
    assert viewport.car.gear == before + 1
    for _ in range(before + 3):
        viewport.tap("Q")
    assert viewport.car.gear == 1


def test_no_default_key_or_button_asks_for_two_things():
    for bindings in Settings().keys, Settings().buttons:
        controls = [control for _, bound in bindings for control in bound]
        assert len(set(controls)) == len(controls)
    assert all(action.keys for action in ACTIONS.values())


def test_one_player_has_both_sets_of_keys_and_two_have_one_each(inputs):
    keyboard = Keyboard(inputs)
    keyboard.hold("W", "Left")
    assert inputs.raw_input(0).keys[:3] == (1, 0, 1)
    inputs.players = 2
    assert [inputs.raw_input(player).keys[:3] for player in (0, 1)] == [(0, 0, 1), (1, 0, 0)]

    keyboard.hold("R")
    inputs.begin_frame()
    assert (inputs.pressed("reset", 0), inputs.pressed("reset", 1)) == (False, True)
    inputs.begin_frame()
    assert (inputs.pressed("reset"), inputs.held("reset")) == (False, True)


def test_a_tap_shorter_than_a_frame_counts_once(inputs):
    keyboard = Keyboard(inputs)
    keyboard.hold("Up")
    keyboard.hold()
    for expected in (True, False):
        inputs.begin_frame()
        assert inputs.held("throttle") == inputs.pressed("throttle") == expected


def test_no_key_sticks_when_the_window_is_left_and_none_acts_while_typing(inputs):
    keyboard = Keyboard(inputs)
    keyboard.hold("Up")
    inputs.begin_frame()
    event = sdl2.SDL_Event(type=sdl2.SDL_WINDOWEVENT)
    event.window.event = sdl2.SDL_WINDOWEVENT_FOCUS_LOST
    inputs.handle(event)
    inputs.begin_frame()
    assert not inputs.held("throttle")

    inputs.begin_frame(typing=True)
    keyboard.hold("1", "W")
    inputs.begin_frame(typing=True)
    assert (inputs.presses, inputs.held("throttle")) == ([], False)
