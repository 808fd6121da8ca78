"""`Wheel`: the readings and controls of one wheel of a car, or of that wheel on each of a fleet."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hairpin.api.cars.handle import CarHandle
from hairpin.api.cars.readings import Reader
from hairpin.api.world.storage import LaneView
from hairpin.core.channel import Number
from hairpin.core.math.scalar import sin_cos
from hairpin.core.readings import WheelReadings
from hairpin.util.limits import MAX_FORCE


class Wheel(Reader[Number], WheelReadings[Number]):
    """One of `car.wheels`. Forces are the road's on the tyre, averaged over the last step."""

    def __init__(self, owner: CarHandle[Number], index: int) -> None:
        super().__init__(owner.model, owner.state, index)
        self._owner = owner
        self.index = index
        """Its place on the car: from front to rear, left before right."""

    @property
    def slots(self) -> Any:
        """Where its cars are in the world's storage."""
        return self._owner.slots

    @property
    def cells(self) -> LaneView:
        """Its own fields."""
        return self._owner.cells_of(self.index)

    def add_force(self, forward: ArrayLike = 0.0, lateral: ArrayLike = 0.0) -> None:
        """Push at the contact patch, in the tyre's frame, for one step. Not in the air."""
        along = self._owner.check_each("forward", forward, bound=MAX_FORCE)
        across = self._owner.check_each("lateral", lateral, bound=MAX_FORCE)
        self.cells.add("added_along", along)
        self.cells.add("added_across", across)

    def control(
        self,
        *,
        torque: ArrayLike | None = None,
        brake_torque: ArrayLike | None = None,
        steer_angle: ArrayLike | None = None,
    ) -> None:
        """Work this wheel alone, until changed or released.

        The torques, in N·m, add to the driver's. The angle replaces the driver's, at once.
        """
        each, changes = self._owner.check_each, dict[str, Any]()
        if torque is not None:
            changes["script_torque"] = each("torque", torque, bound=MAX_FORCE)
        if brake_torque is not None:
            changes["script_brake"] = np.maximum(
                each("brake_torque", brake_torque, bound=MAX_FORCE), 0
            )
        if steer_angle is not None:
            angle: Any = np.clip(each("steer_angle", steer_angle), -np.pi, np.pi)
            changes |= {"script_steer": np.stack(sin_cos(angle), axis=-1), "script_steers": 1}
        for name, value in changes.items():
            self.cells.set(name, value)

    def release(self) -> None:
        """Undo `control`, and give the wheel back to the driver."""
        for name in ("script_torque", "script_brake", "script_steer", "script_steers"):
            self.cells.set(name, 0)

    def __repr__(self) -> str:
        with np.printoptions(threshold=4, edgeitems=2):
            load, slip = np.round(self.load), np.round(self.slip_angle, 3)
            return f"<Wheel {self.index}: load {load} N, slip angle {slip} rad, on {self.surface}>"
