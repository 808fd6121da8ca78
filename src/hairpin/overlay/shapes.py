"""What a `Sketch` holds. Points are in the world, in metres; widths and sizes are in pixels."""

from typing import NamedTuple, TypeAlias

from hairpin.overlay.colours import Colour

Point: TypeAlias = tuple[float, float, float]

# A sketch keeps its shapes as the rows of one table, so that a thousand cost little more than one.
# A ring is the points START + END cos t + SIDE sin t.
START, END, SIDE, COLOUR = slice(0, 3), slice(3, 6), slice(6, 9), slice(9, 13)
HEIGHTS = slice(2, 6, 3)  # of the start and the end
WIDTH, KIND, COLUMNS = 13, 14, 15
LINE, ARROW, DOT, RING = range(4)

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
