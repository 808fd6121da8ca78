"""`LineFinder`: solves racing lines off the window's thread."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from hairpin.ai.racing_line.result import RacingLine
from hairpin.base.errors import InputError

_WORKER = ThreadPoolExecutor(1, "hairpin-lines")


class LineFinder:
    """Holds the last answer while it works on the next. It never has two solves waiting."""

    def __init__(self) -> None:
        self.line: RacingLine | None = None
        self.problem: str | None = None  # why there is no line
        self._answered: tuple[object, ...] = ()
        self._working: tuple[tuple[object, ...], Future[RacingLine]] | None = None

    def knows(self, *about: object) -> bool:
        """Whether the answer is for these very objects."""
        return [*map(id, about)] == [*map(id, self._answered)]

    def keep_up(self, solve: Callable[..., RacingLine], *about: object) -> bool:
        """Call it at every frame, to have `solve(*about)` found. True when an answer comes."""
        if self._working is None:
            if not self.knows(*about):
                self._working = about, _WORKER.submit(solve, *about)
            return False
        asked, future = self._working
        if not future.done():
            return False
        self._answered, self._working = asked, None
        try:
            self.line, self.problem = future.result(), None
        except InputError as error:
            self.line, self.problem = None, str(error)
        return True
