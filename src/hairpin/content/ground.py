"""`Ground`: the fixed scenery that wheels roll on."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from hairpin.core.ground.ray_cast import find_ground_heights
from hairpin.core.ground.surface import MESH_WALL, Surface, find_surface, pack_surfaces
from hairpin.core.ground.triangles import GroundArrays, is_plane, pack_mesh, pack_plane
from hairpin.core.math import portable
from hairpin.core.math.rotations import norm
from hairpin.util import checks
from hairpin.util.arrays import Floats, Ints
from hairpin.util.errors import InputError, brief
from hairpin.util.limits import MAX_COORDINATE, MAX_TRIANGLES

_DRAPE_STEP, _MOST_DRAPE_STEPS = 2.0, 10_000  # m, and how many from one corner to the next


class Ground:
    """An endless plane or a mesh of triangles. Make one with `flat` or `mesh`; it never changes.

    >>> float(Ground.flat(slope=0.1).height((20, 5)))
    2.0
    """

    def __init__(self, arrays: GroundArrays, surfaces: Sequence[Surface]) -> None:
        self.arrays = arrays
        shown = slice(0 if is_plane(arrays) else None)
        self.mesh_vertices: Floats = arrays.vertices["position"][shown]
        self.mesh_triangles: Ints = arrays.triangles["vertices"][shown]
        self.surfaces = tuple(surfaces)
        """The surfaces that it is made of."""

    @classmethod
    def flat(cls, surface: str | Surface = "tarmac", slope: float = 0.0) -> "Ground":
        """An endless plane through the origin that rises `slope` metres per metre along +X."""
        surfaces = [find_surface(surface)]
        slope = checks.number("slope", slope, -10, 10)
        return cls(pack_plane(slope, pack_surfaces(surfaces)), surfaces)

    @classmethod
    def mesh(
        cls,
        vertices: ArrayLike,
        triangles: ArrayLike,
        surface: str | Surface | Iterable[str | Surface] = "tarmac",
        *,
        smooth: bool = False,
    ) -> "Ground":
        """Any triangles, wound either way. `surface` is one for all, or one for each triangle.

        With `smooth`, normals are blended across shared vertices, so that wheels don't feel the
        facets of a curved surface. Triangles with no area are left out.
        """
        points, indices = check_mesh(vertices, triangles)
        return cls.numbered(points, indices, *_number_surfaces(surface, len(indices)), smooth)

    @classmethod
    def numbered(
        cls, points: Floats, indices: Ints, surfaces: Sequence[Surface], numbers: Ints, smooth: bool
    ) -> "Ground":
        """As `mesh`, from checked arrays. `numbers` are the triangles' indices among `surfaces`."""
        arrays = pack_mesh(points, indices, numbers, pack_surfaces(surfaces), bool(smooth))
        if not len(arrays.triangles):
            raise InputError("none of the triangles has any area")
        if MESH_WALL in surfaces:
            arrays = arrays._replace(wall_surface=list(surfaces).index(MESH_WALL))
        return cls(arrays, surfaces)

    @property
    def is_smooth(self) -> bool:
        return bool(self.arrays.vertices["normal"].any())

    @property
    def vertices(self) -> Floats:
        """The mesh's vertices, as rows of x, y, z. A plane has none."""
        return self.mesh_vertices.copy()

    @property
    def triangles(self) -> Ints:
        """The mesh's triangles, as rows of three indices into `vertices`."""
        return self.mesh_triangles.astype(np.int64)

    @property
    def triangle_surfaces(self) -> Ints:
        """For each triangle, an index into `surfaces`."""
        return np.array(self.arrays.triangles["surface"][: len(self.mesh_triangles)], np.int64)

    def height(self, position: ArrayLike) -> Floats:
        """The ground's z at `(x, y)`, or at each of an array of them; NaN where there is none.

        Where there are several decks this is the highest or, given `(x, y, z)`, the nearest to z.
        """
        return self.decks_at(position)[0][()]

    def surface_at(self, position: ArrayLike) -> Surface | None:
        """The surface at one position, on the deck that `height` chooses."""
        triangle = self.decks_at(position)[1]
        if triangle.ndim:
            raise InputError(f"surface_at takes one position, not {triangle.size}")
        number = int(self.arrays.triangles["surface"][triangle])
        return self.surfaces[number] if triangle >= 0 else None

    def decks_at(self, position: ArrayLike) -> tuple[Floats, Ints]:
        """The height and the triangle at each position."""
        given = checks.numbers("position", position, MAX_COORDINATE)
        if given.ndim == 0 or given.shape[-1] not in (2, 3):
            raise InputError(f"a position must be (x, y) or (x, y, z), not {brief(position)}")
        points = np.full((given.size // given.shape[-1], 3), MAX_COORDINATE)
        points[:, : given.shape[-1]] = given.reshape(-1, given.shape[-1])
        heights, triangles = np.empty(len(points)), np.empty(len(points), np.int64)
        find_ground_heights(self.arrays, points, heights, triangles)
        return heights.reshape(given.shape[:-1]), triangles.reshape(given.shape[:-1])

    def drape(self, corners: Floats) -> Floats:
        """Rows of x, y, z on the ground, along straight lines between corners. A z chooses a deck.

        Over a hole, or past the edge, they carry on from where there was ground.
        """
        parts = [corners[:1]]
        for start, end in pairwise(corners):
            pieces = min(int(norm((end - start)[:2]) / _DRAPE_STEP) + 1, _MOST_DRAPE_STEPS)
            parts.append(np.linspace(start, end, pieces + 1 if len(self.mesh_triangles) else 2)[1:])
        points = np.concatenate(parts)
        heights, places = self.height(points), np.arange(len(points))
        if (known := ~np.isnan(heights)).any():
            heights = portable.interp(places, places[known], heights[known])
        else:
            heights = points[:, 2] if points.shape[1] == 3 else np.zeros(len(points))
        return np.column_stack([points[:, :2], heights])

    @cached_property
    def fingerprint(self) -> str:
        """Tells this ground from another, so that a snapshot is restored only where it belongs."""
        arrays, digest = self.arrays, hashlib.sha256()
        for field in ("vertices", "surface", "normal"):
            digest.update(arrays.triangles[field].tobytes())
        digest.update(arrays.vertices)
        digest.update(arrays.surfaces)
        return digest.hexdigest()

    def __repr__(self) -> str:
        shape = (
            f"{len(self.mesh_triangles)} triangles" if len(self.mesh_triangles) else "endless plane"
        )
        return f"<Ground: {shape} of {', '.join(surface.name for surface in self.surfaces)}>"


def check_mesh(vertices: ArrayLike, triangles: ArrayLike) -> tuple[Floats, Ints]:
    points = checks.numbers("vertices", vertices, MAX_COORDINATE)
    if points.ndim != 2 or points.shape[1] != 3:
        raise InputError(f"vertices must be rows of x, y, z, not of shape {points.shape}")
    is_whole = isinstance(triangles, np.ndarray) and triangles.dtype.kind in "iu"
    given = np.asarray(triangles) if is_whole else checks.numbers("triangles", triangles)
    if given.ndim != 2 or given.shape[1] != 3 or not 1 <= len(given) <= MAX_TRIANGLES:
        raise InputError(
            f"triangles must be 1 to {MAX_TRIANGLES:,} rows of three vertex numbers, "
            f"not of shape {given.shape}"
        )
    bad = (given % 1 != 0) | (given < 0) | (given >= len(points))
    if bad.any():
        row, column = np.argwhere(bad)[0]
        raise InputError(
            f"triangle {row} names vertex {given[row, column]:g}, "
            f"but the vertices are numbered 0 to {len(points) - 1}"
        )
    return points, given.astype(np.int32, copy=False)


def _number_surfaces(surface: object, count: int) -> tuple[list[Surface], Ints]:
    """Return the distinct surfaces, and each triangle's index among them, or one for all."""
    if isinstance(surface, str | Surface) or not isinstance(surface, Iterable):
        return [find_surface(surface)], np.zeros(1, np.int64)
    given = list(surface)
    if len(given) != count:
        raise InputError(
            f"surface must be one name, or {count} for the triangles, not {len(given)}"
        )
    numbers: dict[object, int] = {}
    try:
        chosen = np.array([numbers.setdefault(one, len(numbers)) for one in given], np.int64)
    except TypeError:
        raise InputError("each triangle's surface must be a name or a Surface") from None
    return [find_surface(one) for one in numbers], chosen
