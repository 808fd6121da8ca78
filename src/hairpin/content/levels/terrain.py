"""`Terrain`: a level's mesh as a surveyor sees it: floors, what stands on them, and their paint.

A floor's *paint* is four numbers. Where its surface was named, they stand for that surface, and
elsewhere they are 0 and its colour. Two floors are alike if their paints are close.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from hairpin.content.ground import Ground
from hairpin.core.ground.floor import DRIVABLE, HEADROOM, STEP_HEIGHT, find_floors
from hairpin.core.ground.surface import Surface
from hairpin.core.math import portable
from hairpin.util.arrays import Bools, Floats, Ints
from hairpin.util.limits import MAX_COORDINATE

_CREASE = 0.966  # the cosine of 15°
_KERB = 0.06  # m: a step that is higher than this upsets a car
_SAME_DECK = 0.5  # m: a road may lie this far above the land that it covers
_MOST_DECKS = 12
_SAME_PAINT = 0.18  # in sRGB, where black to white is 1.73
_MOST_PAINTS, _MOST_SAMPLES = 8, 20_000

Colours = Callable[[Ints, Floats], Floats]
"""The sRGB colour of each of some triangles, at a row of x, y, z on it."""


class Floors(NamedTuple):
    """Places on the ground. Where there is none, z is NaN."""

    points: Floats
    triangles: Ints
    normals: Floats
    free: Bools  # whether a car could stand there

    def take(self, rows: Bools | Ints | slice) -> "Floors":
        return Floors._make(field[rows] for field in self)

    def ahead(self, places: Floats) -> Floats:
        """The height at which each floor's plane passes a row of x and y."""
        run = portable.dot(places[:, :2] - self.points[:, :2], self.normals[:, :2])
        return np.asarray(self.points[:, 2] - run / self.normals[:, 2])


class Crossing(NamedTuple):
    """What lies between each of some pairs of neighbouring floors."""

    passable: Bools
    kerb: Bools  # a low step
    crease: Bools  # a sudden change of slope

    @property
    def smooth(self) -> Bools:
        return self.passable & ~self.kerb & ~self.crease


def compare(one: Floors, other: Floors) -> Crossing:
    """Between each floor and the matching one of the others.

    Two planes that meet in a crease each pass above the other's point, or each below. Any more of
    a difference in height than that explains is a step.
    """
    there = other.points[:, 2] - one.ahead(other.points)
    back = other.ahead(one.points) - one.points[:, 2]
    step = np.where(there * back > 0, np.minimum(np.abs(there), np.abs(back)), 0.0)
    passable = one.free & other.free & (step <= STEP_HEIGHT)
    return Crossing(passable, step > _KERB, portable.dot(one.normals, other.normals) < _CREASE)


def floors_below(ground: Ground, points: Floats, reach: float = 0.0) -> Floors:
    """The highest floor below each x, y, z. It is free if nothing stands within `reach`."""
    count, found = len(points), np.array(points, np.float64, order="C")
    heights, triangles, blocked = np.empty(count), np.empty(count, np.int64), np.empty(count, bool)
    find_floors(ground.arrays, found, float(reach), heights, triangles, blocked)
    found[:, 2] = heights
    normals = np.where(
        triangles[:, None] < 0, (0, 0, 1), ground.arrays.triangles["normal"][triangles]
    )
    free = (triangles >= 0) & ~blocked & (normals[:, 2] >= DRIVABLE)
    return Floors(found, triangles, normals, free)


class Terrain:
    """`named` says of each triangle whether its surface tells it from the land round it."""

    def __init__(self, ground: Ground, named: Bools, colours: Colours) -> None:
        self.ground, self.colours = ground, colours
        self._labels = np.where(named, ground.triangle_surfaces + 1.0, 0.0)

    def below(self, points: Floats, reach: float = 0.0) -> Floors:
        return floors_below(self.ground, points, reach)

    def nearest(self, points: Floats, reach: float = 0.0) -> Floors:
        """The floor that is nearest in height to each x, y, z, or the highest at each x, y."""
        heights = np.nan_to_num(self.ground.height(points), nan=-MAX_COORDINATE)
        return self.below(np.column_stack([points[:, :2], heights + _SAME_DECK]), reach)

    def decks(self, places: Floats, reach: float = 0.0) -> Iterator[tuple[Ints, Floors]]:
        """From the top down, the free floors at rows of x and y, and which rows they are at."""
        rows, tops = np.arange(len(places)), np.full(len(places), MAX_COORDINATE)
        for _ in range(_MOST_DECKS):
            floors = self.below(np.column_stack([places[rows, :2], tops]), reach)
            yield rows[floors.free], floors.take(floors.free)
            found = floors.triangles >= 0
            rows, tops = rows[found], floors.points[found, 2] - HEADROOM
            if not len(rows):
                return

    def paint(self, floors: Floors) -> Floats:
        paint = np.zeros((len(floors.points), 4))
        paint[:, 0] = np.where(floors.triangles < 0, -1.0, self._labels[floors.triangles])
        plain = paint[:, 0] == 0
        paint[plain, 1:] = self.colours(floors.triangles[plain], floors.points[plain])
        return paint

    def is_road(self, floors: Floors, road: Floats) -> Bools:
        """Whether each floor has one of the `road` paints. With none of those, all is road."""
        if not len(road):
            return np.ones(len(floors.points), bool)
        paint = self.paint(floors)
        return np.asarray(np.any([alike(paint, one) for one in road], axis=0))

    def surface_of(self, paint: Floats) -> Surface | None:
        return self.ground.surfaces[int(paint[0]) - 1] if paint[0] > 0 else None

    def likeness_to_road(self, paint: Floats) -> float:
        """About 1 for tarmac. A surface goes by its grip, a colour by how dark and grey it is."""
        if surface := self.surface_of(paint):
            return min(surface.friction, 1.0)
        return float(0.9 - np.ptp(paint[1:]) - 0.3 * paint[1:].mean())

    def is_grass(self, paint: Floats) -> bool:
        if surface := self.surface_of(paint):
            return surface.name == "grass"
        return bool(paint[2] > max(paint[1], paint[3]) + 0.05)


def alike(paints: Floats, paint: Floats) -> Bools:
    return np.asarray(portable.norm(paints - paint) <= _SAME_PAINT)


def common_paints(paints: Floats) -> list[Floats]:
    """A few paints that between them are like most of these, the commonest first."""
    left = paints[paints[:, 0] >= 0]
    left = left[:: len(left) // _MOST_SAMPLES + 1]
    found: list[Floats] = []
    while len(left) and len(found) < _MOST_PAINTS:
        bins, counts = np.unique(np.round(left * 16) / 16, axis=0, return_counts=True)
        found.append(np.median(left[alike(left, bins[counts.argmax()])], axis=0))
        left = left[~alike(left, found[-1])]
    return found
