"""A car behaves the same whatever the timestep. The tolerances are those of the scenarios."""

import numpy as np
import pytest
from driving import (
    NO_AIR,
    NO_ASSISTS,
    PRESETS,
    cruise,
    every_preset,
    overpowered,
    profile_mesh,
    record,
    rough_top_speed,
    run_until,
    spread,
    start,
    time_to_reach,
)

import hairpin as hp

RATES = (30, 60, 120, 500, 2000)
TRACTION = {"assists.traction": True}


def target_speed(preset):
    top = rough_top_speed(hp.load_car(preset))
    return 100 / 3.6 if top > 105 / 3.6 else 0.8 * top


def launch(preset, hz):
    world, car = start(preset, TRACTION, hz=hz)
    car.control(throttle=1)
    return time_to_reach(world, car, target_speed(preset))


def stop(preset, hz, changes=None):
    world, car = start(preset, TRACTION | (changes or {}), hz=hz, speed=target_speed(preset))
    car.control(brake=1)
    run_until(world, lambda: car.local_velocity[0] < 0.05)
    return car.position[0]


def stop_the_other_way(preset, hz):
    """With ABS if the preset has none, and without if it has."""
    return stop(preset, hz, {"assists.abs": not hp.load_car(preset).assists.abs})


def circle(preset, hz):
    world, car = start(preset, TRACTION, hz=hz, speed=12)
    car.control(steer_angle=1 / 35 / car.spec.curvature_per_radian)
    cruise(world, car, 12, 10)
    return car.speed / car.yaw_rate


@every_preset
@pytest.mark.parametrize("manoeuvre", [launch, stop, stop_the_other_way, circle])
def test_a3_results_hardly_depend_on_the_rate(preset, manoeuvre):
    results = [manoeuvre(preset, hz) for hz in RATES]
    assert spread(results[1:]) <= (0.01 if preset == "roadster" else 0.02), results
    assert spread(results) <= 0.04, results


@pytest.mark.parametrize("hz", [30, 120, 500])
def test_a_cornering_tyre_reaches_its_peak_at_any_rate(hz):
    """Wind the steering on through the peak. Rolling resistance takes under 0.1% of the grip."""
    world, car = start(changes=NO_ASSISTS | {"axles.1.grip": 1.3}, hz=hz, speed=15)
    wheel, used = car.wheels[1], []
    for angle in np.linspace(0.08, 0.3, 40):
        car.control(steer_angle=angle)
        cruise(world, car, 15, 0.2)
        used.append(wheel.lateral_force / (wheel.friction * wheel.load))
    assert max(used) == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize("smooth", [False, True])
def test_a_loop_taken_on_the_end_stops_costs_little_speed(smooth):
    """v² = v₀² - 4·g·R at the top. Rolling resistance under 6 g takes 4% of that speed, and the
    blows of 90 facets up to 6% more. At lower rates the floor scrapes, as docs/world.md says."""
    turn = np.linspace(0, 1.2 * np.pi, 109)
    profile = [(-40, 0), *zip(10 * np.sin(turn), 10 - 10 * np.cos(turn), strict=True)]
    loop, tops, rates = profile_mesh(profile, smooth=smooth), [], (60, 120, 500)
    for hz in rates:
        world, car = start(changes=NO_AIR, ground=loop, position=(-15, 0), speed=30, hz=hz)
        car.control(gear=0)
        run_until(world, lambda car=car: car.velocity[0] < 0 and car.velocity[2] < 0, limit=3)
        tops.append(car.speed)
    assert tops == pytest.approx([np.sqrt(30**2 - 4 * 9.81 * 9.6)] * len(rates), rel=0.12)
    assert spread(tops) < 0.02


@every_preset
def test_a_car_driven_straight_pulls_to_neither_side_even_in_wheelspin(preset):
    world, car = start(preset, overpowered(preset))
    for controls in ({"throttle": 1}, {"throttle": 0, "handbrake": 1}):
        car.control(**controls)
        world.run(5)
    assert (car.position[1], car.heading) == (0, 0)


@pytest.mark.parametrize(
    "preset", [name for name in PRESETS if hp.load_car(name).drivetrain.layout == "rwd"]
)
def test_a4_a_power_slide_turns_the_car_as_far_at_any_rate(preset):
    angles = []
    for hz in RATES[1:]:
        world, car = start(preset, overpowered(preset), hz=hz, speed=10)
        car.control(throttle=1, steer_angle=0.15, gear=1)
        rows = record(world, 2, lambda car=car: (car.yaw_rate, car.wheels[-1].grip_margin))
        assert rows[:, 1].min() < -0.5, "the tyres must really slide"
        angles.append(rows[:, 0].sum() / hz)
    assert spread(angles) <= 0.06, np.degrees(angles)


@every_preset
def test_a17_steering_follows_the_speed_curve(preset):
    steering = hp.load_car(preset).steering
    for speed in (0, 5, 12, 20, 30, 55):
        changes = NO_ASSISTS | {
            "tyres.lateral_grip": 0,
            "tyres.forward_grip": 0,
            "aero.air_density": 0,
        }
        world, car = start(preset, changes, speed=speed)
        car.control(steer=1, gear=0)
        world.run(3)
        kmh, shares = np.transpose(steering.speed_curve)
        expected = np.radians(steering.max_angle_deg) * np.interp(speed * 3.6, kmh, shares)
        mean = (car.wheels[0].steer_angle + car.wheels[1].steer_angle) / 2
        assert mean == pytest.approx(expected, rel=1e-4)  # the speed itself holds that well


@every_preset
def test_a17_a_tap_of_the_steering_ramps_in_the_same_time(preset):
    angles = []
    for hz in (60, 500):
        world, car = start(preset, hz=hz)
        car.control(steer=1)
        world.run(0.05)
        angles.append(car.steer_angle)
    assert angles[0] == pytest.approx(angles[1], rel=1e-9)
    assert 0 < angles[0] <= np.radians(car.spec.steering.rate_deg_per_s) * 0.05 * (1 + 1e-9)


def test_ackermann_wheels_roll_round_one_point():
    """cot(outer) - cot(inner) = track / wheelbase, exactly."""
    for angle in (0.5, -0.3):
        world, car = start()
        car.control(steer_angle=angle)
        world.run(1)
        left, right = (wheel.steer_angle for wheel in car.wheels[:2])
        expected = car.spec.axles[0].track / car.spec.wheelbase
        assert 1 / np.tan(right) - 1 / np.tan(left) == pytest.approx(expected, rel=1e-9)


def test_the_rate_can_change_while_a_car_drives():
    """The stored impulses are rescaled, so loads carry on with no jolt."""
    world, car = start(speed=15)
    car.control(steer_angle=0.05, throttle=0.2)
    world.run(3)
    before = [wheel.load for wheel in car.wheels]
    world.hz = 1000
    world.step()
    after = [wheel.load for wheel in car.wheels]
    assert after == pytest.approx(before, rel=0.01)
    assert world.time == pytest.approx(3.001)
