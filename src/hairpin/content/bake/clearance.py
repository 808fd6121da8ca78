"""Keeps barriers off the road. Every barrier passes through here last, wherever it came from."""

import numpy as np
import shapely

from hairpin.content.bake.layer import Layer
from hairpin.content.bake.paint import Stripe
from hairpin.content.bake.stacking import DECK_HEIGHT
from hairpin.content.ground import Ground
from hairpin.content.track.shapes import Shape, as_lines, grown, segments, sorted_pairs, united
from hairpin.core.math import portable
from hairpin.core.route.sampling import points
from hairpin.util.arrays import Floats, Ints

_DECK_MARGIN = 0.5  # m from the top of a barrier to a deck above it
_ROAD_MARGIN = 0.2  # m from the road to the face of a barrier
_SLIGHT_BULGE = 0.05  # m, which that margin covers
_PROBE_STEP = 1.0  # m along a barrier between the places where heights are compared


class Clearance:
    """The space that cars need, over each cell of road, kerb and pit lane on every layer."""

    def __init__(self, layers: list[Layer], stripes: list[Stripe], ground: Ground) -> None:
        self._layers, self._ground, self._corridor = layers, ground, layers[0].corridor
        cells = np.concatenate([layer.cells for layer in layers])
        numbers = np.repeat(np.arange(len(layers)), [len(layer.cells) for layer in layers])
        roads = [(one, np.flatnonzero(one.covers[cells[:, 0]])) for one in stripes if one.is_road]
        self._shapes = np.concatenate(
            [self._corridor.quads(cells[covered], stripe.between) for stripe, covered in roads]
        )
        chosen = np.concatenate([covered for _, covered in roads])
        self._cells, self._layer_numbers = cells[chosen], numbers[chosen]
        bulge = self._bulges()
        sharp = bulge > _SLIGHT_BULGE
        self._shapes[sharp] = grown(self._shapes[sharp], bulge[sharp])
        self._tree = shapely.STRtree(self._shapes)

    def cut(self, pieces: Floats, height: float, thickness: float) -> Floats:
        """Remove from standing pieces all that would block a road: not pass over or under it."""
        margin, lines = thickness / 2 + _ROAD_MARGIN, as_lines(pieces[..., :2])
        piece, road = sorted_pairs(self._tree.query(lines, "dwithin", margin))
        zones = grown(self._shapes[road], margin)
        inside = shapely.segmentize(shapely.intersection(lines[piece], zones), _PROBE_STEP)
        probes, pair = shapely.get_coordinates(inside, return_index=True)
        above = _lifted(probes, pieces[piece[pair]])[:, 2] - self._decks(probes, road[pair])
        blocks = ((above > -height - _DECK_MARGIN) & (above < DECK_HEIGHT)).any(axis=0)
        blocked = np.unique(pair[blocks])
        struck = np.unique(piece[blocked])
        remains = [_outside(pieces[one], zones[blocked[piece[blocked] == one]]) for one in struck]
        return np.concatenate([np.delete(pieces, struck, axis=0), *remains])

    def _bulges(self) -> Floats:
        """How far the road's outer edge swings beyond each cell's straight side.

        It is r·(1 − cos(turn / 2)), and the mean of two unit vectors is that cosine long.
        """
        cosine = portable.norm(self._corridor.leftward[self._cells].mean(axis=1), axis=1)
        bulges: Floats = self._corridor.verge.furthest[self._cells].max(axis=1) * (1 - cosine)
        return bulges

    def _decks(self, places: Floats, roads: Ints) -> Floats:
        """The heights that a car on each road may be at: two, where tangled roads were blended."""
        corridor, first = self._corridor, self._cells[roads, 0]
        start, end = corridor.distance[self._cells[roads]].T
        x, y = (places - corridor.centre[first]).T
        left_x, left_y = corridor.leftward[first].T
        along = np.clip(start + x * left_y - y * left_x, start, end)
        drawn = points(corridor.line, along, x * left_x + y * left_y)[:, 2]
        blended = drawn.copy()
        for number in np.unique(self._layer_numbers[roads]):
            own = self._layer_numbers[roads] == number
            blended[own] = self._layers[number].height(places[own])
        nearest = self._ground.height([np.column_stack([places, z]) for z in (drawn, blended)])
        return np.where(np.isnan(nearest), blended, nearest)


def _outside(piece: Floats, zones: Shape) -> Floats:
    """The parts of one piece that are in none of the zones."""
    parts = segments(shapely.LineString(piece[:, :2]).difference(united(zones)))
    return _lifted(parts.reshape(-1, 2), piece[None]).reshape(-1, 2, 3)


def _lifted(places: Floats, pieces: Floats) -> Floats:
    """Give places on pieces the heights of the pieces' feet."""
    start, span = pieces[:, 0], pieces[:, 1] - pieces[:, 0]
    share = portable.dot(places - start[:, :2], span[:, :2]) / portable.dot(
        span[:, :2], span[:, :2]
    )
    return np.column_stack([places, start[:, 2] + share * span[:, 2]])
