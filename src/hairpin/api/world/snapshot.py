"""Snapshots: a copy of all that a world needs to go on, bit for bit."""

import hashlib
import json
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from hairpin.api.bodies.bodies import FORMS, BodiesState
from hairpin.api.cars.handle import check_grouping
from hairpin.api.triggers.table import OVERLAPS, TRIGGERS, TriggersState
from hairpin.api.world.clock import Clock
from hairpin.api.world.state import Model, State
from hairpin.api.world.state_checks import check_cars, check_loads, check_on_ground
from hairpin.api.world.storage import Storage, by_spec
from hairpin.content.cars.spec import CarSpec
from hairpin.core.vehicle.block import AXLE, CAR, WHEEL
from hairpin.util import checks
from hairpin.util.array_snapshot import as_text, from_text, read_arrays, write_arrays
from hairpin.util.arrays import Floats, Ints
from hairpin.util.errors import InputError
from hairpin.util.limits import MAX_HZ, MIN_HZ

_LAYOUTS = CAR, AXLE, WHEEL
_FORMS = *FORMS, TRIGGERS, OVERLAPS
_FIELDS = [layout.rows for layout in _LAYOUTS] + [list(form.columns) for form in _FORMS]
_PHYSICS = hashlib.sha256(repr(_FIELDS).encode()).hexdigest()[:16]
_LARGEST = 1e18


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """Made by `world.snapshot()`. Its bytes suit rewinding and networks, but not keeping: they
    hold the physics' inner state, so only a release with the same physics reads them.
    """

    clock: Clock
    setting: str  # a digest of the ground, the barriers and gravity
    lineage: str
    ids: Ints
    specs: tuple[CarSpec, ...]
    states: tuple[Floats, ...]  # a row for each car, each axle and each wheel
    grouping: Floats  # for each car, whether it collides and its group
    bodies: BodiesState
    triggers: TriggersState

    @property
    def time(self) -> float:
        """The world's time when it was taken."""
        return self.clock.time

    def to_bytes(self) -> bytes:
        """For `world.restore`, here or on another machine. `bytes(snapshot)` gives the same."""
        groups = by_spec(self.specs)
        spec_numbers = np.zeros(len(self.ids))
        for number, (_, members) in enumerate(groups):
            spec_numbers[members] = number
        header = {
            "physics": _PHYSICS,
            "setting": self.setting,
            "lineage": self.lineage,
            "clock": astuple(self.clock)[:5],
            "cars": len(self.ids),
            "bodies": [len(rows) for rows in (*self.bodies, *self.triggers.numbers())],
            "triggers": self.triggers.describe(),
            "specs": [spec.seen_from(None).model_dump() for spec, _ in groups],
        }
        parts = self.ids, spec_numbers, *self.states, self.grouping, *self.bodies.numbers()
        parts = *parts, *self.triggers.numbers()
        numbers = np.concatenate([part.ravel() for part in parts], dtype=np.float64)
        return write_arrays({"header": as_text(json.dumps(header)), "numbers": numbers})

    __bytes__ = to_bytes

    @classmethod
    def from_bytes(cls, data: bytes) -> "Snapshot":
        """Read what `to_bytes` wrote. Anything cut short, damaged or out of range is refused."""
        arrays = read_arrays(data)
        try:
            return _parse(json.loads(from_text(arrays, "header")), arrays["numbers"].ravel())
        except (KeyError, TypeError, ValueError, RecursionError) as error:
            raise InputError(f"this snapshot can't be used: {error}") from None

    def __repr__(self) -> str:
        return f"<Snapshot: {len(self.ids)} cars at {self.time:.3f} s>"


def states(storage: Storage) -> tuple[Floats, ...]:
    return tuple(
        cells.get_rows(cells.array.layout.states) for cells in storage.all_cells(storage.slots)
    )


def grouping(storage: Storage) -> Floats:
    slots = storage.slots
    return np.column_stack([storage.collide[slots], storage.groups[slots]]).astype(np.float64)


def take(model: Model, state: State) -> Snapshot:
    storage = state.storage
    specs = tuple(storage.specs[storage.slots])
    return Snapshot(
        replace(state.clock),
        _setting(model, state),
        state.lineage[-1],
        storage.ids,
        specs,
        states(storage),
        grouping(storage),
        state.bodies.state(),
        state.triggers.state(),
    )


def restore(model: Model, state: State, given: Snapshot | bytes) -> None:
    snapshot = given if isinstance(given, Snapshot) else Snapshot.from_bytes(given)
    storage, ids = state.storage, snapshot.ids
    specs = _with_models(snapshot.specs, storage)
    _check_belongs(snapshot, model, state)
    check_on_ground(snapshot.states[2], model.ground)
    state.bodies.check(snapshot.bodies)

    if not np.array_equal(ids, storage.ids):
        storage.remove(np.setdiff1d(storage.ids, ids))
        missing = np.flatnonzero(~np.isin(ids, storage.ids))
        storage.add(ids[missing], [specs[place] for place in missing])
    present = storage.specs[storage.slots]
    changed = [place for place, spec in enumerate(specs) if spec is not present[place]]
    if changed:
        storage.repack(storage.slots[changed], [specs[place] for place in changed])
    for cells, values in zip(storage.all_cells(storage.slots), snapshot.states, strict=True):
        cells.set_rows(cells.array.layout.states, values)
    storage.regroup(storage.slots, *snapshot.grouping.T)
    state.bodies.restore(snapshot.bodies)
    state.triggers.restore(snapshot.triggers)
    state.clock = replace(snapshot.clock)
    state.next_id = max(state.next_id, int(ids.max(initial=-1)) + 1)
    if snapshot.lineage not in state.lineage:
        state.lineage.append(snapshot.lineage)


def _with_models(specs: tuple[CarSpec, ...], storage: Storage) -> tuple[CarSpec, ...]:
    """Bytes keep only the name of a car's model, so take its folder from the same car here."""
    lacking = {id(spec): spec for spec in specs if _lacks_folder(spec)}
    if not lacking:
        return specs
    here = {spec.seen_from(None): spec for spec, _ in by_spec(storage.specs[storage.slots])}
    found = {key: here.get(spec, spec) for key, spec in lacking.items()}
    return tuple(found.get(id(spec), spec) for spec in specs)


def _lacks_folder(spec: CarSpec) -> bool:
    return spec.appearance.model is not None and not Path(spec.appearance.model).is_absolute()


def _setting(model: Model, state: State) -> str:
    return f"{model.ground.fingerprint} {state.bodies.fingerprint} {model.gravity!r}"


def _check_belongs(snapshot: Snapshot, model: Model, state: State) -> None:
    """A world takes its own past; or, on the same ground, any if it is new or has its cars."""
    if snapshot.setting != _setting(model, state):
        raise InputError(
            "this snapshot is of another world: its ground, barriers or gravity differ"
        )
    storage = state.storage
    _, here, there = np.intersect1d(storage.ids, snapshot.ids, True, return_indices=True)
    axles = [len(snapshot.specs[place].axles) for place in there]
    if (storage.axle_counts(storage.slots[here]) == axles).all() and (
        snapshot.lineage in state.lineage
        or state.next_id == 0
        or (
            np.array_equal(storage.ids, snapshot.ids)
            and _alike(snapshot.specs, tuple(storage.specs[storage.slots]))
        )
    ):
        return
    raise InputError("this snapshot is of another world: its cars differ")


def _parse(header: Any, numbers: Floats) -> Snapshot:
    if header["physics"] != _PHYSICS:
        raise InputError("it was made by a release of hairpin with other physics")
    hz, steps, epoch, remainder, pose_lag = header["clock"]
    clock = Clock(
        checks.number("hz", hz, MIN_HZ, MAX_HZ),
        checks.whole("steps", steps, 0, _LARGEST),
        checks.number("epoch", epoch, 0, _LARGEST),
        checks.number("remainder", remainder, 0, 1),
        checks.number("pose_lag", pose_lag, 0, 1),
    )
    numbers = checks.numbers("its numbers", numbers, _LARGEST)
    count = checks.whole("the number of cars", header["cars"], 0, len(numbers) // 2)
    distinct = [CarSpec.from_data(spec) for spec in header["specs"]]
    ids = [checks.whole("a car's id", value, 0, 2**53) for value in numbers[:count].tolist()]
    if ids != sorted(set(ids)):
        raise InputError("its cars' ids are out of order")
    chosen = numbers[count : 2 * count].tolist()
    specs = tuple(distinct[checks.whole("a car's spec", n, 0, len(distinct) - 1)] for n in chosen)

    axles = sum(len(spec.axles) for spec in specs)
    shapes = [
        (rows, len(layout.states))
        for rows, layout in zip((count, axles, 2 * axles), _LAYOUTS, strict=True)
    ]
    shapes.append((count, 2))
    for rows, form in zip(header["bodies"], _FORMS, strict=True):
        shapes.append((checks.whole(f"the number of {form.noun}s", rows, 0, form.most), form.width))
    ends = 2 * count + np.cumsum([0, *(rows * width for rows, width in shapes)])
    if ends[-1] != len(numbers):
        raise InputError(f"it holds {len(numbers)} numbers, and its contents need {ends[-1]}")
    parts = tuple(numbers[ends[n] : ends[n + 1]].reshape(shape) for n, shape in enumerate(shapes))
    check_cars(parts[0], specs)
    check_loads(parts[2])
    check_grouping(count, *parts[3].T)
    return Snapshot(
        clock,
        str(header["setting"]),
        str(header["lineage"]),
        np.array(ids, np.int64),
        specs,
        parts[:3],
        parts[3],
        BodiesState.from_numbers(parts[4:-2]),
        TriggersState.from_numbers(parts[-2], parts[-1], header["triggers"]),
    )


def _alike(some: tuple[CarSpec, ...], others: tuple[CarSpec, ...]) -> bool:
    """Whether they are the same, but for the folders of their models, which bytes don't keep."""
    return [spec.seen_from(None) for spec in some] == [spec.seen_from(None) for spec in others]
