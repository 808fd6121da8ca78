"""Making a `Frame` out of readings: the wheels are hung on the bodies where those are drawn."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hairpin.base.arrays import Floats
from hairpin.base.rotations import rotate
from hairpin.car.spec import CarSpec
from hairpin.overlay.frame import Frame, FrameContact, FrameProp, FrameWheels

CAR_READINGS = (
    *("position", "orientation", "velocity", "acceleration", "yaw_rate", "distance"),
    *("throttle", "brake", "handbrake", "clutch", "steer", "steer_angle", "rpm", "gear"),
)
WHEEL_READINGS = (
    *("load", "compression", "spin", "steer_angle", "slip_angle", "slip_ratio"),
    *("forward_force", "lateral_force", "friction", "grip_margin", "surface"),
)
_AXES = np.eye(3)
_UPRIGHT = 0.0, 0.0, 0.0, 1.0


class Assembly:
    """What a set of cars' frames have in common. Make another when their settings change."""

    def __init__(self, names: Sequence[str], specs: Sequence[CarSpec], surfaces: Sequence[str]):
        self.specs, self._names, self._surfaces = tuple(specs), tuple(names), tuple(surfaces)
        counts = np.array([2 * len(spec.axles) for spec in specs], np.int64)
        self._first_wheel = np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)
        self._car = np.repeat(np.arange(len(specs)), counts)
        self._mounts = np.concatenate([np.zeros((0, 3)), *(spec.wheel_mounts for spec in specs)])
        self._radii = np.repeat([radius for spec in specs for radius in spec.wheel_radii], 2)
        self._lengths = np.repeat([a.suspension.length for spec in specs for a in spec.axles], 2)

    def frame(
        self,
        time: float,
        cars: Mapping[str, Floats],
        wheels: Mapping[str, Floats],
        props: Sequence[FrameProp] = (),
        contacts: Sequence[FrameContact] = (),
        **rest: Any,
    ) -> Frame:
        """`cars` and `wheels` hold the readings by name. A car that reads NaN is not present."""
        present = ~np.isnan(cars["position"][:, 0])
        if not present.all():
            cars = {name: np.nan_to_num(cars[name]) for name in CAR_READINGS}
            wheels = {name: np.nan_to_num(wheels[name]) for name in WHEEL_READINGS}
            cars["orientation"][~present] = _UPRIGHT
        rest |= {name: cars[name] for name in CAR_READINGS if name != "gear"}
        return Frame(
            time=time,
            names=self._names,
            specs=self.specs,
            surfaces=self._surfaces,
            present=present,
            gear=cars["gear"].astype(np.int64),
            first_wheel=self._first_wheel,
            wheels=self._hang_wheels(cars["position"], cars["orientation"], wheels),
            props=props,
            contacts=contacts,
            **rest,
        )

    def _hang_wheels(
        self, position: Floats, orientation: Floats, wheels: Mapping[str, Floats]
    ) -> FrameWheels:
        axes = rotate(orientation[:, None], _AXES[None])[self._car]
        ahead, left, up = axes[:, 0], axes[:, 1], axes[:, 2]
        mount = position[self._car] + (self._mounts[:, None] @ axes)[:, 0]
        hub = mount - up * (self._lengths - wheels["compression"])[:, None]
        angle = wheels["steer_angle"][:, None]
        cos, sin = np.cos(angle), np.sin(angle)
        return FrameWheels(
            car=self._car,
            radius=self._radii,
            mount=mount,
            hub=hub,
            contact_point=hub - up * self._radii[:, None],
            forward=ahead * cos + left * sin,
            left=left * cos - ahead * sin,
            surface=wheels["surface"].astype(np.int64),
            **{name: wheels[name] for name in WHEEL_READINGS if name != "surface"},
        )
