"""The scene of a glTF 2.0 file, as a `Model` in the file's own axes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hairpin.content.formats.model.curves import longest_polyline
from hairpin.content.formats.model.gltf_document import Document, check_indices, extension
from hairpin.content.formats.model.gltf_materials import (
    GREY,
    Materials,
    transformed_uvs,
    uv_attribute,
)
from hairpin.content.formats.model.source import MAX_PARTS, Source
from hairpin.content.model import Marker, Material, Model, Part, Primitive, Rows, transformed
from hairpin.core.math import portable
from hairpin.core.math.rotations import normalised, rotate
from hairpin.util.arrays import Floats, Ints
from hairpin.util.errors import InputError, brief

PARENTS = "HAIRPIN_parents"  # a flattened scene's nodes keep their parents' names in this extension
_LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _STRIP, _FAN = range(1, 7)
_MOST_SEGMENTS = 200_000  # more are the outlines that CAD programs export, and not curves
_MOST_NODES = 1_000_000
_PARENTS_KEPT = 30  # so that a chain of nodes can't take memory as its length squared
_NONSENSE = (ValueError, TypeError, IndexError, AttributeError, ArithmeticError, RecursionError)


class _Mesh(NamedTuple):
    primitives: list[Primitive]
    curve: Floats | None


def read_gltf(data: bytes, source: Source, geometry_only: bool) -> Model:
    try:
        return _Scene(Document(data, source), geometry_only).read()
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"it is not whole glTF 2.0: {brief(error.args[0])} is missing") from None
    except _NONSENSE as error:
        raise InputError(f"it is not readable glTF 2.0: {brief(str(error), 120)}") from None


class _Scene:
    def __init__(self, document: Document, geometry_only: bool) -> None:
        self._document, self._geometry_only = document, geometry_only
        self._limits = document.source.limits
        self._materials = Materials(document, names_only=geometry_only)
        self._meshes: dict[int, _Mesh] = {}
        self._triangles_read = self._triangles_placed = self._parts_placed = 0
        self._segments_left = _MOST_SEGMENTS

    def read(self) -> Model:
        parts: list[Part] = []
        markers: list[Marker] = []
        curves: dict[str, Floats] = {}
        for node, parents, matrix in self._placed_nodes():
            name = str(node.get("name") or "")
            extras = node["extras"] if isinstance(node.get("extras"), dict) else {}
            if "mesh" not in node:
                if name and not self._only_names_meshes(node):
                    markers.append(Marker(name, matrix, extras, parents))
                continue
            name = name or str(self._document.item("meshes", node["mesh"]).get("name", ""))
            name = name or "".join(parents[-1:])
            primitives, curve = self._mesh(node["mesh"])
            for place in self._instances(node, matrix, primitives) if primitives else ():
                parts += [Part(name, parents, place, one, extras) for one in primitives]
            if curve is not None and len(curve) <= self._segments_left + _MOST_SEGMENTS:
                self._segments_left -= len(curve)
                curves.setdefault(name, transformed(curve, matrix))
        return Model(tuple(parts), curves, tuple(markers))

    def _only_names_meshes(self, node: Any) -> bool:
        """gltfpack moves each node's mesh to a nameless child, and that is no empty."""
        children = [self._document.item("nodes", index) for index in node.get("children", ())]
        return bool(children) and all("mesh" in one and not one.get("name") for one in children)

    def _placed_nodes(self) -> Iterator[tuple[Any, tuple[str, ...], Floats]]:
        """Each node of the scene, with its parents' names and its matrix in the scene's frame."""
        document = self._document
        if len(document.header.get("nodes", ())) > _MOST_NODES:
            raise InputError(f"it has over {_MOST_NODES:,} nodes: join some")
        roots = document.item("scenes", document.header.get("scene", 0)).get("nodes", ())
        waiting: list[Any] = [(index, (), np.eye(4)) for index in reversed(roots)]
        seen = set()
        while waiting:
            index, parents, parent = waiting.pop()
            node = document.item("nodes", index)
            if index in seen:
                raise InputError(f"nodes[{index}] is in the scene twice, or inside itself")
            seen.add(index)
            matrix = portable.matmul(parent, _matrix(node))
            kept = tuple(map(str, extension(node, PARENTS).get("names", ())))
            yield node, kept or parents, matrix
            names = (*parents[-_PARENTS_KEPT:], str(node.get("name", "")))
            waiting += [(child, names, matrix) for child in reversed(node.get("children", ()))]

    def _instances(self, node: Any, matrix: Floats, primitives: list[Primitive]) -> Floats:
        """The matrix of each copy of a node's mesh. They are counted before any is made."""
        given = extension(node, "EXT_mesh_gpu_instancing").get("attributes", {})
        kinds = {"TRANSLATION": "VEC3", "ROTATION": "VEC4", "SCALE": "VEC3"}
        rows = {
            name.lower(): self._document.accessor(given[name], kind)
            for name, kind in kinds.items()
            if name in given
        }
        count = max(map(len, rows.values()), default=1)
        self._parts_placed += count * len(primitives)
        if self._parts_placed > MAX_PARTS:
            raise InputError(f"it places over {MAX_PARTS:,} primitives: join some")
        self._triangles_placed += count * sum(len(one.triangles) for one in primitives)
        self._limits.check_triangles(self._triangles_placed)
        return portable.matmul(matrix, _composed(count, **rows)) if rows else matrix[None]

    def _mesh(self, index: int) -> _Mesh:
        if index not in self._meshes:
            given = self._document.item("meshes", index).get("primitives", ())
            if len(given) > MAX_PARTS:
                raise InputError(f"it places over {MAX_PARTS:,} primitives: join some")
            primitives, segments = [], []
            for primitive in (one for one in given if "POSITION" in one["attributes"]):
                mode = primitive.get("mode", _TRIANGLES)
                if mode in (_TRIANGLES, _STRIP, _FAN):
                    primitives += self._faces(primitive, mode)
                elif mode in (_LINES, _LINE_LOOP, _LINE_STRIP) and not self._geometry_only:
                    segments += self._segments(primitive, mode)
            curve = longest_polyline(np.concatenate(segments)) if segments else None
            self._meshes[index] = _Mesh(primitives, curve)
        return self._meshes[index]

    def _vertices(self, primitive: Any) -> tuple[Any, Ints]:
        """Its positions, and the order in which it visits them."""
        self._document.decompress(primitive)
        points = self._document.accessor(primitive["attributes"]["POSITION"], "VEC3")
        if "indices" not in primitive:
            return points, np.arange(len(points))
        order = self._document.accessor(primitive["indices"], "SCALAR").ravel().astype(np.int64)
        check_indices(order, len(points))
        return points, order

    def _segments(self, primitive: Any, mode: int) -> list[Floats]:
        counted = primitive.get("indices", primitive["attributes"]["POSITION"])
        if self._document.item("accessors", counted)["count"] > self._segments_left:
            return []
        points, order = self._vertices(primitive)
        self._segments_left -= len(order) // 2
        if mode == _LINE_LOOP:
            order = np.append(order, order[:1])
        ends = order[: len(order) // 2 * 2] if mode == _LINES else order.repeat(2)[1:-1]
        return [np.asarray(points[ends.reshape(-1, 2)], float)]

    def _faces(self, primitive: Any, mode: int) -> list[Primitive]:
        """The primitive, unless it has no triangles."""
        points, order = self._vertices(primitive)
        self._triangles_read += len(order) // 3 if mode == _TRIANGLES else len(order[2:])
        self._limits.check_triangles(self._triangles_read)
        triangles = _triangles(order, mode)
        if not len(triangles):
            return []
        # Primitives may share one list of vertices. Each keeps only those that it uses.
        used, renumbered = np.unique(triangles, return_inverse=True)
        paint = primitive.get("material")
        plain = Material() if "COLOR_0" in primitive["attributes"] else GREY
        material = plain if paint is None else self._materials.material(paint)
        faces = Primitive(_floats(points[used]), renumbered.reshape(-1, 3), material)
        return [faces if self._geometry_only else self._shaded(faces, primitive, used)]

    def _shaded(self, faces: Primitive, primitive: Any, used: Ints) -> Primitive:
        """With its normals, its vertices' colours and their places on its textures."""

        def attribute(name: str, *kinds: str) -> Rows | None:
            if name not in primitive["attributes"]:
                return None
            rows = self._document.accessor(primitive["attributes"][name], *kinds)
            if len(rows) <= used[-1]:
                raise InputError(f"a mesh has fewer rows of {name} than of POSITION")
            return np.nan_to_num(np.asarray(rows[used], np.float32))

        def uvs(use: Any) -> Rows | None:
            rows = attribute(uv_attribute(use), "VEC2") if use else None
            return None if rows is None else transformed_uvs(rows, use)

        paint = primitive.get("material")
        base, emissive = (None, None) if paint is None else self._materials.texture_uses(paint)
        colours = attribute("COLOR_0", "VEC3", "VEC4")
        if colours is not None and colours.shape[1] == 3:
            colours = np.pad(colours, ((0, 0), (0, 1)), constant_values=1)
        normals = attribute("NORMAL", "VEC3")
        return replace(
            faces, normals=normals, uvs=uvs(base), emissive_uvs=uvs(emissive), colours=colours
        )


def _floats(rows: Any) -> Rows:
    return np.asarray(rows, rows.dtype if rows.dtype.kind == "f" else float)


def _matrix(node: Any) -> Floats:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T  # it is stored by columns
    given = {key: node[key] for key in ("translation", "rotation", "scale") if key in node}
    return np.asarray(_composed(1, **given)[0])


def _composed(count: int, translation: Any = 0, rotation: Any = None, scale: Any = 1) -> Floats:
    """Matrices that scale, turn and then move. Each argument is one row, or `count` of them."""
    matrices = np.tile(np.eye(4), (count, 1, 1))
    if rotation is not None:
        turns = np.array(rotation, float).reshape(count, 1, 4)
        if not (portable.norm(turns) > 0).all():
            raise ValueError("a node's rotation is not a quaternion")
        matrices[:, :3, :3] = rotate(normalised(turns), np.eye(3)).transpose(0, 2, 1)
    matrices[:, :3, :3] *= np.broadcast_to(np.array(scale, float), (count, 3))[:, None]
    matrices[:, :3, 3] = translation
    return matrices


def _triangles(order: Ints, mode: int) -> Ints:
    if mode == _TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    first = order[:-2] if mode == _STRIP else order[:1].repeat(len(order[2:]))
    faces = np.column_stack([first, order[1:-1], order[2:]])
    if mode == _STRIP:  # every other triangle of a strip is wound the other way
        faces[1::2] = faces[1::2, ::-1].copy()
    return faces
