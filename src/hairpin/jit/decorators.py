"""The three ways in which a function is compiled.

- A `formula` is small, and is inlined into its callers so that their loops can vectorise.
- A `stage` is a loop or a large step. It is compiled once and called, which compiles faster.
- An `entry` is what Python calls. Its machine code, with all that it calls, is kept on disk.

Called from Python, a formula or a stage runs as the plain Python that it is. With
`NUMBA_DISABLE_JIT=1` so does an entry.

Compiled code allocates nothing, so it needs no reference counts. It uses no `fastmath` and no
maths library, only + - * / and sqrt, which give the same bits on every processor.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numba.extending
import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from hairpin.jit.cache import CompileCache
from hairpin.jit.interpreted import interpret, with_numpy_sqrt
from hairpin.jit.pipeline import EntryCompiler, FormulaCompiler, StageCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True, "_nrt": False}
INTERPRETED = bool(numba.config.DISABLE_JIT)
_array_types: dict[tuple[object, ...], Any] = {}


def _callable_when_compiled(function: Function, **options: Any) -> Function:
    if INTERPRETED:
        return cast(Function, with_numpy_sqrt(function))
    dispatcher = numba.njit(function, no_cpython_wrapper=True, **OPTIONS, **options)
    vars(function).update(dispatcher=dispatcher, _numba_type_=numba.types.Dispatcher(dispatcher))
    return function


def formula(function: Function) -> Function:
    """Compile a small function into each of its callers."""
    return _callable_when_compiled(function, forceinline=True, pipeline_class=FormulaCompiler)


def stage(function: Function) -> Function:
    """Compile a function on its own. Never pass it the same record twice."""
    return _callable_when_compiled(function, forceinline=False, pipeline_class=StageCompiler)


class _CalledByAddress:
    """An entry's dispatcher, for all but calling it, which would crash."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def __getattr__(self, name: str) -> Any:
        return getattr(self._dispatcher, name)


def entry(purpose: str, *, by_address: bool = False) -> Callable[[Function], Function]:
    """Compile a function when Python first needs it. The progress bar names its `purpose`.

    One that is only called `by_address`, or through a `Binding`, needs no code to unpack Python's
    arrays, which is slow to compile.
    """

    def decorate(function: Function) -> Function:
        if INTERPRETED:
            return cast(Function, interpret(function))
        dispatcher = numba.njit(
            function,
            nogil=True,
            pipeline_class=EntryCompiler,
            no_cpython_wrapper=by_address,
            **OPTIONS,
        )
        dispatcher._cache = cache = CompileCache(function, purpose)
        compile_or_load = dispatcher.compile

        def compile_with_progress(signature: Any) -> Any:
            with global_compiler_lock, cache.progress:
                return compile_or_load(signature)

        dispatcher.compile = compile_with_progress
        return cast(Function, _CalledByAddress(dispatcher) if by_address else dispatcher)

    return decorate


def compile_operator(symbol: Callable[..., Any], kind: type, method: Callable[..., Any]) -> None:
    """Let compiled code use an operator of a NamedTuple class, as Python does."""

    def choose(*operands: Any) -> Callable[..., Any] | None:
        return method if getattr(operands[0], "instance_class", None) is kind else None

    options = OPTIONS | {"forceinline": True}
    numba.extending.overload(symbol, jit_options=options, strict=False)(choose)


def intrinsic(declare: Callable[..., Any], in_python: Function) -> Function:
    """A function for compiled code only, written as LLVM's instructions and again in Python."""
    return in_python if INTERPRETED else cast(Function, numba.extending.intrinsic(declare))


def signature_of(arguments: tuple[object, ...]) -> tuple[Any, ...]:
    """Their types, as Numba sees them."""
    return tuple(map(type_of, arguments))


def type_of(value: object) -> Any:
    """`numba.typeof`, but quicker: that takes a millisecond over each array of a large record."""
    if isinstance(value, tuple):
        return numba.types.BaseTuple.from_types(signature_of(value), type(value))
    if not isinstance(value, np.ndarray):
        return numba.typeof(value)
    key = value.dtype, value.dtype.isalignedstruct, value.ndim, value.flags.num
    if key not in _array_types:
        _array_types[key] = numba.typeof(value)
    return _array_types[key]


def compile_soon(function: Any, *arguments: object) -> None:
    """Have a large entry compiled on another core, if need be, for arguments of these types."""
    signature = signature_of(arguments)
    if not INTERPRETED and signature not in function.overloads:
        function._cache.fill_soon(signature, function.targetctx)
