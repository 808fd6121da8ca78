"""`Frame`: all that there is to show of one instant, be it live, replayed or from a server."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hairpin.api.bodies.tables import WALLS
from hairpin.api.cars.readings import Pose
from hairpin.content.cars.spec import CarSpec
from hairpin.content.racing_line.driver_line import Routes
from hairpin.util.arrays import Bools, Floats, Ints, Records
from hairpin.util.units import STANDARD_GRAVITY


@dataclass(frozen=True)
class FrameWheels:
    """A row for each wheel of each car, in order. The readings are those of `Wheel`."""

    car: Ints  # whose wheel it is
    radius: Floats
    mount: Floats  # the top of the strut. All three points are in the world, as drawn
    hub: Floats
    contact_point: Floats
    forward: Floats  # unit vectors of the tyre's frame, in the world
    left: Floats
    load: Floats  # 0 in the air
    compression: Floats
    spin: Floats
    steer_angle: Floats
    slip_angle: Floats
    slip_ratio: Floats
    forward_force: Floats
    lateral_force: Floats
    friction: Floats
    grip_margin: Floats
    surface: Ints  # an index into the frame's `surfaces`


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
class Frame:
    """Each array has a row for each car. The readings are those of `Car`."""

    time: float
    names: Sequence[str]
    specs: Sequence[CarSpec]
    surfaces: Sequence[str]
    present: Bools  # false once a car has been removed
    position: Floats  # with `orientation`, its pose for drawing
    orientation: Floats
    velocity: Floats
    acceleration: Floats
    yaw_rate: Floats
    throttle: Floats
    brake: Floats
    handbrake: Floats
    clutch: Floats
    steer: Floats
    steer_angle: Floats
    rpm: Floats
    gear: Ints
    distance: Floats
    slipstream: Floats
    first_wheel: Ints  # each car's first row in `wheels`, and then the number of rows
    wheels: FrameWheels
    props: Sequence[FrameProp] = ()
    contacts: Sequence[FrameContact] = ()
    walls: Records = field(default_factory=lambda: np.zeros(0, WALLS.dtype))  # not the track's own
    platforms: Sequence[FrameProp] = ()  # each pose is of the middle of the top
    cell_size: float = 0.0  # of the spatial hash; 0 if it is empty
    gravity: float = STANDARD_GRAVITY
    progress: Floats | None = None  # these two come only from a race
    routes: Routes = ()
    players: Sequence[int] = ()  # the cars of the people at this window

    def wheels_of(self, car: int) -> slice:
        """The rows of `wheels` that are this car's."""
        return slice(int(self.first_wheel[car]), int(self.first_wheel[car + 1]))
