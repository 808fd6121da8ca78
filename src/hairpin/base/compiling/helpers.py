"""Compiles large entries in processes of their own, which leave the result in the cache.

Numba compiles one function at a time, so this is the only way to use more cores. It also keeps
Ctrl-C working, which a long call into LLVM would hold up. If a helper fails for any reason, the
cache is simply still empty, and the caller compiles the entry itself.
"""

import atexit
import gc
import importlib
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

_PROGRAM = f"from {__name__} import _serve; _serve()"
_POLL = 0.1  # s: on Windows, Ctrl-C can't end a wait that has no limit

_helpers: dict[Path, "subprocess.Popen[bytes]"] = {}


def start_helper(result: Path, module: str, name: str, signature: Any) -> None:
    """Begin to compile an entry whose machine code will be kept at `result`."""
    # In a game that has been frozen into one program, `sys.executable` is the game.
    if result in _helpers or not Path(sys.executable or "").name.lower().startswith("python"):
        return
    with suppress(OSError):
        _helpers[result] = helper = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM],
            env=os.environ | {"PYTHONPATH": _search_path(), "OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        job = pickle.dumps((module, name, signature))
        threading.Thread(target=_send, args=(helper, job), daemon=True).start()


def wait_for_helper(result: Path) -> None:
    if helper := _helpers.get(result):
        while helper.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                helper.wait(_POLL)
        _dismiss(result)


@atexit.register
def stop_helpers() -> None:
    for result in list(_helpers):
        _dismiss(result)


def _dismiss(result: Path) -> None:
    if helper := _helpers.pop(result, None):
        helper.kill()
        helper.wait()
        with suppress(OSError):
            if helper.stdin:
                helper.stdin.close()


def _search_path() -> str:
    return os.pathsep.join(str(Path(folder).absolute()) for folder in sys.path)


def _send(helper: "subprocess.Popen[bytes]", job: bytes) -> None:
    """A job may not fit in the pipe until the helper is ready to read it."""
    with suppress(OSError, ValueError):
        if helper.stdin:
            helper.stdin.write(job)
            helper.stdin.flush()


def _serve() -> None:
    gc.disable()
    module, name, signature = pickle.load(sys.stdin.buffer)
    function = getattr(importlib.import_module(module), name)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    function.compile(signature)
    os._exit(0)  # freeing all that the compiler made would take a second


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
