"""`Model`: meshes, materials, curves and markers from a modelling program, as plain data.

Each class compares by identity, so that shared primitives and textures can be keys of a cache.
"""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hairpin.content.axes import Axes
from hairpin.core.math import portable
from hairpin.util.arrays import Floats, Ints

Rows: TypeAlias = NDArray[np.floating[Any]]  # a row for each vertex, as precise as its file
Wrap: TypeAlias = Literal["repeat", "clamp", "mirror"]
AlphaMode: TypeAlias = Literal["opaque", "mask", "blend"]


@dataclass(frozen=True, eq=False)
class Texture:
    """An sRGB picture, still encoded. Its top left corner has the uv (0, 0)."""

    name: str
    data: bytes = field(repr=False)
    media_type: str  # image/png, image/jpeg or image/webp
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    pixelated: bool = False  # seen from close by, its pixels are squares


@dataclass(frozen=True, eq=False)
class Material:
    """glTF's metal and roughness material. Colours are linear, and multiply their textures."""

    name: str = ""
    colour: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)  # red, green, blue and opacity
    texture: Texture | None = None
    alpha_mode: AlphaMode = "opaque"
    alpha_cutoff: float = 0.5  # a mask has holes where its opacity is under this
    emissive: tuple[float, ...] = (0.0, 0.0, 0.0)  # the light that it gives off; may be over 1
    emissive_texture: Texture | None = None
    roughness: float = 1.0
    metallic: float = 0.0
    double_sided: bool = False
    unlit: bool = False


@dataclass(frozen=True, eq=False)
class Primitive:
    """Triangles of one material, in a frame of their own. Many parts may share one."""

    positions: Rows
    triangles: Ints  # rows of three vertex numbers, anticlockwise from the front
    material: Material = Material()
    normals: Rows | None = None  # without them, each face is flat
    uvs: Rows | None = None
    emissive_uvs: Rows | None = None
    colours: Rows | None = None  # linear red, green, blue and opacity

    @cached_property
    def bounds(self) -> Floats:
        """Two rows: the least and the greatest x, y, z."""
        return np.array([self.positions.min(axis=0), self.positions.max(axis=0)], float)

    def only(self, triangles: Ints) -> "Primitive":
        """With just these of its triangles, and the vertices that they use."""
        used, renumbered = np.unique(self.triangles[triangles], return_inverse=True)
        rows = self.normals, self.uvs, self.emissive_uvs, self.colours
        return Primitive(
            self.positions[used],
            renumbered.reshape(-1, 3),
            self.material,
            *(None if one is None else one[used] for one in rows),
        )


@dataclass(frozen=True, eq=False)
class Part:
    """A primitive, placed in a model."""

    name: str
    parents: tuple[str, ...]  # the names of the nodes above it, from the top down
    transform: Floats  # 4 by 4, from the primitive's frame to the model's
    primitive: Primitive
    extras: Mapping[str, Any] = field(default_factory=dict)  # Blender's custom properties

    @property
    def material(self) -> Material:
        return self.primitive.material

    @property
    def is_mirrored(self) -> bool:
        x, y, z = self.transform[:3, :3]
        return bool(portable.dot(np.cross(x, y), z) < 0)

    @property
    def vertices(self) -> Floats:
        """The primitive's positions, in the model's frame."""
        return transformed(self.primitive.positions, self.transform)

    @property
    def corners(self) -> Floats:
        """For each triangle, three rows of x, y, z in the model's frame, anticlockwise."""
        return self.vertices[self.primitive.triangles[:, :: -1 if self.is_mirrored else 1]]


@dataclass(frozen=True, eq=False)
class Marker:
    """A node with no mesh, which Blender calls an empty."""

    name: str
    transform: Floats  # 4 by 4. It has the model's own axes, unless it was turned
    extras: Mapping[str, Any] = field(default_factory=dict)
    parents: tuple[str, ...] = ()

    @property
    def position(self) -> Floats:
        return self.transform[:3, 3].copy()

    @property
    def heading(self) -> float:
        """The direction of its x axis, in radians anticlockwise from the model's."""
        return float(portable.atan2(self.transform[1, 0], self.transform[0, 0]))

    @property
    def scale(self) -> Floats:
        return portable.norm(self.transform[:3, :3], axis=0)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What a file holds. A closed curve repeats its first row at its end."""

    parts: tuple[Part, ...] = ()
    curves: Mapping[str, Floats] = field(default_factory=dict)
    markers: tuple[Marker, ...] = ()

    @cached_property
    def bounds(self) -> Floats:
        """Two rows: the least and the greatest x, y, z of its parts. Zeros, if it has none."""
        each = [(rows.min(axis=0), rows.max(axis=0)) for rows in (p.vertices for p in self.parts)]
        ends = np.reshape(each or np.zeros(3), (-1, 3))
        return np.array([ends.min(axis=0), ends.max(axis=0)])

    @cached_property
    def fingerprint(self) -> str:
        """A digest of its parts, which are all that is drawn of it."""
        known: dict[int, bytes] = {}
        return hashlib.sha256(b"".join(_digest(part, known) for part in self.parts)).hexdigest()

    def without(self, unwanted: Callable[[Part], object]) -> "Model":
        return replace(self, parts=tuple(part for part in self.parts if not unwanted(part)))

    def moved(self, matrix: Floats) -> "Model":
        """With all that it holds multiplied by a 4 by 4 matrix."""
        return Model(
            tuple(replace(p, transform=portable.matmul(matrix, p.transform)) for p in self.parts),
            {name: transformed(rows, matrix) for name, rows in self.curves.items()},
            tuple(replace(m, transform=portable.matmul(matrix, m.transform)) for m in self.markers),
        )

    def converted(self, axes: Axes) -> "Model":
        """In other axes. A marker that was not turned or scaled still isn't."""
        there, back = np.eye(4), np.eye(4)
        there[:3, :3], there[:3, 3] = axes.vector(np.eye(3)).T, axes.position((0, 0, 0))
        back[:3, :3] = axes.inverse.vector(np.eye(3)).T
        model = self.moved(there)
        markers = (replace(m, transform=portable.matmul(m.transform, back)) for m in model.markers)
        return replace(model, markers=tuple(markers))

    def __repr__(self) -> str:
        triangles = sum(len(part.primitive.triangles) for part in self.parts)
        return f"<Model: {len(self.parts):,} parts, {triangles:,} triangles>"


def transformed(points: Rows, matrix: Floats) -> Floats:
    """Rows of x, y, z, multiplied by a 4 by 4 matrix."""
    return np.asarray(portable.matmul(points, matrix[:3, :3].T) + matrix[:3, 3])


def _digest(value: Any, known: dict[int, bytes]) -> bytes:
    """`known` holds those of shared primitives and textures, by `id`, so each is read once."""
    if isinstance(value, np.ndarray):
        return hashlib.sha256(value.tobytes()).digest()
    if not is_dataclass(value):
        return hashlib.sha256(value if isinstance(value, bytes) else repr(value).encode()).digest()
    if id(value) not in known:
        each = (_digest(getattr(value, one.name), known) for one in fields(value))
        known[id(value)] = hashlib.sha256(b"".join(each)).digest()
    return known[id(value)]


@dataclass(frozen=True, eq=False)
class StoredModel:
    """A model that is held inside another file, such as a replay. It faces +X."""

    name: str
    data: bytes = field(repr=False)  # a .glb file, packed with zlib

    def __str__(self) -> str:
        return self.name


ModelFile: TypeAlias = Path | StoredModel
