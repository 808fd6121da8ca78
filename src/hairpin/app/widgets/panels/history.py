"""The recent past of one car's channels: noted as a race runs, or read from a replay."""

from collections.abc import Callable, Collection
from operator import attrgetter

import numpy as np

from hairpin.app.session.feed import Feed
from hairpin.app.widgets.panels.subject import Subject
from hairpin.record.channels import CAR, DERIVED, RACE, STATUSES, is_of_wheels
from hairpin.record.frames import Frames, StoredReadings
from hairpin.record.replay.replay import Replay
from hairpin.util.arrays import Floats

LONGEST_SPAN = 30.0  # s
_LEAST_GAP = 0.008  # s between samples
_KEPT = round(2 * LONGEST_SPAN / _LEAST_GAP)  # with as much again to rewind into
_BREAK = 1.0  # s: a line is not drawn across a longer gap
_OF_CARS = attrgetter(*(name for name in CAR if not is_of_wheels(name)))
_OF_WHEELS = attrgetter(*filter(is_of_wheels, CAR))  # these come last
_PLACES = "track_distance", "track_offset"


class LiveHistory:
    """Every reading is noted, so that a plot has a past as soon as it is chosen.

    The race's channels cost more to find, so only those that are `wanted` are.
    """

    def __init__(self, feed: Feed, wheel_count: int) -> None:
        self._feed = feed
        widths = [wheel_count if is_of_wheels(n) else len(c.parts) or 1 for n, c in CAR.items()]
        ends = np.cumsum(widths + [1] * len(RACE)).tolist()
        self._columns = dict(zip(CAR | RACE, map(slice, [0, *ends], ends), strict=False))
        self._times, self._rows = (
            np.zeros(_KEPT + _KEPT // 8),
            np.full((_KEPT + _KEPT // 8, ends[-1]), np.nan),  # written now, so memory stays flat
        )
        self._count = 0

    def note(self, subject: Subject, wanted: Collection[str]) -> None:
        """Whatever was noted at this time or later is forgotten: that future did not happen."""
        time = subject.frame.time
        self._count = int(self._times[: self._count].searchsorted(time))
        gap = time - self._times[self._count - 1] if self._count else _BREAK
        if gap < _LEAST_GAP:
            return
        if gap > _BREAK:
            self._new_row(time - gap / 2)
        row, frame, car = self._new_row(time), subject.frame, subject.car
        if frame.present[car]:
            wheels = frame.wheels_of(car)
            readings = [one[car] for one in _OF_CARS(frame)]
            readings += [one[wheels] for one in _OF_WHEELS(frame)]
            row[: -len(RACE)] = np.concatenate(readings, axis=None)
        row[self._columns["present"]] = frame.present[car]
        for name in RACE.keys() & wanted:
            row[self._columns[name]] = self._read_race(subject, name)

    def between(self, name: str, start: float, end: float) -> tuple[Floats, Floats]:
        """The times, and a column for each part or wheel."""
        rows = _rows_between(self._times[: self._count], start, end)
        return self._times[rows], _channel(name, lambda n: self._rows[rows, self._columns[n]])

    def _new_row(self, time: float) -> Floats:
        if self._count == len(self._times):
            # Flat, since NumPy would otherwise make a copy of rows that overlap.
            for table in self._times, self._rows:
                table[:_KEPT].reshape(-1)[:] = table[-_KEPT:].reshape(-1)
            self._count = _KEPT
        self._times[self._count], self._rows[self._count] = time, np.nan
        self._count += 1
        return self._rows[self._count - 1]  # type: ignore[no-any-return]

    def _read_race(self, subject: Subject, name: str) -> float:
        if name in _PLACES:
            place = self._feed.track.locate(subject.frame.position[subject.car])
            return float(place[_PLACES.index(name)])
        for standing in self._feed.standings():
            if standing.car == subject.car:
                value = getattr(standing, name)
                return float(STATUSES.index(value) if name == "status" else value)
        return np.nan


class ReplayHistory:
    """A replay knows its own past, so a plot is whole straight after a seek."""

    def __init__(self, replay: Replay, car: int) -> None:
        self._replay, self._car = replay, car
        self._held: tuple[float, float, Frames] | None = None

    def between(self, name: str, start: float, end: float) -> tuple[Floats, Floats]:
        if self._held is None or start < self._held[0] or end > self._held[1]:
            first, last = start - _BREAK, end + 3 * _BREAK  # so that playing seldom reads more
            telemetry = self._replay.telemetry(self._car, start=first, end=last)
            self._held = first, last, telemetry._frames()
        frames = self._held[2]
        rows = _rows_between(frames.times, start, end)

        def read(name: str) -> Floats:
            values = frames.values[name][rows]
            return values[:, 0] if values.ndim == 3 else values

        return frames.times[rows], _channel(name, read)


def _rows_between(times: Floats, start: float, end: float) -> slice:
    return slice(int(times.searchsorted(start)), int(times.searchsorted(end, "right")))


def _channel(name: str, read: Callable[[str], Floats]) -> Floats:
    values: Floats = getattr(StoredReadings(read), name) if name in DERIVED else read(name)
    return values if values.ndim == 2 else values[:, None]
