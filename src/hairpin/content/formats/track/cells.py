"""Rows of cells from text, however a spreadsheet, a script or a person laid them out."""

import csv
import re
from typing import NamedTuple

from hairpin.util.errors import InputError
from hairpin.util.numerals import read_number

LINES_SAMPLED = 200  # enough to get past any title
_LONGEST_CELL = 400  # characters: no number or heading needs more, and patterns would be slow
_DELIMITERS = ("\t", ";", ",", "|", " ")  # a comma may be a decimal mark, so it comes late
_SHEET_ERROR = re.compile(r"#[A-ZÄÖÜ¡¿/0]+[!?]|#N/[AD]|#NV|#{4,}")  # a cell, not a comment
_COMMENT_MARK = re.compile(r"(#+|%+|//+)\s*")
_BRACKETED = re.compile(r"\s*[\[(]+([^\[\]()]*)[\])]+,?\s*")  # as a program prints a list
_SUFFIX = re.compile(r"(°.*|[A-Za-z]{1,7})$")  # a unit, or a compass point


class Row(NamedTuple):
    line: int
    cells: list[str]
    comment: bool


def read_rows(lines: list[str]) -> tuple[list[Row], str]:
    """Return the rows that hold anything, and the delimiter that suits them best."""
    sample = lines[:LINES_SAMPLED]
    delimiter = max(_DELIMITERS, key=lambda one: _fit(_split(sample, one)))
    rows = _split(lines, delimiter)
    if rows and all(len(row.cells) == 1 for row in rows) and (cells := _unwrapped(rows)) != lines:
        # A spreadsheet that opened the file as one column has put each line in quotes.
        delimiter = max(_DELIMITERS, key=lambda one: _fit(_split(cells[:LINES_SAMPLED], one)))
        rows = _split(cells, delimiter)
    return rows, delimiter


def is_numeric(cell: str) -> bool:
    bare = _SUFFIX.sub("", cell).rstrip()
    return any(read_number(bare, mark) is not None for mark in ".,")


def _unwrapped(rows: list[Row]) -> list[str]:
    lines = [""] * rows[-1].line
    for row in rows:
        lines[row.line - 1] = "#" * row.comment + row.cells[0]
    return lines


def _fit(rows: list[Row]) -> tuple[int, int]:
    """How many rows hold two numbers or more, and how many of those hold nothing else."""
    counts = [(sum(map(is_numeric, row.cells)), len(row.cells)) for row in rows if not row.comment]
    return sum(found >= 2 for found, _ in counts), sum(2 <= found == all for found, all in counts)


def _split(lines: list[str], delimiter: str) -> list[Row]:
    """Split lines into cells, less blank lines and any blank cells at a line's end."""
    tidied = (_tidy(line, delimiter) for line in lines)
    reader = csv.reader(tidied, delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for raw in reader:
            cells = [_tidy_cell(cell) for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                mark = None if _SHEET_ERROR.fullmatch(cells[0]) else _COMMENT_MARK.match(cells[0])
                if mark:
                    cells[0] = cells[0][mark.end() :]
                alone = mark and delimiter == " " and not cells[0]
                rows.append(Row(reader.line_num, cells[1:] if alone else cells, bool(mark)))
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: this is not CSV: {error}") from None
    return rows


def _tidy_cell(cell: str) -> str:
    cell = cell.strip().strip("'‘’“”\u200b\ufeff")
    return cell if len(cell) <= _LONGEST_CELL else cell[:_LONGEST_CELL] + "…"


def _tidy(line: str, delimiter: str) -> str:
    if match := _BRACKETED.fullmatch(line):
        line = match[1]
    if delimiter == " ":  # a bracketed unit belongs to the heading before it
        return re.sub(r" (?=[\[(])", "", " ".join(line.split()))
    return line
