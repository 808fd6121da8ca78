"""Brakes: friction that opposes a wheel's spin either way, and can stop it but never reverse it."""

from collections.abc import Sequence

from hairpin.core.math.scalar import clamp
from hairpin.core.simd import impulse, lanes, scratch, setting
from hairpin.core.vehicle.chassis.axle import Axle, share_between
from hairpin.core.vehicle.part import Fields, Packed
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record
from hairpin.util.settings.fields import Settings, quantity


class Brakes(Settings):
    """Front wheels are those ahead of the centre of mass. Each end shares its torque equally."""

    max_torque: float = quantity(
        7_000.0, 0, 2e6, "N·m", "Of all the wheels together, at full pedal"
    )
    front_bias: float = quantity(0.66, 0, 1, "", "The front wheels' share")
    handbrake_torque: float = quantity(3_000.0, 0, 2e6, "N·m", "Of the rear wheels together")


FIELDS = Fields(
    wheel=[
        setting("pedal_torque handbrake_torque"),
        impulse("braking"),  # with the rolling resistance
        scratch("brake_impulse"),  # the most that the brake can give in this step
    ]
)


def pack(brakes: Brakes, axles: Sequence[Axle]) -> Packed:
    return {
        "pedal_torque": share_between(axles, brakes.front_bias) * brakes.max_torque / 2,
        "handbrake_torque": share_between(axles, 0.0) * brakes.handbrake_torque / 2,
    }


@stage
def press_brake(cars: Record, wheel: Record, dt: float) -> None:
    """Find the largest impulse that this wheel's brake can give in this step."""
    for i in lanes(cars):
        pedal = max(cars.brake[i] * wheel.pedal_torque[i], wheel.stability_torque[i])
        handbrake = cars.handbrake_input[i] * wheel.handbrake_torque[i]
        wheel.brake_impulse[i] = (pedal + handbrake + wheel.script_brake[i]) * dt


@formula
def clamp_braking(cars: Record, wheel: Record, i: int, wanted: float, floor: float) -> float:
    """Clamp an angular impulse to what the brake and rolling resistance can give.

    `floor` is the spin that they aim for: zero, unless ABS keeps the wheel turning. A wheel that is
    already slower than that must be left alone, for friction cannot speed it up.
    """
    rolling = cars.rolling_resistance[i] + wheel.surface_rolling[i]
    resisting = rolling * wheel.strut_impulse[i] * wheel.motion_ratio[i] * wheel.radius[i]
    most = wheel.brake_impulse[i] + resisting
    return clamp(wanted, 0.0 if floor < 0.0 else -most, 0.0 if floor > 0.0 else most)
