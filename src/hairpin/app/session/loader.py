"""`Loader`: makes races on another thread, so that the window lives through a first compile."""

import math
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import get_ident
from typing import Any, TypeVar

from numba.core import event as numba_events

from hairpin.jit.cache import misses
from hairpin.jit.workers import stop_helpers

Result = TypeVar("Result")

_FIRST_RUN = 25.0  # s: about how long it takes. It paces the progress bar, and no more


class Loader(numba_events.Listener):  # type: ignore[misc]
    """Does one job at a time. Close it, or the program waits for the job to end."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, "hairpin-loader", self._note_thread)
        self._thread: int | None = None
        self._began, self._misses = time.monotonic(), len(misses)
        self._last: Future[Any] | None = None
        self._closed = False
        numba_events.register("numba:compile", self)

    @property
    def progress(self) -> float | None:
        """From 0 towards 1, or None if the present jobs have had to compile nothing."""
        waited = time.monotonic() - self._began
        return math.tanh(waited / _FIRST_RUN) if len(misses) > self._misses else None

    def start(self, job: Callable[[], Result]) -> Future[Result]:
        if self._last is None or self._last.done():
            self._began, self._misses = time.monotonic(), len(misses)
        self._last = self._pool.submit(job)
        return self._last

    def close(self) -> None:
        """Give up at the next function to be compiled. Whatever is whole stays in the cache."""
        if not self._closed:
            self._closed = True
            stop_helpers()
            interrupted = isinstance(sys.exception(), KeyboardInterrupt)
            self._pool.shutdown(wait=not interrupted, cancel_futures=True)
            numba_events.unregister("numba:compile", self)

    def on_start(self, event: object) -> None:
        if self._closed and get_ident() == self._thread:
            raise _Stop

    def on_end(self, event: object) -> None:
        """Numba asks for this too."""

    def _note_thread(self) -> None:
        self._thread = get_ident()


class _Stop(BaseException):
    """Not an `Exception`, which the compiler would take for a fault in the code and report."""
