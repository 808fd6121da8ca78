"""Bakes a track into a level's geometry and looks. The steps are:

1. corridor: how far the kerbs, run-off and barriers reach, and which parts are bridges.
2. layer: for the land and each deck, its outline, rows of vertices, heights, triangles and paint.
3. barriers: what stands round and between the roads, and never on them.
"""

from functools import cached_property

import numpy as np

from hairpin.content.bake.barriers import BarrierBuilder
from hairpin.content.bake.corridor import Corridor
from hairpin.content.bake.layer import Layer, choose_stations
from hairpin.content.bake.paint import Stripe, plan_stripes
from hairpin.content.bake.triangulation import weld
from hairpin.content.geometry import named_surfaces
from hairpin.content.ground import Ground, check_mesh
from hairpin.content.level import Barrier, Footprint, Looks
from hairpin.content.route import Route


class Baker:
    """It does no work until it is asked, and the geometry and the looks share what they can."""

    def __init__(self, route: Route) -> None:
        self._route = route

    def geometry(self) -> tuple[Ground, list[Barrier], list[int]]:
        """Also the numbers of the barriers in the settings that had nowhere to stand."""
        route, spec = self._route, self._route.spec
        ground = self._bake_ground()
        builder = BarrierBuilder(self._layers, self._stripes, ground)
        placed = [builder.place(one) for one in spec.barriers]
        barriers = [*builder.build(route.pit_lane), *(part for parts in placed for part in parts)]
        omitted = [index for index, parts in enumerate(placed) if not parts]
        return ground, barriers, omitted

    def looks(self) -> Looks:
        corridor = self._corridor
        footprints = (Footprint(one.extent, one.enclosure, one.height) for one in self._layers)
        verge, fence, rim = np.array([corridor.verge, corridor.fence, corridor.rim])
        return Looks(verge, fence, rim, tuple(footprints))

    def _bake_ground(self) -> Ground:
        corners, names = zip(*(layer.bake() for layer in self._layers), strict=True)
        numbers: dict[str, int] = {}
        painted = [numbers.setdefault(name, len(numbers)) for name in np.concatenate(names)]
        surfaces = named_surfaces(self._route.spec, list(numbers))
        mesh = check_mesh(*weld(np.concatenate(corners)))
        return Ground.numbered(*mesh, surfaces, np.array(painted), True)

    @cached_property
    def _corridor(self) -> Corridor:
        return Corridor(self._route.spec, self._route.centre_line, self._route.ruler)

    @cached_property
    def _stripes(self) -> list[Stripe]:
        return plan_stripes(self._corridor)

    @cached_property
    def _layers(self) -> list[Layer]:
        corridor, stripes = self._corridor, self._stripes
        stations = choose_stations(corridor, [stripe.covers for stripe in stripes])
        indices = np.unique(corridor.layer_index[:-1]).tolist()
        return [Layer(corridor, stations, stripes, index) for index in indices]
