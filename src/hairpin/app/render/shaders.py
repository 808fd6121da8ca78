"""Compiles shaders, which may `#include "name"` any file of `glsl/`."""

import re
from functools import cache
from importlib.resources import files

import moderngl

SCENE_BLOCK = 0  # the binding of the uniforms that every shader shares
SHADOW_UNIT, NOISE_UNIT, SIGNS_UNIT = 5, 6, 7  # texture units; the lower ones are free for layers
_UNITS = {"shadow_map": SHADOW_UNIT, "noise_map": NOISE_UNIT, "signs": SIGNS_UNIT}
_INCLUDE = re.compile(r'^\s*#include "(\w+)"\s*$', re.MULTILINE)


def load(ctx: moderngl.Context, vertex: str, fragment: str) -> moderngl.Program:
    """Compile `glsl/VERTEX.vert` and `glsl/FRAGMENT.frag`, and bind the shared uniforms."""
    made = ctx.program(_complete(f"{vertex}.vert"), _complete(f"{fragment}.frag"))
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

    return "#version 330 core\n" + _INCLUDE.sub(paste, _read(name))


@cache
def _read(name: str) -> str:
    return (files("hairpin.app.render") / "glsl" / name).read_text("utf-8")
