"""The whole bake. Its steps, each in its own module, are:

1. corridor: how far the kerbs, run-off and barriers reach, and (levels) which parts are bridges.
2. stations: where the mesh needs a row of vertices.
3. sheet: for each level, its outline, heights, triangles and paint.
4. barriers: what stands round and between the roads, and (clearance) never on them.

The result for a long track is kept on disk (cache).
"""

import math
from contextlib import suppress
from functools import cached_property

import numpy as np

from hairpin.content.bake import cache
from hairpin.content.bake.barriers import Site
from hairpin.content.bake.corridor import Corridor
from hairpin.content.bake.mesh import weld
from hairpin.content.bake.paint import Stripe, plan_stripes
from hairpin.content.bake.sheet import Sheet
from hairpin.content.bake.stations import choose_stations
from hairpin.content.ground import Ground
from hairpin.content.track.pit_lane import PitLane
from hairpin.content.track.scenery import Barrier, Prop, make_prop
from hairpin.content.track.spec import TrackSpec
from hairpin.content.track.survey import Ruler
from hairpin.core.route.centre_line import CentreLine
from hairpin.util import checks
from hairpin.util.arrays import Floats, Ints
from hairpin.util.errors import InputError
from hairpin.util.limits import MAX_COORDINATE

_WORTH_KEEPING = 1000.0  # m: a shorter track bakes in a moment


class Baked:
    """A track's ground, and what stands on it."""

    ground: Ground
    barriers: tuple[Barrier, ...]
    _omitted_barriers: list[int]

    def __init__(self, spec: TrackSpec, line: CentreLine, ruler: Ruler, pit_lane: PitLane | None):
        self._spec, self._line, self._ruler = spec, line, ruler
        path = cache.path_for(spec, line) if line.length >= _WORTH_KEEPING else None
        if path and (stored := cache.fetch(path)):
            with suppress(InputError, ValueError, IndexError, TypeError):
                self._restore(stored)
                return
        stored = self._bake(pit_lane)
        if path:
            cache.keep(path, stored)

    def _bake(self, pit_lane: PitLane | None) -> cache.Stored:
        corners, names = zip(*(sheet.bake() for sheet in self._sheets), strict=True)
        numbers: dict[str, int] = {}
        painted = [numbers.setdefault(name, len(numbers)) for name in np.concatenate(names)]
        mesh = *weld(np.concatenate(corners)), np.array(list(numbers)), np.array(painted)
        self.ground = self._make_ground(*mesh)

        site = Site(self._sheets, self._stripes, self.ground)
        placed = [site.place(one) for one in self._spec.barriers]
        self.barriers = (*site.build(pit_lane), *(part for parts in placed for part in parts))
        self._omitted_barriers = [index for index, parts in enumerate(placed) if not parts]
        return cache.Stored(
            *mesh,
            np.concatenate([barrier.points for barrier in self.barriers]),
            np.cumsum([len(barrier.points) for barrier in self.barriers]),
            np.array([(barrier.height, barrier.thickness) for barrier in self.barriers]),
            np.array(self._omitted_barriers, np.int64),
        )

    def _restore(self, stored: cache.Stored) -> None:
        """Compiled code checks no index, so stored arrays are checked just as a user's are."""
        self.ground = self._make_ground(*stored[:4])
        points = checks.numbers("points", stored.barrier_points, MAX_COORDINATE).reshape(-1, 3)
        feet = np.split(points, stored.barrier_ends[:-1])
        if min(map(len, feet)) < 2:
            raise ValueError("a barrier needs two points")
        sizes = checks.numbers("sizes", stored.barrier_sizes, MAX_COORDINATE).tolist()
        self.barriers = tuple(Barrier(foot, *size) for foot, size in zip(feet, sizes, strict=True))
        self._omitted_barriers = stored.omitted_barriers.tolist()

    def _make_ground(
        self, vertices: Floats, triangles: Ints, names: np.ndarray, painted: Ints
    ) -> Ground:
        own = {surface.name: surface for surface in self._spec.surfaces}
        palette = [own.get(name, name) for name in names.tolist()]  # names hash quickly
        surfaces = [palette[number] for number in painted.tolist()]
        return Ground.mesh(vertices, triangles, surfaces, smooth=True)

    @cached_property
    def _corridor(self) -> Corridor:
        return Corridor(self._spec, self._line, self._ruler)

    @cached_property
    def _stripes(self) -> list[Stripe]:
        return plan_stripes(self._corridor)

    @cached_property
    def _sheets(self) -> list[Sheet]:
        corridor, stripes = self._corridor, self._stripes
        stations = choose_stations(corridor, [stripe.covers for stripe in stripes])
        levels = np.unique(corridor.level[:-1]).tolist()
        return [Sheet(corridor, stations, stripes, level) for level in levels]

    @cached_property
    def props(self) -> tuple[Prop, ...]:
        standing = zip(self._spec.props, self._prop_heights, strict=True)
        return tuple(make_prop(prop, z) for prop, z in standing if not math.isnan(z))

    @property
    def omissions(self) -> list[str]:
        """A sentence for each thing in the file that had nowhere to stand."""
        return [
            f"barriers.{index} is left out: all of it is on the road, or beyond the run-off"
            for index in self._omitted_barriers
        ] + [
            f"props.{index} is left out: it is beyond the run-off, with no ground under it"
            for index, z in enumerate(self._prop_heights)
            if math.isnan(z)
        ]

    @cached_property
    def _prop_heights(self) -> list[float]:
        return [
            float(
                self.ground.height((prop.x, prop.y, MAX_COORDINATE if prop.z is None else prop.z))
            )
            for prop in self._spec.props
        ]
