"""`hp.racing_line` and `hairpin line`, as their users meet them."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest

import hairpin as hp
from hairpin.cli.main import main
from hairpin.content.racing_line import cache
from hairpin.content.racing_line.car_limits import Limits
from hairpin.content.racing_line.result import time_line
from hairpin.content.racing_line.solve import solve_line

# A straight, a left-hand hairpin about (300, 40), and a straight back.
ANGLES = np.linspace(-np.pi / 2, np.pi / 2, 9)
OUT = np.c_[np.arange(0, 300, 20), np.zeros(15)]
BEND = (300, 40) + 40 * np.c_[np.cos(ANGLES), np.sin(ANGLES)]
BACK = np.add(OUT[::-1], (0, 80))
DRY = hp.Track.from_points(np.vstack([OUT, BEND, BACK]), width=14, closed=False)
INSIDE = (300, 40) + 39 * np.c_[np.cos(ANGLES), np.sin(ANGLES)]
CAR = hp.load_car("roadster")


def painted(surface, polygon):
    patch = {"surface": surface, "on": "road", "outline": np.asarray(polygon).tolist()}
    return DRY.change({"patches": [patch]})


def driven_on(track, line_for):
    """The line that is best on one track, timed on another."""
    limits = Limits.of(CAR)
    return time_line(track, CAR, limits, solve_line(line_for, limits), "time")


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["line", *map(str, arguments)])
    return stop.value.code, *capsys.readouterr()


def test_a_wet_inside_moves_the_line_and_the_braking_point():
    track = painted("wet", INSIDE)
    dry, wet = hp.racing_line(DRY, CAR), hp.racing_line(track, CAR)
    apex = DRY.length / 2
    assert np.interp(apex, dry.track_distance, dry.offset) > 4  # at the inner edge
    assert np.interp(apex, wet.track_distance, wet.offset) < 1  # out of the water
    assert abs(wet.braking_points[0].track_distance - dry.braking_points[0].track_distance) >= 2
    assert dry.lap_time < wet.lap_time < driven_on(track, DRY).lap_time - 0.1


def test_gravel_across_a_corner_moves_the_line_and_the_braking_point():
    track = painted("gravel", [(250, -20), (360, -20), (360, 100), (250, 100)])
    dry, loose = hp.racing_line(DRY, CAR), hp.racing_line(track, CAR)
    moved = np.interp(dry.track_distance, loose.track_distance, loose.offset) - dry.offset
    assert np.abs(moved).max() > 1
    assert loose.braking_points[0].track_distance < dry.braking_points[0].track_distance - 5
    assert dry.lap_time < loose.lap_time < driven_on(track, DRY).lap_time


def test_gravel_on_the_way_in_never_gives_a_line_slower_than_ignoring_it():
    """The optimiser, which knows nothing of the gravel's drag, would rather go round this."""
    track = painted("gravel", [(250, -20), (335, -20), (335, 30), (250, 30)])
    assert hp.racing_line(track, CAR).lap_time <= driven_on(track, DRY).lap_time


@pytest.mark.parametrize("method", ["time", "curvature"])
def test_an_open_road_gets_a_line_from_its_start_to_its_end(method):
    line = hp.racing_line(DRY, CAR, method=method)
    found = DRY.locate(line.points[:, :2])
    assert found.on_road.all()
    assert found.distance[[0, -1]] == pytest.approx([0, DRY.length], abs=0.01)
    assert line.speed[0] == line.time[0] == 0
    assert (line.distance[-1], line.time[-1]) == pytest.approx((line.length, line.lap_time))
    (point,) = line.braking_points
    assert point.corner_speed == pytest.approx(line.speed[20:].min(), rel=0.02)
    assert (line.acceleration[line.distance < point.distance - 1] > -1.5).all()


def test_the_spacing_of_the_points_leaves_the_time_alone():
    times = [hp.racing_line(DRY, CAR, spacing=spacing).lap_time for spacing in (0.5, 5)]
    assert times[0] == pytest.approx(times[1], rel=0.003)


def test_a_hill_too_slippery_to_climb_is_told_of():
    hill = hp.Track.from_points([(0, 0, 0), (50, 0, 10), (100, 0, 20)], closed=False, surface="ice")
    assert "keep going" in hp.racing_line(hill, CAR, method="curvature").warnings[0]
    assert not hp.racing_line(DRY, CAR).warnings


def test_a_driver_takes_a_line():
    line = hp.racing_line(DRY, CAR)
    assert np.array_equal(hp.Driver(line=line).line, line.points)


def test_a_line_is_solved_once_and_again_if_its_file_is_damaged(tmp_path, monkeypatch):
    solves = []
    monkeypatch.setattr("hairpin.util.files.array_cache.cache_folder", lambda: tmp_path)
    monkeypatch.setattr(
        cache, "solve_line", lambda *given, **named: solves.append(1) or solve_line(*given, **named)
    )

    def in_a_new_process(track=DRY, car=CAR, **options):
        cache._slot.cache_clear()
        return hp.racing_line(track, car, method="curvature", **options)

    first = in_a_new_process()
    assert np.array_equal(in_a_new_process(car=CAR.change({"name": "other"})).speed, first.speed)
    assert len(solves) == 1
    (file,) = (tmp_path / "lines").iterdir()
    whole = file.read_bytes()
    for damaged in (b"", whole[:-100], whole[:500] + b"?" * 8 + whole[508:]):
        file.write_bytes(damaged)
        assert np.array_equal(in_a_new_process().points, first.points)
    assert len(solves) == 4
    in_a_new_process(clearance=2)
    in_a_new_process(car=CAR.change({"body.mass": 1500}))
    in_a_new_process(track=painted("wet", INSIDE))
    assert len(solves) == 7


def test_the_command_writes_a_table_and_a_plot(tmp_path, capsys):
    track, table, plot = (tmp_path / name for name in ("a.toml", "a.csv", "a.svg"))
    DRY.change({"name": "<b> & co"}).save(track)
    code, out, _ = run(capsys, track, "--grip-g", 1, "--json", "-o", table, "--plot", plot)
    line, figures = hp.racing_line(DRY, hp.PointMass(grip_g=1)), json.loads(out)
    assert code == 0
    assert (figures["lap_time_s"], figures["length_m"]) == (line.lap_time, line.length)
    assert figures["solve_s"] > 0
    assert table.read_text().startswith("x_m,y_m,distance_m,curvature_per_m,speed_m_per_s,acc")
    expected = np.c_[line.points[:, :2], line.distance, line.curvature, line.speed]
    assert np.loadtxt(table, delimiter=",", skiprows=1)[:, :5] == pytest.approx(expected, abs=1e-4)
    page = ElementTree.parse(plot).getroot()
    assert {"<b> & co", "Braking point"} <= {element.text for element in page}
    assert len({element.get("stroke") for element in page}) > 20
    hp.racing_line(hp.load_track(track), CAR).save(tmp_path / "a.html")
    assert "<b>" not in (tmp_path / "a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["--car", "kart", "--grip-g", "1"], "in place of a car"),
        (["--grip-g", "-1"], "grip_g"),
        (["--power-per-kg", "nan"], "power_per_kg"),
        (["--method", "tim"], "time"),
        (["--width", "1.5"], "m from the start"),
        (["--plot", "a.png"], ".svg or .html"),
        (["-o", "road.csv"], "overwrite"),
    ],
)
def test_the_command_refuses_bad_input(arguments, told, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    DRY.save("road.csv")
    before = (tmp_path / "road.csv").read_bytes()
    code, out, errors = run(capsys, "road.csv", *arguments)
    assert (code, out) == (2, "")
    assert told in errors
    assert [file.read_bytes() for file in tmp_path.glob("*.*")] == [before]
