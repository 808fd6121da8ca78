"""Frames as few bytes.

Each channel is rounded to whole steps, and each frame after the first is stored as its change from
the one before. Changes are small, so their upper bytes, which are stored together, are mostly zero,
and Zstandard makes little of them. docs/records.md gives the layout.
"""

import math
import struct
from typing import Any, NamedTuple

import numpy as np
import zstandard

from hairpin.jit.decorators import entry, stage
from hairpin.record.channels import CHANNELS
from hairpin.record.frames import Frames
from hairpin.util.arrays import Floats, Ints

_HEAD = struct.Struct("<IBB")  # frames; bytes for each number of the first, and of the changes
_LARGEST = 2.0**53  # steps: a change between two such fits in seven bytes
_MOST_BYTES = 2**29
# The only repeats worth finding are runs of zeros, so the search for them is kept small.
_QUICK = zstandard.ZstdCompressionParameters.from_level(
    1, hash_log=10, min_match=7, write_checksum=True
)


class Column(NamedTuple):
    name: str
    scale: int
    shape: tuple[int, ...]  # in one frame


class Packing:
    """Which channels a frame holds, in order. It is stored with them, so that it can change."""

    def __init__(self, columns: list[Column]) -> None:
        self.columns = columns
        sizes = [math.prod(column.shape) for column in columns]
        self._scales = np.repeat([float(column.scale) for column in columns], sizes)
        self._ends = np.cumsum(sizes).tolist()
        self._changes, self._planes = np.empty((0, 0), np.int64), np.empty(0, np.uint8)
        self._compressor = zstandard.ZstdCompressor(compression_params=_QUICK)

    @classmethod
    def of(cls, frames: Frames) -> "Packing":
        arrays = frames.values.items()
        return cls([Column(name, CHANNELS[name].scale, a.shape[1:]) for name, a in arrays])

    @classmethod
    def from_data(cls, data: Any) -> "Packing":
        return cls([Column(c["name"], c["scale"], tuple(c["shape"])) for c in data])

    def as_data(self) -> list[dict[str, Any]]:
        return [c._asdict() | {"unit": CHANNELS[c.name].unit} for c in self.columns]

    def pack(self, frames: Frames) -> bytes:
        count = len(frames.times)
        arrays = [frames.values[column.name].reshape(count, -1) for column in self.columns]
        table = np.ascontiguousarray(np.concatenate(arrays, axis=1))
        return self.pack_rows(frames.times, table)

    def pack_rows(self, times: Floats, rows: Floats) -> bytes:
        """Each row holds a frame: all the columns' numbers, in order."""
        if len(self._changes) < len(rows):
            self._changes = np.empty((len(rows), len(self._scales)), np.int64)
            self._planes = np.empty(self._changes.nbytes, np.uint8)
        changes = self._changes[: len(rows)]
        first, later, size = _encode(rows, self._scales, changes, self._planes)
        head = _HEAD.pack(len(rows), first, later) + times.astype("<f8").tobytes()
        return head + self._compressor.compress(self._planes[:size].data)

    def unpack(self, data: bytes) -> Frames:
        """Channels that this release doesn't know are left out. Bad data raises ValueError."""
        times, width = read_times(data), len(self._scales)
        count, first_planes, later_planes = _HEAD.unpack_from(data)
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
            for column, start, end in zip(self.columns, [0, *self._ends], self._ends, strict=False)
            if column.name in CHANNELS
        }
        turns = values["orientation"]
        turns /= np.maximum(np.linalg.norm(turns, axis=-1, keepdims=True), 0.5)
        return Frames(times, values)


def read_times(data: bytes) -> Floats:
    count = int.from_bytes(data[:4], "little")
    times = np.frombuffer(data, "<f8", count, _HEAD.size).astype(np.float64)
    if not count or not np.isfinite(times).all() or (times[1:] <= times[:-1]).any():
        raise ValueError("the frames' times must rise")
    return times


def _decompress(data: bytes, size: int) -> bytes:
    try:
        if zstandard.frame_content_size(data) != size or size > _MOST_BYTES:
            raise ValueError("the frames are not of the size that their channels need")
        return zstandard.decompress(data)
    except zstandard.ZstdError as error:
        raise ValueError(str(error)) from None


@entry("the replays' packing")
def _encode(rows: Floats, scales: Floats, changes: Ints, planes: Any) -> tuple[int, int, int]:
    """Fill in `planes`. Returns how many the first frame took, how many the rest, and the size."""
    count, width = changes.shape
    for t in range(count):
        row, steps = rows[t], changes[t]
        for c in range(width):
            value = row[c] * scales[c]
            steps[c] = math.floor(value + 0.5) if abs(value) < _LARGEST else 0  # NaN too
    first_bits = later_bits = 0
    for t in range(count - 1, -1, -1):  # backwards, so that the frame before is still whole
        steps, before, bits = changes[t], changes[max(t - 1, 0)], 0
        for c in range(width):
            change = steps[c] - (before[c] if t else 0)
            # 0, -1, 1, -2... become 0, 1, 2, 3..., so that small changes of either sign are short.
            steps[c] = (change << 1) ^ (change >> 63)
            bits |= steps[c]
        first_bits, later_bits = bits, later_bits | (bits if t else 0)
    first = _split(changes[:1], first_bits, planes)
    later = _split(changes[1:], later_bits, planes[first * width :])
    return first, later, (first + later * (count - 1)) * width


@stage
def _split(changes: Ints, bits: int, planes: Any) -> int:
    """Write the lowest byte of every number, then the next, while `bits` has more."""
    plane, at, width = 0, 0, changes.shape[1]
    while bits >> 8 * plane:
        for t in range(len(changes)):
            row, out = changes[t], planes[at : at + width]
            for c in range(width):
                out[c] = (row[c] >> 8 * plane) & 255
            at += width
        plane += 1
    return plane


def _from_planes(planes: Any) -> Ints:
    folded = np.zeros(planes.shape[1], np.int64)
    for n, plane in enumerate(planes):
        folded |= plane.astype(np.int64) << 8 * n
    return (folded >> 1) ^ -(folded & 1)
