"""Keeps baked tracks on disk."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from hairpin.content.track.spec import TrackSpec
from hairpin.core.route.centre_line import CentreLine
from hairpin.util.arrays import Floats, Ints
from hairpin.util.files.array_cache import digest_source, fetch_arrays, keep_arrays
from hairpin.util.files.user_folders import cache_folder

FORMAT = 1
MAX_BYTES = 100_000_000  # of all tracks together: those unused for longest go first
_SOURCE = digest_source(
    "core/math/*.py",
    "core/ground/*.py",
    "core/route/*.py",
    "content/ground.py",
    "content/track/*.py",
    "content/bake/*.py",
)


class Stored(NamedTuple):
    """The slow part of a bake's results."""

    vertices: Floats
    triangles: Ints
    surface_names: np.ndarray
    triangle_surfaces: Ints
    barrier_points: Floats  # of every barrier in turn
    barrier_ends: Ints  # where each one's points end
    barrier_sizes: Floats  # rows of height and thickness
    omitted_barriers: Ints  # those of the file's own that had nowhere to stand


def path_for(spec: TrackSpec, line: CentreLine) -> Path:
    tools = repr((FORMAT, np.__version__, shapely.__version__, shapely.geos_version))
    # The line stands for the points, and is much quicker to digest.
    settings = repr((line[1:], spec.model_dump(exclude={"name", "points"})))
    key = hashlib.sha256(_SOURCE + (tools + settings).encode() + line.samples.tobytes())
    return cache_folder() / "tracks" / key.hexdigest()[:32]


def fetch(path: Path) -> Stored | None:
    arrays = fetch_arrays(path, Stored._fields)
    return None if arrays is None else Stored(*arrays)


def keep(path: Path, stored: Stored) -> None:
    keep_arrays(path, stored._asdict(), MAX_BYTES)
