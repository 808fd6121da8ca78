"""`TokenFile`: how a program that was killed in mid-race gets its car back when it is run again.

The token lies in the user's data folder, beside a lock that the system frees however the program
ends. So a second client of the same name, while the first still runs, is another player.
"""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from hairpin.util.errors import InputError
from hairpin.util.files.read_write import read_text, replacing
from hairpin.util.files.user_folders import data_folder

_HEADING = "hairpin token 1 "
_MOST_BYTES = 200
_STALE_AFTER = 7 * 86_400  # s


class TokenFile:
    """If the folder can't be used, nothing is kept, and all else works."""

    def __init__(self, invite: str, name: str) -> None:
        key = hashlib.sha256(ascii((invite, name)).encode()).hexdigest()[:32]
        self._file = data_folder() / "tokens" / key
        self._lock = FileLock(self._file.with_suffix(".lock"), blocking=False, thread_local=False)
        self.token = ""
        with suppress(OSError, InputError):  # a lock that is taken raises an OSError too
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.acquire()
            self._delete_stale()
            text = read_text(self._file, max_bytes=_MOST_BYTES)
            self.token = text.removeprefix(_HEADING) if text.startswith(_HEADING) else ""

    def keep(self, token: str) -> None:
        if token != self.token and self._lock.is_locked:
            self.token = token
            with suppress(OSError, InputError), replacing(self._file) as temporary:
                temporary.write_text(_HEADING + token, encoding="utf-8")

    def close(self, *, forget: bool) -> None:
        if self._lock.is_locked:
            self._lock.release()
            with suppress(OSError):
                Path(self._lock.lock_file).unlink(missing_ok=True)
                if forget:
                    self._file.unlink()

    def _delete_stale(self) -> None:
        """Delete what clients that never came back have left."""
        for path in self._file.parent.iterdir():
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > _STALE_AFTER:
                    path.unlink()
