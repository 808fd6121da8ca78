"""Hard impacts: nothing passes through, and the laws of mechanics hold."""

import numpy as np
import pytest
from crashing import corners, free_energy, join, overhangs, overlap, quad, slab, turn
from driving import NO_AIR, every_preset, profile_mesh, start
from scipy.spatial.transform import Rotation

import hairpin as hp

FAST = 400 / 3.6
WAYS = {"head-on": (0.0, 0.0), "broadside": (np.pi / 2, 0.0), "spinning": (0.7, 25.0)}
every_way = pytest.mark.parametrize("way", WAYS)
both_rates = pytest.mark.parametrize("hz", [30, 120])
# C8 is C1 and C3 again, 100 km away.
near_and_far = pytest.mark.parametrize("x", [0.0, 100_000.0], ids=["C1", "C8"])


def hurl(world, preset, position, way, speed):
    heading, spin = WAYS[way]
    car = world.add_car(hp.load_car(preset).change(NO_AIR), position, heading=heading)
    car.control(gear=0)
    car.place(velocity=(speed, 0, 0), angular_velocity=(0, 0, spin))
    return car


def crash(world, check):
    """Step through a crash. Its energy may rise by a ten-thousandth: the lift out of an overlap.

    A spring that an impact squeezes reads so only a step later, so each reading is held against
    the greater of the two before it.
    """
    energies = [free_energy(world)] * 2
    kinds = set()
    for _ in range(round(0.5 * world.hz)):
        world.step()
        kinds |= {contact.kind for contact in world.contacts}
        energies.append(free_energy(world))
        assert energies[-1] < max(energies[-3:-1]) + 1e-4 * energies[0]
        check()
    assert max(energies) <= energies[0]
    return kinds


@every_preset
@every_way
@both_rates
@near_and_far
def test_c1_a_thin_wall_stops_a_car_at_400_kmh(preset, way, hz, x):
    world = hp.World(hp.Ground.flat(), hz=hz)
    world.add_wall((x + 13.3, x - 200), (x + 13.3, x + 200), height=50, thickness=0.05)
    car = hurl(world, preset, (x, x), way, FAST)

    def no_corner_is_past_its_middle():
        assert corners(car)[:, 0].max() < x + 13.3

    assert "wall" in crash(world, no_corner_is_past_its_middle)


@every_preset
@every_way
@both_rates
@near_and_far
def test_c1_two_cars_at_400_kmh_do_not_pass_through_each_other(preset, way, hz, x):
    world = hp.World(hp.Ground.flat(), hz=hz)
    one = hurl(world, preset, (x - 11.3, x), way, FAST)
    two = hurl(world, preset, (x + 11.3, x), way, -FAST)

    def they_barely_overlap():
        assert overlap(one, two) < 0.02

    assert "car" in crash(world, they_barely_overlap)
    # A glancing blow may send them round each other, but not at anything like their old speed.
    assert one.velocity[0] - two.velocity[0] < 0.6 * 2 * FAST


@every_way
@both_rates
def test_a_vertical_face_of_the_ground_is_as_solid_as_a_wall(way, hz):
    cliff = quad((13, -200, 0), (13, 200, 0), (13, 200, 60), (13, -200, 60))
    world = hp.World(join(slab((-200, 200), (-200, 200)), cliff), hz=hz)
    car = hurl(world, "roadster", (0, 0), way, FAST)

    def it_is_still_in_front():
        assert car.position[0] < 13 - 0.3

    assert "ground" in crash(world, it_is_still_in_front)


@both_rates
def test_a_struck_car_is_not_knocked_through_the_wall_behind_it(hz):
    world = hp.World(hp.Ground.flat(), hz=hz)
    world.add_wall((21.5, -50), (21.5, 50), height=50, thickness=0.05)
    parked = world.add_car(hp.load_car("kart"), (20, 0), heading=np.pi / 2)
    hurl(world, "truck", (0, 0), "head-on", FAST)
    for _ in range(hz):
        world.step()
        assert (world.fleet.position[:, 0] < 21.5).all()
    assert parked.distance > 0.5


def momenta(world):
    linear, angular = np.zeros(3), np.zeros(3)
    for car in world.cars:
        body, axes = car.spec.body, Rotation.from_quat(car.orientation)
        linear += body.mass * car.velocity
        angular += body.mass * np.cross(car.position, car.velocity)
        angular += axes.apply(body.inertia * axes.inv().apply(car.angular_velocity))
    return linear, angular


@every_preset
def test_c2_a_collision_in_the_air_keeps_both_momenta(preset):
    world = hp.World(hp.Ground.flat(), gravity=0)
    one = world.add_car(hp.load_car(preset).change(NO_AIR))
    two = world.add_car(hp.load_car("hatchback").change(NO_AIR), (20, 0))
    world.fleet.control(gear=0)
    one.place((-8, 0.4, 30), turn("xyz", (20, -15, 30)), (20, 1, 0), (0.5, 0.3, -0.4))
    two.place((0, 0.9, 30.2), turn("xyz", (-30, 10, 100)), (-5, 0, 0.5), (0.2, -0.6, 0.3))
    about = np.array([0, 0, 30.0])  # near the impact, so that a long lever hides no error
    for _ in range(120):
        linear, angular = momenta(world)
        world.step()
        if world.contacts:
            break
    assert world.contacts[0].closing_speed > 15
    linear_after, angular_after = momenta(world)
    angular, angular_after = (
        angular - np.cross(about, linear),
        angular_after - np.cross(about, linear_after),
    )
    assert np.linalg.norm(linear_after - linear) < 1e-9 * np.linalg.norm(linear)
    assert np.linalg.norm(angular_after - angular) < 1e-3 * np.linalg.norm(angular)


@pytest.mark.parametrize("restitution", [0.0, 0.2, 0.8])
def test_a_square_hit_rebounds_as_the_restitution_says(restitution):
    world = hp.World(hp.Ground.flat(), gravity=0)
    world.add_wall((10, -5), (10, 5), height=20)
    car = world.add_car(hp.load_car("roadster").change(NO_AIR | {"shell.restitution": restitution}))
    car.place((0, 0, 5), velocity=(20, 0, 0))
    world.run(0.6)

    (contact,) = world.contacts
    # 5 mm/s, which is 0.03% of the impact, allows for the solver's limited number of rounds.
    assert car.velocity == pytest.approx((-20 * restitution, 0, 0), abs=5e-3)
    assert contact.impulse == pytest.approx(car.spec.body.mass * 20 * (1 + restitution), rel=1e-4)
    assert contact.closing_speed == pytest.approx(20)
    assert contact.normal == pytest.approx((-1, 0, 0))
    # They meet when within 1.5 cm, which at 20 m/s is under a millisecond early.
    assert contact.time == pytest.approx((9.9 - overhangs(car.spec)[0]) / 20, abs=1e-3)
    assert contact.point == pytest.approx((9.9, 0, 5), abs=0.01)


@every_preset
@both_rates
@pytest.mark.parametrize("x", [0.0, 100_000.0], ids=["C3", "C8"])
@pytest.mark.parametrize("other", ["wall", "parked car", "oncoming car"])
def test_c3_passing_with_2_cm_to_spare_changes_nothing(preset, hz, x, other):
    def drive(with_other):
        world, car = start(preset, NO_AIR, hz=hz, position=(x, x), speed=300 / 3.6)
        car.control(gear=0)
        width = car.spec.body.width
        if with_other and other == "wall":
            y = x + width / 2 + 0.02 + 0.1
            for begin in (20, 27, 41):
                world.add_wall((x + begin, y), (x + begin + 7, y), height=4)
        elif with_other:
            speed = 300 / 3.6 * (other == "oncoming car")
            world.add_car(car.spec, (x + 41, x + width + 0.02), heading=np.pi, speed=speed)
            world.fleet.control(gear=0)
        world.run(0.8)
        assert world.contacts == ()
        return car.position

    assert (drive(True) == drive(False)).all()


@every_preset
def test_c3_a_car_on_a_bridge_is_not_touched_from_below(preset):
    spec = hp.load_car(preset)
    deck = spec.ride_height + spec.body.height + 0.1
    world = hp.World(join(slab((-50, 200), (-30, 30)), slab((30, 40), (-30, 30), deck)))
    world.add_wall((30.2, -30, deck), (30.2, -10, deck))
    world.add_car(spec, (35, 0, deck), heading=np.pi / 2)
    below = world.add_car(spec.change(NO_AIR), (0, 0, 0), speed=300 / 3.6)
    below.control(gear=0)
    world.run(1)
    assert below.position[0] > 70
    assert world.contacts == ()


@every_preset
@both_rates
@pytest.mark.parametrize("slope", [0.12, 0.5])
def test_a_car_does_not_dive_through_a_ramp_at_400_kmh(preset, hz, slope):
    ground = profile_mesh([(-20, 0), (20, 0), (220, 200 * slope)], half_width=200)
    world, car = start(preset, NO_AIR, ground=ground, hz=hz, speed=FAST)
    for _ in range(hz):
        world.step()
        assert car.position[2] > ground.height(car.position[:2])
