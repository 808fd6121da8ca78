"""`load_model`: a glTF or OBJ file, as a `Model`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import numpy as np

from hairpin.content.axes import Axes
from hairpin.content.formats.model.gltf_file import read_gltf
from hairpin.content.formats.model.obj_file import read_obj
from hairpin.content.formats.model.source import Limits, Source
from hairpin.content.model import Model
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike, as_path, read_text, real_path
from hairpin.util.limits import MAX_COORDINATE

SUFFIXES = (".glb", ".gltf", ".obj")
LIMITS = Limits()
OBJECT_AXES = "y, z, x"  # a glTF object faces +Z with +Y up, and one of ours faces +X


def load_model(
    path: PathLike,
    axes: Axes | str = "gltf",
    *,
    geometry_only: bool = False,
    limits: Limits = LIMITS,
) -> Model:
    """What a .glb, .gltf or .obj file holds, in hairpin's axes. `axes` are the file's.

    With `geometry_only` it has no curves, and materials have only names: no texture is opened.
    """
    back = (axes if isinstance(axes, Axes) else Axes(axes)).inverse
    model = read_model(path, geometry_only=geometry_only, limits=limits)
    with naming(path):
        return _converted(model, back)


def load_object(path: PathLike) -> Model:
    """A thing to place in a game, facing +X. It is read again only once its file has changed."""
    with naming(path):
        file = as_path(path).absolute()
        found = file.stat() if file.exists() else None
    return _load_object(file, found and (found.st_mtime_ns, found.st_size))


@lru_cache(64)
def _load_object(path: Path, version: object) -> Model:
    model = load_model(path, OBJECT_AXES)
    if not model.parts:
        raise InputError(f"{path}: it has no triangles")
    return model


def read_model(path: PathLike, *, geometry_only: bool = False, limits: Limits = LIMITS) -> Model:
    """As `load_model`, but in the file's own axes, and with its coordinates unchecked."""
    suffix = as_path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: a model's name must end in .glb, .gltf or .obj")
    file = real_path(path)
    source = Source(file.parent, limits)
    text = read_text(path, max_bytes=limits.bytes) if suffix == ".obj" else None
    with naming(path), np.errstate(all="ignore"):  # what overflows is refused once it is placed
        if text is None:
            model = read_gltf(source.read(file.name), source, geometry_only)
        else:
            source.count_bytes(len(text))
            model = read_obj(text, source, geometry_only)
        source.check_textures()
    return model


def read_glb(data: bytes, limits: Limits = LIMITS) -> Model:
    """The model that `write_glb` wrote. The data may be anyone's: it can name no file."""
    source = Source(None, limits)
    source.count_bytes(len(data))
    with np.errstate(all="ignore"):
        model = read_gltf(data, source, geometry_only=False)
    source.check_textures()
    return _converted(model, Axes("gltf").inverse)


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Put the file's name before any complaint about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: can't be read: {error.strerror or error}") from None


def _converted(model: Model, back: Axes) -> Model:
    with np.errstate(all="ignore"):
        model = model.converted(back)
        extents = [
            *((part.name, part.vertices) for part in model.parts),
            *((marker.name, marker.transform) for marker in model.markers),
            *model.curves.items(),
        ]
    for name, numbers in extents:
        if not np.abs(numbers).max() <= MAX_COORDINATE:
            raise InputError(
                f"{brief(name)} has a vertex that is not a number within {MAX_COORDINATE:g} m"
            )
    return model
