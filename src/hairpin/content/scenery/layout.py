"""Lays out a track's whole landscape as arrays. It needs no OpenGL, so any thread may do it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely
from scipy.signal import find_peaks

from hairpin.content.level import Level
from hairpin.content.scenery import structures
from hairpin.content.scenery.faces import Faces, gather
from hairpin.content.scenery.road_surface import bare_ground, markings, track_ground
from hairpin.content.scenery.structures import bridge, wall
from hairpin.content.scenery.terrain import Terrain
from hairpin.content.track.shapes import Shape
from hairpin.core.route.sampling import sample_distances
from hairpin.util.arrays import Floats

_GANTRY_AHEAD = 9.0  # m past the line, so that the front row can see the lights
_WIDEST_REACH = 25.0  # m from the verge to a gantry's post
_SLOW_CORNER, _STRAIGHT = 1 / 70, 1 / 250  # 1/m
_MOST_CORNER_STANDS = 3
_BILLBOARD_SPACING = 170.0  # m
_BILLBOARDS = ("HAIRPIN", "a = v²/r", "SLIP ANGLE", "F = ma", "DOWNFORCE")


class Trackside:
    """Places gantries, garages, stands and boards: `parts`, on the ground in `plots`."""

    def __init__(self, track: Level, terrain: Terrain | None) -> None:
        self._track, self._terrain, self._looks = track, terrain, track.looks
        self._distance = sample_distances(track.centre_line)
        self.plots: list[Shape] = []
        self.parts = [part for barrier in track.barriers for part in wall(barrier)]
        for number in range(1, len(self._looks.footprints)):
            self.parts += bridge(track, number)
        self._add_gantry(_GANTRY_AHEAD, "START", lights=True)
        if not track.closed:
            self._add_gantry(track.length, "FINISH", lights=False)
        corners = self._slow_corners()
        self._add_garages()
        self._add_stands(corners)
        self._add_boards(corners)

    def _add_gantry(self, distance: float, text: str, lights: bool) -> None:
        """Its posts stand behind the barriers, where no car can reach them."""
        offsets = []
        for side, fence, verge in zip((1, -1), self._looks.fence, self._looks.verge, strict=True):
            reach = np.minimum(side * fence + 0.8, side * verge + _WIDEST_REACH)
            offsets.append(side * self._read(reach, distance))
        position = self._track.point(distance)
        left, right = self._track.widths(distance)
        position[2] = self._track.point(distance, (left, -right))[:, 2].max()  # clear of a bank
        gantry = structures.gantry(offsets[0], offsets[1], text, lights)
        self.parts.append(structures.placed_at(gantry, position, self._track.heading(distance)))

    def _add_garages(self) -> None:
        if lane := self._track.pit_lane:
            garage, size = structures.garage(), structures.GARAGE_SIZE
            span = (lane.boxes[-1][0] - lane.boxes[0][0]) % self._track.length
            side = 1 if lane.side == "left" else -1
            for along in np.arange(0, span + size[1] / 2, size[1] + 0.1):
                self._build(garage, size, lane.boxes[0][0] + along, side)

    def _add_stands(self, corners: list[tuple[float, int]]) -> None:
        stand, size, lane = structures.grandstand(), structures.STAND_SIZE, self._track.pit_lane
        side = -1 if lane and lane.side == "left" else 1
        for distance in (-12.0, 34.0, 80.0) if self._track.closed else (34.0,):
            if not self._build(stand, size, distance, side):
                self._build(stand, size, distance, -side)
        for distance, outside in corners[:: 1 + len(corners) // (_MOST_CORNER_STANDS + 1)]:
            self._build(stand, size, distance, outside)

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
        billboards = [structures.board(text, 10.0, 2.5) for text in _BILLBOARDS]
        for n, distance in enumerate(np.arange(150.0, self._track.length, _BILLBOARD_SPACING)):
            side = -1 if self._track.curvature(distance) > 0 else 1
            billboard = billboards[n % len(billboards)]
            self._build(billboard, (0.4, 10.0), distance, side, facing_cars=True)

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
    ) -> bool:
        """Put it just beyond the track's ground, if there is room, and say whether there was."""
        if not self._terrain:
            return False
        depth, width = size
        heading = self._track.heading(distance) + side * (0.3 if facing_cars else np.pi / 2)
        rim = self._read(side * self._looks.rim[int(side < 0)], distance) + facing_cars * width / 2
        outline = np.array([0, 0, depth, depth]) + 0.5j * width * np.array([1, -1, -1, 1])
        outline *= np.exp(1j * heading)
        for setback in (0.5, 2.0, 5.0):
            place = self._track.point(distance, side * (rim + setback))[:2]
            plot = shapely.Polygon(place + np.column_stack([outline.real, outline.imag]))
            if self._terrain.has_room(plot) and not any(map(plot.intersects, self.plots)):
                z = float(self._terrain.height(place))
                self.plots.append(plot)
                self.parts.append(structures.placed_at(building, np.append(place, z), heading))
                return True
        return False

    def _read(self, values: Floats, distance: float) -> float:
        along = distance % self._track.length if self._track.closed else distance
        return float(np.interp(along, self._distance, values))


class Landscape(NamedTuple):
    terrain: Terrain | None  # none if the mesh is the whole landscape
    plots: list[Shape]  # that the buildings take
    buildings: Faces
    ground: Faces
    paint: Faces


@lru_cache(maxsize=1)
def landscape_of(track: Level) -> Landscape:
    """The last result is cached: call it while loading, and the renderer only uploads it."""
    if not track.has_route:
        return Landscape(None, [], gather([]), bare_ground(track.ground), gather([]))
    terrain = Terrain(track) if track.looks.footprints else None
    trackside = Trackside(track, terrain)
    ground = (
        gather([track_ground(track), terrain.faces()]) if terrain else bare_ground(track.ground)
    )
    return Landscape(terrain, trackside.plots, gather(trackside.parts), ground, markings(track))
