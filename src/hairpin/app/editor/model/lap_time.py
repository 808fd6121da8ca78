"""A quick estimate of a lap time: a point mass on the centre line, on dry tarmac.

Each corner has a greatest speed. One pass backwards brakes for them, and one forwards accelerates
out of them, each by v² = u² + 2as with the grip that cornering leaves.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from hairpin.ai.forecast import PULL_SPEEDS, engine_pull
from hairpin.ai.limits import Limits
from hairpin.ai.state import GRIP_USED
from hairpin.base.arrays import Floats
from hairpin.car.spec import STANDARD_GRAVITY, CarSpec

_SLOWEST, _FASTEST = 2.0, 150.0  # m/s
_BRAKING_USED = 0.8
_SPEEDS = np.arange(_FASTEST + 1)  # the tables have a row for each whole m/s


class _Abilities:
    """A car's accelerations at each of `_SPEEDS`."""

    def __init__(self, car: CarSpec) -> None:
        limits = Limits.of(car)
        load = STANDARD_GRAVITY + limits.downforce * _SPEEDS**2
        self.sideways = GRIP_USED * limits.most_sideways(np.ones(len(load)), load)
        self.drag = limits.drag
        braking = _BRAKING_USED * np.minimum(limits.braking_friction(1.0) * load, limits.brakes)
        loads, shares = car.axle_loads, car.drive_shares
        driven = (loads[shares > 0] / shares[shares > 0]).min() / loads.sum()
        self.braking: list[float] = braking.tolist()
        self.traction: list[float] = (limits.traction * driven * load).tolist()
        self.pull: list[float] = np.interp(_SPEEDS, PULL_SPEEDS, engine_pull(car)).tolist()

    def cornering_speeds(self, curvature: Floats, bank: Floats) -> Floats:
        """The speed at which v²κ is all that the tyres and the banking can supply."""
        bend, tilt = np.maximum(np.abs(curvature), 1e-6), -bank * np.sign(curvature)
        speed = np.zeros(len(bend))
        for _ in range(8):  # more speed gives more downforce, and presses harder on the banking
            pressed = 1 + np.maximum(tilt, 0.0) * bend * speed**2 / STANDARD_GRAVITY
            grip = np.interp(speed, _SPEEDS, self.sideways) * pressed + STANDARD_GRAVITY * tilt
            speed = np.sqrt(np.clip(grip / bend, _SLOWEST**2, _FASTEST**2))
        return speed


_abilities = lru_cache(maxsize=2)(_Abilities)


def lap_time(
    car: CarSpec, curvature: Floats, bank: Floats, grade: Floats, step: float, closed: bool
) -> float:
    """Seconds for a flying lap, or a stage from rest, given the road at every `step` metres."""
    able = _abilities(car)
    fastest = able.cornering_speeds(curvature, bank)
    order = np.arange(len(fastest))
    if closed:  # from the slowest corner, whose speed depends on nothing else, round to it again
        order = np.roll(order, -int(fastest.argmin()))
        order = np.append(order, order[0])
    limits, slope = fastest[order].tolist(), (STANDARD_GRAVITY * np.sin(np.arctan(grade[order])))

    def slowing(speed: float, spare: float) -> float:
        return able.braking[int(speed)] * spare + able.drag * speed * speed

    def gaining(speed: float, spare: float) -> float:
        row = int(speed)
        return (
            min(able.pull[row], able.traction[row] * math.sqrt(spare)) - able.drag * speed * speed
        )

    braked = _sweep(limits[::-1], slope[::-1].tolist(), limits[-1], slowing, step)[::-1]
    driven = _sweep(limits, (-slope).tolist(), limits[0] if closed else 0.0, gaining, step)
    speeds = np.minimum(braked, driven)
    return float((2 * step / (speeds[:-1] + speeds[1:])).sum())


def _sweep(
    limits: list[float],
    slope: list[float],
    speed: float,
    gain: Callable[[float, float], float],
    step: float,
) -> list[float]:
    speeds = [speed]
    for limit, downhill in zip(limits[1:], slope, strict=False):
        if speed < limit:
            spare = 1 - (speed / limit) ** 2
            square = speed * speed + 2 * step * (gain(speed, spare) + downhill)
            speed = math.sqrt(square) if square > _SLOWEST**2 else _SLOWEST
        speed = limit if speed > limit else speed
        speeds.append(speed)
    return speeds
