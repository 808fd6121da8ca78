"""`MapView`: which part of the map is in the window. North is up."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hairpin.util.arrays import Bools, Floats

_ZOOMS = 0.002, 200.0  # pixels to the metre
_FIRST_WIDTH = 600.0  # m across an empty map
_FLIP = np.array([1.0, -1.0])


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
