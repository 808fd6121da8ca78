"""Noticing that a text file has been saved."""

import time

from hairpin.util.errors import InputError
from hairpin.util.files.read_write import PathLike, as_path, read_text

_INTERVAL = 0.1  # s between looks


class Watch:
    """Compares the text itself, since a file's time and size can stay the same through a save.

    An editor may empty the file before it writes, or rename another over it. So a change counts
    only once two looks in a row have found the same.
    """

    def __init__(self, path: PathLike, max_bytes: int) -> None:
        self.path, self._max_bytes = as_path(path).absolute(), max_bytes
        self._next_look = 0.0
        self.catch_up()

    def catch_up(self) -> None:
        """Take the file as it now stands to be no news."""
        self._known = self._last = self._look()

    def saved(self, now: float | None = None) -> bool:
        """True once for each change. It is cheap to ask at every frame."""
        now = time.monotonic() if now is None else now
        if now < self._next_look:
            return False
        self._next_look = now + _INTERVAL
        before, self._last = self._last, self._look()
        if self._last != before or self._last == self._known:
            return False
        self._known = self._last
        return True

    def _look(self) -> str | None:
        try:
            return read_text(self.path, max_bytes=self._max_bytes)
        except InputError:
            return None
