"""The speeds that a plan will lead to. The plan only says how fast is too fast."""

import math

import numpy as np

from hairpin.ai.line import Line
from hairpin.base.arrays import Floats, Record, Records
from hairpin.car.part import RPM
from hairpin.car.spec import CarSpec
from hairpin.track.route import Route

_EVERY = 3  # waypoints: enough to draw
PULL_SPEEDS = np.arange(201.0)  # m/s


def forecast(line: Line, plan: Records, spec: CarSpec, setup: Record, closed: bool) -> Route:
    """Work forwards, by v² = u² + 2as, from the slowest corner or from a standing start."""
    traction = setup.traction * setup.driven_weight * setup.gravity
    gains = (np.minimum(engine_pull(spec), traction) - setup.drag * PULL_SPEEDS**2).tolist()
    speeds, slopes = plan["speed"].tolist(), (setup.gravity * plan["grade"]).tolist()
    first = int(plan["speed"].argmin()) if closed else 0
    speed = speeds[first] = speeds[first] if closed else 0.0
    for n in range(first + 1 - len(speeds), first):
        gain = gains[round(speed)] - slopes[n]
        speed = speeds[n] = min(speeds[n], math.sqrt(max(speed**2 + 2 * gain * line.spacing, 1.0)))
    return Route(line.distance[::_EVERY], line.offset[::_EVERY], np.array(speeds[::_EVERY]))


def engine_pull(spec: CarSpec) -> Floats:
    """The acceleration that the engine gives at each speed, in the best gear."""
    best = np.zeros(len(PULL_SPEEDS))
    for gear in range(1, len(spec.gearbox.ratios) + 1):
        rpm = PULL_SPEEDS / spec.driven_radius * spec.gearbox.total_ratio(gear) / RPM
        torque = spec.wheel_torque(gear, np.maximum(rpm, spec.engine.idle_rpm))
        best = np.maximum(best, torque * (rpm <= spec.engine.redline_rpm))
    return np.asarray(best / (spec.driven_radius * spec.body.mass))
