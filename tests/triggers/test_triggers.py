"""Triggers in a bare world: their shapes, their sweep, their callbacks and their snapshots."""

import copy
import math

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial.transform import Rotation

import hairpin as hp
from hairpin.api.triggers import table

ROADSTER = hp.load_car("roadster")
LENGTH, WIDTH = ROADSTER.body.length, ROADSTER.body.width
FAST = 400 / 3.6


def watched(world, position, **settings):
    """Returns a trigger, and a list that gains a (sign, car's id, time) for each callback."""
    log = []
    trigger = world.add_trigger(
        position,
        on_enter=lambda car, _: log.append(("in", car.id, world.time)),
        on_exit=lambda car, _: log.append(("out", car.id, world.time)),
        **settings,
    )
    return trigger, log


def signs(log):
    return [sign for sign, *_ in log]


def flat(hz=120, **settings):
    return hp.World(hp.Ground.flat(), hz=hz, **settings)


@pytest.mark.parametrize("shape", [{"radius": 0.01}, {"size": (0.01, 0.01, 0.01)}])
def test_nothing_is_missed_at_400_kmh_and_30_hz(shape):
    """A kart is shorter than the 3.7 m of a step, so it can pass a trigger between two steps."""
    world = flat(30)
    world.add_car(hp.load_car("kart"), speed=FAST)
    logs = [watched(world, (x, 0), **shape)[1] for x in np.linspace(5, 40, 101)]
    world.step(15)
    assert all(signs(log) == ["in", "out"] for log in logs)
    assert any(log[0][2] == log[1][2] for log in logs)


@pytest.mark.parametrize(("margin", "count"), [(-0.02, 2), (0.02, 0)])
@pytest.mark.parametrize(
    ("shape", "extent"),
    [
        ({"radius": 1.0}, 1.0),
        ({"size": (2, 2, 2), "heading": math.pi / 4}, math.sqrt(2)),  # a corner points at the car
        ({"size": (60, 2, 2)}, 1.0),
    ],
)
def test_it_is_the_side_of_the_car_that_counts(shape, extent, margin, count):
    world = flat(30)
    world.add_car(ROADSTER, (-40, 0), speed=FAST)
    _, log = watched(world, (0, WIDTH / 2 + extent + margin, 0.5), **shape)
    world.step(30)
    assert len(log) == count


def test_a_flat_pad_is_met_but_not_one_overhead_or_under_the_road():
    world = flat()
    world.add_car(hp.load_car("truck"), speed=20)
    logs = [watched(world, (15, 0, z), size=(1, 1, 0.002))[1] for z in (0.0, 6.0, -1.0)]
    world.run(1.5)
    assert [len(log) for log in logs] == [2, 0, 0]


def test_a_tumbling_car_overlaps_a_box_exactly_when_a_linear_program_says_so():
    rng, outcomes = np.random.default_rng(3), []
    world = flat(gravity=0)
    car = world.add_car(ROADSTER)
    middle, half = car.cells.get("box_middle"), car.cells.get("box_half")
    low, high = np.append(-half[:2], car.cells.get("wheels_z")) + middle, half + middle
    for _ in range(120):
        turn, heading = Rotation.from_quat(rng.normal(size=4)), rng.uniform(-3, 3)
        offset, size = rng.uniform(-2.5, 2.5, 3), rng.uniform(0.2, 4, 3)
        car.place((0, 0, 50), turn.as_quat(), (0, 0, 0), (0, 0, 0))
        trigger, log = watched(world, np.add(offset, (0, 0, 50)), size=size, heading=heading)
        world.step()
        world.remove(trigger)
        back = Rotation.from_euler("z", -heading)
        axes, centre = (back * turn).as_matrix(), back.apply(offset)
        limits = np.r_[size / 2 + centre, size / 2 - centre]
        shared = linprog([0] * 3, np.r_[axes, -axes], limits, bounds=np.c_[low, high]).success
        assert bool(log) == shared
        outcomes.append(shared)
    assert 30 < sum(outcomes) < 90


def test_a_cornering_car_enters_each_trigger_once():
    """Its turning must not make it seem to enter, leave and enter again."""
    world = flat(30)
    car = world.add_car(ROADSTER, speed=12)
    car.control(throttle=0.2, steer=0.5)
    start, path = world.snapshot(), []
    for _ in range(100):
        world.step()
        path.append(car.position)
    world.restore(start)
    logs = [watched(world, point, size=(0.1, 0.3, 1), heading=1)[1] for point in path[10:80]]
    world.step(100)
    assert all(signs(log) == ["in", "out"] for log in logs)


def test_a_missile_is_swept_and_goes_at_its_velocity():
    world = flat(30)
    world.add_car(ROADSTER)
    missile, log = watched(world, (0, -290, 0.5), radius=0.1, velocity=(0, 600, 0))
    world.step(30)
    assert log == [("in", 0, 0.5), ("out", 0, 0.5)]  # the 15th step covers -10 m to 10 m
    assert missile.position == pytest.approx((0, 310, 0.5))
    world.advance(1.25 / 30)
    assert missile.pose.position[1] == pytest.approx(310 + 600 * 0.25 / 30)


def test_to_skip_the_search_while_a_car_is_clear_changes_nothing():
    """Any change to a trigger makes every car search. Cars spin, jump and are put elsewhere."""

    def run(always_searches):
        rng, world, logs = np.random.default_rng(5), flat(30), []
        fleet = world.add_cars(ROADSTER, 60 * rng.random((8, 2)), speed=9, collide=False)
        fleet.control(throttle=0.3, steer=rng.uniform(-1, 1, 8))
        for n in range(60):
            shape = {"radius": rng.uniform(0.1, 2)} if n % 2 else {"size": rng.uniform(0.1, 9, 3)}
            velocity = rng.uniform(-4, 4, 2) * (n % 10 == 0)
            place = 60 * rng.random(2)
            logs.append(watched(world, place, heading=n, velocity=velocity, **shape)[1])
        first = world.triggers[0]
        for step in range(300):
            if always_searches:
                first.appeal = 0
            if step % 20 == 0:
                car = world.cars[step // 20 % 8]
                car.place((*60 * rng.random(2), 1), None, (0, 0, 3), (0, 0, 9))
            world.step()
        return logs

    logs = run(always_searches=False)
    assert sum(map(len, logs)) > 100
    assert logs == run(always_searches=True)


def test_a_reset_or_a_placed_trigger_sweeps_nothing():
    world = flat()
    car = world.add_car(ROADSTER)
    (start, at_start), (_, between), (_, at_end) = (
        watched(world, (x, 0), radius=3) for x in (0, 50, 100)
    )
    world.step()
    car.reset((100, 0))
    world.step()
    start.position = (200, 0)
    world.step()
    assert [signs(log) for log in (at_start, between, at_end)] == [["in", "out"], [], ["in"]]


def test_disabling_gives_an_exit_and_removing_gives_none():
    world = flat()
    world.add_car(ROADSTER)
    trigger, log = watched(world, (0, 0), radius=5000)
    for enabled in (True, False, True):
        trigger.enabled = enabled
        world.step(3)
    world.remove(trigger)
    world.step()
    assert signs(log) == ["in", "out", "in"]
    assert trigger not in world.triggers
    assert repr(trigger) == "<Trigger 0: removed>"
    with pytest.raises(hp.InputError, match="removed"):
        trigger.position = (1, 1)


@pytest.mark.parametrize("take", [hp.World.remove, lambda _, box: setattr(box, "enabled", False)])
def test_of_two_cars_that_reach_a_pick_up_in_one_step_the_first_has_it(take):
    world, takers = flat(30), []
    cars = [world.add_car(ROADSTER, place, speed=60) for place in ((0, 2), (0.1, -2))]

    def pick_up(car, box):
        takers.append(car)
        take(world, box)

    world.add_trigger((LENGTH, 0), size=(1, 8, 2), on_enter=pick_up)
    world.step(10)
    assert takers == [cars[1]]


def busy_world(threads=1, extras=0):
    """Callbacks that add and remove triggers, and move and remove cars."""
    world, log = flat(60, threads=threads), []
    world.add_cars(ROADSTER, [(0, 4 * n) for n in range(3)], speed=[20, 25, 30])
    if extras:
        world.add_cars(ROADSTER, [(0, -100)] * extras, collide=False)

    def relay(car, trigger):
        log.append((car.id, trigger.id, world.time, len(world.contacts)))
        world.add_trigger(np.add(trigger.position, (9, 0, 0)), size=(1, 30, 2), on_enter=relay)
        world.remove(trigger)
        if len(log) == 2:
            car.reset((-20, 0), speed=10)
        if len(log) == 5:
            world.remove_car(car)

    world.add_cone((6, 0))
    world.add_trigger((10, 0), size=(1, 30, 2), on_enter=relay)
    world.add_trigger((90, 0), radius=1, velocity=(-30, 0), on_exit=lambda *_: log.append(0))
    return world, log


@pytest.mark.parametrize("count", [1, 7])
def test_results_do_not_depend_on_how_the_steps_are_divided(count):
    (whole, expected), (world, log) = busy_world(), busy_world()
    whole.step(210)
    for _ in range(210 // count):
        world.step(count)
    assert len(log) > 6
    assert (log, world.state_hash()) == (expected, whole.state_hash())


def test_threads_change_nothing():
    (one, expected), (two, log) = busy_world(1, 450), busy_world(2, 450)
    one.step(60)
    two.step(60)
    assert two.stepper.is_shared
    assert (log, two.state_hash()) == (expected, one.state_hash())


@pytest.mark.parametrize("keep", [lambda snapshot: snapshot, bytes, copy.deepcopy])
def test_a_restore_brings_back_a_removed_trigger_with_its_handle_and_callbacks(keep):
    world, log = busy_world()
    world.step(20)
    before, saved, seen = world.triggers, keep(world.snapshot()), len(log)
    world.step(40)
    later, expected = world.triggers[-1], (log[seen:], world.state_hash())
    world.restore(saved)
    assert world.triggers == before
    del log[seen:]
    world.step(40)
    assert (log[seen:], world.state_hash()) == expected
    assert world.triggers[-1].id == later.id
    assert not later.exists  # it was of the future that was undone


def test_bytes_go_on_in_a_world_that_was_set_up_alike_and_in_a_new_one():
    worlds = [flat() for _ in range(3)]
    for world in worlds[:2]:
        world.add_car(ROADSTER, speed=10)
    (_, log), (_, twin) = (watched(world, (0, 0), radius=2, name="é") for world in worlds[:2])
    worlds[0].step(2)
    for world in worlds[1:]:
        world.restore(bytes(worlds[0].snapshot()))
    for world in worlds:
        world.run(1)
    assert twin == log[1:] != []
    assert worlds[2].triggers[0].name == "é"
    assert len({world.state_hash() for world in worlds}) == 1


def test_any_number_of_cars_may_be_inside_any_number_of_triggers(monkeypatch):
    monkeypatch.setattr(table, "_FIRST_ROOM", 2)
    world = flat()
    world.add_cars(ROADSTER, [(0, 0)] * 40, speed=30, collide=False)
    logs = [watched(world, (5, 0), radius=0.5 + n / 30)[1] for n in range(30)]
    world.run(0.5)
    assert all(signs(log) == ["in"] * 40 + ["out"] * 40 for log in logs)


def test_to_add_move_or_remove_one_binds_nothing_again():
    world = flat()
    world.add_car(ROADSTER)
    moved = world.add_trigger((5, 5), radius=1)
    link = world.stepper.link(world.state.clock)
    for n in range(600):
        moved.position = (n, 5, 0)
        added = world.add_trigger((n, 0, 0), radius=1)
        world.step()
        world.remove(added)
    assert world.stepper.link(world.state.clock) is link


def test_a_callbacks_error_is_raised_and_the_world_goes_on():
    world = flat()
    world.add_car(ROADSTER)
    world.add_trigger((0, 0), radius=1, on_enter=lambda car, trigger: world.step())
    with pytest.raises(hp.InputError, match="can't step"):
        world.step(10)
    world.step(10)
    assert world.time == 11 / 120


async def awaits(car, trigger):
    pass


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "radius"),
        ({"radius": 1, "size": (1, 1, 1)}, "radius"),
        ({"radius": 0}, "radius"),
        ({"radius": math.nan}, "radius"),
        ({"size": (1, 1)}, "size"),
        ({"size": (1, -1, 1)}, "size"),
        ({"radius": 1, "position": (1,)}, "position"),
        ({"radius": 1, "appeal": 2}, "appeal"),
        ({"radius": 1, "velocity": (1e9, 0, 0)}, "velocity"),
        ({"radius": 1, "name": 3}, "name"),
        ({"radius": 1, "on_enter": lambda car: None}, r"on_enter.*\(car, trigger\)"),
        ({"radius": 1, "on_exit": awaits}, "async"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(settings, cause):
    world = flat()
    before = world.state_hash()
    with pytest.raises(hp.InputError, match=cause):
        world.add_trigger(**{"position": (0, 0)} | settings)
    assert (world.triggers, world.state_hash()) == ((), before)
