"""`DialogView`: draws a game's menu or table, and reports what the pointer does to it."""

from imgui_bundle import imgui

from hairpin.app.widgets.dialogs.menu import SIDE_MARGIN, SIDE_WIDTH, draw_menu
from hairpin.app.widgets.dialogs.parts import Target
from hairpin.app.widgets.dialogs.table import draw_table
from hairpin.app.widgets.hud.painter import MARGIN, HudPainter
from hairpin.app.widgets.key_card import Hint, draw_key_card
from hairpin.app.widgets.pictures import Pictures
from hairpin.app.widgets.theme import Area
from hairpin.game.display import TABLE_ROWS, Menu, Table
from hairpin.game.front_end import Move


class Pointer:
    """Follows the mouse over a dialog's targets."""

    def __init__(self) -> None:
        self._pointed: int | None = None
        self._click: Move | None = None
        self._pressed: int | None = None  # where the button went down

    def follow(self, targets: list[Target]) -> None:
        x, y = imgui.get_mouse_pos()
        under = next((target for target in targets if _holds(target.area, x, y)), None)
        if imgui.is_mouse_clicked(0):
            self._pressed = under and under.row
        if under is None or self._click:
            return
        if imgui.is_mouse_released(0) and self._pressed == under.row:
            self._pointed, self._click, self._pressed = under.row, under.move, None
        elif any(imgui.get_io().mouse_delta):
            self._pointed = under.row

    def point_at(self, index: int) -> None:
        self._pointed = index

    def take(self) -> tuple[int | None, Move | None]:
        """The row that it has moved onto or clicked since the last call, and that click."""
        taken, self._pointed, self._click = (self._pointed, self._click), None, None
        return taken


class DialogView:
    def __init__(self, pictures: Pictures | None) -> None:
        self.pointer = Pointer()
        self.scrolls: list[Move] = []  # of a table, by the mouse's wheel; take them away
        self.places: dict[str, Area] = {}  # of each row or button, as last drawn
        self.floor = 0.0  # pixels at the bottom that its keys have taken
        self._pictures = pictures
        self._title, self._first_row = "", 0
        self._wheel = 0.0  # a touchpad scrolls by parts of a click

    def draw(self, dialog: Menu | Table, *, controller: bool = False) -> None:
        """With `controller`, the keys that it names are a controller's."""
        painter = HudPainter.of_window()
        self._wheel -= imgui.get_io().mouse_wheel
        clicks, middle, wide = int(self._wheel), painter.width / 2, painter.width
        self._wheel -= clicks
        if dialog.title != self._title:
            self._title, self._first_row = dialog.title, 0
        if isinstance(dialog, Menu):
            targets, self._first_row = draw_menu(painter, dialog, self._pictures, self._first_row)
            labels = [row.label for row in dialog.rows]
            if clicks and labels:
                self.pointer.point_at(min(max(dialog.selected + clicks, 0), len(labels) - 1))
            if dialog.layout == "side":
                middle, wide = SIDE_MARGIN + SIDE_WIDTH / 2, SIDE_WIDTH
        else:
            targets, labels = draw_table(painter, dialog), list(dialog.buttons)
            if len(dialog.rows) > TABLE_ROWS:
                self.scrolls += ["down" if clicks > 0 else "up" for _ in range(abs(clicks))]
        painter.flush()
        self.follow_pointer(targets, labels)
        unit, bottom = painter.unit, painter.height * painter.unit
        hints = _hints(dialog, controller)
        self.floor = bottom - draw_key_card(
            hints, middle * unit, bottom - MARGIN * unit, wide * unit
        )

    def follow_pointer(self, targets: list[Target], labels: list[str]) -> None:
        self.pointer.follow(targets)
        self.places = {labels[target.row]: target.area for target in targets}


def _hints(dialog: Menu | Table, controller: bool) -> list[Hint]:
    if isinstance(dialog, Menu):
        count, has_values = len(dialog.rows), any(row.value is not None for row in dialog.rows)
        upright, sideways = "choose" * (count > 1), "change" * has_values
    else:
        count = len(dialog.buttons)
        upright, sideways = "scroll" * (len(dialog.rows) > TABLE_ROWS), "choose" * (count > 1)
    hints: list[Hint] = [(("Up", "Down"), upright), (("Left", "Right"), sideways)]
    hints.append((("A" if controller else "Enter",), "go" * (count > 0)))
    return [hint for hint in hints if hint[1]]


def _holds(area: Area, x: float, y: float) -> bool:
    left, top, width, height = area
    return left <= x < left + width and top <= y < top + height
