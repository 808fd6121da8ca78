"""The coupled solve of each wheel's brake and tyre with the body.

Springs, tyres, brakes and the driveline all push on the same body, so each is solved in turn, with
the others' latest impulses in place, and the round is repeated. Last step's impulses are the first
guess, which is why two rounds are enough. core/vehicle/step.py has the order.

The two wheels of an axle are solved from the same velocity, and then push together. Taken one after
the other, the first would always be favoured, and a car driven straight would pull to one side.
"""

from typing import NamedTuple

from hairpin.core.math.scalar import TINY, hypot
from hairpin.core.math.vector import Vec3, cross, dot
from hairpin.core.simd import lanes, load, scratch, store
from hairpin.core.vehicle.body import give, push
from hairpin.core.vehicle.brakes import brake_within
from hairpin.core.vehicle.differential import Line
from hairpin.core.vehicle.drivetrain import store_line
from hairpin.core.vehicle.part import Fields
from hairpin.core.vehicle.passivity import friction_work
from hairpin.core.vehicle.tyre import grip_at_load, measure_speeds
from hairpin.core.vehicle.wheel import closing_speed, patch_velocity
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record

FIELDS = Fields(
    car=[scratch("friction_work")],
    wheel=[
        scratch("give_normal give_along give_across"),  # the change of speed for a unit of impulse
        scratch("pending", 3),  # an impulse at the patch, solved but not yet applied
    ],
)


class _Solution(NamedTuple):
    along: float  # the tyre's impulses
    across: float
    braking: float
    line: Line  # how the wheel's spin would answer a change of drive


@formula
def _gives(
    cars: Record, i: int, left: Record, right: Record, on_left: Vec3, on_right: Vec3
) -> tuple[float, float]:
    """Each wheel's give in one direction, counting its partner's push as if it were as hard.

    The solve ends at the same impulses whatever give it assumes. This one can't overshoot them.
    """
    one, two = load(left.arm, i), load(right.arm, i)
    shared = abs(give(cars, i, one, on_left, two, on_right))
    return (
        give(cars, i, one, on_left, one, on_left) + shared,
        give(cars, i, two, on_right, two, on_right) + shared,
    )


@stage
def weigh_axle(cars: Record, left: Record, right: Record) -> None:
    """Find how easily the body moves at each patch, in each of its three directions."""
    for i in lanes(cars):
        one, two = load(left.normal, i) * left.lean[i], load(right.normal, i) * right.lean[i]
        left.give_normal[i], right.give_normal[i] = _gives(cars, i, left, right, one, two)
        one, two = load(left.along, i), load(right.along, i)
        left.give_along[i], right.give_along[i] = _gives(cars, i, left, right, one, two)
        one, two = load(left.across, i), load(right.across, i)
        left.give_across[i], right.give_across[i] = _gives(cars, i, left, right, one, two)


@stage
def push_axle(cars: Record, left: Record, right: Record) -> None:
    for i in lanes(cars):
        one, two = load(left.pending, i), load(right.pending, i)
        push(cars, i, one + two, cross(load(left.arm, i), one) + cross(load(right.arm, i), two))


@stage
def warm_start(cars: Record, wheel: Record, dt: float) -> None:
    """Repeat last step's impulses, and any force that a script added at the tyre.

    The blow of a landing does not come twice, so a sudden leap is not repeated in full.
    """
    for i in lanes(cars):
        support = wheel.support[i]
        likely = 1.5 * wheel.support_before[i] + 0.25 * dt / cars.per_rated_load[i]
        kept = min(1.0, likely / max(support, TINY))
        wheel.support[i], wheel.support_before[i] = support * kept, support
        wheel.impulse_along[i] *= kept
        wheel.impulse_across[i] *= kept

        added = dt if wheel.load[i] > 0.0 else 0.0
        impulse = (
            load(wheel.normal, i) * (wheel.support[i] * wheel.lean[i])
            + load(wheel.along, i) * (wheel.impulse_along[i] + wheel.added_along[i] * added)
            + load(wheel.across, i) * (wheel.impulse_across[i] + wheel.added_across[i] * added)
        )
        store(wheel.pending, i, impulse)
        wheel.added_along[i] = wheel.added_across[i] = 0.0
        store_line(wheel.line, i, Line(0.0, wheel.wheel_give[i]))  # any will do, if it is undriven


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
    roll against the full brake. A damper's impulse j = -rate·(v + give·j) is solved for j.
    """
    radius, inertia, wheel_give = wheel.radius[i], wheel.wheel_inertia[i], wheel.wheel_give[i]
    pressed = wheel.support[i] * wheel.lean[i]
    relative_load = pressed * cars.per_rated_load[i] * (1.0 / dt)
    peak = pressed * grip_at_load(cars.load_sensitivity[i], relative_load)
    rate, rate_across = peak * wheel.rate_along[i], peak * wheel.rate_across[i]

    # The speeds as they would be without this wheel's own impulses.
    velocity = patch_velocity(cars, wheel, i)
    give_along, give_across = wheel.give_along[i], wheel.give_across[i]
    travelling = dot(velocity, load(wheel.along, i))
    v_along = travelling - give_along * wheel.impulse_along[i]
    v_across = dot(velocity, load(wheel.across, i)) - give_across * wheel.impulse_across[i]
    across = -v_across * rate_across / (1.0 + give_across * rate_across)

    held_rim = wheel.abs_keep[i] * travelling
    momentum = _driven_momentum(wheel, i, dt)
    surplus = momentum - inertia * held_rim / radius
    if_held = (held_rim - v_along) * rate / (1.0 + give_along * rate)
    needed = if_held * _share_within_ellipse(wheel, i, if_held, across, peak) * radius - surplus
    braking = brake_within(cars, wheel, i, needed, held_rim)
    held = braking == needed
    rim = (momentum + braking) * radius * wheel_give
    if_rolling = (rim - v_along) * rate / (1.0 + rate * (give_along + radius * radius * wheel_give))

    along = if_held if held else if_rolling
    share = _share_within_ellipse(wheel, i, along, across, peak)
    along, across = along * share, across * share
    spin = (momentum + braking - along * radius) * wheel_give

    # A gripping tyre lends the wheel the car's inertia. At its limit its force can only turn, so it
    # lends little. A held wheel is heavy but not immovable, or no drive could overcome the brake.
    turning = across * wheel.per_limit_across[i] / max(peak, TINY)
    lent = rate / (1.0 + give_along * rate) * (share * turning * turning if share < 1.0 else 1.0)
    lent = 1.0 / give_along if held else lent
    spin_give = 1.0 / (inertia + lent * radius * radius)
    return _Solution(along, across, braking, Line(spin - spin_give * wheel.drive[i], spin_give))


@stage
def feel_tyre(cars: Record, wheel: Record, dt: float) -> None:
    """Tell the driveline how this wheel would answer it, with its tyre and brake at work."""
    for i in lanes(cars):
        store_line(wheel.line, i, _solve_wheel(cars, wheel, i, dt).line)


@stage
def solve_tyre(cars: Record, wheel: Record, dt: float) -> None:
    for i in lanes(cars):
        along, across, braking, _ = _solve_wheel(cars, wheel, i, dt)
        change = load(wheel.along, i) * (along - wheel.impulse_along[i])
        change = change + load(wheel.across, i) * (across - wheel.impulse_across[i])
        store(wheel.pending, i, change)
        wheel.impulse_along[i], wheel.impulse_across[i], wheel.braking[i] = along, across, braking

        # The same wheel with those impulses fixed: its bare inertia, for the driveline's last pass.
        momentum = _driven_momentum(wheel, i, dt) + braking - along * wheel.radius[i]
        give = wheel.wheel_give[i]
        store_line(wheel.line, i, Line((momentum - wheel.drive[i]) * give, give))


@stage
def finish_wheel(cars: Record, wheel: Record, first: bool, dt: float) -> None:
    """Turn the wheel, and note what there is to read.

    The driveline's last pass may have nudged a braked wheel, so the brake is applied afresh.
    """
    for i in lanes(cars):
        measure_speeds(cars, wheel, i)
        radius = wheel.radius[i]
        momentum = _driven_momentum(wheel, i, dt) - wheel.impulse_along[i] * radius
        floor = wheel.abs_keep[i] * wheel.speed_along[i] / radius
        needed = floor * wheel.wheel_inertia[i] - momentum
        wheel.braking[i] = brake_within(cars, wheel, i, needed, floor)
        wheel.spin[i] = (momentum + wheel.braking[i]) * wheel.wheel_give[i]
        wheel.load[i] = wheel.support[i] * wheel.lean[i] * (1.0 / dt)
        work = friction_work(wheel, i)
        cars.friction_work[i] = work if first else cars.friction_work[i] + work
        wheel.compression[i] += closing_speed(cars, wheel, i) * (0.5 * dt)
