"""`Spool`: room on disk for more bytes than should be held in memory."""

import mmap
import tempfile
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

IN_MEMORY = 16_000_000  # bytes, after which the rest go to disk


class Spool:
    """Its file is in `folder`, or else the system's, and goes however the process ends."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder, self._total = folder, 0
        self._file: IO[bytes] | None = None

    def keep(self, data: bytes) -> Callable[[], bytes]:
        """Return a function that gives the bytes back. A full disk raises OSError."""
        self._total += len(data)
        if self._total <= IN_MEMORY:
            return lambda: data
        if self._file is None:
            self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
            weakref.finalize(self, _close, self._file)
        start = self._file.tell()
        self._file.write(data)
        self._file.flush()
        return partial(self._read, start, start + len(data))

    def close(self) -> None:
        _close(self._file)

    def _read(self, start: int, end: int) -> bytes:
        assert self._file
        # Unlike a file, a map has no position for threads and forked processes to share.
        with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
            return mapped[start:end]


def _close(file: IO[bytes] | None) -> None:
    if file:
        with suppress(OSError):  # on a full disk, it tries again to write
            file.close()
