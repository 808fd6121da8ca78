"""One layer of a track: the land, or a deck of bridges. It has one height at each x, y."""

import numpy as np
import shapely

from hairpin.content.bake.corridor import APRON, Corridor, Offsets
from hairpin.content.bake.heights import Terrain
from hairpin.content.bake.paint import Stripe, paint, plan_regions
from hairpin.content.bake.stations import count_strips
from hairpin.content.bake.triangulation import triangulate
from hairpin.content.track.shapes import (
    Shape,
    area_shape,
    border,
    filleted,
    grown,
    snap,
    united,
    within,
)
from hairpin.util.arrays import Floats, Ints

_RUNOFF_ROWS = (2.0, 5.0, 9.0, 14.0, 20.0, 28.0, 38.0, 50.0, 65.0, 80.0)  # m beyond the verge
_FILLET = 1.5  # m: the tightest that a barrier turns round the inside of a corner
_END_ROOM = 2.0  # m from the end of an open road to its barrier
_AREA_MARGIN = 2.0  # m from an area to its barrier
_AREA_STEP = 10.0  # m between an area's vertices...
_MOST_AREA_STEPS = 100  # ...unless it is vast


class Layer:
    """The cells of road on one layer, with the ground and paint round them."""

    def __init__(self, corridor: Corridor, stations: Ints, stripes: list[Stripe], index: int):
        self.corridor, self.is_land = corridor, index == 0
        cells = np.column_stack([stations[:-1], stations[1:]])
        self.cells = cells[corridor.layer_index[stations[:-1]] == index]
        self.stations = np.unique(self.cells)
        self._strips = count_strips(corridor, stations)[np.searchsorted(stations, self.stations)]
        shapes = [area_shape(area) for area in corridor.spec.areas if self.is_land]
        self.areas = [part for part in shapely.get_parts(united(shapes)) if part]
        self.regions = plan_regions(corridor, stripes, self.cells, self.is_land)
        self.enclosure = self._outline(corridor.fence, 0.0)
        self.extent = self._outline(corridor.rim, APRON)
        self._area_points = np.concatenate([np.empty((0, 2)), *map(_lattice, self.areas)])
        far_points = shapely.get_coordinates([_padded(area, APRON) for area in self.areas])
        self.terrain = Terrain(
            corridor, self.cells, np.concatenate([self._area_points, snap(far_points)])
        )

    def bake(self) -> tuple[Floats, np.ndarray]:
        """The corners of the layer's triangles, and each one's surface."""
        rim = border(self.extent)
        points = np.concatenate([self._road_points(), rim[:, 0], self._area_points])
        points = np.column_stack([points, self.height(points)])
        lines = np.concatenate([rim, *(border(region.shape) for region in self.regions)])
        corners = triangulate(np.concatenate([points, self._runoff_points()]), lines)
        corners = corners[within(self.extent, corners.mean(axis=1)[:, :2])]
        bare = self.corridor.spec.runoff.surface if self.is_land else self.corridor.spec.surface
        return corners, paint(corners.mean(axis=1)[:, :2], self.regions, bare)

    def height(self, points: Floats) -> Floats:
        """At rows of x and y. The baked triangles only approximate it."""
        return self.terrain(points)[0]

    def _outline(self, offsets: Offsets, margin: float) -> Shape:
        """All that lies within these offsets of the road, or a little beyond an area or an end."""
        corridor = self.corridor
        parts = [corridor.ribbon(self.cells, offsets)]
        parts += [_padded(area, margin) for area in self.areas]
        for end, outward in ((0, -1), (len(corridor.distance) - 1, 1)):
            if not corridor.line.closed and end in self.stations:
                across = np.concatenate(
                    [corridor.offset_line(np.array([end]), one) for one in offsets]
                )
                beyond = corridor.leftward[end, ::-1] * (1, -1) * outward * (_END_ROOM + margin)
                parts.append(shapely.Polygon([*across, *(across + beyond)[::-1]]))
        return filleted(united(parts), _FILLET)

    def _road_points(self) -> Floats:
        """A row of points across the road, its kerbs and any pit lane, at each station."""
        corridor, stations, strips = self.corridor, self.stations, self._strips
        rows = [corridor.offset_line(stations, one) for one in (*corridor.edge, *corridor.kerb)]
        left, right = (offset[stations] for offset in corridor.edge)
        for strip in range(1, strips.max()):
            offset = right + (left - right) * strip / strips
            rows.append(corridor.aside(stations[strip < strips], offset[strip < strips]))
        for offset in (*corridor.pit_lane, *corridor.verge):
            clear = (offset > corridor.kerb.left + 0.3) | (offset < corridor.kerb.right - 0.3)
            rows.append(
                corridor.offset_line(stations[(clear & corridor.has_pit_lane)[stations]], offset)
            )
        return np.concatenate(rows)

    def _runoff_points(self) -> Floats:
        """More rows where the run-off isn't level, each ending where another road is nearer."""
        corridor, rows = self.corridor, [np.empty((0, 3))]
        samples = corridor.line.samples
        if not (np.ptp(samples["z"]) or samples["bank"].any()):
            return rows[0]
        tilted = np.abs(samples["grade"]) + np.abs(samples["bank"]) > 1e-3
        for side in (1, -1):
            verge, rim = corridor.verge.on(side), corridor.rim.on(side)
            for beyond in _RUNOFF_ROWS:
                stations = self.stations[np.abs(rim - verge)[self.stations] > beyond + 1.0]
                points = corridor.offset_line(stations, verge + side * beyond)
                z, gap = self.terrain(points)
                uneven = tilted[stations] | (np.abs(z - samples["z"][stations]) > 0.01)
                rows.append(np.column_stack([points, z])[uneven & (gap > 0.8 * beyond)])
        return np.concatenate(rows)


def _padded(area: Shape, margin: float) -> Shape:
    return grown(area, _AREA_MARGIN + margin, "mitre").segmentize(_area_step(area))


def _area_step(area: Shape) -> float:
    radius = snap(shapely.minimum_bounding_radius(area))
    return max(_AREA_STEP, 2 * float(radius) / _MOST_AREA_STEPS)


def _lattice(area: Shape) -> Floats:
    """Evenly spaced points inside an area."""
    (west, south, east, north), step = area.bounds, _area_step(area)
    x, y = np.meshgrid(np.arange(west, east, step), np.arange(south, north, step))
    points = np.column_stack([x.ravel(), y.ravel()]) + step / 2
    return snap(points[shapely.contains_xy(area, points)])
