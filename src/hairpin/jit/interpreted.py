"""Runs an entry as plain Python, for a debugger, when `NUMBA_DISABLE_JIT=1` is set.

Compiled code reads a record's fields as attributes, and its arithmetic never raises or warns.
So the arguments, and square roots, are given NumPy types that behave alike.
"""

import builtins
import math
from collections.abc import Callable
from functools import cache, wraps
from operator import itemgetter
from types import FunctionType, SimpleNamespace
from typing import Any, cast

import numpy as np

from hairpin.jit.words import Kept

Code = Callable[..., Any]


def _field(name: str, is_nested: bool) -> property:
    def write(record: Any, value: Any) -> None:
        record[name] = value

    read = itemgetter(name)
    return property((lambda record: _as_if_compiled(read(record))) if is_nested else read, write)


@cache
def _record_class(dtype: np.dtype[Any]) -> type:
    """Unlike in `np.record`, a field may have the name of a NumPy attribute, such as `size`."""
    fields = {name: _field(name, bool(dtype[name].base.names)) for name in dtype.names or ()}
    return type("Record", (np.void,), fields)


def _as_if_compiled(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.void):
        if value.dtype.names:
            return value.view(np.dtype((_record_class(value.dtype), value.dtype)))
    elif isinstance(value, tuple):
        return tuple.__new__(type(value), map(_as_if_compiled, value))
    elif isinstance(value, float):
        return np.float64(value)
    return value


def _as_python(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(_as_python, value))
    return value.item() if isinstance(value, np.number | np.bool_) else value


class _Globals(dict[str, Any]):
    """A module's globals as they are when first used, like compiled code's, but for `math`."""

    def __init__(self, module: dict[str, Any]) -> None:
        super().__init__(math=SimpleNamespace(**vars(math) | {"sqrt": np.sqrt}))
        self._module = module

    def __missing__(self, name: str) -> Any:
        self[name] = self._module[name] if name in self._module else vars(builtins)[name]
        return self[name]


def with_numpy_sqrt(function: Code) -> Code:
    """An empty lane divides by the root of zero, which would raise with Python's own floats."""
    names = _Globals(function.__globals__)
    copy = FunctionType(function.__code__, names, None, function.__defaults__, function.__closure__)
    return wraps(function)(copy)


def interpret(function: Code) -> Code:
    function = with_numpy_sqrt(function)

    @wraps(function)
    def call(*arguments: object) -> Any:
        with np.errstate(all="ignore"):
            return _as_python(function(*_as_if_compiled(arguments)))

    return call


_by_address: dict[int, Any] = {}  # entries that run as Python have no machine code


def call_by_address(address: int, first: tuple[Any, ...], rest: tuple[Any, ...]) -> Any:
    return _by_address[address](*first, *rest)


class Interpreter:
    """The back end that compiles nothing."""

    name = "python"

    def formula(self, function: Code) -> Code:
        return with_numpy_sqrt(function)

    def stage(self, function: Code) -> Code:
        return self.formula(function)

    def entry(self, function: Code, purpose: str, by_address: bool) -> Code:
        return interpret(function)

    def intrinsic(self, name: str, in_python: Code, options: tuple[Any, ...]) -> Code:
        return in_python

    def operator(self, symbol: Code, kind: type, method: Code) -> None:
        """Python has it already."""

    def compile_soon(self, entry: Any, arguments: tuple[Any, ...]) -> None:
        """There is nothing to compile."""

    def specialise(self, entry: Any, arguments: tuple[Any, ...]) -> Code:
        return cast(Code, entry)

    def address_of(self, entry: Any, arguments: tuple[Any, ...]) -> int:
        _by_address[id(entry)] = entry
        return id(entry)

    def bind(self, entry: Any, first: Kept, rest: tuple[Any, ...]) -> Code:
        return lambda rest: entry(*first.arguments, *rest)
