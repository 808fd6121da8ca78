"""Drivers on the racing line: how near its time they come, and which line each car gets."""

import math
from itertools import pairwise

import numpy as np
import pytest
from circuits import ring, stadium
from keyboard_driver import drive_by_keyboard, slide_of

import hairpin as hp
from hairpin.api.drivers import lines
from hairpin.game.playground.menu import _SKILLS

ROADSTER = hp.load_car("roadster")
BEST = hp.Driver(skill=1)


def time_trial(track, entries, laps=2, hz=120):
    race = hp.Race(hp.World(track, hz=hz), laps=laps, mode="time_trial", countdown=0)
    for spec, driver in entries:
        race.add_car(spec, driver=driver)
    return race


def finish(race):
    race.run()
    return sorted(race.results(), key=lambda row: row.car)


@pytest.fixture
def solved(monkeypatch):
    """Grows by one each time that a race asks for a line."""
    asked, solve = [], lines.cached_line
    monkeypatch.setattr(lines, "cached_line", lambda *a: asked.append(a) or solve(*a))
    return asked


@pytest.mark.parametrize("name", ["circuit", "rallycross", "Norisring"])
def test_the_best_driver_laps_within_4_percent_of_the_lines_time(shared, name):
    track = hp.load_track(name if name.islower() else shared / f"data/tracks/tum/{name}.csv")
    specs = [hp.load_car(car) for car in ("roadster", "formula", "rally")]
    rows = finish(time_trial(track, [(spec, BEST) for spec in specs]))
    for spec, row in zip(specs, rows, strict=True):
        # A driver that beat the prediction would show that the prediction is padded.
        assert 1 < row.lap_times_s[1] / hp.racing_line(track, spec).lap_time < 1.04, spec.name
        assert row.off_track_s == 0, spec.name


@pytest.mark.parametrize(
    "patch",
    [
        {"surface": "wet", "centre": (172, 0), "radius": 8},
        {"surface": "gravel", "outline": [(160, -40), (200, -40), (200, -5), (160, -5)]},
    ],
    ids=["a wet inside", "gravel across"],
)
def test_a_driver_who_knows_the_surface_beats_the_dry_line(patch):
    dry = stadium()
    track = dry.change({"patches": [patch]})
    dry_line = hp.Driver(skill=1, line=hp.racing_line(dry, ROADSTER))
    its_own = hp.Driver(skill=1, line=hp.racing_line(track, ROADSTER))
    rows = finish(time_trial(track, [(ROADSTER, one) for one in (dry_line, its_own, BEST)]))
    unaware, aware, by_default = (row.lap_times_s[1] for row in rows)
    assert max(aware, by_default) < unaware
    assert rows[2].off_track_s == 0


def test_each_step_of_skill_takes_a_little_off_the_lap():
    drivers = [hp.Driver(skill) for skill in np.linspace(0, 1, 6)]
    rows = finish(time_trial(stadium(), [(ROADSTER, driver) for driver in drivers], hz=60))
    gains = [slow.lap_times_s[1] / fast.lap_times_s[1] - 1 for slow, fast in pairwise(rows)]
    # Time goes as 1 / √grip, so a step of 11% of the grip gains between 6% and 12% in a corner.
    assert all(0.03 < gain < 0.13 for gain in gains), gains


def test_a_beginner_on_a_keyboard_beats_the_menus_easiest_rivals():
    """This beginner is 200 ms late, keeps to the middle, and uses only 60% of the grip."""
    track = hp.load_track("circuit")
    (rival,) = finish(time_trial(track, [(ROADSTER, hp.Driver(min(_SKILLS)))], laps=1))
    alone = hp.Race(hp.World(track), laps=1, countdown=0)
    drive_by_keyboard(alone, alone.add_car(ROADSTER), daring=0.6)
    assert alone.results()[0].status == "finished"
    assert alone.results()[0].total_s < rival.total_s


@pytest.mark.parametrize("surface", ["tarmac", "gravel"])
@pytest.mark.parametrize("name", ["roadster", "rally"])
def test_it_catches_a_slide_without_stability_control(name, surface):
    spec = hp.load_car(name).change({"assists.stability": False, "assists.counter_steer": 0})
    race = time_trial(ring(60, width=30, surface=surface), [(spec, BEST)], laps=None)
    race.run(15)
    (car,), slides = race.cars, []
    car.place(angular_velocity=(0, 0, car.yaw_rate + 1.2))  # as from a tap on the tail
    for _ in range(100):
        race.step(6)
        slides.append(math.degrees(slide_of(car)))
    assert 12 < max(slides) < 45  # beyond the tyres' peak, and short of a spin
    assert slides[-1] < 12


def test_twenty_different_cars_need_only_a_few_lines(solved):
    specs = [ROADSTER.change({"tyres.lateral_grip": 0.7 * 1.04**n}) for n in range(20)]
    time_trial(stadium(straight=60), [(spec, BEST) for spec in specs])
    assert 2 <= len(solved) <= 8


def test_a_car_that_is_tuned_keeps_its_line_but_plans_new_speeds(solved):
    race = time_trial(stadium(straight=60), [(ROADSTER, BEST)], laps=4, hz=60)
    race.run(1)
    race.cars[0].change({"tyres.lateral_grip": 0.6})
    (row,) = finish(race)
    assert (row.status, row.off_track_s, len(solved)) == ("finished", 0, 1)


def test_with_no_line_to_be_found_it_takes_the_middle_of_the_road_and_says_so(caplog):
    race = time_trial(ring(30, width=1.6), [(ROADSTER, BEST)] * 2, laps=1)
    (warning,) = caplog.messages
    assert "middle of the road" in warning
    assert "1.60 m wide" in warning
    assert [row.status for row in finish(race)] == ["finished"] * 2
