"""What a front end draws: `Faces`, with the patterns of `glsl/scenery.frag`, and `Instances`."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hairpin.content.scenery.mesh import Mesh, join, split_quads
from hairpin.content.track.spline import ease
from hairpin.util.arrays import Floats, Ints

START_LIGHTS = 5
BLOCK = 64.0  # m from one street of a town to the next. They run along the map's axes
STREET = 14.0  # m wide
MOST_GIRTH = 1.1  # a renderer may make an instance this much wider than its shape


class Pattern(IntEnum):
    """A pattern, and what it reads from each corner's `place`. Lengths are in metres."""

    PLAIN = 0
    WALL = 1  # distance along it, share of its height, 1 where it may carry boards
    SIGN = 2  # across and up the picture, from 0 to 1, and the picture's number
    LAMP = 3  # the number of red lights at which it is lit, or 0 for a green one
    WINDOWS = 4  # bays along a wall, storeys up it, a random number, and the share that is glass
    LIGHT = 5  # how brightly it shines at night
    PAINT = 6  # x and y from a rectangle's middle, and half its size
    CHEQUER = 7  # likewise
    ROAD = 8  # distance along it, and from its left edge, its right edge and its worn line
    TRAIL = 9  # likewise, but loose and unpainted
    KERB = 10  # likewise
    HARD = 11
    PAD = 12  # hard, with a line every 8 m
    LOOSE = 13
    LAWN = 14
    LAND = 15  # distance from the track's ground


class Faces(NamedTuple):
    mesh: Mesh
    looks: Ints
    places: Floats  # (n, 3, 4)


class Instances(NamedTuple):
    """Copies of one shape, which is 1 high. Each may be turned any way about z."""

    shape: Mesh
    positions: Floats
    heights: Floats
    ranks: Floats  # from 0 to 1: the highest are the first to be left out

    @property
    def reach(self) -> float:
        return reach_of(self.shape)

    def thinned(self, share: float) -> "Instances":
        """About this share of them, for a lower quality."""
        kept = self.ranks <= share
        return Instances(self.shape, self.positions[kept], self.heights[kept], self.ranks[kept])


def reach_of(shape: Mesh) -> float:
    """The radius that an instance 1 high may cover."""
    return MOST_GIRTH * float(np.linalg.norm(shape.corners[..., :2], axis=2).max())


def faces(mesh: Mesh, look: ArrayLike = Pattern.PLAIN, places: ArrayLike = 0.0) -> Faces:
    count = len(mesh)
    return Faces(mesh, np.full(count, look, np.int64), np.full((count, 3, 4), places, float))


def gather(parts: Iterable[Faces]) -> Faces:
    meshes, looks, places = zip(faces(join([])), *parts, strict=True)
    return Faces(join(meshes), np.concatenate(looks), np.concatenate(places))


def strip(one: Floats, other: Floats) -> Floats:
    """The triangles between two rows of points, whatever each point holds."""
    return split_quads(np.stack([one[:-1], one[1:], other[1:], other[:-1]], axis=1))


def smoothstep(low: float, high: float, values: Floats) -> Floats:
    return ease((values - low) / (high - low))
