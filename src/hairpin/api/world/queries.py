"""Questions about where things are: what a ray hits, and which cars are near a point."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hairpin.api.bodies.contact import KINDS, kind_and_id
from hairpin.api.bodies.handles import Body, Platform, Prop, Wall
from hairpin.api.cars.car import Car
from hairpin.api.world.state import State
from hairpin.core.collision import records
from hairpin.core.collision.records import KIND_STRIDE
from hairpin.core.collision.step import Movers
from hairpin.core.math.portable import norm
from hairpin.core.math.vector import Vec3
from hairpin.core.queries.ray import NOTHING, RAY, RayArrays, cast_at_world, direction_of
from hairpin.jit.binding import Binding
from hairpin.util import checks
from hairpin.util.arrays import Floats, Ints
from hairpin.util.errors import InputError, brief
from hairpin.util.limits import MAX_COORDINATE

MAX_REACH = 100_000.0  # m
_HANDLES: dict[int, type[Body]] = {
    records.PROP: Prop,
    records.PLATFORM: Platform,
    records.WALL: Wall,
}


@dataclass(frozen=True, slots=True, eq=False)
class RayHit:
    """What `world.raycast` found."""

    point: Floats
    """Where the ray met it, as x, y and z."""
    normal: Floats
    """The unit vector out of its surface there, on the ray's side."""
    distance: float
    """In metres from the ray's origin."""
    kind: str
    """What it is: "car", "prop", "platform", "wall" or "ground"."""
    other: int | None
    """Its id among those of its kind, as in a `Contact`, or None for a level's mesh."""
    body: Car | Body | None
    """Its handle, or None for a level's own ground and barriers."""


class RayCaster:
    def __init__(self, state: State, car_with_id: Callable[[int], Car]) -> None:
        self._state, self._car_with_id = state, car_with_id
        self._ray = np.zeros(1, RAY)
        self._binding: Binding | None = None
        self._version = -1

    def cast(
        self, origin: object, direction: object, reach: object, ignore: object
    ) -> RayHit | None:
        start = checks.numbers("origin", origin, MAX_COORDINATE)
        if start.shape != (3,):
            raise InputError(f"origin must be (x, y, z), not {brief(origin)}")
        given = checks.point("direction", direction, MAX_COORDINATE)
        if not given.any():
            raise InputError("direction must not be zero")
        along = np.array(direction_of(Vec3(*[*given.tolist(), 0.0][:3])))
        ray = self._ray[0]
        ray["origin"], ray["direction"] = start, along
        ray["distance"] = checks.number("reach", reach, 0, MAX_REACH)
        ray["ignored_kinds"], keys = self._ignored(ignore)
        self._bound(keys).call((keys,))
        if ray["key"] == NOTHING:
            return None
        key, distance = int(ray["key"]), float(ray["distance"])
        found = *kind_and_id(key), self._handle(*divmod(key, KIND_STRIDE))
        return RayHit(start + along * distance, ray["normal"] + 0.0, distance, *found)

    def _ignored(self, ignore: object) -> tuple[int, Ints]:
        """A bit for each kind that is ignored, and the key of each body."""
        kinds, keys = 0, []
        if not isinstance(ignore, list | tuple | set | frozenset):
            ignore = () if ignore is None else (ignore,)
        for thing in ignore:
            if isinstance(thing, str) and thing in KINDS:
                kinds |= 1 << KINDS.index(thing)
            elif isinstance(thing, Car) and thing.world.state is self._state:
                keys.append(records.CAR * KIND_STRIDE + thing.id)
            elif isinstance(thing, Body) and thing.state is self._state:
                kind = next(kind for kind, handle in _HANDLES.items() if isinstance(thing, handle))
                keys.append(kind * KIND_STRIDE + thing.id)
            else:
                raise InputError(
                    f"a ray can ignore this world's cars, walls, props and platforms, or any of "
                    f"the kinds {', '.join(KINDS)}; not {brief(thing)}"
                )
        return kinds, np.array(keys, np.int64)

    def _handle(self, kind: int, other: int) -> Car | Body | None:
        if kind == records.CAR:
            return self._car_with_id(other)
        is_barrier = kind == records.WALL and other not in self._state.bodies.walls.rows["id"]
        return None if kind == records.GROUND or is_barrier else _HANDLES[kind](self._state, other)

    def _bound(self, keys: Ints) -> Binding:
        storage, bodies = self._state.storage, self._state.bodies
        if self._binding is None or self._version != storage.version:
            movers = Movers(storage.cars.records, bodies.props.rows, bodies.platforms.rows)
            scratch = np.zeros(1, records.BODY), np.zeros(1, records.HULL)
            cars = storage.ids, storage.slots
            arrays = RayArrays(self._ray, bodies.scenery(), movers, *cars, *scratch)
            self._binding = self._binding or Binding(cast_at_world, (arrays,), (keys,))
            self._binding.rebind((arrays,))
            self._version = storage.version
        return self._binding


def cars_near(state: State, position: object, radius: object) -> list[int]:
    """The ids of the cars within a radius, nearest first."""
    point, storage = checks.point("position", position, MAX_COORDINATE), state.storage
    is_endless = isinstance(radius, float) and radius == np.inf
    radius = np.inf if is_endless else checks.number("radius", radius, 0)
    distances = norm(storage.car_cells(storage.slots).get("position")[:, : len(point)] - point)
    near = np.flatnonzero(distances <= radius)
    return list(storage.ids[near[np.argsort(distances[near], kind="stable")]].tolist())
