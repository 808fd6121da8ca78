"""A coarse spatial hash of the solid cars, for long-range queries: wakes and range-finders."""

import math
from typing import NamedTuple

import numpy as np

from hairpin.core.simd import LANES
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Ints, Records

NOBODY = -1
_CELL = 32.0  # m
# A car that passes through others has a negative group, and is in no bucket.
_SPOT = np.dtype([("position", "3f8"), ("next_in_bucket", "i8"), ("group", "i8"), ("slot", "i8")])


class CarGrid(NamedTuple):
    spots: Records  # a row for each car, in the order added
    buckets: Ints


def make_car_grid(slots: Ints, groups: Ints) -> CarGrid:
    spots = np.zeros(len(slots), _SPOT)
    spots["slot"], spots["group"] = slots, groups
    return CarGrid(spots, np.full(4 << int((groups >= 0).sum()).bit_length(), NOBODY, np.int64))


@formula
def cells_between(one: float, other: float, margin: float) -> range:
    """The columns, or rows, of the cells from one coordinate to another."""
    low, high = min(one, other) - margin, max(one, other) + margin
    return range(math.floor(low * (1 / _CELL)), math.floor(high * (1 / _CELL)) + 1)


@formula
def spatial_hash(column: int, row: int, group: int, bucket_count: int) -> int:
    """A cell's bucket, which others may share. Cells in a row get consecutive buckets."""
    cell = (column & 0xFFFFFF) + (row & 0xFFFFFF) * 2_654_435_761
    return (cell + group * 805_459_861) & (bucket_count - 1)


@formula
def bucket_of(grid: CarGrid, column: int, row: int, group: int) -> int:
    return spatial_hash(column, row, group, len(grid.buckets))


@stage
def fill_car_grid(grid: CarGrid, blocks: Records) -> None:
    spots, buckets = grid
    for bucket in range(len(buckets)):
        buckets[bucket] = NOBODY
    for n in range(len(spots)):
        spot = spots[n]
        if spot.group >= 0:
            cars, i = blocks[spot.slot // LANES], spot.slot % LANES
            for axis in range(3):
                spot.position[axis] = cars.position[axis, i]
            x, y = spot.position[0] * (1 / _CELL), spot.position[1] * (1 / _CELL)
            bucket = bucket_of(grid, math.floor(x), math.floor(y), spot.group)
            spot.next_in_bucket, buckets[bucket] = buckets[bucket], n
