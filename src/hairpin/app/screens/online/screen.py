"""`OnlineScreen`: switches between a server's lobby and its races."""

from collections.abc import Callable

from imgui_bundle import imgui

from hairpin.app.context import AppContext, BaseScreen
from hairpin.app.platform.sdl import SdlEvent
from hairpin.app.screens.online.client import JoinRequest, WindowClient
from hairpin.app.screens.online.lobby import LobbyPage, paragraph, sentence
from hairpin.app.screens.online.race import RacePage
from hairpin.app.screens.settings_menu import WIDTH, centred, heading
from hairpin.app.widgets import theme
from hairpin.app.widgets.menu_list import MenuList, Row
from hairpin.net.errors import NetworkError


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
