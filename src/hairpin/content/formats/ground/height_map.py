"""`load_height_map`: a grid of heights, from a picture or an array, as ground."""

import os
import struct
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hairpin.content.formats.model.load import naming
from hairpin.content.ground import Ground
from hairpin.core.ground.surface import Surface
from hairpin.util import checks
from hairpin.util.arrays import Bools, Floats
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike, as_path

MAX_POINTS = 2049 * 2049
_COLOUR_NOISE = 3 / 255  # between the channels of a pixel that is meant to be grey
# Pillow keeps only the high byte of 16-bit colour. Told that it is laid out thus, it gives the
# low one, in this channel.
_LOW_BYTES = {"RGB;16B": ("RGB;16L", 0), "RGBA;16B": ("RGBA;16L", 0), "LA;16B": ("RGBA", 1)}


def load_height_map(
    source: PathLike | ArrayLike,
    *,
    spacing: ArrayLike = 1.0,
    height: float | None = None,
    origin: ArrayLike = (0, 0, 0),
    surface: str | Surface | ArrayLike = "tarmac",
    smooth: bool = True,
) -> Ground:
    """Ground from a grey .png, a .npy or an array, laid out as a map: its first row is at most Y.

    `spacing` is the metres between points, or (along X, along Y). `height` is the metres from
    black to white, which a picture needs; it multiplies an array. NaN makes a hole. `origin` is
    the bottom left corner. `surface` is one for all, or a grid of them, one for each point.
    """
    step = checks.numbers("spacing", spacing)
    if step.shape not in ((), (2,)) or (step <= 0).any():
        raise InputError(f"spacing must be one or two numbers above 0, not {brief(spacing)}")
    corner = checks.numbers("origin", origin)
    if corner.shape not in ((2,), (3,)):
        raise InputError(f"origin must be (x, y) or (x, y, z), not {brief(origin)}")
    scale = 1.0 if height is None else checks.number("height", height)
    if isinstance(source, str | os.PathLike):
        path = as_path(source)
        with naming(path):
            heights = _checked(_read(path, has_height=height is not None))
    else:
        heights = _checked(source)
    triangles = _triangles(np.isnan(heights))
    if not len(triangles):
        raise InputError("the height map is all holes: it needs three neighbours that are not NaN")
    painted = _painted(surface, heights.shape, triangles[:, 0])

    rows, columns = np.arange(len(heights))[:, None], np.arange(heights.shape[1])
    east, north = np.broadcast_to(step, 2)
    axes = np.broadcast_arrays(columns * east, rows[::-1] * north, np.nan_to_num(heights) * scale)
    points = np.stack(axes, axis=-1).reshape(-1, 3)
    points += np.append(corner, 0)[:3]
    del heights, axes  # the mesh is about to need the room
    return Ground.mesh(points, triangles, painted, smooth=smooth)


def _triangles(holes: Bools) -> NDArray[np.int32]:
    """Two for each square of the grid, but for those with a corner in a hole."""
    index = np.arange(holes.size, dtype=np.int32).reshape(holes.shape)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    return triangles[~holes.ravel()[triangles].any(axis=1)] if holes.any() else triangles


def _painted(surface: Any, shape: tuple[int, ...], top_left: Any) -> Any:
    """A square has the surface of its top left point."""
    if isinstance(surface, str | Surface):
        return surface
    grid = np.array(surface, object)
    if grid.shape != shape:
        raise InputError(f"surface must be one name, or a grid of {shape}, not of {grid.shape}")
    return grid.ravel()[top_left]


def _checked(source: Any) -> Floats:
    try:
        given = np.asarray(source)
    except ValueError:
        raise InputError("heights must be numbers, in equal rows") from None
    if given.dtype.kind not in "biuf":
        raise InputError(f"heights must be numbers, not {brief(source)}")
    _check_size(given.shape)
    heights = np.array(given, float)
    if np.ma.isMaskedArray(source):
        heights[np.ma.getmaskarray(source)] = np.nan
    checks.numbers("heights", np.where(np.isnan(heights), 0, heights), 1e30)
    return heights


def _check_size(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or min(shape) < 2 or shape[0] * shape[1] > MAX_POINTS:
        raise InputError(
            f"a height map must be a grid of 2 by 2 to {MAX_POINTS:,} points (2049 by 2049), "
            f"not of shape {shape}"
        )


def _read(path: Path, *, has_height: bool) -> Any:
    suffix = path.suffix.lower()
    if suffix not in (".png", ".npy"):
        raise InputError("a height map's name must end in .png or .npy")
    if not path.is_file():
        raise InputError("no such file")
    if suffix == ".png" and not has_height:
        raise InputError("a picture needs `height`: the metres from black to white")
    try:
        with warnings.catch_warnings(action="ignore"):
            return _read_png(path) if suffix == ".png" else np.lib.format.open_memmap(path, "r")
    except InputError:
        raise
    except Exception as error:  # both libraries raise whatever a damaged file happens to cause
        raise InputError(f"it is not a readable {suffix} file: {brief(str(error), 120)}") from None


def _read_png(path: Path) -> Any:
    """Brightness, from 0 to 1."""
    from PIL import Image

    with path.open("rb") as file:
        start = file.read(24)
    if start[12:16] == b"IHDR":
        _check_size(struct.unpack(">II", start[16:])[::-1])
    with Image.open(path, formats=["PNG"]) as picture:
        if picture.mode.startswith("I"):
            return np.asarray(picture) / 65535.0
        layout = str(picture.tile[0].args)
        colours = np.asarray(picture.convert("RGBA"), float)[..., :3]
    if np.ptp(colours, axis=2).max() > 255 * _COLOUR_NOISE:
        raise InputError("the picture is in colour, and a height map must be grey")
    if layout not in _LOW_BYTES:
        return colours[..., 0] / 255
    with Image.open(path, formats=["PNG"]) as picture:
        low_layout, channel = _LOW_BYTES[layout]
        picture.tile = [picture.tile[0]._replace(args=low_layout)]
        return (colours[..., 0] * 256 + np.asarray(picture)[..., channel]) / 65535.0
