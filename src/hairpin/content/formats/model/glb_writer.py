"""`write_glb`: a `Model` as one glTF 2.0 file, with its textures inside and no compression."""

import json
import struct
from collections import defaultdict
from typing import Any

import numpy as np

from hairpin.content.axes import Axes
from hairpin.content.formats.model.gltf_document import COMPONENTS, WIDTHS
from hairpin.content.formats.model.gltf_file import PARENTS
from hairpin.content.formats.model.gltf_materials import NEAREST, WRAPS
from hairpin.content.model import Marker, Material, Model, Part, Primitive, Texture, transformed
from hairpin.util.arrays import Floats

_LINEAR, _MIPMAPS, _LINE_STRIP = 9729, 9987, 3
_COMPONENT_NUMBERS = {kind: number for number, kind in COMPONENTS.items()}
_TYPES = {width: name for name, width in WIDTHS.items()}
_WRAP_NUMBERS = {name: number for number, name in WRAPS.items()}


def write_glb(model: Model) -> bytes:
    """`read_glb` gives it back, to the seven digits that glTF's vertices have."""
    model, file = model.converted(Axes("gltf")), _File()
    for part in model.parts:
        file.add_part(part)
    for name, rows in model.curves.items():
        file.add_curve(name, rows)
    for marker in model.markers:
        file.add_node(marker, marker.transform)
    return file.finish()


class _File:
    def __init__(self) -> None:
        self._lists: dict[str, list[Any]] = defaultdict(list)
        self._data = bytearray()
        self._written: dict[object, int] = {}  # the index of each thing that may be shared
        self._extensions: set[str] = set()

    def add_part(self, part: Part) -> None:
        primitive = part.primitive
        # Vertices with more digits than glTF's are measured from their middle, to lose fewer.
        middle = primitive.bounds.mean(axis=0) * (primitive.positions.itemsize > 4)
        if primitive not in self._written:
            self._written[primitive] = self._mesh(primitive, middle)
        matrix = part.transform.copy()
        matrix[:3, 3] = transformed(middle, part.transform)
        self.add_node(part, matrix, mesh=self._written[primitive])

    def add_curve(self, name: str, rows: Floats) -> None:
        attributes = {"POSITION": self._accessor(rows - rows[0], "<f4")}
        mesh = self._add("meshes", primitives=[{"attributes": attributes, "mode": _LINE_STRIP}])
        self._add("nodes", name=name, mesh=mesh, translation=rows[0].tolist())

    def add_node(self, thing: Part | Marker, matrix: Floats, **fields: Any) -> None:
        if thing.extras:
            fields["extras"] = dict(thing.extras)
        if thing.parents:
            fields["extensions"] = self._using({PARENTS: {"names": thing.parents}})
        self._add("nodes", name=thing.name, matrix=matrix.T.ravel().tolist(), **fields)

    def finish(self) -> bytes:
        header: dict[str, Any] = {"asset": {"version": "2.0", "generator": "hairpin"}, "scene": 0}
        self._add("scenes", nodes=list(range(len(self._lists["nodes"]))))
        if self._data:
            self._add("buffers", byteLength=len(self._data))
        self._lists["extensionsUsed"] = sorted(self._extensions)
        self._lists["extensionsRequired"] = sorted(self._extensions & {"EXT_texture_webp"})
        header |= {kind: items for kind, items in self._lists.items() if items}
        text = json.dumps(header, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        if self._data:
            chunks += struct.pack("<I4s", len(self._data), b"BIN") + self._data
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks

    def _mesh(self, primitive: Primitive, middle: Floats) -> int:
        arrays = {
            "POSITION": primitive.positions - middle,
            "NORMAL": primitive.normals,
            "TEXCOORD_0": primitive.emissive_uvs if primitive.uvs is None else primitive.uvs,
            "TEXCOORD_1": primitive.emissive_uvs,
            "COLOR_0": primitive.colours,
        }
        kind = "<u2" if len(primitive.positions) < 0xFFFF else "<u4"
        faces = {
            "attributes": {
                name: self._accessor(rows, "<f4")
                for name, rows in arrays.items()
                if rows is not None
            },
            "indices": self._accessor(primitive.triangles.reshape(-1, 1), kind),
            "material": self._material(primitive.material),
        }
        return self._add("meshes", primitives=[faces])

    def _material(self, material: Material) -> int:
        if material in self._written:
            return self._written[material]
        finish: dict[str, Any] = {
            "baseColorFactor": material.colour,
            "metallicFactor": material.metallic,
            "roughnessFactor": material.roughness,
        }
        strength = max(1.0, *material.emissive)
        fields: dict[str, Any] = {
            "name": material.name,
            "pbrMetallicRoughness": finish,
            "alphaMode": material.alpha_mode.upper(),
            "doubleSided": material.double_sided,
            "emissiveFactor": [value / strength for value in material.emissive],
        }
        extensions: dict[str, Any] = {"KHR_materials_unlit": {}} if material.unlit else {}
        if strength > 1:
            extensions["KHR_materials_emissive_strength"] = {"emissiveStrength": strength}
        if extensions:
            fields["extensions"] = self._using(extensions)
        if material.alpha_mode == "mask":
            fields["alphaCutoff"] = material.alpha_cutoff
        if material.texture:
            finish["baseColorTexture"] = {"index": self._texture(material.texture)}
        if glow := material.emissive_texture:
            fields["emissiveTexture"] = {"index": self._texture(glow), "texCoord": 1}
        return self._written.setdefault(material, self._add("materials", **fields))

    def _texture(self, texture: Texture) -> int:
        if texture in self._written:
            return self._written[texture]
        if texture.data not in self._written:
            self._written[texture.data] = self._add(
                "images",
                name=texture.name.replace("\\", "/").rpartition("/")[2],  # no folder's name is told
                mimeType=texture.media_type,
                bufferView=self._view(texture.data),
            )
        fields: dict[str, Any] = {"source": self._written[texture.data]}
        if texture.media_type == "image/webp":
            fields = {"extensions": self._using({"EXT_texture_webp": fields})}
        sampler = self._add(
            "samplers",
            wrapS=_WRAP_NUMBERS[texture.wrap[0]],
            wrapT=_WRAP_NUMBERS[texture.wrap[1]],
            magFilter=NEAREST if texture.pixelated else _LINEAR,
            minFilter=_MIPMAPS,
        )
        return self._written.setdefault(texture, self._add("textures", sampler=sampler, **fields))

    def _accessor(self, values: Any, kind: str) -> int:
        rows = np.ascontiguousarray(values, kind)
        return self._add(
            "accessors",
            bufferView=self._view(rows.tobytes()),
            componentType=_COMPONENT_NUMBERS[kind],
            count=len(rows),
            type=_TYPES[rows.shape[1]],
            min=rows.min(axis=0).tolist(),
            max=rows.max(axis=0).tolist(),
        )

    def _view(self, data: bytes) -> int:
        start = len(self._data)
        self._data += data + bytes(-len(data) % 4)
        return self._add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data))

    def _using(self, extensions: dict[str, Any]) -> dict[str, Any]:
        self._extensions.update(extensions)
        return extensions

    def _add(self, kind: str, /, **fields: Any) -> int:
        self._lists[kind].append(fields)
        return len(self._lists[kind]) - 1
