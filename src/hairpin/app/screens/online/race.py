"""A server's race, driven or watched, and `OnlineScreen`, which goes between it and the lobby."""

from collections.abc import Callable
from dataclasses import replace

from imgui_bundle import imgui

from hairpin.api.timing.standings import Standing
from hairpin.app.context import AppContext, BaseScreen
from hairpin.app.platform.sdl import SdlEvent
from hairpin.app.screens.online.client import JoinRequest, WindowClient
from hairpin.app.screens.online.lobby import LobbyPage, paragraph, round_trip, sentence
from hairpin.app.screens.settings_menu import WIDTH, PauseMenu, centred, heading
from hairpin.app.screens.viewer import Viewer
from hairpin.app.session.racing_lines import PlayerLines
from hairpin.app.widgets import theme
from hairpin.app.widgets.key_card import online_hints, rescue_advice
from hairpin.app.widgets.menu_list import MenuList, Row
from hairpin.net.errors import NetworkError
from hairpin.overlay.frame import Frame

_LONGEST_FRAME = 0.1  # s: after a longer stall, the controls don't leap
_SETTLING_FRAMES = 3  # the first ones are slow: they make the cars' models and the lettering
_BRAKE_IN_MENU = 0.4
_SLOW_LINE = 0.2  # s of round trip, above which the player is warned
_OFFLINE_ONLY = {"restart", "freeze", "step", "slow_motion", "rewind", "ghost"}


class _Feed:
    """The client's frames, with a racing line for the own car."""

    def __init__(self, client: WindowClient) -> None:
        self.track, self.laps, self._client = client.track, client.laps, client
        own = () if client.car_index is None else (client.car_index,)
        self.lines = PlayerLines(client.track, own)

    def frame(self) -> Frame:
        frame = self._client.frame()
        return replace(frame, driver_lines=self.lines.added_to([None] * len(frame.names)))

    def standings(self) -> list[Standing]:
        return self._client.standings()


class RacePage:
    def __init__(self, context: AppContext, client: WindowClient) -> None:
        self._context, self._client, self._car = context, client, client.car_index
        self._feed, self._frames = _Feed(client), 0
        self.pause: PauseMenu | None = None
        self.viewer = Viewer(context, self._feed, (self._car or 0,))
        self.viewer.update(0.0)

    def handle(self, event: SdlEvent) -> None:
        if self.pause:
            self.pause.handle(event)

    def take_controls(self, seconds: float) -> None:
        """Send the player's controls. Call it before the client advances."""
        if self._car is None:
            return
        if self.pause:  # the menu has the keys
            self._client.control(throttle=0.0, brake=_BRAKE_IN_MENU, steer=0.0, handbrake=0.0)
            return
        frame, dt = self.viewer.frame, min(seconds, _LONGEST_FRAME)
        controls = self._context.inputs.controls(0, frame, self._car, dt)
        if frame.time < 0:  # on the grid, the brake is a brake
            controls = controls._replace(gear=None)
        self._client.control(**controls._asdict())

    def update(self, seconds: float) -> None:
        self._show(seconds)
        self._frames += 1
        if self._frames >= _SETTLING_FRAMES:
            self._client.allow_start()
        if self.pause:
            self.pause.update()
            self.pause = self.pause if self.pause.open else None
        elif self._context.inputs.pressed("menu"):
            self._open_menu()
        else:
            self.viewer.handle_input()
            self._handle_input()

    def draw_scene(self) -> None:
        self.viewer.draw_scene()

    def draw_gui(self) -> None:
        if self.pause:
            self.pause.draw()
        else:
            self.viewer.draw_gui(self.status, results=self.viewer.viewports[0].car == self._car)

    def close(self) -> None:
        self.viewer.close()

    @property
    def status(self) -> str:
        client, watched = self._client, self.viewer.viewports[0].car
        if not client.connected:
            return "Reconnecting…"
        if client.waits_for_players:
            return "Waiting for every player to load the race"
        if watched != self._car:
            return f"Watching {theme.shortened(client.names[watched], 300 * theme.scale())}"
        if not self._driving:
            return "Waiting for the others to finish"
        slow = client.ping is not None and client.ping > _SLOW_LINE
        return f"Slow connection: {round_trip(round(client.ping or 0, 1))}" if slow else ""

    @property
    def _driving(self) -> bool:
        rows = self._client.standings()
        over = any(row.car == self._car and row.status != "running" for row in rows)
        return self._car is not None and not over

    def _show(self, seconds: float) -> None:
        context, viewer = self._context, self.viewer
        viewer.update(seconds, self._client.connected)
        viewer.key_card = online_hints(context.inputs, self._driving)
        viewport = viewer.viewports[0]
        viewport.rescue = rescue_advice(context.inputs, 0) if viewport.car == self._car else ""
        if "lines" in viewer.overlays.shown:
            for problem in self._feed.lines.update(viewer.frame.specs):
                context.notices.show(f"No racing line: {problem}", colour=theme.BAD)

    def _handle_input(self) -> None:
        for action, _ in self._context.inputs.presses:
            if action == "reset" and self._car is not None:
                self._client.rescue()
                self.viewer.viewports[0].car = self._car
            elif action in _OFFLINE_ONLY:
                self._context.notices.show("That key does nothing in an online race")

    def _open_menu(self) -> None:
        app, retire = self._context.app, [Row("Retire", self._retire)] * self._driving
        last = [Row("Leave the server", app.pop)]
        last += [Row("Quit", app.ask_to_quit)] * (len(app.screens) > 1)
        self.pause = PauseMenu(self._context, retire, last, "The race goes on")

    def _retire(self) -> None:
        self._client.retire()
        if self.pause:
            self.pause.open = False


class OnlineScreen(BaseScreen):
    """It closes `client` when it closes. If the server is lost, it sets `request.failure`."""

    def __init__(
        self,
        context: AppContext,
        request: JoinRequest,
        client: WindowClient,
        try_again: Callable[[], None],
    ) -> None:
        super().__init__(context)
        self.client, self._request = client, request
        self._current_race = client.current_race
        self.page = self._open_page()
        self.failure_menu = MenuList()
        self._rows = [Row("Leave", context.app.pop), Row("Join again", try_again)]

    def handle(self, event: SdlEvent) -> None:
        (self.failure_menu if self._request.failure else self.page).handle(event)
        super().handle(event)  # last, or the Esc that cancels a rebinding would leave its page too

    def update(self, seconds: float) -> None:
        super().update(seconds)
        if self._request.failure:
            if self.failure_menu.update(lambda: self._rows):
                self.context.app.pop()
            return
        try:
            self._advance(seconds)
        except NetworkError as error:
            self._request.failure = error
            self.context.silence()
        else:
            self.page.update(seconds)

    def draw_scene(self) -> None:
        self.page.draw_scene()

    def draw_gui(self) -> None:
        if self._request.failure:
            self._draw_failure()
        else:
            self.page.draw_gui()
        super().draw_gui()

    def close(self) -> None:
        self.client.close()
        self.page.close()
        self.context.save_settings()

    def _advance(self, seconds: float) -> None:
        if isinstance(self.page, RacePage):
            self.page.take_controls(seconds)
        events = self.client.advance()
        if self.client.current_race is not self._current_race:
            self._current_race = self.client.current_race
            self.page.close()
            self.page = self._open_page()
        if isinstance(self.page, RacePage):
            self.page.viewer.hud.add_events(events)

    def _open_page(self) -> LobbyPage | RacePage:
        return (LobbyPage if self._current_race is None else RacePage)(self.context, self.client)

    def _draw_failure(self) -> None:
        unit = theme.scale()
        with centred("disconnected"):
            heading("Disconnected")
            with theme.font(17):
                paragraph(sentence(self._request.failure), WIDTH * unit, theme.TEXT)
            imgui.dummy((0, 8 * unit))
            self.failure_menu.draw(self._rows, WIDTH * unit)
