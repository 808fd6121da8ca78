"""A glTF file's materials and textures, and where a primitive's vertices lie on those."""

from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import numpy as np

from hairpin.content.formats.model.gltf_document import Document, extension
from hairpin.content.model import AlphaMode, Material, Rows, Texture, Wrap
from hairpin.core.math import portable
from hairpin.util.errors import InputError, brief

WRAPS: dict[int, Wrap] = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
NEAREST = 9728
GREY = Material(colour=(0.612, 0.612, 0.612, 1.0), roughness=0.7)  # for a mesh with no material
_ALPHA_MODES: dict[str, AlphaMode] = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}
_GLASS_OPACITY = 0.3  # nothing is refracted, so clear glass is blended, and must still be seen
BRIGHTEST = 1e3  # of an emissive colour


class Materials:
    """With `names_only`, no texture is opened."""

    def __init__(self, document: Document, names_only: bool) -> None:
        self._document, self._names_only = document, names_only
        self._materials: dict[int, Material] = {}
        self._textures: dict[int, Texture] = {}
        self._images: dict[int, Texture] = {}

    def material(self, index: int) -> Material:
        given = self._document.item("materials", index)
        if index not in self._materials:
            named = Material(str(given.get("name", "")))
            self._materials[index] = named if self._names_only else self._read(named, given)
        return self._materials[index]

    def texture_uses(self, index: int) -> tuple[Any, Any]:
        """How a material uses its colour texture and its emissive one: None for one it lacks."""
        given = self._document.item("materials", index)
        return _finish(given).get("baseColorTexture"), given.get("emissiveTexture")

    def _read(self, named: Material, given: Any) -> Material:
        finish = _finish(given)
        colour = _numbers(finish.get("baseColorFactor", (1, 1, 1, 1)))
        colour = (*colour, 1.0)[:4]  # some exporters leave out the opacity
        strength = extension(given, "KHR_materials_emissive_strength").get("emissiveStrength", 1)
        emissive = np.multiply(given.get("emissiveFactor", (0, 0, 0)), strength)
        if len(colour) != 4 or emissive.shape != (3,):
            raise InputError(f"the material {brief(named.name)} has a colour of the wrong length")
        mode = _ALPHA_MODES.get(given.get("alphaMode"), "opaque")
        clearness, cutoff, roughness, metallic = _numbers(
            [
                extension(given, "KHR_materials_transmission").get("transmissionFactor", 0),
                given.get("alphaCutoff", 0.5),
                finish.get("roughnessFactor", 1),
                finish.get("metallicFactor", 1),
            ]
        )
        if clearness and mode == "opaque":
            mode, colour = "blend", (*colour[:3], 1 - (1 - _GLASS_OPACITY) * clearness)
        if "metallicRoughnessTexture" in finish:  # it is not read, and the factors only scale it
            roughness, metallic = 0.7 * roughness, 0.0
        return replace(
            named,
            colour=colour,
            texture=self._texture(finish.get("baseColorTexture")),
            alpha_mode=mode,
            alpha_cutoff=cutoff,
            emissive=_numbers(emissive, BRIGHTEST),
            emissive_texture=self._texture(given.get("emissiveTexture")),
            roughness=roughness,
            metallic=metallic,
            double_sided=bool(given.get("doubleSided")),
            unlit="KHR_materials_unlit" in (given.get("extensions") or ()),
        )

    def _texture(self, use: Any) -> Texture | None:
        if not use:
            return None
        given = self._document.item("textures", use["index"])
        if use["index"] not in self._textures:
            source = extension(given, "EXT_texture_webp").get("source", given.get("source"))
            if source is None and extension(given, "KHR_texture_basisu", "EXT_texture_avif"):
                raise InputError("its textures are KTX2 or AVIF: export PNG, JPEG or WebP")
            if source is None:
                return None
            known = "sampler" in given
            sampler: Any = self._document.item("samplers", given["sampler"]) if known else {}
            wraps: list[Wrap] = [WRAPS.get(sampler.get(f"wrap{way}"), "repeat") for way in "ST"]
            self._textures[use["index"]] = replace(
                self._image(source),
                wrap=(wraps[0], wraps[1]),
                pixelated=sampler.get("magFilter") == NEAREST,
            )
        return self._textures[use["index"]]

    def _image(self, index: int) -> Texture:
        document = self._document
        image = document.item("images", index)
        if index not in self._images:
            name, uri = str(image.get("name") or f"images[{index}]"), image.get("uri")
            if uri is None:
                data = bytes(document.view(image["bufferView"]))
            else:
                name, data = name if uri.startswith("data:") else unquote(uri), document.open(uri)
            self._images[index] = document.source.texture(name, data)
        return self._images[index]


def uv_attribute(use: Any) -> str:
    """The name of the attribute that places a texture."""
    moved = extension(use, "KHR_texture_transform")
    return f"TEXCOORD_{moved.get('texCoord', use.get('texCoord', 0))}"


def transformed_uvs(uvs: Rows, use: Any) -> Rows:
    """Scaled, turned and then moved, as KHR_texture_transform asks."""
    moved = extension(use, "KHR_texture_transform")
    if not moved:
        return uvs
    angle = float(moved.get("rotation", 0))
    sin, cos = portable.sin(angle), portable.cos(angle)
    scaled = uvs * np.array(moved.get("scale", (1, 1)), float).reshape(2)
    turned = portable.matmul(scaled, [(cos, -sin), (sin, cos)])
    placed = turned + np.array(moved.get("offset", (0, 0)), float).reshape(2)
    return np.nan_to_num(np.asarray(placed, np.float32))


def _finish(material: Any) -> Any:
    """Its metal and roughness settings. Older exporters give specular and gloss instead."""
    old = extension(material, "KHR_materials_pbrSpecularGlossiness")
    if not old or "pbrMetallicRoughness" in material:
        return material.get("pbrMetallicRoughness", {})
    return {
        "baseColorFactor": old.get("diffuseFactor", (1, 1, 1, 1)),
        "baseColorTexture": old.get("diffuseTexture"),
        "roughnessFactor": 1 - old.get("glossinessFactor", 1),
        "metallicFactor": 0,
    }


def _numbers(values: Any, most: float = 1.0) -> tuple[float, ...]:
    return tuple(map(float, np.nan_to_num(np.array(values, float)).clip(0, most)))
