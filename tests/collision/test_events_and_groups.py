"""What the user is told, who touches whom, and bad input."""

import numpy as np
import pytest
from crashing import pile_up
from driving import hills, start

import hairpin as hp


def head_on(**second):
    world, one = start(speed=10)
    return world, one, world.add_car(one.spec, (12, 0), heading=np.pi, speed=10, **second)


def test_a_contact_says_who_where_and_how_hard():
    world, one, two = head_on()
    world.run(1)
    contact = world.contacts[0]
    assert (contact.kind, contact.car, contact.other) == ("car", one.id, two.id)
    assert contact.point[:2] == pytest.approx((6, 0), abs=0.02)
    assert contact.normal == pytest.approx((-1, 0, 0), abs=0.01)
    # Two equal masses: J = m·v·(1 + e) / 2. Their spinning wheels then press on a little.
    expected = one.spec.body.mass * contact.closing_speed * 1.2 / 2
    assert contact.impulse == pytest.approx(expected, rel=0.02)
    assert repr(contact).startswith("<Contact: car 0 and car 1 at 0.4")


def test_contacts_cover_the_whole_of_the_last_call_and_no_more():
    whole, by_steps, impulse = pile_up(), pile_up(), 0.0
    whole.run(8)  # more hits than one compiled call has room for
    for _ in range(8 * 120):
        by_steps.step()
        impulse += sum(contact.impulse for contact in by_steps.contacts)
    assert sum(contact.impulse for contact in whole.contacts) == pytest.approx(impulse, rel=1e-9)
    assert whole.state_hash() == by_steps.state_hash()
    times = [contact.time for contact in whole.contacts]
    assert times == sorted(times)
    assert whole.advance(1e-4) == 0
    assert whole.contacts == ()


def test_leaning_on_a_wall_is_one_long_contact():
    world, car = start()
    wall = world.add_wall((2.1, -5), (2.1, 5))
    car.control(throttle=0.3)
    world.run(3)
    world.run(5)
    (contact,) = world.contacts
    assert (contact.kind, contact.other) == ("wall", wall.id)
    assert contact.duration == pytest.approx(5 - world.dt)
    push = sum(wheel.forward_force for wheel in car.wheels)
    assert contact.impulse == pytest.approx(5 * push, rel=0.02)


def test_a_hook_hears_of_each_step_once():
    world, *_ = head_on()
    heard = []
    world.on_step(lambda world, dt: heard.extend(c.impulse for c in world.contacts))
    world.run(2)
    assert sum(heard) == pytest.approx(sum(contact.impulse for contact in world.contacts))
    assert sum(heard) > 10_000


@pytest.mark.parametrize("second", [{"collide": False}, {"group": 3}])
def test_ghosts_and_other_groups_pass_through_cars_and_props_but_not_walls(second):
    world, _, ghost = head_on(**second)
    cone = world.add_cone((-6, 0))
    world.add_wall((-12, -5), (-12, 5))
    world.run(3)
    assert [(c.kind, c.car) for c in world.contacts][:1] == [("wall", ghost.id)]
    assert {contact.kind for contact in world.contacts} == {"wall"}
    assert cone.position[0] == pytest.approx(-6, abs=1e-3)


def test_collision_can_be_changed_on_a_live_car_and_outlasts_a_reset():
    world, _, two = head_on(collide=False)
    world.run(0.2)
    two.collide = True
    world.run(0.5)
    assert world.contacts
    world.fleet.group = [0, 7]
    two.reset((20, 0))
    assert (two.collide, two.group) == (True, 7)
    assert world.fleet.collide.tolist() == [True, True]


def test_each_group_on_one_spot_behaves_as_if_it_were_alone():
    alone, *_ = head_on()
    world, spec = hp.World(hp.Ground.flat()), alone.cars[0].spec
    places, groups = np.tile([(0, 0), (12, 0)], (50, 1)), np.arange(100) // 2
    world.add_cars(spec, places, heading=np.tile([0, np.pi], 50), speed=10, group=groups)
    alone.run(1)
    world.run(1)
    assert (world.fleet.position == np.tile(alone.fleet.position, (50, 1))).all()


def test_a_wall_follows_the_ground_and_can_be_taken_away():
    world, car = start(ground=hills(), speed=20)
    wall = world.add_wall((30, -200), (30, 200), height=2)
    assert wall.points[:, 2] == pytest.approx(world.ground.height(wall.points[:, :2]))
    world.remove(wall)
    world.run(2)
    assert car.position[0] > 35
    assert (world.walls, repr(wall)) == ((), "<Wall 0: removed>")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.add_wall((0, 0), (0, 0)), "1 mm apart"),
        (lambda w: w.add_wall((0, 0), (1, np.nan)), "end"),
        (lambda w: w.add_wall((0, 0), (1, 0, 0)), "must both be"),
        (lambda w: w.add_wall((0, 0), (1, 0), height=0), "height must be a number from 0.01"),
        (lambda w: w.add_wall((0, 0), (1, 0), thickness="thin"), "thickness"),
        (lambda w: w.add_cone((0,)), "position"),
        (lambda w: w.add_cone((0, 0), mass=-1), "mass must be a number from 0.1"),
        (lambda w: w.add_box((0, 0), size=(1, 1)), "size"),
        (lambda w: w.add_box((0, 0), group=-1), "group"),
        (lambda w: w.add_platform((0, 0), surface="ise"), "choose from tarmac"),
        (lambda w: w.add_platform((0, 0), yaw_rate=99), "yaw_rate"),
        (lambda w: w.platforms[0].move((1, 0, 0), yaw_rate=99), "yaw_rate"),
        (lambda w: w.props[0].place((1, 1, 1), orientation=(0, 0, 0, 0)), "orientation"),
        (lambda w: w.add_car(w.cars[0].spec, group=1.5), "group"),
        (lambda w: setattr(w.cars[0], "collide", "no"), "collide"),
        (lambda w: w.remove(w.cars[0]), "not a wall, prop or platform"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, message):
    world, _ = start()
    world.add_cone((9, 9))
    world.add_platform((-30, 0))
    before = world.state_hash()
    with pytest.raises(hp.InputError, match=message):
        call(world)
    assert world.state_hash() == before
