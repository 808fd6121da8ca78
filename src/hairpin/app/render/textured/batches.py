"""A model's parts, joined into as few draw calls as their textures and blending allow."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hairpin.content.cars.car_model import is_brake_lamp, is_paint
from hairpin.content.model import AlphaMode, Model, Part, Primitive, Texture
from hairpin.content.scenery.mesh import unit
from hairpin.util.arrays import Floats, Records

ATTRIBUTES = {
    "corner": "3f4",
    "uvs": "4f4",  # on the colour texture, and on the emissive one
    "normal_gloss": "4f2",  # a normal of zero asks for the face's own
    "colour": "4f2",
    "emissive": "4f2",  # the last is 1 for a material that is not lit
    "paint_lamp": "2f2",
}
_VERTEX = np.dtype([(name, form[1:], int(form[0])) for name, form in ATTRIBUTES.items()])


class DrawState(NamedTuple):
    """What can't change within one draw call. The rest of a material is in its vertices."""

    texture: Texture | None
    emissive_texture: Texture | None
    alpha_mode: AlphaMode
    alpha_cutoff: float
    double_sided: bool
    casts_shadow: bool


class Batch(NamedTuple):
    state: DrawState
    vertices: Records
    triangles: NDArray[np.uint32]


def batches_of(model: Model, origin: Floats, is_car: bool) -> Iterator[Batch]:
    """Vertices are measured from `origin`. An instance's colour tints all but a car's trim."""
    groups: dict[DrawState, dict[Primitive, list[Part]]] = defaultdict(lambda: defaultdict(list))
    for part in model.parts:
        groups[_state(part.primitive)][part.primitive].append(part)
    for state, primitives in groups.items():
        vertices, triangles, count = [], [], 0
        for primitive, parts in primitives.items():
            rows, faces = _copies(primitive, parts, origin, is_car)
            vertices.append(rows)
            triangles.append((faces + count).astype(np.uint32))
            count += len(rows)
        yield Batch(state, np.concatenate(vertices), np.concatenate(triangles))


def _state(primitive: Primitive) -> DrawState:
    material = primitive.material
    return DrawState(
        None if primitive.uvs is None else material.texture,
        None if primitive.emissive_uvs is None else material.emissive_texture,
        material.alpha_mode,
        material.alpha_cutoff if material.alpha_mode == "mask" else 0.0,
        # A mesh with no normals comes from a script, and is as likely to be wound either way.
        material.double_sided or primitive.normals is None,
        not material.unlit,  # or a painted sky would put the whole level in shade
    )


def _copies(
    primitive: Primitive, parts: list[Part], origin: Floats, is_car: bool
) -> tuple[Records, Any]:
    """The vertices and the triangles of a primitive, at each of its places."""
    material, count = primitive.material, len(primitive.positions)
    matrices = np.array([part.transform for part in parts])
    axes = matrices[:, :3, :3].transpose(0, 2, 1)
    # Normals are turned by the cofactors, which need no inverse of a flattened part.
    cofactors = np.cross(np.roll(axes, -1, axis=1), np.roll(axes, -2, axis=1))
    mirrored = ((cofactors[:, 0] * axes[:, 0]).sum(axis=1) < 0)[:, None, None]

    rows = np.zeros((len(parts), count), _VERTEX)
    rows["corner"] = primitive.positions @ axes + (matrices[:, None, :3, 3] - origin)
    if primitive.normals is not None:
        normals = primitive.normals @ np.where(mirrored, -cofactors, cofactors)
        rows["normal_gloss"][..., :3] = unit(np.asarray(normals, float))
    rows["normal_gloss"][..., 3] = 1 - material.roughness
    for first, uvs in ((0, primitive.uvs), (2, primitive.emissive_uvs)):
        rows["uvs"][..., first : first + 2] = 0 if uvs is None else uvs
    own = 1 if primitive.colours is None else primitive.colours.clip(0, 1)
    rows["colour"] = np.multiply(own, material.colour)
    rows["emissive"] = (*material.emissive, material.unlit)
    rows["paint_lamp"] = (is_paint(material), is_brake_lamp(material)) if is_car else (1, 0)

    faces = np.where(mirrored, primitive.triangles[:, ::-1], primitive.triangles)
    return rows.ravel(), (faces + count * np.arange(len(parts))[:, None, None]).reshape(-1, 3)
