"""Cars, tracks and telemetry show themselves through `_repr_svg_`, which notebooks look for."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

import hairpin as hp
from hairpin.content.cars.loading import preset_names
from hairpin.util.charts.line_chart import Chart, Trace, draw_charts

AWKWARD = "<b>Zoë</b> & 'co'"


def words(svg):
    """It must be well-formed, with a real number in every place."""
    assert not re.search(r"\b(nan|inf)\b", svg)
    return [text.text for text in ElementTree.XML(svg).findall("{*}text")]


def lines(svg):
    """The points of each trace."""
    paths = ElementTree.XML(svg).findall("{*}path[@fill='none']")
    return [np.array(re.findall(r"([\d.]+),([\d.]+)", path.get("d")), float) for path in paths]


@pytest.mark.parametrize("name", preset_names())
def test_a_car_shows_each_wheel_and_gear(name):
    spec = hp.load_car(name)
    svg = spec._repr_svg_()
    assert words(svg)[0].startswith(f"{name}: {spec.body.mass:,.0f} kg")
    others = 6  # the outline, drag, torque, power, and two in the key
    assert len(lines(svg)) == 2 * len(spec.axles) + len(spec.gearbox.ratios) + others


def test_names_stay_text():
    track = hp.Track.from_points([(0, 0), (90, 0), (90, 60), (0, 60)], name=AWKWARD)
    race = hp.Race(hp.World(track))
    car = race.add_car(hp.load_car("kart").change({"name": AWKWARD}), name=AWKWARD)
    for thing in (track, car, car.spec, hp.record_telemetry(race)):
        assert any(AWKWARD in text for text in words(thing._repr_svg_()))


def test_telemetry_shows_itself_from_before_its_first_step_until_its_cars_are_gone():
    world = hp.World(hp.Ground.flat())
    fleet = world.add_cars(hp.load_car("kart"), np.zeros((20, 2)), collide=False)
    one, many = hp.record_telemetry(car := world.cars[0]), hp.record_telemetry(fleet)
    assert "speed, km/h" in words(one._repr_svg_())
    fleet.control(throttle=1.0)
    world.run(0.5)
    world.remove_car(car)
    world.run(0.5)
    assert car._repr_svg_() is None
    assert "speed, km/h" in words(one._repr_svg_())
    assert words(many._repr_svg_())[0] == "The first 8 of 20 cars: 1.0 s"
    assert len(lines(many._repr_svg_())) == 8 * (4 + 1)  # four charts, and the key


def test_a_long_run_stays_small_and_keeps_its_spike():
    values = np.random.default_rng(0).uniform(0, 1, 1_000_000)
    values[123_457] = 100
    svg = draw_charts("", [Chart("", "", [Trace("", np.arange(len(values)), values)])])
    assert len(svg) < 8000
    assert "100" in words(svg)
    (line,) = lines(svg)
    x, y = line.T
    assert (x[y.argmin()] - x[0]) / (x[-1] - x[0]) == pytest.approx(0.123457, abs=1e-4)


def test_a_map_of_many_laps_stays_small_and_cuts_no_corner():
    turn = np.linspace(0, 200 * 2 * np.pi, 200_000)
    radius = 100 + np.sin(turn / 7.3)
    laps = Trace("", radius * np.cos(turn), radius * np.sin(turn))
    svg = draw_charts("", [Chart("", "", [laps], is_map=True)])
    assert len(svg) < 20_000
    (line,) = lines(svg)
    middle, size = (line.min(axis=0) + line.max(axis=0)) / 2, np.ptp(line[:, 0])
    assert np.hypot(*(line - middle).T) == pytest.approx(size / 2, rel=0.03)  # 2% is the wander
    pieces = ElementTree.XML(svg).find("{*}path[@fill='none']").get("d").split("M")[1:]
    for piece in pieces:
        points = np.array([point.split(",") for point in piece.split()], float)
        assert np.hypot(*np.diff(points, axis=0).T).max() < size / 20


def test_a_map_has_one_scale_however_far_from_the_origin():
    turn = np.linspace(0, 2 * np.pi, 101)
    ring = Trace("", 5e6 + 20 * np.cos(turn), 20 * np.sin(turn))
    (line,) = lines(draw_charts("", [Chart("", "", [ring], is_map=True)]))
    across, down = np.ptp(line, axis=0)
    assert across == pytest.approx(down, abs=0.02)  # points are written to 0.01 px
    assert down > 100
