"""Compiles large entries in processes of their own, which leave the result in the cache.

Numba compiles one function at a time, so this is the only way to use more cores. It also keeps
Ctrl-C working, which a long call into LLVM would hold up. If a helper fails, freezes or takes too
long, the cache is simply still empty, and the caller compiles the entry itself.
"""

import atexit
import gc
import importlib
import os
import pickle
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from hairpin.util.worker_process import WorkerProcess, poll_workers

_LONGEST_WAIT = 300.0  # s: over ten times what the largest entry takes on a slow computer

_helpers: dict[Path, WorkerProcess] = {}


def start_helper(result: Path, module: str, name: str, signature: Any) -> None:
    """Begin to compile an entry whose machine code will be kept at `result`."""
    # In a game that has been frozen into one program, `sys.executable` is the game.
    if result in _helpers or not Path(sys.executable or "").name.lower().startswith("python"):
        return
    with suppress(OSError):
        _helpers[result] = helper = WorkerProcess(quiet=True)
        helper.call(__name__, "_compile", module, name, pickle.dumps(signature).hex())


def wait_for_helper(result: Path) -> None:
    if helper := _helpers.get(result):
        deadline = time.monotonic() + _LONGEST_WAIT
        while not poll_workers([helper]) and time.monotonic() < deadline:
            pass
        _dismiss(result)


@atexit.register
def stop_helpers() -> None:
    for result in list(_helpers):
        _dismiss(result)


def _dismiss(result: Path) -> None:
    if helper := _helpers.pop(result, None):
        helper.stop()


def _compile(module: str, name: str, signature: str) -> None:
    gc.disable()
    function = getattr(importlib.import_module(module), name)
    function.compile(pickle.loads(bytes.fromhex(signature)))
    os._exit(0)  # freeing all that the compiler made would take a second
