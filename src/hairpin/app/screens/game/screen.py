"""`GameScreen`: gives a game the players' input, and draws the `Display` that it answers with."""

import logging
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path
from typing import TypeAlias

from hairpin.app.context import AppContext, BaseScreen, InitialView
from hairpin.app.platform.input.menu_keys import MenuKeys
from hairpin.app.platform.main_loop import Screen
from hairpin.app.platform.sdl import SdlEvent, sdl2
from hairpin.app.screens.game.scene_view import SceneFeed, SceneView
from hairpin.app.screens.loading import draw_loading, draw_loading_label
from hairpin.app.screens.settings_menu import SettingsMenu
from hairpin.app.session.game_thread import GameThread
from hairpin.app.widgets import theme
from hairpin.app.widgets.dialogs.dialog_view import DialogView
from hairpin.app.widgets.text import lines
from hairpin.content.formats.picture_file import read_picture
from hairpin.game.app.runner import Runner
from hairpin.game.display import Display, Page
from hairpin.game.front_end import FrameInput, FrontEnd
from hairpin.util.errors import InputError
from hairpin.util.user_code.loading import Fault

PageOpener: TypeAlias = Callable[[AppContext, Page, Display], Screen]
_Answer: TypeAlias = tuple[Display, SceneFeed | None]

_log = logging.getLogger("hairpin")
_SLOW_FRAME = 0.5  # s that a frame may take before the window draws a loading picture
_LOADING_FRAME = 1 / 30  # s
_NOTICE_COLOURS = {"plain": theme.TEXT, "good": theme.GOOD, "bad": theme.BAD}


class GameScreen(BaseScreen):
    """It closes when the game is over. Offscreen, by default, each frame waits for the game's.

    While the game's thread is at work, nothing here reads its race: the last picture is redrawn.
    """

    def __init__(
        self,
        context: AppContext,
        make_runner: Callable[[FrontEnd], Runner],
        *,
        pages: Mapping[str, PageOpener] | None = None,
        view: InitialView | None = None,
        bot: bool = False,
        threaded: bool | None = None,
    ) -> None:
        super().__init__(context)
        threaded = not context.window.offscreen if threaded is None else threaded
        self.display = Display(title="", loading="Loading")
        self.scene = SceneView(context, view or InitialView(), threaded=threaded)
        self.dialog = DialogView(context.pictures)
        self.settings: SettingsMenu | None = None
        self.error: Fault | None = None  # that has stopped the game
        self.time = 0.0  # s that the game has been given
        self._pages, self._keys = pages or {}, MenuKeys()
        start_job = context.loader.start if threaded else None
        front_end = FrontEnd({"settings", *self._pages}, context.settings, start_job, bot=bot)
        self._make_runner = partial(make_runner, front_end)
        self._runner: Runner | None = None
        self._thread = GameThread(threaded=threaded)
        self._job: Future[_Answer] | None = None  # the game's frame, until it has answered
        self._feed: SceneFeed | None = None
        self._scenery_ready = True
        self._hidden = self._page_closed = False
        self._icon: Path | None = None
        self._loading_for = 0.0  # s

    @property
    def waiting(self) -> bool:
        """Whether the game is held up, by its own frame or by its scenery."""
        return self._job is not None or not (self._scenery_ready or self.display.dialog)

    def handle(self, event: SdlEvent) -> None:
        (self.settings or self._keys).handle(event)
        if event.type == sdl2.SDL_WINDOWEVENT:
            self._hidden |= event.window.event == sdl2.SDL_WINDOWEVENT_MINIMIZED
        super().handle(event)  # last, or the Esc that cancels a rebinding would leave its page too

    def update(self, seconds: float) -> None:
        super().update(seconds)
        if self.settings:
            self.settings.update()
            self.settings = self.settings if self.settings.open else None
        else:
            self._run_game(seconds)
        if self.context.app.screens[-1:] == [self]:
            self._show(seconds)

    def draw_scene(self) -> None:
        self.scene.draw_scene()

    def draw_gui(self) -> None:
        display, loader = self.display, self.context.loader
        if self.settings:
            self.settings.draw()
        elif self.waiting or (display.loading and not (display.dialog or display.scene)):
            icon = self.context.pictures.get(display.icon)
            draw_loading(display.title, display.loading, loader.progress, icon)
        else:
            if self._scenery_ready:
                self.scene.draw_hud(display)
            if self._loading_for > _SLOW_FRAME or not self._scenery_ready:
                draw_loading_label(display.loading, loader.progress, dim=bool(display.dialog))
            if display.dialog:
                has_controller = bool(self.context.inputs.controllers.plugged)
                self.dialog.draw(display.dialog, controller=has_controller)
                self.context.notices.floor = self.dialog.floor
        super().draw_gui()

    def close(self) -> None:
        try:
            self._thread.close(self._close_runner)
        finally:
            self._give_up_window()
            self.context.save_settings()

    def end(self) -> None:
        """The game is over."""
        self.context.app.pop()

    def _run_game(self, seconds: float) -> None:
        inputs, timeout = self._take_input(seconds), _LOADING_FRAME
        if not self.waiting:
            if not self.display.dialog:
                self.scene.handle_input()
            self._hidden = self._page_closed = False
            self.time += min(seconds, _SLOW_FRAME)
            self.context.loader.reset_progress()
            timeout = _SLOW_FRAME if self._runner else _LOADING_FRAME
            self._job = self._thread.start(partial(self._take_frame, seconds, inputs))
        if self._job and (self._job.done() or wait([self._job], timeout).done):
            job, self._job = self._job, None
            self._receive(*job.result())

    def _take_input(self, seconds: float) -> FrameInput:
        inputs, (pointed, click) = self.context.inputs, self.dialog.pointer.take()
        moves, self.dialog.scrolls = [*self._keys.take(seconds), *self.dialog.scrolls], []
        return FrameInput(
            tuple(inputs.presses),
            inputs.all_held(),
            tuple(map(inputs.raw_input, range(inputs.players))),
            tuple(moves),
            pointed,
            click,
            self._hidden,
            self._page_closed,
        )

    def _take_frame(self, seconds: float, inputs: FrameInput) -> _Answer:
        """On the game's thread."""
        self._runner = self._runner or self._make_runner()
        display, feed = self._runner.frame(seconds, inputs), self._feed
        if feed and not (display.scene and feed.is_of(display.scene)):
            feed.close()
            feed = None
        return display, feed or (SceneFeed(display.scene) if display.scene else None)

    def _close_runner(self) -> None:
        if self._runner:
            self._runner.close()

    def _receive(self, display: Display, feed: SceneFeed | None) -> None:
        """Act on all that a display says only once."""
        context, before = self.context, self.display
        if display.error and display.error != self.error and not display.over:
            _log.warning("hairpin: %s", display.error)
        self.error = display.error
        for notice in display.notices:
            colour = _NOTICE_COLOURS[notice.kind]
            context.notices.show(notice.text, topic=notice.topic or "", colour=colour)
        if context.sound:
            for problem in context.sound.play_game(display.music, display.sounds, display.paused):
                context.warn(problem)
        lines.use_fonts(display.fonts)
        if display.over:
            self.end()
            return
        self.display, self._feed = display, feed
        if not display.dialog:
            self._keys.stop_repeating()
        if display.title != before.title:
            context.window.title = display.title
        if display.icon and display.icon != self._icon:
            self._set_icon(display.icon)
        scene = display.scene
        context.inputs.players = len(scene.cars) if scene and scene.racing else 1
        context.inputs.keymap.use(display.actions, developer_keys=display.developer_keys)
        if display.page:
            self._open_page(display.page)

    def _show(self, seconds: float) -> None:
        self._loading_for = self._loading_for + seconds if self.display.loading else 0.0
        if self._job is None:
            self._scenery_ready = self.scene.prepare(self._feed, self.display.look)
        if self._job is None and self._scenery_ready:
            self.scene.update(self.display, self._feed, seconds)
        else:
            self.context.silence()

    def _set_icon(self, path: Path) -> None:
        self._icon = path
        try:
            self.context.window.set_icon(read_picture(path))
        except InputError as error:
            self.context.warn(error)

    def _open_page(self, page: Page) -> None:
        """The game gets no frame until the page has closed."""
        self._page_closed = True
        if page.name == "settings":
            self.settings = SettingsMenu(self.context)
        else:
            self._give_up_window()
            self.context.app.push(self._pages[page.name](self.context, page, self.display))

    def _give_up_window(self) -> None:
        self.scene.stop_preparing()
        self.scene.close()
        if self.context.sound:
            self.context.sound.play_game(None)
        self.context.inputs.players = 1
        self.context.inputs.keymap.use()
