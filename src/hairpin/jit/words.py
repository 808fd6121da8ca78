"""Arguments as an array of 8-byte words, which is how machine code takes them."""

import struct
from typing import Any
from weakref import WeakValueDictionary

import numpy as np


def words_of(value: Any) -> bytes:
    """An argument as Numba's calling convention flattens it, on a little-endian machine."""
    if isinstance(value, tuple):
        return b"".join(map(words_of, value))
    if isinstance(value, np.ndarray):  # the first two words are for reference counts, and unused
        words = 0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides
        return struct.pack(f"{len(words)}q", *words)
    number = bool(value) if isinstance(value, np.bool_) else value
    return struct.pack("d" if isinstance(number, float) else "q", number)


class Kept:
    """Arrays, floats, ints and bools, and tuples of those, as `size` words at an `address`."""

    def __init__(self, arguments: tuple[Any, ...]) -> None:
        self.arguments = arguments
        self._memory = np.frombuffer(words_of(arguments), np.int64).copy()
        self.address, self.size = self._memory.ctypes.data, len(self._memory)
        BY_ADDRESS[self.address] = self

    def rebind(self, arguments: tuple[Any, ...]) -> None:
        """Their types may never change."""
        self._memory[:] = np.frombuffer(words_of(arguments), np.int64)
        self.arguments = arguments  # the words only point at these, so they must stay alive


BY_ADDRESS: "WeakValueDictionary[int, Kept]" = WeakValueDictionary()
