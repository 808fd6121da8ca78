"""The recent past of one car's channels: noted as a race runs, or read from a replay."""

import math
from collections.abc import Collection

import numpy as np

from hairpin.api.cars.readings import recorded
from hairpin.app.session.feeds import Feed
from hairpin.app.widgets.panels.car_sample import CarSample
from hairpin.core.readings import READINGS, RECORDED
from hairpin.record.channels import CHANNELS, RACE, STATUSES, is_of_wheels
from hairpin.record.frames import Frames
from hairpin.record.replay.replay import Replay
from hairpin.util.arrays import Floats

LONGEST_SPAN = 30.0  # s
_LEAST_GAP = 0.008  # s between samples
_KEPT = round(2 * LONGEST_SPAN / _LEAST_GAP)  # with as much again to rewind into
_BREAK = 1.0  # s: a line is not drawn across a longer gap
_PLACES = "track_distance", "track_offset"


class LiveHistory:
    """Every reading is noted, so that a plot has a past as soon as it is chosen.

    The race's channels cost more to find, so only those that are `wanted` are.
    """

    def __init__(self, feed: Feed, wheel_count: int) -> None:
        self._feed = feed
        names = *RECORDED, "present", *RACE
        widths = [wheel_count if is_of_wheels(n) else len(CHANNELS[n].parts) or 1 for n in names]
        ends = np.cumsum(widths).tolist()
        self._columns = dict(zip(names, map(slice, [0, *ends], ends), strict=False))
        self._times, self._rows = (
            np.zeros(_KEPT + _KEPT // 8),
            np.full((_KEPT + _KEPT // 8, ends[-1]), np.nan),  # written now, so memory stays flat
        )
        self._count = 0

    def note(self, sample: CarSample, wanted: Collection[str]) -> None:
        """Whatever was noted at this time or later is forgotten: that future did not happen."""
        time = sample.frame.time
        self._count = int(self._times[: self._count].searchsorted(time))
        gap = time - self._times[self._count - 1] if self._count else _BREAK
        if gap < _LEAST_GAP:
            return
        if gap > _BREAK:
            self._new_row(time - gap / 2)
        row, frame, car = self._new_row(time), sample.frame, sample.car
        if frame.present[car]:
            wheels = frame.wheels_of(car)
            for name in RECORDED:
                if name in frame.readings or READINGS[name].from_motion:  # a server sends fewer
                    values = recorded(name, frame.readings)
                    row[self._columns[name]] = values[wheels if is_of_wheels(name) else car]
        row[self._columns["present"]] = frame.present[car]
        for name in RACE.keys() & wanted:
            row[self._columns[name]] = self._read_race(sample, name)

    def between(self, name: str, start: float, end: float) -> tuple[Floats, Floats]:
        """The times, and a column for each part or wheel."""
        rows = _rows_between(self._times[: self._count], start, end)
        values = {channel: self._rows[rows, place] for channel, place in self._columns.items()}
        return self._times[rows], _columns(recorded(name, values))

    def _new_row(self, time: float) -> Floats:
        if self._count == len(self._times):
            # Flat, since NumPy would otherwise make a copy of rows that overlap.
            for table in self._times, self._rows:
                table[:_KEPT].reshape(-1)[:] = table[-_KEPT:].reshape(-1)
            self._count = _KEPT
        self._times[self._count], self._rows[self._count] = time, np.nan
        self._count += 1
        return self._rows[self._count - 1]  # type: ignore[no-any-return]

    def _read_race(self, sample: CarSample, name: str) -> float:
        if name in _PLACES:
            place = self._feed.track.locate(sample.frame.position[sample.car])
            return float(place[_PLACES.index(name)])
        for standing in self._feed.standings():
            if standing.car == sample.car:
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
            self._held = first, last, telemetry.frames()
        frames = self._held[2]
        times, values = frames.rows(_rows_between(frames.times, start, end))
        try:
            return times, _columns(recorded(name, values))
        except KeyError:  # the replay is older than the channel
            return times[:0], np.zeros((0, 4 if is_of_wheels(name) else 1))


def _rows_between(times: Floats, start: float, end: float) -> slice:
    return slice(int(times.searchsorted(start)), int(times.searchsorted(end, "right")))


def _columns(values: Floats) -> Floats:
    """A row for each time, and a column for each part or wheel."""
    return values.reshape(len(values), math.prod(values.shape[1:]))
