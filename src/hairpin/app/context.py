"""`AppContext`: the window, settings, inputs, sound and scene that all screens share."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from imgui_bundle import imgui

from hairpin.app.platform.input.inputs import Inputs
from hairpin.app.platform.main_loop import App, Screen
from hairpin.app.platform.sdl import SdlEvent
from hairpin.app.platform.window import Window
from hairpin.app.render.quality import default_quality
from hairpin.app.render.scene import Scene
from hairpin.app.session.loader import Loader
from hairpin.app.settings import Settings
from hairpin.app.sound.output import Sound
from hairpin.app.widgets import theme
from hairpin.app.widgets.notices import Notices
from hairpin.app.widgets.pictures import Pictures
from hairpin.util.errors import InputError
from hairpin.util.files.user_folders import first_free

_log = logging.getLogger("hairpin")


class InitialView(NamedTuple):
    """The camera, overlays and panel to start with. None keeps the last run's."""

    camera: str | None = None
    overlays: tuple[str, ...] | None = None
    panel: str | None = None


class AppContext:
    """An offscreen window has no sound."""

    def __init__(self, app: App, settings: Settings) -> None:
        self.app, self.window, self.settings = app, app.window, settings
        self.notices = Notices()
        self.inputs = Inputs(settings)
        self.sound = None if self.window.offscreen else Sound(settings)
        self.scene = Scene(self.window.ctx)
        self.pictures = Pictures(self.window.gui, self.warn)
        self.loader = Loader()
        self._warned: set[str] = set()
        self._usual_quality = default_quality(self.window.ctx, not self.window.offscreen)
        self.warn(settings.problem)
        self.warn(self.sound.problem if self.sound else None)

    @property
    def quality(self) -> str:
        return self._usual_quality if self.settings.quality == "auto" else self.settings.quality

    def warn(self, problem: object) -> None:
        """Report a problem that is not fatal, on the screen and in the log."""
        if problem:
            self.notices.show(str(problem), colour=theme.BAD)
            _log.warning("hairpin: %s", problem)

    def warn_once(self, problem: str) -> None:
        if problem not in self._warned:
            self._warned.add(problem)
            self.warn(problem)

    def save_settings(self) -> None:
        self.warn(self.settings.save())

    def silence(self) -> None:
        if self.sound:
            self.sound.update(None)

    def close(self) -> None:
        with ExitStack() as stack:
            for part in self.inputs, self.sound, self.scene, self.pictures, self.loader:
                if part:
                    stack.callback(part.close)
            self.app.quit()
            self.save_settings()


@contextmanager
def open_context(
    size: tuple[int, int] = (1280, 720),
    view: InitialView | None = None,
    *,
    offscreen: bool = False,
    settings_file: Path | None = None,
) -> Iterator[AppContext]:
    """Offscreen, the player's settings are neither read nor written. A game has its own file."""
    with Window(size, offscreen=offscreen) as window:
        settings = Settings() if offscreen else Settings.load(settings_file)
        if view:
            settings.camera = view.camera or settings.camera
            settings.overlays = settings.overlays if view.overlays is None else view.overlays
        window.fullscreen = settings.fullscreen
        with closing(AppContext(App(window), settings)) as context:
            yield context


class BaseScreen(Screen):
    """Handles the keys that work on every screen. An override calls `super()`."""

    def __init__(self, context: AppContext) -> None:
        self.context = context

    def handle(self, event: SdlEvent) -> None:
        self.context.inputs.handle(event)

    def update(self, seconds: float) -> None:
        context, inputs, settings = self.context, self.context.inputs, self.context.settings
        inputs.begin_frame(typing=imgui.get_io().want_text_input)
        for message in inputs.take_messages():
            context.notices.show(message)
        if inputs.pressed("fullscreen"):
            context.window.fullscreen = settings.fullscreen = not settings.fullscreen
        if inputs.pressed("mute"):
            settings.muted = not settings.muted
            context.notices.show("Sound off" if settings.muted else "Sound on", topic="sound")
        if inputs.pressed("screenshot"):
            self._save_picture()

    def draw_gui(self) -> None:
        self.context.notices.draw(imgui.get_io().delta_time)

    def _save_picture(self) -> None:
        stem = f"hairpin-{datetime.now():%Y%m%d-%H%M%S}"
        names = (Path(f"{stem}-{n}.png" if n else f"{stem}.png") for n in count())
        path = first_free(names).absolute()
        try:
            self.context.window.save_screenshot(path)
        except InputError as error:
            self.context.warn(error)
        else:
            self.context.notices.show(f"Saved {path}", topic="screenshot")
