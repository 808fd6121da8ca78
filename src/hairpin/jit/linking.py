"""Lets one entry call another by its address, so that the two are compiled and cached apart.

A call by name would copy the callee into the caller, and compile it all over again.
"""

from collections.abc import Callable
from typing import Any

import numba

from hairpin.jit.decorators import INTERPRETED, intrinsic, signature_of

_interpreted: dict[int, Any] = {}  # by address: entries that run as Python have no machine code


def address_of(function: Any, *arguments: object) -> int:
    """Where an entry's machine code lies, for arguments of exactly these types."""
    if INTERPRETED:
        _interpreted[id(function)] = function
        return id(function)
    signature = signature_of(arguments)
    function.compile(signature)
    compiled = function.overloads[signature]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def members(builder: Any, value: Any, kind: Any) -> list[Any]:
    """Write the instructions that take a tuple apart."""
    return [builder.extract_value(value, place) for place in range(len(kind))]


def call_with(
    context: Any, builder: Any, address: Any, result: Any, kinds: Any, arguments: list[Any]
) -> Any:
    """Write the instructions that call the entry at an address."""
    pointer_type = context.call_conv.get_function_type(result, kinds).as_pointer()
    function = builder.inttoptr(address, pointer_type)
    status, value = context.call_conv.call_function(builder, function, result, kinds, arguments)
    with builder.if_then(status.is_error, likely=False):  # as when bounds are checked
        context.call_conv.return_status_propagate(builder, status)
    return value


def _call_at(_: Any, address: Any, first: Any, rest: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        unpacked = members(builder, values[1], first) + members(builder, values[2], rest)
        call_with(context, builder, values[0], numba.types.none, (*first, *rest), unpacked)
        return context.get_dummy_value()

    return numba.types.none(address, first, rest), generate


def _call_for(_: Any, like: Any, address: Any, first: Any, rest: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        unpacked = members(builder, values[2], first) + members(builder, values[3], rest)
        return call_with(context, builder, values[1], like, (*first, *rest), unpacked)

    return like(like, address, first, rest), generate


def _call_in_python(address: int, first: tuple[Any, ...], rest: tuple[Any, ...]) -> Any:
    return _interpreted[address](*first, *rest)


# For compiled code only: `entry(*first, *rest)`, where the entry returns nothing. The types must be
# those that were given to `address_of`.
call_at = intrinsic(_call_at, _call_in_python)
# The same, for a result of the type of `like`: `call_for(like, address, first, rest)`.
call_for: Callable[..., Any] = intrinsic(_call_for, lambda _, *rest: _call_in_python(*rest))
