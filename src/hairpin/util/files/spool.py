"""`Spool`: room on disk for more bytes than should be held in memory."""

import mmap
import tempfile
import weakref
from array import array
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

IN_MEMORY = 8_000_000  # bytes, after which the rest go to disk


class Spool:
    """Its file is in `folder`, or else the system's, and goes however the process ends."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._first: list[bytes] = []
        self._ends = array("q", [0])  # of each item, as if they lay end to end
        self._file: IO[bytes] | None = None

    def append(self, data: bytes) -> int:
        """Return the item's number, for `read`. A full disk raises OSError."""
        self._ends.append(self._ends[-1] + len(data))
        if self._ends[-1] <= IN_MEMORY:
            self._first.append(data)
        else:
            if self._file is None:
                self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
                weakref.finalize(self, _close, self._file)
            self._file.write(data)
            self._file.flush()
        return len(self._ends) - 2

    def keep(self, data: bytes) -> Callable[[], bytes]:
        """Append an item, and return a function that reads it."""
        return partial(self.read, self.append(data))

    def read(self, number: int) -> bytes:
        if self._file is None or number < len(self._first):
            return self._first[number]
        start, end = (self._ends[n] - self._ends[len(self._first)] for n in (number, number + 1))
        # Unlike a file, a map has no position for threads and forked processes to share.
        with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
            return mapped[start:end]

    def close(self) -> None:
        _close(self._file)


def _close(file: IO[bytes] | None) -> None:
    if file:
        with suppress(OSError):  # on a full disk, it tries again to write
            file.close()
