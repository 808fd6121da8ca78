"""Where each car lives: its lane in a block, found from its id."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hairpin.content.cars.packing import pack_car
from hairpin.content.cars.spec import CarSpec
from hairpin.core.math.curves import Tables
from hairpin.core.simd import LANES, Layout
from hairpin.core.vehicle import block
from hairpin.core.vehicle.block import AXLE, AXLE_COUNT, CAR, FIRST_AXLE, LANES_TO_RUN, WHEEL
from hairpin.util.arrays import Bools, Floats, Ints, Records
from hairpin.util.errors import InputError

_VECTOR = 8  # lanes in the widest vector register, and floats in a cache line
_FEW = 2  # this many cars are quicker one at a time than as a vector
_SPARE_TABLES = 100_000  # floats left behind by changes of settings, before they are cleared out


class BlockArray:
    """A growing array of one kind of record, seen both as records and as rows of lanes."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.numbers: Floats = np.zeros((0, layout.height, LANES))
        self._room = self.numbers

    def grow(self, count: int) -> None:
        total = len(self.numbers) + count
        if total > len(self._room):
            size = max(total, 2 * len(self.numbers)) * self.layout.height * LANES
            memory = np.zeros(size + _VECTOR)
            start = -(memory.ctypes.data // 8) % _VECTOR
            self._room = memory[start : start + size].reshape(-1, self.layout.height, LANES)
            self._room[: len(self.numbers)] = self.numbers
        self.numbers = self._room[:total]

    @property
    def records(self) -> Records:
        return self.numbers.reshape(-1).view(self.layout.dtype)


class LaneView(NamedTuple):
    """Some lanes of a `BlockArray`: one, by two ints, or many, by two arrays of one shape."""

    array: BlockArray
    record: Any
    lane: Any

    def get(self, name: str) -> Floats:
        """A copy of a field. A vector's parts are on the last axis."""
        values = self.array.numbers[self.record, self.array.layout.rows[name], self.lane]
        return values if values.base is None else values.copy()

    def set(self, name: str, value: ArrayLike) -> None:
        self.array.numbers[self.record, self.array.layout.rows[name], self.lane] = value

    def add(self, name: str, value: ArrayLike) -> None:
        self.array.numbers[self.record, self.array.layout.rows[name], self.lane] += np.asarray(
            value
        )

    def get_rows(self, rows: Ints) -> Floats:
        return np.asarray(self.array.numbers[self.record[..., None], rows, self.lane[..., None]])

    def set_rows(self, rows: Ints, values: ArrayLike) -> None:
        self.array.numbers[self.record[..., None], rows, self.lane[..., None]] = values


class Storage:
    """The blocks of a world. A car's *slot* is its block × LANES + its lane, and never moves."""

    def __init__(self) -> None:
        self.cars, self.axles, self.wheels = BlockArray(CAR), BlockArray(AXLE), BlockArray(WHEEL)
        self.tables = Tables()
        self.ids: Ints = np.zeros(0, np.int64)  # rising, so in the order added
        self.slots: Ints = np.zeros(0, np.int64)  # of those ids
        self.specs: NDArray[np.object_] = np.zeros(0, object)  # by slot, as are the next two
        self.collide: Bools = np.zeros(0, bool)
        self.groups: Ints = np.zeros(0, np.int64)
        self.version = 0  # changes whenever anything comes or goes, or an array moves
        self._tables_when_cleared = 0
        self._last_packed: tuple[CarSpec, Tables, block.Columns] | None = None

    def slots_of(self, ids: Ints) -> Ints:
        places = np.searchsorted(self.ids, ids)
        if (places == len(self.ids)).any() or (self.ids[places] != ids).any():
            raise InputError("this car has been removed from its world")
        return self.slots[places]

    def meeting_groups(self) -> Ints:
        """Each car's group, in the order added, or -1 if it passes through other cars."""
        return np.where(self.collide[self.slots], self.groups[self.slots], -1)

    def axle_counts(self, slots: Any) -> Ints:
        return np.asarray(self._header[slots // LANES, AXLE_COUNT], np.int64)

    def first_axles(self, slots: Any) -> Any:
        return self._header[slots // LANES, FIRST_AXLE].astype(np.int64)

    def car_cells(self, slots: Any) -> LaneView:
        return LaneView(self.cars, slots // LANES, slots % LANES)

    def axle_cells(self, slots: Any, axle: Any) -> LaneView:
        return LaneView(
            self.axles, *np.broadcast_arrays(self.first_axles(slots) + axle, slots % LANES)
        )

    def wheel_cells(self, slots: Any, wheel: Any) -> LaneView:
        record, lane = 2 * self.first_axles(slots) + wheel, slots % LANES
        return LaneView(
            self.wheels, *(np.broadcast_arrays(record, lane) if np.ndim(lane) else (record, lane))
        )

    def all_cells(self, slots: Ints) -> tuple[LaneView, LaneView, LaneView]:
        """These cars, then all their axles, then all their wheels, each in order."""
        counts = self.axle_counts(slots)
        owner = np.repeat(slots, counts)
        axle = np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts, counts)
        wheel = (2 * axle[:, None] + (0, 1)).ravel()
        return (
            self.car_cells(slots),
            self.axle_cells(owner, axle),
            self.wheel_cells(np.repeat(owner, 2), wheel),
        )

    def states_in_use(self) -> list[Floats]:
        """The states of all cars, axles and wheels, less any optional ones that are all zero."""
        found = []
        for cells in self.all_cells(self.slots):
            layout = cells.array.layout
            rows = cells.get_rows(layout.states)
            is_used = rows[:, layout.optional].any()
            found.append(rows if is_used else np.delete(rows, layout.optional, axis=1))
        return found

    def add(self, ids: Ints, specs: Sequence[CarSpec]) -> Ints:
        """Give each car a lane with its settings, and return the slots. Set its state next."""
        slots = np.zeros(len(ids), np.int64)
        counts = np.array([len(spec.axles) for spec in specs])
        for axles in np.unique(counts).tolist():
            slots[counts == axles] = self._free_slots(axles, int((counts == axles).sum()))
        order = np.argsort(np.append(self.ids, ids), kind="stable")
        self.ids, self.slots = np.append(self.ids, ids)[order], np.append(self.slots, slots)[order]
        self.car_cells(slots).set("live", 1)
        self._count_lanes(slots)
        self.repack(slots, specs)
        return slots

    def remove(self, ids: Ints) -> None:
        slots, kept = self.slots_of(ids), ~np.isin(self.ids, ids)
        self.ids, self.slots = self.ids[kept], self.slots[kept]
        self.car_cells(slots).set("live", 0)
        self.specs[slots] = None
        self._count_lanes(slots)

    def repack(self, slots: Ints, specs: Sequence[CarSpec]) -> None:
        """Give cars other settings, with the same number of axles. Their state is kept."""
        self.specs[slots] = np.fromiter(specs, object, len(specs))
        clearing = self.tables.used > 2 * self._tables_when_cleared + _SPARE_TABLES
        if clearing:
            self.tables, slots = Tables(), self.slots
        for spec, members in by_spec(self.specs[slots]):
            packed = self._pack(spec)
            for cells, values in zip(self.all_cells(slots[members]), packed, strict=True):
                rows = cells.array.layout.settings
                cells.set_rows(rows, np.tile(values[..., rows], (len(members), 1)))
        if clearing:
            self._tables_when_cleared = self.tables.used
        self.version += 1

    def regroup(self, slots: Any, collide: ArrayLike, groups: ArrayLike) -> None:
        """Say which cars collide, and in which groups."""
        if np.any(self.collide[slots] != collide) or np.any(self.groups[slots] != groups):
            self.collide[slots], self.groups[slots] = collide, groups
            self.version += 1

    def _pack(self, spec: CarSpec) -> block.Columns:
        """Remembers the last, since a program often adds one kind of car many times over."""
        last = self._last_packed
        if not (last and last[0] is spec and last[1] is self.tables):
            self._last_packed = last = spec, self.tables, pack_car(spec, self.tables)
        return last[2]

    @property
    def _header(self) -> Floats:
        return self.cars.numbers[:, CAR.rows["header"]]

    def _free_slots(self, axles: int, count: int) -> Ints:
        while True:
            vacant = self.cars.numbers[:, CAR.rows["live"]] == 0
            free = np.flatnonzero(vacant & (self._header[:, AXLE_COUNT, None] == axles))
            if len(free) >= count:
                return free[:count]
            self._add_blocks(axles, -((len(free) - count) // LANES))

    def _add_blocks(self, axles: int, count: int) -> None:
        first_axles = len(self.axles.numbers) + axles * np.arange(count)
        self.cars.grow(count)
        self.axles.grow(count * axles)
        self.wheels.grow(count * axles * 2)
        self._header[-count:, FIRST_AXLE], self._header[-count:, AXLE_COUNT] = first_axles, axles
        self.specs = np.append(self.specs, np.full(count * LANES, None))
        self.collide = np.append(self.collide, np.zeros(count * LANES, bool))
        self.groups = np.append(self.groups, np.zeros(count * LANES, np.int64))

    def _count_lanes(self, slots: Ints) -> None:
        blocks = np.unique(slots // LANES)
        last = (self.cars.numbers[blocks, CAR.rows["live"]] * np.arange(1, LANES + 1)).max(axis=1)
        self._header[blocks, LANES_TO_RUN] = lanes_to_run(last)
        self.version += 1


def lanes_to_run(last: Floats) -> Floats:
    """A block runs as far as its last car, rounded up to a whole vector."""
    return np.where(last > _FEW, -(-last // _VECTOR) * _VECTOR, last)


def by_spec(specs: Sequence[CarSpec] | NDArray[np.object_]) -> list[tuple[CarSpec, Ints]]:
    """Each distinct object among the specs, with the places where it stands."""
    groups: dict[int, tuple[CarSpec, list[int]]] = {}
    for place, spec in enumerate(specs):
        groups.setdefault(id(spec), (spec, []))[1].append(place)
    return [(spec, np.array(places)) for spec, places in groups.values()]
