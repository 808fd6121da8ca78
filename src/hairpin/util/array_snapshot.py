"""Named arrays as bytes, and the checks that make them safe to restore."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hairpin.util.errors import InputError, brief

Arrays: TypeAlias = dict[str, NDArray[Any]]

_FORMAT = 1
_LARGEST = 1e15


@dataclass(frozen=True, eq=False, repr=False)
class TimingSnapshot:
    """Made by `timing.snapshot()`. Its bytes suit rewinding and networks, but not keeping."""

    arrays: Arrays

    def to_bytes(self) -> bytes:
        """The same as `bytes(snapshot)`."""
        return write_arrays(self.arrays)

    __bytes__ = to_bytes

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read what `to_bytes` gave."""
        return cls(read_arrays(data))

    def __repr__(self) -> str:
        return f"<TimingSnapshot: {len(self.arrays.get('cars', ()))} cars>"


def write_arrays(arrays: Mapping[str, Any]) -> bytes:
    """NumPy's own archive, which has a checksum for each array."""
    file = io.BytesIO()
    np.savez(file, format=_FORMAT, **arrays)
    return file.getvalue()


def read_arrays(data: object) -> Arrays:
    if not isinstance(data, bytes | bytearray | memoryview):
        raise InputError(f"expected a snapshot of this kind, or its bytes, not {brief(data)}")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # Nothing is compressed, so nothing can take more memory than the bytes did.
            if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.infolist()):
                raise ValueError
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
            }
        version = arrays.pop("format").item()
    except (
        zipfile.BadZipFile,
        zlib.error,
        KeyError,
        ValueError,
        EOFError,
        MemoryError,
        RuntimeError,
    ):
        raise InputError("these bytes are not a snapshot, or are cut short or damaged") from None
    if version != _FORMAT:
        raise InputError(
            f"this snapshot has format {brief(version)}, and this hairpin reads {_FORMAT}"
        )
    return arrays


def check_like(saved: Arrays, name: str, live: NDArray[Any], any_length: int | None = None) -> None:
    """Make sure that a saved array can replace a live one. One axis may have `any_length`."""
    array = saved.get(name)

    def form(one: NDArray[Any]) -> tuple[Any, ...]:
        return one.dtype, [size if axis != any_length else 0 for axis, size in enumerate(one.shape)]

    if array is None or form(array) != form(live):
        raise InputError(f"this snapshot is of another race, or another release: its {name} differ")
    for values in [array[field] for field in array.dtype.names] if array.dtype.names else [array]:
        if not ((values >= -_LARGEST) & (values <= _LARGEST)).all():
            raise InputError(f"this snapshot's {name} hold a number that is out of range")


def as_text(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode(), np.uint8)


def from_text(saved: Arrays, name: str) -> str:
    return saved[name].tobytes().decode(errors="replace") if name in saved else ""
