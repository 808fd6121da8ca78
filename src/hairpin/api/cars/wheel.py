"""`Wheel`: the readings and controls of one wheel of a car, or of that wheel on each of a fleet."""

from typing import Any, Generic, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from hairpin.api.cars.handle import CarHandle
from hairpin.api.cars.readings import Number, Truth, slip_angle
from hairpin.api.world.storage import Cells
from hairpin.core.math import portable
from hairpin.core.math.rotations import rotate
from hairpin.core.math.scalar import TINY, sin_cos
from hairpin.core.thresholds import AT_REST, SLIDING
from hairpin.core.vehicle.tyre import grip_at_load
from hairpin.util.arrays import Floats
from hairpin.util.limits import MAX_FORCE

Text = TypeVar("Text")


class Wheel(Generic[Number, Truth, Text]):
    """Forces are the road's on the tyre, averaged over the last step."""

    def __init__(self, owner: CarHandle, index: int) -> None:
        self._owner, self.index = owner, index

    @property
    def cells(self) -> Cells:
        return self._owner.cells_of(self.index)

    def _get(self, name: str) -> Floats:
        return self.cells.get(name)

    def _number(self, values: Floats) -> Number:
        return cast(Number, self._owner.plain(values))

    def _on_ground_only(self, values: Floats) -> Number:
        return self._number(np.where(self._get("load") > 0, values, 0.0))

    def _per_second(self, impulse: str) -> Number:
        return self._number(self._get(impulse) * self._owner.world.hz)

    @property
    def load(self) -> Number:
        """In newtons, along the ground's normal."""
        return self._number(self._get("load"))

    @property
    def on_ground(self) -> Truth:
        return cast(Truth, self._owner.plain(self._get("load") > 0))

    @property
    def compression(self) -> Number:
        """How far the spring is shortened from unloaded, in metres."""
        return self._number(np.maximum(self._get("compression"), 0.0))

    @property
    def spin(self) -> Number:
        """In rad/s, positive when rolling forward."""
        return self._number(self._get("spin"))

    @property
    def steer_angle(self) -> Number:
        return self._number(portable.atan2(self._get("steer_sin"), self._get("steer_cos")))

    @property
    def slip_angle(self) -> Number:
        """Positive when the patch slides to its left; 0 at rest and in the air."""
        return self._on_ground_only(slip_angle(self._get("speed_along"), self._get("speed_across")))

    @property
    def slip_ratio(self) -> Number:
        """Positive when driving, and -1 for a locked wheel; 0 at rest and in the air."""
        sliding, speed = self._sliding_speed(), np.abs(self._get("speed_along"))
        moving = np.abs(sliding) + speed > AT_REST
        return self._on_ground_only(moving * sliding / np.maximum(speed, AT_REST))

    @property
    def forward_force(self) -> Number:
        return self._per_second("impulse_along")

    @property
    def lateral_force(self) -> Number:
        """Positive to the wheel's left."""
        return self._per_second("impulse_across")

    @property
    def drive_torque(self) -> Number:
        """From the driveline, in N·m."""
        return self._per_second("drive")

    @property
    def brake_torque(self) -> Number:
        """From the brake and rolling resistance, in N·m; negative when rolling forward."""
        return self._per_second("braking")

    @property
    def forward_friction(self) -> Number:
        """The peak forward force over the load, on this surface and at this load."""
        return self._number(self._peak("friction_along"))

    @property
    def lateral_friction(self) -> Number:
        return self._number(self._peak("friction_across"))

    @property
    def friction(self) -> Number:
        """The greater of `forward_friction` and `lateral_friction`."""
        return self._number(np.maximum(self._peak("friction_along"), self._peak("friction_across")))

    @property
    def grip_margin(self) -> Number:
        """1 with no grip used, and 0 at the curve's peak. Past it, it falls towards -1."""
        support = self._get("load") / self._owner.world.hz
        used = portable.hypot(
            self._get("impulse_along") / np.maximum(self._peak("friction_along") * support, TINY),
            self._get("impulse_across") / np.maximum(self._peak("friction_across") * support, TINY),
        )
        slip = np.maximum(self._get("slip"), 1.0)
        sliding = portable.hypot(self._sliding_speed(), self._get("speed_across")) > SLIDING
        past_peak = (slip > 1) & sliding & (support > 0)
        return self._number(np.where(past_peak, 1 / slip - 1, np.maximum(1 - used, 0.0)))

    @property
    def surface(self) -> Text:
        """The name of the surface that it is on, or was last on."""
        names = np.array([surface.name for surface in self._owner.world.model.ground.surfaces])
        return cast(Text, self._owner.plain(names[self._get("surface").astype(np.int64)]))

    @property
    def contact_point(self) -> Floats:
        """In the world. In the air, it is the bottom of the hanging tyre."""
        return self._in_world(self._get("arm"))

    @property
    def hub(self) -> Floats:
        """The wheel's centre, in the world."""
        drop = self._get("reach") - self._get("radius") - np.maximum(self._get("compression"), 0.0)
        return self._in_world(self._get("mount") - drop[..., None] * (0, 0, 1))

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

    def _sliding_speed(self) -> Floats:
        return self._get("spin") * self._get("radius") - self._get("speed_along")

    def _peak(self, friction: str) -> Floats:
        car = self._owner.cells.get
        surfaces = self._owner.world.model.ground.arrays.surfaces
        surface = surfaces["friction"][self._get("surface").astype(np.int64)]
        loaded: Any = car("load_sensitivity"), self._get("load") * car("per_rated_load")
        return np.asarray(self._get(friction) * surface * grip_at_load(*loaded))

    def _in_world(self, arm: Floats) -> Floats:
        return self._owner.cells.get("position") + rotate(self._owner.cells.get("orientation"), arm)

    def __repr__(self) -> str:
        with np.printoptions(threshold=4, edgeitems=2):
            load, slip = np.round(self._get("load")), np.round(np.asarray(self.slip_angle), 3)
            return f"<Wheel {self.index}: load {load} N, slip angle {slip} rad, on {self.surface}>"
