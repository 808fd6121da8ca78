"""What a `Sketch` holds. Points are in the world, in metres; widths and sizes are in pixels."""

import struct
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hairpin.overlay.colours import Colour
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

Point: TypeAlias = tuple[float, float, float]

# A sketch keeps its shapes as the rows of one table, so that a thousand cost little more than one.
# A ring is the points START + END cos t + SIDE sin t.
START, END, SIDE, COLOUR = slice(0, 3), slice(3, 6), slice(6, 9), slice(9, 13)
HEIGHTS = slice(2, 6, 3)  # of the start and the end
WIDTH, KIND, COLUMNS = 13, 14, 15
LINE, ARROW, DOT, RING = range(4)

_ROW = struct.Struct(f"{COLUMNS}d")

MAX_SHAPES = 1_000_000
RING_SIDES = 28
HEAD_LENGTH, HEAD_WIDTH = 4.2, 3.6  # of an arrow, in widths of its shaft


class Line(NamedTuple):
    start: Point
    end: Point
    colour: Colour
    width: float


class Arrow(NamedTuple):
    start: Point
    end: Point  # its tip
    colour: Colour
    width: float


class Circle(NamedTuple):
    """The points `centre + across * cos(t) + along * sin(t)`. It may be an ellipse."""

    centre: Point
    across: Point
    along: Point
    colour: Colour
    width: float


class Dot(NamedTuple):
    point: Point
    colour: Colour
    size: float


class Label(NamedTuple):
    point: Point
    text: str
    colour: Colour


class ShapeBuffer:
    """What a `Sketch` stores. It checks no arguments, so the built-in overlays write to it."""

    def __init__(self) -> None:
        self._rows = np.zeros((256, COLUMNS))
        self._count = 0
        self.labels: list[Label] = []

    def clear(self) -> None:
        self._count, self.labels = 0, []

    @property
    def rows(self) -> Floats:
        return self._rows[: self._count]

    def add(self, kind: int, start: Floats, end: Any, colour: Any, width: float) -> Floats:
        """Add a shape for each row of `start`, and return the new rows."""
        rows = self._take(len(start))
        rows[:, START], rows[:, END], rows[:, COLOUR] = start, end, colour
        rows[:, WIDTH], rows[:, KIND] = width, kind
        return rows

    def add_one(
        self,
        kind: int,
        start: Point,
        end: Point,
        colour: Colour,
        width: float,
        side: Point = (0.0, 0.0, 0.0),
    ) -> None:
        """As `add`, but quicker for a single shape."""
        _ROW.pack_into(self._take(1).data, 0, *start, *end, *side, *colour, width, kind)

    def add_rows(self, rows: Floats) -> Floats:
        """Add another table's rows. Returns the copies."""
        copies = self._take(len(rows))
        copies[:] = rows
        return copies

    def fill(self, most: int, draw: Callable[..., int], *arguments: object) -> None:
        """Have compiled code write up to `most` rows. It returns how many it used."""
        unused = most - draw(self._take(most), *arguments)
        self._count -= unused

    def add_label(self, point: Iterable[float], text: str, colour: Colour) -> None:
        x, y, z = point
        self.labels.append(Label((x, y, z), text, colour))

    def _take(self, count: int) -> Floats:
        first, last = self._count, self._count + count
        if last > len(self._rows):
            if last > MAX_SHAPES:
                raise InputError(f"a sketch holds at most {MAX_SHAPES:,} shapes")
            self._rows = np.resize(self._rows, (min(2 * last, MAX_SHAPES), COLUMNS))
        self._count = last
        return self._rows[first:last]
