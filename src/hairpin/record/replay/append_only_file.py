"""A replay's file, which is only added to, and leaves an older one alone until it has content."""

import errno
import os
import re
from contextlib import suppress

from hairpin.util.errors import InputError
from hairpin.util.files.outputs import Kind, check_kind, matching
from hairpin.util.files.read_write import PathLike, Temporary, explaining_failure, real_path

LABEL = "hairpin.replay"  # the name of its MCAP metadata
REPLAY = Kind("a replay", matching(rb"\x89MCAP.{,300}" + re.escape(LABEL).encode()))


class AppendOnlyFile:
    """What is written waits in memory until `flush`, which hands it to the system.

    It grows under a temporary name until `publish`. A failure raises OSError.
    """

    def __init__(self, path: PathLike) -> None:
        check_kind(path, REPLAY, "recording")
        self._target = real_path(path)
        self._waiting: list[bytes] = []
        self._size = 0
        self.published = False
        with explaining_failure(path):
            self._temporary = Temporary(self._target)
            try:
                self._file = self._temporary.path.open("xb", buffering=0)
            except OSError:
                self._temporary.close()
                raise

    def write(self, data: bytes) -> None:
        self._waiting.append(data)
        self._size += len(data)

    def tell(self) -> int:
        return self._size

    def flush(self) -> None:
        data, self._waiting = memoryview(b"".join(self._waiting)), []
        while data:
            data = data[self._file.write(data) :]

    def sync(self) -> None:
        self.flush()
        os.fsync(self._file.fileno())

    def publish(self) -> None:
        """Take the place of any replay that had this name."""
        if not self.published:
            self.sync()
            try:
                check_kind(self._target, REPLAY)
            except InputError:
                raise OSError(errno.EEXIST, "another file has taken its name") from None
            self._file.close()  # Windows can't rename an open file
            if self._target.exists():
                self._temporary.path.chmod(self._target.stat().st_mode | 0o200)
            self._temporary.path.replace(self._target)
            self.published = True
            self._temporary.close()
            self._file = self._target.open("ab", buffering=0)

    def close(self) -> None:
        """If it was never published, nothing is left of it."""
        with suppress(OSError):
            self._file.close()
        self._temporary.close()
