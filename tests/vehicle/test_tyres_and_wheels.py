"""Combined slip, scripted tyres, round wheels, and rough ground."""

import numpy as np
import pytest
from driving import (
    NO_AIR,
    NO_ASSISTS,
    cruise,
    every_preset,
    overpowered,
    profile_mesh,
    record,
    start,
)

import hairpin as hp
from hairpin.api.world import stepper


def spin_in_a_corner(preset):
    """Each driven wheel's forces over its peak force, as the throttle opens in a corner."""
    world, car = start(preset, overpowered(preset), speed=7)
    car.control(steer_angle=1 / 30 / car.spec.curvature_per_radian)
    world.run(1)
    wheel = car.wheels[2 * int(np.argmax(car.spec.drive_shares))]

    def read():
        forward = wheel.forward_force / (wheel.forward_friction * wheel.load + 1e-9)
        lateral = wheel.lateral_force / (wheel.lateral_friction * wheel.load + 1e-9)
        return forward, lateral, wheel.slip_ratio, wheel.slip_angle, wheel.grip_margin

    car.control(throttle=1)
    return record(world, 1.5, read).T


@every_preset
def test_b7_a_spinning_tyre_loses_sideways_grip_along_the_ellipse(preset):
    forward, lateral, slip_ratio, slip_angle, margin = spin_in_a_corner(preset)
    assert np.hypot(forward, lateral).max() <= 1 + 1e-9
    assert np.hypot(forward, lateral).max() > 0.98
    # Well past the peak, the force opposes the sliding: its parts are as slip ratio to tan α.
    sliding = margin < -0.8
    assert sliding.sum() > 20
    direction = np.arctan2(-np.tan(slip_angle), slip_ratio)[sliding]
    assert np.median(abs(np.arctan2(lateral, forward)[sliding] - direction)) < 0.03


@every_preset
def test_b7_more_solver_rounds_add_no_grip(preset, monkeypatch):
    usual = spin_in_a_corner(preset)
    monkeypatch.setattr(stepper, "solver_rounds", lambda dt: 20)
    thorough = spin_in_a_corner(preset)
    assert not np.array_equal(usual, thorough)
    assert np.hypot(*thorough[:2]).max() <= 1 + 1e-9
    assert np.hypot(*thorough[:2]).mean() == pytest.approx(np.hypot(*usual[:2]).mean(), rel=0.02)


def roll_over(preset, profile, rays, speed=0.5):
    """Push a car slowly along, and note its front hub's place and its own upward speed."""
    changes = NO_AIR | {"wheels.rays": rays}
    first = hp.load_car(preset).axles[0].position
    ground = profile_mesh([(-30, 0), *profile])
    world, car = start(
        preset, changes, ground=ground, position=(-first - 0.8, 0), speed=speed, hz=240
    )
    car.control(gear=0)

    @world.on_step
    def tow(world, dt):
        car.add_force(((speed - car.velocity[0]) * car.spec.body.mass * 60, 0, 0))

    wheel = car.wheels[0]
    return car, record(world, 1.4 / speed, lambda: (*wheel.hub[::2], car.velocity[2], wheel.load)).T


@every_preset
@pytest.mark.parametrize("rays", [1, 5])
def test_b8_a_wheel_sinks_into_a_gap_by_the_circles_geometry(preset, rays):
    gap = [(-0.05, 0), (-0.05, -1), (0.05, -1), (0.05, 0), (30, 0)]
    car, (_, z, _, _) = roll_over(preset, gap, rays)
    radius = car.spec.wheel_radii[0]
    # The scenario allows 5 mm, which is about the whole sinking, so this asks for 1 mm.
    assert z.min() == pytest.approx(np.sqrt(radius**2 - 0.05**2), abs=1e-3)


@every_preset
@pytest.mark.parametrize("rays", [1, 5])
def test_b8_a_wheel_climbs_a_step_like_a_disc_with_no_launch(preset, rays):
    car, (x, z, rising, load) = roll_over(preset, [(0, 0), (0, 0.1), (30, 0.1)], rays)
    radius = car.spec.wheel_radii[0]
    on_corner = 0.1 + np.sqrt(np.maximum(radius**2 - np.minimum(x, 0) ** 2, 0))
    assert x[-1] > 0.3
    assert z == pytest.approx(
        np.where(x > -radius, np.maximum(radius, on_corner), radius), abs=5e-3
    )
    assert rising.max() < 0.6  # that would lift it by 2 cm
    assert load[x > 0].min() > 0


@every_preset
@pytest.mark.parametrize("hz", [60, 120, 500])
def test_b8_a_step_taken_at_speed_does_not_launch_the_car(preset, hz):
    """An undamped spring would overshoot a 10 cm step by another 10 cm."""
    step = profile_mesh([(-50, 0), (6, 0), (6, 0.1), (400, 0.1)])
    for speed in (4, 10, 20):
        world, car = start(preset, ground=step, speed=speed, hz=hz)
        before = car.position[2]
        assert record(world, 3, lambda car=car: car.position[2], every=2).max() < before + 0.2


def test_the_side_of_a_wide_wheel_rides_a_kerb_that_its_middle_misses():
    edge = 0.75 + 0.05
    vertices = [
        (x, y, z) for x in (-20, 20) for y, z in ((-9, 0), (edge, 0), (edge, 0.04), (9, 0.04))
    ]
    ground = hp.Ground.mesh(
        vertices, [t for n in range(3) for t in ((n, n + 4, n + 5), (n, n + 5, n + 1))]
    )
    for rays, lift in ((1, 0), (5, 0.04)):
        world, car = start(changes={"wheels.rays": rays}, ground=ground)
        world.run(3)
        assert car.wheels[0].hub[2] == pytest.approx(0.3 + lift, abs=4e-3)  # roll tilts the tread


def test_rays_make_no_difference_on_a_plane():
    ends = []
    for rays in (1, 8):
        world, car = start(changes={"wheels.rays": rays}, speed=15)
        car.control(steer=0.5, throttle=0.5)
        world.run(3)
        ends.append(car.position)
    assert np.array_equal(*ends)


def test_rough_ground_shakes_the_car_the_same_way_every_time():
    def shaking(surface):
        world, car = start(ground=hp.Ground.flat(surface), speed=15)
        car.control(throttle=0.3)
        world.run(1)
        return record(world, 2, lambda: car.acceleration[2])

    assert np.array_equal(shaking("gravel"), shaking("gravel"))
    assert shaking("gravel").std() > 0.2 > 4 * shaking("tarmac").std()


@every_preset
@pytest.mark.parametrize("hz", [60, 500])
def test_b10_a_students_own_tyre_corners_like_the_built_in_one(preset, hz):
    stiffness = 8.0  # grip for each radian; an explicit force can't be much stiffer at 60 Hz

    def radius(own):
        changes = NO_ASSISTS | NO_AIR | {"tyres.load_sensitivity": 0, "axles.*.grip": 1}
        changes |= {"tyres.lateral_slip_sensitivity": 0, "tyres.lateral_grip": 0 if own else 1}
        changes["tyres.lateral"] = lambda slip: min(stiffness * slip, 1.0)
        world, car = start(preset, changes, hz=hz, speed=20)
        car.control(steer_angle=1 / 130 / car.spec.curvature_per_radian)

        def grip(world, dt):
            for wheel in car.wheels:
                load, used = wheel.load, wheel.forward_force
                spare = max((wheel.friction * load) ** 2 - used**2, 0) ** 0.5
                wheel.add_force(
                    lateral=min(max(-wheel.slip_angle * stiffness * load, -spare), spare)
                )

        if own:
            world.on_step(grip)
        cruise(world, car, 20, 3)
        return car.speed / car.yaw_rate

    assert radius(own=True) == pytest.approx(radius(own=False), rel=0.05)
