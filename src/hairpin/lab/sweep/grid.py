"""The grid of a sweep: which settings vary, and over what values."""

import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from hairpin.util.errors import InputError, brief
from hairpin.util.numerals import read_number

MAX_ROWS = 100_000
MAX_SETTINGS = 8
Grid: TypeAlias = dict[str, list[Any]]

_FORMS = "PATH=FIRST:LAST:COUNT or PATH=A,B,C"


def checked_grid(vary: object) -> Grid:
    """Return the grid with plain values, such as JSON holds."""
    if not isinstance(vary, Mapping) or not all(isinstance(path, str) for path in vary):
        raise InputError(f"vary must be a dict of {{path: values}}, not {brief(vary)}")
    if not 1 <= len(vary) <= MAX_SETTINGS:
        raise InputError(f"a sweep varies 1 to {MAX_SETTINGS} settings, not {len(vary)}")
    grid = {path: _checked_values(path, values) for path, values in vary.items()}
    if (count := count_rows(grid)) > MAX_ROWS:
        raise InputError(f"a sweep has at most {MAX_ROWS:,} combinations, not {count:,}")
    return grid


def count_rows(grid: Grid) -> int:
    return math.prod(map(len, grid.values()))


def combination(grid: Grid, row: int) -> dict[str, Any]:
    """The values in a row of the table. The last setting changes fastest.

    >>> combination({"a": [1, 2], "b": ["x", "y", "z"]}, 4)
    {'a': 2, 'b': 'y'}
    """
    places = np.unravel_index(row, [len(values) for values in grid.values()])
    return {path: grid[path][place] for path, place in zip(grid, places, strict=True)}


def format_value(value: object) -> str:
    """A value as it is typed after `--vary`."""
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def read_grid(options: Sequence[str]) -> Grid:
    """Read the `--vary` options.

    >>> read_grid(["body.mass=900:1000:3", "assists.abs=true,false"])
    {'body.mass': [900.0, 950.0, 1000.0], 'assists.abs': [True, False]}
    """
    grid: Grid = {}
    for option in options:
        path, _, text = map(str.strip, option.partition("="))
        if not path or not text:
            raise InputError(f"--vary must be {_FORMS}, not {brief(option)}")
        if path in grid:
            raise InputError(f"--vary names {brief(path)} twice: list all its values in one")
        grid[path] = _read_values(path, text)
    return grid


def _read_values(path: str, text: str) -> list[Any]:
    if text.startswith("["):
        try:
            return list(json.loads(f"[{text}]"))
        except (ValueError, RecursionError):
            raise InputError(f"--vary {path}: lists are [1,2],[3,4], not {brief(text)}") from None
    if ":" in text and read_number(text.replace(",", ":").partition(":")[0].strip()) is not None:
        return _read_range(path, text)
    words = [word.strip() for word in text.split(",")]
    if "" in words:
        raise InputError(f"--vary {path}: a value is missing in {brief(text)}")
    return [_read_value(word) for word in words]


def _read_value(word: str) -> object:
    if word.lower() in ("true", "false"):
        return word.lower() == "true"
    number = read_number(word)
    return word if number is None else number


def _read_range(path: str, text: str) -> list[float]:
    parts = [None if "," in part else read_number(part.strip()) for part in text.split(":")]
    match parts:
        case [float(first), float(last), float(count)] if (
            math.isfinite(last - first) and count.is_integer() and 2 <= count <= MAX_ROWS
        ):
            # Rounded, so that a step of 0.1 gives 0.3 and not 0.30000000000000004.
            digits = 12 - Decimal(repr(max(abs(first), abs(last)))).adjusted() - 1
            return [round(x, digits) + 0.0 for x in np.linspace(first, last, int(count)).tolist()]
    raise InputError(
        f"--vary {path}: a range is FIRST:LAST:COUNT, with a count from 2 to {MAX_ROWS:,}, "
        f"not {brief(text)}"
    )


def _checked_values(path: str, values: object) -> list[Any]:
    values = values.tolist() if isinstance(values, np.ndarray) else values
    if isinstance(values, str | bytes | Mapping | set) or not isinstance(values, Iterable):
        raise InputError(f"{path} needs a list of values, not {brief(values)}")
    given = list(islice(values, MAX_ROWS + 1))
    try:
        plain: list[Any] = json.loads(json.dumps(given, allow_nan=False, default=_plain))
    except (TypeError, ValueError):
        raise InputError(
            f"the values of {path} must be finite numbers, text, true, false or lists of those, "
            f"not {brief(given)}"
        ) from None
    if not plain:
        raise InputError(f"{path} needs at least one value")
    if len(set(map(format_value, plain))) < len(plain):
        raise InputError(f"the values of {path} must all differ, not {brief(plain)}")
    return plain


def _plain(value: Any) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else os.fspath(value)
