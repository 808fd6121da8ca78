"""Telemetry as a table, written as CSV, Parquet and NumPy files a batch of rows at a time.

There is a row for each car at each time, with one car's rows after another's. Frames come in order
of time, so a table that is too large for memory is sorted by way of the disk.
"""

import zipfile
from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import zstandard
from numpy.lib import format as npy
from numpy.typing import NDArray

from hairpin.util.errors import InputError
from hairpin.util.files.outputs import Kind, matching, saving
from hairpin.util.files.read_write import PathLike, as_path
from hairpin.util.files.spool import Spool
from hairpin.util.terminal import encodable

BLOCK_BYTES = 4_000_000  # of frames, that are turned into rows at once
BATCH_BYTES = 12_000_000  # of rows, that are written at once: in Parquet, a row group
Rows: TypeAlias = NDArray[Any]  # a structured array, with a field for each column

FORMAT = 2  # in format 1, `steer` was the raw input that is now `steer_input`

_PARQUET_KEY = "hairpin.telemetry.format"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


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


class FileFormat(NamedTuple):
    kind: Kind
    write: Callable[[Path, Table], None]


def format_of(path: PathLike) -> FileFormat:
    suffix = as_path(path).suffix.lower()
    if suffix not in _FORMATS:
        raise InputError(f"{path}: a telemetry file's name must end in {', '.join(_FORMATS)}")
    return _FORMATS[suffix]


def save_table(path: PathLike, columns: dict[str, Column], blocks: Iterable[Rows]) -> None:
    kind, write = format_of(path)
    with saving(path, kind) as temporary, closing(Buckets(temporary.parent)) as by_car:
        write(temporary, Table(columns, blocks, by_car))


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before what a spreadsheet might run, or turn into a number or a date.

    >>> [spreadsheet_text(name) for name in ("Zoë", "=1+1", "007", "May 5")]
    ['Zoë', "'=1+1", "'007", "'May 5"]
    """
    lower = text.lower()
    is_date = lower.startswith(_MONTHS) and any(map(str.isdigit, text))
    is_plain = text[:1].isalpha() and not is_date and lower.strip() not in ("true", "false")
    return text if is_plain or not text else f"'{text}"


def _arrow_columns(table: Table, rows: Rows, spell: Callable[[str], str] = str) -> list[Any]:
    import pyarrow as pa  # here, since it is slow to import

    pool = pa.system_memory_pool()  # Arrow's own holds on to tens of megabytes

    def convert(values: Any, column: Column) -> Any:
        if column.labels is None:
            return pa.array(values, from_pandas=True, memory_pool=pool)  # NaN is a missing value
        texts = [spell(encodable(text)) for text in column.labels]
        return pa.array(texts, pa.string()).take(values)

    return [convert(rows[name], column) for name, column in table.columns.items()]


def _is_ascii(table: Table) -> bool:
    for name, column in table.columns.items():
        labels = enumerate(column.labels or ())
        others = [n for n, text in labels if not encodable(text).isascii()]
        if others and any(np.isin(rows[name], others).any() for rows in table.batches()):
            return False
    return True


def _write_csv(path: Path, table: Table) -> None:
    """The name comes first and is quoted, so it stays whole where cells are split at semicolons."""
    import pyarrow as pa
    from pyarrow import csv

    headings = [f"{name} [{c.unit}]" if c.unit else name for name, c in table.columns.items()]
    with path.open("wb") as file:
        if not _is_ascii(table):
            file.write("\ufeff".encode())  # or Excel takes the file to be in a local code page
        for n, rows in enumerate(table.batches()):
            batch = pa.table(_arrow_columns(table, rows, spreadsheet_text), names=headings)
            csv.write_csv(batch, file, csv.WriteOptions(include_header=n == 0))


def _write_parquet(path: Path, table: Table) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    empty = _arrow_columns(table, np.empty(0, table.dtype))
    fields = [
        pa.field(name, array.type, metadata={"unit": column.unit})
        for (name, column), array in zip(table.columns.items(), empty, strict=True)
    ]
    schema = pa.schema(fields, metadata={_PARQUET_KEY: str(FORMAT)})
    # Measurements seldom repeat within a batch, so a dictionary would only make them larger.
    repeating = [field.name for field in fields if field.type != pa.float64()]
    options = {"use_dictionary": repeating, "memory_pool": pa.system_memory_pool()}
    with (
        path.open("wb") as file,
        parquet.ParquetWriter(file, schema, compression="zstd", **options) as writer,
    ):
        for rows in table.batches():
            writer.write_table(pa.table(_arrow_columns(table, rows), schema=schema))


def _write_npz(path: Path, table: Table) -> None:
    """As `np.savez_compressed` would, but that needs every array whole."""
    units = np.array([(name, column.unit) for name, column in table.columns.items()])
    with (
        closing(Buckets(path.parent)) as by_column,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for rows in table.batches():
            for name in table.columns:
                by_column.add(name, rows[name])
        with archive.open("format.npy", "w", force_zip64=True) as file:
            np.save(file, FORMAT)
        for name, column in table.columns.items():
            dtype = column.decode(np.empty(0, table.dtype[name])).dtype
            header = {"descr": dtype.str, "fortran_order": False, "shape": (table.length,)}
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                npy.write_array_header_1_0(file, header)
                for values in by_column.read(name, table.dtype[name]):
                    file.write(column.decode(values).tobytes())
        with archive.open("units.npy", "w", force_zip64=True) as file:
            np.save(file, units)


def _is_our_parquet(path: Path) -> bool:
    import pyarrow as pa
    from pyarrow import parquet

    with path.open("rb") as file:
        try:
            return _PARQUET_KEY.encode() in (parquet.read_schema(file).metadata or {})
        except (pa.ArrowException, OSError):
            return False


_IS_OUR_CSV = matching(rb'(\xef\xbb\xbf)?"name","car","time \[s\]"')
_IS_OUR_NPZ = matching(rb"PK.{28}format\.npy.{,300}name\.npy", rb"units\.npy.{,200}")
_FORMATS = {
    ".csv": FileFormat(Kind("a CSV file of telemetry", _IS_OUR_CSV), _write_csv),
    ".parquet": FileFormat(Kind("a Parquet file of telemetry", _is_our_parquet), _write_parquet),
    ".npz": FileFormat(Kind("a NumPy file of telemetry", _IS_OUR_NPZ), _write_npz),
}
