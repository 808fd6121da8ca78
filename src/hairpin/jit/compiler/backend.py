"""`Compiler`: the back end that has Numba compile each entry when it is first needed."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numba
import numba.extending
from numba.core.compiler_lock import global_compiler_lock

from hairpin.jit.compiler import intrinsics
from hairpin.jit.compiler.cache import CompileCache
from hairpin.jit.compiler.pipeline import EntryCompiler, FormulaCompiler, StageCompiler
from hairpin.jit.compiler.types import signature_of, type_of
from hairpin.jit.words import Kept

Code = Callable[..., Any]
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True, "_nrt": False}


class _CalledByAddress:
    """An entry's dispatcher, for all but calling it, which would crash."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def __getattr__(self, name: str) -> Any:
        return getattr(self._dispatcher, name)


def _callable_when_compiled(function: Code, **options: Any) -> Code:
    dispatcher = numba.njit(function, no_cpython_wrapper=True, **_OPTIONS, **options)
    vars(function).update(dispatcher=dispatcher, _numba_type_=numba.types.Dispatcher(dispatcher))
    return function


def _dispatcher(function: Code, purpose: str, by_address: bool) -> Any:
    dispatcher = numba.njit(
        function,
        nogil=True,
        pipeline_class=EntryCompiler,
        no_cpython_wrapper=by_address,
        **_OPTIONS,
    )
    dispatcher._cache = cache = CompileCache(function, purpose)
    compile_or_load = dispatcher.compile

    def compile_with_progress(signature: Any) -> Any:
        with global_compiler_lock, cache.progress:
            return compile_or_load(signature)

    dispatcher.compile = compile_with_progress
    return dispatcher


_call_with_kept = numba.extending.intrinsic(intrinsics.call_with_kept)


@partial(_dispatcher, purpose="the step's call", by_address=False)
def _call_kept(function: int, address: int, kept: Any, result: Any, rest: tuple[Any, ...]) -> Any:
    return _call_with_kept(function, address, kept, result, rest)


class Compiler:
    name = "numba"

    def __init__(self) -> None:
        self.entries: list[Any] = []  # the dispatcher of each

    def formula(self, function: Code) -> Code:
        return _callable_when_compiled(function, forceinline=True, pipeline_class=FormulaCompiler)

    def stage(self, function: Code) -> Code:
        return _callable_when_compiled(function, forceinline=False, pipeline_class=StageCompiler)

    def entry(self, function: Code, purpose: str, by_address: bool) -> Code:
        self.entries.append(dispatcher := _dispatcher(function, purpose, by_address))
        return cast(Code, _CalledByAddress(dispatcher) if by_address else dispatcher)

    def intrinsic(self, name: str, in_python: Code, options: tuple[Any, ...]) -> Code:
        declare = getattr(intrinsics, name)
        return cast(Code, numba.extending.intrinsic(declare(*options) if options else declare))

    def operator(self, symbol: Code, kind: type, method: Code) -> None:
        def choose(*operands: Any) -> Code | None:
            return method if getattr(operands[0], "instance_class", None) is kind else None

        options = _OPTIONS | {"forceinline": True}
        numba.extending.overload(symbol, jit_options=options, strict=False)(choose)

    def compile_soon(self, entry: Any, arguments: tuple[Any, ...]) -> None:
        if (signature := signature_of(arguments)) not in entry.overloads:
            entry._cache.fill_soon(signature, entry.targetctx)

    def specialise(self, entry: Any, arguments: tuple[Any, ...]) -> Code:
        return cast(Code, entry.compile(signature_of(arguments)))

    def address_of(self, entry: Any, arguments: tuple[Any, ...]) -> int:
        entry.compile(signature := signature_of(arguments))
        compiled = entry.overloads[signature]
        return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))

    def bind(self, entry: Any, first: Kept, rest: tuple[Any, ...]) -> Code:
        code, kept = self.address_of(entry, (*first.arguments, *rest)), type_of(first.arguments)
        result = entry.overloads[(*kept, *type_of(rest))].signature.return_type
        fixed = code, first.address, kept, result
        return partial(self.specialise(_call_kept, (*fixed, rest)), *fixed)
