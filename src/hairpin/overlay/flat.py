"""A sketch as a view sees it: lines, dots and labels in pixels, for a 2D library to draw."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple, TypeAlias

import numpy as np

from hairpin.base.arrays import Bools, Floats
from hairpin.overlay import shapes
from hairpin.overlay.colours import Colour
from hairpin.overlay.shapes import COLOUR, END, KIND, SIDE, START, WIDTH, Label
from hairpin.overlay.view import View

Pixel: TypeAlias = tuple[float, float]

_MARGIN = 100.0  # pixels beyond the screen's edge at which a line is cut
_TURN = np.linspace(0, 2 * np.pi, shapes.RING_SIDES + 1)
_ROUND = np.column_stack([np.ones_like(_TURN), np.cos(_TURN), np.sin(_TURN)])


class FlatLine(NamedTuple):
    start: Pixel
    end: Pixel
    colour: Colour
    width: float


class FlatDot(NamedTuple):
    pixel: Pixel
    colour: Colour
    size: float


class FlatLabel(NamedTuple):
    pixel: Pixel
    text: str
    colour: Colour


class FlatSketch(NamedTuple):
    lines: list[FlatLine]
    dots: list[FlatDot]
    labels: list[FlatLabel]


def flatten(table: Floats, labels: Sequence[Label], view: View) -> FlatSketch:
    starts, ends, rows = strokes(table, view)
    lines = zip(_pixels(starts), _pixels(ends), *_looks(rows), strict=True)
    return FlatSketch([FlatLine(*line) for line in lines], *marks(table, labels, view))


def strokes(table: Floats, view: View, zoom: float = 1.0) -> tuple[Floats, Floats, Floats]:
    """The pixels at the ends of each straight piece that is seen, and its shape's row."""
    kinds = table[:, KIND]
    rows = np.concatenate([_sides_of(table[kinds == shapes.RING]), table[kinds <= shapes.ARROW]])
    starts, ends, seen, end_seen = view._cut_lines(rows[:, START], rows[:, END])
    tipped = np.flatnonzero((rows[:, KIND] == shapes.ARROW) & end_seen)
    tips = ends[tipped]
    starts = np.concatenate([starts, *_barbs(starts[tipped], tips, rows[tipped, WIDTH] * zoom)])
    starts, ends, kept = _cut_to_screen(starts, np.concatenate([ends, tips, tips]), view.size)
    kept[: len(rows)] &= seen
    owners = np.concatenate([np.arange(len(rows)), tipped, tipped])
    return starts[kept], ends[kept], rows[owners[kept]]


def marks(
    table: Floats, labels: Sequence[Label], view: View
) -> tuple[list[FlatDot], list[FlatLabel]]:
    dots = table[table[:, KIND] == shapes.DOT]
    points = np.array([*dots[:, START].tolist(), *(label.point for label in labels)])
    pixels, seen = _on_screen(points.reshape(-1, 3), view)
    flat_dots = map(FlatDot, pixels, *_looks(dots))
    places = zip(pixels[len(dots) :], labels, strict=True)
    flat_labels = (FlatLabel(pixel, text, colour) for pixel, (_, text, colour) in places)
    return list(compress(flat_dots, seen)), list(compress(flat_labels, seen[len(dots) :]))


def _on_screen(points: Floats, view: View) -> tuple[list[Pixel], list[bool]]:
    local = view._local(points)
    pixels, in_front = view._pixels(local), local[:, 2] >= view.near
    return _pixels(pixels), (
        in_front & ((pixels >= 0) & (pixels <= view.size)).all(axis=1)
    ).tolist()


def _sides_of(rings: Floats) -> Floats:
    corners = _ROUND @ rings[:, : SIDE.stop].reshape(-1, 3, 3)
    sides = np.repeat(rings, shapes.RING_SIDES, axis=0)
    sides[:, START], sides[:, END] = corners[:, :-1].reshape(-1, 3), corners[:, 1:].reshape(-1, 3)
    return sides


def _barbs(starts: Floats, tips: Floats, widths: Floats) -> tuple[Floats, Floats]:
    """The two back corners of each arrow's head, which is never more than half of the arrow."""
    shaft = tips - starts
    length = np.maximum(np.hypot(*shaft.T), 1e-9)
    head = shaft * np.minimum(shapes.HEAD_LENGTH * widths / length, 0.5)[:, None]
    aside = head[:, ::-1] * (1, -1) * (shapes.HEAD_WIDTH / shapes.HEAD_LENGTH / 2)
    return tips - head + aside, tips - head - aside


def _cut_to_screen(
    starts: Floats, ends: Floats, size: tuple[int, int]
) -> tuple[Floats, Floats, Bools]:
    """A line that passes the eye ends millions of pixels away, which few libraries like."""
    step = ends - starts
    safe = np.where(np.abs(step) < 1e-9, 1e-9, step)
    low, high = (-_MARGIN - starts) / safe, (np.add(size, _MARGIN) - starts) / safe
    enters = np.maximum(np.maximum(*np.minimum(low, high).T), 0.0)[:, None]
    leaves = np.minimum(np.minimum(*np.maximum(low, high).T), 1.0)[:, None]
    return starts + step * enters, starts + step * leaves, (enters < leaves)[:, 0]


def _pixels(rows: Floats) -> list[Pixel]:
    return [(x, y) for x, y in rows.tolist()]


def _looks(rows: Floats) -> tuple[list[Colour], list[float]]:
    colours = rows[:, COLOUR].round().astype(np.int64).tolist()
    return [(r, g, b, a) for r, g, b, a in colours], rows[:, WIDTH].tolist()
