"""`Mesh`: coloured triangles as arrays, and the simple shapes that models are made of."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import ArrayLike

from hairpin.core.math.rotations import rotate
from hairpin.util.arrays import Floats

_RECTANGLE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


@dataclass(frozen=True)
class Mesh:
    """A row for each triangle. Corners run anticlockwise, seen from outside."""

    corners: Floats  # (n, 3, 3)
    normals: Floats  # (n, 3, 3)
    colours: Floats  # (n, 3): sRGB, from 0 to 1
    paint: Floats  # 1 where the colour is multiplied by each instance's own
    gloss: Floats  # from 0, matt, to 1, polished
    glow: Floats  # 1 for a lamp that shines as each instance asks; -1 for one that is lit at night

    @classmethod
    def flat(
        cls,
        corners: ArrayLike,
        colour: ArrayLike,
        paint: ArrayLike = 0.0,
        gloss: ArrayLike = 0.0,
        glow: ArrayLike = 0.0,
    ) -> "Mesh":
        """Flat faces. Each finish is one for all, or one for each triangle."""
        points = np.asarray(corners, float).reshape(-1, 3, 3)
        count = len(points)
        return cls(
            points,
            np.repeat(unit(_areas(points))[:, None], 3, axis=1),
            np.full((count, 3), colour, float),
            *(np.full(count, finish, float) for finish in (paint, gloss, glow)),
        )

    def __len__(self) -> int:
        return len(self.corners)

    def moved(self, by: ArrayLike) -> "Mesh":
        return replace(self, corners=self.corners + np.asarray(by, float))

    def scaled(self, by: ArrayLike) -> "Mesh":
        """Stretched by one factor, or by one for each axis. A negative one reflects it."""
        factors = np.full(3, by, float)
        order = slice(None, None, -1 if factors.prod() < 0 else 1)
        corners, normals = self.corners * factors, unit(self.normals / factors)
        return replace(self, corners=corners[:, order], normals=normals[:, order])

    def turned(self, angle: float, axis: ArrayLike = (0, 0, 1)) -> "Mesh":
        """Turned about an axis through the origin, by the right-hand rule."""
        turn = np.append(unit(np.asarray(axis, float)) * np.sin(angle / 2), np.cos(angle / 2))
        return replace(self, corners=rotate(turn, self.corners), normals=rotate(turn, self.normals))

    def mirrored(self) -> "Mesh":
        """Its reflection, with left and right swapped."""
        return self.scaled((1, -1, 1))

    def smoothed(self) -> "Mesh":
        """With normals blended wherever triangles share a corner."""
        points = self.corners.reshape(-1, 3).round(6)
        _, shared = np.unique(points[:, 0] + points[:, 1] * np.pi + points[:, 2] * 1j, False, True)
        areas = np.repeat(_areas(self.corners), 3, axis=0)
        sums = np.column_stack([np.bincount(shared, part) for part in areas.T]).astype(float)
        return replace(self, normals=unit(sums)[shared].reshape(-1, 3, 3))


def join(meshes: Iterable[Mesh]) -> Mesh:
    parts = [Mesh.flat([], (0, 0, 0)), *meshes]
    return Mesh(*(np.concatenate([getattr(one, f.name) for one in parts]) for f in fields(Mesh)))


def split_quads(quads: Floats) -> Floats:
    """Two triangles for each row of four corners, whatever each corner holds."""
    return quads[..., [0, 1, 2, 0, 2, 3], :].reshape(-1, 3, quads.shape[-1])


def loft(rings: ArrayLike, colour: ArrayLike, *, caps: bool = True, **finish: float) -> Mesh:
    """A skin over convex rings of points. Each runs anticlockwise, seen from the next."""
    points = np.asarray(rings, float)
    after = np.roll(points, -1, axis=1)
    parts = [split_quads(np.stack([points[:-1], after[:-1], after[1:], points[1:]], axis=2))]
    for ring in (points[0, ::-1], points[-1]) if caps else ():
        parts.append(np.stack(np.broadcast_arrays(ring[0], ring[1:-1], ring[2:]), axis=1))
    corners = np.concatenate(parts)
    return Mesh.flat(corners[_areas(corners).any(axis=1)], colour, **finish)


def box(size: ArrayLike, colour: ArrayLike, centre: ArrayLike = (0, 0, 0), **finish: float) -> Mesh:
    rings = np.array([np.column_stack([_RECTANGLE, np.full(4, z)]) for z in (-0.5, 0.5)])
    return loft(rings * np.asarray(size), colour, caps=True, **finish).moved(centre)


def lathe(profile: ArrayLike, colour: ArrayLike, sides: int = 12, **finish: float) -> Mesh:
    """Rows of radius and height, from the bottom up, turned about the z axis."""
    radius, z = np.asarray(profile, float).T[..., None]
    angle = np.arange(sides) * (2 * np.pi / sides)
    rings = np.stack(np.broadcast_arrays(radius * np.cos(angle), radius * np.sin(angle), z), -1)
    return loft(rings, colour, caps=True, **finish)


def cylinder(
    radius: float, length: float, colour: ArrayLike, sides: int = 12, **finish: float
) -> Mesh:
    """Centred on the origin, along the z axis."""
    return lathe([(radius, -length / 2), (radius, length / 2)], colour, sides, **finish)


def unit(vectors: Floats) -> Floats:
    """Vectors of length 1, but for any that have none."""
    lengths: Floats = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-30)[..., None]


def _areas(corners: Floats) -> Floats:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
