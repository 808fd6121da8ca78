"""What Python has no words for, as LLVM's instructions: calls by address, atomics and prefetch.

Each function is given the types of a call, and returns its signature and what writes its code.
"""

from functools import partial
from typing import Any

import numba
from llvmlite import ir

from hairpin.jit.compiler.types import type_of

_WORD = ir.IntType(64)


def _members(builder: Any, value: Any, kind: Any) -> list[Any]:
    return [builder.extract_value(value, place) for place in range(len(kind))]


def _load_words(context: Any, builder: Any, address: Any, kinds: Any) -> list[Any]:
    """Make arguments of these types from the words at an address."""
    packer = context.get_arg_packer(tuple(kinds))
    words = builder.inttoptr(address, _WORD.as_pointer())
    flat = [
        builder.load(builder.bitcast(builder.gep(words, [_WORD(n)]), kind.as_pointer()))
        for n, kind in enumerate(packer.argument_types)
    ]
    return list(packer.from_arguments(builder, flat))


def _call(
    context: Any, builder: Any, address: Any, result: Any, kinds: Any, arguments: list[Any]
) -> Any:
    pointer_type = context.call_conv.get_function_type(result, kinds).as_pointer()
    function = builder.inttoptr(address, pointer_type)
    status, value = context.call_conv.call_function(builder, function, result, kinds, arguments)
    with builder.if_then(status.is_error, likely=False):  # as when bounds are checked
        context.call_conv.return_status_propagate(builder, status)
    return value


def call_at(_: Any, address: Any, first: Any, rest: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        unpacked = _members(builder, values[1], first) + _members(builder, values[2], rest)
        _call(context, builder, values[0], numba.types.none, (*first, *rest), unpacked)
        return context.get_dummy_value()

    return numba.types.none(address, first, rest), generate


def call_for(_: Any, like: Any, address: Any, first: Any, rest: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        unpacked = _members(builder, values[2], first) + _members(builder, values[3], rest)
        return _call(context, builder, values[1], like, (*first, *rest), unpacked)

    return like(like, address, first, rest), generate


def call_with_kept(_: Any, function: Any, address: Any, kept: Any, result: Any, rest: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        arguments = _load_words(context, builder, values[1], kept.instance_type)
        arguments += _members(builder, values[4], rest)
        kinds = (*kept.instance_type, *rest)
        return _call(context, builder, values[0], result.instance_type, kinds, arguments)

    return result.instance_type(function, address, kept, result, rest), generate


def read_kept(example: tuple[Any, ...]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _load_words(context, builder, values[0], [signature.return_type])[0]

    return lambda _, address: (type_of(example)(address), generate)


def _modify_first(operation: str, context: Any, builder: Any, signature: Any, values: Any) -> Any:
    first = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.atomic_rmw(operation, first, values[1], "seq_cst")


def atomic(operation: str) -> Any:
    word = numba.types.int64
    return lambda _, counter, operand: (word(counter, word), partial(_modify_first, operation))


def prefetch(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        number, pointer = ir.IntType(32), ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        to_read, into_second_level, as_data = number(0), number(2), number(1)
        builder.call(
            function, [builder.inttoptr(values[0], pointer), to_read, into_second_level, as_data]
        )
        return context.get_dummy_value()

    return numba.types.none(address), generate
