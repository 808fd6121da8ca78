"""`FrameLoop`: what a game's coroutine waits on, and what it has to show while it waits."""

from collections.abc import Callable, Generator
from concurrent.futures import Future
from dataclasses import replace
from itertools import count
from typing import NoReturn, TypeVar

from hairpin.api.race.race import Race
from hairpin.api.world.world import World
from hairpin.game.app.bot import Bot
from hairpin.game.display import Menu, Notice, Page, Scene, Table
from hairpin.game.front_end import FrameInput, FrontEnd
from hairpin.util.errors import InputError

Loaded = TypeVar("Loaded")
LOADING = "Loading"
_scene_ids = count(1)


def new_scene_id() -> int:
    return next(_scene_ids)


def world_of(source: Race | World) -> World:
    return source.world if isinstance(source, Race) else source


class GameOver(BaseException):
    """Ends a game from within. No `except Exception` may swallow it."""


class NextFrame:
    """The one thing that a game's coroutine yields to its runner."""

    def __await__(self) -> Generator["NextFrame", None, None]:
        yield self


class FrameLoop:
    def __init__(self, front_end: FrontEnd) -> None:
        self.front_end = front_end
        self.bot = Bot() if front_end.bot else None
        self.inputs, self.seconds = FrameInput(), 0.0  # of this frame
        self.after_input: Callable[[], None] = lambda: None
        self.scene: Scene | None = None
        self.dialog: Menu | Table | None = None
        self.page: Page | None = None
        self.loading: str | None = None
        self.notices: list[Notice] = []
        self.paused = self.over = False

    async def frame(self) -> None:
        """Wait for the next frame's input. A backdrop moves on meanwhile."""
        await NextFrame()
        is_racing = self.scene is not None and self.scene.racing
        if self.bot and not is_racing and self.bot.has_waited_enough(self.seconds):
            self.quit()
        if self.scene and self.scene.rate and not is_racing:
            self.scene.source.advance(self.seconds)
        self.after_input()

    async def load(
        self, job: Callable[[], Loaded], label: str = LOADING, *, threaded: bool = True
    ) -> Loaded:
        """Show the label, and do slow work: on another thread, if the front end has one."""
        self.loading = label
        try:
            await self.frame()
            if not threaded:
                return job()
            future = self.start(job)
            while not future.done():
                await self.frame()
            return future.result()
        finally:
            self.loading = None

    def start(self, job: Callable[[], Loaded]) -> Future[Loaded]:
        """If the front end has no other thread, the job is done here and now."""
        if self.front_end.start_job:
            return self.front_end.start_job(job)
        done = Future[Loaded]()
        try:
            done.set_result(job())
        except InputError as error:
            done.set_exception(error)
        return done

    async def announce_work(self) -> None:
        """Say "Loading" for one frame, which stays up if the game's next step is slow."""
        await self.load(lambda: None, threaded=False)

    def has_page(self, name: str) -> bool:
        return name in self.front_end.pages

    async def show_page(self, name: str, **given: object) -> None:
        """Have the front end show a page of its own, until the player leaves it."""
        dialog, self.dialog, self.page = self.dialog, None, Page(name, given)
        try:
            await self.frame()
            while not self.inputs.page_closed:
                await self.frame()
        finally:
            self.dialog, self.page = dialog, None

    def hold_scene(self) -> None:
        """Leave the scene up as a still backdrop."""
        if scene := self.scene:
            self.scene = replace(
                scene, racing=False, rate=0.0, hud=frozenset(), events=(), status="", live=None
            )

    def warn(self, problem: object) -> None:
        if problem:
            self.notices.append(Notice(str(problem), "bad"))

    def quit(self) -> NoReturn:
        self.over = True
        raise GameOver
