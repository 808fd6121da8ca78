"""Lets one entry call another by its address, so that the two are compiled and cached apart.

A call by name would copy the callee into the caller, and compile it all over again.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba.extending import intrinsic


def address_of(function: Any, *arguments: object) -> int:
    """Where an entry's machine code lies, for arguments of exactly these types."""
    signature = tuple(numba.typeof(argument) for argument in arguments)
    function.compile(signature)
    compiled = function.overloads[signature]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def _call_at(_: Any, address: Any, arguments: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        convention, nothing, kinds = context.call_conv, numba.types.none, tuple(arguments)
        pointer_type = convention.get_function_type(nothing, kinds).as_pointer()
        unpacked = [builder.extract_value(values[1], place) for place in range(len(kinds))]
        callee = builder.inttoptr(values[0], pointer_type)
        status, _ = convention.call_function(builder, callee, nothing, kinds, unpacked)
        with builder.if_then(status.is_error, likely=False):
            convention.return_status_propagate(builder, status)
        return context.get_dummy_value()

    return numba.types.none(address, arguments), generate


# For compiled code only. The entry must return nothing, and get the types given to `address_of`.
call_at: Callable[[int, tuple[Any, ...]], None] = intrinsic(_call_at)
