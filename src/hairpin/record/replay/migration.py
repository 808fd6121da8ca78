"""Reads a replay of format 1, whose `steer` was the raw input that is now `steer_input`."""

from collections.abc import Callable
from functools import partial

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.core.vehicle.assists import move_towards
from hairpin.record.frames import Frames
from hairpin.record.replay.frame_store import Segment
from hairpin.util.arrays import Floats


class SteerMigration:
    """Works `steer` out again, by passing the stored input through each car's own smoothing.

    The file doesn't say when a car was steered by angle, so then it is a share of the lock, not 0.
    """

    def __init__(self, segments: list[Segment], specs_at: Callable[[float], list[CarSpec]]) -> None:
        self._old, self._specs_at = segments, specs_at
        self._ends: list[Floats] = []  # each car's `steer` at the end of the first so many segments
        self.segments = [
            Segment(old.times, partial(self._unpack, n)) for n, old in enumerate(segments)
        ]

    def _unpack(self, n: int) -> Frames:
        times, values = self._old[n].frames()
        values["steer_input"] = asked = values["steer"]
        values["steer"] = steer = asked.copy()
        for car, spec in enumerate(self._specs_at(times[-1])):
            if seconds := spec.assists.smoothing:
                before = self._old[n - 1].times[-1] if n else times[0]
                now = self._end_of(n - 1)[car] if n else asked[0, car]
                for row, interval in enumerate(np.diff(times, prepend=before)):
                    now = steer[row, car] = move_towards(now, asked[row, car], interval / seconds)
        steer[np.isnan(asked)] = np.nan
        return Frames(times, values)

    def _end_of(self, n: int) -> Floats:
        while len(self._ends) <= n:
            self._ends.append(np.nan_to_num(self._unpack(len(self._ends)).values["steer"][-1]))
        return self._ends[n]
