"""The map's pan and zoom (`MapView`), and drawing in map coordinates (`MapPainter`)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui
from numpy.typing import ArrayLike, NDArray

from hairpin.app.widgets import theme
from hairpin.app.widgets.draw_lists import INDEX, VERTEX, add_triangles, next_vertex
from hairpin.util.arrays import Bools, Floats

_ZOOMS = 0.002, 200.0  # pixels to the metre
_FIRST_WIDTH = 600.0  # m across an empty map
_FLIP = np.array([1.0, -1.0])
_QUAD = np.array([[0, 0, 1, 0, 1, 1], [0, 1, 1, 0, 1, 0]])  # each corner's row and rail
_FINEST = 2.0  # pixels: finer detail than this is left out of a line


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def size(self) -> tuple[float, float]:
        return max(self.right - self.left, 1.0), max(self.bottom - self.top, 1.0)

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def holds(self, pixels: Floats, margin: float = 0.0) -> Bools:
        x, y = pixels[..., 0], pixels[..., 1]
        across = (x >= self.left - margin) & (x <= self.right + margin)
        return across & (y >= self.top - margin) & (y <= self.bottom + margin)


def as_complex(xy: ArrayLike) -> NDArray[np.complex128]:
    """Pairs as x + iy, with a last axis of 1. NumPy works through these far faster than pairs."""
    return np.ascontiguousarray(xy, float).view(np.complex128)


def as_pairs(places: NDArray[np.complex128]) -> Floats:
    return places.view(np.float64)


class MapView:
    def __init__(self) -> None:
        self.rect = Rect(0, 0, 1, 1)
        self.centre = np.zeros(2)
        self.zoom = 1.0  # pixels to the metre

    def to_screen(self, xy: ArrayLike) -> Floats:
        away = as_complex(xy) - complex(*self.centre.tolist())
        return as_pairs(away.conj() * self.zoom + complex(*self.rect.middle))

    def to_map(self, pixels: ArrayLike) -> Floats:
        away = as_complex(pixels) - complex(*self.rect.middle)
        return as_pairs(away.conj() / self.zoom + complex(*self.centre.tolist()))

    def reframe(self, rect: Rect) -> None:
        """Take a new place in the window, and go on showing as much from top to bottom."""
        self.zoom *= rect.size[1] / self.rect.size[1]
        self.rect = rect

    def pan(self, pixels: ArrayLike) -> None:
        self.centre = self.centre - np.asarray(pixels, float) / (self.zoom * _FLIP)

    def zoom_at(self, pixel: ArrayLike, factor: float) -> None:
        """What lies under that pixel stays there."""
        held = self.to_map(pixel)
        self.zoom = float(np.clip(self.zoom * factor, *_ZOOMS))
        self.centre = self.centre + held - self.to_map(pixel)

    def fit(self, xy: Floats) -> None:
        if len(xy) < 2:
            self.centre = xy[0].copy() if len(xy) else np.zeros(2)
            self.zoom = self.rect.size[0] / _FIRST_WIDTH
            return
        low, high = xy.min(axis=0), xy.max(axis=0)
        self.centre = (low + high) / 2
        self.zoom = float(np.clip(0.86 * min(self.rect.size / (high - low + 40.0)), *_ZOOMS))


class MapPainter:
    """Make one each frame. Places are in metres, and sizes in pixels of a window 720 high."""

    def __init__(self, view: MapView, drawing: imgui.ImDrawList) -> None:
        self.view, self.drawing, self.unit = view, drawing, theme.scale()
        self._labels: list[Rect] = []

    def pixel(self, xy: ArrayLike) -> tuple[float, float]:
        x, y = self.view.to_screen(xy).tolist()
        return x, y

    def line(self, xy: ArrayLike, colour: theme.Colour, thickness: float = 1.5) -> None:
        pixels = self.view.to_screen(xy)
        if len(pixels) > 2:
            keep = spaced_out(pixels, _FINEST)
            keep[-1] = True
            pixels = pixels[keep]
        ink = theme.rgba(colour)
        self.drawing.add_polyline(pixels.tolist(), ink, thickness=thickness * self.unit, flags=0)

    def dot(self, xy: ArrayLike, radius: float, colour: theme.Colour) -> None:
        self.dots(self.view.to_screen(xy)[None], radius, colour)

    def dots(self, pixels: Floats, radius: float, colour: theme.Colour) -> None:
        rim, fill, unit = theme.rgba(theme.BACKDROP), theme.rgba(colour), self.unit
        for place in pixels[self.view.rect.holds(pixels, radius)].tolist():
            self.drawing.add_circle_filled(place, (radius + 1.2) * unit, rim)
            self.drawing.add_circle_filled(place, radius * unit, fill)

    def ring(self, xy: ArrayLike, radius: float, colour: theme.Colour) -> None:
        ink, unit = theme.rgba(colour), self.unit
        self.drawing.add_circle(self.pixel(xy), radius * unit, ink, thickness=2 * unit)

    def label(
        self,
        xy: ArrayLike,
        text: str,
        colour: theme.Colour = theme.TEXT,
        towards: ArrayLike = (0.0, 1.0),
        gap: float = 10.0,
    ) -> None:
        """Write beside a place, unless an earlier label or the window's edge is in the way."""
        self.labels(np.array([xy]), [text], colour, np.array([towards]), gap)

    def labels(
        self,
        places: ArrayLike,
        texts: Sequence[str],
        colour: theme.Colour,
        towards: ArrayLike,
        gap: float,
    ) -> None:
        """As `label`, for many at once."""
        unit, rect = self.unit, self.view.rect
        ink, back = theme.rgba(colour), theme.rgba(theme.BACKDROP, 0.82)
        pixels, ways = self.view.to_screen(places).tolist(), np.asarray(towards, float).tolist()
        for (x, y), (east, north), text in zip(pixels, ways, texts, strict=True):
            size = imgui.calc_text_size(text)
            wide, high = size.x / 2 + 5 * unit, size.y / 2 + 2 * unit
            x, y = x + east * (wide + gap * unit), y - north * (high + gap * unit)
            box = Rect(round(x - wide), round(y - high), round(x + wide), round(y + high))
            across = rect.left + wide < x < rect.right - wide
            if across and rect.top + high < y < rect.bottom - high and self._is_free(box):
                self._labels.append(box)
                self.drawing.add_rect_filled(box[:2], box[2:], back, 4 * unit)
                corner = box.left + round(5 * unit), box.top + round(2 * unit)
                self.drawing.add_text(corner, ink, text)

    def band(self, one: Floats, other: Floats, covers: Bools, ink: int) -> None:
        """Fill between two edges, over each pair of neighbouring rows that `covers` marks."""
        if len(rows := np.flatnonzero(covers[:-1] & covers[1:])):
            corners = np.stack([one[rows], other[rows], one[rows + 1], other[rows + 1]], axis=1)
            indices = 4 * np.arange(len(rows))[:, None] + 2 * _QUAD[0] + _QUAD[1]
            self._mesh(self.view.to_screen(corners.reshape(-1, 2)), ink, indices.ravel())

    def fill(self, corners: Floats, colour: theme.Colour) -> None:
        """Every three corners make a triangle."""
        self._mesh(self.view.to_screen(corners), theme.rgba(colour), np.arange(len(corners)))

    def ribbon(self, rails: Floats, colours: ArrayLike, heights: Floats | None = None) -> None:
        """Join rows of pixels, shaped (rows, rails, 2). At a crossing, the higher wins."""
        rows, count = rails.shape[:2]
        ends = as_complex(rails)[:, :: count - 1, 0]
        reach = np.abs(ends[:-1, 1] - ends[:-1, 0]) + np.abs(ends[:-1, 0] - ends[1:, 0])
        shown = np.flatnonzero(self.view.rect.holds(rails[:-1, 0], reach.max(initial=0)))
        if heights is not None:
            shown = shown[np.argsort(heights[shown].round(), kind="stable")]
        row = (np.arange(count - 1)[:, None] + _QUAD[0] * count + _QUAD[1]).ravel()
        inks = np.broadcast_to(colours, (rows, count)).ravel()
        self._mesh(rails.reshape(-1, 2), inks, (shown[:, None] * count + row).ravel())

    def _is_free(self, box: Rect) -> bool:
        left, top, right, bottom = box
        return not any(
            left < east and west < right and top < south and north < bottom
            for west, north, east, south in self._labels
        )

    def _mesh(self, pixels: Floats, inks: ArrayLike, indices: ArrayLike) -> None:
        numbers = np.add(indices, next_vertex(self.drawing)).astype(INDEX)
        if len(numbers):
            vertices = np.empty(len(pixels), VERTEX)
            vertices["x"], vertices["y"] = pixels.T
            vertices["u"], vertices["v"] = imgui.get_font_tex_uv_white_pixel()
            vertices["colour"] = inks
            add_triangles(self.drawing, vertices, numbers)


def spaced_out(pixels: Floats, gap: float) -> Bools:
    """Which of a row of places to keep, so that they come about `gap` apart or more."""
    steps = np.abs(np.diff(as_complex(pixels)[:, 0]))
    gaps = np.floor(np.cumsum(steps) / gap)
    keep = np.ones(len(pixels), bool)
    keep[1:2], keep[2:] = gaps[:1] > 0, gaps[1:] > gaps[:-1]
    return keep
