"""The HUD in the real window: what it writes, and which pixels it touches."""

from dataclasses import replace
from functools import cache
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from imgui_bundle import imgui
from playground import SIZE, with_readings

import hairpin as hp
from hairpin.app.session.feeds import LiveFrames
from hairpin.app.widgets import theme
from hairpin.app.widgets.hud.hud import Hud
from hairpin.app.widgets.hud.instruments import Tachometer
from hairpin.app.widgets.hud.leaderboard import rows_around
from hairpin.app.widgets.hud.painter import HudPainter
from hairpin.core.events import Event
from hairpin.util.units import format_time

NAMES = ["Ada", "Wolfram " * 7, "100%s ##x", "two\nlines\0", *(f"Car {n}" for n in range(5, 21))]
load_track = cache(hp.load_track)  # each is baked once


class Cockpit:
    """A race and its HUD. `changes` are made to every row of the standings."""

    def __init__(self, window, track="oval", cars=1, driven=True, **rules):
        self.window, self.changes = window, {}
        self.race = hp.Race(hp.World(load_track(track)), **rules)
        spec = hp.load_car("roadster")
        for name in NAMES[:cars]:
            self.race.add_car(spec, name=name, driver=hp.Driver() if driven else None)
        self.feed = LiveFrames(self.race)
        self.hud = Hud(
            SimpleNamespace(track=self.race.track, laps=self.race.laps, standings=self.standings)
        )
        self.race.on_step(lambda race, events: self.hud.add_events(events))

    def standings(self):
        return [replace(row, **self.changes) for row in self.race.standings()]

    def show(self, frames=17, frame=None, **options):
        """By default, for long enough that the slowest part is up to date in a pause."""
        frame = frame or self.feed.frame()
        for _ in range(frames):
            self.window.begin_frame(draw=False)
            try:
                room = self.hud.draw(frame, 0, **options)
            finally:
                self.window.end_frame(draw=False)
        return room

    def read(self, **options):
        """The texts of the last frame."""
        frames, flush = [], HudPainter.flush

        def spy(painter):
            strokes = [stroke for part in (*painter._placed, painter._strokes) for stroke in part]
            frames.append([given[-1] for _, given in strokes if isinstance(given[-1], str)])
            flush(painter)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(HudPainter, "flush", spy)
            self.show(**options)
        return frames[-1]

    def inked(self, **options):
        """Which pixels it touches, and the room that it claims to leave."""
        self.window.begin_frame()
        self.window.target.clear(1.0, 1.0, 1.0, 1.0)
        room = self.hud.draw(self.feed.frame(), 0, **options)
        self.window.end_frame()
        return self.window.screenshot()[..., 0] != 255, room


def pixels_of(area):
    left, top, wide, high = (round(edge) for edge in area)
    return np.s_[top : top + high, left : left + wide]


def test_a_race_from_the_lights_to_the_results(window):
    cockpit = Cockpit(window, cars=2, laps=2)
    race = cockpit.race
    assert {"POSITION", "/2", "Ada", "0:00.000", "3"} <= set(cockpit.read())
    race.run(3.5)
    assert "GO" in cockpit.read()
    while not (laps := [e for e in race.step(30) if e.kind == "lap" and e.car == 0]):
        pass
    time, texts = format_time(laps[0].lap_time), cockpit.read(frames=1)
    assert {f"Best lap   {time}", "Final lap"} <= set(texts)
    assert texts.count(time) == 2  # last and best
    assert "GO" not in texts
    race.run(4.0)
    assert "Final lap" not in cockpit.read()
    race.penalise(0, 60, "a test")
    race.run()
    totals = {format_time(row.total_s) for row in race.results()}
    assert {"Finished 2nd", "60 s penalty", *totals} <= set(cockpit.read(frames=1))
    assert "km/h" in cockpit.read(results=False)


def test_speed_is_in_the_chosen_unit(window):
    cockpit = Cockpit(window)
    frame = with_readings(cockpit.feed.frame(), {"velocity": np.array([[30.0, 40.0, 0.0]])})
    assert {"180", "km/h"} <= set(cockpit.read(frame=frame))
    assert {"112", "mph"} <= set(cockpit.read(frame=frame, units="mph"))  # 50 / 0.44704
    with pytest.raises(hp.InputError, match="knots"):
        cockpit.show(units="knots")


def test_the_stopwatch_runs_in_every_frame(window):
    cockpit = Cockpit(window, countdown=0)
    cockpit.race.run(1.0)
    for _ in range(20):
        cockpit.race.step(2)
        [shown] = [text for text in cockpit.read(frames=1) if text.startswith("0:0")]
        # The reading and the display each round to a millisecond.
        assert float(shown[2:]) == pytest.approx(cockpit.race.time, abs=0.0011)


def test_a_stage_has_no_laps(window):
    cockpit = Cockpit(window, "hillclimb")
    cockpit.changes = {"fraction_done": 0.429}
    texts = set(cockpit.read())
    assert {"STAGE", "42"} <= texts
    assert not {"LAP", "LAST", "POSITION"} & texts
    cockpit.race.retire(0)
    texts = cockpit.read()
    assert "Retired" in texts
    assert "BEST LAP" not in texts


def test_warnings_stay_until_they_are_put_right(window):
    cockpit = Cockpit(window, "circuit", driven=False, countdown=0)
    limit = cockpit.race.track.pit_lane.speed_limit * 3.6
    warnings = {
        "wrong_way": "WRONG WAY",
        "short_cut": "SHORT CUT: GO BACK",
        "in_pits": f"PIT LIMIT {limit:.0f} km/h",
    }
    for flag, warning in warnings.items():
        cockpit.changes = {flag: True}
        assert set(cockpit.read()) & set(warnings.values()) == {warning}
    stalled = with_readings(cockpit.feed.frame(), {"rpm": np.zeros(1)})
    assert "STALLED: CLUTCH IN" in cockpit.read(frame=stalled)


def test_news_is_for_its_own_car_and_a_rewind_takes_it_back(window):
    cockpit = Cockpit(window, cars=2, countdown=0)
    race = cockpit.race
    before = race.snapshot()
    race.run(1.0)
    race.penalise(0, 3, "mine")
    race.penalise(1, 3, "theirs")
    race.step()
    assert [text for text in cockpit.read() if "penalty" in text] == ["3 s penalty: mine"]
    race.restore(before)
    assert not any("penalty" in text for text in cockpit.read(frames=1))


def test_names_stay_text_on_one_line(window):
    texts = Cockpit(window, cars=4).read()
    assert {"100%s ##x", "two lines"} <= set(texts)
    [long] = [text for text in texts if text.startswith("Wolfram")]
    assert long.endswith("…")


def test_a_removed_car_can_still_be_watched(window):
    cockpit = Cockpit(window, cars=2, countdown=0)
    cockpit.race.step()
    cockpit.race.world.remove_car(cockpit.race.cars[0])
    cockpit.race.step()
    texts = cockpit.read(results=False)
    assert "out" in texts
    assert "km/h" not in texts


@pytest.mark.parametrize("style", ["regular", "bold", "italic"])
def test_digits_are_all_of_one_width(window, style):
    window.begin_frame(draw=False)
    with theme.font(60, style):
        widths = {imgui.calc_text_size(digit * 8).x for digit in "0123456789"}
    window.end_frame(draw=False)
    assert len(widths) == 1


def test_the_board_always_has_the_leader_and_oneself():
    field = [SimpleNamespace(rank=n + 1) for n in range(20)]
    for cars in (1, 2, 6, 7, 20):
        for own in field[:cars]:
            ranks = [row.rank for row in rows_around(field[:cars], own, 6)]
            assert len(set(ranks)) == min(cars, 6)
            assert {1, max(own.rank - 1, 1), own.rank, min(own.rank + 1, cars)} <= set(ranks)


def test_the_shift_range_ends_where_the_gear_does():
    spec = hp.load_car("roadster")
    dial, top = Tachometer(spec), len(spec.gearbox.ratios)
    ends = [dial.shift_range(gear)[1] for gear in range(1, top)]
    assert ends == [end for _, end in spec.gear_ranges_rpm[:-1]]
    assert [dial.shift_range(gear) for gear in (-1, 0, top)] == [None] * 3


@pytest.fixture(scope="module")
def crowded(window):
    cockpit = Cockpit(window, "hillclimb", cars=20, driven=False)
    cockpit.hud.add_events([Event("penalty", 0, -3.0, seconds=5, reason="W" * 90)] * 5)
    return cockpit


@pytest.mark.parametrize(
    ("size", "area"),
    [
        ((1280, 720), (0, 0, 1280, 720)),
        ((1280, 720), (0, 360, 1280, 360)),
        ((1280, 720), (640, 0, 640, 720)),
        ((1920, 1080), (0, 0, 1920, 540)),
    ],
)
def test_the_room_that_it_leaves_is_empty(window, crowded, size, area):
    window.resize(size)
    try:
        for changes in ({}, {"status": "finished", "finished": True}):
            crowded.changes = changes
            crowded.show(area=area)
            inked, room = crowded.inked(area=area, delta=-99.0)
            assert inked[pixels_of(area)].sum() == inked.sum() > 20_000
            assert not any(inked[pixels_of(free)].any() for free in room[:3])
            assert room.right[2] <= 0.32 * area[2]
            for one, other in combinations(room[:3], 2):
                taken = np.zeros_like(inked)
                taken[pixels_of(one)] = True
                assert not taken[pixels_of(other)].any()
    finally:
        window.resize(SIZE)
