"""`RaceFrames`: a live race, one `Frame` at a time."""

import math
from collections import deque
from typing import Any, Protocol, runtime_checkable

from hairpin.api.bodies.contact import Contact
from hairpin.api.cars.car import Car
from hairpin.api.timing.timing import Timing
from hairpin.api.world.world import World
from hairpin.content.racing_line.driver_line import Routes
from hairpin.overlay.frame import Frame
from hairpin.overlay.world_frames import WorldFrames

_MOST_CONTACTS = 256  # in one frame, however many steps went undrawn


@runtime_checkable
class Showable(Protocol):
    """`Race`, which lies in a layer above this one."""

    @property
    def world(self) -> World: ...
    @property
    def cars(self) -> tuple[Car, ...]: ...
    @property
    def names(self) -> tuple[str, ...]: ...
    @property
    def time(self) -> float: ...
    def on_sample(self, function: Any, due: Any) -> None: ...
    def timing(self) -> Timing: ...
    def routes(self) -> Routes: ...


class RaceFrames:
    """A frame has the contacts since the frame before."""

    def __init__(self, race: Showable) -> None:
        self._shown = race
        self._frames = WorldFrames(race.world, race.cars, race.names)
        self._contacts: deque[Contact] = deque(maxlen=_MOST_CONTACTS)
        race.on_sample(self._gather_contacts, lambda: math.inf)

    def frame(self) -> Frame:
        race, world = self._shown, self._shown.world
        if len(self.ids) != len(race.names):
            self._frames = WorldFrames(world, race.cars, race.names)
        racing = self._racing() if race.cars else {}
        time = race.time - world.state.clock.pose_lag * world.dt
        frame = self._frames.frame(time, self._contacts, **racing)
        self._contacts.clear()
        return frame

    @property
    def ids(self) -> list[int]:
        return self._frames.ids

    def _racing(self) -> dict[str, Any]:
        """The fields of a frame that only a race has."""
        progress = self._shown.timing().state.cars["progress"].copy()
        return {"progress": progress, "routes": self._shown.routes()}

    def _gather_contacts(self, race: object, events: object) -> None:
        self._contacts += self._shown.world.contacts
