"""The materials that an OBJ file keeps in .mtl files beside it."""

import logging
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PureWindowsPath

import numpy as np

from hairpin.content.formats.model.gltf_materials import BRIGHTEST, GREY
from hairpin.content.formats.model.source import Source
from hairpin.content.model import Material, Texture
from hairpin.core.math import portable
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import decode_text

PLAIN = replace(GREY, double_sided=True)  # OBJ has no rule for which side is the front
_MOST_FILES = 100
_NAMED = ("usemtl", "newmtl", "mtllib", "map_")  # "Material #25" is a name, and not a comment
# Such as "-s 1 1 1" and "-clamp on", before a texture's name.
_OPTIONS = re.compile(r"(?:-(?:imfchan|type) \S+ |-[a-z]+ (?:(?:on|off|[-+.\d]+) ){1,3})*")

_log = logging.getLogger("hairpin")


class MtlFiles:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._files: set[str] = set()
        self._given: dict[str, dict[str, list[str]]] = {}
        self._linear: set[str] = set()  # Blender writes linear colours, and the rest write sRGB
        self._materials: dict[str, Material] = {}
        self._textures: dict[str, Texture] = {}

    def add(self, words: list[str]) -> None:
        """Read the file that a `mtllib` line names, whose name may hold spaces, or its several."""
        several = all(word.lower().endswith(".mtl") for word in words)
        for name in words if several else [" ".join(words)]:
            if name not in self._files and len(self._files) < _MOST_FILES:
                self._files.add(name)
                self._read(self._found(name))

    def material(self, name: str) -> Material:
        """Only now are its textures opened, since a file often lists many that nothing uses."""
        if name not in self._materials:
            self._materials[name] = self._made(name, self._given.get(name, {}))
        return self._materials[name]

    def _read(self, file: str) -> None:
        if not self._source.has(file):  # an OBJ is often passed on alone, and still has its shape
            _log.warning("hairpin: %s is not in the model's folder, so it is grey", brief(file))
            return
        text = decode_text(self._source.read(file), file).replace("\r\n", "\n").replace("\r", "\n")
        given: dict[str, list[str]] = {}
        for _, keyword, words in statements(text):
            if keyword == "newmtl":
                given = self._given[" ".join(words)] = {}
                if text.startswith("# Blender"):
                    self._linear.add(" ".join(words))
            else:
                given[keyword] = words
        if not self._given:
            _log.warning("hairpin: %s has no materials, so the model is grey", brief(file))

    def _made(self, name: str, given: dict[str, list[str]]) -> Material:
        def colour(keyword: str, texture: Texture | None, usual: tuple[float, ...]) -> list[float]:
            if texture:  # exporters write grey or black beside one, and don't mean it as a factor
                return [1.0, 1.0, 1.0]
            if keyword not in given:
                return list(usual[:3])
            values = np.clip(numbers_in((given[keyword] * 3)[:3], 3), 0, BRIGHTEST)  # one is a grey
            linear = np.where(values > 0, portable.power(values.clip(1e-9), 2.2), 0)
            return list((values if name in self._linear else linear).tolist())

        def number(keyword: str, usual: float, most: float = 1.0) -> float:
            return (
                min(max(numbers_in(given[keyword], 1)[0], 0), most) if keyword in given else usual
            )

        texture, emissive = self._texture(given.get("map_kd")), self._texture(given.get("map_ke"))
        # Exporters disagree on which way "Tr" runs, and none means an object to be invisible.
        opacity = number("d", 1 - number("tr", 0)) or 1.0
        return replace(
            PLAIN,
            name=name,
            colour=(*(min(one, 1.0) for one in colour("kd", texture, PLAIN.colour)), opacity),
            texture=texture,
            alpha_mode="blend" if opacity < 1 else "mask" if "map_d" in given else "opaque",
            emissive=tuple(min(one, BRIGHTEST) for one in colour("ke", emissive, PLAIN.emissive)),
            emissive_texture=emissive,
            roughness=1 - math.sqrt(number("ns", 90, 1000) / 1000),
        )

    def _texture(self, words: list[str] | None) -> Texture | None:
        name = self._found(_OPTIONS.sub("", " ".join(words or ()), count=1))
        if name in ("", "."):  # Blender writes a dot for a picture that was never saved
            return None
        if name not in self._textures:
            try:
                self._textures[name] = self._source.texture(name, self._source.read(name))
            except InputError as error:
                raise InputError(f"in its .mtl file: {error}") from None
        return self._textures[name]

    def _found(self, name: str) -> str:
        """A path is often from the artist's own disk, and the file lies beside the model now."""
        beside = PureWindowsPath(name).name
        return beside if not self._source.has(name) and self._source.has(beside) else name


def statements(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """The line number, keyword and other words of each statement in an OBJ or an .mtl file."""
    words: list[str] = []
    for number, whole in enumerate(text.split("\n"), 1):
        line = (whole if whole.lstrip().startswith(_NAMED) else whole.partition("#")[0]).rstrip()
        words += line.removesuffix("\\").split()
        if words and not line.endswith("\\"):
            yield number, words[0].lower(), words[1:]
            words = []


def numbers_in(words: list[str], count: int) -> list[float]:
    """The first few, with 0 for any that is missing or unreadable. They only affect its looks."""
    numbers = [0.0] * count
    for n, word in enumerate(words[:count]):
        try:
            number = float(word.replace(",", "."))
        except ValueError:
            continue
        numbers[n] = number if math.isfinite(number) else 0.0
    return numbers
