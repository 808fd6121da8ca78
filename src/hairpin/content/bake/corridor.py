"""The strip of land that a track takes up, measured outwards from its centre line.

    centre | road | kerb | run-off | barrier | apron |
                 edge  verge      fence             rim

A pit lane moves the verge out beyond itself. Up to the verge, the ground lies in the road's plane.
"""

from typing import NamedTuple

import numpy as np
import shapely

from hairpin.content.geometry import APRON
from hairpin.content.track.bridges import HEADROOM
from hairpin.content.track.shapes import Shape, as_lines, as_points, snap, united
from hairpin.content.track.spec import Span, TrackSpec
from hairpin.content.track.survey import Ruler
from hairpin.core.math import portable
from hairpin.core.route.centre_line import CentreLine
from hairpin.core.route.sampling import ahead, apart, on_map, runs, sample_distances, taper
from hairpin.util.arrays import Bools, Floats, Ints

KERB_WIDTH = 1.0  # m
LEAST_RUNOFF = 0.75  # m from the verge to the middle of a barrier
_SHORTEST_STRIP = 8  # cells
_FUNNEL = 0.2  # the most that a barrier closes in, per metre along the road

DECK_HEIGHT = 2.5  # m: a road this far above another is a deck of its own
_LAYER_MARGIN = 9.0  # m from one layer's run-off to another's verge, for two barriers and aprons
_SEARCH_STEP = 3.0  # m between the samples that are compared with each other


class Offsets(NamedTuple):
    """An offset on each side, for each sample. Those on the right are negative."""

    left: Floats
    right: Floats

    def on(self, side: int) -> Floats:
        return self.left if side > 0 else self.right

    def widened(self, left: Floats | float, right: Floats | float) -> "Offsets":
        return Offsets(self.left + left, self.right - right)

    @property
    def furthest(self) -> Floats:
        return np.maximum(self.left, -self.right)


class Corridor:
    """A track's offsets at each sample, and which layer each sample is on."""

    def __init__(self, spec: TrackSpec, line: CentreLine, ruler: Ruler) -> None:
        self.spec, self.line, self.ruler = spec, line, ruler
        samples = line.samples
        self.distance, self.centre = sample_distances(line), on_map(samples)
        self.leftward = np.column_stack([-samples["tangent_y"], samples["tangent_x"]])

        self.edge = Offsets(samples["left"], -samples["right"])
        self.kerb = self.edge.widened(KERB_WIDTH, KERB_WIDTH)
        middle, half = samples["pit_offset"], samples["pit_half_width"]
        self.has_pit_lane: Bools = half > 0
        self.pit_lane = Offsets(middle + half, middle - half)
        self.verge = Offsets(
            np.maximum(self.edge.left, self.pit_lane.left),
            np.minimum(self.edge.right, self.pit_lane.right),
        ).widened(KERB_WIDTH, KERB_WIDTH)

        runoff = [self._runoff_widths(side) for side in (1, -1)]
        self.layer_index, room = stack_layers(line, self.verge.furthest, np.maximum(*runoff))
        left, right = (taper(line, np.minimum(widths, room), _FUNNEL) for widths in runoff)
        self.fence = Offsets(
            np.maximum(self.kerb.left + left, self.verge.left + LEAST_RUNOFF),
            np.minimum(self.kerb.right - right, self.verge.right - LEAST_RUNOFF),
        )
        self.rim = self.fence.widened(APRON, APRON)

    def covered_by(self, name: str, span: Span) -> Bools:
        """Whether each sample, with the step to the next, lies in a span."""
        start, length = self.ruler.span(name, span)
        along = ahead(self.line, start, self.distance + self.line.spacing / 2)
        return (along >= 0) & (along < length)

    def offset_line(self, samples: Ints, offset: Floats) -> Floats:
        """The x and y of these samples, moved aside by an offset that is given for every sample."""
        return self.aside(samples, offset[samples])

    def aside(self, samples: Ints, offset: Floats) -> Floats:
        """The x and y of these samples, each moved aside by its own offset."""
        return snap(self.centre[samples] + self.leftward[samples] * offset[:, None])

    def quads(self, cells: Ints, between: Offsets) -> Shape:
        """The shape between two offsets for each cell, given as a row of first and last sample."""
        return shapely.convex_hull(as_lines(self._corners(cells, between)))

    def ribbon(self, cells: Ints, between: Offsets) -> Shape:
        """The polygon that these cells' quadrilaterals cover."""
        runs = np.split(cells, np.flatnonzero(cells[1:, 0] != cells[:-1, 1]) + 1)
        return united([part for run in runs for part in self._strips(run, between)])

    def _strips(self, run: Ints, between: Offsets) -> list[Shape]:
        """Polygons that cover a run of cells: one, unless it folds in a hairpin or meets itself."""
        if len(run) <= _SHORTEST_STRIP:
            quads = self.quads(run, between)
            return list(quads[shapely.area(quads) > 0])
        corners = self._corners(run, between)
        sides = np.roll(corners, -1, axis=1) - corners
        turns = (sides[..., 0] * np.roll(sides, -1, axis=1)[..., 1]) - (
            sides[..., 1] * np.roll(sides, -1, axis=1)[..., 0]
        )
        if (turns > 0).all() or (turns < 0).all():
            out, back = corners[:, 2], corners[::-1, 3]
            strip = shapely.Polygon(np.concatenate([corners[0, :2], out, back]))
            if strip.is_valid:
                return [strip]
        return [part for half in np.array_split(run, 2) for part in self._strips(half, between)]

    def _corners(self, cells: Ints, between: Offsets) -> Floats:
        """Each cell's four corners, in order round it."""
        (first, last), (left, right) = cells.T, between
        order = ((first, left), (first, right), (last, right), (last, left))
        return np.stack([self.offset_line(*corner) for corner in order], axis=1)

    def _runoff_widths(self, side: int) -> Floats:
        widths = np.full(len(self.distance), self.spec.runoff.width)
        for index, stretch in enumerate(self.spec.stretches):
            if stretch.runoff_width is not None and side in self.ruler.sides(stretch.side):
                widths[self.covered_by(f"stretches.{index}", stretch)] = stretch.runoff_width
        return widths


class Stacking(NamedTuple):
    """For each sample: its layer, and how wide its run-off may be."""

    layer: Ints
    room: Floats


def stack_layers(line: CentreLine, half_width: Floats, runoff: Floats) -> Stacking:
    """Find the bridges, so that each layer can have a mesh of its own.

    Layer 0 is the land. A road that passes over another is one layer above it, for as far as it is
    over that road's run-off. The road is taken as a chain of discs, so `half_width` and `runoff`
    are the greater of each sample's two sides'.
    """
    stride, count = max(1, int(_SEARCH_STEP / line.spacing)), len(line.samples) - line.closed
    chosen = np.arange(0, count, stride)
    z, half, reach = line.samples["z"][chosen], half_width[chosen], runoff[chosen] + _LAYER_MARGIN
    layer, room = np.zeros(len(chosen), np.int64), np.full(len(chosen), np.inf)
    if np.ptp(z) > DECK_HEIGHT:
        one, other, gap = _close_pairs(line, chosen, half, reach)
        rise = z[other] - z[one]
        stacked = rise > DECK_HEIGHT
        layer = _stack(line, one[stacked], other[stacked], gap[stacked], len(chosen))
        # Run-off must stop short of a road on another layer that it can't pass beneath.
        blocked = (layer[one] != layer[other]) & (rise < HEADROOM)
        np.minimum.at(room, one[blocked], np.maximum(gap[blocked] - _LAYER_MARGIN, 0.0))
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
