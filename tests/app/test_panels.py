"""The panels in a real window, and what they plot, live and in a replay."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from imgui_bundle import imgui

import hairpin as hp
from hairpin.app.platform.main_loop import Screen
from hairpin.app.session.feeds import LiveFrames, ReplayFrames
from hairpin.app.widgets.panels import chart, plots
from hairpin.app.widgets.panels.plots import steady_range
from hairpin.app.widgets.panels.tabs import Panels
from hairpin.game.series import Series
from hairpin.record.channels import CHANNELS

AREA = 400, 0, 240, 360


def new_race(*specs):
    race = hp.Race(hp.World(hp.load_track("oval")), countdown=0)
    for spec in specs or map(hp.load_car, ("kart", "truck")):
        race.add_car(spec, driver=hp.Driver())
    return race


def play(race, feed, panels, seconds):
    for _ in range(round(20 * seconds)):
        race.run(0.05)
        panels.update(feed.frame(), 1, feed)


def traces(panels):
    return {t.key: t for t in panels.plots.traces(panels._now, panels._history, {})}


class Showing(Screen):
    def __init__(self, race, plots=None):
        self.race, self.feed, self.plots = race, LiveFrames(race), plots
        self.panels, self.car = Panels(), 0

    def update(self, seconds):
        self.race.advance(seconds)
        self.panels.update(self.feed.frame(), self.car, self.feed, self.plots)

    def draw_gui(self):
        self.panels.draw(AREA)


def test_every_channel_plots_the_same_live_as_in_a_replay_after_a_seek(tmp_path):
    race, live, replayed = new_race(), Panels(), Panels()
    live.plots.channels = replayed.plots.channels = list(CHANNELS)
    with hp.record_replay(race, tmp_path / "r.replay"):
        play(race, LiveFrames(race), live, 4)
    feed = ReplayFrames(hp.load_replay(tmp_path / "r.replay"))
    for time in 1.0, 3.0:
        feed.go_to(time)
        replayed.update(feed.frame(), 1, feed)
        assert traces(replayed)["speed"].times[[0, -1]] == pytest.approx([0, time], abs=0.051)

    noted = traces(live)
    for name, trace in traces(replayed).items():
        row = np.abs(noted[name].times - trace.times[-1]).argmin()
        rounding = 1 / (CHANNELS[name].scale or 20)  # if derived, that of the coarsest source
        assert noted[name].values[row] == pytest.approx(trace.values[-1], abs=rounding), name
    assert noted["wheels.load"].title == "wheels.load (N)"
    assert noted["wheels.load"].values[-1] == pytest.approx([w.load for w in race.cars[1].wheels])


def test_a_rewind_takes_the_undone_future_off_the_plot():
    race, panels = new_race(), Panels()
    feed = LiveFrames(race)
    play(race, feed, panels, 1)
    snapshot, before = race.snapshot(), traces(panels)["speed"].values.copy()
    play(race, feed, panels, 1)
    race.restore(snapshot)
    race.cars[1].reset(speed=30.0)
    play(race, feed, panels, 0.5)

    after = traces(panels)["speed"]
    assert after.times == pytest.approx(0.05 * np.arange(1, 31))
    assert after.values[:20] == pytest.approx(before)
    assert (after.values[20:] > 15).all()  # the first future got to under 5 m/s


def test_plots_keep_a_whole_span_in_bounded_memory():
    feed, panels = LiveFrames(new_race()), Panels()
    panels.plots.span, panels.plots.channels = 30, ["rpm"]
    frame = feed.frame()

    def note(steps):
        for n in steps:
            readings = frame.readings | {"rpm": np.full(2, n)}
            panels.update(replace(frame, time=n / 100, readings=readings), 0, feed)

    note(range(8_300))
    tracemalloc.start()
    note(range(8_300, 8_600))  # the buffer fills on the way
    grown = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert grown < 50_000  # keeping these 300 rows would take 200 kB
    assert traces(panels)["rpm"].values[-3000:, 0].tolist() == list(range(5_600, 8_600))


def test_an_axis_holds_its_values_and_stays_put_while_they_wander():
    wave = np.sin(np.arange(900) / 20) * np.linspace(90, 100, 900)
    limits = [None]
    for end in range(300, 900):
        limits.append(steady_range(wave[end - 300 : end], limits[-1]))
        assert limits[-1][0] <= wave[end - 1] <= limits[-1][1]
    assert len(set(limits[1:])) <= 2
    assert steady_range(wave / 100, limits[-1])[1] <= 2


def test_keys_and_clicks_choose_a_tab(rig):
    screen, calls = Showing(new_race()), []
    rig.app.push(screen)
    panels = screen.panels
    panels.add("Own", lambda: calls.append(imgui.get_content_region_avail().x))
    seen = []
    for _ in range(6):
        panels.cycle()
        rig.frames(2)
        seen.append(panels.shown)
    assert seen == ["Tyres", "Engine", "Drag", "Plots", "Own", None]
    assert len(calls) == 2

    panels.shown = "own"
    rig.frames(2)
    assert len(calls) == 4
    rig.click(AREA[0] + 15, 10)
    assert panels.shown == "Tyres"
    with pytest.raises(hp.InputError, match="no panel 'tires'"):
        panels.shown = "tires"


def test_a_channel_is_found_and_chosen_with_the_mouse(rig):
    screen = Showing(new_race())
    rig.app.push(screen)
    screen.panels.shown = "plots"
    rig.frames(3)
    rig.click(AREA[0] + 30, 25)
    rig.click(AREA[0] + 30, 40)
    rig.type("yaw r")
    rig.click(AREA[0] + 30, 54)
    assert screen.panels.plots.channels[0] == "yaw_rate"
    rig.click(10, 10)


def test_a_scripts_plots_take_the_place_of_the_usual_ones_on_the_races_clock(rig, monkeypatch):
    race, speed, axes = new_race(), Series(), []
    screen = Showing(race, {"speed, m/s": speed})
    screen.panels.shown = "plots"
    monkeypatch.setattr(plots, "axes", lambda *given: axes.append(given[1]) or chart.axes(*given))
    rig.app.push(screen)
    for seconds, limits in (3, (0, 10)), (9, (2, 12)):
        race.run(seconds)
        speed.add(race.time, race.cars[0].speed)
        axes.clear()
        rig.frames()
        (across,) = axes
        assert (across.low, across.high) == pytest.approx(limits, abs=0.05)  # frames run it on


def test_every_panel_draws_odd_cars_and_odd_plots(rig):
    electric = {"engine.idle_rpm": 0, "gearbox.ratios": [2.0], "aero.drag_area": 0}
    useless = {"tyres.lateral_grip": 0, "engine.torque_curve": [[0, 0]], "engine.braking_torque": 0}
    roadster, odd = hp.load_car("roadster"), Series()
    odd.add(0.0, 1e300)
    odd.add(0.01, -1e300)
    race = new_race(hp.load_car("truck"), roadster, roadster)
    screen = Showing(race, {"100%s ##odd": odd, "empty": Series()})
    rig.app.push(screen)
    rig.frames()
    race.cars[1].change(electric)
    race.cars[2].change(useless)
    screen.panels.plots.channels = list(CHANNELS)
    for car in range(3):
        for title in screen.panels.titles:
            screen.car, screen.panels.shown = car, title
            rig.frames()
            pixels = rig.look()[..., :3]
            assert (pixels[30:, AREA[0] :].max(axis=2) > 90).sum() > 200, title
            assert np.ptp(pixels[:, : AREA[0]].reshape(-1, 3), axis=0).max() == 0
