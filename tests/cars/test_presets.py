"""What the presets promise, beyond the scenarios that every car must pass."""

import numpy as np
import pytest
from driving import every_preset, record, rough_top_speed, start

import hairpin as hp


def drift_angle(car):
    """In degrees, positive with the tail out in a left turn, and beyond 90 after a spin."""
    forward, sideways, _ = car.local_velocity
    return np.degrees(np.arctan2(-sideways, forward)) if car.speed > 3 else 0.0


@every_preset
def test_it_stands_level_in_the_middle_of_its_travel_and_clear_of_the_ground(preset):
    _, car = start(preset)
    spec = car.spec

    assert abs(np.degrees(car.pitch)) < 0.2
    for wheel in car.wheels:
        travel = spec.axles[wheel.index // 2].suspension.travel
        assert 0.2 < wheel.compression / travel < 0.6
        assert spec.ride_height > travel - wheel.compression  # the stops come before the floor


@every_preset
def test_its_brakes_can_lock_every_wheel(preset):
    speed = 0.8 * rough_top_speed(hp.load_car(preset))
    world, car = start(preset, {"assists.abs": False}, speed=speed)
    car.control(brake=1)
    world.run(1)
    assert [wheel.slip_ratio for wheel in car.wheels] == pytest.approx([-1] * len(car.wheels))


@every_preset
def test_it_slides_before_it_rolls_in_a_slalom(preset):
    world, car = start(preset, {"assists.stability": False}, speed=28)
    for side in (1, -1, 1, -1):
        car.control(steer=side, throttle=0.5)
        assert np.degrees(np.abs(record(world, 1, lambda: car.roll, every=6))).max() < 6


@pytest.mark.parametrize("hz", [60, 500])
def test_b9_a_simple_controller_holds_the_drift_car_in_a_slide(hz):
    world, car = start("drift", hz=hz, speed=15)
    car.control(throttle=0.85)
    angles = [0.0]

    @world.on_step
    def counter_steer(world, dt):
        angles.append(drift_angle(car))
        angle, growth = angles[-1], (angles[-1] - angles[-2]) / dt
        # Point the wheels along the path, and further if the slide is too wide or is widening.
        car.control(steer_angle=np.radians(6 - angle - 0.5 * (angle - 35) - 0.1 * growth))

    world.run(13)

    held = angles[-10 * hz :]
    assert 25 < min(held) <= max(held) < 45
    assert car.speed > 12


def arcade_turn(speed, throttle, tap):
    """Hold the left key, perhaps with a tap of the handbrake. Returns the widest drift too."""
    world, car = start("arcade", speed=speed)
    car.control(steer=1, throttle=throttle)
    world.run(0.4)
    car.control(handbrake=1)
    world.run(tap)
    car.control(handbrake=0)
    return world, car, record(world, 1.5, lambda: drift_angle(car), every=6).max()


@pytest.mark.parametrize("throttle", [0, 1])
@pytest.mark.parametrize("speed", [20, 30, 45])
def test_arcade_drifts_at_a_touch_of_the_handbrake_and_straightens_by_itself(speed, throttle):
    assert arcade_turn(speed, throttle, tap=0)[2] < 5

    world, car, widest = arcade_turn(speed, throttle, tap=0.3)
    assert 15 < widest < 50

    car.control(steer=0, throttle=1)
    world.run(1.5)
    assert abs(drift_angle(car)) < 1
    assert abs(car.yaw_rate) < 0.05


@pytest.mark.parametrize("surface", ["tarmac", "gravel"])
def test_arcade_forgives_mashing_the_keys(surface):
    world, keys = hp.World(hp.Ground.flat(surface)), np.random.default_rng(1)
    places = [(0, 100 * n) for n in range(40)]
    fleet = world.add_cars(hp.load_car("arcade"), places, speed=30, collide=False)
    for _ in range(60):
        throttle = keys.random(40) < 0.7
        brake = ~throttle & (keys.random(40) < 0.5)
        fleet.control(steer=keys.integers(-1, 2, 40), throttle=throttle, brake=brake)
        world.run(0.4)
        assert np.degrees(np.abs(fleet.roll)).max() < 5
        assert max(abs(drift_angle(car)) for car in fleet) < 45
