"""Seamless noise, for textures and for the lie of the land."""

from functools import cache

import numpy as np
from scipy.ndimage import map_coordinates

from hairpin.util.arrays import Floats

SIZE = 256
# Each layer's fewest and most waves across the tile, and how fast the shorter ones fade.
_BANDS = ((2, 40, 1.7), (3, 90, 1.15), (24, 110, 0.0), (2, 9, 1.5))


@cache
def layers() -> Floats:
    """Cloudy, mottled, grainy and rolling noise. Each has a mean of 0 and a deviation of 1."""
    waves = np.hypot(*np.meshgrid(np.fft.rfftfreq(SIZE), np.fft.fftfreq(SIZE))) * SIZE
    white = np.random.default_rng(7).normal(size=(len(_BANDS), SIZE, SIZE))
    filters = [
        ((waves >= low) & (waves <= high)) / np.maximum(waves, 1) ** fade
        for low, high, fade in _BANDS
    ]
    noise = np.fft.irfft2(np.fft.rfft2(white) * filters)
    return np.asarray(noise / noise.std(axis=(1, 2), keepdims=True))


def texels() -> bytes:
    """The layers as the four channels of a texture, with a mean of 1/2 and a deviation of 1/8."""
    return np.clip(128 + 32 * layers(), 0, 255).astype("u1").transpose(1, 2, 0).tobytes()


def rolling(points: Floats, tile: float) -> Floats:
    """Smooth noise at rows of x and y, which repeats every `tile` metres."""
    return np.asarray(
        map_coordinates(layers()[3], points.T * (SIZE / tile), order=1, mode="grid-wrap")
    )
