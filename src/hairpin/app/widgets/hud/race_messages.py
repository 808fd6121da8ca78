"""`RaceMessages`: the start lights, warnings, and a message for each event of the race."""

import math
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from hairpin.api.timing.standings import Standing
from hairpin.app.widgets import theme
from hairpin.app.widgets.hud.instruments import speed_of
from hairpin.app.widgets.hud.painter import BEST, CENTRE, MARGIN, HudPainter
from hairpin.app.widgets.theme import ACCENT, BAD, GOOD, TEXT, Colour
from hairpin.content.level import Level
from hairpin.core.events import Event
from hairpin.overlay.frame import Frame
from hairpin.overlay.wording import SPEED_UNITS, speed_text
from hairpin.util.units import format_time

NOTICES_WIDTH, _BOTTOM = 296.0, 250.0
GREEN_FOR = 1.0  # s
_TOP = MARGIN + 76
_SHOWN_FOR = 3.5  # s
_MOST_KEPT = 256
_EARLY = 0.1  # s: a frame is drawn up to a step behind the events that it follows
_STALLED = 0.4  # of the idle speed
_OVERTURNED, _SLIDING = 0.5, 8.0  # the cosine of its tilt, and m/s
_UNLIT: Colour = (0.2, 0.22, 0.26, 1.0)
_RED: Colour = (0.95, 0.14, 0.12, 1.0)
_ALARM: Colour = (0.78, 0.09, 0.08, 0.94)
_ADVICE: Colour = (0.09, 0.30, 0.70, 0.94)


class RaceMessage(NamedTuple):
    time: float
    car: int | None  # None if it is for everyone
    text: str
    colour: Colour


class RaceMessages:
    """Messages run on the race's clock, so they wait in a pause, and a rewind removes them."""

    def __init__(self, track: Level, laps: int | None) -> None:
        self._laps, self._closed, self._pit_lane = laps, track.closed, track.pit_lane
        self._sectors = len(track.sectors)
        self._kept: deque[RaceMessage] = deque(maxlen=_MOST_KEPT)

    def add_events(self, events: Iterable[Event]) -> None:
        for event in events:
            car = None if event.kind == "chequered_flag" else event.car
            self._kept += [
                RaceMessage(event.time, car, *news) for news in self._messages_for(event)
            ]

    def current(self, time: float, car: int) -> list[RaceMessage]:
        while self._kept and self._kept[-1].time > time + _EARLY:
            self._kept.pop()
        while self._kept and self._kept[0].time < time - _SHOWN_FOR:
            self._kept.popleft()
        return [notice for notice in self._kept if notice.car in (car, None)]

    def warning(
        self, frame: Frame, own: Standing, units: str, rescue: str = ""
    ) -> tuple[str, Colour] | None:
        """The most urgent warning for this car, if any. It stays while its cause does."""
        if own.status != "running" or not frame.present[own.car]:
            return None
        if rescue and _is_overturned(frame, own.car):
            return rescue, _ADVICE
        if own.short_cut:  # going back is the wrong way too
            return "SHORT CUT: GO BACK", _ALARM
        if own.wrong_way:
            return "WRONG WAY", _ALARM
        if frame.rpm[own.car] < _STALLED * frame.specs[own.car].engine.idle_rpm:
            return "STALLED: CLUTCH IN", _ALARM
        if own.in_pits and self._pit_lane:
            limit, unit = self._pit_lane.speed_limit, SPEED_UNITS[units]
            speeding = round(speed_of(frame, own.car) / unit) > round(limit / unit)
            return f"PIT LIMIT {speed_text(limit, units)}", _ALARM if speeding else _ADVICE
        return None

    def draw(
        self,
        painter: HudPainter,
        frame: Frame,
        own: Standing,
        units: str,
        lights: bool,
        rescue: str,
    ) -> None:
        top, middle = _TOP, painter.width / 2
        if lights:
            top += _draw_start_lights(painter, frame.time)
        elif warning := self.warning(frame, own, units, rescue):
            wide = painter.measure(warning[0], 26, "italic") + 36
            painter.box(middle - wide / 2, top, wide, 40, warning[1])
            painter.text(middle, top + 20, warning[0], 26, TEXT, "italic", CENTRE)
            top += 44
        lines = min(int((_BOTTOM - top) / 30), 3)
        for notice in self.current(frame.time, own.car)[-lines:]:
            text = painter.fit(notice.text, 16, NOTICES_WIDTH - 24)
            wide = painter.measure(text, 16) + 24
            painter.box(middle - wide / 2, top, wide, 26)
            painter.text(middle, top + 13, text, 16, notice.colour, align=CENTRE)
            top += 30

    def _messages_for(self, event: Event) -> list[tuple[str, Colour]]:
        match event.kind:
            case "lap" if self._closed:
                text = f"Lap {event.lap}   {format_time(event.lap_time)}"
                best = f"Best lap   {format_time(event.lap_time)}"
                news = (best, BEST) if event.best else (text, TEXT)
                if not event.valid:
                    news = f"{text}   void", BAD
                return [news, ("Final lap", ACCENT)] if event.lap + 1 == self._laps else [news]
            case "sector" if event.sector < self._sectors:  # the last is reported as a lap
                return [(f"Sector {event.sector}   {event.sector_time:.3f}", TEXT)]
            case "lap_void":
                return [(f"Lap void: {event.reason}", BAD)]
            case "penalty":
                return [(f"{event.seconds:g} s penalty: {event.reason}", BAD)]
            case "retired":
                return [(f"Retired: {event.reason}", BAD)]
            case "rescue":
                return [("Back on the track", ACCENT)]
            case "back_on_course":
                return [("Back on course", GOOD)]
            case "pit_stop":
                return [("Pit stop made", GOOD)]
            case "chequered_flag":
                return [("Chequered flag", TEXT)]
        return []


def _is_overturned(frame: Frame, car: int) -> bool:
    """On its roof or its side, and not just going round a loop."""
    x, y, _, _ = frame.orientation[car].tolist()
    return bool(1 - 2 * (x * x + y * y) < _OVERTURNED and speed_of(frame, car) < _SLIDING)


def _draw_start_lights(painter: HudPainter, time: float) -> float:
    """A red light comes on in each of the last three seconds. Returns the height taken."""
    count, x = math.ceil(-time), painter.width / 2
    painter.box(x - 96, _TOP, 192, 120, theme.PANEL, 14)
    for light in range(3):
        colour = GOOD if time >= 0 else _RED if light < 4 - count else _UNLIT
        painter.disc(x + 56 * (light - 1), _TOP + 36, 25, (*colour[:3], 0.25))
        painter.disc(x + 56 * (light - 1), _TOP + 36, 20, colour)
    painter.text(x, _TOP + 90, str(count) if time < 0 else "GO", 52, TEXT, "italic", CENTRE)
    return 124
