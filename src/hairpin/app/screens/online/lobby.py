"""`LobbyPage`: who is here, the choice of car, and the last race's results."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from imgui_bundle import imgui

from hairpin.api.race.results import classification, counted
from hairpin.app.context import AppContext
from hairpin.app.platform.sdl import SdlEvent
from hairpin.app.screens.backdrop import Backdrop
from hairpin.app.screens.online.client import WindowClient
from hairpin.app.screens.settings_menu import WIDTH, Menu, heading
from hairpin.app.session.feeds import LiveFrames
from hairpin.app.widgets import theme
from hairpin.app.widgets.dialogs.menu import shade_column
from hairpin.app.widgets.hud.painter import HudPainter
from hairpin.app.widgets.menu_list import Row
from hairpin.game.playground.menu import race_facts
from hairpin.game.playground.race_setup import RaceSetup
from hairpin.util.terminal import harmless

_LONGEST = 400  # characters
_LINE, _TEXT, _PAD = 24.0, 16.0, 8.0
if TYPE_CHECKING:
    from hairpin.net.client.events import Member

_MARGIN = 32.0
_ABOVE_FACTS = 215.0  # from the bottom: the results keep clear of the caption
_MEMBERS = {"DRIVER": 190.0, "CAR": 115.0, "": 95.0}
_RESULTS = {"Pos": 42.0, "Driver": 190.0, "Laps": 50.0, "Time": 92.0, "Gap": 84.0, "Best lap": 92.0}


def paragraph(text: str, width: float, colour: theme.Colour = theme.MUTED) -> None:
    theme.paragraph(harmless(" ".join(text[:_LONGEST].split())), colour, width)


def sentence(problem: object) -> str:
    """
    >>> sentence("the server has stopped")
    'The server has stopped.'
    """
    return f"{theme.capital(str(problem)).rstrip('.')}."


def round_trip(seconds: float | None) -> str:
    return "" if seconds is None else f"{1000 * seconds:.0f} ms round trip"


class TableRow(NamedTuple):
    cells: Sequence[str]
    own: bool = False  # it is the player's
    last_colour: theme.Colour = theme.TEXT


def draw_table(
    name: str, columns: Mapping[str, float], lines: Sequence[TableRow], most_height: float
) -> None:
    """`columns` gives each heading its width, before scaling. `most_height` is in pixels."""
    unit = theme.scale()
    widths, step = [width * unit for width in columns.values()], round(_LINE * unit)
    with theme.font(12):
        _draw_line(TableRow(list(columns), last_colour=theme.MUTED), widths, step, theme.MUTED)
    imgui.push_style_var(imgui.StyleVar_.item_spacing, imgui.ImVec2(0, 0))
    shown = max(min(len(lines), int(most_height / step) - 1), 1)
    imgui.begin_child(name, (sum(widths), shown * step))
    with theme.font(_TEXT):
        for line in lines:
            _draw_line(line, widths, step, theme.TEXT)
    imgui.end_child()
    imgui.pop_style_var()


def _draw_line(
    line: TableRow, widths: Sequence[float], height: float, colour: theme.Colour
) -> None:
    (x, y), draw, pad = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list(), _PAD
    pad *= theme.scale()
    imgui.dummy((sum(widths), height))
    if not imgui.is_item_visible():
        return
    if line.own:
        corner = x + sum(widths), y + height
        draw.add_rect_filled((x, y), corner, theme.rgba(theme.RAISED), pad / 2)
    top = round(y + (height - imgui.get_font_size()) / 2)
    colours = [colour] * (len(widths) - 1) + [line.last_colour]
    for text, width, ink in zip(line.cells, widths, colours, strict=True):
        text = theme.shortened(harmless(text), width - pad)
        draw.add_text((round(x + pad), top), theme.rgba(ink), text)
        x += width


class LobbyPage:
    def __init__(self, context: AppContext, client: WindowClient) -> None:
        self.list = Menu(context)
        self._context, self._client = context, client
        self._backdrop = Backdrop(context, client.track)
        self._park()

    def handle(self, event: SdlEvent) -> None:
        self.list.handle(event)

    def update(self, seconds: float) -> None:
        if self.list.update(self._rows):
            self.list.focus = len(self._rows()) - 1  # Esc offers Leave, but doesn't take it
        self.list.focus = min(self.list.focus, len(self._rows()) - 1)
        self._race.advance(seconds)
        self._backdrop.show(self._frames.frame(), seconds, aside=True)

    def draw_scene(self) -> None:
        self._backdrop.draw()

    def draw_gui(self) -> None:
        if self.list.settings:
            self.list.settings.draw()
            return
        self._draw_column()
        self._backdrop.caption.draw(self._facts)
        if self._client.results():
            self._draw_results()

    def close(self) -> None:
        self._context.scene.clear()

    def _rows(self) -> list[Row]:
        client, leave = self._client, Row("Leave", self._context.app.pop)
        if client.server_closed:
            return [leave]
        go = "Ready for the next race" if client.results() else "Ready"
        ready = Row("Not ready after all" if client.is_ready else go, self._toggle_ready)
        role = "Watch" if client.is_spectator else "Drive"
        return [
            *([] if client.lobby.players_needed else [ready]),
            Row("Car", value=theme.capital(client.chosen.name), change=self._change_car),
            Row("You", value=role, change=lambda _: client.spectate(not client.is_spectator)),
            self.list.settings_row,
            leave,
        ]

    def _toggle_ready(self) -> None:
        self._client.spectate(False)
        self._client.ready(not self._client.is_ready)

    def _change_car(self, step: int) -> None:
        client, cars = self._client, self._client.choices
        client.choose_car(cars[(cars.index(client.chosen) + step) % len(cars)].name)
        self._park()

    def _park(self) -> None:
        race = self._race = RaceSetup(self._client.track, self._client.chosen).make_race()
        race.cars[0].control(brake=1.0)
        self._frames, self._facts = LiveFrames(race), race_facts(race)
        self._backdrop.show(self._frames.frame(), 0.0, aside=True)

    def _draw_column(self) -> None:
        client, unit, plain = self._client, theme.scale(), imgui.WindowFlags_.no_background
        painter = HudPainter.of_window()
        shade_column(painter, (WIDTH + 2 * _MARGIN) * unit / painter.unit)
        painter.flush()
        with theme.box("lobby", (_MARGIN * unit, _MARGIN * unit), (0, 0), plain):
            heading("Lobby")
            length = counted(client.laps, "lap") if client.track.closed else "One run"
            facts = [length, counted(client.lobby.cars, "car")]
            facts += [round_trip(client.ping)] if client.connected else []
            theme.write("  ·  ".join(filter(None, facts)), theme.MUTED)
            imgui.dummy((0, 8 * unit))
            self.list.draw(self._rows(), WIDTH * unit)
            imgui.dummy((0, 6 * unit))
            with theme.font(17):
                paragraph(self._status(), WIDTH * unit, theme.ACCENT)
            room = imgui.get_io().display_size.y - imgui.get_cursor_screen_pos().y - _MARGIN * unit
            members = sorted(client.lobby.members, key=lambda member: not member.you)
            lines = [_member_line(one, not client.lobby.players_needed) for one in members]
            draw_table("members", _MEMBERS, lines, room)

    def _status(self) -> str:
        client, lobby = self._client, self._client.lobby
        players = [one for one in lobby.members if one.connected and not one.spectator]
        if client.server_closed:
            return "The server has run its only race, and closed."
        if not client.connected:
            return "Reconnecting…"
        if lobby.players_needed:
            return f"The race starts with {counted(lobby.players_needed, 'player')}."
        if lobby.starts_in is not None:
            return f"Those who are ready start in {math.ceil(lobby.starts_in)} s."
        return "The race starts when everyone is ready." if players else "Waiting for a driver."

    def _draw_results(self) -> None:
        size, unit, results = imgui.get_io().display_size, theme.scale(), self._client.results()
        headings, rows = classification(results)
        places, own = [headings.index(name) for name in _RESULTS], self._client.car_index
        lines = [
            TableRow([str(row[place]) for place in places], result.car == own)
            for row, result in zip(rows, results, strict=True)
        ]
        with theme.box("results", (size.x - _MARGIN * unit, _MARGIN * unit), (1, 0)):
            heading("Results")
            room = size.y - imgui.get_cursor_screen_pos().y - _ABOVE_FACTS * unit
            draw_table("results", {k.upper(): width for k, width in _RESULTS.items()}, lines, room)


def _member_line(member: "Member", asks_if_ready: bool) -> TableRow:
    if not member.connected:
        state, colour = "away", theme.BAD
    elif member.ready or not (asks_if_ready or member.spectator):
        state, colour = "ready", theme.GOOD
    else:
        state, colour = "watching" if member.spectator else "not ready", theme.MUTED
    car = "" if member.spectator else theme.capital(member.car)
    return TableRow((member.name, car, state), member.you, colour)
