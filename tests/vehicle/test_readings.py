"""The table of readings, as `Car`, `Fleet` and `Wheel` show it."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import hairpin as hp
from hairpin.core.channel import make_switch, reading
from hairpin.core.readings import OF_CARS, OF_WHEELS


@pytest.fixture(scope="module")
def world():
    world = hp.World(hp.Ground.flat("wet"))
    for n, name in enumerate(["kart", "truck", "drift"]):
        world.add_car(hp.load_car(name), (0, 20 * n), speed=10).control(throttle=1, steer=0.3)
    world.run(1)
    return world


def test_a_car_gives_plain_values_and_a_fleet_a_row_for_each_car(world):
    car, fleet = world.cars[1], world.fleet
    for table, one, many in (OF_CARS, car, fleet), (OF_WHEELS, car.wheels[3], fleet.wheels[3]):
        for name, entry in table.items():
            value, values = getattr(one, name), getattr(many, name)
            assert type(value) is (np.ndarray if entry.parts else entry.kind), name
            assert values.shape == (3, *np.shape(value))
            assert np.array_equal(values[1], value)
    assert (fleet.gear.dtype, fleet.stalled.dtype, car.wheels[0].surface) == (np.int64, bool, "wet")
    assert fleet[:0].position.shape == (0, 3)
    assert hp.World(hp.Ground.flat()).fleet.wheels.load.shape == (0, 4)


def test_angles_are_good_to_rounding():
    angles = np.random.default_rng(0).uniform(-1, 1, (200, 3)) * (np.pi, 1.5, np.pi)
    fleet = hp.World(hp.Ground.flat()).add_cars(hp.load_car(), np.zeros((200, 2)), collide=False)
    fleet.place(orientation=Rotation.from_euler("ZYX", angles).as_quat())
    assert np.transpose([fleet.heading, fleet.pitch, fleet.roll]) == pytest.approx(
        angles, abs=1e-13
    )


def test_a_reading_is_documented_with_its_unit_and_cannot_be_set(world):
    assert hp.Car.distance.__doc__.endswith("has moved.\n\nIn m. A replay rounds it to 0.01.")
    with pytest.raises(AttributeError, match="speed"):
        world.cars[0].speed = 3


def test_a_faulty_entry_is_explained():
    def lift(cars, i, wind) -> float:
        """Made up."""
        return cars.lift[i] * wind

    with pytest.raises(ValueError, match="lift: its step must be 1 / a whole number"):
        reading(step=0.3)(lift)
    with pytest.raises(ValueError, match="lift: it needs a step"):
        reading(net=("u1", 1))(lift)
    with pytest.raises(ValueError, match="lift: a getter may take cars, i, not wind"):
        make_switch([reading()(lift)], "cars, i")
