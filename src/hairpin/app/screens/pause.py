"""`Pause`: the menu over a race."""

from collections.abc import Sequence

from hairpin.app.context import Stage
from hairpin.app.platform.sdl import SdlEvent
from hairpin.app.screens.options import WIDTH, Options, centred, heading
from hairpin.app.widgets import theme
from hairpin.app.widgets.menu_list import MenuList, Row


class Pause:
    """`rows` come between Resume and Settings, and `last` after them."""

    def __init__(
        self, stage: Stage, rows: Sequence[Row], last: Sequence[Row], title: str = "Paused"
    ) -> None:
        self.open = True
        self.list = MenuList()
        self.options: Options | None = None
        self._stage, self._title = stage, title
        self._rows = [
            Row("Resume", self._resume),
            *rows,
            Row("Settings", self._open_settings),
            *last,
        ]

    def handle(self, event: SdlEvent) -> None:
        (self.options or self.list).handle(event)

    def update(self) -> None:
        if self.options:
            self.options.update()
            self.options = self.options if self.options.open else None
        elif self.list.update(lambda: self._rows) or self._stage.inputs.pressed("menu"):
            self._resume()

    def draw(self) -> None:
        if self.options:
            self.options.draw()
            return
        with centred("pause"):
            heading(self._title)
            self.list.draw(self._rows, 0.75 * WIDTH * theme.scale())

    def _resume(self) -> None:
        self.open = False

    def _open_settings(self) -> None:
        self.options = Options(self._stage)
