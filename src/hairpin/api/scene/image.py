"""A scene's file: the core's arrays as one image of memory, and the tables that relocate it.

Every number is a little-endian word of 8 bytes, and an offset counts bytes into the image.

| Part | What it holds |
| --- | --- |
| Envelope | `MAGIC`, the file's size, a SHA-256 of all that follows, and the build in 32 bytes |
| Header | The image's size, and the number of rows in each table |
| Sections | An offset and a size for each stretch that is stored. The rest of the image is zero. |
| Pointers | The offset of a word, and the offset and the size of the array that it must point at |
| Calls | The offset of a word, and the entry whose address it must hold |
| Data | The sections, end to end |

The image begins with the *roots*, through which the library finds all else.
`pack/native/scene/open.c` reads all this.
"""

import hashlib
import struct
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hairpin.jit.words import words_of
from hairpin.util.arrays import Ints
from hairpin.util.errors import InputError

MAGIC = b"HPSCENE\0"
ALIGNMENT = 64  # bytes, of each array: a cache line, and the widest vector
MAX_BYTES = 2**31 - 4096  # of an image, since the library's sizes are 32 bits
_ENVELOPE = struct.Struct("<8sq32s")
_DATA = 4  # where an array's pointer lies among its words
_LEAST_GAP = 32  # words of zero that are worth leaving out

Array = NDArray[Any]


class Address(int):
    """Stands for the address of an entry, which is known only when a scene is opened."""

    entry: str

    def __new__(cls, entry: str) -> "Address":
        address = super().__new__(cls)
        address.entry = entry
        return address


class Image:
    """Gathers arrays. Those that share memory here share it in the scene too."""

    def __init__(self, entries: Sequence[str]) -> None:
        self._entries = entries
        self._arrays: list[Array] = []
        self._pointers: list[tuple[Array, Array]] = []  # a word, and what it points at
        self._calls: list[tuple[Array, int]] = []
        self.uses: dict[
            int, list[Ints]
        ] = {}  # by an array's `id`: its words, wherever it is passed

    def words(self, arguments: tuple[Any, ...]) -> Ints:
        """Arguments as machine code takes them. All that they point at joins the image."""
        words = np.frombuffer(words_of(arguments), np.int64).copy()
        self._arrays.append(words)
        self._note(arguments, words, 0)
        return words

    def link(self, word: Array, entry: str) -> None:
        """Have a word of one of the image's arrays hold an entry's address."""
        word[...] = 0
        self._calls.append((word, self._entries.index(entry)))

    def to_bytes(self, roots: Ints, build: str) -> bytes:
        layout = _Layout(self._arrays, roots)
        if layout.size > MAX_BYTES:
            raise InputError(
                f"this scene would need {layout.size / 1e9:.1f} GB of memory, and the most is 2: "
                "give a lower max_cars"
            )
        memory = np.zeros(layout.size, np.uint8)
        for array in self._arrays:
            if array.size and _has_bits(array):
                start = layout.offset_of(array)
                np.ndarray(array.shape, array.dtype, memory, start, array.strides)[...] = array
        pointers = [
            (layout.offset_of(word), layout.offset_of(array), _extent(array))
            for word, array in self._pointers
        ]
        calls = [(layout.offset_of(word), entry) for word, entry in self._calls]
        sections = _sections(memory.view(np.int64))
        tables: list[Sequence[tuple[int, ...]]] = [sections, pointers, calls]
        numbers = [layout.size, *map(len, tables), *(n for t in tables for row in t for n in row)]
        parts = [build.encode().ljust(32, b"\0"), struct.pack(f"<{len(numbers)}q", *numbers)]
        body = b"".join(
            parts + [memory[start : start + size].tobytes() for start, size in sections]
        )
        return (
            _ENVELOPE.pack(MAGIC, _ENVELOPE.size + len(body), hashlib.sha256(body).digest()) + body
        )

    def _note(self, value: Any, words: Ints, at: int) -> int:
        """Find the pointers and addresses in the words from `at` on. Returns where they end."""
        if isinstance(value, tuple):
            for member in value:
                at = self._note(member, words, at)
            return at
        end = at + len(words_of(value)) // 8
        if isinstance(value, Address):
            self.link(words[at:end], value.entry)
        elif isinstance(value, np.ndarray):
            words[at + _DATA] = 0
            self._arrays.append(value)
            self._pointers.append((words[at + _DATA : end], value))
            self.uses.setdefault(id(value), []).append(words[at:end])
        return end


class _Layout:
    """Gives each stretch of this process's memory that holds arrays an offset in the image."""

    def __init__(self, arrays: Sequence[Array], first: Array) -> None:
        stretches: list[list[int]] = []
        for low, high in sorted(
            (one.ctypes.data, one.ctypes.data + _extent(one)) for one in arrays if one.size
        ):
            if stretches and low < stretches[-1][1]:
                stretches[-1][1] = max(stretches[-1][1], high)
            else:
                stretches.append([low, high])
        self._starts = [low for low, _ in stretches]
        self._offsets: dict[int, int] = {}
        self.size = 0
        for array in (first, *arrays):  # in the order of use, so that the bytes are always the same
            if array.size and (n := self._stretch_of(array)) not in self._offsets:
                self._offsets[n], (low, high) = self.size, stretches[n]
                self.size += -((low - high) // ALIGNMENT) * ALIGNMENT

    def offset_of(self, array: Array) -> int:
        if not array.size:
            return 0
        n = self._stretch_of(array)
        return self._offsets[n] + int(array.ctypes.data) - self._starts[n]

    def _stretch_of(self, array: Array) -> int:
        return bisect_right(self._starts, array.ctypes.data) - 1


def _extent(array: Array) -> int:
    """The bytes from its first element to the end of its last. No stride here is negative."""
    last = (np.array(array.shape) - 1) * array.strides
    return int(last.sum()) + array.itemsize if array.size else 0


def _has_bits(array: Array) -> bool:
    """Most of an image is spare room. To leave that unwritten keeps it out of real memory."""
    return not array.flags.c_contiguous or bool(array.reshape(-1).view(np.uint8).any())


def _sections(words: Ints) -> list[tuple[int, int]]:
    used = np.flatnonzero(words)
    breaks = np.flatnonzero(np.diff(used) > _LEAST_GAP)
    starts, ends = used[np.append(0, breaks + 1)], used[np.append(breaks, -1)] + 1
    return list(zip((8 * starts).tolist(), (8 * (ends - starts)).tolist(), strict=True))
