"""`Landscape`: a track's scenery as arrays. It needs no OpenGL, so any thread may make it."""

from functools import lru_cache
from typing import NamedTuple

from hairpin.app.render.landscape.faces import Faces, gather
from hairpin.app.render.landscape.land import Land
from hairpin.app.render.landscape.markings import markings
from hairpin.app.render.landscape.surfaces import track_ground
from hairpin.app.render.landscape.venue import Venue
from hairpin.content.track.track import Track


class Landscape(NamedTuple):
    land: Land
    venue: Venue
    buildings: Faces
    ground: Faces
    paint: Faces


@lru_cache(maxsize=1)
def landscape_of(track: Track) -> Landscape:
    """The last is kept: ask for it while loading, and the renderer has only to upload it."""
    land = Land(track)
    venue = Venue(track, land)
    ground = gather([track_ground(track), land.faces()])
    return Landscape(land, venue, gather(venue.parts), ground, markings(track))
