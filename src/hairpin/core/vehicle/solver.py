"""The sequential impulse solver for each wheel's brake and tyre, coupled with the body.

Springs, tyres, brakes and the driveline all push on the same body, so each is solved in turn, with
the others' latest impulses in place. Warm starting from last step's impulses makes two iterations
enough. step.py has the order.

The two wheels of an axle are solved from the same velocity, and then applied together. Taken one
after the other, the first would be favoured, and a car driven straight would pull to one side.
"""

from typing import NamedTuple

from hairpin.core.math.scalar import TINY, hypot
from hairpin.core.math.vector import Vec3, cross, dot, scale
from hairpin.core.simd import lanes, load, scratch, store
from hairpin.core.vehicle.chassis.body import apply_impulse, inverse_effective_mass
from hairpin.core.vehicle.chassis.brakes import clamp_braking
from hairpin.core.vehicle.part import Fields
from hairpin.core.vehicle.powertrain.differential import Response
from hairpin.core.vehicle.powertrain.drivetrain import store_response
from hairpin.core.vehicle.powertrain.engine import run_engine
from hairpin.core.vehicle.wheels.tyre import grip_at_load, measure_speeds
from hairpin.core.vehicle.wheels.wheel import closing_speed, patch_velocity
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

FIELDS = Fields(
    car=[scratch("friction_work")],
    wheel=[
        scratch("inverse_mass_normal inverse_mass_along inverse_mass_across"),  # 1/kg
        scratch("pending", 3),  # an impulse at the patch, solved but not yet applied
    ],
)
_ROUNDING = 1e-9  # J for each kilogram


class _Solution(NamedTuple):
    along: float  # the tyre's impulses
    across: float
    braking: float
    response: Response  # of the wheel's spin to a change of drive


@formula
def _inverse_masses(
    cars: Record, i: int, left: Record, right: Record, on_left: Vec3, on_right: Vec3
) -> tuple[float, float]:
    """Each wheel's inverse effective mass in one direction, plus its coupling to the other wheel.

    The solver converges to the same impulses whatever mass it assumes. With this one, it can't
    overshoot them when both wheels push at once.
    """
    one, two = load(left.arm, i), load(right.arm, i)
    shared = abs(inverse_effective_mass(cars, i, one, on_left, two, on_right))
    return (
        inverse_effective_mass(cars, i, one, on_left, one, on_left) + shared,
        inverse_effective_mass(cars, i, two, on_right, two, on_right) + shared,
    )


@stage
def prepare_axle(cars: Record, left: Record, right: Record) -> None:
    """Find the inverse effective mass at each contact patch, in each of its three directions."""
    for i in lanes(cars):
        one = load(left.normal, i) * left.motion_ratio[i]
        two = load(right.normal, i) * right.motion_ratio[i]
        inverses = _inverse_masses(cars, i, left, right, one, two)
        left.inverse_mass_normal[i], right.inverse_mass_normal[i] = inverses
        one, two = load(left.along, i), load(right.along, i)
        inverses = _inverse_masses(cars, i, left, right, one, two)
        left.inverse_mass_along[i], right.inverse_mass_along[i] = inverses
        one, two = load(left.across, i), load(right.across, i)
        inverses = _inverse_masses(cars, i, left, right, one, two)
        left.inverse_mass_across[i], right.inverse_mass_across[i] = inverses


@stage
def apply_axle_impulses(cars: Record, left: Record, right: Record) -> None:
    """Apply both wheels' pending impulses to the body."""
    for i in lanes(cars):
        one, two = load(left.pending, i), load(right.pending, i)
        moment = cross(load(left.arm, i), one) + cross(load(right.arm, i), two)
        apply_impulse(cars, i, one + two, moment)


@stage
def warm_start(cars: Record, wheel: Record, dt: float) -> None:
    """Start from last step's impulses, and add any force that a script applied at the tyre.

    A landing's impact does not come twice, so an impulse that jumped is not repeated in full.
    """
    for i in lanes(cars):
        strut_impulse = wheel.strut_impulse[i]
        likely = 1.5 * wheel.previous_strut_impulse[i] + 0.25 * dt / cars.per_rated_load[i]
        kept = min(1.0, likely / max(strut_impulse, TINY))
        wheel.strut_impulse[i] = strut_impulse * kept
        wheel.previous_strut_impulse[i] = strut_impulse
        wheel.impulse_along[i] *= kept
        wheel.impulse_across[i] *= kept

        added = dt if wheel.load[i] > 0.0 else 0.0
        impulse = (
            load(wheel.normal, i) * (wheel.strut_impulse[i] * wheel.motion_ratio[i])
            + load(wheel.along, i) * (wheel.impulse_along[i] + wheel.added_along[i] * added)
            + load(wheel.across, i) * (wheel.impulse_across[i] + wheel.added_across[i] * added)
        )
        store(wheel.pending, i, impulse)
        wheel.added_along[i] = wheel.added_across[i] = 0.0
        store_response(wheel.response, i, Response(0.0, wheel.inverse_wheel_inertia[i]))


@formula
def _driven_momentum(wheel: Record, i: int, dt: float) -> float:
    """The wheel's angular momentum before its brake and tyre act."""
    own = wheel.spin[i] * wheel.wheel_inertia[i]
    return float(own + wheel.drive[i] + wheel.script_torque[i] * dt)


@formula
def _share_within_ellipse(wheel: Record, i: int, along: float, across: float, peak: float) -> float:
    used = hypot(along * wheel.per_limit_along[i], across * wheel.per_limit_across[i])
    return min(1.0, peak / max(used, TINY))


@formula
def _solve_wheel(cars: Record, wheel: Record, i: int, dt: float) -> _Solution:
    """Solve a wheel's brake and both directions of its tyre together. Nothing is applied.

    As separate rows, brake and tyre would pass the car's momentum through the light wheel a little
    at a time. So suppose the wheel held, and see what that asks of the brake; if too much, let it
    roll against the full brake. A damper's impulse j = -rate·(v + j / m) is solved for j.
    """
    radius = wheel.radius[i]
    inertia = wheel.wheel_inertia[i]
    inverse_wheel_inertia = wheel.inverse_wheel_inertia[i]
    pressed = wheel.strut_impulse[i] * wheel.motion_ratio[i]
    relative_load = pressed * cars.per_rated_load[i] * (1.0 / dt)
    peak = pressed * grip_at_load(cars.load_sensitivity[i], relative_load)
    rate, rate_across = peak * wheel.rate_along[i], peak * wheel.rate_across[i]

    # The speeds as they would be without this wheel's own impulses.
    velocity = patch_velocity(cars, wheel, i)
    inverse_mass_along = wheel.inverse_mass_along[i]
    inverse_mass_across = wheel.inverse_mass_across[i]
    travelling = dot(velocity, load(wheel.along, i))
    v_along = travelling - inverse_mass_along * wheel.impulse_along[i]
    v_across = dot(velocity, load(wheel.across, i)) - inverse_mass_across * wheel.impulse_across[i]
    across = -v_across * rate_across / (1.0 + inverse_mass_across * rate_across)

    held_rim = wheel.abs_floor[i] * travelling
    momentum = _driven_momentum(wheel, i, dt)
    surplus = momentum - inertia * held_rim / radius
    if_held = (held_rim - v_along) * rate / (1.0 + inverse_mass_along * rate)
    needed = if_held * _share_within_ellipse(wheel, i, if_held, across, peak) * radius - surplus
    braking = clamp_braking(cars, wheel, i, needed, held_rim)
    held = braking == needed
    rim = (momentum + braking) * radius * inverse_wheel_inertia
    inverse_mass_rolling = inverse_mass_along + radius * radius * inverse_wheel_inertia
    if_rolling = (rim - v_along) * rate / (1.0 + rate * inverse_mass_rolling)

    along = if_held if held else if_rolling
    share = _share_within_ellipse(wheel, i, along, across, peak)
    along, across = along * share, across * share
    spin = (momentum + braking - along * radius) * inverse_wheel_inertia

    # A gripping tyre adds the car's mass to the wheel's. At its limit its force can only change
    # direction, so it adds little. A held wheel is heavy but not fixed, or no drive could turn it.
    turning = across * wheel.per_limit_across[i] / max(peak, TINY)
    added_mass = rate / (1.0 + inverse_mass_along * rate)
    added_mass *= share * turning * turning if share < 1.0 else 1.0
    added_mass = 1.0 / inverse_mass_along if held else added_mass
    inverse_inertia = 1.0 / (inertia + added_mass * radius * radius)
    response = Response(spin - inverse_inertia * wheel.drive[i], inverse_inertia)
    return _Solution(along, across, braking, response)


@stage
def linearise_wheel(cars: Record, wheel: Record, dt: float) -> None:
    """Give the driveline this wheel's response to drive, with its tyre and brake at work."""
    for i in lanes(cars):
        store_response(wheel.response, i, _solve_wheel(cars, wheel, i, dt).response)


@stage
def solve_tyre(cars: Record, wheel: Record, dt: float) -> None:
    """Solve one wheel, and leave the change of its impulse in `pending`."""
    for i in lanes(cars):
        along, across, braking, _ = _solve_wheel(cars, wheel, i, dt)
        change = load(wheel.along, i) * (along - wheel.impulse_along[i])
        change = change + load(wheel.across, i) * (across - wheel.impulse_across[i])
        store(wheel.pending, i, change)
        wheel.impulse_along[i], wheel.impulse_across[i], wheel.braking[i] = along, across, braking

        # The same wheel with those impulses fixed: its bare inertia, for the driveline's last pass.
        momentum = _driven_momentum(wheel, i, dt) + braking - along * wheel.radius[i]
        inverse = wheel.inverse_wheel_inertia[i]
        store_response(wheel.response, i, Response((momentum - wheel.drive[i]) * inverse, inverse))


@stage
def finish_wheel(cars: Record, wheel: Record, first: bool, dt: float) -> None:
    """Update the wheel's spin, load and compression.

    The driveline's last pass may have nudged a braked wheel, so the brake is applied afresh.
    """
    for i in lanes(cars):
        measure_speeds(cars, wheel, i)
        radius = wheel.radius[i]
        momentum = _driven_momentum(wheel, i, dt) - wheel.impulse_along[i] * radius
        floor = wheel.abs_floor[i] * wheel.speed_along[i] / radius
        needed = floor * wheel.wheel_inertia[i] - momentum
        wheel.braking[i] = clamp_braking(cars, wheel, i, needed, floor)
        wheel.spin[i] = (momentum + wheel.braking[i]) * wheel.inverse_wheel_inertia[i]
        wheel.load[i] = wheel.strut_impulse[i] * wheel.motion_ratio[i] * (1.0 / dt)
        work = friction_work(wheel, i)
        cars.friction_work[i] = work if first else cars.friction_work[i] + work
        wheel.compression[i] += closing_speed(cars, wheel, i) * (0.5 * dt)


@formula
def _angular_impulse(wheel: Record, i: int) -> float:
    """The net angular impulse on a wheel."""
    return float(wheel.drive[i] + wheel.braking[i] - wheel.impulse_along[i] * wheel.radius[i])


@formula
def friction_work(wheel: Record, i: int) -> float:
    """A wheel's part of j·v: see `enforce_passivity`."""
    along, across = wheel.impulse_along[i], wheel.impulse_across[i]
    on_body = along * wheel.speed_along[i] + across * wheel.speed_across[i]
    return float(on_body + _angular_impulse(wheel, i) * wheel.spin[i])


@stage
def enforce_passivity(cars: Record, wheels: Records) -> None:
    """Make sure that tyres, brakes and the driveline never add energy.

    Solved exactly they can't. But after a violent shift, a few iterations may leave a light wheel
    with an impulse that was meant for the whole car. Impulses j that end at the speeds v add

        ΔE = j·v - j²/(2m),    summed over the body, the wheels and the engine.

    In the rare step where that is positive, they are all scaled back to where the energy is least.
    """
    for i in lanes(cars):
        clutch, inertia = cars.clutch_impulse[i], cars.engine_inertia[i]
        work = cars.friction_work[i] - clutch * cars.end_spin[i]
        if not work > _ROUNDING * cars.mass[i]:
            continue
        impulse = moment = Vec3(0.0, 0.0, 0.0)
        squares = clutch * clutch / inertia
        for w in range(len(wheels)):
            wheel = wheels[w]
            tyre = load(wheel.along, i) * wheel.impulse_along[i]
            tyre = tyre + load(wheel.across, i) * wheel.impulse_across[i]
            impulse, moment = impulse + tyre, moment + cross(load(wheel.arm, i), tyre)
            on_wheel = _angular_impulse(wheel, i)
            squares += on_wheel * on_wheel * wheel.inverse_wheel_inertia[i]
        squares += dot(impulse, impulse) * cars.inverse_mass[i]
        squares += dot(moment, scale(moment, load(cars.inverse_inertia, i)))
        if work <= 0.5 * squares:
            continue

        undone = min(work / squares, 1.0)
        apply_impulse(cars, i, impulse * -undone, moment * -undone)
        for w in range(len(wheels)):
            wheel = wheels[w]
            wheel.spin[i] -= undone * _angular_impulse(wheel, i) * wheel.inverse_wheel_inertia[i]
            wheel.impulse_along[i] *= 1.0 - undone
            wheel.impulse_across[i] *= 1.0 - undone
            wheel.braking[i] *= 1.0 - undone
            wheel.drive[i] *= 1.0 - undone
        cars.clutch_impulse[i] *= 1.0 - undone
        momentum = inertia * cars.engine_spin[i] - cars.clutch_impulse[i]
        cars.end_spin[i] = run_engine(cars, i, momentum, inertia) / inertia
