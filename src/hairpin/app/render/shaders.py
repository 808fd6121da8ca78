"""Compiles shaders, which may `#include "name"` any file of `glsl/`."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import moderngl

SCENE_BLOCK = 0  # the binding of the uniforms that every shader shares
# Texture units. The lower ones are free for layers.
SHADOW_UNIT, NOISE_UNIT, SIGNS_UNIT, LAMP_UNIT = 5, 6, 7, 8
_UNITS = {
    "shadow_map": SHADOW_UNIT,
    "noise_map": NOISE_UNIT,
    "signs": SIGNS_UNIT,
    "lamp_map": LAMP_UNIT,
}
_INCLUDE = re.compile(r'^\s*#include "(\w+)"\s*$', re.MULTILINE)


def load(
    ctx: moderngl.Context, vertex: str, fragment: str, defines: Sequence[str] = ()
) -> moderngl.Program:
    """Compile `glsl/VERTEX.vert` and `glsl/FRAGMENT.frag`, and bind the shared uniforms.

    Each of `defines` is what would follow `#define`.
    """
    head = "#version 330 core\n" + "".join(f"#define {line}\n" for line in defines)
    made = ctx.program(head + _complete(f"{vertex}.vert"), head + _complete(f"{fragment}.frag"))
    for name in made:
        member = made[name]
        if name == "Scene" and isinstance(member, moderngl.UniformBlock):
            member.binding = SCENE_BLOCK
        elif name in _UNITS:
            made[name] = _UNITS[name]
    return made


def _complete(name: str) -> str:
    included: set[str] = set()

    def paste(match: re.Match[str]) -> str:
        if match[1] in included:
            return ""
        included.add(match[1])
        return _INCLUDE.sub(paste, _read(f"{match[1]}.glsl"))

    return _INCLUDE.sub(paste, _read(name))


@cache
def _read(name: str) -> str:
    return (files("hairpin.app.render") / "glsl" / name).read_text("utf-8")
