"""Calls an entry again and again without handing over the same arguments each time.

Turning a Python array into the form that compiled code takes is quick, but the step takes dozens,
and together they cost half as much as the physics of one car. So they are turned once, and kept.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from hairpin.jit.decorators import INTERPRETED, entry, specialise, type_of
from hairpin.jit.linking import address_of, call_with, members


def _write(_: Any, address: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        builder.store(values[1], builder.inttoptr(values[0], values[1].type.as_pointer()))
        return context.get_dummy_value()

    return numba.types.none(address, value), generate


def _call(_: Any, function: Any, address: Any, kept: Any, result: Any, rest: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        pointer_type = context.get_value_type(kept.instance_type).as_pointer()
        first = builder.load(builder.inttoptr(values[1], pointer_type))
        kinds = (*kept.instance_type, *rest)
        arguments = members(builder, first, kept.instance_type) + members(builder, values[4], rest)
        return call_with(context, builder, values[0], result.instance_type, kinds, arguments)

    return result.instance_type(function, address, kept, result, rest), generate


_write_at: Callable[..., None] = intrinsic(_write)
_call_at: Callable[..., Any] = intrinsic(_call)


@entry("the step's call")
def _keep(address: int, arguments: tuple[Any, ...]) -> None:
    _write_at(address, arguments)


@entry("the step's call")
def _call_kept(function: int, address: int, kept: Any, result: Any, rest: tuple[Any, ...]) -> Any:
    return _call_at(function, address, kept, result, rest)


class Binding:
    """`binding.call(rest)` is `function(*first, *rest)`. The types of both may never change."""

    def __init__(self, function: Any, first: tuple[Any, ...], rest: tuple[Any, ...]) -> None:
        self.call: Callable[[tuple[Any, ...]], Any]
        if INTERPRETED:
            self._first = first
            self.call = lambda rest: function(*self._first, *rest)
            return
        code = address_of(function, *first, *rest)
        kept = type_of(first)
        compiled = function.overloads[(*kept, *type_of(rest))]
        context, result = compiled.target_context, compiled.signature.return_type
        self._memory = np.zeros(context.get_abi_sizeof(context.get_value_type(kept)), np.uint8)
        self._address = self._memory.ctypes.data
        self._keep = specialise(_keep, self._address, first)
        call = specialise(_call_kept, code, self._address, kept, result, rest)
        self.call = partial(call, code, self._address, kept, result)
        self.rebind(first)

    def rebind(self, first: tuple[Any, ...]) -> None:
        self._first = first  # the kept form only points at these, so they must stay alive
        if not INTERPRETED:
            self._keep(self._address, first)
