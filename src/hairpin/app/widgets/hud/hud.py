"""`Hud`: the whole head-up display, for any car and any part of the window."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from imgui_bundle import imgui

from hairpin.api.timing.standings import Standing
from hairpin.app.render.cars.liveries import car_colours
from hairpin.app.session.feeds import Feed
from hairpin.app.widgets import theme
from hairpin.app.widgets.hud import leaderboard
from hairpin.app.widgets.hud.instruments import (
    CLOCK_BOTTOM,
    TACHO_SIZE,
    Tachometer,
    draw_clock,
    draw_delta,
)
from hairpin.app.widgets.hud.leaderboard import StandingsCache
from hairpin.app.widgets.hud.minimap import Minimap
from hairpin.app.widgets.hud.painter import GAP, MARGIN, HudPainter
from hairpin.app.widgets.hud.race_messages import GREEN_FOR, NOTICES_WIDTH, RaceMessages
from hairpin.app.widgets.theme import Area, Colour
from hairpin.content.cars.spec import CarSpec
from hairpin.core.events import Event
from hairpin.game.display import HUD_PARTS
from hairpin.overlay.frame import Frame
from hairpin.overlay.wording import SPEED_UNITS
from hairpin.util.errors import InputError, brief, suggest

_SIDE_SHARE = 0.32  # of the width: the most that legends or panels may take
_FOOT, _FOOT_SHARE = 130.0, 0.25  # the room at the bottom, and the most of the height that it takes
_MOST_PAINTERS = 8
_URGENT = {"start", "clock_started", "lap", "lap_void", "finish", "retired"}


class FreeSpace(NamedTuple):
    """What the HUD leaves free, in pixels. No two of the first three overlap."""

    left: Area  # for legends
    right: Area  # for panels
    bottom: Area  # for the key card or a timeline
    taken: tuple[Area, ...]  # by the HUD itself, for labels to keep off


class Hud:
    """One HUD draws every view of a split screen, under ImGui's windows."""

    def __init__(self, feed: Feed) -> None:
        self.parts = frozenset(HUD_PARTS)  # those that are shown
        self._track, self._laps = feed.track, feed.laps
        self._order, self._map = StandingsCache(feed), Minimap(feed.track)
        self._messages = RaceMessages(feed.track, feed.laps)
        self._specs: Sequence[CarSpec] = ()
        self._colours: list[Colour] = []
        self._tachometers: dict[int, Tachometer] = {}
        self._painters: dict[tuple[Area, float], HudPainter] = {}
        self._rooms: dict[tuple[HudPainter, bool, int], FreeSpace] = {}
        self._saw_countdown = False

    def add_events(self, events: Iterable[Event]) -> None:
        """Pass on the race's events, for the notices."""
        events = tuple(events)
        self._messages.add_events(events)
        if any(event.kind in _URGENT for event in events):
            self._order.expire()

    def draw(
        self,
        frame: Frame,
        car: int,
        area: Area | None = None,
        *,
        units: str = "km/h",
        delta: float | None = None,
        results: bool = True,
        rescue: str = "",
    ) -> FreeSpace:
        """`delta` replaces the car's own, which is to its best lap of this race.

        With `results`, their table replaces the rest once the car has finished or retired.
        `rescue` is the advice to show while the car is on its roof or its side.
        """
        if units not in SPEED_UNITS:
            raise InputError(f"there is no unit {brief(units)}: {suggest(units, SPEED_UNITS)}")
        painter, order = self._painter(area), self._order
        order.update(frame.time)
        self._update_cars(frame, car)
        own = order.by_car.get(car)
        over = results and own is not None and own.status != "running"
        if over:
            table = order.standings, own, self._colours, _foot(painter), self._track.closed
            painter.part((order.reading, car), leaderboard.draw_results, *table)
        else:
            if "map" in self.parts:
                self._map.draw(painter, frame, car, self._colours)
            if frame.present[car] and "speed" in self.parts:
                self._tachometers[car].draw(painter, frame, car, units)
            if own is not None:
                self._draw_race(painter, frame, own, units, delta, rescue)
        painter.flush()
        if (key := (painter, over, len(order.standings))) not in self._rooms:
            self._rooms[key] = self._room(painter, over)
        return self._rooms[key]

    def _draw_race(
        self,
        painter: HudPainter,
        frame: Frame,
        own: Standing,
        units: str,
        delta: float | None,
        rescue: str,
    ) -> None:
        delta = own.delta if delta is None else delta
        painter.part((self._order.reading, own.car, self.parts), self._draw_order, own)
        if "clock" in self.parts:
            draw_clock(painter, own, self._order.stopwatch(own.car, frame.time), self._track.closed)
            if delta is not None:
                draw_delta(painter, delta)
        self._saw_countdown |= frame.time < -0.1  # the first frame of any race is a step behind
        lights = self._saw_countdown and frame.time < GREEN_FOR
        if "messages" in self.parts:
            self._messages.draw(painter, frame, own, units, lights, rescue)

    def _draw_order(self, painter: HudPainter, own: Standing) -> None:
        standings = self._order.standings
        if "laps" in self.parts:
            leaderboard.draw_position(painter, own, len(standings), self._laps, self._track)
        if len(standings) > 1 and "standings" in self.parts:
            leaderboard.draw_leaderboard(painter, standings, own, self._colours)

    def _room(self, painter: HudPainter, results: bool) -> FreeSpace:
        centre = leaderboard.RESULTS_WIDTH if results else NOTICES_WIDTH
        side = min(_SIDE_SHARE * painter.width, (painter.width - centre) / 2 - GAP)
        right, bottom, foot = painter.width - MARGIN, painter.height - MARGIN, _foot(painter)
        under_board = leaderboard.board_bottom(painter, len(self._order.standings)) + GAP
        over_map = min(bottom - self._map.height, foot) - GAP
        corner = MARGIN + TACHO_SIZE + GAP  # the map is no wider than the tachometer
        taken = (
            [leaderboard.results_edges(painter, len(self._order.standings), foot)]
            if results
            else [
                (0, 0, MARGIN + leaderboard.BOARD_WIDTH, under_board),
                (0, bottom - self._map.height, corner, painter.height),
                (painter.width - corner, bottom - TACHO_SIZE, painter.width, painter.height),
                ((painter.width - centre) / 2, 0, (painter.width + centre) / 2, CLOCK_BOTTOM),
            ]
        )
        return FreeSpace(
            left=painter.between(MARGIN, under_board, side, over_map),
            right=painter.between(painter.width - side, MARGIN, right, bottom - TACHO_SIZE - GAP),
            bottom=painter.between(corner, foot, painter.width - corner, bottom),
            taken=tuple(painter.between(*edges) for edges in taken),
        )

    def _painter(self, area: Area | None) -> HudPainter:
        window = imgui.get_io().display_size
        key = area or (0.0, 0.0, window.x, window.y), theme.scale()
        if key not in self._painters:
            if len(self._painters) == _MOST_PAINTERS:  # the window is being resized
                self._painters, self._rooms = {}, {}
            self._painters[key] = HudPainter(key[0])
        return self._painters[key]

    def _update_cars(self, frame: Frame, car: int) -> None:
        specs = frame.specs
        if specs is not self._specs:
            self._specs, self._tachometers = specs, {}
            paints = car_colours(specs, frame.players, frame.stored_models).tolist()
            self._colours = [(r, g, b, 1.0) for r, g, b in paints]
        if car not in self._tachometers:
            self._tachometers[car] = Tachometer(specs[car])


def _foot(painter: HudPainter) -> float:
    """Where the room at the bottom begins."""
    return painter.height - MARGIN - min(_FOOT, _FOOT_SHARE * painter.height)
