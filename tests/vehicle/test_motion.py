"""Speed, braking, weight transfer and grip, against their formulas."""

import numpy as np
import pytest
from driving import (
    NO_AIR,
    NO_ASSISTS,
    PRESETS,
    RPM,
    G,
    cruise,
    every_preset,
    grid_mesh,
    hills,
    record,
    run_until,
    start,
)
from scipy.optimize import brentq
from scipy.spatial.transform import Rotation

import hairpin as hp


def flat_out(preset, changes=None, gear="auto"):
    world, car = start(preset, changes, speed=15)
    car.control(throttle=1, gear=gear)
    world.run(400)
    return car


@every_preset
def test_a6_at_top_speed_drive_force_equals_drag_plus_rolling_resistance(preset):
    car = flat_out(preset)
    spec, radii = car.spec, np.repeat(car.spec.wheel_radii, 2)
    drive = sum(wheel.drive_torque / r for wheel, r in zip(car.wheels, radii, strict=True))
    downforce = 0.6 * sum(axle.downforce_area for axle in spec.axles) * car.speed**2
    rolling = spec.tyres.rolling_resistance * (spec.body.mass * G + downforce)
    assert drive == pytest.approx(0.6 * spec.aero.drag_area * car.speed**2 + rolling, rel=0.01)


@every_preset
@pytest.mark.parametrize("more_drag", [3, 5])
def test_a6_more_drag_lowers_the_top_speed_as_the_equation_says(preset, more_drag):
    """The engine's force, at the revs that the measured wheel slip gives, meets the drag."""
    drag_area = more_drag * hp.load_car(preset).aero.drag_area
    car = flat_out(preset, {"aero.drag_area": drag_area})
    spec, rpm_per_speed = car.spec, car.rpm / car.speed
    downforce = 0.6 * sum(axle.downforce_area for axle in spec.axles)

    def surplus(speed):
        drive = spec.wheel_torque(car.gear, rpm_per_speed * speed) / spec.driven_radius
        rolling = spec.tyres.rolling_resistance * (spec.body.mass * G + downforce * speed**2)
        return drive - rolling - 0.6 * drag_area * speed**2

    limited = spec.engine.redline_rpm / rpm_per_speed
    assert car.speed == pytest.approx(min(brentq(surplus, 5, 200), limited), rel=0.01)


def test_a6_nothing_clamps_the_speed():
    world, car = start(changes=NO_AIR | {"tyres.rolling_resistance": 0}, speed=400)
    car.control(gear=0)
    world.run(2)
    assert car.speed == pytest.approx(400, rel=1e-6)


@every_preset
def test_downforce_loads_each_axle_by_its_own_area(preset):
    """With no drag or rolling resistance nothing else moves load. Rake shifts under 1% of it."""
    changes = {"aero.drag_area": 0, "tyres.rolling_resistance": 0, "axles.*.downforce_area": 0}
    area = hp.load_car(preset).body.mass / 2000
    world, car = start(preset, changes | {"axles.0.downforce_area": area}, speed=30)
    car.control(gear=0)
    world.run(5)
    added = sum(wheel.load for wheel in car.wheels) - car.spec.body.mass * G
    assert added == pytest.approx(0.6 * area * 30**2, rel=0.01)
    assert 2 * car.wheels[0].load > car.spec.axle_loads[0] + 0.7 * added


@pytest.mark.parametrize("preset", [p for p in PRESETS if len(hp.load_car(p).axles) == 2])
def test_a7_braking_and_cornering_move_the_load(preset):
    """The formulas are for a rigid car. A sprung one leans, which the scenario's 8% allows for."""
    world, car = start(preset, NO_AIR | NO_ASSISTS, speed=28)
    spec, front = car.spec, car.wheels[0].load + car.wheels[1].load
    mass, height = spec.body.mass, spec.centre_height
    car.control(gear=0, brake=0.4 * mass * G * spec.wheels.radius / spec.brakes.max_torque)
    world.run(3)
    moved = car.wheels[0].load + car.wheels[1].load - front
    assert moved == pytest.approx(-mass * car.acceleration[0] * height / spec.wheelbase, rel=0.08)

    world, car = start(preset, NO_AIR | NO_ASSISTS, speed=12)
    car.control(steer_angle=spec.wheelbase / 35)
    cruise(world, car, 12, 8)
    loads = np.reshape([wheel.load for wheel in car.wheels], (2, 2))
    moment = (loads[:, 1] - loads[:, 0]) / 2 @ [axle.track for axle in spec.axles]
    assert moment == pytest.approx(mass * car.speed * car.yaw_rate * height, rel=0.08)


@every_preset
@pytest.mark.parametrize("speed", [20, -8])
@pytest.mark.parametrize("pedals", [{"brake": 1}, {"brake": 0.3}, {"handbrake": 1}], ids=str)
def test_a8_brakes_stop_the_car_and_never_spin_a_wheel_backwards(preset, speed, pedals):
    """A stopped car rocks back on its springs, which may turn a free wheel a little."""
    world, car = start(preset, speed=speed)
    car.control(**pedals)
    braked = car.wheels if "brake" in pedals else car.wheels[-2:]
    spins = record(world, 4, lambda: [wheel.spin for wheel in braked])
    assert (spins * np.sign(speed)).min() > -1e-9 or pedals != {"brake": 1}
    world.run(25)
    stopped = car.position
    world.run(5)
    assert np.linalg.norm(car.position - stopped) < 1e-4


@every_preset
@pytest.mark.parametrize("hz", [60, 120, 500])
def test_a9_locked_wheels_slide_straight_on_whatever_the_steering(preset, hz):
    """Friction is the curve's at a slip of 1. Load sensitivity, which changes it, is off."""
    changes = NO_AIR | NO_ASSISTS | {"tyres.load_sensitivity": 0, "axles.*.grip": 1}
    changes["brakes.max_torque"] = 4 * hp.load_car(preset).brakes.max_torque
    world, car = start(preset, changes, hz=hz, speed=26)
    car.control(brake=1, gear=0)
    run_until(world, lambda: car.speed <= 25)
    assert max(abs(wheel.spin) for wheel in car.wheels) < 1e-9
    began, speed = car.position, car.speed
    car.control(steer=1)
    run_until(world, lambda: car.speed < 0.3)
    slid = car.position - began
    friction = car.spec.tyres.forward.grip(1.0) * car.spec.tyres.forward_grip
    assert slid[0] == pytest.approx(speed**2 / (2 * friction * G), rel=0.03)
    assert abs(slid[1]) < 0.01 * slid[0]
    assert abs(car.heading) < np.radians(5)


@pytest.fixture(scope="module", params=["faceted", "smooth"])
def bumps(request):
    line = np.linspace(-120, 120, 241)
    return grid_mesh(
        lambda x, y: 0.05 * np.sin(x / 1.3) * np.cos(y / 1.7),
        line,
        line,
        smooth=request.param == "smooth",
    )


@every_preset
def test_a10_a_coasting_car_never_gains_energy(preset, bumps):
    world, car = start(preset, NO_AIR, ground=bumps, speed=14, position=(-40, 0))
    car.control(gear=0)

    def steer_and_read():
        car.control(steer=0.3 * np.sin(2 * world.time))
        return car.energy

    began = car.energy
    energy = np.append(began, record(world, 8, steer_and_read))
    assert (energy - np.minimum.accumulate(energy)).max() < 1e-3 * began


def test_a_tumbling_car_keeps_its_energy_and_angular_momentum():
    world = hp.World(hp.Ground.flat(), gravity=0)
    car = world.add_car(hp.load_car("roadster").change(NO_AIR))
    car.place(position=(0, 0, 100), angular_velocity=(3, 5, 1))

    def momentum():
        turn = Rotation.from_quat(car.orientation)
        return turn.apply(turn.inv().apply(car.angular_velocity) * car.spec.body.inertia)

    energy, before = car.energy, momentum()
    world.run(10)
    assert car.energy == pytest.approx(energy, rel=1e-9)
    # The orientation is a first-order step behind the spin: ω·dt/2 is 2.5% here.
    assert np.linalg.norm(momentum() - before) < 0.03 * np.linalg.norm(before)


@every_preset
def test_a11_a_drive_far_from_the_origin_ends_in_the_same_place(preset):
    ends = []
    for origin in np.array([(0, 0), (1e5, -1e5)]):
        world, car = start(preset, ground=hills(tuple(origin)), position=origin + np.array([1, 2]))
        for second in range(30):
            car.control(throttle=0.7 if car.speed < 8 else 0.0, brake=0.1 * (second % 5 == 4))
            car.control(steer_angle=(0.02 + 0.01 * np.sin(second)) / car.spec.curvature_per_radian)
            world.run(1)
        assert car.distance > 40
        ends.append(car.position - (*origin, 0))
    assert np.linalg.norm(ends[0] - ends[1]) < 1e-4


@every_preset
@pytest.mark.parametrize("surface", hp.SURFACES)
def test_a15_each_surface_gives_its_stated_friction(preset, surface):
    """Sweep through each curve's peak, as on a test rig, for one short step."""
    smooth = hp.SURFACES[surface].model_dump() | {"roughness": 0}
    changes = NO_AIR | NO_ASSISTS | {"tyres.load_sensitivity": 0, "axles.*.grip": 1}
    world = hp.World(hp.Ground.flat(hp.Surface(**smooth)), hz=2000)
    slips = np.geomspace(0.02, 0.8, 32)
    spec = hp.load_car(preset).change(
        changes | {"wheels.inertia": 2000, "tyres.rolling_resistance": 0}
    )
    fleet = world.add_cars(spec, np.zeros((64, 2)), speed=20, collide=False)
    fleet.control(gear=0)
    fleet[:32].place(velocity=20 / (1 + slips[:, None]) * (1, 0, 0))
    fleet[32:].place(velocity=np.stack([20 + 0 * slips, -20 * slips, 0 * slips], axis=1))
    world.step()
    wheel = fleet.wheels[1]
    friction = hp.SURFACES[surface].friction
    forward, lateral = wheel.forward_force / wheel.load, wheel.lateral_force / wheel.load
    assert forward[:32].max() == pytest.approx(friction * spec.tyres.forward_friction, rel=0.03)
    assert lateral[32:].max() == pytest.approx(friction * spec.tyres.lateral_friction, rel=0.03)
    assert forward[:32].max() == pytest.approx(wheel.friction[0], rel=0.03)
    assert set(wheel.surface) == {surface}


@pytest.mark.parametrize("surface", hp.SURFACES)
def test_a15_abs_stops_as_the_surfaces_friction_says_bumps_and_all(surface):
    """It holds the rear wheels a little short of the peak, which costs up to 2%."""
    changes = NO_AIR | {"tyres.load_sensitivity": 0, "brakes.max_torque": 20_000}
    world, car = start(changes=changes, ground=hp.Ground.flat(surface), speed=30)
    car.control(brake=1, gear=0)
    world.run(0.5)
    before = car.speed
    world.run(2)
    friction = hp.SURFACES[surface].friction * car.spec.tyres.forward_friction
    assert (before - car.speed) / 2 == pytest.approx(friction * G, rel=0.03)


def test_a_loaded_tyre_grips_less_for_its_load():
    _, car = start(changes={"tyres.rated_load": 1150 * G / 8, "tyres.load_sensitivity": 0.25})
    assert car.wheels[0].friction == pytest.approx(car.spec.tyres.forward_friction / 1.25, rel=1e-6)


@every_preset
def test_a16_wheel_torque_is_the_curve_through_the_gears(preset):
    """A heavy drag holds the speed steady, so no torque goes into spinning anything up."""
    spec = hp.load_car(preset).change(NO_ASSISTS)
    engine, gearbox = spec.engine, spec.gearbox
    for gear in range(1, len(gearbox.ratios) + 1):
        for throttle in (1.0, 0.6):
            ratio = gearbox.ratios[gear - 1] * gearbox.final_drive
            speed = 0.7 * engine.redline_rpm * RPM / ratio * spec.driven_radius
            changes = NO_ASSISTS | NO_AIR | {"tyres.forward_grip": 8}
            world, car = start(preset, changes, speed=speed)
            car.control(throttle=throttle, gear=gear)

            @world.on_step
            def dynamometer(world, dt, car=car, speed=speed):
                pull = (speed - car.local_velocity[0]) * car.spec.body.mass * 20
                car.add_force(car.forward * pull, at=car.position * (1, 1, 0))

            world.run(3)
            torque = throttle * engine.torque(car.rpm) * gearbox.efficiency_at(gear, car.rpm)
            torque -= (1 - throttle) * engine.braking(car.rpm)
            total = sum(wheel.drive_torque for wheel in car.wheels)
            assert total == pytest.approx(torque * ratio, rel=0.01), (gear, throttle)


@every_preset
def test_a18_the_odometer_measures_a_circle_and_the_speed_ends_at_zero(preset):
    world, car = start(preset, speed=6)
    car.control(steer_angle=1 / 15 / car.spec.curvature_per_radian)
    cruise(world, car, 6, 20)
    began, points = car.distance, [car.position[:2]]
    for _ in range(30):
        cruise(world, car, 6, 0.5)
        points.append(car.position[:2])
    # The radius of the circle through the points, by least squares, times the angle turned.
    points = np.array(points)
    fit = np.linalg.lstsq(np.c_[2 * points, np.ones(31)], (points**2).sum(1), rcond=None)[0]
    radius = np.sqrt(fit[2] + fit[:2] @ fit[:2])
    turned = np.ptp(np.unwrap(np.arctan2(*(points - fit[:2]).T)))
    assert car.distance - began == pytest.approx(radius * turned, rel=1e-3)
    car.control(throttle=0, brake=1)
    world.run(10)
    assert car.speed < 1e-4
    assert car.slip_angle == 0
    assert [(wheel.slip_angle, wheel.slip_ratio) for wheel in car.wheels] == [(0, 0)] * len(
        car.wheels
    )
