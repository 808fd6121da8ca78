"""Ordinary shunts and pile-ups leave cars on their wheels, at any rate."""

import numpy as np
import pytest
from crashing import worst_overlap
from driving import every_preset, record

import hairpin as hp

MIXED = ["roadster", "hatchback", "rally", "drift", "formula", "kart", "truck", "arcade"]


def worst_rise_and_tilt(world, seconds):
    """The most that any car rises, in m, and leans from upright, in degrees."""
    fleet = world.fleet
    standing = fleet.position[:, 2]

    def rise_and_tilt():
        sine = np.linalg.norm(fleet.orientation[:, :2], axis=1).max()
        return (fleet.position[:, 2] - standing).max(), 2 * np.arcsin(min(sine, 1))

    rise, tilt = record(world, seconds, rise_and_tilt, every=round(world.hz / 15)).max(axis=0)
    return rise, np.degrees(tilt)


@every_preset
@pytest.mark.parametrize("pitch", [-0.05, -0.01, 0.01, 0.05])
def test_a_blow_that_is_a_little_off_square_does_not_vault_a_car(preset, pitch):
    world = hp.World(hp.Ground.flat(), gravity=0)
    world.add_wall((10, -5), (10, 5), height=20)
    car = world.add_car(hp.load_car(preset))
    car.place((5, 0, 5), (0, np.sin(pitch / 2), 0, np.cos(pitch / 2)), (15, 0, 0))
    world.run(0.4)
    # A face that bears all at once sends the car straight back. On one edge it rose at 2 m/s.
    assert car.velocity == pytest.approx((-15 * car.spec.shell.restitution, 0, 0), abs=0.1)
    assert abs(car.angular_velocity[1]) < 0.05


@every_preset
@pytest.mark.parametrize(("count", "hz"), [(2, 30), (2, 120), (2, 240), (10, 30), (10, 120)])
def test_a_queue_that_runs_into_a_wall_stays_on_its_wheels(preset, count, hz):
    world = hp.World(hp.Ground.flat(), hz=hz)
    world.add_wall((0, -90), (0, 90), height=3)
    positions = [(-12 - 10 * place, 0) for place in range(count)]
    world.add_cars(hp.load_car(preset), positions, speed=15).control(throttle=0.5)
    rise, tilt = worst_rise_and_tilt(world, 2 + 0.6 * count)
    # About what the springs allow: no wheel need leave the ground for this.
    assert rise < 0.15
    assert tilt < 5


@pytest.mark.parametrize(
    ("presets", "seed"),
    [(["roadster"], 0), *((MIXED, seed) for seed in range(4))],
    ids=["roadsters", *(f"mixed {seed}" for seed in range(4))],
)
def test_c7_a_pile_comes_to_rest_at_30_hz(presets, seed):
    world, random = hp.World(hp.Ground.flat(), hz=30), np.random.default_rng(seed)
    for ends in [((0, -4), (0, 4)), *(((-300, y), (0, y)) for y in (-4, 4))]:
        world.add_wall(*ends, height=3)
    for place in range(20):
        position = (-12 - 10 * place, random.uniform(-1.5, 1.5))
        world.add_car(hp.load_car(presets[place % len(presets)]), position, speed=15)
    world.fleet.control(throttle=0.5)
    world.run(20)
    world.fleet.control(throttle=0, brake=1)
    world.run(15)

    assert record(world, 2, lambda: world.fleet.speed.max()).max() < 0.01
    assert worst_overlap(world.cars) < 0.02
    assert (world.fleet.position[:, 0] < 0).all()
    assert (abs(world.fleet.position[:, 1]) < 4).all()


@pytest.mark.parametrize("hz", [30, 120])
@pytest.mark.parametrize(("lower", "upper"), [("formula", "truck"), ("roadster", "rally")])
def test_a_heavy_load_is_not_mistaken_for_a_blow(lower, upper, hz):
    world = hp.World(hp.Ground.flat(), hz=hz)
    under = world.add_car(hp.load_car(lower), (0.3, 0.1))
    over = world.add_car(hp.load_car(upper), (20, 0))
    roof = under.spec.ride_height + under.spec.body.height
    over.place((0, 0, roof + over.spec.body.centre_above_floor + 0.03))
    world.fleet.control(brake=1)
    world.run(8)
    # Were the load to bounce, it would do so in every step, at tenths of a metre a second.
    assert record(world, 1, lambda: world.fleet.speed.max()).max() < 0.01
    assert worst_overlap(world.cars) < 0.02
