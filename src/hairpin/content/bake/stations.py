"""Chooses where the mesh needs a row of vertices across the road, and how many are in the row.

A chord of length h misses a curve by h²/8 times its second derivative. A flat triangle on a
twisting road misses it by a quarter of the twist times the triangle's length and width.
"""

from itertools import pairwise

import numpy as np

from hairpin.content.bake.corridor import Corridor
from hairpin.core.math import portable
from hairpin.core.math.portable import square
from hairpin.core.route.sampling import taper
from hairpin.util.arrays import Bools, Floats, Ints

_EDGE_TOLERANCE = 0.03  # m, on the map
_HEIGHT_TOLERANCE = 0.0015  # m: about 2% of a road car's sag
_LONGEST_CELL = 12.0  # m
_GROWTH = 0.3  # the most that a cell's length changes, per metre along the road
_MOST_STRIPS = 16


def choose_stations(corridor: Corridor, features: list[Bools]) -> Ints:
    """Return the samples that get a row. There is one wherever a feature begins or ends."""
    line = corridor.line
    sideways, upward = _bends(corridor)
    need = np.maximum(1 / square(_LONGEST_CELL), _twist(corridor) / (4 * _HEIGHT_TOLERANCE))
    need = np.maximum(need, np.maximum(sideways / _EDGE_TOLERANCE, upward / _HEIGHT_TOLERANCE) / 8)
    step = taper(line, np.maximum(1 / np.sqrt(need), line.spacing), _GROWTH)
    cells_so_far = np.concatenate([[0.0], np.cumsum(line.spacing / step[1:])])

    changes = [np.flatnonzero(np.diff(values)) + 1 for values in (corridor.layer_index, *features)]
    fixed = np.unique(np.concatenate([[0, len(step) - 1], *changes]))
    marks = [
        np.linspace(start, end, int(np.ceil(end - start)) + 1)
        for start, end in pairwise(cells_so_far[fixed])
    ]
    places = portable.interp(np.concatenate(marks), cells_so_far, np.arange(len(step)))
    return np.unique(np.round(places).astype(np.int64))


def count_strips(corridor: Corridor, stations: Ints) -> Ints:
    """How many strips the road needs across it at each station.

    Strips follow the road's twist. They are also kept narrow on a crest, because a Delaunay
    triangle can reach along the road by about half a strip's width, past several stations.
    """
    length = np.gradient(corridor.distance[stations])
    for_twist = _twist(corridor)[stations] * length / (4 * _HEIGHT_TOLERANCE)
    reach = np.sqrt(8 * _HEIGHT_TOLERANCE / np.maximum(_bends(corridor)[1], 1e-9))
    for_crest = 1 / (2 * taper(corridor.line, reach, _GROWTH)[stations])
    width = (corridor.edge.left - corridor.edge.right)[stations]
    strips = np.ceil(width * np.maximum(for_twist, for_crest))
    return np.clip(strips, 1, _MOST_STRIPS).astype(np.int64)


def _bends(corridor: Corridor) -> tuple[Floats, Floats]:
    """The greatest second derivative of the edges and verges: on the map, and in height."""
    samples, offsets = corridor.line.samples, np.array([*corridor.edge, *corridor.verge])
    x, y, z = (
        np.pad(np.diff(curves, 2), ((0, 0), (1, 1)), "edge") / square(corridor.line.spacing)
        for curves in (
            samples["x"] - samples["tangent_y"] * offsets,
            samples["y"] + samples["tangent_x"] * offsets,
            samples["z"] + samples["bank"] * offsets,
        )
    )
    sideways = portable.hypot(x, y).max(axis=0)
    # On a bank, to miss sideways is also to miss in height.
    return sideways, np.abs(z).max(axis=0) + sideways * np.abs(samples["bank"])


def _twist(corridor: Corridor) -> Floats:
    """A road twists where its banking changes, and where it turns as it climbs."""
    samples = corridor.line.samples
    banking_rate = np.gradient(samples["bank"], corridor.line.spacing)
    twist: Floats = np.abs(banking_rate) + np.abs(samples["grade"] * samples["curvature"])
    return twist
