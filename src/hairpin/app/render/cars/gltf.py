"""A car's own model, from a glTF file."""

import io
import json
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from hairpin.app.render.cars.blueprint import Blueprint
from hairpin.app.render.mesh import Mesh, join, unit
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief
from hairpin.util.files.model_folder import Folder

MAX_BYTES = 50_000_000  # of the file and those that it names, together
MAX_TRIANGLES = 200_000
MAX_NODES = 5000
_AXES = [2, 0, 1]  # glTF's z points forward, its x left and its y up
_WHEEL = re.compile("(?<!steering)(?<!steering.)wheel(?!.?(arch|well))|tyre|(?<!en)tire", re.I)
_GREY = 0.8, 0.8, 0.8


def read_model(path: Path) -> Mesh:
    """Its triangles, with x forward and z up. A texture gives each triangle one colour."""
    if not path.is_absolute():
        raise InputError(f"{path}: a model is read only for a car from a file on this computer")
    try:
        return _read(path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except Exception as error:  # trimesh raises whatever a damaged file happens to cause
        raise InputError(f"{path}: it is not readable glTF 2.0 ({brief(str(error))})") from None


def fit_model(mesh: Mesh, plan: Blueprint) -> Mesh:
    """Scaled to the car's length, with its lowest point on the car's floor."""
    low, high = mesh.corners.min(axis=(0, 1)), mesh.corners.max(axis=(0, 1))
    foot = np.append((low + high)[:2] / 2, low[2])
    sized = mesh.moved(-foot).scaled(plan.length / (high - low)[0])
    return sized.moved(np.add(plan.origin, (0, 0, plan.floor)))


def _read(path: Path) -> Mesh:
    import trimesh  # it is slow to import, and most cars have no model

    folder = Folder(path.parent, MAX_BYTES)
    data = folder.read(path.name)
    binary = data.startswith(b"glTF")
    data = data if binary else data.removeprefix(b"\xef\xbb\xbf")
    text = data[20 : 20 + int.from_bytes(data[12:16], "little")] if binary else data
    _check_contents(json.loads(text), folder)
    with warnings.catch_warnings(action="ignore"):
        loader: Any = trimesh.load_scene
        scene = loader(io.BytesIO(data), "glb" if binary else "gltf", folder, process=False)
    placed = [scene.graph[node] for node in _body_nodes(scene.graph)]
    solids = [(m, scene.geometry[n]) for m, n in placed if hasattr(scene.geometry[n], "faces")]
    _check_count(sum(len(solid.faces) for _, solid in solids))
    mesh = join(_triangles(solid, matrix) for matrix, solid in solids)
    if not len(mesh) or not np.isfinite(mesh.corners).all() or np.ptp(mesh.corners[..., 0]) < 1e-9:
        raise InputError("a model needs triangles, with finite corners and some length along z")
    return mesh


def _body_nodes(graph: Any) -> list[str]:
    """A model's own wheels could not steer or spin, so they make way for the built ones."""
    wheels = [node for node in graph.nodes if _WHEEL.search(str(node))]
    dropped = {part for wheel in wheels for part in graph.transforms.successors(wheel)}
    return [node for node in graph.nodes_geometry if node not in dropped]


def _check_contents(header: dict[str, Any], folder: Folder) -> None:
    """Refuse what is too big or out of bounds before anything is unpacked."""
    for entry in (*header.get("buffers", ()), *header.get("images", ())):
        if not entry.get("uri", "data:").startswith("data:"):
            folder.get(entry["uri"])
    for name in header.get("extensionsRequired", ()):
        if "compression" in name:
            raise InputError(f"it needs {brief(name)}: export it without compression")
    if (nodes := len(header.get("nodes", ()))) > MAX_NODES:
        raise InputError(f"it has {nodes:,} nodes, and may have at most {MAX_NODES:,}")
    counts = [max(accessor["count"], 0) for accessor in header.get("accessors", ())]
    pieces = [piece for mesh in header.get("meshes", ()) for piece in mesh["primitives"]]
    corners = (counts[one.get("indices", one["attributes"]["POSITION"])] for one in pieces)
    _check_count(sum(corners) // 3)
    if sum(counts) > MAX_BYTES // 4:
        raise InputError(f"it lists {sum(counts):,} values, and may list {MAX_BYTES // 4:,}")


def _check_count(triangles: int) -> None:
    if triangles > MAX_TRIANGLES:
        raise InputError(f"it has {triangles:,} triangles, and may have at most {MAX_TRIANGLES:,}")


def _triangles(solid: Any, matrix: Floats) -> Mesh:
    """A material called "paint" takes the car's colour, and one called "brake" lights up."""
    corners = (solid.vertices @ matrix[:3, :3].T + matrix[:3, 3])[solid.faces][..., _AXES]
    material = getattr(solid.visual, "material", None)
    name = str(getattr(material, "name", "")).lower()
    roughness = getattr(material, "roughnessFactor", None)
    gloss = 0.3 if roughness is None else min(max(1 - roughness, 0), 1)
    mesh = Mesh.flat(corners, _colours(solid), "paint" in name, gloss, "brake" in name)
    smooth = mesh.smoothed()
    gentle = (smooth.normals * mesh.normals).sum(axis=-1, keepdims=True) > 0.87  # within 30°
    smooth.normals[:] = unit(np.where(gentle, smooth.normals, mesh.normals))
    return smooth


def _colours(solid: Any) -> Floats:
    """In sRGB. glTF's own colours are linear, but for those of its textures."""
    visual = solid.visual
    if visual.kind is None:
        return np.array(_GREY)
    if visual.kind != "texture":
        return np.asarray((visual.face_colors[:, :3] / 255) ** (1 / 2.2))
    factor = getattr(visual.material, "baseColorFactor", None)
    colours = np.ones(3) if factor is None else (factor[:3] / 255) ** (1 / 2.2)
    picture = getattr(visual.material, "baseColorTexture", None)
    if picture is not None and visual.uv is not None:
        picture.thumbnail((1024, 1024))
        texels = np.asarray(picture.convert("RGB"))[::-1]
        places = visual.uv[solid.faces].mean(axis=1) % 1 * picture.size
        x, y = np.minimum(places.astype(int), np.subtract(picture.size, 1)).T
        colours = colours * texels[y, x] / 255
    return np.asarray(colours)
