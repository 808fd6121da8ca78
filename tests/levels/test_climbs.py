"""Drivers on a steep, narrow climb."""

import numpy as np
from levels.building import export, ribbon, start_race

import hairpin as hp

FOOT = 120.0  # m along the road


def hill(folder, slope, length):
    x = np.arange(0.0, 300.0)
    centre = np.column_stack([x, 0 * x, slope * np.clip(x - FOOT, 0, length)])
    path = export(folder / "hill.glb", ribbon("road", centre, 3.5, closed=False))
    return hp.load_level(path, route=[(70, 0), (280, 0)], closed=False)


def gap_at_the_foot(level):
    race = start_race(level, cars=2, laps=1)
    while race.cars[1].position[0] < FOOT:
        race.step(6)
        assert race.time < 30
    return race.cars[0].position[0] - race.cars[1].position[0]


def test_a_driver_leaves_the_car_ahead_room_on_a_steep_climb_only(tmp_path, caplog):
    assert gap_at_the_foot(hill(tmp_path, 0.1, 30)) < 20
    assert gap_at_the_foot(hill(tmp_path, 0.3, 30)) > 25  # it set off 30 m behind
    assert "stall" not in caplog.text


def test_a_race_warns_once_of_a_slope_that_its_cars_cannot_climb(tmp_path, caplog):
    """With 60% of its weight on them, front wheels would need a friction of over 1.3."""
    start_race(hill(tmp_path, 0.8, 100), "hatchback", cars=2, laps=1).step()
    assert caplog.text.count("'hatchback' may stall on the slope of 80%") == 1
