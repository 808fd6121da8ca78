"""Opens the window on a game or the playground, or runs one offscreen for a screenshot."""

import math
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from hairpin.app.context import InitialView, open_context
from hairpin.app.screens.game.pages import PAGES
from hairpin.app.screens.game.screen import GameScreen
from hairpin.app.settings import settings_path
from hairpin.game.app.game_file import game_id
from hairpin.game.app.loop import world_of
from hairpin.game.app.runner import Runner
from hairpin.game.front_end import FrontEnd
from hairpin.util.errors import InputError

_UNSEEN_FPS = 30
_STARTING_FRAMES = 3  # one says "Loading", and ImGui takes two to place a window


class Program(NamedTuple):
    """What to run. A game has its `script`, and the playground has none."""

    make_runner: Callable[[FrontEnd], Runner]
    script: Path | None = None
    pages: Collection[str] = tuple(PAGES)  # those that it may open
    bot: bool = False  # it plays itself, in the window too


class _TimedScreen(GameScreen):
    closes_at = math.inf  # s of the playground's race, or of the whole of a game
    is_playground = True
    closes_on_error = False

    def update(self, seconds: float) -> None:
        super().update(seconds)
        if self._time_played() >= self.closes_at or (self.error and self.closes_on_error):
            self.context.app.quit()

    def _time_played(self) -> float:
        scene = self.display.scene
        if self.waiting:
            return -math.inf
        if not self.is_playground:
            return self.time
        return world_of(scene.source).time if scene and scene.racing else -math.inf


class _UnseenScreen(GameScreen):
    over = False

    def end(self) -> None:
        """Its last display stays, for the picture."""
        self.over = True


def open_window(
    program: Program, size: tuple[int, int], view: InitialView, seconds: float | None
) -> None:
    file = settings_path(game_id(program.script) if program.script else None)
    with open_context(size, view, settings_file=file) as context:
        pages = {name: PAGES[name] for name in program.pages}
        screen = _TimedScreen(context, program.make_runner, pages=pages, view=view, bot=program.bot)
        screen.closes_at = math.inf if seconds is None else seconds
        screen.is_playground = program.script is None
        screen.closes_on_error = program.bot  # nobody is there to answer the dialog
        context.app.push(screen)
        context.app.run()
    if program.bot and screen.error:
        raise InputError(str(screen.error))


def take_screenshot(
    program: Program, size: tuple[int, int], view: InitialView, seconds: float, to: Path
) -> None:
    """An error that stops the game is raised, once the picture has been saved."""
    with open_context(size, view, offscreen=True) as context:
        bot = program.script is not None
        screen = _UnseenScreen(context, program.make_runner, view=view, bot=bot)
        context.app.push(screen)
        for _ in range(_STARTING_FRAMES):
            context.app.frame(0.0, draw=False)
        frames = max(math.ceil(seconds * _UNSEEN_FPS), 1)
        for n in range(frames, 0, -1):
            context.app.frame(seconds / frames, draw=n == 1)
        while screen.display.loading and not (screen.display.dialog or screen.over):
            context.app.frame(0.0)
        context.window.save_screenshot(to)
        scene = screen.display.scene
        for fault in scene.live.faults if scene and scene.live else ():
            context.warn(fault)
    if screen.error:
        raise InputError(str(screen.error))
