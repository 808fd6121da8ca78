"""Reading stored frames, which anyone may have written. What makes no sense raises ValueError."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from hairpin.record.channels import CHANNELS, is_of_wheels
from hairpin.record.frames import Frames
from hairpin.record.replay.packing import Packing, read_times
from hairpin.util.arrays import Floats
from hairpin.util.errors import brief

_MOST_NUMBERS = 2**26  # in one run of frames
_MOST_UNKNOWN = 1000  # numbers for each car, in channels that a later release added


def finite(data: Any) -> Floats:
    """Numbers that are small enough to work with."""
    numbers = np.array(data, np.float64)
    if not (np.abs(numbers) < 1e18).all():
        raise ValueError("a number is not finite")
    return numbers


def sound_times(data: bytes) -> Floats:
    return finite(read_times(data))


def check_turns(orientations: Floats) -> None:
    if (np.abs(np.linalg.norm(orientations, axis=-1) - 1) > 0.1).any():
        raise ValueError("an orientation is not a unit quaternion")


class Unpacker:
    """`channels` is the stored list, which must suit these cars and hold all that is `needed`."""

    def __init__(self, channels: Any, cars: int, wheels: int, needed: Iterable[str]) -> None:
        if missing := sorted(set(needed) - {column["name"] for column in channels}):
            raise ValueError(f"it has no channel {missing[0]}")
        for column in channels:
            _check_column(column["name"], column["scale"], column["shape"], cars, wheels)
        self._width = sum(math.prod(column["shape"]) for column in channels)
        unknown = sum(math.prod(one["shape"]) for one in channels if one["name"] not in CHANNELS)
        if unknown > _MOST_UNKNOWN * cars or self._width > _MOST_NUMBERS:
            raise ValueError("its channels are too large")
        self._packing = Packing.from_data(channels)

    def unpack(self, data: bytes) -> Frames:
        # Frames that never change take no bytes, so the file's size is no limit.
        if len(sound_times(data)) * self._width > _MOST_NUMBERS:
            raise ValueError(f"a run of frames may hold {_MOST_NUMBERS:,} numbers at most")
        frames = self._packing.unpack(data)
        # A car that has been removed has no orientation.
        check_turns(frames.values["orientation"][frames.values["present"] != 0])
        return frames


def _check_column(name: str, scale: object, shape: Any, cars: int, wheels: int) -> None:
    if not (isinstance(scale, int | float) and 1e-6 <= scale <= 1e12):
        raise ValueError(f"channel {brief(name)} has a scale of {brief(scale)}")
    fits = all(type(size) is int and size >= 0 for size in shape)
    if channel := CHANNELS.get(name):
        parts = [len(channel.parts)] if channel.parts else []
        fits &= shape == [wheels if is_of_wheels(name) else cars, *parts]
    if not fits:
        raise ValueError(f"channel {brief(name)} has a shape of {brief(shape)}")
