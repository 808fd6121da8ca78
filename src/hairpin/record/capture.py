"""The compiled part of recording: reading every channel of some cars.

Through `Car` and `Wheel`, one reading costs as much as stepping twenty cars. This reads all of them
in a quarter of that. It must give the same values, and a test sees that it does.
"""

import math
from typing import NamedTuple

from hairpin.base.arrays import Floats, Ints, Record, Records
from hairpin.base.compiler import entry, formula, stage
from hairpin.base.lanes import LANES
from hairpin.base.maths import TINY, atan2, hypot, within
from hairpin.car.part import RPM
from hairpin.car.tyre import grip_at_load
from hairpin.sim.thresholds import AT_REST, SLIDING
from hairpin.timing.follow import RUNNING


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


@stage
def _read_car(out: Record, cars: Record, i: int) -> None:
    for axis in range(3):
        out.position[axis], out.velocity[axis] = cars.position[axis, i], cars.velocity[axis, i]
        out.acceleration[axis] = cars.acceleration[axis, i]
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


@stage
def _read_wheel(out: Record, wheel: Record, i: int, grip: float, hz: float) -> None:
    """`grip` is what the surface and the load make of the tyre's own friction."""
    out.load, out.spin, out.surface = wheel.load[i], wheel.spin[i], wheel.surface[i]
    out.compression = max(wheel.compression[i], 0.0)
    out.steer_angle = atan2(wheel.steer_sin[i], wheel.steer_cos[i])
    out.forward_force, out.lateral_force = wheel.impulse_along[i] * hz, wheel.impulse_across[i] * hz

    speed, across = abs(wheel.speed_along[i]), wheel.speed_across[i]
    sliding = out.spin * wheel.radius[i] - wheel.speed_along[i]
    out.slip_angle = out.slip_ratio = 0.0
    if out.load > 0.0 and hypot(speed, across) > AT_REST:
        out.slip_angle = atan2(across, speed)
    if out.load > 0.0 and abs(sliding) + speed > AT_REST:
        out.slip_ratio = sliding / max(speed, AT_REST)

    peak_along, peak_across = wheel.friction_along[i] * grip, wheel.friction_across[i] * grip
    used = hypot(
        out.forward_force / max(peak_along * out.load, TINY * hz),
        out.lateral_force / max(peak_across * out.load, TINY * hz),
    )
    past_peak = wheel.slip[i] > 1.0 and hypot(sliding, across) > SLIDING and out.load > 0.0
    out.friction = max(peak_along, peak_across)
    out.grip_margin = 1.0 / wheel.slip[i] - 1.0 if past_peak else max(1.0 - used, 0.0)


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
                loaded = grip_at_load(
                    cars.load_sensitivity[i], wheel.load[i] * cars.per_rated_load[i]
                )
                grip = scene.frictions[int(wheel.surface[i])] * loaded
                _read_wheel(wheel_rows[row, first + w], wheel, i, grip, hz)
        first += scene.wheel_counts[n]
    for n in range(len(scene.timed)):
        _read_timing(car_rows[row, n], scene.timed[n], time, scene.wrap)
        car_rows[row, scene.order[n]].rank = n + 1
