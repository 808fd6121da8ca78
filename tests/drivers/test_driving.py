"""A computer driver alone: how fast it goes, and whether it stays on the road."""

import math

import numpy as np
import pytest
from circuits import ring, stadium

import hairpin as hp
from hairpin.content.cars.loading import preset_names

ROADSTER = hp.load_car("roadster")
BEST = hp.Driver(skill=1)


def time_trial(track, specs, drivers=None, hz=120, laps=1):
    race = hp.Race(hp.World(track, hz=hz), laps=laps, mode="time_trial", countdown=0)
    for spec, driver in zip(specs, drivers or [BEST] * len(specs), strict=True):
        race.add_car(spec, name=spec.name, driver=driver)
    return race


def assert_all_clean(race):
    race.run()
    faults = {
        row.name: (row.status, row.off_track_s, row.contacts, row.rescues) for row in race.results()
    }
    assert faults == dict.fromkeys(race.names, ("finished", 0, 0, 0))


@pytest.mark.parametrize("name", ["Norisring", "Suzuka"])
@pytest.mark.parametrize("hz", [30, 120])
def test_every_preset_laps_a_real_circuit_with_no_wheel_off(shared, name, hz):
    track = hp.load_track(shared / f"data/tracks/tum/{name}.csv")
    specs = [hp.load_car(preset) for preset in preset_names()]
    assert_all_clean(time_trial(track, specs, hz=hz))


@pytest.mark.parametrize("hz", [30, 120])
def test_a_kart_keeps_to_the_road_where_a_long_corner_tightens(shared, hz):
    track = hp.load_track(shared / "data/tracks/tum/Shanghai.csv")
    assert_all_clean(time_trial(track, [hp.load_car("kart")], hz=hz))


@pytest.mark.parametrize(
    ("name", "hz"), [("cone_map_1", 30), ("cone_map_7", 120), ("cone_map_8", 60), ("FSG23", 240)]
)
@pytest.mark.parametrize("driver", [hp.Driver(), BEST], ids=["default", "best"])
def test_a_kart_touches_no_cone(shared, name, hz, driver):
    track = hp.load_track(shared / f"data/tracks/cones/{name}.yaml")
    race = hp.Race(hp.World(track, hz=hz), laps=2)  # in a time trial it would pass through them
    race.add_car(hp.load_car("kart"), driver=driver)
    assert_all_clean(race)


@pytest.mark.parametrize("hz", [30, 120])
def test_every_preset_keeps_to_a_narrow_hairpin_that_its_steering_allows(hz):
    for spec in map(hp.load_car, preset_names()):
        lock = math.radians(spec.steering.max_angle_deg)
        tightest = 1 / (math.tan(lock) * spec.curvature_per_radian)
        radius = (1.5 if len(spec.axles) == 2 else 2.5) * tightest  # a pair of axles scrubs
        track = stadium(straight=40, radius=max(radius, 4.5), width=spec.body.width + 2)
        assert_all_clean(time_trial(track, [spec], hz=hz, laps=2))


def test_the_lap_is_the_same_at_2000_hz(shared):
    track = hp.load_track(shared / "data/tracks/tum/Norisring.csv")
    usual, fine = (time_trial(track, [ROADSTER], hz=hz) for hz in (120, 2000))
    assert_all_clean(usual)
    assert_all_clean(fine)
    # The physics itself may differ by 1% between these rates.
    assert fine.results()[0].total_s == pytest.approx(usual.results()[0].total_s, rel=0.01)


def test_it_copes_with_a_manual_gearbox_a_clutch_pedal_and_no_assists():
    bare = {"gearbox.mode": "manual", "drivetrain.coupling": "clutch"}
    bare |= {f"assists.{aid}": False for aid in ("abs", "traction", "stability")}
    specs = [hp.load_car(preset).change(bare) for preset in preset_names()]
    assert_all_clean(time_trial(hp.load_track("rallycross"), specs))


def circling_speed(spec, radius, **settings):
    """Round the middle of a ring, where the racing line would hug the inside."""
    track = ring(radius, **settings)
    driver = hp.Driver(skill=1, line=track.point(np.arange(0, track.length, 5.0)))
    race = time_trial(track, [spec], [driver], laps=None)
    race.run(40)
    assert race.results()[0].off_track_s == 0
    return race.cars[0].speed


@pytest.mark.parametrize(
    ("surface", "degrees"), [("tarmac", 0), ("wet", 0), ("snow", 0), ("wet", 15)]
)
def test_it_corners_just_under_the_speed_that_friction_allows(surface, degrees):
    """On a banked circle, v² = g·r·(μ + tan θ) / (1 - μ·tan θ)."""
    mu = ROADSTER.tyres.lateral_friction * hp.SURFACES[surface].friction
    slope = math.tan(math.radians(degrees))
    limit = math.sqrt(9.81 * 50 * (mu + slope) / (1 - mu * slope))
    speed = circling_speed(ROADSTER, 50, surface=surface, banking=-math.radians(degrees))
    # Scrub, weight transfer and what it keeps in hand cost a fifth of the grip: 11% of the speed.
    assert 0.87 * limit < speed < limit


def test_it_pulls_away_and_laps_on_ice():
    assert_all_clean(time_trial(stadium(straight=100, surface="ice"), [ROADSTER], hz=30))


def test_it_uses_downforce():
    formula = hp.load_car("formula")
    without_wings = math.sqrt(9.81 * 100 * formula.tyres.lateral_friction)
    assert circling_speed(formula, 100) > 1.05 * without_wings


def test_it_slows_for_a_crest_that_would_throw_it_into_the_air():
    """A hump of radius 60 m throws a car at √(g·r) = 24 m/s, and this one arrives at over 35."""
    x = np.arange(0, 700, 4.0)
    z = 1.5 * np.exp(-((x - 500) ** 2) / (2 * 1.5 * 60))
    race = time_trial(
        hp.Track.from_points(np.column_stack([x, 0 * x, z]), closed=False), [ROADSTER]
    )
    (car,), speeds = race.cars, []
    while not race.finished:
        race.step(6)
        speeds.append(car.speed)
        assert any(wheel.on_ground for wheel in car.wheels)
    assert max(speeds) > 35


@pytest.mark.parametrize("closed", [True, False])
def test_it_follows_the_line_that_it_is_given(closed):
    track = ring(80, closed=closed)
    distance = np.linspace(0, track.length, 60)

    def weave(distance):
        return 3 * np.sin(4 * np.pi * distance / track.length)

    race = time_trial(track, [ROADSTER], [hp.Driver(line=track.point(distance, weave(distance)))])
    race.run(8)
    while not race.finished:
        found = track.locate(race.cars[0].position)
        assert found.offset == pytest.approx(
            weave(found.distance), abs=0.4
        )  # a tyre's width, twice
        race.run(0.5)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (lambda track, along: track.point(along, 20), "14.0 m off the road"),
        (lambda track, along: track.point(along[::-1]), "must run forwards"),
        (lambda track, along: track.point(along / 2), "must run forwards"),
        (lambda track, along: along, r"rows of \(x, y\)"),
    ],
)
def test_a_line_that_does_not_suit_the_track_is_refused(line, message):
    track = ring()
    race = hp.Race(hp.World(track))
    with pytest.raises(hp.InputError, match=message):
        race.add_car(ROADSTER, driver=hp.Driver(line=line(track, np.arange(0, track.length, 10))))
    assert not race.world.cars
