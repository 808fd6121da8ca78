"""Keeps results that are slow to make on disk, as plain arrays behind a checksum.

A file's name is a digest of all that its result depends on, the source included, so it is never
stale. It is looked for in a read-only folder that came with the program, and then in the user's
cache. One that is missing or damaged is made again.
"""

import hashlib
import io
import os
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from hairpin.util.errors import InputError
from hairpin.util.files.read_write import explaining_failure, write_file
from hairpin.util.files.user_folders import cache_folder

_CHECKSUM_BYTES = 32


@dataclass
class ArrayCache:
    """Results of one kind. `name` is their folder, both in `shipped` and in the user's cache."""

    name: str
    source: str | None  # a digest of the code that makes them. With none, nothing is stored
    max_bytes: int  # of all in the user's cache: those unused for longest go first
    shipped: Path
    collected: Path | None = None  # a folder to be shipped, which gets a copy of each that is used

    def key(self, *inputs: object) -> str:
        """Names the result of these inputs: bytes, or plain values with an exact `repr`."""
        parts = (one if isinstance(one, bytes) else repr(one).encode() for one in inputs)
        digests = b"".join(hashlib.sha256(part).digest() for part in parts)
        return hashlib.sha256(str(self.source).encode() + digests).hexdigest()[:32]

    def path(self, key: str) -> Path:
        """Its file in the user's cache."""
        return cache_folder() / self.name / key

    def fetch(self, key: str) -> dict[str, Any] | None:
        """The arrays that are stored under a key, if they are whole."""
        if self.source is None:
            return None
        if (arrays := _read(self.shipped / self.name / key)) is None:
            if (arrays := _read(self.path(key))) is None:
                return None
            with suppress(OSError):
                os.utime(self.path(key))
        self.collect(key, arrays)
        return arrays

    def keep(self, key: str, arrays: Mapping[str, Any]) -> None:
        """Store them in the user's cache, if that can be written."""
        if self.source is None:
            return
        self.collect(key, arrays)
        path, content = self.path(key), _encode(key, arrays, compress=False)
        if len(content) <= self.max_bytes:
            with suppress(OSError, InputError):
                path.parent.mkdir(parents=True, exist_ok=True)
                write_file(path, content)
                _trim(path.parent, self.max_bytes)

    def collect(self, key: str, arrays: Mapping[str, Any]) -> None:
        """Add them to the folder that is being collected, if there is one."""
        if self.collected:
            path = self.collected / self.name / key
            with explaining_failure(path):
                path.parent.mkdir(parents=True, exist_ok=True)
            write_file(path, _encode(key, arrays, compress=True))


def _encode(key: str, arrays: Mapping[str, Any], compress: bool) -> bytes:
    buffer = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(buffer, **arrays)
    payload = buffer.getvalue()
    return _checksum(key, payload) + payload


def _read(path: Path) -> dict[str, Any] | None:
    with suppress(OSError, ValueError, EOFError, BadZipFile, zlib.error):
        content = path.read_bytes()
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum == _checksum(path.name, payload):
            with np.load(io.BytesIO(payload), allow_pickle=False) as arrays:
                return dict(arrays)
    return None


def _checksum(key: str, payload: bytes) -> bytes:
    return hashlib.sha256(key.encode() + payload).digest()


def _trim(folder: Path, max_bytes: int) -> None:
    total = 0
    for file in sorted(folder.iterdir(), key=os.path.getmtime, reverse=True):
        with suppress(OSError):  # another process may be trimming too
            total += file.stat().st_size
            if total > max_bytes:
                file.unlink()
