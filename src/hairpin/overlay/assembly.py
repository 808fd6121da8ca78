"""Making a `Frame` out of readings: each wheel is placed on its body as that is drawn."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.core.math.scalar import sin_cos
from hairpin.core.math.vector import Quaternion, Vec3, to_world, vec3
from hairpin.core.readings import READINGS
from hairpin.jit.binding import direct
from hairpin.jit.decorators import entry
from hairpin.overlay.frame import Frame, FrameContact, FrameProp, FrameWheels
from hairpin.util.arrays import Floats, Records

_WHOLE = {
    name: bool if reading.kind is bool else np.int64
    for name, reading in READINGS.items()
    if reading.kind is not float
}
_PLACED_BY = "position", "orientation", "wheels.compression", "wheels.steer_angle"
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
        values: Mapping[str, Floats],
        props: Sequence[FrameProp] = (),
        contacts: Sequence[FrameContact] = (),
        **rest: Any,
    ) -> Frame:
        """`values` holds the readings by channel. A car that reads NaN is not present."""
        readings: dict[str, Any] = dict(values)
        present = np.isfinite(values["position"][:, 0])
        if False in present.tolist():
            readings = {name: np.nan_to_num(array) for name, array in values.items()}
            readings["orientation"][~present] = _UPRIGHT
        for name in _WHOLE.keys() & readings.keys():
            readings[name] = readings[name].astype(_WHOLE[name])

        places = np.empty((5, len(self._car), 3))
        # Copies of one type, whatever was given, so that it is compiled only once.
        given = [np.array(readings[name], float, order="C") for name in _PLACED_BY]
        _place_wheels(places, self._struts, *given)
        mount, readings["wheels.hub"], readings["wheels.contact_point"], forward, left = places
        return Frame(
            time=time,
            names=self._names,
            specs=self.specs,
            surfaces=self._surfaces,
            present=present,
            readings=readings,
            first_wheel=self._first_wheel,
            wheels=FrameWheels(readings, self._car, self._radii, mount, forward, left),
            props=props,
            contacts=contacts,
            **rest,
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
    """Fill `places` with each wheel's mount, hub, contact point, forward and left axes."""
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
