"""Writing telemetry as CSV, Parquet and NumPy files, a batch of rows at a time."""

import zipfile
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from hairpin.record.telemetry.table import Buckets, Column, Rows, Table
from hairpin.util.errors import InputError
from hairpin.util.files.outputs import Kind, matching, saving
from hairpin.util.files.read_write import PathLike, as_path

FORMAT = 2  # in format 1, `steer` was the raw input that is now `steer_input`

_PARQUET_KEY = "hairpin.telemetry.format"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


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
        texts = [spell(_encodable(text)) for text in column.labels]
        return pa.array(texts, pa.string()).take(values)

    return [convert(rows[name], column) for name, column in table.columns.items()]


def _encodable(text: str) -> str:
    """A name taken from a file's may hold bytes that are not text."""
    return text.encode(errors="backslashreplace").decode()


def _is_ascii(table: Table) -> bool:
    for name, column in table.columns.items():
        labels = enumerate(column.labels or ())
        others = [n for n, text in labels if not _encodable(text).isascii()]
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
