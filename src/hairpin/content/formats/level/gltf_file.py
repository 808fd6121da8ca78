"""The triangles of a glTF 2.0 scene. Textures are never opened, so they need not be there."""

import base64
import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hairpin.content.formats.level.pieces import MAX_BYTES, MAX_TRIANGLES, Piece, check_count
from hairpin.core.math import portable
from hairpin.core.math.rotations import normalised, rotate
from hairpin.util.arrays import Floats, Ints
from hairpin.util.errors import InputError, brief
from hairpin.util.files.model_folder import Folder

MAX_PIECES = 200_000
_NUMBERS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_UNREADABLE = ("mesh_compression", "meshopt_compression", "gpu_instancing")
_NONSENSE = (ValueError, TypeError, IndexError, AttributeError, ArithmeticError, RecursionError)


def read_gltf(path: Path) -> list[Piece]:
    path = path.resolve()
    try:
        return list(_Model(Folder(path.parent, MAX_BYTES), path.name).pieces())
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"it is not whole glTF 2.0: {brief(error.args[0])} is missing") from None
    except _NONSENSE as error:
        raise InputError(f"it is not readable glTF 2.0: {brief(str(error), 120)}") from None


class _Model:
    def __init__(self, folder: Folder, name: str) -> None:
        self._folder = folder
        text, self._attached = _split(folder.read(name))
        self._header = json.loads(text)
        self._buffers: dict[int, bytes] = {}
        self._values_left = 30 * MAX_TRIANGLES  # many small primitives may share one huge accessor
        if not str(version := self._header["asset"]["version"]).startswith("2."):
            raise InputError(f"it is glTF {brief(version)}, and only 2.0 is read")
        for needed in self._header.get("extensionsRequired", ()):
            if needed.endswith(_UNREADABLE):
                raise InputError(f"it needs {brief(needed)}: export it without that")

    def pieces(self) -> Iterator[Piece]:
        triangles = pieces = 0
        for node, matrix in self._placed_nodes():
            if "EXT_mesh_gpu_instancing" in node.get("extensions", ()):
                raise InputError("it uses GPU instances: export it without them")
            mesh = self._item("meshes", node["mesh"]) if "mesh" in node else {}
            for primitive in mesh.get("primitives", ()):
                if (pieces := pieces + 1) > MAX_PIECES:
                    raise InputError(f"it places over {MAX_PIECES:,} primitives: join some")
                corners = self._corners(primitive)
                check_count(triangles := triangles + len(corners))
                paint = primitive.get("material")
                material = {} if paint is None else self._item("materials", paint)
                yield Piece(
                    str(node.get("name") or mesh.get("name", "")),
                    str(material.get("name", "")),
                    portable.matmul(corners, matrix[:3, :3].T) + matrix[:3, 3],
                )

    def _item(self, kind: str, index: object) -> Any:
        items = self._header.get(kind, ())
        if not isinstance(index, int) or not 0 <= index < len(items):
            raise InputError(f"it names {kind}[{brief(index)}], but has {len(items)} of them")
        return items[index]

    def _placed_nodes(self) -> Iterator[tuple[Any, Floats]]:
        """Each node of the scene, with its matrix in the scene's frame."""
        roots = self._item("scenes", self._header.get("scene", 0)).get("nodes", ())
        waiting, seen = [(index, np.eye(4)) for index in reversed(roots)], set()
        while waiting:
            index, parent = waiting.pop()
            node = self._item("nodes", index)
            if index in seen:
                raise InputError(f"nodes[{index}] is in the scene twice, or inside itself")
            seen.add(index)
            matrix = portable.matmul(parent, _matrix(node))
            yield node, matrix
            waiting += [(child, matrix) for child in reversed(node.get("children", ()))]

    def _corners(self, primitive: Any) -> Floats:
        mode = primitive.get("mode", _TRIANGLES)
        if mode not in (_TRIANGLES, _STRIP, _FAN) or "POSITION" not in primitive["attributes"]:
            return np.empty((0, 3, 3))
        points = self._accessor(primitive["attributes"]["POSITION"], "VEC3", 3)
        if "indices" in primitive:
            order = self._accessor(primitive["indices"], "SCALAR", 1).ravel().astype(np.int64)
        else:
            order = np.arange(len(points))
        _check_indices(order, len(points))
        check_count(len(order) // 3 if mode == _TRIANGLES else len(order) - 2)
        return np.asarray(points[_triangles(order, mode)], float)

    def _accessor(self, index: int, kind: str, width: int) -> Any:
        accessor = self._item("accessors", index)
        count, number = accessor["count"], accessor["componentType"]
        if accessor["type"] != kind or not 0 <= count <= 3 * MAX_TRIANGLES:
            raise InputError(f"accessors[{index}] must be up to {3 * MAX_TRIANGLES:,} of {kind}")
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
        start = view.get("byteOffset", 0)
        data = memoryview(self._buffer(view["buffer"]))[start : start + view["byteLength"]]
        offset, row = source.get("byteOffset", 0), width * kind.itemsize
        stride = view.get("byteStride") or row
        if min(start, offset, stride - row) < 0 or offset + (count - 1) * stride + row > len(data):
            raise InputError(f"bufferViews[{source['bufferView']}] is too short for its contents")
        return np.ndarray((count, width), kind, data, offset, (stride, kind.itemsize))

    def _buffer(self, index: int) -> bytes:
        uri = self._item("buffers", index).get("uri")
        if index not in self._buffers:
            if uri is None:
                self._buffers[index] = self._attached
            elif uri.startswith("data:"):
                self._buffers[index] = base64.b64decode(uri.partition(",")[2])
            else:
                self._buffers[index] = self._folder[uri.replace("\\", "/")]
        return self._buffers[index]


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
    return np.column_stack([first, order[1:-1], order[2:]])
