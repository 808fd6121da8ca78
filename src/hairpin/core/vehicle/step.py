"""One step of the car physics. Each stage is in its part's file, with its derivation."""

from hairpin.core.ground.triangles import GroundArrays
from hairpin.core.vehicle.arcade import has_arcade, prepare_arcade, steer_arcade
from hairpin.core.vehicle.assists import assist_driver, assist_wheel, limit_traction
from hairpin.core.vehicle.block import AXLE_COUNT, CAR, FIRST_AXLE, LANES_TO_RUN
from hairpin.core.vehicle.chassis.aero import apply_downforce, apply_drag
from hairpin.core.vehicle.chassis.body import apply_gravity, enter_body_frame, leave_body_frame
from hairpin.core.vehicle.chassis.brakes import press_brake
from hairpin.core.vehicle.chassis.shell import check_on_wheels, measure_step_distance
from hairpin.core.vehicle.chassis.steering import look_up_lock, steer_axle, turn_rack
from hairpin.core.vehicle.chassis.suspension import solve_strut
from hairpin.core.vehicle.effects import apply_effects, expire_effects, has_effects, hold_spin
from hairpin.core.vehicle.powertrain.clutch import limit_clutch, match_revs
from hairpin.core.vehicle.powertrain.drivetrain import (
    average_driven_wheel,
    drive_axle,
    is_driven,
    merge_axle,
    solve_clutch,
)
from hairpin.core.vehicle.powertrain.engine import finish_engine, look_up_torque, open_throttle
from hairpin.core.vehicle.powertrain.gearbox import shift_gears
from hairpin.core.vehicle.solver import (
    apply_axle_impulses,
    enforce_passivity,
    finish_wheel,
    linearise_wheel,
    prepare_axle,
    solve_tyre,
    warm_start,
)
from hairpin.core.vehicle.wheels.platform import cast_at_platforms, ride_platforms
from hairpin.core.vehicle.wheels.tyre import linearise_tyre, look_up_grip, measure_slip
from hairpin.core.vehicle.wheels.wheel import place_patch
from hairpin.core.vehicle.wheels.wheel_ray import cast_rays, try_cached_triangle
from hairpin.core.vehicle.wheels.wheel_sweep import sweep_wheels
from hairpin.jit.decorators import entry, formula
from hairpin.jit.prefetch import enqueue
from hairpin.util.arrays import Floats, Record, Records

_BLOCKS_IN_CACHE = 24  # about 8 MB: with fewer, fetching ahead costs more than it saves
# The effects' slots end a block. They are large and seldom read, so they are not fetched ahead.
_EFFECT_BYTES = CAR.dtype.itemsize - CAR.dtype.fields["effect_seconds"][1]  # type: ignore[index]


def solver_rounds(dt: float) -> int:
    """The solver's iterations. A longer step needs more, as its warm start is a worse guess."""
    return 3 if dt > 1 / 60 else 2


@formula
def _steer(cars: Record, axles: Records, wheels: Records, tables: Floats, dt: float) -> None:
    assist_driver(cars, dt)
    look_up_lock(cars, tables)
    turn_rack(cars, dt)
    for a in range(len(axles)):
        steer_axle(cars, axles[a], wheels[2 * a], wheels[2 * a + 1])


@formula
def _prepare_wheels(
    cars: Record,
    axles: Records,
    wheels: Records,
    ground: GroundArrays,
    platforms: Records,
    tables: Floats,
    dt: float,
) -> None:
    for w in range(len(wheels)):
        wheel = wheels[w]
        try_cached_triangle(cars, wheel, dt)
        any_swept = cast_rays(cars, wheel, ground, dt)
        if len(platforms):
            cast_at_platforms(cars, wheel, platforms, ground.surfaces, dt)
        if any_swept or len(platforms):
            sweep_wheels(cars, axles[w >> 1], wheel, ground, platforms, dt)
        if len(platforms):
            ride_platforms(cars, wheel, platforms, -dt)
        place_patch(cars, wheel, dt)
        measure_slip(cars, wheel, dt)  # before gravity, or a parked car creeps
        if len(platforms):
            ride_platforms(cars, wheel, platforms, dt)
        look_up_grip(cars, wheel, tables)
        linearise_tyre(cars, wheel)
        assist_wheel(cars, wheel, w == 0, dt)
        press_brake(cars, wheel, dt)
        average_driven_wheel(cars, wheel, w == 0)


@formula
def _prepare_engine(cars: Record, tables: Floats, dt: float) -> None:
    shift_gears(cars, tables, dt)
    match_revs(cars)
    limit_traction(cars)
    look_up_torque(cars, tables)


@formula
def _solve_driveline(cars: Record, axles: Records, wheels: Records, dt: float) -> None:
    last = len(axles) - 1
    for a in range(last, -1, -1):
        merge_axle(cars, axles[a], wheels[2 * a], wheels[2 * a + 1], a == last, dt)
    solve_clutch(cars)
    for a in range(len(axles)):
        drive_axle(cars, axles[a], wheels[2 * a], wheels[2 * a + 1])


@formula
def _solve(cars: Record, axles: Records, wheels: Records, iterations: int, dt: float) -> None:
    for a in range(len(axles)):
        left, right = wheels[2 * a], wheels[2 * a + 1]
        prepare_axle(cars, left, right)
        warm_start(cars, left, dt)
        warm_start(cars, right, dt)
        apply_axle_impulses(cars, left, right)
    for _ in range(iterations):
        for a in range(len(axles)):
            left, right = wheels[2 * a], wheels[2 * a + 1]
            solve_strut(cars, axles[a], left, right, dt)
            solve_strut(cars, axles[a], right, left, dt)
            apply_axle_impulses(cars, left, right)
        for a in range(len(axles)):
            if is_driven(cars, wheels[2 * a]):
                linearise_wheel(cars, wheels[2 * a], dt)
                linearise_wheel(cars, wheels[2 * a + 1], dt)
        _solve_driveline(cars, axles, wheels, dt)
        for a in range(len(axles)):
            left, right = wheels[2 * a], wheels[2 * a + 1]
            solve_tyre(cars, left, dt)
            solve_tyre(cars, right, dt)
            apply_axle_impulses(cars, left, right)
    # The wheels' responses were linearised. If a tyre then let go, its light wheel would keep an
    # impulse meant for the whole car. A last pass on the bare inertias is exact, and corrects that.
    _solve_driveline(cars, axles, wheels, dt)
    for w in range(len(wheels)):
        finish_wheel(cars, wheels[w], w == 0, dt)
    enforce_passivity(cars, wheels)
    finish_engine(cars)


@entry("the car physics")
def step_blocks(
    blocks: Records,
    all_axles: Records,
    all_wheels: Records,
    tables: Floats,
    ground: GroundArrays,
    platforms: Records,
    gravity: float,
    dt: float,
    iterations: int,
    first_block: int,
    end_block: int,
) -> None:
    """Advance a range of the blocks of cars by `dt` seconds."""
    for b in range(first_block, end_block):
        cars = blocks[b]
        first = int(cars.header[FIRST_AXLE])
        end = first + int(cars.header[AXLE_COUNT])
        axles, wheels = all_axles[first:end], all_wheels[2 * first : 2 * end]
        if len(blocks) > _BLOCKS_IN_CACHE:  # the next block's records follow this one's
            enqueue(cars.prefetch_queue, 0, blocks[b + 1 : b + 2])
            cars.prefetch_queue[1] -= _EFFECT_BYTES
            enqueue(cars.prefetch_queue, 1, all_axles[end : end + len(axles)])
            enqueue(cars.prefetch_queue, 2, all_wheels[2 * end : 2 * end + len(wheels)])
        if not cars.header[LANES_TO_RUN]:
            continue
        any_effects, any_arcade = has_effects(cars), has_arcade(cars)
        if any_effects:
            hold_spin(cars, dt)
        enter_body_frame(cars, dt)
        _steer(cars, axles, wheels, tables, dt)
        _prepare_wheels(cars, axles, wheels, ground, platforms, tables, dt)
        _prepare_engine(cars, tables, dt)
        if any_effects:
            apply_effects(cars, wheels, dt)
        if any_arcade:
            prepare_arcade(cars, wheels, dt)
        open_throttle(cars, dt)
        limit_clutch(cars, dt)
        apply_drag(cars, dt)
        for a in range(len(axles)):
            apply_downforce(cars, axles[a], dt)
        apply_gravity(cars, gravity, dt)
        _solve(cars, axles, wheels, iterations, dt)
        if any_arcade:
            steer_arcade(cars, wheels, gravity, dt)
        if any_effects:
            hold_spin(cars, dt)
        leave_body_frame(cars, dt)
        if any_effects:
            expire_effects(cars, dt)
        measure_step_distance(cars, dt)
        for a in range(len(axles)):
            check_on_wheels(cars, axles[a], wheels[2 * a], wheels[2 * a + 1])
