"""Steering: less lock at speed, a limit on how fast it turns, and Ackermann geometry."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import AfterValidator

from hairpin.core.math.curves import Curve, Tables, curve_of, evaluate, look_up
from hairpin.core.math.scalar import sin_cos, within
from hairpin.core.math.vector import length
from hairpin.core.simd import lanes, load, scratch, setting, state
from hairpin.core.vehicle.chassis.axle import Axle
from hairpin.core.vehicle.part import Fields, Packed
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Floats, Record
from hairpin.util.settings.fields import Settings, option, quantity


class Steering(Settings):
    """How `steer` becomes an angle of the road wheels. Each axle follows by its `steer` share."""

    max_angle_deg: float = quantity(35.0, 0, 70, "°", "The road wheels' mean angle at full lock")
    speed_curve: Annotated[Curve, AfterValidator(curve_of("km/h", 2000, "share", 1))] = option(
        ((0, 1), (20, 1), (40, 0.55), (60, 0.32), (100, 0.18), (160, 0.12), (250, 0.09)),
        "Points [km/h, share of full lock] that `steer=1` gives",
    )
    rate_deg_per_s: float = quantity(120.0, 1, 100_000, "°/s", "How fast the road wheels can turn")
    ackermann: float = quantity(1.0, -1, 1, "", "1: all wheels roll round one point; 0: parallel")

    def limit(self, speed: ArrayLike) -> Floats:
        """The angle, in radians, that `steer=1` gives at a speed in m/s."""
        share = evaluate(self.speed_curve, np.abs(np.asarray(speed, float)) * 3.6)
        return math.radians(self.max_angle_deg) * share


FIELDS = Fields(
    car=[
        setting("full_lock steer_rate steer_curve"),
        state("steer_angle"),
        scratch("steer_limit"),
    ],
    axle=[setting("steer_share ackermann")],
    wheel=[state("steer_sin steer_cos")],
)


def pack(
    steering: Steering, axles: Sequence[Axle], curvature_per_radian: float, tables: Tables
) -> Packed:
    lock = math.radians(steering.max_angle_deg)
    return {
        "full_lock": lock,
        "steer_rate": math.radians(steering.rate_deg_per_s),
        "steer_curve": tables.add_curve(steering.speed_curve, 1 / 3.6, lock),
        "steer_share": [axle.steer for axle in axles],
        # An axle's "wheelbase" is its distance from the point that the car pivots about.
        "ackermann": [
            np.clip(steering.ackermann * axle.track * curvature_per_radian / axle.steer, -2, 2)
            if abs(axle.steer) > 1e-6
            else 0.0
            for axle in axles
        ],
    }


@stage
def look_up_lock(cars: Record, tables: Floats) -> None:
    for i in lanes(cars):
        if cars.live[i]:
            speed = length(load(cars.velocity, i))
            cars.steer_limit[i] = look_up(tables, cars.steer_curve[i], speed)


@stage
def turn_rack(cars: Record, dt: float) -> None:
    for i in lanes(cars):
        asked = cars.steer[i] * cars.steer_limit[i] + cars.counter_steer[i]
        asked = cars.steer_input[i] if cars.steer_is_angle[i] else asked
        change = within(asked, cars.full_lock[i]) - cars.steer_angle[i]
        cars.steer_angle[i] += within(change, cars.steer_rate[i] * dt)


@formula
def _set_angle(wheel: Record, i: int, sin: float, cos: float) -> None:
    scripted = wheel.script_steers[i] != 0.0
    wheel.steer_sin[i] = wheel.script_steer[0, i] if scripted else sin
    wheel.steer_cos[i] = wheel.script_steer[1, i] if scripted else cos


@stage
def steer_axle(cars: Record, axle: Record, left: Record, right: Record) -> None:
    """Turn the left wheel by δ + Δ and the right by δ - Δ.

    They roll round one point if cot(δ - Δ) - cot(δ + Δ) = track / wheelbase = q. In t = tan Δ that
    is the quadratic q·cos²δ·t² + 2t - q·sin²δ = 0.
    """
    for i in lanes(cars):
        sin, cos = sin_cos(cars.steer_angle[i] * axle.steer_share[i])
        q_sin = axle.ackermann[i] * sin
        t = q_sin * sin / (1.0 + math.sqrt(1.0 + (q_sin * cos) * (q_sin * cos)))
        shrink = 1.0 / math.sqrt(1.0 + t * t)
        _set_angle(left, i, (sin + cos * t) * shrink, (cos - sin * t) * shrink)
        _set_angle(right, i, (sin - cos * t) * shrink, (cos + sin * t) * shrink)
