"""`FrameStore`: all of a replay's frames, kept packed and unpacked a second at a time."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from hairpin.record.frames import Frames, interpolate, join
from hairpin.util.arrays import Floats

_KEPT_UNPACKED = 8


@dataclass(eq=False)
class Segment:
    """A second or so of frames. It may hold more than `times` lists, if a rewind undid the rest."""

    times: Floats
    unpack: Callable[[], Frames]

    def frames(self) -> Frames:
        return self.unpack().rows(slice(len(self.times)))

    @cached_property
    def furthest(self) -> Floats:
        """Each car's greatest progress so far in this run, at each time."""
        return np.maximum.accumulate(self.frames().values["progress"])


class FrameStore:
    def __init__(self, segments: list[Segment]) -> None:
        self._segments = segments
        self._starts = [float(segment.times[0]) for segment in segments]
        self.start, self.end = self._starts[0], float(segments[-1].times[-1])
        self._unpacked = lru_cache(_KEPT_UNPACKED)(Segment.frames)

    def at(self, time: float) -> dict[str, Floats]:
        n = self._segment_at(time)
        frames = self._unpacked(self._segments[n])
        if time > frames.times[-1] and n + 1 < len(self._segments):
            following = self._unpacked(self._segments[n + 1])
            frames = join([frames.rows(slice(-1, None)), following.rows(slice(1))])
        return interpolate(frames, time)

    def last_frame_time(self, time: float) -> float:
        """The time of the last frame that is no later, or else of the first."""
        times = self._segments[self._segment_at(time)].times
        return float(times[max(int(np.searchsorted(times, time, "right")) - 1, 0)])

    def between(self, start: float, end: float) -> Iterator[Frames]:
        """At least one piece, though it may be empty."""
        first = self._segment_at(start)
        for segment in self._segments[first : max(self._segment_at(end), first) + 1]:
            frames = self._unpacked(segment)
            yield frames.rows((frames.times >= start) & (frames.times <= end))

    def time_of(self, car: int, progress: float, before: float) -> float | None:
        """When a car reached this progress, if the frames up to about `before` show it."""
        segments, last = self._segments, self._segment_at(before)
        n = bisect_left(segments, progress, hi=last, key=lambda segment: segment.furthest[-1, car])
        near = segments[max(n - 1, 0) : n + 1]
        times = np.concatenate([segment.times for segment in near])
        furthest = np.maximum.accumulate(np.concatenate([s.furthest[:, car] for s in near]))
        if not furthest[0] <= progress <= furthest[-1]:
            return None
        row = int(np.searchsorted(furthest, progress))
        pair = slice(max(row - 1, 0), row + 1)
        return float(np.interp(progress, furthest[pair], times[pair]))

    def _segment_at(self, time: float) -> int:
        return max(bisect_right(self._starts, time) - 1, 0)
