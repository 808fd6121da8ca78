"""Writing telemetry as CSV, Parquet and NumPy files."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hairpin.base.errors import InputError
from hairpin.base.files import PathLike, as_path, replacing

FORMAT = 1
Columns: TypeAlias = dict[str, NDArray[Any]]
Writer: TypeAlias = Callable[[PathLike, Columns, dict[str, str]], None]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def writer_for(path: PathLike) -> Writer:
    writers = {".csv": _write_csv, ".parquet": _write_parquet, ".npz": _write_npz}
    suffix = as_path(path).suffix.lower()
    if suffix not in writers:
        raise InputError(f"{path}: a telemetry file's name must end in {', '.join(writers)}")
    return writers[suffix]


def as_records(columns: Columns) -> NDArray[Any]:
    plain = {name: _plain(values) for name, values in columns.items()}
    table = np.empty(len(plain["time"]), [(name, values.dtype) for name, values in plain.items()])
    for name, values in plain.items():
        table[name] = values
    return table


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before what a spreadsheet might run, or turn into a number or a date.

    >>> [spreadsheet_text(name) for name in ("Zoë", "=1+1", "007", "May 5")]
    ['Zoë', "'=1+1", "'007", "'May 5"]
    """
    lower = text.lower()
    is_date = lower.startswith(_MONTHS) and any(map(str.isdigit, text))
    is_plain = text[:1].isalpha() and not is_date and lower.strip() not in ("true", "false")
    return text if is_plain or not text else f"'{text}"


def _plain(values: NDArray[Any]) -> NDArray[Any]:
    """NumPy would have to pickle Python's strings."""
    return values.astype(str) if values.dtype == object else values


def _arrow_column(values: NDArray[Any], spell: Callable[[str], str] = str) -> Any:
    import pyarrow as pa  # here, since it is slow to import

    if values.dtype.kind not in "OU":
        return pa.array(values, from_pandas=True)  # which makes NaN a missing value
    distinct, places = np.unique(_plain(values), return_inverse=True)
    # A name taken from a file's may hold bytes that are not text.
    texts = [spell(text.encode(errors="backslashreplace").decode()) for text in distinct.tolist()]
    return pa.array(texts, pa.string()).take(places)


def _write_csv(path: PathLike, columns: Columns, units: dict[str, str]) -> None:
    """The name comes first and is quoted, so it stays whole where cells are split at semicolons."""
    import pyarrow as pa
    from pyarrow import csv

    headings = [f"{name} [{units[name]}]" if units.get(name) else name for name in columns]
    arrays = [_arrow_column(values, spreadsheet_text) for values in columns.values()]
    texts = (text for a in arrays if a.type == pa.string() for text in a.unique().to_pylist())
    with replacing(path) as temporary, temporary.open("wb") as file:
        if not all(map(str.isascii, texts)):
            file.write("\ufeff".encode())  # or Excel takes the file to be in a local code page
        csv.write_csv(pa.table(arrays, names=headings), file)


def _write_parquet(path: PathLike, columns: Columns, units: dict[str, str]) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    arrays = [_arrow_column(values) for values in columns.values()]
    fields = [
        pa.field(name, array.type, metadata={"unit": units.get(name, "")})
        for name, array in zip(columns, arrays, strict=True)
    ]
    schema = pa.schema(fields, metadata={"hairpin.telemetry.format": str(FORMAT)})
    with replacing(path) as temporary, temporary.open("wb") as file:
        parquet.write_table(pa.table(arrays, schema=schema), file, compression="zstd")


def _write_npz(path: PathLike, columns: Columns, units: dict[str, str]) -> None:
    arrays: dict[str, Any] = {name: _plain(values) for name, values in columns.items()}
    arrays["units"] = np.array([(name, units.get(name, "")) for name in columns])
    with replacing(path) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, format=FORMAT, **arrays)
