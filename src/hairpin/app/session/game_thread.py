"""`GameThread`: runs a game's frames, so that the window lives through a slow or endless one."""

import ctypes
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from hairpin.jit.progress import cancelling
from hairpin.jit.workers import stop_helpers

Result = TypeVar("Result")

_GRACE, _AFTER_INTERRUPT = 0.2, 5.0  # s that closing waits: before it interrupts, and after


class GameThread:
    """Does one job at a time. With `threaded` off, `start` does the job before it returns."""

    def __init__(self, *, threaded: bool) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._last: Future[Any] | None = None
        # A daemon, since a game that is blocked in a system call can't be interrupted.
        self._thread = Thread(target=self._work, name="hairpin-game", daemon=True)
        if threaded:
            self._thread.start()

    def start(self, job: Callable[[], Result]) -> Future[Result]:
        future = self._last = Future[Result]()
        if self._thread.is_alive():
            self._jobs.put((job, future))
        else:
            future.set_result(job())
        return future

    def close(self, last_job: Callable[[], None]) -> None:
        """Interrupt the job that is running, if any, and then do `last_job`."""
        if self._last is None or _ends(self._last, _GRACE) or self._interrupt(self._last):
            self.start(last_job).result()
        else:
            last_job()
        self._jobs.put(None)

    def _interrupt(self, job: Future[Any]) -> bool:
        """As Ctrl-C would. The compiler is first left to stop where that is safe."""
        with cancelling(self._thread.ident):
            stop_helpers()
            if not _ends(job, _GRACE):
                thread = ctypes.c_ulong(self._thread.ident or 0)
                error = ctypes.py_object(KeyboardInterrupt)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)
            return _ends(job, _AFTER_INTERRUPT)

    def _work(self) -> None:
        while True:
            with suppress(KeyboardInterrupt):  # it was meant for a job that has just ended
                if (work := self._jobs.get()) is None:
                    return
                job, future = work
                try:
                    future.set_result(job())
                except BaseException as error:
                    future.set_exception(error)


def _ends(job: Future[Any], seconds: float) -> bool:
    return bool(wait([job], seconds).done)
