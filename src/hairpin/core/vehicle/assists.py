"""Driving aids. None adds grip: each only works the controls, or a single brake, for the driver.

ABS and traction control are limits on a wheel's spin, which the solver meets within the step. So
they hold the slip steadily, and work alike at every rate.
"""

import math
from collections.abc import Sequence

from hairpin.core.math.scalar import atan2, clamp, saturate, within
from hairpin.core.simd import lanes, scratch, setting, state
from hairpin.core.vehicle.chassis.axle import Axle
from hairpin.core.vehicle.part import Fields, Packed
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record
from hairpin.util.settings.fields import Settings, option, quantity

_NO_LIMIT = 1e9  # rad/s
_LOW_SPEED = 3.0  # m/s: slower than this, a slip angle means little
_ABS_OFF_BELOW = 0.5  # m/s, so that the car can stop and stay stopped
_LEAST_WHEELSPIN = 0.15  # m/s that traction control allows, or the car could never start
_LOOK_AHEAD = 0.25  # s ahead that stability control predicts the slide


class Assists(Settings):
    """Each can be switched on or off while the car drives."""

    abs: bool = option(False, "Eases each brake before its wheel locks; not the handbrake")
    traction: bool = option(False, "Eases the drive before the wheels spin")
    stability: bool = option(False, "Brakes single wheels and eases the throttle to stop a slide")
    counter_steer: float = quantity(0.0, 0, 2, "", "Share of a slide's angle that it steers into")
    smoothing: float = quantity(
        0.0, 0, 2, "s", "Time for steer to reach full travel, and twice the pedals'; for keyboards"
    )


FIELDS = Fields(
    car=[
        setting("has_abs has_traction has_stability counter_steer_gain input_rate rear_x"),
        state("throttle brake steer"),  # the driver's inputs, smoothed
        scratch("counter_steer oversteer throttle_allowed"),
        scratch("traction_spin"),  # the engine speed at which the driven wheels grip best
        scratch("traction_wheel_spin"),
    ],
    wheel=[
        scratch("stability_torque"),
        scratch("abs_floor"),  # ABS keeps the rim's speed above this share of the road's
    ],
)


def pack(assists: Assists, axles: Sequence[Axle]) -> Packed:
    return {
        "has_abs": assists.abs,
        "has_traction": assists.traction,
        "has_stability": assists.stability,
        "counter_steer_gain": assists.counter_steer,
        "input_rate": 1 / max(assists.smoothing, 1e-9),
        "rear_x": axles[-1].position,
    }


@formula
def move_towards(value: float, target: float, step: float) -> float:
    """Move towards the target, twice as fast if that is back towards zero."""
    step = 2.0 * step if (target - value) * value < 0.0 else step
    return clamp(target, value - step, value + step)


@formula
def _dead_band(value: float, threshold: float) -> float:
    return value - within(value, threshold)


@stage
def assist_driver(cars: Record, dt: float) -> None:
    """Smooth the inputs, and watch the rear axle for a slide."""
    for i in lanes(cars):
        step = cars.input_rate[i] * dt
        cars.throttle[i] = move_towards(cars.throttle[i], cars.throttle_input[i], 2.0 * step)
        cars.brake[i] = move_towards(cars.brake[i], cars.brake_input[i], 2.0 * step)
        steer = move_towards(cars.steer[i], cars.steer_input[i], step)
        cars.steer[i] = 0.0 if cars.steer_is_angle[i] else steer

        forward, yaw_rate = cars.local_velocity[0, i], cars.angular_velocity[2, i]
        fade_in = saturate(forward / _LOW_SPEED - 1.0)
        sideways = cars.local_velocity[1, i] + yaw_rate * cars.rear_x[i]
        slide = atan2(sideways, max(forward, _LOW_SPEED))
        peak = cars.rated_slip_across[i]
        cars.counter_steer[i] = fade_in * cars.counter_steer_gain[i] * _dead_band(slide, 0.5 * peak)

        # The slide grows as fast as the car turns faster than its path does.
        growth = cars.local_acceleration[1, i] / max(forward, _LOW_SPEED) - yaw_rate
        coming = _dead_band((slide + _LOOK_AHEAD * growth) / peak, 1.0)
        active = fade_in * cars.has_stability[i] * (cars.handbrake_input[i] == 0.0)
        cars.oversteer[i] = active * within(coming, 1.0) if coming * slide > 0.0 else 0.0
        cars.throttle_allowed[i] = 1.0 - abs(cars.oversteer[i])


@stage
def assist_wheel(cars: Record, wheel: Record, first: bool, dt: float) -> None:
    """Find one wheel's stability braking, and its spin limits for ABS and traction control."""
    for i in lanes(cars):
        speed, peak_slip = wheel.speed_along[i], wheel.peak_slip_along[i]
        peak_sideways = max(abs(speed), _LOW_SPEED) * wheel.peak_slip_across[i]
        cornering = abs(wheel.speed_across[i]) / peak_sideways
        slip_to_spare = math.sqrt(max(1.0 - cornering * cornering, 0.1))
        at_front = wheel.mount[0, i] > 0.0

        # Braking the outer front wheel turns the car out of a spin.
        outer = cars.oversteer[i] * wheel.mount[1, i] > 0.0
        grip = wheel.load[i] * wheel.friction_along[i] * wheel.surface_friction[i] * wheel.radius[i]
        stabilising = abs(cars.oversteer[i]) * grip if at_front & outer else 0.0
        wheel.stability_torque[i] = stabilising

        # A rear wheel keeps the grip that it needs to hold the car straight. A front one that is
        # steered hard must slip more, or it would do all steering and no stopping.
        target = peak_slip * (0.95 + cornering if at_front else 0.9 * slip_to_spare)
        by_hand = cars.handbrake_input[i] * wheel.handbrake_torque[i] + wheel.script_brake[i] > 0.0
        watched = (cars.has_abs[i] != 0.0) & (cars.brake[i] > 0.0) | (stabilising > 0.0)
        active = watched & (not by_hand) & (abs(speed) > _ABS_OFF_BELOW)
        wheel.abs_floor[i] = max(1.0 - target, 0.5) if active else 0.0

        sense = -1.0 if cars.gear[i] < 0.0 else 1.0
        coming = max(sense * (speed + cars.local_acceleration[0, i] * dt), 0.0)
        allowed = coming + max(coming * peak_slip * slip_to_spare, _LEAST_WHEELSPIN)
        share = wheel.drive_share[i] * allowed / wheel.radius[i]
        cars.traction_wheel_spin[i] = (0.0 if first else cars.traction_wheel_spin[i]) + share


@stage
def limit_traction(cars: Record) -> None:
    """Turn the spin that traction control allows the wheels into a limit on engine speed."""
    for i in lanes(cars):
        limit = cars.traction_wheel_spin[i] * abs(cars.ratio[i])
        cars.traction_spin[i] = limit if cars.has_traction[i] else _NO_LIMIT
