"""The coupling between engine and gearbox. To the solver, each kind is only a range of impulse.

- A pedal clutch passes up to its torque limit either way, and can drag the engine to a stall.
- An automatic clutch bites as the revs rise, and lets go before they fall to idle.
- The rigid coupling passes anything that leaves the engine between idle and the redline. So the
  revs are the driven wheels', clamped, and all the engine's torque reaches them at any speed.
"""

from hairpin.core.math.scalar import clamp
from hairpin.core.simd import impulse, lanes, scratch, setting, state
from hairpin.core.vehicle.part import RPM, Fields, Packed
from hairpin.core.vehicle.powertrain.engine import Engine
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record
from hairpin.util.settings.fields import Settings, option, quantity

_RIGID, _PEDAL, _AUTOMATIC = 0.0, 1.0, 2.0
_FIRST_BITE = 1.05  # of the idle speed
_ROLLING = 1.4  # of the idle speed: above this an automatic clutch has no reason to slip
_SMOOTHNESS = 0.5  # of the peak torque: the most that it adds to the engine's own, to match speeds


class Clutch(Settings):
    """Used when `drivetrain.coupling` is "clutch"."""

    max_torque: float | None = quantity(
        None, 0, 1e6, "N·m", "It slips above this; by default 1.6 times the engine's peak"
    )
    automatic: bool | None = option(
        None, "Whether it works itself; by default it does if `gearbox.mode` is automatic"
    )
    launch_rpm: float | None = quantity(
        None,
        0,
        100_000,
        "rpm",
        "Revs of an automatic full-throttle start; by default half the redline",
    )


FIELDS = Fields(
    car=[
        setting("coupling clutch_torque launch_spin"),
        state("clutch_can_stall"),
        impulse("clutch_impulse"),
        scratch("clutch_min clutch_max"),
        scratch("bite_spin"),  # the revs that the engine needs to pull at all
        scratch("clutch_may_slip"),  # 1 if traction control may slip it
    ]
)


@formula
def needs_pedal(cars: Record, i: int) -> bool:
    return bool(cars.coupling[i] == _PEDAL)


def pack(clutch: Clutch, engine: Engine, *, automatic: bool, rigid: bool) -> Packed:
    coupling = _AUTOMATIC if automatic else _PEDAL
    launch = engine.redline_rpm / 2 if clutch.launch_rpm is None else clutch.launch_rpm
    torque = 1.6 * engine.peak_torque if clutch.max_torque is None else clutch.max_torque
    return {
        "coupling": _RIGID if rigid else coupling,
        "clutch_torque": torque,
        "launch_spin": clamp(launch, _ROLLING * engine.idle_rpm, 0.95 * engine.redline_rpm) * RPM,
    }


@stage
def match_revs(cars: Record) -> None:
    """Give a rigidly coupled engine its wheels' revs, and find the revs that a start needs."""
    for i in lanes(cars):
        spin, shaft, idle = cars.engine_spin[i], cars.shaft_spin[i], cars.idle[i]
        rigid = cars.coupling[i] == _RIGID
        matched = clamp(shaft, idle, cars.redline[i]) if rigid & (cars.gear[i] != 0.0) else spin
        gained = 0.5 * cars.engine_inertia[i] * (matched * matched - spin * spin)
        cars.engine_work[i] += max(gained, 0.0)
        cars.engine_spin[i] = matched

        rolling = (shaft > _ROLLING * idle) & (spin < 1.02 * shaft)
        starting = (abs(cars.gear[i]) == 1.0) & (not rolling)
        bite = cars.launch_spin[i] if starting else _ROLLING * idle
        free = (cars.ratio[i] == 0.0) | ((cars.clutch_input[i] > 0.5) & (not rigid))
        cars.bite_spin[i] = cars.redline[i] if free else (idle if rigid else bite)


@formula
def _automatic_bite(cars: Record, i: int, free_spin: float, dt: float) -> float:
    """The impulse j of a clutch that grips in proportion to the revs above its first bite.

    It passes the engine's full torque at `bite_spin`. It is solved implicitly, so that it can't
    judder: j = rate·(free_spin - j / inertia - first).
    """
    first = _FIRST_BITE * cars.idle[i]
    rate = cars.full_torque[i] * cars.efficiency[i] * dt / max(cars.bite_spin[i] - first, 1.0)
    bite = rate * max(free_spin - first, 0.0) / (1.0 + rate / cars.engine_inertia[i])
    return float(1e30 if cars.shaft_spin[i] > cars.bite_spin[i] else bite)


@stage
def limit_clutch(cars: Record, dt: float) -> None:
    """Find the range of impulse that the clutch can pass in this step."""
    for i in lanes(cars):
        inertia, coupling = cars.engine_inertia[i], cars.coupling[i]
        own = cars.drive_limit[i] - cars.friction_limit[i]
        momentum = inertia * cars.engine_spin[i]
        down_to_idle = max(momentum + own - inertia * cars.idle[i], 0.0)
        up_to_redline = max(inertia * cars.redline[i] - momentum, 0.0) + cars.friction_limit[i]

        released = 1.0 - cars.clutch_input[i]
        pedal = cars.clutch_torque[i] * released * released * dt
        gentle = min(pedal, abs(own) + _SMOOTHNESS * cars.peak_torque[i] * dt)
        bite = _automatic_bite(cars, i, (momentum + own) / inertia, dt)

        most = min(gentle, min(bite, down_to_idle)) if coupling == _AUTOMATIC else pedal
        least = min(gentle, up_to_redline) if coupling == _AUTOMATIC else pedal
        in_gear = cars.ratio[i] != 0.0
        cars.clutch_max[i] = (down_to_idle if coupling == _RIGID else most) * in_gear
        cars.clutch_min[i] = -(up_to_redline if coupling == _RIGID else least) * in_gear
        cars.clutch_may_slip[i] = coupling != _PEDAL
        cars.clutch_can_stall[i] = (coupling == _PEDAL) & in_gear & (released > 0.25)
