"""The screens that ask for an invite and a name, and then connect to the server."""

from concurrent.futures import Future
from threading import Event as Flag

from imgui_bundle import imgui

from hairpin.app.context import AppContext, BaseScreen, open_context
from hairpin.app.platform.sdl import SdlEvent, sdl2
from hairpin.app.screens.loading import draw_loading
from hairpin.app.screens.online.client import JoinRequest, WindowClient
from hairpin.app.screens.online.lobby import paragraph
from hairpin.app.screens.online.race import OnlineScreen
from hairpin.app.screens.settings_menu import centred, heading
from hairpin.app.widgets import theme
from hairpin.app.widgets.menu_list import MenuList, Row
from hairpin.net.errors import NetworkError
from hairpin.util.errors import InputError

_WIDTH = 560.0
_LONGEST_INVITE, _LONGEST_NAME = 1000, 32  # characters
_NEXT_FIELD = sdl2.SDLK_TAB, sdl2.SDLK_UP, sdl2.SDLK_DOWN
_ADVICE = "Paste the invite that “hairpin serve” printed, or give the path of its file."


def join_in_window(request: JoinRequest, size: tuple[int, int] = (1280, 720)) -> None:
    """Open the window on a server, until the player leaves. No name means the remembered one."""
    with open_context(size) as context:
        request.name = request.name or context.settings.name
        context.app.push(ConnectingScreen(context, request))
        context.app.run()


class ConnectingScreen(BaseScreen):
    """If it can't join, it sets `request.failure`, and goes back."""

    def __init__(self, context: AppContext, request: JoinRequest) -> None:
        super().__init__(context)
        self._request, self._given_up, self._reached = request, Flag(), False
        self._handed_on = False
        request.failure = None
        self._job = context.loader.start(self._connect)

    def update(self, seconds: float) -> None:
        super().update(seconds)
        context, request = self.context, self._request
        if context.inputs.pressed("menu"):
            context.app.pop()
        elif self._job.done():
            try:
                request.client = self._job.result()
            except (NetworkError, InputError) as error:
                request.failure = error
                context.app.pop()
            else:
                self._handed_on = True
                context.app.replace(OnlineScreen(context, request, request.client, self._try_again))

    def draw_gui(self) -> None:
        context = self.context
        doing = "Laying the track" if self._reached else "Connecting to the server"
        doing += f". {context.inputs.hint('menu')} cancels."
        draw_loading(context.window.title, doing, context.loader.progress)
        super().draw_gui()

    def close(self) -> None:
        if not self._handed_on:
            self._given_up.set()
            self._job.cancel()
            self._job.add_done_callback(_leave)

    def _connect(self) -> WindowClient:
        client = WindowClient(self._request, self._given_up)
        self._reached = True
        try:
            client.warm_up()
            client.advance()  # a race that is already lined up is set up here too
        except BaseException:
            client.close()
            raise
        return client

    def _try_again(self) -> None:
        self.context.app.pop()  # first, so that the old client lets go of its token
        self.context.app.push(ConnectingScreen(self.context, self._request))


def _leave(job: Future[WindowClient]) -> None:
    if not job.cancelled() and job.exception() is None:
        job.result().close()


class JoinScreen(BaseScreen):
    """The keyboard is always in a field. The mouse and controllers work the buttons."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.list = MenuList()
        self.request = JoinRequest("", context.settings.name)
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
            self.context.app.pop()
        elif keys & {sdl2.SDLK_RETURN, sdl2.SDLK_KP_ENTER}:
            self._join()
        elif keys.intersection(_NEXT_FIELD):
            self._field = "Your name" if self._field == "Invite" else "Invite"
            self._move_focus = True

    def draw_gui(self) -> None:
        request, unit = self.request, theme.scale()
        with centred("join"):
            heading("Join a race")
            paragraph(_ADVICE, _WIDTH * unit)
            request.invite = self._draw_field("Invite", request.invite)[:_LONGEST_INVITE]
            request.name = self._draw_field("Your name", request.name)[:_LONGEST_NAME]
            imgui.dummy((0, 6 * unit))
            if request.failure:
                reason = str(request.failure).removeprefix("could not join: ")
                paragraph(f"Could not join: {reason}", _WIDTH * unit, theme.BAD)
                imgui.dummy((0, 6 * unit))
            self.list.draw(self._rows(), _WIDTH * unit)
            theme.write("Tab  next field      Enter  join      Esc  back", theme.MUTED)
        super().draw_gui()

    def _rows(self) -> list[Row]:
        paste = Row("Paste the invite", self._paste)
        return [Row("Join", self._join), paste, Row("Back", self.context.app.pop)]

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
        self.request.invite = " ".join(imgui.get_clipboard_text()[:_LONGEST_INVITE].split())
        self.list.focus = 0

    def _join(self) -> None:
        request, context = self.request, self.context
        request.invite = request.invite.strip()
        if not request.invite:
            request.failure = InputError("there is no invite yet: ask whoever runs the server")
            return
        context.settings.name = request.name
        context.save_settings()
        context.app.push(ConnectingScreen(context, request))
