"""Keeps a track's baked geometry on disk. Only baking it needs Shapely."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from hairpin.content.caches import TRACKS
from hairpin.content.geometry import GeometryArrays, make_geometry, named_surfaces
from hairpin.content.level import Geometry
from hairpin.content.route import Route
from hairpin.content.track.spec import LOOK_SETTINGS
from hairpin.util.errors import InputError

if TYPE_CHECKING:
    from hairpin.content.bake.baker import Baker


def track_key(route: Route) -> str:
    """A digest of all that a bake depends on."""
    # The line stands for the points, and is much quicker to digest.
    spec = route.spec.model_dump(exclude={"name", "points", *LOOK_SETTINGS})
    line = route.centre_line
    return TRACKS.key(spec, [float(number) for number in line[1:]], line.samples.tobytes())


def cached_geometry(route: Route, baker: Callable[[], "Baker"]) -> Geometry:
    """`baker` is called only if the track is not baked yet."""
    spec, key = route.spec, track_key(route)
    if stored := TRACKS.fetch(key):
        with suppress(InputError, ValueError, LookupError, TypeError):
            arrays = GeometryArrays(*(stored[name] for name in GeometryArrays._fields))
            ground = arrays.ground(named_surfaces(spec, stored["surface_names"].tolist()))
            return make_geometry(spec, ground, arrays.barriers(), stored["omitted"].tolist())
    ground, barriers, omitted = baker().geometry()
    notes = {"surface_names": [surface.name for surface in ground.surfaces], "omitted": omitted}
    TRACKS.keep(key, GeometryArrays.of(ground, barriers)._asdict() | notes)
    return make_geometry(spec, ground, barriers, omitted)
