"""`JoinScreen`: asks for an invite and a name."""

from imgui_bundle import imgui

from hairpin.app.context import Stage, StageScreen
from hairpin.app.platform.sdl import SdlEvent, sdl2
from hairpin.app.screens.online.connecting import ConnectingScreen
from hairpin.app.screens.online.guest import Visit
from hairpin.app.screens.online.words import paragraph
from hairpin.app.screens.options import centred, heading
from hairpin.app.widgets import theme
from hairpin.app.widgets.menu_list import MenuList, Row
from hairpin.util.errors import InputError

_WIDTH = 560.0
_LONGEST_INVITE, _LONGEST_NAME = 1000, 32  # characters
_NEXT_FIELD = sdl2.SDLK_TAB, sdl2.SDLK_UP, sdl2.SDLK_DOWN
_ADVICE = "Paste the invite that “hairpin serve” printed, or give the path of its file."


class JoinScreen(StageScreen):
    """The keyboard is always in a field. The mouse and controllers work the buttons."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.list = MenuList()
        self.visit = Visit("", stage.settings.name)
        self._field, self._move_focus = "Invite", True
        self._keys: list[int] = []

    def handle(self, event: SdlEvent) -> None:
        if event.type != sdl2.SDL_KEYDOWN:
            self.list.handle(event)
        elif not event.key.repeat:
            self._keys.append(event.key.keysym.sym)
        super().handle(event)

    def update(self, seconds: float) -> None:
        super().update(seconds)
        keys, self._keys = set(self._keys), []
        if self.list.update(self._rows) or sdl2.SDLK_ESCAPE in keys:
            self.stage.app.pop()
        elif keys & {sdl2.SDLK_RETURN, sdl2.SDLK_KP_ENTER}:
            self._join()
        elif keys.intersection(_NEXT_FIELD):
            self._field = "Your name" if self._field == "Invite" else "Invite"
            self._move_focus = True

    def draw_gui(self) -> None:
        visit, unit = self.visit, theme.scale()
        with centred("join"):
            heading("Join a race")
            paragraph(_ADVICE, _WIDTH * unit)
            visit.invite = self._draw_field("Invite", visit.invite)[:_LONGEST_INVITE]
            visit.name = self._draw_field("Your name", visit.name)[:_LONGEST_NAME]
            imgui.dummy((0, 6 * unit))
            if visit.failure:
                reason = str(visit.failure).removeprefix("could not join: ")
                paragraph(f"Could not join: {reason}", _WIDTH * unit, theme.BAD)
                imgui.dummy((0, 6 * unit))
            self.list.draw(self._rows(), _WIDTH * unit)
            theme.write("Tab  next field      Enter  join      Esc  back", theme.MUTED)
        super().draw_gui()

    def _rows(self) -> list[Row]:
        paste = Row("Paste the invite", self._paste)
        return [Row("Join", self._join), paste, Row("Back", self.stage.app.pop)]

    def _draw_field(self, label: str, text: str) -> str:
        unit = theme.scale()
        imgui.dummy((0, 4 * unit))
        theme.write(label, theme.MUTED)
        idle = not (imgui.is_any_item_active() or imgui.is_mouse_down(0))
        if label == self._field and (idle or self._move_focus):
            imgui.set_keyboard_focus_here()
            self._move_focus = False
        imgui.set_next_item_width(_WIDTH * unit)
        with theme.font(18):
            _, text = imgui.input_text(f"##{label}", text)
        if imgui.is_item_clicked():
            self._field = label
        return text

    def _paste(self) -> None:
        imgui.internal.clear_active_id()  # or the field would put its own text back
        self.visit.invite = " ".join(imgui.get_clipboard_text()[:_LONGEST_INVITE].split())
        self.list.focus = 0

    def _join(self) -> None:
        visit, stage = self.visit, self.stage
        visit.invite = visit.invite.strip()
        if not visit.invite:
            visit.failure = InputError("there is no invite yet: ask whoever runs the server")
            return
        stage.settings.name = visit.name
        stage.remember()
        stage.app.push(ConnectingScreen(stage, visit))
