"""A client's idea of the server's time, made only of when messages leave and arrive.

Three times matter, all in seconds of the server's clock:

    shown  <  heard  <  (the server's present)  <  predicted

`heard` is the time of a state that arrives now by the quickest way. Other cars are `shown` far
enough behind it that the next state has nearly always come. The own car is `predicted` far enough
ahead that its controls nearly always reach the server before their step.
"""

import math
from collections import deque

import numpy as np

from hairpin.util.arrays import Floats

_RATE_WINDOW, _RECENT = 8.0, 1.0  # s of arrivals that give the clock's rate, and its setting
_SHORTEST_BASE = 0.5  # s: a rate measured over less would be mostly jitter
_RATES = 0.7, 1.4
_SAMPLES = 75  # five seconds of states
_PERCENTILE = 0.98
_MARGIN = 0.015  # s
_OUTLIER = 0.2  # s over the median: such a delay is an outage, and not worth allowing for
_SLOWEST_FRAME = 0.1  # s: likewise for a pause of the client's own
_MOST_LEAD = 1.0  # s
FURTHEST = _MOST_LEAD + 0.25  # s past the last state
_PULL, _MOST_SLEW, _LEAP = 3.0, 0.1, 0.25  # per s, a share, s


class ServerClock:
    """`now` is the local clock, which may be set wrong, and may run fast or slow."""

    def __init__(self, state_interval: float, round_trip: float) -> None:
        self.rate = 1.0  # the server's seconds in one of ours
        self.lead = min(round_trip + state_interval, _MOST_LEAD)  # of `predicted` over `heard`
        self.delay = 2 * state_interval  # of `shown` behind `heard`
        self._interval, self._offset = state_interval, 0.0
        self._arrivals: deque[tuple[float, float]] = deque(maxlen=4 * _SAMPLES)
        self._sendings: deque[tuple[int, float]] = deque(maxlen=2 * _SAMPLES)
        self._lateness: deque[float] = deque(maxlen=_SAMPLES)
        self._trips: deque[float] = deque(maxlen=_SAMPLES)

    def heard(self, now: float) -> float:
        return self._offset + self.rate * now

    def hear(self, now: float, time: float) -> None:
        """Note that the state of `time` has just arrived."""
        self._arrivals.append((now, time))
        local, remote = np.array(self._arrivals).T
        kept = local >= now - _RATE_WINDOW
        self._measure_rate(local[kept], remote[kept])
        # Jitter only ever delays, so the arrival that implies the latest time is the truest.
        self._offset = float((remote - self.rate * local)[local >= now - _RECENT].max())
        self._lateness.append(self.heard(now) - time)
        self.delay = 2 * self._interval + _high_percentile(self._lateness)  # two: one may be lost

    def note_sent(self, now: float, tick: int) -> None:
        """Controls up to `tick` have just been sent."""
        if not self._sendings or tick > self._sendings[-1][0]:
            self._sendings.append((tick, self.heard(now)))

    def note_receipt(self, now: float, time: float, tick: int) -> None:
        """At `time`, the newest controls that the server had were those up to `tick`.

        They had to last until then, so that is how far ahead they should have reached when they
        were sent. This takes in the round trip, its jitter, losses and the gaps between sendings.
        """
        following = self.heard(now)
        for sent_tick, sent in reversed(self._sendings):
            if sent_tick == tick:
                self._trips.append(time - max(sent, following - _SLOWEST_FRAME))
                self.lead = min(max(_high_percentile(self._trips), 0.0) + _MARGIN, _MOST_LEAD)
                return
            following = sent

    def _measure_rate(self, local: Floats, remote: Floats) -> None:
        """The slope between the quickest arrivals of the window's first third and of its last."""
        third, earliness = max(len(local) // 3, 1), remote - self.rate * local
        first = int(earliness[:third].argmax())
        last = len(local) - third + int(earliness[-third:].argmax())
        if (base := local[last] - local[first]) > _SHORTEST_BASE:
            self.rate = float(np.clip((remote[last] - remote[first]) / base, *_RATES))


class Playhead:
    """A time that follows an unsteady target smoothly, and never runs backwards."""

    def __init__(self) -> None:
        self.time = -math.inf

    def follow(self, target: float, elapsed: float, newest: float) -> float:
        """It waits if it gets too far past the `newest` state, whatever the local clock says."""
        before, behind = self.time, target - (self.time + elapsed)
        if behind > _LEAP:
            self.time = target
        elif behind < -_LEAP:
            self.time = max(self.time, target)
        else:
            self.time += elapsed * (1 + min(max(_PULL * behind, -_MOST_SLEW), _MOST_SLEW))
        self.time = max(min(self.time, newest + FURTHEST), before)
        return self.time


def _high_percentile(delays: deque[float]) -> float:
    ordered = sorted(delays)
    return min(ordered[int(_PERCENTILE * len(ordered))], ordered[len(ordered) // 2] + _OUTLIER)
