"""A car as a row of about 100 bytes: enough to draw it, hear it and lean on it, but not exact.

It holds the readings that have a `net` in core/readings.py. Unpacked, a row is plain floats in
the units of `Car` and `Wheel`, so rows can be interpolated.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.core.math.rotations import norm
from hairpin.core.readings import OF_CARS, READINGS
from hairpin.net.protocol.codec import ProtocolError
from hairpin.util.arrays import Bools, Floats
from hairpin.util.units import STANDARD_GRAVITY


class Column(NamedTuple):
    kind: str  # the whole number that holds it
    step: float  # what 1 is worth
    width: int = 1


_SENT = {name: Column(*one.net, one.width) for name, one in READINGS.items() if one.net}
_WHEEL = {name: column for name, column in _SENT.items() if name not in OF_CARS}
_BODY = {name: column for name, column in _SENT.items() if name in OF_CARS}
_BODY |= {"solid": Column("u1", 1), "progress": Column("<i4", 0.01)}
MOST_WHEELS = 8
# These have no values in between.
STEPPED = "solid", *(name for name in _SENT if not READINGS[name].channel.smooth)


def _columns(wheels: int) -> dict[str, Column]:
    return _BODY | {name: column._replace(width=wheels) for name, column in _WHEEL.items()}


def _lay_out() -> tuple[dict[str, int | slice], int]:
    places: dict[str, int | slice] = {}
    end = 0
    for name, column in _columns(MOST_WHEELS).items():
        places[name] = end if column.width == 1 else slice(end, end + column.width)
        end += column.width
    return places, end


# Where each reading lies in an unpacked row. All have room for the most wheels that a car can have.
AT, WIDTH = _lay_out()


def tabulate(values: Mapping[str, Floats], has: Bools) -> Floats:
    """Rows from readings by channel. `has` says which of a car's places for a wheel are filled."""
    table = np.zeros((len(has), WIDTH))
    for name in _BODY:
        table[:, AT[name]] = values[name]
    for name in _WHEEL:
        table[:, AT[name]][has] = values[name]
    return table


def readings(table: Floats, has: Bools) -> dict[str, Floats]:
    """The reverse of `tabulate`."""
    wheels = {name: table[:, AT[name]][has] for name in _WHEEL}
    return {name: table[:, AT[name]] for name in _BODY} | wheels


def wheels_fitted(specs: list[CarSpec]) -> Bools:
    return np.array([np.arange(MOST_WHEELS) < 2 * len(spec.axles) for spec in specs])


class RowFormat:
    """The rows of one kind of car on one track."""

    def __init__(self, spec: CarSpec, track: Level) -> None:
        wheels = 2 * len(spec.axles)
        columns = _columns(wheels)
        self._top_gear, self._surfaces = len(spec.gearbox.ratios), len(track.ground.surfaces)
        self._origin = np.round(track.point(0.0))
        weight = spec.body.mass * STANDARD_GRAVITY / wheels
        units = dict.fromkeys(
            ("wheels.load", "wheels.forward_force", "wheels.lateral_force"), weight
        )
        units["wheels.compression"] = max(axle.suspension.length for axle in spec.axles)

        # Numbers of one kind are packed together, which takes one call for each kind.
        self._steps = np.ones(WIDTH)
        places: dict[str, list[int]] = {}
        for name, column in columns.items():
            self._steps[AT[name]] = column.step * units.get(name, 1.0)
            used = np.arange(WIDTH)[AT[name]].reshape(-1)[: column.width]
            places.setdefault(column.kind, []).extend(used.tolist())
        self._places = {kind: np.array(used) for kind, used in places.items()}
        self._type = np.dtype([(kind, kind, len(used)) for kind, used in places.items()])
        self.size = self._type.itemsize

    def pack(self, table: Floats) -> list[bytes]:
        """A reading beyond its column's range is sent as the nearest that fits."""
        counts = np.nan_to_num(table)
        counts[:, AT["position"]] -= self._origin
        counts /= self._steps
        loads = counts[:, AT["wheels.load"]]
        loads[(loads > 0) & (loads < 1)] = 1  # a wheel that touches at all is not in the air
        packed = np.zeros(len(table), self._type)
        for kind, used in self._places.items():
            packed[kind] = np.clip(np.rint(counts[:, used]), np.iinfo(kind).min, np.iinfo(kind).max)
        return [row.tobytes() for row in packed]

    def unpack(self, rows: list[bytes]) -> Floats:
        """Whole numbers are all finite, so only what is used as an index or a turn can be wrong."""
        packed, table = np.frombuffer(b"".join(rows), self._type), np.zeros((len(rows), WIDTH))
        for kind, used in self._places.items():
            table[:, used] = packed[kind]
        table *= self._steps
        table[:, AT["position"]] += self._origin
        gears, lengths = table[:, AT["gear"]], norm(table[:, AT["orientation"]])
        if gears.min() < -1 or gears.max() > self._top_gear:
            raise ProtocolError("a car is in a gear that it lacks")
        if abs(table[:, AT["drifting"]]).max() > 1:
            raise ProtocolError("a car is drifting to neither the left nor the right")
        if table[:, AT["wheels.surface"]].max() >= self._surfaces:
            raise ProtocolError("a wheel is on a surface that the track lacks")
        if abs(lengths - 1).max() > 1e-3:
            raise ProtocolError("a car's orientation is not a unit quaternion")
        table[:, AT["orientation"]] /= lengths[:, None]
        return table
