"""Shows that a first run is compiling: one progress bar on a terminal, or else one logged line."""

import logging
import math
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

_FIRST_RUN = 25.0  # s: about how long it takes. It paces the bar, and no more
_BAR_WIDTH = 20

# With logging left unconfigured, Python prints a warning's text to standard error.
_log = logging.getLogger("hairpin")
misses: list[str] = []  # the entries that this process has had to wait for
_waits: list[float] = []  # s for which the bar was shown, for each of them
_cancelled: list[int | None] = []  # threads


@cache
def warn_once(message: str) -> None:
    _log.warning("%s", message)


def share_done(seconds: float) -> float:
    """From 0 towards 1, after this much compiling. How much is left can't be known."""
    return math.tanh(seconds / _FIRST_RUN)


@contextmanager
def compiling(purpose: str) -> Iterator[None]:
    """Show the bar while an entry is compiled. For the next entry it goes on where it left off."""
    misses.append(purpose)
    if _log.hasHandlers() or not _log.isEnabledFor(logging.WARNING) or not _is_terminal():
        warn_once("hairpin: compiling for this machine (first run only)...")
        yield
        return
    done = threading.Event()
    drawing = threading.Thread(target=_draw_until, args=(done, purpose), daemon=True)
    drawing.start()
    try:
        yield
    finally:
        done.set()
        drawing.join()


def _is_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def _draw_until(done: threading.Event, purpose: str) -> None:
    line, start = "", time.monotonic()
    while not done.wait(0.1):
        filled = int(_BAR_WIDTH * share_done(sum(_waits) + time.monotonic() - start))
        line = f"First run [{'#' * filled:{_BAR_WIDTH}}] compiling {purpose}"
        print(f"\r{line}", end="", file=sys.stderr, flush=True)
    _waits.append(time.monotonic() - start)
    print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)


class Cancelled(BaseException):
    """Not an `Exception`, which the compiler would take for a fault in the code and report."""


@contextmanager
def cancelling(thread: int | None) -> Iterator[None]:
    """Meanwhile, that thread raises `Cancelled` at the next function that it would compile."""
    _cancelled.append(thread)
    try:
        yield
    finally:
        _cancelled.remove(thread)


def stop_if_cancelled() -> None:
    if threading.get_ident() in _cancelled:
        raise Cancelled
