"""`Series`: the recent past of a value, in memory that never grows."""

import numpy as np

from hairpin.util.arrays import Floats

CAPACITY = 15_000
_LEAST_GAP = 0.004  # s: so that a full series spans a minute, whatever the rate


class Series:
    """The last 15,000 samples of a value, at most 250 a second, as `times` and `values`.

    >>> series = Series()
    >>> for time in (0.0, 1.0, 2.0, 0.5):  # the last is after a rewind
    ...     series.add(time, 10 * time)
    >>> series.values.tolist()
    [0.0, 5.0]
    """

    def __init__(self) -> None:
        # Twice the room, so that the samples are always in one piece, and are seldom moved.
        self._times, self._values = np.zeros((2, 2 * CAPACITY))
        self._start = self._end = 0

    @property
    def times(self) -> Floats:
        """A copy of the samples' times, in seconds, oldest first."""
        return self._times[self._start : self._end].copy()

    @property
    def values(self) -> Floats:
        """A copy of the samples' values, in the same order."""
        return self._values[self._start : self._end].copy()

    def add(self, time: float, value: float) -> None:
        """Add a sample. Any at this time or later are dropped, since the game has been rewound."""
        if len(self) and time <= self._times[self._end - 1]:
            self._end = self._find(time)
        if len(self) and time - self._times[self._end - 1] < _LEAST_GAP:
            return
        if self._end == len(self._times):
            kept, self._start, self._end = slice(self._start, self._end), 0, len(self)
            for samples in self._times, self._values:
                samples[: self._end] = samples[kept]
        self._times[self._end], self._values[self._end] = time, value
        self._end += 1
        self._start = max(self._start, self._end - CAPACITY)

    def between(self, start: float, end: float) -> tuple[Floats, Floats]:
        """The times and values from `start` to `end`, as views that the next `add` may change."""
        span = slice(self._find(start), self._find(np.nextafter(end, np.inf)))
        return self._times[span], self._values[span]

    def _find(self, time: float) -> int:
        return self._start + int(self._times[self._start : self._end].searchsorted(time))

    def __len__(self) -> int:
        return self._end - self._start

    def __repr__(self) -> str:
        return f"<Series: {len(self)} samples>"
