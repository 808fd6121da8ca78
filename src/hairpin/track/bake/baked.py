"""The whole bake. Its steps, each in its own module, are:

1. corridor: how far the kerbs, run-off and barriers reach, and (levels) which parts are bridges.
2. stations: where the mesh needs a row of vertices.
3. sheet: for each level, its outline, heights, triangles and paint.
4. barriers: what stands round and between the roads.
"""

import math
from functools import cached_property

import numpy as np

from hairpin.base.limits import MAX_COORDINATE
from hairpin.ground.ground import Ground
from hairpin.track.bake.barriers import build_barriers, place_barrier
from hairpin.track.bake.corridor import Corridor
from hairpin.track.bake.mesh import weld
from hairpin.track.bake.paint import plan_stripes
from hairpin.track.bake.sheet import Sheet
from hairpin.track.bake.stations import choose_stations
from hairpin.track.centre_line import CentreLine
from hairpin.track.pit_lane import PitLane
from hairpin.track.scenery import Barrier, Prop, make_prop
from hairpin.track.spec import TrackSpec
from hairpin.track.survey import Ruler


class Baked:
    """A track's ground, and what stands on it."""

    def __init__(self, spec: TrackSpec, line: CentreLine, ruler: Ruler, pit_lane: PitLane | None):
        self._spec, self._pit_lane = spec, pit_lane
        corridor = Corridor(spec, line, ruler)
        stripes = plan_stripes(corridor)
        stations = choose_stations(corridor, [stripe.covers for stripe in stripes])
        levels = np.unique(corridor.level[:-1]).tolist()
        self._sheets = [Sheet(corridor, stations, stripes, level) for level in levels]

        corners, names = zip(*(sheet.bake() for sheet in self._sheets), strict=True)
        own = {surface.name: surface for surface in spec.surfaces}
        surfaces = [own.get(name, name) for sheet in names for name in sheet]  # names hash quickly
        self.ground = Ground.mesh(*weld(np.concatenate(corners)), surfaces, smooth=True)

    @cached_property
    def barriers(self) -> tuple[Barrier, ...]:
        placed = (piece for pieces in self._placed_barriers for piece in pieces)
        return (*build_barriers(self._sheets, self.ground, self._pit_lane), *placed)

    @cached_property
    def props(self) -> tuple[Prop, ...]:
        standing = zip(self._spec.props, self._prop_heights, strict=True)
        return tuple(make_prop(prop, z) for prop, z in standing if not math.isnan(z))

    @property
    def omissions(self) -> list[str]:
        """A sentence for each thing in the file that had nowhere to stand."""
        return [
            f"barriers.{index} is left out: all of it is on the road, or beyond the run-off"
            for index, pieces in enumerate(self._placed_barriers)
            if not pieces
        ] + [
            f"props.{index} is left out: it is beyond the run-off, with no ground under it"
            for index, z in enumerate(self._prop_heights)
            if math.isnan(z)
        ]

    @cached_property
    def _placed_barriers(self) -> list[list[Barrier]]:
        return [place_barrier(self._sheets, self.ground, one) for one in self._spec.barriers]

    @cached_property
    def _prop_heights(self) -> list[float]:
        return [
            float(
                self.ground.height((prop.x, prop.y, MAX_COORDINATE if prop.z is None else prop.z))
            )
            for prop in self._spec.props
        ]
