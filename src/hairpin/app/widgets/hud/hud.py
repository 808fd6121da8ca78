"""`Hud`: the whole head-up display, for any car and any part of the window."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from imgui_bundle import imgui

from hairpin.api.timing.standings import Standing
from hairpin.app.session.feed import Feed
from hairpin.app.widgets import theme
from hairpin.app.widgets.hud import boards
from hairpin.app.widgets.hud.announcer import GREEN_FOR, NOTICES_WIDTH, Announcer
from hairpin.app.widgets.hud.clock import CLOCK_BOTTOM, draw_clock, draw_delta
from hairpin.app.widgets.hud.dial import DIAL_SIZE, Dial
from hairpin.app.widgets.hud.minimap import Minimap
from hairpin.app.widgets.hud.order import Order
from hairpin.app.widgets.hud.pen import GAP, MARGIN, Pen
from hairpin.app.widgets.liveries import car_colours
from hairpin.app.widgets.theme import Area, Colour
from hairpin.content.cars.spec import CarSpec
from hairpin.core.events import Event
from hairpin.overlay.frame import Frame
from hairpin.overlay.wording import SPEED_UNITS
from hairpin.util.errors import InputError, brief, suggest

_SIDE_SHARE = 0.32  # of the width: the most that legends or panels may take
_FOOT, _FOOT_SHARE = 130.0, 0.25  # the room at the bottom, and the most of the height that it takes
_MOST_PENS = 8
_URGENT = {"start", "clock_started", "lap", "lap_void", "finish", "retired"}


class Room(NamedTuple):
    """What the HUD leaves free, in pixels. No two of the first three overlap."""

    left: Area  # for legends
    right: Area  # for panels
    bottom: Area  # for the key card or a timeline
    taken: tuple[Area, ...]  # by the HUD itself, for labels to keep off


class Hud:
    """One serves all the views of a split screen. It is drawn under ImGui's windows."""

    def __init__(self, feed: Feed) -> None:
        self._track, self._laps = feed.track, feed.laps
        self._order, self._map = Order(feed), Minimap(feed.track)
        self._announcer = Announcer(feed.track, feed.laps)
        self._specs: Sequence[CarSpec] = ()
        self._colours: list[Colour] = []
        self._dials: dict[int, Dial] = {}
        self._pens: dict[tuple[Area, float], Pen] = {}
        self._rooms: dict[tuple[Pen, bool, int], Room] = {}
        self._saw_countdown = False

    def hear(self, events: Iterable[Event]) -> None:
        """Pass on the race's events, for the notices."""
        events = tuple(events)
        self._announcer.hear(events)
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
    ) -> Room:
        """`delta` replaces the car's own, which is to its best lap of this race.

        With `results`, their table replaces the rest once the car has finished or retired.
        `rescue` is the advice to show while the car is on its roof or its side.
        """
        if units not in SPEED_UNITS:
            raise InputError(f"there is no unit {brief(units)}: {suggest(units, SPEED_UNITS)}")
        pen, order = self._pen(area), self._order
        order.update(frame.time)
        self._meet(frame, car)
        own = order.by_car.get(car)
        over = results and own is not None and own.status != "running"
        if over:
            table = order.standings, own, self._colours, _foot(pen), self._track.closed
            pen.part((order.reading, car), boards.draw_results, *table)
        else:
            self._map.draw(pen, frame, car, self._colours)
            if frame.present[car]:
                self._dials[car].draw(pen, frame, car, units)
            if own is not None:
                self._draw_race(pen, frame, own, units, delta, rescue)
        pen.flush()
        if (key := (pen, over, len(order.standings))) not in self._rooms:
            self._rooms[key] = self._room(pen, over)
        return self._rooms[key]

    def _draw_race(
        self, pen: Pen, frame: Frame, own: Standing, units: str, delta: float | None, rescue: str
    ) -> None:
        delta = own.delta if delta is None else delta
        pen.part((self._order.reading, own.car), self._draw_order, own)
        draw_clock(pen, own, self._order.stopwatch(own.car, frame.time), self._track.closed)
        if delta is not None:
            draw_delta(pen, delta)
        self._saw_countdown |= frame.time < -0.1  # the first frame of any race is a step behind
        lights = self._saw_countdown and frame.time < GREEN_FOR
        self._announcer.draw(pen, frame, own, units, lights, rescue)

    def _draw_order(self, pen: Pen, own: Standing) -> None:
        standings = self._order.standings
        boards.draw_position(pen, own, len(standings), self._laps, self._track)
        if len(standings) > 1:
            boards.draw_leaderboard(pen, standings, own, self._colours)

    def _room(self, pen: Pen, results: bool) -> Room:
        centre = boards.RESULTS_WIDTH if results else NOTICES_WIDTH
        side = min(_SIDE_SHARE * pen.width, (pen.width - centre) / 2 - GAP)
        right, bottom, foot = pen.width - MARGIN, pen.height - MARGIN, _foot(pen)
        under_board = boards.board_bottom(pen, len(self._order.standings)) + GAP
        over_map = min(bottom - self._map.height, foot) - GAP
        corner = MARGIN + DIAL_SIZE + GAP  # the map is no wider than the dial
        taken = (
            [boards.results_edges(pen, len(self._order.standings), foot)]
            if results
            else [
                (0, 0, MARGIN + boards.BOARD_WIDTH, under_board),
                (0, bottom - self._map.height, corner, pen.height),
                (pen.width - corner, bottom - DIAL_SIZE, pen.width, pen.height),
                ((pen.width - centre) / 2, 0, (pen.width + centre) / 2, CLOCK_BOTTOM),
            ]
        )
        return Room(
            left=pen.between(MARGIN, under_board, side, over_map),
            right=pen.between(pen.width - side, MARGIN, right, bottom - DIAL_SIZE - GAP),
            bottom=pen.between(corner, foot, pen.width - corner, bottom),
            taken=tuple(pen.between(*edges) for edges in taken),
        )

    def _pen(self, area: Area | None) -> Pen:
        window = imgui.get_io().display_size
        key = area or (0.0, 0.0, window.x, window.y), theme.scale()
        if key not in self._pens:
            if len(self._pens) == _MOST_PENS:  # the window is being resized
                self._pens, self._rooms = {}, {}
            self._pens[key] = Pen(key[0])
        return self._pens[key]

    def _meet(self, frame: Frame, car: int) -> None:
        specs = frame.specs
        if specs is not self._specs:
            self._specs, self._dials = specs, {}
            paints = car_colours(specs, frame.players).tolist()
            self._colours = [(r, g, b, 1.0) for r, g, b in paints]
        if car not in self._dials:
            self._dials[car] = Dial(specs[car])


def _foot(pen: Pen) -> float:
    """Where the room at the bottom begins."""
    return pen.height - MARGIN - min(_FOOT, _FOOT_SHARE * pen.height)
