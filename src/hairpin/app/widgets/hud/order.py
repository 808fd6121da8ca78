"""`Order`: a feed's standings, read less often than they are drawn."""

import math

from imgui_bundle import imgui

from hairpin.api.timing.standings import Standing
from hairpin.app.session.feed import Feed

_FRAMES_KEPT = 20
_LONGEST_KEPT = 1 / 3  # s of the race


class Order:
    """Reading a big field costs more than drawing the HUD, and gaps are easier read when still."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self.standings: list[Standing] = []
        self.by_car: dict[int, Standing] = {}
        self.reading = 0  # counts the times that they have been read
        self._before: dict[int, Standing] = {}
        self._time, self._due = math.nan, 0

    def expire(self) -> None:
        self._due = 0

    def update(self, time: float) -> None:
        count = imgui.get_frame_count()
        if count < self._due and 0 <= time - self._time < _LONGEST_KEPT:
            return
        self._time, self._due = time, count + _FRAMES_KEPT
        self.standings, self.reading = self._feed.standings(), self.reading + 1
        self._before, self.by_car = self.by_car, {row.car: row for row in self.standings}

    def stopwatch(self, car: int, time: float) -> float:
        """The time of this lap, run on since the reading, or of the whole race once it is over."""
        row = self.by_car[car]
        if row.status != "running":
            return row.total_time
        lap_time, before = row.current_lap_time, self._before.get(car)
        held = row.in_pits and before is not None and before.current_lap_time == lap_time
        return lap_time if held or not lap_time else lap_time + time - self._time
