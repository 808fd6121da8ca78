"""Measuring the road across a line, by walking out to each side until something ends it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hairpin.content.levels.terrain import Crossing, Floors, Terrain, compare
from hairpin.content.tracing import polyline
from hairpin.core.ground.floor import STEP_HEIGHT
from hairpin.util.arrays import Floats

SPACING = 0.5  # m between stations
_STRIDE = 0.2  # m of each step sideways
_REACH = 0.3  # m round each step in which a solid is seen, so that none hides between stations
_MARKING = 1.2  # m: other paint that is narrower than this doesn't end the road
_PATCH = 14.0  # m: nor does any that is shorter than this
_OPENING = 10.0  # m: a side road that is narrower than this doesn't widen it
_NARROWEST = 2.5  # m: a kerb or paint that would leave less is taken to lie across the road
_DEEP_NOTCH = 1.0  # m
_SLANT = 3.0  # m
_INSIDE = 0.85  # of a corner's radius: the most that its inner edge is from the line


class Stations(NamedTuple):
    """Evenly spaced places along a line. A closed one doesn't repeat its first."""

    points: Floats
    closed: bool

    @classmethod
    def along(cls, chain: Floats, closed: bool, spacing: float = SPACING) -> "Stations":
        chain = polyline.looped(chain) if closed else chain
        along = polyline.distances(chain)
        where = np.linspace(0, along[-1], int(along[-1] / spacing) + 8, endpoint=not closed)
        return cls(polyline.at(where, along, chain), closed)

    @property
    def leftward(self) -> Floats:
        around = self.around(self.points[:, :2], 2 * SPACING)
        return polyline.to_the_left(polyline.unit(around[..., -1] - around[..., 0]))

    @property
    def curvature(self) -> Floats:
        around = self.around(self.leftward, 2 * SPACING)
        return polyline.angles(around[..., 0], around[..., -1]) / (4 * SPACING)

    def around(self, values: NDArray[Any], reach: float) -> NDArray[Any]:
        """With a new last axis, of the values within `reach` metres to either side of each."""
        count = round(reach / SPACING)
        padding = [(count, count)] + [(0, 0)] * (values.ndim - 1)
        padded = np.pad(values, padding, "wrap") if self.closed else np.pad(values, padding, "edge")
        return np.lib.stride_tricks.sliding_window_view(padded, 2 * count + 1, axis=0)

    def without_notches(self, values: Floats, length: float) -> Floats:
        """Fill in each dip that is shorter than `length` metres.

        A shallow one is left, since it is the line's own wandering and must be seen to be mended.
        """
        filled = self.around(self.around(values, length / 2).max(axis=-1), length / 2).min(axis=-1)
        is_deep = self.around(filled - values, length / 4).max(axis=-1) > _DEEP_NOTCH
        return np.where(is_deep, filled, values)

    def without_spikes(self, values: Floats, length: float) -> Floats:
        return -self.without_notches(-values, length)

    def eased(self, values: Floats, reach: float) -> Floats:
        """Smooth values that are nowhere above the given ones."""
        lowest = self.around(values, reach).min(axis=-1)
        return np.asarray(np.ascontiguousarray(self.around(lowest, reach)).mean(axis=-1))


class Room(NamedTuple):
    """Metres from each station to the left and to the right, as two columns."""

    solid: Floats  # to a wall, a drop or a steep slope
    smooth: Floats  # or to a kerb or a hump, if that comes first
    road: Floats  # or to other paint
    painted: Floats  # to other paint alone, if that can be reached


def stand(terrain: Terrain, stations: Stations) -> tuple[Floors, Crossing]:
    """The floor at each station, and the way there from the one before."""
    floors = terrain.nearest(stations.points, _REACH)
    before = np.arange(-1, len(floors.points) - 1).clip(-int(stations.closed))
    return floors, compare(floors.take(before), floors)


def measure(terrain: Terrain, stations: Stations, road: Floats, most: float) -> Room:
    """The room beside each station, up to `most` metres."""
    (floors, way), leftward = stand(terrain, stations), stations.leftward
    sides = [_walk(terrain, floors, side * leftward, road, most) for side in (1, -1)]
    solid, smooth, painted = np.stack(sides, axis=-1)
    painted = stations.without_notches(stations.without_spikes(painted, _OPENING), _PATCH)
    # A kerb or a crease that the line itself crosses, however slantwise, is no edge.
    across = stations.around(~way.smooth, _SLANT).any(axis=-1) | (smooth.sum(axis=1) < _NARROWEST)
    smooth = np.where(across[:, None], solid, smooth)
    painted[np.minimum(painted, smooth).sum(axis=1) < _NARROWEST] = most
    return Room(solid, smooth, np.minimum(painted, smooth), painted)


def inside_limit(stations: Stations) -> Floats:
    """How far each edge may be from the line before its cross-sections overlap in a corner."""
    return np.asarray(_INSIDE / np.maximum(stations.curvature[:, None] * (1, -1), 1e-6))


def _walk(terrain: Terrain, start: Floors, outward: Floats, road: Floats, most: float) -> Floats:
    """Three rows: the distances to the first solid, the first roughness, and where paint ends."""
    found = np.full((3, len(outward)), most)
    found[:2, ~start.free] = 0.0
    rows = np.flatnonzero(start.free)
    here = start.take(rows)
    last_road = np.where(terrain.is_road(start, road), 0.0, np.nan)
    for offset in _STRIDE * np.arange(1, int(most / _STRIDE) + 1):
        places = start.points[rows, :2] + offset * outward[rows]
        tops = here.ahead(places) + STEP_HEIGHT + _STRIDE
        there = terrain.below(np.column_stack([places, tops]), _REACH)
        crossing = compare(here, there)
        passable = crossing.passable
        for kind, ended in enumerate((rows[~passable], rows[~crossing.smooth])):
            found[kind, ended] = np.minimum(found[kind, ended], offset - _STRIDE / 2)
        rows, here = rows[passable], there.take(passable)
        if not len(rows):
            break
        unended = found[2, rows] == most
        open_rows = rows[unended]
        on_road = terrain.is_road(here.take(unended), road)
        # A line that is itself off the road, by more than a marking, has no painted edge.
        seen = on_road & (~np.isnan(last_road[open_rows]) | (offset <= _MARKING))
        last_road[open_rows[seen]] = offset
        ended = open_rows[offset - last_road[open_rows] > _MARKING]
        found[2, ended] = last_road[ended] + _STRIDE / 2
    return found
