"""Calls an entry again and again without handing over the same arguments each time.

Turning a Python array into the form that compiled code takes is quick, but the step takes dozens,
and together they cost half as much as the physics of one car. So they are written once into an
array of 8-byte words, from which a small compiled caller loads them.
"""

import struct
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from hairpin.jit.decorators import INTERPRETED, entry, specialise, type_of
from hairpin.jit.linking import address_of, call_with, members


def _words(value: Any) -> bytes:
    """An argument as Numba's calling convention flattens it, on a little-endian machine."""
    if isinstance(value, tuple):
        return b"".join(map(_words, value))
    if isinstance(value, np.ndarray):  # the first two words are for reference counts, and unused
        words = 0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides
        return struct.pack(f"{len(words)}q", *words)
    number = bool(value) if isinstance(value, np.bool_) else value
    return struct.pack("d" if isinstance(number, float) else "q", number)


def _call(_: Any, function: Any, address: Any, kept: Any, result: Any, rest: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        packer, word = context.get_arg_packer(tuple(kept.instance_type)), ir.IntType(64)
        words = builder.inttoptr(values[1], word.as_pointer())
        flat = [
            builder.load(builder.bitcast(builder.gep(words, [word(n)]), kind.as_pointer()))
            for n, kind in enumerate(packer.argument_types)
        ]
        arguments = [*packer.from_arguments(builder, flat), *members(builder, values[4], rest)]
        kinds = (*kept.instance_type, *rest)
        return call_with(context, builder, values[0], result.instance_type, kinds, arguments)

    return result.instance_type(function, address, kept, result, rest), generate


_call_at: Callable[..., Any] = intrinsic(_call)


@entry("the step's call")
def _call_kept(function: int, address: int, kept: Any, result: Any, rest: tuple[Any, ...]) -> Any:
    return _call_at(function, address, kept, result, rest)


class Binding:
    """`binding.call(rest)` is `function(*first, *rest)`. The types of both may never change.

    `first` holds arrays, floats, ints and bools, and tuples of those.
    """

    def __init__(self, function: Any, first: tuple[Any, ...], rest: tuple[Any, ...]) -> None:
        self.call: Callable[[tuple[Any, ...]], Any]
        self._first, self._memory = first, np.frombuffer(_words(first), np.int64).copy()
        if INTERPRETED:
            self.call = lambda rest: function(*self._first, *rest)
            return
        code, kept = address_of(function, *first, *rest), type_of(first)
        result = function.overloads[(*kept, *type_of(rest))].signature.return_type
        fixed = code, self._memory.ctypes.data, kept, result
        self.call = partial(specialise(_call_kept, *fixed, rest), *fixed)

    def rebind(self, first: tuple[Any, ...]) -> None:
        self._memory[:] = np.frombuffer(_words(first), np.int64)
        self._first = first  # the words only point at these, so they must stay alive
