"""A baked track as glTF: a mesh for each surface, one for the barriers, and the props.

glTF has Y up, so hairpin's (x, y, z) is written as (x, z, −y). Its vertices have only seven digits,
so they are measured from the middle of the track, and the root node says where that is.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from hairpin.content.axes import Axes
from hairpin.content.export import colours
from hairpin.content.ground import Ground
from hairpin.content.level import Barrier, Level, Prop
from hairpin.util.arrays import Floats, Ints

FORMAT = 1
_Y_UP = Axes("gltf")
_LONGEST_MITRE = 2.0  # times the thickness, at a barrier's sharp corner


class _Part(NamedTuple):
    name: str
    colour: colours.Colour
    vertices: Floats
    triangles: Ints
    normals: Floats | None = None  # without them, viewers shade each face flat


def write_glb(track: Level) -> bytes:
    return bytes(_scene(track).export(file_type="glb"))


def write_gltf(track: Level) -> bytes:
    """The text form, with its arrays inside it, so that it is one file."""
    files = _scene(track).export(file_type="gltf", merge_buffers=True, embed_buffers=True)
    return bytes(files["model.gltf"])


def _scene(track: Level) -> Any:
    import trimesh

    vertices = track.ground.vertices
    middle = np.round((vertices.min(axis=0) + vertices.max(axis=0)) / 2)
    scene = trimesh.Scene(metadata={"format": FORMAT, "name": track.name})
    scene.graph.update("track", translation=_Y_UP.position(middle))
    for group, parts in (("ground", _surfaces(track.ground)), ("solid", _solids(track))):
        for part in parts:
            name = f"{group}.{part.name}"
            scene.add_geometry(_mesh(part, middle), name, name, parent_node_name="track")
    return scene


def _mesh(part: _Part, origin: Floats) -> Any:
    import trimesh

    visual: Any = trimesh.visual  # it has no annotations
    linear = (np.array(part.colour) / 255) ** 2.2  # glTF's colours are not sRGB
    material = visual.material.PBRMaterial(
        name=part.name, baseColorFactor=[*linear, 1.0], metallicFactor=0.0, roughnessFactor=0.9
    )
    return trimesh.Trimesh(
        _Y_UP.vector(part.vertices - origin),
        part.triangles,
        vertex_normals=None if part.normals is None else _Y_UP.direction(part.normals),
        visual=visual.TextureVisuals(material=material),
        process=False,
    )


def _surfaces(ground: Ground) -> Iterator[_Part]:
    vertices, triangles, painted = ground.vertices, ground.triangles, ground.triangle_surfaces
    a, b, c = vertices[triangles.T]
    faces = np.cross(b - a, c - a)
    downward = faces[:, 2] < 0
    triangles[downward], faces[downward] = triangles[downward, ::-1], -faces[downward]
    normals = np.zeros_like(vertices)
    np.add.at(normals, triangles, faces[:, None])
    for number, surface in enumerate(ground.surfaces):
        used, renumbered = np.unique(triangles[painted == number], return_inverse=True)
        if len(used):
            unit = normals[used] / np.linalg.norm(normals[used], axis=1, keepdims=True)
            colour = colours.surface_colour(surface)
            yield _Part(surface.name, colour, vertices[used], renumbered.reshape(-1, 3), unit)


def _solids(track: Level) -> Iterator[_Part]:
    groups = [("barrier", colours.BARRIER, [_wall(barrier) for barrier in track.barriers])]
    for kind, colour in colours.PROPS.items():
        groups.append((kind, colour, [_prop(prop) for prop in track.props if prop.kind == kind]))
    for name, colour, shapes in groups:
        if shapes:
            corners = np.concatenate(shapes).reshape(-1, 3)
            vertices, triangles = np.unique(corners, axis=0, return_inverse=True)
            yield _Part(name, colour, vertices, triangles.reshape(-1, 3))


def _wall(barrier: Barrier) -> Floats:
    """The corners of a barrier's triangles: a rectangle, swept along its foot."""
    foot = barrier.points
    steps = np.diff(foot[:, :2], axis=0)
    left = steps[:, ::-1] * (-1, 1) / np.linalg.norm(steps, axis=1, keepdims=True)
    first, last = (left[-1], left[0]) if (foot[0] == foot[-1]).all() else (left[0], left[-1])
    mean = (np.vstack([first, left]) + np.vstack([left, last])) / 2
    mitre = mean / np.maximum((mean**2).sum(axis=1, keepdims=True), _LONGEST_MITRE**-2)
    aside = np.pad(mitre, ((0, 0), (0, 1))) * barrier.thickness / 2
    top = foot + np.array([0, 0, barrier.height])
    return _tube(np.stack([foot + aside, top + aside, top - aside, foot - aside], axis=1))


def _tube(rings: Floats) -> Floats:
    """Triangles that join each ring of four corners to the next, and close both ends."""
    turned = np.roll(rings, -1, axis=1)
    sides = np.stack([rings[:-1], turned[:-1], turned[1:], rings[1:]], axis=2).reshape(-1, 4, 3)
    quads = np.concatenate([sides, [rings[0, ::-1], rings[-1]]])
    return quads[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3, 3)


def _prop(prop: Prop) -> Floats:
    import trimesh

    if prop.kind == "cone":
        corners = trimesh.creation.cone(0.5, 1.0, sections=12).triangles
    else:
        corners = trimesh.creation.box(bounds=[(-0.5, -0.5, 0), (0.5, 0.5, 1)]).triangles
    cos, sin = np.cos(prop.heading), np.sin(prop.heading)
    turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    placed: Floats = (corners * prop.size) @ turn + prop.position
    return placed
