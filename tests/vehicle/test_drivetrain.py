"""Clutch, gearbox and differentials."""

import numpy as np
import pytest
from driving import (
    NO_AIR,
    NO_ASSISTS,
    RPM,
    cruise,
    every_preset,
    overpowered,
    profile_mesh,
    record,
    run_until,
    start,
)

import hairpin as hp

PEDAL = NO_ASSISTS | {
    "gearbox.mode": "manual",
    "drivetrain.coupling": "clutch",
    "clutch.automatic": None,
}


def driven_rpm(car):
    shares = np.repeat(car.spec.drive_shares / 2, 2)
    spin = shares @ [wheel.spin for wheel in car.wheels]
    return spin * car.spec.gearbox.total_ratio(car.gear) / RPM


@every_preset
@pytest.mark.parametrize("hz", [30, 120, 1000])
def test_b1_a_dropped_clutch_stalls_and_a_fed_one_pulls_away(preset, hz):
    world, car = start(preset, PEDAL, hz=hz)
    idle = car.spec.engine.idle_rpm
    car.control(clutch=1, gear=1, brake=1)
    world.run(1)
    assert car.rpm == pytest.approx(idle)
    car.control(clutch=0)
    revs = record(world, 2, lambda: car.rpm)
    assert car.stalled
    assert revs[-1] < 1e-3
    assert revs.min() >= 0, "an engine never turns backwards"

    car.control(clutch=1, brake=0)
    world.run(2)
    assert not car.stalled
    assert car.rpm == pytest.approx(idle)
    for pedal in np.linspace(1, 0, 30):
        car.control(throttle=0.6, clutch=pedal)
        world.run(0.1)
    world.run(2)
    assert car.speed > 2
    assert car.rpm == pytest.approx(driven_rpm(car), rel=1e-3)


@every_preset
def test_b1_rigid_revs_are_the_wheels_clamped_and_never_stall(preset):
    world, car = start(
        preset, NO_ASSISTS | {"drivetrain.coupling": "rigid", "gearbox.mode": "manual"}
    )
    engine = car.spec.engine
    for controls in (
        {"brake": 1, "gear": 1},
        {"brake": 0, "throttle": 0.7},
        {"brake": 1, "throttle": 0},
    ):
        car.control(**controls)
        revs, wheels = record(world, 3, lambda: (car.rpm, driven_rpm(car))).T
        # The brakes act once more after the driveline, which can part the two by a few rpm.
        assert revs == pytest.approx(np.clip(wheels, engine.idle_rpm, engine.redline_rpm), rel=0.02)
    car.reset(speed=60)
    car.control(gear=1)
    world.run(1)
    assert car.rpm <= engine.redline_rpm * (1 + 1e-9)


@every_preset
def test_an_automatic_clutch_neither_stalls_nor_creeps(preset):
    world, car = start(preset, NO_ASSISTS | {"drivetrain.coupling": "clutch"}, speed=15)
    car.control(brake=1)
    assert record(world, 6, lambda: car.rpm).min() >= car.spec.engine.idle_rpm * (1 - 1e-9)
    car.control(brake=0)
    world.run(5)
    assert car.speed < 1e-4


def test_a_clutch_slips_at_its_torque_limit():
    world, car = start(changes=PEDAL | {"clutch.max_torque": 60}, speed=10)
    car.control(throttle=1, gear=3)
    world.run(1)
    total = sum(wheel.drive_torque for wheel in car.wheels)
    assert total == pytest.approx(60 * car.spec.gearbox.total_ratio(3), rel=1e-9)


@every_preset
def test_b2_kicking_the_clutch_in_a_corner_breaks_the_driven_wheels_loose(preset):
    world, car = start(
        preset, PEDAL, speed=9, ground=hp.Ground.flat(hp.Surface(name="damp", friction=0.5))
    )
    car.control(steer_angle=1 / 35 / car.spec.curvature_per_radian)
    ratios = [car.spec.gearbox.total_ratio(g + 1) for g in range(len(car.spec.gearbox.ratios))]
    revs = np.array(ratios) * 9 / car.spec.driven_radius / RPM
    car.control(gear=1 + int(np.argmax(revs < 0.6 * car.spec.engine.redline_rpm)))
    cruise(world, car, 9, 4)
    driven = [
        w for w, share in zip(car.wheels, np.repeat(car.spec.drive_shares, 2), strict=True) if share
    ]
    assert min(wheel.grip_margin for wheel in driven) > 0
    car.control(clutch=1, throttle=1)
    run_until(world, lambda: car.rpm > 0.99 * car.spec.engine.redline_rpm)
    car.control(clutch=0)
    assert record(world, 0.5, lambda: min(wheel.grip_margin for wheel in driven)).min() < 0


@every_preset
def test_b3_each_upshift_is_where_the_next_gear_pulls_harder_or_at_the_limiter(preset):
    world, car = start(preset)
    spec = car.spec
    car.control(throttle=1)
    gears, revs = record(world, 70, lambda: (car.gear, car.rpm)).T
    assert set(np.diff(gears)) <= {0, 1}
    assert gears[-1] >= len(spec.gearbox.ratios) - 1
    for n in np.flatnonzero(np.diff(gears)):
        gear, rpm = int(gears[n]), revs[n]
        after = rpm * spec.gearbox.ratios[gear] / spec.gearbox.ratios[gear - 1]
        gain = spec.wheel_torque(gear + 1, after) / spec.wheel_torque(gear, rpm)
        at_limiter = rpm > 0.99 * spec.engine.redline_rpm
        # One step's rise in revs moves the two torques apart by well under 1%.
        assert gain == pytest.approx(1, abs=0.01) or (at_limiter and gain < 1)
        assert rpm == pytest.approx(spec.gear_ranges_rpm[gear - 1][1], rel=0.01)


@every_preset
def test_b3_an_automatic_is_not_fooled_by_a_jump_or_by_ice(preset):
    cliff = profile_mesh([(-20, 0), (20, 0), (20.01, -60), (300, -60)])
    world, car = start(preset, NO_ASSISTS, ground=cliff, speed=15)
    car.control(throttle=1)
    run_until(world, lambda: not any(wheel.on_ground for wheel in car.wheels))
    gear = car.gear
    assert set(record(world, 2.5, lambda: car.gear)) == {gear}
    assert car.rpm == pytest.approx(car.spec.engine.redline_rpm, rel=0.01)

    world, car = start(preset, NO_ASSISTS, ground=hp.Ground.flat("ice"))
    car.control(throttle=1)
    world.run(2)
    assert car.gear == 1


def test_an_automatic_shifts_early_on_a_light_throttle_and_kicks_down():
    world, car = start()
    car.control(throttle=0.35)
    gears, revs = record(world, 40, lambda: (car.gear, car.rpm)).T
    assert set(np.diff(gears)) == {0, 1}
    assert revs.max() < 0.55 * car.spec.engine.redline_rpm
    car.control(throttle=1)
    world.run(0.6)
    assert car.gear <= gears[-1] - 2
    assert 0.55 < car.rpm / car.spec.engine.redline_rpm < 0.9


@every_preset
@pytest.mark.parametrize(
    ("surface", "slope", "throttle"),
    [
        ("tarmac", 0.15, 1),
        ("tarmac", 0.2, 0.5),
        ("tarmac", 0.1, 0.5),
        ("grass", 0, 1),
        ("sand", 0, 1),
    ],
)
def test_an_automatic_does_not_hunt_under_load(preset, surface, slope, throttle):
    changes = {"assists.traction": True}
    world, car = start(preset, changes, ground=hp.Ground.flat(surface, slope))
    car.control(throttle=throttle)
    gears = record(world, 40, lambda: car.gear, every=12)
    assert (np.diff(gears) < 0).sum() <= 1, gears[np.flatnonzero(np.diff(gears)) + 1]


@every_preset
@pytest.mark.parametrize("coupling", ["clutch", "rigid"])
def test_a_touch_of_throttle_moves_the_car(preset, coupling):
    world, car = start(preset, {"drivetrain.coupling": coupling})
    car.control(throttle=0.12)
    world.run(20)
    assert car.speed > 0.2


def test_a_shift_leaves_the_wheels_undriven_for_its_shift_time():
    world, car = start(changes={"gearbox.mode": "manual", "clutch.automatic": True}, speed=10)
    car.control(throttle=1)
    world.run(0.3)
    car.shift_up()
    undriven = record(
        world, 1, lambda: car.wheels[2].drive_torque + car.wheels[3].drive_torque == 0
    )
    assert undriven.sum() == round(car.spec.gearbox.shift_time * 120)


def test_an_inefficient_gear_is_left_sooner():
    """With a flat torque curve, second pulls harder once first's efficiency is below 0.9 / 2."""
    fading = [[(3000, 0.9), (7000, 0.3)], 0.9]
    changes = {
        "engine.torque_curve": [(0, 100)],
        "gearbox.ratios": [2, 1],
        "gearbox.efficiency": fading,
    }
    spec = hp.load_car("roadster").change(changes)
    assert spec.gear_ranges_rpm[0][1] == pytest.approx(6000, abs=5)
    assert spec.gear_ranges_rpm[1] == pytest.approx((3000, 7000), abs=5)


def ice_on_the_left():
    vertices = [(x, y, 0.1 * x) for x in (-100, 400) for y in (-60, 0, 60)]
    triangles = [(0, 3, 4), (0, 4, 1), (1, 4, 5), (1, 5, 2)]
    return hp.Ground.mesh(vertices, triangles, ["tarmac", "tarmac", "ice", "ice"])


@every_preset
@pytest.mark.parametrize("kind", ["open", "limited_slip", "locked"])
def test_b4_with_one_wheel_on_ice_only_a_locking_differential_climbs(preset, kind):
    spec = hp.load_car(preset)
    layout = spec.drivetrain.layout.replace("awd", "rwd")
    changes = NO_ASSISTS | {"differential": {"kind": kind}, "drivetrain.layout": layout}
    world, car = start(preset, changes, ground=ice_on_the_left())
    car.control(throttle=0.6, gear=1)
    world.run(3)
    left, right = car.wheels[:2] if layout == "fwd" else car.wheels[-2:]
    if kind == "open":
        assert left.slip_ratio > 3
        assert car.position[0] < 0.5
    else:
        assert car.position[0] > 1
    if kind == "locked":
        assert left.spin == pytest.approx(right.spin, rel=1e-6)


@pytest.mark.parametrize("preset", ["roadster", "rally", "drift", "formula", "kart", "arcade"])
def test_b4_the_presets_with_locking_differentials_climb_as_shipped(preset):
    world, car = start(preset, ground=ice_on_the_left())
    car.control(throttle=0.6)
    world.run(3)
    assert car.position[0] > 1


def test_differentials_share_the_torque_as_set():
    changes = {
        "drivetrain.layout": "awd",
        "drivetrain.front_share": 0.3,
        "drivetrain.centre.kind": "open",
        "axles.1.differential": {"kind": "limited_slip", "preload": 20, "power_lock": 0.1},
    }
    world, car = start(changes=NO_ASSISTS | changes, speed=5)
    car.control(throttle=0.3, steer_angle=0.3, gear=2)
    world.run(1.5)
    front, rear = np.reshape([wheel.drive_torque for wheel in car.wheels], (2, 2))
    assert front.sum() / (front.sum() + rear.sum()) == pytest.approx(0.3, rel=1e-9)
    assert front[0] == pytest.approx(front[1], rel=1e-9)
    assert rear[0] - rear[1] == pytest.approx(20 + 0.1 * rear.sum(), rel=0.01)


@every_preset
def test_b5_the_driven_end_lets_go_first_and_all_wheel_drive_launches_best(preset):
    spec = hp.load_car(preset)
    turning, launched = {}, {}
    for layout in ("fwd", "rwd", "awd"):
        changes = overpowered(preset) | {"drivetrain.layout": layout}
        changes |= {"differential.kind": "locked", "drivetrain.centre.kind": "locked"}
        world, car = start(preset, changes, ground=hp.Ground.flat("gravel"))
        car.control(throttle=1)
        world.run(1)
        launched[layout] = car.speed

        world, car = start(preset, changes, ground=hp.Ground.flat("snow"), speed=6)
        car.control(steer_angle=1 / 25 / spec.curvature_per_radian)
        world.run(1)
        car.control(throttle=1)
        turning[layout] = record(world, 1, lambda car=car: car.yaw_rate / car.speed)
    assert turning["fwd"][-1] < 0.7 / 25
    assert turning["rwd"].max() > 1.5 / 25
    assert launched["awd"] > max(launched["fwd"], launched["rwd"])


@every_preset
def test_b6_top_speed_in_reverse_is_the_limiters(preset):
    """With no air, only the slip that rolling resistance needs is lost: under 0.5%."""
    world, car = start(preset, NO_AIR)
    car.control(throttle=1, gear=-1)
    world.run(30)
    spec = car.spec
    expected = spec.engine.redline_rpm * RPM * spec.driven_radius / spec.gearbox.total_ratio(-1)
    assert car.local_velocity[0] == pytest.approx(expected, rel=0.005)


def test_an_electric_motor_is_just_another_curve():
    """From rest, a = T·ratio/r over the mass with the spinning parts' share."""
    motor = {
        "torque_curve": [(0, 150), (5000, 150), (15000, 50)],
        "idle_rpm": 0,
        "redline_rpm": 15000,
    }
    changes = {"engine": motor | {"inertia": 0.04}, "drivetrain.coupling": "rigid"}
    changes |= {"gearbox": {"ratios": [1], "final_drive": 9, "efficiency": 1, "reverse": 1}}
    world, car = start(changes=changes | NO_AIR | {"tyres.rolling_resistance": 0})
    world.run(1)
    assert car.rpm < 1e-9
    car.control(throttle=1)
    world.run(2)
    mass = 1150 + (4 * 1.0 + 0.04 * 9**2) / 0.3**2
    assert car.speed == pytest.approx(2 * 150 * 9 / 0.3 / mass, rel=0.01)


def test_a_script_can_drive_brake_and_steer_single_wheels():
    world, car = start(changes=NO_AIR | {"tyres.rolling_resistance": 0})
    car.control(gear=0)
    for wheel in car.wheels:
        wheel.control(torque=100, steer_angle=0.3)
    world.run(2)
    assert car.speed == pytest.approx(2 * 400 / 0.3 / (1150 + 4 / 0.3**2), rel=0.01)
    assert np.arctan2(*car.velocity[1::-1]) == pytest.approx(0.3, abs=0.01), "it moves like a crab"
    for wheel in car.wheels:
        wheel.release()
    car.wheels[1].control(brake_torque=200)
    world.run(0.5)
    assert [wheel.brake_torque for wheel in car.wheels] == pytest.approx([0, -200, 0, 0])
    assert car.wheels[3].steer_angle == 0


def test_steering_the_rear_axle_too_halves_the_turning_circle():
    """At a crawl the path's curvature is (tan front - tan rear) / wheelbase."""
    world, car = start(changes={"axles.1.steer": -1, "differential.kind": "open"}, speed=2)
    car.control(steer_angle=0.1, gear=0)
    world.run(2)
    assert car.yaw_rate / car.speed == pytest.approx(2 * np.tan(0.1) / car.spec.wheelbase, rel=0.01)
