"""Menus and tables: making them from a game's values, and moving the selection."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from itertools import islice
from typing import Any

from hairpin.api.race.results import Result, classification
from hairpin.game.app.assets import check_line, check_text
from hairpin.game.app.loop import FrameLoop
from hairpin.game.display import TABLE_ROWS, Menu, Table
from hairpin.game.front_end import FrameInput, Move
from hairpin.util.errors import InputError, brief

MAX_CHOICES, MAX_ROWS, MAX_COLUMNS, MAX_BUTTONS = 50, 1_000, 12, 5
_BOT_READS_FOR = 1.0  # s, when it is watched


class Cursor:
    """Which of a dialog's rows or buttons is selected. It wraps round at the ends."""

    def __init__(self, selected: int = 0, moves: tuple[Move, Move] = ("up", "down")) -> None:
        self.selected, self._moves = selected, moves

    def follow(self, inputs: FrameInput, count: int) -> Iterator[Move]:
        """Take a frame's input, and yield the moves that are not the cursor's own."""
        for move in inputs.moves:
            if move in self._moves:
                self.selected = (self.selected + (1 if move == self._moves[1] else -1)) % count
            else:
                yield move
        if inputs.pointed is not None and 0 <= inputs.pointed < count:
            self.selected = inputs.pointed
            if inputs.click:
                yield inputs.click


async def choose(
    loop: FrameLoop,
    dialog: Menu | Table,
    *,
    can_go_back: bool = False,
    each_frame: Callable[[int], bool | None] = lambda selected: False,
) -> int | None:
    """Show a dialog until a row or button is chosen, and return which. Going back gives None.

    So does a true result from `each_frame`. The dialog is left up, for the caller to take down.
    """
    if loop.bot and loop.bot.has_seen_enough(dialog):
        loop.quit()
    if isinstance(dialog, Menu):
        cursor, count = Cursor(dialog.selected), len(dialog.rows)
    else:
        cursor, count = Cursor(dialog.selected, ("left", "right")), len(dialog.buttons)
    shown_for = 0.0
    while not each_frame(cursor.selected):
        loop.dialog = dialog = replace(dialog, selected=cursor.selected)
        await loop.frame()
        shown_for += loop.seconds
        if loop.bot and (loop.front_end.hurry or shown_for >= _BOT_READS_FOR):
            return 0
        for move in cursor.follow(loop.inputs, count):
            if move == "accept":
                loop.dialog = replace(dialog, selected=cursor.selected)
                return cursor.selected
            if move == "back" and can_go_back:
                return None
            if isinstance(dialog, Table) and move != "back":
                dialog = _scrolled_to(dialog, dialog.first_row + (1 if move == "down" else -1))
    return None


def listed(name: str, values: object, most: int, least: int = 1) -> list[Any]:
    """The values of a list, or of anything like one. An endless one is refused as too long."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list, not {brief(values)}")
    found = list(islice(values, most + 1))
    if not least <= len(found) <= most:
        count = "more" if found else "none"
        raise InputError(f"there must be {least} to {most:,} {name}, not {count}")
    return found


def make_table(
    title: str,
    rows: object,
    columns: object,
    buttons: Sequence[str],
    text: str = "",
) -> Table:
    headings, values = _headings_and_values(listed("rows", rows, MAX_ROWS, least=0))
    if columns is not None:
        headings = listed("columns", columns, MAX_COLUMNS)
    width = len(headings) or max(map(len, values), default=1)
    if wrong := next((row for row in values if len(row) != width), None):
        raise InputError(f"each row must have {width} values, but one is {brief(wrong)}")
    cells = tuple(tuple(_cell(value) for value in row) for row in values)
    names = tuple(check_line("a column's name", name) for name in headings or [""] * width)
    labels = tuple(check_line("a button", label) for label in buttons)
    return Table(
        check_line("title", title), names, cells, (), labels, text=check_text("text", text)
    )


def highlighting(table: Table, marked: Sequence[int]) -> Table:
    """With those rows highlighted, and the first of them in view."""
    table = replace(table, highlighted=tuple(marked))
    in_view = not marked or marked[0] < TABLE_ROWS
    return table if in_view else _scrolled_to(table, marked[0] - TABLE_ROWS // 2)


def _scrolled_to(table: Table, first_row: int) -> Table:
    return replace(table, first_row=max(min(first_row, len(table.rows) - TABLE_ROWS), 0))


def _headings_and_values(rows: list[Any]) -> tuple[list[str], list[list[Any]]]:
    if rows and all(isinstance(row, Result) for row in rows):
        headings, values = classification(rows)
        return headings[:-1], [row[:-1] for row in values]  # the notes are for a report
    records = [_as_record(row) for row in rows]
    if not records or not all(isinstance(record, Mapping) for record in records):
        return [], [listed("values in a row", _values(row), MAX_COLUMNS) for row in records]
    keys = listed("columns", {key: None for record in records for key in record}, MAX_COLUMNS)
    headings = [str(key).replace("_", " ") for key in keys]
    headings = [heading[:1].upper() + heading[1:] for heading in headings]
    return headings, [[record.get(key) for key in keys] for record in records]


def _as_record(row: Any) -> Any:
    if is_dataclass(row):
        return {field.name: getattr(row, field.name) for field in fields(row)}
    return dict(zip(row._fields, row, strict=True)) if hasattr(row, "_fields") else row


def _values(row: object) -> object:
    if isinstance(row, Mapping):
        return row.values()
    return [row] if isinstance(row, str) or not isinstance(row, Iterable) else row


def _cell(value: object) -> str:
    if isinstance(value, float):
        value = f"{value:z.3f}".rstrip("0").removesuffix(".")
    return check_line("a table's cell", "" if value is None else value)
