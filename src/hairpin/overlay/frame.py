"""`Frame`: all that there is to show of one instant, be it live, replayed or from a server."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import numpy as np

from hairpin.api.bodies.tables import WALLS
from hairpin.api.cars.readings import Pose, recorded
from hairpin.api.triggers.changes import TriggerRows
from hairpin.content.cars.spec import CarSpec
from hairpin.content.model import StoredModel
from hairpin.content.racing_line.driver_line import DriverLines
from hairpin.core.channel import Reading
from hairpin.core.readings import CarReadings, WheelReadings
from hairpin.util.arrays import Bools, Floats, Ints, Records
from hairpin.util.units import STANDARD_GRAVITY


@dataclass(frozen=True)
class FrameWheels(WheelReadings[Floats]):
    """The recorded readings of `Wheel`, with a row for each wheel of each car, in order.

    `hub`, `contact_point` and `mount` are in the world, where the body is drawn.
    """

    readings: Mapping[str, Any]  # by the names of their channels, such as "wheels.load"
    car: Ints  # whose wheel it is
    radius: Floats
    mount: Floats  # the top of the strut
    forward: Floats  # unit vectors of the tyre's frame, in the world
    left: Floats

    @property
    def surface(self) -> Ints:  # type: ignore[override]
        """An index into the frame's `surfaces`."""
        return cast(Ints, self.readings["wheels.surface"])

    def read(self, reading: Reading[Any, Any]) -> Any:
        return _read(f"wheels.{reading.name}", self.readings)


class FrameProp(NamedTuple):
    kind: str  # "cone", "box" or "platform"
    size: Sequence[float]
    pose: Pose[float]


class FrameContact(NamedTuple):
    car: int
    point: Floats
    normal: Floats  # towards `car`
    impulse: float
    closing_speed: float


@dataclass(frozen=True)
class Frame(CarReadings[Floats]):
    """The recorded readings of `Car`, with a row for each car. The poses are as drawn."""

    time: float
    names: Sequence[str]
    specs: Sequence[CarSpec]
    surfaces: Sequence[str]
    present: Bools  # false once a car has been removed
    readings: Mapping[str, Any]  # by the names of their channels
    first_wheel: Ints  # each car's first row in `wheels`, and then the number of rows
    wheels: FrameWheels
    props: Sequence[FrameProp] = ()
    contacts: Sequence[FrameContact] = ()
    walls: Records = field(default_factory=lambda: np.zeros(0, WALLS.dtype))  # not the track's own
    platforms: Sequence[FrameProp] = ()  # each pose is of the middle of the top
    triggers: TriggerRows = field(default_factory=TriggerRows)
    cell_size: float = 0.0  # of the spatial hash; 0 if it is empty
    gravity: float = STANDARD_GRAVITY
    progress: Floats | None = None  # these two come only from a race
    driver_lines: DriverLines = ()
    players: Sequence[int] = ()  # the cars of the people at this window
    stored_models: Mapping[str, StoredModel] = field(default_factory=dict)  # a replay's, by name

    def read(self, reading: Reading[Any, Any]) -> Any:
        return _read(reading.name, self.readings)

    def wheels_of(self, car: int) -> slice:
        """The rows of `wheels` that are this car's."""
        return slice(int(self.first_wheel[car]), int(self.first_wheel[car + 1]))


def _read(name: str, readings: Mapping[str, Any]) -> Any:
    try:
        return recorded(name, readings)
    except KeyError:
        raise AttributeError(f"this frame has no reading {name!r}") from None
