"""The engine: a flywheel, driven by a torque curve and slowed by its own friction.

    torque = throttle × curve(rpm) × the gear's efficiency - (1 - throttle) × engine braking(rpm)

The limiter and the idle governor are solved implicitly, so each holds its speed without hunting.
"""

from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import AfterValidator, model_validator

from hairpin.core.math.curves import Curve, Tables, curve_of, evaluate, look_up
from hairpin.core.math.scalar import clamp, saturate
from hairpin.core.simd import lanes, scratch, setting, state
from hairpin.core.vehicle.part import RPM, Fields, Packed
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Floats, Record
from hairpin.util.settings.fields import Settings, option, quantity

_DEAD_FRICTION = 0.25  # of the braking torque: what stops an engine that has stalled
_STALL = 0.4  # of the idle speed
_GOVERNOR = 0.4  # of the peak torque: the most that it, or the starter, will use to hold idle
_OVER_REV = 1.005  # of the redline: forced past this, the engine gets no fuel


class Engine(Settings):
    """For an electric motor, set `idle_rpm = 0` and give the gearbox one ratio."""

    torque_curve: Annotated[Curve, AfterValidator(curve_of("rpm", 100_000, "N·m", 1e5))] = option(
        ((800, 130), (2000, 175), (3200, 200), (4600, 215), (6000, 200), (7000, 165)),
        "Points [rpm, N·m] at full throttle",
    )
    idle_rpm: float = quantity(850.0, 0, 20_000, "rpm", "The speed that it keeps up by itself")
    redline_rpm: float = quantity(7000.0, 100, 100_000, "rpm", "Where the limiter holds it")
    inertia: float = quantity(0.13, 1e-5, 100, "kg·m²", "Of the crankshaft, flywheel and clutch")
    braking_torque: float = quantity(
        45.0, 0, 1e5, "N·m", "At the redline with the throttle shut; it falls to nothing at idle"
    )

    def torque(self, rpm: ArrayLike) -> Floats:
        """The torque at full throttle, in N·m."""
        return evaluate(self.torque_curve, rpm)

    def braking(self, rpm: ArrayLike) -> Floats:
        """The torque that slows it with the throttle shut, in N·m."""
        return evaluate(((self.idle_rpm, 0.0), (self.redline_rpm, self.braking_torque)), rpm)

    @property
    def peak_torque(self) -> float:
        """In N·m."""
        return max(torque for _, torque in self.torque_curve)

    @property
    def peak_power(self) -> float:
        """In watts."""
        rpm = np.linspace(self.idle_rpm, self.redline_rpm, 1000)
        return float((self.torque(rpm) * rpm).max() * RPM)

    @model_validator(mode="after")
    def _idles_well_below_the_redline(self) -> Self:
        if self.idle_rpm > 0.6 * self.redline_rpm:
            raise ValueError(
                f"idle_rpm ({self.idle_rpm:g}) may be at most 60% of "
                f"redline_rpm ({self.redline_rpm:g})"
            )
        return self


FIELDS = Fields(
    car=[
        setting("torque_curve peak_torque engine_braking engine_inertia idle redline"),
        state("engine_spin stalled"),
        state("engine_work"),  # J, since the car was new
        scratch("full_torque"),
        scratch("drive_limit governor_limit friction_limit"),  # impulses
        scratch("floor_spin top_spin end_spin"),
    ]
)


def pack(engine: Engine, tables: Tables) -> Packed:
    return {
        "torque_curve": tables.add_curve(engine.torque_curve, RPM),
        "peak_torque": engine.peak_torque,
        "engine_braking": engine.braking_torque,
        "engine_inertia": engine.inertia,
        "idle": engine.idle_rpm * RPM,
        "redline": engine.redline_rpm * RPM,
    }


@formula
def engine_braking(cars: Record, i: int, spin: float) -> float:
    """At idle a shut throttle lets in just enough air to meet the friction, so there is none."""
    share = saturate((spin - cars.idle[i]) / (cars.redline[i] - cars.idle[i]))
    return float(cars.engine_braking[i] * share)


@stage
def look_up_torque(cars: Record, tables: Floats) -> None:
    for i in lanes(cars):
        if cars.live[i]:
            cars.full_torque[i] = look_up(tables, cars.torque_curve[i], cars.engine_spin[i])


@stage
def open_throttle(cars: Record, dt: float) -> None:
    """Find what the engine can give in this step. The starter works whenever the clutch is open."""
    for i in lanes(cars):
        spin, idle, redline = cars.engine_spin[i], cars.idle[i], cars.redline[i]
        stalled = (spin < _STALL * idle) & (cars.clutch_can_stall[i] != 0.0)
        shifting = cars.shift_time_left[i] > 0.0
        fuelled = (not stalled) & (not shifting) & (spin < _OVER_REV * redline)
        throttle = cars.throttle[i] * cars.throttle_allowed[i] if fuelled else 0.0
        dead = _DEAD_FRICTION * cars.engine_braking[i]
        friction = dead if stalled else (1.0 - throttle) * engine_braking(cars, i, spin)
        governor = cars.peak_torque[i] * (1.0 if shifting else _GOVERNOR) + friction

        cars.stalled[i] = stalled
        cars.drive_limit[i] = throttle * cars.full_torque[i] * cars.efficiency[i] * dt
        cars.friction_limit[i] = friction * dt
        cars.governor_limit[i] = 0.0 if stalled else governor * dt
        # During a shift the governor brings the revs up to those of the new gear.
        cars.floor_spin[i] = clamp(cars.shaft_spin[i], idle, redline) if shifting else idle
        cars.top_spin[i] = min(redline, max(cars.traction_spin[i], cars.bite_spin[i]))


@formula
def run_engine(cars: Record, i: int, momentum: float, inertia: float) -> float:
    """A flywheel's angular momentum after the engine has driven it for this step.

    Friction can't reverse it, and nor can anything else: compression holds a stopped engine.
    """
    coasting = momentum - cars.friction_limit[i]
    drive = clamp(inertia * cars.top_spin[i] - coasting, 0.0, cars.drive_limit[i])
    governor = clamp(inertia * cars.floor_spin[i] - coasting, 0.0, cars.governor_limit[i])
    return float(max(coasting + max(drive, governor if cars.floor_spin[i] > 0.0 else 0.0), 0.0))


@stage
def finish_engine(cars: Record) -> None:
    """Store the engine's new speed, and add up the work that it did."""
    for i in lanes(cars):
        start, end = cars.engine_spin[i], cars.end_spin[i]
        given = cars.engine_inertia[i] * (end - start) + cars.clutch_impulse[i]
        cars.engine_work[i] += max(given, 0.0) * max(start, end)
        cars.engine_spin[i] = end
