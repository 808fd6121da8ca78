"""Long contacts: along barriers, on the roof, round a loop, and in a heap."""

from itertools import pairwise

import numpy as np
import pytest
from crashing import corners, free_energy, overhangs, turn, worst_overlap
from driving import NO_AIR, G, every_preset, grid_mesh, profile_mesh, record, start

import hairpin as hp


def scrape(preset, ends, hz=120):
    """Coast along walls between these points, steering into them. Returns speeds and touches."""
    width = hp.load_car(preset).body.width
    world, car = start(preset, hz=hz, position=(0, -width / 2 - 0.2), heading=0.02, speed=25)
    for begin, end in pairwise(ends):
        world.add_wall(begin, end, height=3)
    car.control(gear=0, steer_angle=0.01)
    return record(world, 3, lambda: (car.speed, any(c.kind == "wall" for c in world.contacts))).T


@every_preset
@pytest.mark.parametrize("hz", [30, 120])
def test_c4_a_barrier_of_many_segments_is_as_smooth_as_one(preset, hz):
    jointed, touching = scrape(preset, [(x, 0) for x in np.arange(-10, 100, 0.7)], hz)
    whole, _ = scrape(preset, [(-10, 0), (100, 0)], hz)
    assert touching.mean() > 0.5
    # One catch would cost metres a second. The pieces only spread the first blow differently, and
    # all of that costs 0.25 m/s.
    assert jointed == pytest.approx(whole, abs=0.2)


@every_preset
def test_c4_a_curved_barrier_guides_a_car_round(preset):
    angles = np.arange(-0.1, 1.0, 0.01)
    speeds, touching = scrape(preset, 150 * np.column_stack([np.sin(angles), np.cos(angles) - 1]))
    assert touching.mean() > 0.1
    # A joint turns it by 0.01 rad and the first touch by about 0.05, which costs μ·v·θ = 0.3 m/s.
    assert np.diff(speeds).min() > -0.5
    assert speeds[-1] > 15


def test_c4_the_outside_of_a_curved_barrier_has_no_catch_either():
    angles = np.arange(-0.05, 0.3, 0.002)
    speeds, touching = scrape(
        "roadster", 500 * np.column_stack([np.sin(angles), 1 - np.cos(angles)])
    )
    assert touching.mean() > 0.3
    assert np.diff(speeds).min() > -0.3


@pytest.mark.parametrize("ground", ["plane", "fine mesh", "ice"])
def test_a_car_slides_on_its_roof_as_far_as_friction_says(ground):
    line = np.arange(-10, 70, 0.7)
    grounds = {
        "plane": hp.Ground.flat,
        "fine mesh": lambda: grid_mesh(lambda x, y: 0 * x, line, line),
        "ice": lambda: hp.Ground.flat("ice"),
    }
    world, car = start(changes=NO_AIR, ground=grounds[ground]())
    body, speed = car.spec.body, 4 if ground == "ice" else 12
    roof = body.height - body.centre_above_floor
    car.place((0, 0, roof + 0.001), turn("xz", (180, 20)), (0.8 * speed, 0.6 * speed, 0))
    world.run(9)
    friction = car.spec.shell.friction * world.ground.surfaces[0].friction
    # Taking the speed at the end of each step loses v·dt / 2, which is 0.4% at most.
    assert np.hypot(*car.position[:2]) == pytest.approx(speed**2 / (2 * friction * G), rel=0.01)
    assert car.speed < 1e-4


@every_preset
@pytest.mark.parametrize("roll", [0, 180, 90], ids=["wheels", "roof", "side"])
@pytest.mark.parametrize("hz", [30, 120])
def test_c5_a_dropped_car_settles_and_never_bounces_higher(preset, roll, hz):
    world, car = start(preset, {"arcade.upright_rate": 0}, hz=hz)  # or it would land on its wheels
    car.control(brake=1, gear=0)
    standing, body = car.position[2], car.spec.body
    resting = {0: standing, 180: body.height - body.centre_above_floor, 90: body.width / 2}[roll]
    car.place((0, 0, resting + 2), turn("x", roll))
    heights = record(world, 8, lambda: car.position[2], every=hz // 30)

    assert heights.max() <= resting + 2
    assert heights[30:].max() < resting + 1
    assert car.speed < 1e-3
    if roll != 90:  # on its side it may stay, or fall back onto its wheels
        assert car.position[2] == pytest.approx(resting, abs=0.003)  # bodies rest 1 mm apart
    assert corners(car)[:, 2].min() > -0.003 or roll == 90


@every_preset
def test_a_car_on_its_end_stops_is_carried_by_its_wheels(preset):
    world, car = start(preset)
    world.on_step(lambda world, dt: car.add_force((0, 0, -8 * car.spec.body.mass * G)))
    world.run(1)
    assert world.contacts == ()


def test_a_car_rests_on_its_floor_across_a_ridge():
    ridge = profile_mesh([(-20, 0), (-0.4, 0), (-0.4, 0.6), (0.4, 0.6), (0.4, 0), (20, 0)])
    world, car = start(ground=ridge, position=(-10, 0))
    car.place((0, 0, 1.2))
    world.run(3)
    assert car.position[2] == pytest.approx(0.6 + car.spec.body.centre_above_floor, abs=0.003)
    assert not any(wheel.on_ground for wheel in car.wheels)


@every_preset
@pytest.mark.parametrize(
    "profile", [[(10, 0), (10, 0.1)], [(10, 0), (12, 0.5)]], ids=["10 cm step", "ramp"]
)
def test_what_the_wheels_can_climb_does_not_stop_the_body(preset, profile):
    ground = profile_mesh([(-20, 0), *profile, (200, profile[-1][1])])
    world, car = start(preset, {"wheels.rays": 7}, ground=ground, speed=5)
    car.control(throttle=0.3)
    world.run(5)
    assert car.position[0] > 12 + car.spec.body.length
    # A kart's small wheels lose much at a step, but no body may lose a tenth of the momentum.
    against = sum(contact.impulse * abs(contact.normal[0]) for contact in world.contacts)
    assert against < 0.1 * 5 * car.spec.body.mass


def loop(radius):
    """A straight, a loop that steps sideways so as to miss itself, and another straight."""
    angles = np.linspace(0, 2 * np.pi, 121)
    x = np.concatenate([[-60], radius * np.sin(angles), [300]])
    z = np.concatenate([[0], radius * (1 - np.cos(angles)), [0]])
    y = np.concatenate([[0], angles / (2 * np.pi), [1]]) * 14
    vertices = [(x[n], y[n] + side, z[n]) for n in range(len(x)) for side in (-6, 6)]
    quads = range(0, len(vertices) - 2, 2)
    triangles = [t for n in quads for t in ((n, n + 2, n + 1), (n + 1, n + 2, n + 3))]
    return hp.Ground.mesh(vertices, triangles)


@every_preset
@pytest.mark.parametrize(("margin", "goes_round"), [(1.25, True), (0.8, False)])
def test_c6_a_loop_needs_the_speed_that_the_formula_gives(preset, margin, goes_round):
    """To stay on at the top takes v² = 5·g·r at the bottom."""
    radius = 16
    speed, heading = margin * np.sqrt(5 * G * radius), np.arctan(14 / (2 * np.pi * radius))
    world, car = start(
        preset, NO_AIR, ground=loop(radius), position=(-9, -1.2, 0), heading=heading, speed=speed
    )
    car.control(gear=0)

    @world.on_step
    def follow_the_road(world, dt):
        """Unsteered, a car would run off the side of the loop as it steps across."""
        sideways = car.velocity[1] / max(car.speed, 1) - np.sin(heading)
        car.control(steer_angle=-0.3 * sideways)

    energy = free_energy(world)
    x, _, z, up = record(
        world, 4.6, lambda: (*car.position, 1 - 2 * (car.orientation[:2] ** 2).sum()), every=4
    ).T
    from_axis = np.hypot(x, z - radius)[z > radius]

    assert free_energy(world) < energy
    assert from_axis.max() < radius
    if goes_round:
        assert from_axis.min() > radius - 1.5
        assert up.min() < -0.95
        assert x[-1] > 10
        assert up[-1] > 0.95
    else:
        assert from_axis.min() < radius - 3
        assert z.max() < 2 * radius - 3


@every_preset
@pytest.mark.parametrize("pedal", ["brake", "throttle"])
def test_c7_twenty_cars_in_a_dead_end_come_to_rest(preset, pedal):
    world, spec = hp.World(hp.Ground.flat()), hp.load_car(preset)
    length, half = spec.body.length, 1.4 * spec.body.width
    for ends in [((0, -half), (0, half)), *(((-300, y), (0, y)) for y in (-half, half))]:
        world.add_wall(*ends, height=8)
    random = np.random.default_rng(7)
    places = np.arange(20)
    positions = np.column_stack([-5 - 0.7 * length * places - length, (places % 2 - 0.5) * half])
    fleet = world.add_cars(spec, positions, heading=random.uniform(-0.05, 0.05, 20), speed=15)
    fleet.control(throttle=0.15)
    world.run(8)
    assert {"car", "wall"} <= {contact.kind for contact in world.contacts}

    if pedal == "brake":
        fleet.control(throttle=0, brake=1)
    world.run(4 if pedal == "brake" else 15)  # one that bounced back takes long to creep up
    assert fleet.speed.max() < (1e-3 if pedal == "brake" else 0.01)  # spinning tyres shuffle them
    assert worst_overlap(world.cars) < 0.02
    assert (fleet.position[:, 0] < -min(overhangs(spec)[0], spec.body.width / 2)).all()
    assert (abs(fleet.position[:, 1]) < half).all()


def test_cars_put_on_one_spot_part_gently():
    world = hp.World(hp.Ground.flat())
    fleet = world.add_cars(hp.load_car("roadster"), np.zeros((4, 2)))
    speeds = record(world, 4, lambda: fleet.speed.max())
    assert worst_overlap(world.cars) < 0.02
    assert speeds.max() < 1.0
    assert fleet.position[:, 2].max() < 0.6


def test_hundreds_of_cars_on_one_spot_overflow_nothing():
    world = hp.World(hp.Ground.flat())
    fleet = world.add_cars(hp.load_car("roadster"), np.zeros((300, 2)), speed=5)
    world.step(3)
    saved = world.snapshot().to_bytes()
    world.step(3)
    expected = world.state_hash()
    world.restore(saved)
    world.step(3)
    assert world.state_hash() == expected
    assert fleet.speed.max() < 6


@every_preset
@pytest.mark.parametrize("hz", [30, 120])
def test_a_braked_car_does_not_creep_when_another_leans_on_it(preset, hz):
    world, lower = start(preset, ground=hp.Ground.flat(slope=0.15), hz=hz)
    world.add_car(lower.spec, (lower.spec.body.length + 0.02, 0))
    world.fleet.control(gear=0, brake=[1, 0])
    world.run(8)
    before = lower.position
    world.run(10)
    assert [contact.kind for contact in world.contacts] == ["car"]
    assert lower.position == pytest.approx(before, abs=1e-4)  # what a parked car is allowed
