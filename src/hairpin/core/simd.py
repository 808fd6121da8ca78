"""The SIMD layout, an array of structures of arrays, in which one instruction serves many cars.

A *block* is a record in which each field is an array with one SIMD *lane* for each car. A stage is
a loop over the lanes, `for i in lanes(cars)`. If each of its branches only chooses between two
values, the compiler vectorises it.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from hairpin.core.math.vector import Quaternion, Vec3
from hairpin.jit.decorators import formula
from hairpin.jit.prefetch import prefetch_some
from hairpin.util.arrays import Floats, Ints, Record

# Seven cache lines to a field. With eight, one car's fields would all map to the same eighth of
# the L1 cache's sets.
LANES = 56
Kind = Literal["setting", "state", "optional", "impulse", "scratch"]


class Field(NamedTuple):
    """One or more fields of a block. Each lane holds `width` floats."""

    names: str
    kind: Kind
    width: int


def setting(names: str, width: int = 1) -> Field:
    """Packed from the car's settings, and never written by the step."""
    return Field(names, "setting", width)


def state(names: str, width: int = 1) -> Field:
    """Carried from step to step, or shown to the user, so a snapshot holds it."""
    return Field(names, "state", width)


def optional_state(names: str, width: int = 1) -> Field:
    """State that is zero unless its feature is in use. Hashes and networks leave the zeros out."""
    return Field(names, "optional", width)


def impulse(names: str) -> Field:
    """State that is a force times the timestep, and is rescaled when the rate changes."""
    return Field(names, "impulse", 1)


def scratch(names: str, width: int = 1) -> Field:
    """Written in every step before it is read."""
    return Field(names, "scratch", width)


def memo(names: str, width: int = 1) -> Field:
    """Kept from step to step to save work. It never changes a result, so no snapshot holds it."""
    return Field(names, "scratch", width)


class Layout:
    """A block's record type, and the rows of each field when the block is seen as a 2D array."""

    def __init__(self, fields: Sequence[Field]) -> None:
        columns: list[tuple[str, str, tuple[int, ...]]] = []
        kinds: list[Kind] = []
        self.rows: dict[str, int | slice] = {}
        for field in fields:
            for name in field.names.split():
                first, single = len(kinds), field.width == 1
                self.rows[name] = first if single else slice(first, first + field.width)
                columns.append((name, "f8", (LANES,) if single else (field.width, LANES)))
                kinds += [field.kind] * field.width
        self.dtype = np.dtype(columns, align=True)
        self.height = len(kinds)
        self.settings = np.flatnonzero(np.isin(kinds, ["setting"]))
        self.impulses = np.flatnonzero(np.isin(kinds, ["impulse"]))
        self.states = np.flatnonzero(np.isin(kinds, ["state", "optional", "impulse"]))
        self.optional = np.flatnonzero(np.isin(kinds, ["optional"])[self.states])  # among those

    def among_states(self, *names: str) -> Ints:
        """Where these fields lie among `states`, in rising order. Other kinds are left out."""
        named = np.zeros(self.height, bool)
        for name in names:
            named[self.rows[name]] = True
        return np.flatnonzero(named[self.states])


@formula
def lanes(cars: Record) -> range:
    """The lanes to run. Some may hold no car: what is computed for those is never read.

    The index is unsigned, so that Numba adds no check for a negative one. Every stage calls this,
    so it also prefetches a little of the next block.
    """
    if cars.prefetch_queue[1]:
        prefetch_some(cars.prefetch_queue)
    return range(np.uint64(cars.header[0]))


@formula
def load(field: Floats, i: int) -> Vec3:
    return Vec3(field[0, i], field[1, i], field[2, i])


@formula
def store(field: Floats, i: int, value: Vec3) -> None:
    field[0, i], field[1, i], field[2, i] = value.x, value.y, value.z


@formula
def load_quaternion(field: Floats, i: int) -> Quaternion:
    return Quaternion(load(field, i), field[3, i])


@formula
def store_quaternion(field: Floats, i: int, value: Quaternion) -> None:
    store(field, i, value.axis)
    field[3, i] = value.real
