"""Loose cones and boxes, and slabs that move."""

import numpy as np
import pytest
from crashing import join, slab, turn
from driving import NO_AIR, G, every_preset, hills, record, start
from scipy.spatial.transform import Rotation

import hairpin as hp


@every_preset
@pytest.mark.parametrize("kind", ["cone", "box"])
def test_a_prop_is_knocked_away_and_comes_to_rest(preset, kind):
    world, car = start(preset, speed=15)
    prop = getattr(world, f"add_{kind}")((15, 0.3))
    car.control(gear=0)
    world.run(1.3)
    assert (world.contacts[0].kind, world.contacts[0].other) == ("prop", prop.id)
    assert car.speed > 11
    car.control(brake=1, steer=-0.3)
    world.run(10)
    assert prop.position[0] > 17
    assert 0.05 < prop.position[2] < 0.41
    assert np.linalg.norm(prop.velocity) < 1e-3


def test_a_struck_box_takes_the_speed_that_momentum_gives_it():
    world = hp.World(hp.Ground.flat(), gravity=0)
    car = world.add_car(hp.load_car("roadster").change(NO_AIR))
    box = world.add_box((10, 0, 4.6), mass=50)
    car.place((0, 0, 5), velocity=(100, 0, 0))
    world.run(0.2)
    mass, bounce = car.spec.body.mass, car.spec.shell.restitution
    # It is hit over nearly all of its face, so it takes no spin to speak of.
    assert box.velocity[0] == pytest.approx(100 * (1 + bounce) * mass / (mass + 50), rel=1e-3)
    assert mass * car.velocity + 50 * box.velocity == pytest.approx((100 * mass, 0, 0), abs=1e-6)


def test_props_stand_still_and_sleep_on_a_hillside():
    world = hp.World(hills())
    props = [world.add_cone((10, 5)), world.add_box((-8, 3), heading=1.0)]
    starts = [prop.position for prop in props]
    world.run(2)
    for prop, position in zip(props, starts, strict=True):
        assert prop.asleep
        assert prop.position == pytest.approx(position, abs=0.005)
        assert prop.base[2] == pytest.approx(world.ground.height(prop.base[:2]), abs=0.005)
    assert props[1].heading == pytest.approx(1.0, abs=0.01)


def test_a_box_slides_down_ice_as_friction_says():
    world = hp.World(hp.Ground.flat("ice", slope=0.3))
    box = world.add_box((0, 0))
    world.run(2)
    angle, friction = np.arctan(0.3), 0.7 * 0.1
    expected = 2 * G * (np.sin(angle) - friction * np.cos(angle))
    assert np.linalg.norm(box.velocity) == pytest.approx(expected, rel=1e-3)


def test_a_stack_stands_until_its_foot_is_taken_away():
    world = hp.World(hp.Ground.flat())
    boxes = [world.add_box((0, 0, 0.8 * level), heading=0.2 * level) for level in range(5)]
    world.run(3)
    assert all(box.asleep for box in boxes)
    assert boxes[-1].base == pytest.approx((0, 0, 3.2), abs=0.01)
    world.remove(boxes[0])
    world.run(3)
    assert boxes[1].base[2] == pytest.approx(0, abs=0.01)
    assert world.props == tuple(boxes[1:])


def test_a_car_scatters_a_sleeping_wall_of_boxes():
    world, car = start(position=(-45, 0), speed=30)
    places = [(0, 0.82 * (n % 5 - 2), 0.8 * (n // 5)) for n in range(15)]
    boxes = [world.add_box(place) for place in places]
    world.run(1.2)
    assert all(box.asleep for box in boxes)
    world.run(3)
    car.control(brake=0.3)
    world.run(12)
    assert car.position[0] > 30
    assert min(box.position[2] for box in boxes) > 0.39
    assert boxes[-3].position[2] < 1.3  # the middle of the top row has come down
    assert sum(box.asleep for box in boxes) >= 13  # one or two may be riding on the car


def test_a_cone_that_is_hit_at_400_kmh_stays_on_this_side_of_a_thin_wall():
    world, _ = start(hz=30, speed=111)
    cone = world.add_cone((60, 0))
    world.add_wall((64, -200), (64, 200), height=100, thickness=0.05)
    assert record(world, 3, lambda: cone.position[0]).max() < 64


def test_a_thrown_prop_has_a_smooth_pose():
    world = hp.World(hp.Ground.flat(), hz=30, gravity=0)
    box = world.add_box((0, 0))
    box.place((0, 0, 5), turn("z", 30), velocity=(3, 0, 0))
    world.advance(0.05)
    assert box.pose.position[0] == pytest.approx(3 * (0.05 - 1 / 30))
    assert box.pose.heading == pytest.approx(np.radians(30))


def test_a_track_brings_its_barriers_and_props():
    track = hp.load_track("rallycross")
    world = hp.World(track)
    assert [prop.kind for prop in world.props] == [prop.kind for prop in track.props]
    car = world.add_car(hp.load_car("rally"), track.point(50), heading=track.heading(50) + 1.4)
    car.control(throttle=1)
    world.run(8)
    assert any(c.kind == "wall" and c.other < len(track.barriers) for c in world.contacts)
    assert not np.isnan(track.ground.height(car.position[:2]))
    assert all(prop.asleep for prop in world.props)


def on_deck(platform, thing):
    return Rotation.from_quat(platform.orientation).inv().apply(thing.position - platform.position)


@every_preset
@pytest.mark.parametrize(
    "motion",
    [{"velocity": (8, -3, 0.5)}, {"yaw_rate": 0.4}, {"velocity": (2, 0, 0), "yaw_rate": -0.3}],
    ids=["sliding", "turning", "both"],
)
def test_a_parked_car_and_a_box_ride_with_a_platform(preset, motion):
    world = hp.World(hp.Ground.flat())
    platform = world.add_platform((0, 0), size=(24, 24, 0.3), **motion)
    car, box = world.add_car(hp.load_car(preset), (4, 3), heading=0.5), world.add_box((-4, -2))
    car.control(brake=1, gear=0)
    world.run(6)
    places = [on_deck(platform, thing) for thing in (car, box)]
    world.run(20)
    assert places[0][:2] == pytest.approx((4, 3), abs=0.1)  # the body leans on its springs
    # In this time it has been carried over 30 m.
    assert on_deck(platform, car) == pytest.approx(places[0], abs=0.005)
    assert on_deck(platform, box) == pytest.approx(places[1], abs=0.005)
    assert np.sin(car.heading - platform.heading) == pytest.approx(np.sin(0.5), abs=0.01)
    assert max(abs(wheel.spin) for wheel in car.wheels) < 1e-3


def test_a_ferry_takes_a_car_over_a_gap():
    world = hp.World(join(slab((-50, 0), (-9, 9)), slab((40, 200), (-9, 9))))
    ferry = world.add_platform((6, 0, 0), size=(12, 6, 1))
    car = world.add_car(hp.load_car("roadster"), (-8, 0), speed=5)
    while car.position[0] < 4:
        world.step()
    car.control(brake=1)
    world.run(1)
    for speed in (2, 4, 4, 4, 4, 4, 4, 2, 0):
        ferry.move(velocity=(speed, 0, 0))
        world.run(1)
    car.control(brake=0, throttle=0.5)
    world.run(4)
    assert car.position[0] > 45
    assert car.position[2] == pytest.approx(car.spec.centre_height, abs=0.02)


def test_a_platform_pushes_what_is_in_its_way():
    world, car = start(position=(0, 3), collide=False)
    box = world.add_box((0, -3))
    car.control(brake=1)
    world.add_platform((-8, 0), size=(4, 14, 2), velocity=(2, 0, 0))
    world.run(8)
    assert {contact.kind for contact in world.contacts} == {"platform"}
    assert car.position[0] == pytest.approx(10 + car.spec.body.length / 2, abs=0.05)
    assert box.position[0] == pytest.approx(10.4, abs=0.05)


@every_preset
def test_a_field_of_cones_does_not_throw_a_car(preset):
    world, car = start(preset, speed=20)
    for n in range(20):
        world.add_cone((10 + n // 4, 0.6 * (n % 4 - 1.5)), mass=car.spec.body.mass / 1000)
    assert np.ptp(record(world, 1.5, lambda: car.position[2])) < car.spec.axles[0].suspension.travel


def test_a_car_stands_on_a_low_platform_but_may_be_put_under_a_high_one():
    world = hp.World(hp.Ground.flat())
    world.add_platform((0, 0), size=(12, 6, 0.15))
    world.add_platform((30, 0, 4))
    fleet = world.add_cars(hp.load_car("roadster"), [(0, 0, 0), (30, 0, 0), (30, 0, 4)])
    for _ in range(2):
        world.run(1)
        floors = fleet.position[:, 2] - fleet.specs[0].centre_height
        assert floors == pytest.approx([0.15, 0, 4], abs=1e-3)
        fleet.reset()
