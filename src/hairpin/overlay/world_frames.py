"""A live world or race, read one `Frame` at a time."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from hairpin.api.bodies.contact import Contact
from hairpin.api.cars.car import Car
from hairpin.api.cars.fleet import Fleet
from hairpin.api.cars.readings import RowReader
from hairpin.api.timing.timing import Timing
from hairpin.api.triggers.changes import TriggerRows
from hairpin.api.world.world import World
from hairpin.content.cars.spec import CarSpec
from hairpin.content.racing_line.driver_line import DriverLines
from hairpin.core.readings import RECORDED
from hairpin.overlay.assembly import Assembly
from hairpin.overlay.frame import Frame, FrameContact, FrameProp
from hairpin.util.errors import InputError, brief

_NONE = TriggerRows()


class WorldFrames:
    """Make one for a world, and call `frame()` after each `advance`.

    It shows the `cars` given, or else all that the world has at the time.

    >>> import hairpin as hp
    >>> world = hp.World(hp.Ground.flat())
    >>> car = world.add_car(hp.load_car("truck"))
    >>> WorldFrames(world).frame().wheels.hub.shape
    (6, 3)
    """

    def __init__(
        self, world: World, cars: Iterable[Car] | None = None, names: Sequence[str] | None = None
    ) -> None:
        if not isinstance(world, World):
            raise InputError(f"frames are made from a World, not {brief(world)}")
        self._world, self._names = world, names
        self._chosen = None if cars is None else tuple(cars)
        for car in self._chosen or ():
            if not isinstance(car, Car) or car.world is not world:
                raise InputError(f"{brief(car)} is not a car of this world")
        if names is not None and len(names) != len(self._chosen or ()):
            raise InputError("names must go with cars, one for each")
        self._specs: dict[int, CarSpec] = {}  # by id. A removed car keeps its last
        self._props: tuple[bytes, tuple[FrameProp, ...]] = b"", ()
        self._find_cars()

    def frame(
        self, time: float | None = None, contacts: Iterable[Contact] | None = None, **racing: Any
    ) -> Frame:
        """The world as it should be drawn now. By default it has the world's time and contacts."""
        world = self._world
        if self._version != world.state.storage.version:
            self._find_cars()
        platforms = world.platforms if len(world.state.bodies.platforms.rows) else ()
        return self._assembly.frame(
            world.time if time is None else time,
            self._reader.read(world.state.clock.pose_lag),
            self._read_props(),
            self._read_contacts(world.contacts if contacts is None else contacts),
            walls=world.state.bodies.walls.rows,
            platforms=[FrameProp("platform", p.size.tolist(), p.pose) for p in platforms],
            triggers=self._read_triggers(),
            cell_size=world.state.bodies.cell_size,
            gravity=world.gravity,
            **racing,
        )

    @property
    def ids(self) -> list[int]:
        """Of the cars in the last frame, row by row."""
        return list(self._rows)

    def _find_cars(self) -> None:
        world, storage = self._world, self._world.state.storage
        ids = storage.ids.tolist() if self._chosen is None else [car.id for car in self._chosen]
        shown = np.array(ids, np.int64)
        present = shown[np.isin(shown, storage.ids)]
        known = self._specs | dict(zip(present.tolist(), Fleet(world, present).specs, strict=True))
        if missing := [n for n in ids if n not in known]:
            raise InputError(f"car {missing[0]} has been removed from its world")
        self._specs = {n: known[n] for n in ids}
        specs = [known[n] for n in ids]
        wheels = [2 * len(spec.axles) for spec in specs]
        self._reader = RowReader(world.model, world.state, shown, wheels, RECORDED)
        self._rows = {n: row for row, n in enumerate(ids)}
        names = self._names or [f"Car {n + 1}" for n in ids]
        self._assembly = Assembly(names, specs, [s.name for s in world.ground.surfaces])
        self._version = storage.version

    def _read_props(self) -> tuple[FrameProp, ...]:
        """Most props lie still, so only those that are awake are read again."""
        rows, (before, props) = self._world.state.bodies.props.rows, self._props
        if (now := rows.tobytes()) != before:
            handles, size = self._world.props, rows.itemsize
            props = tuple(
                props[n]
                if now[n * size : (n + 1) * size] == before[n * size : (n + 1) * size]
                else FrameProp(prop.kind, tuple(prop.size.tolist()), prop.pose)
                for n, prop in enumerate(handles)
            )
            self._props = now, props
        return props

    def _read_triggers(self) -> TriggerRows:
        table, clock = self._world.state.triggers, self._world.state.clock
        return TriggerRows.of(table).after(-clock.pose_lag * clock.dt) if table.tags else _NONE

    def _read_contacts(self, contacts: Iterable[Contact]) -> tuple[FrameContact, ...]:
        seen = []
        for hit in contacts:
            sides = (hit.car, 1), (hit.other if hit.kind == "car" else None, -1)
            seen += [
                FrameContact(
                    self._rows[n], hit.point, sign * hit.normal, hit.impulse, hit.closing_speed
                )
                for n, sign in sides
                if n is not None and n in self._rows
            ][:1]
        return tuple(seen)


_MOST_CONTACTS = 256  # in one frame, however many steps went undrawn


@runtime_checkable
class RaceLike(Protocol):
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
    def driver_lines(self) -> DriverLines: ...


class RaceFrames:
    """A frame has the contacts since the frame before."""

    def __init__(self, race: RaceLike) -> None:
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
        return {"progress": progress, "driver_lines": self._shown.driver_lines()}

    def _gather_contacts(self, race: object, events: object) -> None:
        self._contacts += self._shown.world.contacts
