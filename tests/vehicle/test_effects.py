"""Effects: what each does, how they stack and end, and what holds them."""

import math

import numpy as np
import pytest
from driving import NO_AIR, NO_ASSISTS, G, every_preset, start

import hairpin as hp

NO_LOSSES = NO_AIR | {"tyres.rolling_resistance": 0}


def floating(changes=NO_AIR, speed=0.0, hz=120):
    world = hp.World(hp.Ground.flat(), gravity=0, hz=hz)
    car = world.add_car(hp.load_car().change(changes))
    car.place((0, 0, 100), (0, 0, 0, 1), (speed, 0, 0))
    return world, car


@pytest.mark.parametrize("hz", [30, 120, 2000])
def test_a_push_and_a_spin_last_just_their_time_at_any_rate(hz):
    world, car = floating(hz=hz)
    car.add_effect(seconds=0.3123, push=10)
    world.run(0.5)
    assert car.speed == pytest.approx(3.123, rel=1e-9)
    car.add_effect(seconds=0.4123, spin=-5)
    world.run(0.5)
    # Turning a quaternion by 0.08 rad at a time is good to a few parts in ten million.
    assert car.heading == pytest.approx(-5 * 0.4123, rel=1e-6)
    assert car.yaw_rate == car.effect_time == 0


@pytest.mark.parametrize("factor", [0, 0.5, 4])
def test_drag_is_multiplied(factor):
    """1/v grows at ρ·A/2m."""
    world, car = floating({"aero.drag_area": 2, "body.mass": 1000}, speed=50)
    car.add_effect(seconds=1, drag=factor)
    world.run(2)
    assert 1 / car.speed - 1 / 50 == pytest.approx(1.2e-3 * (factor + 1), rel=1e-6)


@pytest.mark.parametrize("factor", [0.2, 0.6])
def test_grip_is_multiplied_as_the_tyres_own_setting_would(factor):
    ends = []
    for setting, effect in (factor, 1), (1, factor):
        tyres = {"tyres.forward_grip": setting, "tyres.lateral_grip": setting}
        world, car = start(changes=NO_ASSISTS | tyres, speed=25)
        car.add_effect(seconds=9, grip=effect)
        car.control(steer=0.5, brake=0.2)
        world.run(2)
        ends.append((*car.position, car.wheels[0].friction))
    assert ends[0] == pytest.approx(ends[1], abs=1e-6)  # they differ only by rounding


@pytest.mark.parametrize("factor", [0, 0.5, 3])
def test_power_multiplies_the_drive(factor):
    world, car = start(changes=NO_LOSSES, speed=25)
    car.control(throttle=1, gear=4)
    world.run(1)
    usual = car.acceleration[0]
    car.add_effect(seconds=1, power=factor)
    world.run(0.1)
    # The engine and wheels are 4% of the inertia in this gear, and the revs rise a little.
    assert car.acceleration[0] == pytest.approx(factor * usual, abs=0.08 * usual * max(factor, 1))


@pytest.mark.parametrize("preset", ["kart", "arcade"])
def test_a_boost_is_felt_at_top_speed(preset):
    geared_down = {"gearbox.final_drive": 1.5 * hp.load_car(preset).gearbox.final_drive}
    for effect, gain in ({"power": 1.3}, 0.02), ({"power": 2}, 0.08), ({"push": 10}, 0.25):
        world, car = start(preset, geared_down, speed=20)
        car.control(throttle=1)
        world.run(25)
        top = car.speed
        assert car.rpm == pytest.approx(car.spec.engine.redline_rpm, rel=0.005)
        car.add_effect(seconds=2, **effect)
        world.run(2)
        assert car.speed > (1 + gain) * top


def test_the_brake_cancels_a_forward_push():
    world, car = start()
    car.control(brake=1)
    car.add_effect(seconds=2, push=3 * G)
    world.run(1)
    assert car.speed < 1e-3


@every_preset
def test_a_banana_turns_a_car_right_round_and_slows_it(preset):
    world, car = start(preset, speed=20)
    car.control(throttle=1)
    car.add_effect(seconds=1, spin=math.tau, grip=0.5, power=0)
    world.run(0.5)
    assert abs(car.heading) == pytest.approx(math.pi, abs=0.02)  # about an axis that leans a little
    world.run(0.5)
    assert car.speed < 18.5
    assert abs(car.heading) < 0.02
    assert abs(car.roll) < 0.1


def test_effects_stack_and_end_one_by_one():
    world, car = start()
    car.add_effect(seconds=1, power=2, grip=0.5, push=1)
    car.add_effect(seconds=2, power=3, drag=4, push=2)
    assert (car.effect_power, car.effect_grip, car.effect_drag, car.effect_push) == (6, 0.5, 4, 3)
    world.run(1)
    assert (car.effect_power, car.effect_grip, car.effect_push) == (3, 1, 2)
    assert car.effect_time == pytest.approx(1)
    car.clear_effects()
    assert (car.effect_power, car.effect_drag, car.effect_time) == (1, 1, 0)


def test_past_the_limit_the_next_to_end_gives_way_and_totals_stay_in_range():
    world, car = start()
    for _ in range(30):
        car.add_effect(seconds=50, push=0.125)
    for seconds in range(1, 10):
        car.add_effect(seconds=seconds, push=seconds)
    assert car.effect_push == 30 * 0.125 + sum(range(3, 10))
    for _ in range(600):  # as a careless hook would
        car.add_effect(seconds=1, power=20, grip=10, drag=0, push=200, spin=50)
        world.step()
    assert (car.effect_power, car.effect_push) == (20, 200)
    assert np.isfinite(car.position).all()


def test_an_effect_leaves_other_cars_alone_and_no_trace_once_over():
    worlds = [hp.World(hp.Ground.flat()) for _ in range(2)]
    for world in worlds:
        world.add_cars(hp.load_car(), [(0, 0), (0, 50), (0, 100)], speed=20).control(steer=0.3)
    worlds[0].fleet.add_effect(seconds=0.5)
    assert worlds[0].state_hash() != worlds[1].state_hash()
    for world in worlds:
        world.run(1)
    assert worlds[0].state_hash() == worlds[1].state_hash()
    worlds[0].fleet.add_effect(seconds=[0, 1, 1], push=[5, 5, 0])
    for world in worlds:
        world.run(1)
    moved = (worlds[0].fleet.position != worlds[1].fleet.position).any(axis=1)
    assert moved.tolist() == [False, True, False]


def test_snapshots_and_replays_hold_effects(tmp_path):
    race = hp.Race(hp.World(hp.load_track("oval")), countdown=0)
    car = race.add_car(hp.load_car())
    car.add_effect(seconds=1, push=4, grip=0.5)
    saved = bytes(race.snapshot())
    with hp.record_replay(race, tmp_path / "a.replay"):
        race.run(1.5)
    end = race.world.state_hash()
    race.restore(saved)
    assert car.effect_push == 4
    race.run(1.5)
    assert race.world.state_hash() == end
    replay = hp.load_replay(tmp_path / "a.replay")
    assert [replay.cars(time)[0].effect_grip for time in (0.5, 1.2)] == [0.5, 1]


@pytest.mark.parametrize(
    "bad",
    [{"seconds": -1}, {"seconds": math.inf}, {"power": math.nan}, {"grip": -0.1}, {"push": 5000},
     {"spin": "left"}, {"drag": None}, {"power": [1, 2, 3]}, {"grip": [1, 11]}],
)  # fmt: skip
def test_a_bad_effect_is_named_and_changes_nothing(bad):
    world = hp.World(hp.Ground.flat())
    fleet = world.add_cars(hp.load_car(), [(0, 0), (0, 9)])
    before = world.state_hash()
    for cars in fleet, fleet[0]:
        with pytest.raises(hp.InputError, match=next(iter(bad))):
            cars.add_effect(**{"seconds": 1, "power": 2} | bad)
    assert world.state_hash() == before
