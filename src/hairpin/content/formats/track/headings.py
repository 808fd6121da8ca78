"""A table's cells, however a spreadsheet, a script or a person laid them out, and its headings.

"x_m", "X (m)", "Right width" and "lat" all name a column.
"""

import csv
import math
import re
from typing import NamedTuple

from hairpin.util.errors import InputError, brief
from hairpin.util.numerals import read_number

LINES_SAMPLED = 200  # enough to get past any title
_LONGEST_CELL = 400  # characters: no number or heading needs more, and patterns would be slow
_DELIMITERS = ("\t", ";", ",", "|", " ")  # a comma may be a decimal mark, so it comes late
_SHEET_ERROR = re.compile(r"#[A-ZÄÖÜ¡¿/0]+[!?]|#N/[AD]|#NV|#{4,}")  # a cell, not a comment
_COMMENT_MARK = re.compile(r"(#+|%+|//+)\s*")
_BRACKETED = re.compile(r"\s*[\[(]+([^\[\]()]*)[\])]+,?\s*")  # as a program prints a list
_SUFFIX = re.compile(r"(°.*|[A-Za-z]{1,7})$")  # a unit, or a compass point

_CENTRE = (
    r"((field )?(pose )*pos(ition)?|cent(re|er)( ?line)?|ref|point|coord(inate)?s?|utm|world|local)"
)
_EDGE = r"(bound(ary|s)?|edge|border)"
_WIDTH = r"(w ?tr|w|((track|road) ?)?width)"
_SIDES = ("right", "left")
_NAMES = {
    "x": rf"{_CENTRE}? ?(x|east(ing)?) ?{_CENTRE}?",
    "y": rf"{_CENTRE}? ?(y|north(ing)?) ?{_CENTRE}?",
    "z": rf"{_CENTRE}? ?z ?{_CENTRE}?|(gps ?)?(height|ele(v(ation)?)?|alt(itude)?)",
    "latitude": r"(gps|pos(ition)?)? ?lat(itude)?",
    "longitude": r"(gps|pos(ition)?)? ?(lon(g(itude)?)?|lng)",
    "width": _WIDTH,
    "banking_deg": r"bank(ing)?( ?angle)?",
    **{side: rf"{_WIDTH}? ?{side} ?{_WIDTH}?|{_WIDTH} ?{side[0]}" for side in _SIDES},
    **{
        f"{side} {axis}": rf"{_EDGE}? ?{side} ?{_EDGE}? ?{axis}|{axis} ?{_EDGE}? ?{side} ?{_EDGE}?"
        for side in _SIDES
        for axis in "xyz"
    },
}
_PAIRS = ({"x", "y"}, {"latitude", "longitude"}, {"right x", "right y"}, {"left x", "left y"})
_SPEED_PLAN = re.compile(r"(vx|ax|kappa)( |$)")  # what an optimiser adds to a racing line
_METRES = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0),
    **{"km": 1e3, "cm": 0.01, "mm": 1e-3, "ft": 0.3048, "feet": 0.3048, "yd": 0.9144},
    **dict.fromkeys(("in", "inches"), 0.0254),
    **dict.fromkeys(("px", "pixels"), 1.0),  # for --scale to put right
}
_DEGREES = {
    **dict.fromkeys(("deg", "degree", "degrees"), 1.0),
    **dict.fromkeys(("rad", "radian", "radians"), 180 / math.pi),
}
_UNITS = _METRES | _DEGREES
ANGLES = ("banking_deg", "latitude", "longitude")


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


class Column(NamedTuple):
    place: int
    unit: str = ""


def factor(name: str, unit: str) -> float | None:
    """What turns a column's `unit` into metres or degrees, or None if it is no unit of that."""
    return (_DEGREES if name in ANGLES else _METRES).get(unit.lower()) if unit else 1.0


def is_units(row: Row) -> bool:
    """Whether this is a second heading row, of units. Those of other columns may be anything."""
    words = [_words(cell) for cell in row.cells]
    known = sum(len(one) == 1 and one[0] in _UNITS for one in words)
    return (known >= 1 or not any(words)) and not any(map(is_numeric, row.cells))


def plans_speed(row: Row) -> bool:
    return any(_SPEED_PLAN.match(" ".join(_words(cell))) for cell in row.cells)


def is_timed(row: Row) -> bool:
    return any({"time", "timestamp", "utc"} & {*_words(cell)} for cell in row.cells)


def name_columns(row: Row) -> dict[str, Column]:
    """The columns that a row names, or none if it doesn't name a position."""
    found = []
    for place, cell in enumerate(row.cells):
        words, unit = _words(cell), ""
        while len(words) > 1 and words[-1] in _UNITS:
            last = words.pop()
            unit = unit or last  # "x in m" is in metres
        for name, form in _NAMES.items():
            if re.fullmatch(form, " ".join(words)):
                found.append((name, Column(place, unit)))
    names = {name for name, _ in found}
    if not any(pair <= names for pair in _PAIRS):
        return {}
    columns: dict[str, Column] = {}
    for name, column in found:
        heading = brief(row.cells[column.place])
        if name in columns:
            other = brief(row.cells[columns[name].place])
            raise InputError(f"line {row.line}: {other} and {heading} both give {name}: remove one")
        if factor(name, column.unit) is None:
            allowed = "deg or rad" if name in ANGLES else "m, km, cm, mm, ft, yd or in"
            raise InputError(f"line {row.line}: the unit of {heading} must be {allowed}")
        columns[name] = column
    return _those_used(columns, row.line)


def _those_used(columns: dict[str, Column], line: int) -> dict[str, Column]:
    """A file may say where the road is in several ways. Edges say most, and degrees least."""
    edges = {f"{side} {axis}" for side in _SIDES for axis in "xy"}
    if edges <= columns.keys():
        used = {*edges, "right z", "left z", "z"}
    elif {"x", "y"} <= columns.keys():
        used = columns.keys() & {"x", "y", "z", "width", "banking_deg", *_SIDES}
    elif {"latitude", "longitude"} <= columns.keys():
        used = {"latitude", "longitude", "z", "width", *_SIDES}
    else:
        raise InputError(f"line {line}: give both edges: {min(edges - columns.keys())} is missing")
    chosen = {name: column for name, column in columns.items() if name in used}
    for suffix, what in (("", "width"), (" z", "height")):
        if (f"left{suffix}" in chosen) != (f"right{suffix}" in chosen):
            raise InputError(f"line {line}: give both a right and a left {what}, or neither")
    return chosen


def _words(cell: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).replace("°", " deg ")
    return re.findall(r"[^\W_]+", spaced.lower())
