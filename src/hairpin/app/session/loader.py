"""`Loader`: makes races on another thread, so that the window lives through a first compile."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import get_ident
from typing import Any, TypeVar

from hairpin.jit.progress import cancelling, misses, share_done
from hairpin.jit.workers import stop_helpers

Result = TypeVar("Result")


class Loader:
    """Does one job at a time. Close it, or the program waits for the job to end."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, "hairpin-loader", self._note_thread)
        self._thread: int | None = None
        self._began, self._misses = time.monotonic(), len(misses)
        self._last: Future[Any] | None = None

    @property
    def progress(self) -> float | None:
        """From 0 towards 1, or None if the present jobs have had to compile nothing."""
        waited = time.monotonic() - self._began
        return share_done(waited) if len(misses) > self._misses else None

    def start(self, job: Callable[[], Result]) -> Future[Result]:
        self.reset_progress()
        self._last = self._pool.submit(job)
        return self._last

    def reset_progress(self) -> None:
        """Measure from now, unless a job is under way. Another thread's compiling counts too."""
        if self._last is None or self._last.done():
            self._began, self._misses = time.monotonic(), len(misses)

    def close(self) -> None:
        """Give up at the next function to be compiled. Whatever is whole stays in the cache."""
        with cancelling(self._thread):
            stop_helpers()
            interrupted = isinstance(sys.exception(), KeyboardInterrupt)
            self._pool.shutdown(wait=not interrupted, cancel_futures=True)

    def _note_thread(self) -> None:
        self._thread = get_ident()
