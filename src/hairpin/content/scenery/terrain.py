"""The land round a track, from the rim of its ground out to the hills, and its trees."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from hairpin.content.bake.triangulation import triangulate
from hairpin.content.ground import Ground
from hairpin.content.level import Footprint, Level
from hairpin.content.scenery.faces import Faces, Pattern, faces, gather, smoothstep
from hairpin.content.scenery.mesh import Mesh, join, lathe, loft, split_quads, unit
from hairpin.content.scenery.road_surface import GRASS
from hairpin.content.scenery.textures import smooth_noise
from hairpin.content.track.shapes import Shape, as_points, border, snap
from hairpin.util.arrays import Bools, Floats

_REACH = 6400.0  # m from the track to the end of the land
_COARSEST, _FINEST = 448.0, 14.0  # m between vertices
_MOST_POSTS = 3000  # points round the rim, from which gaps and heights are measured
_SKIRT = 0.5  # m
_BARK, _NEEDLES, _LEAVES = (0.30, 0.23, 0.17), (0.17, 0.31, 0.18), (0.30, 0.44, 0.16)
_CLEARANCE = 6.5  # m from the track's ground: more than any crown's radius
_TREE_REACH, _DETAILED_REACH = 1100.0, 55.0  # m from the track's ground
_TREE_SPACING = 7.0  # m, in a wood beside the track
_MOST_TREES = 14_000


def rim_of(footprint: Footprint, ground: Ground) -> Floats:
    """The edge of the land's or a deck's ground, as pairs of x, y, z."""
    ends = border(footprint.extent).reshape(-1, 2)
    roughly = np.column_stack([ends, footprint.height(ends)])
    exactly = ground.height(roughly)
    z = np.where(np.abs(exactly - roughly[:, 2]) < 1.0, exactly, roughly[:, 2])
    return np.column_stack([ends, z]).reshape(-1, 2, 3)


def skirt(rim: Floats, depth: float) -> Floats:
    """Triangles that hang from a rim."""
    return split_quads(np.concatenate([rim, rim[:, ::-1] - (0, 0, depth)], axis=1))


class Terrain:
    def __init__(self, track: Level) -> None:
        footprints = track.looks.footprints
        self._rim = rim_of(footprints[0], track.ground)
        self._taken = shapely.union_all([one.extent for one in footprints])
        shapely.prepare(self._taken)
        self._posts = _spread_along(self._rim)
        self._index = KDTree(self._posts[:, :2])
        self.centre = self._posts.mean(axis=0)

        points = self._lattice()
        points = np.concatenate([self._rim[:, 0], np.column_stack([points, self._shape(points)])])
        corners = triangulate(points, self._rim[..., :2])
        shapely.prepare(footprints[0].extent)
        middles = corners.mean(axis=1)[:, :2]
        self._corners = corners[~shapely.contains_xy(footprints[0].extent, middles)]
        local = (self._corners - self.centre).reshape(-1, 3)
        self._ground = Ground.mesh(local, np.arange(len(local)).reshape(-1, 3))

    def faces(self) -> Faces:
        """The land, and a skirt that fills any crack between it and the track's ground."""
        mesh = Mesh.flat(self._corners - self.centre, GRASS)
        if mesh.normals[:, 0, 2].sum() < 0:
            mesh = Mesh.flat(mesh.corners[:, ::-1], GRASS)
        mesh = mesh.smoothed().moved(self.centre)
        filler = Mesh.flat(skirt(self._rim, _SKIRT) - (0, 0, 0.002), GRASS)
        filler.normals[:] = (0, 0, 1)
        gaps = self.gap(mesh.corners[..., :2])[..., None]
        return gather([faces(mesh, Pattern.LAND, gaps), faces(filler, Pattern.LAND)])

    def height(self, points: Floats) -> Floats:
        """The land's z at rows of x and y. It is NaN on the track's own ground."""
        return np.asarray(self._ground.height(points - self.centre[:2]) + self.centre[2])

    def gap(self, points: Floats) -> Floats:
        """Roughly how far each point is from the rim."""
        return np.asarray(self._index.query(points, eps=0.05)[0])

    def is_clear(self, points: Floats, margin: float) -> Bools:
        """Whether each point is this far from all of the track's ground, bridges included."""
        return np.asarray(~shapely.dwithin(self._taken, as_points(points), margin))

    def has_room(self, plot: Shape) -> bool:
        return not self._taken.intersects(plot)

    def cells(self, finest: float, reach: float) -> list[tuple[Floats, float]]:
        """Squares that cover the map, and shrink towards the track: their middles, by size."""
        low, high = self._posts[:, :2].min(axis=0) - reach, self._posts[:, :2].max(axis=0) + reach
        size = _COARSEST * 2.0 ** max(0, int(np.log2((high - low).max() / (40 * _COARSEST))))
        middles = np.mgrid[low[0] : high[0] : size, low[1] : high[1] : size].reshape(2, -1).T
        found = []
        while size > finest:
            split = self.gap(middles) < 2.2 * size
            found.append((middles[~split], size))
            size /= 2
            quarters = size / 2 * np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)])
            middles = (middles[split, None] + quarters).reshape(-1, 2)
        return [*found, (middles, size)]

    def _lattice(self) -> Floats:
        random = np.random.default_rng(1)
        spacing = float(np.linalg.norm(self._posts[1] - self._posts[0]))
        cells = self.cells(max(_FINEST, spacing), _REACH)
        points = np.concatenate(
            [middles + random.uniform(-0.2, 0.2, middles.shape) * size for middles, size in cells]
        )
        return snap(points[self.is_clear(points, 5.0)])

    def _shape(self, points: Floats) -> Floats:
        """Heights: the nearest rim's, blending with distance into the track's mean and hills."""
        gaps, nearest = map(np.asarray, self._index.query(points, 10, eps=0.05))
        near = np.average(self._posts[nearest, 2], axis=1, weights=(gaps + 0.1) ** -4)
        few = self._posts[:: 1 + len(self._posts) // 120]
        squared = (points[:, :1] - few[:, 0]) ** 2 + (points[:, 1:] - few[:, 1]) ** 2
        weights = 1 / (squared + 400.0) ** 2
        gap, local = gaps[:, 0], points - self.centre[:2]
        z = near + (weights @ few[:, 2] / weights.sum(axis=1) - near) * smoothstep(5, 90, gap)
        z += 2.5 * smoothstep(15, 120, gap) * (smooth_noise(local, 900) + 0.4)
        z += 16 * smoothstep(100, 900, gap) * (smooth_noise(local, 4100) + 0.8)
        return np.asarray(z + 75 * smoothstep(800, 4500, gap) * (smooth_noise(local, 11_000) + 2.4))


def _spread_along(rim: Floats) -> Floats:
    """Evenly spaced points on a rim."""
    ends = np.cumsum(np.linalg.norm(rim[:, 1] - rim[:, 0], axis=1))
    along = np.arange(0, ends[-1], max(4.0, ends[-1] / _MOST_POSTS))
    piece, share = np.divmod(np.interp(along, np.append(0, ends), np.arange(len(ends) + 1)), 1)
    first, last = rim[piece.astype(int)].transpose(1, 0, 2)
    return np.asarray(first + (last - first) * share[:, None])


class TreeGroup(NamedTuple):
    """Trees of one shape, which is 1 high."""

    shape: Mesh
    positions: Floats
    heights: Floats


def plant(terrain: Terrain, plots: list[Shape], share: float) -> list[TreeGroup]:
    """Woods and single trees, off the track and these plots. A lower `share` thins them out."""
    random = np.random.default_rng(2)
    points = np.concatenate(
        [
            np.repeat(middles, 4, axis=0) + random.uniform(-0.5, 0.5, (4 * len(middles), 2)) * size
            for middles, size in terrain.cells(2 * _TREE_SPACING, _TREE_REACH)
        ]
    )
    local, gap = points - terrain.centre[:2], terrain.gap(points)
    wooded = smoothstep(-0.3, 0.5, smooth_noise(local, 1500) + 0.3 * smooth_noise(local, 310))
    chance = (0.04 + 0.8 * wooded) * (gap < _TREE_REACH)
    chance *= share * min(1.0, _MOST_TREES / chance.sum())
    points = points[random.random(len(points)) < chance]
    points = points[terrain.is_clear(points, _CLEARANCE)]
    points = points[~shapely.dwithin(shapely.union_all(plots), as_points(points), _CLEARANCE)]
    positions = np.column_stack([points, terrain.height(points)])
    positions = positions[np.isfinite(positions[:, 2])]

    count, places = len(positions), positions[:, :2]
    is_near = terrain.gap(places) < _DETAILED_REACH
    noise = smooth_noise(places - terrain.centre[:2] + 500, 1100)
    is_fir = noise + random.normal(0, 0.8, count) > 0
    heights = random.uniform(7.5, 13.0, count) * np.where(is_fir, 1.35, 1.0)
    heights *= np.where(is_near, 1.0, 1.2)
    return [
        TreeGroup(shape(near), positions[chosen], heights[chosen])
        for fir, shape in ((True, _fir), (False, _oak))
        for near in (True, False)
        if (chosen := (is_fir == fir) & (is_near == near)).any()
    ]


def _fir(detailed: bool) -> Mesh:
    tiers, sides = (5, 7) if detailed else (2, 5)
    parts = [_trunk(0.018)] if detailed else []
    for tier in range(tiers):
        foot = (0.13 if detailed else 0.02) + 0.8 * tier / tiers
        angle = (np.arange(sides) + 0.4 * tier) * (2 * np.pi / sides)
        radius = 0.25 * (1.04 - foot) * (1 + 0.12 * np.sin(5 * angle + tier))
        hem = [radius * np.cos(angle), radius * np.sin(angle), foot + 0.015 * np.sin(3 * angle)]
        tip = np.full((sides, 3), (0, 0, min(foot + 1.9 / tiers, 1.0)))
        colour = np.array(_NEEDLES) * (0.85 + 0.4 * foot)
        parts.append(loft([np.column_stack(hem), tip], colour, caps=False, paint=1.0))
    return join(parts)


def _oak(detailed: bool) -> Mesh:
    if not detailed:
        return _clump((0, 0, 0.42), 0.46, 0)
    angles = np.arange(4) * 1.6
    boughs = [
        _clump((0.19 * np.cos(angle), 0.19 * np.sin(angle), 0.43 + 0.045 * n), 0.23, n)
        for n, angle in enumerate(angles)
    ]
    return join([_trunk(0.03), _clump((0, 0, 0.72), 0.28, 5), *boughs])


def _clump(centre: tuple[float, float, float], radius: float, seed: int) -> Mesh:
    """A lumpy ball of leaves, which is darker underneath."""
    ball = lathe([(0, -0.85), (0.85, -0.45), (0.95, 0.35), (0, 1)], _LEAVES, 6, paint=1.0)
    twist = ball.corners[..., 2] * 0.65 + seed
    flat = (ball.corners[..., 0] + 1j * ball.corners[..., 1]) * np.exp(1j * twist)
    corners = np.dstack([flat.real, flat.imag, ball.corners[..., 2]])
    corners += 0.12 * np.sin(7 * np.roll(corners, 1, axis=2) + seed)
    shades = 0.95 + 0.16 * corners[..., 2].mean(axis=1, keepdims=True)
    lumpy = Mesh.flat(corners * radius + centre, shades * _LEAVES, paint=1.0)
    return replace(lumpy, normals=unit(lumpy.normals + corners))


def _trunk(radius: float) -> Mesh:
    ring = np.array([(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)]) * radius
    return loft([1.3 * ring - (0, 0, 0.1), 0.7 * ring + (0, 0, 0.5)], _BARK, caps=False)
