"""Making a `Frame` out of readings: the wheels are hung on the bodies where those are drawn."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.core.math.scalar import sin_cos
from hairpin.core.math.vector import Quaternion, Vec3, to_world, vec3
from hairpin.jit.decorators import entry
from hairpin.jit.direct import direct
from hairpin.overlay.frame import Frame, FrameContact, FrameProp, FrameWheels
from hairpin.util.arrays import Floats, Records

CAR_READINGS = (
    *("position", "orientation", "velocity", "acceleration", "yaw_rate", "distance", "slipstream"),
    *("throttle", "brake", "handbrake", "clutch", "steer", "steer_angle", "rpm", "gear"),
)
WHEEL_READINGS = (
    *("load", "compression", "spin", "steer_angle", "slip_angle", "slip_ratio"),
    *("forward_force", "lateral_force", "friction", "grip_margin", "surface"),
)
_PLACES = "mount", "hub", "contact_point", "forward", "left"
_STRUT = np.dtype([("car", "i8"), ("mount", "f8", 3), ("length", "f8"), ("radius", "f8")])
_UPRIGHT = 0.0, 0.0, 0.0, 1.0


class Assembly:
    """What a set of cars' frames have in common. Make another when their settings change."""

    def __init__(self, names: Sequence[str], specs: Sequence[CarSpec], surfaces: Sequence[str]):
        self.specs, self._names, self._surfaces = tuple(specs), tuple(names), tuple(surfaces)
        counts = np.array([2 * len(spec.axles) for spec in specs], np.int64)
        self._first_wheel = np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)
        self._car = np.repeat(np.arange(len(specs)), counts)
        self._radii = np.repeat([radius for spec in specs for radius in spec.wheel_radii], 2)
        self._struts = struts = np.zeros(len(self._car), _STRUT)
        struts["car"], struts["radius"] = self._car, self._radii
        struts["mount"] = np.concatenate([np.zeros((0, 3)), *(spec.wheel_mounts for spec in specs)])
        struts["length"] = np.repeat([a.suspension.length for spec in specs for a in spec.axles], 2)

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
        present = np.isfinite(cars["position"][:, 0])
        if False in present.tolist():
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
        places = np.empty((len(_PLACES), len(self._car), 3))
        given = position, orientation, wheels["compression"], wheels["steer_angle"]
        # Copies of one type, whatever was given, so that it is compiled only once.
        _place_wheels(places, self._struts, *[np.array(one, float, order="C") for one in given])
        return FrameWheels(
            car=self._car,
            radius=self._radii,
            surface=wheels["surface"].astype(np.int64),
            **dict(zip(_PLACES, places, strict=True)),
            **{name: wheels[name] for name in WHEEL_READINGS if name != "surface"},
        )


@direct
@entry("the overlays")
def _place_wheels(
    places: Floats,
    struts: Records,
    positions: Floats,
    orientations: Floats,
    compressions: Floats,
    steer_angles: Floats,
) -> None:
    """Fill `places` with a table for each of `_PLACES`."""
    for n in range(len(struts)):
        strut = struts[n]
        turn = Quaternion(vec3(orientations[strut.car]), orientations[strut.car, 3])
        sin, cos = sin_cos(steer_angles[n])
        up = to_world(turn, Vec3(0.0, 0.0, 1.0))
        mount = vec3(positions[strut.car]) + to_world(turn, vec3(strut.mount))
        hub = mount - up * (strut.length - compressions[n])
        forward, left = to_world(turn, Vec3(cos, sin, 0.0)), to_world(turn, Vec3(-sin, cos, 0.0))
        for k, place in enumerate((mount, hub, hub - up * strut.radius, forward, left)):
            places[k, n, 0], places[k, n, 1], places[k, n, 2] = place
