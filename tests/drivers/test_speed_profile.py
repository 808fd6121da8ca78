"""Speeds along a path, against the textbook's formulas and an independent judge."""

import math
import runpy

import numpy as np
import pytest

import hairpin as hp
from hairpin.content.racing_line.path import path_along
from hairpin.content.racing_line.profile import SLOWEST, speed_profile

G = 9.81
STRONG = hp.PointMass(grip_g=1.0, power_per_kg=1e5, drag_per_m=0.0)
CLOSE = 0.005  # steps of 1 m, and a road that is a spline through points of the true shape


def along_the_middle(track, car=STRONG, **options):
    distance, step = np.linspace(0, track.length, 400, endpoint=not track.closed, retstep=True)
    path = path_along(track, car, distance, 0 * distance, track.curvature(distance), step)
    return speed_profile(path, car, **options)


def ring(radius=50, **settings):
    angles = np.linspace(0, math.tau, 36, endpoint=False)
    return hp.Track.from_points(radius * np.c_[np.cos(angles), np.sin(angles)], **settings)


def straight(height, **settings):
    x = np.linspace(0, 200, 21)
    return hp.Track.from_points(np.c_[x, 0 * x, height(x)], closed=False, **settings)


@pytest.mark.parametrize(
    ("surface", "friction", "tilt"),
    [("tarmac", 1, 0.0), ("tarmac", 1, 0.3), ("tarmac", 1, -0.2), ("wet", 0.7, 0.0)],
)
def test_a_banked_circle_is_taken_at_the_textbooks_speed(surface, friction, tilt):
    speed = along_the_middle(ring(banking=-tilt, surface=surface)).speed
    slope = math.tan(tilt)
    expected = math.sqrt(50 * G * (friction + slope) / (1 - friction * slope))
    assert speed == pytest.approx(expected, rel=CLOSE)


def test_downforce_and_the_share_of_grip_used_change_the_cornering_speed():
    winged = hp.PointMass(grip_g=1.0, power_per_kg=1e5, drag_per_m=0.0, downforce=0.005)
    speed = along_the_middle(ring(), winged, cornering=0.8).speed
    assert speed == pytest.approx(math.sqrt(0.8 * G / (1 / 50 - 0.8 * 0.005)), rel=CLOSE)


def test_with_grip_to_spare_a_lap_settles_where_drag_takes_all_the_power():
    weak = hp.PointMass(grip_g=1.0, power_per_kg=1.0, drag_per_m=0.001)
    assert along_the_middle(ring(), weak).speed == pytest.approx(10.0, rel=CLOSE)


@pytest.mark.parametrize("grade", [-0.2, 0.0, 0.2])
def test_a_slope_changes_acceleration_and_braking(grade):
    angle, road = math.atan(grade), straight(lambda x: grade * x)
    run = 200 / math.cos(angle)
    gain = G * (math.cos(angle) - math.sin(angle))
    assert along_the_middle(road).lap_time == pytest.approx(math.sqrt(2 * run / gain), rel=CLOSE)
    stopping = along_the_middle(road, cap=np.r_[np.full(399, 99.0), 0.0])
    loss = G * (math.cos(angle) + math.sin(angle))
    assert stopping.ceiling[0] == pytest.approx(math.sqrt(2 * loss * run), rel=CLOSE)


def test_a_crest_is_taken_with_35_percent_of_the_weight_still_on_the_wheels():
    radius = 150
    road = straight(lambda x: -((x - 100) ** 2) / (2 * radius))
    at_the_top = along_the_middle(road).ceiling[200]
    assert at_the_top == pytest.approx(math.sqrt(0.65 * G * radius), rel=0.01)


def test_a_corner_that_cannot_be_held_is_still_tried():
    profile = along_the_middle(ring(banking=0.3, surface="ice"))
    assert profile.ceiling == pytest.approx(SLOWEST)
    assert math.isfinite(profile.lap_time)


def test_a_point_masss_lap_agrees_with_the_judge(shared):
    file = shared / "data/tracks/tum/Norisring.csv"
    judge = runpy.run_path(str(shared / "peers" / "judge_line.py"))
    line = hp.racing_line(hp.load_track(file), hp.PointMass(), clearance=0.75, spacing=5)
    verdict = judge["judge"](judge["read_csv"](file, 4), line.points[:, :2])
    # The judge blurs curvature over 2 m, and knows nothing of gravity or surfaces.
    assert line.lap_time == pytest.approx(verdict["lap_time_s"], rel=0.01)
    assert line.length == pytest.approx(verdict["length_m"], rel=1e-4)
