"""The settings menu, and the menus of an online race that lead to it."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, TypeVar

from imgui_bundle import imgui

from hairpin.app.context import AppContext
from hairpin.app.platform.sdl import SdlEvent
from hairpin.app.screens.key_bindings import ControlsPage
from hairpin.app.settings import Settings
from hairpin.app.widgets import theme
from hairpin.app.widgets.menu_list import MenuList, Row

Value = TypeVar("Value", bound=Any)

WIDTH = 400.0
_CONTROLS_SIZE = 640.0, 440.0
_TENTHS = [n / 10 for n in range(11)]


def choice(
    settings: Settings,
    label: str,
    name: str,
    values: Sequence[Value],
    show: Callable[[Value], str] = str,
    *,
    wraps: bool = True,
) -> Row:
    """A row that steps a setting through `values`. A number between them goes to the next."""
    now: Value = getattr(settings, name)

    def change(step: int) -> None:
        ring = list(values) if now in values else sorted([*values, now])
        place = ring.index(now) + step
        place = place % len(ring) if wraps else min(max(place, 0), len(ring) - 1)
        setattr(settings, name, ring[place])

    return Row(label, value=show(now), change=change)


def heading(text: str) -> None:
    theme.write(text, size=36, style="italic")
    imgui.spacing()


def centred(name: str) -> AbstractContextManager[None]:
    """A box in the middle of the window, over a dimmed scene."""
    size = imgui.get_io().display_size
    imgui.get_background_draw_list().add_rect_filled((0, 0), size, theme.rgba(theme.BACKDROP, 0.3))
    return theme.box(name, (size.x / 2, size.y / 2), (0.5, 0.5))


class SettingsMenu:
    def __init__(self, context: AppContext) -> None:
        self.open = True
        self.list = MenuList()
        self._context = context
        self._controls: ControlsPage | None = None

    def handle(self, event: SdlEvent) -> None:
        if not (self._controls and self._controls.waiting):
            self.list.handle(event)

    def update(self) -> None:
        if self.list.update(self._rows):
            self._back()

    def draw(self) -> None:
        if self._controls is None:
            self.list.draw_dialog("Settings", self._rows())
            return
        width, height = (side * theme.scale() for side in _CONTROLS_SIZE)
        with centred("controls"):
            heading("Controls")
            imgui.begin_child("page", (width, min(height, 0.55 * imgui.get_io().display_size.y)))
            self._controls.draw()
            imgui.end_child()
            self.list.draw(self._rows(), width)

    def _rows(self) -> list[Row]:
        back, settings = Row("Back", self._back), self._context.settings
        if self._controls:
            return [back]
        has_ghost = self._context.inputs.keymap.developer_keys
        qualities = "auto", "low", "medium", "high"
        return [
            choice(settings, "Speed in", "units", ("km/h", "mph")),
            choice(settings, "Quality", "quality", qualities, str.capitalize),
            choice(settings, "Volume", "volume", _TENTHS, _per_cent, wraps=False),
            choice(settings, "Steering help", "steering_help", _TENTHS, _per_cent, wraps=False),
            _switch(settings, "Auto clutch", "auto_clutch"),
            *([_switch(settings, "Ghost", "ghost")] if has_ghost else []),
            _switch(settings, "Key card", "key_card"),
            Row("Keys and buttons", self._open_controls),
            back,
        ]

    def _open_controls(self) -> None:
        self._controls, self.list = ControlsPage(self._context.inputs), MenuList()

    def _back(self) -> None:
        if self._controls:
            self._controls.close()
            self._controls, self.list = None, MenuList()
        else:
            self.open = False
        self._context.save_settings()


def _per_cent(share: float) -> str:
    return f"{share:.0%}"


def _switch(settings: Settings, label: str, name: str) -> Row:
    on = getattr(settings, name)
    return Row(label, value="On" if on else "Off", change=lambda _: setattr(settings, name, not on))


class Menu(MenuList):
    """A list with a Settings row. While the settings are open, they take its input."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.settings: SettingsMenu | None = None
        self.settings_row = Row("Settings", partial(self._open_settings, context))

    def handle(self, event: SdlEvent) -> None:
        (self.settings.handle if self.settings else super().handle)(event)

    def update(self, make_rows: Callable[[], Sequence[Row]]) -> bool:
        if self.settings is None:
            return super().update(make_rows)
        self.settings.update()
        self.settings = self.settings if self.settings.open else None
        return False

    def _open_settings(self, context: AppContext) -> None:
        self.settings = SettingsMenu(context)


class PauseMenu:
    """`rows` come between Resume and Settings, and `last` after them."""

    def __init__(
        self, context: AppContext, rows: Sequence[Row], last: Sequence[Row], title: str = "Paused"
    ) -> None:
        self.open = True
        self.list, self._context, self._title = Menu(context), context, title
        self._rows = [Row("Resume", self._resume), *rows, self.list.settings_row, *last]

    def handle(self, event: SdlEvent) -> None:
        self.list.handle(event)

    def update(self) -> None:
        menu_key = not self.list.settings and self._context.inputs.pressed("menu")
        if self.list.update(lambda: self._rows) or menu_key:
            self._resume()

    def draw(self) -> None:
        if self.list.settings:
            self.list.settings.draw()
        else:
            self.list.draw_dialog(self._title, self._rows)

    def _resume(self) -> None:
        self.open = False
