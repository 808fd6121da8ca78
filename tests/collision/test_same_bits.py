"""A12 and A19, with contact."""

import numpy as np
import pytest
from crashing import pile_up

import hairpin as hp
from hairpin.util.array_snapshot import read_arrays, write_arrays


def busy_world(**options):
    world = pile_up(**options)
    world.add_platform((-60, 30), velocity=(1, 0, 0), yaw_rate=0.2)
    world.add_box((-60, 30))
    world.add_car(hp.load_car("kart"), (-57, 30), collide=False)
    return world


@pytest.mark.parametrize("moment", [0.3, 1.3, 2.0, 6.0])
def test_a12_a_restored_crash_goes_on_bit_for_bit(moment):
    world = busy_world()
    world.run(moment)
    saved = world.snapshot()
    world.run(1.5)
    expected, contacts = world.state_hash(), repr(world.contacts)

    world.add_wall((20, -9), (20, 9))
    world.remove(world.props[0])
    world.cars[1].collide = False
    world.step(5)
    for there, given in ((world, saved), (hp.World(hp.Ground.flat()), saved.to_bytes())):
        there.restore(given)
        there.run(1.5)
        assert (there.state_hash(), repr(there.contacts)) == (expected, contacts)


def test_what_is_known_of_the_neighbourhood_never_changes_a_result():
    """A restore throws away the neighbour lists and clearances, so do one before every step."""
    kept, forgetful = busy_world(), busy_world()
    kept.run(3)
    for _ in range(360):
        forgetful.restore(forgetful.snapshot())
        forgetful.step()
    assert forgetful.state_hash() == kept.state_hash()


def test_a12_two_threads_give_the_same_bits():
    hashes = []
    for threads in (1, 2):
        world = busy_world(threads=threads)
        places = np.column_stack([np.arange(600) // 20 * -5.0, 60 + np.arange(600) % 20 * 3.0])
        world.add_cars(
            hp.load_car("hatchback"), places, heading=np.sin(np.arange(600)) / 2, speed=9
        )
        world.run(0.4)
        assert len(world.contacts) > 50
        hashes.append(world.state_hash())
    assert hashes[0] == hashes[1]


def test_a12_the_lanes_that_cars_are_in_make_no_difference():
    shuffled = hp.World(hp.Ground.flat())
    spares = shuffled.add_cars(hp.load_car("roadster"), np.zeros((70, 2)), collide=False)
    for car in list(spares)[3::9]:
        shuffled.remove_car(car)
    left = shuffled.cars
    pile_up(world=shuffled)
    for car in left:
        shuffled.remove_car(car)
    plain = pile_up()
    shuffled.run(3)
    plain.run(3)
    assert shuffled.state_hash() == plain.state_hash()


@pytest.mark.parametrize(
    ("found", "put", "message"),
    [
        (123.25, -1.0, "wall's height"),
        (77.125, 0.0, "prop's mass"),
        (4321.0, 0.5, "group"),
        (0.4375, 1e6, "yaw_rate"),
        (77.125, np.nan, "finite"),
    ],
)
def test_a19_bytes_with_a_value_out_of_range_are_refused(found, put, message):
    world = pile_up(3)
    world.add_wall((0, 50), (9, 50), height=123.25)
    world.add_box((0, 40), mass=77.125)
    world.add_platform((0, -40), yaw_rate=0.4375)
    world.cars[0].group = 4321
    arrays = read_arrays(world.snapshot().to_bytes())
    arrays["numbers"] = np.where(arrays["numbers"] == found, put, arrays["numbers"])
    world.run(1)
    before = world.state_hash()
    with pytest.raises(hp.InputError, match=message):
        world.restore(write_arrays(arrays))
    assert world.state_hash() == before
