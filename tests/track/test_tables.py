"""Tracks from tables, as people really save them."""

import json

import numpy as np
import pytest
from track.layouts import ring

import hairpin as hp
from hairpin.cli.main import main

ROWS = [(x, y, 4 + n / 8, 6.25) for n, (x, y) in enumerate(ring(1500, 12).round(2).tolist())]
HEADER = "x_m,y_m,w_tr_right_m,w_tr_left_m"
EDGES = "right_bound_x,right_bound_y,right_bound_z,left_bound_x,left_bound_y,left_bound_z"


def lines(form="{},{},{},{}", rows=ROWS):
    return "".join(form.format(*row, n=n) + "\n" for n, row in enumerate(rows))


def table(*columns, header=""):
    rows = np.column_stack(columns).tolist()
    return header + "\n" + "\n".join(",".join(map(repr, row)) for row in rows)


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        path = tmp_path / "lap.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return hp.load_track(path, **options)

    return load


CLEAN = f"{HEADER}\n{lines()}"
SAVED = {
    "commented header": f"# {CLEAN}",
    "no header": lines(),
    "title and blanks": f"My lap, 2024\n\n{HEADER}\n,,,\n{lines()}\n\n# end\nMade by Zoë\n",
    "title and no header": f"My lap\n{lines()}",
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "unmarked UTF-16": CLEAN.encode("utf-16-le"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "Windows-1252": f"Nürburg\n{CLEAN}".encode("cp1252"),
    "European": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "European with no header": lines().replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "spaces and decimal commas": lines("{} {} {} {}").replace(".", ","),
    "quoted decimal commas": HEADER + "\n" + lines('"{}","{}","{}","{}"').replace(".", ","),
    "spaces": lines("  {}  {} \t {} {}"),
    "spaces and units": "x (m)  y (m)  right (m)  left (m)\n" + lines("{} {} {} {}"),
    "thousands": lines('"{:,}","{:,}",{},{}'),
    "exponents": "% from a script\n" + lines("{:.18e} {:.18e} {:.18e} {:.18e}"),
    "capitals": CLEAN.upper(),
    "reordered": "Left width\tY (m)\tNote\tX [m]\tRight width\n" + lines("{3}\t{1}\tok\t{0}\t{2}"),
    "index column": f",{HEADER}\n" + lines("{n},{},{},{},{}"),
    "empty margins": lines(",{},{},{},{},,"),
    "row of units": f"x,y,right,left\nm,m,m,m\n{lines()}",
    "row of dashes": f"{HEADER}\n---,---,---,---\n{lines()}",
    "units in words": "X in metres,Y in metres,widthRight,widthLeft\n" + lines(),
    "units in cells": "x,y,right,left\n" + lines("{} m,{} m,{}m,{}m"),
    "true minus": CLEAN.replace("-", "−"),
    "whole lines quoted": f'"{HEADER}"\n' + lines('"{},{},{},{}"'),
    "printed list": lines("({}, {}, {}, {}),"),
    "header repeated": f"{HEADER}\n{lines(rows=ROWS[:5])}{HEADER}\n{lines(rows=ROWS[5:])}",
    "points repeated": lines(rows=[ROWS[0], *ROWS[:4], *ROWS[3:], ROWS[0]]),
    "with speeds": f"{HEADER},vx_mps\n" + lines("{},{},{},{},30"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(load, way):
    track = load(SAVED[way])
    assert [(p.x, p.y, p.right, p.left) for p in track.spec.points] == ROWS
    assert (track.name, track.closed, track.guesses) == ("lap", True, ())
    assert track.widths(0) == (6.25, 4)


REFUSED = {
    "no rows of numbers": "",
    "found no rows of numbers": HEADER,
    "at least 3 different points, not 2": "0,0,5,5\n100,0,5,5\n",
    "line 14: y must be a finite number, not 'nan'": f"{CLEAN}1,nan,5,5",
    "line 14: x must be a finite number, not '1e999'": f"{CLEAN}1e999,1,5,5",
    "line 14: left must be a finite number, not an empty cell": f"{CLEAN}1,1,5",
    "line 2: x must be a finite number, not '#DIV": f"{HEADER}\n#DIV/0!,1,5,5\n{lines()}",
    "line 1: x must be a finite number, not 'n/a'": "n/a,1\n" + lines("{},{}"),
    "line 2: right must be a number from 0 to 200 m, not -5": f"{HEADER}\n1,1,-5,5\n{lines()}",
    "line 1: can't tell what these 3 columns are": lines("{n},{},{}"),
    "both a right and a left width": "x,y,right\n" + lines("{},{},{}"),
    "give both edges: right x is missing": "left_x,left_y\n" + lines("{},{}"),
    "line 1: expected columns named x and y": "a,b\n" + lines("{},{}"),
    "'x' and 'X' both give x": "x,y,X\n" + lines("{},{},{}"),
    "the unit of 'x_deg' must be m": "x_deg,y\n" + lines("{},{}"),
    "degrees or radians": "x,y,banking\n" + lines("{},{},0.1"),
    "line 2: it has 4 values under 2 headings": "x,y\n" + lines("{},{}").replace(".", ","),
    "line 2: it has 3 values under 2 headings": "x;y\n" + lines("{n};{};{}"),
    "may mark decimals or thousands": "x\ty\n0\t0\n1,250\t0\n1,250\t900",
    "line 2: latitude must be a number from -90 to 90": "lat,lon\n" + lines("{},{}"),
    "race line, not a track": "# s_m; x_m; y_m; kappa_radpm; vx_mps\n" + lines("{n};{};{};0;8"),
    "face each other": f"{EDGES}\n" + "".join(f"{n},0,0,{n + 9},1,0\n" for n in range(0, 99, 9)),
    "the limit is 200,000 points": "1,2\n" * 300_000,
    "the limit is 1,000 columns": "1," * 5_000,
    "line 14: x must be a finite number, not '1  ": CLEAN + ("1" + " " * 40_000 + "x,2\n") * 3,
    "to 200 km long": "x_km,y_km\n" + lines("{},{}"),
    "not a text file": b"PK\x03\x04\x00\x00" + bytes(range(256)),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_bad_table_is_refused_with_its_name_and_cause(load, message):
    with pytest.raises(hp.InputError, match=rf"lap\.csv: .*{message}"):
        load(REFUSED[message])


def test_a_file_over_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(50_000_001)
    with pytest.raises(hp.InputError, match="over the limit of 50 MB"):
        hp.load_track(tmp_path / "huge.csv")


def test_a_table_may_give_height_banking_and_other_units(load):
    track = load("x_km,y_km,z_ft,width,banking_rad\n0,0,0,8,.1\n.1,0,5,8,.1\n.2,0,10,8,.1")
    assert not track.closed
    assert (track.length, track.climb, track.banking(5)) == pytest.approx((200, 3.048, 0.1))


@pytest.mark.parametrize(
    ("content", "guess"),
    [
        (lines("{},{}"), "no widths, so the road is 12 m wide"),
        (lines("{},{},{}"), "taken as x, y and height"),
        (lines("{},{},{},{},-0.1"), "banking was taken to be in radians"),
        (f"{HEADER},banking\n" + lines("{},{},{},{},-9"), "banking was taken to be in degrees"),
        (f"{HEADER},banking_deg\n" + lines("{},{},{},{},9"), "leans out of its corners"),
        (f"{HEADER},z\n{lines()}", "the z column is empty"),
        (lines(rows=ROWS[:7]), "3,000.0 m apart, so this was taken as an open road"),
        (lines(rows=ROWS * 2), "the last 12 points go over the lap again"),
    ],
    ids=lambda value: value[:12],
)
def test_what_was_guessed_is_said(load, content, guess):
    assert guess in " ".join(load(content).warnings)


def test_a_lap_is_told_from_an_open_road(load):
    circle = ring(300, 400)
    assert load(table(circle[:-2])).closed
    assert not load(table(circle[:-20])).closed
    assert load(table(circle[:-20]), closed=True).length == pytest.approx(600 * np.pi, rel=1e-3)
    assert not load(table(circle), closed=False).closed
    assert not load("0,0\n10,0\n20,0\n500,5").closed  # its ends are hardly more than a step apart


@pytest.mark.parametrize("laps", [1.02, 2.6])
def test_a_log_that_runs_on_past_its_start_gives_one_lap(load, laps):
    angle = np.arange(0, laps * 2 * np.pi, 0.013)
    radius = 200 + angle / 5  # it drifts outward by over a metre each lap
    track = load(table(radius * np.cos(angle), radius * np.sin(angle)), width=10)
    assert (track.closed, track.climb) == (True, 0)
    assert track.curvature(np.arange(1300)) == pytest.approx(1 / 200, rel=0.3)  # so, no kink
    assert "go over the lap again" in track.warnings[0]


def test_a_spiral_ramp_is_not_taken_for_several_laps(load):
    angle = np.arange(0, 6 * np.pi, 0.11)
    track = load(table(40 * np.cos(angle), 40 * np.sin(angle), angle, header="x,y,z"), width=8)
    assert (track.closed, track.climb) == (False, pytest.approx(angle[-1], abs=0.01))


def test_points_far_from_the_origin_stay_where_they_are(load):
    places = ring(200) + np.array([512_345.678, 5_051_234.567])
    track = load(table(places, header="Easting,Northing"), width=9)
    assert [[point.x, point.y] for point in track.spec.points] == places.tolist()
    assert (track.min_width, track.warnings) == (9, ())


def test_scale_comes_before_the_limits(load):
    track = load(table(ring(90_000), np.full(36, 8_000), header="x,y,width"), scale=0.001)
    assert (track.length, track.min_width) == pytest.approx((180 * np.pi, 8), rel=1e-4)


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("lat,lon\n", "{0},{1}"),
        ("Longitude (°);Latitude (°)\n", "{1};{0}"),
        ("", "{0},{1}"),
        ("X,Y\n", "{1},{0}"),
        ("lat,lng\n", "{0}° N,{1}° E"),
        ("GPS Latitude\tGPS Longitude\n", "60°0'{2:.5f}\"N\t10°0'{3:.5f}\"E"),
    ],
)
def test_degrees_are_projected(load, header, form):
    # At 60° on the WGS 84 ellipsoid, a degree north is 111,412 m and a degree east is 55,800 m.
    east, north = (ring(200, 120) + 201).T / np.array([[55_800], [111_412]])
    rows = np.column_stack([60 + north, 10 + east, 3600 * north, 3600 * east]).tolist()
    track = load(header + lines(form, rows), width=8)
    assert track.closed
    assert track.length == pytest.approx(400 * np.pi, rel=1e-3)
    assert track.curvature(100) > 0  # swapping the two would mirror it


@pytest.mark.parametrize("swapped", [False, True])
def test_edges_give_width_and_banking_even_if_their_pairs_are_skewed(load, swapped):
    outer = np.column_stack([ring(105, 600), np.full(600, 2.0)])
    inner = np.column_stack([np.roll(ring(95, 600), 2, axis=0), np.zeros(600)])
    track = load(table(*(outer, inner)[:: -1 if swapped else 1], header=EDGES))
    for edge, radius, height in zip(track.edges(), (95, 105), (0, 2), strict=True):
        # A pair's ends are 1 m round the bend from its middle, which is 5 mm across the road.
        assert np.hypot(edge[:, 0], edge[:, 1]) == pytest.approx(radius, abs=0.01)
        assert edge[:, 2] == pytest.approx(height, abs=0.01)
    assert ("swapped" in " ".join(track.warnings)) == swapped


def test_rounding_in_a_dense_survey_leaves_no_ripples(load):
    track = load(table(ring(300, 9_000).round(3), header="x,y"), width=15)
    # A spline through every point would be out by 0.001 / 0.2², which is 8 times the curvature.
    assert track.curvature(np.arange(1800)) == pytest.approx(1 / 300, rel=0.5)


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main(list(map(str, arguments)))
    return stopped.value.code, *capsys.readouterr()


def test_a_race_takes_the_scale_and_width(tmp_path, capsys):
    (tmp_path / "model.csv").write_text(table(ring(3)))
    options = ["--scale", 10, "--width", 9, "--cars", 1, "--laps", 1, "--no-best-laps", "--json"]
    code, out, err = run(capsys, "race", tmp_path / "model.csv", *options)
    (result,) = json.loads(out)["results"]
    assert (code, result["status"]) == (0, "finished")
    assert "no widths" not in err
    assert result["total_s"] > 2 * np.pi * np.sqrt(25 / 12)  # a 25 m circle at 1.2 g


def test_an_export_never_replaces_its_source(tmp_path, capsys):
    path = tmp_path / "lap.csv"
    path.write_text(CLEAN)
    code, _, err = run(capsys, "track", path, "-o", path)
    assert (code, path.read_text()) == (2, CLEAN)
    assert "would overwrite" in err


@pytest.mark.parametrize("scale", [1, 0.001])
def test_a_noisy_log_in_metres_is_smoothed_where_it_lies(load, scale):
    angle, middle = np.arange(0, 2.4 * 2 * np.pi, 0.02), np.array([512_000, 5_051_000])
    places = middle + 150 * np.column_stack([np.cos(angle), np.sin(angle)])
    places += np.random.default_rng(0).normal(0, 0.5, places.shape)
    track = load(table(places / scale, header="x,y"), scale=scale)
    radii = np.hypot(*(track.point(np.arange(900))[:, :2] - middle).T)
    assert track.closed
    assert radii == pytest.approx(150, abs=0.5)  # no further out than one fix's noise
    assert track.curvature(np.arange(900)) == pytest.approx(1 / 150, rel=0.3)
    assert "noise was smoothed" in track.warnings[0]


def test_a_slalom_is_not_taken_for_noise(load):
    places = np.column_stack([25.0 * np.arange(120), 2.0 * (-1) ** np.arange(120)])
    assert [[point.x, point.y] for point in load(table(places)).spec.points] == places.tolist()
