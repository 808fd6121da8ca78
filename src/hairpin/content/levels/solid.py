"""A model's triangles as ground: their surfaces, which of them are walls, and their colours."""

import hashlib
from collections.abc import Sequence
from functools import cache

import numpy as np

from hairpin.content.formats.ground.materials import Choices, name_surfaces
from hairpin.content.formats.ground.pieces import Piece
from hairpin.content.formats.model.source import open_picture
from hairpin.content.ground import Ground, check_mesh
from hairpin.content.levels.terrain import Terrain, floors_below
from hairpin.content.model import Model, Part, Texture
from hairpin.core.ground.floor import STEP_HEIGHT
from hairpin.core.ground.surface import MESH_WALL, SURFACES
from hairpin.core.math import portable
from hairpin.util.arrays import Bools, Floats, Ints
from hairpin.util.errors import InputError

_STEEP = 0.64  # the cosine of 50°
_BESIDE = 0.3  # m from a steep face at which the floor is looked for
_LEAST_AREA = 1e-9  # m²
_LARGEST_TEXTURE = 1024  # pixels along a side: more would only show the grain of a surface
_GAMMA = 2.2  # near enough to sRGB's, for telling colours apart


class Solid:
    """What cars touch of a model. `unnamed` has the materials that were taken as tarmac."""

    def __init__(self, model: Model, surfaces: Choices, smooth: bool) -> None:
        pieces = [
            Piece(part.name, part.material.name, part.vertices[part.primitive.triangles])
            for part in model.parts
        ]
        chosen = name_surfaces(pieces, surfaces)
        kept = [n for n, (surface, _) in enumerate(chosen) if surface]
        self.unnamed = {pieces[n].material for n in kept if not chosen[n][1]} - {""}
        corners = np.concatenate([np.zeros((0, 3, 3)), *(pieces[n].corners for n in kept)])
        real = portable.norm(_area_vectors(corners)) > _LEAST_AREA
        if not real.any():
            raise InputError("every triangle is left out" if pieces else "it has no triangles")
        counts = [len(pieces[n].corners) for n in kept]
        self._parts: Sequence[Part] = model.parts
        self._owners = np.repeat(kept, counts)[real]
        self._numbers = np.concatenate([np.arange(count) for count in counts])[real]  # in its part

        each = [surface or SURFACES["tarmac"] for surface, _ in chosen]
        used = [*dict.fromkeys([*(each[n] for n in kept), MESH_WALL])]
        numbers = np.array([used.index(one) if one in used else 0 for one in each])[self._owners]
        vertices, triangles = np.unique(corners[real].reshape(-1, 3), axis=0, return_inverse=True)
        mesh = check_mesh(vertices, triangles.reshape(-1, 3))
        self.ground = Ground.numbered(*mesh, used, numbers, smooth)
        self.ground.arrays.triangles["surface"][_find_walls(self.ground)] = used.index(MESH_WALL)

        # One material for all, such as a palette, may be called "road" and yet paint the verge.
        several = len({id(model.parts[n].material) for n in kept}) > 1
        self._named = np.array(
            [
                surface != SURFACES["tarmac"] or (several and how in ("rule", "material"))
                for surface, how in chosen
            ]
        )
        self._pixels = cache(_read_pixels)

    @property
    def terrain(self) -> Terrain:
        return Terrain(self.ground, self._named[self._owners], self.colours)

    def digest(self) -> bytes:
        """Of all that its `terrain` depends on."""
        digest = hashlib.sha256(self.ground.fingerprint.encode())
        digest.update(self._owners.tobytes() + self._named.tobytes())
        primitives = {part.primitive: None for part in self._parts}
        order = {primitive: n for n, primitive in enumerate(primitives)}
        digest.update(repr([order[part.primitive] for part in self._parts]).encode())
        for primitive in primitives:
            texture = primitive.material.texture
            digest.update(repr((primitive.material.colour, texture and texture.wrap)).encode())
            digest.update(b"" if texture is None else _digest_of(texture))
            for rows in primitive.uvs, primitive.colours:
                digest.update(b"-" if rows is None else rows.tobytes())
        return digest.digest()

    def colours(self, triangles: Ints, points: Floats) -> Floats:
        """The sRGB colour of each of the ground's triangles, at a point on it."""
        found, owners = np.empty((len(points), 3)), self._owners[triangles]
        weights = _weights(self.ground.mesh_vertices[self.ground.mesh_triangles[triangles]], points)
        order = np.argsort(owners, kind="stable")
        for rows in (
            np.split(order, np.flatnonzero(np.diff(owners[order])) + 1) if len(order) else ()
        ):
            primitive = self._parts[owners[rows[0]]].primitive
            corners = primitive.triangles[self._numbers[triangles[rows]]]
            shares, texture = weights[rows, :, None], primitive.material.texture
            linear = np.array([primitive.material.colour[:3]])
            if primitive.colours is not None:
                linear = linear * (primitive.colours[corners][..., :3] * shares).sum(axis=1)
            found[rows] = portable.power(linear.clip(1e-9, 1.0), 1 / _GAMMA)
            if texture and primitive.uvs is not None:
                uvs = (primitive.uvs[corners] * shares).sum(axis=1)
                found[rows] *= _look_up(self._pixels(texture), texture, uvs) / 255
        return found


def _digest_of(texture: Texture) -> bytes:
    return hashlib.sha256(texture.data).digest()


def _area_vectors(corners: Floats) -> Floats:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def _find_walls(ground: Ground) -> Ints:
    """The steep triangles, but for those of kerbs and other low steps, which wheels roll over."""
    normals = ground.arrays.triangles["normal"]
    steep = np.flatnonzero(normals[:, 2] < _STEEP)
    corners = ground.mesh_vertices[ground.mesh_triangles[steep]]
    longest = portable.norm(corners - np.roll(corners, 1, axis=1)).max(axis=1)
    tall: Bools = 2 * portable.norm(_area_vectors(corners)) > 1.25 * STEP_HEIGHT * longest
    middles, outward = corners.sum(axis=1) / 3, normals[steep] * (_BESIDE, _BESIDE, 0)
    for side in outward, -outward:  # a small triangle may be part of a large face
        tall |= middles[:, 2] - floors_below(ground, middles + side).points[:, 2] > STEP_HEIGHT
    return steep[tall]


def _weights(corners: Floats, points: Floats) -> Floats:
    """The share that each corner has in a point of a triangle, seen from above."""
    x, y = (corners[..., axis] - points[:, None, axis] for axis in (0, 1))
    areas = np.abs(np.roll(x, 1, 1) * np.roll(y, 2, 1) - np.roll(x, 2, 1) * np.roll(y, 1, 1))
    return np.asarray(areas / areas.sum(axis=1, keepdims=True).clip(1e-300))


def _read_pixels(texture: Texture) -> Floats:
    with open_picture(texture.name, texture.data) as picture:
        return np.asarray(picture.convert("RGB").reduce(-(-max(picture.size) // _LARGEST_TEXTURE)))


def _look_up(pixels: Floats, texture: Texture, uvs: Floats) -> Floats:
    places = []
    for share, wrap, size in zip(
        np.nan_to_num(uvs).T, texture.wrap, pixels.shape[1::-1], strict=True
    ):
        if wrap != "clamp":
            share = share % 1.0 if wrap == "repeat" else 1 - np.abs(1 - share % 2.0)
        places.append(np.minimum(share.clip(0, 1) * size, size - 1).astype(np.int64))
    return np.asarray(pixels[places[1], places[0]])
