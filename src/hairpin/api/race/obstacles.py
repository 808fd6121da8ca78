"""The walls, props, platforms and cars on a stretch of road, and the room between them."""

from itertools import product
from typing import NamedTuple

import numpy as np
import shapely

from hairpin.api.bodies.handles import centre_height
from hairpin.api.cars.fleet import Fleet
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.track.shapes import Shape, as_lines
from hairpin.core.math.portable import hypot, norm
from hairpin.core.math.rotations import rotate
from hairpin.core.route.sampling import tangents
from hairpin.util.arrays import Bools, Floats, Records

MARGIN = 0.4  # m: a car with this much room all round is clear
TOUCHING = 0.05  # m
_CUBE = np.array(list(product((-0.5, 0.5), repeat=3)))
_HEADROOM = 0.6  # m above the road, besides the body's height: its ground clearance, and to spare
_LOW_STEP = 0.25  # m: a car can drive onto a platform that is no higher
_LIGHT = 0.1  # of its own mass: a car can push such a prop aside


class Lanes(NamedTuple):
    """Places for a car, with a row for each distance and a column for each lane."""

    distance: Floats
    offset: Floats

    @classmethod
    def over(cls, track: Level, distance: Floats, width: float, most: int) -> "Lanes":
        """Up to `most` lanes for a car of this width. Their number is odd, so one is the middle."""
        left, right = (side[:, None] for side in track.widths(distance))
        spare = np.maximum((left + right - width) / 2 - TOUCHING, 0.0)
        each_side = min(int(2 * spare.max() / width) + 1, most // 2)
        offset = (left - right) / 2 + spare * np.linspace(-1.0, 1.0, 2 * each_side + 1)
        return cls(np.broadcast_to(distance[:, None], offset.shape), offset)


class Obstacles(NamedTuple):
    """Boxes, with a row for each."""

    corners: Floats
    low: Floats  # the least x, y and z of its corners
    high: Floats
    step: Floats  # m: it stops the car if its top is higher than this above the road

    @classmethod
    def boxes(cls, corners: Floats, step: Floats | float) -> "Obstacles":
        steps = np.broadcast_to(step, len(corners))
        return cls(corners, corners.min(axis=1), corners.max(axis=1), steps)

    @classmethod
    def walls(cls, pieces: Records) -> "Obstacles":
        run, up = pieces["end"] - pieces["start"], pieces["height"][:, None] * (0, 0, 1)
        across = run[:, [1, 0, 2]] * (-1, 1, 0) * (pieces["thickness"] / norm(run[:, :2]))[:, None]
        middle, sides = (pieces["start"] + pieces["end"] + up) / 2, np.stack([run, across, up], 1)
        return cls.boxes(middle[:, None] + (_CUBE[:, :, None] * sides[:, None]).sum(axis=2), 0.0)

    @classmethod
    def platforms(cls, rows: Records) -> "Obstacles":
        return cls.boxes(_corners(rows, rows["size"], -rows["size"][:, 2] / 2), _LOW_STEP)

    @classmethod
    def props(cls, rows: Records, car_mass: float) -> "Obstacles":
        corners = _corners(rows, rows["size"], rows["size"][:, 2] / 2 - centre_height(rows))
        return cls.boxes(corners, np.where(rows["mass"] > _LIGHT * car_mass, 0.0, np.inf))

    @classmethod
    def cars(cls, fleet: Fleet, parked: Bools) -> "Obstacles":
        """`parked` marks those that can't be expected to move on."""
        poses = {"position": fleet.position, "orientation": fleet.orientation}
        sizes = np.array([_size(spec) for spec in fleet.specs]).reshape(-1, 3)
        return cls.boxes(_corners(poses, sizes), np.where(parked, 0.0, np.inf))

    @classmethod
    def joined(cls, *parts: "Obstacles") -> "Obstacles":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def measure(self, track: Level, lanes: Lanes, spec: CarSpec) -> tuple[Floats, Bools]:
        """For a car at each place: its least gap, up to `MARGIN`; and whether it is blocked."""
        gap, blocked = np.full(lanes.offset.shape, MARGIN), np.zeros(lanes.offset.shape, bool)
        points, size = track.point(*lanes), _size(spec)
        reach = float(hypot(size[0], size[1])) / 2 + MARGIN

        # Narrow the search to the obstacles near the stretch, and then to the rows near those.
        low, high = self.low, self.high
        least, most = points.min(axis=(0, 1)) - reach, points.max(axis=(0, 1)) + reach
        near = np.flatnonzero(((high > least) & (low < most))[:, :2].all(axis=1))
        tree = shapely.STRtree(np.asarray(shapely.convex_hull(as_lines(self.corners[near, :, :2]))))
        rows = np.unique(tree.query(as_lines(points[:, [0, -1], :2]), "dwithin", reach)[0])
        if not len(rows):
            return gap, blocked
        row, lane = (index.ravel() for index in np.meshgrid(rows, np.arange(len(gap[0]))))

        outlines = _outlines(
            points[row, lane], tangents(track.centre_line, lanes.distance[row, 0]), size
        )
        place, found = tree.query(outlines, "dwithin", MARGIN)
        gaps = shapely.distance(outlines[place], tree.geometries[found])
        row, lane, found = row[place], lane[place], near[found]
        road = points[row, lane, 2]
        rise = high[found, 2] - road
        level = (rise > 0) & (low[found, 2] < road + size[2] + _HEADROOM)  # not on another deck
        np.minimum.at(gap, (row[level], lane[level]), gaps[level])
        stops = level & (gaps < TOUCHING) & (rise > self.step[found])
        blocked[row[stops], lane[stops]] = True
        return gap, blocked


def has_way_through(blocked: Bools) -> bool:
    """Whether a car can get from the first row to the last, by any amount of weaving."""
    reached = ~blocked[0]
    for row in blocked[1:] if blocked.any() else ():
        opening = np.cumsum(row)  # the same for lanes with nothing between them
        reached = ~row & np.isin(opening, opening[reached & ~row])
    return bool(reached.any())


def _size(spec: CarSpec) -> Floats:
    """Of a box about the car's centre of mass that holds its body and its wheels."""
    body, axles = spec.body, spec.axles
    length = body.length + abs(axles[0].position + axles[-1].position)
    return np.array([length, max(body.width, *(axle.track for axle in axles)), body.height])


def _corners(
    poses: Records | dict[str, Floats], size: Floats, rise: Floats | float = 0.0
) -> Floats:
    """Of boxes whose middles are `rise` above their positions."""
    local = size[:, None] * _CUBE
    local[..., 2] += np.reshape(rise, (-1, 1))
    return np.asarray(poses["position"][:, None] + rotate(poses["orientation"][:, None], local))


def _outlines(centres: Floats, forward: Floats, size: Floats) -> Shape:
    along, across = forward * size[0] / 2, forward[:, ::-1] * (-1, 1) * size[1] / 2
    ring = np.stack([along + across, across - along, -along - across, along - across], axis=1)
    return shapely.polygons(centres[:, None, :2] + ring)
