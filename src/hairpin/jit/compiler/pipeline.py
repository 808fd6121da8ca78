"""The passes that turn a Python function into machine code: those of Numba's that we need.

Our compiled code has no closures, generators, exceptions or reference counts, so two thirds of
Numba's passes would find nothing to do, and take seconds to find it.
"""

import gc
from collections.abc import Callable
from typing import Any

import numba
from numba.core import typed_passes, untyped_passes
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.lowering import Lower

from hairpin.jit.compiler.libraries import InnerLibrary, Library
from hairpin.jit.compiler.lowering import ShortLowering
from hairpin.jit.progress import stop_if_cancelled


class _Remembering:
    """A typing context that works out the type of each kind of call only once."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, named: Any) -> Any:
        key = function, tuple(arguments), tuple(dict(named).items())
        if _signatures.get(key) is None:
            _signatures[key] = self._context.resolve_function_type(function, arguments, named)
        return _signatures[key]


_signatures: dict[tuple[Any, ...], Any] = {}


@register_pass(mutates_CFG=True, analysis_only=False)
class _Inference(typed_passes.NopythonTypeInference):  # type: ignore[misc]
    _name = "hairpin_inference"

    def run_pass(self, state: Any) -> Any:
        context, state.typingctx = state.typingctx, _Remembering(state.typingctx)
        try:
            return super().run_pass(state)
        finally:
            state.typingctx = context


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "hairpin_lowering"
    lowering_class = Lower if numba.config.BOUNDSCHECK else ShortLowering


class _Passes(PassManager):  # type: ignore[misc]
    def _runPass(self, index: int, each: Any, state: Any) -> None:  # noqa: N802
        each.run_pass(state)  # Numba's own would first print every record's type, for its events


class _LeanCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        stop_if_cancelled()
        passes = _Passes("nopython")
        for each in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.ReconstructSSA,
            _Inference,
            typed_passes.PreLowerStripPhis,
            typed_passes.AnnotateTypes,
            _Lowering,
            typed_passes.NoPythonBackend,
        ):
            passes.add_pass(each, each.name())
        passes.finalize()
        return [passes]


class EntryCompiler(_LeanCompiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = Library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        collecting = gc.isenabled()
        gc.disable()  # it would search the compiler's millions of objects again and again
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


class FormulaCompiler(_LeanCompiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        context = self.state.targetctx
        self.state.flags.no_compile = True
        self.state.library = InnerLibrary(context.codegen(), function.__qualname__)
        self.state.library.has_lane_loop = "lanes" in function.__code__.co_names
        result = super().compile_extra(function)
        handle = object().__sizeof__  # never called: Numba wants a distinct built-in as its key
        context.insert_user_function(handle, result.fndesc, [result.library])
        return result._replace(entry_point=handle)


class StageCompiler(FormulaCompiler):
    """Gives a function two properties for which Numba has no option."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        # No two record arguments overlap, so that loops over them need no check at run time.
        self.state.flags.noalias = True
        result = super().compile_extra(function)
        # It stays a function of its own, which a profiler can name and a test can inspect.
        result.library.get_function(result.fndesc.mangled_name).add_function_attribute("noinline")
        return result
