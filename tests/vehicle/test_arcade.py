"""The arcade layer: drifts, boosts and jumps."""

import math

import numpy as np
import pytest
from driving import every_preset, grid_mesh, record, spread, start

import hairpin as hp
from hairpin.game.racing.car_controls import Axes, ControlMapping, Motion, RawInput
from hairpin.overlay.world_frames import WorldFrames

DRIFT = {"arcade.drift": True}
STEADY = DRIFT | {"arcade.drift_acceleration": 0}


def drifting(preset="arcade", changes=STEADY, steer=1, speed=22, **options):
    """A car that is a second into a drift to the left."""
    world, car = start(preset, changes, speed=speed, **options)
    car.control(throttle=1, steer=1, handbrake=1)
    world.run(0.1)
    car.control(steer=steer)
    world.run(0.9)
    return world, car


def radius_of(car):
    return car.speed**2 / np.linalg.norm(car.acceleration[:2])


@pytest.mark.parametrize("hz", [30, 120, 2000])
@pytest.mark.parametrize(("steer", "sideways"), [(1, 19), (0, 11), (-1, 3)])
def test_a_drift_keeps_its_speed_on_the_arc_that_the_steering_chooses(hz, steer, sideways):
    world, car = drifting(steer=steer, hz=hz)
    world.run(2)
    assert car.drifting == 1
    assert car.speed == pytest.approx(22, abs=0.2)  # it coasts until the throttle is down
    assert radius_of(car) == pytest.approx(car.speed**2 / sideways, rel=0.001)
    assert -math.degrees(car.slip_angle) == pytest.approx(25 * (1 + steer / 4), abs=0.1)


def test_a_whole_drift_and_its_boost_end_alike_at_any_rate():
    ends = []
    for hz in 30, 60, 500, 2000:
        world, car = drifting(changes=DRIFT, hz=hz)
        world.run(1.5)
        car.control(steer=0, handbrake=0)
        world.run(1.5)
        ends.append((car.heading, car.speed, car.distance))
    assert max(spread(values) for values in zip(*ends, strict=True)) < 0.02  # as scenario A3


@every_preset
def test_any_car_comes_out_of_a_drift_straight(preset):
    world, car = drifting(preset)
    world.run(1)
    car.control(steer=0, handbrake=0, throttle=0.3)
    world.run(0.5)
    slips = record(world, 2, lambda: car.slip_angle)
    assert np.degrees(np.abs(slips)).max() < 3
    assert abs(car.roll) < 0.05


@pytest.mark.parametrize(("turn", "stages"), [(35, 0), (45, 1), (85, 2), (300, 3)])
def test_each_forty_degrees_charge_a_stage_which_is_given_on_release(turn, stages):
    def gain(changes):
        world, car = start("arcade", STEADY | changes | {"aero.air_density": 0}, speed=22)
        car.control(throttle=1, steer=1, handbrake=1)
        turned = 0.0
        while turned < math.radians(turn):
            world.step()
            turned += car.speed / radius_of(car) / world.hz
        assert car.boost == 0
        charge = car.drift_charge
        car.control(steer=0, handbrake=0, throttle=0, gear=0)
        world.run(2)
        return int(charge), car.speed

    (charged, boosted), (_, plain) = gain({}), gain({"arcade.boost_stages": 0})
    assert charged == stages
    # The nose is at an angle for the first of it, and the wheels must be spun up too.
    assert boosted - plain == pytest.approx(8 * 0.5 * stages, rel=0.07)


@pytest.mark.parametrize("speed", [0, 5, 15, 30, 50])
@pytest.mark.parametrize("period", [0.1, 0.25, 0.5])
def test_wiggling_earns_no_boost(speed, period):
    world, car = start("arcade", speed=speed)
    for n in range(12):
        car.control(throttle=speed > 5, steer=(-1) ** n, handbrake=1)
        world.run(period)
        car.control(handbrake=0)
        world.step()
        assert car.boost == 0


def test_the_handbrake_holds_a_parked_car_and_stops_one_that_is_not_steered():
    edges = np.array([-50.0, 50.0])
    world, car = start("arcade", ground=grid_mesh(lambda x, y: 0.2 * x, edges, edges))
    car.control(handbrake=1, steer=1)
    world.run(3)
    parked = car.position
    world.run(10)
    assert np.linalg.norm(car.position - parked) < 1e-4

    world, car = start("arcade", speed=22)
    car.control(handbrake=1)
    world.run(6)
    assert car.speed < 1e-3


def test_a_crash_or_a_spin_loses_the_charge():
    for mishap in "wall", "banana":
        world, car = drifting()
        assert car.drift_charge > 1
        if mishap == "wall":
            ahead = car.velocity[:2] / car.speed
            middle, along = car.position[:2] + 4 * ahead, ahead[::-1] * (-30, 30)
            world.add_wall(middle - along, middle + along)
        else:
            car.add_effect(seconds=1, spin=6)
        world.run(0.4)
        car.control(handbrake=0)
        world.step()
        assert (car.drifting, car.drift_charge, car.boost) == (0, 0, 0)


def test_a_drift_is_wider_on_gravel_and_follows_a_slope():
    car = drifting(ground=hp.Ground.flat("gravel"))[1]
    friction = car.world.ground.surfaces[0].friction
    assert radius_of(car) == pytest.approx(car.speed**2 / (19 * friction), rel=0.001)

    edges = np.array([-200.0, 200.0])
    world, car = drifting(ground=grid_mesh(lambda x, y: 0.2 * x, edges, edges))
    loads = record(world, 8, lambda: sum(wheel.load for wheel in car.wheels), every=10)
    assert car.speed == pytest.approx(22, abs=0.3)
    assert loads.min() > 0.9 * car.spec.body.mass * 9.81


def test_a_snapshot_holds_a_drift():
    world, car = drifting()
    saved, ends = bytes(world.snapshot()), []
    for _ in range(2):
        car.control(handbrake=0)
        world.run(0.25)
        ends.append((world.state_hash(), car.boost))
        world.restore(saved)
    assert ends[0] == ends[1]
    assert ends[0][1] == pytest.approx(0.25)


@pytest.mark.parametrize("preset", ["arcade", "kart"])
def test_keys_held_through_the_steering_help_give_the_tightest_arc(preset):
    world, car = start(preset, STEADY, speed=18)
    mapping, frames = ControlMapping(), WorldFrames(world, [car])
    for frame in range(60):
        keys = RawInput(Axes(throttle=1, steer=-1, handbrake=frame > 2))
        car.control(**mapping.update(keys, Motion.of(frames.frame(), 0), 1 / 30)._asdict())
        world.run(1 / 30)
    assert car.drifting == -1
    assert radius_of(car) == pytest.approx(car.speed**2 / 19, rel=0.001)


@pytest.mark.parametrize("preset", ["arcade", "kart"])
def test_mashing_every_key_never_spins_a_car_that_drifts(preset):
    world, keys = hp.World(hp.Ground.flat()), np.random.default_rng(1)
    spec = hp.load_car(preset).change(DRIFT | {"assists.smoothing": 0.18})
    fleet = world.add_cars(spec, [(0, 100 * n) for n in range(24)], speed=20, collide=False)
    for _ in range(100):
        steer = keys.integers(-1, 2, 24)
        handbrake = (keys.random(24) < 0.7) & ((steer != 0) | (fleet.drifting != 0))
        fleet.control(throttle=1, steer=steer * handbrake, handbrake=handbrake)
        world.run(0.2)
        assert np.degrees(np.abs(fleet.slip_angle)).max() < 40
        assert np.degrees(np.abs(fleet.roll)).max() < 5


@pytest.mark.parametrize("hz", [30, 1000])
def test_steering_turns_a_jump(hz):
    world, car = start("arcade", hz=hz)
    car.place((0, 0, 100), (0, 0, 0, 1), (30, 0, 0))
    car.control(steer=1)
    world.run(2.2)
    course = math.atan2(car.velocity[1], car.velocity[0])
    # 25°/s from 0.1 s on, less a little as the key ramps up. The nose lags by 1/12 s.
    assert math.degrees(course) == pytest.approx(25 * 2.1, abs=0.6)
    assert math.degrees(course - car.heading) == pytest.approx(25 / 12, abs=0.6)


@pytest.mark.parametrize("hz", [30, 240])
def test_a_car_thrown_any_way_up_lands_on_its_wheels(hz):
    def share_upright(rate):
        world, draw = hp.World(hp.Ground.flat(), hz=hz), np.random.default_rng(2)
        spec = hp.load_car("arcade").change({"arcade.upright_rate": rate})
        fleet = world.add_cars(spec, [(0, 30 * n) for n in range(24)], collide=False)
        turns = draw.normal(size=(24, 4))
        turns[0] = 1, 0, 0, 0  # just upside down
        fleet.place(
            fleet.position + np.array([0, 0, 5]), turns, (0, 0, 0), draw.normal(0, 3, (24, 3))
        )
        world.run(3)
        return np.mean(np.hypot(fleet.roll, fleet.pitch) < 0.05)

    assert share_upright(3) == 1
    assert share_upright(0) < 0.9


def test_turning_the_drift_off_ends_one_that_is_under_way():
    world, car = drifting("kart")
    car.change({"arcade.drift": False, "arcade.boost_stages": 0})
    car.control(steer=0, handbrake=0)
    world.run(1)
    assert car.drifting == car.boost == 0
    with pytest.raises(hp.InputError, match="drift_wide"):
        car.change({"arcade.drift_wide": 20})
