"""From a table's text to named columns of numbers, in metres and degrees."""

import re
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from hairpin.content.formats.track import headings
from hairpin.content.formats.track.headings import LINES_SAMPLED, Column, Row, is_numeric, read_rows
from hairpin.content.formats.track.imported import check_point_count
from hairpin.content.track.spec import MAX_POINTS
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief
from hairpin.util.numerals import decimal_mark, read_number

MAX_COLUMNS = 1_000
_UNNAMED = {  # by their number
    2: ("x", "y"),
    3: ("x", "y", "z"),
    4: ("x", "y", "right", "left"),
    5: ("x", "y", "right", "left", "banking_deg"),
    6: ("right x", "right y", "right z", "left x", "left y", "left z"),
}
_OPTIONAL = ("z", "width", "banking_deg")
_CONE_COLOUR = re.compile("blue|yellow|orange|unknown|car_start", re.IGNORECASE)
_WITH_UNIT = re.compile(r"(.*\d)\s*([A-Za-z]+|°)")
_PART = r"(\d+(?:[.,]\d+)?)\s*"
_COMPASS = re.compile(
    rf"([NSEW-]?)\s*{_PART}(?:[°º]\s*(?:{_PART}(?:['′’]\s*(?:{_PART}(?:[\"″”]|'')?)?)?)?)?\s*([NSEW]?)"
)


class Table(NamedTuple):
    columns: dict[str, Floats]
    units: dict[str, str]  # as the headings give them
    lines: list[int]  # where each row is in the file
    header: Row | None
    empty: list[str]  # optional columns with nothing in them


def read_table(text: str) -> Table:
    """Find the columns that describe a road, and read them."""
    lines = text.split("\n", 4 * MAX_POINTS)  # room for blank lines, which some programs double
    _check_size(lines)
    rows, delimiter = read_rows(lines)
    header, columns, rows = _find_header(rows)
    rows = [row for row in rows if not row.comment]
    if header is None:
        columns, rows = _guess_columns(rows)
    else:
        _check_alignment(header, rows, delimiter)
    while rows and not any(map(is_numeric, rows[-1].cells)) and len(rows[-1].cells) == 1:
        rows.pop()  # a note at the foot
    check_point_count(len(rows))
    cells = {name: [_cell(row, at.place) for row in rows] for name, at in columns.items()}
    empty = [name for name in _OPTIONAL if rows and not any(cells.get(name, "?"))]
    columns = {name: column for name, column in columns.items() if name not in empty}
    mark = _decimal_mark([cell for column in cells.values() for cell in column], delimiter)
    numbers = [row.line for row in rows]
    values = {
        name: _read(name, at.unit, cells[name], mark, numbers) for name, at in columns.items()
    }
    return Table(values, {name: at.unit for name, at in columns.items()}, numbers, header, empty)


def _check_size(lines: list[str]) -> None:
    """Refuse what is far too large before the slow work begins."""
    filled = sum(1 for line in lines if line.strip(",;\t "))
    if filled > MAX_POINTS + LINES_SAMPLED or "\n" in lines[-1]:
        count = len(lines) + lines[-1].count("\n") - (lines[-1][-1:] in ("", "\n"))
        raise InputError(f"it has {count:,} lines, and the limit is {MAX_POINTS:,} points")
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_COLUMNS and max(map(line.count, ",;\t|")) >= MAX_COLUMNS:
            raise InputError(
                f"line {number}: the limit is {MAX_COLUMNS:,} columns: put each point on a line"
            )
        if len(line) > 50 * MAX_COLUMNS:
            raise InputError(f"line {number}: it is too long: put each point on a line")


def _find_header(rows: list[Row]) -> tuple[Row | None, dict[str, Column], list[Row]]:
    """Return the header, its columns, and the rows below it."""
    for index, row in enumerate(rows[:LINES_SAMPLED]):
        below = rows[index + 1 :]
        units = below[0].cells if below and headings.is_units(below[0]) else []
        names = [" ".join(pair).strip() for pair in zip_longest(row.cells, units, fillvalue="")]
        if columns := headings.name_columns(row._replace(cells=names)):
            data = [one for one in below if one.cells not in (row.cells, units)]
            # Data loggers add a third row, which says where each column came from.
            sources = bool(units and data) and not any(map(is_numeric, data[0].cells))
            return row, columns, data[sources:]
    return None, {}, rows


def _guess_columns(rows: list[Row]) -> tuple[dict[str, Column], list[Row]]:
    """With no header, the number of columns says what they are."""
    first = next((n for n, row in enumerate(rows) if sum(map(is_numeric, row.cells)) > 1), None)
    if first is None:
        raise InputError("found no rows of numbers: expected x, y, right width, left width")
    while first and _is_damaged(rows[first - 1], len(rows[first].cells)):
        first -= 1
    title, rows = rows[:first], rows[first:]
    margin = min(next(n for n, cell in enumerate([*row.cells, "end"]) if cell) for row in rows)
    size = len(rows[0].cells)
    if title and len(title[-1].cells) == size:
        raise InputError(
            f"line {title[-1].line}: expected columns named x and y, or latitude and longitude, "
            f"not {brief(', '.join(title[-1].cells))}"
        )
    if cones := _cone_columns(rows):
        return cones, rows
    if size - margin not in _UNNAMED or (_is_numbered(rows, margin) and size - margin > 2):
        raise InputError(
            f"line {rows[0].line}: can't tell what these {size - margin} columns are: "
            "add a header, such as id,x,y,width"
        )
    for row in rows:
        if len(row.cells) > size:
            raise InputError(f"line {row.line}: expected {size} values, not {len(row.cells)}")
    names = (*_compass_names(rows[0].cells[margin:]), *_UNNAMED[size - margin][2:])
    return {name: Column(margin + n) for n, name in enumerate(names)}, rows


def _cone_columns(rows: list[Row]) -> dict[str, Column]:
    """In a list of cones by colour, x and y are the first numbers that don't just count them."""
    sample = rows[:LINES_SAMPLED]  # most of which decide, so that a bad cell is reported as one
    if 2 * sum(any(map(_CONE_COLOUR.search, row.cells)) for row in sample) <= len(sample):
        return {}
    places = [
        place
        for place in range(len(rows[0].cells))
        if 2 * sum(is_numeric(_cell(row, place)) for row in sample) > len(sample)
        and not _is_numbered(rows, place)
    ]
    return {"x": Column(places[0]), "y": Column(places[1])} if len(places) > 1 else {}


def _compass_names(cells: list[str]) -> tuple[str, ...]:
    """What the first two columns are, which letters such as N and E give away."""
    for names in ("latitude", "longitude"), ("longitude", "latitude"):
        pairs = list(zip(names, cells, strict=False))
        if all(
            re.search("^[NSEW]|[NSEW]$", cell) and _with_suffix(name, cell, ".")
            for name, cell in pairs
        ):
            return names
    return _UNNAMED[len(cells)][:2]


def _is_damaged(row: Row, size: int) -> bool:
    """Whether this is a row of data with a bad cell, and so is no title."""
    return len(row.cells) == size and any(map(is_numeric, row.cells))


def _check_alignment(header: Row, rows: list[Row], delimiter: str) -> None:
    """Refuse rows whose values don't stand under their headings."""
    if not rows:
        raise InputError(f"there are no points below the header on line {header.line}")
    size, found = len(header.cells), len(rows[0].cells)
    if (delimiter == " " and found != size) or (found > size and _is_numbered(rows, 0)):
        raise InputError(
            f"line {rows[0].line}: it has {found} values under {size} headings: "
            "give each column one heading, of one word"
        )
    for row in rows if delimiter == "," else ():
        if any(cell.isdigit() for cell in row.cells[len(header.cells) :]):
            raise InputError(
                f"line {row.line}: it has {len(row.cells)} values under {len(header.cells)} "
                "headings: name every column and, with decimal commas, put semicolons between them"
            )


def _is_numbered(rows: list[Row], place: int) -> bool:
    cells = [_cell(row, place) for row in rows]
    return any(cells == [str(first + n) for n in range(len(rows))] for first in (0, 1))


def _cell(row: Row, place: int) -> str:
    return row.cells[place] if place < len(row.cells) else ""


def _decimal_mark(cells: list[str], delimiter: str) -> str:
    if not any("," in cell for cell in cells):
        return "."
    mark = decimal_mark([cell.rstrip("mkcft° ") for cell in cells])
    if mark is None and delimiter != ";":  # semicolons are what go with decimal commas
        example = next(cell for cell in cells if "," in cell)
        if read_number(example, ".") is not None:
            raise InputError(
                f"the comma in {brief(example)} may mark decimals or thousands: "
                "save the numbers with decimal points and no grouping"
            )
    return mark or ","


def _read(name: str, unit: str, cells: list[str], mark: str, lines: list[int]) -> Floats:
    values, factor = np.empty(len(cells)), headings.factor(name, unit) or 1.0
    for index, cell in enumerate(cells):
        plain = read_number(cell, mark)
        value = _with_suffix(name, cell, mark) if plain is None else plain * factor
        if value is None or not abs(value) < 1e15:
            found = brief(cell) if cell else "an empty cell"
            what = name.removesuffix("_deg")
            raise InputError(f"line {lines[index]}: {what} must be a finite number, not {found}")
        values[index] = value
    return values


def _with_suffix(name: str, cell: str, mark: str) -> float | None:
    """Read a cell such as "5.5 m" or "45°37'12.5"N"."""
    if name in ("latitude", "longitude") and (match := _COMPASS.fullmatch(cell.upper())):
        before, *parts, after = match.groups("0")
        if before + after not in ("", "-", *("NS" if name == "latitude" else "EW")):
            return None
        degrees, minutes, seconds = (float(part.replace(",", ".")) for part in parts)
        size = degrees + minutes / 60 + seconds / 3600
        return float(-size if before + after in ("-", "S", "W") else size)
    if match := _WITH_UNIT.fullmatch(cell):
        number = read_number(match[1], mark)
        factor = headings.factor(name, match[2].replace("°", "deg"))
        return None if number is None or factor is None else number * factor
    return None
