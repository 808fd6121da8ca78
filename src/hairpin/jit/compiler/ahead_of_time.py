"""Compiles the entries for other machines: to LLVM's bitcode, and from that to object files.

Each entry gets two symbols. `hp_code_NAME_VARIANT` is Numba's own function, which other entries
call by address. `hp_call_NAME_VARIANT` has one C signature for all, `int (const int64_t *words,
int64_t *result)`, with the arguments as `words.py` lays them out.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.np.numpy_support import as_dtype

from hairpin.jit.backend import BACKEND
from hairpin.jit.compiler.backend import Compiler
from hairpin.jit.compiler.cache import CompileCache
from hairpin.jit.prebuilt import ARRAY, BOOLEAN, FLOAT, INTEGER, entry_name, symbol_of, tuple_codes

_WORD = ir.IntType(64)
_LONGEST_NAME = 80
_MOST_PARAMETERS = 1000  # of a function, in a browser. An array takes seven or more.
_HOST_LINES = re.compile(r"^target (triple|datalayout).*$", re.MULTILINE)


class Processor(NamedTuple):
    """In LLVM's names. It is optimised as for the system `triple`, and serves any other."""

    triple: str
    name: str
    features: str = ""


class Recorder:
    """Keeps every function that this process compiles, before it is optimised for this machine."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        add = JITCodeLibrary.add_ir_module

        def keep(library: Any, module: Any) -> None:
            self._texts.append(str(module))
            add(library, module)

        JITCodeLibrary.add_ir_module = keep
        CompileCache.is_on = False

    def finish(self) -> tuple[bytes, dict[str, Any]]:
        """The bitcode of all the entries, and the types of each by its name."""
        assert isinstance(BACKEND, Compiler)
        entries = {entry_name(one): _only_form(one) for one in BACKEND.entries}
        whole = llvm.parse_assembly("")
        wrappers = [_wrapper(symbol_of(name), form) for name, form in entries.items()]
        for text in self._texts + wrappers:
            whole.link_in(_portable_module(text))
        for name, form in entries.items():
            _export_code(whole, form.fndesc.llvm_func_name, f"hp_code_{symbol_of(name)}")
        for value in _definitions(whole):
            if not value.name.startswith("hp_"):  # Numba's names spell out every field of a record
                value.name, value.linkage = value.name[:_LONGEST_NAME], "internal"
        host = llvm.Target.from_default_triple().create_target_machine()
        _run_passes(whole, host, "global_dead_code_eliminate")
        return whole.as_bitcode(), {name: _types(entries[name]) for name in sorted(entries)}


def _export_code(module: Any, name: str, symbol: str) -> None:
    """An entry that has too many parameters for WebAssembly can be called only with words."""
    code = module.get_function(name)
    if len(list(code.arguments)) <= _MOST_PARAMETERS:
        code.name = symbol
        code.add_function_attribute("noinline")
    else:
        code.add_function_attribute("alwaysinline")
        trap = "call void @llvm.trap() unreachable"
        text = f"declare void @llvm.trap() define void @{symbol}() {{ {trap} }}"
        module.link_in(llvm.parse_assembly(text))


def _only_form(entry: Any) -> Any:
    """An array that can't be written has a type of its own, but the same code."""
    forms = {str(_types(form)): form for form in entry.overloads.values()}
    if len(forms) != 1:
        raise RuntimeError(
            f"{entry_name(entry)} was called with {len(forms)} sets of types, and a prebuilt core "
            "needs exactly one: see pack/exercise.py"
        )
    return forms.popitem()[1]


def _types(form: Any) -> dict[str, Any]:
    arguments, result = form.signature.args, form.signature.return_type
    return {"arguments": [_codes(kind) for kind in arguments], "result": _codes(result)}


def _codes(kind: Any) -> list[int]:
    if isinstance(kind, types.BaseTuple):
        return tuple_codes([_codes(member) for member in kind])
    if isinstance(kind, types.Array):
        dtype = np.dtype(as_dtype(kind.dtype))
        return [ARRAY, kind.ndim, ord(dtype.kind), dtype.itemsize, ord(kind.layout)]
    if isinstance(kind, types.Integer):
        return [INTEGER]
    scalars = {types.float64: [FLOAT], types.boolean: [BOOLEAN], types.none: []}
    return scalars[kind]


def _wrapper(symbol: str, form: Any) -> str:
    signature, module = form.signature, ir.Module()
    kind = form.target_context.call_conv.get_function_type(signature.return_type, signature.args)
    inner = ir.Function(module, kind, form.fndesc.llvm_func_name)
    c_signature = ir.FunctionType(ir.IntType(32), [_WORD.as_pointer()] * 2)
    outer = ir.Function(module, c_signature, f"hp_call_{symbol}")
    (words, out), builder = outer.args, ir.IRBuilder(outer.append_basic_block())

    def word(array: Any, place: int, kind: Any) -> Any:
        """A narrower value is the word's first bytes, since every target is little-endian."""
        return builder.bitcast(builder.gep(array, [_WORD(place)]), kind.as_pointer())

    result, error = (builder.alloca(pointer.pointee) for pointer in kind.args[:2])
    arguments = [builder.load(word(words, n, each)) for n, each in enumerate(kind.args[2:])]
    status = builder.call(inner, [result, error, *arguments])
    if signature.return_type != types.none:
        for n, value in enumerate(_scalars(builder, builder.load(result))):
            builder.store(_WORD(0), word(out, n, _WORD))
            builder.store(value, word(out, n, value.type))
    builder.ret(status)
    return str(module)


def _scalars(builder: Any, value: Any) -> Iterator[Any]:
    if isinstance(value.type, ir.Aggregate):
        for place in range(len(value.type.elements)):
            yield from _scalars(builder, builder.extract_value(value, place))
    else:
        yield value


def _portable_module(text: str) -> Any:
    module = llvm.parse_assembly(_HOST_LINES.sub("", text).replace('@"sqrt"', '@"llvm.sqrt.f64"'))
    for function in module.functions:
        if not function.is_declaration and function.linkage == llvm.Linkage.external:
            function.linkage = "weak_odr"  # several modules may each hold a copy
    return module


def _definitions(module: Any) -> list[Any]:
    return [one for one in (*module.functions, *module.global_variables) if not one.is_declaration]


def _for_machine(bitcode: bytes, processor: Processor, triple: str) -> tuple[Any, Any]:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(triple).create_target_machine(
        processor.name, processor.features, opt=3, reloc="pic", codemodel="small"
    )
    module = llvm.parse_bitcode(bitcode)
    module.triple, module.data_layout = triple, str(machine.target_data)
    return module, machine


def _pass_builder(machine: Any) -> Any:
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.slp_vectorization = False  # as in Numba
    return llvm.create_pass_builder(machine, options)


def _run_passes(module: Any, machine: Any, *names: str) -> None:
    passes = llvm.create_new_module_pass_manager()
    for name in names:
        getattr(passes, f"add_{name}_pass")()
    passes.run(module, _pass_builder(machine))


def optimise(bitcode: bytes, processor: Processor, variant: str) -> bytes:
    """Inline and vectorise for one processor, and put the `variant` in the symbols' names."""
    module, machine = _for_machine(bitcode, processor, processor.triple)
    # Some loops over lanes vectorise only if their formulas are inlined before they are simplified.
    _run_passes(module, machine, "sroa", "simplify_cfg", "always_inliner", "sroa", "simplify_cfg")
    builder = _pass_builder(machine)
    builder.getModulePassManager().run(module, builder)
    for function in module.functions:
        if len(list(function.arguments)) > _MOST_PARAMETERS:
            raise RuntimeError(f"{function.name} takes too many arrays for WebAssembly")
    for value in _definitions(module):
        if value.name.startswith("hp_"):
            value.name, value.linkage = f"{value.name}_{variant}", "external"
            value.visibility = "hidden"
    return bytes(module.as_bitcode())


def emit_object(optimised: bytes, processor: Processor, triple: str) -> bytes:
    module, machine = _for_machine(optimised, processor, triple)
    return bytes(machine.emit_object(module))
