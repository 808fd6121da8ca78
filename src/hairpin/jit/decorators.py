"""The three ways in which a function is compiled.

- A `formula` is small, and is inlined into its callers so that their loops can vectorise.
- A `stage` is a loop or a large step. It is compiled once and called, which compiles faster.
- An `entry` is what Python calls, always with arguments of the same types. Its machine code, with
  all that it calls, is kept on disk, or comes from a prebuilt core.

Called from Python, a formula or a stage runs as the plain Python that it is. With
`NUMBA_DISABLE_JIT=1` so does an entry.

Compiled code allocates nothing, so it needs no reference counts. It uses no `fastmath` and no
maths library, only + - * / and sqrt, which give the same bits on every processor.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from hairpin.jit.backend import BACKEND

Function = TypeVar("Function", bound=Callable[..., Any])


def formula(function: Function) -> Function:
    """Compile a small function into each of its callers."""
    return cast(Function, BACKEND.formula(function))


def stage(function: Function) -> Function:
    """Compile a function on its own. Never pass it the same record twice."""
    return cast(Function, BACKEND.stage(function))


def entry(purpose: str, *, by_address: bool = False) -> Callable[[Function], Function]:
    """Compile a function when Python first needs it. The progress bar names its `purpose`.

    One that is only called `by_address`, or through a `Binding`, needs no code to unpack Python's
    arrays, which is slow to compile.
    """

    def decorate(function: Function) -> Function:
        return cast(Function, BACKEND.entry(function, purpose, by_address))

    return decorate


def compile_operator(symbol: Callable[..., Any], kind: type, method: Callable[..., Any]) -> None:
    """Let compiled code use an operator of a NamedTuple class, as Python does."""
    BACKEND.operator(symbol, kind, method)


def intrinsic(name: str, in_python: Function, *options: object) -> Function:
    """A function for compiled code only: by `name` in `compiler/intrinsics.py`, and in Python."""
    return cast(Function, BACKEND.intrinsic(name, in_python, options))


def compile_soon(function: Any, *arguments: object) -> None:
    """Have a large entry compiled on another core, if need be, for arguments of these types."""
    BACKEND.compile_soon(function, arguments)
