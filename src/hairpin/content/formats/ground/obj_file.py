"""The faces of a Wavefront OBJ file. It names its materials itself, so no .mtl is opened."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import shapely

from hairpin.content.formats.ground.pieces import Piece, check_count
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief

MAX_CORNERS = 10_000  # of one face


def read_obj(text: str) -> list[Piece]:
    vertices: list[list[float]] = []
    faces: dict[tuple[str, str], list[list[int]]] = defaultdict(list)
    name, material, triangles = "", "", 0
    for number, keyword, words in _statements(text):
        try:
            if keyword == "v":
                vertices.append(_vertex(words))
            elif keyword == "f":
                faces[name, material].append(_face(words, len(vertices)))
                check_count(triangles := triangles + len(words) - 2)
            elif keyword in ("o", "g"):
                name = " ".join(words)
            elif keyword == "usemtl":
                material = " ".join(words)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    points = np.array(vertices)
    return [Piece(*names, _triangles(points, group)) for names, group in faces.items()]


def _statements(text: str) -> Iterator[tuple[int, str, list[str]]]:
    words: list[str] = []
    for number, whole in enumerate(text.split("\n"), 1):
        # 3ds Max calls its materials "Material #25", so a name may hold a #.
        named = whole.lstrip().startswith("usemtl")
        line = (whole if named else whole.partition("#")[0]).rstrip()
        words += line.removesuffix("\\").split()
        if words and not line.endswith("\\"):
            yield number, words[0].lower(), words[1:]
            words = []


def _vertex(words: list[str]) -> list[float]:
    """Any further numbers are a weight or a colour. Some exporters write a decimal comma."""
    try:
        point = [float(word.replace(",", ".")) for word in words[:3]]
    except ValueError:
        point = []
    if len(point) < 3 or not all(map(math.isfinite, point)):
        raise InputError(f"a vertex must be three finite numbers, not {brief(' '.join(words))}")
    return point


def _face(words: list[str], known: int) -> list[int]:
    """Vertices count from 1, or back from the latest if negative."""
    try:
        numbers = [int(word.partition("/")[0]) for word in words]
    except ValueError:
        numbers = []
    if not 3 <= len(numbers) <= MAX_CORNERS:
        raise InputError(
            f"a face must be 3 to {MAX_CORNERS:,} vertex numbers, not {brief(' '.join(words))}"
        )
    for number in numbers:
        if not 0 < abs(number) <= known:
            raise InputError(f"a face names vertex {number}, but {known:,} come before it")
    return [number - 1 if number > 0 else known + number for number in numbers]


def _triangles(points: Floats, faces: list[list[int]]) -> Floats:
    by_size = defaultdict(list)
    for face in faces:
        by_size[len(face)].append(face)
    return np.concatenate([part for same in by_size.values() for part in _cut(points[same])])


def _cut(polygons: Floats) -> Iterator[Floats]:
    """A fan from the first corner serves unless one of its blades faces backwards."""
    blades = [(0, corner, corner + 1) for corner in range(1, polygons.shape[1] - 1)]
    fans = polygons[:, blades]
    normals = np.cross(fans[:, :, 1] - fans[:, :, 0], fans[:, :, 2] - fans[:, :, 0])
    facing = normals.sum(axis=1)
    folded = ((normals * facing[:, None]).sum(axis=2) < 0).any(axis=1)
    yield fans[~folded].reshape(-1, 3, 3)
    for polygon, normal in zip(polygons[folded], facing[folded], strict=True):
        shift = 2 - int(np.abs(normal).argmax())  # so that shapely sees it face on
        outline = shapely.make_valid(shapely.Polygon(np.roll(polygon, shift, axis=1)))
        parts = shapely.constrained_delaunay_triangles(shapely.normalize(outline))
        cut = shapely.get_coordinates(parts, include_z=True)
        yield np.roll(cut.reshape(-1, 4, 3)[:, :3], -shift, axis=2)
