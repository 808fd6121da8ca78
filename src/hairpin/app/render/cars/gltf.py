"""A car's own model, from a glTF file."""

import re
import warnings
from pathlib import Path

import numpy as np

from hairpin.app.render.cars.dimensions import CarDimensions
from hairpin.content.formats.model import load
from hairpin.content.formats.model.source import Limits
from hairpin.content.model import Part
from hairpin.content.scenery.mesh import Mesh, join, unit
from hairpin.util.errors import InputError, brief

MAX_BYTES = 50_000_000  # of the file and those that it names, together
MAX_TRIANGLES = 200_000
_AXES = [2, 0, 1]  # glTF's z points forward, its x left and its y up
_WHEEL = re.compile("(?<!steering)(?<!steering.)wheel(?!.?(arch|well))|tyre|(?<!en)tire", re.I)


def read_model(path: Path) -> Mesh:
    """Its triangles, with x forward and z up. A texture gives each triangle one colour."""
    if not path.is_absolute():
        raise InputError(f"{path}: a model is read only for a car from a file on this computer")
    try:
        with warnings.catch_warnings(action="ignore"):
            return _read(path)
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None
    except Exception as error:  # Pillow raises whatever a damaged texture happens to cause
        raise InputError(f"{path}: it is not readable glTF 2.0 ({brief(str(error))})") from None


def fit_model(mesh: Mesh, dims: CarDimensions) -> Mesh:
    """Scaled to the car's length, with its lowest point on the car's floor."""
    low, high = mesh.corners.min(axis=(0, 1)), mesh.corners.max(axis=(0, 1))
    foot = np.append((low + high)[:2] / 2, low[2])
    sized = mesh.moved(-foot).scaled(dims.length / (high - low)[0])
    return sized.moved(np.add(dims.origin, (0, 0, dims.floor)))


def _read(path: Path) -> Mesh:
    primitives = load.load_model(path, "x, y, z", limits=Limits(MAX_BYTES, MAX_TRIANGLES)).parts
    # A model's own wheels could not steer or spin, so they make way for the built ones.
    body = [one for one in primitives if not any(map(_WHEEL.search, (*one.parents, one.name)))]
    mesh = join(_mesh_of(one) for one in body if len(one.corners))
    if not len(mesh) or not np.isfinite(mesh.corners).all() or np.ptp(mesh.corners[..., 0]) < 1e-9:
        raise InputError("a model needs triangles, with finite corners and some length along z")
    return mesh


def _mesh_of(part: Part) -> Mesh:
    """A material called "paint" takes the car's colour, and one called "brake" lights up."""
    corners, colours = part.corners, np.array(part.material.colour[:3]) ** (1 / 2.2)
    name, gloss = part.material.name.lower(), 1 - part.material.roughness
    mesh = Mesh.flat(
        corners[..., _AXES], np.asarray(colours), "paint" in name, gloss, "brake" in name
    )
    smooth = mesh.smoothed()
    gentle = (smooth.normals * mesh.normals).sum(axis=-1, keepdims=True) > 0.87  # within 30°
    smooth.normals[:] = unit(np.where(gentle, smooth.normals, mesh.normals))
    return smooth
