"""Keeps compiled code on disk, in the user's cache folder or in `$HAIRPIN_CACHE`.

Numba's own cache looks only at the file that holds a function, so it goes stale when something
that the function calls is edited. This one is keyed on that file and on every module of the
package that it imports, however indirectly. Each result is one file with a checksum, written
atomically, so processes can share the folder, and a damaged file is just compiled again.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from hairpin.jit.progress import compiling, warn_once
from hairpin.jit.sources import digest_with_imports
from hairpin.jit.workers import start_helper, wait_for_helper
from hairpin.util.errors import InputError
from hairpin.util.files.read_write import write_file
from hairpin.util.files.user_folders import cache_folder

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_VERSIONS_KEPT = 60  # of each function: it may have ten forms, in each of a few installations


class CompileCache(NullCache):  # type: ignore[misc]
    """The cache of one entry point, in the form that a Numba dispatcher expects."""

    is_on = True  # but not while a core is built, which must see each function compiled

    def __init__(self, function: Callable[..., Any], purpose: str) -> None:
        self._home = function.__module__, function.__name__
        self._name = ".".join(self._home)
        self._purpose = purpose
        self.progress = ExitStack()  # open from a miss until the entry is ready
        # Read now: by the first call, the files may no longer be what was imported.
        self._sources = digest_with_imports([Path(function.__code__.co_filename)])

    def fill_soon(self, signature: Any, context: Any) -> None:
        """Have another process compile it, unless it is here already or couldn't be kept."""
        path = self._path(signature, context)
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            if self.is_on and not path.exists() and os.access(path.parent, os.W_OK):
                start_helper(path, *self._home, signature)

    def load_overload(self, signature: Any, context: Any) -> Any:
        if not self.is_on:
            return None
        path = self._path(signature, context)
        if (payload := _read_checked(path)) is None:
            self.progress.enter_context(compiling(self._purpose))
        wait_for_helper(path)
        payload = payload or _read_checked(path)
        return payload and CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, result: Any) -> None:
        path = self._path(signature, result.target_context)
        payload = dumps(result._reduce())
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_file(path, hashlib.sha256(payload).digest() + payload)
        except (OSError, InputError):
            warn_once(
                f"hairpin: can't write to {path.parent}, so the next run must compile again. "
                "Set HAIRPIN_CACHE to a folder that can be written."
            )
        with suppress(OSError):  # another process may be tidying too
            versions = sorted(path.parent.glob(f"{self._name}-*"), key=os.path.getmtime)
            for old in versions[:-_VERSIONS_KEPT]:
                old.unlink()

    def _path(self, signature: Any, context: Any) -> Path:
        tools = sys.version, numba.__version__, numba.config.BOUNDSCHECK, numba.config.OPT
        key = repr((self._sources, str(signature), context.codegen().magic_tuple(), tools))
        digest = hashlib.sha256(key.encode()).hexdigest()[:24]
        return cache_folder() / "compiled" / f"{self._name}-{digest}"


def _read_checked(path: Path) -> bytes | None:
    with suppress(OSError):
        stored = path.read_bytes()
        checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if hashlib.sha256(payload).digest() == checksum:
            return payload
    return None
