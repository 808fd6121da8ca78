"""The tuning panel and a script's faults, in the real window."""

from functools import cache

import pytest
from imgui_bundle import imgui, implot
from playground import push

import hairpin as hp
from hairpin.app.platform.main_loop import Screen
from hairpin.app.platform.sdl import sdl2
from hairpin.app.widgets.panels import tuning
from hairpin.app.widgets.panels.script_notes import draw_script_notes
from hairpin.app.widgets.panels.tuning_controls import usable_range
from hairpin.app.widgets.panels.tuning_rows import list_rows, usual_value
from hairpin.content.cars.loading import preset_names
from hairpin.game.live_reload import LiveReload


@cache
def oval():
    return hp.load_track("oval")


class Bench(Screen):
    """The panel beside a race. It notes where each control and button was drawn."""

    def __init__(self, rig, monkeypatch, car="roadster", script=None):
        self.rig, self.live, self.places = rig, LiveReload(script), {}
        self.race = hp.Race(hp.World(oval()), countdown=0)
        self.car = self.race.add_car(hp.load_car(car))
        self.live.attach(self.race, self.car, car)
        self.panel = tuning.TuningPanel(self.live)
        control_for = tuning.control_for
        monkeypatch.setattr(tuning, "control_for", lambda r: self._noting(control_for(r), r.path))
        for name in ("button", "small_button", "checkbox", "input_text_with_hint"):
            monkeypatch.setattr(imgui, name, self._noting(getattr(imgui, name)))
        rig.app.push(self)
        rig.frames(3)

    def _noting(self, draw, name=None):
        def noted(*arguments):
            result = draw(*arguments)
            self.places[name or arguments[0]] = (
                *imgui.get_item_rect_min(),
                *imgui.get_item_rect_max(),
            )
            return result

        return noted

    def at(self, name, share=0.5):
        left, top, right, bottom = self.places[name]
        return left + share * (right - left), (top + bottom) / 2

    def click(self, name):
        self.rig.click(*self.at(name))

    def find(self, words):
        self.panel.search = words
        self.rig.frames(3)

    def type_into(self, name, text):
        self.rig.move(*self.at(name))
        event = sdl2.SDL_Event(type=sdl2.SDL_KEYDOWN)
        event.key.keysym.mod = sdl2.KMOD_LCTRL
        push(event)
        self.click(name)
        push(sdl2.SDL_Event(type=sdl2.SDL_KEYUP))
        self.rig.frames(2)
        self.rig.type(text)

    def update(self, seconds):
        self.race.advance(seconds)

    def draw_gui(self):
        imgui.set_next_window_pos((400, 0))
        imgui.set_next_window_size((240, 360))
        imgui.begin("bench", None, imgui.WindowFlags_.no_decoration)
        self.panel.draw()
        imgui.end()
        draw_script_notes(self.live, (0, 0, 400, 360))


@pytest.fixture
def bench(rig, monkeypatch):
    return Bench(rig, monkeypatch)


def leaves(data, path=""):
    if isinstance(data, tuple) and isinstance(data[0], dict):
        data = dict(enumerate(data))
    if not isinstance(data, dict):
        return {path[1:]}
    return {leaf for name, part in data.items() for leaf in leaves(part, f"{path}.{name}")}


@pytest.mark.parametrize("car", preset_names())
def test_every_field_has_a_control_and_drawing_changes_nothing(rig, monkeypatch, car):
    bench = Bench(rig, monkeypatch, car)
    monkeypatch.setattr(imgui, "collapsing_header", lambda *_: True)
    rig.frames(2)
    assert leaves(bench.car.spec.model_dump()) | {"hz"} <= bench.places.keys()
    assert bench.car.spec is hp.load_car(car)


def test_so_do_the_other_forms_of_a_setting(bench, monkeypatch):
    points = [[0, 0.8], [5000, 0.9]]
    changes = {"tyres.lateral": lambda slip: min(10 * slip, 1), "appearance.colour": "#102030"}
    bench.car.change(changes | {"gearbox.ratios": [3, 1], "gearbox.efficiency": [0.9, points]})
    spec = bench.car.spec
    monkeypatch.setattr(imgui, "collapsing_header", lambda *_: True)
    bench.rig.frames(2)
    assert leaves(spec.model_dump()) <= bench.places.keys()
    assert bench.car.spec is spec


@pytest.mark.parametrize("car", preset_names())
def test_a_sliders_range_holds_its_value_and_is_not_absurd(car):
    spec = hp.load_car(car)
    for row in (row for row in list_rows(spec, spec, 120, 120) if row.limits):
        low, high = usable_range(row.limits, usual_value(row, spec))
        assert row.limits[0] <= low < high <= row.limits[1], row.path
        if row.value:
            assert low <= row.value <= high, row.path
            assert high <= max(3 * abs(row.value), 1), row.path


def test_dragging_the_mass_loads_the_springs_and_revert_takes_it_back(bench):
    first = bench.car.spec
    bench.rig.drag(bench.at("body.mass"), bench.at("body.mass", 0.65))
    mass = bench.car.spec.body.mass
    assert mass > 1.2 * first.body.mass
    bench.race.run(4)
    # The bounce has died to well under 1%, and the old mass would be 20% out.
    assert sum(wheel.load for wheel in bench.car.wheels) == pytest.approx(mass * 9.81, rel=0.01)
    bench.rig.drag(bench.at("hz"), bench.at("hz", -0.1))
    assert bench.race.world.hz == 30
    bench.click("Revert")
    assert (bench.car.spec, bench.race.world.hz) == (first, 120)


def test_a_typed_value_waits_for_enter_and_a_bad_one_is_explained(bench):
    mass = bench.car.spec.body.mass
    bench.type_into("body.mass", "4321.5")
    assert bench.car.spec.body.mass == mass
    bench.rig.tap("Return")
    assert bench.car.spec.body.mass == 4321.5
    bench.type_into("body.mass", "-3")
    bench.rig.tap("Return")
    assert bench.car.spec.body.mass == 4321.5
    assert "from 1 to 100000 kg, not -3" in bench.panel.refusal[1]
    bench.click(f"← {mass:g}###undo")
    assert (bench.car.spec.body.mass, bench.panel.refusal) == (mass, None)


def test_tab_does_not_start_typing(bench):
    bench.click("hz")
    bench.rig.tap("Tab")
    bench.rig.frames(2)
    assert not imgui.get_io().want_text_input


def test_search_finds_one_axles_spring(bench):
    bench.click("##search")
    bench.rig.type("rear stiff")
    bench.rig.run(0.3)
    path = "axles.1.suspension.stiffness"
    bench.rig.drag(bench.at(path), bench.at(path, 0.9))
    assert list(bench.live.tuning.unsaved) == [path]


def test_a_tick_a_gear_and_an_automatic_value_are_saved(bench):
    first = bench.car.spec
    for words, name in [("assists.abs", "assists.abs"), ("ratios", "Add a gear"), ("yaw", "auto")]:
        bench.find(words)
        bench.click(name)
    bench.click("Save")
    saved = hp.load_car(bench.live.tuning.path)
    assert str(bench.live.tuning.path) in bench.panel.status[0]
    assert saved.assists.abs != first.assists.abs
    assert saved.gearbox.ratios[:-1] == first.gearbox.ratios
    assert (saved.body.yaw_inertia is None) != (first.body.yaw_inertia is None)


def test_dragging_a_point_changes_the_torque_curve(bench, monkeypatch):
    handles, drag_point = {}, implot.drag_point

    def noted(n, x, y, *look):
        handles[n] = tuple(implot.plot_to_pixels(x, y))
        return drag_point(n, x, y, *look)

    monkeypatch.setattr(implot, "drag_point", noted)
    bench.find("torque_curve")
    before, (x, y) = bench.car.spec.engine.torque_curve, handles[2]
    bench.rig.drag((x, y), (x, y - 9))
    after = bench.car.spec.engine.torque_curve
    assert after[2][1] > 1.1 * before[2][1]
    assert (after[:2], after[3:]) == (before[:2], before[3:])


def test_a_fault_is_on_screen_until_it_is_mended(rig, monkeypatch, tmp_path):
    def red_pixels():
        rig.frames(2)
        red, green = rig.look()[:, :400, :2].astype(int).transpose(2, 0, 1)
        return ((red > 150) & (green < red / 2)).sum()

    script = tmp_path / "100%s ##.py"
    script.write_text("def on_step(game):\n    game.show('%s %n \\0 \\ud800')\n    1 / 0")
    bench = Bench(rig, monkeypatch, script=script)
    assert red_pixels() > 5
    script.write_text("")
    assert bench.live.poll(1) or bench.live.poll(2)
    assert red_pixels() == 0
