"""Finds the parts of a road that are bridges, so that each layer can have a mesh of its own.

Layer 0 is the land. A road that passes over another is one layer above it, for as far as it is
over that road's run-off. Here the road is taken as a chain of discs.
"""

from typing import NamedTuple

import numpy as np
import shapely

from hairpin.content.track.bridges import HEADROOM
from hairpin.content.track.shapes import as_points
from hairpin.core.math import portable
from hairpin.core.route.centre_line import CentreLine
from hairpin.core.route.sampling import apart, on_map, runs, sample_distances
from hairpin.util.arrays import Floats, Ints

DECK_HEIGHT = 2.5  # m: a road this far above another is a deck of its own
_MARGIN = 9.0  # m from one layer's run-off to another's verge: room for two barriers and aprons
_SEARCH_STEP = 3.0  # m between the samples that are compared with each other


class Stacking(NamedTuple):
    """For each sample: its layer, and how wide its run-off may be."""

    layer: Ints
    room: Floats


def stack_layers(line: CentreLine, half_width: Floats, runoff: Floats) -> Stacking:
    """`half_width` and `runoff` are, for each sample, the greater of its two sides'."""
    stride, count = max(1, int(_SEARCH_STEP / line.spacing)), len(line.samples) - line.closed
    chosen = np.arange(0, count, stride)
    z, half, reach = line.samples["z"][chosen], half_width[chosen], runoff[chosen] + _MARGIN
    layer, room = np.zeros(len(chosen), np.int64), np.full(len(chosen), np.inf)
    if np.ptp(z) > DECK_HEIGHT:
        one, other, gap = _close_pairs(line, chosen, half, reach)
        rise = z[other] - z[one]
        stacked = rise > DECK_HEIGHT
        layer = _stack(line, one[stacked], other[stacked], gap[stacked], len(chosen))
        # Run-off must stop short of a road on another layer that it can't pass beneath.
        blocked = (layer[one] != layer[other]) & (rise < HEADROOM)
        np.minimum.at(room, one[blocked], np.maximum(gap[blocked] - _MARGIN, 0.0))
    nearest = np.arange(len(line.samples)) % count // stride
    return Stacking(layer[nearest], np.where(layer > 0, 0.0, room)[nearest])


def _close_pairs(
    line: CentreLine, chosen: Ints, half: Floats, reach: Floats
) -> tuple[Ints, Ints, Floats]:
    """Pairs of discs on different parts of the road, with a gap that the first can reach across."""
    centre, distance = on_map(line.samples[chosen]), sample_distances(line)[chosen]
    places = as_points(centre)
    one, other = shapely.STRtree(places).query(places, "dwithin", half + reach + half.max())
    across = portable.norm(centre[other] - centre[one], axis=1)
    gap = across - half[one] - half[other]
    elsewhere = apart(line, distance[one], distance[other]) > 2 * (across + half[other])
    wanted = elsewhere & (gap < reach[one])
    return one[wanted], other[wanted], gap[wanted]


def _stack(line: CentreLine, under: Ints, over: Ints, gap: Floats, count: int) -> Ints:
    """Number the layers. A road that is only beside a lower one stays on the land, above a bank."""
    layer = np.zeros(count, np.int64)
    for run in runs(np.isin(np.arange(count), over), line.closed):
        layer[run] = np.isin(run, over[gap < 0]).any()
    under, over = under[layer[over] > 0], over[layer[over] > 0]
    while (layer[over] <= layer[under]).any():
        np.maximum.at(layer, over, layer[under] + 1)
    return layer
