"""Adding and removing cars, time, hooks, fleets, and what they refuse."""

import numpy as np
import pytest
from driving import NO_AIR, G, hills, start

import hairpin as hp

NAN = float("nan")


def test_a13_odd_frame_times_are_clamped_and_nan_is_refused():
    world, car = start(speed=10)
    assert [world.advance(seconds) for seconds in (0, -1, 1e-12, -1e300)] == [0, 0, 0, 0]
    before = world.state_hash()
    for seconds in NAN, np.inf, -np.inf, np.float32("inf"):
        with pytest.raises(hp.InputError, match="frame_seconds"):
            world.advance(seconds)
    assert world.state_hash() == before
    world.advance(10)
    world.advance(1e300)
    assert world.time == 0.5
    assert car.pose.position[0] == pytest.approx(5, rel=0.05)


def test_uneven_frames_give_the_same_bits_and_smooth_poses():
    changes = NO_AIR | {"tyres.rolling_resistance": 0}
    (world, car), (steady, other) = (
        start(changes=changes, speed=10),
        start(changes=changes, speed=10),
    )
    car.control(gear=0)
    other.control(gear=0)
    elapsed = 0
    for frame in np.random.default_rng(0).uniform(0.001, 0.05, 100):
        world.advance(frame)
        elapsed += frame
        # Drawn one step behind the frames' time.
        assert car.pose.position[0] == pytest.approx(10 * max(elapsed - 1 / 120, 0), abs=1e-6)
    steady.step(int(elapsed * 120))
    assert steady.state_hash() == world.state_hash()
    assert np.array_equal(other.pose.position, other.position)


def test_controls_hold_and_are_clamped():
    (world, car), (wild_world, wild) = start(), start()
    car.control(throttle=1, steer=-1)
    wild.control(throttle=7.5, steer=np.float32(-30), brake=-2)
    car.control(handbrake=0)
    for each in (world, wild_world):
        each.run(2)
    assert world.state_hash() == wild_world.state_hash()
    assert car.heading < -0.5


def test_shifting_by_hand_holds_a_gear_until_it_is_handed_back():
    world, car = start()
    gears = []
    for shift in [car.shift_down] * 3 + [car.shift_up] * 9 + [lambda: car.control(gear="auto")]:
        shift()
        world.run(1)
        gears.append(car.gear)
    assert gears == [0, -1, -1, 0, 1, 2, 3, 4, 5, 6, 6, 6, 1]


def test_an_added_force_lasts_one_step_and_turns_the_body_about_its_centre():
    world = hp.World(hp.Ground.flat(), gravity=0)
    car = world.add_car(hp.load_car().change(NO_AIR))
    car.place(position=(0, 0, 50))
    car.add_force((0, 600, 0), at=(2, 0, 50))
    car.add_force((0, 600, 0))
    world.step(5)
    assert car.velocity == pytest.approx([0, 1200 / 120 / 1150, 0])
    assert car.yaw_rate == pytest.approx(2 * 600 / 120 / car.spec.body.inertia[2])


def test_place_sets_exactly_what_is_given():
    world, car = start(changes=NO_AIR, speed=5)
    car.place(position=(1, 2, 30), angular_velocity=(0, 0, 2))
    car.place(orientation=(2, 0, 0, 2))
    assert car.position.tolist() == [1, 2, 30]
    assert car.velocity == pytest.approx([5, 0, 0])
    assert car.angular_velocity == pytest.approx([0, 0, 2])
    assert car.roll == pytest.approx(np.pi / 2)
    world.step()
    assert car.acceleration == pytest.approx([0, 0, -G])
    assert [(w.on_ground, w.slip_angle, w.load, w.grip_margin) for w in car.wheels] == [
        (False, 0, 0, 1)
    ] * 4


def test_readings_follow_the_conventions():
    world, car = start(speed=15, heading=np.pi)
    assert car.heading == pytest.approx(np.pi)
    assert car.forward == pytest.approx([-1, 0, 0], abs=1e-9)
    car.position[0] = 99
    assert car.position[0] == 0, "a reading is a copy"
    car.control(steer=0.3, brake=0.1)
    world.run(1.5)
    assert min(car.yaw_rate, car.roll, car.pitch, car.local_acceleration[1]) > 0
    assert car.heading < -2
    assert all(wheel.slip_angle < 0 < wheel.lateral_force for wheel in car.wheels)
    assert all(abs(wheel.contact_point[2]) < 1e-3 for wheel in car.wheels)
    assert (type(car.speed), type(car.gear), car.wheels[0].surface) == (float, int, "tarmac")
    assert "roadster" in repr(car)


def test_a_reset_car_is_as_new():
    world, car = start(ground=hills())
    car.control(throttle=1, steer=0.4)
    world.run(4)
    where, heading = car.position, car.heading
    car.reset()
    assert (*car.position[:2], car.heading) == pytest.approx((*where[:2], heading))
    assert (car.speed, car.distance, car.gear) == (0, 0, 1)

    car.reset(position=(5, 6), heading=1, speed=12)
    new = world.add_car(car.spec, (5, 6), heading=1, speed=12, collide=False)
    world.run(3)
    assert np.array_equal(car.position, new.position)


def test_a_z_chooses_the_deck_of_a_bridge():
    square = np.array([(-9, -9), (9, -9), (9, 9), (-9, 9)])
    vertices = [(*corner, z) for z in (0, 5) for corner in square]
    world = hp.World(hp.Ground.mesh(vertices, [(0, 1, 2), (0, 2, 3), (4, 6, 5), (4, 7, 6)]))
    for position in ((0, 0), (0, 0, 1), (5, 0, 4)):
        world.add_car(hp.load_car(), position)
    world.run(1)
    world.fleet.reset()
    assert world.fleet.position[:, 2] - hp.load_car().centre_height == pytest.approx(
        [5, 0, 5], abs=1e-4
    )


def test_cars_come_and_go_without_disturbing_the_others():
    (alone_world, alone), (world, car) = start(speed=10), start(speed=10)
    for each in (alone, car):
        each.control(throttle=0.6, steer=0.2)
    rng, guests = np.random.default_rng(1), []
    for turn in range(30):
        spec = hp.load_car(["truck", "kart"][turn % 2])
        guests += world.add_cars(spec, rng.uniform(200, 900, (9, 2)), speed=5, collide=False)
        world.remove_car(guests.pop(rng.integers(len(guests))))
        world.step(4)
    alone_world.step(120)
    assert np.array_equal(alone.position, car.position)
    assert world.cars == (car, *guests)


def test_a_removed_car_is_an_error_even_once_its_lane_is_reused():
    world, car = start()
    wheel, chosen = car.wheels[0], world.fleet[:1]
    world.remove_car(car)
    world.step()
    world.add_car(hp.load_car())
    uses = lambda: car.speed, lambda: car.control(brake=1.0), lambda: wheel.load, car.reset
    for use in (*uses, lambda: chosen.speed, lambda: world.remove_car(car)):
        with pytest.raises(hp.InputError, match="removed"):
            use()
    assert "removed" in repr(car)


def test_an_empty_world_runs_and_its_fleet_is_empty():
    world = hp.World(hp.Ground.flat())
    fleet = world.fleet
    fleet.control(throttle=1.0, gear=1)
    fleet.reset()
    fleet.change({"body.mass": 900})
    world.run(1)
    assert (world.time, fleet.position.shape, fleet.wheels[0].load.shape) == (1, (0, 3), (0,))


def test_a_fleet_reads_and_acts_as_its_cars_do():
    world = hp.World(hp.Ground.flat())
    specs = [hp.load_car(name) for name in ("roadster", "truck", "kart")]
    world.add_cars(specs, [(0, 0), (0, 50), (0, 100)], heading=[0, 1, 2], speed=5)
    fleet = world.fleet
    fleet.control(throttle=[1, 0.5, 0], steer=0.1)
    fleet[fleet.heading > 1.5].control(brake=1)
    fleet[:2].change({"body.mass": [1000, 9000], "aero.drag_area": 1})
    world.run(2)
    assert (fleet.throttle.tolist(), fleet.brake.tolist()) == ([1, 0.5, 0], [0, 0, 1])
    assert [car.spec.body.mass for car in fleet] == [1000, 9000, specs[2].body.mass]
    for name in ("position", "speed", "gear", "local_velocity", "roll", "energy", "orientation"):
        assert np.array_equal(getattr(fleet, name), [getattr(car, name) for car in world.cars])
    for name in ("load", "surface", "contact_point", "grip_margin", "hub"):
        each = [[getattr(wheel, name) for wheel in car.wheels[:4]] for car in fleet]
        assert np.array_equal(getattr(fleet.wheels, name), each)
    assert fleet[-1] is world.cars[2]
    assert len(fleet[[1]].wheels) == 6


def test_dragging_a_lone_cars_slider_does_not_pile_up_tables():
    world, car = start()
    for n in range(300):
        car.change({"tyres.lateral.shape": 1.1 + n / 1000})
    assert world.state.storage.tables.used < 120_000


def test_changing_a_car_keeps_its_state_and_leaves_the_others_alone():
    world, car = start(speed=40)
    other = world.add_car(hp.load_car("rally"), (0, 50))
    before = car.position, car.velocity
    for n in range(250):
        car.change({"tyres.lateral.shape": 1.1 + n / 1000, "gearbox.ratios": [2, 1]})
    assert np.array_equal(before, (car.position, car.velocity))
    assert car.gear == 2
    alone_world, alone = start("rally", position=(0, 50))
    for each_world, each in ((world, other), (alone_world, alone)):
        each.control(throttle=1)
        each_world.run(1)
    assert np.array_equal(other.position, alone.position)


def test_hooks_run_before_every_step_in_order():
    world, _ = start()
    calls = []
    first = world.on_step(lambda world, dt: calls.append(("first", world.time, dt)))
    world.on_step(lambda world, dt: calls.append("second"))
    world.step(2)
    world.remove_hook(first)
    world.advance(1 / 120)
    assert calls == [
        ("first", 0, 1 / 120),
        "second",
        ("first", 1 / 120, 1 / 120),
        "second",
        "second",
    ]
    world.on_step(lambda world, dt: world.step())
    with pytest.raises(hp.InputError, match="inside a step"):
        world.step()


SPEC = hp.load_car()
BAD = {
    "throttle must be a finite": lambda w, car: car.control(brake=1.0, throttle=NAN),
    "steer must be a finite": lambda w, car: car.control(steer=np.inf),
    "brake must be a number": lambda w, car: car.control(brake="hard"),
    "not both": lambda w, car: car.control(steer=0, steer_angle=0),
    "from -1 to 6, not 7": lambda w, car: car.control(throttle=1, gear=7),
    "not 1.5": lambda w, car: car.control(gear=1.5),
    "not 'drive'": lambda w, car: car.control(gear="drive"),
    r"shape \(2,\), not an array of shape \(3,\)": lambda w, car: w.fleet.control(
        throttle=[1, 1, 1]
    ),
    r"steer\[1\]": lambda w, car: w.fleet.control(throttle=1, steer=[0, NAN]),
    "can't choose": lambda w, car: w.fleet[[True]],
    "has 1 values, for 2 cars": lambda w, car: w.fleet.change({"body.mass": [900]}),
    "body.mass must be a number from 1": lambda w, car: w.fleet.change({"body.mass": [900, 0]}),
    "did you mean 'mass'": lambda w, car: car.change({"body.mas": 900}),
    "number of axles": lambda w, car: car.change({"axles": hp.load_car("truck").axles}),
    "velocity must be 3 numbers": lambda w, car: car.place(position=(1, 1, 1), velocity=(1, 2)),
    "not zero": lambda w, car: car.place(orientation=(0, 0, 0, 0)),
    r"force\[2\]": lambda w, car: car.add_force((0, 0, NAN)),
    "lateral must": lambda w, car: car.wheels[0].add_force(forward=1, lateral=NAN),
    r"no ground at \(999, 0\)": lambda w, car: w.add_cars(SPEC, [(9, 9), (999, 0)]),
    "no ground at": lambda w, car: car.reset(position=(0, -999)),
    "heading must be one number": lambda w, car: w.add_cars(SPEC, [(9, 9)], heading=[1, 2]),
    "load_car": lambda w, car: w.add_car("roadster"),
    r"position\[0\]": lambda w, car: w.add_car(SPEC, (NAN, 0)),
    "count must be a whole number": lambda w, car: w.step(-1),
    "seconds must be": lambda w, car: w.run(NAN),
    r"function of \(world, dt\)": lambda w, car: w.on_step(lambda world: None),
    "frozen: use change": lambda w, car: setattr(car.spec.body, "mass", 1),
    "did you mean 'body.mass'": lambda w, car: car.change({"mass": 900}),
    "not a hook": lambda w, car: w.remove_hook(print),
    "not a car of this world": lambda w, car: w.remove_car(start()[1]),
    "hz must be a finite number from 30 to 2000": lambda w, car: hp.World(w.ground, hz=10),
    "Ground or a Track": lambda w, car: hp.World("circuit"),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_input_names_its_cause_and_changes_nothing(message):
    world, car = start(ground=hills(), speed=5)
    world.add_car(SPEC, (0, 20))
    before = world.snapshot().to_bytes()
    with pytest.raises(hp.InputError, match=message):
        BAD[message](world, car)
    assert world.snapshot().to_bytes() == before
