"""A car at rest, and on its springs."""

import numpy as np
import pytest
from driving import NO_AIR, PRESETS, G, every_preset, hills, record, start

import hairpin as hp


@pytest.mark.parametrize("hz", [30, 120, 1000])
def test_a1_a_braked_car_does_not_creep_on_a_slope(hz):
    world = hp.World(hp.Ground.flat(slope=0.2), hz=hz)
    for preset in PRESETS:
        for heading in (0, np.pi, np.pi / 2, -2.4):
            world.add_car(hp.load_car(preset), heading=heading, collide=False)
    world.fleet.control(brake=1)
    world.run(8)
    parked = world.fleet.position
    world.run(60)
    assert np.linalg.norm(world.fleet.position - parked, axis=1).max() < 1e-4


def test_an_unbraked_car_rolls_down_a_slope_as_newton_says():
    """a = g·(sin θ - rolling·cos θ)·m / (m + 4·I/r²). The tyres' slip costs well under 1%."""
    world, car = start(changes=NO_AIR, ground=hp.Ground.flat(slope=0.2), heading=np.pi)
    car.control(gear=0)
    world.run(3)
    spec, angle = car.spec, np.arctan(0.2)
    spinning = 4 * spec.wheels.inertia / spec.wheels.radius**2
    pull = G * (np.sin(angle) - spec.tyres.rolling_resistance * np.cos(angle))
    assert car.speed == pytest.approx(3 * pull / (1 + spinning / spec.body.mass), rel=0.01)


def with_axles(positions):
    spec = hp.load_car("roadster")
    axles = [spec.axles[0].model_dump() | {"position": x, "steer": 0} for x in positions]
    return spec.change({"axles": axles, "axles.0.steer": 1})


@pytest.mark.parametrize(
    "spec",
    [hp.load_car(preset) for preset in PRESETS]
    + [with_axles(x) for x in ([0.9, -1.6], [1.5, -0.4, -1.2], [1.4, 0.6, -0.8, -1.6])],
    ids=lambda spec: f"{spec.name}-{2 * len(spec.axles)}",
)
def test_a2_a_car_at_rest_stays_so_and_its_wheels_carry_its_weight(spec):
    world = hp.World(hp.Ground.flat())
    car = world.add_car(spec)
    car.place(position=car.position + np.array([0, 0, 0.005]))  # so that it has to settle
    world.run(10)
    assert car.speed < 1e-6
    assert np.abs([*car.angular_velocity, *(wheel.spin for wheel in car.wheels)]).max() < 1e-6
    loads = np.array([wheel.load for wheel in car.wheels])
    assert loads.sum() == pytest.approx(spec.body.mass * G, rel=1e-3)
    # The loads' centre lies below the centre of mass; 1 mm is under 0.1% of any wheelbase here.
    centre = loads @ np.array([wheel.contact_point for wheel in car.wheels]) / loads.sum()
    assert centre[:2] == pytest.approx(car.position[:2], abs=1e-3)


@every_preset
def test_a_new_car_is_already_settled_on_any_ground(preset):
    """Dropped from unloaded springs it would move by its whole sag: millimetres or more."""
    for ground in hp.Ground.flat(), hp.Ground.flat(slope=0.15), hills():
        world, car = start(
            preset, {"assists.smoothing": 0}, ground=ground, position=(20, 7), heading=2.5
        )
        assert car.position[:2] == pytest.approx([20, 7])
        assert car.heading == pytest.approx(2.5)
        placed = car.position
        car.control(brake=1)
        world.run(3)
        assert np.linalg.norm(car.position - placed) < 1e-3


def modes(states, dt):
    """Fit x' = A·x to a run, and return the continuous eigenvalues that oscillate."""
    step = np.linalg.lstsq(states[:-1], states[1:], rcond=None)[0]
    return np.log(np.linalg.eigvals(step).astype(complex)) / dt


@every_preset
@pytest.mark.parametrize("hz", [30, 60, 120, 500, 2000])
def test_a5_the_body_bounces_as_its_springs_dampers_and_mass_say(preset, hz):
    """Heave and pitch obey M·q'' + C·q' + K·q = 0. The tolerances are the scenario's."""
    spec = hp.load_car(preset)
    changes = {"tyres.forward_grip": 0} | NO_AIR  # so that pitching does not drag on the tyres
    for n, axle in enumerate(spec.axles):
        changes[f"axles.{n}.suspension.rebound_damping"] = axle.suspension.bump_damping
    world, car = start(preset, changes, hz=hz)
    levers = np.array([(1, axle.position) for axle in spec.axles])
    per_mass = np.diag([1 / spec.body.mass, 1 / spec.body.inertia[1]])
    k = per_mass @ (levers.T * [2 * axle.suspension.stiffness for axle in spec.axles]) @ levers
    c = per_mass @ (levers.T * [2 * axle.suspension.bump_damping for axle in spec.axles]) @ levers
    roots, shapes = np.linalg.eig(np.block([[np.zeros((2, 2)), np.eye(2)], [-k, -c]]))
    heaving = abs(shapes[0]) ** 2 / per_mass[0, 0] / (abs(shapes[1]) ** 2 / per_mass[1, 1] + 1e-30)
    expected = roots[np.argmax(heaving)]

    rest = np.array([car.position[2], car.pitch])
    for _ in range(2 * hz):
        car.add_force((0, 0, -0.05 * spec.body.mass * G), at=car.position + 0.1 * car.forward)
        world.step()

    def read():
        return *([car.position[2], car.pitch] - rest), car.velocity[2], car.angular_velocity[1]

    states = record(world, 4 * np.pi / abs(expected), read)
    if hz >= 12 * abs(expected) / (2 * np.pi):
        found = modes(states, 1 / hz)
        measured = found[np.argmin(abs(found - expected))]
        assert abs(measured) == pytest.approx(abs(expected), rel=0.03)
        assert -measured.real / abs(measured) == pytest.approx(
            -expected.real / abs(expected), abs=0.05
        )
    world.run(8)
    assert abs(car.velocity[2]) < 1e-5


@every_preset
def test_a14_ride_height_follows_length_and_sag_is_load_over_stiffness(preset):
    """0.1 mm allows for the body's rake, and is a tenth of the stiffest preset's sag or less."""
    world, car = start(preset)
    height = car.position[2]
    assert height == pytest.approx(car.spec.centre_height, abs=1e-3)
    struts = [axle.suspension for axle in car.spec.axles]
    car.change({f"axles.{n}.suspension.length": s.length + 0.02 for n, s in enumerate(struts)})
    world.run(8)
    assert car.position[2] == pytest.approx(height + 0.02, abs=1e-4)

    car.change({f"axles.{n}.suspension.stiffness": 2 * s.stiffness for n, s in enumerate(struts)})
    world.run(12)
    for n, wheel in enumerate(car.wheels):
        assert wheel.compression == pytest.approx(
            wheel.load / (2 * struts[n // 2].stiffness), abs=1e-4
        )


def test_an_overloaded_car_rests_on_its_end_stops():
    world, car = start(changes={"body.mass": 4000})
    world.run(5)
    assert car.speed < 1e-6
    for wheel in car.wheels:
        assert wheel.compression == pytest.approx(car.spec.axles[0].suspension.travel, abs=1e-3)
        assert wheel.load == pytest.approx(1000 * G, rel=0.01)


def test_bump_and_rebound_dampers_each_act_in_their_own_direction():
    """Just after a kick, the springs have not moved, so the change of load is the damper's c·u."""
    for speed, rate in ((-0.1, 1900), (0.1, 2700)):
        world, car = start(hz=2000)
        before = car.wheels[0].load
        car.place(velocity=(0, 0, speed))
        world.step()
        assert car.wheels[0].load - before == pytest.approx(-rate * speed, rel=0.02)


def test_anti_roll_bars_add_their_roll_stiffness():
    """A torque T rolls the body by T / Σ(k/2 + bar)·track², to first order in the angle."""
    world, car = start(changes={"tyres.lateral_grip": 0})

    @world.on_step
    def twist(world, dt):
        for side in (1, -1):
            car.add_force((0, 0, 250 * side), at=car.position + np.array([0, side, 0]))

    world.run(4)
    stiffness = sum(
        (axle.suspension.stiffness / 2 + axle.suspension.anti_roll) * axle.track**2
        for axle in car.spec.axles
    )
    toppling = car.spec.body.mass * G * car.spec.centre_height  # the weight leans with the body
    assert car.roll == pytest.approx(500 / (stiffness - toppling), rel=0.01)
