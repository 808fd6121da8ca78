"""Where the barriers go: all round the ground, between close roads, and along the pit lane."""

import numpy as np
import shapely

from hairpin.content.bake.corridor import DECK_HEIGHT, LEAST_RUNOFF
from hairpin.content.bake.layer import Layer
from hairpin.content.bake.paint import Stripe
from hairpin.content.ground import Ground
from hairpin.content.level import Barrier
from hairpin.content.track import shapes
from hairpin.content.track.pit_lane import PitLane
from hairpin.content.track.shapes import Shape
from hairpin.content.track.spec import BarrierSpec
from hairpin.core.math import portable
from hairpin.core.route.sampling import ahead, apart, points, runs
from hairpin.util.arrays import Floats, Ints

_THICKNESS = 0.5  # m
_SHORTEST_PIECE = 0.1  # m
_LEAST_PIT_GAP = 2.0  # m: a narrower one has no wall
_SHORT_CUT = 80.0  # m: roads that are further apart than this along the lap are kept apart
_DIVIDER_STEP = 2.0  # m
_LEAST_DIVIDER = 5.0  # m long
_LONGEST_PIECE = 4.0  # m, for a barrier that doesn't follow the road, so that it follows the ground

_DECK_MARGIN = 0.5  # m from the top of a barrier to a deck above it
_ROAD_MARGIN = 0.2  # m from the road to the face of a barrier
_SLIGHT_BULGE = 0.05  # m, which that margin covers
_PROBE_STEP = 1.0  # m along a barrier between the places where heights are compared


class BarrierBuilder:
    """Stands barriers on a track's ground, out of straight pieces given as pairs of ends."""

    def __init__(self, layers: list[Layer], stripes: list[Stripe], ground: Ground) -> None:
        self._layers, self._ground = layers, ground
        self._clearance = Clearance(layers, stripes, ground)

    def build(self, pit_lane: PitLane | None) -> list[Barrier]:
        """The barriers that every track gets."""
        size = self._layers[0].corridor.spec.runoff.barrier_height, _THICKNESS
        fences = [self._stand(layer, _fence(layer)) for layer in self._layers]
        barriers = self._join(np.concatenate(fences), *size)
        for layer in self._layers:
            lines = _dividers(layer) + (_pit_wall(layer, pit_lane) if pit_lane else [])
            inner: Shape = shapely.MultiLineString(lines)
            if layer.areas:
                inner = inner.difference(shapes.grown(shapes.united(layer.areas), _THICKNESS))
            pieces = self._stand(layer, _fenced_in(layer, inner))
            barriers += self._join(pieces, *size, shortest=_LEAST_DIVIDER)
        return barriers

    def place(self, spec: BarrierSpec) -> list[Barrier]:
        """What is left of one of the file's own barriers, once it is kept off the road."""
        land = self._layers[0]
        pieces = self._stand(land, _fenced_in(land, shapely.LineString(spec.points)))
        return self._join(pieces, spec.height, spec.thickness)

    def _stand(self, layer: Layer, pieces: Floats) -> Floats:
        """Give each end the height of a layer's ground."""
        points = pieces.reshape(-1, 2)
        corners, same = np.unique(points, axis=0, return_inverse=True)
        roughly = layer.height(corners)
        z = self._ground.height(np.column_stack([corners, roughly]))
        z = np.where(np.isnan(z), roughly, z)  # at a deck's very end, the ray may just miss
        return np.column_stack([points, z[same]]).reshape(-1, 2, 3)

    def _join(
        self, pieces: Floats, height: float, thickness: float, shortest: float = _SHORTEST_PIECE
    ) -> list[Barrier]:
        """Join standing pieces end to end, where they block no road."""
        clear = shapes.as_lines(shapes.sorted_rows(self._clearance.cut(pieces, height, thickness)))
        lines = shapely.get_parts(shapely.line_merge(shapely.geometrycollections(clear)))
        lines = shapely.remove_repeated_points(lines, _SHORTEST_PIECE)
        return [
            Barrier(shapely.get_coordinates(line, include_z=True), height, thickness)
            for line in lines[shapely.length(lines) > shortest]
        ]


def _fence(layer: Layer) -> Floats:
    """The outline of a layer's run-off, left open where the road goes on to another layer."""
    corridor, pieces = layer.corridor, shapes.border(layer.enclosure)
    joints = np.flatnonzero(np.diff(corridor.layer_index)) + 1
    joints = joints[np.isin(joints, layer.stations)]
    across = np.stack([corridor.offset_line(joints, offset) for offset in corridor.fence], axis=1)
    openings = shapely.multilinestrings(shapes.as_lines(across))
    return pieces[~shapely.dwithin(openings, shapes.as_points(pieces.mean(axis=1)), 1e-4)]


def _dividers(layer: Layer) -> list[Floats]:
    """Lines midway between parts of the track whose run-offs have merged.

    From a point p on a verge, with outward normal n, grow a circle until it touches another such
    point q. Its centre is then midway between the roads, at a radius of |q − p|² / 2n·(q − p).
    """
    corridor, line = layer.corridor, layer.corridor.line
    chosen = np.arange(0, len(corridor.distance) - 1, max(1, int(_DIVIDER_STEP / line.spacing)))
    on_layer = corridor.layer_index[chosen] == corridor.layer_index[layer.cells[0, 0]]
    verges = np.concatenate([corridor.offset_line(chosen, offset) for offset in corridor.verge])
    outward = np.concatenate([corridor.leftward[chosen], -corridor.leftward[chosen]])
    reach = np.abs(np.subtract(corridor.rim, corridor.verge))[:, chosen].ravel()
    distance, usable = np.tile(corridor.distance[chosen], 2), np.flatnonzero(np.tile(on_layer, 2))

    middles = (verges + outward * reach[:, None])[usable]
    boxes = shapely.box(*(middles - reach[usable, None]).T, *(middles + reach[usable, None]).T)
    p, q = usable[shapely.STRtree(shapes.as_points(verges[usable])).query(boxes)]
    span = verges[q] - verges[p]
    facing = (span * outward[p]).sum(axis=1)
    p, q, span, facing = (values[facing > 0.1] for values in (p, q, span, facing))
    radii = portable.dot(span, span) / (2 * facing)
    radius = reach.copy()
    np.minimum.at(radius, p, radii)
    # Each divider is found from both sides: keep the one from the earlier road.
    touching = (radii == radius[p]) & (radii > LEAST_RUNOFF) & (distance[p] < distance[q])
    touching &= apart(line, distance[p], distance[q]) > _SHORT_CUT + np.pi * radii
    divided = np.isin(np.arange(len(verges)), p[touching])
    centres = verges + outward * radius[:, None]
    return [
        side[run]
        for side, mask in zip(np.split(centres, 2), np.split(divided, 2), strict=True)
        for run in runs(mask, line.closed)
        if len(run) > 1
    ]


def _pit_wall(layer: Layer, lane: PitLane) -> list[Floats]:
    """A wall between the road and the part of the pit lane that has a speed limit."""
    corridor, line = layer.corridor, layer.corridor.line
    along = ahead(line, line.limit_start, corridor.distance[:-1])
    walled = (along >= 0) & (along <= line.limit_length) & (lane.gap >= _LEAST_PIT_GAP)
    walled &= corridor.layer_index[:-1] == corridor.layer_index[layer.cells[0, 0]]
    side = 1 if lane.side == "left" else -1
    offset = corridor.pit_lane.on(-side) - side * LEAST_RUNOFF
    return [corridor.offset_line(run, offset) for run in runs(walled, line.closed) if len(run) > 1]


def _fenced_in(layer: Layer, lines: Shape) -> Floats:
    """The pieces of some lines that lie within a layer's fence."""
    if lines.is_empty:
        return np.empty((0, 2, 2))
    nearby = shapely.clip_by_rect(layer.enclosure, *shapes.grown(lines.envelope, 1.0).bounds)
    inside = lines.simplify(0.05).intersection(shapely.make_valid(nearby))
    return shapes.segments(shapely.line_merge(inside).segmentize(_LONGEST_PIECE))


class Clearance:
    """The space that cars need, over each cell of road, kerb and pit lane on every layer.

    Every barrier is cut back to it last, wherever it came from.
    """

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
        self._shapes[sharp] = shapes.grown(self._shapes[sharp], bulge[sharp])
        self._tree = shapely.STRtree(self._shapes)

    def cut(self, pieces: Floats, height: float, thickness: float) -> Floats:
        """Remove from standing pieces all that would block a road: not pass over or under it."""
        margin, lines = thickness / 2 + _ROAD_MARGIN, shapes.as_lines(pieces[..., :2])
        piece, road = shapes.sorted_pairs(self._tree.query(lines, "dwithin", margin))
        zones = shapes.grown(self._shapes[road], margin)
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
    parts = shapes.segments(shapely.LineString(piece[:, :2]).difference(shapes.united(zones)))
    return _lifted(parts.reshape(-1, 2), piece[None]).reshape(-1, 2, 3)


def _lifted(places: Floats, pieces: Floats) -> Floats:
    """Give places on pieces the heights of the pieces' feet."""
    start, span = pieces[:, 0], pieces[:, 1] - pieces[:, 0]
    share = portable.dot(places - start[:, :2], span[:, :2]) / portable.dot(
        span[:, :2], span[:, :2]
    )
    return np.column_stack([places, start[:, 2] + share * span[:, 2]])
