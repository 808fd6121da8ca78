"""The tyre: how slip becomes force.

Slip is how fast the tread slides over the road, divided by how fast the wheel travels:

    slip ratio κ = (spin·radius - v_along) / |v_along|
    tan(slip angle α) = v_across / |v_along|

Measured in multiples of the slip at which its curve peaks, each becomes one side of a vector whose
length s is the combined slip. The force is the curve's value at s, shared between the two
directions as the slip is. So it lies on an ellipse: grip spent one way is lost the other.

Applying that force as it stands makes a slow wheel chatter, since a tiny change of speed is then a
huge change of slip. Instead the tyre becomes a damper whose rate, force over sliding speed, is
right for the present slip. solver.py solves it implicitly, which is stable at any rate.
"""

from collections.abc import Sequence

import numpy as np

from hairpin.core.math import portable
from hairpin.core.math.curves import Tables
from hairpin.core.math.scalar import TINY, clamp, hypot, lerp, saturate
from hairpin.core.math.vector import dot
from hairpin.core.simd import impulse, lanes, load, scratch, setting, state
from hairpin.core.vehicle.chassis.axle import Axle
from hairpin.core.vehicle.part import Fields, Packed
from hairpin.core.vehicle.wheels.grip_curve import (
    INTERVALS,
    ForwardCurve,
    LateralCurve,
    MagicFormula,
    tabulate,
)
from hairpin.core.vehicle.wheels.wheel import patch_velocity
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Floats, Record
from hairpin.util.settings.fields import Settings, option, quantity

CRAWL = 1e-5  # m/s: slip is measured against at least this speed
_LEAST_SLIP = 1e-9


class Tyres(Settings):
    """Grip on dry tarmac at the rated load. Each axle multiplies it by its own `grip`."""

    forward: ForwardCurve = option(
        MagicFormula(stiffness=17, shape=1.55, curvature=0.6), "Grip against slip ratio"
    )
    lateral: LateralCurve = option(
        MagicFormula(stiffness=14, shape=1.35, curvature=-0.3),
        "Grip against slip angle, in radians",
    )
    forward_grip: float = quantity(1.0, 0, 10, "", "Multiplies the forward curve; 0 turns it off")
    lateral_grip: float = quantity(1.0, 0, 10, "", "Multiplies the lateral curve; 0 turns it off")
    rated_load: float | None = quantity(None, 1, 1e6, "N", "By default, the mean load at rest")
    load_sensitivity: float = quantity(
        0.1, 0, 0.9, "", "Grip is divided by 1 + this × (load / rated load - 1)"
    )
    forward_slip_sensitivity: float = quantity(
        0.0, -0.9, 0.9, "", "The peak's slip ratio is multiplied by 1 + this × (load / rated - 1)"
    )
    lateral_slip_sensitivity: float = quantity(0.2, -0.9, 0.9, "", "Likewise for its slip angle")
    rolling_resistance: float = quantity(0.012, 0, 0.5, "", "Force against rolling, over load")

    @property
    def forward_friction(self) -> float:
        """The peak of the forward curve, with its multiplier."""
        return tabulate(self.forward, False).friction * self.forward_grip

    @property
    def lateral_friction(self) -> float:
        """The peak of the lateral curve, with its multiplier."""
        return tabulate(self.lateral, True).friction * self.lateral_grip

    @property
    def peak_slip_ratio(self) -> float:
        """The slip ratio at which the forward curve peaks."""
        return tabulate(self.forward, False).peak_slip

    @property
    def peak_slip_angle(self) -> float:
        """The slip angle, in radians, at which the lateral curve peaks."""
        return portable.atan(tabulate(self.lateral, True).peak_slip)


FIELDS = Fields(
    car=[
        setting("grip_table per_rated_load load_sensitivity rolling_resistance"),
        setting("rated_slip_along rated_slip_across slip_growth_along slip_growth_across"),
    ],
    wheel=[
        setting("friction_along friction_across"),
        state("speed_along speed_across"),  # of the hub, over the ground
        state("slip"),  # combined, in multiples of the peak's
        impulse("impulse_along impulse_across"),
        scratch("peak_slip_along peak_slip_across share_along share_across"),
        scratch("rate_along rate_across per_limit_along per_limit_across"),  # for a unit of load
    ],
)


def pack(tyres: Tyres, axles: Sequence[Axle], rated_load: float, tables: Tables) -> Packed:
    along, across = tabulate(tyres.forward, False), tabulate(tyres.lateral, True)
    return {
        "grip_table": tables.add(np.column_stack([along.shares, across.shares])),
        "per_rated_load": 1 / rated_load,
        "load_sensitivity": tyres.load_sensitivity,
        "rolling_resistance": tyres.rolling_resistance,
        "rated_slip_along": along.peak_slip,
        "rated_slip_across": across.peak_slip,
        "slip_growth_along": tyres.forward_slip_sensitivity,
        "slip_growth_across": tyres.lateral_slip_sensitivity,
        "friction_along": [tyres.forward_friction * axle.grip for axle in axles],
        "friction_across": [tyres.lateral_friction * axle.grip for axle in axles],
    }


@formula
def grip_at_load(sensitivity: float, relative_load: float) -> float:
    """Twice the load gives less than twice the force. This is why weight transfer costs grip."""
    return 1.0 / (1.0 + sensitivity * (relative_load - 1.0))


@formula
def peak_slip_at(rated: float, surface_scale: float, growth: float, relative_load: float) -> float:
    """The slip at which grip peaks. It grows with the load, up to twice the rated one."""
    return rated * surface_scale * (1.0 + growth * min(relative_load - 1.0, 1.0))


@formula
def slip_weight(peak_slip: float, friction: float) -> float:
    """What a unit of slip adds to the combined slip; or 0 in a direction that has no grip."""
    return 1.0 / peak_slip if friction > 0.0 else 0.0


@formula
def sliding_weight(
    along: float, across: float, grip_along: float, grip_across: float, slip: float
) -> float:
    """The weight `across`, blended from 1 to 4 peak slips so that the force opposes the sliding."""
    opposing = along * clamp(grip_along / max(grip_across, TINY), 0.5, 2.0)
    return lerp(across, opposing, saturate((slip - 1.0) / 3.0) if along * across else 0.0)


@formula
def _weights(wheel: Record, i: int) -> tuple[float, float]:
    along = slip_weight(wheel.peak_slip_along[i], wheel.friction_along[i])
    return along, slip_weight(wheel.peak_slip_across[i], wheel.friction_across[i])


@formula
def sliding_speed(wheel: Record, i: int) -> float:
    """How much faster the tread moves than the wheel travels, in m/s."""
    return float(wheel.spin[i] * wheel.radius[i] - wheel.speed_along[i])


@formula
def measure_speeds(cars: Record, wheel: Record, i: int) -> None:
    velocity = patch_velocity(cars, wheel, i)
    wheel.speed_along[i] = dot(velocity, load(wheel.along, i))
    wheel.speed_across[i] = dot(velocity, load(wheel.across, i))


@stage
def measure_slip(cars: Record, wheel: Record, dt: float) -> None:
    """Find the combined slip, as it will be at the end of the step.

    In a corner the body has turned since the last step, and this step will turn its velocity after
    it. Ignoring that would overstate the slip angle by a·dt/v, and cost grip at low rates.
    """
    for i in lanes(cars):
        measure_speeds(cars, wheel, i)
        wheel.speed_across[i] += dot(load(cars.local_acceleration, i), load(wheel.across, i)) * dt
        surface, loaded = wheel.surface_slip[i], wheel.load[i] * cars.per_rated_load[i]
        rated, growth = cars.rated_slip_along[i], cars.slip_growth_along[i]
        wheel.peak_slip_along[i] = peak_slip_at(rated, surface, growth, loaded)
        rated, growth = cars.rated_slip_across[i], cars.slip_growth_across[i]
        wheel.peak_slip_across[i] = peak_slip_at(rated, surface, growth, loaded)

        along, across = _weights(wheel, i)
        sliding = hypot(along * sliding_speed(wheel, i), across * wheel.speed_across[i])
        wheel.slip[i] = max(sliding / max(abs(wheel.speed_along[i]), CRAWL), _LEAST_SLIP)


@stage
def look_up_grip(cars: Record, wheel: Record, tables: Floats) -> None:
    """Read both curves at the combined slip."""
    for i in lanes(cars):
        if cars.live[i]:
            place = INTERVALS * wheel.slip[i] / (1.0 + wheel.slip[i])
            step = int(place) if place < INTERVALS else INTERVALS - 1
            row, share = int(cars.grip_table[i]) + 2 * step, place - step
            wheel.share_along[i] = lerp(tables[row], tables[row + 2], share)
            wheel.share_across[i] = lerp(tables[row + 1], tables[row + 3], share)


@formula
def share_on_surface(share: float, slip: float, falloff: float) -> float:
    """A loose surface loses less grip past the peak than tarmac does, and a wet one more."""
    return max(1.0 - (1.0 - share) * falloff, 0.5 * share) if slip > 1.0 else share


@stage
def linearise_tyre(cars: Record, wheel: Record) -> None:
    """Find the damper that gives the right force at the present slip, and the force's limit.

    A gripping tyre is stiffer along than across. But a sliding one must oppose its sliding
    velocity, or locked wheels would still steer. So from 1 to 4 peak slips the two rates blend.
    """
    for i in lanes(cars):
        slip, surface, falloff = wheel.slip[i], wheel.surface_friction[i], wheel.surface_falloff[i]
        peak_along = wheel.friction_along[i] * surface
        peak_across = wheel.friction_across[i] * surface
        grip_along = peak_along * share_on_surface(wheel.share_along[i], slip, falloff)
        grip_across = peak_across * share_on_surface(wheel.share_across[i], slip, falloff)

        along, across = _weights(wheel, i)
        across = sliding_weight(along, across, grip_along, grip_across, slip)
        sliding = hypot(along * sliding_speed(wheel, i), across * wheel.speed_across[i])
        per_sliding = 1.0 / max(sliding, _LEAST_SLIP * max(abs(wheel.speed_along[i]), CRAWL))
        wheel.rate_along[i] = grip_along * along * per_sliding
        wheel.rate_across[i] = grip_across * across * per_sliding
        wheel.per_limit_along[i] = 1.0 / max(grip_along if slip > 1.0 else peak_along, TINY)
        wheel.per_limit_across[i] = 1.0 / max(grip_across if slip > 1.0 else peak_across, TINY)
