"""Brakes: friction that opposes a wheel's spin either way, and can stop it but never reverse it."""

from typing import TYPE_CHECKING

from hairpin.core.math.curves import Tables
from hairpin.core.math.scalar import clamp
from hairpin.core.simd import impulse, lanes, scratch, setting
from hairpin.core.vehicle.part import Fields, Packed
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record
from hairpin.util.settings.fields import Settings, quantity

if TYPE_CHECKING:
    from hairpin.content.cars.spec import CarSpec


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


def pack(spec: "CarSpec", tables: Tables) -> Packed:
    brakes = spec.brakes
    return {
        "pedal_torque": spec.share_between_axles(brakes.front_bias) * brakes.max_torque / 2,
        "handbrake_torque": spec.share_between_axles(0.0) * brakes.handbrake_torque / 2,
    }


@stage
def press_brake(cars: Record, wheel: Record, dt: float) -> None:
    for i in lanes(cars):
        pedal = max(cars.brake[i] * wheel.pedal_torque[i], wheel.steadying_torque[i])
        handbrake = cars.handbrake_input[i] * wheel.handbrake_torque[i]
        wheel.brake_impulse[i] = (pedal + handbrake + wheel.script_brake[i]) * dt


@formula
def brake_within(cars: Record, wheel: Record, i: int, wanted: float, floor: float) -> float:
    """Clip an impulse to what brake and rolling resistance can give.

    `floor` is the spin that they aim for: zero, unless ABS keeps the wheel turning. A wheel that is
    already slower than that must be left alone, for friction cannot speed it up.
    """
    rolling = cars.rolling_resistance[i] + wheel.surface_rolling[i]
    most = wheel.brake_impulse[i] + rolling * wheel.support[i] * wheel.lean[i] * wheel.radius[i]
    return clamp(wanted, 0.0 if floor < 0.0 else -most, 0.0 if floor > 0.0 else most)
