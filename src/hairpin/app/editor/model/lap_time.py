"""A quick estimate of a lap time: a point mass on the centre line, on the road's surfaces.

Each corner has a greatest speed. One pass backwards brakes for them, and one forwards accelerates
out of them, each by v² = u² + 2as with the grip that cornering leaves.
"""

import math
from collections.abc import Generator
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from hairpin.ai.forecast import PULL_SPEEDS, engine_pull
from hairpin.ai.limits import Limits
from hairpin.ai.state import GRIP_USED
from hairpin.base.arrays import Floats
from hairpin.car.spec import STANDARD_GRAVITY, CarSpec

_SLOWEST, _FASTEST = 2.0, 150.0  # m/s
_BRAKING_USED = 0.8
_SPEEDS = np.arange(_FASTEST + 1)  # the tables have a row for each whole m/s
# Accelerations: what the tyres can take, what the engine or brakes can give, and the air's help.
_Table: TypeAlias = list[list[float]]


class _Abilities:
    """A car's accelerations at each of `_SPEEDS`."""

    def __init__(self, car: CarSpec) -> None:
        limits = Limits.of(car)
        load = STANDARD_GRAVITY + limits.downforce * _SPEEDS**2
        self.sideways = GRIP_USED * limits.sideways(np.ones(len(load)), load)
        drag = limits.drag * (_SPEEDS + 0.5) ** 2
        brakes = np.full(len(load), _BRAKING_USED * limits.brakes)
        stopping = _BRAKING_USED * limits.braking_friction(1.0) * load
        self.braking: _Table = np.column_stack([stopping, brakes, drag]).tolist()
        loads, shares = car.axle_loads, car.drive_shares
        driven = (loads[shares > 0] / shares[shares > 0]).min() / loads.sum()
        pull = np.interp(_SPEEDS + 0.5, PULL_SPEEDS, engine_pull(car))
        self.driving: _Table = np.column_stack(
            [limits.forward_friction * driven * load, pull, -drag]
        ).tolist()

    def cornering_speeds(self, curvature: Floats, bank: Floats, friction: Floats) -> Floats:
        """The speed at which v²κ is all that the tyres and the banking can supply."""
        bend, tilt = np.maximum(np.abs(curvature), 1e-6), -bank * np.sign(curvature)
        speed = np.zeros(len(bend))
        for _ in range(8):  # more speed gives more downforce, and presses harder on the banking
            pressed = 1 + np.maximum(tilt, 0.0) * bend * speed**2 / STANDARD_GRAVITY
            grip = (
                np.interp(speed, _SPEEDS, self.sideways) * friction * pressed
                + STANDARD_GRAVITY * tilt
            )
            speed = np.sqrt(np.clip(grip / bend, _SLOWEST**2, _FASTEST**2))
        return speed


_abilities = lru_cache(maxsize=2)(_Abilities)


def lap_time(
    car: CarSpec,
    curvature: Floats,
    bank: Floats,
    grade: Floats,
    friction: Floats,
    step: float,
    closed: bool,
) -> Generator[None, None, float]:
    """Seconds for a flying lap, or a stage from rest, given the road at every `step` metres.

    It yields between its passes, so that they can be spread over frames.
    """
    able = _abilities(car)
    fastest = able.cornering_speeds(curvature, bank, friction)
    order = np.arange(len(fastest))
    if closed:  # from the slowest corner, whose speed depends on nothing else, round to it again
        order = np.roll(order, -int(fastest.argmin()))
        order = np.append(order, order[0])
    limits, slope = fastest[order], STANDARD_GRAVITY * np.sin(np.arctan(grade[order]))
    friction = friction[order]
    yield
    braked = _sweep(limits[::-1], slope[::-1], friction[::-1], limits[-1], able.braking, step)[::-1]
    yield
    driven = _sweep(limits, -slope, friction, limits[0] if closed else 0.0, able.driving, step)
    speeds = np.minimum(braked, driven)
    return float((2 * step / (speeds[:-1] + speeds[1:])).sum())


def _sweep(
    limits: Floats, slope: Floats, friction: Floats, first: float, table: _Table, step: float
) -> list[float]:
    """Gain all the speed that the table allows, with the slope's help, but keep to the limits."""
    speed = float(first)
    speeds = [speed]
    for limit, helping, surface in np.column_stack([limits, slope, friction])[1:].tolist():
        if speed < limit:
            grip, most, air = table[int(speed)]
            grip *= surface * math.sqrt(1 - (speed / limit) ** 4)  # what cornering leaves
            square = speed * speed + 2 * step * ((grip if grip < most else most) + air + helping)
            speed = math.sqrt(square) if square > _SLOWEST**2 else _SLOWEST
        speed = limit if speed > limit else speed
        speeds.append(speed)
    return speeds
