"""Fixed lamps, baked into a light map: one look-up lights a pixel, however many there are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hairpin.util.arrays import Floats

_FINEST = 2.0  # m across a texel
_MOST_TEXELS = 1024  # along each side


class Lamp(NamedTuple):
    pool: Floats  # the middle of the ground that it lights
    radius: float  # m at which its light ends
    brightness: float  # 1 is a street lamp's
    bulb: Floats | None = None  # where a halo is drawn, if anywhere


class Lamps(NamedTuple):
    """Texels in rows from south to north. Each is a brightness, and the height of the lit ground.

    The edge texels are dark, so the map can be clamped.
    """

    texels: Floats
    corner: Floats  # the south-west one. Heights are measured from its z
    size: Floats  # m, east and north
    bulbs: Floats

    @classmethod
    def of(cls, lamps: Sequence[Lamp]) -> "Lamps":
        bulbs = np.array([lamp.bulb for lamp in lamps if lamp.bulb is not None]).reshape(-1, 3)
        if not lamps:
            return cls(np.zeros((1, 1, 2)), np.zeros(3), np.ones(2), bulbs)
        pools = np.array([lamp.pool for lamp in lamps])
        widest = max(lamp.radius for lamp in lamps)
        extent = np.ptp(pools[:, :2], axis=0)
        texel = max(_FINEST, float(extent.max() + 2 * widest) / (_MOST_TEXELS - 12))
        reach = int(widest / texel) + 3  # texels that a lamp touches, each way
        corner = pools.min(axis=0) - np.array([1, 1, 0]) * (reach + 1) * texel
        shape = (extent / texel).astype(int) + 2 * reach + 4
        light, weights, heights = np.zeros((3, shape[1], shape[0]))
        steps = np.arange(-reach, reach + 1)
        for lamp, place in zip(lamps, pools - corner, strict=True):
            columns, rows = (int(part / texel) + steps for part in place[:2])
            east, north = (columns + 0.5) * texel - place[0], (rows + 0.5) * texel - place[1]
            squared = (east**2 + north[:, None] ** 2) / max(lamp.radius, 1.5 * texel) ** 2
            patch, weight = np.ix_(rows, columns), 1 / (0.1 + squared) ** 2
            light[patch] += lamp.brightness * np.maximum(1 - squared, 0) ** 3
            weights[patch] += weight
            heights[patch] += weight * place[2]
        texels = np.dstack([np.tanh(light), heights / np.maximum(weights, 1e-30)])
        return cls(texels, corner, shape * texel, bulbs)
