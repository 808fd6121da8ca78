"""Cornering against a 29-state multi-body model of a BMW 320i, built from its parameters alone."""

import csv

import numpy as np
import pytest
from driving import G, cruise, record

import hairpin as hp

RADIUS, CLEARANCE, LENGTH, TYRE_RATE = 0.344, 0.2, 0.5, 158_294


def axle(position, track, load, spring, damper, roll_stiffness, steer):
    """These tyres are rigid, so the springs and bars take on the model's tyres in series."""
    stiffness = 1 / (1 / spring + 1 / TYRE_RATE)
    suspension = {
        "length": LENGTH,
        "travel": 0.45,
        "mount_above_floor": RADIUS + LENGTH - load / stiffness - CLEARANCE,
        "stiffness": stiffness,
        "bump_damping": damper,
        "rebound_damping": damper,
        "anti_roll": roll_stiffness / track**2 - stiffness / 2,
    }
    return {"position": position, "track": track, "steer": steer, "suspension": suspension}


def bmw():
    return hp.CarSpec(
        body={
            "mass": 1093.3,
            "length": 4.508,
            "width": 1.61,
            "centre_above_floor": 0.5749 - CLEARANCE,
            "roll_inertia": 207.3 + 30.67 + 29.67,
            "pitch_inertia": 1565.8,
            "yaw_inertia": 1791.6,
        },
        aero={"drag_area": 0},
        wheels={"radius": RADIUS, "inertia": 1.7},
        steering={"ackermann": 0, "rate_deg_per_s": 20},  # 2° in the reference's 0.1 s
        tyres={
            "forward": {
                "friction": 1.1739,
                "stiffness": 11.577,
                "shape": 1.6411,
                "curvature": 0.464,
            },
            "lateral": {
                "friction": 1.0489,
                "stiffness": 15.472,
                "shape": 1.3507,
                "curvature": -0.0075,
            },
            "load_sensitivity": 0,
            "lateral_slip_sensitivity": 0,
            "rolling_resistance": 0,
        },
        axles=[
            axle(1.172, 1.3868, 2926, 24_453, 1786, 25_361, steer=1),
            axle(1.172 - 2.5789, 1.364, 2437, 19_636, 1649, 18_309, steer=0),
        ],
    )


def reference(shared, test, *columns):
    with (shared / "data" / "cars" / "bmw320i_cornering.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["tyre_set"] == "no_camber"]
    return np.array([[row[c] for c in columns] for row in rows if row["test"] == test], float)


def straight_at(speed, hz):
    world = hp.World(hp.Ground.flat(), hz=hz)
    car = world.add_car(bmw(), speed=speed)
    car.control(gear=3)
    cruise(world, car, speed, 4)
    return world, car


def test_steady_yaw_rate_is_within_5_percent_up_to_0_7_g(shared):
    columns = "target_speed_mps", "steer_deg", "lat_accel_mps2", "yaw_rate_degps", "roll_deg"
    rows = [row for row in reference(shared, "steady", *columns) if row[2] <= 0.7 * G]
    assert len(rows) == 12

    for speed, steer, _, yaw_rate, roll in rows:
        world, car = straight_at(speed, 120)
        car.control(steer_angle=np.radians(steer))
        cruise(world, car, speed, 12)

        # The model's tyres combine their slips another way, and its axles give sideways.
        assert np.degrees(car.yaw_rate) == pytest.approx(yaw_rate, rel=0.05)
        assert np.degrees(car.roll) == pytest.approx(-roll, rel=0.1)


def rise_time(time, yaw_rate):
    after = np.argmax(yaw_rate >= 0.9 * yaw_rate[-1])
    around = slice(after - 1, after + 1)
    return np.interp(0.9 * yaw_rate[-1], yaw_rate[around], time[around])


@pytest.mark.parametrize("hz", [60, 120, 1000])
def test_a_step_steer_rises_in_the_same_time_within_0_05_s(shared, hz):
    expected = reference(shared, "step", "time_s", "yaw_rate_degps").T
    world, car = straight_at(20, hz)
    start = world.time

    @world.on_step
    def hold_speed(world, dt):
        car.control(throttle=0.2 + 0.5 * (20 - car.speed))

    car.control(steer_angle=np.radians(2))
    time, yaw_rate = record(world, 3, lambda: (world.time - start, np.degrees(car.yaw_rate))).T

    assert rise_time(time, yaw_rate) == pytest.approx(rise_time(*expected), abs=0.05)
    assert yaw_rate[-1] == pytest.approx(expected[1, -1], rel=0.05)
