"""One layer of a track: the land, or a deck of bridges. It has one height at each x, y."""

from itertools import pairwise

import numpy as np
import shapely

from hairpin.content.bake.corridor import Corridor, Offsets
from hairpin.content.bake.paint import Stripe, paint, plan_regions
from hairpin.content.bake.triangulation import triangulate
from hairpin.content.geometry import APRON
from hairpin.content.track import shapes
from hairpin.content.track.shapes import Shape
from hairpin.core.math import portable
from hairpin.core.math.portable import square
from hairpin.core.route.sampling import read, taper
from hairpin.util.arrays import Bools, Floats, Ints

_RUNOFF_ROWS = (2.0, 5.0, 9.0, 14.0, 20.0, 28.0, 38.0, 50.0, 65.0, 80.0)  # m beyond the verge
_FILLET = 1.5  # m: the tightest that a barrier turns round the inside of a corner
_END_ROOM = 2.0  # m from the end of an open road to its barrier
_AREA_MARGIN = 2.0  # m from an area to its barrier
_AREA_STEP = 10.0  # m between an area's vertices...
_MOST_AREA_STEPS = 100  # ...unless it is vast

_LEVELLING = 6.0  # m beyond the road over which its slopes die away
_SOFTNESS = 0.02  # m: keeps the weight finite on the road itself
_FAR_POINT_REACH = 25.0  # m
_YIELDING = 3.0  # m from a stage within which the spare road beyond its ends gives way
_BATCH = 5_000  # points at a time, to bound the memory in use

_EDGE_TOLERANCE = 0.03  # m, on the map
_HEIGHT_TOLERANCE = 0.0015  # m: about 2% of a road car's sag
_LONGEST_CELL = 12.0  # m
_GROWTH = 0.3  # the most that a cell's length changes, per metre along the road
_MOST_STRIPS = 16


class Layer:
    """The cells of road on one layer, with the ground and paint round them."""

    def __init__(self, corridor: Corridor, stations: Ints, stripes: list[Stripe], index: int):
        self.corridor, self.is_land = corridor, index == 0
        cells = np.column_stack([stations[:-1], stations[1:]])
        self.cells = cells[corridor.layer_index[stations[:-1]] == index]
        self.stations = np.unique(self.cells)
        self._strips = count_strips(corridor, stations)[np.searchsorted(stations, self.stations)]
        areas = [shapes.area_shape(area) for area in corridor.spec.areas if self.is_land]
        self.areas = [part for part in shapely.get_parts(shapes.united(areas)) if part]
        self.regions = plan_regions(corridor, stripes, self.cells, self.is_land)
        self.enclosure = self._outline(corridor.fence, 0.0)
        self.extent = self._outline(corridor.rim, APRON)
        self._area_points = np.concatenate([np.empty((0, 2)), *map(_lattice, self.areas)])
        far_points = shapely.get_coordinates([_padded(area, APRON) for area in self.areas])
        self.terrain = Terrain(
            corridor, self.cells, np.concatenate([self._area_points, shapes.snap(far_points)])
        )

    def bake(self) -> tuple[Floats, np.ndarray]:
        """The corners of the layer's triangles, and each one's surface."""
        rim = shapes.border(self.extent)
        points = np.concatenate([self._road_points(), rim[:, 0], self._area_points])
        points = np.column_stack([points, self.height(points)])
        lines = np.concatenate([rim, *(shapes.border(region.shape) for region in self.regions)])
        corners = triangulate(np.concatenate([points, self._runoff_points()]), lines)
        corners = corners[shapes.within(self.extent, corners.mean(axis=1)[:, :2])]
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
        return shapes.filleted(shapes.united(parts), _FILLET)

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
    return shapes.grown(area, _AREA_MARGIN + margin, "mitre").segmentize(_area_step(area))


def _area_step(area: Shape) -> float:
    radius = shapes.snap(shapely.minimum_bounding_radius(area))
    return max(_AREA_STEP, 2 * float(radius) / _MOST_AREA_STEPS)


def _lattice(area: Shape) -> Floats:
    """Evenly spaced points inside an area."""
    (west, south, east, north), step = area.bounds, _area_step(area)
    x, y = np.meshgrid(np.arange(west, east, step), np.arange(south, north, step))
    points = np.column_stack([x.ravel(), y.ravel()]) + step / 2
    return shapes.snap(points[shapely.contains_xy(area, points)])


class Terrain:
    """The heights round some cells of road, all of one layer.

    They are known across the run-off, and round any `far_points` beyond it. Each cell proposes a
    height for the points near it, by continuing its own surface. A point takes the mean, weighted
    by the inverse cube of its gap from each cell. So on the road it has the road's own height, and
    between two roads it slopes smoothly from one to the other.
    """

    def __init__(self, corridor: Corridor, cells: Ints, far_points: Floats) -> None:
        self._corridor, self._cells = corridor, cells
        rim, verge = corridor.rim, corridor.verge
        runoff = np.maximum(rim.left - verge.left, verge.right - rim.right)
        self._reach = 2 * runoff[cells].max(axis=1)
        if len(far_points):
            chords = shapely.STRtree(shapes.as_lines(corridor.centre[cells]))
            (_, nearest), gaps = chords.query_nearest(
                shapes.as_points(far_points), return_distance=True
            )
            np.maximum.at(self._reach, nearest, 1.25 * gaps + _FAR_POINT_REACH)
        margin = (self._reach + verge.furthest[cells].max(axis=1))[:, None]
        ends = corridor.centre[cells]
        low, high = ends.min(axis=1) - margin, ends.max(axis=1) + margin
        self._tree = shapely.STRtree(shapely.box(*low.T, *high.T))

    def __call__(self, points: Floats) -> tuple[Floats, Floats]:
        """Each point's height, and its gap from the nearest verge."""
        batches = np.split(points, range(_BATCH, len(points), _BATCH))
        heights, gaps = np.concatenate([self._blend(batch) for batch in batches], axis=1)
        return heights, gaps

    def _blend(self, points: Floats) -> Floats:
        count, line = len(points), self._corridor.line
        point, cell = shapes.sorted_pairs(self._tree.query(shapes.as_points(points)))
        z, gap = self._propose(points[point], self._cells[cell])
        start, end = self._corridor.distance[self._cells[cell]].T
        fade = portable.square(np.maximum(1 - gap / self._reach[cell], 1e-4))
        weight = (end - start) * fade / portable.cube(gap + _SOFTNESS)
        # The road beyond a stage's ends may run into the stage itself, and must not dent it.
        spare = (end <= 0) | (start >= line.length - 1e-6)
        from_course = _least(gap[~spare], point[~spare], count)[point[spare]]
        weight[spare] *= portable.cube(np.minimum(from_course / _YIELDING, 1.0))
        heights = np.bincount(point, weight * z, count) / np.bincount(point, weight, count)
        return np.stack([heights, _least(gap, point, count)])

    def _propose(self, points: Floats, cells: Ints) -> tuple[Floats, Floats]:
        """The height that each cell proposes for its point, and the gap between them."""
        corridor, (first, last) = self._corridor, cells.T
        ahead, aside = self._relative(points, first)
        ahead_of_last, aside_of_last = self._relative(points, last)
        share = np.clip(ahead / np.maximum(ahead - ahead_of_last, 1e-9), 0.0, 1.0)

        def between(at_first: Floats, at_last: Floats) -> Floats:
            return at_first + (at_last - at_first) * share

        ahead, aside = between(ahead, ahead_of_last), between(aside, aside_of_last)
        left, right = (between(side[first], side[last]) for side in corridor.verge)
        inside = np.clip(aside, right, left)
        distance = between(corridor.distance[first], corridor.distance[last])
        z, grade, bank = (read(corridor.line, field, distance) for field in ("z", "grade", "bank"))
        z += grade * _levelled(ahead) + bank * (inside + _levelled(aside - inside))
        return z, portable.hypot(ahead, aside - inside)

    def _relative(self, points: Floats, samples: Ints) -> tuple[Floats, Floats]:
        """How far each point is ahead of its sample, and to its left."""
        x, y = (points - self._corridor.centre[samples]).T
        left_x, left_y = self._corridor.leftward[samples].T
        return x * left_y - y * left_x, x * left_x + y * left_y


def _least(values: Floats, owners: Ints, count: int) -> Floats:
    least = np.full(count, np.inf)
    np.minimum.at(least, owners, values)
    return least


def _levelled(beyond: Floats) -> Floats:
    return _LEVELLING * portable.tanh(beyond / _LEVELLING)


def choose_stations(corridor: Corridor, features: list[Bools]) -> Ints:
    """The samples that get a row of vertices. There is one wherever a feature begins or ends.

    A chord of length h misses a curve by h²/8 times its second derivative. A flat triangle on a
    twisting road misses it by a quarter of the twist times the triangle's length and width.
    """
    line = corridor.line
    sideways, upward = _bends(corridor)
    need = np.maximum(1 / square(_LONGEST_CELL), _twist(corridor) / (4 * _HEIGHT_TOLERANCE))
    need = np.maximum(need, np.maximum(sideways / _EDGE_TOLERANCE, upward / _HEIGHT_TOLERANCE) / 8)
    step = taper(line, np.maximum(1 / np.sqrt(need), line.spacing), _GROWTH)
    cells_so_far = np.concatenate([[0.0], np.cumsum(line.spacing / step[1:])])

    changes = [np.flatnonzero(np.diff(values)) + 1 for values in (corridor.layer_index, *features)]
    fixed = np.unique(np.concatenate([[0, len(step) - 1], *changes]))
    marks = [
        np.linspace(start, end, int(np.ceil(end - start)) + 1)
        for start, end in pairwise(cells_so_far[fixed])
    ]
    places = portable.interp(np.concatenate(marks), cells_so_far, np.arange(len(step)))
    return np.unique(np.round(places).astype(np.int64))


def count_strips(corridor: Corridor, stations: Ints) -> Ints:
    """How many strips the road needs across it at each station.

    Strips follow the road's twist. They are also kept narrow on a crest, because a Delaunay
    triangle can reach along the road by about half a strip's width, past several stations.
    """
    length = np.gradient(corridor.distance[stations])
    for_twist = _twist(corridor)[stations] * length / (4 * _HEIGHT_TOLERANCE)
    reach = np.sqrt(8 * _HEIGHT_TOLERANCE / np.maximum(_bends(corridor)[1], 1e-9))
    for_crest = 1 / (2 * taper(corridor.line, reach, _GROWTH)[stations])
    width = (corridor.edge.left - corridor.edge.right)[stations]
    strips = np.ceil(width * np.maximum(for_twist, for_crest))
    return np.clip(strips, 1, _MOST_STRIPS).astype(np.int64)


def _bends(corridor: Corridor) -> tuple[Floats, Floats]:
    """The greatest second derivative of the edges and verges: on the map, and in height."""
    samples, offsets = corridor.line.samples, np.array([*corridor.edge, *corridor.verge])
    x, y, z = (
        np.pad(np.diff(curves, 2), ((0, 0), (1, 1)), "edge") / square(corridor.line.spacing)
        for curves in (
            samples["x"] - samples["tangent_y"] * offsets,
            samples["y"] + samples["tangent_x"] * offsets,
            samples["z"] + samples["bank"] * offsets,
        )
    )
    sideways = portable.hypot(x, y).max(axis=0)
    # On a bank, to miss sideways is also to miss in height.
    return sideways, np.abs(z).max(axis=0) + sideways * np.abs(samples["bank"])


def _twist(corridor: Corridor) -> Floats:
    """A road twists where its banking changes, and where it turns as it climbs."""
    samples = corridor.line.samples
    banking_rate = np.gradient(samples["bank"], corridor.line.spacing)
    twist: Floats = np.abs(banking_rate) + np.abs(samples["grade"] * samples["curvature"])
    return twist
