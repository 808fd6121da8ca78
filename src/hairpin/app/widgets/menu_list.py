"""`MenuList`: the buttons and choices of the window's own pages, which look like a game's."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from imgui_bundle import imgui

from hairpin.app.platform.input.menu_keys import MenuKeys
from hairpin.app.platform.sdl import SdlEvent
from hairpin.app.widgets.dialogs.dialog_view import DialogView
from hairpin.app.widgets.dialogs.parts import ROW_GAP, ROW_STEP, draw_row
from hairpin.app.widgets.hud.painter import HudPainter
from hairpin.app.widgets.theme import Area
from hairpin.game.display import Menu, MenuRow


class Row(NamedTuple):
    """A button if it has `accept`, and otherwise a value that `change` moves on by 1 or -1."""

    label: str
    accept: Callable[[], None] | None = None
    value: str = ""
    change: Callable[[int], None] | None = None


class MenuList:
    def __init__(self) -> None:
        self.focus = 0
        self._keys, self._view = MenuKeys(), DialogView(None)

    @property
    def places(self) -> dict[str, Area]:
        """Of each row, by its label, as last drawn."""
        return self._view.places

    def handle(self, event: SdlEvent) -> None:
        self._keys.handle(event)

    def update(self, make_rows: Callable[[], Sequence[Row]]) -> bool:
        """Do what the player has asked of the rows. Returns whether that was to go back."""
        moves = self._keys.take(imgui.get_io().delta_time)
        pointed, click = self._view.pointer.take()
        self.focus = self.focus if pointed is None else pointed
        for move in [*moves, click] if click else moves:
            if move == "back":
                return True
            rows = make_rows()  # afresh, since the move before may have changed a value
            self.focus = (self.focus + (move == "down") - (move == "up")) % len(rows)
            row = rows[self.focus]
            if row.accept and move == "accept":
                row.accept()
                break  # the screen may have gone
            if row.change and move not in ("up", "down"):
                row.change(-1 if move == "left" else 1)
        return False

    def draw(self, rows: Sequence[Row], width: float) -> None:
        """At the cursor of the present ImGui window."""
        painter, targets = HudPainter.of_window(), []
        unit, (x, y) = painter.unit, imgui.get_cursor_screen_pos()
        for n, row in enumerate(map(_shown, rows)):
            place = x / unit, y / unit + n * ROW_STEP, width / unit
            targets += draw_row(painter, place, n, row.label, row.value, selected=n == self.focus)
        painter.flush(imgui.get_window_draw_list())
        imgui.dummy((width, (len(rows) * ROW_STEP - ROW_GAP) * unit))
        self._view.follow_pointer(targets, [row.label for row in rows])

    def draw_dialog(self, title: str, rows: Sequence[Row]) -> None:
        """In a panel of its own."""
        self._view.draw(Menu(title, tuple(map(_shown, rows)), min(self.focus, len(rows) - 1)))


def _shown(row: Row) -> MenuRow:
    return MenuRow(row.label, row.value if row.change else None)
