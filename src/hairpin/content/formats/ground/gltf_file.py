"""The triangles of a glTF 2.0 scene. Textures are opened only if colours are asked for."""

import base64
import io
import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from hairpin.content.formats.ground.pieces import MAX_BYTES, MAX_TRIANGLES, Piece, check_count
from hairpin.core.math import portable
from hairpin.core.math.rotations import normalised, rotate
from hairpin.util.arrays import Floats, Ints
from hairpin.util.errors import InputError, brief

MAX_PIECES = 200_000
_NUMBERS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_PARENTS_KEPT = 30  # so that a chain of nodes can't take memory as its length squared
_GREY = 0.612  # linear: for a mesh with no material
_UNREADABLE = ("mesh_compression", "meshopt_compression", "gpu_instancing")
_NONSENSE = (ValueError, TypeError, IndexError, AttributeError, ArithmeticError, RecursionError)


class Primitive(NamedTuple):
    """The triangles of one mesh that have one material, placed in the scene."""

    names: tuple[str, ...]  # of each node from the scene's root down to it
    material: Any  # as the file has it
    corners: Floats  # for each triangle, three rows of the file's own x, y, z
    colours: Floats | None  # of each triangle, in sRGB


def read_gltf(path: Path) -> list[Piece]:
    return [
        Piece(one.names[-1], str(one.material.get("name", "")), one.corners)
        for one in read_primitives(path, MAX_BYTES, MAX_TRIANGLES)
    ]


def read_primitives(
    path: Path, max_bytes: int, max_triangles: int, *, coloured: bool = False
) -> list[Primitive]:
    path = path.resolve()
    try:
        return list(
            _Model(_Folder(path.parent, max_bytes), path.name, max_triangles).read(coloured)
        )
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"it is not whole glTF 2.0: {brief(error.args[0])} is missing") from None
    except _NONSENSE as error:
        raise InputError(f"it is not readable glTF 2.0: {brief(str(error), 120)}") from None


class _Folder:
    """Reads a model's files, which must all lie in its folder or below."""

    def __init__(self, folder: Path, max_bytes: int) -> None:
        self._folder, self._max_bytes = folder.resolve(), max_bytes
        self._files: dict[Path, bytes] = {}
        self._bytes_read = 0

    def read(self, name: str) -> bytes:
        path = (self._folder / name).resolve()
        if path not in self._files:
            if not path.is_relative_to(self._folder):
                raise InputError(f"{brief(name)} is outside the model's folder: move it there")
            if not path.is_file():
                raise InputError(f"there is no file {brief(name)}")
            self._bytes_read += path.stat().st_size
            if self._bytes_read > self._max_bytes:
                limit = self._max_bytes // 10**6
                raise InputError(f"a model's files may come to at most {limit} MB")
            self._files[path] = path.read_bytes()
        return self._files[path]


class _Model:
    def __init__(self, folder: _Folder, name: str, max_triangles: int) -> None:
        self._folder, self._most = folder, max_triangles
        text, self._attached = _split(folder.read(name))
        self._header = json.loads(text)
        self._buffers: dict[int, bytes] = {}
        self._images: dict[int, Any] = {}
        self._values_left = 30 * max_triangles  # many small primitives may share one huge accessor
        if not str(version := self._header["asset"]["version"]).startswith("2."):
            raise InputError(f"it is glTF {brief(version)}, and only 2.0 is read")
        for needed in self._header.get("extensionsRequired", ()):
            if needed.endswith(_UNREADABLE):
                raise InputError(f"it needs {brief(needed)}: export it without that")

    def read(self, coloured: bool) -> Iterator[Primitive]:
        triangles = pieces = 0
        for node, parents, matrix in self._placed_nodes():
            if "EXT_mesh_gpu_instancing" in node.get("extensions", ()):
                raise InputError("it uses GPU instances: export it without them")
            mesh = self._item("meshes", node["mesh"]) if "mesh" in node else {}
            for primitive in mesh.get("primitives", ()):
                if (pieces := pieces + 1) > MAX_PIECES:
                    raise InputError(f"it places over {MAX_PIECES:,} primitives: join some")
                points, faces = self._faces(primitive)
                check_count(triangles := triangles + len(faces), self._most)
                paint = primitive.get("material")
                material = {} if paint is None else dict(self._item("materials", paint))
                corners = portable.matmul(np.asarray(points[faces], float), matrix[:3, :3].T)
                yield Primitive(
                    (*parents, str(node.get("name") or mesh.get("name", ""))),
                    material,
                    corners + matrix[:3, 3],
                    self._colours(primitive["attributes"], material, faces) if coloured else None,
                )

    def _item(self, kind: str, index: object) -> Any:
        items = self._header.get(kind, ())
        if not isinstance(index, int) or not 0 <= index < len(items):
            raise InputError(f"it names {kind}[{brief(index)}], but has {len(items)} of them")
        return items[index]

    def _placed_nodes(self) -> Iterator[tuple[Any, tuple[str, ...], Floats]]:
        """Each node of the scene, with its parents' names and its matrix in the scene's frame."""
        roots = self._item("scenes", self._header.get("scene", 0)).get("nodes", ())
        waiting: list[Any] = [(index, (), np.eye(4)) for index in reversed(roots)]
        seen = set()
        while waiting:
            index, parents, parent = waiting.pop()
            node = self._item("nodes", index)
            if index in seen:
                raise InputError(f"nodes[{index}] is in the scene twice, or inside itself")
            seen.add(index)
            matrix = portable.matmul(parent, _matrix(node))
            yield node, parents, matrix
            names = (*parents[-_PARENTS_KEPT:], str(node.get("name", "")))
            waiting += [(child, names, matrix) for child in reversed(node.get("children", ()))]

    def _faces(self, primitive: Any) -> tuple[Floats, Ints]:
        mode = primitive.get("mode", _TRIANGLES)
        if mode not in (_TRIANGLES, _STRIP, _FAN) or "POSITION" not in primitive["attributes"]:
            return np.empty((0, 3)), np.empty((0, 3), np.int64)
        points = self._accessor(primitive["attributes"]["POSITION"], "VEC3")
        if "indices" in primitive:
            order = self._accessor(primitive["indices"], "SCALAR").ravel().astype(np.int64)
        else:
            order = np.arange(len(points))
        _check_indices(order, len(points))
        check_count(len(order) // 3 if mode == _TRIANGLES else len(order) - 2, self._most)
        return points, _triangles(order, mode)

    def _colours(self, attributes: Any, material: Any, faces: Ints) -> Floats:
        """glTF's colours are linear, but for those of its textures, which are sRGB."""
        finish = material.get("pbrMetallicRoughness", {})
        linear = np.full((len(faces), 3), finish.get("baseColorFactor", (1, 1, 1))[:3], float)
        if "COLOR_0" in attributes:
            linear *= self._accessor(attributes["COLOR_0"], "VEC3", "VEC4")[faces, :3].mean(axis=1)
        elif not material:
            linear *= _GREY
        colours = portable.power(linear.clip(1e-9, 1), 1 / 2.2)
        texture = finish.get("baseColorTexture")
        if texture and (name := f"TEXCOORD_{texture.get('texCoord', 0)}") in attributes:
            texels = self._texels(self._item("textures", texture["index"])["source"])
            size = np.array(texels.shape[1::-1])
            places = self._accessor(attributes[name], "VEC2")[faces].mean(axis=1) % 1 * size
            x, y = np.minimum(places.astype(int), size - 1).T
            colours = colours * texels[y, x] / 255
        return colours

    def _texels(self, index: int) -> Any:
        from PIL import Image

        image = self._item("images", index)
        if index not in self._images:
            data = self._open(image["uri"]) if "uri" in image else self._view(image["bufferView"])
            with Image.open(io.BytesIO(data)) as picture:
                picture.thumbnail((1024, 1024))
                self._images[index] = np.asarray(picture.convert("RGB"))
        return self._images[index]

    def _accessor(self, index: int, *kinds: str) -> Any:
        accessor = self._item("accessors", index)
        count, number = accessor["count"], accessor["componentType"]
        if accessor["type"] not in kinds or not 0 <= count <= 3 * self._most:
            raise InputError(f"accessors[{index}] must be up to {3 * self._most:,} of {kinds[0]}")
        width = _WIDTHS[accessor["type"]]
        if "bufferView" in accessor:
            rows = self._rows(accessor, number, count, width)
        else:
            rows = np.zeros((count, width), _NUMBERS[number])
        if sparse := accessor.get("sparse"):
            places, changed = sparse["indices"], sparse["count"]
            where = self._rows(places, places["componentType"], changed, 1).ravel().astype(int)
            _check_indices(where, count)
            rows = self._copy(rows)
            rows[where] = self._rows(sparse["values"], number, changed, width)
        if accessor.get("normalized"):
            rows = np.maximum(self._copy(rows) / np.iinfo(rows.dtype).max, -1)
        return rows

    def _copy(self, rows: Any) -> Any:
        self._values_left -= rows.size
        if self._values_left < 0:
            raise InputError("it has too many sparse or quantized values: export plain ones")
        return rows.copy()

    def _rows(self, source: Any, number: int, count: int, width: int) -> Any:
        view, kind = self._item("bufferViews", source["bufferView"]), np.dtype(_NUMBERS[number])
        data, start = self._view(source["bufferView"]), view.get("byteOffset", 0)
        offset, row = source.get("byteOffset", 0), width * kind.itemsize
        stride = view.get("byteStride") or row
        if min(start, offset, stride - row) < 0 or offset + (count - 1) * stride + row > len(data):
            raise InputError(f"bufferViews[{source['bufferView']}] is too short for its contents")
        return np.ndarray((count, width), kind, data, offset, (stride, kind.itemsize))

    def _view(self, index: int) -> memoryview:
        view = self._item("bufferViews", index)
        number, start = view["buffer"], view.get("byteOffset", 0)
        uri = self._item("buffers", number).get("uri")
        if number not in self._buffers:
            self._buffers[number] = self._attached if uri is None else self._open(uri)
        return memoryview(self._buffers[number])[start : start + view["byteLength"]]

    def _open(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return self._folder.read(unquote(uri.replace("\\", "/")))


def _split(data: bytes) -> tuple[bytes, bytes]:
    """A file's JSON, and the buffer that follows it in a .glb."""
    if not data:
        raise InputError("the file is empty")
    if not data.startswith(b"glTF"):
        return data, b""
    if len(data) < 20 or len(data) < struct.unpack_from("<I", data, 8)[0]:
        raise InputError(f"the file is cut short, at {len(data):,} bytes")
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    return data[20:end].rstrip(b"\0"), data[end + 8 :]


def _matrix(node: Any) -> Floats:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T  # it is stored by columns
    matrix = np.eye(4)
    if "rotation" in node:
        turn = np.array(node["rotation"], float).reshape(4)
        if not portable.norm(turn) > 0:
            raise ValueError("a node's rotation is not a quaternion")
        matrix[:3, :3] = rotate(normalised(turn), np.eye(3)).T
    matrix[:3, :3] *= np.array(node.get("scale", 1), float)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def _check_indices(indices: Ints, count: int) -> None:
    for index in indices[(indices < 0) | (indices >= count)][:1]:
        raise InputError(f"a mesh names vertex {index}, but has only {count:,}")


def _triangles(order: Ints, mode: int) -> Ints:
    if mode == _TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    first = order[:-2] if mode == _STRIP else order[:1].repeat(len(order[2:]))
    faces = np.column_stack([first, order[1:-1], order[2:]])
    if mode == _STRIP:  # every other triangle of a strip is wound the other way
        faces[1::2] = faces[1::2, ::-1].copy()
    return faces
