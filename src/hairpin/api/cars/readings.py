"""Calls the compiled getters of core/readings.py: on a world's cars, or on recorded motion."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any, Generic, NamedTuple

import numpy as np

from hairpin.api.world.state import Model, State
from hairpin.api.world.storage import BlockArray, LaneView
from hairpin.core.channel import Number, Readable, Reading
from hairpin.core.readings import OF_CARS, PLACE, READINGS, read
from hairpin.core.simd import LANES
from hairpin.core.vehicle.block import AXLE, CAR, WHEEL
from hairpin.jit.binding import specialise
from hairpin.jit.linking import address_of
from hairpin.util.arrays import Floats, Ints, Records

_MOST_AT_ONCE = 16 * LANES  # recorded samples, so that their blocks stay in the processor's cache
_MOTION = "position", "orientation", "velocity", "acceleration"
# The types of `read`'s arguments: those that say which cars to read, and then all.
NO_CARS = (
    *(np.zeros(1, layout.dtype) for layout in (CAR, AXLE, WHEEL)),
    *(np.zeros(1), np.zeros(1), 0.0, np.zeros(0, PLACE), 0),
)
_EXAMPLE = *NO_CARS, np.zeros(0, np.int64), np.zeros(0), 0.0, 0.0


class Pose(NamedTuple, Generic[Number]):
    """Where to draw a car or a prop."""

    position: Floats
    """Of its centre of mass, in metres."""
    orientation: Floats
    """A quaternion: x, y, z, w."""
    heading: Number
    """In radians: 0 along +X, and positive to the left."""


class Reader(Readable[Number]):
    """The base of `Car`, `Fleet` and `Wheel`, which read one reading at a time."""

    def __init__(self, model: Model, state: State, wheel: int | None = None) -> None:
        self.model, self.state, self._storage, self._wheel = model, state, state.storage, wheel
        self._bound = -1  # the version of the storage that `_fill` is for

    @property
    def slots(self) -> Any:
        """Where the cars are in the world's storage: an int for one car, or else an array."""
        raise NotImplementedError

    def read(self, reading: Reading[Any, Any], lag: float = 0.0) -> Any:
        """The present value of a reading. A pose is taken `lag` of a step ago."""
        if self._bound != self._storage.version:
            self._bind()
        out, kind = np.empty(self._count * reading.width), reading.kind
        self._fill(reading.codes, out, self.state.clock.hz, lag)
        if self._single and kind is not str:  # first, since a game reads these in every frame
            return out if reading.parts else out.item() if kind is float else kind(out.item())
        if kind is str:
            names = np.array([surface.name for surface in self.model.ground.surfaces])
            return names.item(int(out[0])) if self._single else names[out.astype(np.int64)]
        return out.reshape(-1, reading.width) if reading.parts else out.astype(kind, copy=False)

    def _bind(self) -> None:
        slots, wheel = np.asarray(self.slots), self._wheel
        self._single, self._count = not slots.ndim, slots.size
        cars = slots.size if wheel is None else 0
        arguments = _arguments(self.model, self.state, slots.reshape(-1), wheel or 0, cars)
        self._fill = partial(_machine_code(), *arguments)
        self._bound = self._storage.version


class RowReader:
    """Reads many channels of some cars, and of all their wheels, into one row of floats.

    The wheels of all the cars lie end to end. A car that has been removed reads as NaN.
    """

    def __init__(
        self, model: Model, state: State, ids: Ints, wheels: Sequence[int], names: Iterable[str]
    ) -> None:
        self._model, self._state, self._ids = model, state, ids
        self._wheel_counts = np.array(wheels, np.int64)
        self._columns: dict[str, tuple[slice, tuple[int, ...]]] = {}
        self.width, self._bound = 0, -1
        for name in names:
            reading, count = READINGS[name], len(ids) if name in OF_CARS else int(np.sum(wheels))
            start, self.width = self.width, self.width + count * reading.width
            shape = (count, reading.width) if reading.parts else (count,)
            self._columns[name] = slice(start, self.width), shape
        self.codes = np.concatenate([READINGS[name].codes for name in self._columns])

    def read(self, lag: float) -> dict[str, Floats]:
        """Each channel now, with the poses taken `lag` of a step ago."""
        state, row = self._state, np.empty(self.width)
        if self._bound != state.storage.version:
            self._fill, self._bound = (
                partial(_machine_code(), *self.arguments()),
                state.storage.version,
            )
        self._fill(self.codes, row, state.clock.hz, lag)
        return self.split(row)

    def split(self, rows: Floats) -> dict[str, Floats]:
        """A view of each channel, in one row or in several."""
        before = rows.shape[:-1]
        return {
            name: rows[..., place].reshape(before + shape)
            for name, (place, shape) in self._columns.items()
        }

    def arguments(self) -> tuple[Any, ...]:
        """Those of `read` that say which cars. They hold until the storage's version changes."""
        storage, counts = self._state.storage, self._wheel_counts
        here, slots = np.isin(self._ids, storage.ids), np.full(len(counts), -1, np.int64)
        slots[here] = storage.slots_of(self._ids[here])
        # A restored world may have given a car's id to one with fewer wheels.
        slots[2 * storage.axle_counts(slots) < counts] = -1
        wheels = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
        owners, wheels = np.append(slots, slots.repeat(counts)), np.append(0 * slots, wheels)
        return _arguments(self._model, self._state, owners, wheels, len(slots))


def recorded(name: str, values: Mapping[str, Floats]) -> Floats:
    """A channel of some recorded values, as it was stored or else from their motion.

    It raises KeyError if it can be had in neither way.
    """
    if name in values or not READINGS[name].from_motion:
        return values[name]
    found = _from_motion(READINGS[name], values)
    found[np.isnan(values["position"][..., 0])] = np.nan
    return found


def _from_motion(reading: Reading[Any, Any], values: Mapping[str, Floats]) -> Floats:
    """Put the motion in blocks of its own, and run the reading's getter on those."""
    fields = {name: values[name] for name in _MOTION}
    fields["previous_orientation"] = orientations = fields["orientation"]
    fields = {name: field.reshape(-1, field.shape[-1]) for name, field in fields.items()}
    out, array = np.empty((orientations.size // 4, reading.width)), BlockArray(CAR)
    array.grow(min(len(out), _MOST_AT_ONCE) // LANES + 1)
    fill = partial(_machine_code(), array.records, *NO_CARS[1:-2])
    for start in range(0, len(out), _MOST_AT_ONCE):
        piece = out[start : start + _MOST_AT_ONCE]
        places = _places(np.arange(len(piece)))
        cells = LaneView(array, places["block"], places["lane"])
        for name, field in fields.items():
            cells.set(name, field[start : start + len(piece)])
        fill(places, len(piece), reading.codes, piece.reshape(-1), 0.0, 0.0)
    return out.reshape(orientations.shape[:-1] + ((reading.width,) if reading.parts else ()))


def _arguments(
    model: Model, state: State, slots: Ints, wheels: Ints | int, car_count: int
) -> tuple[Any, ...]:
    """All but the last four of `read`'s. The first `car_count` slots are of cars."""
    storage, places = state.storage, _places(slots)
    places["wheel"] = 2 * storage.first_axles(slots) + wheels
    records = storage.cars.records, storage.axles.records, storage.wheels.records
    frictions = model.ground.arrays.surfaces["friction"].copy()
    return *records, storage.tables.values, frictions, model.gravity, places, car_count


def _places(slots: Ints) -> Records:
    """A slot of -1 is of a car that has been removed."""
    places = np.zeros(len(slots), PLACE)
    places["block"], places["lane"] = np.divmod(slots, LANES)
    places["removed"] = slots < 0
    return places


@cache
def _machine_code() -> Callable[..., None]:
    """Nothing checks its arguments, so each must have the type and layout of the example's."""
    return specialise(read, *_EXAMPLE)


@cache
def address_of_read() -> int:
    """For compiled code that calls it."""
    return address_of(read, *_EXAMPLE)
