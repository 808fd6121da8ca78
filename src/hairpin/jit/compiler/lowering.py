"""Writes LLVM's instructions for the commonest expressions directly.

Numba's own way is general: it makes some sixty instructions of `wheel.spin[i]`, for LLVM to boil
down to two. Writing, parsing and boiling those took a third of the first run. Whatever has no short
cut here is left to Numba, and so is everything when bounds are checked, so a test can compare them.
"""

import operator
from functools import cache
from typing import Any

from llvmlite import ir as llvm
from numba.core import cgutils, ir, types
from numba.core.lowering import Lower

_ARITHMETIC = {
    operator.add: "fadd",
    operator.sub: "fsub",
    operator.mul: "fmul",
    operator.truediv: "fdiv",
}
_CHOOSES_IF = {min: "<", max: ">"}
_INDEX = llvm.IntType(64)


@cache
def _resolve(typing: Any, op: Any, operands: tuple[Any, ...]) -> tuple[Any, Any]:
    function = typing.resolve_value_type(op)
    return function, function.get_call_type(typing, operands, {})


class ShortLowering(Lower):  # type: ignore[misc]
    def init(self) -> None:
        super().init()
        self._rows: dict[Any, Any] = {}  # where the arrays that are fields of records begin

    def lower_inst(self, inst: Any) -> None:
        if not isinstance(inst, ir.Assign):
            super().lower_inst(inst)
            return
        name = inst.target.name
        self.storevar(self.lower_assign(self.typeof(name), inst), name)

    def lower_expr(self, kind: Any, expr: Any) -> Any:
        if expr.op == "getattr":
            owner = self.typeof(expr.value.name)
            if isinstance(owner, types.Record) and isinstance(kind, types.NestedArray):
                return self._field_as_array(expr, owner, kind)
        return super().lower_expr(kind, expr)

    def lower_binop(self, kind: Any, expr: Any, op: Any) -> Any:
        signature = self.fndesc.calltypes[expr]
        if op is operator.pow:  # Numba makes a product of a whole power
            return super().lower_binop(kind, expr, op)
        operands = list(map(self._cast_var, (expr.lhs, expr.rhs), signature.args))
        if op in _ARITHMETIC and signature.args == (types.float64, types.float64):
            result = getattr(self.builder, _ARITHMETIC[op])(*operands)
        else:
            function, typed = _resolve(self.context.typing_context, op, signature.args)
            result = self.context.get_function(function, typed)(self.builder, operands)
        return self.context.cast(self.builder, result, signature.return_type, kind)

    def lower_getitem(self, kind: Any, expr: Any, array: Any, index: Any, signature: Any) -> Any:
        pointer = self._element(array, index)
        if pointer is None:
            return super().lower_getitem(kind, expr, array, index, signature)
        item = self.typeof(array.name).dtype
        value = self.context.unpack_value(self.builder, item, pointer)
        return self.context.cast(self.builder, value, item, kind)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> None:
        pointer = self._element(array, index)
        if pointer is None:
            super().lower_setitem(array, index, value, signature)
        else:
            item = self.typeof(array.name).dtype
            self.context.pack_value(self.builder, item, self._cast_var(value, item), pointer)

    def _lower_call_normal(self, function: Any, expr: Any, signature: Any) -> Any:
        choice = _CHOOSES_IF.get(getattr(function, "typing_key", None))  # type: ignore[arg-type]
        if choice and len(expr.args) == 2 and signature.return_type == types.float64:
            first, second = (self._cast_var(each, types.float64) for each in expr.args)
            is_better = self.builder.fcmp_ordered(choice, second, first)
            return self.builder.select(is_better, second, first)
        if isinstance(function, types.Dispatcher):
            arguments = self.fold_call_args(function, signature, expr.args, expr.vararg, expr.kws)
            return self._call(function, signature, arguments)
        return super()._lower_call_normal(function, expr, signature)

    def _call(self, function: Any, signature: Any, arguments: list[Any]) -> Any:
        """With no bounds checks a formula or stage can't fail, so its status is not looked at."""
        callee = function.dispatcher.overloads[signature.args]
        self.library.add_linking_library(callee.library)
        convention, described = self.context.call_conv, callee.fndesc
        declared = self.module.globals.get(described.mangled_name)
        declared = declared or self.context.declare_function(self.module, described)
        returned = convention.get_return_type(described.restype).pointee
        result = cgutils.alloca_once(self.builder, returned)
        flat = self.context.get_arg_packer(described.argtypes).as_arguments(self.builder, arguments)
        self.builder.call(declared, [result, declared.args[1].type(None), *flat])
        value = self.builder.load(result)
        return self.context.get_returned_value(self.builder, described.restype, value)

    def _field_as_array(self, expr: Any, owner: Any, kind: Any) -> Any:
        """All of such an array's description is constant, but for its address."""
        model, item = self.context.data_model_manager[kind], self.context.get_data_type(kind.dtype)
        record = self.loadvar(expr.value.name)
        start = cgutils.get_record_member(self.builder, record, owner.offset(expr.attr), item)
        layout = model.get_value_type()
        parts = [part(None) for part in layout.elements]
        known = {"nitems": kind.nitems, "itemsize": kind.dtype.bitwidth // 8}
        for name, value in (known | {"shape": kind.shape, "strides": kind.strides}).items():
            place = model.get_field_position(name)
            parts[place] = layout.elements[place](value)
        array = self.builder.insert_value(layout(parts), start, model.get_field_position("data"))
        self._rows[array] = start
        return array

    def _element(self, array: Any, index: Any) -> Any:
        """Where one element of a contiguous array lies, or None for any other kind of indexing."""
        kind, index_kind = self.typeof(array.name), self.typeof(index.name)
        several = isinstance(index_kind, types.containers.BaseTuple)
        kinds = tuple(index_kind) if several else (index_kind,)
        plain = isinstance(kind, types.Array) and kind.layout == "C" and kind.aligned
        if not plain or len(kinds) != kind.ndim:
            return None
        if not all(isinstance(each, types.Integer) for each in kinds):
            return None
        builder, model = self.builder, self.context.data_model_manager[kind]
        value, given = self.loadvar(array.name), self.loadvar(index.name)
        flat = None
        for axis, each in enumerate(kinds):
            if isinstance(kind, types.NestedArray):
                size = _INDEX(kind.shape[axis])
            else:
                size = builder.extract_value(value, [model.get_field_position("shape"), axis])
            step = self._step_along(
                builder.extract_value(given, axis) if several else given, each, size
            )
            flat = step if flat is None else builder.add(builder.mul(flat, size), step)
        return builder.gep(self._rows.get(value) or model.get(builder, value, "data"), [flat])

    def _step_along(self, index: Any, kind: Any, size: Any) -> Any:
        """A negative index counts from the end, as in Python."""
        if isinstance(kind, types.IntegerLiteral) and kind.literal_value >= 0:
            return _INDEX(kind.literal_value)
        index = self.context.cast(self.builder, index, kind, types.intp)
        if not kind.signed:
            return index
        is_negative = self.builder.icmp_signed("<", index, _INDEX(0))
        return self.builder.select(is_negative, self.builder.add(index, size), index)
