"""A file that is only ever added to, and that leaves an older one alone until it has content."""

import os
import secrets
import weakref
from contextlib import suppress
from pathlib import Path

from hairpin.base.errors import InputError
from hairpin.base.files import PathLike, as_path


class GrowingFile:
    """What is written waits in memory until `flush`, which hands it to the system.

    It grows under a temporary name until `publish`. A failure raises OSError.
    """

    def __init__(self, path: PathLike) -> None:
        self._target = target = as_path(path).resolve()
        self._waiting: list[bytes] = []
        self._size = 0
        temporary = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.tmp")
        self._temporary: Path | None = temporary
        # Even if Ctrl-C comes before its maker has taken charge of it.
        self._tidy = weakref.finalize(self, _remove, temporary)
        try:
            if target.exists() and not target.is_file():
                raise InputError(f"{path}: can't be written: it is not an ordinary file")
            self._file = temporary.open("xb", buffering=0)
        except OSError as error:
            raise InputError(f"{path}: can't be written: {error.strerror}") from None

    @property
    def published(self) -> bool:
        return self._temporary is None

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
        """Take the place of any file that had this name."""
        if self._temporary:
            self.sync()
            self._file.close()  # Windows can't rename an open file
            if self._target.exists():
                self._temporary.chmod(self._target.stat().st_mode | 0o200)
            self._temporary.replace(self._target)
            self._temporary = None
            self._file = self._target.open("ab", buffering=0)

    def close(self) -> None:
        """If it was never published, nothing is left of it."""
        with suppress(OSError):
            self._file.close()
        self._tidy()


def _remove(temporary: Path) -> None:
    with suppress(OSError):
        temporary.unlink()
