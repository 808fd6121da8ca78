"""A wheel is round: it is not thrown by a kerb, and it pays for every step that it climbs."""

import math

import numpy as np
import pytest
from driving import NO_AIR, G, every_preset, profile_mesh, record, start

import hairpin as hp

PHASES = 8
every_rate = pytest.mark.parametrize("hz", [30, 60, 120, 480])


def kerb(height, ramp, at=6.0, top=0.2):
    xs = np.cumsum([at, ramp, top, ramp])
    return profile_mesh([(-99, 0), *zip(xs, (0, height, height, 0), strict=True), (400, 0)], 400)


def highest_rise(spec, ground, hz, speeds, heading=0.0):
    """For each speed, the most that the body rises, whichever phase of a step meets the kerb."""
    speed = np.repeat(speeds, PHASES)
    x = np.tile(np.arange(PHASES) / PHASES, len(speeds)) * -speed / hz
    world = hp.World(ground, hz=hz)
    fleet = world.add_cars(
        spec, np.column_stack([x, 0 * x]), speed=speed, heading=heading, collide=False
    )
    level = fleet.position[:, 2].copy()
    heights = record(world, 1 + 9 / min(speeds), lambda: fleet.position[:, 2], every=hz // 30)
    return (heights.max(axis=0) - level).reshape(-1, PHASES).max(axis=1)


@every_preset
@every_rate
def test_a_kerb_does_not_throw_the_car(preset, hz):
    """An undamped spring overshoots a step by as much again, so twice its height is the bound."""
    for height, ramp, heading in [(0.05, 0.1, 0), (0.06, 0.0, 0), (0.05, 0.1, 0.7), (0.1, 0.1, 0)]:
        rise = highest_rise(hp.load_car(preset), kerb(height, ramp), hz, [6, 15, 30, 50], heading)
        assert rise.max() < 2 * height, (height, ramp, heading, rise)


def test_a_car_saved_by_the_first_release_has_round_wheels():
    spec = hp.load_car(__file__.replace("test_kerbs.py", "../cars/car_format_1.toml"))
    assert highest_rise(spec, kerb(0.05, 0.1), 60, [15, 30]).max() < 0.1


@every_preset
@every_rate
def test_a_coasting_car_pays_for_the_step_that_it_climbs(preset, hz):
    """Its energy must never rise. The allowance is for the curve of the rim within one step."""
    spec = hp.load_car(preset)
    for share in (0.2, 0.4, 0.6):
        height, edge = share * spec.wheel_radii.min(), spec.body.length / 2 + 0.5
        world = hp.World(profile_mesh([(-50, 0), (edge, 0), (edge, height), (99, height)]), hz=hz)
        speeds = np.array([0.7, 1.3, 3.0])
        fleet = world.add_cars(spec, np.zeros((3, 2)), speed=speeds, collide=False)
        fleet.control(gear=0)
        before = fleet.energy
        most = record(world, 3, lambda fleet=fleet: fleet.energy, every=hz // 30).max(axis=0)
        assert (most - before < 0.05 * spec.body.mass * speeds**2 / 2).all(), share


@every_preset
@pytest.mark.parametrize("hz", [30, 120])
def test_a_ramp_still_launches_the_car(preset, hz):
    """It flies to (v·sin θ)²/2g above the lip. Pitching off the lip takes up to a third of that."""
    angle, run = math.radians(8), 25
    lip = run * math.tan(angle)
    ramp = profile_mesh([(-50, 0), (6, 0), (6 + run, lip), (6 + run, 0), (400, 0)])
    world, car = start(preset, NO_AIR, ground=ramp, speed=22, hz=hz)
    car.control(gear=0)
    level = car.position[2]
    x, z, speed = record(world, 2.5, lambda: (*car.position[::2], car.speed)).T
    flight = (np.interp(6 + run, x, speed) * math.sin(angle)) ** 2 / (2 * G)
    assert z.max() - level - lip == pytest.approx(flight, rel=0.33)
