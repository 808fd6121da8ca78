"""Checks on arguments. Compiled code trusts what it is given, so nothing reaches it unchecked."""

import math
from collections.abc import Iterator
from inspect import iscoroutinefunction, signature
from numbers import Integral, Real

import numpy as np

from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a finite float from `low` to `high`."""
    if isinstance(value, np.ndarray | np.bool_) and value.ndim == 0:
        value = value.item()
    try:
        result = float(value) if isinstance(value, Real) else math.nan
    except OverflowError:
        result = math.inf
    if not (math.isfinite(result) and low <= result <= high):
        raise InputError(f"{name} must be a finite number{_span(low, high)}, not {brief(value)}")
    return result


def whole(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> int:
    """Return `value` as an int from `low` to `high`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number{_span(low, high)}, not {brief(value)}")
    return int(value)


def numbers(name: str, value: object, bound: float = math.inf) -> Floats:
    """Return a copy of `value` as finite floats, of any shape, none further from 0 than `bound`."""
    try:
        given = np.asarray(list(value) if isinstance(value, Iterator) else value)
        if given.dtype.kind not in "biufO" or value is None:
            raise TypeError
        array = np.array(given, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        rows = ", in equal rows" if isinstance(value, list | tuple) else ""
        raise InputError(f"{name} must be a number or numbers{rows}, not {brief(value)}") from None
    bad = ~np.isfinite(array) | (np.abs(array) > bound)
    if bad.any():
        index = np.argwhere(bad)[0].tolist()
        raise InputError(
            f"{name}{index or ''} must be a finite number{_span(-bound, bound)}, "
            f"not {array[tuple(index)]}"
        )
    return array


def point(name: str, value: object, bound: float = math.inf) -> Floats:
    """Return `value` as an (x, y) or an (x, y, z)."""
    array = numbers(name, value, bound)
    if array.shape not in ((2,), (3,)):
        raise InputError(f"{name} must be (x, y) or (x, y, z), not {brief(value)}")
    return array


def each(
    name: str, value: object, count: int, width: int | None = None, bound: float = math.inf
) -> Floats:
    """Return one number, or one row of `width`, for each of `count` things. One serves for all."""
    array = numbers(name, value, bound)
    one = () if width is None else (width,)
    if array.shape not in (one, (count, *one)):
        single = "one number" if width is None else f"{width} numbers"
        several = f", or an array of shape {(count, *one)}" if count != 1 else ""
        raise InputError(f"{name} must be {single}{several}, not an array of shape {array.shape}")
    return np.broadcast_to(array, (count, *one))


def function_of(name: str, value: object, *arguments: str) -> None:
    """Check that `value` can be called with these arguments."""
    wanted = f"{name} must be a function of ({', '.join(arguments)}), not {brief(value)}"
    try:
        signature(value).bind(*arguments)  # type: ignore[arg-type]
    except TypeError:
        raise InputError(wanted) from None
    except ValueError:  # some built-in functions don't tell
        return


def not_async(name: str, function: object) -> None:
    """To call an `async def` runs none of it, so it would silently do nothing."""
    if iscoroutinefunction(function):
        raise InputError(f"{name} runs inside a step, so it must be a `def`, not an `async def`")


def _span(low: float, high: float) -> str:
    if math.isfinite(low):
        return (
            f" from {low:.16g} to {high:.16g}" if math.isfinite(high) else f" of {low:.16g} or more"
        )
    return f" of {high:.16g} or less" if math.isfinite(high) else ""
