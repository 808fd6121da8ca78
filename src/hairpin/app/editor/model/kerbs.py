"""Where baking will lay a draft's kerbs."""

import numpy as np

from hairpin.app.editor.model.road import Road
from hairpin.content.bake.paint import KERBED_SURFACES, wants_kerb
from hairpin.content.track.spec import TrackSpec
from hairpin.util.arrays import Bools


def kerbed(road: Road, settings: TrackSpec, side: str) -> Bools:
    """Whether there is a kerb beside each of the road's samples."""
    suits = np.full(len(road.distance), settings.surface in KERBED_SURFACES)
    for stretch in settings.stretches:
        if stretch.surface:
            suits[road.between(stretch.start, stretch.end)] = stretch.surface in KERBED_SURFACES
    # Read backwards, the samples still curve to the same side, but a corner's exit changes ends.
    way = -1 if settings.reverse else 1
    driven = road.line._replace(samples=road.line.samples[::way])
    covers = wants_kerb(driven, 1 if side == "left" else -1)[::way]
    covers &= suits & settings.auto_kerbs
    for kerb in settings.kerbs:
        if kerb.side in (side, "both"):
            covers[road.between(kerb.start, kerb.end)] = True
    return covers
