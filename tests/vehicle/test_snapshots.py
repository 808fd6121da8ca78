"""A world goes on from a snapshot bit for bit, and refuses one that it can't trust."""

import numpy as np
import pytest
from driving import NO_ASSISTS, PRESETS, every_preset, hills, run_until, start

import hairpin as hp
from hairpin.core.vehicle.block import CAR, WHEEL
from hairpin.util.array_snapshot import read_arrays, write_arrays


def slide(world, seconds):
    world.fleet.control(throttle=1, steer=0.8, handbrake=1)
    world.run(0.3)
    world.fleet.control(handbrake=0)
    world.run(seconds)


@every_preset
def test_a12_a_restored_slide_goes_on_with_the_same_bits(preset):
    world, car = start(preset, NO_ASSISTS, ground=hills(surface="gravel"), speed=18)
    slide(world, 0.4)
    run_until(world, lambda: min(wheel.grip_margin for wheel in car.wheels) < 0, limit=2)
    saved, readings = world.snapshot(), (car.wheels[0].load, car.rpm, world.time)
    world.run(2)
    expected = world.state_hash()
    for again in (saved, bytes(saved), hp.Snapshot.from_bytes(saved.to_bytes())):
        world.restore(again)
        assert (car.wheels[0].load, car.rpm, world.time) == readings
        assert world.state_hash() != expected
        world.run(2)
        assert world.state_hash() == expected

    elsewhere = hp.World(world.ground)
    elsewhere.restore(bytes(saved))
    elsewhere.run(2)
    assert elsewhere.state_hash() == expected


def test_a12_more_threads_than_cores_give_the_same_bits_as_the_world_grows_and_shrinks():
    """Some threads wake too late to find work, and at first there are too few blocks for all."""
    worlds = [hp.World(hp.Ground.flat(), threads=threads) for threads in (1, 7)]
    for world in worlds:
        for preset, count in (("kart", 100), ("truck", 400), ("rally", 1300)):
            world.add_cars(hp.load_car(preset), np.zeros((count, 2)), speed=9, collide=False)
            world.fleet.control(throttle=1, steer=np.linspace(-1, 1, len(world.fleet)))
            world.step(60)
        for car in world.cars[90:300]:
            world.remove_car(car)
        world.step(60)
    assert worlds[0].state_hash() == worlds[1].state_hash()


def test_a12_a_car_has_the_same_bits_alone_in_a_thousand_and_on_two_threads():
    ground, specs = hills(), [hp.load_car(PRESETS[n % len(PRESETS)]) for n in range(1000)]
    starts = np.random.default_rng(0).uniform(-150, 150, (1000, 2))
    hashes = set()
    for threads in (1, 2):
        world = hp.World(ground, threads=threads)
        world.add_cars(specs, starts, speed=18, collide=False)
        slide(world, 0.4)
        saved = world.snapshot()
        for _ in range(2):
            world.restore(saved)
            world.run(1)
            hashes.add(world.state_hash())
    assert len(hashes) == 1
    for n in range(992, 1000):
        alone = hp.World(ground)
        car = alone.add_car(specs[n], starts[n], speed=18)
        slide(alone, 1.4)
        assert car.position.tolist() == world.fleet[n].position.tolist()


def test_a_restore_undoes_changes_of_cars_settings_and_rate():
    world, car = start(speed=10)
    gone = world.add_car(hp.load_car("truck"), (0, 30), speed=10)
    world.advance(0.013)
    saved = world.snapshot()
    world.advance(0.21)
    expected = world.state_hash()

    world.remove_car(gone)
    late = world.add_car(hp.load_car("kart"), (0, -30))
    car.change({"body.mass": 2000})
    world.hz = 300
    world.restore(saved)
    world.advance(0.21)
    assert (world.state_hash(), car.spec.body.mass, gone.spec.name) == (expected, 1150, "truck")
    with pytest.raises(hp.InputError, match="removed"):
        late.control(throttle=1.0)


def test_another_worlds_snapshot_is_refused():
    world, _ = start()
    for other, _ in (start(ground=hp.Ground.flat("ice")), start("truck"), start("kart")):
        with pytest.raises(hp.InputError, match="another world"):
            world.restore(other.snapshot())


def with_field(world, layout, name, value):
    """A snapshot's bytes with one field forged, and a checksum that is right."""
    storage = world.state.storage
    cells = storage.car_cells(0) if layout is CAR else storage.wheel_cells(0, 1)
    genuine = cells.get(name)
    cells.set(name, value)
    data = world.snapshot().to_bytes()
    cells.set(name, genuine)
    return data


FORGED = [
    (CAR, "velocity", np.nan),
    (CAR, "position", np.inf),
    (CAR, "orientation", 0),
    (CAR, "gear", 7),
    (CAR, "gear", 1.5),
    (CAR, "gear_input", -2),
    (CAR, "throttle_input", 3),
    (WHEEL, "triangle", 20_000),
    (WHEEL, "triangle", -2),
    (WHEEL, "surface", 1),
    (WHEEL, "load", -1),
]


def test_a19_bad_bytes_are_refused_with_the_world_as_it_was():
    world, _ = start(ground=hills(), speed=10)
    good = world.snapshot().to_bytes()
    short = read_arrays(good)
    short["numbers"] = short["numbers"][:-1]
    bad = [good[:n] for n in (0, 5, 24, 100, len(good) // 2, len(good) - 1)]
    bad += [good[:-500] + b"\xff" + good[-499:], write_arrays(short), "text", None]
    bad += [with_field(world, *forgery) for forgery in FORGED]
    world.run(1)
    before = world.state_hash()
    for data in bad:
        with pytest.raises(hp.InputError):
            world.restore(data)
        assert world.state_hash() == before
