"""`Landscape`: a track's scenery as arrays. It needs no OpenGL, so any thread may make it."""

from functools import lru_cache
from typing import NamedTuple

from hairpin.app.render.landscape.faces import Faces, gather
from hairpin.app.render.landscape.land import Land
from hairpin.app.render.landscape.markings import markings
from hairpin.app.render.landscape.surfaces import bare_ground, track_ground
from hairpin.app.render.landscape.venue import Venue
from hairpin.content.level import Level
from hairpin.content.track.shapes import Shape


class Landscape(NamedTuple):
    land: Land | None  # none if the mesh is the whole landscape
    plots: list[Shape]  # that the buildings take
    buildings: Faces
    ground: Faces
    paint: Faces


@lru_cache(maxsize=1)
def landscape_of(track: Level) -> Landscape:
    """The last is kept: ask for it while loading, and the renderer has only to upload it."""
    if not track.has_route:
        return Landscape(None, [], gather([]), bare_ground(track.ground), gather([]))
    land = Land(track) if track.looks.footprints else None
    venue = Venue(track, land)
    ground = gather([track_ground(track), land.faces()]) if land else bare_ground(track.ground)
    return Landscape(land, venue.plots, gather(venue.parts), ground, markings(track))
