"""`Reel`: all of a replay's frames, kept packed and unpacked a second at a time."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from hairpin.record.frames import Frames, interpolate, join
from hairpin.util.arrays import Floats

_KEPT_UNPACKED = 8


@dataclass(eq=False)
class Strip:
    """A run of frames. It may hold more than `times` lists, if a rewind undid the rest."""

    times: Floats
    unpack: Callable[[], Frames]

    def frames(self) -> Frames:
        return self.unpack().rows(slice(len(self.times)))

    @cached_property
    def furthest(self) -> Floats:
        """Each car's greatest progress so far in this run, at each time."""
        return np.maximum.accumulate(self.frames().values["progress"])


class Reel:
    def __init__(self, strips: list[Strip]) -> None:
        self._strips = strips
        self._starts = [float(strip.times[0]) for strip in strips]
        self.start, self.end = self._starts[0], float(strips[-1].times[-1])
        self._frames = lru_cache(_KEPT_UNPACKED)(Strip.frames)

    def at(self, time: float) -> dict[str, Floats]:
        n = self._strip_at(time)
        frames = self._frames(self._strips[n])
        if time > frames.times[-1] and n + 1 < len(self._strips):
            following = self._frames(self._strips[n + 1])
            frames = join([frames.rows(slice(-1, None)), following.rows(slice(1))])
        return interpolate(frames, time)

    def last_frame_time(self, time: float) -> float:
        """The time of the last frame that is no later, or else of the first."""
        times = self._strips[self._strip_at(time)].times
        return float(times[max(int(np.searchsorted(times, time, "right")) - 1, 0)])

    def between(self, start: float, end: float) -> Iterator[Frames]:
        """At least one piece, though it may be empty."""
        first = self._strip_at(start)
        for strip in self._strips[first : max(self._strip_at(end), first) + 1]:
            frames = self._frames(strip)
            yield frames.rows((frames.times >= start) & (frames.times <= end))

    def time_of(self, car: int, progress: float, before: float) -> float | None:
        """When a car reached this progress, if the frames up to about `before` show it."""
        strips, last = self._strips, self._strip_at(before)
        n = bisect_left(strips, progress, hi=last, key=lambda strip: strip.furthest[-1, car])
        near = strips[max(n - 1, 0) : n + 1]
        times = np.concatenate([strip.times for strip in near])
        furthest = np.maximum.accumulate(np.concatenate([s.furthest[:, car] for s in near]))
        if not furthest[0] <= progress <= furthest[-1]:
            return None
        row = int(np.searchsorted(furthest, progress))
        pair = slice(max(row - 1, 0), row + 1)
        return float(np.interp(progress, furthest[pair], times[pair]))

    def _strip_at(self, time: float) -> int:
        return max(bisect_right(self._starts, time) - 1, 0)
