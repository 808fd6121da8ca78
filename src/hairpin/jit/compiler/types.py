"""The types of arguments, as Numba sees them."""

from typing import Any

import numba
import numpy as np

_array_types: dict[tuple[object, ...], Any] = {}


def signature_of(arguments: tuple[object, ...]) -> tuple[Any, ...]:
    return tuple(map(type_of, arguments))


def type_of(value: object) -> Any:
    """`numba.typeof`, but quicker: that takes a millisecond over each array of a large record."""
    if isinstance(value, tuple):
        return numba.types.BaseTuple.from_types(signature_of(value), type(value))
    if not isinstance(value, np.ndarray):
        return numba.typeof(value)
    key = value.dtype, value.dtype.isalignedstruct, value.ndim, value.flags.num
    if key not in _array_types:
        _array_types[key] = numba.typeof(value)
    return _array_types[key]
