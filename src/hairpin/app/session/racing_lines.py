"""`LineSolver`: solves racing lines off the window's thread."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.racing_line.api import racing_line
from hairpin.content.racing_line.driver_line import DriverLine
from hairpin.content.racing_line.result import RacingLine
from hairpin.util.errors import InputError

_WORKER = ThreadPoolExecutor(1, "hairpin-lines")


class LineSolver:
    """Keeps the last line while it solves the next. At most one solve is in progress."""

    def __init__(self) -> None:
        self.line: RacingLine | None = None
        self.problem: str | None = None  # why there is no line
        self._answered: tuple[object, ...] = ()
        self._working: tuple[tuple[object, ...], Future[RacingLine]] | None = None

    def knows(self, *about: object) -> bool:
        """Whether the line was solved for these same objects, by identity."""
        return [*map(id, about)] == [*map(id, self._answered)]

    def update(self, solve: Callable[..., RacingLine], *about: object) -> bool:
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


class PlayerLines:
    """Lines for the cars that people drive, since they have no driver to plan one."""

    def __init__(self, track: Level, cars: Sequence[int]) -> None:
        self._track, self._finders = track, {n: LineSolver() for n in cars}
        self._driver_lines: dict[int, tuple[DriverLine, float]] = {}

    def added_to(
        self, driver_lines: Sequence[tuple[DriverLine, float] | None]
    ) -> tuple[tuple[DriverLine, float] | None, ...]:
        return tuple(one or self._driver_lines.get(n) for n, one in enumerate(driver_lines))

    def update(self, specs: Sequence[CarSpec]) -> list[str]:
        """Solve the lines for the cars as now tuned. Returns any new failures."""
        problems = []
        for n, finder in self._finders.items():
            if finder.update(racing_line, self._track, specs[n]):
                self._driver_lines.pop(n, None)
                if line := finder.line:
                    self._driver_lines[n] = (
                        DriverLine(line.track_distance, line.offset, line.speed),
                        1.0,
                    )
                problems += [finder.problem] if finder.problem else []
        return problems
