"""Telemetry as a table: a row for each car at each time, with one car's rows after another's.

Frames come in order of time, so a table that is too large for memory is sorted by way of the disk.
"""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import zstandard
from numpy.typing import NDArray

from hairpin.util.files.spool import Spool

BLOCK_BYTES = 4_000_000  # of frames, that are turned into rows at once
BATCH_BYTES = 12_000_000  # of rows, that are written at once: in Parquet, a row group
Rows: TypeAlias = NDArray[Any]  # a structured array, with a field for each column


class Column(NamedTuple):
    unit: str
    labels: Sequence[str] | None = None  # a column of text holds places in this list

    def decode(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self.labels is None else np.array(self.labels, str)[values]


class Buckets:
    """Arrays filed under keys, compressed. Close it to free the disk."""

    def __init__(self, folder: Path) -> None:
        self._spool, self._compressor = Spool(folder), zstandard.ZstdCompressor(level=1)
        self._filed = defaultdict[Hashable, "array[int]"](lambda: array("q"))

    def add(self, key: Hashable, values: NDArray[Any]) -> None:
        self._filed[key].append(self._spool.append(self._compressor.compress(values.tobytes())))

    def read(self, key: Hashable, dtype: np.dtype[Any]) -> Iterator[NDArray[Any]]:
        for number in self._filed[key]:
            yield np.frombuffer(zstandard.decompress(self._spool.read(number)), dtype)

    def close(self) -> None:
        self._spool.close()


class Table:
    """Each of `blocks`, of which there is at least one, has an axis of cars and one of times."""

    def __init__(self, columns: dict[str, Column], blocks: Iterable[Rows], by_car: Buckets) -> None:
        self.columns, self._by_car, self.length = columns, by_car, 0
        for block in blocks:
            self.dtype, self._cars = block.dtype, len(block)
            self.length += block.size
            for car, rows in enumerate(block):
                by_car.add(car, rows)

    def batches(self) -> Iterator[Rows]:
        """The rows, in order. There is at least one batch, though it may be empty."""
        # NumPy joins bytes far faster than it joins rows of a hundred fields.
        waiting = bytearray()
        for car in range(self._cars):
            for piece in self._by_car.read(car, np.dtype(np.uint8)):
                if len(waiting) >= BATCH_BYTES:
                    yield np.frombuffer(waiting, self.dtype)
                    waiting = bytearray()
                waiting += piece.data
        yield np.frombuffer(waiting, self.dtype)


def as_records(columns: dict[str, Column], blocks: Iterable[Rows]) -> NDArray[Any]:
    """The whole table in memory, with its text spelt out."""
    rows = np.concatenate(list(blocks), axis=1).ravel()
    types = [(name, column.decode(rows[name][:0]).dtype) for name, column in columns.items()]
    table = np.empty(len(rows), types)
    for name, column in columns.items():
        table[name] = column.decode(rows[name])
    return table
