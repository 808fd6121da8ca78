"""Shows how far a build has got, on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from rich import progress
from rich.console import Console


class Progress:
    """A bar on a terminal, and elsewhere a line for each step. With no steps it shows nothing."""

    def __init__(self, title: str, steps: int) -> None:
        self._title, self._console = title, Console(stderr=True, markup=False, highlight=False)
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(20),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            console=self._console,
            transient=True,
            disable=not (steps and self._console.is_terminal),
        )
        self._task = self._bar.add_task(title, total=steps)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *error: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        self._bar.update(self._task, description=f"{self._title}: {name}")
        if self._bar.disable:
            self._console.print(f"{self._title}: {name}")
        yield
        self._bar.advance(self._task)
