"""A car in another's wake meets less drag, and loses downforce."""

import math

import numpy as np
import pytest

import hairpin as hp

ROADSTER, FORMULA, TRUCK = map(hp.load_car, ("roadster", "formula", "truck"))


def following(gap, aside=0.0, leader=ROADSTER, spec=ROADSTER, speeds=(40, 40), **follower):
    world = hp.World(hp.Ground.flat())
    world.add_car(leader, (0, 0), speed=speeds[0])
    behind = gap + (leader.body.length + spec.body.length) / 2
    car = world.add_car(spec, (-behind, aside), speed=speeds[1], **follower)
    world.step()
    return world, car


def slipstream(*arguments, **named):
    return following(*arguments, **named)[1].slipstream


def test_drag_is_the_drag_equation_at_the_speed_through_the_wake():
    spec = ROADSTER.change({"tyres.forward_grip": 0})  # so that only the air slows it
    world, car = following(8, leader=spec, spec=spec)
    world.step()
    area, body = spec.aero.drag_area, spec.body
    scale = math.sqrt(area / math.pi)
    middle = 0.77 * (8 / scale + 4) ** (-2 / 3)
    mean = 1 / (1 / middle + (body.width**2 + 4 * body.height**2) / (18 * scale**2))
    for each, airspeed in (world.cars[0], 40), (car, 40 * (1 - mean)):
        drag = 0.5 * spec.aero.air_density * area * airspeed**2
        # Two steps take 0.03% off the speed. The wake itself is worth 17%.
        assert -each.acceleration[0] * body.mass == pytest.approx(drag, rel=0.003)


@pytest.mark.parametrize(("nose_to_nose", "least", "most"), [(10, 0.18, 0.47), (20, 0.04, 0.35)])
def test_lost_downforce_lies_between_formula_ones_figures_for_2021_and_2022(
    nose_to_nose, least, most
):
    spec = FORMULA.change({"tyres.forward_grip": 0})
    world, _ = following(nose_to_nose - spec.body.length, leader=spec, spec=spec)
    world.run(0.6)  # for the springs to settle
    loads = [sum(wheel.load for wheel in car.wheels) for car in world.cars]
    pressed = (np.array(loads) - spec.body.mass * 9.81) / world.fleet.speed**2
    assert least < 1 - pressed[1] / pressed[0] < most


def test_it_fades_with_distance_and_offset_and_grows_with_the_leader():
    for fading in (
        [slipstream(gap) for gap in (1, 5, 20, 60, 75)],
        [slipstream(10, aside) for aside in (0, 1, -2, 3, 5)],
        [slipstream(10, speeds=(speed, 40)) for speed in (50, 40, 20, 0)],
        [slipstream(10, leader=TRUCK), slipstream(10), slipstream(10, spec=TRUCK), 0],
    ):
        assert (np.diff(fading) < 0).all()
        assert fading[-1] == 0


def test_there_is_none_for_ghosts_other_groups_or_oncoming_cars():
    assert slipstream(5, collide=False) == slipstream(5, group=1) == 0
    assert slipstream(5, heading=math.pi) == 0
    world, car = following(5)
    world.remove_car(world.cars[0])
    world.run(0.1)
    assert car.slipstream == 0


def test_there_is_none_across_a_bridge():
    square = [(-200, -20), (200, -20), (200, 20), (-200, 20)]
    vertices = [(x, y, z) for z in (0, 5) for x, y in square]
    world = hp.World(hp.Ground.mesh(vertices, [(0, 1, 2), (0, 2, 3), (4, 5, 6), (4, 6, 7)]))
    world.add_car(TRUCK, (0, 0, 0), speed=25)
    cars = world.add_cars(ROADSTER, [(-30, 0, 0), (-30, 0, 5)], speed=25)
    world.step()
    assert cars.slipstream[0] > 0.1
    assert cars.slipstream[1] == 0


def test_it_is_the_same_wherever_the_pair_is_and_whichever_way_it_faces():
    dice, world = np.random.default_rng(0), hp.World(hp.Ground.flat())
    heading = dice.uniform(-3, 3, 100)
    leaders = 500.0 * np.argwhere(np.ones((10, 10))) - 2500 + dice.uniform(0, 64, (100, 2))
    ahead = np.column_stack([np.cos(heading), np.sin(heading)])
    world.add_cars(ROADSTER, leaders, heading=heading, speed=40)
    places = leaders - 53.9 * ahead + 3 * ahead[:, ::-1] * (-1, 1)
    cars = world.add_cars(ROADSTER, places, heading=heading, speed=40)
    world.step()
    assert cars.slipstream == pytest.approx(slipstream(50, 3), rel=1e-6)
    assert cars.slipstream.min() > 0


def test_the_bits_are_the_same_on_any_threads_and_after_a_snapshot():
    def convoy(threads):
        world = hp.World(hp.Ground.flat(), threads=threads)
        world.add_cars(FORMULA, np.argwhere(np.ones((50, 10))) * (12.0, 3.0), speed=40)
        return world

    one, two, restored = convoy(1), convoy(2), hp.World(hp.Ground.flat())
    one.step(13)  # between two updates of the wakes
    restored.restore(bytes(one.snapshot()))
    one.step(20)
    two.step(33)
    for _ in range(20):
        restored.step()
    assert one.fleet.slipstream.max() > 0.1
    assert one.state_hash() == two.state_hash() == restored.state_hash()


@pytest.mark.parametrize("group", [0, 1])
def test_an_equal_car_gets_alongside_and_ahead_on_a_straight_only_with_a_tow(group):
    world, car = following(12, leader=FORMULA, spec=FORMULA, speeds=(70, 70), group=group)
    leader, aside = world.cars[0], 0.0
    world.fleet.control(throttle=1)
    while (behind := leader.position[0] - car.position[0]) > 0 and car.distance < 1200:
        aside = 2.6 if behind < 10 else aside
        car.control(steer_angle=0.002 * (aside - car.position[1]) - 0.002 * car.velocity[1])
        world.step(4)
        assert not world.contacts
    assert (behind <= 0) == (group == 0)
