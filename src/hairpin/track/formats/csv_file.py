"""Centre lines in CSV: x, y and, if wanted, the widths to the right and left, height and banking.

Columns are found by name. With no header they are `x, y` or `x, y, right width, left width`.
"""

import csv
import math
import re
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from hairpin.base.errors import InputError, brief
from hairpin.track.formats.imported import Imported, Request
from hairpin.track.spec import MAX_POINTS, Point

_NAMES = {
    "x": r"(pos|position|cent(re|er))? ?x( coord(inate)?)?|east(ing)?",
    "y": r"(pos|position|cent(re|er))? ?y( coord(inate)?)?|north(ing)?",
    "z": r"(pos|position|cent(re|er))? ?z( coord(inate)?)?|height|ele(vation)?|alt(itude)?",
    "right": r"(w ?tr|w|(track )?width)? ?right( width)?",
    "left": r"(w ?tr|w|(track )?width)? ?left( width)?",
    "width": r"w|((track|road) ?)?width",
    "banking_deg": r"bank(ing)?( angle)?",
}
_METRES = {"": 1.0, "m": 1.0, "km": 1e3, "cm": 0.01, "mm": 1e-3, "ft": 0.3048}
_METRES |= {"metres": 1.0, "meters": 1.0, "feet": 0.3048}
_DEGREES = {"deg": 1.0, "degrees": 1.0, "rad": 180 / math.pi, "radians": 180 / math.pi}
_UNNAMED = {2: ("x", "y"), 4: ("x", "y", "right", "left")}
_DELIMITERS = ("\t", ";", ",", "|", " ")  # a comma may be a decimal mark, so it comes late
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_SHEET_ERROR = re.compile(r"#[A-ZÄÖÜ¡¿/0]+[!?]|#N/[AD]|#NV")  # a cell, not a comment
_LINES_SAMPLED = 200


class _Column(NamedTuple):
    place: int
    factor: float  # to metres or degrees


class _Row(NamedTuple):
    line: int
    cells: list[str]
    comment: bool


def read_csv(text: str, request: Request) -> Imported:
    """Return a track's settings. It is closed if it ends about a step from where it began."""
    lines = text.split("\n")
    delimiter = max(_DELIMITERS, key=lambda one: _count_numeric_rows(lines[:_LINES_SAMPLED], one))
    rows = _split(lines, delimiter)
    columns, rows = _find_columns(rows)
    rows = [row for row in rows if not row.comment]
    if len(rows) > MAX_POINTS:
        raise InputError(f"it has {len(rows):,} points, and the limit is {MAX_POINTS:,}")
    mark = _decimal_mark([cell for row in rows for cell in _pick(row, columns).values()], delimiter)
    points = [_read_point(row, columns, mark) for row in rows]
    return Imported({"closed": _looks_closed(points), "points": [point.model_dump() for point in points]})


def _split(lines: list[str], delimiter: str) -> list[_Row]:
    """Split lines into cells, less blank lines and any blank cells at a line's end."""
    reader = csv.reader(
        (line.strip() if delimiter == " " else line for line in lines),
        delimiter=delimiter,
        skipinitialspace=True,
    )
    rows = []
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                comment = cells[0].startswith("#") and not _SHEET_ERROR.fullmatch(cells[0])
                cells[0] = cells[0].lstrip("# ") if comment else cells[0]
                alone = comment and delimiter == " " and not cells[0]
                rows.append(_Row(reader.line_num, cells[1:] if alone else cells, comment))
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: this is not CSV: {error}") from None
    return rows


def _count_numeric_rows(lines: list[str], delimiter: str) -> int:
    return sum(sum(map(_is_numeric, row.cells)) >= 2 for row in _split(lines, delimiter))


def _is_numeric(cell: str) -> bool:
    return _number(cell, ".") is not None or _number(cell, ",") is not None


def _number(cell: str, mark: str) -> float | None:
    """Read a number whose decimal mark is `mark`, and whose thousands may be grouped."""
    if mark == "." and _NUMBER.fullmatch(cell):
        return float(cell)
    cell = cell.replace("−", "-")
    grouping = "[,'’ \u00a0\u202f]" if mark == "." else "[.'’ \u00a0\u202f]"
    if re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}({grouping}\d{{3}})+([{mark}]\d*)?", cell):
        cell = re.sub(grouping, "", cell)
    if mark == "," and "." in cell:
        return None
    cell = cell.replace(mark, ".")
    return float(cell) if _NUMBER.fullmatch(cell) else None


def _decimal_mark(cells: list[str], delimiter: str) -> str:
    """Choose the mark under which more cells are numbers. "1,250" could be read either way."""
    if not any("," in cell for cell in cells):
        return "."
    point, comma = (sum(_number(cell, mark) is not None for cell in cells) for mark in ".,")
    return "," if comma > point or (comma == point and delimiter == ";") else "."


def _find_columns(rows: list[_Row]) -> tuple[dict[str, _Column], list[_Row]]:
    """Return the columns, and the rows of data: those below the header or any title."""
    for index, row in enumerate(rows[:_LINES_SAMPLED]):
        following = rows[index + 1 : index + 2]
        units = following[0].cells if following and _is_units(following[0]) else []
        names = [" ".join(pair).strip() for pair in zip_longest(row.cells, units, fillvalue="")]
        if columns := _name_columns(row._replace(cells=names)):
            if ("left" in columns) != ("right" in columns):
                raise InputError(f"line {row.line}: give both a right and a left width, or neither")
            return columns, [
                one for one in rows[index + 1 :] if one.cells not in (row.cells, units)
            ]

    data = [row for row in rows if not row.comment]
    first = next((n for n, row in enumerate(data) if any(map(_is_numeric, row.cells))), None)
    if first is None:
        raise InputError("found no rows of numbers: expected x, y, right width, left width")
    count = len(data[first].cells)
    if first > 0 and len(data[first - 1].cells) == count:
        header = data[first - 1]
        raise InputError(
            f"line {header.line}: expected columns named x and y, in metres, "
            f"not {brief(', '.join(header.cells))}"
        )
    if count not in _UNNAMED:
        raise InputError(
            f"line {data[first].line}: with no header, a row must be x, y or x, y, right width, "
            f"left width, and this one has {count} values: add a header such as x,y,z or x,y,width"
        )
    for row in data[first:]:
        if len(row.cells) > count:
            raise InputError(f"line {row.line}: expected {count} values, not {len(row.cells)}")
    return {name: _Column(n, 1.0) for n, name in enumerate(_UNNAMED[count])}, data[first:]


def _is_units(row: _Row) -> bool:
    return all(cell.strip("[]()").lower() in _METRES | _DEGREES for cell in row.cells)


def _name_columns(row: _Row) -> dict[str, _Column]:
    """The columns that a row names, as in "x_m", "X (m)" or "Right width". A header has x and y."""
    found = []
    for place, cell in enumerate(row.cells):
        words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).lower())
        unit = ""
        while len(words) > 1 and words[-1] in _METRES | _DEGREES:
            unit = words.pop()
        name = next(
            (key for key, form in _NAMES.items() if re.fullmatch(form, " ".join(words))), None
        )
        if name is not None:
            found.append((name, place, unit))
    if not {"x", "y"} <= {name for name, _, _ in found}:
        return {}
    columns: dict[str, _Column] = {}
    for name, place, unit in found:
        units = _DEGREES if name == "banking_deg" else _METRES
        if name in columns:
            raise InputError(f"line {row.line}: two columns give {name}: remove one")
        if unit not in units:
            raise InputError(
                f"line {row.line}: {brief(row.cells[place])} must end in one of these units: "
                + ", ".join(filter(None, units))
            )
        columns[name] = _Column(place, units[unit])
    return columns


def _pick(row: _Row, columns: dict[str, _Column]) -> dict[str, str]:
    count = len(row.cells)
    return {name: row.cells[at.place] if at.place < count else "" for name, at in columns.items()}


def _read_point(row: _Row, columns: dict[str, _Column], mark: str) -> Point:
    values = {}
    for name, cell in _pick(row, columns).items():
        value = _number(cell, mark)
        if value is None:
            found = brief(cell) if cell else "an empty cell"
            raise InputError(f"line {row.line}: {name} must be a finite number, not {found}")
        values[name] = value * columns[name].factor
    return Point._from_data(values, f"line {row.line}")


def _looks_closed(points: list[Point]) -> bool:
    if len(points) < 3:
        return True
    places = np.array([(point.x, point.y) for point in points])
    steps = np.linalg.norm(np.diff(places, axis=0), axis=1)
    gap = np.linalg.norm(places[0] - places[-1])
    return bool(gap <= max(min(1.5 * steps.max(), 0.75 * steps.sum()), 0.01 * steps.sum()))
