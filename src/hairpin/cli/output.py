"""What every command prints with: tables and progress for people, one JSON object for programs.

Results go to standard output, and all else to standard error.
"""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Annotated

import typer

from hairpin.util.terminal import harmless

JsonOption = Annotated[
    bool, typer.Option("--json", help="Print one JSON object, and nothing else, on stdout.")
]


def say(text: object) -> None:
    """Print one line of a command's result."""
    print(harmless(text))


def warn(text: object) -> None:
    """Print a warning or an error, of one line or several."""
    print("hairpin:", "\n".join(map(harmless, str(text).split("\n"))), file=sys.stderr)


def print_json(result: Mapping[str, object]) -> None:
    """Print a command's whole result. NaN is not JSON, so use `None` for a missing figure."""
    print(json.dumps(result, indent=2, allow_nan=False))


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], *, left: Sequence[int] = (0,)
) -> None:
    """Print a table. Columns are set to the right, as numbers are, except those in `left`."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for number, heading in enumerate(headings):
        justify_left = number in left
        table.add_column(
            Text(harmless(heading)), justify="left" if justify_left else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(harmless(cell)) for cell in row))
    # A pipe has no width to fit, so its rows stay whole.
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)


@contextmanager
def working(label: str) -> Iterator[Callable[[float], None]]:
    """Show a progress bar, on a terminal only. Yields a function that takes the share done.

    Whatever a user's code prints meanwhile goes to standard error, to keep the result clean.
    """
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    console = Console(stderr=True)
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        console=console,
        transient=True,
    )
    task = bar.add_task(harmless(label), total=1.0)
    with redirect_stdout(sys.stderr), ExitStack() as stack:

        def show(share: float) -> None:
            # Until the first report, the line may be taken by a first run's own bar.
            if console.is_terminal and not bar.live.is_started:
                stack.enter_context(bar)
            bar.update(task, completed=share)

        yield show
