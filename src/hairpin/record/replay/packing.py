"""Compresses frames, by delta coding and Zstandard.

Each channel is rounded to whole steps, and each frame after the first is stored as its change from
the one before. Changes are small, so their upper bytes, which are stored together, are mostly zero,
and Zstandard shrinks them well. docs/records.md gives the layout.
"""

import math
import struct
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import zstandard

from hairpin.jit.decorators import entry, stage
from hairpin.record.channels import CHANNELS, is_of_wheels
from hairpin.record.frames import Frames
from hairpin.util.arrays import Floats, Ints
from hairpin.util.errors import brief

_HEAD = struct.Struct("<IBB")  # frames; bytes for each number of the first, and of the changes
_LARGEST = 2.0**53  # steps: a change between two such fits in seven bytes
_MOST_BYTES, _MOST_NUMBERS = 2**29, 2**26  # in one run of frames
_MOST_UNKNOWN = 1000  # numbers for each car, in channels that a later release added
# The only repeats worth finding are runs of zeros, so the search for them is kept small.
_QUICK = zstandard.ZstdCompressionParameters.from_level(
    1, hash_log=8, min_match=7, write_checksum=True
)


class Column(NamedTuple):
    name: str
    scale: int
    shape: tuple[int, ...]  # in one frame


class Packer:
    """Packs frames with the channels of `example`. `as_data` lists those, to be stored too."""

    def __init__(self, example: Frames) -> None:
        arrays = example.values.items()
        self.columns = [Column(name, CHANNELS[name].scale, a.shape[1:]) for name, a in arrays]
        self._scales = _scales(self.columns)
        self._scratch = np.zeros((2, len(self._scales)), np.int64)
        self._planes = np.empty(0, np.uint8)
        self._compressor = zstandard.ZstdCompressor(compression_params=_QUICK)

    def as_data(self) -> list[dict[str, Any]]:
        return [c._asdict() | {"unit": CHANNELS[c.name].unit} for c in self.columns]

    def pack(self, frames: Frames) -> bytes:
        count = len(frames.times)
        arrays = [frames.values[column.name].reshape(count, -1) for column in self.columns]
        table = np.ascontiguousarray(np.concatenate(arrays, axis=1))
        return self.pack_rows(frames.times, table)

    def pack_rows(self, times: Floats, rows: Floats) -> bytes:
        """Each row holds a frame: all the columns' numbers, in order."""
        if len(self._planes) < rows.nbytes:
            self._planes = np.empty(rows.nbytes, np.uint8)
        first, later, size = _encode(rows, self._scales, self._scratch, self._planes)
        head = _HEAD.pack(len(rows), first, later) + times.astype("<f8").tobytes()
        return head + self._compressor.compress(self._planes[:size].data)


class Unpacker:
    """Reads stored frames, which anyone may have written. What makes no sense raises ValueError."""

    def __init__(self, channels: Any, cars: int, wheels: int, needed: Iterable[str]) -> None:
        """`channels` is the stored list, which must suit these cars and hold all the `needed`."""
        self._columns = [Column(c["name"], c["scale"], tuple(c["shape"])) for c in channels]
        if missing := sorted(set(needed) - {column.name for column in self._columns}):
            raise ValueError(f"it has no channel {missing[0]}")
        for column in self._columns:
            _check_column(column, cars, wheels)
        sizes = [math.prod(column.shape) for column in self._columns]
        unknown = sum(math.prod(c.shape) for c in self._columns if c.name not in CHANNELS)
        if unknown > _MOST_UNKNOWN * cars or sum(sizes) > _MOST_NUMBERS:
            raise ValueError("its channels are too large")
        self._scales, self._ends = _scales(self._columns), np.cumsum(sizes).tolist()

    def unpack(self, data: bytes) -> Frames:
        """Channels that this release doesn't know are left out."""
        times, width = read_times(data), len(self._scales)
        count, first_planes, later_planes = _HEAD.unpack_from(data)
        if count * width > _MOST_NUMBERS:  # unchanged frames take no bytes, so a small file can lie
            raise ValueError(f"a run of frames may hold {_MOST_NUMBERS:,} numbers at most")
        size = (first_planes + later_planes * (count - 1)) * width
        body = np.frombuffer(_decompress(data[_HEAD.size + times.nbytes :], size), np.uint8)
        first, changes = np.split(body, [first_planes * width])
        steps = np.empty((count, width), np.int64)
        steps[0] = _from_planes(first.reshape(first_planes, width))
        later = _from_planes(changes.reshape(later_planes, (count - 1) * width))
        steps[1:] = later.reshape(count - 1, width)
        table = steps.cumsum(axis=0) / self._scales
        values = {
            column.name: table[:, start:end].reshape(count, *column.shape)
            for column, start, end in zip(self._columns, [0, *self._ends], self._ends, strict=False)
            if column.name in CHANNELS
        }
        orientations = values["orientation"]
        orientations /= np.maximum(np.linalg.norm(orientations, axis=-1, keepdims=True), 0.5)
        check_orientations(orientations[values["present"] != 0])  # a removed car has none
        return Frames(times, values)


def read_times(data: bytes) -> Floats:
    count = int.from_bytes(data[:4], "little")
    times = np.frombuffer(data, "<f8", count, _HEAD.size).astype(np.float64)
    if not count or not np.isfinite(times).all() or (times[1:] <= times[:-1]).any():
        raise ValueError("the frames' times must rise")
    return finite(times)


def finite(data: Any) -> Floats:
    """Numbers that are small enough to work with."""
    numbers = np.array(data, np.float64)
    if not (np.abs(numbers) < 1e18).all():
        raise ValueError("a number is not finite")
    return numbers


def check_orientations(orientations: Floats) -> None:
    if (np.abs(np.linalg.norm(orientations, axis=-1) - 1) > 0.1).any():
        raise ValueError("an orientation is not a unit quaternion")


def _scales(columns: list[Column]) -> Floats:
    """One for each number of a frame."""
    return np.repeat([float(c.scale) for c in columns], [math.prod(c.shape) for c in columns])


def _check_column(column: Column, cars: int, wheels: int) -> None:
    name, scale, shape = column
    if not (isinstance(scale, int | float) and 1e-6 <= scale <= 1e12):
        raise ValueError(f"channel {brief(name)} has a scale of {brief(scale)}")
    fits = all(type(size) is int and size >= 0 for size in shape)
    if channel := CHANNELS.get(name):
        parts = [len(channel.parts)] if channel.parts else []
        fits &= shape == (wheels if is_of_wheels(name) else cars, *parts)
    if not fits:
        raise ValueError(f"channel {brief(name)} has a shape of {brief(list(shape))}")


def _decompress(data: bytes, size: int) -> bytes:
    try:
        if zstandard.frame_content_size(data) != size or size > _MOST_BYTES:
            raise ValueError("the frames are not of the size that their channels need")
        return zstandard.decompress(data)
    except zstandard.ZstdError as error:
        raise ValueError(str(error)) from None


@entry("the replays' packing")
def _encode(rows: Floats, scales: Floats, scratch: Ints, planes: Any) -> tuple[int, int, int]:
    """Fill in `planes`. Returns how many the first frame took, how many the rest, and the size."""
    (count, width), steps, changes = rows.shape, scratch[0], scratch[1]
    first = later = 0
    for t in range(count):
        row, bits = rows[t], 0
        for c in range(width):
            value = row[c] * scales[c]
            step = math.floor(value + 0.5) if abs(value) < _LARGEST else 0  # NaN too
            change, steps[c] = step - (steps[c] if t else 0), step
            # Zigzag coding: 0, -1, 1, -2... become 0, 1, 2, 3..., so that either sign is short.
            changes[c] = (change << 1) ^ (change >> 63)
            bits |= changes[c]
        while not t and bits >> 8 * first:
            _write_bytes(changes, first, planes[first * width :])
            first += 1
        while t and bits >> 8 * later:  # a new plane, in which the frames before are zero
            start = (first + later * (count - 1)) * width
            for at in range(start, start + (t - 1) * width):
                planes[at] = 0
            later += 1
        for plane in range(later):
            _write_bytes(changes, plane, planes[(first + plane * (count - 1) + t - 1) * width :])
    return first, later, (first + later * (count - 1)) * width


@stage
def _write_bytes(numbers: Ints, place: int, out: Any) -> None:
    """One byte of each number, where the lowest has place 0."""
    for c in range(len(numbers)):
        out[c] = (numbers[c] >> 8 * place) & 255


def _from_planes(planes: Any) -> Ints:
    folded = np.zeros(planes.shape[1], np.int64)
    for n, plane in enumerate(planes):
        folded |= plane.astype(np.int64) << 8 * n
    return (folded >> 1) ^ -(folded & 1)
