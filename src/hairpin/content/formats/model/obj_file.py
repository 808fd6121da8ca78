"""A Wavefront OBJ file, as a `Model` in the file's own axes."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from hairpin.content.caches import POLYGONS, baking
from hairpin.content.formats.model.curves import longest_polyline
from hairpin.content.formats.model.mtl_file import PLAIN, MtlFiles, numbers_in, statements
from hairpin.content.formats.model.source import Source
from hairpin.content.model import Material, Model, Part, Primitive
from hairpin.core.math import portable
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief

MAX_CORNERS = 10_000  # of one face
_Face = list[tuple[int, int, int]]  # each corner's vertex, uv and normal; -1 for one it lacks


def read_obj(text: str, source: Source, geometry_only: bool) -> Model:
    file = _File(source, geometry_only)
    for number, keyword, words in statements(text):
        try:
            file.read(keyword, words)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    return file.model()


class _File:
    def __init__(self, source: Source, geometry_only: bool) -> None:
        self._limits, self._geometry_only = source.limits, geometry_only
        self._library = MtlFiles(source)
        self._vertices: list[list[float]] = []
        self._colours: dict[int, list[float]] = {}
        self._uvs: list[list[float]] = []
        self._normals: list[list[float]] = []
        self._faces: dict[tuple[str, str], list[_Face]] = defaultdict(list)
        self._lines: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._name = self._material = ""
        self._triangles = 0

    def read(self, keyword: str, words: list[str]) -> None:
        if keyword == "v":
            if len(words) >= 6 and not self._geometry_only:
                self._colours[len(self._vertices)] = numbers_in(words[3:], 3)
            self._vertices.append(_vertex(words))
        elif keyword == "f":
            self._faces[self._name, self._material].append(self._face(words))
            self._triangles += len(words) - 2
            self._limits.check_triangles(self._triangles)
        elif keyword in ("o", "g"):
            self._name = " ".join(words)
        elif keyword == "usemtl":
            self._material = " ".join(words)
        elif self._geometry_only:
            return
        elif keyword == "vt":
            self._uvs.append(numbers_in(words, 2))
        elif keyword == "vn":
            self._normals.append(numbers_in(words, 3))
        elif keyword == "l":
            known = len(self._vertices)
            ends = (_index(word.partition("/")[0], known) for word in words)
            self._lines[self._name] += [pair for pair in pairwise(ends) if min(pair) >= 0]
        elif keyword == "mtllib":
            self._library.add(words)

    def model(self) -> Model:
        points = np.array(self._vertices).reshape(-1, 3)
        colours = np.ones((len(points) if self._colours else 0, 3))
        for vertex, colour in self._colours.items():
            colours[vertex] = colour
        tables = (
            np.hstack([points, portable.power(colours.clip(1e-9, 1), 2.2)])
            if self._colours
            else points,
            np.array([*self._uvs, (0, 0)]),  # the last row is for a corner that names none
            np.array([*self._normals, (0, 0, 0)]),
        )[: 1 if self._geometry_only else 3]
        parts = []
        for (name, material), faces in self._faces.items():
            if len(rows := _triangles(tables, faces)):
                paint = self._library.material(material)
                parts.append(Part(name, (), np.eye(4), self._primitive(rows, paint)))
        curves = {
            name: longest_polyline(points[ends]) for name, ends in self._lines.items() if ends
        }
        return Model(tuple(parts), {name: one for name, one in curves.items() if one is not None})

    def _face(self, words: list[str]) -> _Face:
        known = len(self._vertices)
        vertices = _vertex_numbers(words, known)
        if self._geometry_only:
            return [(vertex, -1, -1) for vertex in vertices]
        others = (f"{word}//".split("/") for word in words)
        return [
            (vertex, _index(uv, len(self._uvs)), _index(normal, len(self._normals)))
            for vertex, (_, uv, normal, *_) in zip(vertices, others, strict=True)
        ]

    def _primitive(self, rows: Floats, material: Material) -> Primitive:
        """From a row for each corner: its position, any colour, its uv and its normal."""
        faces = Primitive(rows[:, :3].copy(), np.arange(len(rows)).reshape(-1, 3), material)
        if self._geometry_only:
            return faces
        uvs, normals = (rows[:, -5:-3] * (1, -1) + (0, 1)).astype("f4"), rows[:, -3:].astype("f4")
        if self._colours:
            colours = np.pad(rows[:, 3:6], ((0, 0), (0, 1)), constant_values=1).astype("f4")
            white = replace(material, colour=(1.0, 1.0, 1.0, 1.0))
            is_plain = material.colour == PLAIN.colour
            faces = replace(faces, colours=colours, material=white if is_plain else material)
        return replace(
            faces,
            normals=np.nan_to_num(normals) if normals.any(axis=1).all() else None,
            uvs=np.nan_to_num(uvs) if material.texture else None,  # an OBJ's v runs upwards
            emissive_uvs=np.nan_to_num(uvs) if material.emissive_texture else None,
        )


def _vertex(words: list[str]) -> list[float]:
    """Any further numbers are a weight or a colour. Some exporters write a decimal comma."""
    try:
        point = [float(word.replace(",", ".")) for word in words[:3]]
    except ValueError:
        point = []
    if len(point) < 3 or not all(map(math.isfinite, point)):
        raise InputError(f"a vertex must be three finite numbers, not {brief(' '.join(words))}")
    return point


def _vertex_numbers(words: list[str], known: int) -> list[int]:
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


def _index(word: str, known: int) -> int:
    """Counted as vertices are, or -1 if there is none. Exporters do name uvs that they omit."""
    try:
        number = int(word or 0)
    except ValueError:
        return -1
    if not 0 < abs(number) <= known:
        return -1
    return number - 1 if number > 0 else known + number


def _triangles(tables: tuple[Floats, ...], faces: list[_Face]) -> Floats:
    """A row for each corner of each triangle, which holds what it names in each table."""
    by_size = defaultdict(list)
    for face in faces:
        by_size[len(face)].append(face)
    cut: list[Floats] = []
    for named in map(np.array, by_size.values()):
        cut += _cut(np.dstack([table[named[..., n]] for n, table in enumerate(tables)]))
    return np.concatenate([triangles.reshape(-1, triangles.shape[-1]) for triangles in cut])


def _cut(polygons: Floats) -> Iterator[Floats]:
    """A fan from the first corner serves unless one of its blades faces backwards."""
    blades = [(0, corner, corner + 1) for corner in range(1, polygons.shape[1] - 1)]
    fans = polygons[:, blades]
    first, second, third = np.moveaxis(fans[..., :3], 2, 0)
    normals = np.cross(second - first, third - first)
    facing = normals.sum(axis=1)
    folded = ((normals * facing[:, None]).sum(axis=2) < 0).any(axis=1)
    yield fans[~folded]
    if folded.any():
        yield _cached_cuts(polygons[folded], facing[folded])


def _cached_cuts(polygons: Floats, normals: Floats) -> Floats:
    """Concave polygons' triangles. They are kept on disk, so a baked level needs no Shapely."""
    key = POLYGONS.key(polygons.shape, polygons.tobytes())
    if (stored := POLYGONS.fetch(key)) is None:
        with baking("a model with concave faces"):
            stored = {"rows": np.concatenate(list(map(_cut_concave, polygons, normals)))}
        POLYGONS.keep(key, stored)
    return np.asarray(stored["rows"])


def _cut_concave(polygon: Floats, normal: Floats) -> Floats:
    import shapely

    shift = 2 - int(np.abs(normal).argmax())  # so that shapely sees it face on
    outline = shapely.make_valid(shapely.Polygon(np.roll(polygon[:, :3], shift, axis=1)))
    parts = shapely.constrained_delaunay_triangles(shapely.normalize(outline))
    cut = shapely.get_coordinates(parts, include_z=True).reshape(-1, 4, 3)[:, :3]
    points = np.roll(cut, -shift, axis=2).reshape(-1, 3)
    # A point where the outline crosses itself is new, and takes the first corner's uv and normal.
    corner_at = {tuple(point): n for n, point in enumerate(polygon[:, :3].tolist())}
    rows = polygon[[corner_at.get(tuple(point), 0) for point in points.tolist()]]
    rows[:, :3] = points
    return rows
