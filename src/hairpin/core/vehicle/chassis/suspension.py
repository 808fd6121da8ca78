"""Springs, dampers, anti-roll bars and end stops.

Each pushes the body at its wheel, so weight moves between the wheels with no formula for it.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import model_validator

from hairpin.core.math.portable import square
from hairpin.core.math.scalar import clamp, saturate
from hairpin.core.simd import impulse, lanes, load, scratch, setting, state, store
from hairpin.core.vehicle.chassis.body import Body
from hairpin.core.vehicle.part import Fields, Packed
from hairpin.core.vehicle.wheels.wheel import closing_speed
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Floats, Record
from hairpin.util.settings.fields import Settings, quantity


class Suspension(Settings):
    """The strut at each wheel of an axle. Rates are measured at the wheel."""

    length: float = quantity(0.42, 0.01, 3, "m", "From the strut's top to the hub, unloaded")
    travel: float = quantity(0.19, 0.001, 2, "m", "From unloaded to the end stop")
    mount_above_floor: float = quantity(0.48, 0, 5, "m", "Height of the strut's top")
    stiffness: float = quantity(28_000.0, 10, 5e6, "N/m", "Of the spring")
    bump_damping: float = quantity(1_900.0, 0, 5e5, "N·s/m", "Of the damper as it shortens")
    rebound_damping: float = quantity(2_700.0, 0, 5e5, "N·s/m", "Of the damper as it lengthens")
    blow_off_speed: float = quantity(1.5, 0.05, 100, "m/s", "Faster, its force stops growing")
    anti_roll: float = quantity(
        6_000.0, 0, 5e6, "N/m", "The bar's force for each metre that the two wheels differ"
    )

    @model_validator(mode="after")
    def _stops_before_its_top(self) -> Self:
        if self.travel > self.length:
            raise ValueError(
                f"travel ({self.travel:g} m) may be at most length ({self.length:g} m)"
            )
        return self


FIELDS = Fields(
    car=[setting("natural_frequency")],  # rad/s
    axle=[setting("stiffness bump_damping rebound_damping blow_off travel bar bar_lift")],
    wheel=[
        setting("reach"),  # m from the top of the strut to the bottom of the tyre, unloaded
        state("compression"),  # negative in the air
        state("load"),  # N, along the ground's normal
        impulse(
            "strut_impulse previous_strut_impulse"
        ),  # of the whole strut, along it; and a step earlier
        scratch("start_speed"),  # of compression, before gravity
        scratch("stop_speed"),  # extra speed that the end stop allows: see wheel_sweep.py
    ],
)


def pack(struts: Sequence[Suspension], body: Body, radii: Floats, mounts: Floats) -> Packed:
    return {
        "natural_frequency": _natural_frequency(struts, body, mounts),
        "reach": radii + [strut.length for strut in struts],
        "stiffness": [strut.stiffness for strut in struts],
        "bump_damping": [strut.bump_damping for strut in struts],
        "rebound_damping": [strut.rebound_damping for strut in struts],
        "blow_off": [strut.blow_off_speed for strut in struts],
        "travel": [strut.travel for strut in struts],
        "bar": [strut.anti_roll for strut in struts],
        "bar_lift": [strut.anti_roll / (strut.stiffness + strut.anti_roll) for strut in struts],
    }


def _natural_frequency(struts: Sequence[Suspension], body: Body, mounts: Floats) -> float:
    """The highest of the body's natural frequencies in heave, pitch and roll: √(k / m)."""
    heave = pitch = roll = 0.0
    for strut, (position, half_track, _) in zip(struts, mounts[::2], strict=True):
        heave += 2 * strut.stiffness
        pitch += 2 * strut.stiffness * square(position)
        roll += (strut.stiffness / 2 + strut.anti_roll) * square(2 * half_track)
    return float(np.sqrt(max(heave / body.mass, pitch / body.inertia[1], roll / body.inertia[0])))


@formula
def _speed_allowed_by_stop(cars: Record, axle: Record, wheel: Record, i: int, dt: float) -> float:
    """The most compression speed that the end stop allows. It takes speed away, and adds none."""
    # A step is a straight line, so in a loop it must leave the road by as much as it met it, which
    # is half the angle turned. Leaving along the road would cost speed at every step.
    chord = 0.5 * abs(cars.local_velocity[0, i] * cars.angular_velocity[1, i]) * dt
    leaving = clamp(wheel.start_speed[i], 0.0, chord) * (1.0 - wheel.is_swept[i])
    travel_left = axle.travel[i] - wheel.compression[i]
    return float(max(travel_left / dt, -leaving) + wheel.stop_speed[i])


@stage
def solve_strut(cars: Record, axle: Record, wheel: Record, other: Record, dt: float) -> None:
    """Solve the spring, damper and bar as one row that can only push, and then the end stop.

    With compression x, and compression speeds u₀ before gravity and u₁ after the solve,

        F = k·(x + dt·(u₁ - u₀)/4 + γ·dt·u₁) + c·(u₀ + u₁)/2.

    Centred like this it is stable at any rate, yet the timestep adds no damping. γ adds some only
    where the bounce is too quick for the step to follow. F = force + rate·u₁ and
    u₁ = free - F·dt / m then give F directly.

    The bar adds its rate times this wheel's x less the other's. A wheel in the air hangs from the
    bar, lifted by a share of its partner's x, and the partner then feels the two in series.
    """
    for i in lanes(cars):
        ahead = dt * (0.25 + saturate(cars.natural_frequency[i] * dt - 1.0))
        x, other_x, start_speed = wheel.compression[i], other.compression[i], wheel.start_speed[i]
        lift, bar = axle.bar_lift[i], axle.bar[i]
        partner_hangs = other_x < lift * x
        stiffness = axle.stiffness[i] + bar * (1.0 - lift if partner_hangs else 1.0)
        bar = 0.0 if partner_hangs else bar
        damping = axle.bump_damping[i] if start_speed > 0.0 else axle.rebound_damping[i]
        damping *= axle.blow_off[i] / max(abs(start_speed), axle.blow_off[i])
        half_damping = 0.5 * damping if x > max(0.0, lift * other_x) else 0.0

        other_x += ahead * closing_speed(cars, other, i) - 0.25 * dt * other.start_speed[i]
        force = stiffness * (x - 0.25 * dt * start_speed) - bar * other_x
        force += half_damping * start_speed
        rate, inverse_mass = stiffness * ahead + half_damping, wheel.inverse_mass_normal[i]
        before = wheel.strut_impulse[i]
        free = closing_speed(cars, wheel, i) + inverse_mass * before
        spring = max(0.0, dt * (force + rate * free) / (1.0 + dt * rate * inverse_mass))

        end_stop = (free - _speed_allowed_by_stop(cars, axle, wheel, i, dt)) / inverse_mass
        total = max(spring, end_stop)
        store(wheel.pending, i, load(wheel.normal, i) * ((total - before) * wheel.motion_ratio[i]))
        wheel.strut_impulse[i] = total
