"""The land round a track, from the rim of its ground out to the hills."""

import numpy as np
import shapely
from scipy.spatial import KDTree

from hairpin.content.bake.triangulation import triangulate
from hairpin.content.ground import Ground
from hairpin.content.level import Footprint, Level
from hairpin.content.scenery.faces import Faces, Pattern, faces, gather, smoothstep
from hairpin.content.scenery.mesh import Mesh, split_quads
from hairpin.content.scenery.textures import smooth_noise
from hairpin.content.themes import Land
from hairpin.content.track.shapes import Shape, as_points, border, snap
from hairpin.util.arrays import Bools, Floats

_REACH = 6400.0  # m from the track to the end of the land
_COARSEST, _FINEST = 448.0, 14.0  # m between vertices
_MOST_POSTS = 3000  # points round the rim, from which gaps and heights are measured
_SKIRT = 0.5  # m
_MARGIN = 30.0  # m of level land round a mesh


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
    """The land outside `rim`. `extents` are the polygon within the rim, and then any decks."""

    def __init__(self, rim: Floats, extents: list[Shape], land: Land) -> None:
        self._rim, self._land = rim, land
        self._taken = shapely.union_all(extents)
        shapely.prepare(self._taken)
        self._posts = _spread_along(self._rim)
        self._index = KDTree(self._posts[:, :2])
        self.centre = self._posts.mean(axis=0)

        points = self._lattice()
        points = np.concatenate([self._rim[:, 0], np.column_stack([points, self._shape(points)])])
        corners = triangulate(points, self._rim[..., :2])
        shapely.prepare(extents[0])
        middles = corners.mean(axis=1)[:, :2]
        self._corners = corners[~shapely.contains_xy(extents[0], middles)]
        local = (self._corners - self.centre).reshape(-1, 3)
        self._ground = Ground.mesh(local, np.arange(len(local)).reshape(-1, 3))

    @classmethod
    def round_track(cls, track: Level, land: Land) -> "Terrain":
        footprints = track.looks.footprints
        return cls(rim_of(footprints[0], track.ground), [one.extent for one in footprints], land)

    @classmethod
    def round_box(cls, low: Floats, high: Floats, land: Land) -> "Terrain":
        """Land that starts outside a bounding box, level with its bottom."""
        corners = np.floor(low[:2] - _MARGIN), np.ceil(high[:2] + _MARGIN)
        extent = shapely.box(*corners[0], *corners[1])
        ends = snap(border(extent.segmentize(max(_FINEST, extent.length / 400))).reshape(-1, 2))
        rim = np.column_stack([ends, np.full(len(ends), low[2])]).reshape(-1, 2, 3)
        return cls(rim, [extent], land)

    def floor(self) -> Faces:
        """Land that fills a convex, level rim."""
        middle = np.broadcast_to(self.centre, (len(self._rim), 1, 3))
        mesh = Mesh.flat(np.concatenate([middle, self._rim], axis=1), self._land.colour)
        mesh.normals[:] = (0, 0, 1)
        return faces(mesh, Pattern.LAND)

    def faces(self) -> Faces:
        """The land, and a skirt that fills any crack between it and the track's ground."""
        colour = self._land.colour
        mesh = Mesh.flat(self._corners - self.centre, colour)
        if mesh.normals[:, 0, 2].sum() < 0:
            mesh = Mesh.flat(mesh.corners[:, ::-1], colour)
        mesh = mesh.smoothed().moved(self.centre)
        filler = Mesh.flat(skirt(self._rim, _SKIRT) - (0, 0, 0.002), colour)
        filler.normals[:] = (0, 0, 1)
        gaps = self.gap(mesh.corners[..., :2])[..., None]
        return gather([faces(mesh, Pattern.LAND, gaps), faces(filler, Pattern.LAND)])

    def height(self, points: Floats) -> Floats:
        """The land's z at rows of x and y. It is NaN on the track's own ground."""
        return np.asarray(self._ground.height(points - self.centre[:2]) + self.centre[2])

    def gap(self, points: Floats) -> Floats:
        """Roughly how far each point is from the rim."""
        return np.asarray(self._index.query(points, eps=0.05)[0])

    def is_clear(self, points: Floats, margin: float | Floats) -> Bools:
        """Whether each point is this far from all of the track's ground, bridges included."""
        near = shapely.dwithin(self._taken, as_points(points), margin)  # type: ignore[arg-type]
        return np.asarray(~near)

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
        bumps, hills, ranges = self._land.hills
        z += bumps * smoothstep(15, 120, gap) * (smooth_noise(local, 900) + 0.4)
        z += hills * smoothstep(100, 900, gap) * (smooth_noise(local, 4100) + 0.8)
        z += ranges * smoothstep(800, 4500, gap) * (smooth_noise(local, 11_000) + 2.4)
        return np.asarray(z)


def _spread_along(rim: Floats) -> Floats:
    """Evenly spaced points on a rim."""
    ends = np.cumsum(np.linalg.norm(rim[:, 1] - rim[:, 0], axis=1))
    along = np.arange(0, ends[-1], max(4.0, ends[-1] / _MOST_POSTS))
    piece, share = np.divmod(np.interp(along, np.append(0, ends), np.arange(len(ends) + 1)), 1)
    first, last = rim[piece.astype(int)].transpose(1, 0, 2)
    return np.asarray(first + (last - first) * share[:, None])
