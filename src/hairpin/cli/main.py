"""The entry point. It imports next to nothing before it can deal with Ctrl-C.

Left to Python, a `KeyboardInterrupt` is printed and forgotten if it lands in a destructor or in a
callback from C, and an extension that is being imported turns it into some other error.
"""

import _thread
import atexit
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType

INTERRUPTED = 130  # the exit code
_REPEAT_AFTER = 0.05  # s
_WAIT_FOR_THREADS = 0.2  # s


def main(arguments: list[str] | None = None) -> None:
    """Run a command, and exit: with 2 for bad input, and with 130 after Ctrl-C.

    A program that gives `arguments` keeps its own handling of signals.
    """
    if arguments is None:
        with ending_on_ctrl_c():
            _run(None)
    else:
        _run(arguments)


def _run(arguments: list[str] | None) -> None:
    from hairpin.cli.app import run_command

    run_command(arguments)


@contextmanager
def ending_on_ctrl_c() -> Iterator[None]:
    """Ctrl-C ends the process promptly and quietly. The block's own clean-ups run to their end."""
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:  # as in a background job
        yield
        return
    handler = _Handler()
    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        handler.over = True
        if handler.pressed:
            _exit_soon()
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # there is nothing left to clean up


class _Handler:
    """Raises `KeyboardInterrupt` until one takes effect, but never during its clean-up."""

    def __init__(self) -> None:
        self.pressed = self.over = False

    def __call__(self, number: int, frame: FrameType | None) -> None:
        if self.over:
            return
        if not self.pressed:
            self.pressed = True
            sys.unraisablehook = lambda _: None
            sys.excepthook = lambda *_: None
            threading.Thread(target=self._repeat, daemon=True).start()
        if not _is_interrupt(sys.exception()):
            raise KeyboardInterrupt

    def _repeat(self) -> None:
        while not self.over:
            time.sleep(_REPEAT_AFTER)
            _thread.interrupt_main()


def _is_interrupt(error: BaseException | None) -> bool:
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None


def _exit_soon() -> None:
    """An ordinary exit closes a script's files, but it would wait for any work on other threads."""
    timer = threading.Timer(_WAIT_FOR_THREADS, _exit_now)
    timer.daemon = True
    timer.start()
    atexit.register(timer.cancel)  # which runs once those threads have ended
    sys.exit(INTERRUPTED)


def _exit_now() -> None:
    atexit._run_exitfuncs()  # noqa: SLF001  # a recorder that was left open finishes its replay
    with suppress(OSError, ValueError):
        sys.stdout.flush()
    os._exit(INTERRUPTED)
