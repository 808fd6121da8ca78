"""A sketch as a view sees it: lines, dots and labels in pixels, for a 2D library to draw."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from hairpin.base.arrays import Bools, Floats
from hairpin.overlay import shapes
from hairpin.overlay.colours import Colour
from hairpin.overlay.shapes import COLOUR, END, KIND, SIDE, START, WIDTH, Label
from hairpin.overlay.view import View

Pixel: TypeAlias = tuple[float, float]

_MARGIN = 100.0  # pixels beyond the screen's edge at which a line is cut
_TURN = np.linspace(0, 2 * np.pi, shapes.RING_SIDES + 1)[:, None]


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
    kinds = table[:, KIND]
    straight = table[(kinds == shapes.LINE) | (kinds == shapes.ARROW)]
    rows = np.concatenate([straight, _sides_of(table[kinds == shapes.RING])])
    starts, ends, seen = view.lines_to_screen(rows[:, START], rows[:, END])
    tipped = (rows[:, KIND] == shapes.ARROW) & view.to_screen(rows[:, END]).in_front
    barbs = _barbs(starts[tipped], ends[tipped], rows[tipped, WIDTH])
    starts = np.concatenate([starts[seen], *barbs])
    ends = np.concatenate([ends[seen], ends[tipped], ends[tipped]])
    rows = np.concatenate([rows[seen], rows[tipped], rows[tipped]])
    starts, ends, seen = _cut_to_screen(starts, ends, view.size)
    lines = zip(_pixels(starts[seen]), _pixels(ends[seen]), *_looks(rows[seen]), strict=True)

    dots = table[kinds == shapes.DOT]
    pixels, seen = _on_screen(dots[:, START], view)
    return FlatSketch(
        [FlatLine(*line) for line in lines],
        [FlatDot(*dot) for dot in zip(_pixels(pixels[seen]), *_looks(dots[seen]), strict=True)],
        flatten_labels(labels, view),
    )


def flatten_labels(labels: Sequence[Label], view: View) -> list[FlatLabel]:
    pixels, seen = _on_screen(np.array([label.point for label in labels]), view)
    return [
        FlatLabel(pixel, label.text, label.colour)
        for pixel, label, shown in zip(_pixels(pixels), labels, seen.tolist(), strict=True)
        if shown
    ]


def _on_screen(points: Floats, view: View) -> tuple[Floats, Bools]:
    pixels, _, in_front = view.to_screen(points)
    return pixels, in_front & ((pixels >= 0) & (pixels <= view.size)).all(axis=1)


def _sides_of(rings: Floats) -> Floats:
    across, along = rings[:, None, END], rings[:, None, SIDE]
    corners = rings[:, None, START] + across * np.cos(_TURN) + along * np.sin(_TURN)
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
    enters = np.maximum(np.minimum(low, high).max(axis=1), 0.0)[:, None]
    leaves = np.minimum(np.maximum(low, high).min(axis=1), 1.0)[:, None]
    return starts + step * enters, starts + step * leaves, (enters < leaves)[:, 0]


def _pixels(rows: Floats) -> list[Pixel]:
    return [(x, y) for x, y in rows.tolist()]


def _looks(rows: Floats) -> tuple[list[Colour], list[float]]:
    colours = rows[:, COLOUR].round().astype(np.int64).tolist()
    return [(r, g, b, a) for r, g, b, a in colours], rows[:, WIDTH].tolist()
