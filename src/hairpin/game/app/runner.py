"""`Runner`: steps a game's `main` once a frame, with no threads and no event loop."""

import ast
import inspect
import sys
import traceback
from collections.abc import Callable, Coroutine, Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeAlias

from hairpin.game.app.app import App
from hairpin.game.app.awaiting import NotAwaited, check_own_functions
from hairpin.game.app.dialogs import Cursor
from hairpin.game.app.game_file import game_id, game_title
from hairpin.game.app.handles import ResultError
from hairpin.game.app.loop import FrameLoop, GameOver, NextFrame
from hairpin.game.app.progress import ProgressFile, progress_path
from hairpin.game.display import Display, Menu, MenuRow, Notice
from hairpin.game.front_end import FrameInput, FrontEnd
from hairpin.util.errors import InputError
from hairpin.util.files.read_write import PathLike, Watch, as_path, read_text
from hairpin.util.files.user_folders import data_folder
from hairpin.util.user_code.loading import MAX_BYTES, Fault, fault_of, run_file

Main: TypeAlias = Callable[[App], Coroutine[Any, Any, object]]
_SAVE_EVERY = 1.0  # s
_LONGEST_FRAME = 0.25  # s
_PACKAGE = Path(__file__).resolve().parents[2]
_AFTER_AN_ERROR = MenuRow("Start again"), MenuRow("Quit")
_NO_ASYNCIO = "a game can wait only for the app: use `await app.wait(seconds)` or `app.frame()`"


class Runner:
    """A front end calls `frame` once a frame, until the display is `over`, and then `close`.

    An error in a script is shown, with its line. One in any other `main` is raised.
    """

    def __init__(
        self, main: Main | None, front_end: FrontEnd | None = None, script: Path | None = None
    ) -> None:
        self._main, self._front_end, self._script = main, front_end or FrontEnd(), script
        self._watch = Watch(script, MAX_BYTES) if script and not self._front_end.bot else None
        self._data_folder = data_folder().absolute()  # now, since the working folder will change
        self._begin()

    @classmethod
    def of_script(cls, path: PathLike, front_end: FrontEnd | None = None) -> Self:
        """Run a file's `main`, from the file's folder. Saving the file starts the game again."""
        read_text(path, max_bytes=MAX_BYTES)  # a wrong path is refused at once
        return cls(None, front_end, as_path(path).absolute())

    def frame(self, seconds: float, inputs: FrameInput | None = None) -> Display:
        """Give the game the time and the input since the last frame, and get what to show."""
        loop = self.app.loop
        loop.inputs, loop.seconds = inputs or FrameInput(), min(max(seconds, 0.0), _LONGEST_FRAME)
        if self._watch and not loop.over and self._watch.saved():
            self._reload()
        elif self._fault:
            self._answer_error_dialog()
        if not (self._fault or self.app.loop.over):
            with self._catching_faults():
                return self._step()
        if self.app.loop.over or not self._fault:
            return Display(title=self.app.title, error=self._fault, over=True)
        return self._error_display(self._fault)

    def close(self) -> None:
        """Stop the game, and save its progress."""
        # Its `finally` blocks run now. One that fails, or tries to wait, must not stop the saving.
        with suppress(Exception, GameOver, NotAwaited), self._in_folder():
            self._coroutine.close()
        self.app.awaits.take_forgotten()
        with suppress(InputError):  # it has been shown, or it was the game's last act
            self._progress.save()

    def _begin(self) -> None:
        self._progress = ProgressFile()
        self._since_save = 0.0
        self._fault: Fault | None = None
        self._cursor = Cursor()
        title = game_title(self._script) if self._script else "hairpin"
        self.app = App(FrameLoop(self._front_end), self._progress.values, title)
        self._coroutine = self._play()

    async def _play(self) -> None:
        main = self._main
        if self._script:
            await self.app.loop.announce_work()
            main, name = _load(self._script), game_id(self._script)
            if not self._front_end.bot:
                self._progress.open(progress_path(self._data_folder, name))
        assert main is not None
        await main(self.app)

    def _step(self) -> Display:
        app = self.app
        with self._in_folder():
            try:
                waiting_for = self._coroutine.send(None)
                while not isinstance(waiting_for, NextFrame | None):  # `sleep(0)` yields None
                    waiting_for = self._coroutine.throw(InputError(_NO_ASYNCIO))
            except (StopIteration, GameOver, SystemExit) as end:
                if isinstance(end, SystemExit) and end.code:  # it gives a reason, so show that
                    raise InputError(f"it exited: {end.code}").with_traceback(
                        end.__traceback__
                    ) from None
                app.loop.over = True
            app.awaits.check()
            self._save_when_due()
            return replace(app.take_display(), over=app.loop.over)

    def _save_when_due(self) -> None:
        loop, progress = self.app.loop, self._progress
        self._since_save += loop.seconds
        if self._since_save >= _SAVE_EVERY or loop.loading or loop.over:
            self._since_save = 0.0
            progress.save()
        loop.warn(progress.take_problem())

    @contextmanager
    def _in_folder(self) -> Iterator[None]:
        """While a script runs, its paths and its imports start at its folder."""
        if self._script is None:
            yield
            return
        folder = str(self._script.parent)
        with chdir(folder):
            sys.path.append(folder)
            try:
                yield
            finally:
                sys.path.remove(folder)

    @contextmanager
    def _catching_faults(self) -> Iterator[None]:
        try:
            yield
        except GameOver:  # from a HUD item's function
            pass
        except BaseException as error:
            # A forgotten `await` is the cause of whatever has gone wrong since.
            cause = self.app.awaits.take_forgotten() or error
            self.close()
            if self._script is None or isinstance(error, KeyboardInterrupt):
                raise
            self._fault, self.app.loop.over = _explain(cause, self._script), False

    def _reload(self) -> None:
        """A file that Python can't read leaves the game running, so that a slip costs nothing."""
        assert self._script is not None
        try:
            ast.parse(read_text(self._script, max_bytes=MAX_BYTES), str(self._script))
        except (SyntaxError, ValueError) as error:
            if not self._fault:
                self.app.loop.warn(fault_of(self._script, error))
                return
        self.close()
        self._begin()
        self.app.loop.notices.append(Notice(f"Reloaded {self._script.name}", topic="reload"))

    def _answer_error_dialog(self) -> None:
        if "accept" in self._cursor.follow(self.app.loop.inputs, len(_AFTER_AN_ERROR)):
            if self._cursor.selected == 0:
                self._begin()
            else:
                self.app.loop.over = True

    def _error_display(self, fault: Fault) -> Display:
        hint = f"Hint: {fault.hint}" if fault.hint else ""
        text = "\n\n".join(filter(None, (fault.source, fault.message, hint)))
        menu = Menu(f"Error in {fault.place}", _AFTER_AN_ERROR, self._cursor.selected, text)
        return Display(title=self.app.title, icon=self.app.icon, dialog=menu, error=fault)


def _load(script: Path) -> Main:
    names, tree = run_file(script)
    check_own_functions(tree, str(script))
    main = names.get("main")
    if not inspect.iscoroutinefunction(main):
        raise InputError("a game starts at `async def main(app):`, with the word `async`")
    return main


def _explain(error: BaseException, script: Path) -> Fault:
    """Blame the innermost line of the game's own files."""
    if isinstance(error, ResultError):
        return Fault.at(*_innermost([error.place], script), str(error))
    if isinstance(error, NotAwaited):
        path, line = _innermost(error.places, script)
        return Fault.at(path, line, str(error), error.hint)
    places = [(frame.f_code.co_filename, n) for frame, n in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append((error.filename, error.lineno))
    fault = fault_of(_innermost(places, script)[0], error)
    if isinstance(error, RuntimeError) and "event loop" in str(error):
        return fault._replace(hint=_NO_ASYNCIO)
    if "coroutine" in fault.message and not fault.hint:
        return fault._replace(hint="an `async def` function gives its result only with `await`")
    return fault


def _innermost(places: list[tuple[str, int]], script: Path) -> tuple[Path, int | None]:
    for filename, line in reversed(places):
        path = Path(filename)
        is_library = "site-packages" in path.parts or path.is_relative_to(_PACKAGE)
        if path == script or (path.is_relative_to(script.parent) and not is_library):
            return path, line
    return script, None
