"""`Controls`: pedals, steering and gear as whole numbers, so both ends step with the same bits."""

import math
from typing import Annotated, Self, TypeAlias

from msgspec import Meta, Struct

from hairpin.api.cars.car import Car
from hairpin.core.vehicle.block import CAR
from hairpin.core.vehicle.controls import AUTO
from hairpin.core.vehicle.powertrain.gearbox import MAX_GEARS
from hairpin.util import checks

_FULL_PEDAL, _FULL_LOCK = 255, 32767
_THROTTLE, _BRAKE, _STEER, _HANDBRAKE, _CLUTCH, _GEAR = _INPUTS = [
    CAR.rows[f"{name}_input"]
    for name in ("throttle", "brake", "steer", "handbrake", "clutch", "gear")
]
_STEER_IS_ANGLE, _TOP_GEAR = CAR.rows["steer_is_angle"], CAR.rows["top_gear"]

Pedal: TypeAlias = Annotated[int, Meta(ge=0, le=_FULL_PEDAL)]


class Controls(Struct, frozen=True, array_like=True, gc=False):
    """
    >>> Controls.of(throttle=1.0, steer=-0.5)
    Controls(throttle=255, brake=0, steer=-16384, handbrake=0, clutch=0, gear=99, angle=False)
    """

    throttle: Pedal = 0
    brake: Pedal = 0
    steer: Annotated[int, Meta(ge=-_FULL_LOCK, le=_FULL_LOCK)] = 0
    handbrake: Pedal = 0
    clutch: Pedal = 0
    gear: Annotated[int, Meta(ge=-1, le=AUTO)] = AUTO
    angle: bool = False  # whether `steer` is a share of π radians, and not of full lock

    @classmethod
    def of(
        cls,
        *,
        throttle: float = 0.0,
        brake: float = 0.0,
        steer: float = 0.0,
        handbrake: float = 0.0,
        clutch: float = 0.0,
        gear: int | str = "auto",
    ) -> Self:
        """From the arguments of `Car.control`, clamped as they are there."""
        return cls(
            _pedal("throttle", throttle),
            _pedal("brake", brake),
            round(min(max(checks.number("steer", steer), -1.0), 1.0) * _FULL_LOCK),
            _pedal("handbrake", handbrake),
            _pedal("clutch", clutch),
            AUTO if gear == "auto" else checks.whole("gear", gear, -1, MAX_GEARS),
        )

    @classmethod
    def read(cls, car: Car) -> Self:
        """The nearest to what was last asked of a car."""
        rows = car.find_rows()
        throttle, brake, steer, handbrake, clutch, gear = (rows[row] for row in _INPUTS)
        angle = bool(rows[_STEER_IS_ANGLE])
        pedals = [round(pedal * _FULL_PEDAL) for pedal in (throttle, brake, handbrake, clutch)]
        steer = round(min(max(steer / math.pi if angle else steer, -1.0), 1.0) * _FULL_LOCK)
        return cls(pedals[0], pedals[1], steer, pedals[2], pedals[3], int(gear), angle)

    def apply(self, car: Car) -> None:
        """Work the car's controls. A gear that it lacks means its top gear."""
        rows = car.find_rows()  # all is in range, and this runs in every step of every replay
        rows[_THROTTLE], rows[_BRAKE] = self.throttle / _FULL_PEDAL, self.brake / _FULL_PEDAL
        rows[_HANDBRAKE], rows[_CLUTCH] = self.handbrake / _FULL_PEDAL, self.clutch / _FULL_PEDAL
        rows[_STEER] = self.steer / _FULL_LOCK * (math.pi if self.angle else 1.0)
        rows[_STEER_IS_ANGLE] = float(self.angle)
        rows[_GEAR] = float(AUTO if self.gear == AUTO else min(self.gear, rows[_TOP_GEAR]))


def _pedal(name: str, value: float) -> int:
    return round(min(max(checks.number(name, value), 0.0), 1.0) * _FULL_PEDAL)
