"""Keeps results that are slow to make on disk, beside the compiled code.

A file's name is a digest of all that its result depends on, the source included, so it is never
stale. It holds plain arrays behind a checksum. One that is missing or damaged is made again.
"""

import hashlib
import io
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from hairpin.util.errors import InputError
from hairpin.util.files.read_write import write_file

_CHECKSUM_BYTES = 32


def digest_source(*patterns: str) -> bytes:
    """Call it on import: by the first use, the files may no longer be what was imported."""
    package = Path(__file__).parents[2]
    files = sorted(file for pattern in patterns for file in package.glob(pattern))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


def fetch_arrays(path: Path, names: Sequence[str]) -> list[Any] | None:
    """What is stored there, if it is whole."""
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile):
        content = path.read_bytes()
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum == _checksum(path, payload):
            with suppress(OSError):
                os.utime(path)
            with np.load(io.BytesIO(payload), allow_pickle=False) as arrays:
                return [arrays[name] for name in names]
    return None


def keep_arrays(path: Path, arrays: Mapping[str, Any], max_bytes: int) -> None:
    """Store them if the folder allows. Beyond `max_bytes` in it, those unused for longest go."""
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    payload = buffer.getvalue()
    if len(payload) + _CHECKSUM_BYTES > max_bytes:
        return
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, _checksum(path, payload) + payload)
        _trim(path.parent, max_bytes)


def _checksum(path: Path, payload: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + payload).digest()


def _trim(folder: Path, max_bytes: int) -> None:
    total = 0
    for file in sorted(folder.iterdir(), key=os.path.getmtime, reverse=True):
        with suppress(OSError):  # another process may be trimming too
            total += file.stat().st_size
            if total > max_bytes:
                file.unlink()
