"""The strip of land that a track takes up, measured outwards from its centre line.

    centre | road | kerb | run-off | barrier | apron |
                 edge  verge      fence             rim

A pit lane moves the verge out beyond itself. Up to the verge, the ground lies in the road's plane.
"""

from typing import NamedTuple

import numpy as np
import shapely

from hairpin.base.arrays import Bools, Floats, Ints
from hairpin.track.bake.levels import find_levels
from hairpin.track.centre_line import CentreLine
from hairpin.track.sampling import ahead, on_map, sample_distances, taper
from hairpin.track.shapes import Shape, as_lines, snap
from hairpin.track.spec import Span, TrackSpec
from hairpin.track.survey import Ruler

KERB_WIDTH = 1.0  # m
APRON = 2.0  # m of ground behind the barrier
LEAST_RUNOFF = 0.75  # m from the verge to the middle of a barrier
_FUNNEL = 0.2  # the most that a barrier closes in, per metre along the road


class Sided(NamedTuple):
    """An offset on each side, for each sample. Those on the right are negative."""

    left: Floats
    right: Floats

    def on(self, side: int) -> Floats:
        return self.left if side > 0 else self.right

    def widened(self, left: Floats | float, right: Floats | float) -> "Sided":
        return Sided(self.left + left, self.right - right)

    @property
    def furthest(self) -> Floats:
        return np.maximum(self.left, -self.right)


class Corridor:
    """A track's offsets at each sample, and which level each sample is on."""

    def __init__(self, spec: TrackSpec, line: CentreLine, ruler: Ruler) -> None:
        self.spec, self.line, self.ruler = spec, line, ruler
        samples = line.samples
        self.distance, self.centre = sample_distances(line), on_map(samples)
        self.leftward = np.column_stack([-samples["tangent_y"], samples["tangent_x"]])

        self.edge = Sided(samples["left"], -samples["right"])
        self.kerb = self.edge.widened(KERB_WIDTH, KERB_WIDTH)
        middle, half = samples["pit_offset"], samples["pit_half_width"]
        self.has_pit_lane: Bools = half > 0
        self.pit_lane = Sided(middle + half, middle - half)
        self.verge = Sided(
            np.maximum(self.edge.left, self.pit_lane.left),
            np.minimum(self.edge.right, self.pit_lane.right),
        ).widened(KERB_WIDTH, KERB_WIDTH)

        runoff = [self._runoff_widths(side) for side in (1, -1)]
        self.level, room = find_levels(line, self.verge.furthest, np.maximum(*runoff))
        left, right = (taper(line, np.minimum(widths, room), _FUNNEL) for widths in runoff)
        self.fence = Sided(
            np.maximum(self.kerb.left + left, self.verge.left + LEAST_RUNOFF),
            np.minimum(self.kerb.right - right, self.verge.right - LEAST_RUNOFF),
        )
        self.rim = self.fence.widened(APRON, APRON)

    def covered_by(self, name: str, span: Span) -> Bools:
        """Whether each sample, with the step to the next, lies in a span."""
        start, length = self.ruler.span(name, span)
        along = ahead(self.line, start, self.distance + self.line.spacing / 2)
        return (along >= 0) & (along < length)

    def rail(self, samples: Ints, offset: Floats) -> Floats:
        """The x and y of these samples, moved aside by an offset that is given for every sample."""
        return self.aside(samples, offset[samples])

    def aside(self, samples: Ints, offset: Floats) -> Floats:
        """The x and y of these samples, each moved aside by its own offset."""
        return snap(self.centre[samples] + self.leftward[samples] * offset[:, None])

    def ribbon(self, cells: Ints, between: Sided) -> Shape:
        """The polygon between two offsets, over cells given as rows of first and last sample.

        It is a union of quadrilaterals, since an offset curve crosses itself inside a hairpin.
        """
        corners = [self.rail(cells[:, end], offset) for end in (0, 1) for offset in between]
        hulls: Shape = shapely.convex_hull(as_lines(np.stack(corners, axis=1)))
        return shapely.union_all(hulls[shapely.area(hulls) > 0])

    def _runoff_widths(self, side: int) -> Floats:
        widths = np.full(len(self.distance), self.spec.runoff.width)
        for index, stretch in enumerate(self.spec.stretches):
            if stretch.runoff_width is not None and side in self.ruler.sides(stretch.side):
                widths[self.covered_by(f"stretches.{index}", stretch)] = stretch.runoff_width
        return widths
