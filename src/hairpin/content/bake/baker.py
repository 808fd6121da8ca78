"""Bakes a track into a level's geometry and looks. The steps are:

1. corridor: how far the kerbs, run-off and barriers reach, and which parts are bridges.
2. layer: for the land and each deck, its outline, rows of vertices, heights, triangles and paint.
3. barriers: what stands round and between the roads, and never on them.

The result for a long track is kept on disk.
"""

import hashlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
import shapely

from hairpin.content.bake.barriers import BarrierBuilder
from hairpin.content.bake.corridor import Corridor
from hairpin.content.bake.layer import Layer, choose_stations
from hairpin.content.bake.paint import Stripe, plan_stripes
from hairpin.content.bake.triangulation import weld
from hairpin.content.geometry import GeometryArrays, make_geometry, named_surfaces
from hairpin.content.ground import Ground, check_mesh
from hairpin.content.level import Footprint, Geometry, Looks
from hairpin.content.route import Route
from hairpin.content.track.spec import LOOK_SETTINGS
from hairpin.util.errors import InputError
from hairpin.util.files.array_cache import digest_source, fetch_arrays, keep_arrays
from hairpin.util.files.user_folders import cache_folder

FORMAT = 1
MAX_BYTES = 100_000_000  # of all cached tracks together: those unused for longest go first
CACHED_ARRAYS = ("surface_names", "omitted_barriers", *GeometryArrays._fields)
_WORTH_CACHING = 1000.0  # m: a shorter track bakes in a moment
_SOURCE = digest_source(
    "core/math/*.py",
    "core/ground/*.py",
    "core/route/*.py",
    "content/*.py",
    "content/track/*.py",
    "content/bake/*.py",
)


class Baker:
    """It does no work until it is asked, and the geometry and the looks share what they can."""

    def __init__(self, route: Route) -> None:
        self._route = route

    def geometry(self) -> Geometry:
        route, spec = self._route, self._route.spec
        path = cache_path(route) if route.centre_line.length >= _WORTH_CACHING else None
        if path and (stored := fetch_arrays(path, CACHED_ARRAYS)):
            with suppress(InputError, ValueError, IndexError, TypeError):
                arrays = GeometryArrays(*stored[2:])
                ground = arrays.ground(named_surfaces(spec, stored[0].tolist()))
                return make_geometry(spec, ground, arrays.barriers(), stored[1].tolist())

        ground = self._bake_ground()
        builder = BarrierBuilder(self._layers, self._stripes, ground)
        placed = [builder.place(one) for one in spec.barriers]
        barriers = [*builder.build(route.pit_lane), *(part for parts in placed for part in parts)]
        omitted = [index for index, parts in enumerate(placed) if not parts]
        if path:
            names = [surface.name for surface in ground.surfaces]
            values = names, omitted, *GeometryArrays.of(ground, barriers)
            keep_arrays(path, dict(zip(CACHED_ARRAYS, values, strict=True)), MAX_BYTES)
        return make_geometry(spec, ground, barriers, omitted)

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


def cache_path(route: Route) -> Path:
    """Its name is a digest of all that a bake depends on."""
    line, tools = route.centre_line, (np.__version__, shapely.__version__, shapely.geos_version)
    # The line stands for the points, and is much quicker to digest.
    spec = route.spec.model_dump(exclude={"name", "points", *LOOK_SETTINGS})
    settings = repr((FORMAT, tools, line[1:], spec))
    key = hashlib.sha256(_SOURCE + settings.encode() + line.samples.tobytes())
    return cache_folder() / "tracks" / key.hexdigest()[:32]
