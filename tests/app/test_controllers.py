"""SDL's virtual controllers in the real window, and the page that rebinds them and the keys."""

import pytest
from imgui_bundle import imgui
from playground import Pad

import hairpin as hp
from hairpin.app.platform.input.inputs import Inputs
from hairpin.app.platform.main_loop import Screen
from hairpin.app.screens.key_bindings import ControlsPage
from hairpin.app.settings import Settings
from hairpin.overlay.world_frames import WorldFrames


class Garage(Screen):
    """Two cars, the inputs that drive them, and the page of controls."""

    def __init__(self):
        self.inputs = Inputs(Settings())
        self.page = ControlsPage(self.inputs)
        self.world = hp.World(hp.Ground.flat())
        self.cars = [self.world.add_car(hp.load_car("roadster"), position=(0, y)) for y in (0, 99)]
        self.frames, self.presses = WorldFrames(self.world), []

    def handle(self, event):
        self.inputs.handle(event)

    def update(self, seconds):
        self.inputs.begin_frame()
        self.presses += self.inputs.presses
        frame = self.frames.frame()
        for n in range(self.inputs.players):
            self.cars[n].control(**self.inputs.controls(n, frame, n, seconds)._asdict())
        self.world.advance(seconds)

    def draw_gui(self):
        imgui.set_next_window_pos((0, 0))
        imgui.set_next_window_size(imgui.get_io().display_size)
        imgui.begin("Controls", flags=imgui.WindowFlags_.no_decoration.value)
        self.page.draw()
        imgui.end()

    def close(self):
        self.inputs.close()


@pytest.fixture
def garage(rig):
    rig.fps = 20
    rig.app.push(Garage())
    rig.frames(2)
    return rig.screen


def plug_in(rig):
    pad = Pad()
    rig.frames(2)
    return pad


def test_a_controller_plugged_in_during_play_drives_and_lets_go_when_unplugged(rig, garage):
    car, pad = garage.cars[0], plug_in(rig)
    assert garage.inputs.take_messages() == ["Virtual Controller is plugged in"]
    assert (car.throttle, car.brake, garage.presses) == (0, 0, [])

    pad.move(righttrigger=1, leftx=-0.7)
    rig.run(1.5)
    assert car.throttle == 1
    assert car.yaw_rate > 0.3
    pad.move(leftx=0.7)
    rig.run(1)
    assert car.yaw_rate < -0.3

    pad.unplug()
    rig.run(0.5)
    assert garage.inputs.take_messages() == ["Virtual Controller was unplugged"]
    assert (car.throttle, car.steer) == (0, 0)
    plug_in(rig).move(lefttrigger=1)
    rig.frames(2)
    assert car.brake == 1


def test_a_stick_has_a_dead_zone_and_then_rises_with_no_jump_to_full_lock(rig, garage):
    pad, steers = plug_in(rig), []
    for travel in (0.1, 0.15, 0.5, 0.8, 0.98):
        pad.move(leftx=-travel)
        rig.frames(2)
        steers.append(garage.cars[0].steer)
    assert 0 == steers[0] < steers[1] < 0.02 < steers[2] < 0.5 < steers[3] < steers[4] == 1


def test_two_players_have_a_controller_each_and_a_new_one_fills_the_empty_seat(rig, garage):
    garage.inputs.players = 2
    first, second = plug_in(rig), plug_in(rig)
    second.move(righttrigger=1)
    first.press("b")
    rig.frames(3)
    assert [car.throttle for car in garage.cars] == [0, 1]
    assert sorted(garage.presses) == [("reset", 0), ("throttle", 1)]

    first.unplug()
    rig.frames(2)
    plug_in(rig).press("dpleft")
    rig.run(0.5)
    assert [(car.throttle, car.steer) for car in garage.cars] == [(0, 1), (1, 0)]


def test_a_key_is_rebound_by_a_click_and_a_press_and_trades_places_if_taken(rig, garage):
    width, _ = rig.window.size
    for y in range(10, 100, 6):  # down player one's column, to its first button
        rig.click(0.4 * width, y)
        if garage.page.waiting:
            break
    rig.tap("Down")
    keys = garage.inputs.settings.keys
    assert (keys.throttle, keys.brake, garage.presses) == (("down",), ("up",), [])
    rig.press("Down")
    rig.run(0.3)
    assert garage.cars[0].throttle == 1


def test_a_stick_can_be_bound_and_escape_cancels(rig, garage):
    pad, settings = plug_in(rig), garage.inputs.settings
    garage.page.listen("buttons", "throttle")
    rig.tap("K", "Escape")
    assert (settings.model_dump(), garage.presses) == (Settings().model_dump(), [])

    garage.page.listen("buttons", "throttle")
    pad.move(righty=-1)
    rig.frames(3)
    assert (settings.buttons.throttle, garage.cars[0].throttle) == (("righty-",), 1)


def test_the_page_stops_waiting_when_its_tab_is_left(rig, garage):
    garage.page.listen("keys", "throttle")
    rig.frames(2)
    assert garage.page.waiting
    rig.click(53, 12)  # the second tab
    assert not garage.page.waiting


def test_escape_still_opens_the_menu_when_that_has_no_key(rig, garage):
    settings = garage.inputs.settings
    settings.keys = settings.keys.model_copy(update={"menu": ()})
    rig.tap("Escape")
    assert garage.presses == [("menu", 0)]
