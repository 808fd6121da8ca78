"""`Document`: a glTF file's JSON, and the arrays that its accessors describe."""

import base64
import json
import struct
from typing import Any
from urllib.parse import unquote

import numpy as np

from hairpin.content.formats.model.source import Source
from hairpin.util.arrays import Ints
from hairpin.util.errors import InputError, brief

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
_DRACO = "KHR_draco_mesh_compression"
_MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")


class Document:
    def __init__(self, data: bytes, source: Source) -> None:
        self.source = source
        text, self._attached = _split(data)
        self.header = json.loads(text)
        if not str(version := self.header["asset"]["version"]).startswith("2."):
            raise InputError(f"it is glTF {brief(version)}, and only 2.0 is read")
        self._buffers: dict[int, bytes] = {}
        self._views: dict[int, memoryview] = {}
        self._accessors: dict[int, Any] = {}
        self._most_rows = 3 * source.limits.triangles
        # A small file can describe any number of large arrays, by sparse or shared accessors.
        self._values_left = 16 * self._most_rows

    def item(self, kind: str, index: object) -> Any:
        items = self.header.get(kind, ())
        if not isinstance(index, int) or not 0 <= index < len(items):
            raise InputError(f"it names {kind}[{brief(index)}], but has {len(items)} of them")
        return items[index]

    def accessor(self, index: int, *kinds: str) -> Any:
        """Its rows. Normalised integers become floats from -1 or 0 to 1."""
        accessor = self._described(index, *kinds)
        if index not in self._accessors:
            self._accessors[index] = self._normalised(accessor, self._stored(accessor))
        return self._accessors[index]

    def decompress(self, primitive: Any) -> None:
        """Fill in a primitive's accessors, if it has nothing but Draco's form of them."""
        packed, attributes = extension(primitive, _DRACO), primitive["attributes"]
        if not packed or "bufferView" in self._described(attributes["POSITION"], "VEC3"):
            return
        if attributes["POSITION"] in self._accessors:
            return
        self._allow_compression()
        import DracoPy

        data = bytes(self.view(packed["bufferView"]))
        try:
            mesh = DracoPy.decode(data)
            arrays = {
                attributes[name]: mesh.get_attribute_by_unique_id(number)["data"]
                for name, number in packed["attributes"].items()
            }
            if "indices" in primitive:
                arrays[primitive["indices"]] = mesh.faces
        except Exception:  # its errors have no common class
            raise InputError(f"bufferViews[{packed['bufferView']}] is not whole Draco") from None
        for index, values in arrays.items():
            accessor = self._described(index, *WIDTHS)
            self._count_values(np.size(values))
            rows = np.asarray(values, COMPONENTS[accessor["componentType"]])
            rows = rows.reshape(-1, WIDTHS[accessor["type"]])
            self._accessors[index] = self._normalised(accessor, rows)

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        if index not in self._views:
            packed = extension(view, *_MESHOPT)
            if packed and "uri" not in self.item("buffers", view["buffer"]):
                self._views[index] = self._unpacked(index, packed)
            else:
                self._views[index] = self._slice(view)
        return self._views[index]

    def open(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        # Some exporters don't encode a name, and it may hold a percent sign of its own.
        plain = "%" in uri and not self.source.has(unquote(uri)) and self.source.has(uri)
        return self.source.read(uri if plain else unquote(uri))

    def _allow_compression(self) -> None:
        if self.source.is_stored:
            raise InputError("a stored model is never compressed")

    def _described(self, index: int, *kinds: str) -> Any:
        accessor = self.item("accessors", index)
        if accessor["type"] not in kinds or not 0 <= accessor["count"] <= self._most_rows:
            raise InputError(f"accessors[{index}] must be up to {self._most_rows:,} of {kinds[0]}")
        return accessor

    def _stored(self, accessor: Any) -> Any:
        count, number = accessor["count"], accessor["componentType"]
        width = WIDTHS[accessor["type"]]
        if "bufferView" in accessor:
            rows = self._rows(accessor, number, count, width)
        else:
            rows = np.broadcast_to(np.zeros(width, COMPONENTS[number]), (count, width))
        if sparse := accessor.get("sparse"):
            places, changed = sparse["indices"], sparse["count"]
            self._count_values(rows.size + abs(changed))
            where = self._rows(places, places["componentType"], changed, 1).ravel().astype(int)
            check_indices(where, count)
            rows = rows.copy()
            rows[where] = self._rows(sparse["values"], number, changed, width)
        return rows

    def _normalised(self, accessor: Any, rows: Any) -> Any:
        if not accessor.get("normalized"):
            return rows
        self._count_values(rows.size)
        return np.maximum(rows / np.iinfo(rows.dtype).max, -1)

    def _count_values(self, count: int) -> None:
        self._values_left -= count
        if self._values_left < 0:
            raise InputError("it has too many sparse or compressed values: export plain ones")

    def _rows(self, owner: Any, number: int, count: int, width: int) -> Any:
        view, kind = self.item("bufferViews", owner["bufferView"]), np.dtype(COMPONENTS[number])
        data, offset = self.view(owner["bufferView"]), owner.get("byteOffset", 0)
        row = width * kind.itemsize
        stride = view.get("byteStride") or row
        if min(offset, stride - row) < 0 or offset + (count - 1) * stride + row > len(data):
            raise InputError(f"bufferViews[{owner['bufferView']}] is too short for its contents")
        return np.ndarray((count, width), kind, data, offset, (stride, kind.itemsize))

    def _slice(self, view: Any) -> memoryview:
        number, start = view["buffer"], view.get("byteOffset", 0)
        uri = self.item("buffers", number).get("uri")
        if start < 0:
            raise ValueError("a byteOffset is negative")
        if number not in self._buffers:
            self._buffers[number] = self._attached if uri is None else self.open(uri)
        return memoryview(self._buffers[number])[start : start + view["byteLength"]]

    def _unpacked(self, index: int, packed: Any) -> memoryview:
        self._allow_compression()
        import meshopt

        count, stride, kind = packed["count"], packed["byteStride"], packed.get("filter", "NONE")
        self.source.count_bytes(abs(count * stride))
        data = bytes(self._slice(packed))
        try:
            rows = meshopt.decode_gltf_buffer(data, count, stride, packed["mode"], kind)
        except (ValueError, RuntimeError, TypeError):
            raise InputError(f"bufferViews[{index}] is not whole meshopt data") from None
        return memoryview(rows.tobytes())


def extension(owner: Any, *names: str) -> Any:
    """The settings of the first of these extensions that an object has, or else none."""
    found = owner.get("extensions") or {}
    return next((found[name] for name in names if name in found), {})


def check_indices(indices: Ints, count: int) -> None:
    for index in indices[(indices < 0) | (indices >= count)][:1]:
        raise InputError(f"a mesh names vertex {index}, but has only {count:,}")


def _split(data: bytes) -> tuple[bytes, bytes]:
    """A file's JSON, and the buffer that follows it in a .glb."""
    if not data:
        raise InputError("the file is empty")
    if data.startswith(b"version https://git-lfs"):
        raise InputError("it is only a Git LFS pointer: run `git lfs pull`")
    if not data.startswith(b"glTF"):
        return data, b""
    if len(data) < 20 or len(data) < struct.unpack_from("<I", data, 8)[0]:
        raise InputError(f"the file is cut short, at {len(data):,} bytes")
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    return data[20:end].rstrip(b"\0"), data[end + 8 :]
