"""Lays out a track's whole landscape as arrays. It needs no OpenGL, so any thread may do it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely
from scipy.signal import find_peaks

from hairpin.content.level import Level
from hairpin.content.scenery import city, structures
from hairpin.content.scenery.faces import Faces, Pattern, gather
from hairpin.content.scenery.lamps import Lamp, Lamps
from hairpin.content.scenery.road_surface import bare_ground, markings, timing_lines, track_ground
from hairpin.content.scenery.structures import bridge, wall
from hairpin.content.scenery.terrain import Terrain
from hairpin.content.themes import THEMES, Look, Theme
from hairpin.content.track.shapes import Shape
from hairpin.core.route.sampling import sample_distances
from hairpin.util.arrays import Floats

_GANTRY_AHEAD = 9.0  # m past the line, so that the front row can see the lights
_WIDEST_REACH = 25.0  # m from the verge to a gantry's post
_SLOW_CORNER, _STRAIGHT = 1 / 70, 1 / 250  # 1/m
_MOST_CORNER_STANDS = 3
_BILLBOARD_SPACING = 170.0  # m
_BILLBOARDS = ("HAIRPIN", "a = v²/r", "SLIP ANGLE", "F = ma", "DOWNFORCE")
_LAMP_SPACING, _MOST_LAMPS = 24.0, 1500  # m, on alternate sides
_MOST_HOUSES = 500  # that face the road, on each side
_FLOOR_DROP = 0.2  # m from a mesh's lowest point to the land that is drawn round it


class Trackside:
    """Places barriers, gantries and buildings: `parts`, on the ground in `plots`, and `lamps`.

    With no terrain there is nowhere to build.
    """

    def __init__(self, track: Level, terrain: Terrain | None, hoardings: bool) -> None:
        self._track, self._terrain, self._looks = track, terrain, track.looks
        self._distance, self._hoardings = sample_distances(track.centre_line), hoardings
        self.plots: list[Shape] = []
        self.lamps: list[Lamp] = []
        self.parts = [part for barrier in track.barriers for part in wall(barrier, hoardings)]
        for number in range(1, len(self._looks.footprints)):
            self.parts += bridge(track, number)

    def furnish(self, is_town: bool) -> None:
        """Add all that no car can touch."""
        self._add_gantry(_GANTRY_AHEAD, "START", lights=True)
        if not self._track.closed:
            self._add_gantry(self._track.length, "FINISH", lights=False)
        corners = self._slow_corners()
        self._add_garages()
        self._add_stands(corners)
        self._add_boards(corners)
        if is_town:
            self._add_houses()

    def _add_gantry(self, distance: float, text: str, lights: bool) -> None:
        """Its posts stand behind the barriers, where no car can reach them."""
        offsets = []
        for side, fence, verge in zip((1, -1), self._looks.fence, self._looks.verge, strict=True):
            reach = np.minimum(side * fence + 0.8, side * verge + _WIDEST_REACH)
            offsets.append(side * self._read(reach, distance))
        position = self._track.point(distance)
        left, right = self._track.widths(distance)
        position[2] = self._track.point(distance, (left, -right))[:, 2].max()  # clear of a bank
        gantry = structures.gantry(offsets[0], offsets[1], text, lights, self._hoardings)
        self.lamps.append(Lamp(position, 22.0, 0.8))
        self.parts.append(structures.placed_at(gantry, position, self._track.heading(distance)))

    def _add_garages(self) -> None:
        if lane := self._track.pit_lane:
            garage, size = structures.garage(), structures.GARAGE_SIZE
            span = (lane.boxes[-1][0] - lane.boxes[0][0]) % self._track.length
            side = 1 if lane.side == "left" else -1
            for along in np.arange(0, span + size[1] / 2, size[1] + 0.1):
                distance = lane.boxes[0][0] + along
                if self._build(garage, size, distance, side):
                    self.lamps.append(
                        Lamp(self._track.point(distance, lane.boxes[0][1]), 16.0, 0.6)
                    )

    def _add_stands(self, corners: list[tuple[float, int]]) -> None:
        stand, size = structures.grandstand(self._hoardings), structures.STAND_SIZE
        lane, first = self._track.pit_lane, len(self.plots)
        side = -1 if lane and lane.side == "left" else 1
        for distance in (-12.0, 34.0, 80.0) if self._track.closed else (34.0,):
            if not self._build(stand, size, distance, side):
                self._build(stand, size, distance, -side)
        for distance, outside in corners[:: 1 + len(corners) // (_MOST_CORNER_STANDS + 1)]:
            self._build(stand, size, distance, outside)
        if self._terrain:
            for middle in shapely.get_coordinates(shapely.centroid(self.plots[first:])):
                self.lamps.append(Lamp(np.append(middle, self._terrain.height(middle)), 34.0, 0.7))

    def _add_boards(self, corners: list[tuple[float, int]]) -> None:
        """Boards count down to each corner that ends a straight, and billboards fill in."""
        countdown = {gap: structures.board(str(gap), 2.6, 1.3) for gap in (50, 100, 150)}
        for apex, outside in corners:
            before = apex - np.arange(0.0, 300.0, 5.0)
            is_straight = np.abs(self._track.curvature(before)) < _STRAIGHT
            first = int(is_straight.argmax())
            if is_straight[first : first + 24].all():
                for gap, board in countdown.items():
                    self._build(board, (0.4, 2.6), before[first] - gap, outside, facing_cars=True)
        if not self._hoardings:
            return
        billboards = [structures.board(text, 10.0, 2.5) for text in _BILLBOARDS]
        for n, distance in enumerate(np.arange(150.0, self._track.length, _BILLBOARD_SPACING)):
            side = -1 if self._track.curvature(distance) > 0 else 1
            billboard = billboards[n % len(billboards)]
            self._build(billboard, (0.4, 10.0), distance, side, facing_cars=True)

    def add_street_lamps(self, posts: bool) -> None:
        """Each stands just off the track's ground, and lights the near half of the road."""
        track, post = self._track, city.street_lamp()
        spacing = max(_LAMP_SPACING, track.length / _MOST_LAMPS)
        for n, distance in enumerate(np.arange(spacing, track.length, spacing)):
            side = 1 - 2 * (n % 2)
            rim = self._read(side * self._looks.rim[n % 2], distance)
            foot = track.point(distance, side * (rim + 0.5))
            if self._terrain:  # NaN if another part of the track is there, or overhead
                is_clear = self._terrain.has_room(shapely.Point(foot))
                foot[2] = self._terrain.height(foot[:2]) if is_clear else np.nan
            bulb = None
            if posts and np.isfinite(foot[2]):
                lamp = structures.placed_at(post, foot, track.heading(distance) - side * np.pi / 2)
                self.parts.append(lamp)
                bulb = lamp.mesh.corners[lamp.looks == Pattern.LIGHT].mean(axis=(0, 1))
            pool = track.point(distance, side * 0.3 * rim)
            self.lamps.append(Lamp(pool, 11.0 + 0.5 * rim, 1.1, bulb))

    def _add_houses(self) -> None:
        """A row of buildings faces each side of the road."""
        random = np.random.default_rng(4)
        for side in (1, -1):
            distance = 0.0
            while distance < self._track.length:
                house, size = city.house(random)
                self._build(house, size, distance + size[1] / 2, side, setbacks=(7.0, 16.0))
                distance += max(size[1] + 3.0, self._track.length / _MOST_HOUSES)

    def _slow_corners(self) -> list[tuple[float, int]]:
        """Each one's distance, and the side that is its outside."""
        line = self._track.centre_line
        curvature = line.samples["curvature"]
        peaks, _ = find_peaks(np.abs(curvature), _SLOW_CORNER, distance=1 + 120 / line.spacing)
        return [(self._distance[at], -1 if curvature[at] > 0 else 1) for at in peaks]

    def _build(
        self,
        building: Faces,
        size: tuple[float, float],
        distance: float,
        side: int,
        *,
        facing_cars: bool = False,
        setbacks: tuple[float, ...] = (0.5, 2.0, 5.0),
    ) -> bool:
        """Put it just beyond the track's ground, if there is room, and say whether there was."""
        if not self._terrain:
            return False
        depth, width = size
        heading = self._track.heading(distance) + side * (0.3 if facing_cars else np.pi / 2)
        rim = self._read(side * self._looks.rim[int(side < 0)], distance) + facing_cars * width / 2
        outline = np.array([0, 0, depth, depth]) + 0.5j * width * np.array([1, -1, -1, 1])
        outline *= np.exp(1j * heading)
        for setback in setbacks:
            place = self._track.point(distance, side * (rim + setback))[:2]
            plot = shapely.Polygon(place + np.column_stack([outline.real, outline.imag]))
            if self._terrain.has_room(plot) and not shapely.intersects(plot, self.plots).any():
                z = float(self._terrain.height(place))
                self.plots.append(plot)
                self.parts.append(structures.placed_at(building, np.append(place, z), heading))
                return True
        return False

    def _read(self, values: Floats, distance: float) -> float:
        along = distance % self._track.length if self._track.closed else distance
        return float(np.interp(along, self._distance, values))


class Landscape(NamedTuple):
    terrain: Terrain | None  # none round bare ground
    plots: list[Shape]  # that the buildings take
    buildings: Faces
    ground: Faces
    paint: Faces
    lamps: Lamps


def landscape_of(level: Level, look: Look | None = None) -> Landscape:
    """The last result is cached: call it while loading, and the renderer only uploads it."""
    look = look or Look()
    return _landscape(level.drawing_key, THEMES[look.theme or level.theme], look.hoardings)


@lru_cache(maxsize=1)
def _landscape(drawing_key: tuple[Level, str], theme: Theme, hoardings: bool) -> Landscape:
    level, land, nothing = drawing_key[0], theme.land, gather([])
    if not level.has_route:
        bare = bare_ground(level.ground, land) if level.model is None else nothing
        return Landscape(None, [], nothing, bare, nothing, Lamps.of([]))
    is_track = bool(level.looks.footprints)
    if is_track:
        terrain = Terrain.round_track(level, land)
        ground = [track_ground(level, land), terrain.faces()]
    else:
        terrain = Terrain.round_box(*_bounds(level), land)
        ground = [terrain.floor(), terrain.faces()]
    site = Trackside(level, terrain if is_track else None, hoardings)
    if level.model is None:  # a model is complete as its artist made it
        site.furnish(theme.is_town)
        ground = ground if is_track else [bare_ground(level.ground, land), *ground]
    if theme.is_town:
        site.add_street_lamps(posts=level.model is None)
        blocks, plots = city.blocks(terrain, site.plots)
        site.parts.append(blocks)
        site.plots += plots
    paint = markings(level) if level.model is None else timing_lines(level)
    return Landscape(
        terrain, site.plots, gather(site.parts), gather(ground), paint, Lamps.of(site.lamps)
    )


def _bounds(level: Level) -> tuple[Floats, Floats]:
    """The corners of a box round a mesh level, whose bottom is just below all of it."""
    points = level.ground.mesh_vertices
    low, high = points.min(axis=0), points.max(axis=0)
    if level.model is not None:
        least, most = level.model.bounds
        low, high = np.minimum(low, least), np.maximum(high, most)
    return low - (0, 0, _FLOOR_DROP), high
