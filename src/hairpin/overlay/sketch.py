"""`Sketch`: lines, arrows, circles, dots and labels in the world, for any game to draw."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hairpin.overlay import shapes
from hairpin.overlay.colours import ColourLike, read_colour, whole_colour
from hairpin.overlay.projection import ScreenSketch, flatten
from hairpin.overlay.shapes import ARROW, DOT, LINE, RING, Arrow, Circle, Dot, Label, Line
from hairpin.overlay.view import View
from hairpin.util import checks
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief

MAX_LABELS, MAX_LABEL_LENGTH = 10_000, 200
_FAR = 1e9  # m


class Sketch:
    """Lines, arrows, circles, dots and labels in the world, for any game to draw.

    Wherever a method takes a point, it takes an array of them too, and adds a shape for each.

    A point is `(x, y, z)`, or `(x, y)` at height 0. Shapes show through the scene.

    >>> sketch = Sketch()
    >>> sketch.arrow((0, 0, 1), (5, 0, 1), "#ff8000")
    >>> sketch.arrows
    [Arrow(start=(0.0, 0.0, 1.0), end=(5.0, 0.0, 1.0), colour=(255, 128, 0, 255), width=3.0)]
    """

    def __init__(self) -> None:
        self.buffer = shapes.ShapeBuffer()

    def line(
        self, start: ArrayLike, end: ArrayLike, colour: ColourLike = "white", width: float = 2
    ) -> None:
        """Add a line, `width` pixels wide."""
        self._add_checked(LINE, *_pairs(start, end), colour, width)

    def arrow(
        self, start: ArrayLike, end: ArrayLike, colour: ColourLike = "white", width: float = 3
    ) -> None:
        """Add an arrow with its tip at `end`. Its shaft is `width` pixels wide."""
        self._add_checked(ARROW, *_pairs(start, end), colour, width)

    def path(
        self,
        points: ArrayLike,
        colour: ColourLike = "white",
        width: float = 2,
        *,
        closed: bool = False,
    ) -> None:
        """Lines from each point to the next."""
        rows = _points("points", points)
        rows = np.concatenate([rows, rows[:1]]) if closed else rows
        self._add_checked(LINE, rows[:-1], rows[1:], colour, width)

    def circle(
        self,
        centre: ArrayLike,
        radius: ArrayLike,
        colour: ColourLike = "white",
        width: float = 2,
        *,
        normal: ArrayLike = (0, 0, 1),
    ) -> None:
        """A ring of `radius` metres. It lies level, unless `normal` says which way it faces."""
        centres = _points("centre", centre)
        radii = checks.each("radius", radius, len(centres), bound=_FAR)[:, None]
        facing = checks.each("normal", normal, len(centres), 3, _FAR)
        if (radii < 0).any():
            raise InputError(f"radius must be 0 or more, not {brief(radius)}")
        if not (size := np.linalg.norm(facing, axis=1, keepdims=True)).all():
            raise InputError(f"normal must be a direction, not {brief(normal)}")
        across = np.cross(facing, np.eye(3)[np.abs(facing).argmin(axis=1)])
        across *= radii / np.linalg.norm(across, axis=1, keepdims=True)
        rows = self._add_checked(RING, centres, across, colour, width)
        rows[:, shapes.SIDE] = np.cross(facing / size, across)

    def dot(self, point: ArrayLike, colour: ColourLike = "white", size: float = 8) -> None:
        """A disc that is `size` pixels across, however far away it is."""
        points = _points("point", point)
        self._add_checked(DOT, points, points, colour, checks.number("size", size, 0, 200))

    def label(self, point: ArrayLike, text: object, colour: ColourLike = "white") -> None:
        """A line of text by one point. If there is no room for all, earlier labels win."""
        points = _points("point", point)
        if len(points) != 1:
            raise InputError(f"a label has one point, not {len(points)}")
        if len(self.buffer.labels) >= MAX_LABELS:
            raise InputError(f"a sketch holds at most {MAX_LABELS:,} labels")
        words = "".join(c if c.isprintable() else " " for c in str(text)[:MAX_LABEL_LENGTH])
        rgba = whole_colour(np.ravel(read_colour(colour, 1)).tolist())
        self.buffer.add_label(points[0].tolist(), words, rgba)

    def extend(self, other: "Sketch") -> None:
        """Add all that another sketch holds."""
        if not isinstance(other, Sketch):
            raise InputError(f"a sketch is extended by a Sketch, not {brief(other)}")
        self.buffer.add_rows(other.buffer.rows)
        self.buffer.labels += other.buffer.labels

    def clear(self) -> None:
        """Remove every shape and label."""
        self.buffer.clear()

    @property
    def lines(self) -> list[Line]:
        """Its lines, each with `start`, `end`, `colour` and `width`."""
        return [Line(start, end, *look) for start, end, _, *look in self._of(LINE)]

    @property
    def arrows(self) -> list[Arrow]:
        """Its arrows, each with `start`, `end`, `colour` and `width`."""
        return [Arrow(start, end, *look) for start, end, _, *look in self._of(ARROW)]

    @property
    def circles(self) -> list[Circle]:
        """Its circles, each with `centre`, axes `across` and `along`, `colour` and `width`."""
        return [Circle(*parts) for parts in self._of(RING)]

    @property
    def dots(self) -> list[Dot]:
        """Its dots, each with `point`, `colour` and `size`."""
        return [Dot(point, *look) for point, _, _, *look in self._of(DOT)]

    @property
    def labels(self) -> list[Label]:
        """Its labels, each with `point`, `text` and `colour`."""
        return list(self.buffer.labels)

    def to_screen(self, view: View) -> ScreenSketch:
        """What a view sees of it, in pixels. Arrows and circles become plain lines."""
        if not isinstance(view, View):
            raise InputError(f"view must be a View, not {brief(view)}")
        return flatten(self.buffer.rows, self.buffer.labels, view)

    def __len__(self) -> int:
        return len(self.buffer.rows) + len(self.buffer.labels)

    def __repr__(self) -> str:
        return f"<Sketch: {len(self.buffer.rows)} shapes, {len(self.buffer.labels)} labels>"

    def _add_checked(
        self, kind: int, start: Floats, end: Floats, colour: ColourLike, width: float
    ) -> Floats:
        look = read_colour(colour, len(start)), checks.number("width", width, 0, 200)
        return self.buffer.add(kind, start, end, *look)

    def _of(self, kind: int) -> list[list[Any]]:
        rows = self.buffer.rows[self.buffer.rows[:, shapes.KIND] == kind].tolist()
        points = shapes.START, shapes.END, shapes.SIDE
        looks = [(whole_colour(row[shapes.COLOUR]), row[shapes.WIDTH]) for row in rows]
        return [
            [*(tuple(row[p]) for p in points), *look] for row, look in zip(rows, looks, strict=True)
        ]


def _points(name: str, value: ArrayLike) -> Floats:
    points = checks.numbers(name, value, _FAR)
    if points.shape == (0,):
        return np.zeros((0, 3))
    if points.ndim not in (1, 2) or points.shape[-1] not in (2, 3):
        raise InputError(f"{name} must be (x, y, z) or (x, y), or rows of them, not {brief(value)}")
    rows = np.atleast_2d(points)
    return rows if rows.shape[1] == 3 else np.column_stack([rows, np.zeros(len(rows))])


def _pairs(start: ArrayLike, end: ArrayLike) -> tuple[Floats, Floats]:
    starts, ends = _points("start", start), _points("end", end)
    if len(starts) != len(ends) and 1 not in (len(starts), len(ends)):
        raise InputError(f"start has {len(starts)} points, but end has {len(ends)}")
    starts, ends = np.broadcast_arrays(starts, ends)
    return starts, ends
