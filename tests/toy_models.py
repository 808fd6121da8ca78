"""Small models, made in code."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

from hairpin.content.formats.model.glb_writer import write_glb
from hairpin.content.model import Material, Model, Part, Primitive, Texture
from hairpin.content.scenery.mesh import box, cylinder, join

CORNERS = {"fl": (1.2, 0.8), "fr": (1.2, -0.8), "rl": (-1.3, 0.8), "rr": (-1.3, -0.8)}
# `write_glb` lays a model as a level lies, and an object faces glTF's +Z, which is a level's -Y.
FACING_FORWARD = np.array([(0, 1, 0, 0), (-1, 0, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)], float)


def part(name, mesh, /, parents=(), **material):
    points = mesh.corners.reshape(-1, 3)
    triangles = np.arange(len(points)).reshape(-1, 3)
    primitive = Primitive(points, triangles, Material(**material), mesh.normals.reshape(-1, 3))
    return Part(name, parents, np.eye(4), primitive)


def block(size=(4, 1.5, 1), centre=(0, 0, 0.8)):
    return box(size, 1, centre)


def tyre(x, y, radius=0.4, sides=12, z=None):
    upright = cylinder(radius, 0.3, 1, sides).turned(np.pi / 2, (1, 0, 0))
    return upright.moved((x, y, radius if z is None else z))


def tyres():
    return join(tyre(*place) for place in CORNERS.values())


def square(size=2.0, **fields):
    """It stands on the origin and faces -Y, with a texture's top left at its own."""
    points = size * np.array([(-0.5, 0, 0), (0.5, 0, 0), (0.5, 0, 1), (-0.5, 0, 1)])
    uvs = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], "f4") * fields.pop("repeats", 1)
    colours, normals = fields.pop("colours", None), np.tile((0.0, -1, 0), (4, 1))
    triangles = np.array([(0, 1, 2), (0, 2, 3)])
    primitive = Primitive(points, triangles, Material(**fields), normals, uvs, uvs, colours)
    return Part("square", (), np.eye(4), primitive)


def picture_bytes(rows):
    file = io.BytesIO()
    Image.fromarray(np.array(rows, np.uint8)).save(file, "PNG")
    return file.getvalue()


def texture(rows, **fields):
    return Texture("picture", picture_bytes(rows), "image/png", **{"pixelated": True} | fields)


def save_object(path, parts, turns=0):
    """Parts that face +X, as a file that faces forward, or that many quarter turns from it."""
    matrix = np.linalg.matrix_power(FACING_FORWARD, 1 + turns)
    path.write_bytes(write_glb(Model(tuple(parts)).moved(matrix)))
    return path


def unpack(glb):
    end = 20 + struct.unpack_from("<I", glb, 12)[0]
    return json.loads(glb[20:end]), glb[end + 8 :]


def as_text(glb, edit=lambda header: None):
    header, data = unpack(glb)
    header["buffers"][0]["uri"] = "data:;base64," + base64.b64encode(data).decode()
    edit(header)
    return json.dumps(header).encode()


def edited(source, path, edit):
    """Write a .glb again as a .gltf, with changes to its JSON."""
    path.write_bytes(as_text(source.read_bytes(), edit))
    return path
