"""Calls an entry past Numba's dispatcher, and keeps the arguments that don't change.

`specialise` is the one way past the dispatcher. `direct` and `Binding` are built on it.

Turning a Python array into the form that compiled code takes is quick, but the step takes dozens,
and together they cost half as much as the physics of one car. So they are written once into an
array of 8-byte words, from which a small compiled caller loads them.
"""

import struct
from collections.abc import Callable
from functools import partial, wraps
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np
from llvmlite import ir
from numba import extending

from hairpin.jit.decorators import INTERPRETED, Function, entry, intrinsic, signature_of, type_of
from hairpin.jit.interpreted import interpret
from hairpin.jit.linking import address_of, call_with, members

Arguments = TypeVar("Arguments", bound=tuple[Any, ...])
_interpreted: "WeakValueDictionary[int, Kept]" = WeakValueDictionary()  # by address


def specialise(function: Function, *arguments: object) -> Function:
    """Return an entry's machine code for arguments of exactly these types.

    Calling that skips the look at each argument's type, which costs more than stepping one car.
    """
    if INTERPRETED:
        return function
    return cast(Function, cast(Any, function).compile(signature_of(arguments)))


def direct(function: Function) -> Function:
    """`specialise` an entry at its first call.

    Nothing checks them after the first call, so every array must keep its type and its layout.
    """
    code: Any = None

    @wraps(function, updated=())
    def call(*arguments: object) -> Any:
        nonlocal code
        code = code or specialise(function, *arguments)
        return code(*arguments)

    return cast(Function, call)


def _words(value: Any) -> bytes:
    """An argument as Numba's calling convention flattens it, on a little-endian machine."""
    if isinstance(value, tuple):
        return b"".join(map(_words, value))
    if isinstance(value, np.ndarray):  # the first two words are for reference counts, and unused
        words = 0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides
        return struct.pack(f"{len(words)}q", *words)
    number = bool(value) if isinstance(value, np.bool_) else value
    return struct.pack("d" if isinstance(number, float) else "q", number)


def _load(context: Any, builder: Any, address: Any, kinds: Any) -> list[Any]:
    """Write the instructions that make arguments of these types from the words at an address."""
    packer, word = context.get_arg_packer(tuple(kinds)), ir.IntType(64)
    words = builder.inttoptr(address, word.as_pointer())
    flat = [
        builder.load(builder.bitcast(builder.gep(words, [word(n)]), kind.as_pointer()))
        for n, kind in enumerate(packer.argument_types)
    ]
    return list(packer.from_arguments(builder, flat))


def _call(_: Any, function: Any, address: Any, kept: Any, result: Any, rest: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        arguments = _load(context, builder, values[1], kept.instance_type)
        arguments += members(builder, values[4], rest)
        kinds = (*kept.instance_type, *rest)
        return call_with(context, builder, values[0], result.instance_type, kinds, arguments)

    return result.instance_type(function, address, kept, result, rest), generate


_call_at: Callable[..., Any] = extending.intrinsic(_call)


@entry("the step's call")
def _call_kept(function: int, address: int, kept: Any, result: Any, rest: tuple[Any, ...]) -> Any:
    return _call_at(function, address, kept, result, rest)


def kept_reader(example: Arguments) -> Callable[[int], Arguments]:
    """A function for compiled code, from the address of a `Kept` like `example` to its tuple."""

    def declare(_: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return _load(context, builder, values[0], [signature.return_type])[0]

        return type_of(example)(address), generate

    as_if_compiled = interpret(lambda value: value)
    return intrinsic(declare, lambda address: as_if_compiled(_interpreted[address].arguments))


class Kept:
    """Arrays, floats, ints and bools, and tuples of those, as words at an `address`."""

    def __init__(self, arguments: tuple[Any, ...]) -> None:
        self.arguments, self._memory = arguments, np.frombuffer(_words(arguments), np.int64).copy()
        self.address = self._memory.ctypes.data
        if INTERPRETED:
            _interpreted[self.address] = self

    def rebind(self, arguments: tuple[Any, ...]) -> None:
        """Their types may never change."""
        self._memory[:] = np.frombuffer(_words(arguments), np.int64)
        self.arguments = arguments  # the words only point at these, so they must stay alive


class Binding(Kept):
    """`binding.call(rest)` is `function(*first, *rest)`. The types of both may never change."""

    def __init__(self, function: Any, first: tuple[Any, ...], rest: tuple[Any, ...]) -> None:
        super().__init__(first)
        self.call: Callable[[tuple[Any, ...]], Any]
        if INTERPRETED:
            self.call = lambda rest: function(*self.arguments, *rest)
            return
        code, kept = address_of(function, *first, *rest), type_of(first)
        result = function.overloads[(*kept, *type_of(rest))].signature.return_type
        fixed = code, self.address, kept, result
        self.call = partial(specialise(_call_kept, *fixed, rest), *fixed)
