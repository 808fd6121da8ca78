"""Each driving aid does its job."""

import numpy as np
import pytest
from driving import NO_ASSISTS, every_preset, overpowered, record, run_until, start

import hairpin as hp


@every_preset
def test_b11_abs_steers_and_stops_no_longer(preset):
    def stop(has_abs, steer):
        world, car = start(preset, NO_ASSISTS | {"assists.abs": has_abs}, speed=22)
        car.control(brake=1)
        world.run(0.3)
        car.control(steer=steer)
        run_until(world, lambda: car.speed < 0.5)
        return car.distance, car.position[1]

    assert stop(True, 0)[0] < stop(False, 0)[0]
    (with_abs, aside), (locked, locked_aside) = stop(True, 0.5), stop(False, 0.5)
    assert with_abs <= locked
    assert aside > 0.5 + 2 * abs(locked_aside)


@every_preset
def test_b11_traction_control_holds_the_slip_near_the_peak(preset):
    def launch(traction):
        spec = hp.load_car(preset)
        changes = overpowered(preset) | {"assists.traction": traction}
        world, car = start(preset, changes, ground=hp.Ground.flat("gravel"))
        shares = np.repeat(spec.drive_shares / 2, 2)
        car.control(throttle=1, gear=1)
        run_until(world, lambda: car.speed > 1)
        slips = record(world, 0.3, lambda: shares @ [wheel.slip_ratio for wheel in car.wheels])
        return np.median(slips) / (
            spec.tyres.peak_slip_ratio * hp.SURFACES["gravel"].peak_slip_scale
        )

    assert launch(False) > 2
    assert launch(True) == pytest.approx(1, abs=0.2)


def worst_slide(changes, speed=30):
    """A swerve one way and back, with the throttle shut, in a car whose tail is loose."""
    world, car = start(changes=NO_ASSISTS | {"axles.1.grip": 0.9} | changes, speed=speed)
    worst = 0.0
    for steer, seconds in ((1, 0.7), (-1, 0.9), (0, 2.5)):
        car.control(steer=steer)
        worst = max(worst, abs(record(world, seconds, lambda: car.slip_angle)).max())
    return np.degrees(worst)


def test_stability_control_and_counter_steer_each_stop_a_spin():
    assert worst_slide({}) > 45
    assert worst_slide({"assists.stability": True}) < 15
    assert worst_slide({"assists.counter_steer": 1.5}) < 25


def test_the_aids_leave_gentle_driving_alone():
    ends = []
    aids = {"assists.abs": True, "assists.traction": True, "assists.stability": True}
    for changes in (NO_ASSISTS, aids | {"assists.counter_steer": 1}):
        world, car = start(changes=changes, speed=20)
        for controls in ({"throttle": 0.3, "steer": 0.1}, {"throttle": 0, "brake": 0.15}):
            car.control(gear=2, **controls)
            world.run(3)
        ends.append(car.position)
    assert ends[0] == pytest.approx(ends[1], abs=1e-6)


def test_smoothing_turns_key_presses_into_ramps():
    world, car = start(changes={"assists.smoothing": 0.8})
    car.control(steer=1, brake=1)
    world.run(0.2)
    assert car.brake == pytest.approx(0.5)
    assert car.steer_angle == pytest.approx(0.25 * np.radians(35))
    car.control(steer=0, brake=0)
    world.run(0.1)  # letting go is twice as quick
    assert (car.brake, car.steer_angle) == pytest.approx((0, 0), abs=1e-9)
