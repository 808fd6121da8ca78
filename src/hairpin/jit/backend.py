"""Chooses what runs the entries, once for each process.

| Back end | Chosen when |
| --- | --- |
| `interpreted.py` | `NUMBA_DISABLE_JIT=1` |
| `prebuilt.py` | There is a library that matches the sources, and Numba is given no options |
| `compiler/backend.py` | Otherwise |
"""

import os
from collections.abc import Callable
from typing import Any, Protocol

from hairpin.jit.words import Kept

Code = Callable[..., Any]
_COMPILER_OPTIONS = "NUMBA_BOUNDSCHECK", "NUMBA_CPU_NAME", "NUMBA_OPT"


class Backend(Protocol):
    """`decorators.py`, `binding.py` and `linking.py` say what each of these does."""

    name: str

    def formula(self, function: Code) -> Code: ...
    def stage(self, function: Code) -> Code: ...
    def entry(self, function: Code, purpose: str, by_address: bool) -> Code: ...
    def intrinsic(self, name: str, in_python: Code, options: tuple[Any, ...]) -> Code: ...
    def operator(self, symbol: Code, kind: type, method: Code) -> None: ...
    def compile_soon(self, entry: Any, arguments: tuple[Any, ...]) -> None: ...
    def specialise(self, entry: Any, arguments: tuple[Any, ...]) -> Code: ...
    def address_of(self, entry: Any, arguments: tuple[Any, ...]) -> int: ...
    def bind(self, entry: Any, first: Kept, rest: tuple[Any, ...]) -> Code: ...


def _is_set(name: str) -> bool:
    return os.environ.get(name, "") not in ("", "0")


def _choose() -> Backend:
    if _is_set("NUMBA_DISABLE_JIT"):
        from hairpin.jit.interpreted import Interpreter

        return Interpreter()
    from hairpin.jit.prebuilt import load_prebuilt

    if prebuilt := load_prebuilt(unless_compiling=any(map(_is_set, _COMPILER_OPTIONS))):
        return prebuilt
    from hairpin.jit.compiler.backend import Compiler

    return Compiler()


BACKEND = _choose()
