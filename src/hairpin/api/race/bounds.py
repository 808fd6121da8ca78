"""Whether a car has left the world: it is off the ground's edge, under it, or over a barrier."""

import numpy as np

from hairpin.api.bodies.placing import platforms_below
from hairpin.api.world.world import World
from hairpin.content.level import Level
from hairpin.util.arrays import Bools, Floats, Records
from hairpin.util.limits import MAX_COORDINATE

_AROUND = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])
_SAME_DECK = 1.0  # m between a barrier's foot and the ground that a car passed over


class Bounds:
    """The ground, and the barriers that the track puts round it and between its roads."""

    def __init__(self, world: World, track: Level) -> None:
        self._world, walls = world, world.state.bodies.scenery().walls
        self._apron = track.apron
        # A hurdle from the track's file, or a wall from a script, may be there to be jumped.
        is_made = walls["height"] == track.fence_height
        self._pieces = walls[is_made & (walls["id"] < len(track.barriers))]
        ends = np.stack([self._pieces["start"].T[:2], self._pieces["end"].T[:2]])
        self._low, self._high = ends.min(axis=0), ends.max(axis=0)

    def is_over_platform(self, position: Floats) -> bool:
        platforms = self._world.state.bodies.platforms.rows
        below = platforms[platforms["position"][:, 2] < position[2]]
        return bool(platforms_below(below, position[None], np.full(1, np.nan))[0] >= 0)

    def is_outside(self, position: Floats) -> bool:
        """Whether there is no ground below a point, or no barrier between it and the edge."""
        if np.abs(position).max() > MAX_COORDINATE - 2 * self._apron - 1:
            return True
        points = np.vstack([position[:2], position[:2] + _AROUND * (self._apron + 0.5)])
        lowest = self._world.ground.height(np.insert(points, 2, -MAX_COORDINATE, axis=1))
        if not lowest[0] < position[2]:
            return True
        return any(not len(self._crossed(points[0], void)[0]) for void in points[np.isnan(lowest)])

    def has_crossed(self, start: Floats, end: Floats) -> bool:
        """Whether a straight path ends on the other side of a barrier."""
        pieces, share = self._crossed(start, end)
        if not len(pieces):
            return False
        feet = pieces["start"] + share[:, None] * (pieces["end"] - pieces["start"])
        # On a bridge or under one, a car passes the other deck's barriers.
        below = self._world.ground.height(
            np.insert(feet[:, :2], 2, (start[2] + end[2]) / 2, axis=1)
        )
        return bool(np.count_nonzero(np.abs(below - feet[:, 2]) < _SAME_DECK) % 2)

    def _crossed(self, start: Floats, end: Floats) -> tuple[Records, Floats]:
        """The pieces that a path crosses on the map, and how far along each, as a share."""
        start, end = start[:2], end[:2]
        low, high = np.minimum(start, end)[:, None], np.maximum(start, end)[:, None]
        pieces = self._pieces[((self._high >= low) & (self._low <= high)).all(axis=0)]
        first, last = pieces["start"][:, :2], pieces["end"][:, :2]
        before, after = _leftness(start, end, first), _leftness(start, end, last)
        sides = _leftness(first, last, start), _leftness(first, last, end)
        crossed = _differ(before, after) & _differ(*sides)
        return pieces[crossed], before[crossed] / (before - after)[crossed]


def _leftness(start: Floats, end: Floats, point: Floats) -> Floats:
    """Positive if a point is to the left of a line."""
    along, to = end - start, point - start
    return np.asarray(along[..., 0] * to[..., 1] - along[..., 1] * to[..., 0])


def _differ(one: Floats, other: Floats) -> Bools:
    """Zero counts as negative, so a path through a joint crosses just one of its pieces."""
    return np.asarray((one > 0) != (other > 0))
