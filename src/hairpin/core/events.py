"""`Event`: something that happened in a race."""

from types import SimpleNamespace
from typing import Any


class Event(SimpleNamespace):
    """It has a `kind`, a `car` (its index, or None), a `time`, and whatever its kind adds.

    >>> Event("lap", 0, 83.4561, lap=1)
    Event(kind='lap', car=0, time=83.456, lap=1)
    """

    kind: str
    car: int | None
    time: float

    def __init__(
        self, kind: str = "", car: int | None = None, time: float = 0.0, **details: Any
    ) -> None:
        # The defaults let `copy` and `pickle` make a blank event to fill in.
        super().__init__(kind=kind, car=car, time=to_millisecond(time), **details)


def to_millisecond(seconds: float) -> float:
    """Round a time as all reported times are rounded."""
    return round(float(seconds) * 1000) / 1000
