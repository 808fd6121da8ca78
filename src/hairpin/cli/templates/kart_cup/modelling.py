"""Rounded shapes, and the steps from a `Mesh` to a glTF file. A thing faces +X, with Z up."""

import io
import math

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageColor

from hairpin.content.formats.model.glb_writer import write_glb
from hairpin.content.model import Material, Model, Part, Primitive, Texture
from hairpin.content.scenery.mesh import Mesh, join, lathe, loft, unit
from hairpin.util.arrays import Floats

GAMMA = 2.2  # near enough to sRGB's
X_AXIS, Y_AXIS = (1, 0, 0), (0, 1, 0)
MATT = Material("matt")
GLOSSY = Material("glossy", roughness=0.35)


def rgb(colour: str) -> Floats:
    return np.asarray(np.divide(ImageColor.getrgb(colour), 255))


def glowing(name: str, colour: str, strength: float = 1.0) -> Material:
    return Material(name, emissive=tuple((strength * rgb(colour) ** GAMMA).tolist()))


def blob(
    size: ArrayLike, colour: str, centre: ArrayLike = (0, 0, 0), square: float = 0, sides: int = 12
) -> Mesh:
    """A superellipsoid: a ball where `square` is 0, and a box with round edges towards 1."""

    def wave(angle: ArrayLike) -> Floats:
        sine = np.sin(angle).round(9)
        return np.asarray(np.sign(sine) * np.abs(sine) ** (1 - square))

    up = np.linspace(-np.pi / 2, np.pi / 2, sides // 2 + 1)[:, None]
    around = np.arange(sides) * (math.tau / sides)
    radius = wave(up + np.pi / 2)
    rings = np.broadcast_arrays(radius * wave(around + np.pi / 2), radius * wave(around), wave(up))
    ball = loft(np.stack(rings, axis=-1), rgb(colour))
    return ball.scaled(np.divide(size, 2)).smoothed().moved(centre)


def turned_shape(profile: ArrayLike, colour: str, sides: int = 12) -> Mesh:
    """Rows of radius and height, from the bottom up, as a lathe turns them."""
    return lathe(profile, rgb(colour), sides)


def tube(path: ArrayLike, radii: ArrayLike, colour: str, sides: int = 6) -> Mesh:
    """Through rows of x, y, z that lie in or near one plane."""
    points = np.asarray(path, float)
    along = unit(np.gradient(points, axis=0))
    across_path = np.linalg.svd(points - points.mean(axis=0))[2][-1]
    first = unit(np.cross(across_path, along))[:, None]
    second = np.cross(along[:, None], first)
    angle = np.arange(sides)[:, None] * (math.tau / sides)
    spokes = np.reshape(radii, (-1, 1, 1)) * (first * np.cos(angle) + second * np.sin(angle))
    return loft(points[:, None] + spokes, rgb(colour))


def hoop(radius: float, thickness: float, colour: str, pieces: int = 12) -> Mesh:
    """Round the x axis."""
    angle = np.linspace(0, math.tau, pieces + 1)
    path = radius * np.column_stack([0 * angle, np.cos(angle), np.sin(angle)])
    return tube(path, thickness, colour)


def pair(*meshes: Mesh) -> Mesh:
    """These, and their reflections on the other side."""
    return join([*meshes, join(meshes).mirrored()])


def ring_of(mesh: Mesh, count: int, axis: ArrayLike = (0, 0, 1)) -> Mesh:
    return join(mesh.turned(n * math.tau / count, axis) for n in range(count))


def part(name: str, mesh: Mesh, material: Material = MATT, uvs: Floats | None = None) -> Part:
    """With `uvs` for its corners, the material's texture colours it, and not its own colours."""
    colours = np.repeat(mesh.colours[:, None] ** GAMMA, 3, axis=1)
    finish = colours if uvs is None else uvs
    rows = np.concatenate([mesh.corners, mesh.normals, finish], axis=2)
    rows = rows.reshape(-1, rows.shape[2]).round(4).astype(np.float32) + 0
    vertices, triangles = np.unique(rows, axis=0, return_inverse=True)
    positions, normals, rest = np.split(vertices, [3, 6], axis=1)
    primitive = Primitive(
        positions,
        triangles.reshape(-1, 3),
        material,
        normals,
        uvs=None if uvs is None else rest,
        colours=np.column_stack([rest, np.ones(len(rest))]) if uvs is None else None,
    )
    return Part(name, (), np.eye(4), primitive)


def placement(position: ArrayLike, heading: float = 0.0, scale: float = 1.0) -> Floats:
    """A 4 by 4 matrix."""
    matrix, cos, sin = np.eye(4), scale * math.cos(heading), scale * math.sin(heading)
    matrix[:3, :3] = (cos, -sin, 0), (sin, cos, 0), (0, 0, scale)
    matrix[:3, 3] = position
    return matrix


def copy_of(original: Part, name: str, matrix: Floats) -> Part:
    """It shares the original's triangles, so it adds almost nothing to the file."""
    return Part(name, (), matrix, original.primitive)


def png_file(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


def texture(name: str, picture: Image.Image) -> Texture:
    return Texture(f"{name}.png", png_file(picture), "image/png")


def object_file(model: Model) -> bytes:
    """A glTF object faces +Z, which is where a level has our -Y."""
    return write_glb(model.moved(placement((0, 0, 0), -math.pi / 2)))
