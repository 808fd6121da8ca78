"""`Wheel`'s readings, for compiled code. Tests see that the two give the same values."""

from hairpin.core.math.scalar import TINY, atan2, hypot
from hairpin.core.thresholds import AT_REST, SLIDING
from hairpin.core.vehicle.tyre import grip_at_load
from hairpin.jit.decorators import stage
from hairpin.util.arrays import Floats, Record


@stage
def read_wheel(
    out: Record, cars: Record, wheel: Record, i: int, frictions: Floats, hz: float
) -> None:
    """`frictions` are those of the ground's surfaces."""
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

    loaded = grip_at_load(cars.load_sensitivity[i], wheel.load[i] * cars.per_rated_load[i])
    grip = frictions[int(wheel.surface[i])] * loaded
    peak_along, peak_across = wheel.friction_along[i] * grip, wheel.friction_across[i] * grip
    used = hypot(
        out.forward_force / max(peak_along * out.load, TINY * hz),
        out.lateral_force / max(peak_across * out.load, TINY * hz),
    )
    past_peak = wheel.slip[i] > 1.0 and hypot(sliding, across) > SLIDING and out.load > 0.0
    out.friction = max(peak_along, peak_across)
    out.grip_margin = 1.0 / wheel.slip[i] - 1.0 if past_peak else max(1.0 - used, 0.0)
