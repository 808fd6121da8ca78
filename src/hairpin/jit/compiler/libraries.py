"""How LLVM links and optimises our functions: each of them once.

Numba would link, optimise and make machine code for each function with all that it calls, and so
compile the innermost ones many times over, though only an entry's copy is ever run.
"""

from typing import Any

from llvmlite.binding import create_new_module_pass_manager
from numba.core.codegen import JITCodeLibrary


class Library(JITCodeLibrary):  # type: ignore[misc]
    """Holds an entry, which takes in all that it calls."""

    def finalize(self) -> None:
        self._linking_libraries: list[Any] = _callers_first(self._linking_libraries)
        super().finalize()

    def _optimize_functions(self, module: Any) -> None:
        """Just put its variables in registers, so that there is less to copy into its callers."""
        module.data_layout = self._codegen._data_layout
        passes = create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())


class InnerLibrary(Library):
    """Holds a formula or a stage as LLVM's source, and a list of what it calls."""

    has_lane_loop = False
    unlinked: tuple[Any, ...] = ()

    def finalize(self) -> None:
        if self.has_lane_loop:  # such a loop vectorises only if it is optimised on its own first
            super().finalize()
        else:
            self.unlinked, self._finalized = tuple(self._linking_libraries), True

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _callers_first(called: list[Any]) -> list[Any]:
    """The linker takes a function only if one that it already holds calls it."""
    callees_first: dict[Any, None] = {}

    def visit(library: Any) -> None:
        if library not in callees_first:
            for callee in getattr(library, "unlinked", ()):
                visit(callee)
            callees_first[library] = None

    for library in called:
        visit(library)
    return list(reversed(callees_first))
