"""`OnlineScreen`: a stay at a server, from its lobby to its races and back."""

from collections.abc import Callable

from imgui_bundle import imgui

from hairpin.app.context import Stage, StageScreen
from hairpin.app.platform.sdl import SdlEvent
from hairpin.app.screens.online.guest import Guest, Visit
from hairpin.app.screens.online.lobby import LobbyPage
from hairpin.app.screens.online.racing import RacePage
from hairpin.app.screens.online.words import paragraph, sentence
from hairpin.app.screens.options import WIDTH, centred, heading
from hairpin.app.widgets import theme
from hairpin.app.widgets.menu_list import MenuList, Row
from hairpin.net.errors import NetworkError


class OnlineScreen(StageScreen):
    """It closes `guest` when it goes. If the server is lost, the visit is left the reason."""

    def __init__(
        self, stage: Stage, visit: Visit, guest: Guest, try_again: Callable[[], None]
    ) -> None:
        super().__init__(stage)
        self.guest, self._visit = guest, visit
        self._heat = guest.heat
        self.page = self._open_page()
        self.ways_on = MenuList()
        self._rows = [Row("Leave", stage.app.pop), Row("Join again", try_again)]

    def handle(self, event: SdlEvent) -> None:
        (self.ways_on if self._visit.failure else self.page).handle(event)
        super().handle(event)  # last, or the Esc that cancels a rebinding would leave its page too

    def update(self, seconds: float) -> None:
        super().update(seconds)
        if self._visit.failure:
            if self.ways_on.update(lambda: self._rows):
                self.stage.app.pop()
            return
        try:
            self._keep_up(seconds)
        except NetworkError as error:
            self._visit.failure = error
            self.stage.silence()
        else:
            self.page.update(seconds)

    def draw_scene(self) -> None:
        self.page.draw_scene()

    def draw_gui(self) -> None:
        if self._visit.failure:
            self._draw_failure()
        else:
            self.page.draw_gui()
        super().draw_gui()

    def close(self) -> None:
        self.guest.close()
        self.page.close()
        self.stage.remember()

    def _keep_up(self, seconds: float) -> None:
        if isinstance(self.page, RacePage):
            self.page.take_controls(seconds)
        events = self.guest.advance()
        if self.guest.heat is not self._heat:
            self._heat = self.guest.heat
            self.page.close()
            self.page = self._open_page()
        if isinstance(self.page, RacePage):
            self.page.viewer.hud.hear(events)

    def _open_page(self) -> LobbyPage | RacePage:
        return (LobbyPage if self._heat is None else RacePage)(self.stage, self.guest)

    def _draw_failure(self) -> None:
        unit = theme.scale()
        with centred("disconnected"):
            heading("Disconnected")
            with theme.font(17):
                paragraph(sentence(self._visit.failure), WIDTH * unit, theme.TEXT)
            imgui.dummy((0, 8 * unit))
            self.ways_on.draw(self._rows, WIDTH * unit)
