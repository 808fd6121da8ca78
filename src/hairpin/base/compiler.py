"""The three ways in which a function is compiled.

- A `formula` is small, and is inlined into its callers so that their loops can vectorise.
- A `stage` is a loop or a large step. It is compiled once and called, which compiles faster.
- An `entry` is what Python calls. Its machine code, with all that it calls, is kept on disk.

Called from Python, a formula or a stage runs as the plain Python that it is.

Compiled code allocates nothing, so it needs no reference counts. It uses no `fastmath` and no
maths library, only + - * / and sqrt, which give the same bits on every processor.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from hairpin.base.compile_cache import CompileCache

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True, "_nrt": False}


class _SourceLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Holds a function as LLVM's source, for entries to take in and optimise."""

    has_lane_loop = False

    def _optimize_final_module(self) -> None:
        if self.has_lane_loop:  # such a loop vectorises only if it is optimised on its own first
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _InnerCompiler(Compiler):  # type: ignore[misc]
    """Makes no machine code. Numba would make some for each function with all that it calls, and
    so compile the innermost ones many times over, though only an entry's copy is ever run.
    """

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        context = self.state.targetctx
        self.state.flags.no_compile = True
        self.state.library = _SourceLibrary(context.codegen(), function.__qualname__)
        self.state.library.has_lane_loop = "lanes" in function.__code__.co_names
        result = super().compile_extra(function)
        handle = object().__sizeof__  # never called: Numba wants a distinct built-in as its key
        context.insert_user_function(handle, result.fndesc, [result.library])
        return result._replace(entry_point=handle)


class _StageCompiler(_InnerCompiler):
    """Gives a function two properties for which Numba has no option."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        # No two record arguments overlap, so that loops over them need no check at run time.
        self.state.flags.noalias = True
        result = super().compile_extra(function)
        # It stays a function of its own, which a profiler can name and a test can inspect.
        result.library.get_function(result.fndesc.mangled_name).add_function_attribute("noinline")
        return result


def _callable_when_compiled(function: Function, **options: Any) -> Function:
    dispatcher = numba.njit(function, no_cpython_wrapper=True, **OPTIONS, **options)
    vars(function).update(dispatcher=dispatcher, _numba_type_=numba.types.Dispatcher(dispatcher))
    return function


def formula(function: Function) -> Function:
    """Compile a small function into each of its callers."""
    return _callable_when_compiled(function, forceinline=True, pipeline_class=_InnerCompiler)


def stage(function: Function) -> Function:
    """Compile a function on its own. Never pass it the same record twice."""
    return _callable_when_compiled(function, forceinline=False, pipeline_class=_StageCompiler)


def entry(purpose: str) -> Callable[[Function], Function]:
    """Compile a function on its first call from Python, saying "compiling <purpose>" meanwhile."""

    def decorate(function: Function) -> Function:
        dispatcher = numba.njit(function, nogil=True, **OPTIONS)
        dispatcher._cache = CompileCache(function, purpose)
        return cast(Function, dispatcher)

    return decorate


def specialise(function: Function, *arguments: object) -> Function:
    """Return an entry's machine code for arguments of exactly these types.

    Calling that skips the look at each argument's type, which costs more than stepping one car.
    """
    signature = tuple(numba.typeof(argument) for argument in arguments)
    return cast(Function, cast(Any, function).compile(signature))
