"""`TokenBucket`: a limit on how often something may happen."""

import math


class TokenBucket:
    """So many a second. What is unused is saved, up to `burst`.

    >>> bucket = TokenBucket(1, burst=2)
    >>> [bucket.spend(now) for now in (0.0, 0.0, 0.5, 1.0)]
    [True, True, False, True]
    """

    def __init__(self, rate: float, burst: float) -> None:
        self._rate, self._burst = rate, burst
        self._saved, self._time = burst, -math.inf

    def spend(self, now: float) -> bool:
        self._saved = min(self._saved + (now - self._time) * self._rate, self._burst)
        self._time, allowed = now, self._saved >= 1
        self._saved -= allowed
        return allowed
