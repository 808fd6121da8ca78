"""`Reader`: all of a frame's readings in one compiled call."""

import math

import numpy as np

from hairpin.api.world.world import World
from hairpin.core.math.scalar import lerp
from hairpin.core.readings import read_wheel
from hairpin.core.simd import LANES
from hairpin.core.vehicle.part import RPM
from hairpin.jit.decorators import entry, formula
from hairpin.jit.direct import direct
from hairpin.overlay.assembly import CAR_READINGS, WHEEL_READINGS
from hairpin.util.arrays import Floats, Ints, Record, Records

_SHAPES = {"position": (3,), "orientation": (4,), "velocity": (3,), "acceleration": (3,)}
_CAR = np.dtype([(name, "f8", _SHAPES.get(name, ())) for name in CAR_READINGS], align=True)
_WHEEL = np.dtype([(name, "f8") for name in WHEEL_READINGS], align=True)


class Reader:
    """It serves until the version of the world's storage changes."""

    def __init__(self, world: World, ids: Ints) -> None:
        self._world, storage = world, world.state.storage
        slots = storage.slots_of(ids)
        counts = 2 * storage.axle_counts(slots)
        self._places = np.column_stack([slots, 2 * storage.first_axles(slots), counts]).astype(
            np.int64
        )
        self._records = storage.cars.records, storage.wheels.records
        self._frictions = world.ground.arrays.surfaces["friction"].copy()
        self._counts = len(slots), int(counts.sum())

    def read(self) -> tuple[dict[str, Floats], dict[str, Floats]]:
        """The cars' readings by name, with their poses as drawn, and then the wheels'."""
        cars, wheels = np.empty(self._counts[0], _CAR), np.empty(self._counts[1], _WHEEL)
        timing = float(self._world.state.clock.pose_lag), float(self._world.hz)
        _read(cars, wheels, *self._records, self._places, self._frictions, *timing)
        columns = (
            np.frombuffer(wheels.tobytes(), np.float64).reshape(-1, len(WHEEL_READINGS)).T.copy()
        )
        return (
            {name: cars[name].copy() for name in CAR_READINGS},
            dict(zip(WHEEL_READINGS, columns, strict=True)),
        )


@formula
def _read_pose(out: Record, cars: Record, i: int, behind: float) -> None:
    for axis in range(3):
        out.position[axis] = lerp(cars.position[axis, i], cars.previous_position[axis, i], behind)
    turn, squared = out.orientation, 0.0
    for part in range(4):
        turn[part] = lerp(cars.orientation[part, i], cars.previous_orientation[part, i], behind)
        squared += turn[part] * turn[part]
    for part in range(4):
        turn[part] /= math.sqrt(squared) if behind else 1.0


@direct
@entry("the overlays")
def _read(
    car_rows: Records,
    wheel_rows: Records,
    blocks: Records,
    wheels: Records,
    places: Ints,
    frictions: Floats,
    behind: float,
    hz: float,
) -> None:
    """A row of `places` is a car's slot, the record of its first wheel, and how many it has."""
    row = 0
    for n in range(len(places)):
        out, cars, i = car_rows[n], blocks[places[n, 0] // LANES], places[n, 0] % LANES
        _read_pose(out, cars, i, behind)
        for axis in range(3):
            out.velocity[axis] = cars.velocity[axis, i]
            out.acceleration[axis] = cars.acceleration[axis, i]
        out.yaw_rate, out.distance = cars.angular_velocity[2, i], cars.odometer[i]
        out.throttle, out.brake = cars.throttle[i], cars.brake[i]
        out.handbrake, out.clutch = cars.handbrake_input[i], cars.clutch_input[i]
        out.steer, out.steer_angle = cars.steer[i], cars.steer_angle[i]
        out.rpm, out.gear = cars.engine_spin[i] / RPM, cars.gear[i]
        out.slipstream = cars.slipstream[i]
        for w in range(places[n, 2]):
            read_wheel(wheel_rows[row], cars, wheels[places[n, 1] + w], i, frictions, hz)
            row += 1
