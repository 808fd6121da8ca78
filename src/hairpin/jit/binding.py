"""Calls an entry past Numba's dispatcher, and keeps the arguments that don't change.

Turning a Python array into the form that compiled code takes is quick, but the step takes dozens,
and together they cost half as much as the physics of one car. So a `Binding` writes them once into
an array of words, from which a small compiled caller loads them.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from hairpin.jit.backend import BACKEND
from hairpin.jit.decorators import Function, intrinsic
from hairpin.jit.interpreted import interpret
from hairpin.jit.words import BY_ADDRESS, Kept

Arguments = TypeVar("Arguments", bound=tuple[Any, ...])


def specialise(function: Function, *arguments: object) -> Function:
    """Return an entry's machine code for arguments of exactly these types.

    Calling that skips the look at each argument's type, which costs more than stepping one car.
    """
    return cast(Function, BACKEND.specialise(function, arguments))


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


def kept_reader(example: Arguments) -> Callable[[int], Arguments]:
    """A function for compiled code, from the address of a `Kept` like `example` to its tuple."""
    as_if_compiled = interpret(lambda value: value)
    return intrinsic("read_kept", lambda at: as_if_compiled(BY_ADDRESS[at].arguments), example)


class Binding(Kept):
    """`binding.call(rest)` is `function(*first, *rest)`. The types of both may never change."""

    def __init__(self, function: Any, first: tuple[Any, ...], rest: tuple[Any, ...]) -> None:
        super().__init__(first)
        self.call: Callable[[tuple[Any, ...]], Any] = BACKEND.bind(function, self, rest)
