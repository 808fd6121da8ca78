"""The compiled part of recording: reading every channel of some cars.

Through `Car` and `Wheel`, one reading costs as much as stepping twenty cars. This reads all of them
in a quarter of that. It must give the same values, and a test sees that it does.
"""

import math
from typing import NamedTuple

from hairpin.core.math.scalar import TINY, within
from hairpin.core.math.vector import Quaternion, dot, to_body
from hairpin.core.readings import read_wheel
from hairpin.core.rules.progress import RUNNING
from hairpin.core.simd import LANES, load, load_turn
from hairpin.core.vehicle.part import RPM
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Floats, Ints, Record, Records


class Scene(NamedTuple):
    """The arrays that the samples are read from."""

    blocks: Records
    wheels: Records
    frictions: Floats  # of the ground's surfaces
    slots: Ints  # each car's, or -1 once it has been removed
    first_wheels: Ints  # the record of each car's first wheel
    wheel_counts: Ints
    timed: Records  # empty, unless the cars are a race's
    order: Ints
    wrap: float  # the lap's length, or 0 on an open track


@formula
def _half_way(start: Quaternion, end: Quaternion) -> Quaternion:
    axis, real = start.axis + end.axis, start.real + end.real
    share = 1.0 / math.sqrt(dot(axis, axis) + real * real)
    return Quaternion(axis * share, real * share)


@stage
def _read_car(out: Record, cars: Record, i: int) -> None:
    turn = _half_way(load_turn(cars.previous_orientation, i), load_turn(cars.orientation, i))
    local = to_body(turn, load(cars.acceleration, i))
    for axis in range(3):
        out.position[axis], out.velocity[axis] = cars.position[axis, i], cars.velocity[axis, i]
        out.acceleration[axis] = cars.acceleration[axis, i]
        out.local_acceleration[axis] = local[axis]
    for part in range(4):
        out.orientation[part] = cars.orientation[part, i]
    out.yaw_rate, out.distance = cars.angular_velocity[2, i], cars.odometer[i]
    out.slipstream = cars.slipstream[i]
    out.throttle, out.brake = cars.throttle[i], cars.brake[i]
    out.handbrake, out.clutch = cars.handbrake_input[i], cars.clutch_input[i]
    out.steer, out.steer_angle = cars.steer_input[i], cars.steer_angle[i]
    if cars.steer_is_angle[i]:  # then it is shown as a share of the lock at this speed
        out.steer = within(out.steer / max(cars.steer_limit[i], TINY), 1.0)
    out.rpm, out.gear = cars.engine_spin[i] / RPM, cars.gear[i]


@formula
def _read_timing(out: Record, car: Record, time: float, wrap: float) -> None:
    running = car.status == RUNNING
    clock = max(time, 0.0) - car.paused if running else car.total
    out.status, out.laps, out.progress = car.status, car.laps, car.progress
    out.track_distance = car.place - wrap * math.floor(car.place / wrap) if wrap else car.place
    out.track_offset = car.offset
    out.current_lap_time = clock - car.lap_start if running and car.lap_is_timed else 0.0
    out.current_lap_valid = car.lap_is_valid
    out.total_time, out.penalty = clock + car.penalty, car.penalty
    out.off_track, out.wrong_way, out.short_cut = car.off_track, car.wrong_way, car.owes_cut
    out.in_pits, out.pit_stops = car.in_pits, car.pit_stops


@entry("the recorder")
def capture(
    scene: Scene, car_rows: Records, wheel_rows: Records, row: int, time: float, hz: float
) -> None:
    """Fill in one row of samples: a record for each car, and one for each wheel."""
    first = 0
    for n in range(len(scene.slots)):
        slot, out = scene.slots[n], car_rows[row, n]
        out.present = slot >= 0
        if slot >= 0:
            cars, i = scene.blocks[slot // LANES], slot % LANES
            _read_car(out, cars, i)
            for w in range(scene.wheel_counts[n]):
                wheel = scene.wheels[scene.first_wheels[n] + w]
                read_wheel(wheel_rows[row, first + w], cars, wheel, i, scene.frictions, hz)
        first += scene.wheel_counts[n]
    for n in range(len(scene.timed)):
        _read_timing(car_rows[row, n], scene.timed[n], time, scene.wrap)
        car_rows[row, scene.order[n]].rank = n + 1
